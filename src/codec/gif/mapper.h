/* Gives each pixel that has changed an entry of a table, for the closed loop. One lane's own. */
#ifndef ANIM_CODEC_GIF_MAPPER_H
#define ANIM_CODEC_GIF_MAPPER_H

#include "codec/gif/frame_coder.h"
#include "codec/gif/palettes.h"

/* A mapped pixel's alpha is one of these, or else how much an error in it counts. */
enum {
    WEIGHT_STILL = 0,     /* it has not changed */
    WEIGHT_SETTLED = 253, /* likewise, but it may take its entry if that is much nearer than what it shows */
    WEIGHT_ERASED = 254,
    WEIGHT_EXACT = 255 /* it must show its entry */
};

/* The planes are over `image->rect`, which is around all that changed. */
typedef struct {
    const GifImage *image;
    const Pixel *wanted; /* the colour to come near, and its weight */
    const uint8_t *indices;
} MappedFrame;

typedef struct Mapper Mapper;

/* It starts from a clear picture. `palettes` outlives it. NULL without memory. */
Mapper *mapper_create(int width, int height, const PaletteSet *palettes, Quality quality);
/* Accepts NULL. */
void mapper_free(Mapper *mapper);
/* Moves on to `picture`. Unless `packet` is NULL, fills that with a MappedFrame in which `cover` counts as
 * changed. False without memory. */
bool mapper_map(Mapper *mapper, const Pixmap *picture, const Damage *damage, Rect cover, Buffer *packet);

static inline MappedFrame mapped_frame_of(Str packet) {
    const GifImage *image = (const GifImage *)packet.data;
    const Pixel *wanted = (const Pixel *)(image + 1);
    return (MappedFrame){image, wanted, (const uint8_t *)(wanted + rect_area(image->rect))};
}

#endif
