#include "codec/gif/frame_coder.h"

#include "codec/gif/code_size.h"
#include "codec/gif/compressor.h"
#include "codec/gif/delta.h"
#include "codec/gif/flat.h"
#include "codec/gif/lzw.h"
#include "codec/gif/quantize.h"

#include <stdlib.h>

struct FrameCoder {
    const ColorPlan *plan;
    bool is_global;
    ColorKeeping keeping;
    int effort;
    Delta delta;
    Compressor *compressor;
    /* The delta's planes, cut to the image's rectangle and in the image's table. */
    uint8_t *needed, *allowed;
    int bits;
    /* Strays are the changed pixels that the global palette does not serve. */
    Tally flats, stray_colors;
    Buffer strays; /* of Position */
    /* Only if colours may stray. An image is then compressed as it is drawn, since that decides its indices.
     */
    Lossy lossy;
    Buffer lossy_codes;
};

typedef struct {
    uint16_t x, y;
} Position;

FrameCoder *frame_coder_create(int width, int height, const ColorPlan *plan, ColorKeeping keeping,
                               Quality quality) {
    FrameCoder *coder = calloc(1, sizeof *coder);
    if (!coder) {
        return NULL;
    }
    size_t size = (size_t)width * (size_t)height + LZW_PADDING;
    *coder = (FrameCoder){.plan = plan,
                          .is_global = true,
                          .keeping = keeping,
                          .effort = quality.effort,
                          .compressor = compressor_create(size, quality.effort, quality.lossy > 0),
                          .needed = calloc(2, size)};
    if (!coder->compressor || !coder->needed || !delta_create(&coder->delta, width, height, plan) ||
        (quality.lossy > 0 && !lossy_create(&coder->lossy, size, quality.lossy))) {
        frame_coder_free(coder);
        return NULL;
    }
    coder->allowed = coder->needed + size;
    return coder;
}

void frame_coder_free(FrameCoder *coder) {
    if (coder) {
        delta_free(&coder->delta);
        compressor_free(coder->compressor);
        lossy_free(&coder->lossy);
        buffer_free(&coder->lossy_codes);
        free(coder->needed);
        tally_free(&coder->flats);
        tally_free(&coder->stray_colors);
        buffer_free(&coder->strays);
        free(coder);
    }
}

void frame_coder_use_plan(FrameCoder *coder, const ColorPlan *plan, bool is_global) {
    coder->plan = plan;
    coder->is_global = is_global;
}

/* Returns the damage to go on with, which is kept in `whole` if the plan is new. */
static const Damage *follow_plan(FrameCoder *coder, const Pixmap *picture, const Damage *damage,
                                 Damage *whole) {
    if (coder->plan == coder->delta.map->plan) {
        return damage;
    }
    coder->lossy.palette = NULL; /* a later plan may be kept in the same place */
    delta_use_plan(&coder->delta, coder->plan, picture);
    *whole = (Damage){.count = 1, .rects = {pixmap_rect(picture)}};
    return whole;
}

void frame_coder_skip(FrameCoder *coder, const Pixmap *picture, const Damage *damage) {
    Damage whole;
    damage = follow_plan(coder, picture, damage, &whole);
    delta_compare(&coder->delta, picture, damage);
    delta_advance(&coder->delta, picture, damage);
}

/* Strays */

static bool is_in_palette(FrameCoder *coder, Pixel color) {
    return coder->plan->palette.colors[color_map_find(coder->delta.map, color) & 0xff] == color;
}

static bool may_have_strays(FrameCoder *coder, const Pixmap *picture) {
    if (!coder->delta.has_inexact || coder->keeping == KEEP_ALL_COLORS) {
        return coder->delta.has_inexact;
    }
    flat_colors_find(picture, coder->delta.changed, &coder->flats);
    for (size_t i = 0; i < coder->flats.count; i++) {
        if (!is_in_palette(coder, coder->flats.items[i].color)) {
            return true;
        }
    }
    return coder->delta.has_far;
}

/* `color` is not in the palette. */
static bool is_stray(FrameCoder *coder, Pixel color) {
    return coder->keeping == KEEP_ALL_COLORS || color_map_find(coder->delta.map, color) & MAPPING_FAR ||
           tally_find(&coder->flats, color);
}

