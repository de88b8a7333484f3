/* Checks timelines: what each step changes, when it starts, and to what value. */
#include "base/limits.h"
#include "base/number.h"
#include "check/assets/sprites.h"
#include "check/expand/emitters.h"
#include "check/expand/expand.h"
#include "check/expand/loops.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/identity.h"
#include "check/motion/motion.h"
#include "check/properties.h"
#include "scene/code/transition.h"
#include "scene/effects.h"

#include <stdlib.h>

/* What the left side of a step names. */

typedef struct {
    Thunk *thunks[2];         /* two for a property that is stored as parts */
    int axis;                 /* of a vector in `thunks[0]`, or -1 for all of it */
    const Property *property; /* NULL for a `let` */
    const Node *node;
} StepTarget;

/* The expression that this one takes its nodes from, if it holds nodes at all. */
static const AstExpr *inner_source(const AstExpr *ast) {
    switch (ast->kind) {
    case AST_BRACKETS:
        return ast->operand;
    case AST_INDEX:
        return ast->index.object;
    case AST_CONDITIONAL:
        return ast->conditional.then;
    case AST_LIST:
        return ast->list.count > 0 ? ast->list.items[0] : NULL;
    default:
        return NULL;
    }
}

/* Whether `name.x` means a node's `x` or a part of a vector. Forcing the thunk would tell, but would fold it
 * too soon. */
static bool holds_node(Checker *checker, Thunk *thunk) {
    Context outer = checker->context;
    Term term = TERM_ERROR;
    bool found = false;
    for (int steps = 0; thunk && thunk->state != THUNK_DONE && steps < LIMIT_NESTING; steps++) {
        const AstExpr *ast = thunk->ast;
        while (inner_source(ast)) {
            ast = inner_source(ast);
        }
        checker->context.scope = thunk->scope;
        checker->context.thunk = thunk;
        const Binding *binding = ast->kind == AST_NAME ? scope_lookup(checker, ast->name) : NULL;
        found = ast->kind == AST_SELF || (binding && binding->kind == BINDING_GATHERED);
        term = binding && binding->kind == BINDING_TERM ? binding->term : TERM_ERROR;
        thunk = binding && binding->kind == BINDING_THUNK ? binding->thunk : NULL;
    }
    checker->context = outer;
    const Type *type = term_type(checker, thunk ? thunk_term(thunk) : term);
    while (type->item) {
        type = type->item;
    }
    return found || type->kind == TYPE_NODE;
}

static bool may_change(Checker *checker, const Node *node, int number, Span span) {
    const Property *property = kind_property(node->kind, number);
    bool needs_motion = number == NODE_VELOCITY || number == NODE_GRAVITY ||
                        (property->physical && !property_is_of_surface(number));
    bool needs_body = needs_motion || property->physical || number == NODE_COLLIDE;
    bool constant = property->constant ||
                    (property->written_to && kind_property(node->kind, property->written_to)->constant);
    if (property_is_readonly(property) || constant) {
        checker_error(checker, span, "a step can't change `%s`, which is %s", property->name,
                      constant ? "constant" : "read-only");
        return false;
    }
    if (property->pixels_only && checker->scene->info.on_grid) {
        checker_error(checker, span, "a grid of characters can't show `%s`", property->name);
        return false;
    }
    if (needs_body && (!node->body || (needs_motion && node->body->fixed))) {
        Diagnostic *error = checker_error(checker, span, "a step can't change `%s`, as %s is not a body",
                                          property->name, checker_node_label(checker, node));
        diagnostic_hint(error, "give it `velocity: (0, 0)` to make it one");
        return false;
    }
    return true;
}

