/* A frame is stored in one of two ways. A patch replaces a rectangle of the canvas. An overlay is clear where
 * nothing changed, and is blended over the canvas; that is exact only if all that it paints is opaque. */
#include "codec/webp/image_coder.h"

#include "codec/changed_area.h"

#include <webp/encode.h>

#define TOP_EFFORT 3
#define LARGE_PIXELS (1 << 22) /* a lossy image above this may overflow one partition's 16 MB */

/* libwebp's settings, for efforts 1 to 3. Its lossless method 0 makes drawings up to 20 times as large. A
 * search of over 25 takes twice the time, except on overlays, which are mostly clear. */
static const struct {
    int lossless_method, patch_search, overlay_search, lossy_method;
} efforts[] = {{1, 0, 0, 2}, {1, 24, 26, 4}, {4, 75, 75, 6}};

static int area_width(Rect area) {
    return area.right - area.left;
}

static int area_height(Rect area) {
    return area.bottom - area.top;
}

static uint32_t argb_of(Pixel pixel) {
    return (pixel & 0xff00ff00) | (pixel & 255) << 16 | (pixel >> 16 & 255);
}

/* The pixels of the next image, to be filled in. NULL without memory. */
static uint32_t *argb_reserve(WebpCoder *coder, Rect area) {
    return buffer_reserve(&coder->argb,
                          (size_t)area_width(area) * (size_t)area_height(area) * sizeof(uint32_t));
}

static int on_write(const uint8_t *data, size_t size, const WebPPicture *picture) {
    Buffer *out = picture->custom_ptr;
    buffer_append(out, data, size);
    return !out->failed;
}

static int on_progress(int percent, const WebPPicture *picture) {
    (void)percent;
    return !cancel_requested(((const WebpCoder *)picture->user_data)->cancel);
}

static void config_fill(WebPConfig *config, Quality quality, const WebpImage *image) {
    int effort = quality.effort > 0 ? quality.effort - 1 : 1;
    if (quality.level == 0) {
        config->lossless = true;
        config->method = efforts[effort].lossless_method;
        config->quality =
            (float)(image->blends ? efforts[effort].overlay_search : efforts[effort].patch_search);
        /* Else libwebp picks the colours under an alpha of 0, which only an overlay leaves off the canvas. */
        config->exact = !image->blends;
        return;
    }
    config->method = efforts[effort].lossy_method;
    config->quality = (float)quality.level;
    config->exact = image->blends;
    /* One quantiser for all blocks of all frames, so that a patch is as fine as what lies around it. */
    config->segments = 1;
    config->sns_strength = 0;
    if ((int64_t)area_width(image->area) * area_height(image->area) > LARGE_PIXELS) {
        config->low_memory = true;
        config->partitions = 3;
    }
}

/* Compresses the pixels that were filled in last. */
static bool argb_compress(WebpCoder *coder, const WebpImage *image, Buffer *out) {
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture)) {
        return false;
    }
    config_fill(&config, coder->quality, image);
    picture.use_argb = true;
    picture.width = picture.argb_stride = area_width(image->area);
    picture.height = area_height(image->area);
    picture.argb = (uint32_t *)(void *)coder->argb.data;
    picture.writer = on_write;
    picture.custom_ptr = out;
    picture.progress_hook = on_progress;
    picture.user_data = coder;
    bool ok = WebPEncode(&config, &picture) && picture.error_code == VP8_ENC_OK;
    WebPPictureFree(&picture);
    return ok;
}

/* False without memory. */
static bool patch_fill(WebpCoder *coder, const Pixmap *pixels, Rect area, WebpImage *image) {
    uint32_t *out = argb_reserve(coder, area);
    Pixel common = PIXEL_WHITE;
    for (int y = area.top; out && y < area.bottom; y++) {
        const Pixel *row = pixmap_row(pixels, y);
        for (int x = area.left; x < area.right; x++) {
            *out++ = pixel_alpha(row[x]) ? argb_of(row[x]) : 0;
            common &= row[x];
        }
    }
    *image = (WebpImage){.area = area, .has_alpha = pixel_alpha(common) < 255};
    return out != NULL;
}

static bool patch_code(WebpCoder *coder, const Pixmap *pixels, Rect area, WebpImage *image, Buffer *out) {
    return patch_fill(coder, pixels, area, image) && argb_compress(coder, image, out);
}

/* Lossless frames */

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)
#define SEEN_BITS 14
#define STRETCH 8 /* pixels that are passed over at once when they repeat the row above */
#define OVERLAY_PERCENT                                                                                      \
    70 /* of a patch's novel pixels. An overlay also breaks up long repeats, which are cheap */

