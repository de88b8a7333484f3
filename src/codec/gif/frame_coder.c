/* An image's indices come from comparing two pictures (delta.c). This file adds the image's colour table
 * and its code size. */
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

/* The coder */

struct FrameCoder {
    const ColorPlan *plan;
    bool is_global;
    ColorKeeping keeping;
    Compression compression;
    Delta delta;
    Compressor *compressor;
    /* The delta's planes, cut to the image's rectangle and in the image's table. */
    uint8_t *needed, *allowed;
    int bits;
    /* Unmatched pixels have changed to a colour that the global palette does not serve. */
    Histogram flats, unmatched_colors;
    Buffer unmatched; /* of Position */
};

typedef struct {
    uint16_t x, y;
} Position;

FrameCoder *frame_coder_create(int width, int height, const ColorPlan *plan, ColorKeeping keeping,
                               Compression compression) {
    FrameCoder *coder = calloc(1, sizeof *coder);
    if (!coder) {
        return NULL;
    }
    size_t size = (size_t)width * (size_t)height + LZW_PADDING;
    *coder = (FrameCoder){.plan = plan,
                          .is_global = true,
                          .keeping = keeping,
                          .compression = compression,
                          .compressor = compressor_create(size, compression, false),
                          .needed = calloc(2, size)};
    if (!coder->compressor || !coder->needed || !delta_create(&coder->delta, width, height, plan)) {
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

#define TABLE_ERROR 20000 /* the squared distances, in all, that are worth a table */

static Pixel entry_for(FrameCoder *coder, Pixel color) {
    return coder->plan->palette.colors[color_map_find(coder->delta.map, color) & 0xff];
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
        if (entry_for(coder, coder->flats.items[i].color) != coder->flats.items[i].color) {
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

/* Lists the unmatched pixels of `rect`. */
static void collect_unmatched(FrameCoder *coder, const Pixmap *picture, Rect rect) {
    const Delta *delta = &coder->delta;
    for (int y = rect.top; y < rect.bottom; y++) {
        size_t at = (size_t)y * (size_t)picture->width + (size_t)rect.left;
        for (int x = rect.left; x < rect.right; x++, at++) {
            /* The two planes differ exactly where a pixel changed to a colour outside the palette. */
            if (delta->allowed[at] != delta->exact[at] &&
                is_unmatched(coder, pixel_solid(picture->pixels[at]))) {
                histogram_add(&coder->unmatched_colors, pixel_solid(picture->pixels[at]), 1);
                buffer_append(&coder->unmatched, &(Position){x, y}, sizeof(Position));
            }
        }
    }
}

/* A few stray pixels on an edge are not worth a table's bytes, unless one is flat or plainly wrong. */
static bool unmatched_need_table(FrameCoder *coder) {
    if (coder->keeping == KEEP_ALL_COLORS || !coder->is_global) {
        return true;
    }
    uint64_t error = 0;
    for (size_t i = 0; i < coder->unmatched_colors.count; i++) {
        HistogramItem item = coder->unmatched_colors.items[i];
        int distance = pixel_distance(item.color, entry_for(coder, item.color));
        error += item.weight * (uint64_t)distance;
        if (error > TABLE_ERROR || distance > FAR_MOST ||
            (distance > 0 && histogram_find(&coder->flats, item.color))) {
            return true;
        }
    }
    return false;
}

/* Takes the unmatched pixels out of the delta's planes, or else draws them with their nearest entries. */
static void settle_unmatched(FrameCoder *coder) {
    bool needs_table = unmatched_need_table(coder);
    Delta *delta = &coder->delta;
    const Position *unmatched = (const Position *)coder->unmatched.data;
    for (size_t i = 0; i < coder->unmatched.length / sizeof *unmatched; i++) {
        int x = unmatched[i].x, y = unmatched[i].y;
        size_t at = (size_t)y * (size_t)delta->before.width + (size_t)x;
        delta->needed[at] = delta->allowed[at] = needs_table ? 0 : delta->allowed[at];
        delta->drawn = rect_union(delta->drawn, (Rect){x, y, x + 1, y + 1});
    }
    if (!needs_table) {
        buffer_clear(&coder->unmatched);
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
    for (size_t i = 0, area = rect_area(rect); i < area; i++) {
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

/* Tables that keep every colour */

/* Adds the colours of the pixels in `rect` for which `indices` is not 0, or without that plane, of all. False
 * if one is clear. */
static bool count_colors(const Pixmap *picture, Rect rect, const uint8_t *indices, Histogram *colors) {
    size_t at = 0;
    for (int y = rect.top; y < rect.bottom; y++) {
        const Pixel *row = pixmap_row(picture, y);
        for (int x = rect.left; x < rect.right; x++, at++) {
            if (indices && !indices[at]) {
                continue;
            }
            if (!pixel_solid(row[x])) {
                return false;
            }
            histogram_add(colors, pixel_solid(row[x]), 1);
        }
    }
    return true;
}

/* Draws every pixel, with a table that has no transparent entry. `colors` are the image's 256. */
static void use_full_table(FrameCoder *coder, const Pixmap *picture, const Histogram *colors,
                           GifImage *image) {
    image->table.count = PALETTE_COLORS;
    for (int i = 0; i <= PALETTE_COLORS; i++) {
        image->table.colors[i] = colors->items[i].color;
    }
    size_t at = 0;
    for (int y = image->rect.top; y < image->rect.bottom; y++) {
        const Pixel *row = pixmap_row(picture, y);
        for (int x = image->rect.left; x < image->rect.right; x++, at++) {
            coder->needed[at] = coder->allowed[at] =
                histogram_find(colors, pixel_solid(row[x])) - colors->items;
        }
    }
}

/* Gives the pixels that must be drawn their nearest entries. Any other may be drawn if its colour is one. */
static void use_own_table(FrameCoder *coder, const Pixmap *picture, const GifImage *image,
                          const Histogram *entries) {
    PaletteSearch search;
    palette_search_init(&search, &image->table);
    Pixel latest = 0;
    const HistogramItem *entry = NULL;
    size_t at = 0;
    for (int y = image->rect.top; y < image->rect.bottom; y++) {
        const Pixel *row = pixmap_row(picture, y);
        for (int x = image->rect.left; x < image->rect.right; x++, at++) {
            if (pixel_solid(row[x]) != latest) {
                latest = pixel_solid(row[x]);
                entry = latest ? histogram_find(entries, latest) : NULL;
            }
            coder->allowed[at] = entry               ? (int)entry->weight
                                 : coder->needed[at] ? palette_search(&search, latest, 0).index
                                                     : 0;
            coder->needed[at] = coder->needed[at] ? coder->allowed[at] : 0;
        }
    }
}

/* For an image with colours outside the global palette. False without memory. */
static bool keep_all_colors(FrameCoder *coder, const Pixmap *picture, GifImage *image) {
    Rect rect = image->rect;
    Histogram *colors = &coder->unmatched_colors, *others = &coder->flats;
    const Position *unmatched = (const Position *)coder->unmatched.data;
    for (size_t i = 0; i < coder->unmatched.length / sizeof *unmatched; i++) {
        coder->needed[(size_t)(unmatched[i].y - rect.top) * (size_t)(rect.right - rect.left) +
                      (size_t)(unmatched[i].x - rect.left)] = 1;
    }
    histogram_clear(colors);
    count_colors(picture, rect, coder->needed, colors);
    if (colors->count == PALETTE_COLORS + 1 && count_colors(picture, rect, NULL, others) &&
        others->count == colors->count) {
        use_full_table(coder, picture, others, image);
        return !colors->failed && !others->failed;
    }
    image->loses_colors = colors->count > PALETTE_COLORS;
    if (colors->failed || others->failed || !quantize(colors, PALETTE_COLORS, 0, &image->table)) {
        return false;
    }
    palette_sort(&image->table);
    histogram_clear(others);
    for (int i = 1; i <= image->table.count; i++) {
        histogram_add(others, image->table.colors[i], (uint64_t)i);
    }
    use_own_table(coder, picture, image, others);
    return !others->failed;
}

/* Images */

static void cut_plane(uint8_t *to, const uint8_t *plane, int plane_width, Rect rect) {
    size_t width = (size_t)(rect.right - rect.left);
    for (int y = rect.top; y < rect.bottom; y++, to += width) {
        memcpy(to, plane + (size_t)y * (size_t)plane_width + rect.left, width);
    }
}

static IndexChoices choices_of(const FrameCoder *coder, const GifImage *image) {
    return (IndexChoices){coder->needed, coder->allowed, rect_area(image->rect), coder->bits};
}

static const Palette *table_of(const FrameCoder *coder, const GifImage *image) {
    return image->table.count ? &image->table : &coder->plan->palette;
}

/* Settles the code size, which no pixel that needs no drawing may raise. */
static void fit_code_size(FrameCoder *coder, const GifImage *image) {
    size_t area = rect_area(image->rect);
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
    size_t area = rect_area(image->rect);
    if (coder->unmatched.length == 0 && coder->is_global) {
        fit_code_size(coder, image);
        if (!code_size_wants_table(coder->needed, area, coder->bits)) {
            return true;
        }
    }
    if (coder->keeping == KEEP_ALL_COLORS && coder->unmatched.length > 0) {
        if (!keep_all_colors(coder, picture, image)) {
            return false;
        }
    } else if (!choose_table(coder, area, &image->table)) {
        return false;
    } else if (image->table.count > 0) {
        use_table(coder, picture, image);
    } else {
        memset(coder->allowed, 0, area);
    }
    coder->bits = image->table.count > 3 ? palette_bits(&image->table) : 2;
    return true;
}

/* A pixel that changed too little to need drawing may show a colour from an earlier local table, so drawing
 * it is not always the same as leaving it. Every effort therefore does with it as the default does. Where
 * plans take turns, that holds for any pixel. */
static void pin_inexact(FrameCoder *coder, int plane_width, const GifImage *image) {
    IndexChoices choices = choices_of(coder, image);
    const uint8_t *likely = compressor_likely_indices(coder->compressor, &choices);
    size_t at = 0;
    for (int y = image->rect.top; y < image->rect.bottom; y++) {
        const uint8_t *exact = coder->delta.exact + (size_t)y * (size_t)plane_width;
        for (int x = image->rect.left; x < image->rect.right; x++, at++) {
            if (!exact[x] || coder->plan->takes_turns) {
                coder->needed[at] = coder->allowed[at] = likely[at];
            }
        }
    }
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
        settle_unmatched(coder);
    }
    *image = (GifImage){.rect = rect_union(delta->drawn, cover), .erased = delta->erased};
    cut_plane(coder->needed, delta->needed, picture->width, image->rect);
    cut_plane(coder->allowed, delta->allowed, picture->width, image->rect);
    delta_advance(delta, picture, damage);
    if (coder->flats.failed || coder->unmatched_colors.failed || coder->unmatched.failed) {
        return false;
    }
    return rect_is_empty(image->rect) || fit_table(coder, picture, image);
}

const uint8_t *frame_coder_indices(const FrameCoder *coder) {
    return coder->needed;
}

void frame_coder_compress(FrameCoder *coder, const GifImage *image, Buffer *codes) {
    if (coder->compression != COMPRESS_QUICKLY && coder->keeping != KEEP_ALL_COLORS) {
        pin_inexact(coder, coder->delta.before.width, image);
    }
    IndexChoices choices = choices_of(coder, image);
    compressor_run(coder->compressor, &choices, codes);
}

void frame_append_opacities(Buffer *packet, const Pixmap *pixels, Rect rect) {
    uint8_t *out = buffer_reserve(packet, rect_area(rect));
    for (int y = rect.top; out && y < rect.bottom; y++) {
        const Pixel *row = pixmap_row(pixels, y);
        for (int x = rect.left; x < rect.right; x++) {
            *out++ = row[x] >> 31;
        }
        packet->length += (size_t)(rect.right - rect.left);
    }
}
