/* Characters to placed glyphs, through HarfBuzz. */
#include "base/utf8.h"
#include "text/setter.h"

#include <errno.h>
#include <fribidi.h>
#include <math.h>

enum {
    ITEM_CHARS = 1024,   /* HarfBuzz is quadratic on some input, so it gets this much at once */
    RUN_GLYPHS = 64,     /* what is off the canvas is skipped a run at a time */
    RUN_REACH = 1 << 24, /* font units from a run's origin, so that places fit their integers */
};

/* Characters that are shaped together. */
typedef struct {
    size_t start, end;
} Item;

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

static Item item_from(const TextSetter *setter, size_t start, size_t limit) {
    size_t end = start + 1;
    for (; end < limit && item_continues(setter, end); end++) {
        size_t length = end - start;
        if (length >= ITEM_CHARS || (length >= ITEM_CHARS * 3 / 4 && setter->chars[end].starts_grapheme) ||
            (length >= ITEM_CHARS / 2 && setter->codes[end] == ' ')) {
            break;
        }
    }
    return (Item){start, end};
}

/* The language is left unset, which picks each font's default forms whatever the locale. */
static bool item_shape(TextSetter *setter, Item item, Shaped *shaped) {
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
    for (Item item = {0, 0}; item.end < setter->count;) {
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
        SpanBox box = {{{from, 0}, {to, 0}}, span->background, setter->line};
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

static bool item_set(TextSetter *setter, Item item) {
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
static const FriBidiStrIndex *items_order(TextSetter *setter, const Item *items, size_t count) {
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
    for (Item item = {start, start}; item.end < end;) {
        item = item_from(setter, item.end, end);
        buffer_append(&scratch->items, &item, sizeof item);
    }
    const Item *items = (const Item *)scratch->items.data;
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
