/* The values in a sheet's JSON, read with their types checked and mistakes reported in place. */
#ifndef ANIM_CODEC_SHEET_FIELDS_H
#define ANIM_CODEC_SHEET_FIELDS_H

#include "base/diagnostics.h"

typedef enum {
    FIELD_NULL = 1,
    FIELD_BOOL = 2,
    FIELD_NUMBER = 4,
    FIELD_STRING = 8,
    FIELD_ARRAY = 16,
    FIELD_OBJECT = 32
} FieldType;

/* Members keep their order, and repeated keys. */
typedef struct Field {
    FieldType type;
    uint32_t nearest_key; /* counting the document's keys from 1; 0 for none */
    const char *key;      /* NULL outside an object */
    const char *string;
    double number; /* a bool is 0 or 1 */
    const struct Field *items;
    size_t count;
} Field;

/* Only the first error is reported, so a run of reads needs just one look at `failed`. */
typedef struct {
    const Source *source;
    Diagnostics *diagnostics;
    char subject[128]; /* what messages start with, such as `frame 3 ("run"): ` */
    int warnings;
    bool failed;
} FieldReader;

/* The document, wholly in the arena, whose `on_failure` may leave. NULL after a report. */
const Field *fields_parse(FieldReader *reader, Arena *arena);
/* Names what later messages are about; a NULL `kind` for nothing. `name` may be NULL. */
void fields_set_subject(FieldReader *reader, const char *kind, size_t index, const char *name);
/* Returns false. */
bool fields_no_memory(FieldReader *reader);

Diagnostic *field_error(FieldReader *reader, const Field *field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
Diagnostic *field_warning(FieldReader *reader, const Field *field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `types` is a set of FieldType. */
bool field_expect(FieldReader *reader, const Field *field, unsigned types);
/* NULL for a member that is absent, null or reported, and for any member of a NULL `object`. */
const Field *field_optional(FieldReader *reader, const Field *object, const char *key, unsigned types);
const Field *field_required(FieldReader *reader, const Field *object, const char *key, unsigned types);
/* A required whole number; `least` on failure. */
int field_whole(FieldReader *reader, const Field *object, const char *key, int least, int most);

#endif