/* Whether a pixel with these neighbours is not among those seen lately. */
static bool pattern_is_new(uint16_t seen[1 << SEEN_BITS], const uint32_t *pixel, uint32_t above) {
    uint64_t hash = pixel[0] * HASH_FACTOR;
    hash = (hash + pixel[-1]) * HASH_FACTOR;
    hash = (hash + pixel[-2]) * HASH_FACTOR;
    hash = (hash + above) * HASH_FACTOR;
    uint16_t *slot = &seen[hash >> (64 - SEEN_BITS)], known = *slot;
    *slot = (uint16_t)(hash >> 32);
    return *slot != known;
}

/* About what the filled pixels cost: how many repeat neither a neighbour nor an earlier pattern. */
static int64_t argb_count_novel(const WebpCoder *coder, Rect area) {
    uint16_t seen[1 << SEEN_BITS] = {0};
    size_t width = (size_t)area_width(area);
    int64_t count = 0;
    for (int y = 1; y < area_height(area); y++) {
        const uint32_t *row = (const uint32_t *)(const void *)coder->argb.data + (size_t)y * width;
        const uint32_t *above = row - width;
        for (size_t start = 2; start + STRETCH <= width; start += STRETCH) {
            if (memcmp(row + start, above + start, STRETCH * sizeof *row) == 0) {
                continue;
            }
            for (size_t x = start; x < start + STRETCH; x++) {
                count +=
                    row[x] != row[x - 1] && row[x] != above[x] && pattern_is_new(seen, row + x, above[x]);
            }
        }
    }
    return count;
}

/* Turns a filled patch into an overlay. False if that would not be exact, or would clear nothing. */
static bool overlay_clear_pixels(WebpCoder *coder, const Pixmap *before, const Pixmap *after, Rect area) {
    uint32_t *out = (uint32_t *)(void *)coder->argb.data;
    Pixel painted = PIXEL_WHITE, cleared = 0;
    for (int y = area.top; y < area.bottom && pixel_alpha(painted) == 255; y++) {
        const Pixel *old = pixmap_row(before, y), *now = pixmap_row(after, y);
        for (int x = area.left; x < area.right; x++, out++) {
            Pixel stays = pixels_match(old[x], now[x]) ? PIXEL_WHITE : 0;
            painted &= now[x] | stays;
            cleared |= *out & stays;
            *out &= ~stays;
        }
    }
    return pixel_alpha(painted) == 255 && cleared != 0;
}

/* Compresses the filled overlay and then the patch, and keeps the smaller. */
static bool lossless_code_both(WebpCoder *coder, const Pixmap *after, WebpImage *image, Buffer *out) {
    WebpImage overlay = *image;
    size_t start = out->length;
    buffer_clear(&coder->rival);
    if (!argb_compress(coder, &overlay, &coder->rival) ||
        !patch_code(coder, after, overlay.area, image, out)) {
        return false;
    }
    if (coder->rival.length < out->length - start) {
        *image = overlay;
        out->length = start;
        buffer_append(out, coder->rival.data, coder->rival.length);
    }
    return true;
}

static bool lossless_code(WebpCoder *coder, const Pixmap *before, const Pixmap *after, Rect area,
                          WebpImage *image, Buffer *out) {
    if (!patch_fill(coder, after, area, image)) {
        return false;
    }
    int64_t patch_cost = argb_count_novel(coder, area);
    if (!overlay_clear_pixels(coder, before, after, area)) {
        return patch_code(coder, after, area, image, out);
    }
    *image = (WebpImage){area, .blends = true, .has_alpha = true};
    int64_t overlay_cost = argb_count_novel(coder, area);
    if (coder->quality.effort == TOP_EFFORT) {
        return lossless_code_both(coder, after, image, out);
    }
    return overlay_cost * 100 < patch_cost * OVERLAY_PERCENT ? argb_compress(coder, image, out)
                                                             : patch_code(coder, after, area, image, out);
}

/* Lossy frames. A shape's errors spread over the blocks that it touches, and a little further. All those
 * blocks are painted anew when it changes, so that it leaves no ghost. They lie on one grid in every frame,
 * so a patch has no edges but those that blocks have anyway. */

#define BLOCK 16
#define SPREAD 4             /* pixels; of the loop filter, and of colour at half the resolution */
#define LEAST_CLEARED_PART 8 /* one block in this many pays for an alpha plane */

typedef struct {
    Rect area;
    int columns, rows;
    bool *is_painted;
} Blocks;