static bool target_member(Checker *checker, Term object, AstName name, StepTarget *target) {
    int number = 0;
    if (object.value.kind != TYPE_NODE) {
        if (!term_failed(object)) {
            Diagnostic *error = checker_error(
                checker, object.span, "a step's target must belong to one fixed node, but this is %s",
                object.expr ? "a choice that changes" : term_describe(checker, object));
            diagnostic_hint(error, term_kind(object) == TYPE_LIST
                                       ? "pick one with `[i]`, or write a step for each with `for`"
                                       : "a step targets a `let`, a property, or one part of a vector");
        }
        return false;
    }
    Node *node = (Node *)object.value.node;
    if (!member_find(checker, node, name, &target->thunks[0], &number)) {
        return false;
    }
    target->node = node;
    if (!number) {
        return true;
    }
    if (!may_change(checker, node, number, name.span)) {
        return false;
    }
    target->property = kind_property(node->kind, number);
    const int *parts = target->property->parts;
    target->thunks[0] = property_thunk(checker, node, parts[0] ? parts[0] : number);
    target->thunks[1] = parts[0] ? property_thunk(checker, node, parts[1]) : NULL;
    if (node->parent) {
        node->anchored |= number == NODE_ANCHOR;
        if (number == NODE_BOUNDS) {
            node->body->has_bounds = true;
        }
        node->has_effects |= property_is_effect(number);
        node->parent->sorts_children |= number == NODE_Z;
    }
    return true;
}

static bool is_param(const Checker *checker, const Thunk *thunk) {
    for (size_t i = 0; i < checker->params.count; i++) {
        if (checker->params.items[i] == thunk) {
            return true;
        }
    }
    return false;
}

static bool target_name(Checker *checker, const AstExpr *ast, StepTarget *target) {
    const Binding *binding = ast->kind == AST_NAME ? scope_lookup(checker, ast->name) : NULL;
    if (binding && binding->kind == BINDING_THUNK && !is_param(checker, binding->thunk)) {
        target->thunks[0] = binding->thunk;
        return true;
    }
    if (ast->kind == AST_NAME && !binding) {
        report_unknown_name(checker, (AstName){ast->name, ast->span}, NULL, false);
    } else if (ast->kind != AST_ERROR &&
               !(binding && binding->kind == BINDING_TERM && term_failed(binding->term))) {
        Diagnostic *error =
            checker_error(checker, ast->span, "a step targets a `let`, a property, or one part of a vector");
        diagnostic_hint(error, binding && binding->kind == BINDING_THUNK
                                   ? "a `param` is constant; copy it into a `let`"
                                   : "name a property, as in `ball.x`");
    }
    return false;
}

/* Whether `ast`, the object of a `.x` or `.y`, is itself a target rather than a node. */
static bool is_whole_target(Checker *checker, const AstExpr *ast) {
    if (ast->kind == AST_NAME) {
        const Binding *binding = scope_lookup(checker, ast->name);
        return binding && binding->kind == BINDING_THUNK && !holds_node(checker, binding->thunk);
    }
    Term owner = ast->kind == AST_MEMBER ? check_expr(checker, ast->member.object, NULL) : TERM_ERROR;
    return owner.value.kind == TYPE_NODE;
}

static bool target_whole(Checker *checker, const AstExpr *ast, StepTarget *target) {
    if (ast->kind != AST_MEMBER) {
        return target_name(checker, ast, target);
    }
    return target_member(checker, check_expr(checker, ast->member.object, NULL), ast->member.name, target);
}

static bool find_target(Checker *checker, const AstExpr *ast, StepTarget *target) {
    Str name = ast->kind == AST_MEMBER ? ast->member.name.symbol->text : str_from("");
    if (!(str_is(name, "x") || str_is(name, "y")) || !is_whole_target(checker, ast->member.object)) {
        return target_whole(checker, ast, target);
    }
    if (!target_whole(checker, ast->member.object, target)) {
        return false;
    }
    int axis = name.data[0] == 'y';
    if (target->thunks[1]) {
        target->property = kind_property(target->node->kind, target->property->parts[axis]);
        target->thunks[0] = target->thunks[axis];
        target->thunks[1] = NULL;
    } else {
        target->axis = axis;
    }
    return true;
}

/* Some defaults stand for "not given", and a step can't work from those. */
static bool has_first_value(Checker *checker, const AstItem *step, const StepTarget *target) {
    const Property *property = target->property;
    const Node *node = target->node;
    int number = target->thunks[0]->property;
    if (!property || !node->parent || property_is_set(checker, node, number)) {
        return true;
    }
    bool is_hidden = node->kind == &line_kind && number == STYLE_FILL; /* under the default stroke */
    if (is_hidden || (property->stands_in && (step->step.duration || !property->fallback))) {
        Diagnostic *error =
            checker_error(checker, step->step.target->span, "%s has no `%s` for this step to start from",
                          checker_node_label(checker, node), property->name);
        diagnostic_hint(error, "set `%s` on the node first", property->name);
        return false;
    }
    return true;
}

