/* Characters to placed glyphs, through HarfBuzz and FriBidi. */
#include "base/utf8.h"
#include "text/setter.h"

#include <errno.h>
#include <fribidi.h>
#include <math.h>

/* The script and direction of each character of a paragraph. */

enum {
    FIRST_RIGHT_TO_LEFT = 0x590,
    BIDI_STRETCH =
        4096, /* FriBidi's time and stack grow faster than its input, so it gets this much at once */
};

/* Spaces, digits and marks take the script before them, or at the start, the one after. */
static void scripts_assign(TextSetter *setter) {
    hb_unicode_funcs_t *unicode = hb_buffer_get_unicode_funcs(setter->scratch->shaping);
    hb_script_t current = HB_SCRIPT_COMMON;
    for (size_t i = 0; i < setter->count; i++) {
        hb_script_t script = hb_unicode_script(unicode, setter->codes[i]);
        if (script != HB_SCRIPT_COMMON && script != HB_SCRIPT_INHERITED && script != HB_SCRIPT_UNKNOWN &&
            setter->chars[i].starts_grapheme) {
            for (size_t j = 0; current == HB_SCRIPT_COMMON && j < i; j++) {
                setter->chars[j].script = script;
            }
            current = script;
        }
        setter->chars[i].script = current;
    }
}

static bool has_right_to_left(const TextSetter *setter) {
    for (size_t i = 0; i < setter->count; i++) {
        if (setter->codes[i] >= FIRST_RIGHT_TO_LEFT) {
            FriBidiCharType type = fribidi_get_bidi_type(setter->codes[i]);
            if (FRIBIDI_IS_RTL(type) || type == FRIBIDI_TYPE_AN) {
                return true;
            }
        }
    }
    return false;
}

/* A stretch ends before a letter that follows a letter, if it can: no space or number then loses a neighbour.
 */
static size_t stretch_end(const TextSetter *setter, size_t start) {
    if (setter->count - start <= BIDI_STRETCH) {
        return setter->count;
    }
    for (size_t end = start + BIDI_STRETCH; end > start + BIDI_STRETCH / 2; end--) {
        if (FRIBIDI_IS_LETTER(fribidi_get_bidi_type(setter->codes[end - 1])) &&
            FRIBIDI_IS_LETTER(fribidi_get_bidi_type(setter->codes[end]))) {
            return end;
        }
    }
    return start + BIDI_STRETCH;
}

static bool levels_assign(TextSetter *setter) {
    struct {
        FriBidiCharType types[BIDI_STRETCH];
        FriBidiBracketType brackets[BIDI_STRETCH];
        FriBidiLevel levels[BIDI_STRETCH];
    } *work = buffer_reserve(&setter->scratch->bidi, sizeof *work);
    if (!work) {
        return false;
    }
    /* Unless it is given, the first stretch decides it. */
    FriBidiParType direction = setter->request->left_to_right ? FRIBIDI_PAR_LTR : FRIBIDI_PAR_ON;
    for (size_t start = 0, end; start < setter->count; start = end) {
        end = stretch_end(setter, start);
        FriBidiStrIndex count = (FriBidiStrIndex)(end - start);
        fribidi_get_bidi_types(setter->codes + start, count, work->types);
        fribidi_get_bracket_types(setter->codes + start, count, work->types, work->brackets);
        if (!fribidi_get_par_embedding_levels_ex(work->types, work->brackets, count, &direction,
                                                 work->levels)) {
            return false;
        }
        for (size_t i = start; i < end; i++) {
            setter->chars[i].level = work->levels[i - start];
        }
    }
    return true;
}

bool text_itemize(TextSetter *setter) {
    scripts_assign(setter);
    return text_choose_faces(setter, 0, setter->count) &&
           (!has_right_to_left(setter) || levels_assign(setter));
}

/* Shaping */

enum {
    ITEM_CHARS = 1024,       /* HarfBuzz is quadratic on some input, so it gets this much at once */
    RUN_GLYPHS = 64,         /* what is off the canvas is skipped a run at a time */
    RUN_REACH = 1 << 24,     /* font units from a run's origin, so that places fit their integers */
    PAST_UNICODE = 0x110000, /* stands for a warning that is about no one character */
};

