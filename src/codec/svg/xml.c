#include "codec/svg/xml.h"

#include "base/encoding.h"
#include "codec/svg/values.h"
#include "codec/xml.h"

#include <libdeflate.h>

#define SVG_NAMESPACE "http://www.w3.org/2000/svg"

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
    OpenElement open[SVG_LIMIT_DEPTH + 1];
    int depth;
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
    bool has_markup = false;
    for (size_t at = 0; at + unit <= head.length && text.length < sizeof narrow; at += unit) {
        uint32_t code = encoding_unit_at(encoding, head.data + at);
        has_markup = has_markup || code == '<';
        if (!has_markup && code > ' ') {
            return false; /* early, since every frame of a text reel is sniffed */
        }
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

static void add_characters(XmlReader *reader, Str characters) {
    if (characters.length > 0) {
        svg_charge(reader->loader, characters.length / 8);
        add_child(reader)->text = arena_str(&reader->loader->scratch, characters);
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

static void start_element(XmlReader *reader, const char *name, const char **pairs) {
    SvgLoader *loader = reader->loader;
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
    read_attributes(reader, element, pairs);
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

static void take_event(XmlReader *reader, const XmlEvent *event) {
    add_characters(reader, event->characters);
    if (event->kind == XML_EVENT_START) {
        start_element(reader, event->name, event->pairs);
    } else if (event->kind == XML_EVENT_END) {
        reader->depth--;
    } else {
        svg_warn(reader->loader, event->span, "%s `%.*s` is outside the file, so it is not read", event->what,
                 STR_ARGS(svg_excerpt(str_from(event->name))));
    }
}

/* A failure must not jump over expat's own frames. */
static bool handle(void *context, const XmlEvent *event) {
    SvgLoader *loader = ((XmlReader *)context)->loader;
    jmp_buf escape, *outer = loader->escape;
    loader->escape = &escape;
    loader->place = event->span;
    if (setjmp(escape)) {
        loader->escape = outer;
        return false;
    }
    take_event(context, event);
    loader->escape = outer;
    return true;
}

void svg_parse_xml(SvgLoader *loader, const char *name, Str bytes, SvgTree *tree) {
    XmlReader *reader = ARENA_NEW(&loader->scratch, XmlReader);
    reader->loader = loader;
    reader->tree = tree;
    tree->ids.arena = &loader->scratch;
    if (!xml_read(decode(loader, name, bytes), "an", "SVG", handle, reader, loader->diagnostics)) {
        svg_escape(loader);
    }
    loader->place = tree->root->span;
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
