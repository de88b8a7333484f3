/* Frames of text. Each row of the screen is one `use`, which names the line that it shows now. */
#include "base/utf8.h"
#include "cells/box_drawing.h"
#include "codec/svg_writer/builder.h"

#define DECORATIONS (CELL_UNDERLINE | CELL_STRIKE | CELL_BAR)

typedef struct {
    Builder *builder;
    CellPainter *painter;
    int width, height; /* of a cell */
    Matrix lettering;  /* from where a glyph is laid out to where it goes in its cell */
} CellWriter;

/* One cell */

/* Each level of coverage is a path of rectangles. Equal rows are joined. */
static void write_coverage(Buffer *out, const CellMask *mask) {
    bool has_level[256] = {false};
    size_t width = (size_t)mask->width;
    for (size_t i = 0; i < width * (size_t)mask->height; i++) {
        has_level[mask->coverage[i]] = true;
    }
    for (int level = 1; level < 256; level++) {
        if (!has_level[level]) {
            continue;
        }
        buffer_append_text(out, "<path shape-rendering=\"crispEdges\" d=\"");
        for (int top = 0, bottom = 1; top < mask->height; top = bottom++) {
            const uint8_t *row = mask->coverage + (size_t)top * width;
            while (bottom < mask->height &&
                   memcmp(row, mask->coverage + (size_t)bottom * width, width) == 0) {
                bottom++;
            }
            for (int left = 0, right = 1; left < mask->width; left = right++) {
                while (right < mask->width && row[right] == row[left]) {
                    right++;
                }
                if (row[left] == level) {
                    buffer_format(out, "M%d %dH%dV%dH%dz", left, top, right, bottom, left);
                }
            }
        }
        buffer_append_byte(out, '"');
        if (level < 255) {
            write_number_attribute(out, "opacity", level / 255.0, 3);
        }
        buffer_append_text(out, "/>");
    }
}

static void write_outline(Builder *builder, Buffer *out, const Path *path, const Matrix *transform) {
    Arena *arena = &builder->document.scratch;
    Vec2 *points = arena_array(arena, path->point_count, sizeof *points);
    for (size_t i = 0; i < path->point_count; i++) {
        points[i] = matrix_apply(transform, path->points[i]);
    }
    TrackValue data = path_value(path, arena);
    data.numbers = (const double *)points;
    buffer_append_text(out, "<path d=\"");
    write_path(out, &data, 2, false);
    buffer_append_text(out, "\"/>");
}

/* ╭ ╮ ╯ ╰, as a band between two quarter circles. */
static void write_arc(const CellWriter *writer, Buffer *out, int32_t code) {
    static const uint8_t verbs[] = {PATH_MOVE, PATH_LINE,  PATH_CUBIC, PATH_LINE, PATH_LINE,
                                    PATH_LINE, PATH_CUBIC, PATH_LINE,  PATH_CLOSE};
    const double bend = 0.4477; /* how far a quarter circle's control points stop short of its corner */
    double half = box_drawing_line_width(writer->width, writer->height) / 2.0;
    Vec2 middle = {floor(writer->width / 2.0 - half) + half, floor(writer->height / 2.0 - half) + half};
    bool right = code == 0x256d || code == 0x2570, down = code <= 0x256e;
    double r = fmax(half, fmin(middle.x, middle.y) - 0.5), outer = (r + half) * bend - half,
           inner = (r - half) * bend + half;
    double x = right ? writer->width - middle.x : middle.x, y = down ? writer->height - middle.y : middle.y;
    const Vec2 points[] = {{x, -half}, {r, -half}, {outer, -half}, {-half, outer}, {-half, r}, {-half, y},
                           {half, y},  {half, r},  {half, inner},  {inner, half},  {r, half},  {x, half}};
    write_outline(
        writer->builder, out,
        path_adopt(&writer->builder->document.scratch, verbs, COUNT_OF(verbs), points, COUNT_OF(points)),
        &(Matrix){right ? 1 : -1, 0, 0, down ? 1 : -1, middle.x, middle.y});
}

static void write_diagonal(const CellWriter *writer, Buffer *out, bool rising) {
    double w = writer->width, h = writer->height;
    double half = box_drawing_line_width(writer->width, writer->height) / 2.0 * hypot(w, h), x = half / h,
           y = half / w;
    const Vec2 points[] = {{0, 0}, {x, 0}, {w, h - y}, {w, h}, {w - x, h}, {0, y}};
    write_outline(writer->builder, out,
                  path_polygon(&writer->builder->document.scratch, points, COUNT_OF(points), true),
                  rising ? &(Matrix){1, 0, 0, -1, 0, h} : &MATRIX_IDENTITY);
}

