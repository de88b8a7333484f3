/* The notes on a large picture that is shrunk: with crisp sampling, which leaves most of its pixels out, or
 * as a smooth sprite that moves, which reads them all in every frame. */
#include "check/assets/assets.h"
#include "check/properties.h"
#include "scene/kinds/picture.h"
#include "scene/placement.h"
#include "scene/sprite.h"

#define LARGE_PIXELS (320 * 240) /* pixel art seldom has more in one picture */
#define SHRUNK 0.9
#define SLOW_PIXELS 1e6

static double larger_axis(Value scale) {
    Vec2 axes = scale_axes(scale);
    return fmax(fabs(axes.x), fabs(axes.y));
}

static const Expr *without_slots(const Expr *expr) {
    while (expr && expr->op == EXPR_SLOT && expr->slot->track < 0) {
        expr = expr->slot->expr;
    }
    return expr;
}

/* The most that a constant or `keys` of constants come to. Anything else may be any size. */
static double greatest(const Expr *expr) {
    expr = without_slots(expr);
    if (!expr || expr->op != EXPR_KEYS) {
        return expr && expr->op == EXPR_CONSTANT ? larger_axis(expr->value) : INFINITY;
    }
    double most = 0;
    for (uint32_t i = 0; i < expr->count; i++) {
        most = fmax(most, expr->args[i]->op == EXPR_CONSTANT ? larger_axis(expr->args[i]->value) : INFINITY);
    }
    return most;
}

/* Output pixels in one of the node's units, at the most. */
static double greatest_scale(const Checker *checker, const Node *node) {
    double scale = checker->scene->info.scale;
    for (; node->parent; node = node->parent) {
        int zoom = kind_find_property(node->kind, str_from("zoom"));
        scale *= (node->values[NODE_SCALE] ? greatest(node->values[NODE_SCALE]) : 1) *
                 (zoom ? greatest(node->values[zoom]) : 1);
    }
    return scale;
}

static bool is_always_false(const Expr *expr) {
    return expr->op == EXPR_CONSTANT && !expr->value.boolean;
}

/* The size of a crisp picture in its own pixels, or else zero. `*fit` is how its node scales it to its box.
 */
static Vec2 crisp_size(const Node *node, double *fit) {
    *fit = 1;
    if (node->kind == &sprite_kind && is_always_false(node->values[SPRITE_SMOOTH])) {
        const SheetFrame *frame = node_sprite(node)->states->entries->image;
        return frame ? frame->size : (Vec2){0, 0};
    }
    if ((node->kind != &image_kind && node->kind != &video_kind) ||
        !is_always_false(node->values[RASTER_SMOOTH]) || node->values[RASTER_CROP]->op != EXPR_CONSTANT) {
        return (Vec2){0, 0};
    }
    Vec2 size = node->values[RASTER_CROP]->value.items->values[1].vector;
    double across = greatest(node->values[NODE_WIDTH]) / size.x,
           down = greatest(node->values[NODE_HEIGHT]) / size.y;
    const Expr *word = node->values[PICTURE_FIT];
    /* A side that only follows the other is unknown while that changes, but then either will do. */
    *fit = word->op == EXPR_CONSTANT && word->value.word == WORD_CONTAIN ? fmin(across, down)
                                                                         : fmax(across, down);
    return size;
}

static bool may_move(const Node *node) {
    static const int placing[] = {NODE_X, NODE_Y, NODE_SCALE, NODE_ROTATION, NODE_OFFSET};
    for (; node->parent; node = node->parent) {
        for (size_t i = 0; i < COUNT_OF(placing); i++) {
            const Expr *expr = without_slots(node->values[placing[i]]);
            if (expr && expr->op != EXPR_CONSTANT) {
                return true;
            }
        }
        if (node->kind->view && without_slots(node->values[node->kind->view])->op != EXPR_CONSTANT) {
            return true;
        }
    }
    return false;
}

static void note_slow_sprite(Checker *checker) {
    for (size_t i = 0; i < checker->nodes.count; i++) {
        const Node *node = checker->nodes.items[i]->node;
        bool is_smooth = node->kind == &sprite_kind && !is_always_false(node->values[SPRITE_SMOOTH]);
        const SheetFrame *frame = is_smooth ? node_sprite(node)->states->entries->image : NULL;
        if (frame && frame->size.x * frame->size.y >= SLOW_PIXELS && may_move(node)) {
            diagnostic_hint(report(checker->diagnostics, SEVERITY_NOTE, node->span,
                                   "a smooth sprite of %.0fx%.0f pixels is slow to draw while it moves",
                                   frame->size.x, frame->size.y),
                            "`image { file: …; width: … }` costs only what it covers on the canvas");
            return;
        }
    }
}

void note_shrunk_pictures(Checker *checker) {
    note_slow_sprite(checker);
    const Span *noted = NULL;
    for (size_t i = 0; i < checker->nodes.count && !checker->scene->snap; i++) {
        const Node *node = checker->nodes.items[i]->node;
        double scale;
        Vec2 size = crisp_size(node, &scale);
        if (size.x * size.y <= LARGE_PIXELS ||
            (noted && noted->source == node->span.source && noted->start == node->span.start)) {
            continue;
        }
        scale *= greatest_scale(checker, node);
        if (scale > 0 && scale < SHRUNK) {
            noted = &node->span;
            diagnostic_hint(
                report(checker->diagnostics, SEVERITY_NOTE, node->span,
                       "this %.0fx%.0f picture is shrunk to %.0f%% without `smooth`, so it will look jagged",
                       size.x, size.y, fmax(100 * scale, 1)),
                node->kind == &sprite_kind
                    ? "show a photo or a screenshot with `image { file: …; width: … }`, or set `smooth: true`"
                    : "leave out `smooth: false`, which is for pixel art");
        }
    }
}
