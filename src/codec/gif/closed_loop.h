/* Codes mapped frames in order, against what a player really shows. So a pixel that is near enough already is
 * left alone, and yet errors never add up. A pixel that stands still keeps its colour or comes nearer to the
 * true one, so nothing flickers. */
#ifndef ANIM_CODEC_GIF_CLOSED_LOOP_H
#define ANIM_CODEC_GIF_CLOSED_LOOP_H

#include "codec/gif/mapper.h"

typedef struct ClosedLoop ClosedLoop;

/* `palettes` outlives it, and `lossy` is as in Quality. NULL without memory. */
ClosedLoop *closed_loop_create(int width, int height, const PaletteSet *palettes, int lossy,
                               Compression compression);
/* Accepts NULL. */
void closed_loop_free(ClosedLoop *loop);
/* `coded` lasts until the next call. False without memory. */
bool closed_loop_code(ClosedLoop *loop, MappedFrame frame, CodedFrame *coded);

#endif
