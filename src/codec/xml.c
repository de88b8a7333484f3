#include "codec/xml.h"

#include "base/limits.h"
#include "base/utf8.h"

#define XML_DTD /* or the header hides the limits on entities */
#include <expat.h>

/* Entities may add this much to a file, or as much again as it has. */
#define ENTITY_BYTES (LIMIT_FILE_BYTES / 4)
/* Of those that refer to others, since expat expands them by recursion. */
#define MOST_NESTING_ENTITIES 64
/* On one element. Readers search them in order, and expat does so with those that a DOCTYPE declares. */
#define MOST_ATTRIBUTES 1000
#define MOST_DECLARED_ATTRIBUTES 64
#define TOO_MANY_ATTRIBUTES "this element has more than %d attributes"
#define EXCERPT_BYTES 60

typedef struct {
    const Source *source;
    const char *article, *format;
    XmlHandler *handler;
    void *context;
    Diagnostics *diagnostics;
    XML_Parser parser;
    size_t skipped;    /* bytes of the source that expat is not given */
    Buffer characters; /* they come in pieces */
    Span open[LIMIT_NESTING];
    int depth, nesting_entities, declared_attributes;
    size_t default_bytes; /* of the attributes that the DOCTYPE has added to elements */
    bool failed;
} XmlParser;

static Span current_span(const XmlParser *xml) {
    Str text = xml->source->text;
    XML_Index index = XML_GetCurrentByteIndex(xml->parser);
    size_t start = index < 0 ? text.length : xml->skipped + (size_t)index;
    start = start < text.length ? start : text.length;
    size_t length = 0;
    while (start + length < text.length && length < EXCERPT_BYTES &&
           !strchr(" \t\n>", text.data[start + length])) {
        length++;
    }
    length = utf8_valid_prefix((Str){text.data + start, length});
    return (Span){xml->source, (uint32_t)start, (uint32_t)(start + length)};
}

static void stop(XmlParser *xml) {
    xml->failed = true;
    XML_StopParser(xml->parser, XML_FALSE);
}

static void send(XmlParser *xml, XmlEvent event) {
    if (xml->failed) {
        return;
    }
    bool takes_characters = event.kind != XML_EVENT_OUTSIDE;
    event.span = current_span(xml);
    event.characters = takes_characters ? buffer_str(&xml->characters) : str_from("");
    if (xml->characters.failed ? !report_no_memory(xml->diagnostics) : !xml->handler(xml->context, &event)) {
        stop(xml);
    }
    if (takes_characters) {
        buffer_clear(&xml->characters);
    }
}

/* The message has one `%d`, for the limit. */
#define REFUSE(xml, message, limit)                                                                          \
    (report((xml)->diagnostics, SEVERITY_ERROR, current_span(xml), message, (int)(limit)), stop(xml))

static void on_start(void *context, const char *name, const char **pairs) {
    XmlParser *xml = context;
    if (xml->failed) {
        return;
    }
    int count = XML_GetSpecifiedAttributeCount(xml->parser);
    for (const char **added = pairs + count; *added; added++) {
        xml->default_bytes += strlen(*added);
    }
    if (xml->depth == LIMIT_NESTING) {
        REFUSE(xml, "elements nest more than %d deep here", LIMIT_NESTING);
    } else if (count > 2 * MOST_ATTRIBUTES) {
        REFUSE(xml, TOO_MANY_ATTRIBUTES, MOST_ATTRIBUTES);
    } else if (xml->default_bytes > ENTITY_BYTES) {
        REFUSE(xml, "the DOCTYPE's default attributes add more than %d MiB", ENTITY_BYTES >> 20);
    } else {
        xml->open[xml->depth++] = current_span(xml);
        send(xml, (XmlEvent){XML_EVENT_START, .name = name, .pairs = pairs});
    }
}

static void on_end(void *context, const char *name) {
    XmlParser *xml = context;
    xml->depth -= !xml->failed;
    send(xml, (XmlEvent){XML_EVENT_END, .name = name});
}

static void on_characters(void *context, const char *text, int length) {
    buffer_append(&((XmlParser *)context)->characters, text, (size_t)length);
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value, int length,
                      const char *base, const char *system_id, const char *public_id, const char *notation) {
    (void)name, (void)is_parameter, (void)base, (void)system_id, (void)public_id, (void)notation;
    XmlParser *xml = context;
    if (!xml->failed && value && memchr(value, '&', (size_t)length) &&
        ++xml->nesting_entities > MOST_NESTING_ENTITIES) {
        REFUSE(xml, "more than %d entities refer to others", MOST_NESTING_ENTITIES);
    }
}

static void on_declared_attribute(void *context, const char *element, const char *name, const char *type,
                                  const char *value, int is_required) {
    (void)element, (void)name, (void)type, (void)value, (void)is_required;
    XmlParser *xml = context;
    if (!xml->failed && ++xml->declared_attributes > MOST_DECLARED_ATTRIBUTES) {
        REFUSE(xml, "the DOCTYPE declares more than %d attributes", MOST_DECLARED_ATTRIBUTES);
    }
}

static void leave_outside(XmlParser *xml, const char *name, const char *what) {
    send(xml, (XmlEvent){XML_EVENT_OUTSIDE, .name = name ? name : "", .what = what});
}

static void on_skipped_entity(void *xml, const char *name, int is_parameter) {
    if (!is_parameter) {
        leave_outside(xml, name, "the entity");
    }
}

static int on_outside_entity(XML_Parser parser, const char *context, const char *base, const char *system_id,
                             const char *public_id) {
    (void)context, (void)base, (void)public_id;
    leave_outside(XML_GetUserData(parser), system_id, "the entity");
    return XML_STATUS_OK;
}

