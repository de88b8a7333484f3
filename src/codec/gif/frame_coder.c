/* An image's indices come from comparing two pictures (delta.c). This file adds the image's colour table,
 * its code size, and the pixels that lossy output may alter. */
#include "codec/gif/frame_coder.h"

#include "codec/gif/compressor.h"
#include "codec/gif/delta.h"
#include "codec/gif/lzw.h"
#include "codec/palette/flat.h"
#include "codec/palette/quantize.h"

#include <stdlib.h>

/* The code size
 *
 * LZW codes start one bit wider than an image's highest index, which matters much to small images. */

#define MOST_TABLE 32 /* entries: a larger table costs more than one dictionary can save */

static int index_bits_for(unsigned highest) {
    return 32 - __builtin_clz(highest | 3);
}

/* The bits that the highest index takes; GIF's least is 2. */
static int code_size_of(const uint8_t *indices, size_t count) {
    uint8_t all = 0;
    for (size_t i = 0; i < count; i++) {
        all |= indices[i];
    }
    return index_bits_for(all);
}

/* How many different indices other than 0 there are. It stops counting at `most`. */
static unsigned count_used(const uint8_t *indices, size_t count, unsigned most) {
    bool used[256] = {true};
    unsigned total = 0;
    for (size_t at = 0; at < count && total < most; at += run_length(indices + at, count - at)) {
        total += !used[indices[at]];
        used[indices[at]] = true;
    }
    return total;
}

/* The bits that the first `codes` of one dictionary take. */
static size_t packed_bits(size_t codes, int index_bits) {
    size_t total = codes * (size_t)(index_bits + 1), first_free = lzw_clear_code(index_bits) + 2;
    for (int bits = index_bits + 1; bits < LZW_MOST_BITS; bits++) {
        size_t narrower = ((size_t)1 << bits) - first_free;
        total += codes > narrower ? codes - narrower : 0;
    }
    return total;
}

static bool table_pays(size_t codes, int bits, int table_bits) {
    return packed_bits(codes, table_bits) + (size_t)(3 * 8 << table_bits) < packed_bits(codes, bits);
}

/* Whether a local table of just these indices is likely to save more bytes than it costs. */
static bool code_size_wants_table(const uint8_t *indices, size_t count, int bits) {
    unsigned entries = MOST_TABLE;
    while (entries >= 4 && !table_pays(LZW_CODES, bits, index_bits_for(entries - 1))) {
        entries /= 2;
    }
    unsigned used = entries < 4 ? entries : count_used(indices, count, entries);
    if (used >= entries) {
        return false;
    }
    size_t codes = count_breaks(indices, count) * 2 / 3 + (size_t)__builtin_sqrt((double)count);
    return table_pays(codes, bits, index_bits_for(used));
}

/* Lossy output
 *
 * Some pixels may take a nearby colour to save bytes.
 *
 * Only pixels that change may, and from their true colour, so errors never add up. One that may be off is
 * not drawn again while it stands still, so nothing flickers. Flat areas stay exact, so nothing leaves a
 * trail. */

#define TOLERANCE_PER_LEVEL 10 /* gifsicle's scale, in squared error */
#define BLEND_STEP 300         /* squared: how near a blend is to the next */
/* An edge moves on, but an error in a smooth area stays in plain sight, so it counts for more. */
#define SMOOTH_STEP 27 /* squared */
#define SMOOTH_WEIGHT 6
#define MOST_LEVEL 20000 /* by then any colour passes for any other */

typedef struct {
    int tolerance; /* how much a pixel's squared error may grow */
    const Palette *palette;
    bool stays_exact[PALETTE_COLORS + 1]; /* the entries of `palette` that are never replaced */
    Pixel *wanted;                        /* over the image, as in LzwTask */
} Lossy;

/* `level` is above 0, on gifsicle's scale. False without memory; free it either way. */
static bool lossy_create(Lossy *lossy, size_t area, int level) {
    *lossy = (Lossy){.tolerance = (level < MOST_LEVEL ? level : MOST_LEVEL) * TOLERANCE_PER_LEVEL,
                     .wanted = calloc(area, sizeof(Pixel))};
    return lossy->wanted != NULL;
}

static void lossy_free(Lossy *lossy) {
    free(lossy->wanted);
}

/* Whether the angle at `middle` is wider than about 160 degrees, and `b` not much further than `a`. */
static bool lies_between(Pixel middle, Pixel a, Pixel b) {
    int64_t to_a = pixel_distance(middle, a), to_b = pixel_distance(middle, b);
    int64_t twice_dot = to_a + to_b - pixel_distance(a, b);
    return twice_dot < 0 && to_b <= 6 * to_a && 10 * twice_dot * twice_dot > 36 * to_a * to_b;
}

