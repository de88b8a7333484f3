/* Reads the spans a paragraph at a time, breaks each into lines, and places the lines. */
#include "text/layout.h"

#include "base/number.h"
#include "base/utf8.h"
#include "text/cell.h"
#include "text/setter.h"

#include <math.h>

/* Characters to the cells of a grid. They stay in the order written, as a terminal would be sent them. */

/* Appends the grapheme that starts at `index` to the layout's text. */
static Str grapheme_append(TextSetter *setter, size_t index) {
    Buffer *text = &setter->scratch->text;
    size_t offset = text->length;
    do {
        char bytes[4];
        buffer_append(text, bytes, utf8_encode((int32_t)setter->codes[index++], bytes));
    } while (index < setter->count && !setter->chars[index].starts_grapheme);
    return text->failed ? str_from(" ") : (Str){text->data + offset, text->length - offset};
}

/* What a cell cannot hold shows as U+FFFD. */
static int grapheme_measure(TextSetter *setter, uint32_t code, Str grapheme) {
    if (grapheme.length == 1 && (code == '\t' || (code >= ' ' && code <= '~'))) {
        return 1;
    }
    bool control = utf8_is_control((int32_t)code);
    if (!control && grapheme.length <= CELL_TEXT_BYTES) {
        return utf8_grapheme_width(grapheme);
    }
    if (text_setter_first_warning(setter, code)) {
        report(setter->diagnostics, SEVERITY_WARNING, setter->request->origin,
               control ? "a cell cannot hold the control character U+%04X, so it shows U+FFFD"
                       : "a cell cannot hold U+%04X with so many marks, so it shows U+FFFD",
               code);
    }
    return cell_from_grapheme(grapheme).flags & CELL_WIDE ? 2 : 1;
}

static bool text_measure_cells(TextSetter *setter) {
    Buffer *text = &setter->scratch->text;
    size_t kept = text->length;
    for (size_t i = 0; i < setter->count; i++) {
        TextChar *here = &setter->chars[i];
        here->starts_cluster = here->starts_grapheme;
        if (here->starts_grapheme) {
            here->advance = grapheme_measure(setter, setter->codes[i], grapheme_append(setter, i));
            text->length = kept;
        }
    }
    return !text->failed;
}

static void cell_place(TextSetter *setter, const TextSpan *span, size_t offset) {
    PlacedCell cell = {.column = (int32_t)setter->pen,
                       .row = (int32_t)setter->line,
                       .offset = (uint32_t)offset,
                       .length = (uint32_t)(setter->scratch->text.length - offset),
                       .fill = span->has_fill ? span->fill : 0,
                       .background = span->background,
                       .has_fill = span->has_fill,
                       .bold = span->bold,
                       .italic = span->italic,
                       .underline = span->underline};
    buffer_append(&setter->scratch->cells, &cell, sizeof cell);
}

static void spaces_set(TextSetter *setter, const TextSpan *span, int count) {
    Buffer *text = &setter->scratch->text;
    for (int i = 0; i < count; i++) {
        if (pixel_alpha(span->background) > 0 || span->underline) {
            size_t offset = text->length;
            buffer_append_byte(text, ' ');
            cell_place(setter, span, offset);
        }
        setter->pen++;
    }
}

static bool text_set_cells(TextSetter *setter, size_t start, size_t end) {
    TextScratch *scratch = setter->scratch;
    for (size_t i = start; i < end; i++) {
        const TextSpan *span = text_setter_span(setter, i);
        double from = setter->pen;
        size_t first = scratch->cells.length / sizeof(PlacedCell);
        if (setter->codes[i] == '\t') {
            spaces_set(setter, span, (int)(text_next_tab_stop(setter, setter->pen) - setter->pen));
        } else if (setter->codes[i] == ' ' && (i + 1 == end || setter->chars[i + 1].starts_grapheme)) {
            spaces_set(setter, span, 1);
        } else if (setter->chars[i].advance > 0) {
            size_t offset = scratch->text.length;
            grapheme_append(setter, i);
            cell_place(setter, span, offset);
            setter->pen += setter->chars[i].advance;
        }
        if (setter->request->indexed) {
            text_index_advance(setter, i, from, first, scratch->cells.length / sizeof(PlacedCell));
        }
    }
    return !scratch->text.failed && !scratch->cells.failed;
}

/* Paragraphs and lines */

#define SMALLEST_SNAPPED_SIZE 6

