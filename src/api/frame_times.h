/* Which moments of a scene are pictured, and when each picture shows. */
#ifndef ANIM_API_FRAME_TIMES_H
#define ANIM_API_FRAME_TIMES_H

#include "scene/scene_info.h"

/* Times are in seconds. */
typedef struct {
    double fps;
    int64_t count;
    double total;         /* how long the pictures last; the last may be longer or shorter than the rest */
    double start;         /* the scene's time in the first picture */
    double latest;        /* no picture shows a later time of the scene */
    bool ends_on_latest;  /* the last picture is the scene's last pose */
    bool reaches_end;     /* the pictures stand for the scene right up to its end */
    const double *listed; /* if not NULL, the scene's time in each picture; borrowed */
} FrameTimes;

/* How many pictures the whole scene gives at this rate; it may be past any limit. */
double frame_times_count(const SceneInfo *info, double fps);
/* The whole scene. Unless it shows a last pose, the last picture is cut short where the scene ends.
 * The caller has checked frame_times_count against LIMIT_FRAMES. */
FrameTimes frame_times_whole(const SceneInfo *info, double fps);
/* The stretch of `count` pictures of `whole` from `first` on, at a lower rate and with the same total time.
 * Unless it is the only one, no picture lasts less than 1 / fps, to the nearest hundredth of a second. */
FrameTimes frame_times_slower(const FrameTimes *whole, int64_t first, int64_t count, double fps);
/* The same stretch at any rate, with the last picture cut short. Its count may be past any limit. */
FrameTimes frame_times_stretch(const FrameTimes *whole, int64_t first, int64_t count, double fps);
/* How many pictures fit in `total` seconds if none is cut short, to the nearest hundredth of a second. */
int64_t frame_times_fitting(double total, double fps);

double frame_times_scene_time(const FrameTimes *times, int64_t index);
/* As FrameSourceType.time_of. */
double frame_times_show_time(const FrameTimes *times, int64_t index);

static inline double scene_last_frame_time(const SceneInfo *info) {
    return (double)(info->frame_count - 1) / info->fps;
}

#endif
