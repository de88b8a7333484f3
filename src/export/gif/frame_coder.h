/* Turns each picture into the GIF image that draws it over the one before. */
#ifndef ANIM_EXPORT_GIF_FRAME_CODER_H
#define ANIM_EXPORT_GIF_FRAME_CODER_H

#include "base/buffer.h"
#include "base/pixmap.h"
#include "export/gif/color_map.h"
#include "export/gif/image.h"

typedef struct FrameCoder FrameCoder;

typedef enum {
    KEEP_NOTABLE_COLORS, /* a local table gets the flat colours, and those far from the palette */
    KEEP_ALL_COLORS      /* for pictures that have been quantised already */
} ColorKeeping;

/* It starts from a clear picture. NULL without memory. */
FrameCoder *frame_coder_create(int width, int height, const ColorPlan *plan, ColorKeeping keeping);
/* Accepts NULL. */
void frame_coder_free(FrameCoder *coder);
/* Moves on to `picture` without making an image. `damage` is against the coder's last picture. */
void frame_coder_skip(FrameCoder *coder, const Pixmap *picture, const Damage *damage);
/* Moves on to `picture`, and makes an image whose rectangle takes in `cover`. False without memory. */
bool frame_coder_draw(FrameCoder *coder, const Pixmap *picture, const Damage *damage, Rect cover,
                      GifImage *image);
/* The latest image's indices, row by row, with 0 wherever the picture may stay as it is. */
const uint8_t *frame_coder_indices(const FrameCoder *coder);
/* Appends the LZW codes of the latest image, which is not empty. */
void frame_coder_compress(FrameCoder *coder, const GifImage *image, Buffer *codes);

#endif
