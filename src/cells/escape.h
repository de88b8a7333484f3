/* The syntax of terminal escapes (ECMA-48). One may arrive in any number of pieces. */
#ifndef ANIM_CELLS_ESCAPE_H
#define ANIM_CELLS_ESCAPE_H

#include "base/str.h"

#define ESCAPE_MOST_PARAMETERS 64

typedef enum {
    ESCAPE_UNFINISHED, /* the text ended, or it is at a control character that acts before the escape goes on
                        */
    ESCAPE_BROKEN,
    ESCAPE_SHORT,   /* ESC, any intermediate, final */
    ESCAPE_CONTROL, /* ESC [ */
    ESCAPE_STRING,  /* ESC ] and its like, with that second byte as `final` */
} EscapeKind;

typedef enum {
    OUTSIDE_ESCAPE,
    AFTER_ESC,
    AFTER_BRACKET,
    IN_PARAMETERS,
    IN_CONTROL_ENDING,
    IN_SHORT_ENDING,
    IN_STRING,
} EscapeState;

typedef struct {
    EscapeState state;
    bool is_malformed;
    char marker, intermediate, final; /* 0 for none. The marker is `?` or its like, for private sequences */
    int count;                        /* at least 1; a parameter that is left out is 0 */
    int parameters[ESCAPE_MOST_PARAMETERS];
    bool after_colon[ESCAPE_MOST_PARAMETERS];
} Escape;

/* Call it after an ESC. */
void escape_begin(Escape *escape);
/* Reads on from `*offset`. If the text `is_whole`, an escape is never unfinished, and a broken one never
 * swallows a newline. The ST that ends a string is then part of it; otherwise it is an escape of its own. */
EscapeKind escape_read(Escape *escape, Str text, size_t *offset, bool is_whole);

#endif
