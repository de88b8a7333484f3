/* cmocka, with a fixture whose state is a Reporting, and checks on what was reported. */
#ifndef ANIM_TESTS_DIAGNOSTIC_CHECKS_H
#define ANIM_TESTS_DIAGNOSTIC_CHECKS_H

#include "base/diagnostics.h"

#include <setjmp.h>

#include <cmocka.h>

typedef struct {
    Arena arena;
    Buffer text;
    Diagnostics *diagnostics;
} Reporting;

static inline int reporting_setup(void **state) {
    static Reporting reporting;
    reporting = (Reporting){.diagnostics = diagnostics_create()};
    *state = &reporting;
    return reporting.diagnostics == NULL;
}

static inline int reporting_teardown(void **state) {
    Reporting *reporting = *state;
    arena_free(&reporting->arena);
    buffer_free(&reporting->text);
    diagnostics_free(reporting->diagnostics);
    return 0;
}

#define REPORTING_TEST(test) cmocka_unit_test_setup_teardown(test, reporting_setup, reporting_teardown)

/* Everything reported since the last call, as plain text. */
static inline const char *reporting_take(Reporting *reporting) {
    buffer_clear(&reporting->text);
    for (size_t i = 0; i < diagnostics_count(reporting->diagnostics); i++) {
        diagnostic_write_text(diagnostics_at(reporting->diagnostics, i), false, &reporting->text);
    }
    diagnostics_clear(reporting->diagnostics);
    return buffer_text(&reporting->text);
}

static inline void assert_holds(const char *text, const char *part) {
    if (!strstr(text, part)) {
        fail_msg("expected \"%s\" in \"%s\"", part, text);
    }
}

#endif
