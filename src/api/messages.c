/* Diagnostics as callers see them. */
#include "api/context.h"
#include "base/utf8.h"

_Static_assert((int)ANIM_ERROR == SEVERITY_ERROR && (int)ANIM_WARNING == SEVERITY_WARNING &&
                   (int)ANIM_NOTE == SEVERITY_NOTE,
               "severities convert by a cast");

size_t anim_diagnostic_count(const AnimContext *context) {
    return diagnostics_count(context->diagnostics);
}

void anim_diagnostics_clear(AnimContext *context) {
    diagnostics_clear(context->diagnostics);
}

AnimSeverity anim_diagnostic_severity(const AnimContext *context, size_t index) {
    return (AnimSeverity)diagnostics_at(context->diagnostics, index)->severity;
}

const char *anim_diagnostic_message(const AnimContext *context, size_t index) {
    return diagnostics_at(context->diagnostics, index)->message;
}

const char *anim_diagnostic_file(const AnimContext *context, size_t index) {
    return diagnostics_at(context->diagnostics, index)->place.file;
}

int anim_diagnostic_line(const AnimContext *context, size_t index) {
    return diagnostics_at(context->diagnostics, index)->place.line;
}

int anim_diagnostic_column(const AnimContext *context, size_t index) {
    return diagnostics_at(context->diagnostics, index)->place.column;
}

const char *anim_diagnostic_format(AnimContext *context, size_t index, AnimStyle style) {
    return context_format_diagnostic(context, index, style, NULL);
}

const char *context_format_diagnostic(AnimContext *context, size_t index, AnimStyle style, const char *hint) {
    Diagnostic diagnostic = *diagnostics_at(context->diagnostics, index);
    Remark remark = {.text = hint, .next = diagnostic.remarks};
    if (hint) {
        diagnostic.remarks = &remark;
    }
    buffer_clear(&context->text);
    if (style == ANIM_STYLE_JSON) {
        diagnostic_write_json(&diagnostic, &context->text);
    } else {
        diagnostic_write_text(&diagnostic, style == ANIM_STYLE_COLOR, &context->text);
    }
    const char *text = buffer_text(&context->text);
    if (!context->text.failed) {
        return text;
    }
    return style == ANIM_STYLE_JSON ? "{\"severity\":\"error\",\"message\":\"out of memory\"}\n"
                                    : "error: out of memory\n";
}

void anim_report(AnimContext *context, AnimSeverity severity, const char *message, const char *hint) {
    Diagnostic *diagnostic = report_file(context->diagnostics, (Severity)severity, NULL, "%s", message);
    if (hint) {
        diagnostic_hint(diagnostic, "%s", hint);
    }
}

const char *anim_nearest_name(const char *typed, const char *const *names, size_t count) {
    Suggestion suggestion = {.typed = str_from(typed)};
    for (size_t i = 0; i < count; i++) {
        suggestion_offer(&suggestion, str_from(names[i]));
    }
    return suggestion.best.data;
}

const char *anim_printable(AnimContext *context, const char *text) {
    buffer_clear(&context->text);
    utf8_append_printable(&context->text, str_from(text));
    return buffer_text(&context->text);
}
