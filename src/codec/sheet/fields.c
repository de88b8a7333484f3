/* Reads the members of a sheet's JSON, checking their types. */
#include "codec/sheet/fields.h"

#include "base/number.h"

#include <stdio.h>

#define MOST_WARNINGS 20 /* finding the line of each takes a pass over the file */
#define MOST_NAME_BYTES 80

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
                                                                   Severity severity, const Json *field,
                                                                   const char *format, va_list arguments) {
    char message[1024];
    vsnprintf(message, sizeof message, format, arguments);
    if (field->key_end == 0) {
        return report_file(reader->diagnostics, severity, reader->source->name, "%s%s", reader->subject,
                           message);
    }
    return report(reader->diagnostics, severity, json_key_span(reader->source, field), "%s%s",
                  reader->subject, message);
}

Diagnostic *field_error(FieldReader *reader, const Json *field, const char *format, ...) {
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

Diagnostic *field_warning(FieldReader *reader, const Json *field, const char *format, ...) {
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
    case JSON_NULL:
        return "null";
    case JSON_BOOL:
        return "a boolean";
    case JSON_NUMBER:
        return "a number";
    case JSON_STRING:
        return "a string";
    case JSON_ARRAY:
        return "an array";
    case JSON_OBJECT:
        return "an object";
    default:
        return types & JSON_OBJECT ? "an object or an array" : "a string or a number";
    }
}

bool field_expect(FieldReader *reader, const Json *field, unsigned types) {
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

static const Json *find_member(FieldReader *reader, const Json *object, const char *key) {
    if (!object || object->type != JSON_OBJECT) {
        return NULL;
    }
    const Json *found = NULL;
    for (const Json *member = object->first; member; member = member->next) {
        if (strcmp(member->key, key) != 0) {
            continue;
        }
        if (found) {
            field_error(reader, member, "\"%s\" appears twice", key);
            return NULL;
        }
        found = member;
    }
    return found;
}

const Json *field_optional(FieldReader *reader, const Json *object, const char *key, unsigned types) {
    const Json *member = find_member(reader, object, key);
    return member && member->type != JSON_NULL && field_expect(reader, member, types) ? member : NULL;
}

const Json *field_required(FieldReader *reader, const Json *object, const char *key, unsigned types) {
    const Json *member = find_member(reader, object, key);
    if (object && !member) {
        field_error(reader, object, "\"%s\" is missing", key);
    }
    return member && field_expect(reader, member, types) ? member : NULL;
}

int field_whole(FieldReader *reader, const Json *object, const char *key, int least, int most) {
    const Json *member = field_required(reader, object, key, JSON_NUMBER);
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
