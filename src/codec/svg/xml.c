#include "codec/svg/xml.h"

#include "base/encoding.h"
#include "codec/svg/values.h"

#define XML_DTD /* or the header hides the limits on entities */
#include <expat.h>
#include <libdeflate.h>

#define SVG_NAMESPACE "http://www.w3.org/2000/svg"
/* Entities may add this much to a file, or as much again as it has. */
#define ENTITY_BYTES (LIMIT_FILE_BYTES / 4)
/* Of those that refer to others, since expat expands them by recursion. */
#define MOST_NESTING_ENTITIES 64

typedef struct Binding {
    Str prefix;
    bool is_svg;
    const struct Binding *outer;
} Binding;

typedef struct {
    SvgElement *element, *last_child, *last_element;
    const Binding *bindings;
} OpenElement;

typedef struct {
    SvgLoader *loader;
    SvgTree *tree;
    XML_Parser parser;
    const Source *source;
    size_t skipped; /* bytes of the source that expat is not given */
    OpenElement open[SVG_LIMIT_DEPTH + 1];
    int depth, nesting_entities;
    bool failed;
} XmlReader;

/* Sniffing */

static Str after(Str text, const char *end) {
    const char *found = str_find(text, str_from(end));
    return svg_skip(text, found ? (size_t)(found - text.data) + strlen(end) : text.length);
}

static Str local_name(Str name) {
    const char *colon = str_find_last(name, ':');
    return colon ? svg_skip(name, (size_t)(colon - name.data) + 1) : name;
}

static bool names_svg(Str text) {
    return str_is(local_name(svg_take_until(&text, " \t\r\n/>[")), "svg");
}

bool svg_sniff(Str head) {
    Encoding encoding = ENCODING_UTF8;
    head = svg_skip(head, encoding_read_bom(head, &encoding));
    char narrow[SVG_SNIFF_BYTES];
    Str text = {narrow, 0};
    size_t unit = encoding_unit_size(encoding);
    for (size_t at = 0; at + unit <= head.length && text.length < sizeof narrow; at += unit) {
        uint32_t code = encoding_unit_at(encoding, head.data + at);
        narrow[text.length++] = (char)(code < 0x80 ? code : '?');
    }
    for (;;) {
        if (svg_accept(&text, "<!--")) {
            text = after(text, "-->");
        } else if (svg_accept(&text, "<?")) {
            text = after(text, "?>");
        } else {
            return (svg_accept(&text, "<!DOCTYPE") || svg_accept(&text, "<")) && names_svg(svg_trim(text));
        }
    }
}

/* Bytes to text */

/* The 8-bit encoding that the XML declaration names, if it does. Browsers read Latin-1 as its superset. */
static bool declares_cp1252(Str bytes) {
    static const char *const names[] = {"iso-8859-1", "latin1", "windows-1252", "cp1252"};
    if (!svg_accept(&bytes, "<?xml")) {
        return false;
    }
    Str rest = after(svg_take_until(&bytes, ">"), "encoding");
    if (!svg_accept(&rest, "=") || !(svg_accept(&rest, "\"") || svg_accept(&rest, "'"))) {
        return false;
    }
    Str name = svg_take_until(&rest, "\"'");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (str_is_any_case(name, names[i])) {
            return true;
        }
    }
    return false;
}

static void check_length(SvgLoader *loader, const char *name, size_t length) {
    if (length > LIMIT_FILE_BYTES) {
        report_file(loader->diagnostics, SEVERITY_ERROR, name, "an SVG may have at most %zu MiB",
                    LIMIT_FILE_BYTES >> 20);
        svg_escape(loader);
    }
}

/* An `.svgz` is gzip, whose last four bytes give the unpacked length. */
static Str unpack(SvgLoader *loader, const char *name, Str bytes) {
    size_t length = 0;
    for (size_t i = 1; i <= 4; i++) {
        length = length << 8 | (uint8_t)bytes.data[bytes.length - i];
    }
    bool is_whole = length <= LIMIT_FILE_BYTES;
    svg_charge(loader, is_whole ? length / 8 : 0);
    char *room = is_whole ? arena_alloc(&loader->scratch, length + 1) : NULL;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor) {
        svg_fail_memory(loader);
    }
    is_whole = is_whole && libdeflate_gzip_decompress(decompressor, bytes.data, bytes.length, room, length,
                                                      NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    if (!is_whole) {
        report_file(loader->diagnostics, SEVERITY_ERROR, name,
                    "this compressed SVG is damaged, or unpacks to more than %zu MiB",
                    LIMIT_FILE_BYTES >> 20);
        svg_escape(loader);
    }
    return (Str){room, length};
}

