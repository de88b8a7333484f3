#include "draw/mipmap.h"

#include <stdlib.h>

static size_t pixel_count(const Pixmap *level) {
    return (size_t)level->width * (size_t)level->height;
}

Mipmap *mipmap_create(int width, int height, bool has_stamps) {
    Mipmap *mipmap = calloc(1, sizeof *mipmap);
    if (!mipmap) {
        return NULL;
    }
    atomic_init(&mipmap->owners, 1);
    mipmap->built = mipmap->level_count = 1;
    mipmap->tile_columns = (width + MIPMAP_TILE - 1) / MIPMAP_TILE;
    mipmap->tile_rows = (height + MIPMAP_TILE - 1) / MIPMAP_TILE;
    Pixmap *level = mipmap->levels;
    *level = (Pixmap){width, height, NULL};
    size_t count = pixel_count(level);
    for (; level->width > 1 || level->height > 1; level++, mipmap->level_count++) {
        level[1] = (Pixmap){(level->width + 1) / 2, (level->height + 1) / 2, NULL};
        count += pixel_count(&level[1]);
    }
    mipmap->bytes = count * sizeof(Pixel);
    Pixel *pixels = mipmap->levels[0].pixels = calloc(count, sizeof(Pixel));
    if (has_stamps) {
        mipmap->stamps = calloc((size_t)mipmap->tile_columns * (size_t)mipmap->tile_rows, sizeof(uint64_t));
    }
    if (!pixels || (has_stamps && !mipmap->stamps)) {
        mipmap_release(mipmap);
        return NULL;
    }
    for (int i = 1; i < mipmap->level_count; i++) {
        pixels += pixel_count(&mipmap->levels[i - 1]);
        mipmap->levels[i].pixels = pixels;
    }
    return mipmap;
}

Mipmap *mipmap_share(Mipmap *mipmap) {
    atomic_fetch_add(&mipmap->owners, 1);
    return mipmap;
}

void mipmap_release(Mipmap *mipmap) {
    if (mipmap && atomic_fetch_sub(&mipmap->owners, 1) == 1) {
        free(mipmap->levels[0].pixels);
        free(mipmap->stamps);
        free(mipmap);
    }
}

/* Colours count by their alpha, so clear pixels tint nothing. */
static Pixel mean_of_translucent(const Pixel four[4]) {
    unsigned red = 0, green = 0, blue = 0, alpha = 0;
    for (int i = 0; i < 4; i++) {
        unsigned share = pixel_alpha(four[i]);
        red += (four[i] & 255) * share;
        green += (four[i] >> 8 & 255) * share;
        blue += (four[i] >> 16 & 255) * share;
        alpha += share;
    }
    unsigned half = alpha / 2;
    return alpha == 0 ? 0
                      : pixel_rgba((red + half) / alpha, (green + half) / alpha, (blue + half) / alpha,
                                   (alpha + 2) / 4);
}

/* `bias` is 1 or 2. Rounding halves down and up by turns keeps the levels from growing lighter. */
static inline Pixel mean_of_four(Pixel a, Pixel b, Pixel c, Pixel d, uint32_t bias) {
    if (pixel_alpha(a & b & c & d) != 255) {
        return mean_of_translucent((Pixel[]){a, b, c, d});
    }
    uint32_t pair = (a & 0xff00ff) + (b & 0xff00ff) + (c & 0xff00ff) + (d & 0xff00ff) + bias * 0x10001;
    uint32_t green = (a & 0xff00) + (b & 0xff00) + (c & 0xff00) + (d & 0xff00) + bias * 0x100;
    return (pair >> 2 & 0xff00ff) | (green >> 2 & 0xff00) | PIXEL_BLACK;
}

/* Fills `area` of `to`. */
static void halve(const Pixmap *from, const Pixmap *to, Rect area, uint32_t bias) {
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *top = pixmap_row(from, 2 * y);
        const Pixel *bottom = 2 * y + 1 < from->height ? top + from->width : top;
        Pixel *out = pixmap_row(to, y);
        for (int x = area.left, last = from->width - 1; x < area.right; x++) {
            int left = 2 * x, right = left + (left < last);
            out[x] = mean_of_four(top[left], top[right], bottom[left], bottom[right], bias);
        }
    }
}

static void fill_level(Mipmap *mipmap, int level, Rect area) {
    halve(&mipmap->levels[level - 1], &mipmap->levels[level], area, 1 + (uint32_t)level % 2);
}

void mipmap_build(Mipmap *mipmap, int level) {
    for (; mipmap->built <= level; mipmap->built++) {
        fill_level(mipmap, mipmap->built, pixmap_rect(&mipmap->levels[mipmap->built]));
    }
}

void mipmap_refresh(Mipmap *mipmap, Rect area) {
    for (int level = 1; level < mipmap->built; level++) {
        area = (Rect){area.left / 2, area.top / 2, (area.right + 1) / 2, (area.bottom + 1) / 2};
        fill_level(mipmap, level, area);
    }
}

Rect mipmap_tile_run(const Mipmap *mipmap, int row, int first, int end) {
    Rect run = {first * MIPMAP_TILE, row * MIPMAP_TILE, end * MIPMAP_TILE, (row + 1) * MIPMAP_TILE};
    return rect_intersect(run, pixmap_rect(mipmap->levels));
}

Rect mipmap_next_difference(const Mipmap *mipmap, const uint64_t *stamps, size_t *next) {
    size_t columns = (size_t)mipmap->tile_columns, count = columns * (size_t)mipmap->tile_rows;
    size_t first = *next;
    while (first < count && mipmap->stamps[first] == stamps[first]) {
        first++;
    }
    if (first == count) {
        return (Rect){0};
    }
    size_t row = first / columns, end = first + 1;
    while (end < (row + 1) * columns && mipmap->stamps[end] != stamps[end]) {
        end++;
    }
    *next = end;
    return mipmap_tile_run(mipmap, (int)row, (int)(first - row * columns), (int)(end - row * columns));
}
