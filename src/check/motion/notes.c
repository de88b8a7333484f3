/* Notes on what is legal but surely unmeant. Each is given once, however often a loop or a component repeats
 * it. */
#include "base/number.h"
#include "check/assets/assets.h"
#include "check/motion/motion.h"
#include "check/properties.h"

#define MOST_IDLE_EASINGS 100

/* An easing on keys that switch. The note waits, because their strings may yet become colours. */
struct IdleEasing {
    Span keys, easing;
    const Type *type; /* NULL once some use of these keys blends */
    IdleEasing *next;
};

static bool is_same_place(Span a, Span b) {
    return a.source == b.source && a.start == b.start && a.end == b.end;
}

/* Whether a function or a component gives its values, so that other uses may blend. */
static bool is_in_definition(const Checker *checker) {
    for (const Scope *scope = checker->context.scope; scope; scope = scope->parent) {
        if (scope->kind == SCOPE_CALL || scope->kind == SCOPE_COMPONENT) {
            return true;
        }
    }
    return false;
}

void notes_add_eased_keys(Checker *checker, Span keys, Span easing, const Type *type, bool is_literal) {
    const Type *part = type_unblendable_part(checker, type);
    if (!part || (!is_literal && is_in_definition(checker))) {
        return;
    }
    size_t count = 0;
    for (const IdleEasing *idle = checker->idle_easings; idle; idle = idle->next) {
        if (is_same_place(idle->keys, keys) || ++count == MOST_IDLE_EASINGS) {
            return;
        }
    }
    checker->idle_easings = arena_copy(
        &checker->work, &(IdleEasing){keys, easing, part, checker->idle_easings}, sizeof(IdleEasing));
}

void notes_convert_keys(Checker *checker, Span keys, const Type *type) {
    for (IdleEasing *idle = checker->idle_easings; idle; idle = idle->next) {
        if (is_same_place(idle->keys, keys) && !type_unblendable_part(checker, type)) {
            idle->type = NULL;
        }
    }
}

static void note_idle_easings(Checker *checker) {
    for (const IdleEasing *idle = checker->idle_easings; idle; idle = idle->next) {
        if (!idle->type) {
            continue;
        }
        Diagnostic *note =
            report(checker->diagnostics, SEVERITY_NOTE, idle->easing,
                   "this easing does nothing: %s can't blend, so these keys switch at their times",
                   type_describe(checker, idle->type));
        diagnostic_hint(note, "leave `with` out, or %s",
                        idle->type->kind == TYPE_BOOL     ? "ease a number instead, such as `opacity`"
                        : idle->type->kind == TYPE_STRING ? "ease a number instead: put it in the text with "
                                                            "\"{n:d}\", or give it to `morph` for path data"
                                                          : "ease a number instead");
    }
}

static double step_time(const Timeline *timeline, const Step *step) {
    return clock_to_scene(timeline->node->clock, step->start);
}

/* A step at the very end is not late: it often closes a loop. */
static bool is_late(const Checker *checker, const Timeline *timeline, const Step *step) {
    return number_less(checker->scene->info.duration, step_time(timeline, step));
}

/* Whether another pass of a loop, or another instance, starts this statement in time. */
static bool ever_shows(const Checker *checker, Span statement, size_t *budget) {
    for (size_t i = 0; i < checker->scene->timelines.count; i++) {
        const Timeline *timeline = &checker->scene->timelines.items[i];
        for (size_t j = 0; j < timeline->count && !is_late(checker, timeline, &timeline->steps[j]); j++) {
            if (*budget == 0 || is_same_place(timeline->steps[j].span, statement)) {
                return true;
            }
            --*budget;
        }
    }
    return false;
}

/* The scene gets one note, on the earliest of them. A statement that shows at least once is left alone,
 * since a repeated pattern is often cut short on purpose. */
static void note_late_step(Checker *checker) {
    const Scene *scene = checker->scene;
    const Step *first = NULL;
    double first_time = INFINITY;
    size_t budget = LIMIT_EXPANSION_OPERATIONS; /* its own, so that a note never makes a scene fail */
    for (size_t i = 0; i < scene->timelines.count; i++) {
        const Timeline *timeline = &scene->timelines.items[i];
        for (const Step *step = timeline->steps; step < timeline->steps + timeline->count; step++) {
            if (is_late(checker, timeline, step) && step_time(timeline, step) < first_time &&
                !ever_shows(checker, step->span, &budget)) {
                first = step;
                first_time = step_time(timeline, step);
            }
        }
    }
    if (first) {
        char start[NUMBER_TEXT_SIZE], end[NUMBER_TEXT_SIZE];
        Diagnostic *note = report(checker->diagnostics, SEVERITY_NOTE, first->span,
                                  "this step starts at %ss, but the scene ends at %ss, so it never shows",
                                  number_text(first_time, start), number_text(scene->info.duration, end));
        diagnostic_hint(note, "lengthen the scene's `duration`, or leave it out to let the timeline decide");
    }
}

