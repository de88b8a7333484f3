#include "text_fixture.h"

#include <stdlib.h>

int text_fixture_setup(void **state) {
    TextFixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture) {
        return -1;
    }
    *state = fixture;
    fixture->fonts = fonts_create();
    fixture->diagnostics = diagnostics_create();
    if (!fixture->fonts || !fixture->diagnostics) {
        return -1;
    }
    fixture->font = fonts_builtin(fixture->fonts, FONT_SANS);
    fixture->request = (TextRequest){.fonts = &fixture->font, .font_count = 1, .font_size = 16};
    return 0;
}

int text_fixture_teardown(void **state) {
    TextFixture *fixture = *state;
    fonts_free(fixture->fonts);
    diagnostics_free(fixture->diagnostics);
    arena_free(&fixture->arena);
    free(fixture);
    return 0;
}

const TextLayout *text_fixture_spans(TextFixture *fixture, const TextSpan *spans, size_t count) {
    TextRequest request = fixture->request;
    request.spans = spans;
    request.span_count = count;
    const TextLayout *layout = text_layout(fixture->fonts, &request, &fixture->arena, fixture->diagnostics);
    assert_non_null(layout);
    return layout;
}

const TextLayout *text_fixture_plain(TextFixture *fixture, const char *text) {
    return text_fixture_spans(fixture, &(TextSpan){.text = str_from(text)}, 1);
}

void text_fixture_expect(TextFixture *fixture, Severity severity, const char *part) {
    assert_int_equal(diagnostics_count(fixture->diagnostics), 1);
    const Diagnostic *diagnostic = diagnostics_at(fixture->diagnostics, 0);
    assert_int_equal(diagnostic->severity, severity);
    if (!strstr(diagnostic->message, part)) {
        fail_msg("\"%s\" lacks \"%s\"", diagnostic->message, part);
    }
    diagnostics_clear(fixture->diagnostics);
}
