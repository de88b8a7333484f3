/* The state of one text_layout call, which sets a paragraph at a time.
 * Lengths are in ems, or on a grid in cells, until the layout is finished. */
#ifndef ANIM_TEXT_SETTER_H
#define ANIM_TEXT_SETTER_H

#include "base/number.h"
#include "text/font_face.h"
#include "text/runs.h"

#include <utf8proc.h>

#define TAB_SPACES 8
#define SOFT_HYPHEN 0xad

typedef struct {
    FontFace *face;
    double advance; /* of the whole cluster, on its first character; set by measuring */
    uint32_t span;
    hb_script_t script;
    uint32_t offset, length; /* its bytes, among those of all the spans */
    uint32_t grapheme;       /* its place in the index, once its line is being set */
    Variation variation;
    int8_t level; /* odd runs right to left */
    bool starts_grapheme;
    bool starts_cluster; /* not inside a grapheme or a ligature; set by measuring */
    bool starts_item;    /* it must be shaped apart from what comes before */
} TextChar;

typedef struct {
    double width;
    size_t run_end, box_end, cell_end, grapheme_end; /* where its items end */
    double above, below;                             /* the units that its spans need beyond a plain line's */
    uint32_t start, end;                             /* its bytes */
} TextLine;

/* A face to try for a span's characters. */
typedef struct {
    FontFace *face;
    const Font *font;
    size_t family, place; /* where its family's first font is listed, and its own place among all the faces */
    double distance;      /* from the style that is asked for */
} FaceChoice;

typedef struct {
    const TextRequest *request;
    Fonts *fonts;
    TextScratch *scratch;
    Diagnostics *diagnostics;
    double em; /* in units. It is the font size, unless that is too small to measure other lengths by. */
    double plain_size; /* of a span without a size of its own */
    double spacing;    /* after each letter */
    /* The span that `scratch->choices` is for. */
    const TextSpan *chosen_for;
    bool has_pictures; /* any of those faces */
    /* The paragraph. */
    uint32_t *codes;
    TextChar *chars;
    size_t count;
    /* The line. */
    uint32_t line;
    double pen;
    double tab_width;
    uint32_t background, underline; /* the boxes that the pen was last moved over, or NO_BOX */
    uint32_t warned[64]; /* code points plus one, by their low bits, to skip most repeats cheaply */
} TextSetter;

static inline const TextSpan *text_setter_span(const TextSetter *setter, size_t index) {
    return &setter->request->spans[setter->chars[index].span];
}

static inline double text_span_size(const TextSetter *setter, const TextSpan *span) {
    return span->has_size ? span->font_size / setter->em : setter->plain_size;
}

/* The font that sets the span's line and underline, whichever fonts its characters come from. */
static inline const Font *text_span_font(const TextSetter *setter, const TextSpan *span) {
    return span->font_count ? span->fonts[0] : setter->request->fonts[0];
}

/* Whether the character shows nothing even in a font that lacks it. */
static inline bool text_is_invisible(uint32_t code) {
    return code >= 0x80 && utf8proc_get_property((int32_t)code)->ignorable;
}

static inline double text_next_tab_stop(const TextSetter *setter, double x) {
    return setter->tab_width > 0 ? (number_floor(x / setter->tab_width) + 1) * setter->tab_width : x;
}

/* Whether the character has not been warned about just now. */
static inline bool text_setter_first_warning(TextSetter *setter, uint32_t code) {
    uint32_t *slot = &setter->warned[code % COUNT_OF(setter->warned)];
    bool first = *slot != code + 1;
    *slot = code + 1;
    return first;
}

/* The units by which a span's own line would reach beyond a plain one; negative for a smaller span. */
typedef struct {
    double above, below;
} SpanRoom;

SpanRoom text_span_room(const TextSetter *setter, const TextSpan *span);

/* As text_layout, but it takes the paragraphs that it can from the cache. */
const TextLayout *text_layout_recalling(Fonts *fonts, const TextRequest *request, Arena *arena,
                                        Diagnostics *diagnostics);

/* The steps that layout.c calls. Those that give a bool are false without memory. */

/* layout_cache.c */

/* Gives the paragraph that has been read its lines, as `set` does, or as it did before. For pixels, without
 * an index. */
bool text_set_cached(TextSetter *setter, bool (*set)(TextSetter *setter, const void *context),
                     const void *context);

/* font_choice.c */

/* Gives the characters, which are whole graphemes, their faces and variations. */
bool text_choose_faces(TextSetter *setter, size_t start, size_t end);
/* Whether a font that is listed for the character has it, but only as a picture that can't be drawn. */
bool text_is_undrawable(const TextSetter *setter, size_t index);

/* feature.c */

/* Fills `scratch->features`, and warns of a feature that seems misspelt. */
bool text_choose_features(TextSetter *setter);

/* shape.c */

/* Gives every character its face, script and level. */
bool text_itemize(TextSetter *setter);
bool text_measure_glyphs(TextSetter *setter);
bool text_set_glyphs(TextSetter *setter, size_t start, size_t end);

/* Glyphs from left to right, valid until the next shaping. `cluster` indexes the paragraph. */
typedef struct {
    const hb_glyph_info_t *infos;
    const hb_glyph_position_t *positions;
    unsigned count;
} Shaped;

/* In the face, script and direction of the first of them. */
bool text_shape(TextSetter *setter, size_t start, size_t end, Shaped *shaped);

/* line_break.c */

typedef struct {
    size_t end;  /* of what the line shows */
    size_t next; /* where the next line starts */
} LineBreak;

/* Finds how many of the measured characters from `start` fit in `width`. A soft hyphen that the line ends at
 * becomes a hyphen. */
bool text_break_line(TextSetter *setter, size_t start, double width, LineBreak *found);

/* range.c; only for an indexed request */

/* Adds the graphemes of a line that is about to be set. */
bool text_index_line(TextSetter *setter, size_t start, size_t end);
/* Notes that the pen has just moved from `from` over this character, and set the glyphs or cells from `first`
 * up to `end`. */
void text_index_advance(TextSetter *setter, size_t index, double from, size_t first, size_t end);
/* After characters that were shaped together from the pen's place `from`: places the graphemes that got no
 * glyph. */
void text_index_share(TextSetter *setter, size_t start, size_t end, double from);

#endif
