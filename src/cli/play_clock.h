/* Which frame `animc play` shows, as time passes and keys are pressed. Times are in seconds, and `now` is
 * seconds_now. */
#ifndef ANIM_CLI_PLAY_CLOCK_H
#define ANIM_CLI_PLAY_CLOCK_H

#include "cli/screen.h"

typedef enum {
    CLOCK_PLAYING,
    CLOCK_PAUSED,
    CLOCK_ENDED
} ClockState;

/* A zeroed one is at the start, once `read_at` is set. */
typedef struct {
    ClockState state;
    int64_t frame;
    double position; /* within this play */
    double plays_done;
    double read_at; /* when those were true */
} PlayClock;

void play_clock_advance(PlayClock *clock, const AnimInput *input, double now);
/* When another frame is due; INFINITY for never. */
double play_clock_next(const PlayClock *clock, const AnimInput *input);
/* False without memory. */
bool play_clock_press(PlayClock *clock, AnimInput *input, Key key);
/* Keeps the position in an input that has replaced another. */
void play_clock_adopt(PlayClock *clock, const AnimInput *input);

#endif
