#include "text/layout.h"

#include "base/utf8.h"
#include "text/setter.h"

#include <math.h>
#include <utf8proc.h>

#define SMALLEST_SNAPPED_SIZE 6

/* A place in the request's spans. */
typedef struct {
    size_t span, offset;
    bool after_return;
} Cursor;

/* In ems. */
typedef struct {
    double pitch, baseline;
} LineMetrics;

/* -1 at the end. CR LF reads as one character. */
static int32_t cursor_next(const TextRequest *request, Cursor *cursor) {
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
static bool paragraph_read(TextSetter *setter, Cursor *cursor, bool *more) {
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
    Cursor cursor = {0};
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
