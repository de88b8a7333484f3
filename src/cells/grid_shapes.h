/* Which cells a shape covers. Cell (c, r) has its centre at (c + 0.5, r + 0.5). */
#ifndef ANIM_CELLS_GRID_SHAPES_H
#define ANIM_CELLS_GRID_SHAPES_H

#include "draw/draw_list.h"
#include "draw/flatten.h"

/* Set the first three and zero the rest. */
typedef struct {
    Rect clip;
    void (*stamp)(void *context, int column, int row); /* perhaps more than once for a cell */
    void *context;
    Polylines lines;
    Buffer windings;
} GridShapes;

void grid_shapes_free(GridShapes *shapes);
/* A box around the cells of a rect, ellipse or path. */
Box grid_shape_bounds(const DrawItem *item);
/* False without memory, or with `lines.over_limit` set. */
bool grid_shape_trace(GridShapes *shapes, const DrawItem *item);

#endif
