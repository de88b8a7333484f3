#include "export/png_rows.h"

#include "export/png_deflate.h"

#include <stdlib.h>

#define HASH_FACTOR 0x9e3779b1U
#define RUN_BLOCK 8      /* pixels compared at once */
#define SAMPLE_STEP 7    /* rows; odd, so that scaled pixel art is sampled in every phase */
#define BUSY_PERCENT 40  /* of pixels unlike their left neighbour: gradients and photographs */
#define SPARSE_PERCENT 5 /* below it, matches are so long that a thorough search costs nothing */
#define PATTERN_STEP 29  /* rows between those searched for repeated patterns */
#define PATTERN_BITS 12

struct PngRows {
    PngDeflater deflater;
    Buffer filtered, scratch;
};

/* What is being compressed. */
typedef struct {
    const Pixmap *pixmap;
    Rect area;
    PngLayout layout;
    int width, height;
    size_t row_bytes; /* without the filter's byte */
} Image;

/* The end of the run of equal pixels that starts at `x`. */
static inline int run_end(const Pixel *row, int x, int width) {
    Pixel pixel = row[x++];
    if (x < width && row[x] != pixel) {
        return x;
    }
    uint64_t pair = (uint64_t)pixel << 32 | pixel;
    for (; x + RUN_BLOCK <= width; x += RUN_BLOCK) {
        uint64_t block[RUN_BLOCK / 2];
        memcpy(block, row + x, sizeof block);
        if ((block[0] ^ pair) | (block[1] ^ pair) | (block[2] ^ pair) | (block[3] ^ pair)) {
            break;
        }
    }
    while (x < width && row[x] == pixel) {
        x++;
    }
    return x;
}

/* The slot that holds the colour, or the empty one where it belongs. */
static size_t palette_slot(const PngPalette *palette, Pixel color) {
    size_t slot = (color * HASH_FACTOR >> 21) % PNG_PALETTE_SLOTS;
    while (palette->slots[slot] && palette->colors[palette->slots[slot] - 1] != color) {
        slot = (slot + 1) % PNG_PALETTE_SLOTS;
    }
    return slot;
}

bool png_palette_add(PngPalette *palette, const Pixmap *pixmap, Rect area) {
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *row = pixmap_row(pixmap, y);
        for (int x = area.left; x < area.right; x = run_end(row, x, area.right)) {
            Pixel color = png_visible(row[x]);
            size_t slot = palette_slot(palette, color);
            if (!palette->slots[slot]) {
                if (palette->count == COUNT_OF(palette->colors)) {
                    return false;
                }
                palette->colors[palette->count++] = color;
                palette->slots[slot] = (uint16_t)palette->count;
            }
        }
    }
    return true;
}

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

static const Pixel *image_row(const Image *image, int y) {
    return pixmap_row(image->pixmap, image->area.top + y) + image->area.left;
}

static void indices_pack(uint8_t *indices, int width, int depth) {
    int per_byte = 8 / depth;
    memset(indices + width, 0, (size_t)per_byte);
    for (int x = 0, to = 0; x < width; x += per_byte) {
        unsigned byte = 0;
        for (int i = 0; i < per_byte; i++) {
            byte = byte << depth | indices[x + i];
        }
        indices[to++] = (uint8_t)byte;
    }
}

/* How much row_convert may touch: it stores whole pixels, and indices before it packs them. */
static size_t row_room(const Image *image) {
    return (size_t)image->width * sizeof(Pixel) + 8;
}

static void row_convert(const Image *image, int y, uint8_t *restrict out) {
    const Pixel *row = image_row(image, y);
    const PngPalette *palette = image->layout.palette;
    int width = image->width;
    if (palette) {
        for (int x = 0, end; x < width; x = end) {
            end = run_end(row, x, width);
            memset(out + x, palette->slots[palette_slot(palette, png_visible(row[x]))] - 1,
                   (size_t)(end - x));
        }
        if (png_layout_depth(image->layout) < 8) {
            indices_pack(out, width, png_layout_depth(image->layout));
        }
    } else if (image->layout.has_alpha) {
        for (int x = 0; x < width; x++) {
            Pixel pixel = png_visible(row[x]);
            memcpy(out + (size_t)x * 4, &pixel, sizeof pixel);
        }
    } else {
        for (int x = 0; x < width; x++) {
            memcpy(out + (size_t)x * 3, &row[x], sizeof(Pixel));
        }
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

/* Fills `filtered`. A row that repeats the one above becomes zeros. */
static bool rows_filter(PngRows *rows, const Image *image, int filter) {
    size_t size = image->row_bytes, room = row_room(image);
    buffer_clear(&rows->filtered);
    buffer_clear(&rows->scratch);
    uint8_t *out = buffer_reserve(&rows->filtered, (size + 1) * (size_t)image->height);
    uint8_t *row = buffer_reserve(&rows->scratch, room * 2);
    if (!out || !row) {
        return false;
    }
    uint8_t *above = row + room;
    memset(above, 0, size);
    for (int y = 0; y < image->height; y++, out += size + 1) {
        bool repeats =
            y > 0 && memcmp(image_row(image, y), image_row(image, y - 1), image->width * sizeof(Pixel)) == 0;
        if (!repeats) {
            row_convert(image, y, row);
            repeats = y > 0 && memcmp(row, above, size) == 0; /* differing only in invisible colour */
        }
        out[0] = repeats ? FILTER_UP : (uint8_t)filter;
        if (repeats) {
            memset(out + 1, 0, size);
            continue;
        }
        if (filter == FILTER_PAETH) {
            row_paeth(out + 1, row, above, size, image->layout.has_alpha ? 4 : 3);
        } else {
            memcpy(out + 1, row, size);
        }
        uint8_t *spare = above;
        above = row;
        row = spare;
    }
    rows->filtered.length = (size + 1) * (size_t)image->height;
    return true;
}

static int busy_percent(const Image *image) {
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

/* Whether a third of the changes of colour, as runs of three pixels, were already seen in their row or the
 * one above. */
static bool patterns_repeat(const Image *image) {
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
    return repeats * 3 > changes;
}

bool png_rows_compress(PngRows *rows, const Pixmap *pixmap, Rect area, PngLayout layout, Buffer *out) {
    Image image = {pixmap, area, layout, area.right - area.left, area.bottom - area.top, 0};
    int bits = layout.palette ? png_layout_depth(layout) : layout.has_alpha ? 32 : 24;
    image.row_bytes = ((size_t)image.width * (size_t)bits + 7) / 8;
    /* Flat shapes compress best unfiltered, and their edges gain little from a longer search. Busy pictures
     * may go either way: a drawn gradient repeats its colours exactly, and a photograph does not. */
    int busy = layout.palette ? 0 : busy_percent(&image);
    int filter = busy >= BUSY_PERCENT && !patterns_repeat(&image) ? FILTER_PAETH : FILTER_NONE;
    Search search = busy >= SPARSE_PERCENT && busy < BUSY_PERCENT ? SEARCH_FAST : SEARCH_THOROUGH;
    return rows_filter(rows, &image, filter) &&
           png_deflate(&rows->deflater, buffer_str(&rows->filtered), image.row_bytes + 1, search, out);
}

PngRows *png_rows_create(void) {
    return calloc(1, sizeof(PngRows));
}

void png_rows_free(PngRows *rows) {
    if (!rows) {
        return;
    }
    png_deflater_free(&rows->deflater);
    buffer_free(&rows->filtered);
    buffer_free(&rows->scratch);
    free(rows);
}
