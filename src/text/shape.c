/* Characters to placed glyphs, through HarfBuzz and FriBidi. */
#include "base/utf8.h"
#include "text/setter.h"

#include <errno.h>
#include <fribidi.h>
#include <math.h>
#include <utf8proc.h>

/* The font, script and direction of each character of a paragraph. */

enum {
    FIRST_RIGHT_TO_LEFT = 0x590,
    BIDI_STRETCH =
        4096, /* FriBidi's time and stack grow faster than its input, so it gets this much at once */
};

/* Whether the character shows nothing even in a font that lacks it. */
static bool text_is_invisible(uint32_t code) {
    return code >= 0x80 && utf8proc_get_property((int32_t)code)->ignorable;
}

static bool face_has_all(const FontFace *face, const uint32_t *codes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!font_face_has(face, codes[i]) && !text_is_invisible(codes[i])) {
            return false;
        }
    }
    return true;
}

/* Sets `*found` to the first face with all the characters, if there is one. */
static bool face_find(TextSetter *setter, bool bold, const uint32_t *codes, size_t count, FontFace **found) {
    const TextRequest *request = setter->request;
    for (size_t i = 0; i < request->font_count + 2; i++) {
        const Font *font =
            i < request->font_count
                ? request->fonts[i]
                : fonts_builtin(setter->fonts, i == request->font_count ? FONT_SANS : FONT_MONO);
        for (int rank = 0; font_face(font, bold, rank); rank++) {
            FontFace *face = font_face(font, bold, rank);
            if (!font_face_open(setter->fonts, face)) {
                return false;
            }
            if (face_has_all(face, codes, count)) {
                *found = face;
                return true;
            }
        }
    }
    return true;
}

/* A grapheme stays in one face, so that its marks find their base. NULL without memory. */
static FontFace *face_choose(TextSetter *setter, size_t start, size_t end) {
    const uint32_t *codes = setter->codes + start;
    bool bold = text_setter_span(setter, start)->bold;
    if (start > 0 && text_is_invisible(codes[0])) {
        return setter->chars[start - 1].face;
    }
    FontFace *face = NULL;
    if (!face_find(setter, bold, codes, end - start, &face) ||
        (!face && end - start > 1 && !face_find(setter, bold, codes, 1, &face))) {
        return NULL;
    }
    return face ? face : font_face(setter->request->fonts[0], bold, 0);
}

static bool faces_assign(TextSetter *setter) {
    for (size_t start = 0, end = 1; start < setter->count; start = end++) {
        while (end < setter->count && !setter->chars[end].starts_grapheme) {
            end++;
        }
        FontFace *face = face_choose(setter, start, end);
        if (!face) {
            return false;
        }
        for (size_t i = start; i < end; i++) {
            setter->chars[i].face = face;
        }
    }
    return true;
}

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
    FriBidiParType direction = FRIBIDI_PAR_ON; /* the first stretch decides it */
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
    return faces_assign(setter) && (!has_right_to_left(setter) || levels_assign(setter));
}

/* Shaping */

enum {
    ITEM_CHARS = 1024,   /* HarfBuzz is quadratic on some input, so it gets this much at once */
    RUN_GLYPHS = 64,     /* what is off the canvas is skipped a run at a time */
    RUN_REACH = 1 << 24, /* font units from a run's origin, so that places fit their integers */
};

/* Characters that are shaped together. */
typedef struct {
    size_t start, end;
} ShapingItem;

typedef struct {
    const hb_glyph_info_t *infos; /* from left to right; `cluster` indexes the paragraph */
    const hb_glyph_position_t *positions;
    unsigned count;
} Shaped;

