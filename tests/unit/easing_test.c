#include "base/number.h"
#include "scene/easing.h"
#include "support/diagnostic_checks.h"

static const Easing *named(const char *name) {
    const NamedEasing *entry = named_easings;
    while (entry->name && strcmp(entry->name, name) != 0) {
        entry++;
    }
    assert_non_null(entry->name);
    return &entry->easing;
}

static void assert_quarters(const Easing *easing, double first, double second, double third) {
    assert_float_equal(easing_apply(easing, 0.25), first, 1e-6);
    assert_float_equal(easing_apply(easing, 0.5), second, 1e-6);
    assert_float_equal(easing_apply(easing, 0.75), third, 1e-6);
}

static void every_easing_is_pinned_at_both_ends(void **state) {
    (void)state;
    size_t count = 0;
    for (const NamedEasing *entry = named_easings; entry->name; entry++, count++) {
        const Easing *easing = &entry->easing;
        assert_true(easing_apply(easing, -1) == 0 && easing_apply(easing, 0) == 0);
        assert_true(easing_apply(easing, 1) == 1 && easing_apply(easing, 2) == 1);
        assert_float_equal(easing_apply(easing, 1e-8), 0, 1e-3);
        assert_float_equal(easing_apply(easing, 1 - 1e-8), (easing != named("hold")), 1e-3);
    }
    assert_int_equal(count, 37);
}

static void curves_have_their_published_values(void **state) {
    (void)state;
    assert_quarters(easing_default(), 0.15625, 0.5, 0.84375);
    assert_quarters(named("ease"), 0.408511, 0.802403, 0.960459);
    assert_quarters(named("ease_in"), 0.093465, 0.315357, 0.621862);
    assert_quarters(named("ease_out"), 0.378138, 0.684643, 0.906535);
    assert_quarters(named("ease_in_out"), 0.129162, 0.5, 0.870838);
    assert_quarters(named("ease_in_sine"), 0.0761205, 0.2928932, 0.6173166);
    assert_quarters(named("ease_out_quad"), 0.4375000, 0.7500000, 0.9375000);
    assert_quarters(named("ease_in_out_cubic"), 0.0625000, 0.5000000, 0.9375000);
    assert_quarters(named("ease_in_quart"), 0.0039062, 0.0625000, 0.3164062);
    assert_quarters(named("ease_in_quint"), 0.0009766, 0.0312500, 0.2373047);
    assert_quarters(named("ease_in_expo"), 0.0055243, 0.0312500, 0.1767767);
    assert_quarters(named("ease_in_circ"), 0.0317542, 0.1339746, 0.3385622);
    assert_quarters(named("ease_in_back"), -0.0641366, -0.0876975, 0.1825903);
    assert_quarters(named("ease_in_out_back"), -0.0996818, 0.5000000, 1.0996818);
    assert_quarters(named("ease_in_elastic"), -0.0055243, -0.0156250, 0.0883883);
    assert_quarters(named("ease_in_out_elastic"), 0.0119694, 0.5000000, 0.9880306);
    assert_quarters(named("ease_out_bounce"), 0.4726562, 0.7656250, 0.9726562);
    Easing steps = easing_steps(22), upright = easing_cubic_bezier(1, 0, 0, 1);
    assert_true(easing_apply(&steps, 15.0 / 22) == 15.0 / 22);
    assert_float_equal(easing_apply(&upright, 0.5), 0.5, 1e-6);
}

static void the_spring_is_frozen(void **state) {
    (void)state;
    Easing lively = easing_spring(0.4), calm = easing_spring(0);
    assert_quarters(&lively, 1.1101387, 1.0091229, 0.9964768);
    for (int i = 0; i < 100; i++) {
        assert_true(easing_apply(&calm, i / 100.0) < easing_apply(&calm, (i + 1) / 100.0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(every_easing_is_pinned_at_both_ends),
        REPORTING_TEST(curves_have_their_published_values),
        REPORTING_TEST(the_spring_is_frozen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
