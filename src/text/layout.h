/* Text shaped and broken into lines, for pixels or for a grid. */
#ifndef ANIM_TEXT_LAYOUT_H
#define ANIM_TEXT_LAYOUT_H

#include "base/color.h"
#include "base/diagnostics.h"
#include "base/geometry.h"
#include "text/font.h"

typedef struct {
    Str text; /* may hold line breaks and tabs */
    bool bold;
    bool has_fill; /* else the node's paint is used */
    Pixel fill;
    Pixel background; /* 0 for none */
} TextSpan;

typedef enum {
    ALIGN_LEFT,
    ALIGN_CENTER,
    ALIGN_RIGHT
} TextAlign;

typedef struct {
    const TextSpan *spans;
    size_t span_count;
    const Font *const *fonts; /* at least one; tried in order for each character */
    size_t font_count;
    double font_size;   /* the em, in units; 0 or more */
    double line_height; /* as a multiple of font_size; 0 for the first font's own */
    double wrap;        /* the widest line, in units or cells; 0 for no wrapping */
    TextAlign align;    /* of the lines within the box */
    bool on_grid;
    Span origin; /* where warnings point */
} TextRequest;

/* Immutable, and wholly within the arena that it was made in, apart from its fonts. */
typedef struct TextLayout TextLayout;

/* Warns of each missing glyph, naming the character. NULL without memory.
 * The arena's `on_failure` may leave at any allocation, so all other memory belongs to `fonts`. */
const TextLayout *text_layout(Fonts *fonts, const TextRequest *request, Arena *arena,
                              Diagnostics *diagnostics);
/* The widest line's advance, trailing spaces included, by the height of the lines; on a grid, in cells. */
Vec2 text_layout_size(const TextLayout *layout);
bool text_layout_equal(const TextLayout *a, const TextLayout *b);

#endif