/* Blends come from soft edges and ramps. The other entries are backgrounds and fills, which gain more from
 * being drawn again in gaps than from being replaced. */
static bool is_blend(const Lossy *lossy, int index) {
    const Pixel *colors = lossy->palette->colors, color = colors[index];
    int nearest = 0, least = BLEND_STEP;
    for (int i = 1; i <= lossy->palette->count; i++) {
        if (i != index && pixel_distance(color, colors[i]) < least) {
            least = pixel_distance(color, colors[i]);
            nearest = i;
        }
    }
    for (int i = 1; nearest && i <= lossy->palette->count; i++) {
        if (lies_between(color, colors[nearest], colors[i])) {
            return true;
        }
    }
    return false;
}

/* Naming the current palette costs nothing. */
static void lossy_use_palette(Lossy *lossy, const Palette *palette) {
    if (lossy->palette != palette) {
        lossy->palette = palette;
        for (int i = 1; i <= palette->count; i++) {
            lossy->stays_exact[i] = !is_blend(lossy, i);
        }
    }
}

static bool has_twin_beside(const Pixel *row, int x, int width) {
    return (x > 0 && row[x - 1] == row[x]) || (x + 1 < width && row[x + 1] == row[x]);
}

static bool is_smooth(const Pixel *row, int x, int width) {
    return (x > 0 && pixel_distance(row[x - 1], row[x]) <= SMOOTH_STEP) ||
           (x + 1 < width && pixel_distance(row[x + 1], row[x]) <= SMOOTH_STEP);
}

/* Fills `wanted` for an image of `picture`, and takes what may be off out of `allowed`. `exact` is the
 * delta's plane. The other planes are over `rect`, and in `table`. */
static void lossy_mark(Lossy *lossy, const Pixmap *picture, const uint8_t *exact, Rect rect,
                       const Palette *table, const uint8_t *needed, uint8_t *allowed) {
    size_t at = 0;
    for (int y = rect.top; y < rect.bottom; y++) {
        const Pixel *row = pixmap_row(picture, y);
        const uint8_t *entries = exact + (size_t)y * (size_t)picture->width;
        for (int x = rect.left; x < rect.right; x++, at++) {
            lossy->wanted[at] = 0;
            if (lossy->stays_exact[entries[x]]) {
                continue;
            }
            Pixel color = row[x] | PIXEL_BLACK;
            allowed[at] = entries[x] ? needed[at] : allowed[at];
            if (needed[at] &&
                !(table->colors[needed[at]] == color && has_twin_beside(row, x, picture->width))) {
                Pixel weight = is_smooth(row, x, picture->width) ? SMOOTH_WEIGHT : 1;
                lossy->wanted[at] = (color & ~PIXEL_BLACK) | weight << 24;
            }
        }
    }
}

/* The coder */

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
    /* Unmatched pixels have changed to a colour that the global palette does not serve. */
    Histogram flats, unmatched_colors;
    Buffer unmatched; /* of Position */
    /* Only for lossy output. An image is then compressed as it is drawn, since that decides its indices.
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
        histogram_free(&coder->flats);
        histogram_free(&coder->unmatched_colors);
        buffer_free(&coder->unmatched);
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

/* Local colour tables */

static bool is_in_palette(FrameCoder *coder, Pixel color) {
    return coder->plan->palette.colors[color_map_find(coder->delta.map, color) & 0xff] == color;
}

static void drop_bands(FrameCoder *coder, const Pixmap *picture) {
    Histogram fills = {.failed = coder->flats.failed};
    flat_colors_drop_bands(picture, &coder->flats, &fills);
    histogram_free(&coder->flats);
    coder->flats = fills;
}

static bool may_have_unmatched(FrameCoder *coder, const Pixmap *picture) {
    if (!coder->delta.has_inexact || coder->keeping == KEEP_ALL_COLORS) {
        return coder->delta.has_inexact;
    }
    flat_colors_find(picture, coder->delta.changed, &coder->flats);
    if (coder->plan->rounds_bands) {
        drop_bands(coder, picture);
    }
    for (size_t i = 0; i < coder->flats.count; i++) {
        if (!is_in_palette(coder, coder->flats.items[i].color)) {
            return true;
        }
    }
    return coder->delta.has_far;
}

