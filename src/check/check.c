/* The checker's phases, in order. */
#include "base/limits.h"
#include "check/expand/each.h"
#include "check/expand/emitters.h"
#include "check/expand/expand.h"
#include "check/expr/expr.h"
#include "check/motion/motion.h"
#include "check/properties.h"
#include "syntax/parser.h"

#include <stdlib.h>

static void on_arena_failure(void *context, bool over_limit) {
    Checker *checker = context;
    if (over_limit) {
        checker_refuse_memory(checker);
    }
    report_no_memory(checker->diagnostics);
    longjmp(checker->abandon, 1);
}

static void mark_nodes_that_may_end(Checker *checker) {
    for (size_t i = 1; i < checker->nodes.count; i++) {
        NodeInfo *info = checker->nodes.items[i];
        info->may_end = checker_info(checker, info->node->parent)->may_end ||
                        property_is_set(checker, info->node, NODE_END) ||
                        property_find(checker, info->node, NODE_EDGES);
    }
}

static void check_traced(Checker *checker, const char *text, Scope *scope) {
    Scene *scene = checker->scene;
    const Source *source =
        source_decode(checker->scene_arena, "expression", str_from(text), checker->diagnostics);
    if (!source) {
        return;
    }
    TracedExpr traced = {.text = source->text.data};
    checker->context = (Context){scope, scene->root, scene->root, scene->root, .traced = &traced};
    traced.expr = term_expr(
        checker,
        check_expr(checker, parse_lone_expression(source, &checker->symbols, checker->diagnostics), NULL));
    checker->context = (Context){.self = scene->root};
    if (traced.expr->kind == TYPE_NODE) {
        diagnostic_hint(checker_error(checker, traced.expr->span, "a node has no value to trace"),
                        "read one of its properties, such as `.position`");
    }
    ARENA_PUSH(checker->scene_arena, scene->traced, traced);
}

static void run_phases(Checker *checker) {
    Scene *scene = checker->scene;
    scene->root = node_create(checker, &scene_kind, NULL, (Span){0});
    checker->context.self = scene->root;
    checker->expanding = true;
    Scope *file = expand_main_file(checker);
    timelines_expand(checker);
    checker->expanding = false;
    mark_nodes_that_may_end(checker);

    finish_params(checker);
    each_expand_all(checker);
    for (size_t i = 0; i < checker->nodes.count; i++) {
        Node *node = checker->nodes.items[i]->node;
        Arena before = *checker->scene_arena;
        node_complete(checker, node);
        if (before.next && before.end == checker->scene_arena->end) {
            node->formulas = (Str){before.next, (size_t)(checker->scene_arena->next - before.next)};
        }
    }
    checker->context.clock = NULL;
    timelines_check(checker);
    /* What follows is checked, but draws nothing, so it has no say in the duration. */
    size_t motions = checker->motions.count;
    bool moves = checker->moves;
    for (size_t i = 0; i < checker->lets.count; i++) {
        thunk_force(checker, checker->lets.items[i], (Span){0});
    }
    assertions_check(checker);
    for (size_t i = 0; i < checker->request->traced_count; i++) {
        check_traced(checker, checker->request->traced[i], file);
    }
    checker->motions.count = motions;
    checker->moves = moves;

    if (!checker_has_failed(checker)) {
        check_unexpanded(checker, file);
    }
    if (!checker_has_failed(checker)) {
        finish_settings(checker);
        emitters_note_motion(checker);
        finish_clocks(checker);
    }
    if (!checker_has_failed(checker)) {
        assertions_schedule(checker);
        timelines_list_marks(checker);
        histories_check_windows(checker);
        emitters_check_streams(checker);
    }
    if (!checker_has_failed(checker)) {
        notes_report(checker);
        emitters_list_members(checker);
    }
}

static void guard_arena(Checker *checker, Arena *arena) {
    arena->limit = CHECKER_MEMORY; /* checker_charge limits their sum */
    arena->on_failure = on_arena_failure;
    arena->failure_context = checker;
}

static bool check_into(Checker *checker, Scene *scene, CheckRequest *request) {
    checker->request = request;
    checker->diagnostics = request->diagnostics;
    checker->errors_before = diagnostics_total(request->diagnostics, SEVERITY_ERROR);
    checker->scene = scene;
    checker->scene_arena = checker->symbols.arena = &scene->arena;
    checker->constants = (Eval){
        .scene = scene,
        .arena = &scene->arena,
        .diagnostics = request->diagnostics,
        .operation_limit = LIMIT_EXPANSION_OPERATIONS,
        .over_limit = "expanding the scene passes the limit of 50 million operations, loop passes and steps"};
    guard_arena(checker, &scene->arena);
    guard_arena(checker, &checker->work);
    if (setjmp(checker->abandon)) {
        return false;
    }
    run_phases(checker);
    return !checker_has_failed(checker);
}

Scene *check_scene(CheckRequest *request) {
    Checker *checker = calloc(1, sizeof *checker);
    Scene *scene = calloc(1, sizeof *scene);
    if (!checker || !scene || !(scene->fonts = fonts_create())) {
        report_no_memory(request->diagnostics);
        free(checker);
        free(scene);
        return NULL;
    }
    size_t first = diagnostics_count(request->diagnostics);
    bool checked = check_into(checker, scene, request);
    diagnostics_sort(request->diagnostics, first);
    scene->arena.on_failure = NULL;
    arena_free(&checker->work);
    buffer_free(&checker->term_stack);
    buffer_free(&checker->file_bytes);
    buffer_free(&checker->text);
    free(checker);
    if (!checked) {
        scene_free(scene);
        return NULL;
    }
    return scene;
}
