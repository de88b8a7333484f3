/* Works out the times of a scene's pictures, at its own rate or at another. */
#include "api/frame_times.h"

#include "base/number.h"

double frame_times_count(const SceneInfo *info, double fps) {
    if (fps == info->fps) {
        return (double)info->frame_count;
    }
    return fmax(1, number_ceil(info->duration * fps) + (info->shows_end ? 1 : 0));
}

FrameTimes frame_times_whole(const SceneInfo *info, double fps) {
    double count = frame_times_count(info, fps);
    double latest = (count - 1) / fps;
    double own_total = (double)info->frame_count / info->fps;
    return (FrameTimes){
        .fps = fps,
        .count = (int64_t)count,
        .total = info->shows_end || !number_less(own_total, count / fps) ? count / fps : own_total,
        .latest = info->shows_end ? fmin(latest, scene_last_frame_time(info)) : latest,
        .ends_on_latest = info->shows_end,
        .reaches_end = true,
    };
}

int64_t frame_times_fitting(double total, double fps) {
    return (int64_t)fmax(1, number_floor(number_round(total * 100) * fps / 100));
}

FrameTimes frame_times_slower(const FrameTimes *whole, int64_t first, int64_t count, double fps) {
    double total = frame_times_show_time(whole, first + count) - frame_times_show_time(whole, first);
    bool reaches_end = first + count == whole->count;
    return (FrameTimes){
        .fps = fps,
        .count = frame_times_fitting(total, fps),
        .total = total,
        .start = frame_times_scene_time(whole, first),
        .latest = frame_times_scene_time(whole, first + count - 1),
        .ends_on_latest = reaches_end && whole->ends_on_latest,
        .reaches_end = reaches_end,
    };
}

FrameTimes frame_times_stretch(const FrameTimes *whole, int64_t first, int64_t count, double fps) {
    FrameTimes times = frame_times_slower(whole, first, count, fps);
    times.count = (int64_t)fmax(1, number_frame_ceil(times.total, fps));
    if (!times.ends_on_latest) {
        times.latest = times.start + (double)(times.count - 1) / fps;
    }
    return times;
}

double frame_times_scene_time(const FrameTimes *times, int64_t index) {
    if (times->listed) {
        return times->listed[index];
    }
    if (times->ends_on_latest && index == times->count - 1) {
        return times->latest;
    }
    return fmin(times->start + (double)index / times->fps, times->latest);
}

double frame_times_show_time(const FrameTimes *times, int64_t index) {
    return index < times->count ? (double)index / times->fps : times->total;
}
