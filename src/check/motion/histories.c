/* `glide` and `ago`. */
#include "base/number.h"
#include "check/expr/convert.h"
#include "check/expr/expr.h"
#include "check/motion/motion.h"

Sampled *sampled_create(Checker *checker, Span span) {
    return arena_copy(checker->scene_arena, &(Sampled){.node = checker->context.clock, .span = span},
                      sizeof(Sampled));
}

void sampled_add(Checker *checker, Sampled *sampled, Term term) {
    sampled->expr = term_expr(checker, term);
    sampled->index = (uint32_t)checker->scene->sampled.count;
    ARENA_PUSH(checker->scene_arena, checker->scene->sampled, sampled);
}

/* Words and strings become what they stand for first, because only that can blend. */
static Term check_followed(Checker *checker, const AstExpr *ast, const Property *want) {
    Term term = check_expr(checker, ast, want);
    return term_share(checker, term_for_blending(checker, term, want));
}

static Term check_window(Checker *checker, const AstExpr *ast, const char *what) {
    bool guarded = checker->context.guarded;
    checker->context.guarded = false;
    Term time = check_as(
        checker, ast,
        &(Property){what, TYPE_NUMBER, .is_time = true, .constant = true, .validate = validate_not_negative});
    checker->context.guarded = guarded;
    return time;
}

/* A constant has no other past, so it stays a constant. Nor has a value whose clock stands still. */
static Term read_history(Checker *checker, CallFunction *read, Term followed, Term window, Sampled *sampled) {
    if (term_failed(window)) {
        return TERM_ERROR;
    }
    if (!followed.expr || !number_less(0, window.value.number) ||
        checker_info(checker, sampled->node)->is_still) {
        return followed;
    }
    sampled->window = window.value.number;
    sampled_add(checker, sampled, followed);
    return term_call(checker, read, sampled, followed.expr->type, &followed, 1, sampled->span);
}

Term check_glide(Checker *checker, AstExpr *const *args, Span span) {
    Term followed = check_followed(checker, args[0], checker->wanted);
    Term window = check_window(checker, args[1], "the time of `glide`");
    Term easing = args[2] ? check_constant(checker, args[2], TYPE_EASING, "the easing of `glide`")
                          : term_constant((Value){TYPE_EASING, .easing = easing_default()}, span);
    if (term_failed(followed) || term_failed(easing) || !require_blending(checker, followed, "glide")) {
        return TERM_ERROR;
    }
    Sampled *sampled = sampled_create(checker, span);
    sampled->easing = easing.value.easing;
    return read_history(checker, read_glide, followed, window, sampled);
}

Term check_ago(Checker *checker, AstExpr *const *args, Span span) {
    Term followed = check_followed(checker, args[0], checker->wanted);
    Term window = check_window(checker, args[1], "the time of `ago`");
    Sampled *sampled = sampled_create(checker, span);
    sampled->before_start = true;
    return read_history(checker, read_ago, followed, window, sampled);
}

void histories_check_windows(Checker *checker) {
    const Scene *scene = checker->scene;
    for (size_t i = 0; i < scene->sampled.count; i++) {
        const Sampled *sampled = scene->sampled.items[i];
        if (number_frame_ceil(sampled_window(sampled), scene->info.fps) > LIMIT_HISTORY_FRAMES) {
            char seconds[NUMBER_TEXT_SIZE];
            Diagnostic *error = checker_error(
                checker, sampled->span,
                "this looks back over %ss of the scene, which passes the limit of 100,000 frames",
                number_text(sampled_window(sampled), seconds));
            diagnostic_hint(error, "give it a shorter time; a small `time_scale` makes it longer");
        }
    }
}