/* Characters that are shaped together. */
typedef struct {
    size_t start, end;
} ShapingItem;

static bool item_continues(const TextSetter *setter, size_t index) {
    const TextChar *before = &setter->chars[index - 1];
    const TextChar *here = &setter->chars[index];
    if (here->span != before->span && here->starts_grapheme &&
        (variation_bits(here->variation) != variation_bits(before->variation) ||
         text_span_size(setter, text_setter_span(setter, index)) !=
             text_span_size(setter, text_setter_span(setter, index - 1)))) {
        return false;
    }
    return here->face == before->face && here->level == before->level && here->script == before->script &&
           !here->starts_item && setter->codes[index] != '\t' && setter->codes[index - 1] != '\t';
}

static ShapingItem item_from(const TextSetter *setter, size_t start, size_t limit) {
    size_t end = start + 1;
    for (; end < limit && item_continues(setter, end); end++) {
        size_t length = end - start;
        if (length >= ITEM_CHARS || (length >= ITEM_CHARS * 3 / 4 && setter->chars[end].starts_grapheme) ||
            (length >= ITEM_CHARS / 2 && setter->codes[end] == ' ')) {
            break;
        }
    }
    return (ShapingItem){start, end};
}

/* The language is left unset, which picks each font's default forms whatever the locale. So too the shaper is
 * named, whatever the environment asks for. */
static bool shape_with(TextSetter *setter, size_t start, size_t end, const char *shaper) {
    const TextChar *first = &setter->chars[start];
    const Buffer *features = &setter->scratch->features;
    hb_buffer_t *buffer = setter->scratch->shaping;
    hb_buffer_clear_contents(buffer);
    hb_buffer_set_flags(buffer, HB_BUFFER_FLAG_REMOVE_DEFAULT_IGNORABLES);
    hb_buffer_set_direction(buffer, first->level & 1 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, first->script);
    hb_buffer_add_codepoints(buffer, setter->codes, (int)setter->count, (unsigned)start, (int)(end - start));
    /* Without memory for a font's tables, HarfBuzz leaves out their features and succeeds. */
    errno = hb_buffer_allocation_successful(buffer) ? 0 : ENOMEM;
    return errno == 0 &&
           hb_shape_full(first->face->shaper, buffer, (const hb_feature_t *)features->data,
                         (unsigned)(features->length / sizeof(hb_feature_t)),
                         (const char *[]){shaper, NULL}) &&
           hb_buffer_allocation_successful(buffer) && errno != ENOMEM;
}

bool text_shape(TextSetter *setter, size_t start, size_t end, Shaped *shaped) {
    const TextChar *first = &setter->chars[start];
    if (!font_face_vary(first->face, first->variation)) {
        return false;
    }
    /* HarfBuzz also gives up on rules that multiply the glyphs, or go round. */
    if (!shape_with(setter, start, end, "ot")) {
        if (errno == ENOMEM || !shape_with(setter, start, end, "fallback")) {
            return false;
        }
        if (text_setter_first_warning(setter, PAST_UNICODE)) {
            report(setter->diagnostics, SEVERITY_WARNING, setter->request->origin,
                   "a font's rules make too many glyphs or steps of this text, so it is set without them");
        }
    }
    hb_buffer_t *buffer = setter->scratch->shaping;
    shaped->infos = hb_buffer_get_glyph_infos(buffer, &shaped->count);
    shaped->positions = hb_buffer_get_glyph_positions(buffer, NULL);
    return hb_buffer_allocation_successful(buffer);
}

/* Gaps would tear the letters of these scripts apart. */
static bool is_cursive(hb_script_t script) {
    return script == HB_SCRIPT_ARABIC || script == HB_SCRIPT_SYRIAC || script == HB_SCRIPT_MONGOLIAN ||
           script == HB_SCRIPT_NKO || script == HB_SCRIPT_MANDAIC || script == HB_SCRIPT_PHAGS_PA;
}