static Rect blocks_around(Rect changes, Rect limit) {
    Rect spread = {changes.left - SPREAD, changes.top - SPREAD, changes.right + SPREAD,
                   changes.bottom + SPREAD};
    spread = rect_intersect(spread, limit);
    return rect_intersect((Rect){spread.left & -BLOCK, spread.top & -BLOCK,
                                 (spread.right + BLOCK - 1) & -BLOCK, (spread.bottom + BLOCK - 1) & -BLOCK},
                          limit);
}

static Rect block_rect(const Blocks *blocks, int column, int row) {
    int left = blocks->area.left + column * BLOCK, top = blocks->area.top + row * BLOCK;
    return rect_intersect((Rect){left, top, left + BLOCK, top + BLOCK}, blocks->area);
}

static bool block_is_painted(const Blocks *blocks, int column, int row) {
    return column >= 0 && column < blocks->columns && row >= 0 && row < blocks->rows &&
           blocks->is_painted[row * blocks->columns + column];
}

/* Finds the blocks to paint, and returns whether an overlay of them is exact in alpha and worth its bytes. */
static bool blocks_choose(Blocks *blocks, const Pixmap *before, const Pixmap *after) {
    int count = blocks->columns * blocks->rows, cleared = 0;
    for (int i = 0; i < count; i++) {
        Rect block = block_rect(blocks, i % blocks->columns, i / blocks->columns);
        Rect near = {block.left - SPREAD, block.top - SPREAD, block.right + SPREAD, block.bottom + SPREAD};
        blocks->is_painted[i] =
            !rect_is_empty(changes_within(before, after, rect_intersect(near, blocks->area)));
        cleared += !blocks->is_painted[i];
        for (int y = block.top; blocks->is_painted[i] && y < block.bottom; y++) {
            for (int x = block.left; x < block.right; x++) {
                if (pixel_alpha(pixmap_row(after, y)[x]) < 255) {
                    return false;
                }
            }
        }
    }
    return cleared * LEAST_CLEARED_PART >= count;
}

/* Turns a filled patch into an overlay. A clear block beside a painted one keeps its colours, which bleed
 * across the edge. The others take one flat colour, which costs next to nothing. */
static void overlay_clear_blocks(WebpCoder *coder, const Blocks *blocks) {
    uint32_t *argb = (uint32_t *)(void *)coder->argb.data, flat = argb[0] & 0xffffff;
    for (int i = 0; i < blocks->columns * blocks->rows; i++) {
        int column = i % blocks->columns, row = i / blocks->columns;
        bool borders = false;
        for (int near = 0; near < 9; near++) {
            borders = borders || block_is_painted(blocks, column + near % 3 - 1, row + near / 3 - 1);
        }
        Rect block = block_rect(blocks, column, row);
        for (int y = block.top; !blocks->is_painted[i] && y < block.bottom; y++) {
            uint32_t *out = argb + (size_t)(y - blocks->area.top) * (size_t)area_width(blocks->area);
            for (int x = block.left - blocks->area.left; x < block.right - blocks->area.left; x++) {
                out[x] = borders ? out[x] & 0xffffff : flat;
            }
        }
    }
}

static bool lossy_code(WebpCoder *coder, const Pixmap *before, const Pixmap *after, Rect area,
                       WebpImage *image, Buffer *out) {
    Blocks blocks = {area, (area_width(area) + BLOCK - 1) / BLOCK, (area_height(area) + BLOCK - 1) / BLOCK,
                     NULL};
    blocks.is_painted = buffer_reserve(&coder->blocks, (size_t)blocks.columns * (size_t)blocks.rows);
    if (!blocks.is_painted || !patch_fill(coder, after, area, image)) {
        return false;
    }
    if (blocks_choose(&blocks, before, after)) {
        overlay_clear_blocks(coder, &blocks);
        image->blends = image->has_alpha = true;
    }
    return argb_compress(coder, image, out);
}

bool webp_code_whole(WebpCoder *coder, const Pixmap *pixels, WebpImage *image, Buffer *out) {
    return patch_code(coder, pixels, pixmap_rect(pixels), image, out);
}

bool webp_code_changes(WebpCoder *coder, const Pixmap *before, const Picture *picture, WebpImage *image,
                       Buffer *out) {
    Rect area = changes_bounds(before, picture);
    if (rect_is_empty(area)) {
        *image = (WebpImage){0};
        return true;
    }
    if (coder->quality.level > 0) {
        return lossy_code(coder, before, picture->pixels, blocks_around(area, pixmap_rect(before)), image,
                          out);
    }
    area.left &= ~1;
    area.top &= ~1;
    return lossless_code(coder, before, picture->pixels, area, image, out);
}

void webp_coder_release(WebpCoder *coder) {
    buffer_free(&coder->argb);
    buffer_free(&coder->blocks);
    buffer_free(&coder->rival);
}