/* Takes the strays of `rect` out of the delta's planes. */
static void collect_strays(FrameCoder *coder, const Pixmap *picture, Rect rect) {
    Delta *delta = &coder->delta;
    for (int y = rect.top; y < rect.bottom; y++) {
        size_t at = (size_t)y * (size_t)picture->width + (size_t)rect.left;
        for (int x = rect.left; x < rect.right; x++, at++) {
            /* The two planes differ exactly where a pixel changed to a colour outside the palette. */
            if (delta->allowed[at] != delta->exact[at] && is_stray(coder, pixel_solid(picture->pixels[at]))) {
                tally_add(&coder->stray_colors, pixel_solid(picture->pixels[at]), 1);
                buffer_append(&coder->strays, &(Position){x, y}, sizeof(Position));
                delta->needed[at] = delta->allowed[at] = 0;
                delta->drawn = rect_union(delta->drawn, (Rect){x, y, x + 1, y + 1});
            }
        }
    }
}

/* The global entries that the image needs come first, then flat colours, then the other strays. */
static bool choose_table(FrameCoder *coder, size_t area, Palette *table) {
    bool used[PALETTE_COLORS + 1] = {0};
    for (size_t i = 0; i < area; i++) {
        used[coder->needed[i]] = true;
    }
    for (int i = 1; i <= PALETTE_COLORS; i++) {
        if (used[i]) {
            palette_add(table, coder->plan->palette.colors[i]);
        }
    }
    int flats_end = PALETTE_COLORS - (PALETTE_COLORS - table->count) / 8;
    tally_sort(&coder->flats);
    for (size_t i = 0; i < coder->flats.count && table->count < flats_end; i++) {
        if (tally_find(&coder->stray_colors, coder->flats.items[i].color)) {
            palette_add(table, coder->flats.items[i].color);
        }
    }
    bool ok = coder->strays.length == 0 ||
              quantize(&coder->stray_colors, PALETTE_COLORS, (PALETTE_COLORS - table->count) / 4, table);
    palette_sort(table);
    return ok;
}

static void use_table(FrameCoder *coder, const Pixmap *picture, const GifImage *image) {
    PaletteSearch search;
    palette_search_init(&search, &image->table);
    uint8_t local[PALETTE_COLORS + 1] = {0};
    for (int i = 1; i <= coder->plan->palette.count; i++) {
        Match match = palette_search(&search, coder->plan->palette.colors[i], 0);
        local[i] = match.distance == 0 ? match.index : 0;
    }
    Rect rect = image->rect;
    uint8_t *needed = coder->needed, *allowed = coder->allowed;
    for (size_t i = 0, area = image_rect_area(rect); i < area; i++) {
        needed[i] = local[needed[i]];
        allowed[i] = local[allowed[i]];
    }
    const Position *strays = (const Position *)coder->strays.data;
    Pixel latest = 0;
    int index = 0;
    for (size_t i = 0; i < coder->strays.length / sizeof *strays; i++) {
        Pixel color = pixel_solid(pixmap_row(picture, strays[i].y)[strays[i].x]);
        index = color == latest ? index : palette_search(&search, color, 0).index;
        latest = color;
        size_t at = (size_t)(strays[i].y - rect.top) * (size_t)(rect.right - rect.left) +
                    (size_t)(strays[i].x - rect.left);
        needed[at] = allowed[at] = index;
    }
}

/* Images */

static void cut_plane(uint8_t *to, const uint8_t *plane, int plane_width, Rect rect) {
    size_t width = (size_t)(rect.right - rect.left);
    for (int y = rect.top; y < rect.bottom; y++, to += width) {
        memcpy(to, plane + (size_t)y * (size_t)plane_width + rect.left, width);
    }
}

static IndexChoices choices_of(const FrameCoder *coder, const GifImage *image) {
    return (IndexChoices){coder->needed, coder->allowed, image_rect_area(image->rect), coder->bits};
}

static const Palette *table_of(const FrameCoder *coder, const GifImage *image) {
    return image->table.count ? &image->table : &coder->plan->palette;
}

