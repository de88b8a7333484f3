#include "check/expand/emitters.h"

#include "base/limits.h"
#include "check/expand/expand.h"
#include "check/identity.h"
#include "check/properties.h"
#include "scene/history.h"

static bool is_idle(const Checker *checker, const Node *node) {
    return !property_find(checker, node, EMITTER_COUNT) && !property_find(checker, node, EMITTER_RATE);
}

void emitter_expand(Checker *checker, const AstBlock *block) {
    Scene *scene = checker->scene;
    Node *node = checker->context.self;
    Node *copy = node_create(checker, &copy_kind, node, node->span);
    Emitter *emitter = ARENA_NEW(checker->scene_arena, Emitter);
    *emitter = (Emitter){node, copy, .index = (uint32_t)scene->emitters.count};
    ARENA_PUSH(checker->scene_arena, scene->emitters, emitter);
    node->values[EMITTER_COPIES] = term_expr(checker, term_constant(value_internal(emitter), node->span));
    copy->copied_by = emitter;

    checker->context.self = copy;
    checker->context.clock = copy;
    checker->context.identity = identity_enter_copy(checker, checker->context.identity, emitter);
    /* Like a component's body, it keeps its nodes' names to itself. */
    checker->context.scope = scope_create(checker, SCOPE_BODY, checker->context.scope, (AstName){0});
    expand_block(checker, block, NULL);
}

void emitter_enter_setting(Checker *checker, const Symbol *name) {
    Context *context = &checker->context;
    context->self = context->self->parent;
    context->clock = context->self;
    if (!str_is(name->text, "life")) {
        context->identity = identity_leave_copy(context->identity);
    }
}

/* Reading across the edge of a copy. */

/* An emitter's `life` is on the emitter's clock, but is computed in the copy that is being born. */
static bool is_checking_life(const Checker *checker) {
    const Thunk *thunk = checker->context.thunk;
    return thunk && thunk->node->kind == &emitter_kind && thunk->property == EMITTER_LIFE;
}

Emitter *emitter_in_context(const Checker *checker) {
    const Context *context = &checker->context;
    return is_checking_life(checker) ? node_emitter(context->thunk->node)
           : context->clock          ? context->clock->copied_by
                                     : NULL;
}

bool emitter_holds_context(const Checker *checker, const Emitter *emitter) {
    const Emitter *own = emitter_in_context(checker);
    while (own && own != emitter) {
        own = own->node->copied_by;
    }
    return own == emitter;
}

void emitter_note_difference(Checker *checker) {
    if (is_checking_life(checker)) {
        emitter_in_context(checker)->life_differs = true;
    }
}

Term emitter_check_read(Checker *checker, const Node *owner, Term term, Span span) {
    if (!owner->copied_by || !term.expr) {
        return term;
    }
    if (emitter_holds_context(checker, owner->copied_by)) {
        if (owner->copied_by == emitter_in_context(checker)) {
            emitter_note_difference(checker);
        }
        return term;
    }
    Diagnostic *error =
        checker_error(checker, span, "each copy has its own `%.*s`, so the emitter itself can't read it",
                      STR_ARGS(span_text(span)));
    diagnostic_hint(error, "all in an emitter's block but its properties belongs to the copies; move what "
                           "they share outside it");
    return TERM_ERROR;
}

Term emitter_read_life(Checker *checker, const Node *node, Span span) {
    const Emitter *emitter = node_emitter(node);
    Term life = property_force(checker, node, EMITTER_LIFE, span);
    if (!life.expr) {
        return life;
    }
    if (emitter_holds_context(checker, emitter)) {
        Term own = property_force(checker, emitter->copy, COPY_LIFE, span);
        ((Expr *)own.expr)->changes = false;
        return own;
    }
    if (emitter->life_differs) {
        checker_error(checker, span, "each copy has its own `life`, so only a copy can read it");
        return TERM_ERROR;
    }
    return property_read(checker, node, EMITTER_LIFE, span);
}

typedef struct {
    const Node *from, *to;
    double time;
} ForeignTime;

static Value read_foreign_time(const Call *call) {
    const ForeignTime *foreign = call->data;
    double in_scene = clock_to_scene(node_clock_now(call->eval, foreign->from), foreign->time);
    return value_number(clock_from_scene(node_clock_now(call->eval, foreign->to), in_scene));
}

Term emitter_read_time(Checker *checker, const Node *node, double time, Span span) {
    ForeignTime foreign = {node, checker->context.clock, time};
    return term_reader(checker, read_foreign_time, arena_copy(checker->scene_arena, &foreign, sizeof foreign),
                       TYPE_NUMBER, span);
}

bool emitter_check_target(Checker *checker, const Thunk *target, Span span) {
    if (target->node->copied_by == emitter_in_context(checker)) {
        return true;
    }
    Diagnostic *error = checker_error(
        checker, span, "every copy runs this timeline, so it can change only what is within the copy");
    diagnostic_hint(error, "move the timeline outside the emitter");
    return false;
}

bool emitter_hint_at_name(Checker *checker, Diagnostic *error, const Symbol *name) {
    size_t count = checker->scene->emitters.count > 0 ? checker->nodes.count : 0;
    checker_charge(checker, count / 16, checker->at);
    for (size_t i = 0; i < count; i++) {
        const Node *node = checker->nodes.items[i]->node;
        if (node->copied_by && node->name == name->text.data &&
            !emitter_holds_context(checker, node->copied_by)) {
            diagnostic_hint(error, "`%s` is inside an emitter, where each copy has its own", node->name);
            return true;
        }
    }
    return false;
}

