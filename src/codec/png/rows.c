/* Chooses a picture's layout and filter, and keeps the filtered rows that the next picture can reuse. */
#include "codec/png/rows.h"

#include "base/str.h"
#include "codec/png/deflate.h"
#include "codec/rgb_row.h"
#include "platform/cpu.h"

#include <stdlib.h>

/* The exact palette */

#define BLOCK 8      /* pixels compared at once */
#define STRETCH 1024 /* pixels that png_palette_add takes at once */

/* The slot that holds the colour, or the empty one where it belongs. */
static inline size_t palette_slot(const PngPalette *palette, Pixel color) {
    size_t slot = (color * 0x9e3779b1U >> 21) % PNG_PALETTE_SLOTS;
    while (palette->slots[slot] && palette->colors[palette->slots[slot] - 1] != color) {
        slot = (slot + 1) % PNG_PALETTE_SLOTS;
    }
    return slot;
}

/* -1 if the colour is missing. */
static inline int palette_find(const PngPalette *palette, Pixel pixel) {
    int index = palette->slots[palette_slot(palette, pixel)] - 1;
    return index >= 0 || pixel_alpha(pixel) ? index : palette->slots[palette_slot(palette, 0)] - 1;
}

static bool palette_has_clear(const PngPalette *palette) {
    return palette_find(palette, 0) >= 0;
}

static inline bool block_is_flat(const Pixel *pixels, Pixel color) {
    uint64_t pairs[BLOCK / 2], pair = (uint64_t)color << 32 | color;
    memcpy(pairs, pixels, sizeof pairs);
    return !((pairs[0] ^ pair) | (pairs[1] ^ pair) | (pairs[2] ^ pair) | (pairs[3] ^ pair));
}

/* Gives each pixel's index, up to the first colour that the palette lacks. Returns how many it gave.
 * Looking up every pixel of a mixed block is quicker than guessing wrongly where its runs end. */
static int palette_index(const PngPalette *palette, const Pixel *pixels, int count,
                         uint8_t *restrict indices) {
    for (int x = 0; x < count;) {
        int index = 0;
        for (int end = count - x < BLOCK ? count : x + BLOCK; x < end; x++) {
            index = palette_find(palette, pixels[x]);
            if (index < 0) {
                return x;
            }
            indices[x] = (uint8_t)index;
        }
        for (Pixel color = pixels[x - 1]; x + BLOCK <= count && block_is_flat(pixels + x, color);
             x += BLOCK) {
            memset(indices + x, index, BLOCK);
        }
    }
    return count;
}

/* Gives every pixel's index, adding colours as it meets them. False when they do not fit. */
static bool palette_learn(PngPalette *palette, const Pixel *pixels, int count, uint8_t *indices) {
    int x = palette_index(palette, pixels, count, indices);
    while (x < count && palette->count < (int)COUNT_OF(palette->colors)) {
        Pixel color = png_visible(pixels[x]);
        size_t slot = palette_slot(palette, color);
        palette->colors[palette->count++] = color;
        palette->slots[slot] = (uint16_t)palette->count;
        x += palette_index(palette, pixels + x, count - x, indices + x);
    }
    return x == count;
}

bool png_palette_add(PngPalette *palette, const Pixmap *pixmap, Rect area) {
    uint8_t indices[STRETCH];
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x += STRETCH) {
            const Pixel *pixels = pixmap_row(pixmap, y) + x;
            int count = area.right - x < STRETCH ? area.right - x : STRETCH;
            bool repeats = y > area.top && memcmp(pixels, pixels - pixmap->width, count * sizeof(Pixel)) == 0;
            if (!repeats && !palette_learn(palette, pixels, count, indices)) {
                return false;
            }
        }
    }
    return true;
}

/* Rows */