/* Settles the code size, which no pixel that needs no drawing may raise. */
static void fit_code_size(FrameCoder *coder, const GifImage *image) {
    size_t area = image_rect_area(image->rect);
    coder->bits = code_size_of(coder->needed, area);
    if (coder->bits < palette_bits(table_of(coder, image))) {
        uint8_t *allowed = coder->allowed, highest = (1U << coder->bits) - 1;
        for (size_t i = 0; i < area; i++) {
            allowed[i] = allowed[i] > highest ? 0 : allowed[i];
        }
    }
}

/* Gives the image a table if it needs one, or is smaller with one. False without memory. */
static bool fit_table(FrameCoder *coder, const Pixmap *picture, GifImage *image) {
    size_t area = image_rect_area(image->rect);
    if (coder->strays.length == 0 && coder->is_global) {
        fit_code_size(coder, image);
        if (!code_size_wants_table(coder->needed, area, coder->bits)) {
            return true;
        }
    }
    if (!choose_table(coder, area, &image->table)) {
        return false;
    }
    if (image->table.count > 0) {
        use_table(coder, picture, image);
    } else {
        memset(coder->allowed, 0, area);
    }
    coder->bits = image->table.count > 3 ? palette_bits(&image->table) : 2;
    return true;
}

/* A pixel that changed too little to need drawing may show a colour from an earlier local table, so drawing
 * it is not always the same as leaving it. Every effort therefore does with it as the default does. */
static void pin_inexact(FrameCoder *coder, int plane_width, const GifImage *image) {
    IndexChoices choices = choices_of(coder, image);
    const uint8_t *likely = compressor_likely_indices(coder->compressor, &choices);
    size_t at = 0;
    for (int y = image->rect.top; y < image->rect.bottom; y++) {
        const uint8_t *exact = coder->delta.exact + (size_t)y * (size_t)plane_width;
        for (int x = image->rect.left; x < image->rect.right; x++, at++) {
            if (!exact[x]) {
                coder->needed[at] = coder->allowed[at] = likely[at];
            }
        }
    }
}

static bool code_lossily(FrameCoder *coder, const Pixmap *picture, const GifImage *image) {
    const Palette *table = table_of(coder, image);
    lossy_use_palette(&coder->lossy, &coder->plan->palette);
    lossy_mark(&coder->lossy, picture, coder->delta.exact, image->rect, table, coder->needed, coder->allowed);
    IndexChoices choices = choices_of(coder, image);
    buffer_clear(&coder->lossy_codes);
    const uint8_t *drawn =
        compressor_run_lossy(coder->compressor, &choices, table, &coder->lossy, &coder->lossy_codes);
    memcpy(coder->needed, drawn, choices.count);
    return !coder->lossy_codes.failed;
}

bool frame_coder_draw(FrameCoder *coder, const Pixmap *picture, const Damage *damage, Rect cover,
                      GifImage *image) {
    Delta *delta = &coder->delta;
    Damage whole;
    damage = follow_plan(coder, picture, damage, &whole);
    tally_clear(&coder->flats);
    tally_clear(&coder->stray_colors);
    buffer_clear(&coder->strays);
    delta_compare(delta, picture, damage);
    if (may_have_strays(coder, picture)) {
        for (int i = 0; i < damage->count; i++) {
            collect_strays(coder, picture, rect_intersect(damage->rects[i], delta->changed));
        }
    }
    *image = (GifImage){.rect = rect_union(delta->drawn, cover), .erased = delta->erased};
    cut_plane(coder->needed, delta->needed, picture->width, image->rect);
    cut_plane(coder->allowed, delta->allowed, picture->width, image->rect);
    delta_advance(delta, picture, damage);
    if (coder->flats.failed || coder->stray_colors.failed || coder->strays.failed) {
        return false;
    }
    return rect_is_empty(image->rect) || (fit_table(coder, picture, image) &&
                                          (!coder->lossy.wanted || code_lossily(coder, picture, image)));
}

const uint8_t *frame_coder_indices(const FrameCoder *coder) {
    return coder->needed;
}

void frame_coder_compress(FrameCoder *coder, const GifImage *image, Buffer *codes) {
    if (coder->lossy.wanted) {
        buffer_append(codes, coder->lossy_codes.data, coder->lossy_codes.length);
    } else {
        if (coder->effort == 3) {
            pin_inexact(coder, coder->delta.before.width, image);
        }
        IndexChoices choices = choices_of(coder, image);
        compressor_run(coder->compressor, &choices, codes);
    }
}
