/* `clipPath` and `mask`. A reference that leads nowhere does nothing, as in browsers. */
#include "codec/svg/build.h"

/* A clip that is the same wherever it is used with this viewport. */
typedef struct {
    const SvgNode *node;
    Vec2 viewport;
} SharedClip;

static SvgNode *build_contents(SvgScope *scope, bool uses_box, Box box) {
    Matrix space = uses_box ? svg_box_matrix(box) : MATRIX_IDENTITY;
    if (uses_box && !svg_box_has_area(box)) {
        return NULL;
    }
    scope->to_root = matrix_multiply(&scope->to_root, &space);
    return svg_transformed(svg_build_children(scope).node, &space);
}

static const SvgNode *build_clip(SvgScope *scope, Box box) {
    const SharedClip *shared = scope->element->made;
    if (shared && shared->viewport.x == scope->viewport.x && shared->viewport.y == scope->viewport.y) {
        return shared->node;
    }
    bool uses_box = svg_uses_box(scope, "clipPathUnits", false);
    scope->is_clip = true;
    SvgNode *clip = svg_transformed(build_contents(scope, uses_box, box), &scope->style->transform);
    if (!uses_box && scope->style->clip_path.length == 0) {
        scope->element->made =
            arena_copy(&scope->loader->scratch, &(SharedClip){clip, scope->viewport}, sizeof *shared);
    }
    return svg_apply_clip(scope, clip, box);
}

SvgNode *svg_apply_clip(const SvgScope *scope, SvgNode *node, Box box) {
    SvgElement *element = node ? svg_follow(scope, scope->style->clip_path, "clipPath") : NULL;
    if (!element || !svg_enter(scope, element)) {
        return node;
    }
    SvgScope inner = svg_scope_apart(scope, element);
    const SvgNode *clip = build_clip(&inner, box);
    svg_leave(scope, element);
    return svg_clipped(scope->loader, node, clip);
}

SvgNode *svg_apply_mask(const SvgScope *scope, SvgNode *node, Box box) {
    SvgElement *element = node ? svg_follow(scope, scope->style->mask, "mask") : NULL;
    if (!element || !svg_enter(scope, element)) {
        return node;
    }
    SvgScope inner = svg_scope_apart(scope, element);
    Box region = svg_region_of(&inner, "maskUnits", box);
    SvgNode *mask = build_contents(&inner, svg_uses_box(&inner, "maskContentUnits", false), box);
    mask = svg_apply_mask(&inner, mask, box);
    svg_leave(scope, element);
    if (!svg_box_has_area(region)) {
        return NULL;
    }
    mask = svg_box_holds(region, node->ink) ? mask : svg_clipped_to_box(scope->loader, mask, region);
    return svg_masked(scope->loader, node, mask, !inner.style->masks_by_alpha);
}
