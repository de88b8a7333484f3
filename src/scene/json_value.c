/* Turns a JSON document into the language's values. */
#include "scene/json_value.h"

#include "base/json.h"
#include "base/limits.h"
#include "base/symbol.h"

#include <setjmp.h>

typedef struct {
    const Source *source;
    Diagnostics *diagnostics;
    Arena *arena;
    Arena tree;    /* the parsed document */
    Arena scratch; /* the keys of one object */
    jmp_buf escape;
    bool exhausted, over_limit;
} Converter;

static void on_exhausted(void *context, bool over_limit) {
    Converter *converter = context;
    converter->exhausted = true;
    converter->over_limit = over_limit;
    longjmp(converter->escape, 1);
}

static bool check_keys(Converter *converter, const Json *object) {
    arena_reset(&converter->scratch);
    Symbols keys = {.arena = &converter->scratch};
    for (const Json *member = object->first; member; member = member->next) {
        size_t known = keys.count;
        symbol_intern(&keys, str_from(member->key));
        if (keys.count == known) {
            report(converter->diagnostics, SEVERITY_ERROR, json_key_span(converter->source, member),
                   "the key \"%s\" appears twice in this object", member->key);
            return false;
        }
    }
    return true;
}

/* `start` is the offset of its opening quote. */
static bool convert_string(Converter *converter, const char *text, uint32_t start, Str *string) {
    Str original = str_from(text);
    if (original.length > LIMIT_STRING_BYTES) {
        report(converter->diagnostics, SEVERITY_ERROR, (Span){converter->source, start, start + 1},
               "this string is longer than the limit of %zu MiB", LIMIT_STRING_BYTES >> 20);
        return false;
    }
    *string = arena_str(converter->arena, original);
    return true;
}

static bool convert(Converter *converter, const Json *json, Value *value);

static bool convert_items(Converter *converter, const Json *json, Value *value) {
    bool record = json->type == JSON_OBJECT;
    if (record && !check_keys(converter, json)) {
        return false;
    }
    Items *items = items_create(converter->arena, json->count);
    Str *keys = record ? arena_array(converter->arena, json->count, sizeof *keys) : NULL;
    items->keys = keys;
    size_t index = 0;
    for (const Json *item = json->first; item; item = item->next, index++) {
        if ((keys && !convert_string(converter, item->key, item->key_start, &keys[index])) ||
            !convert(converter, item, &items->values[index])) {
            return false;
        }
    }
    *value = record ? value_record(items) : value_list(items);
    return true;
}

static bool convert(Converter *converter, const Json *json, Value *value) {
    if (json->type == JSON_ARRAY || json->type == JSON_OBJECT) {
        return convert_items(converter, json, value);
    }
    if (json->type == JSON_STRING) {
        value->kind = TYPE_STRING;
        return convert_string(converter, json->string, json->start, &value->string);
    }
    *value = json->type == JSON_NUMBER ? value_number(json->number)
             : json->type == JSON_BOOL ? value_bool(json->boolean)
                                       : (Value){.kind = TYPE_NULL};
    return true;
}

static bool convert_document(Converter *converter, Value *value) {
    if (setjmp(converter->escape)) {
        return false;
    }
    const Json *root = json_read(converter->source, &converter->tree, converter->diagnostics);
    return root && convert(converter, root, value);
}

/* Counts commas before parsing, as the tree of too long an array would take half a gigabyte before it could
 * be refused. Other mistakes are left to the parser. */
static bool check_lengths(const Source *source, Diagnostics *diagnostics) {
    struct {
        uint32_t start, commas;
    } open[LIMIT_NESTING + 1] = {{0}};
    int depth = 0;
    bool quoted = false;
    for (uint32_t i = 0; i < source->text.length; i++) {
        char byte = source->text.data[i];
        if (quoted || byte == '"') {
            quoted ^= byte == '"';
            i += byte == '\\';
        } else if (byte == '[' || byte == '{') {
            if (++depth > LIMIT_NESTING) {
                break;
            }
            open[depth].start = i;
            open[depth].commas = 0;
        } else if (depth > 0 && (byte == ']' || byte == '}')) {
            depth--;
        } else if (depth > 0 && byte == ',' && ++open[depth].commas == LIMIT_LIST_ITEMS) {
            uint32_t start = open[depth].start;
            report(diagnostics, SEVERITY_ERROR, (Span){source, start, start + 1},
                   "this %s has more items than the limit of %d",
                   source->text.data[start] == '{' ? "object" : "array", LIMIT_LIST_ITEMS);
            return false;
        }
    }
    return true;
}

bool value_from_json(const Source *source, Arena *arena, Value *value, Diagnostics *diagnostics) {
    bool may_be_too_long = source->text.length > LIMIT_LIST_ITEMS;
    if (may_be_too_long && !check_lengths(source, diagnostics)) {
        return false;
    }
    const Arena before = *arena;
    Converter converter = {.source = source, .diagnostics = diagnostics, .arena = arena};
    arena->on_failure = converter.scratch.on_failure = on_exhausted;
    arena->failure_context = converter.scratch.failure_context = &converter;
    bool converted = convert_document(&converter, value);
    arena->on_failure = before.on_failure;
    arena->failure_context = before.failure_context;
    arena_free(&converter.scratch);
    arena_free(&converter.tree);
    if (!converter.exhausted) {
        return converted;
    }
    if (arena->on_failure) {
        arena->on_failure(arena->failure_context, converter.over_limit);
    }
    return report_no_memory(diagnostics);
}
