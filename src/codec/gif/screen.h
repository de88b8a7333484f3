/* What a player would show, followed image by image. */
#ifndef ANIM_CODEC_GIF_SCREEN_H
#define ANIM_CODEC_GIF_SCREEN_H

#include "codec/gif/frame_coder.h"

typedef struct {
    /* These are up to date only after screen_update. */
    Pixmap under, shown; /* before and after the latest image is drawn */
    Rect unlike;         /* where those two may differ */
    Rect touched;        /* grows by wherever `under` changes; the owner may reset it */
    /* Most animations never erase, so nothing ever looks at the pixmaps. Images in the global palette
     * therefore wait as indices, which are far cheaper to merge. */
    const Palette *palette;
    uint8_t *pending; /* the images that have passed; 0 where none drew */
    Rect pending_rect;
    Buffer latest;
    Rect latest_rect;
    Pixmap aside; /* what a trial drew over; made on first use */
} GifScreen;

/* It starts clear. False without memory; free it either way. */
bool screen_create(GifScreen *screen, int width, int height, const Palette *palette);
void screen_free(GifScreen *screen);
void screen_update(GifScreen *screen);
/* False without memory. */
bool screen_draw(GifScreen *screen, const CodedFrame *frame);
/* The latest image's time is over, and `disposed`, if not empty, is cleared. */
void screen_end_image(GifScreen *screen, Rect disposed);
Rect screen_opaque_bounds(GifScreen *screen);

/* These are for a frame that erases nothing, and follows the latest image. */

/* Whether its picture differs in fewer pixels from `under` than from `shown`. */
bool screen_is_nearer_under(GifScreen *screen, const CodedFrame *frame);
/* Shows its picture and keeps `under`, as when the latest image is taken back. False without memory. */
bool screen_begin_trial(GifScreen *screen, const CodedFrame *frame);
void screen_undo_trial(GifScreen *screen, const CodedFrame *frame);

#endif