/* False after a report. */
static bool target_resolve(Checker *checker, const AstItem *step, StepTarget *target) {
    *target = (StepTarget){.axis = -1};
    checker->targeting = true;
    bool found = find_target(checker, step->step.target, target);
    checker->targeting = false;
    if (!found || !target->thunks[0] ||
        !emitter_check_target(checker, target->thunks[0], step->step.target->span) ||
        !has_first_value(checker, step, target)) {
        return false;
    }
    if (target->property &&
        target->property->written_to) { /* a request, after which the expression stays in charge */
        target->thunks[0]->requested = true;
        return true;
    }
    for (int i = 0; i < 2 && target->thunks[i]; i++) {
        if (target->thunks[i]->state == THUNK_DONE && !term_failed(thunk_term(target->thunks[i]))) {
            Diagnostic *error = checker_error(checker, step->step.target->span,
                                              "a `for`, an `if` or a target's index reads this, so it must "
                                              "be constant, but this step changes it");
            diagnostic_hint(error, "use one `let` for the constant, and another for what changes");
            return false;
        }
        target->thunks[i]->targeted = true;
    }
    AstExprKind value = step->step.value->kind;
    if (target->property && target->property->or_vector &&
        (target->axis >= 0 || value == AST_VECTOR || value == AST_SIZE)) {
        target->thunks[0]->as_vector = true;
    }
    target->thunks[0]->as_corners |=
        target->property && target->property->or_corners && (value == AST_LIST || value == AST_COMPREHENSION);
    return true;
}

/* Each time within a timeline is a thunk (a cue) that follows an earlier one, so that marks can be read from
 * anywhere. */

typedef struct {
    const AstItem *item;
    Scope *scope;
    Identity identity;
    size_t order;
    StepTarget target;
    Thunk *start, *end;
} PlannedStep;

struct Plan {
    const Deferred *source;
    ARENA_LIST(PlannedStep) steps;
    ARENA_LIST(Thunk *) cues;
    Thunk *end;
    bool failed;
    Plan *next;
};

/* A NULL cue is the timeline's start. */
typedef struct {
    Plan *plan;
    bool together;
    Thunk *now;    /* where the next step starts */
    Thunk *latest; /* in `together`, the end of the longest step so far */
} PlanCursor;

static Term cue_time(Checker *checker, Thunk *cue, Span span) {
    return cue ? thunk_force(checker, cue, span) : term_constant(value_number(0), span);
}

static Term compute_mark(Checker *checker, Thunk *cue) {
    return cue_time(checker, cue->other, cue->name.span);
}

static Term compute_after(Checker *checker, Thunk *cue) {
    Term before = cue_time(checker, cue->other, cue->name.span);
    Term length = check_as(checker, cue->ast,
                           &(Property){"a step's length", TYPE_NUMBER, .is_time = true, .constant = true,
                                       .validate = validate_not_negative});
    return term_failed(before) || term_failed(length)
               ? TERM_ERROR
               : term_arithmetic(checker, EXPR_ADD, TYPE_NUMBER, before, length, length.span);
}

static Term compute_at(Checker *checker, Thunk *cue) {
    Term before = cue_time(checker, cue->other, cue->name.span);
    Term time = check_time(checker, cue->ast, "what follows `at`");
    if (!term_failed(before) && !term_failed(time) && number_less(time.value.number, before.value.number)) {
        char asked[NUMBER_TEXT_SIZE];
        char reached[NUMBER_TEXT_SIZE];
        Diagnostic *error =
            checker_error(checker, time.span, "%ss is already past: the timeline is at %ss here",
                          number_text(time.value.number, asked), number_text(before.value.number, reached));
        diagnostic_hint(error, "to overlap steps, use `together` or a second `timeline`");
    }
    return time;
}

static Term compute_latest(Checker *checker, Thunk *cue) {
    Term a = cue_time(checker, cue->other, cue->name.span);
    Term b = cue_time(checker, cue->next, cue->name.span);
    return term_failed(a) || (!term_failed(b) && a.value.number > b.value.number) ? a : b;
}

