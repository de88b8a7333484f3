/* The syntax of terminal escapes (ECMA-48). */
#ifndef ANIM_CELLS_ANSI_ESCAPE_H
#define ANIM_CELLS_ANSI_ESCAPE_H

#include "base/str.h"

#define ESCAPE_MOST_PARAMETERS 64

typedef enum {
    ESCAPE_BROKEN,
    ESCAPE_SHORT,   /* ESC, any intermediate, final */
    ESCAPE_CONTROL, /* ESC [ */
    ESCAPE_STRING,  /* ESC ] and its like, with that second byte as `final` */
} EscapeKind;

typedef struct {
    EscapeKind kind;
    char marker, intermediate, final; /* 0 for none. The marker is `?` or its like, for private sequences */
    int count;                        /* at least 1; a parameter that is left out is 0 */
    int parameters[ESCAPE_MOST_PARAMETERS];
    bool after_colon[ESCAPE_MOST_PARAMETERS];
} Escape;

/* Reads the escape whose ESC is at `*offset` and steps past it. A broken one never swallows a newline. */
void escape_read(Str text, size_t *offset, Escape *escape);

#endif
