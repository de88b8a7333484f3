/* The words that properties choose among. */
#ifndef ANIM_SCENE_WORD_H
#define ANIM_SCENE_WORD_H

#include "base/str.h"

/* A word added after the first release must yield to an author's name of the same spelling; these do not. */
typedef enum {
    WORD_TOP_LEFT,
    WORD_TOP,
    WORD_TOP_RIGHT,
    WORD_LEFT,
    WORD_CENTER,
    WORD_RIGHT,
    WORD_BOTTOM_LEFT,
    WORD_BOTTOM,
    WORD_BOTTOM_RIGHT,
    WORD_NONE,
    WORD_BOUNCE,
    WORD_WRAP,
    WORD_CLAMP,
    WORD_DESTROY,
    WORD_NONZERO,
    WORD_EVEN_ODD,
    WORD_BUTT,
    WORD_ROUND,
    WORD_SQUARE,
    WORD_MITER,
    WORD_BEVEL,
    WORD_FORWARD,
    WORD_REVERSE,
    WORD_PINGPONG,
    WORD_FOREVER,
    WORD_COUNT,
} Word;

typedef uint64_t WordSet;
#define WORD_BIT(word) ((WordSet)1 << (word))
#define ANCHOR_WORDS (WORD_BIT(WORD_BOTTOM_RIGHT + 1) - 1)

const char *word_name(int word);
/* -1 for none. */
int word_find(Str name);

#endif
