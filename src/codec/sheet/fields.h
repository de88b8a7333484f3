/* The values in a sheet's JSON, read with their types checked and mistakes reported in place. */
#ifndef ANIM_CODEC_SHEET_FIELDS_H
#define ANIM_CODEC_SHEET_FIELDS_H

#include "base/json.h"

/* Only the first error is reported, so a run of reads needs just one look at `failed`. */
typedef struct {
    const Source *source;
    Diagnostics *diagnostics;
    char subject[128]; /* what messages start with, such as `frame 3 ("run"): ` */
    int warnings;
    bool failed;
} FieldReader;

/* Names what later messages are about; a NULL `kind` for nothing. `name` may be NULL. */
void fields_set_subject(FieldReader *reader, const char *kind, size_t index, const char *name);
/* Returns false. */
bool fields_no_memory(FieldReader *reader);

Diagnostic *field_error(FieldReader *reader, const Json *field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
Diagnostic *field_warning(FieldReader *reader, const Json *field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `types` is a set of JsonType. */
bool field_expect(FieldReader *reader, const Json *field, unsigned types);
/* NULL for a member that is absent, null or reported, and for any member of a NULL `object`. */
const Json *field_optional(FieldReader *reader, const Json *object, const char *key, unsigned types);
const Json *field_required(FieldReader *reader, const Json *object, const char *key, unsigned types);
/* A required whole number; `least` on failure. */
int field_whole(FieldReader *reader, const Json *object, const char *key, int least, int most);

#endif
