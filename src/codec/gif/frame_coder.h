/* Turns each picture into the GIF image that draws it over the one before. */
#ifndef ANIM_CODEC_GIF_FRAME_CODER_H
#define ANIM_CODEC_GIF_FRAME_CODER_H

#include "base/buffer.h"
#include "base/geometry.h"
#include "base/pixmap.h"
#include "codec/gif/compressor.h"
#include "codec/palette/color_map.h"
#include "codec/palette/palette.h"

/* One image of a GIF, on its way to the file. */
typedef struct {
    Rect rect;         /* empty when there is nothing to draw */
    Rect erased;       /* around the pixels that turn clear, which no image can do by being drawn */
    Palette table;     /* empty when the global one serves. If entry 0 is a colour, no pixel is transparent */
    bool loses_colors; /* all were to be kept, but they are more than a table holds */
} GifImage;

/* A frame as its lane coded it. The planes are needed only if the writer follows the screen. */
typedef struct {
    GifImage image;
    Str codes;                /* the code size, then LZW; empty if the frame erases, and is coded anew */
    const uint8_t *indices;   /* over image.rect */
    const uint8_t *opacities; /* over image.erased: 0 where the picture is clear */
} CodedFrame;

/* Appends CodedFrame.opacities for `rect`. */
void frame_append_opacities(Buffer *packet, const Pixmap *pixels, Rect rect);

typedef struct FrameCoder FrameCoder;

typedef enum {
    KEEP_NOTABLE_COLORS, /* a local table gets the flat colours, and those far from the palette */
    KEEP_ALL_COLORS      /* for pictures that have been quantised already */
} ColorKeeping;

/* It starts from a clear picture, and `plan` is the global one. NULL without memory. */
FrameCoder *frame_coder_create(int width, int height, const ColorPlan *plan, ColorKeeping keeping,
                               Compression compression);
/* Accepts NULL. */
void frame_coder_free(FrameCoder *coder);
/* The following pictures, skipped ones too, are coded in `plan`, which outlives its use. Unless it is the
 * file's global palette, each image gets a table of the entries that it uses. What stands still is drawn
 * again at most to its exact colour. Naming the current plan costs nothing. */
void frame_coder_use_plan(FrameCoder *coder, const ColorPlan *plan, bool is_global);
/* Moves on to `picture` without making an image. `damage` is against the coder's last picture. */
void frame_coder_skip(FrameCoder *coder, const Pixmap *picture, const Damage *damage);
/* Moves on to `picture`, and makes an image whose rectangle takes in `cover`. False without memory. */
bool frame_coder_draw(FrameCoder *coder, const Pixmap *picture, const Damage *damage, Rect cover,
                      GifImage *image);
/* The latest image's indices, row by row, with 0 wherever the picture may stay as it is. */
const uint8_t *frame_coder_indices(const FrameCoder *coder);
/* Appends the code size and LZW codes of the latest image, which is not empty. */
void frame_coder_compress(FrameCoder *coder, const GifImage *image, Buffer *codes);

#endif
