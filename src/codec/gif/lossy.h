/* Which pixels may stray from their colour to save bytes.
 *
 * Only pixels that change may, and from their true colour, so errors never add up. One that may have strayed
 * is not drawn again while it stands still, so nothing flickers. Flat areas stay exact, so nothing leaves a
 * trail. */
#ifndef ANIM_CODEC_GIF_LOSSY_H
#define ANIM_CODEC_GIF_LOSSY_H

#include "base/pixmap.h"
#include "codec/gif/image.h"

typedef struct {
    int tolerance; /* how much a pixel's squared error may grow */
    const Palette *palette;
    bool firm[PALETTE_COLORS + 1]; /* the entries of `palette` whose pixels never stray */
    Pixel *wanted;                 /* over the image, as in LzwTask */
} Lossy;

/* `level` is above 0, on gifsicle's scale. False without memory; free it either way. */
bool lossy_create(Lossy *lossy, size_t area, int level);
void lossy_free(Lossy *lossy);
/* Naming the current palette costs nothing. */
void lossy_use_palette(Lossy *lossy, const Palette *palette);
/* Fills `wanted` for an image of `picture`, and takes what may have strayed out of `allowed`. `exact` is the
 * delta's plane. The other planes are over `rect`, and in `table`. */
void lossy_mark(Lossy *lossy, const Pixmap *picture, const uint8_t *exact, Rect rect, const Palette *table,
                const uint8_t *needed, uint8_t *allowed);

#endif
