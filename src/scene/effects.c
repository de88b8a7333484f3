#include "scene/effects.h"

#define MOST_MARGIN 1e9

_Static_assert(WORD_ADD - WORD_NORMAL == BLEND_ADD - BLEND_NORMAL, "the words are in the order of the modes");

/* An easing may overshoot to below 0, which is no blur. */
static Vec2 read_sigma(const NodeDrawing *drawing, int property, double scale) {
    double sigma = fmax(node_number(drawing->eval, drawing->node, property), 0) * scale;
    return (Vec2){sigma, sigma};
}

const Effect *effect_read(const NodeDrawing *drawing) {
    Eval *eval = drawing->eval;
    const Node *node = drawing->node;
    Arena *arena = &drawing->list->arena;
    Effect effect = {.blur = read_sigma(drawing, NODE_BLUR, 1),
                     .blend = (BlendMode)(node_value(eval, node, NODE_BLEND).word - WORD_NORMAL)};
    Pixel color = color_to_pixel(node_value(eval, node, NODE_SHADOW).color);
    if (pixel_alpha(color) > 0) {
        Shadow shadow = {.color = color,
                         .sigma = read_sigma(drawing, NODE_SHADOW_BLUR, 0.5),
                         .offset = node_value(eval, node, NODE_SHADOW_OFFSET).vector};
        effect.shadows = arena_copy(arena, &shadow, sizeof shadow);
        effect.shadow_count = 1;
    }
    bool shows = effect.blur.x > 0 || effect.shadows || effect.blend != BLEND_NORMAL;
    return shows ? arena_copy(arena, &effect, sizeof effect) : NULL;
}

double effect_margin(const NodeDrawing *drawing, const Effect *effect) {
    const Matrix *m = &drawing->space;
    const Shadow *shadow = effect->shadows;
    double reach = 4 * effect->blur.x;
    if (shadow) {
        reach += 4 * shadow->sigma.x + fmax(fabs(shadow->offset.x), fabs(shadow->offset.y));
    }
    return fmin(ceil(reach * fmax(fabs(m->a) + fabs(m->c), fabs(m->b) + fabs(m->d))), MOST_MARGIN);
}

void effect_apply(const NodeDrawing *drawing, size_t first, const Effect *effect, double opacity) {
    DrawList *list = drawing->list;
    /* Only lengths go through it, so a layer's picture can be kept while its origin alone moves. */
    Matrix lengths = drawing->space;
    lengths.e = lengths.f = 0;
    if (!draw_list_apply(list, first, effect, &lengths)) {
        eval_fail(drawing->eval, drawing->node->span, "out of memory");
    }
    if (first < list->count) {
        DrawItem *layer = &list->items[first];
        layer->key = drawing->node->index;
        layer->origin = &drawing->node->span;
        layer->opacity = (float)fmin(opacity, 1);
    }
}
