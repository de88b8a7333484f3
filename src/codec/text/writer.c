/* Plain and ANSI text, from cells or from pixels. */
#include "codec/text/text.h"

#include <stdlib.h>

#define DEFAULT_COLUMNS 80
#define STYLE_FLAGS (CELL_BOLD | CELL_DIM | CELL_ITALIC | CELL_UNDERLINE | CELL_INVERSE | CELL_STRIKE)
#define FRAME_SEPARATOR "\f\n"

static const char brightness_ramp[] = " .:-=+*#%@";

/* Pixels are averaged into square dots, of which a cell holds two, one above the other. */
typedef struct {
    int columns, dot_rows;
    Cell row[];
} TextCoder;

static void *text_coder_create(const FrameSource *source, const EncodeOptions *options) {
    int columns = options->columns > 0 ? options->columns : DEFAULT_COLUMNS;
    columns = columns < source->width ? columns : source->width;
    TextCoder *coder = malloc(sizeof *coder + (size_t)columns * sizeof(Cell));
    if (coder) {
        int64_t dot_rows =
            columns ? ((int64_t)source->height * columns + source->width / 2) / source->width : 0;
        coder->columns = columns;
        coder->dot_rows = dot_rows > 1 ? (int)dot_rows : 1;
    }
    return coder;
}

/* The mean of `dots` dots downwards from this one, weighted by alpha. Dots below the picture are left out. */
static Pixel dots_average(const TextCoder *coder, const Pixmap *pixmap, int column, int dot_row, int dots) {
    int end_row = dot_row + dots < coder->dot_rows ? dot_row + dots : coder->dot_rows;
    Rect area = {(int)((int64_t)column * pixmap->width / coder->columns),
                 (int)((int64_t)dot_row * pixmap->height / coder->dot_rows),
                 (int)((int64_t)(column + 1) * pixmap->width / coder->columns),
                 (int)((int64_t)end_row * pixmap->height / coder->dot_rows)};
    uint64_t red = 0, green = 0, blue = 0, weight = 0;
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *row = pixmap_row(pixmap, y);
        for (int x = area.left; x < area.right; x++) {
            unsigned alpha = pixel_alpha(row[x]);
            red += (row[x] & 255) * alpha;
            green += (row[x] >> 8 & 255) * alpha;
            blue += (row[x] >> 16 & 255) * alpha;
            weight += alpha;
        }
    }
    if (weight == 0) {
        return 0;
    }
    uint64_t count = (uint64_t)(area.right - area.left) * (uint64_t)(area.bottom - area.top);
    return pixel_rgba((red + weight / 2) / weight, (green + weight / 2) / weight,
                      (blue + weight / 2) / weight, (weight + count / 2) / count);
}

/* Rec. 601 luma over black. */
static Cell ramp_cell(Pixel pixel) {
    unsigned luma = 299 * (pixel & 255) + 587 * (pixel >> 8 & 255) + 114 * (pixel >> 16 & 255);
    uint64_t full = 1000 * 255 * 255, steps = sizeof brightness_ramp - 2;
    uint64_t step = ((uint64_t)luma * pixel_alpha(pixel) * steps + full / 2) / full;
    return (Cell){.length = 1, .text = {brightness_ramp[step]}};
}

/* Alpha under half shows the terminal's own background. */
static Cell half_block_cell(Pixel top, Pixel bottom) {
    top = pixel_alpha(top) < 128 ? 0 : top | PIXEL_BLACK;
    bottom = pixel_alpha(bottom) < 128 ? 0 : bottom | PIXEL_BLACK;
    if (top) {
        return (Cell){.foreground = top, .background = bottom, .length = 3, .text = "▀"};
    }
    return bottom ? (Cell){.foreground = bottom, .length = 3, .text = "▄"} : (Cell){.length = 1, .text = " "};
}

static const Cell *row_from_pixels(TextCoder *coder, const Pixmap *pixmap, int row, bool styled) {
    for (int column = 0; column < coder->columns; column++) {
        coder->row[column] = styled ? half_block_cell(dots_average(coder, pixmap, column, row * 2, 1),
                                                      dots_average(coder, pixmap, column, row * 2 + 1, 1))
                                    : ramp_cell(dots_average(coder, pixmap, column, row * 2, 2));
    }
    return coder->row;
}

