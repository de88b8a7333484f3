/* What a node needs once its block is expanded, and once all its properties can be checked. */
#include "check/assets/assets.h"
#include "check/assets/sprites.h"
#include "check/expr/convert.h"
#include "check/layout.h"
#include "check/properties.h"
#include "scene/effects.h"
#include "scene/kinds/tilemap.h"

static bool is_given(const Checker *checker, const Node *node, int number) {
    const int *parts = kind_property(node->kind, number)->parts;
    return parts[0] ? property_is_set(checker, node, parts[0]) && property_is_set(checker, node, parts[1])
                    : property_is_set(checker, node, number);
}

static void check_required(Checker *checker, const Node *node) {
    const Kind *kind = node->kind;
    for (int number = 1; number < kind->property_count && !checker_info(checker, node)->misspelt; number++) {
        const Property *property = &kind->properties[number];
        if (property->required && !is_given(checker, node, number)) {
            Diagnostic *error =
                checker_error(checker, node->span, "`%s` needs `%s`", kind->name, property->name);
            diagnostic_hint(error, "`%s`: %s", property->name, property->doc);
        }
    }
}

static void move_setting(Checker *checker, const Node *node, int from, int to) {
    Thunk *thunk = property_find(checker, node, from);
    if (thunk) {
        thunk->property = (uint8_t)to;
    }
}

static bool has_solid_tiles(const Checker *checker, const Node *node) {
    return node->kind->solid && property_is_set(checker, node, node->kind->solid);
}

static void make_body(Checker *checker, Node *node, bool fixed) {
    node->body = arena_copy(checker->scene_arena, &(Body){node, .fixed = fixed, .tracks = {-1, -1, -1, -1}},
                            sizeof(Body));
    node->body->has_bounds = property_is_set(checker, node, NODE_BOUNDS);
    node->body->has_tiles = has_solid_tiles(checker, node);
    if (!fixed) {
        move_setting(checker, node, NODE_X, NODE_START_X);
        move_setting(checker, node, NODE_Y, NODE_START_Y);
        move_setting(checker, node, NODE_VELOCITY, NODE_ASKED_VELOCITY);
        checker_note_motion(checker, node->span);
    }
}

static void report_needless_physics(Checker *checker, const Node *node) {
    const NodeInfo *info = checker_info(checker, node);
    for (const Thunk *thunk = info->thunks; thunk && !info->misspelt; thunk = thunk->next) {
        const Property *property = kind_property(node->kind, thunk->property);
        if (property->physical && !(node->body && property_is_of_surface(thunk->property))) {
            Diagnostic *error =
                checker_error(checker, thunk->name.span, "`%s` does nothing here, as %s is not a body",
                              property->name, checker_node_label(checker, node));
            diagnostic_hint(error, "a node is a body once it has `velocity` or `gravity`");
            return;
        }
    }
}

void node_close(Checker *checker, Node *node) {
    if (node->kind == &tilemap_kind) {
        tilemap_close(checker, node);
    }
    check_required(checker, node);
    bool moves =
        property_is_set(checker, node, NODE_VELOCITY) || property_is_set(checker, node, NODE_GRAVITY);
    if (moves || property_is_set(checker, node, NODE_COLLIDE) || has_solid_tiles(checker, node)) {
        make_body(checker, node, !moves);
    }
    if (!moves) {
        report_needless_physics(checker, node);
    }
    if (node->kind == &sprite_kind) {
        sprite_close(checker, node);
    }
    if (node->kind->is_layout) {
        layout_close(checker, node);
    }
    node->anchored = node->kind->always_anchored || property_is_set(checker, node, NODE_ANCHOR);
    node->parent->sorts_children |= property_is_set(checker, node, NODE_Z);
}

static void need(Checker *checker, const Node *node, int number) {
    property_force(checker, node, number, (Span){0});
}

static void note_map_without_solid(Checker *checker, const Node *node) {
    if (node->kind->solid && !node->body->has_tiles && property_is_set(checker, node, NODE_COLLIDE)) {
        diagnostic_hint(
            report(checker->diagnostics, SEVERITY_NOTE, property_find(checker, node, NODE_COLLIDE)->name.span,
                   "this map collides as one box, its empty cells too"),
            "to make its tiles the obstacles, write `solid: true`, or name some, as in `solid: \"#\"`");
    }
}

