/* Turns a JSON document into the language's values. */
#include "scene/json_value.h"

#include "base/json.h"
#include "base/json_check.h"
#include "base/limits.h"
#include "base/symbol.h"

#include <setjmp.h>

typedef struct {
    const Source *source;
    Diagnostics *diagnostics;
    Arena *arena;
    Arena scratch; /* the keys of one object */
    const cJSON *root;
    size_t tokens; /* the keys and values met so far */
    jmp_buf escape;
    bool exhausted, over_limit;
} Converter;

static void on_exhausted(void *context, bool over_limit) {
    Converter *converter = context;
    converter->exhausted = true;
    converter->over_limit = over_limit;
    longjmp(converter->escape, 1);
}

/* Counts the keys that come before `member` in the document. True once it is found. */
static bool count_keys_before(const cJSON *parent, const cJSON *member, size_t *count) {
    for (const cJSON *child = parent->child; child; child = child->next) {
        if (child == member) {
            return true;
        }
        *count += child->string != NULL;
        if (count_keys_before(child, member, count)) {
            return true;
        }
    }
    return false;
}

static bool check_keys(Converter *converter, const cJSON *object) {
    arena_reset(&converter->scratch);
    Symbols keys = {.arena = &converter->scratch};
    for (const cJSON *member = object->child; member; member = member->next) {
        size_t known = keys.count, ordinal = 0;
        symbol_intern(&keys, str_from(member->string));
        if (keys.count == known) {
            count_keys_before(converter->root, member, &ordinal);
            report(converter->diagnostics, SEVERITY_ERROR, json_key_span(converter->source, ordinal),
                   "the key \"%s\" appears twice in this object", member->string);
            return false;
        }
    }
    return true;
}

/* Where the latest key or value begins. cJSON keeps no positions. */
static Span latest_token(const Converter *converter) {
    const char *text = converter->source->text.data;
    const char *at = text;
    for (size_t left = converter->tokens;; left--) {
        at += strspn(at, " \t\r\n,:]}");
        if (left == 1) {
            return (Span){converter->source, (uint32_t)(at - text), (uint32_t)(at - text) + 1};
        }
        if (*at == '"') {
            for (at++; *at != '"'; at += *at == '\\' ? 2 : 1) {
            }
            at++;
        } else {
            at += *at == '[' || *at == '{' ? 1 : strcspn(at, ",]}");
        }
    }
}

static bool convert_string(Converter *converter, const char *text, Str *string) {
    Str original = str_from(text);
    if (original.length > LIMIT_STRING_BYTES) {
        report(converter->diagnostics, SEVERITY_ERROR, latest_token(converter),
               "this string is longer than the limit of %zu MiB", LIMIT_STRING_BYTES >> 20);
        return false;
    }
    *string = arena_str(converter->arena, original);
    return true;
}

static bool convert(Converter *converter, const cJSON *json, Value *value);

static bool convert_items(Converter *converter, const cJSON *json, Value *value) {
    bool record = cJSON_IsObject(json);
    size_t count = (size_t)cJSON_GetArraySize(json);
    if (record && !check_keys(converter, json)) {
        return false;
    }
    Items *items = items_create(converter->arena, count);
    Str *keys = record ? arena_array(converter->arena, count, sizeof *keys) : NULL;
    items->keys = keys;
    size_t index = 0;
    for (const cJSON *child = json->child; child; child = child->next, index++) {
        converter->tokens += record;
        if ((keys && !convert_string(converter, child->string, &keys[index])) ||
            !convert(converter, child, &items->values[index])) {
            return false;
        }
    }
    *value = record ? value_record(items) : value_list(items);
    return true;
}

static bool convert(Converter *converter, const cJSON *json, Value *value) {
    converter->tokens++;
    if (cJSON_IsArray(json) || cJSON_IsObject(json)) {
        return convert_items(converter, json, value);
    }
    if (cJSON_IsString(json)) {
        value->kind = TYPE_STRING;
        return convert_string(converter, json->valuestring, &value->string);
    }
    if (cJSON_IsNumber(json)) {
        *value = value_number(json->valuedouble);
    } else {
        *value = cJSON_IsBool(json) ? value_bool(cJSON_IsTrue(json)) : (Value){.kind = TYPE_NULL};
    }
    return true;
}

static bool convert_guarded(Converter *converter, Value *value) {
    if (setjmp(converter->escape)) {
        return false;
    }
    return convert(converter, converter->root, value);
}

/* Before parsing, as the tree of too long an array takes seconds and gigabytes. Other mistakes are left to
 * the parser. */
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
    cJSON *tree = check_lengths(source, diagnostics) ? json_parse(source, diagnostics) : NULL;
    if (!tree) {
        return false;
    }
    const Arena before = *arena;
    Converter converter = {.source = source, .diagnostics = diagnostics, .arena = arena, .root = tree};
    arena->on_failure = converter.scratch.on_failure = on_exhausted;
    arena->failure_context = converter.scratch.failure_context = &converter;
    bool converted = convert_guarded(&converter, value);
    arena->on_failure = before.on_failure;
    arena->failure_context = before.failure_context;
    arena_free(&converter.scratch);
    cJSON_Delete(tree);
    if (!converter.exhausted) {
        return converted;
    }
    if (arena->on_failure) {
        arena->on_failure(arena->failure_context, converter.over_limit);
    }
    return report_no_memory(diagnostics);
}