static const Source *decode(SvgLoader *loader, const char *name, Str bytes) {
    check_length(loader, name, bytes.length);
    if (bytes.length >= 4 && memcmp(bytes.data, "\x1f\x8b", 2) == 0) {
        bytes = unpack(loader, name, bytes);
    }
    svg_charge(loader, bytes.length / 4);
    if (declares_cp1252(bytes)) {
        DecodedText decoded;
        char *room = arena_alloc(&loader->scratch, encoding_room(ENCODING_CP1252, bytes.length));
        if (!encoding_decode_keeping(ENCODING_CP1252, bytes, KEEP_NULS, room, &decoded)) {
            svg_fail_memory(loader);
        }
        bytes = decoded.problem[0] ? bytes : decoded.text;
    }
    const Source *source = source_decode(&loader->scratch, name, bytes, loader->diagnostics);
    if (!source) {
        svg_escape(loader);
    }
    return source;
}

/* The tree */

static Span current_span(const XmlReader *reader) {
    Str text = reader->source->text;
    XML_Index index = XML_GetCurrentByteIndex(reader->parser);
    size_t start = index < 0 ? text.length : reader->skipped + (size_t)index;
    start = start < text.length ? start : text.length;
    Str rest = svg_excerpt(svg_skip(text, start));
    size_t length = svg_take_until(&rest, " \t\n>").length;
    return (Span){reader->source, (uint32_t)start, (uint32_t)(start + length)};
}

static SvgElement *add_child(XmlReader *reader) {
    SvgLoader *loader = reader->loader;
    OpenElement *open = &reader->open[reader->depth];
    SvgElement *child = ARENA_NEW(&loader->scratch, SvgElement);
    child->parent = open->element;
    *(open->last_child ? &open->last_child->next
      : open->element  ? &open->element->first
                       : &reader->tree->root) = child;
    open->last_child = child;
    return child;
}

/* Characters come in pieces, which gather in the loader's buffer. */
static void end_characters(XmlReader *reader) {
    Buffer *gathered = &reader->loader->buffer;
    if (gathered->failed) {
        svg_fail_memory(reader->loader);
    }
    if (gathered->length > 0) {
        svg_charge(reader->loader, gathered->length / 8);
        add_child(reader)->text = arena_str(&reader->loader->scratch, buffer_str(gathered));
        buffer_clear(gathered);
    }
}

static void read_attributes(XmlReader *reader, SvgElement *element, const char **pairs) {
    SvgLoader *loader = reader->loader;
    size_t count = 0;
    bool has_href = false;
    for (; pairs[2 * count]; count++) {
        has_href |= strcmp(pairs[2 * count], "href") == 0;
    }
    element->attributes = arena_array(&loader->scratch, count, sizeof *element->attributes);
    element->attribute_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        Str name = str_from(pairs[2 * i]), value = str_from(pairs[2 * i + 1]);
        svg_charge(loader, name.length + value.length / 8);
        name = !has_href && str_is(local_name(name), "href") ? local_name(name) : name;
        element->attributes[i] =
            (SvgAttribute){symbol_intern(&loader->names, name), arena_str(&loader->scratch, value)};
    }
}

static const Binding *bind_prefixes(SvgLoader *loader, const SvgElement *element, const Binding *bindings) {
    for (size_t i = 0; i < element->attribute_count; i++) {
        Str name = element->attributes[i].name->text, value = element->attributes[i].value;
        if (svg_accept(&name, "xmlns") && (name.length == 0 || svg_accept(&name, ":"))) {
            Binding binding = {name, value.length == 0 || str_is(value, SVG_NAMESPACE), bindings};
            bindings = arena_copy(&loader->scratch, &binding, sizeof binding);
        }
    }
    return bindings;
}

/* SVG that is copied from a web page declares no namespaces, so expat is not asked to check them. */
static bool is_in_svg(SvgLoader *loader, Str name, const Binding *binding) {
    size_t length = name.length - local_name(name).length;
    Str prefix = {name.data, length ? length - 1 : 0};
    for (; binding; binding = binding->outer) {
        svg_charge(loader, 1 + prefix.length / 16);
        if (str_equal(binding->prefix, prefix)) {
            return binding->is_svg;
        }
    }
    return prefix.length == 0 || str_is(prefix, "svg");
}

