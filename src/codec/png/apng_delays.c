#include "codec/png/apng_delays.h"

#include "base/number.h"

#define MOST UINT16_MAX
#define SPLIT_ERROR 1e-6 /* seconds; a long delay that misses by more is worth a second frame */

static double delay_seconds(ApngDelay delay) {
    return (double)delay.numerator / delay.denominator;
}

static double delay_error(ApngDelay delay, double seconds) {
    return fabs(delay_seconds(delay) - seconds);
}

/* By continued fractions: the first convergent that is exact, else the nearest fraction that fits. */
static ApngDelay delay_nearest(double seconds) {
    seconds = number_clamp(seconds, 1.0 / MOST, MOST);
    double top = floor(seconds), bottom = 1, top_before = 1, bottom_before = 0, rest = seconds - top;
    while (!number_equal(top / bottom, seconds)) {
        double term = floor(1 / rest);
        double room = floor((MOST - bottom_before) / bottom);
        room = top > 0 ? fmin(room, floor((MOST - top_before) / top)) : room;
        double steps = fmin(term, room);
        double next_top = steps * top + top_before, next_bottom = steps * bottom + bottom_before;
        if (term > room) {
            bool is_nearer =
                steps > 0 && fabs(next_top / next_bottom - seconds) < fabs(top / bottom - seconds);
            return is_nearer ? (ApngDelay){(uint16_t)next_top, (uint16_t)next_bottom}
                             : (ApngDelay){(uint16_t)top, (uint16_t)bottom};
        }
        rest = 1 / rest - term;
        top_before = top;
        bottom_before = bottom;
        top = next_top;
        bottom = next_bottom;
    }
    return (ApngDelay){(uint16_t)top, (uint16_t)bottom};
}

bool apng_clock_next(ApngClock *clock, double end, ApngDelay *delay) {
    double seconds = end - clock->time;
    *delay = delay_nearest(seconds);
    if (seconds >= 2 && delay_error(*delay, seconds) > SPLIT_ERROR) {
        /* Whole seconds, leaving at least half of one, since browsers stretch very short delays. */
        *delay = (ApngDelay){(uint16_t)fmin(floor(seconds - 0.5), MOST), 1};
        clock->time += delay->numerator;
        return true;
    }
    /* An exact delay stays so; the inexact ones make up for each other. */
    if (!number_equal(delay_seconds(*delay), seconds)) {
        *delay = delay_nearest(seconds + clock->owed);
        clock->owed += seconds - delay_seconds(*delay);
    }
    clock->time = end;
    return false;
}