static void complete_body(Checker *checker, Node *node) {
    note_map_without_solid(checker, node);
    need(checker, node, NODE_X);
    need(checker, node, NODE_Y);
    const Thunk *edges = property_find(checker, node, NODE_EDGES);
    if (edges || property_find(checker, node, NODE_COLLIDE)) {
        need(checker, node, NODE_CORNER);
        need(checker, node, NODE_SIZE);
    }
    if (edges && term_kind(thunk_term(edges)) == TYPE_WORD &&
        (edges->targeted || (term_type(checker, thunk_term(edges))->words & WORD_MASK(WORD_DESTROY)))) {
        node->destroyable = node;
    }
    for (int part = 0; part < BODY_PARTS && !node->body->fixed; part++) {
        const Thunk *thunk = property_find(checker, node,
                                           part == BODY_X   ? NODE_X
                                           : part == BODY_Y ? NODE_Y
                                                            : NODE_VELOCITY);
        node->body->tracks[part] = thunk && thunk->targeted ? thunk->tracks[part == BODY_VELOCITY_Y] : -1;
    }
    node->body->index = (uint32_t)checker->scene->bodies.count;
    ARENA_PUSH(checker->scene_arena, checker->scene->bodies, node->body);
    if (node->body->fixed) {
        ARENA_PUSH(checker->scene_arena, checker->scene->obstacles, node->body);
    }
}

/* With neither paint given a shape is filled black, though a pen's width says that an outline was meant. */
static void warn_of_idle_pen(Checker *checker, const Node *node) {
    const Thunk *width = property_find(checker, node, STYLE_STROKE_WIDTH);
    if (width && width->name.symbol &&
        strcmp(kind_property(node->kind, STYLE_STROKE)->fallback, "none") == 0 &&
        !property_is_set(checker, node, STYLE_FILL) && !property_is_set(checker, node, STYLE_STROKE)) {
        diagnostic_hint(
            checker_warning(checker, width->name.span, "`stroke_width` shows nothing without a `stroke`"),
            "give the outline a paint, as in `stroke: black`");
    }
}

/* `scope` is where it was written, so that the error leads to the instance. */
static Diagnostic *refuse_on_grid(Checker *checker, Scope *scope, Span span, const char *name) {
    Scope *outer = checker->context.scope;
    checker->context.scope = scope;
    Diagnostic *error = checker_error(checker, span, "a grid of characters can't show `%s`", name);
    checker->context.scope = outer;
    return error;
}

void node_complete(Checker *checker, Node *node) {
    const Kind *kind = node->kind;
    checker->context.clock = node; /* so that what is read of a copy counts as read within it */
    if (checker_info(checker, node)->unknown) {
        return;
    }
    if (checker->scene->info.on_grid && kind->pixels_only) {
        diagnostic_hint(refuse_on_grid(checker, checker_info(checker, node)->scope, node->span, kind->name),
                        "give the scene a `size` instead of a `grid`");
    }
    /* Thunks that forcing adds go to the front, and are done by then. */
    for (Thunk *thunk = checker_info(checker, node)->thunks; thunk; thunk = thunk->next) {
        node->has_effects |= property_is_effect(thunk->property) && thunk->ast;
        if (checker->scene->info.on_grid && thunk->name.symbol &&
            kind_property(kind, thunk->property)->pixels_only) {
            refuse_on_grid(checker, thunk->scope, thunk->name.span, thunk->name.symbol->text.data);
        }
        if (term_kind(thunk_force(checker, thunk, (Span){0})) == TYPE_PAINT && node->parent) {
            need(checker, node, NODE_CORNER); /* a gradient may span the box */
            need(checker, node, NODE_SIZE);
        }
    }
    for (int number = 1; number < kind->property_count; number++) {
        if (kind->properties[number].drawn) {
            need(checker, node, number);
        }
    }
    if (kind->styled &&
        property_is_set(checker, node, STYLE_FILL) != property_is_set(checker, node, STYLE_STROKE)) {
        int unset = property_is_set(checker, node, STYLE_FILL) ? STYLE_STROKE : STYLE_FILL;
        if (kind_property(kind, unset)->yields_to) {
            need(checker, node, unset);
        }
    }
    if (kind->styled) {
        warn_of_idle_pen(checker, node);
    }
    if (node->anchored) {
        need(checker, node, NODE_SHIFT);
    }
    if (node_has_offset(node)) {
        need(checker, node, NODE_OFFSET);
    }
    node->destroyable = node->parent ? node->parent->destroyable : NULL;
    if (kind == &sprite_kind) {
        sprite_complete(checker, node);
    } else if (kind == &image_kind || kind == &video_kind) {
        picture_complete(checker, node);
    } else if (kind == &tiled_kind) {
        tiled_complete(checker, node);
    }
    if (node->body) {
        complete_body(checker, node);
    }
    const Expr *const *defaults = kind_defaults(checker, kind);
    for (int number = kind_property_limit(kind) - 1; number > 0; number--) {
        node->values[number] = node->values[number] ? node->values[number] : defaults[number];
    }
}

bool node_clock(Checker *checker, const Node *node, Clock *clock) {
    *clock = (Clock){0, 1};
    for (; node->parent; node = node->parent) {
        checker_charge(checker, 2, checker->at);
        Term start = property_read(checker, node, NODE_START, (Span){0});
        Term rate = property_read(checker, node, NODE_TIME_SCALE, (Span){0});
        if (term_failed(start) || term_failed(rate)) {
            return false;
        }
        *clock =
            (Clock){start.value.number + clock->origin / rate.value.number, clock->rate * rate.value.number};
    }
    return true;
}
