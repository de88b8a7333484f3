/* What the checker needs of `row` and `column`, to join a layout's rows to its children's. */
#ifndef ANIM_SCENE_KINDS_LAYOUT_H
#define ANIM_SCENE_KINDS_LAYOUT_H

#include "scene/kind.h"

/* The children's sizes give the lines, the lines give the fitted size, and both give the children's offsets.
 * The steps are separate rows so that each reads no more than it needs, which avoids needless cycles. */
enum {
    LAYOUT_CORNER_RADIUS = STYLE_OWN,
    LAYOUT_GAP,
    LAYOUT_PADDING,
    LAYOUT_ALIGN,
    LAYOUT_JUSTIFY,
    LAYOUT_WRAP,
    LAYOUT_LINES,
    LAYOUT_ARRANGEMENT
};

/* NODE_WIDTH or NODE_HEIGHT: the side that its children follow each other along. */
int layout_length_property(const Node *layout);

/* Computes LAYOUT_LINES; its `data` is the layout. It takes the gap, the padding, whether to wrap and at what
 * length, and then the children's sizes, which may be grouped in lists. `false` stands for a child that takes
 * no room. */
CallFunction layout_break_lines;
/* Whether the child in `data` takes room. */
CallFunction layout_child_is_present;
/* Computes NODE_OFFSET from LAYOUT_ARRANGEMENT and the child's size, corner and shift. Its `data` is the
 * child's place among its siblings, a uint32_t. */
CallFunction layout_child_offset;

#endif
