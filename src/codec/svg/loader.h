/* What reading one SVG file shares: its memory, its limits, and its warnings. */
#ifndef ANIM_CODEC_SVG_LOADER_H
#define ANIM_CODEC_SVG_LOADER_H

#include "base/limits.h"
#include "base/symbol.h"
#include "codec/image_reader.h"
#include "codec/svg/node.h"
#include "draw/glyph_path.h"

#include <setjmp.h>

#define SVG_LIMIT_ELEMENTS LIMIT_NODES /* in the file; again with each copy counted; and items to draw */
#define SVG_LIMIT_DEPTH LIMIT_NESTING  /* of elements, through `use` and the like too; and of layers */
#define SVG_LIMIT_WORK ((size_t)4 * LIMIT_EXPANSION_OPERATIONS)
#define SVG_LIMIT_BYTES (LIMIT_LIVE_BYTES / 4)      /* for each of: the tree, the shapes, the pictures */
#define SVG_LIMIT_POINTS (4 * LIMIT_FRAME_SEGMENTS) /* to draw, in view or not; dashes and stops too */
#define SVG_LIMIT_SIDE 1e7

typedef struct SvgGlyph SvgGlyph;

typedef struct {
    Svg *svg;      /* what lasts is in its arena */
    Arena scratch; /* the rest. Neither returns NULL: they leave by `escape`. */
    Symbols names;
    Symbols warned; /* the messages so far */
    Files *files;
    Diagnostics *diagnostics;
    Cancel cancel;
    jmp_buf *escape;
    Span place; /* of the element being read, for errors */
    size_t next_poll, elements, visits, picture_bytes;
    int depth;

    /* These are freed at the end, so that leaving early leaks nothing. */
    Buffer buffer;    /* for one step's use */
    Arena step_arena; /* for one filter or outline after another */
    ImageReader *reader;
    Fonts *fonts;
    GlyphTracer tracer;

    Symbols glyph_keys;
    ARENA_LIST(const SvgGlyph *) glyphs; /* by a key's number */
} SvgLoader;

/* Leaves by `escape`, with the error already reported or the work cancelled. */
_Noreturn void svg_escape(SvgLoader *loader);
_Noreturn void svg_fail_memory(SvgLoader *loader);
/* An error at `place`. The hint may be NULL. */
_Noreturn void svg_fail(SvgLoader *loader, const char *hint, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The `on_failure` of both arenas. */
void svg_arena_failed(void *loader, bool over_limit);

/* Counts operations, and leaves if there are too many or the work is cancelled. */
void svg_charge(SvgLoader *loader, size_t operations);

/* Each message is given once. The result is for diagnostic_hint. */
Diagnostic *svg_report(SvgLoader *loader, Severity severity, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define svg_warn(loader, span, ...) svg_report(loader, SEVERITY_WARNING, span, __VA_ARGS__)

/* The start of a text from the file, short enough for a message. */
Str svg_excerpt(Str text);

#endif