static bool item_continues(const TextSetter *setter, size_t index) {
    const TextChar *before = &setter->chars[index - 1];
    const TextChar *here = &setter->chars[index];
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

/* The language is left unset, which picks each font's default forms whatever the locale. */
static bool item_shape(TextSetter *setter, ShapingItem item, Shaped *shaped) {
    const TextChar *first = &setter->chars[item.start];
    hb_buffer_t *buffer = setter->scratch->shaping;
    hb_buffer_clear_contents(buffer);
    hb_buffer_set_flags(buffer, HB_BUFFER_FLAG_REMOVE_DEFAULT_IGNORABLES);
    hb_buffer_set_direction(buffer, first->level & 1 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, first->script);
    hb_buffer_add_codepoints(buffer, setter->codes, (int)setter->count, (unsigned)item.start,
                             (int)(item.end - item.start));
    static const char *const shapers[] = {"ot", NULL}; /* whatever the environment asks for */
    errno = 0; /* without memory for a font's tables, HarfBuzz leaves out their features and succeeds */
    if (!hb_buffer_allocation_successful(buffer) ||
        !hb_shape_full(first->face->shaper, buffer, NULL, 0, shapers) || errno == ENOMEM) {
        return false;
    }
    shaped->infos = hb_buffer_get_glyph_infos(buffer, &shaped->count);
    shaped->positions = hb_buffer_get_glyph_positions(buffer, NULL);
    return hb_buffer_allocation_successful(buffer);
}

bool text_measure_glyphs(TextSetter *setter) {
    TextChar *chars = setter->chars;
    for (ShapingItem item = {0, 0}; item.end < setter->count;) {
        item = item_from(setter, item.end, setter->count);
        chars[item.start].starts_cluster = true;
        Shaped shaped;
        if (!item_shape(setter, item, &shaped)) {
            return false;
        }
        for (unsigned i = 0; i < shaped.count; i++) {
            TextChar *first = &chars[shaped.infos[i].cluster];
            first->starts_cluster = true;
            first->advance += shaped.positions[i].x_advance / first->face->units_per_em;
        }
    }
    /* Spans are shaped together, so they keep their kerning, but a ligature cannot have two colours. */
    for (size_t i = 1; i < setter->count; i++) {
        chars[i].starts_item =
            chars[i].span != chars[i - 1].span && chars[i].starts_grapheme && !chars[i].starts_cluster;
    }
    return true;
}

static void warn_missing(TextSetter *setter, uint32_t code) {
    char text[4];
    Span origin = setter->request->origin;
    if (utf8_is_control((int32_t)code)) {
        report(setter->diagnostics, SEVERITY_WARNING, origin, "no glyph for the control character U+%04X",
               code);
        return;
    }
    Diagnostic *warning =
        report(setter->diagnostics, SEVERITY_WARNING, origin,
               "no glyph for U+%04X '%.*s' in the font \"%s\" or its fallbacks", code,
               (int)utf8_encode((int32_t)code, text), text, font_name(setter->request->fonts[0]));
    diagnostic_hint(warning, "it is drawn as an empty box; name a font file that has it");
}

static void warn_cluster(TextSetter *setter, size_t start, size_t limit) {
    for (size_t i = start; i < limit && (i == start || !setter->chars[i].starts_grapheme); i++) {
        uint32_t code = setter->codes[i];
        if (!font_face_has(setter->chars[i].face, code) && !text_is_invisible(code) &&
            text_setter_first_warning(setter, code)) {
            warn_missing(setter, code);
        }
    }
}

/* Moves the pen to `to`, over the span's background. */
static void pen_move(TextSetter *setter, const TextSpan *span, double to) {
    double from = setter->pen;
    setter->pen = to;
    if (pixel_alpha(span->background) == 0 || to <= from) {
        return;
    }
    Buffer *boxes = &setter->scratch->boxes;
    SpanBox *last = boxes->length ? (SpanBox *)(boxes->data + boxes->length) - 1 : NULL;
    if (last && last->line == setter->line && last->color == span->background && last->box.max.x == from) {
        last->box.max.x = to;
    } else {
        SpanBox box = {{{from, 0}, {to, 0}}, span->background, setter->line, BOX_BACKGROUND};
        buffer_append(boxes, &box, sizeof box);
    }
}

static void run_finish(TextSetter *setter, GlyphRun *run) {
    if (run->count > 0) {
        buffer_append(&setter->scratch->runs, run, sizeof *run);
        run->count = 0;
    }
}

static void run_add(TextSetter *setter, GlyphRun *run, PlacedGlyph glyph, Box ink) {
    Box placed = {{ink.min.x + glyph.x, ink.min.y + glyph.y}, {ink.max.x + glyph.x, ink.max.y + glyph.y}};
    run->ink = run->count ? box_union(run->ink, placed) : placed;
    run->glyph_ink = run->count ? box_union(run->glyph_ink, ink) : ink;
    run->count++;
    buffer_append(&setter->scratch->glyphs, &glyph, sizeof glyph);
}

static GlyphRun run_start(const TextSetter *setter, const FontFace *face, const TextSpan *span) {
    return (GlyphRun){.typeface = &face->typeface,
                      .origin = {setter->pen, 0},
                      .scale = 1 / face->units_per_em,
                      .first = (uint32_t)(setter->scratch->glyphs.length / sizeof(PlacedGlyph)),
                      .has_fill = span->has_fill,
                      .fill = span->has_fill ? span->fill : 0};
}

static int32_t within_reach(int64_t units) {
    return (int32_t)(units < -RUN_REACH ? -RUN_REACH : units > RUN_REACH ? RUN_REACH : units);
}

static bool item_set(TextSetter *setter, ShapingItem item) {
    if (setter->codes[item.start] == '\t') {
        pen_move(setter, text_setter_span(setter, item.start), text_next_tab_stop(setter, setter->pen));
        return true;
    }
    Shaped shaped;
    if (!item_shape(setter, item, &shaped)) {
        return false;
    }
    FontFace *face = setter->chars[item.start].face;
    uint32_t run_span = UINT32_MAX;
    GlyphRun run = {0};
    double left = setter->pen;
    int64_t x = 0, run_x = 0; /* font units from `left` */
    for (unsigned i = 0; i < shaped.count; i++) {
        const hb_glyph_info_t *info = &shaped.infos[i];
        const hb_glyph_position_t *position = &shaped.positions[i];
        const TextSpan *span = text_setter_span(setter, info->cluster);
        if (setter->chars[info->cluster].span != run_span || run.count == RUN_GLYPHS ||
            x - run_x > RUN_REACH / 2) {
            run_finish(setter, &run);
            run = run_start(setter, face, span);
            run_span = setter->chars[info->cluster].span;
            run_x = x;
        }
        if (info->codepoint == 0) {
            warn_cluster(setter, info->cluster, item.end);
        }
        Box ink;
        if (!font_face_ink(setter->fonts, face, info->codepoint, &ink)) {
            return false;
        }
        if (ink.max.x > ink.min.x) {
            PlacedGlyph glyph = {info->codepoint, within_reach(x - run_x + position->x_offset),
                                 within_reach(-(int64_t)position->y_offset)};
            run_add(setter, &run, glyph, ink);
        }
        x += position->x_advance;
        pen_move(setter, span, left + (double)x / face->units_per_em);
    }
    run_finish(setter, &run);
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