#define HASH_FACTOR 0x9e3779b1U
#define SAMPLE_STEP 7    /* rows; odd, so that scaled pixel art is sampled in every phase */
#define BUSY_PERCENT 40  /* of pixels unlike their left neighbour: gradients and photographs */
#define SPARSE_PERCENT 5 /* below it, matches are so few that a chained search costs nothing */
#define PATTERN_STEP 29  /* rows between those searched for repeated patterns */
#define PATTERN_BITS 12

/* What is known of a row. All of it is forgotten when the row or the one above changes. */
enum {
    ROW_COMPARED = 1,
    ROW_REPEATS = 2, /* the one above */
    ROW_FILTERED = 4 /* `filtered` holds it, as `filtered_as` says */
};

struct PngRows {
    int effort;
    bool use_avx2;
    PngDeflater deflater;
    Buffer marks;   /* a byte for each row; empty when nothing is known */
    Buffer indices; /* a byte for each pixel, in rows that do not repeat */
    Buffer filtered, scratch, trial;
    struct {
        size_t step; /* 0 for indices, which any change may renumber */
        int filter;
    } filtered_as;
    PngPalette palette; /* of the last whole picture */
};

/* What is being compressed. */
typedef struct {
    const Pixmap *pixmap;
    Rect area;
    PngLayout layout;
    int width, height;
} PngImage;

int png_layout_depth(PngLayout layout) {
    if (!layout.palette || layout.unpacked) {
        return 8;
    }
    int count = layout.palette->count;
    return count <= 2 ? 1 : count <= 4 ? 2 : count <= 16 ? 4 : 8;
}

bool png_area_is_opaque(const Pixmap *pixmap, Rect area) {
    Pixel all = PIXEL_WHITE;
    for (int y = area.top; y < area.bottom && pixel_alpha(all) == 255; y++) {
        const Pixel *row = pixmap_row(pixmap, y);
        for (int x = area.left; x < area.right; x++) {
            all &= row[x];
        }
    }
    return pixel_alpha(all) == 255;
}

static const Pixel *image_row(const PngImage *image, int y) {
    return pixmap_row(image->pixmap, image->area.top + y) + image->area.left;
}

static size_t image_step(const PngImage *image) {
    return image->layout.palette ? 1 : image->layout.has_alpha ? 4 : 3;
}

/* Without the filter's byte. */
static size_t image_row_bytes(const PngImage *image) {
    return ((size_t)image->width * image_step(image) * (size_t)png_layout_depth(image->layout) + 7) / 8;
}

static bool rows_compare(PngRows *rows, const PngImage *image) {
    size_t height = (size_t)image->height;
    if (rows->marks.length != height) {
        buffer_clear(&rows->marks);
        if (!buffer_reserve(&rows->marks, height)) {
            return false;
        }
        memset(rows->marks.data, 0, height);
        rows->marks.length = height;
    }
    for (int y = 0; y < image->height; y++) {
        if (!rows->marks.data[y]) {
            bool repeats = y > 0 && memcmp(image_row(image, y), image_row(image, y - 1),
                                           image->width * sizeof(Pixel)) == 0;
            rows->marks.data[y] = repeats ? ROW_COMPARED | ROW_REPEATS : ROW_COMPARED;
        }
    }
    return true;
}

/* Fills `indices` from the layout's palette, or if it has none, from `rows->palette` as that grows. */
static PngOutcome rows_index(PngRows *rows, const PngImage *image) {
    int width = image->width;
    buffer_clear(&rows->indices);
    uint8_t *out = buffer_reserve(&rows->indices, (size_t)width * (size_t)image->height);
    if (!out) {
        return PNG_NO_MEMORY;
    }
    const PngPalette *given = image->layout.palette;
    for (int y = 0; y < image->height; y++, out += width) {
        if (!(rows->marks.data[y] & ROW_REPEATS) &&
            (given ? palette_index(given, image_row(image, y), width, out) < width
                   : !palette_learn(&rows->palette, image_row(image, y), width, out))) {
            return PNG_MISSING_COLOR;
        }
    }
    return PNG_DONE;
}

