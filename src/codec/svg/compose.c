#include "codec/svg/compose.h"

#include "codec/svg/outline.h"

#define BOX_SLACK 1e-4 /* of a box's side */
#define BLUR_REACH 3   /* sigmas */
#define MOST_NODE_DEPTH (2 * SVG_LIMIT_DEPTH)

Box svg_box_mapped(const Matrix *transform, Box box) {
    return svg_box_exists(box) ? matrix_apply_box(transform, box) : BOX_NONE;
}

bool svg_box_holds(Box outer, Box inner) {
    Vec2 size = svg_box_size(outer), slack = {size.x * BOX_SLACK, size.y * BOX_SLACK};
    return inner.min.x >= outer.min.x - slack.x && inner.min.y >= outer.min.y - slack.y &&
           inner.max.x <= outer.max.x + slack.x && inner.max.y <= outer.max.y + slack.y;
}

static SvgNode *new_node(SvgLoader *loader, SvgNodeKind kind, Box ink) {
    SvgNode *node = ARENA_NEW(&loader->svg->arena, SvgNode);
    *node = (SvgNode){.kind = kind, .transform = MATRIX_IDENTITY, .ink = ink, .work = 1, .opacity = 1};
    svg_charge(loader, sizeof *node / 8);
    return node;
}

#define COPIES_HINT "each copy that `use`, a marker or a pattern makes counts"

/* Painting's own limit counts only what is in view, but it goes through the rest of each copy too. */
static void count_points(SvgLoader *loader, SvgNode *node, size_t count) {
    if (count > SVG_LIMIT_POINTS - node->points) {
        svg_fail(loader, COPIES_HINT, "this SVG has more than %d points, dashes and gradient stops to draw",
                 SVG_LIMIT_POINTS);
    }
    node->points += (uint32_t)count;
}

/* Counts what drawing `inner` adds to drawing `node`. */
static void count_in(SvgLoader *loader, SvgNode *node, const SvgNode *inner) {
    node->work += inner->work;
    node->depth = inner->depth >= node->depth ? inner->depth + 1 : node->depth;
    if (node->work > 2 * SVG_LIMIT_ELEMENTS) {
        svg_fail(loader, COPIES_HINT, "this SVG has more than %d shapes and groups to draw",
                 2 * SVG_LIMIT_ELEMENTS);
    }
    count_points(loader, node, inner->points);
    if (node->depth > MOST_NODE_DEPTH) {
        svg_fail(loader, NULL, "groups, clips, masks and filters nest more than %d deep here",
                 MOST_NODE_DEPTH);
    }
}

static SvgNode *new_group(SvgLoader *loader, const SvgNode *children) {
    SvgNode *group = new_node(loader, SVG_GROUP, BOX_NONE);
    group->group.children = children;
    for (const SvgNode *child = children; child; child = child->next) {
        count_in(loader, group, child);
        group->ink = box_union(group->ink, child->ink);
        group->blends |= child->blends;
        group->has_ids |= child->has_ids;
    }
    return group;
}

void svg_nodes_add(SvgNodes *nodes, SvgNode *node) {
    if (!node) {
        return;
    }
    if (nodes->last) {
        nodes->last->next = node;
    } else {
        nodes->first = node;
    }
    nodes->last = node;
}

SvgNode *svg_group(SvgLoader *loader, SvgNodes nodes) {
    return nodes.first == nodes.last ? nodes.first : new_group(loader, nodes.first);
}

SvgNode *svg_instance(SvgLoader *loader, const SvgNode *node) {
    return node ? new_group(loader, node) : NULL;
}

SvgNode *svg_shape_node(SvgLoader *loader, const SvgShape *shape, Box ink) {
    SvgNode *node = new_node(loader, SVG_SHAPE, ink);
    node->shape = *shape;
    count_points(loader, node,
                 shape->geometry.path->point_count + (shape->stroke ? shape->stroke->dash_count : 0) +
                     (shape->gradient ? shape->gradient->gradient.count : 0));
    if (shape->tiles) {
        count_in(loader, node, shape->tiles);
    }
    return node;
}

SvgNode *svg_picture_node(SvgLoader *loader, const PictureView *view) {
    SvgNode *node = new_node(loader, SVG_PICTURE, (Box){{0, 0}, view->size});
    node->picture = arena_copy(&loader->svg->arena, view, sizeof *view);
    return node;
}

