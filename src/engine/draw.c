/* Walks the node tree to make a draw list. */
#include "base/number.h"
#include "draw/cubic.h"
#include "draw/pixelate.h"
#include "engine/copies.h"
#include "scene/effects.h"
#include "scene/kinds/text.h"
#include "scene/placement.h"
#include "scene/sprite.h"
#include "scene/style.h"

#include <stdlib.h>

#define CACHE_LINE 64
#define CACHED_SCENE_BYTES ((size_t)4 << 20)
#define PREFETCHED_BYTES 4096
#define UNSEEN_MARGIN 2 /* pixels, for soft edges */

typedef struct DrawWalk {
    Engine *engine;
    Eval *eval;
    DrawList *list;
    Box canvas;
    Box scene_area; /* the canvas before it is rounded up to whole pixels */
    double snap;    /* the output pixels in a unit, if nodes snap to units; else 0 */
    bool keeps_tree;
    bool keeps_unseen; /* the number of items may decide how a layer around them is painted */
} DrawWalk;

typedef struct {
    double z;
    size_t order;
    const Node *node;
} Layered;

static Matrix place(Eval *eval, const Node *node, Vec2 position) {
    double rotation = node_number(eval, node, NODE_ROTATION);
    Vec2 scale = scale_axes(node_value(eval, node, NODE_SCALE));
    return rotation == 0 ? (Matrix){scale.x, 0, 0, scale.y, position.x, position.y}
                         : matrix_place(position, rotation, scale);
}

/* An emitter leaves its copies behind as it moves. */
static Matrix own_space(Eval *eval, const Node *node, Vec2 position) {
    return node->kind == &emitter_kind ? MATRIX_IDENTITY : place(eval, node, position);
}

Vec2 layout_offset(Eval *eval, const Node *node) {
    return node->values[NODE_OFFSET] ? node_value(eval, node, NODE_OFFSET).vector : (Vec2){0, 0};
}

static inline Vec2 read_position(Eval *eval, const Node *node) {
    Vec2 position = {node_number(eval, node, NODE_X), node_number(eval, node, NODE_Y)};
    return node->values[NODE_OFFSET] ? point_step(position, layout_offset(eval, node), 1) : position;
}

/* From a camera's children to where `window` leads. */
static Matrix through_view(Eval *eval, const Node *node, const Matrix *window) {
    return matrix_multiply(window, node_value(eval, node, node->kind->view).internal);
}

Matrix children_to_scene(Eval *eval, const Node *node) {
    Matrix matrix = MATRIX_IDENTITY;
    for (; node->parent; node = node->parent) {
        Matrix local = own_space(eval, node, read_position(eval, node));
        if (node->kind->is_group) {
            local = matrix_translated(&local, node_value(eval, node, NODE_SHIFT).vector);
            local = node->kind->view ? through_view(eval, node, &local) : local;
        } else if (node->holds_pictures) {
            NodeDrawing sprite = {eval, .node = pictures_owner(node)};
            sprite.transform = matrix_translated(&local, node_value(eval, sprite.node, NODE_SHIFT).vector);
            local = drawing_flipped(&sprite, SPRITE_FLIP_X, SPRITE_FLIP_Y);
        }
        matrix = matrix_multiply(&local, &matrix);
        eval_charge(eval, 1, node->span);
    }
    return matrix;
}

/* What to add to `place` to bring its cell between the walls' cells. */
static double wrap_distance(double place, double low, double high) {
    double cell = number_round(place), first = number_round(low), count = number_round(high) - first;
    return count > 0 ? first + number_modulo(cell - first, count) - cell : 0;
}

/* A wrapping body's cell wraps too. Characters are stamped from their top left, so theirs is that corner's.
 */
static Vec2 wrap_cell(Eval *eval, const Node *node, Vec2 position, const Matrix *parent) {
    Box walls = body_bounds(eval, node);
    Vec2 birthplace = copy_offset(eval, node);
    walls = (Box){point_difference(walls.min, birthplace), point_difference(walls.max, birthplace)};
    bool stamps = node->kind == &text_kind || node->kind == &sprite_kind;
    Vec2 shift = stamps ? node_value(eval, node, NODE_SHIFT).vector : (Vec2){0, 0};
    double x = parent->e, y = parent->f;
    position.x += wrap_distance(x + position.x + shift.x, x + walls.min.x, x + walls.max.x);
    position.y += wrap_distance(y + position.y + shift.y, y + walls.min.y, y + walls.max.y);
    return position;
}

static Matrix snapped(const DrawWalk *walk, Matrix matrix) {
    if (walk->snap > 0) {
        matrix.e = number_round(matrix.e / walk->snap) * walk->snap;
        matrix.f = number_round(matrix.f / walk->snap) * walk->snap;
    }
    return matrix;
}

static int compare_layered(const void *first, const void *second) {
    const Layered *a = first;
    const Layered *b = second;
    return a->z != b->z ? (a->z < b->z ? -1 : 1) : (a->order < b->order ? -1 : a->order > b->order);
}

