/* Where sibling nodes go among their parent's elements. SMIL can't reorder elements, so a node that must lie
 * over a later one needs a further element. Order shows only where things overlap, so the others stay put. */
#ifndef ANIM_CODEC_SVG_WRITER_STACKING_H
#define ANIM_CODEC_SVG_WRITER_STACKING_H

#include "codec/svg_writer/builder.h"

typedef struct {
    Element *element;
    Rect area;
} Stacked;

/* For one frame. Zero all but `parent`, and `count`, which is about how many siblings there are. */
typedef struct {
    const Parent *parent;
    size_t count;
    Element *base, *top; /* what all of the run lies over, and its highest element; either may be NULL */
    bool is_open;
    ARENA_LIST(Stacked) pending; /* not in `cells` yet */
    Element **cells;             /* the highest element in each part of the view; made when first needed */
    int cell_size, columns;
} Stacking;

/* As open_child, for a node. Nodes that follow each other make a run. */
bool stacking_open_child(Stacking *stacking, Identity identity, const Matrix *to_canvas, Rect bounds,
                         Parent *child);
/* Ends the run, so that the parent's next child lies over all of it. */
void stacking_close(Stacking *stacking);

#endif