SvgNode *svg_box_node(SvgLoader *loader, Box box, SvgColor color) {
    if (!svg_box_has_area(box)) {
        return NULL;
    }
    SvgShape shape = {.geometry = {svg_rect_path(loader, box, (Vec2){0, 0}), DRAW_RECT, 0}, .color = color};
    return shape.geometry.path ? svg_shape_node(loader, &shape, box) : NULL;
}

SvgNode *svg_transformed(SvgNode *node, const Matrix *transform) {
    if (!node) {
        return NULL;
    }
    Matrix inverse;
    node->transform = matrix_multiply(transform, &node->transform);
    node->ink = svg_box_mapped(transform, node->ink);
    return transform_is_finite(&node->transform) && matrix_invert(transform, &inverse) ? node : NULL;
}

SvgNode *svg_faded(SvgLoader *loader, SvgNode *node, double opacity) {
    if (!node || opacity <= 0) {
        return NULL;
    }
    if (opacity < 1) {
        node = svg_isolated(loader, node);
        node->opacity *= (float)opacity;
    }
    return node;
}

SvgNode *svg_masked(SvgLoader *loader, SvgNode *node, const SvgNode *mask, bool by_luminance) {
    if (!node || !mask || !svg_box_has_area(box_overlap(node->ink, mask->ink))) {
        return NULL;
    }
    SvgNode *group = new_group(loader, node);
    count_in(loader, group, mask);
    group->group.mask = mask;
    group->group.by_luminance = by_luminance;
    group->ink = box_overlap(node->ink, mask->ink);
    group->blends = false;
    return group;
}

/* Whether it covers its own `ink` and no less. */
static bool is_upright_box(const SvgNode *node) {
    const Matrix *m = &node->transform;
    return node->kind == SVG_SHAPE && ((m->b == 0 && m->c == 0) || (m->a == 0 && m->d == 0)) &&
           svg_path_is_box(node->shape.geometry.path);
}

SvgNode *svg_clipped(SvgLoader *loader, SvgNode *node, const SvgNode *clip) {
    if (node && clip && is_upright_box(clip) && svg_box_holds(clip->ink, node->ink)) {
        return svg_isolated(loader, node);
    }
    return svg_masked(loader, node, clip, false);
}

SvgNode *svg_clipped_to_box(SvgLoader *loader, SvgNode *node, Box box) {
    if (!node || svg_box_holds(box, node->ink)) {
        return node;
    }
    return svg_masked(loader, node, svg_box_node(loader, box, (SvgColor){PIXEL_BLACK, false}), false);
}

static Box blurred_box(Box box, Vec2 sigma, Vec2 offset, double spread) {
    Vec2 reach = {BLUR_REACH * sigma.x + spread, BLUR_REACH * sigma.y + spread};
    return (Box){{box.min.x + offset.x - reach.x, box.min.y + offset.y - reach.y},
                 {box.max.x + offset.x + reach.x, box.max.y + offset.y + reach.y}};
}

SvgNode *svg_affected(SvgLoader *loader, SvgNode *node, const SvgEffect *effect) {
    if (!node) {
        return NULL;
    }
    SvgNode *group = new_group(loader, node);
    Box picture = blurred_box(node->ink, effect->effect.blur, (Vec2){0, 0}, 0);
    group->ink = picture;
    for (size_t i = 0; i < effect->effect.shadow_count; i++) {
        const Shadow *shadow = &effect->effect.shadows[i];
        if (!shadow->inner) {
            group->ink = box_union(
                group->ink, blurred_box(picture, shadow->sigma, shadow->offset, fmax(shadow->spread, 0)));
        }
    }
    group->group.effect = arena_copy(&loader->svg->arena, effect, sizeof *effect);
    group->blends = effect->effect.blend != BLEND_NORMAL;
    return group;
}

SvgNode *svg_isolated(SvgLoader *loader, SvgNode *node) {
    return node && node->blends ? svg_affected(loader, node, &(SvgEffect){0}) : node;
}

SvgNode *svg_blended(SvgLoader *loader, SvgNode *node, BlendMode mode) {
    return mode == BLEND_NORMAL ? node : svg_affected(loader, node, &(SvgEffect){.effect.blend = mode});
}

SvgNode *svg_sealed(SvgLoader *loader, SvgNode *node) {
    node = node && node->id ? new_group(loader, node) : node;
    if (node) {
        node->is_sealed = true;
        node->has_ids = false;
    }
    return node;
}

SvgNode *svg_named(SvgLoader *loader, SvgNode *node, const Symbol *id, bool is_copy) {
    if (!node || !id) {
        return node;
    }
    node = node->id ? new_group(loader, node) : node;
    node->id = id;
    node->is_copy = is_copy;
    node->has_ids = true;
    return node;
}