/* The letter spacing that follows a glyph: it comes once for each grapheme, after its last glyph. */
static double spacing_after(const TextSetter *setter, const Shaped *shaped, unsigned index) {
    if (setter->spacing == 0) {
        return 0;
    }
    uint32_t cluster = shaped->infos[index].cluster;
    if (index + 1 < shaped->count) {
        uint32_t next = shaped->infos[index + 1].cluster;
        if (next == cluster || !setter->chars[next > cluster ? next : cluster].starts_grapheme) {
            return 0;
        }
    }
    return is_cursive(setter->chars[cluster].script) && setter->codes[cluster] != ' ' ? 0 : setter->spacing;
}

bool text_measure_glyphs(TextSetter *setter) {
    TextChar *chars = setter->chars;
    for (ShapingItem item = {0, 0}; item.end < setter->count;) {
        item = item_from(setter, item.end, setter->count);
        chars[item.start].starts_cluster = true;
        Shaped shaped;
        if (!text_shape(setter, item.start, item.end, &shaped)) {
            return false;
        }
        double size = text_span_size(setter, text_setter_span(setter, item.start));
        for (unsigned i = 0; i < shaped.count; i++) {
            TextChar *first = &chars[shaped.infos[i].cluster];
            first->starts_cluster = true;
            first->advance += shaped.positions[i].x_advance / first->face->units_per_em * size +
                              spacing_after(setter, &shaped, i);
        }
    }
    /* Spans are shaped together, so they keep their kerning, but a ligature cannot have two colours. */
    for (size_t i = 1; i < setter->count; i++) {
        chars[i].starts_item =
            chars[i].span != chars[i - 1].span && chars[i].starts_grapheme && !chars[i].starts_cluster;
    }
    return true;
}

static void warn_missing(TextSetter *setter, size_t index) {
    char text[4];
    uint32_t code = setter->codes[index];
    Span origin = setter->request->origin;
    if (utf8_is_control((int32_t)code)) {
        report(setter->diagnostics, SEVERITY_WARNING, origin, "no glyph for the control character U+%04X",
               code);
        return;
    }
    Diagnostic *warning = report(setter->diagnostics, SEVERITY_WARNING, origin,
                                 "no glyph for U+%04X '%.*s' in the font \"%s\" or its fallbacks", code,
                                 (int)utf8_encode((int32_t)code, text), text,
                                 text_span_font(setter, text_setter_span(setter, index))->name);
    diagnostic_hint(warning, "%s",
                    text_is_undrawable(setter, index)
                        ? "its picture is damaged or in a format that can't be drawn, such as COLR version 1 "
                          "or SVG; name a font with CBDT, sbix or COLR version 0 glyphs"
                        : "it is drawn as an empty box; name a font file that has it");
}

static void warn_cluster(TextSetter *setter, size_t start, size_t limit) {
    for (size_t i = start; i < limit && (i == start || !setter->chars[i].starts_grapheme); i++) {
        uint32_t code = setter->codes[i];
        if (!font_face_has(setter->chars[i].face, code) && !text_is_invisible(code) &&
            text_setter_first_warning(setter, code)) {
            warn_missing(setter, i);
        }
    }
}

/* Lengthens the box `last` if `box` carries it on, and else adds `box`. Returns the one that it is in. */
static uint32_t box_add(TextSetter *setter, uint32_t last, SpanBox box) {
    Buffer *boxes = &setter->scratch->boxes;
    SpanBox *old = last == NO_BOX ? NULL : (SpanBox *)boxes->data + last;
    if (old && old->line == box.line && old->kind == box.kind && old->color == box.color &&
        old->box.max.x == box.box.min.x && old->box.min.y == box.box.min.y &&
        old->box.max.y == box.box.max.y) {
        old->box.max.x = box.box.max.x;
        return last;
    }
    buffer_append(boxes, &box, sizeof box);
    return boxes->failed ? NO_BOX : (uint32_t)(boxes->length / sizeof box - 1);
}

/* Until the layout is finished, a background's heights are units from the top and bottom of a plain line. */
static SpanBox background_box(const TextSetter *setter, const TextSpan *span, double from, double to) {
    SpanRoom room = text_span_room(setter, span);
    return (SpanBox){{{from, -room.above}, {to, room.below}}, span->background, setter->line, BOX_BACKGROUND};
}

