/* Where the shapes of a frame source lie in its pictures. */
#ifndef ANIM_FRAMES_SHAPES_H
#define ANIM_FRAMES_SHAPES_H

#include "cells/cell_painter.h"

typedef struct ShapePlacement {
    Matrix transform; /* from the canvas to the picture; it only moves and stretches */
    Vec2 size;        /* of the canvas, in pixels. Cells fill it */
    FontFiles fonts;  /* of cells */
    Vec2 cell;        /* the pixels that a cell is laid out in, before it is stretched; else 0 */
} ShapePlacement;

#endif
