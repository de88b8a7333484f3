#include "base/diagnostics.h"

#include "base/symbol.h"
#include "platform/thread.h"

#include <stdio.h>
#include <stdlib.h>

#define SEVERITY_COUNT 3
/* Per severity. Only stored diagnostics look for their line, so this also bounds that work. */
#define STORED_LIMIT 100
/* Past this many different reports, repeats of the later ones are counted as new. */
#define REMEMBERED_LIMIT 100000
#define MESSAGE_SIZE 4096
#define FINGERPRINT_BYTES 64

typedef struct {
    Diagnostic diagnostic; /* first, so that a remark can find the rest */
    Diagnostics *owner;
    size_t file_rank;
} Entry;

typedef struct {
    size_t total, stored, omitted;
    Diagnostic summary; /* "and N more" */
    char summary_text[64];
} SeverityCount;

struct Diagnostics {
    Mutex lock;
    Arena arena;
    Symbols seen, files;
    Entry *entries[SEVERITY_COUNT * STORED_LIMIT];
    size_t count;
    SeverityCount counts[SEVERITY_COUNT];
    bool out_of_memory;
    bool lacks_something; /* a warning, a note or a remark was dropped for lack of memory */
};

static const Diagnostic no_memory = {.severity = SEVERITY_ERROR, .message = "out of memory"};

/* In characters: the most that an excerpt shows, and how much of that goes before the mark when it is cut. */
#define WINDOW_WIDTH 120
#define WINDOW_LEAD 40

static bool is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}

static int count_characters(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) {
        count += !is_continuation(*from);
    }
    return count;
}

static int count_newlines(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) {
        count += *from == '\n';
    }
    return count;
}

static const char *line_start(Str text, const char *at) {
    const char *newline = memory_find_last(text.data, '\n', (size_t)(at - text.data));
    return newline ? newline + 1 : text.data;
}

static const char *step_forward(const char *at, const char *limit, int characters) {
    for (; characters > 0 && at < limit; characters--) {
        do {
            at++;
        } while (at < limit && is_continuation(*at));
    }
    return at;
}

static bool copy_excerpt(Place *place, Str text, const char *start, const char *end, Arena *arena) {
    const char *first = line_start(text, start);
    const char *newline = memchr(start, '\n', (size_t)(text.data + text.length - start));
    const char *last = newline ? newline : text.data + text.length;
    const char *from = first, *to = step_forward(first, last, WINDOW_WIDTH);
    if (to < last && place->column > WINDOW_WIDTH - WINDOW_LEAD) {
        from = step_forward(first, start, place->column - 1 - WINDOW_LEAD);
        to = step_forward(from, last, WINDOW_WIDTH);
    }
    const char *cut_before = from > first ? "..." : "", *cut_after = to < last ? "..." : "";
    place->excerpt = arena_format(arena, "%s%.*s%s", cut_before, (int)(to - from), from, cut_after).data;
    place->mark_start = strlen(cut_before) + (size_t)(start - from);
    place->mark_end = strlen(cut_before) + (size_t)((end < to ? end : to) - from);
    return place->excerpt != NULL;
}

/* Copies what it needs into the arena. A span of nowhere gives a zeroed place. False without memory. */
static bool place_from_span(Place *place, Span span, Arena *arena) {
    *place = (Place){0};
    if (!span.source) {
        return true;
    }
    Str text = span.source->text;
    size_t first = span.start < text.length ? span.start : text.length;
    size_t last = span.end < text.length ? span.end : text.length;
    const char *start = text.data + first, *end = text.data + (last > first ? last : first);
    place->file = arena_str(arena, str_from(span.source->name ? span.source->name : "<input>")).data;
    place->line = 1 + count_newlines(text.data, start);
    place->column = 1 + count_characters(line_start(text, start), start);
    place->end_line = place->line + count_newlines(start, end);
    place->end_column = 1 + count_characters(line_start(text, end), end);
    return place->file && copy_excerpt(place, text, start, end, arena);
}

Diagnostics *diagnostics_create(void) {
    Diagnostics *diagnostics = calloc(1, sizeof *diagnostics);
    if (!diagnostics) {
        return NULL;
    }
    mutex_init(&diagnostics->lock);
    diagnostics_clear(diagnostics);
    return diagnostics;
}

void diagnostics_free(Diagnostics *diagnostics) {
    if (diagnostics) {
        mutex_destroy(&diagnostics->lock);
        arena_free(&diagnostics->arena);
        free(diagnostics);
    }
}

/* Readers lock too, so the lock is no part of the value that `const` protects. */
static void lock(const Diagnostics *diagnostics) {
    mutex_lock((Mutex *)&diagnostics->lock);
}