/* A place in the request's spans. */
typedef struct {
    size_t span, offset;
    size_t passed;   /* the bytes of the earlier spans */
    size_t previous; /* where the character that was just read starts, among the bytes of all the spans */
    bool after_return;
} SpanCursor;

/* In ems. */
typedef struct {
    double pitch, baseline;
} LineMetrics;

/* -1 at the end. CR LF reads as one character. */
static int32_t cursor_next(const TextRequest *request, SpanCursor *cursor) {
    while (cursor->span < request->span_count) {
        Str text = request->spans[cursor->span].text;
        if (cursor->offset >= text.length) {
            cursor->span++;
            cursor->passed += text.length;
            cursor->offset = 0;
            continue;
        }
        cursor->previous = cursor->passed + cursor->offset;
        int32_t code = utf8_next(text, &cursor->offset);
        bool skipped = code == '\n' && cursor->after_return;
        cursor->after_return = code == '\r';
        if (!skipped) {
            return code < 0 ? 0xfffd : code;
        }
    }
    cursor->previous = cursor->passed;
    return -1;
}

/* Reads up to the next line break, and sets `*more` if there was one. */
static bool paragraph_read(TextSetter *setter, SpanCursor *cursor, bool *more) {
    TextScratch *scratch = setter->scratch;
    buffer_clear(&scratch->codes);
    buffer_clear(&scratch->chars);
    int32_t before = -1, state = 0, code;
    while ((code = cursor_next(setter->request, cursor)) >= 0 && !utf8_is_line_break(code)) {
        TextChar read = {.span = (uint32_t)cursor->span,
                         .offset = (uint32_t)cursor->previous,
                         .length = (uint32_t)(cursor->passed + cursor->offset - cursor->previous),
                         .starts_grapheme = true};
        if (before >= 0 && (before | code) >= 0x80) {
            read.starts_grapheme = utf8proc_grapheme_break_stateful(before, code, &state);
        }
        if (read.starts_grapheme) {
            state = 0;
        }
        buffer_append(&scratch->codes, &code, sizeof code);
        buffer_append(&scratch->chars, &read, sizeof read);
        before = code;
    }
    *more = code >= 0;
    setter->codes = (uint32_t *)scratch->codes.data;
    setter->chars = (TextChar *)scratch->chars.data;
    setter->count = scratch->codes.length / sizeof *setter->codes;
    return !scratch->codes.failed && !scratch->chars.failed;
}

static bool paragraph_measure(TextSetter *setter) {
    if (setter->request->on_grid) {
        return text_measure_cells(setter);
    }
    bool one_span = setter->count == 0 || setter->chars[0].span == setter->chars[setter->count - 1].span;
    return text_itemize(setter) && ((one_span && setter->request->wrap <= 0) || text_measure_glyphs(setter));
}

static double whole_size_snapped(double ems, double size) {
    return size < SMALLEST_SNAPPED_SIZE ? ems * size : floor(ems * size + 0.5);
}

/* Ems to units. At a whole font size the result is whole, which keeps baselines and backgrounds crisp.
 * Between whole sizes it is interpolated, so that text whose size changes never jumps. */
static double snapped(double ems, double size) {
    double below = floor(size);
    double low = whole_size_snapped(ems, below);
    return size == below ? low : low + (whole_size_snapped(ems, below + 1) - low) * (size - below);
}

/* Of an open face, in its own ems. */
static LineMetrics face_metrics(const FontFace *face, double line_height) {
    double height = face->ascent + face->descent;
    return line_height > 0 ? (LineMetrics){line_height, face->ascent + (line_height - height) / 2}
                           : (LineMetrics){height + face->line_gap, face->ascent};
}

SpanRoom text_span_room(const TextSetter *setter, const TextSpan *span) {
    const TextRequest *request = setter->request;
    if (request->on_grid || (!span->has_size && span->font_count == 0)) {
        return (SpanRoom){0, 0};
    }
    LineMetrics plain = face_metrics(request->fonts[0]->faces, request->line_height);
    LineMetrics own = face_metrics(text_span_font(setter, span)->faces, request->line_height);
    double size = span->has_size ? span->font_size : request->font_size;
    double above = snapped(own.baseline, size) - snapped(plain.baseline, request->font_size);
    return (SpanRoom){above, snapped(own.pitch, size) - snapped(plain.pitch, request->font_size) - above};
}