static void index_element(XmlReader *reader, SvgElement *element) {
    SvgTree *tree = reader->tree;
    Str id = svg_attribute(reader->loader, element, "id");
    if (id.length > 0 && symbol_intern(&tree->ids, id)->id == tree->named.count) {
        ARENA_PUSH(&reader->loader->scratch, tree->named, element);
    }
    if (str_is(element->name->text, "style")) {
        ARENA_PUSH(&reader->loader->scratch, tree->sheets, element);
    }
    /* One may stand anywhere, and name what it moves. */
    if (!element->is_foreign && svg_word_index(element->name->text, SVG_ANIMATIONS) >= 0) {
        diagnostic_hint(svg_warn(reader->loader, element->span,
                                 "`<%.*s>` is not supported, so the drawing stays still",
                                 STR_ARGS(element->name->text)),
                        "to move an element, show it with an `svg` node's `part`");
    }
}

/* The events, each with up to two arguments. */

static void start_element(XmlReader *reader, const char *name, const void *pairs) {
    SvgLoader *loader = reader->loader;
    end_characters(reader);
    if (reader->depth == SVG_LIMIT_DEPTH) {
        svg_fail(loader, NULL, "elements nest more than %d deep here", SVG_LIMIT_DEPTH);
    }
    if (++loader->elements > SVG_LIMIT_ELEMENTS) {
        svg_fail(loader, NULL, "this SVG has more than %d elements", SVG_LIMIT_ELEMENTS);
    }
    OpenElement *outer = &reader->open[reader->depth];
    SvgElement *element = add_child(reader);
    element->name = symbol_intern(&loader->names, local_name(str_from(name)));
    element->span = loader->place;
    element->previous = outer->last_element;
    element->position = element->previous ? element->previous->position + 1 : 1;
    outer->last_element = element;
    read_attributes(reader, element, (const char **)pairs);
    const Binding *bindings = bind_prefixes(loader, element, outer->bindings);
    element->is_foreign = !is_in_svg(loader, str_from(name), bindings);
    if (reader->depth == 0 && !svg_element_is(element, "svg")) {
        bool is_named_svg = str_is(element->name->text, "svg");
        svg_fail(loader, is_named_svg ? "write xmlns=\"" SVG_NAMESPACE "\"" : NULL,
                 "this is not an SVG file: its root is `%.*s`%s", STR_ARGS(svg_excerpt(str_from(name))),
                 is_named_svg ? " of another namespace" : "");
    }
    index_element(reader, element);
    reader->open[++reader->depth] = (OpenElement){.element = element, .bindings = bindings};
}

static void end_element(XmlReader *reader, const char *name, const void *unused) {
    (void)name, (void)unused;
    end_characters(reader);
    reader->depth--;
}

static void declare_entity(XmlReader *reader, const char *name, const void *value) {
    const Str *text = value;
    (void)name;
    if (text->data && memchr(text->data, '&', text->length) &&
        ++reader->nesting_entities > MOST_NESTING_ENTITIES) {
        svg_fail(reader->loader, NULL, "more than %d entities refer to others", MOST_NESTING_ENTITIES);
    }
}

static void leave_outside(XmlReader *reader, const char *name, const void *what) {
    svg_warn(reader->loader, reader->loader->place, "%s `%.*s` is outside the file, so it is not read",
             (const char *)what, STR_ARGS(svg_excerpt(str_from(name ? name : ""))));
}

/* A failure must not jump over expat's own frames. */
static void handle(XmlReader *reader, void (*event)(XmlReader *, const char *, const void *),
                   const char *name, const void *argument) {
    jmp_buf escape, *outer = reader->loader->escape;
    if (reader->failed) {
        return;
    }
    reader->loader->escape = &escape;
    reader->loader->place = current_span(reader);
    if (setjmp(escape)) {
        reader->failed = true;
        XML_StopParser(reader->parser, XML_FALSE);
    } else {
        event(reader, name, argument);
    }
    reader->loader->escape = outer;
}

static void on_start(void *reader, const char *name, const char **pairs) {
    handle(reader, start_element, name, (const void *)pairs);
}

static void on_end(void *reader, const char *name) {
    handle(reader, end_element, name, NULL);
}

static void on_characters(void *context, const char *text, int length) {
    const XmlReader *reader = context;
    buffer_append(&reader->loader->buffer, text, (size_t)length);
}

static void on_entity(void *reader, const char *name, int is_parameter, const char *value, int length,
                      const char *base, const char *system_id, const char *public_id, const char *notation) {
    (void)is_parameter, (void)base, (void)system_id, (void)public_id, (void)notation;
    handle(reader, declare_entity, name, &(Str){value, (size_t)length});
}

