/* Source text and places in it. */
#ifndef ANIM_BASE_SOURCE_H
#define ANIM_BASE_SOURCE_H

#include "base/arena.h"

typedef struct {
    const char *name; /* as shown in diagnostics */
    Str text;         /* valid UTF-8 without a BOM, lines parted by "\n", followed by a NUL */
} Source;

/* Bytes start…end of a source. A zeroed Span is nowhere. */
typedef struct {
    const Source *source;
    uint32_t start, end;
} Span;

typedef struct Diagnostics Diagnostics;

/* Copies a file's bytes into the arena as a Source, undoing a BOM, its encoding, CRLF and CR.
 * Reports where the bytes are not text, and returns NULL. */
const Source *source_decode(Arena *arena, const char *name, Str bytes, Diagnostics *diagnostics);

static inline Span span_join(Span first, Span last) {
    return (Span){first.source, first.start, last.end};
}

static inline Str span_text(Span span) {
    return span.source ? (Str){span.source->text.data + span.start, span.end - span.start} : str_from("");
}

#endif
