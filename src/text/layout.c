/* Reads the spans a paragraph at a time, breaks each into lines, and places the lines. */
#include "text/layout.h"

#include "base/number.h"
#include "base/utf8.h"
#include "text/cell.h"
#include "text/setter.h"

#include <math.h>
#include <utf8proc.h>

/* Where lines may break: a small part of Unicode's line breaking rules. */

enum {
    ZERO_WIDTH_SPACE = 0x200b,
    WORD_JOINER = 0x2060
};

static bool is_no_break(uint32_t code) {
    return code == 0xa0 || code == 0x2007 || code == 0x202f || code == WORD_JOINER;
}

static bool is_breaking_space(uint32_t code) {
    if (code < 0x80) {
        return code == ' ' || code == '\t';
    }
    return code == ZERO_WIDTH_SPACE ||
           (utf8proc_category((int32_t)code) == UTF8PROC_CATEGORY_ZS && !is_no_break(code));
}

static bool is_dash(uint32_t code) {
    return code == '-' || code == 0x2010 || code == 0x2013 || code == 0x2014;
}

static bool is_letter(uint32_t code) {
    utf8proc_category_t category = utf8proc_category((int32_t)code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

/* Chinese, Japanese and Korean break between any two characters, but punctuation stays with its word. */
static bool breaks_between_wide(uint32_t before, uint32_t after) {
    if ((before | after) < 0x80 ||
        (utf8proc_charwidth((int32_t)before) != 2 && utf8proc_charwidth((int32_t)after) != 2)) {
        return false;
    }
    utf8proc_category_t left = utf8proc_category((int32_t)before);
    utf8proc_category_t right = utf8proc_category((int32_t)after);
    return left != UTF8PROC_CATEGORY_PS && left != UTF8PROC_CATEGORY_PI && right != UTF8PROC_CATEGORY_PE &&
           right != UTF8PROC_CATEGORY_PF && right != UTF8PROC_CATEGORY_PO && right != UTF8PROC_CATEGORY_LM &&
           !is_no_break(before) && !is_no_break(after);
}

/* `index` is past the line's first visible character, and is no space itself. */
static bool may_break_before(const uint32_t *codes, size_t index) {
    uint32_t before = codes[index - 1];
    if (is_breaking_space(before)) {
        return true;
    }
    if (is_dash(before)) {
        return index >= 2 && is_letter(codes[index - 2]) && is_letter(codes[index]);
    }
    return breaks_between_wide(before, codes[index]);
}

/* The measured characters from `start` that fit in `width` end at `*end`. Returns where the next line starts.
 */
static size_t text_break_line(const TextSetter *setter, size_t start, double width, size_t *end) {
    size_t next = start; /* the last place to break */
    bool visible = false;
    double x = 0;
    for (size_t i = start; i < setter->count; i++) {
        if (!setter->chars[i].starts_cluster) {
            continue;
        }
        uint32_t code = setter->codes[i];
        x = code == '\t' ? text_next_tab_stop(setter, x) : x + setter->chars[i].advance;
        if (is_breaking_space(code)) {
            continue;
        }
        if (visible && may_break_before(setter->codes, i)) {
            next = i;
        }
        if (i > start && number_less(width, x)) {
            next = next > start ? next : i; /* a word wider than the line is cut */
            for (*end = next; *end > start && is_breaking_space(setter->codes[*end - 1]);) {
                --*end;
            }
            return next;
        }
        visible = true;
    }
    /* The paragraph's last spaces count, but only as far as they fit. */
    x = 0;
    for (*end = start; *end < setter->count; ++*end) {
        uint32_t code = setter->codes[*end];
        x = code == '\t' ? text_next_tab_stop(setter, x) : x + setter->chars[*end].advance;
        if (number_less(width, x) && is_breaking_space(code)) {
            break;
        }
    }
    return setter->count;
}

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
                       .bold = span->bold};
    buffer_append(&setter->scratch->cells, &cell, sizeof cell);
}

static void spaces_set(TextSetter *setter, const TextSpan *span, int count) {
    Buffer *text = &setter->scratch->text;
    for (int i = 0; i < count; i++) {
        if (pixel_alpha(span->background) > 0) {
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
    }
    return !scratch->text.failed && !scratch->cells.failed;
}

/* Paragraphs and lines */

#define SMALLEST_SNAPPED_SIZE 6

/* A place in the request's spans. */
typedef struct {
    size_t span, offset;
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
            cursor->offset = 0;
            continue;
        }
        int32_t code = utf8_next(text, &cursor->offset);
        bool skipped = code == '\n' && cursor->after_return;
        cursor->after_return = code == '\r';
        if (!skipped) {
            return code < 0 ? 0xfffd : code;
        }
    }
    return -1;
}

static bool is_line_break(int32_t code) {
    return (code >= '\n' && code <= '\r') || code == 0x85 || code == 0x2028 || code == 0x2029;
}

