#include "cells/style.h"

#define PALETTE_SIZE 16
#define BRIGHT 8
#define LIGHT_GREY 7

static unsigned cube_level(unsigned step) {
    return step ? 55 + 40 * step : 0;
}

/* The palette, a 6x6x6 cube, then 24 greys. */
static Pixel indexed_color(unsigned index) {
    if (index < PALETTE_SIZE) {
        return index + 1;
    }
    if (index >= 232) {
        unsigned grey = 8 + 10 * (index - 232);
        return pixel_rgba(grey, grey, grey, 255);
    }
    index -= PALETTE_SIZE;
    return pixel_rgba(cube_level(index / 36), cube_level(index / 6 % 6), cube_level(index % 6), 255);
}

/* `values` follow a 38 or a 48. With colons, a colour space may come before red, green and blue. */
static bool extended_color(const int *values, int count, Pixel *color) {
    if (count == 2 && values[0] == 5 && values[1] <= 255) {
        *color = indexed_color((unsigned)values[1]);
        return true;
    }
    if (count < 4 || values[0] != 2) {
        return false;
    }
    const int *rgb = values + (count > 4 ? 2 : 1);
    if ((rgb[0] | rgb[1] | rgb[2]) > 255) {
        return false;
    }
    *color = pixel_rgba((unsigned)rgb[0], (unsigned)rgb[1], (unsigned)rgb[2], 255);
    return true;
}

/* How many of the parameters after this one belong to it. */
static int argument_count(const Escape *escape, int index) {
    int count = 0, left = escape->count - index - 1, code = escape->parameters[index];
    while (count < left && escape->after_colon[index + 1 + count]) {
        count++;
    }
    if (count > 0 || left == 0 || (code != 38 && code != 48 && code != 58)) {
        return count;
    }
    int mode = escape->parameters[index + 1];
    count = mode == 5 ? 2 : mode == 2 ? 4 : left;
    return count < left ? count : left;
}

static bool apply_palette_code(AnsiStyle *style, int code) {
    int tens = code / 10, entry = code % 10;
    Pixel *color = tens == 3 || tens == 9    ? &style->foreground
                   : tens == 4 || tens == 10 ? &style->background
                                             : NULL;
    if (!color || (entry >= BRIGHT && code != 39 && code != 49)) {
        return false;
    }
    *color = entry == 9 ? 0 : indexed_color((unsigned)(entry + (tens >= 9 ? BRIGHT : 0)));
    return true;
}

static bool apply_attribute(AnsiStyle *style, int code) {
    /* The rows with no effect turn off what cannot be turned on. */
    static const struct {
        uint8_t code, set, clear;
    } attributes[] = {
        {1, CELL_BOLD, 0},
        {2, CELL_DIM, 0},
        {3, CELL_ITALIC, 0},
        {4, CELL_UNDERLINE, 0},
        {7, CELL_INVERSE, 0},
        {9, CELL_STRIKE, 0},
        {21, CELL_UNDERLINE, 0},
        {22, 0, CELL_BOLD | CELL_DIM},
        {23, 0, CELL_ITALIC},
        {24, 0, CELL_UNDERLINE},
        {27, 0, CELL_INVERSE},
        {29, 0, CELL_STRIKE},
        {10, 0, 0},
        {55, 0, 0},
        {59, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].code == code) {
            style->flags = (uint8_t)((style->flags | attributes[i].set) & ~attributes[i].clear);
            return true;
        }
    }
    return false;
}

static bool apply_code(AnsiStyle *style, int code, const int *arguments, int count, AnsiDialect dialect) {
    switch (code) {
    case 0:
        *style = (AnsiStyle){0};
        return true;
    case 4:
        return apply_attribute(style, count > 0 && arguments[0] == 0 ? 24 : 4);
    case 5:
    case 25:
        style->blinks = code == 5 && dialect.ice_colors;
        return code == 25 || dialect.ice_colors;
    case 8:
    case 28:
        style->is_concealed = code == 8;
        return true;
    case 38:
        return extended_color(arguments, count, &style->foreground);
    case 48:
        return extended_color(arguments, count, &style->background);
    default:
        return apply_palette_code(style, code) || apply_attribute(style, code);
    }
}

bool ansi_style_apply(AnsiStyle *style, const Escape *escape, AnsiDialect dialect) {
    bool is_whole = true;
    for (int i = 0, count; i < escape->count; i += 1 + count) {
        count = argument_count(escape, i);
        is_whole &= apply_code(style, escape->parameters[i], escape->parameters + i + 1, count, dialect);
    }
    return is_whole;
}

static Pixel color_resolve(Pixel color, bool brighten, const Pixel *colors) {
    return color == 0 || color > PALETTE_SIZE ? color : colors[(color - 1) | (brighten ? BRIGHT : 0)];
}

Cell ansi_style_space(const AnsiStyle *style, AnsiDialect dialect, const Pixel *colors) {
    bool bright = dialect.is_dos && (style->flags & CELL_BOLD);
    Pixel ink = bright && !style->foreground ? indexed_color(LIGHT_GREY) : style->foreground;
    Pixel paper = style->blinks && !style->background ? indexed_color(0) : style->background;
    return (Cell){.foreground = color_resolve(ink, bright, colors),
                  .background = color_resolve(paper, style->blinks, colors),
                  .flags = (uint8_t)(style->flags & ~(bright ? CELL_BOLD : 0)),
                  .length = 1,
                  .text = " "};
}