/* As in CSS, a line is as high as the text's own font makes it, and grows for a span that needs more. */
static void line_make_room(const TextSetter *setter, const TextSpan *span, TextLine *line) {
    SpanRoom room = text_span_room(setter, span);
    line->above = fmax(line->above, room.above);
    line->below = fmax(line->below, room.below);
}

/* `cursor` is just past the paragraph. */
static bool line_set(TextSetter *setter, const SpanCursor *cursor, size_t start, size_t end) {
    const TextRequest *request = setter->request;
    TextScratch *scratch = setter->scratch;
    const TextChar *chars = setter->chars;
    setter->pen = 0;
    setter->background = setter->underline = NO_BOX;
    if ((request->indexed && !text_index_line(setter, start, end)) ||
        !(request->on_grid ? text_set_cells : text_set_glyphs)(setter, start, end)) {
        return false;
    }
    TextLine line = {.width = setter->pen,
                     .run_end = scratch->runs.length / sizeof(GlyphRun),
                     .box_end = scratch->boxes.length / sizeof(SpanBox),
                     .cell_end = scratch->cells.length / sizeof(PlacedCell),
                     .grapheme_end = scratch->graphemes.length / sizeof(PlacedGrapheme),
                     .start = start < setter->count ? chars[start].offset : (uint32_t)cursor->previous};
    line.end = end > start ? chars[end - 1].offset + chars[end - 1].length : line.start;
    if (start == end && cursor->span < request->span_count) {
        line_make_room(setter, &request->spans[cursor->span], &line);
    }
    for (size_t i = start; i < end; i++) {
        if (i == start || chars[i].span != chars[i - 1].span) {
            line_make_room(setter, text_setter_span(setter, i), &line);
        }
    }
    buffer_append(&scratch->lines, &line, sizeof line);
    setter->line++;
    return !scratch->lines.failed;
}

static bool paragraph_set(TextSetter *setter, const void *cursor) {
    if (!paragraph_measure(setter)) {
        return false;
    }
    if (setter->request->wrap <= 0 || setter->em <= 0) {
        return line_set(setter, cursor, 0, setter->count);
    }
    LineBreak found = {0, 0};
    do {
        size_t start = found.next;
        if (!text_break_line(setter, start, setter->request->wrap / setter->em, &found) ||
            !line_set(setter, cursor, start, found.end)) {
            return false;
        }
    } while (found.next < setter->count);
    return true;
}

static double line_indent(const TextRequest *request, double widest, const TextLine *line) {
    double spare = widest - line->width;
    return request->align == ALIGN_RIGHT ? spare : request->align == ALIGN_CENTER ? spare / 2 : 0;
}

static void ink_add(TextLayout *layout, size_t *count, Box box) {
    layout->ink = (*count)++ ? box_union(layout->ink, box) : box;
}

/* Adds a line to the index, and moves its graphemes to their places in the layout. */
static void line_index(const TextSetter *setter, uint32_t row, double indent, PlacedLine placed) {
    const TextLine *line = (const TextLine *)setter->scratch->lines.data + row;
    PlacedGrapheme *graphemes = (PlacedGrapheme *)setter->scratch->graphemes.data;
    double em = setter->em;
    for (size_t i = row ? line[-1].grapheme_end : 0; i < line->grapheme_end; i++) {
        PlacedGrapheme *grapheme = &graphemes[i];
        grapheme->box_left = snapped(grapheme->left + indent, em);
        grapheme->box_right = snapped(grapheme->right + indent, em);
        grapheme->left = (grapheme->left + indent) * em;
        grapheme->right = (grapheme->right + indent) * em;
    }
    placed.start = line->start;
    placed.end = line->end;
    placed.box.min.x = indent * em;
    placed.box.max.x = (indent + fmax(line->width, 0)) * em;
    buffer_append(&setter->scratch->placed_lines, &placed, sizeof placed);
}

/* At sizes that are snapped, an underline is at least a unit thick, and a unit clear of the letters. */
static void underline_place(Box *box, double baseline, double em) {
    double least = fmin(em / SMALLEST_SNAPPED_SIZE, 1);
    double thickness = box->max.y > box->min.y ? fmax(snapped(box->max.y - box->min.y, em), least) : 0;
    box->min.y = baseline + fmax(snapped(box->min.y, em), least);
    box->max.y = box->min.y + thickness;
}