/* Inlined for each depth, so that the compiler can vectorise it. */
static inline void indices_pack(uint8_t *restrict out, const uint8_t *indices, size_t width, size_t depth) {
    size_t per_byte = 8 / depth, whole = width / per_byte;
    for (size_t to = 0; to < whole; to++) {
        uint8_t byte = 0;
        for (size_t i = 0; i < per_byte; i++) {
            byte = (uint8_t)(byte << depth | indices[to * per_byte + i]);
        }
        out[to] = byte;
    }
    unsigned last = 0;
    for (size_t i = 0; i < width % per_byte; i++) {
        last |= (unsigned)indices[whole * per_byte + i] << (8 - depth * (i + 1));
        out[whole] = (uint8_t)last;
    }
}

static void row_convert(const PngRows *rows, const PngImage *image, int y, uint8_t *restrict out) {
    const Pixel *row = image_row(image, y);
    size_t width = (size_t)image->width;
    if (image->layout.palette) {
        const uint8_t *indices = (const uint8_t *)rows->indices.data + (size_t)y * width;
        switch (png_layout_depth(image->layout)) {
        case 1:
            indices_pack(out, indices, width, 1);
            break;
        case 2:
            indices_pack(out, indices, width, 2);
            break;
        case 4:
            indices_pack(out, indices, width, 4);
            break;
        default:
            memcpy(out, indices, width);
        }
    } else if (image->layout.has_alpha) {
        for (size_t x = 0; x < width; x++) {
            Pixel pixel = png_visible(row[x]);
            memcpy(out + x * 4, &pixel, sizeof pixel);
        }
    } else {
        rgb_row_pack(out, row, width, rows->use_avx2);
    }
}

static void row_paeth(uint8_t *restrict out, const uint8_t *row, const uint8_t *above, size_t size,
                      size_t step) {
    for (size_t i = 0; i < step; i++) {
        out[i] = row[i] - above[i];
    }
    for (size_t i = step; i < size; i++) {
        int16_t left = row[i - step], up = above[i], corner = above[i - step];
        int16_t to_left = (int16_t)abs(up - corner), to_up = (int16_t)abs(left - corner);
        int16_t to_corner = (int16_t)abs(left + up - 2 * corner);
        int16_t other = to_up <= to_corner ? up : corner;
        out[i] = row[i] - (((to_left <= to_up) & (to_left <= to_corner)) ? left : other);
    }
}

/* As it looks: the two may hide different colours under an alpha of 0. */
static bool row_repeats(const PngRows *rows, const PngImage *image, int y) {
    if (y == 0 || (rows->marks.data[y] & ROW_REPEATS)) {
        return y > 0;
    }
    const Pixel *row = image_row(image, y), *above = image_row(image, y - 1);
    bool may_hide =
        image->layout.palette ? palette_has_clear(image->layout.palette) : image->layout.has_alpha;
    int x = 0;
    while (may_hide && x < image->width && png_visible(row[x]) == png_visible(above[x])) {
        x++;
    }
    return x == image->width;
}

/* `out` starts at the filter's byte. A row that repeats the one above becomes zeros. */
static void row_filter(PngRows *rows, const PngImage *image, int y, int filter, uint8_t *out) {
    size_t size = image_row_bytes(image);
    out[0] = row_repeats(rows, image, y) ? FILTER_UP : (uint8_t)filter;
    if (out[0] == FILTER_UP) {
        memset(out + 1, 0, size);
    } else if (filter == FILTER_NONE) {
        row_convert(rows, image, y, out + 1);
    } else {
        uint8_t *row = (uint8_t *)rows->scratch.data, *above = row + size;
        row_convert(rows, image, y, row);
        if (y > 0) {
            row_convert(rows, image, y - 1, above);
        } else {
            memset(above, 0, size);
        }
        row_paeth(out + 1, row, above, size, image_step(image));
    }
}