static void on_instruction(void *xml, const char *target, const char *data) {
    if (strcmp(target, "xml-stylesheet") == 0) {
        leave_outside(xml, data, "the style sheet");
    }
}

static void report_unclosed(const XmlParser *xml, enum XML_Error error) {
    Diagnostic *diagnostic = report(xml->diagnostics, SEVERITY_ERROR, current_span(xml),
                                    "this is not well-formed XML: `%.*s>` is not closed",
                                    STR_ARGS(span_text(xml->open[xml->depth - 1])));
    if (error == XML_ERROR_NO_ELEMENTS) {
        diagnostic_hint(diagnostic, "the file may have been cut short");
    }
}

static void report_fault(const XmlParser *xml, enum XML_Error error) {
    Diagnostics *diagnostics = xml->diagnostics;
    Span place = current_span(xml);
    switch (error) {
    case XML_ERROR_NO_MEMORY:
        report_no_memory(diagnostics);
        break;
    case XML_ERROR_AMPLIFICATION_LIMIT_BREACH:
        report(diagnostics, SEVERITY_ERROR, place, "this %s's entities expand to more than %zu MiB",
               xml->format, ENTITY_BYTES >> 20);
        break;
    case XML_ERROR_UNDEFINED_ENTITY:
        diagnostic_hint(report(diagnostics, SEVERITY_ERROR, place,
                               "this is not well-formed XML: an entity here is not defined"),
                        "write the character itself, or its number, as in `&#160;` for `&nbsp;`");
        break;
    case XML_ERROR_TAG_MISMATCH:
    case XML_ERROR_NO_ELEMENTS:
        if (xml->depth > 0) {
            report_unclosed(xml, error);
        } else {
            report(diagnostics, SEVERITY_ERROR, place, "this is not %s %s file: it has no elements",
                   xml->article, xml->format);
        }
        break;
    case XML_ERROR_UNCLOSED_TOKEN:
    case XML_ERROR_UNCLOSED_CDATA_SECTION:
        diagnostic_hint(
            report(diagnostics, SEVERITY_ERROR, place,
                   "this is not well-formed XML: the file ends within a tag, a comment or a CDATA section"),
            "the file may have been cut short");
        break;
    case XML_ERROR_MISPLACED_XML_PI:
        diagnostic_hint(report(diagnostics, SEVERITY_ERROR, place,
                               "this is not well-formed XML: `<?xml` must come first in the file"),
                        "move this declaration to the top, or remove it");
        break;
    default:
        diagnostic_hint(
            report(diagnostics, SEVERITY_ERROR, place, "this is not well-formed XML: %s",
                   error == XML_ERROR_INVALID_TOKEN ? "this character can't stand here"
                                                    : XML_ErrorString(error)),
            "%s %s file is XML: attributes are quoted, and `&` and `<` are written `&amp;` and `&lt;`",
            xml->article, xml->format);
    }
}

/* expat takes in a whole tag before on_start can count, which for millions of attributes takes seconds. So
 * this looks ahead for such a tag. It cannot tell a script's `<` from a tag's, hence the wide margin. */
static const char *find_vast_tag(const char *text) {
    for (const char *tag = strchr(text, '<'), *at; tag; tag = strchr(at, '<')) {
        int count = 0;
        for (at = tag + 1; at += strcspn(at, "<>\"'"), *at == '"' || *at == '\''; count++) {
            at += 1 + strcspn(at + 1, *at == '"' ? "<\"" : "<'");
            at += *at && *at != '<';
        }
        if (count > 100 * MOST_ATTRIBUTES && tag[1] != '!') {
            return tag;
        }
    }
    return NULL;
}

bool xml_read(const Source *source, const char *article, const char *format, XmlHandler *handler,
              void *context, Diagnostics *diagnostics) {
    const char *vast = find_vast_tag(source->text.data);
    if (vast) {
        uint32_t start = (uint32_t)(vast - source->text.data);
        report(diagnostics, SEVERITY_ERROR, (Span){source, start, start + 1}, TOO_MANY_ATTRIBUTES,
               MOST_ATTRIBUTES);
        return false;
    }
    XML_Parser parser = XML_ParserCreate("UTF-8");
    if (!parser) {
        return report_no_memory(diagnostics);
    }
    /* XML allows no space before its declaration, but pasted text often has some. */
    XmlParser xml = {source,  article,     format, handler,
                     context, diagnostics, parser, .skipped = strspn(source->text.data, " \t\r\n\f")};
    XML_SetUserData(parser, &xml);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_characters);
    XML_SetEntityDeclHandler(parser, on_entity);
    XML_SetAttlistDeclHandler(parser, on_declared_attribute);
    XML_SetSkippedEntityHandler(parser, on_skipped_entity);
    XML_SetExternalEntityRefHandler(parser, on_outside_entity);
    XML_SetProcessingInstructionHandler(parser, on_instruction);
    XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, source->text.length + ENTITY_BYTES + 1);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, 2);
    size_t end = source->text.length;
    while (end > xml.skipped && strchr(" \t\r\n\f", source->text.data[end - 1])) {
        end--;
    }
    bool parsed = XML_Parse(parser, source->text.data + xml.skipped, (int)(end - xml.skipped), XML_TRUE) ==
                  XML_STATUS_OK;
    if (!parsed && !xml.failed) {
        report_fault(&xml, XML_GetErrorCode(parser));
    }
    XML_ParserFree(parser);
    buffer_free(&xml.characters);
    return parsed && !xml.failed;
}