static Identity statement_identity(Checker *checker, const AstItem *item) {
    const Symbol *name = symbol_intern(&checker->symbols, str_from("timeline"));
    return identity_enter(checker, identity_enter(checker, checker->context.identity, name->hash),
                          identity_ordinal(checker, name, item));
}

static Thunk *add_cue(Checker *checker, PlanCursor *cursor, ThunkFunction *compute, const AstItem *item,
                      const AstExpr *ast) {
    Thunk *cue = thunk_create(checker, compute, (AstName){NULL, item->span}, ast);
    cue->other = cursor->now;
    cue->identity = ast ? statement_identity(checker, item) : (Identity){0};
    ARENA_PUSH(&checker->work, cursor->plan->cues, cue);
    return cue;
}

static void end_at(Checker *checker, PlanCursor *cursor, const AstItem *item, Thunk *end) {
    if (!cursor->together) {
        cursor->now = end;
    } else if (end != cursor->now) {
        Thunk *latest = add_cue(checker, cursor, compute_latest, item, NULL);
        latest->other = cursor->latest;
        latest->next = end;
        cursor->latest = latest;
    }
}

static void plan_step(Checker *checker, PlanCursor *cursor, const AstItem *item) {
    PlannedStep step = {item, checker->context.scope, statement_identity(checker, item),
                        checker->step_count++, .start = cursor->now};
    step.end = item->step.duration ? add_cue(checker, cursor, compute_after, item, item->step.duration)
                                   : cursor->now;
    checker->captures++;
    if (target_resolve(checker, item, &step.target)) {
        ARENA_PUSH(&checker->work, cursor->plan->steps, step);
    }
    end_at(checker, cursor, item, step.end);
}

static void plan_steps(Checker *checker, const AstBlock *block, void *data);

/* Returns where the block ends. */
static Thunk *plan_block(Checker *checker, const AstBlock *block, Plan *plan, Thunk *start, bool together) {
    Scope *outer = checker->context.scope;
    size_t captures = checker->captures;
    PlanCursor cursor = {plan, together, start, start};
    checker->context.scope = scope_create(checker, SCOPE_BLOCK, outer, (AstName){0});
    checker_descend(checker, block->span);
    plan_steps(checker, block, &cursor);
    checker_ascend(checker);
    if (checker->captures == captures) {
        scope_release(checker, checker->context.scope);
    }
    checker->context.scope = outer;
    return together ? cursor.latest : cursor.now;
}

static void plan_item(Checker *checker, PlanCursor *cursor, const AstItem *item) {
    checker->at = item->span;
    if (item->kind == ITEM_STEP) {
        plan_step(checker, cursor, item);
    } else if (item->kind == ITEM_WAIT || item->kind == ITEM_AT) {
        end_at(
            checker, cursor, item,
            add_cue(checker, cursor, item->kind == ITEM_AT ? compute_at : compute_after, item, item->time));
    } else if (item->kind == ITEM_MARK) {
        Thunk *mark = add_cue(checker, cursor, compute_mark, item, NULL);
        mark->name = item->binding.name;
        scope_declare_member(checker, mark->name, BINDING_MARK)->thunk = mark;
    } else if (item->kind == ITEM_TOGETHER || item->kind == ITEM_SEQUENCE) {
        end_at(checker, cursor, item,
               plan_block(checker, item->block, cursor->plan, cursor->now, item->kind == ITEM_TOGETHER));
    } else if (item->kind == ITEM_FOR || item->kind == ITEM_IF) {
        cursor->plan->failed |= !splice_item(checker, item, plan_steps, cursor);
    }
}

static void plan_steps(Checker *checker, const AstBlock *block, void *data) {
    declare_block(checker, block);
    for (size_t i = 0; i < block->count; i++) {
        plan_item(checker, data, block->items[i]);
    }
}

void timelines_expand(Checker *checker) {
    const Context outer = checker->context;
    Plan **last = &checker->plans;
    for (size_t i = 0; i < checker->timelines.count; i++) {
        Plan *plan = *last = ARENA_NEW(&checker->work, Plan);
        last = &plan->next;
        plan->source = &checker->timelines.items[i];
        checker->context = plan->source->context;
        plan->end = plan_block(checker, plan->source->item->timeline.body, plan, NULL, false);
    }
    checker->context = outer;
}

