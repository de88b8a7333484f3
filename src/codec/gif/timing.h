/* Which frames a GIF shows, and until when. Times are in hundredths of a second (cs). */
#ifndef ANIM_CODEC_GIF_TIMING_H
#define ANIM_CODEC_GIF_TIMING_H

#include "frames/source.h"

#define DELAY_LEAST 2 /* browsers slow anything shorter down to 10 */
#define DELAY_MOST 65535

typedef struct {
    const FrameSource *source;
    int64_t *kept; /* the frames shown, rising; NULL when all are */
    int64_t count; /* of the frames shown */
    int64_t total;
    bool too_fast; /* frames were dropped, and not only to make room for a short last one */
} GifTiming;

/* `hold` is in seconds. False without memory. */
bool gif_timing_create(GifTiming *timing, const FrameSource *source, double hold);
void gif_timing_free(GifTiming *timing);
/* When the source's frame `index`, which is shown, gives way to the next. */
int64_t gif_timing_end(const GifTiming *timing, int64_t index);

static inline int64_t gif_timing_frame(const GifTiming *timing, int64_t position) {
    return timing->kept ? timing->kept[position] : position;
}

#endif
