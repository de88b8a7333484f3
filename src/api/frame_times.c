#include "api/frame_times.h"

#include "base/number.h"

double schedule_count(const SceneInfo *info, double fps) {
    if (fps == info->fps) {
        return (double)info->frame_count;
    }
    return fmax(1, number_ceil(info->duration * fps) + (info->shows_end ? 1 : 0));
}

Schedule schedule_whole(const SceneInfo *info, double fps) {
    double count = schedule_count(info, fps);
    double latest = (count - 1) / fps;
    double own_total = (double)info->frame_count / info->fps;
    return (Schedule){
        .fps = fps,
        .count = (int64_t)count,
        .total = info->shows_end || !number_less(own_total, count / fps) ? count / fps : own_total,
        .latest = info->shows_end ? fmin(latest, scene_last_frame_time(info)) : latest,
        .ends_on_latest = info->shows_end,
        .reaches_end = true,
    };
}

Schedule schedule_slower(const Schedule *whole, int64_t first, int64_t count, double fps) {
    double total = schedule_show_time(whole, first + count) - schedule_show_time(whole, first);
    bool reaches_end = first + count == whole->count;
    return (Schedule){
        .fps = fps,
        .count = (int64_t)fmax(1, number_floor(number_round(total * 100) * fps / 100)),
        .total = total,
        .start = schedule_scene_time(whole, first),
        .latest = schedule_scene_time(whole, first + count - 1),
        .ends_on_latest = reaches_end && whole->ends_on_latest,
        .reaches_end = reaches_end,
    };
}

double schedule_scene_time(const Schedule *schedule, int64_t index) {
    if (schedule->ends_on_latest && index == schedule->count - 1) {
        return schedule->latest;
    }
    return fmin(schedule->start + (double)index / schedule->fps, schedule->latest);
}

double schedule_show_time(const Schedule *schedule, int64_t index) {
    return index < schedule->count ? (double)index / schedule->fps : schedule->total;
}
