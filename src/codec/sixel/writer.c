#include "codec/sixel/writer.h"

#include "codec/palette/color_map.h"
#include "codec/palette/quantize.h"

#include <stdlib.h>
#include <string.h>

/* Quantising takes time for each colour, and every frame pays for it. A picture with more colours than this
 * is judged by a sample of as many pixels. */
#define MOST_COUNTED 2048
#define SAMPLED_COLORS 224 /* entries; the rest of the palette is kept for colours that a sample misses */

/* Choosing the colours */

static size_t area_of(const Pixmap *picture) {
    return (size_t)picture->width * (size_t)picture->height;
}

static void blend_over_black(Pixmap *picture, const uint8_t *rgba) {
    Pixel *pixels = memcpy(picture->pixels, rgba, area_of(picture) * sizeof(Pixel));
    for (Pixel *end = pixels + area_of(picture); pixels < end; pixels++) {
        if (pixel_alpha(*pixels) < 255) {
            *pixels = pixel_over(*pixels, PIXEL_BLACK);
        }
    }
}

/* Fills `colors` from the whole picture or from a sample. Returns how many entries they should get. */
static int count_colors(const Pixmap *picture, Histogram *colors) {
    const Pixel *pixels = picture->pixels;
    for (size_t start = 0, end = 0, area = area_of(picture); end < area && colors->count <= MOST_COUNTED;
         start = end) {
        while (end < area && pixels[end] == pixels[start]) {
            end++;
        }
        histogram_add(colors, pixels[start], end - start);
    }
    if (colors->count <= MOST_COUNTED) {
        return PALETTE_COLORS;
    }
    histogram_clear(colors);
    for (uint32_t i = 0; i < MOST_COUNTED; i++) {
        histogram_add(colors, pixmap_sample(picture, i), 1);
    }
    return SAMPLED_COLORS;
}

/* Gives each pixel its nearest entry. One that is far from all keeps 0, and is counted in `unmatched`. */
static bool match_pixels(const Pixmap *picture, const ColorPlan *plan, uint8_t *indices,
                         Histogram *unmatched) {
    ColorMap *map = calloc(1, sizeof *map);
    if (!map) {
        return false;
    }
    color_map_init(map, plan);
    const Pixel *pixels = picture->pixels;
    Pixel latest = 0;
    uint8_t index = 0;
    for (size_t i = 0, area = area_of(picture); i < area; i++) {
        if (pixels[i] != latest) {
            latest = pixels[i];
            ColorMapping mapping = color_map_find(map, latest);
            index = mapping & MAPPING_FAR ? 0 : mapping & 0xff;
            if (index == 0) {
                histogram_add(unmatched, latest, 1);
            }
        }
        indices[i] = index;
    }
    free(map);
    return !unmatched->failed;
}

/* Spends the rest of the palette on the pixels that have no entry yet, such as those of a small shape. */
static bool match_remaining(const Pixmap *picture, const Histogram *unmatched, Palette *palette,
                            uint8_t *indices) {
    if (!quantize(unmatched, PALETTE_COLORS, 0, palette)) {
        return false;
    }
    PaletteSearch search;
    palette_search_init(&search, palette);
    for (size_t i = 0, area = area_of(picture); i < area; i++) {
        if (indices[i] == 0) {
            indices[i] = (uint8_t)palette_search(&search, picture->pixels[i], 0).index;
        }
    }
    return true;
}

/* `plan` and `indices` start zeroed. False without memory. */
static bool index_picture(const Pixmap *picture, ColorPlan *plan, uint8_t *indices) {
    Histogram colors = {0}, unmatched = {0};
    int size = count_colors(picture, &colors);
    bool ok = !colors.failed && quantize(&colors, size, 0, &plan->palette);
    if (ok) {
        color_plan_set_far(plan, &colors);
        ok = match_pixels(picture, plan, indices, &unmatched) &&
             (unmatched.count == 0 || match_remaining(picture, &unmatched, &plan->palette, indices));
    }
    histogram_free(&colors);
    histogram_free(&unmatched);
    return ok;
}

/* Writing */

/* Sixel's channels are whole percentages. */
static void palette_write(FILE *out, const Palette *palette) {
    for (int index = 1; index <= palette->count; index++) {
        fprintf(out, "#%d;2", index);
        for (int channel = 0; channel < 3; channel++) {
            fprintf(out, ";%d", (pixel_channel(palette->colors[index], channel) * 100 + 127) / 255);
        }
    }
}

/* A colour is absent from most of a band, so long runs are crossed 8 sixels at a time. */
static int sixel_run_length(const uint8_t *sixels, int count) {
    int run = 1;
    while (run + 8 <= count && memcmp(sixels + run, sixels + run - 1, 8) == 0) {
        run += 8;
    }
    while (run < count && sixels[run] == sixels[0]) {
        run++;
    }
    return run;
}

static void runs_write(FILE *out, const uint8_t *sixels, int count) {
    for (int x = 0, run; x < count; x += run) {
        run = sixel_run_length(sixels + x, count - x);
        if (run > 3) {
            fprintf(out, "!%d", run);
        }
        for (int i = 0; i < (run > 3 ? 1 : run); i++) {
            putc('?' + sixels[x], out);
        }
    }
}

/* `planes` has a row of sixels for each colour, and is all zero before and after. */
static void band_write(FILE *out, const uint8_t *indices, int width, int height, uint8_t *planes) {
    int ends[PALETTE_COLORS + 1] = {0};
    for (int x = 0; x < width; x++) {
        for (int y = 0; y < height; y++) {
            size_t entry = indices[(size_t)y * width + x];
            planes[entry * width + x] |= 1 << y;
            ends[entry] = x + 1;
        }
    }
    for (int entry = 1; entry <= PALETTE_COLORS; entry++) {
        if (ends[entry] > 0) {
            uint8_t *plane = planes + (size_t)entry * width;
            fprintf(out, "#%d", entry);
            runs_write(out, plane, ends[entry]);
            putc('$', out);
            memset(plane, 0, (size_t)ends[entry]);
        }
    }
}

static void image_write(FILE *out, const Pixmap *picture, const Palette *palette, const uint8_t *indices,
                        uint8_t *planes) {
    int width = picture->width, height = picture->height;
    /* Square pixels, and no clearing first, which would flicker. */
    fprintf(out, "\033P0;1q\"1;1;%d;%d", width, height);
    palette_write(out, palette);
    for (int top = 0; top < height; top += SIXEL_BAND) {
        int rows = height - top < SIXEL_BAND ? height - top : SIXEL_BAND;
        band_write(out, indices + (size_t)top * width, width, rows, planes);
        fputs(top + rows < height ? "-" : "\033\\", out);
    }
}

bool sixel_write(FILE *out, const uint8_t *rgba, int width, int height) {
    size_t count = (size_t)width * (size_t)height;
    uint8_t *indices = calloc(count + (size_t)width * (PALETTE_COLORS + 1), 1);
    Pixmap picture;
    if (!indices || !pixmap_create(&picture, width, height)) {
        free(indices);
        return false;
    }
    blend_over_black(&picture, rgba);
    ColorPlan plan = {0};
    bool ok = index_picture(&picture, &plan, indices);
    if (ok) {
        image_write(out, &picture, &plan.palette, indices, indices + count);
    }
    pixmap_free(&picture);
    free(indices);
    return ok;
}