/* Brings `filtered` up to date. Indices take no filter. */
static bool rows_filter(PngRows *rows, const PngImage *image, int filter) {
    size_t stride = image_row_bytes(image) + 1, size = stride * (size_t)image->height;
    size_t step = image->layout.palette ? 0 : image_step(image);
    bool keeps = step > 0 && step == rows->filtered_as.step && filter == rows->filtered_as.filter;
    buffer_clear(&rows->filtered);
    buffer_clear(&rows->scratch);
    uint8_t *out = buffer_reserve(&rows->filtered, size + FILTERED_SLACK);
    if (!out || !buffer_reserve(&rows->scratch, stride * 2)) {
        return false;
    }
    for (int y = 0; y < image->height; y++, out += stride) {
        if (!keeps || !(rows->marks.data[y] & ROW_FILTERED)) {
            row_filter(rows, image, y, filter, out);
            rows->marks.data[y] |= ROW_FILTERED;
        }
    }
    memset(out, 0, FILTERED_SLACK);
    rows->filtered.length = size;
    rows->filtered_as.step = step;
    rows->filtered_as.filter = filter;
    return true;
}

static int busy_percent(const PngImage *image) {
    int64_t changes = 0, pixels = 0;
    int y = 0;
    do {
        const Pixel *row = image_row(image, y);
        int row_changes = 0;
        for (int x = 1; x < image->width; x++) {
            row_changes += png_visible(row[x]) != png_visible(row[x - 1]);
        }
        changes += row_changes;
        pixels += image->width;
        y += SAMPLE_STEP;
    } while (y < image->height);
    return (int)(changes * 100 / pixels);
}

/* Whether a fifth of the changes of colour, as runs of three pixels, were already seen in their row or the
 * one above. */
static bool patterns_repeat(const PngImage *image) {
    int64_t changes = 0, repeats = 0;
    for (int sampled = image->height > 1; sampled < image->height; sampled += PATTERN_STEP) {
        uint32_t seen[1 << PATTERN_BITS] = {0};
        for (int y = sampled > 0 ? sampled - 1 : 0; y <= sampled; y++) {
            const Pixel *row = image_row(image, y);
            for (int x = 2; x < image->width; x++) {
                Pixel a = png_visible(row[x - 2]), b = png_visible(row[x - 1]), c = png_visible(row[x]);
                uint32_t hash = ((a * HASH_FACTOR + b) * HASH_FACTOR + c) * HASH_FACTOR;
                uint32_t *slot = &seen[hash >> (32 - PATTERN_BITS)];
                bool counts = y == sampled && b != c;
                changes += counts;
                repeats += counts && *slot == hash;
                *slot = hash;
            }
        }
    }
    return repeats * 5 > changes;
}

static bool image_deflate(PngRows *rows, const PngImage *image, int filter, DeflateSearch search,
                          Buffer *out) {
    if (!rows_filter(rows, image, filter)) {
        return false;
    }
    FilteredRows filtered = {buffer_str(&rows->filtered), image_row_bytes(image) + 1, image_step(image)};
    return png_deflate(&rows->deflater, &filtered, search, out);
}

/* Replaces the stream that `out` holds from `start`, if another way gives a shorter one. */
static bool image_retry(PngRows *rows, const PngImage *image, int filter, DeflateSearch search, size_t start,
                        Buffer *out) {
    buffer_clear(&rows->trial);
    if (!image_deflate(rows, image, filter, search, &rows->trial)) {
        return false;
    }
    if (rows->trial.length < out->length - start) {
        out->length = start;
        buffer_append(out, rows->trial.data, rows->trial.length);
    }
    return true;
}

