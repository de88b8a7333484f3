/* One frame on the screen, as characters or as an image. */
#ifndef ANIM_CLI_PLAY_PICTURE_H
#define ANIM_CLI_PLAY_PICTURE_H

#include "screen.h"

/* Where a picture goes: the top rows of the screen. */
typedef struct {
    Graphics graphics; /* never GRAPHICS_AUTO */
    int rows;
    int cell_width, cell_height; /* pixels */
} PictureArea;

/* A zeroed one is ready. Free it whenever the area or the input changes. */
typedef struct {
    uint8_t *drawn;  /* the frame at its own size */
    uint8_t *fitted; /* and shrunk to the area */
    uint8_t *shown;  /* the last image sent */
    bool has_shown;
} PlayPicture;

/* A lack of memory of its own becomes the screen's error. */
AnimStatus play_picture_draw(PlayPicture *picture, Screen *screen, const PictureArea *area, AnimInput *input,
                             int64_t frame);
void play_picture_free(PlayPicture *picture);

#endif