static bool styles_equal(const Cell *a, const Cell *b) {
    return a->foreground == b->foreground && a->background == b->background &&
           ((a->flags ^ b->flags) & STYLE_FLAGS) == 0;
}

static void color_write(Buffer *out, int code, Pixel pixel) {
    buffer_format(out, "%d;2;%u;%u;%u;", code, pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255);
}

/* One escape that leads from one style to another. Whatever must be turned off is turned off by a reset. */
static void style_write(Buffer *out, const Cell *from, const Cell *to) {
    static const struct {
        int flag;
        const char *code;
    } codes[] = {{CELL_BOLD, "1;"},      {CELL_DIM, "2;"},     {CELL_ITALIC, "3;"},
                 {CELL_UNDERLINE, "4;"}, {CELL_INVERSE, "7;"}, {CELL_STRIKE, "9;"}};
    const Cell plain = {0};
    if (styles_equal(from, to)) {
        return;
    }
    buffer_append_text(out, "\033[");
    if ((from->flags & ~to->flags & STYLE_FLAGS) || (from->foreground && !to->foreground) ||
        (from->background && !to->background)) {
        buffer_append_text(out, "0;");
        from = &plain;
    }
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (to->flags & ~from->flags & codes[i].flag) {
            buffer_append_text(out, codes[i].code);
        }
    }
    if (to->foreground != from->foreground) {
        color_write(out, 38, to->foreground);
    }
    if (to->background != from->background) {
        color_write(out, 48, to->background);
    }
    if (!out->failed) {
        out->data[out->length - 1] = 'm';
    }
}

/* White on black is left to the terminal, as is whatever is see-through. Other defaults are spelled out. */
static Cell default_style(const CellGrid *grid) {
    bool has_ink = grid->foreground != PIXEL_WHITE && pixel_alpha(grid->foreground) == 255;
    bool has_paper = grid->background != PIXEL_BLACK && pixel_alpha(grid->background) == 255;
    return (Cell){.foreground = has_ink ? grid->foreground : 0,
                  .background = has_paper ? grid->background : 0};
}

/* `defaults` is NULL for plain text. */
static void row_write(Buffer *out, const Cell *cells, int count, const Cell *defaults) {
    Cell style = {0};
    for (const Cell *cell = cells; cell < cells + count; cell++) {
        if (defaults && cell->length > 0) {
            Cell next = {.foreground = cell->foreground ? cell->foreground : defaults->foreground,
                         .background = cell->background ? cell->background : defaults->background,
                         .flags = cell->flags};
            next.flags |= cell->flags & CELL_BAR ? CELL_UNDERLINE : 0; /* no escape draws a bar */
            style_write(out, &style, &next);
            style = next;
        }
        buffer_append(out, cell->text, cell->length);
    }
    style_write(out, &style, &(Cell){0});
    buffer_append_byte(out, '\n');
}

static bool text_encode(TextCoder *coder, const Picture *picture, bool styled, Buffer *out) {
    Cell colors = picture->cells ? default_style(picture->cells) : (Cell){0};
    const Cell *defaults = styled ? &colors : NULL;
    if (picture->cells) {
        for (int row = 0; row < picture->cells->rows; row++) {
            row_write(out, cell_grid_row(picture->cells, row), picture->cells->columns, defaults);
        }
    } else {
        for (int row = 0; row * 2 < coder->dot_rows; row++) {
            row_write(out, row_from_pixels(coder, picture->pixels, row, styled), coder->columns, defaults);
        }
    }
    return !out->failed;
}

static bool txt_encode(void *coder, const Picture *picture, Buffer *out) {
    return !out || text_encode(coder, picture, false, out);
}

static bool ans_encode(void *coder, const Picture *picture, Buffer *out) {
    return !out || text_encode(coder, picture, true, out);
}

const StillFormat txt_still = {true, FRAME_SEPARATOR, text_coder_create, free, txt_encode};
const StillFormat ans_still = {true, FRAME_SEPARATOR, text_coder_create, free, ans_encode};
