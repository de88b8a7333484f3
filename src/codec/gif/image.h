/* One image of a GIF, on its way to the file. */
#ifndef ANIM_CODEC_GIF_IMAGE_H
#define ANIM_CODEC_GIF_IMAGE_H

#include "base/geometry.h"
#include "codec/gif/palette.h"

typedef struct {
    Rect rect;     /* empty when there is nothing to draw */
    Rect erased;   /* around the pixels that turn clear, which no image can do by being drawn */
    Palette table; /* empty when the global one serves */
} GifImage;

/* An image's pixels, row by row. LZW_PADDING bytes after each plane may be read. */
typedef struct {
    const uint8_t *needed;  /* the index that must be drawn, or 0 */
    const uint8_t *allowed; /* the same, but in place of a 0 it may have an index that changes nothing */
    size_t count;
    int bits; /* enough for every index, and at least 2 */
} IndexChoices;

/* A frame as its lane coded it. The planes are needed only if the source is not opaque. */
typedef struct {
    GifImage image;
    Str codes;                /* the code size, then LZW; empty if the frame erases, and is coded anew */
    const uint8_t *indices;   /* over image.rect */
    const uint8_t *opacities; /* over image.erased: 0 where the picture is clear */
} CodedFrame;

static inline size_t image_rect_area(Rect rect) {
    return rect_is_empty(rect) ? 0 : (size_t)(rect.right - rect.left) * (size_t)(rect.bottom - rect.top);
}

#endif
