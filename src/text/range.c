/* Where a layout's graphemes lie, and the boxes and slices of ranges of them. */
#include "text/setter.h"

#include <math.h>

/* Making the index. Until a grapheme is placed, its `left` is above its `right`. */

static PlacedGrapheme *grapheme_of(const TextSetter *setter, size_t index) {
    return (PlacedGrapheme *)setter->scratch->graphemes.data + setter->chars[index].grapheme;
}

static bool is_placed(const PlacedGrapheme *grapheme) {
    return grapheme->left <= grapheme->right;
}

bool text_index_line(TextSetter *setter, size_t start, size_t end) {
    Buffer *graphemes = &setter->scratch->graphemes;
    for (size_t i = start; i < end; i++) {
        TextChar *here = &setter->chars[i];
        if (i == start || here->starts_grapheme) {
            PlacedGrapheme added = {.offset = here->offset,
                                    .line = setter->line,
                                    .background = NO_BOX,
                                    .underline = NO_BOX,
                                    .left = INFINITY,
                                    .right = -INFINITY};
            buffer_append(graphemes, &added, sizeof added);
        }
        if (graphemes->failed) {
            return false;
        }
        here->grapheme = (uint32_t)(graphemes->length / sizeof(PlacedGrapheme) - 1);
        grapheme_of(setter, i)->length += here->length;
    }
    return true;
}

void text_index_advance(TextSetter *setter, size_t index, double from, size_t first, size_t end) {
    PlacedGrapheme *grapheme = grapheme_of(setter, index);
    const TextSpan *span = text_setter_span(setter, index);
    grapheme->left = fmin(grapheme->left, from);
    grapheme->right = fmax(grapheme->right, fmax(from, setter->pen));
    if (end > first) {
        grapheme->first = grapheme->count ? grapheme->first : (uint32_t)first;
        grapheme->count = (uint32_t)end - grapheme->first;
    }
    if (setter->pen > from) {
        grapheme->background = pixel_alpha(span->background) > 0 ? setter->background : NO_BOX;
        grapheme->underline = span->underline ? setter->underline : NO_BOX;
    }
}

/* The characters are one cluster, whose first grapheme has been given all of its advance. */
static void cluster_share(TextSetter *setter, size_t start, size_t end) {
    const PlacedGrapheme whole = *grapheme_of(setter, start);
    size_t parts = 1, passed = 0;
    for (size_t i = start + 1; i < end; i++) {
        parts += setter->chars[i].starts_grapheme && !text_is_invisible(setter->codes[i]);
    }
    bool backwards = setter->chars[start].level & 1;
    bool leads_unseen = parts > 1 && text_is_invisible(setter->codes[start]);
    parts -= leads_unseen;
    for (size_t i = start; i < end; i++) {
        if (i > start && !setter->chars[i].starts_grapheme) {
            continue;
        }
        size_t before = passed;
        passed += i == start ? !leads_unseen : !text_is_invisible(setter->codes[i]);
        size_t edges[] = {backwards ? parts - passed : before, backwards ? parts - before : passed};
        double places[2];
        for (int side = 0; side < 2; side++) {
            places[side] = edges[side] == parts ? whole.right
                                                : whole.left + (whole.right - whole.left) *
                                                                   (double)edges[side] / (double)parts;
        }
        PlacedGrapheme *part = grapheme_of(setter, i);
        part->left = places[0];
        part->right = places[1];
        part->background = whole.background;
        part->underline = whole.underline;
        if (leads_unseen && before == 0) { /* the glyphs go to the first grapheme that shows */
            part->first = whole.first;
            part->count = passed ? whole.count : 0;
        }
    }
}

void text_index_share(TextSetter *setter, size_t start, size_t end, double from) {
    PlacedGrapheme *first = grapheme_of(setter, start);
    if (!is_placed(first)) {
        first->left = first->right = from;
    }
    for (size_t next = start + 1; start < end; start = next++) {
        while (next < end && !(setter->chars[next].starts_grapheme && is_placed(grapheme_of(setter, next)))) {
            next++;
        }
        if (next > start + 1) {
            cluster_share(setter, start, next);
        }
    }
}

/* Reading it */

/* The first grapheme that starts at or after `offset`. */
static const PlacedGrapheme *grapheme_from(const TextIndex *index, size_t offset) {
    size_t low = 0, high = index->grapheme_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->graphemes[middle].offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return index->graphemes + low;
}