static void unlock(const Diagnostics *diagnostics) {
    mutex_unlock((Mutex *)&diagnostics->lock);
}

void diagnostics_clear(Diagnostics *diagnostics) {
    lock(diagnostics);
    arena_free(&diagnostics->arena);
    diagnostics->seen = diagnostics->files = (Symbols){.arena = &diagnostics->arena};
    diagnostics->count = 0;
    memset(diagnostics->counts, 0, sizeof diagnostics->counts);
    diagnostics->out_of_memory = diagnostics->lacks_something = false;
    unlock(diagnostics);
}

/* A message may quote a name or a string of any length, so a long one is cut between characters. */
__attribute__((format(printf, 2, 0))) static Str format_message(char out[MESSAGE_SIZE], const char *format,
                                                                va_list arguments) {
    out[0] = '\0';
    if (vsnprintf(out, MESSAGE_SIZE, format, arguments) >= MESSAGE_SIZE) {
        size_t end = MESSAGE_SIZE - sizeof "...";
        while (end > 0 && (out[end] & 0xc0) == 0x80) {
            end--;
        }
        memcpy(out + end, "...", sizeof "...");
    }
    return str_from(out);
}

/* Sources are told apart by name and content, since one may be freed and another take its address. */
static bool is_repeat(Diagnostics *diagnostics, Severity severity, Span span, const char *file, Str message) {
    Str text = span.source ? span.source->text : str_from("");
    size_t start = span.start < text.length ? span.start : text.length;
    Str sample = {text.data + start,
                  text.length - start < FINGERPRINT_BYTES ? text.length - start : FINGERPRINT_BYTES};
    uint64_t wording = severity == SEVERITY_ERROR && span.source ? 0 : str_hash(message);
    const uint64_t parts[] = {severity,
                              span.start,
                              span.end,
                              text.length,
                              str_hash(sample),
                              wording,
                              file ? str_hash(str_from(file)) : 0};
    Str key = {(const char *)parts, sizeof parts};
    if (symbol_find(&diagnostics->seen, key)) {
        return true;
    }
    if (diagnostics->seen.count < REMEMBERED_LIMIT) {
        symbol_intern(&diagnostics->seen, key); /* failing only lets a repeat through */
    }
    return false;
}

static void count_omitted(SeverityCount *counted, Severity severity) {
    static const char *const nouns[] = {"error", "warning", "note"};
    counted->omitted++;
    snprintf(counted->summary_text, sizeof counted->summary_text, "and %zu more %s%s", counted->omitted,
             nouns[severity], counted->omitted == 1 ? "" : "s");
    counted->summary = (Diagnostic){.severity = SEVERITY_NOTE, .message = counted->summary_text};
}

static Diagnostic *store(Diagnostics *diagnostics, Severity severity, Span span, const char *file,
                         Str message) {
    Entry *entry = ARENA_NEW(&diagnostics->arena, Entry);
    const char *text = arena_str(&diagnostics->arena, message).data;
    const Symbol *name = symbol_intern(&diagnostics->files, str_from(file ? file : ""));
    Place place;
    if (!entry || !text || !name || !place_from_span(&place, span, &diagnostics->arena)) {
        diagnostics->out_of_memory |= severity == SEVERITY_ERROR;
        diagnostics->lacks_something = true;
        return NULL;
    }
    if (file) {
        place.file = name->text.data;
    }
    *entry = (Entry){{severity, text, place, NULL}, diagnostics, name->id};
    diagnostics->entries[diagnostics->count++] = entry;
    diagnostics->counts[severity].stored++;
    return &entry->diagnostic;
}

static Diagnostic *add(Diagnostics *diagnostics, Severity severity, Span span, const char *file,
                       Str message) {
    Diagnostic *diagnostic = NULL;
    SeverityCount *counted = &diagnostics->counts[severity];
    lock(diagnostics);
    counted->total++;
    if (!is_repeat(diagnostics, severity, span, file, message)) {
        if (counted->stored < STORED_LIMIT) {
            diagnostic = store(diagnostics, severity, span, file, message);
        } else {
            count_omitted(counted, severity);
        }
    }
    unlock(diagnostics);
    return diagnostic;
}

/* A source that is only a name has no lines, so its span stands for the whole file. */
Diagnostic *vreport(Diagnostics *diagnostics, Severity severity, Span span, const char *format,
                    va_list arguments) {
    char message[MESSAGE_SIZE];
    const Source *source = span.source;
    return add(diagnostics, severity, source && source->text.data ? span : (Span){0},
               source ? source->name : NULL, format_message(message, format, arguments));
}

