/* Errors, warnings and notes as values. They copy what they show, so they outlive their sources. */
#ifndef ANIM_BASE_DIAGNOSTICS_H
#define ANIM_BASE_DIAGNOSTICS_H

#include "base/buffer.h"
#include "base/source.h"

typedef enum {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE
} Severity;

typedef struct {
    const char *file;            /* NULL for none */
    int line, column;            /* from 1, columns in characters; 0 for the file as a whole */
    int end_line, end_column;    /* just past the end */
    const char *excerpt;         /* the line, or a window on a long one; NULL for none */
    size_t mark_start, mark_end; /* the bytes of `excerpt` to underline */
} Place;

/* A further line under a diagnostic: a hint, or with a place, a step of the trail that led there. */
typedef struct Remark {
    const char *text;
    Place place;
    struct Remark *next;
} Remark;

typedef struct {
    Severity severity;
    const char *message;
    Place place;
    Remark *remarks;
} Diagnostic;

Diagnostics *diagnostics_create(void);
void diagnostics_free(Diagnostics *diagnostics);
void diagnostics_clear(Diagnostics *diagnostics);

/* Reporting is safe from any thread. It returns the diagnostic so that remarks can follow, or NULL when it
 * was dropped: as a repeat (an error at the same span; else the same text at the same place), past a cap, or
 * for lack of memory. A dropped error still counts as a failure. */
Diagnostic *report(Diagnostics *diagnostics, Severity severity, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
Diagnostic *vreport(Diagnostics *diagnostics, Severity severity, Span span, const char *format,
                    va_list arguments) __attribute__((format(printf, 4, 0)));
/* About a whole file, or with a NULL `file`, about nothing in particular. */
Diagnostic *report_file(Diagnostics *diagnostics, Severity severity, const char *file, const char *format,
                        ...) __attribute__((format(printf, 4, 5)));
/* Needs no memory itself. Returns false, for `return report_no_memory(…)`. */
bool report_no_memory(Diagnostics *diagnostics);

/* Both accept NULL. */
void diagnostic_hint(Diagnostic *diagnostic, const char *format, ...) __attribute__((format(printf, 2, 3)));
void diagnostic_trail(Diagnostic *diagnostic, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

size_t diagnostics_count(const Diagnostics *diagnostics);
const Diagnostic *diagnostics_at(const Diagnostics *diagnostics, size_t index);
/* How many were reported with this severity, dropped ones included. */
size_t diagnostics_total(const Diagnostics *diagnostics, Severity severity);
/* Whether "out of memory" is among them, or any of them or of their remarks was dropped for that reason. */
bool diagnostics_ran_out(const Diagnostics *diagnostics);
/* Orders those from `first` on by file (as first seen), line and column. */
void diagnostics_sort(Diagnostics *diagnostics, size_t first);

/* Append whole lines. Control characters in any part come out as visible escapes. */
void diagnostic_write_text(const Diagnostic *diagnostic, bool colored, Buffer *out);
void diagnostic_write_json(const Diagnostic *diagnostic, Buffer *out);

#endif