/* False if the character is not one of those that are geometry. */
static bool write_geometry(const CellWriter *writer, Buffer *out, int32_t code, CellMask mask) {
    if (code >= 0x256d && code <= 0x2570) {
        write_arc(writer, out, code);
    } else if (code >= 0x2571 && code <= 0x2573) {
        write_diagonal(writer, out, code != 0x2572);
        if (code == 0x2573) {
            write_diagonal(writer, out, false);
        }
    } else {
        mask.coverage =
            arena_array(&writer->builder->document.scratch, (size_t)mask.width, (size_t)mask.height);
        if (!box_drawing_draw(&mask, code)) {
            return false;
        }
        write_coverage(out, &mask);
    }
    return true;
}

static void write_glyphs(const CellWriter *writer, Buffer *out, const Cell *cell) {
    Builder *builder = writer->builder;
    Matrix m;
    const TextLayout *layout = cell_painter_text(writer->painter, cell, &m);
    if (!layout) {
        document_fail(&builder->document);
    }
    m = matrix_multiply(&writer->lettering, &m);
    for (uint32_t r = 0; r < layout->run_count; r++) {
        const GlyphRun *run = &layout->runs[r];
        for (const PlacedGlyph *glyph = layout->glyphs + run->first;
             glyph < layout->glyphs + run->first + run->count; glyph++) {
            Vec2 origin = point_step(run->origin, (Vec2){glyph->x, glyph->y}, run->scale);
            const char *picture =
                glyph->colored ? define_color_glyph(builder, run, glyph->id, PIXEL_WHITE) : NULL;
            if (picture) {
                double scale = m.a * run->scale;
                write_use(out, picture, point_step((Vec2){0, 0}, matrix_apply(&m, origin), 1 / scale));
                buffer_append_text(out, " transform=\"scale(");
                write_number(out, scale, 6);
                buffer_append_text(out, ")\"/>");
            } else {
                write_outline(builder, out, trace_glyph(builder, run, glyph->id, origin, run->scale), &m);
            }
        }
    }
}

static bool is_space(const Cell *cell) {
    return cell->length == 0 || (cell->length == 1 && cell->text[0] == ' ');
}

static const char *define_cell(const CellWriter *writer, const Cell *cell) {
    Builder *builder = writer->builder;
    Buffer *out = &builder->cell;
    CellMask mask = {NULL, cell->flags & CELL_WIDE ? 2 * writer->width : writer->width, writer->height};
    size_t offset = 0;
    buffer_clear(out);
    buffer_append_text(out, "<g");
    if (cell->flags & CELL_DIM) {
        write_number_attribute(out, "opacity", CELL_DIM_STRENGTH / 255.0, 3);
    }
    buffer_append_byte(out, '>');
    if (!is_space(cell) &&
        !write_geometry(writer, out, utf8_next((Str){cell->text, cell->length}, &offset), mask)) {
        write_glyphs(writer, out, cell);
    }
    if (cell->flags & DECORATIONS) {
        Cell lines = CELL_SPACE;
        lines.flags = cell->flags & (DECORATIONS | CELL_WIDE);
        mask.coverage = (uint8_t *)cell_painter_coverage(writer->painter, &lines);
        if (!mask.coverage) {
            document_fail(&builder->document);
        }
        write_coverage(out, &mask);
    }
    /* One element needs no group, which would double what the browser keeps for each letter. */
    Str markup = document_check(&builder->document, out), inside = {markup.data + 3, markup.length - 3};
    if (markup.data[2] == '>' && inside.length > 0 && !memchr(inside.data + 1, '<', inside.length - 1)) {
        return document_define(&builder->document, inside);
    }
    buffer_append_text(out, "</g>");
    return define_markup(builder, out);
}

static const char *find_cell(const CellWriter *writer, const Cell *cell) {
    struct {
        const CellPainter *painter;
        Cell cell;
    } key = {writer->painter, *cell};
    key.cell.foreground = key.cell.background = 0;
    key.cell.flags &= (uint8_t)~CELL_INVERSE;
    void **place = memo_find(writer->builder, &writer->builder->cells, &key, sizeof key);
    if (!*place) {
        *place = (void *)define_cell(writer, cell);
    }
    return *place;
}

/* Rows */

/* The right half of a wide character has the left half's colours. */
static Pixel paper_at(const CellGrid *grid, const Cell *cells, int column) {
    bool is_half = column > 0 && (cells[column - 1].flags & CELL_WIDE);
    return cell_resolved(&cells[column - is_half], grid).background;
}

static void write_backgrounds(const CellWriter *writer, const CellGrid *grid, const Cell *cells) {
    Buffer *out = &writer->builder->line;
    for (int left = 0, right = 1; left < grid->columns; left = right++) {
        Pixel paper = paper_at(grid, cells, left);
        while (right < grid->columns && paper_at(grid, cells, right) == paper) {
            right++;
        }
        if (paper != grid->background && pixel_alpha(paper) > 0) {
            buffer_format(out, "<path shape-rendering=\"crispEdges\" d=\"M%d 0H%dV%dH%dz\"",
                          left * writer->width, right * writer->width, writer->height, left * writer->width);
            write_fill(out, paper);
            buffer_append_text(out, "/>");
        }
    }
}