/* A scene may be only a background, or only there for its assertions or for `animc trace`. A file of
 * definitions, with no `scene` block, is there to be imported. */
static void note_empty_scene(Checker *checker) {
    const Scene *scene = checker->scene;
    bool is_library = scene->root->span.end == 0 && checker->trees.items[0]->body.count > 0;
    if (is_library || scene->root->first_child || scene->assertions.count > 0 ||
        checker->request->traced_count > 0 || property_is_set(checker, scene->root, SCENE_BACKGROUND) ||
        property_is_set(checker, scene->root, SCENE_BLANK)) {
        return;
    }
    Diagnostic *note = report_file(checker->diagnostics, SEVERITY_NOTE, checker->request->name,
                                   "the scene has no nodes, so it is blank");
    diagnostic_hint(note, "add one, as in `circle { position: scene.center; radius: 20 }`; a `component` "
                          "shows only where it is used");
}

/* A loop that reads its own earlier pass. */

/* The innermost, or NULL. */
static const Scope *enclosing_pass(const Scope *scope) {
    while (scope && scope->kind != SCOPE_PASS) {
        scope = scope->parent;
    }
    return scope;
}

static void hint_at_totals(Diagnostic *diagnostic) {
    diagnostic_hint(diagnostic, "a pass carries nothing over to the next; for a running total write "
                                "`sum([values[j] for j in range(i)])`, "
                                "and to place nodes in turn put the loop in a `row` or a `column`");
}

void hint_at_cycle_in_loop(const Checker *checker, Diagnostic *error, Span read_at) {
    bool has_hint = false;
    for (const Remark *remark = error ? error->remarks : NULL; remark; remark = remark->next) {
        has_hint |= !remark->place.file;
    }
    bool reads_self = read_at.start >= 5 &&
                      str_is(span_text((Span){read_at.source, read_at.start - 5, read_at.start}), "self.");
    if (!has_hint && !reads_self && enclosing_pass(checker->context.scope)) {
        hint_at_totals(error);
    }
}

void hint_at_indexed_node(const Checker *checker, Diagnostic *error, Span name) {
    if (enclosing_pass(checker->context.scope)) {
        diagnostic_hint(error,
                        "to read an earlier pass, write `let all = %.*s` outside the loop, and index `all`; "
                        "a `row` or a `column` places nodes in turn by itself",
                        STR_ARGS(span_text(name)));
    }
}

static bool is_name(const AstExpr *ast, const Symbol *name) {
    return ast->kind == AST_NAME && ast->name == name;
}

static bool adds_to_itself(const Thunk *let) {
    const AstExpr *ast = let->ast;
    if (!ast || ast->kind != AST_CHAIN ||
        (ast->chain.links[0].op != OP_ADD && ast->chain.links[0].op != OP_SUBTRACT)) {
        return false;
    }
    return is_name(ast->chain.first, let->name.symbol) ||
           is_name(ast->chain.links[ast->chain.count - 1].operand, let->name.symbol);
}

static bool is_nothing(const AstExpr *ast) {
    return (ast->kind == AST_NUMBER && ast->number.value == 0) ||
           (ast->kind == AST_LIST && ast->list.count == 0) ||
           (ast->kind == AST_STRING && ast->string.length == 0);
}

/* `let total = total + v` builds on the name that it hides, which is useful. But where that is a plain zero,
 * it was meant to add up. */
static void note_running_totals(Checker *checker) {
    const Context outer = checker->context;
    for (size_t i = 0; i < checker->lets.count; i++) {
        Thunk *let = checker->lets.items[i];
        const Scope *pass = let->is_let && adds_to_itself(let) ? enclosing_pass(let->scope) : NULL;
        if (!pass || pass->pass != 1) {
            continue;
        }
        checker->context = (Context){let->scope, .thunk = let};
        const Binding *hidden = scope_lookup(checker, let->name.symbol);
        const Thunk *start = hidden && hidden->kind == BINDING_THUNK ? hidden->thunk : NULL;
        if (start && start->is_let && !start->targeted && start->ast && is_nothing(start->ast)) {
            hint_at_totals(
                report(checker->diagnostics, SEVERITY_NOTE, let->name.span,
                       "`%s` doesn't add up: each pass starts again from the `%s` outside the loop",
                       let->name.symbol->text.data, let->name.symbol->text.data));
        }
    }
    checker->context = outer;
}

void notes_report(Checker *checker) {
    note_running_totals(checker);
    note_idle_easings(checker);
    /* An overlay is often written once for inputs of many lengths. */
    if (!checker->request->underlay || property_is_set(checker, checker->scene->root, SCENE_DURATION)) {
        note_late_step(checker);
    }
    note_empty_scene(checker);
    note_shrunk_pictures(checker);
}