/* Reads the target, and says which tracks the step takes over. */
static Term read_target(Checker *checker, const StepTarget *target, Span span, int32_t tracks[2]) {
    Term term = thunk_force(checker, target->thunks[0], span);
    tracks[0] = target->thunks[0]->tracks[target->axis == 1];
    tracks[1] = -1;
    if (target->thunks[1]) {
        term = term_vector(checker, term, thunk_force(checker, target->thunks[1], span), span);
        tracks[1] = target->thunks[1]->tracks[0];
    } else if (target->axis < 0) {
        tracks[1] = term_kind(term) == TYPE_VECTOR ? target->thunks[0]->tracks[1] : -1;
    } else if (term_kind(term) == TYPE_VECTOR) {
        term = term_part(checker, term, target->axis, span);
    } else if (!term_failed(term)) {
        checker_error(checker, span, "a step can target `.x` or `.y` of a vector, but this is a part of %s",
                      term_describe(checker, term));
        return TERM_ERROR;
    }
    return term;
}

static Term check_destination(Checker *checker, const PlannedStep *planned, Term from) {
    const StepTarget *target = &planned->target;
    const Type *type = term_type(checker, from);
    Property own = {"this step's value", type->kind,
                    .words = type->kind == TYPE_WORD ? WORD_MASK(WORD_COUNT) - 1 : 0};
    own.item = type->item && type->item->kind <= TYPE_STRING ? type->item->kind : TYPE_ERROR;
    Property want = target->property && target->axis < 0 ? *target->property : own;
    Term owner = term_constant((Value){TYPE_NODE, .node = target->node}, planned->item->span);
    want.owner = &owner;
    Term to = check_as(checker, planned->item->step.value, &want);
    bool is_corners = type->kind == TYPE_LIST && target->property && target->property->or_corners;
    if ((type->kind == TYPE_VECTOR || is_corners) && term_kind(to) == TYPE_NUMBER) { /* one for all parts */
        to = term_repeated(checker, to, type->kind);
    }
    if (!term_failed(to) && !type_accepts(checker, type, term_type(checker, to))) {
        const char *given =
            type->kind == term_kind(to) ? "one of another length or shape" : term_describe(checker, to);
        Diagnostic *error = checker_error(checker, to.span, "the target is %s, but this step gives it %s",
                                          type_describe(checker, type), given);
        diagnostic_hint(error, "write its first value in the same form");
        return TERM_ERROR;
    }
    return to;
}

static bool blends(const Type *type) {
    while (type->item) {
        type = type->item;
    }
    return type->kind <= TYPE_COLOR || type->kind == TYPE_PAINT || type->kind == TYPE_RECORD ||
           type->kind == TYPE_LIST;
}

static void check_request(Checker *checker, const Node *sprite, Term name, double time) {
    Clock own;
    Clock theirs;
    sprite_check_state_name(checker, sprite, name);
    if (node_clock(checker, checker->context.self, &own) && node_clock(checker, sprite, &theirs)) {
        sprite_note_request(checker, sprite, name, clock_from_scene(theirs, clock_to_scene(own, time)));
    }
}

