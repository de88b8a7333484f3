#include "codec/svg/loader.h"

#include <stdio.h>

#define WORK_BETWEEN_POLLS 100000
#define MOST_MESSAGES 50
#define MESSAGE_SIZE 512
#define EXCERPT_BYTES 60

void svg_escape(SvgLoader *loader) {
    longjmp(*loader->escape, 1);
}

void svg_fail_memory(SvgLoader *loader) {
    report_no_memory(loader->diagnostics);
    svg_escape(loader);
}

void svg_fail(SvgLoader *loader, const char *hint, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *error = vreport(loader->diagnostics, SEVERITY_ERROR, loader->place, format, arguments);
    va_end(arguments);
    if (hint) {
        diagnostic_hint(error, "%s", hint);
    }
    svg_escape(loader);
}

#define SIMPLIFY_HINT "simplify the drawing, or export it as a PNG"

void svg_arena_failed(void *loader, bool over_limit) {
    if (!over_limit) {
        svg_fail_memory(loader);
    }
    svg_fail(loader, SIMPLIFY_HINT, "this SVG needs more than %zu MiB of memory", SVG_LIMIT_BYTES >> 20);
}

void svg_charge(SvgLoader *loader, size_t operations) {
    size_t work = loader->svg->load_work += operations;
    if (work > SVG_LIMIT_WORK) {
        svg_fail(loader, SIMPLIFY_HINT, "reading this SVG takes more than %zu operations", SVG_LIMIT_WORK);
    }
    if (work >= loader->next_poll) {
        loader->next_poll = work + WORK_BETWEEN_POLLS;
        if (cancel_requested(loader->cancel)) {
            svg_escape(loader);
        }
    }
}

Diagnostic *svg_report(SvgLoader *loader, Severity severity, Span span, const char *format, ...) {
    size_t count = loader->warned.count;
    if (count > MOST_MESSAGES) {
        return NULL;
    }
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    svg_charge(loader, (size_t)length);
    symbol_intern(&loader->warned, str_from(message));
    if (loader->warned.count == count) {
        return NULL;
    }
    if (count == MOST_MESSAGES) {
        report(loader->diagnostics, SEVERITY_WARNING, span, "this SVG has more faults than are listed");
        return NULL;
    }
    return report(loader->diagnostics, severity, span, "%s", message);
}

Str svg_excerpt(Str text) {
    size_t length = text.length < EXCERPT_BYTES ? text.length : EXCERPT_BYTES;
    while (length > 0 && length < text.length && (text.data[length] & 0xc0) == 0x80) {
        length--;
    }
    return (Str){text.data ? text.data : "", length};
}
