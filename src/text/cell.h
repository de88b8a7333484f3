/* One character cell, as a terminal shows it. */
#ifndef ANIM_TEXT_CELL_H
#define ANIM_TEXT_CELL_H

#include "base/color.h"
#include "base/str.h"

#define CELL_TEXT_BYTES 38

enum {
    CELL_BOLD = 1,
    CELL_DIM = 2,
    CELL_UNDERLINE = 4,
    CELL_INVERSE = 8,
    CELL_WIDE = 16, /* the next cell, whose `length` is 0, is its right half */
    CELL_ITALIC = 32,
    CELL_STRIKE = 64,
    CELL_BAR = 128, /* a cursor that is a bar stands at its left edge */
};

/* Unused bytes are zero, so cells compare with memcmp. */
typedef struct {
    Pixel foreground, background; /* 0 means the grid's default; anything else is opaque */
    uint8_t flags;
    uint8_t length;
    char text[CELL_TEXT_BYTES]; /* one grapheme in UTF-8, never a control character */
} Cell;

#define CELL_SPACE ((Cell){.length = 1, .text = " "})

/* A cell in default colours, wide if the grapheme is. Controls, and a grapheme too long to hold, give U+FFFD.
 */
Cell cell_from_grapheme(Str grapheme);

#endif
