/* Which frames a GIF shows, and until when. Times are in hundredths of a second (cs). */
#ifndef ANIM_CODEC_GIF_SCHEDULE_H
#define ANIM_CODEC_GIF_SCHEDULE_H

#include "frames/source.h"

#define DELAY_LEAST 2 /* browsers slow anything shorter down to 10 */
#define DELAY_MOST 65535

typedef struct {
    const FrameSource *source;
    int64_t *kept; /* the frames shown, rising; NULL when all are */
    int64_t count; /* of the frames shown */
    int64_t total;
    bool too_fast; /* frames were dropped, and not only to make room for a short last one */
} Schedule;

/* `hold` is in seconds. False without memory. */
bool schedule_create(Schedule *schedule, const FrameSource *source, double hold);
void schedule_free(Schedule *schedule);
/* When the source's frame `index`, which is shown, gives way to the next. */
int64_t schedule_end(const Schedule *schedule, int64_t index);

static inline int64_t schedule_frame(const Schedule *schedule, int64_t position) {
    return schedule->kept ? schedule->kept[position] : position;
}

#endif
