#include "cells/box_drawing.h"

#include "base/geometry.h"

#include <math.h>
#include <string.h>

enum {
    UP,
    RIGHT,
    DOWN,
    LEFT
};
enum {
    NONE,
    LIGHT,
    HEAVY,
    DOUBLE
};

/* From U+2500: the weight of the arms that go up, right, down and left. */
static const char arm_weights[128][5] = {
    "0101", "0202", "1010", "2020", "0101", "0202", "1010", "2020", /* ─ ━ │ ┃ ┄ ┅ ┆ ┇ */
    "0101", "0202", "1010", "2020", "0110", "0210", "0120", "0220", /* ┈ ┉ ┊ ┋ ┌ ┍ ┎ ┏ */
    "0011", "0012", "0021", "0022", "1100", "1200", "2100", "2200", /* ┐ ┑ ┒ ┓ └ ┕ ┖ ┗ */
    "1001", "1002", "2001", "2002", "1110", "1210", "2110", "1120", /* ┘ ┙ ┚ ┛ ├ ┝ ┞ ┟ */
    "2120", "2210", "1220", "2220", "1011", "1012", "2011", "1021", /* ┠ ┡ ┢ ┣ ┤ ┥ ┦ ┧ */
    "2021", "2012", "1022", "2022", "0111", "0112", "0211", "0212", /* ┨ ┩ ┪ ┫ ┬ ┭ ┮ ┯ */
    "0121", "0122", "0221", "0222", "1101", "1102", "1201", "1202", /* ┰ ┱ ┲ ┳ ┴ ┵ ┶ ┷ */
    "2101", "2102", "2201", "2202", "1111", "1112", "1211", "1212", /* ┸ ┹ ┺ ┻ ┼ ┽ ┾ ┿ */
    "2111", "1121", "2121", "2112", "2211", "1122", "1221", "2212", /* ╀ ╁ ╂ ╃ ╄ ╅ ╆ ╇ */
    "1222", "2122", "2221", "2222", "0101", "0202", "1010", "2020", /* ╈ ╉ ╊ ╋ ╌ ╍ ╎ ╏ */
    "0303", "3030", "0310", "0130", "0330", "0013", "0031", "0033", /* ═ ║ ╒ ╓ ╔ ╕ ╖ ╗ */
    "1300", "3100", "3300", "1003", "3001", "3003", "1310", "3130", /* ╘ ╙ ╚ ╛ ╜ ╝ ╞ ╟ */
    "3330", "1013", "3031", "3033", "0313", "0131", "0333", "1303", /* ╠ ╡ ╢ ╣ ╤ ╥ ╦ ╧ */
    "3101", "3303", "1313", "3131", "3333", "0110", "0011", "1001", /* ╨ ╩ ╪ ╫ ╬ ╭ ╮ ╯ */
    "1100", "0000", "0000", "0000", "0001", "1000", "0100", "0010", /* ╰ ╱ ╲ ╳ ╴ ╵ ╶ ╷ */
    "0002", "2000", "0200", "0020", "0201", "1020", "0102", "2010", /* ╸ ╹ ╺ ╻ ╼ ╽ ╾ ╿ */
};

/* From U+2596: bits for the top left, top right, bottom left and bottom right quarters. */
static const uint8_t quadrants[] = {4, 8, 1, 13, 9, 7, 11, 2, 6, 14};

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static void mask_fill(const CellMask *mask, Rect area, int coverage) {
    area = rect_intersect(area, (Rect){0, 0, mask->width, mask->height});
    for (int y = area.top; y < area.bottom && area.left < area.right; y++) {
        memset(mask->coverage + (size_t)y * mask->width + area.left, coverage,
               (size_t)(area.right - area.left));
    }
}

int box_drawing_line_width(int cell_width, int cell_height) {
    return larger(1, (smaller(cell_width, cell_height / 2) + 4) / 8);
}

/* All are odd or all even, so that they share a centre line. */
static int thickness(const CellMask *mask, int weight) {
    int light = box_drawing_line_width(mask->width, mask->height);
    const int thicknesses[] = {0, light, light + (light + 1) / 2 * 2, light * 3};
    return thicknesses[weight];
}