static bool check_step(Checker *checker, const PlannedStep *planned, Step *step) {
    const AstItem *item = planned->item;
    const Node *reader = planned->target.node ? planned->target.node : checker->context.self;
    checker->context.scope = planned->scope;
    checker->context.identity = identity_enter(checker, planned->identity, 0); /* apart from its length's */
    const Thunk *target = planned->target.thunks[0];
    checker->context.space = thunk_is_among_children(target) ? target->node
                             : reader->parent                ? reader->parent
                                                             : reader;
    checker->random_calls = 0;
    Term start = cue_time(checker, planned->start, item->span);
    Term end = cue_time(checker, planned->end, item->span);
    Term from = read_target(checker, &planned->target, item->step.target->span, step->tracks);
    Term to = term_failed(from) ? from : check_destination(checker, planned, from);
    step->easing = check_easing(checker, item->step.easing, easing_default());
    step->switches = planned->target.property && planned->target.property->switches;
    if (step->switches) {
        from =
            term_call(checker, transition_snapshot, from.expr, type_simple(TYPE_LIST), &from, 1, item->span);
    } else if (item->step.duration && !term_failed(to) && !blends(term_type(checker, from))) {
        Diagnostic *error = checker_error(checker, item->step.target->span, "%s can't change gradually",
                                          term_describe(checker, from));
        diagnostic_hint(error, "switch it with `=`%s",
                        term_kind(from) == TYPE_STRING
                            ? "; for path data, step a number `u` and write `morph(a, b, u)`"
                            : "");
    }
    if (planned->target.thunks[0]->requested && !term_failed(to)) {
        step->sprite = planned->target.node;
        check_request(checker, step->sprite, to, start.value.number);
    }
    step->start = start.value.number;
    step->duration = end.value.number - start.value.number;
    step->order = planned->order;
    step->target = planned->target.node;
    step->from = term_expr(checker, from);
    step->to = term_expr(checker, to);
    step->span = item->span;
    return !term_failed(start) && !term_failed(end) && !term_failed(to);
}

static int compare_steps(const void *first, const void *second) {
    const Step *a = first;
    const Step *b = second;
    return event_order(a->start, a->order, b->start, b->order);
}

static void check_plan(Checker *checker, Plan *plan) {
    const AstItem *item = plan->source->item;
    for (size_t i = 0; i < plan->cues.count; i++) {
        thunk_force(checker, plan->cues.items[i], (Span){0});
    }
    checker->context = plan->source->context;
    Step *steps = arena_array(checker->scene_arena, plan->steps.count, sizeof *steps);
    for (size_t i = 0; i < plan->steps.count; i++) {
        plan->failed |= !check_step(checker, &plan->steps.items[i], &steps[i]);
    }
    checker->context = plan->source->context;
    Term end = cue_time(checker, plan->end, item->span);
    if (plan->failed || term_failed(end)) {
        return;
    }
    if (item->timeline.loops && !number_less(0, end.value.number)) {
        Diagnostic *error = checker_error(checker, item_head(item), "this timeline loops, but takes no time");
        diagnostic_hint(error, "give it a `wait`, or a step with `over`");
        return;
    }
    qsort(steps, plan->steps.count, sizeof *steps, compare_steps);
    const Node *node = checker->context.self;
    ARENA_PUSH(&checker->work, checker->motions, ((Motion){node, end.value.number, item->timeline.loops}));
    if (plan->steps.count > 0) {
        Timeline timeline = {node, steps, plan->steps.count, item->timeline.loops ? end.value.number : 0};
        ARENA_PUSH(checker->scene_arena, checker->scene->timelines, timeline);
    }
}

void timelines_check(Checker *checker) {
    const Context outer = checker->context;
    for (Plan *plan = checker->plans; plan; plan = plan->next) {
        check_plan(checker, plan);
    }
    checker->context = outer;
}

typedef struct {
    Mark mark;
    size_t order;
} OrderedMark;

static int compare_marks(const void *first, const void *second) {
    const OrderedMark *a = first;
    const OrderedMark *b = second;
    return event_order(a->mark.time, a->order, b->mark.time, b->order);
}

void timelines_list_marks(Checker *checker) {
    ARENA_LIST(OrderedMark) found = {0};
    for (const Plan *plan = checker->plans; plan; plan = plan->next) {
        Clock clock = plan->source->context.self->clock;
        for (size_t i = 0; i < plan->cues.count; i++) {
            const Thunk *cue = plan->cues.items[i];
            if (cue->compute == compute_mark && !cue->node->copied_by) {
                Mark mark = {cue->name.symbol->text.data,
                             clock_to_scene(clock, thunk_term(cue).value.number)};
                OrderedMark ordered = {mark, found.count};
                ARENA_PUSH(&checker->work, found, ordered);
            }
        }
    }
    if (found.count == 0) {
        return;
    }
    qsort(found.items, found.count, sizeof *found.items, compare_marks);
    Mark *marks = arena_array(checker->scene_arena, found.count, sizeof *marks);
    for (size_t i = 0; i < found.count; i++) {
        marks[i] = found.items[i].mark;
    }
    checker->scene->info.marks = marks;
    checker->scene->info.mark_count = found.count;
}
