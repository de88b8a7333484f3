/* The built-in functions that make easings. */
#include "base/number.h"
#include "scene/builtins/groups.h"

static Value easing_value(const Call *call, Easing easing) {
    return (Value){.kind = TYPE_EASING, .easing = arena_copy(call->arena, &easing, sizeof easing)};
}

static double fraction_argument(const Call *call, size_t index, const char *what) {
    double value = call->args[index].number;
    if (number_less(value, 0) || number_less(1, value)) {
        char text[NUMBER_TEXT_SIZE];
        call_fail(call, "%s must be from 0 to 1, but is %s", what, number_text(value, text));
    }
    return number_clamp(value, 0, 1);
}

static Value call_cubic_bezier(const Call *call) {
    double x1 = fraction_argument(call, 0, "`x1` of a `cubic_bezier`");
    double x2 = fraction_argument(call, 2, "`x2` of a `cubic_bezier`");
    return easing_value(call, easing_cubic_bezier(x1, call->args[1].number, x2, call->args[3].number));
}

static Value call_steps(const Call *call) {
    double count = call->args[0].number;
    if (!number_is_whole(count) || number_less(count, 1)) {
        char text[NUMBER_TEXT_SIZE];
        call_fail(call, "`steps` needs a whole number of at least 1, but got %s", number_text(count, text));
    }
    return easing_value(call, easing_steps(number_round(count)));
}

static Value call_spring(const Call *call) {
    return easing_value(call, easing_spring(fraction_argument(call, 0, "the bounciness of a `spring`")));
}

const Builtin easing_builtins[] = {
    {"cubic_bezier", "nnnn>e", .function = call_cubic_bezier, .usage = "cubic_bezier(x1, y1, x2, y2)",
     .doc = "An easing like `cubic-bezier()` in CSS. `x1` and `x2` must be from 0 to 1."},
    {"steps", "n>e", .function = call_steps, .usage = "steps(n)",
     .doc = "An easing of `n` equal jumps, each at the end of its interval."},
    {"spring", "n>e", .function = call_spring, .usage = "spring(bounciness)",
     .doc = "An easing that overshoots and settles, like a spring. With a bounciness of 0 it never "
            "overshoots, and with 1 it swings four times."},
    {0},
};