Diagnostic *report(Diagnostics *diagnostics, Severity severity, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = vreport(diagnostics, severity, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

Diagnostic *report_file(Diagnostics *diagnostics, Severity severity, const char *file, const char *format,
                        ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic =
        add(diagnostics, severity, (Span){0}, file, format_message(message, format, arguments));
    va_end(arguments);
    return diagnostic;
}

bool report_no_memory(Diagnostics *diagnostics) {
    lock(diagnostics);
    diagnostics->out_of_memory = true;
    diagnostics->counts[SEVERITY_ERROR].total++;
    unlock(diagnostics);
    return false;
}

/* Without memory the remark is left out; the diagnostic stands on its own. */
__attribute__((format(printf, 3, 0))) static void add_remark(Diagnostic *diagnostic, Span span,
                                                             const char *format, va_list arguments) {
    if (!diagnostic) {
        return;
    }
    Diagnostics *owner = ((Entry *)diagnostic)->owner;
    char message[MESSAGE_SIZE];
    lock(owner);
    Remark *remark = ARENA_NEW(&owner->arena, Remark);
    const char *text = arena_str(&owner->arena, format_message(message, format, arguments)).data;
    if (remark && text && place_from_span(&remark->place, span, &owner->arena)) {
        Remark **last = &diagnostic->remarks;
        while (*last) {
            last = &(*last)->next;
        }
        remark->text = text;
        *last = remark;
    } else {
        owner->lacks_something = true;
    }
    unlock(owner);
}

void diagnostic_hint(Diagnostic *diagnostic, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_remark(diagnostic, (Span){0}, format, arguments);
    va_end(arguments);
}

void diagnostic_trail(Diagnostic *diagnostic, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_remark(diagnostic, span, format, arguments);
    va_end(arguments);
}

/* What follows the stored diagnostics. Returns how many. */
static size_t list_closing(const Diagnostics *diagnostics, const Diagnostic *closing[SEVERITY_COUNT + 1]) {
    size_t count = 0;
    if (diagnostics->out_of_memory) {
        closing[count++] = &no_memory;
    }
    for (size_t i = 0; i < SEVERITY_COUNT; i++) {
        if (diagnostics->counts[i].omitted) {
            closing[count++] = &diagnostics->counts[i].summary;
        }
    }
    return count;
}

size_t diagnostics_count(const Diagnostics *diagnostics) {
    const Diagnostic *closing[SEVERITY_COUNT + 1];
    lock(diagnostics);
    size_t count = diagnostics->count + list_closing(diagnostics, closing);
    unlock(diagnostics);
    return count;
}

const Diagnostic *diagnostics_at(const Diagnostics *diagnostics, size_t index) {
    const Diagnostic *closing[SEVERITY_COUNT + 1], *found = NULL;
    lock(diagnostics);
    if (index < diagnostics->count) {
        found = &diagnostics->entries[index]->diagnostic;
    } else if (index - diagnostics->count < list_closing(diagnostics, closing)) {
        found = closing[index - diagnostics->count];
    }
    unlock(diagnostics);
    return found;
}

size_t diagnostics_total(const Diagnostics *diagnostics, Severity severity) {
    lock(diagnostics);
    size_t total = diagnostics->counts[severity].total;
    unlock(diagnostics);
    return total;
}

bool diagnostics_ran_out(const Diagnostics *diagnostics) {
    lock(diagnostics);
    bool ran_out = diagnostics->out_of_memory || diagnostics->lacks_something;
    for (size_t i = 0; i < diagnostics->count && !ran_out; i++) { /* the checker gives it a place */
        ran_out = strcmp(diagnostics->entries[i]->diagnostic.message, no_memory.message) == 0;
    }
    unlock(diagnostics);
    return ran_out;
}

static bool comes_before(const Entry *a, const Entry *b) {
    const Place *first = &a->diagnostic.place, *second = &b->diagnostic.place;
    if (a->file_rank != b->file_rank) {
        return a->file_rank < b->file_rank;
    }
    return first->line != second->line ? first->line < second->line : first->column < second->column;
}

/* By insertion, which keeps the order of those at one place. */
void diagnostics_sort(Diagnostics *diagnostics, size_t first) {
    lock(diagnostics);
    for (size_t i = first; i < diagnostics->count; i++) {
        Entry *entry = diagnostics->entries[i];
        size_t slot = i;
        for (; slot > first && comes_before(entry, diagnostics->entries[slot - 1]); slot--) {
            diagnostics->entries[slot] = diagnostics->entries[slot - 1];
        }
        diagnostics->entries[slot] = entry;
    }
    unlock(diagnostics);
}
