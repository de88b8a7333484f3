#include "cli/play_clock.h"

#include "base/json.h"

#include <math.h>

#define TIME_TOLERANCE 1e-9
#define SHORTEST_FRAME 0.008 /* no terminal shows more frames than this allows */
/* While playing, a mark that was passed this recently is skipped, so that pressing again goes further back.
 */
#define MARK_GRACE 0.5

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

static void play_clock_pause_at(PlayClock *clock, const AnimInput *input, int64_t frame) {
    int64_t count = anim_frame_count(input);
    if (anim_plays(input) == 0) {
        frame = (frame + count) % count;
    }
    clock->state = CLOCK_PAUSED;
    clock->frame = frame < 0 ? 0 : frame < count ? frame : count - 1;
    clock->position = anim_frame_time(input, clock->frame);
}

/* It goes on playing, if it was. */
static void play_clock_jump(PlayClock *clock, const AnimInput *input, int64_t frame) {
    clock->frame = frame;
    clock->position = anim_frame_time(input, frame);
    if (clock->state == CLOCK_ENDED) {
        clock->state = CLOCK_PAUSED;
    }
}

/* At least a frame, however long that lasts. */
static void play_clock_jump_second(PlayClock *clock, const AnimInput *input, int way) {
    int64_t frame = frame_at(input, anim_frame_time(input, clock->frame) + way + TIME_TOLERANCE);
    bool is_stuck = way > 0 && frame == clock->frame && frame + 1 < anim_frame_count(input);
    play_clock_jump(clock, input, frame + is_stuck);
}

/* The first at or after it. */
static int64_t frame_of_mark(const AnimInput *input, double time) {
    int64_t frame = frame_at(input, time);
    return frame +
           (anim_frame_time(input, frame) < time - TIME_TOLERANCE && frame + 1 < anim_frame_count(input));
}

/* The first frame and the last count as marks. */
static bool play_clock_jump_mark(PlayClock *clock, AnimInput *input, int way) {
    Arena arena = {0};
    JsonFault fault;
    const char *description = anim_describe(input, true);
    const Json *info = description ? json_parse_output(str_from(description), &arena, &fault) : NULL;
    if (info) {
        bool has_grace = way < 0 && clock->state == CLOCK_PLAYING;
        int64_t from = has_grace ? frame_at(input, clock->position - MARK_GRACE) : clock->frame;
        int64_t nearest = way < 0 ? 0 : anim_frame_count(input) - 1;
        for (const Json *mark = json_member(info, "marks")->first; mark; mark = mark->next) {
            int64_t frame = frame_of_mark(input, json_member(mark, "time")->number);
            nearest = (frame - from) * way > 0 && (nearest - frame) * way > 0 ? frame : nearest;
        }
        play_clock_jump(clock, input, nearest);
    }
    arena_free(&arena);
    return info != NULL;
}

bool play_clock_press(PlayClock *clock, AnimInput *input, Key key) {
    if (key == KEY_MARK_BACK || key == KEY_MARK_FORWARD) {
        return play_clock_jump_mark(clock, input, key == KEY_MARK_BACK ? -1 : 1);
    }
    if (key == KEY_PAUSE && clock->state == CLOCK_ENDED) {
        *clock = (PlayClock){.read_at = clock->read_at};
    } else if (key == KEY_PAUSE) {
        clock->state = clock->state == CLOCK_PAUSED ? CLOCK_PLAYING : CLOCK_PAUSED;
    } else if (key == KEY_SECOND_BACK || key == KEY_SECOND_FORWARD) {
        play_clock_jump_second(clock, input, key == KEY_SECOND_BACK ? -1 : 1);
    } else if (key == KEY_BACK || key == KEY_FORWARD) {
        play_clock_pause_at(clock, input, clock->frame + (key == KEY_BACK ? -1 : 1));
    } else {
        play_clock_pause_at(clock, input, key == KEY_FIRST ? 0 : anim_frame_count(input) - 1);
    }
    return true;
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