/* Where a band that is centred in `length` starts. */
static int band_start(int length, int thick) {
    return (int)floor((length - thick) / 2.0);
}

/* From its edge of the cell up to and across a centred band `across` thick; with `stop_short`, only over the
 * nearest third of that band. */
static Rect arm_rect(const CellMask *mask, int arm, int thick, int across, bool stop_short) {
    bool upright = arm == UP || arm == DOWN;
    int length = upright ? mask->height : mask->width;
    int side = band_start(upright ? mask->width : mask->height, thick);
    int band = band_start(length, across);
    int overlap = stop_short ? across / 3 : across;
    int from = arm == UP || arm == LEFT ? 0 : band + across - overlap;
    int to = arm == UP || arm == LEFT ? band + overlap : length;
    return upright ? (Rect){side, from, side + thick, to} : (Rect){from, side, to, side + thick};
}

static void arm_draw(const CellMask *mask, const int *weights, int arm) {
    int before = weights[(arm + 1) % 4], opposite = weights[(arm + 2) % 4], after = weights[(arm + 3) % 4];
    int thick = thickness(mask, weights[arm]);
    int across = larger(thickness(mask, before), thickness(mask, after));
    bool stop_short = weights[arm] != DOUBLE && before == DOUBLE && after == DOUBLE && opposite == NONE;
    mask_fill(mask, arm_rect(mask, arm, thick, across ? across : thick, stop_short), 255);
}

/* A double arm is a wide one with its middle cut out, which also opens the junctions. */
static void arms_draw(const CellMask *mask, const int *weights) {
    int light = thickness(mask, LIGHT);
    for (int arm = 0; arm < 4; arm++) {
        if (weights[arm] == DOUBLE) {
            arm_draw(mask, weights, arm);
        }
    }
    for (int arm = 0; arm < 4; arm++) {
        if (weights[arm] == DOUBLE) {
            mask_fill(mask, arm_rect(mask, arm, light, light, false), 0);
        }
    }
    for (int arm = 0; arm < 4; arm++) {
        if (weights[arm] == LIGHT || weights[arm] == HEAVY) {
            arm_draw(mask, weights, arm);
        }
    }
}

/* The pixel edge nearest to `part / parts` of the length. */
static int portion(int length, int part, int parts) {
    return (int)(((int64_t)length * part + parts / 2) / parts);
}

static int dash_count(int32_t code) {
    if (code >= 0x2504 && code <= 0x250b) {
        return code < 0x2508 ? 3 : 4;
    }
    return code >= 0x254c && code <= 0x254f ? 2 : 0;
}

static void dashes_cut(const CellMask *mask, int count, bool upright) {
    int length = upright ? mask->height : mask->width;
    int gap = length < 2 * count ? 0 : larger(1, length / count / 3);
    for (int i = 1; i <= count; i++) {
        int to = portion(length, i, count) - gap / 2;
        mask_fill(mask,
                  upright ? (Rect){0, to - gap, mask->width, to} : (Rect){to - gap, 0, to, mask->height}, 0);
    }
}

/* Covers a pixel whose centre is `distance` from the middle of a light line. */
static void line_cover(const CellMask *mask, int x, int y, double distance) {
    double amount = fmin(1, thickness(mask, LIGHT) / 2.0 + 0.5 - fabs(distance));
    uint8_t *pixel = &mask->coverage[(size_t)y * mask->width + x];
    *pixel = (uint8_t)larger(*pixel, (int)(fmax(amount, 0) * 255 + 0.5));
}

static void arc_draw(const CellMask *mask, const int *weights) {
    int light = thickness(mask, LIGHT);
    Vec2 middle = {band_start(mask->width, light) + light / 2.0,
                   band_start(mask->height, light) + light / 2.0};
    double radius =
        fmax(0, fmin(middle.x, middle.y) - 0.5); /* the edge pixels stay those of a straight line */
    for (int y = 0; y < mask->height; y++) {
        for (int x = 0; x < mask->width; x++) {
            /* From the arc's centre towards the corner that it cuts off. */
            double u = radius - (x + 0.5 - middle.x) * (weights[RIGHT] ? 1 : -1);
            double v = radius - (y + 0.5 - middle.y) * (weights[DOWN] ? 1 : -1);
            line_cover(mask, x, y, (u > 0 && v > 0 ? sqrt(u * u + v * v) : fmax(u, v)) - radius);
        }
    }
}

