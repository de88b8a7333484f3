#include "play_clock.h"

#include <math.h>

#define SHORTEST_FRAME 0.008 /* no terminal shows more frames than this allows */

static double total_time(const AnimInput *input) {
    return anim_frame_time(input, anim_frame_count(input));
}

static int64_t frame_at(const AnimInput *input, double position) {
    int64_t low = 0, high = anim_frame_count(input) - 1;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (anim_frame_time(input, middle) <= position) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

void play_clock_advance(PlayClock *clock, const AnimInput *input, double now) {
    double elapsed = now - clock->read_at, total = total_time(input);
    clock->read_at = now;
    if (clock->state != CLOCK_PLAYING) {
        return;
    }
    clock->position += elapsed;
    if (clock->position >= total) {
        double laps = total > 0 ? floor(clock->position / total) : 0;
        clock->plays_done += laps;
        clock->position -= laps * total;
        if (total <= 0 || (anim_plays(input) > 0 && clock->plays_done >= anim_plays(input))) {
            clock->state = CLOCK_ENDED;
            clock->position = total;
        }
    }
    clock->frame = frame_at(input, clock->position);
}

double play_clock_next(const PlayClock *clock, const AnimInput *input) {
    if (clock->state != CLOCK_PLAYING || (anim_frame_count(input) == 1 && anim_plays(input) == 0)) {
        return INFINITY;
    }
    return clock->read_at + fmax(anim_frame_time(input, clock->frame + 1) - clock->position, SHORTEST_FRAME);
}

static void clock_pause_at(PlayClock *clock, const AnimInput *input, int64_t frame) {
    int64_t count = anim_frame_count(input);
    if (anim_plays(input) == 0) {
        frame = (frame + count) % count;
    }
    clock->state = CLOCK_PAUSED;
    clock->frame = frame < 0 ? 0 : frame < count ? frame : count - 1;
    clock->position = anim_frame_time(input, clock->frame);
}

void play_clock_press(PlayClock *clock, const AnimInput *input, Key key) {
    if (key == KEY_PAUSE && clock->state == CLOCK_ENDED) {
        *clock = (PlayClock){.read_at = clock->read_at};
    } else if (key == KEY_PAUSE) {
        clock->state = clock->state == CLOCK_PAUSED ? CLOCK_PLAYING : CLOCK_PAUSED;
    } else if (key == KEY_BACK || key == KEY_FORWARD) {
        clock_pause_at(clock, input, clock->frame + (key == KEY_BACK ? -1 : 1));
    } else {
        clock_pause_at(clock, input, key == KEY_FIRST ? 0 : anim_frame_count(input) - 1);
    }
}

void play_clock_adopt(PlayClock *clock, const AnimInput *input) {
    clock->position = fmin(clock->position, total_time(input));
    clock->frame = frame_at(input, clock->position);
    if (clock->state == CLOCK_ENDED) {
        /* It goes on if there is more now, and otherwise ends again at once. */
        clock->state = CLOCK_PLAYING;
        clock->plays_done = fmax(anim_plays(input) - 1, 0);
    }
}