/* Moves the runs and boxes from ems along their lines to their places in the layout. */
static void glyphs_arrange(const TextSetter *setter, LineMetrics metrics, double widest, TextLayout *layout) {
    const TextLine *lines = (const TextLine *)setter->scratch->lines.data;
    GlyphRun *runs = (GlyphRun *)setter->scratch->runs.data;
    SpanBox *boxes = (SpanBox *)setter->scratch->boxes.data;
    double em = setter->em;
    double grown = 0; /* the units that larger spans have added to the lines so far */
    size_t inks = 0, run = 0, box = 0;
    for (uint32_t row = 0; row < setter->line; row++) {
        const TextLine *line = &lines[row];
        double indent = line_indent(setter->request, widest, line);
        double baseline = snapped(row * metrics.pitch + metrics.baseline, em) + grown + line->above;
        double grown_after = grown + line->above + line->below;
        for (; run < line->run_end; run++) {
            runs[run].origin = (Vec2){(runs[run].origin.x + indent) * em, baseline};
            runs[run].scale *= em;
            ink_add(layout, &inks, glyph_run_box(&runs[run], runs[run].ink));
        }
        for (; box < line->box_end; box++) {
            Box *area = &boxes[box].box;
            area->min.x = snapped(area->min.x + indent, em);
            area->max.x = snapped(area->max.x + indent, em);
            if (boxes[box].kind == BOX_BACKGROUND) {
                area->min.y += snapped(row * metrics.pitch, em) + grown + line->above;
                area->max.y += snapped((row + 1) * metrics.pitch, em) + grown + line->above;
            } else {
                underline_place(area, baseline, em);
            }
            ink_add(layout, &inks, *area);
        }
        if (setter->request->indexed) {
            Box rows = {{0, row * metrics.pitch * em + grown},
                        {0, (row + 1) * metrics.pitch * em + grown_after}};
            line_index(setter, row, indent, (PlacedLine){.box = rows, .baseline = baseline});
        }
        layout->baseline = row == 0 ? baseline : layout->baseline;
        grown = grown_after;
    }
    layout->size = (Vec2){widest * em, setter->line * metrics.pitch * em + grown};
}

static void cells_arrange(const TextSetter *setter, double widest, TextLayout *layout) {
    const TextLine *lines = (const TextLine *)setter->scratch->lines.data;
    PlacedCell *cells = (PlacedCell *)setter->scratch->cells.data;
    size_t cell = 0;
    for (uint32_t row = 0; row < setter->line; row++) {
        int32_t indent = (int32_t)line_indent(setter->request, widest, &lines[row]);
        for (; cell < lines[row].cell_end; cell++) {
            cells[cell].column += indent;
        }
        if (setter->request->indexed) {
            line_index(setter, row, indent, (PlacedLine){.box = {{0, row}, {0, row + 1}}, .baseline = row});
        }
    }
    layout->size = (Vec2){widest, setter->line};
}

static const void *buffer_keep(const Buffer *buffer, Arena *arena) {
    return arena_copy(arena, buffer_str(buffer).data, buffer->length);
}

static const TextIndex *index_keep(const TextScratch *scratch, Arena *arena) {
    TextIndex index = {buffer_keep(&scratch->graphemes, arena), buffer_keep(&scratch->placed_lines, arena),
                       scratch->graphemes.length / sizeof(PlacedGrapheme),
                       scratch->placed_lines.length / sizeof(PlacedLine)};
    return index.graphemes && index.lines && !scratch->placed_lines.failed
               ? arena_copy(arena, &index, sizeof index)
               : NULL;
}

static const TextLayout *layout_finish(const TextSetter *setter, LineMetrics metrics, Arena *arena) {
    const TextScratch *scratch = setter->scratch;
    const TextLine *lines = (const TextLine *)scratch->lines.data;
    double widest = 0;
    for (uint32_t row = 0; row < setter->line; row++) {
        widest = fmax(widest, lines[row].width);
    }
    TextLayout layout = {.run_count = scratch->runs.length / sizeof(GlyphRun),
                         .glyph_count = scratch->glyphs.length / sizeof(PlacedGlyph),
                         .box_count = scratch->boxes.length / sizeof(SpanBox),
                         .cell_count = scratch->cells.length / sizeof(PlacedCell)};
    if (setter->request->on_grid) {
        cells_arrange(setter, widest, &layout);
    } else {
        glyphs_arrange(setter, metrics, widest, &layout);
    }
    layout.runs = buffer_keep(&scratch->runs, arena);
    layout.glyphs = buffer_keep(&scratch->glyphs, arena);
    layout.boxes = buffer_keep(&scratch->boxes, arena);
    layout.cells = buffer_keep(&scratch->cells, arena);
    layout.text = (Str){buffer_keep(&scratch->text, arena), scratch->text.length};
    layout.index = setter->request->indexed ? index_keep(scratch, arena) : NULL;
    bool kept = (layout.index || !setter->request->indexed) && layout.runs && layout.glyphs && layout.boxes &&
                layout.cells && layout.text.data;
    return kept ? arena_copy(arena, &layout, sizeof layout) : NULL;
}