/* Until the layout is finished, an underline's heights count from the baseline. */
static SpanBox underline_box(const TextSetter *setter, const TextSpan *span, double from, double to) {
    const FontFace *face = text_span_font(setter, span)->faces;
    double size = text_span_size(setter, span);
    return (SpanBox){
        {{from, face->underline_top * size}, {to, (face->underline_top + face->underline_thickness) * size}},
        span->has_fill ? span->fill : 0,
        setter->line,
        span->has_fill ? BOX_FILLED_UNDERLINE : BOX_UNDERLINE};
}

/* Moves the pen to `to`, over the span's background and underline. */
static void pen_move(TextSetter *setter, const TextSpan *span, double to) {
    double from = setter->pen;
    setter->pen = to;
    if (to > from && pixel_alpha(span->background) > 0) {
        setter->background = box_add(setter, setter->background, background_box(setter, span, from, to));
    }
    if (to > from && span->underline) {
        setter->underline = box_add(setter, setter->underline, underline_box(setter, span, from, to));
    }
}

static void run_finish(TextSetter *setter, GlyphRun *run) {
    if (run->count > 0) {
        buffer_append(&setter->scratch->runs, run, sizeof *run);
        run->count = 0;
    }
}

static void run_add(TextSetter *setter, GlyphRun *run, PlacedGlyph glyph, const GlyphInk *own) {
    Box ink = {{own->left, own->top}, {own->right, own->bottom}};
    Box placed = {{ink.min.x + glyph.x, ink.min.y + glyph.y}, {ink.max.x + glyph.x, ink.max.y + glyph.y}};
    run->ink = run->count ? box_union(run->ink, placed) : placed;
    run->glyph_ink = run->count ? box_union(run->glyph_ink, ink) : ink;
    run->count++;
    buffer_append(&setter->scratch->glyphs, &glyph, sizeof glyph);
}

static size_t glyphs_set(const TextSetter *setter) {
    return setter->scratch->glyphs.length / sizeof(PlacedGlyph);
}

static GlyphRun run_start(const TextSetter *setter, const TextChar *first, double size,
                          const TextSpan *span) {
    return (GlyphRun){.typeface = &first->face->typeface,
                      .origin = {setter->pen, 0},
                      .scale = size / first->face->units_per_em,
                      .first = (uint32_t)glyphs_set(setter),
                      .has_fill = span->has_fill,
                      .fill = span->has_fill ? span->fill : 0,
                      .variation = first->variation};
}

static int32_t within_reach(int64_t units) {
    return (int32_t)(units < -RUN_REACH ? -RUN_REACH : units > RUN_REACH ? RUN_REACH : units);
}

/* Finds the glyph to draw and its ink, and warns if that is not the one that the text needs. */
static bool glyph_find(TextSetter *setter, ShapingItem item, const hb_glyph_info_t *info, uint32_t *id,
                       GlyphInk *ink) {
    const TextChar *first = &setter->chars[item.start];
    *id = info->codepoint;
    if (*id == 0) {
        warn_cluster(setter, info->cluster, item.end);
    }
    if (!font_face_ink(setter->fonts, first->face, first->variation, *id, ink)) {
        return false;
    }
    if (!ink->undrawable) {
        return true;
    }
    /* It is a ligature of graphemes that the font could draw one by one. */
    if (text_setter_first_warning(setter, setter->codes[info->cluster])) {
        warn_missing(setter, info->cluster);
    }
    *id = 0;
    return font_face_ink(setter->fonts, first->face, first->variation, 0, ink);
}

