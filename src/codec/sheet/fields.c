/* Reads the members of a sheet's JSON, checking their types. */
#include "codec/sheet/fields.h"

#include "base/json.h"
#include "base/json_check.h"
#include "base/number.h"

#include <stdio.h>

#define MOST_WARNINGS 20 /* placing each takes a pass over the file */
#define MOST_NAME_BYTES 80

/* One block holds all the fields and then all their text. */
typedef struct {
    Field *fields;
    char *text;
    uint32_t keys;
} Copier;

static size_t text_size(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static void measure(const cJSON *json, size_t *fields, size_t *text) {
    ++*fields;
    *text += text_size(json->string) + text_size(json->valuestring);
    for (const cJSON *child = json->child; child; child = child->next) {
        measure(child, fields, text);
    }
}

static const char *copy_text(Copier *copier, const char *text) {
    if (!text) {
        return NULL;
    }
    const char *copy = memcpy(copier->text, text, text_size(text));
    copier->text += text_size(text);
    return copy;
}

static FieldType type_of(const cJSON *json) {
    return cJSON_IsObject(json)   ? FIELD_OBJECT
           : cJSON_IsArray(json)  ? FIELD_ARRAY
           : cJSON_IsString(json) ? FIELD_STRING
           : cJSON_IsNumber(json) ? FIELD_NUMBER
           : cJSON_IsBool(json)   ? FIELD_BOOL
                                  : FIELD_NULL;
}

static void copy_field(Copier *copier, const cJSON *json, uint32_t outer_key, Field *field) {
    Field *item = copier->fields;
    *field = (Field){.type = type_of(json),
                     .number = cJSON_IsTrue(json) ? 1 : json->valuedouble,
                     .items = item,
                     .count = (size_t)cJSON_GetArraySize(json)};
    field->key = copy_text(copier, json->string);
    field->string = copy_text(copier, json->valuestring);
    if (field->key) {
        field->nearest_key = ++copier->keys;
    } else {
        field->nearest_key = field->type == FIELD_OBJECT && field->count ? copier->keys + 1 : outer_key;
    }
    copier->fields += field->count;
    for (const cJSON *child = json->child; child; child = child->next) {
        copy_field(copier, child, field->nearest_key, item++);
    }
}

const Field *fields_parse(FieldReader *reader, Arena *arena) {
    cJSON *tree = json_parse(reader->source, reader->diagnostics);
    if (!tree) {
        reader->failed = true;
        return NULL;
    }
    size_t count = 0, text = 0;
    measure(tree, &count, &text);
    size_t size = count * sizeof(Field) + text;

    /* The handler would leak the tree, so it waits until that is freed. */
    const Arena before = *arena;
    arena->on_failure = NULL;
    Field *root = arena_alloc(arena, size);
    arena->on_failure = before.on_failure;
    if (root) {
        copy_field(&(Copier){.fields = root + 1, .text = (char *)(root + count)}, tree, 0, root);
    }
    cJSON_Delete(tree);
    if (!root) {
        if (arena->on_failure) {
            arena->on_failure(arena->failure_context, arena->limit && arena->size + size > arena->limit);
        }
        fields_no_memory(reader);
    }
    return root;
}

void fields_set_subject(FieldReader *reader, const char *kind, size_t index, const char *name) {
    if (!kind) {
        reader->subject[0] = '\0';
    } else if (!name || !name[0]) {
        snprintf(reader->subject, sizeof reader->subject, "%s %zu: ", kind, index);
    } else {
        size_t length = strnlen(name, MOST_NAME_BYTES);
        while (length > 0 && (name[length] & 0xC0) == 0x80) {
            length--;
        }
        snprintf(reader->subject, sizeof reader->subject, "%s %zu (\"%.*s%s\"): ", kind, index, (int)length,
                 name, name[length] ? "..." : "");
    }
}

bool fields_no_memory(FieldReader *reader) {
    reader->failed = true;
    return report_no_memory(reader->diagnostics);
}

__attribute__((format(printf, 4, 0))) static Diagnostic *report_at(const FieldReader *reader,
                                                                   Severity severity, const Field *field,
                                                                   const char *format, va_list arguments) {
    char message[1024];
    vsnprintf(message, sizeof message, format, arguments);
    if (!field->nearest_key) {
        return report_file(reader->diagnostics, severity, reader->source->name, "%s%s", reader->subject,
                           message);
    }
    return report(reader->diagnostics, severity, json_key_span(reader->source, field->nearest_key - 1),
                  "%s%s", reader->subject, message);
}

Diagnostic *field_error(FieldReader *reader, const Field *field, const char *format, ...) {
    if (reader->failed) {
        return NULL;
    }
    reader->failed = true;
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = report_at(reader, SEVERITY_ERROR, field, format, arguments);
    va_end(arguments);
    return diagnostic;
}

Diagnostic *field_warning(FieldReader *reader, const Field *field, const char *format, ...) {
    if (reader->failed || reader->warnings == MOST_WARNINGS) {
        return NULL;
    }
    reader->warnings++;
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = report_at(reader, SEVERITY_WARNING, field, format, arguments);
    va_end(arguments);
    return diagnostic;
}

static const char *describe_types(unsigned types) {
    switch (types) {
    case FIELD_NULL:
        return "null";
    case FIELD_BOOL:
        return "a boolean";
    case FIELD_NUMBER:
        return "a number";
    case FIELD_STRING:
        return "a string";
    case FIELD_ARRAY:
        return "an array";
    case FIELD_OBJECT:
        return "an object";
    default:
        return types & FIELD_OBJECT ? "an object or an array" : "a string or a number";
    }
}

bool field_expect(FieldReader *reader, const Field *field, unsigned types) {
    if (field->type & types) {
        return true;
    }
    if (field->key) {
        field_error(reader, field, "\"%s\" must be %s, not %s", field->key, describe_types(types),
                    describe_types(field->type));
    } else {
        field_error(reader, field, "expected %s, not %s", describe_types(types), describe_types(field->type));
    }
    return false;
}

static const Field *find_member(FieldReader *reader, const Field *object, const char *key) {
    const Field *found = NULL;
    for (size_t i = 0; object && object->type == FIELD_OBJECT && i < object->count; i++) {
        if (strcmp(object->items[i].key, key) != 0) {
            continue;
        }
        if (found) {
            field_error(reader, &object->items[i], "\"%s\" appears twice", key);
            return NULL;
        }
        found = &object->items[i];
    }
    return found;
}

const Field *field_optional(FieldReader *reader, const Field *object, const char *key, unsigned types) {
    const Field *member = find_member(reader, object, key);
    return member && member->type != FIELD_NULL && field_expect(reader, member, types) ? member : NULL;
}

const Field *field_required(FieldReader *reader, const Field *object, const char *key, unsigned types) {
    const Field *member = find_member(reader, object, key);
    if (object && !member) {
        field_error(reader, object, "\"%s\" is missing", key);
    }
    return member && field_expect(reader, member, types) ? member : NULL;
}

int field_whole(FieldReader *reader, const Field *object, const char *key, int least, int most) {
    const Field *member = field_required(reader, object, key, FIELD_NUMBER);
    if (!member) {
        return least;
    }
    if (member->number < least || member->number > most || !number_is_whole(member->number)) {
        char text[NUMBER_TEXT_SIZE];
        field_error(reader, member, "\"%s\" must be a whole number from %d to %d, not %s", key, least, most,
                    number_text(member->number, text));
        return least;
    }
    return (int)number_round(member->number);
}