static const char *define_row(const CellWriter *writer, const CellGrid *grid, const Cell *cells, Pixel ink,
                              double *glyphs) {
    Builder *builder = writer->builder;
    LineWriter line = {.builder = builder};
    buffer_clear(&builder->line);
    buffer_append_text(&builder->line, "<g>");
    write_backgrounds(writer, grid, cells);
    for (int column = 0; column < grid->columns; column += cells[column].flags & CELL_WIDE ? 2 : 1) {
        Cell cell = cell_resolved(&cells[column], grid);
        if (is_space(&cell) && !(cell.flags & DECORATIONS)) {
            line_end_word(&line);
        } else {
            line_add(&line, find_cell(writer, &cell), (Vec2){column * writer->width, 0},
                     cell.foreground == ink ? NULL : &cell.foreground);
            ++*glyphs;
        }
    }
    line_end_word(&line);
    buffer_append_text(&builder->line, "</g>");
    return define_markup(builder, &builder->line);
}

typedef struct {
    const char *reference;
    double glyphs;
} Row;

/* Most rows were seen before. Two hashes stand for a row, since its cells take far more room than its markup.
 */
static const Row *find_row(const CellWriter *writer, const CellGrid *grid, const Cell *cells, Pixel ink) {
    uint64_t key[] = {0, 0, (uintptr_t)writer->painter, (uint64_t)grid->foreground << 32 | grid->background};
    for (size_t i = 0; i < (size_t)grid->columns * sizeof(Cell); i += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)cells + i, sizeof word);
        key[0] = (key[0] ^ key[0] >> 32 ^ word) * 0x9e3779b97f4a7c15U;
        key[1] = ((key[1] ^ key[1] >> 29) + word + i) * 0xbf58476d1ce4e5b9U;
    }
    void **place = memo_find(writer->builder, &writer->builder->rows, key, sizeof key);
    if (!*place) {
        Row *row = *place = ARENA_NEW(&writer->builder->document.arena, Row);
        row->reference = define_row(writer, grid, cells, ink, &row->glyphs);
    }
    return *place;
}

/* Painted cells that don't divide the picture start on whole pixels, and their glyphs are not stretched. This
 * is how far before its even place a cell starts, on average. */
static double mean_lead(double size, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += fmod(i * size, count) / count;
    }
    return sum / count;
}

/* Undoes, for glyphs, the stretch of cells that were spread out. They stay evenly spaced. */
static Matrix lettering_of(const CellGrid *grid, Vec2 size, Vec2 laid_out) {
    double x = laid_out.x * grid->columns / size.x, y = laid_out.y * grid->rows / size.y;
    if (x > 1 || y > 1) {
        return MATRIX_IDENTITY;
    }
    return (Matrix){x, 0, 0, y, -x * mean_lead(size.x, grid->columns), -y * mean_lead(size.y, grid->rows)};
}

void build_cells(const Parent *parent, const CellGrid *grid, const ShapePlacement *placement,
                 CellPainter **painter) {
    Builder *builder = parent->builder;
    Document *document = &builder->document;
    Vec2 cell = {placement->size.x / grid->columns, placement->size.y / grid->rows};
    Vec2 laid_out = placement->cell.x > 0 ? placement->cell : cell;
    CellWriter writer = {builder, *painter, (int)laid_out.x, (int)laid_out.y,
                         lettering_of(grid, placement->size, laid_out)};
    if (!writer.painter) {
        writer.painter = *painter =
            cell_painter_create(writer.width, writer.height, placement->fonts, builder->diagnostics);
    }
    if (!writer.painter) {
        builder->is_reported = true;
        document_fail(document);
    }
    build_list(parent, &(DrawList){.background = {.color = grid->background}});
    Parent screen;
    Pixel ink = cell_resolved(&CELL_SPACE, grid).foreground;
    if (!open_child(parent, (Identity){.tag = "g"},
                    &(Matrix){cell.x / writer.width, 0, 0, cell.y / writer.height, 0, 0}, parent->view,
                    &screen)) {
        return;
    }
    set_color(&screen, screen.element, ATTRIBUTE_FILL, color_from_pixel(ink));
    for (int index = 0; index < grid->rows; index++) {
        const Row *row = find_row(&writer, grid, cell_grid_row(grid, index), ink);
        Parent leaf = screen;
        leaf.element = element_child(document, screen.element, (Identity){.tag = "use"});
        element_set_word(document, leaf.element, ATTRIBUTE_HREF, row->reference);
        set_length(&leaf, ATTRIBUTE_Y, (double)index * writer.height);
        mark_shown(&leaf, parent->view, row->glyphs);
    }
}