/* A scene that outgrows the cache would otherwise wait for each pointer of each formula in turn. On the
 * benchmark's scene of 20,000 nodes, `check` takes 0.66 s with this and 1.06 s without (medians of 11
 * alternating runs). */
static void prefetch_formulas(const Node *node) {
    for (size_t at = 0; at < node->formulas.length && at < PREFETCHED_BYTES; at += CACHE_LINE) {
        __builtin_prefetch(node->formulas.data + at);
    }
}

#define CHILDREN_KEY UINT32_MAX

/* In a list that keeps the tree, puts the items from `first` on in a group, and returns it. NULL if there are
 * none. */
static DrawItem *group_items(const DrawWalk *walk, const Node *node, size_t first, const Effect *effect,
                             const Matrix *space) {
    if (!draw_list_apply(walk->list, first, effect, space)) {
        eval_fail(walk->eval, node->span, "out of memory");
    }
    if (first == walk->list->count) {
        return NULL;
    }
    DrawItem *group = &walk->list->items[first];
    group->layer.is_group = true;
    group->key = CHILDREN_KEY;
    return group;
}

static void draw_node(const DrawWalk *walk, const Node *node, const Matrix *parent);

static const Node *next_present(NodeList *list) {
    if (list->count == 0) {
        return NULL;
    }
    list->count--;
    return *list->items++;
}

static void draw_children(const DrawWalk *walk, const Node *node, const Matrix *space) {
    Eval *eval = walk->eval;
    size_t first = walk->list->count;
    ARENA_LIST(Layered) layers = {0};
    NodeList present = rosters_children(walk->engine, node);
    const Node *next = present.items ? next_present(&present) : node->first_child;
    while (next) {
        const Node *child = next;
        next = present.items ? next_present(&present) : child->next_sibling;
        if (next && eval->scene->arena.size > CACHED_SCENE_BYTES) {
            prefetch_formulas(next);
        }
        if (!node->sorts_children) {
            draw_node(walk, child, space);
        } else if (node_exists(eval, child)) {
            Layered layered = {node_number(eval, child, NODE_Z), layers.count, child};
            ARENA_PUSH(eval->arena, layers, layered);
        }
    }
    if (layers.count > 0) {
        qsort(layers.items, layers.count, sizeof(Layered), compare_layered);
    }
    for (size_t i = 0; i < layers.count; i++) {
        draw_node(walk, layers.items[i].node, space);
    }
    if (walk->keeps_tree) {
        group_items(walk, node, first, NULL, space);
    }
}

/* Copies share their nodes, so a copy's group has its serial number for a key. */
static void draw_copy(const DrawWalk *walk, const Emitter *emitter, const Matrix *parent) {
    size_t first = walk->list->count;
    draw_node(walk, emitter->copy, parent);
    if (walk->keeps_tree && walk->list->count > first) {
        uint32_t record = copy_present(walk->engine, emitter);
        walk->list->items[first].key = (uint32_t)copy_record(walk->engine, emitter, record)->serial;
    }
}

static bool window_covers_canvas(const NodeDrawing *drawing, Vec2 size) {
    Matrix back;
    if (!matrix_invert(&drawing->transform, &back)) {
        return false;
    }
    Box seen = matrix_apply_box(&back, drawing->walk->scene_area);
    return !number_less(seen.min.x, 0) && !number_less(seen.min.y, 0) && !number_less(size.x, seen.max.x) &&
           !number_less(size.y, seen.max.y);
}

/* Clips the items from `first` on to the node's box. */
static void clip_to_window(const NodeDrawing *drawing, size_t first) {
    DrawList *list = drawing->list;
    Vec2 size = size_drawn(node_value(drawing->eval, drawing->node, NODE_SIZE).vector);
    size_t pane = list->count;
    if (pane == first || window_covers_canvas(drawing, size)) {
        return;
    }
    drawing_add_copy(drawing, &(DrawItem){DRAW_RECT, .paint = {.color = PIXEL_BLACK}, .box = {.size = size}});
    if (!draw_list_mask(list, first, pane)) {
        eval_fail(drawing->eval, drawing->node->span, "out of memory");
    }
    list->items[first].layer.is_window = true;
}

/* Text that changes would be shaped in every frame, however far out of view. */
static bool is_unseen_text(const NodeDrawing *drawing) {
    const Node *node = drawing->node;
    if (node->kind != &text_kind || drawing->walk->keeps_unseen || node->first_child || node->mask ||
        node->has_effects) {
        return false;
    }
    NodeDrawing wider = *drawing;
    wider.canvas = box_grown(drawing->canvas, UNSEEN_MARGIN + drawing->walk->snap);
    return text_is_out_of_view(&wider);
}

