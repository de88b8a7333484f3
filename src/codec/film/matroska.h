/* Wraps raw pictures in Matroska, the simplest form in which ffmpeg takes them with a time for each. */
#ifndef ANIM_CODEC_FILM_MATROSKA_H
#define ANIM_CODEC_FILM_MATROSKA_H

#include "base/buffer.h"
#include "codec/yuv.h"

/* `layout` is as yuv_from_pixels needs it, with the BT.709 matrix. `step` is how many nanoseconds a picture
 * lasts if none follows it. */
void matroska_add_header(Buffer *out, const YuvLayout *layout, int64_t step);
/* What comes before the `size` bytes of a picture. `time` is in microseconds. */
void matroska_add_picture_head(Buffer *out, int64_t time, size_t size);

#endif