/* The last line that starts at or before `offset`. */
static const PlacedLine *line_at(const TextIndex *index, size_t offset) {
    size_t low = 0, high = index->line_count - 1;
    while (low < high) {
        size_t middle = high - (high - low) / 2;
        if (index->lines[middle].start <= offset) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return index->lines + low;
}

static Box grapheme_box(const TextIndex *index, const PlacedGrapheme *grapheme) {
    const Box *line = &index->lines[grapheme->line].box;
    return (Box){{grapheme->left, line->min.y}, {grapheme->right, line->max.y}};
}

Box text_layout_range_box(const TextLayout *layout, size_t start, size_t end) {
    const TextIndex *index = layout->index;
    const PlacedGrapheme *first = grapheme_from(index, start), *limit = grapheme_from(index, end);
    if (first >= limit) {
        const PlacedLine *line = line_at(index, start);
        bool goes_on = first < index->graphemes + index->grapheme_count && &index->lines[first->line] == line;
        double x = goes_on ? first->left : line->box.max.x;
        return (Box){{x, line->box.min.y}, {x, line->box.max.y}};
    }
    Box box = grapheme_box(index, first);
    while (++first < limit) {
        box = box_union(box, grapheme_box(index, first));
    }
    return box;
}

/* A layout in the making, whose arrays are large enough. */
typedef struct {
    const TextLayout *whole;
    bool own_fills;
    TextLayout layout;
    GlyphRun *runs;
    PlacedGlyph *glyphs;
    SpanBox *boxes;
    size_t source; /* the place of the last run among the whole's */
} Slice;

static const GlyphRun *run_holding(const TextLayout *layout, uint32_t glyph) {
    size_t low = 0, high = layout->run_count - 1;
    while (low < high) {
        size_t middle = high - (high - low) / 2;
        if (layout->runs[middle].first <= glyph) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return layout->runs + low;
}

/* It keeps its run's origin and `glyph_ink`, so it is drawn to the same pixels as in the whole. With `runs`
 * NULL, it is only counted. */
static void slice_add_glyph(Slice *slice, uint32_t number) {
    const GlyphRun *source = run_holding(slice->whole, number);
    TextLayout *layout = &slice->layout;
    size_t place = (size_t)(source - slice->whole->runs);
    bool starts_run = layout->run_count == 0 || place != slice->source;
    slice->source = place;
    layout->run_count += starts_run;
    layout->glyph_count++;
    if (!slice->runs) {
        return;
    }
    GlyphRun *run = &slice->runs[layout->run_count - 1];
    if (starts_run) {
        *run = *source;
        run->first = layout->glyph_count - 1;
        run->count = 0;
        run->has_fill = slice->own_fills && source->has_fill;
        run->fill = run->has_fill ? source->fill : 0;
    }
    PlacedGlyph glyph = slice->glyphs[layout->glyph_count - 1] = slice->whole->glyphs[number];
    Box any = source->glyph_ink, all = source->ink;
    Box ink = {{fmax(any.min.x + glyph.x, all.min.x), fmax(any.min.y + glyph.y, all.min.y)},
               {fmin(any.max.x + glyph.x, all.max.x), fmin(any.max.y + glyph.y, all.max.y)}};
    run->ink = run->count++ ? box_union(run->ink, ink) : ink;
}

/* Adds the parts of the backgrounds, or of the underlines, that belong to the graphemes. With `boxes` NULL,
 * they are only counted. */
static void slice_add_boxes(Slice *slice, const PlacedGrapheme *grapheme, const PlacedGrapheme *limit,
                            bool underlines) {
    uint32_t source = NO_BOX;
    SpanBox part = {0};
    for (; grapheme < limit; grapheme++) {
        uint32_t number = underlines ? grapheme->underline : grapheme->background;
        if (number == NO_BOX) {
            continue;
        }
        if (number == source && grapheme->box_left <= part.box.max.x &&
            grapheme->box_right >= part.box.min.x) {
            part.box.min.x = fmin(part.box.min.x, grapheme->box_left);
            part.box.max.x = fmax(part.box.max.x, grapheme->box_right);
        } else {
            source = number;
            part = slice->whole->boxes[number];
            part.box.min.x = grapheme->box_left;
            part.box.max.x = grapheme->box_right;
            if (underlines && !slice->own_fills) {
                part.kind = BOX_UNDERLINE;
                part.color = 0;
            }
            slice->layout.box_count++;
        }
        if (slice->boxes) {
            slice->boxes[slice->layout.box_count - 1] = part;
        }
    }
}

static void slice_fill(Slice *slice, const PlacedGrapheme *first, const PlacedGrapheme *limit) {
    slice->layout.run_count = slice->layout.glyph_count = slice->layout.box_count = 0;
    for (const PlacedGrapheme *grapheme = first; grapheme < limit; grapheme++) {
        for (uint32_t i = 0; i < grapheme->count; i++) {
            slice_add_glyph(slice, grapheme->first + i);
        }
    }
    slice_add_boxes(slice, first, limit, false);
    slice_add_boxes(slice, first, limit, true);
}

static void slice_measure(TextLayout *layout) {
    for (size_t i = 0; i < (size_t)layout->run_count + layout->box_count; i++) {
        Box ink = i < layout->run_count ? glyph_run_box(&layout->runs[i], layout->runs[i].ink)
                                        : layout->boxes[i - layout->run_count].box;
        layout->ink = i ? box_union(layout->ink, ink) : ink;
    }
}

static bool slice_glyphs(Slice *slice, const PlacedGrapheme *first, const PlacedGrapheme *limit,
                         Arena *arena) {
    TextLayout *layout = &slice->layout;
    slice_fill(slice, first, limit);
    layout->runs = slice->runs = arena_array(arena, layout->run_count, sizeof *slice->runs);
    layout->glyphs = slice->glyphs = arena_array(arena, layout->glyph_count, sizeof *slice->glyphs);
    layout->boxes = slice->boxes = arena_array(arena, layout->box_count, sizeof *slice->boxes);
    if (!slice->runs || !slice->glyphs || !slice->boxes) {
        return false;
    }
    slice_fill(slice, first, limit);
    slice_measure(layout);
    return true;
}

/* Cells and their text are in the order written, so a range's are together. */
static bool slice_cells(Slice *slice, const PlacedGrapheme *first, const PlacedGrapheme *limit,
                        Arena *arena) {
    const PlacedCell *source = NULL;
    TextLayout *layout = &slice->layout;
    for (; first < limit; first++) {
        source = source || first->count == 0 ? source : slice->whole->cells + first->first;
        layout->cell_count += first->count;
    }
    if (!source) {
        return true;
    }
    const PlacedCell *last = source + layout->cell_count - 1;
    layout->text = arena_str(
        arena, (Str){slice->whole->text.data + source->offset, last->offset + last->length - source->offset});
    PlacedCell *cells = arena_copy(arena, source, layout->cell_count * sizeof *cells);
    for (size_t i = 0; cells && i < layout->cell_count; i++) {
        cells[i].offset -= source->offset;
        cells[i].has_fill = slice->own_fills && cells[i].has_fill;
        cells[i].fill = cells[i].has_fill ? cells[i].fill : 0;
    }
    layout->cells = cells;
    return cells && layout->text.data;
}

const TextLayout *text_layout_slice(const TextLayout *layout, size_t start, size_t end, bool own_fills,
                                    Arena *arena) {
    const PlacedGrapheme *first = grapheme_from(layout->index, start),
                         *limit = grapheme_from(layout->index, end);
    Slice slice = {layout, own_fills, .layout = {.size = layout->size, .baseline = layout->baseline}};
    bool done = (layout->cell_count > 0 ? slice_cells : slice_glyphs)(&slice, first, limit, arena);
    return done ? arena_copy(arena, &slice.layout, sizeof slice.layout) : NULL;
}

const TextLayout *text_layout_slice_boxes(const TextLayout *layout, size_t start, size_t end, bool own_fills,
                                          bool underlines, Arena *arena) {
    const PlacedGrapheme *first = grapheme_from(layout->index, start),
                         *limit = grapheme_from(layout->index, end);
    Slice slice = {layout, own_fills, .layout = {.size = layout->size, .baseline = layout->baseline}};
    slice_add_boxes(&slice, first, limit, underlines);
    slice.layout.boxes = slice.boxes = arena_array(arena, slice.layout.box_count, sizeof *slice.boxes);
    if (!slice.boxes) {
        return NULL;
    }
    slice.layout.box_count = 0;
    slice_add_boxes(&slice, first, limit, underlines);
    slice_measure(&slice.layout);
    return arena_copy(arena, &slice.layout, sizeof slice.layout);
}
