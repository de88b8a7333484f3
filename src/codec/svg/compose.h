/* Puts nodes together. NULL is a node that draws nothing. Each function takes over the nodes that it is
 * given, and may change them; a layer that would change nothing is left out. */
#ifndef ANIM_CODEC_SVG_COMPOSE_H
#define ANIM_CODEC_SVG_COMPOSE_H

#include "codec/svg/loader.h"

/* A union with it changes nothing. */
#define BOX_NONE ((Box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})

static inline bool svg_box_exists(Box box) {
    return box.min.x <= box.max.x && box.min.y <= box.max.y;
}

static inline bool svg_box_has_area(Box box) {
    return box.min.x < box.max.x && box.min.y < box.max.y;
}

static inline Vec2 svg_box_size(Box box) {
    return (Vec2){box.max.x - box.min.x, box.max.y - box.min.y};
}

static inline Box svg_box_at(Vec2 corner, Vec2 size) {
    return (Box){corner, {corner.x + size.x, corner.y + size.y}};
}

/* From the unit square to the box. */
static inline Matrix svg_box_matrix(Box box) {
    return (Matrix){box.max.x - box.min.x, 0, 0, box.max.y - box.min.y, box.min.x, box.min.y};
}

static inline Matrix svg_translation(Vec2 offset) {
    return (Matrix){1, 0, 0, 1, offset.x, offset.y};
}

Box svg_box_mapped(const Matrix *transform, Box box);
/* But for the rounding of numbers in a file. */
bool svg_box_holds(Box outer, Box inner);

typedef struct {
    SvgNode *first, *last;
} SvgNodes;

void svg_nodes_add(SvgNodes *nodes, SvgNode *node);
SvgNode *svg_group(SvgLoader *loader, SvgNodes nodes);
/* A new parent, which leaves `node` as it is, so that it can be shown again elsewhere. */
SvgNode *svg_instance(SvgLoader *loader, const SvgNode *node);

SvgNode *svg_shape_node(SvgLoader *loader, const SvgShape *shape, Box ink);
SvgNode *svg_picture_node(SvgLoader *loader, const PictureView *view);
SvgNode *svg_box_node(SvgLoader *loader, Box box, SvgColor color);

SvgNode *svg_transformed(SvgNode *node, const Matrix *transform);
SvgNode *svg_faded(SvgLoader *loader, SvgNode *node, double opacity);
SvgNode *svg_masked(SvgLoader *loader, SvgNode *node, const SvgNode *mask, bool by_luminance);
/* `clip` is made of opaque shapes. */
SvgNode *svg_clipped(SvgLoader *loader, SvgNode *node, const SvgNode *clip);
SvgNode *svg_clipped_to_box(SvgLoader *loader, SvgNode *node, Box box);
/* Keeps the blending within it away from what lies under it. */
SvgNode *svg_isolated(SvgLoader *loader, SvgNode *node);
SvgNode *svg_blended(SvgLoader *loader, SvgNode *node, BlendMode mode);
/* The effect is copied, but not its shadows. */
SvgNode *svg_affected(SvgLoader *loader, SvgNode *node, const SvgEffect *effect);
SvgNode *svg_sealed(SvgLoader *loader, SvgNode *node);
SvgNode *svg_named(SvgLoader *loader, SvgNode *node, const Symbol *id, bool is_copy);

#endif
