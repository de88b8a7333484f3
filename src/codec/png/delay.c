#include "codec/png/delay.h"

#include "base/number.h"

/* By continued fractions. */
PngDelay png_delay_nearest(double seconds, uint32_t most) {
    seconds = number_clamp(seconds, 1.0 / most, most);
    double top = floor(seconds), bottom = 1, top_before = 1, bottom_before = 0, rest = seconds - top;
    while (!number_equal(top / bottom, seconds)) {
        double term = floor(1 / rest);
        double room = floor((most - bottom_before) / bottom);
        room = top > 0 ? fmin(room, floor((most - top_before) / top)) : room;
        double steps = fmin(term, room);
        double next_top = steps * top + top_before, next_bottom = steps * bottom + bottom_before;
        if (term > room) {
            bool is_nearer =
                steps > 0 && fabs(next_top / next_bottom - seconds) < fabs(top / bottom - seconds);
            return is_nearer ? (PngDelay){(uint32_t)next_top, (uint32_t)next_bottom}
                             : (PngDelay){(uint32_t)top, (uint32_t)bottom};
        }
        rest = 1 / rest - term;
        top_before = top;
        bottom_before = bottom;
        top = next_top;
        bottom = next_bottom;
    }
    return (PngDelay){(uint32_t)top, (uint32_t)bottom};
}