static void draw_node(const DrawWalk *walk, const Node *node, const Matrix *parent) {
    Eval *eval = walk->eval;
    if (!node_exists(eval, node) || !node_value(eval, node, NODE_VISIBLE).boolean) {
        return;
    }
    double opacity = node_number(eval, node, NODE_OPACITY);
    if (opacity <= 0) {
        return;
    }
    Vec2 position = read_position(eval, node);
    if (node->body && eval->scene->info.on_grid && node_value(eval, node, NODE_EDGES).word == WORD_WRAP) {
        position = wrap_cell(eval, node, position, parent);
    }
    Matrix local = own_space(eval, node, position);
    NodeDrawing drawing = {eval,
                           walk->list,
                           node,
                           .space = snapped(walk, matrix_multiply(parent, &local)),
                           .canvas = walk->canvas,
                           draw_node,
                           walk};
    if (is_unseen_text(&drawing)) {
        return;
    }
    drawing.transform =
        snapped(walk, matrix_translated(&drawing.space, node_value(eval, node, NODE_SHIFT).vector));

    const Effect *effect = node->has_effects ? effect_read(&drawing) : NULL;
    DrawWalk wider;
    if (effect || node->mask || opacity < 1) {
        double margin = effect ? effect_margin(&drawing, effect) : 0;
        wider = *walk;
        wider.keeps_unseen = true;
        drawing.canvas = wider.canvas = box_grown(walk->canvas, margin);
        wider.scene_area = box_grown(walk->scene_area, margin);
        drawing.walk = walk = &wider;
    }

    size_t first = walk->list->count;
    if (node->kind->draw) {
        node->kind->draw(&drawing);
    }
    const Matrix *inside = node->kind->is_group ? &drawing.transform : &drawing.space;
    Matrix view;
    if (node->kind->view) {
        view = snapped(walk, through_view(eval, node, inside));
        inside = &view;
        draw_children(walk, node, inside);
        clip_to_window(&drawing, first);
    } else if (node->first_child) {
        draw_children(walk, node, inside);
    } else if (node->kind == &emitter_kind) {
        while (copies_next(walk->engine, node_emitter(node))) {
            draw_copy(walk, node_emitter(node), parent);
        }
    }
    bool has_memory = true;
    if (node->mask && walk->list->count > first && node_exists(eval, node->mask)) {
        size_t first_mask = walk->list->count;
        draw_node(walk, node->mask, inside);
        has_memory = draw_list_mask(walk->list, first, first_mask);
    }
    if (has_memory && walk->keeps_tree) {
        DrawItem *group = group_items(walk, node, first, effect, &drawing.space);
        if (group) {
            group->key = node->index;
            group->opacity = (float)fmin(opacity, 1);
        }
    } else if (has_memory && effect) {
        effect_apply(&drawing, first, effect, opacity);
    } else if (!has_memory || (opacity < 1 && walk->list->count > first &&
                               !draw_list_fade(walk->list, first, (float)opacity))) {
        eval_fail(eval, node->span, "out of memory");
    }
}

static void draw_scene(Engine *engine, DrawList *list, const DrawSettings *settings) {
    const Scene *scene = engine->scene;
    Eval *eval = &engine->eval;
    double scale = scene->info.on_grid ? 1 : settings->scale;
    Matrix view = {scale, 0, 0, scale, 0, 0};
    DrawWalk walk = {engine,
                     eval,
                     list,
                     {{0, 0}, {ceil(scene->info.width * scale), ceil(scene->info.height * scale)}},
                     {{0, 0}, {scene->info.width * scale, scene->info.height * scale}},
                     scene->snap ? scale : 0,
                     settings->keeps_tree,
                     settings->keeps_tree};

    list->frame = eval->frame;
    list->blank = &scene->blank;
    list->is_snapped = scene->snap || scene->info.pixelate;
    list->background.color = settings->background;
    if (!settings->has_background) {
        NodeDrawing drawing = {eval, list, scene->root, .space = view};
        list->background = drawing_paint(&drawing, node_value(eval, scene->root, SCENE_BACKGROUND));
    }
    draw_children(&walk, scene->root, &view);
    if (scene->info.pixelate) {
        draw_list_pixelate(list);
    }
}

DrawList *engine_draw(Engine *engine, const DrawSettings *settings) {
    Eval *eval = &engine->eval;
    engine->list = draw_list_create();
    if (!engine->list) {
        report_no_memory(eval->diagnostics);
        return NULL;
    }
    if (setjmp(engine->failure)) {
        draw_list_free(engine->list);
        engine_report_failure(engine);
        return NULL;
    }
    /* Values are computed afresh in the list's own arena, so that it can point to them. */
    DrawList *list = engine->list;
    engine_guard_arena(engine, &list->arena);
    eval->arena = &list->arena;
    eval->operations = 0;
    eval->moment++;
    draw_scene(engine, list, settings);
    list->arena.on_failure = NULL;
    eval->arena = &engine->scratch;
    eval->moment++;
    if (!pictures_prepare(&engine->players, list, eval->diagnostics)) {
        draw_list_free(list);
        return NULL;
    }
    return list;
}
