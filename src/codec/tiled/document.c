#include "codec/tiled/document.h"

#include "base/files.h"
#include "base/number.h"
#include "codec/xml.h"

#include <inttypes.h>

/* No attribute can have these names. */
#define CHILDREN "#children"
#define CHARACTERS "#text"

/* XML to a tree. */

typedef struct {
    Json *element, *last_member;
    Json *children, *last_child;
} OpenElement;

typedef struct {
    Arena *arena; /* it gives NULL on failure while expat runs */
    Diagnostics *diagnostics;
    OpenElement open[LIMIT_NESTING + 1]; /* the first holds the root */
    int depth;
} TreeBuilder;

static Json *append(TreeBuilder *builder, Json *parent, Json **last, JsonType type, const char *key) {
    Json *json = ARENA_NEW(builder->arena, Json);
    if (!json || !key) {
        return NULL;
    }
    *json = (Json){type, .start = parent->start, .key_start = parent->key_start, .key_end = parent->key_end,
                   .key = key};
    *(*last ? &(*last)->next : &parent->first) = json;
    parent->count++;
    return *last = json;
}

static bool add_string(TreeBuilder *builder, const char *key, Str value) {
    OpenElement *open = &builder->open[builder->depth];
    Json *member = append(builder, open->element, &open->last_member, JSON_STRING, key);
    if (member) {
        member->string = arena_str(builder->arena, value).data;
    }
    return member && member->string;
}

static bool start_element(TreeBuilder *builder, const XmlEvent *event) {
    OpenElement *outer = &builder->open[builder->depth];
    if (!outer->children) {
        outer->children = append(builder, outer->element, &outer->last_member, JSON_ARRAY, CHILDREN);
    }
    Json *element = outer->children ? append(builder, outer->children, &outer->last_child, JSON_OBJECT,
                                             arena_str(builder->arena, str_from(event->name)).data)
                                    : NULL;
    if (!element) {
        return false;
    }
    element->start = element->key_start = event->span.start;
    element->key_end = event->span.end;
    builder->open[++builder->depth] = (OpenElement){.element = element};
    for (const char **pair = event->pairs; *pair; pair += 2) {
        if (!add_string(builder, arena_str(builder->arena, str_from(pair[0])).data, str_from(pair[1]))) {
            return false;
        }
    }
    return true;
}

static bool build_tree(void *context, const XmlEvent *event) {
    TreeBuilder *builder = context;
    bool has_memory = true;
    if (event->kind == XML_EVENT_START) {
        has_memory = start_element(builder, event);
    } else if (event->kind == XML_EVENT_END) {
        has_memory = event->characters.length == 0 || add_string(builder, CHARACTERS, event->characters);
        builder->depth--;
    } else if (strcmp(event->what, "the entity") == 0) {
        report(builder->diagnostics, SEVERITY_ERROR, event->span,
               "this entity is outside the file, so it is not read");
        return false;
    }
    return has_memory || report_no_memory(builder->diagnostics);
}

static const Json *read_xml(const TiledLoader *loader, const Source *source) {
    Json top = {.type = JSON_OBJECT};
    TreeBuilder builder = {loader->scratch, loader->diagnostics, .open = {{.element = &top}}};
    void (*on_failure)(void *, bool) = loader->scratch->on_failure;
    loader->scratch->on_failure = NULL;
    bool is_read = xml_read(source, "a", "Tiled", build_tree, &builder, loader->diagnostics);
    loader->scratch->on_failure = on_failure;
    return is_read ? builder.open[0].last_child : NULL;
}

static void check_type(TiledDocument *document, const char *type) {
    const Json *root = document->root;
    bool wants_map = strcmp(type, "map") == 0;
    /* Old JSON files don't give their type. */
    const char *guessed = json_member(root, "layers")      ? "map"
                          : json_member(root, "tilewidth") ? "tileset"
                                                           : "";
    const char *found = document->is_xml ? root->key : tiled_string(document, root, "type", guessed);
    if (strcmp(found, type) == 0) {
        return;
    }
    Diagnostic *error = field_error(&document->fields, tiled_place(root, "type"), "this is not a Tiled %s",
                                    wants_map ? "map" : "tile set");
    if (wants_map) {
        diagnostic_hint(error,
                        strcmp(found, "tileset") == 0
                            ? "it is a tile set; name the map that uses it"
                            : "`file` takes a `.tmx` or a `.tmj`; for rows of numbers, use `map: data(…)`");
    }
}