/* The first font sets the lines and tab stops, whichever fonts the characters come from. */
static bool metrics_read(TextSetter *setter, LineMetrics *metrics) {
    const TextRequest *request = setter->request;
    bool has_other_lengths = request->letter_spacing != 0;
    for (size_t i = 0; i < request->span_count; i++) {
        const TextSpan *span = &request->spans[i];
        has_other_lengths |= span->has_size;
        if (span->font_count > 0 && !font_face_open(setter->fonts, span->fonts[0]->faces)) {
            return false;
        }
    }
    FontFace *face = request->fonts[0]->faces;
    if (!font_face_open(setter->fonts, face) || !font_face_vary(face, (Variation){0})) {
        return false;
    }
    if (has_other_lengths && request->font_size < 1) {
        setter->plain_size = request->font_size;
    } else {
        setter->em = request->font_size;
    }
    setter->spacing = request->letter_spacing == 0 ? 0 : request->letter_spacing / setter->em;
    *metrics = face_metrics(face, request->line_height);
    *metrics = (LineMetrics){metrics->pitch * setter->plain_size, metrics->baseline * setter->plain_size};
    setter->tab_width *= (font_face_advance(face, ' ', 0.5) * setter->plain_size + setter->spacing);
    return true;
}

static const TextLayout *layout_make(Fonts *fonts, const TextRequest *request, Arena *arena,
                                     Diagnostics *diagnostics, bool recalls) {
    TextSetter setter = {.request = request,
                         .fonts = fonts,
                         .scratch = fonts_scratch(fonts),
                         .diagnostics = diagnostics,
                         .em = 1,
                         .plain_size = 1,
                         .tab_width = request->tab_spaces ? request->tab_spaces : TAB_SPACES};
    LineMetrics metrics = {1, 0};
    if (!setter.scratch ||
        (!request->on_grid && (!metrics_read(&setter, &metrics) || !text_choose_features(&setter)))) {
        return NULL;
    }
    SpanCursor cursor = {0};
    for (bool more = true; more;) {
        if (!paragraph_read(&setter, &cursor, &more)) {
            return NULL;
        }
        bool is_cached = recalls && setter.count > 0 && (more || setter.line > 0);
        if (!(is_cached ? text_set_cached(&setter, paragraph_set, &cursor)
                        : paragraph_set(&setter, &cursor))) {
            return NULL;
        }
    }
    return layout_finish(&setter, metrics, arena);
}

const TextLayout *text_layout(Fonts *fonts, const TextRequest *request, Arena *arena,
                              Diagnostics *diagnostics) {
    return layout_make(fonts, request, arena, diagnostics, false);
}

const TextLayout *text_layout_recalling(Fonts *fonts, const TextRequest *request, Arena *arena,
                                        Diagnostics *diagnostics) {
    return layout_make(fonts, request, arena, diagnostics, !request->on_grid && !request->indexed);
}

Vec2 text_layout_size(const TextLayout *layout) {
    return layout->size;
}

double text_layout_baseline(const TextLayout *layout) {
    return layout->baseline;
}

static bool arrays_equal(const void *a, size_t a_count, const void *b, size_t b_count, size_t item_size) {
    return str_equal((Str){a, a_count * item_size}, (Str){b, b_count * item_size});
}

bool text_layout_equal(const TextLayout *a, const TextLayout *b) {
    return a == b || (a->size.x == b->size.x && a->size.y == b->size.y &&
                      arrays_equal(a->runs, a->run_count, b->runs, b->run_count, sizeof *a->runs) &&
                      arrays_equal(a->glyphs, a->glyph_count, b->glyphs, b->glyph_count, sizeof *a->glyphs) &&
                      arrays_equal(a->boxes, a->box_count, b->boxes, b->box_count, sizeof *a->boxes) &&
                      arrays_equal(a->cells, a->cell_count, b->cells, b->cell_count, sizeof *a->cells) &&
                      str_equal(a->text, b->text));
}
