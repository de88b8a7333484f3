/* What a player would show, followed image by image. */
#ifndef ANIM_CODEC_GIF_SCREEN_H
#define ANIM_CODEC_GIF_SCREEN_H

#include "base/buffer.h"
#include "base/pixmap.h"
#include "codec/gif/image.h"

typedef struct {
    /* These are up to date only after screen_settle. */
    Pixmap under, shown; /* before and after the latest image is drawn */
    Rect unlike;         /* where those two may differ */
    Rect touched;        /* grows by wherever `under` changes; the owner may reset it */
    /* Most animations never erase, so nothing ever looks at the pixmaps. Images in the global palette
     * therefore wait as indices, which are far cheaper to pile up. */
    const Palette *palette;
    uint8_t *pile; /* the images that have passed; 0 where none drew */
    Rect pile_rect;
    Buffer latest;
    Rect latest_rect;
} Screen;

/* It starts clear. False without memory; free it either way. */
bool screen_create(Screen *screen, int width, int height, const Palette *palette);
void screen_free(Screen *screen);
/* False without memory. */
bool screen_draw(Screen *screen, const CodedFrame *frame);
/* The latest image's time is over, and `disposed`, if not empty, is cleared. */
void screen_pass(Screen *screen, Rect disposed);
void screen_settle(Screen *screen);
Rect screen_opaque_bounds(Screen *screen);

#endif