static bool glyphs_place(TextSetter *setter, ShapingItem item, const Shaped *shaped) {
    const TextChar *first = &setter->chars[item.start];
    double size = text_span_size(setter, text_setter_span(setter, item.start));
    uint32_t run_span = UINT32_MAX;
    GlyphRun run = {0};
    double left = setter->pen;
    int64_t x = 0, run_x = 0; /* font units from `left` */
    double spaced = 0,
           run_spaced = 0; /* what letter spacing has added since `left`, and since the run began */
    for (unsigned i = 0; i < shaped->count; i++) {
        uint32_t cluster = shaped->infos[i].cluster, id = 0;
        const hb_glyph_position_t *position = &shaped->positions[i];
        const TextSpan *span = text_setter_span(setter, cluster);
        if (setter->chars[cluster].span != run_span || run.count == RUN_GLYPHS || x - run_x > RUN_REACH / 2 ||
            !(fabs(run_spaced) <= run.scale * RUN_REACH / 4)) {
            run_finish(setter, &run);
            run = run_start(setter, first, size, span);
            run_span = setter->chars[cluster].span;
            run_x = x;
            run_spaced = 0;
        }
        GlyphInk ink;
        if (!glyph_find(setter, item, &shaped->infos[i], &id, &ink)) {
            return false;
        }
        size_t glyphs_before = glyphs_set(setter);
        if (ink.right > ink.left) {
            int64_t gaps = run_spaced == 0 ? 0 : llround(run_spaced / run.scale);
            PlacedGlyph glyph = {(uint16_t)id, ink.colored,
                                 within_reach(x - run_x + gaps + position->x_offset),
                                 within_reach(-(int64_t)position->y_offset)};
            run_add(setter, &run, glyph, &ink);
        }
        double from = setter->pen, spacing = spacing_after(setter, shaped, i);
        x += position->x_advance;
        spaced += spacing;
        run_spaced += spacing;
        pen_move(setter, span, left + (double)x / first->face->units_per_em * size + spaced);
        if (setter->request->indexed) {
            text_index_advance(setter, cluster, from, glyphs_before, glyphs_set(setter));
        }
    }
    run_finish(setter, &run);
    return true;
}

static bool item_set(TextSetter *setter, ShapingItem item) {
    double from = setter->pen;
    Shaped shaped;
    if (setter->codes[item.start] == '\t') {
        pen_move(setter, text_setter_span(setter, item.start), text_next_tab_stop(setter, from));
        if (setter->request->indexed) {
            text_index_advance(setter, item.start, from, 0, 0);
        }
    } else if (!text_shape(setter, item.start, item.end, &shaped) || !glyphs_place(setter, item, &shaped)) {
        return false;
    } else if (setter->request->indexed) {
        text_index_share(setter, item.start, item.end, from);
    }
    return true;
}

/* The items' indices from left to right. NULL without memory. */
static const FriBidiStrIndex *items_order(TextSetter *setter, const ShapingItem *items, size_t count) {
    FriBidiStrIndex *order = buffer_reserve(
        &setter->scratch->bidi, count * (sizeof *order + sizeof(FriBidiCharType) + sizeof(FriBidiLevel)));
    if (!order) {
        return NULL;
    }
    FriBidiCharType *types = (FriBidiCharType *)(order + count);
    FriBidiLevel *levels = (FriBidiLevel *)(types + count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (FriBidiStrIndex)i;
        types[i] = FRIBIDI_TYPE_LTR; /* only the levels matter by now */
        levels[i] = setter->chars[items[i].start].level;
    }
    return fribidi_reorder_line(0, types, (FriBidiStrIndex)count, 0, FRIBIDI_PAR_LTR, levels, NULL, order)
               ? order
               : NULL;
}

bool text_set_glyphs(TextSetter *setter, size_t start, size_t end) {
    if (start == end) {
        return true;
    }
    TextScratch *scratch = setter->scratch;
    buffer_clear(&scratch->items);
    for (ShapingItem item = {start, start}; item.end < end;) {
        item = item_from(setter, item.end, end);
        buffer_append(&scratch->items, &item, sizeof item);
    }
    const ShapingItem *items = (const ShapingItem *)scratch->items.data;
    size_t count = scratch->items.length / sizeof *items;
    const FriBidiStrIndex *order = scratch->items.failed ? NULL : items_order(setter, items, count);
    if (!order) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!item_set(setter, items[order[i]])) {
            return false;
        }
    }
    return !scratch->runs.failed && !scratch->glyphs.failed && !scratch->boxes.failed;
}
