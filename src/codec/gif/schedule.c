#include "codec/gif/schedule.h"

#include "base/number.h"

#include <stdlib.h>

static int64_t centiseconds(double seconds) {
    return (int64_t)number_round(number_clamp(seconds * 100, 0, 1e15));
}

static bool is_too_short(const FrameSource *source, int64_t index) {
    double length = source->type->time_of(source, index + 1) - source->type->time_of(source, index);
    return number_less(length * 100, DELAY_LEAST);
}

/* Within a run of short frames, ends fall on whole least delays, so that as many frames as possible are kept.
 */
static int64_t own_end(const FrameSource *source, int64_t index) {
    double end = source->type->time_of(source, index + 1);
    bool in_run = index + 1 < source->count && is_too_short(source, index) && is_too_short(source, index + 1);
    return in_run ? DELAY_LEAST * centiseconds(end / DELAY_LEAST) : centiseconds(end);
}

int64_t schedule_end(const Schedule *schedule, int64_t index) {
    if (index == schedule->source->count - 1) {
        return schedule->total;
    }
    int64_t end = own_end(schedule->source, index), latest = schedule->total - DELAY_LEAST;
    return end < latest ? end : latest;
}

/* A frame that would be too short gives its time to the next, and the last is always shown. */
static void choose_frames(Schedule *schedule) {
    int64_t start = 0, last = schedule->source->count - 1;
    schedule->count = 0;
    for (int64_t index = 0; index <= last; index++) {
        int64_t end = schedule_end(schedule, index);
        if (end - start >= DELAY_LEAST) {
            if (schedule->kept) {
                schedule->kept[schedule->count] = index;
            }
            schedule->count++;
            start = end;
        } else if (index < last - 1 || own_end(schedule->source, index) - start < DELAY_LEAST) {
            schedule->too_fast = true;
        }
    }
}

bool schedule_create(Schedule *schedule, const FrameSource *source, double hold) {
    int64_t total = centiseconds(source->type->time_of(source, source->count) + hold);
    *schedule = (Schedule){.source = source, .total = total < DELAY_LEAST ? DELAY_LEAST : total};
    choose_frames(schedule);
    if (schedule->count == source->count) {
        return true;
    }
    schedule->kept = calloc((size_t)schedule->count + 1, sizeof *schedule->kept);
    if (!schedule->kept) {
        return false;
    }
    choose_frames(schedule);
    return true;
}

void schedule_free(Schedule *schedule) {
    free(schedule->kept);
    schedule->kept = NULL;
}