/* `color` is not in the palette. */
static bool is_unmatched(FrameCoder *coder, Pixel color) {
    return coder->keeping == KEEP_ALL_COLORS || color_map_find(coder->delta.map, color) & MAPPING_FAR ||
           histogram_find(&coder->flats, color);
}

/* Takes the unmatched pixels of `rect` out of the delta's planes. */
static void collect_unmatched(FrameCoder *coder, const Pixmap *picture, Rect rect) {
    Delta *delta = &coder->delta;
    for (int y = rect.top; y < rect.bottom; y++) {
        size_t at = (size_t)y * (size_t)picture->width + (size_t)rect.left;
        for (int x = rect.left; x < rect.right; x++, at++) {
            /* The two planes differ exactly where a pixel changed to a colour outside the palette. */
            if (delta->allowed[at] != delta->exact[at] &&
                is_unmatched(coder, pixel_solid(picture->pixels[at]))) {
                histogram_add(&coder->unmatched_colors, pixel_solid(picture->pixels[at]), 1);
                buffer_append(&coder->unmatched, &(Position){x, y}, sizeof(Position));
                delta->needed[at] = delta->allowed[at] = 0;
                delta->drawn = rect_union(delta->drawn, (Rect){x, y, x + 1, y + 1});
            }
        }
    }
}

/* The global entries that the image needs come first, then flat colours, then the other unmatched ones. */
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
    histogram_sort(&coder->flats);
    for (size_t i = 0; i < coder->flats.count && table->count < flats_end; i++) {
        if (histogram_find(&coder->unmatched_colors, coder->flats.items[i].color)) {
            palette_add(table, coder->flats.items[i].color);
        }
    }
    bool ok = coder->unmatched.length == 0 ||
              quantize(&coder->unmatched_colors, PALETTE_COLORS, (PALETTE_COLORS - table->count) / 4, table);
    palette_sort(table);
    return ok;
}

static void use_table(FrameCoder *coder, const Pixmap *picture, const GifImage *image) {
    PaletteSearch search;
    palette_search_init(&search, &image->table);
    uint8_t local[PALETTE_COLORS + 1] = {0};
    for (int i = 1; i <= coder->plan->palette.count; i++) {
        PaletteMatch match = palette_search(&search, coder->plan->palette.colors[i], 0);
        local[i] = match.distance == 0 ? match.index : 0;
    }
    Rect rect = image->rect;
    uint8_t *needed = coder->needed, *allowed = coder->allowed;
    for (size_t i = 0, area = image_rect_area(rect); i < area; i++) {
        needed[i] = local[needed[i]];
        allowed[i] = local[allowed[i]];
    }
    const Position *unmatched = (const Position *)coder->unmatched.data;
    Pixel latest = 0;
    int index = 0;
    for (size_t i = 0; i < coder->unmatched.length / sizeof *unmatched; i++) {
        Pixel color = pixel_solid(pixmap_row(picture, unmatched[i].y)[unmatched[i].x]);
        index = color == latest ? index : palette_search(&search, color, 0).index;
        latest = color;
        size_t at = (size_t)(unmatched[i].y - rect.top) * (size_t)(rect.right - rect.left) +
                    (size_t)(unmatched[i].x - rect.left);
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
    if (coder->unmatched.length == 0 && coder->is_global) {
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
    const uint8_t *drawn = compressor_run_lossy(coder->compressor, &choices, table, coder->lossy.wanted,
                                                coder->lossy.tolerance, &coder->lossy_codes);
    memcpy(coder->needed, drawn, choices.count);
    return !coder->lossy_codes.failed;
}

bool frame_coder_draw(FrameCoder *coder, const Pixmap *picture, const Damage *damage, Rect cover,
                      GifImage *image) {
    Delta *delta = &coder->delta;
    Damage whole;
    damage = follow_plan(coder, picture, damage, &whole);
    histogram_clear(&coder->flats);
    histogram_clear(&coder->unmatched_colors);
    buffer_clear(&coder->unmatched);
    delta_compare(delta, picture, damage);
    if (may_have_unmatched(coder, picture)) {
        for (int i = 0; i < damage->count; i++) {
            collect_unmatched(coder, picture, rect_intersect(damage->rects[i], delta->changed));
        }
    }
    *image = (GifImage){.rect = rect_union(delta->drawn, cover), .erased = delta->erased};
    cut_plane(coder->needed, delta->needed, picture->width, image->rect);
    cut_plane(coder->allowed, delta->allowed, picture->width, image->rect);
    delta_advance(delta, picture, damage);
    if (coder->flats.failed || coder->unmatched_colors.failed || coder->unmatched.failed) {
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