/* Reads up to the next line break, and sets `*more` if there was one. */
static bool paragraph_read(TextSetter *setter, SpanCursor *cursor, bool *more) {
    TextScratch *scratch = setter->scratch;
    buffer_clear(&scratch->codes);
    buffer_clear(&scratch->chars);
    int32_t before = -1, state = 0, code;
    while ((code = cursor_next(setter->request, cursor)) >= 0 && !is_line_break(code)) {
        TextChar read = {.span = (uint32_t)cursor->span, .starts_grapheme = true};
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
    setter->codes = (const uint32_t *)scratch->codes.data;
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

static bool line_set(TextSetter *setter, size_t start, size_t end) {
    TextScratch *scratch = setter->scratch;
    setter->pen = 0;
    if (!(setter->request->on_grid ? text_set_cells : text_set_glyphs)(setter, start, end)) {
        return false;
    }
    TextLine line = {setter->pen, scratch->runs.length / sizeof(GlyphRun),
                     scratch->cells.length / sizeof(PlacedCell)};
    buffer_append(&scratch->lines, &line, sizeof line);
    setter->line++;
    return !scratch->lines.failed;
}

static bool paragraph_set(TextSetter *setter) {
    const TextRequest *request = setter->request;
    double em = request->on_grid ? 1 : request->font_size;
    if (request->wrap <= 0 || em <= 0) {
        return line_set(setter, 0, setter->count);
    }
    size_t start = 0;
    do {
        size_t end;
        size_t next = text_break_line(setter, start, request->wrap / em, &end);
        if (!line_set(setter, start, end)) {
            return false;
        }
        start = next;
    } while (start < setter->count);
    return true;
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

static double line_indent(const TextRequest *request, double widest, const TextLine *line) {
    double spare = widest - line->width;
    return request->align == ALIGN_RIGHT ? spare : request->align == ALIGN_CENTER ? spare / 2 : 0;
}

static void ink_add(TextLayout *layout, size_t *count, Box box) {
    layout->ink = (*count)++ ? box_union(layout->ink, box) : box;
}

/* Moves the runs and boxes from ems along their lines to their places in the layout. */
static void glyphs_arrange(const TextSetter *setter, LineMetrics metrics, double widest, TextLayout *layout) {
    const TextLine *lines = (const TextLine *)setter->scratch->lines.data;
    GlyphRun *runs = (GlyphRun *)setter->scratch->runs.data;
    SpanBox *boxes = (SpanBox *)setter->scratch->boxes.data;
    double size = setter->request->font_size;
    size_t inks = 0, run = 0;
    for (uint32_t row = 0; row < setter->line; row++) {
        double indent = line_indent(setter->request, widest, &lines[row]);
        double baseline = snapped(row * metrics.pitch + metrics.baseline, size);
        for (; run < lines[row].run_end; run++) {
            runs[run].origin = (Vec2){(runs[run].origin.x + indent) * size, baseline};
            runs[run].scale *= size;
            ink_add(layout, &inks, glyph_run_box(&runs[run], runs[run].ink));
        }
    }
    for (size_t i = 0; i < layout->box_count; i++) {
        uint32_t row = boxes[i].line;
        double indent = line_indent(setter->request, widest, &lines[row]);
        Box *box = &boxes[i].box;
        *box = (Box){{snapped(box->min.x + indent, size), snapped(row * metrics.pitch, size)},
                     {snapped(box->max.x + indent, size), snapped((row + 1) * metrics.pitch, size)}};
        ink_add(layout, &inks, *box);
    }
    layout->baseline = snapped(metrics.baseline, size);
    layout->size = (Vec2){widest * size, setter->line * metrics.pitch * size};
}

static void cells_arrange(const TextSetter *setter, double widest, TextLayout *layout) {
    const TextLine *lines = (const TextLine *)setter->scratch->lines.data;
    PlacedCell *cells = (PlacedCell *)setter->scratch->cells.data;
    size_t cell = 0;
    for (uint32_t row = 0; row < setter->line; row++) {
        for (; cell < lines[row].cell_end; cell++) {
            cells[cell].column += (int32_t)line_indent(setter->request, widest, &lines[row]);
        }
    }
    layout->size = (Vec2){widest, setter->line};
}

static const void *buffer_keep(const Buffer *buffer, Arena *arena) {
    return arena_copy(arena, buffer_str(buffer).data, buffer->length);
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
    bool kept = layout.runs && layout.glyphs && layout.boxes && layout.cells && layout.text.data;
    return kept ? arena_copy(arena, &layout, sizeof layout) : NULL;
}

/* The first font sets the lines and tab stops, whichever fonts the characters come from. */
static bool metrics_read(TextSetter *setter, LineMetrics *metrics) {
    const TextRequest *request = setter->request;
    FontFace *face = font_face(request->fonts[0], false, 0);
    if (!font_face_open(setter->fonts, face)) {
        return false;
    }
    double height = face->ascent + face->descent;
    if (request->line_height > 0) {
        *metrics = (LineMetrics){request->line_height, face->ascent + (request->line_height - height) / 2};
    } else {
        *metrics = (LineMetrics){height + face->line_gap, face->ascent};
    }
    setter->tab_width = TAB_SPACES * font_face_advance(face, ' ', 0.5);
    return true;
}

const TextLayout *text_layout(Fonts *fonts, const TextRequest *request, Arena *arena,
                              Diagnostics *diagnostics) {
    TextSetter setter = {.request = request,
                         .fonts = fonts,
                         .scratch = fonts_scratch(fonts),
                         .diagnostics = diagnostics,
                         .tab_width = TAB_SPACES};
    LineMetrics metrics = {1, 0};
    if (!setter.scratch || (!request->on_grid && !metrics_read(&setter, &metrics))) {
        return NULL;
    }
    SpanCursor cursor = {0};
    for (bool more = true; more;) {
        if (!paragraph_read(&setter, &cursor, &more) || !paragraph_measure(&setter) ||
            !paragraph_set(&setter)) {
            return NULL;
        }
    }
    return layout_finish(&setter, metrics, arena);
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
