/* Box-drawing, block and Braille characters as geometry that meets the edges of its cell. */
#ifndef ANIM_CELLS_BOX_DRAWING_H
#define ANIM_CELLS_BOX_DRAWING_H

#include <stdbool.h>
#include <stdint.h>

/* Rows of coverage, 0…255, with no padding. */
typedef struct {
    uint8_t *coverage;
    int width, height;
} CellMask;

/* Draws into a zeroed mask. False if the character is none of these. */
bool box_drawing_draw(const CellMask *mask, int32_t code_point);
/* The thickness of a light line, in pixels. */
int box_drawing_line_width(int cell_width, int cell_height);

#endif