static void diagonal_draw(const CellMask *mask, bool rising) {
    double width = mask->width, height = mask->height;
    double length = sqrt(width * width + height * height);
    for (int y = 0; y < mask->height; y++) {
        for (int x = 0; x < mask->width; x++) {
            double down = rising ? height - (y + 0.5) : y + 0.5;
            line_cover(mask, x, y, ((x + 0.5) * height - down * width) / length);
        }
    }
}

static void lines_draw(const CellMask *mask, int32_t code) {
    int weights[4];
    for (int arm = 0; arm < 4; arm++) {
        weights[arm] = arm_weights[code - 0x2500][arm] - '0';
    }
    if (code >= 0x256d && code <= 0x2570) {
        arc_draw(mask, weights);
        return;
    }
    if (code == 0x2571 || code == 0x2573) {
        diagonal_draw(mask, true);
    }
    if (code == 0x2572 || code == 0x2573) {
        diagonal_draw(mask, false);
    }
    arms_draw(mask, weights);
    if (dash_count(code) > 0) {
        dashes_cut(mask, dash_count(code), weights[UP] != NONE);
    }
}

/* Fills a rectangle given in eighths of the cell, and at least a pixel of it. */
static void eighths_fill(const CellMask *mask, int left, int top, int right, int bottom) {
    Rect area = {smaller(portion(mask->width, left, 8), mask->width - 1),
                 smaller(portion(mask->height, top, 8), mask->height - 1), portion(mask->width, right, 8),
                 portion(mask->height, bottom, 8)};
    area.right = larger(area.right, area.left + 1);
    area.bottom = larger(area.bottom, area.top + 1);
    mask_fill(mask, area, 255);
}

static void block_draw(const CellMask *mask, int32_t code) {
    if (code == 0x2580 || code == 0x2594) {
        eighths_fill(mask, 0, 0, 8, code == 0x2580 ? 4 : 1);
    } else if (code <= 0x2588) {
        eighths_fill(mask, 0, 0x2588 - code, 8, 8);
    } else if (code <= 0x258f) {
        eighths_fill(mask, 0, 0, 0x2590 - code, 8);
    } else if (code == 0x2590 || code == 0x2595) {
        eighths_fill(mask, code == 0x2590 ? 4 : 7, 0, 8, 8);
    } else if (code <= 0x2593) {
        mask_fill(mask, (Rect){0, 0, mask->width, mask->height}, 64 * (code - 0x2590));
    } else {
        for (int i = 0; i < 4; i++) {
            if (quadrants[code - 0x2596] >> i & 1) {
                eighths_fill(mask, i % 2 * 4, i / 2 * 4, i % 2 * 4 + 4, i / 2 * 4 + 4);
            }
        }
    }
}

/* Each dot fills its eighth of the cell, so that plotted lines and areas are unbroken. */
static void braille_draw(const CellMask *mask, int dots) {
    static const int columns[] = {0, 0, 0, 1, 1, 1, 0, 1}, rows[] = {0, 1, 2, 0, 1, 2, 3, 3};
    for (int i = 0; i < 8; i++) {
        if (dots >> i & 1) {
            eighths_fill(mask, columns[i] * 4, rows[i] * 2, columns[i] * 4 + 4, rows[i] * 2 + 2);
        }
    }
}

bool box_drawing_draw(const CellMask *mask, int32_t code_point) {
    if (code_point >= 0x2500 && code_point <= 0x257f) {
        lines_draw(mask, code_point);
    } else if (code_point >= 0x2580 && code_point <= 0x259f) {
        block_draw(mask, code_point);
    } else if (code_point >= 0x2800 && code_point <= 0x28ff) {
        braille_draw(mask, code_point - 0x2800);
    } else {
        return false;
    }
    return true;
}
