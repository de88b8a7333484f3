/* Text shaped and broken into lines, for pixels or for a grid. */
#ifndef ANIM_TEXT_LAYOUT_H
#define ANIM_TEXT_LAYOUT_H

#include "base/color.h"
#include "base/diagnostics.h"
#include "base/geometry.h"
#include "text/font.h"

/* A new member of this or of TextRequest must join the key in layout_cache.c. */
typedef struct {
    Str text; /* may hold line breaks and tabs */
    bool bold;
    bool has_fill; /* else the node's paint is used */
    Pixel fill;
    Pixel background; /* 0 for none */
    bool italic, underline;
    bool has_size; /* else the request's `font_size` is used */
    double font_size;
    double weight;            /* 1…1000, as in CSS; 0 if none is asked for. `bold` raises it to 700. */
    const Font *const *fonts; /* tried before the request's; there may be none */
    size_t font_count;
} TextSpan;

/* An OpenType feature. */
typedef struct {
    uint32_t tag;
    uint32_t value; /* 0 is off, 1 is on, and more picks an alternate */
} TextFeature;

/* Reads "tnum", "-liga" or "cv01=2". Returns what is wrong with it, or NULL. */
const char *text_feature_parse(Str text, TextFeature *feature);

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
    double font_size;      /* the em, in units; 0 or more */
    double line_height;    /* as a multiple of font_size; 0 for the first font's own */
    double wrap;           /* the widest line, in units or cells; 0 for no wrapping */
    TextAlign align;       /* of the lines within the box */
    double letter_spacing; /* units after each letter; unless it is 0, optional ligatures are off */
    const TextFeature *features;
    size_t feature_count;
    bool separate_letters; /* optional ligatures are off, whatever `features` says */
    bool left_to_right;    /* else each paragraph runs as its first letter does */
    int tab_spaces;        /* from one tab stop to the next; 0 for 8 */
    bool indexed;          /* keep where each character lies, for the functions on ranges */
    bool on_grid;
    Span origin, features_origin; /* where warnings point */
} TextRequest;

/* Immutable, and wholly within the arena that it was made in, apart from its fonts. */
typedef struct TextLayout TextLayout;

/* Warns of each missing glyph, naming the character. NULL without memory.
 * The arena's `on_failure` may leave at any allocation, so all other memory belongs to `fonts`. */
const TextLayout *text_layout(Fonts *fonts, const TextRequest *request, Arena *arena,
                              Diagnostics *diagnostics);
/* The same, but quick for a request that keeps coming back, whose warnings are then not repeated. */
const TextLayout *text_layout_cached(Fonts *fonts, const TextRequest *request, Arena *arena,
                                     Diagnostics *diagnostics);
/* Lets that cache forget what has fallen out of use. */
void text_next_frame(Fonts *fonts);
/* The widest line's advance, trailing spaces included, by the height of the lines; on a grid, in cells. */
Vec2 text_layout_size(const TextLayout *layout);
/* How far the first line's baseline is below the top. */
double text_layout_baseline(const TextLayout *layout);
bool text_layout_equal(const TextLayout *a, const TextLayout *b);

/* Ranges of an `indexed` layout. Offsets count the bytes of all its spans, one after another, and a range
 * holds the graphemes that start in it. The time taken follows the range's length. */

/* The box around the graphemes, each its advance by its line's height. For a range that shows none, a box
 * without width at the place where it starts. */
Box text_layout_range_box(const TextLayout *layout, size_t start, size_t end);
/* Only the range's glyphs, backgrounds and underlines, or its cells, where they lie. Without `own_fills`, all
 * take the item's paint. The result has the whole's size, and no index. NULL without memory. */
const TextLayout *text_layout_slice(const TextLayout *layout, size_t start, size_t end, bool own_fills,
                                    Arena *arena);
/* The same with only its underlines, or else only its backgrounds. For pixels. */
const TextLayout *text_layout_slice_boxes(const TextLayout *layout, size_t start, size_t end, bool own_fills,
                                          bool underlines, Arena *arena);

#endif
