/* Fonts, an arena and diagnostics for one test of text. */
#ifndef ANIM_TESTS_TEXT_FIXTURE_H
#define ANIM_TESTS_TEXT_FIXTURE_H

#include "text/layout.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct {
    Fonts *fonts;
    const Font *font; /* sans */
    Arena arena;
    Diagnostics *diagnostics;
    TextRequest request; /* `font` at 16 units; change any field */
} TextFixture;

int text_fixture_setup(void **state);
int text_fixture_teardown(void **state);
#define TEXT_TEST(test) cmocka_unit_test_setup_teardown(test, text_fixture_setup, text_fixture_teardown)

const TextLayout *text_fixture_spans(TextFixture *fixture, const TextSpan *spans, size_t count);
const TextLayout *text_fixture_plain(TextFixture *fixture, const char *text);
/* Checks that there is one diagnostic and that it holds `part`, then forgets it. */
void text_fixture_expect(TextFixture *fixture, Severity severity, const char *part);

#endif
