/* Sorts the bytes of source code into the classes that a theme colours. It scans, and doesn't parse. */
#ifndef ANIM_TEXT_CODE_HIGHLIGHT_H
#define ANIM_TEXT_CODE_HIGHLIGHT_H

#include "base/suggest.h"

typedef enum {
    CLASS_PLAIN,
    CLASS_COMMENT,
    CLASS_KEYWORD,
    CLASS_STRING,
    CLASS_NUMBER,
    CLASS_CONSTANT,
    CLASS_FUNCTION,
    CLASS_TYPE,
    CLASS_PROPERTY,
    CLASS_PUNCTUATION,
    CLASS_LINE_NUMBER, /* no byte has it */
    CLASS_COUNT
} TokenClass;

typedef struct Language Language;

/* By any of its names, in any case. NULL for none. */
const Language *language_find(Str name);
void language_suggest(Suggestion *suggestion);
/* The first name of the language at `index`; `data` is NULL past the last. */
Str language_name(size_t index);

/* Writes a TokenClass for each byte of `text`, whose lines end in LF. The time is linear in its length. */
void highlight(const Language *language, Str text, uint8_t *classes);

#endif