static void on_skipped_entity(void *reader, const char *name, int is_parameter) {
    if (!is_parameter) {
        handle(reader, leave_outside, name, "the entity");
    }
}

static int on_outside_entity(XML_Parser parser, const char *context, const char *base, const char *system_id,
                             const char *public_id) {
    (void)context, (void)base, (void)public_id;
    handle(XML_GetUserData(parser), leave_outside, system_id, "the entity");
    return XML_STATUS_OK;
}

static void on_instruction(void *reader, const char *target, const char *data) {
    if (strcmp(target, "xml-stylesheet") == 0) {
        handle(reader, leave_outside, data, "the style sheet");
    }
}

static _Noreturn void fail_parsing(const XmlReader *reader, enum XML_Error error) {
    SvgLoader *loader = reader->loader;
    const SvgElement *open = reader->open[reader->depth].element;
    switch (error) {
    case XML_ERROR_NO_MEMORY:
        svg_fail_memory(loader);
    case XML_ERROR_AMPLIFICATION_LIMIT_BREACH:
        svg_fail(loader, NULL, "this SVG's entities expand to more than %zu MiB", ENTITY_BYTES >> 20);
    case XML_ERROR_UNDEFINED_ENTITY:
        svg_fail(loader, "write the character itself, or its number, as in `&#160;` for `&nbsp;`",
                 "this is not well-formed XML: an entity here is not defined");
    case XML_ERROR_TAG_MISMATCH:
    case XML_ERROR_NO_ELEMENTS:
        if (open) {
            svg_fail(loader, error == XML_ERROR_NO_ELEMENTS ? "the file may have been cut short" : NULL,
                     "this is not well-formed XML: `<%.*s>` is not closed",
                     STR_ARGS(svg_excerpt(open->name->text)));
        }
        svg_fail(loader, NULL, "this is not an SVG file: it has no elements");
    default:
        svg_fail(loader,
                 "an SVG file is XML: attributes are quoted, and `&` and `<` are written `&amp;` and `&lt;`",
                 "this is not well-formed XML: %s",
                 error == XML_ERROR_INVALID_TOKEN ? "this character can't stand here"
                                                  : XML_ErrorString(error));
    }
}

void svg_parse_xml(SvgLoader *loader, const char *name, Str bytes, SvgTree *tree) {
    XmlReader *reader = ARENA_NEW(&loader->scratch, XmlReader);
    reader->loader = loader;
    reader->tree = tree;
    reader->source = decode(loader, name, bytes);
    Str text = svg_trim(reader->source->text);
    reader->skipped = (size_t)(text.data - reader->source->text.data);
    tree->ids.arena = &loader->scratch;
    buffer_clear(&loader->buffer);

    XML_Parser parser = reader->parser = XML_ParserCreate("UTF-8");
    if (!parser) {
        svg_fail_memory(loader);
    }
    XML_SetUserData(parser, reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_characters);
    XML_SetEntityDeclHandler(parser, on_entity);
    XML_SetSkippedEntityHandler(parser, on_skipped_entity);
    XML_SetExternalEntityRefHandler(parser, on_outside_entity);
    XML_SetProcessingInstructionHandler(parser, on_instruction);
    XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, ENTITY_BYTES);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, 2);
    bool parsed = XML_Parse(parser, text.data, (int)text.length, XML_TRUE) == XML_STATUS_OK;
    enum XML_Error error = XML_GetErrorCode(parser);
    loader->place = parsed ? tree->root->span : current_span(reader);
    XML_ParserFree(parser);
    if (reader->failed) {
        svg_escape(loader);
    }
    if (!parsed) {
        fail_parsing(reader, error);
    }
}

Str svg_attribute(SvgLoader *loader, const SvgElement *element, const char *name) {
    Str wanted = str_from(name);
    for (size_t i = 0; i < element->attribute_count; i++) {
        if (str_equal(element->attributes[i].name->text, wanted)) {
            /* The caller goes on to read it. */
            svg_charge(loader, i / 4 + element->attributes[i].value.length / 2);
            return element->attributes[i].value;
        }
    }
    svg_charge(loader, element->attribute_count / 4);
    return (Str){0};
}

SvgElement *svg_tree_find(const SvgTree *tree, Str id) {
    const Symbol *symbol = symbol_find(&tree->ids, id);
    return symbol ? tree->named.items[symbol->id] : NULL;
}