/* Tries both filters instead of guessing, and gives the better one the longest searches. */
static bool image_shrink(PngRows *rows, const PngImage *image, int filter, size_t start, Buffer *out) {
    /* The quick search wins now and then, on tiny pictures. */
    if (!image_retry(rows, image, filter, SEARCH_QUICK, start, out)) {
        return false;
    }
    if (!image->layout.palette) {
        int other = filter == FILTER_NONE ? FILTER_PAETH : FILTER_NONE;
        if (!image_retry(rows, image, filter, SEARCH_THOROUGH, start, out)) {
            return false;
        }
        size_t before = out->length;
        if (!image_retry(rows, image, other, SEARCH_THOROUGH, start, out)) {
            return false;
        }
        filter = out->length < before ? other : filter;
    }
    return image_retry(rows, image, filter, SEARCH_DEEP, start, out) &&
           image_retry(rows, image, filter, SEARCH_EXHAUSTIVE, start, out);
}

static bool image_compress(PngRows *rows, const PngImage *image, Buffer *out) {
    /* Flat shapes compress best unfiltered, and their edges gain little from a longer search. Busy pictures
     * may go either way: a drawn gradient repeats its colours exactly, and a photograph does not. */
    int busy = image->layout.palette ? 0 : busy_percent(image);
    bool has_patterns = busy < SPARSE_PERCENT || patterns_repeat(image);
    int filter = busy >= BUSY_PERCENT && !has_patterns ? FILTER_PAETH : FILTER_NONE;
    DeflateSearch search = rows->effort == 1        ? SEARCH_QUICK
                           : filter == FILTER_PAETH ? SEARCH_THOROUGH
                           : has_patterns           ? SEARCH_CHAINED
                                                    : SEARCH_QUICK;
    size_t start = out->length;
    return image_deflate(rows, image, filter, search, out) &&
           (rows->effort < 3 || image_shrink(rows, image, filter, start, out));
}

PngOutcome png_rows_compress(PngRows *rows, const Pixmap *pixmap, Rect area, PngLayout layout, Buffer *out) {
    PngImage image = {pixmap, area, layout, area.right - area.left, area.bottom - area.top};
    buffer_clear(&rows->marks);
    PngOutcome outcome = rows_compare(rows, &image) ? PNG_DONE : PNG_NO_MEMORY;
    if (outcome == PNG_DONE && layout.palette) {
        outcome = rows_index(rows, &image);
    }
    if (outcome == PNG_DONE && !image_compress(rows, &image, out)) {
        outcome = PNG_NO_MEMORY;
    }
    buffer_clear(&rows->marks);
    return outcome;
}

bool png_rows_compress_whole(PngRows *rows, const Pixmap *pixmap, bool known_opaque, PngLayout *layout,
                             Buffer *out) {
    PngImage image = {pixmap, pixmap_rect(pixmap), {0}, pixmap->width, pixmap->height};
    memset(&rows->palette, 0, sizeof rows->palette);
    PngOutcome indexed = rows_compare(rows, &image) ? rows_index(rows, &image) : PNG_NO_MEMORY;
    if (indexed == PNG_DONE) {
        image.layout.palette = &rows->palette;
    } else {
        image.layout.has_alpha = !known_opaque && !png_area_is_opaque(pixmap, image.area);
    }
    *layout = image.layout;
    return indexed != PNG_NO_MEMORY && image_compress(rows, &image, out);
}

void png_rows_forget(PngRows *rows, const Damage *damage) {
    for (int i = 0; i < damage->count; i++) {
        for (int y = damage->rects[i].top; y <= damage->rects[i].bottom && (size_t)y < rows->marks.length;
             y++) {
            rows->marks.data[y] = 0;
        }
    }
}

PngRows *png_rows_create(int effort) {
    PngRows *rows = calloc(1, sizeof *rows);
    if (rows) {
        rows->effort = effort;
        rows->use_avx2 = cpu_has_avx2();
    }
    return rows;
}

void png_rows_free(PngRows *rows) {
    if (!rows) {
        return;
    }
    png_deflater_free(&rows->deflater);
    buffer_free(&rows->filtered);
    buffer_free(&rows->scratch);
    buffer_free(&rows->marks);
    buffer_free(&rows->indices);
    buffer_free(&rows->trial);
    free(rows);
}
