/* Encodes a source as a GIF, and plays the file back through giflib's decoder. Any surprise fails the test.
 */
#ifndef ANIM_TESTS_GIF_PLAYER_H
#define ANIM_TESTS_GIF_PLAYER_H

#include "codec/encoder.h"

typedef struct {
    Pixmap screen; /* once the image is drawn */
    Rect rect;
    int64_t start; /* cs */
    int delay;
    bool has_table;
} PlayedImage;

typedef struct {
    Buffer bytes;
    int count;
    PlayedImage *images;
    int64_t total; /* cs */
    int repeats;   /* -1 without a loop block */
    Pixmap replay; /* the first image again, over what the last one left */
} PlayedGif;

/* Runs the whole encoder. The file appears only on success. */
bool gif_export(FrameSource *source, const char *path, double hold, const PumpSettings *pump);
PlayedGif gif_play(FrameSource *source, double hold, int threads, Diagnostics *diagnostics);
const Pixmap *played_screen_at(const PlayedGif *gif, int64_t centiseconds);
void played_free(PlayedGif *gif);

#endif
