/* The state of one text_layout call, which sets a paragraph at a time.
 * Lengths are in ems, or on a grid in cells, until the layout is finished. */
#ifndef ANIM_TEXT_SETTER_H
#define ANIM_TEXT_SETTER_H

#include "base/number.h"
#include "text/font_face.h"
#include "text/runs.h"

#define TAB_SPACES 8

typedef struct {
    FontFace *face;
    double advance; /* of the whole cluster, on its first character; set by measuring */
    uint32_t span;
    hb_script_t script;
    int8_t level; /* odd runs right to left */
    bool starts_grapheme;
    bool starts_cluster; /* not inside a grapheme or a ligature; set by measuring */
    bool starts_item;    /* it must be shaped apart from what comes before */
} TextChar;

typedef struct {
    double width;
    size_t run_end, cell_end; /* where its runs or cells end */
} TextLine;

typedef struct {
    const TextRequest *request;
    Fonts *fonts;
    TextScratch *scratch;
    Diagnostics *diagnostics;
    /* The paragraph. */
    const uint32_t *codes;
    TextChar *chars;
    size_t count;
    /* The line. */
    uint32_t line;
    double pen;
    double tab_width;
    uint32_t warned[64]; /* code points plus one, by their low bits, to skip most repeats cheaply */
} TextSetter;

static inline const TextSpan *text_setter_span(const TextSetter *setter, size_t index) {
    return &setter->request->spans[setter->chars[index].span];
}

static inline double text_next_tab_stop(const TextSetter *setter, double x) {
    return (number_floor(x / setter->tab_width) + 1) * setter->tab_width;
}

/* Whether the character has not been warned about just now. */
static inline bool text_setter_first_warning(TextSetter *setter, uint32_t code) {
    uint32_t *slot = &setter->warned[code % COUNT_OF(setter->warned)];
    bool first = *slot != code + 1;
    *slot = code + 1;
    return first;
}

/* The steps in shape.c, which layout.c calls for each paragraph. They are false without memory. */

/* Gives every character its face, script and level. */
bool text_itemize(TextSetter *setter);
bool text_measure_glyphs(TextSetter *setter);
bool text_set_glyphs(TextSetter *setter, size_t start, size_t end);

#endif
