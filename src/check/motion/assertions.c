/* `assert`. */
#include "base/number.h"
#include "check/expand/library.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/motion/motion.h"

#include <stdlib.h>

static bool is_comparison(const AstExpr *ast) {
    return ast->kind == AST_CHAIN && ast->chain.links[0].op >= OP_EQUAL &&
           ast->chain.links[0].op <= OP_GREATER_EQUAL;
}

/* Each side of an `and` is an assertion of its own, so that a failure shows the values that matter. */
static void add_assertions(Checker *checker, const AstExpr *ast, Assertion assertion) {
    while (ast->kind == AST_BRACKETS) {
        ast = ast->operand;
    }
    if (ast->kind == AST_CHAIN && ast->chain.links[0].op == OP_AND) {
        add_assertions(checker, ast->chain.first, assertion);
        checker->context.guarded = true;
        for (size_t i = 0; i < ast->chain.count; i++) {
            add_assertions(checker, ast->chain.links[i].operand, assertion);
        }
        return;
    }
    Term condition;
    if (is_comparison(ast)) {
        Property room;
        Term left = term_share(checker, check_expr(checker, ast->chain.first, NULL));
        Term right =
            term_share(checker, check_expr(checker, ast->chain.links[0].operand, want_opposite(left, &room)));
        condition = term_compare(checker, ast->chain.links[0].op, left, right, ast->span);
        assertion.left = term_expr(checker, left);
        assertion.right = term_expr(checker, right);
    } else {
        condition = term_convert_kind(checker, check_expr(checker, ast, NULL), TYPE_BOOL, "what is asserted");
    }
    assertion.condition = term_expr(checker, condition);
    assertion.span = ast->span;
    assertion.order = checker->scene->assertions.count;
    ARENA_PUSH(checker->scene_arena, checker->scene->assertions, assertion);
}

static const char *describe_passes(Checker *checker) {
    const char *text = "";
    int listed = 0;
    for (const Scope *scope = checker->context.scope; scope && listed < 3; scope = scope->from) {
        checker_charge(checker, 1, checker->at);
        if (scope->kind == SCOPE_PASS) {
            text = arena_format(checker->scene_arena, "%s %s pass %zu of the loop over `%s`", text,
                                listed++ ? "and" : "in", scope->pass + 1, scope->site.symbol->text.data)
                       .data;
        }
    }
    return text;
}

/* The standard library refuses an argument with `assert constant, "why"`. That is an error of the author's,
 * so it comes with the other errors, and in the library's own words. */
static bool refuse_for_library(Checker *checker, const AstItem *item) {
    if (!item->assertion.message || !library_holds(checker, item->span)) {
        return false;
    }
    Term holds = check_constant(checker, item->assertion.condition, TYPE_BOOL, "this argument");
    if (term_kind(holds) != TYPE_BOOL || holds.value.boolean) {
        return true;
    }
    Term message = check_constant(checker, item->assertion.message, TYPE_STRING, "a refusal's message");
    if (term_kind(message) == TYPE_STRING) {
        checker_error(checker, item->span, "%.*s", STR_ARGS(message.value.string));
    }
    return true;
}

void assertions_check(Checker *checker) {
    const Context outer = checker->context;
    for (size_t i = 0; i < checker->assertions.count; i++) {
        const AstItem *item = checker->assertions.items[i].item;
        checker->context = checker->assertions.items[i].context;
        const Node *node = checker->context.self;
        checker->context.space = node->parent ? node->parent : node;
        checker->random_calls = 0;
        if (checker_info(checker, node)->is_still || refuse_for_library(checker, item)) {
            continue;
        }
        Assertion assertion = {.node = node, .pass = describe_passes(checker), .frame = EVERY_FRAME};
        if (item->assertion.time) {
            assertion.time =
                term_expr(checker, check_time(checker, item->assertion.time, "what follows `at`"));
        }
        if (item->assertion.message) {
            assertion.message = term_expr(checker, check_expr(checker, item->assertion.message, NULL));
        }
        add_assertions(checker, item->assertion.condition, assertion);
    }
    checker->context = outer;
}

static int compare_assertions(const void *first, const void *second) {
    const Assertion *a = first;
    const Assertion *b = second;
    return event_order((double)a->frame, a->order, (double)b->frame, b->order);
}

static void schedule(Checker *checker, Assertion *assertion) {
    const SceneInfo *info = &checker->scene->info;
    const Node *node = assertion->node;
    double time =
        assertion->time ? clock_to_scene(node->clock, assertion->time->value.number) : fmax(node->begin, 0);
    double frame = number_frame_ceil(time, info->fps);
    bool in_scene = !number_less(time, 0) && frame < (double)info->frame_count;
    if (assertion->time && in_scene) {
        assertion->frame = (int64_t)frame;
    } else if (assertion->time || !in_scene || !number_less(frame / info->fps, node->finish)) {
        char last[NUMBER_TEXT_SIZE];
        Diagnostic *error = checker_error(checker, assertion->time ? assertion->time->span : assertion->span,
                                          "this assertion names no frame%s",
                                          assertion->time ? "" : ", as its node is in none");
        diagnostic_hint(error, "the last frame is %lld, at %ss", (long long)info->frame_count - 1,
                        number_text((double)(info->frame_count - 1) / info->fps, last));
    }
}

void assertions_schedule(Checker *checker) {
    Scene *scene = checker->scene;
    for (size_t i = 0; i < scene->assertions.count; i++) {
        schedule(checker, &scene->assertions.items[i]);
    }
    if (scene->assertions.count > 0) {
        qsort(scene->assertions.items, scene->assertions.count, sizeof(Assertion), compare_assertions);
    }
}
