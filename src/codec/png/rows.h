/* Pixels to the compressed data of a PNG's IDAT, or of an APNG's frame. */
#ifndef ANIM_CODEC_PNG_ROWS_H
#define ANIM_CODEC_PNG_ROWS_H

#include "base/buffer.h"
#include "base/pixmap.h"

#define PNG_PALETTE_SLOTS 2048

/* The colour that is stored: none hides under an alpha of 0. */
static inline Pixel png_visible(Pixel pixel) {
    return pixel_alpha(pixel) ? pixel : 0;
}

/* Exact colours in order of first sight; all invisible ones count as 0. Zeroed, it is empty. */
typedef struct {
    int count;
    Pixel colors[256];
    uint16_t slots[PNG_PALETTE_SLOTS]; /* a hash table of index + 1 */
} PngPalette;

/* Adds the colours of `area`. False when they do not fit. */
bool png_palette_add(PngPalette *palette, const Pixmap *pixmap, Rect area);

bool png_area_is_opaque(const Pixmap *pixmap, Rect area);

typedef struct {
    const PngPalette *palette; /* holds every colour; NULL for RGB or RGBA */
    bool has_alpha;            /* without a palette */
    bool unpacked;             /* an index takes a byte, however small the palette is */
} PngLayout;

/* Bits for each index or channel: 1, 2, 4 or 8. */
int png_layout_depth(PngLayout layout);

/* One thread's working memory. */
typedef struct PngRows PngRows;

typedef enum {
    PNG_DONE,
    PNG_NO_MEMORY,
    PNG_MISSING_COLOR /* the layout's palette lacks one */
} PngOutcome;

/* `effort` is 1 to 3, or 0 for 2. */
PngRows *png_rows_create(int effort);
void png_rows_free(PngRows *rows);
/* Appends a zlib stream that depends only on the effort, the layout and the pixels of `area`. */
PngOutcome png_rows_compress(PngRows *rows, const Pixmap *pixmap, Rect area, PngLayout layout, Buffer *out);
/* Likewise for a whole picture, in the smallest exact layout, whose palette lasts until the next call. Work
 * on the last picture is reused for all rows but those that png_rows_forget was told of. False without
 * memory. */
bool png_rows_compress_whole(PngRows *rows, const Pixmap *pixmap, bool known_opaque, PngLayout *layout,
                             Buffer *out);
void png_rows_forget(PngRows *rows, const Damage *damage);

#endif