/* The scene as a whole. */

/* One burst at its start, of copies that all last as long, ends when they do. */
static double burst_length(const Node *node) {
    const Expr *when = node->values[EMITTER_WHEN], *rate = node->values[EMITTER_RATE];
    const Expr *life = node->values[EMITTER_LIFE];
    bool is_burst = when->op == EXPR_CONSTANT && rate->op == EXPR_CONSTANT && rate->value.number == 0;
    return is_burst && life->op == EXPR_CONSTANT ? life->value.number : 0;
}

void emitters_note_motion(Checker *checker) {
    size_t kept = 0;
    for (size_t i = 0; i < checker->motions.count; i++) {
        if (!checker->motions.items[i].clock->copied_by) {
            checker->motions.items[kept++] = checker->motions.items[i];
        }
    }
    checker->motions.count = kept;
    for (size_t i = 0; i < checker->scene->emitters.count; i++) {
        const Node *node = checker->scene->emitters.items[i]->node;
        checker_note_motion(checker, node->span);
        checker_info(checker, node)->plays_for = burst_length(node);
        if (is_idle(checker, node)) {
            checker->context.scope = checker_info(checker, node)->scope;
            diagnostic_hint(checker_warning(checker, node->span, "this emitter never makes a copy"),
                            "give it a `count` for a burst, or a `rate` for a stream");
        }
    }
    checker->context.scope = NULL;
}

/* The seconds for which each copy is sure to hold something, if its `life` lets it. */
static double least_stay(const Emitter *emitter) {
    const Node *copy = emitter->copy;
    double stay = copy->first_child || copy->destroyable ? 0 : copy->finish;
    for (const Node *child = copy->first_child; child; child = child->next_sibling) {
        stay = child->destroyable ? stay : fmax(stay, child->finish);
    }
    return stay;
}

/* The copies that its stream is sure to have alive at once by the last frame; 0 if only a run can tell. */
static double least_crowd(const Emitter *emitter, const SceneInfo *info) {
    const Node *node = emitter->node;
    const Expr *when = node->values[EMITTER_WHEN], *rate = node->values[EMITTER_RATE];
    const Expr *life = node->values[EMITTER_LIFE];
    if (node->copied_by || node->destroyable || when->op != EXPR_CONSTANT || !when->value.boolean ||
        rate->op != EXPR_CONSTANT || life->op != EXPR_CONSTANT) {
        return 0;
    }
    double flowing = fmin(node->finish, (double)(info->frame_count - 1) / info->fps) - fmax(node->begin, 0);
    double stay = fmin(life->value.number / node->clock.rate, least_stay(emitter));
    double births = rate->value.number * node->clock.rate;
    /* A flood passes a limit in its first frame, and that error says which. */
    return births / info->fps > LIMIT_FRAME_EVENTS ? 0 : births * fmin(flowing, stay) - 1;
}

void emitters_check_streams(Checker *checker) {
    const Scene *scene = checker->scene;
    for (size_t i = 0; i < scene->emitters.count; i++) {
        const Emitter *emitter = scene->emitters.items[i];
        if (least_crowd(emitter, &scene->info) > LIMIT_COPIES) {
            checker_error(checker, emitter->node->span,
                          "this emitter would pass the limit of 100,000 copies alive at once; lower `rate` "
                          "or `life`");
            return;
        }
    }
}

static Members *members_around(Scene *scene, const Node *node) {
    return node->copied_by ? &node->copied_by->members : &scene->members;
}

/* Adds each item of one of the scene's lists to the same list of the Members that `node` is among. */
#define SHARE_OUT(list, node)                                                                                \
    for (size_t i = 0; i < scene->list.count; i++) {                                                         \
        Members *members = members_around(scene, node);                                                      \
        ARENA_PUSH(checker->scene_arena, members->list, scene->list.items[i]);                               \
    }

static void share_out_assertions(Checker *checker) {
    Scene *scene = checker->scene;
    size_t kept = 0;
    for (size_t i = 0; i < scene->assertions.count; i++) {
        Assertion assertion = scene->assertions.items[i];
        if (assertion.node->copied_by) {
            ARENA_PUSH(checker->scene_arena, assertion.node->copied_by->assertions, assertion);
        } else {
            scene->assertions.items[kept++] = assertion;
        }
    }
    scene->assertions.count = kept;
}

void emitters_list_members(Checker *checker) {
    Scene *scene = checker->scene;
    SHARE_OUT(last_values, scene->last_values.items[i]->owner)
    SHARE_OUT(bodies, scene->bodies.items[i]->node)
    SHARE_OUT(onces, scene->onces.items[i]->node)
    SHARE_OUT(sinces, scene->sinces.items[i]->node)
    SHARE_OUT(sampled, scene->sampled.items[i]->node)
    SHARE_OUT(sprites, scene->sprites.items[i])
    SHARE_OUT(timelines, scene->timelines.items[i].node)
    SHARE_OUT(emitters, scene->emitters.items[i]->node)
    share_out_assertions(checker);
    for (size_t i = 0; i < scene->emitters.count; i++) {
        const Members *members = &scene->emitters.items[i]->members;
        for (size_t k = 0; k < members->bodies.count; k++) {
            members->bodies.items[k]->node->body->member = (uint32_t)k;
        }
    }
}
