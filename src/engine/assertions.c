#include "engine/assertions.h"

/* A description, in the present moment's arena. */
static const char *describe(Engine *engine, const Expr *expr) {
    Value value = eval_value(&engine->eval, expr);
    buffer_clear(&engine->text);
    value_describe(value, &engine->text);
    return arena_str(engine->eval.arena, buffer_str(&engine->text)).data;
}

static void check(Engine *engine, const Assertion *assertion) {
    Eval *eval = &engine->eval;
    if (eval_value(eval, assertion->condition).boolean) {
        return;
    }
    Str message = assertion->message ? eval_value(eval, assertion->message).string : str_from("");
    const char *values =
        assertion->left ? arena_format(eval->arena, " (left is %s, right is %s)",
                                       describe(engine, assertion->left), describe(engine, assertion->right))
                              .data
                        : "";
    eval_fail(eval, assertion->span, "assertion failed%s%s%.*s%s", assertion->pass,
              message.length ? ": " : "", STR_ARGS(message), values);
}

void assertions_run(Engine *engine, int64_t frame) {
    const Assertion *all = engine->scene->assertions.items;
    size_t count =
        !engine->rehearses && frame < engine->scene->info.frame_count ? engine->scene->assertions.count : 0;
    size_t general = 0;
    for (; general < count && all[general].frame == EVERY_FRAME; general++) {
        if (node_exists(&engine->eval, all[general].node)) {
            check(engine, &all[general]);
        }
    }
    size_t *next = &engine->next_assertion;
    for (*next = *next > general ? *next : general; *next < count && all[*next].frame == frame; ++*next) {
        check(engine, &all[*next]);
    }
}