bool tiled_open(TiledDocument *document, const TiledLoader *loader, const Source *source, const char *type) {
    char first = source->text.data[strspn(source->text.data, " \t\r\n")];
    *document =
        (TiledDocument){loader, {source, loader->diagnostics, .failed = false}, .is_xml = first == '<'};
    if (!document->is_xml && first != '{') {
        report_file(loader->diagnostics, SEVERITY_ERROR, source->name, "this is not a Tiled file: %s",
                    first ? "it is neither XML nor a JSON object" : "it is empty");
        return false;
    }
    document->root = document->is_xml ? read_xml(loader, source)
                                      : json_read_bounded(source, loader->scratch, loader->diagnostics);
    if (document->root) {
        check_type(document, type);
    }
    return document->root && !document->fields.failed;
}

/* Reading the tree. */

const Json *tiled_items(TiledDocument *document, const Json *parent, const char *key) {
    const Json *array =
        field_optional(&document->fields, parent, document->is_xml ? CHILDREN : key, JSON_ARRAY);
    return array ? array->first : NULL;
}

bool tiled_item_is(TiledDocument *document, const Json *item, const char *name) {
    return document->is_xml ? strcmp(item->key, name) == 0
                            : field_expect(&document->fields, item, JSON_OBJECT);
}

const Json *tiled_child(TiledDocument *document, const Json *parent, const char *name) {
    if (!document->is_xml) {
        return field_optional(&document->fields, parent, name, JSON_OBJECT);
    }
    const Json *child = tiled_items(document, parent, NULL);
    while (child && !tiled_item_is(document, child, name)) {
        child = child->next;
    }
    return child;
}

const char *tiled_characters(TiledDocument *document, const Json *element) {
    return tiled_string(document, element, CHARACTERS, "");
}

const char *tiled_string(TiledDocument *document, const Json *object, const char *key, const char *fallback) {
    const Json *member = field_optional(&document->fields, object, key, JSON_STRING);
    return member ? member->string : fallback;
}

double tiled_number(TiledDocument *document, const Json *object, const char *key, double fallback) {
    const Json *member =
        field_optional(&document->fields, object, key, document->is_xml ? JSON_STRING : JSON_NUMBER);
    if (!member || !document->is_xml) {
        return member ? member->number : fallback;
    }
    double number = 0;
    size_t length = number_scan(str_from(member->string), &number);
    if (length == 0 || member->string[length] || !isfinite(number)) {
        field_error(&document->fields, member, "\"%s\" must be a number", key);
        return fallback;
    }
    return number;
}

bool tiled_flag(TiledDocument *document, const Json *object, const char *key, bool fallback) {
    if (document->is_xml) {
        return tiled_whole(document, object, key, fallback, 0, 1);
    }
    const Json *member = field_optional(&document->fields, object, key, JSON_BOOL);
    return member ? member->boolean : fallback;
}

int64_t tiled_whole(TiledDocument *document, const Json *object, const char *key, int64_t fallback,
                    int64_t least, int64_t most) {
    double number = tiled_number(document, object, key, NAN);
    if (number >= (double)least && number <= (double)most && number == floor(number)) {
        return (int64_t)number;
    }
    char text[NUMBER_TEXT_SIZE];
    if (!isnan(number)) {
        field_error(&document->fields, tiled_place(object, key),
                    "\"%s\" must be a whole number from %" PRId64 " to %" PRId64 ", not %s", key, least, most,
                    number_text(number, text));
    } else if (fallback < least && object) {
        field_error(&document->fields, object, "\"%s\" is missing", key);
    }
    return fallback < least ? least : fallback;
}

const Json *tiled_place(const Json *object, const char *key) {
    const Json *member = json_member(object, key);
    return member ? member : object;
}

const char *tiled_path(TiledDocument *document, const Json *object, const char *key, Span *named_at) {
    const Source *source = document->fields.source;
    *named_at = json_key_span(source, tiled_place(object, key));
    return path_beside(document->loader->scratch, source->name,
                       str_from(tiled_string(document, object, key, "")));
}
