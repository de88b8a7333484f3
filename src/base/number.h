/* Numbers as the language sees them: equal within 1e-9, and read and written without the locale. */
#ifndef ANIM_BASE_NUMBER_H
#define ANIM_BASE_NUMBER_H

#include "base/str.h"

#include <math.h>

#define NUMBER_TOLERANCE 1e-9
#define NUMBER_PI 3.14159265358979323846
#define NUMBER_TEXT_SIZE 32

static inline bool number_equal(double a, double b) {
    return fabs(a - b) <= NUMBER_TOLERANCE;
}

static inline bool number_less(double a, double b) {
    return b - a > NUMBER_TOLERANCE;
}

static inline double number_floor(double value) {
    return floor(value + NUMBER_TOLERANCE);
}

static inline double number_ceil(double value) {
    return ceil(value - NUMBER_TOLERANCE) + 0.0; /* adding 0 turns -0 into 0 */
}

/* Half up. */
static inline double number_round(double value) {
    return number_floor(value + 0.5);
}

static inline bool number_is_whole(double value) {
    return number_equal(value, number_round(value));
}

static inline double number_clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

/* The last frame that starts at or before `time`, and the first at or after it. Times are in seconds. */
static inline double number_frame_floor(double time, double fps) {
    return floor((time + NUMBER_TOLERANCE) * fps);
}

static inline double number_frame_ceil(double time, double fps) {
    return ceil((time - NUMBER_TOLERANCE) * fps);
}

/* Floored: the result has the divisor's sign, and is 0 within the tolerance of a multiple. */
double number_modulo(double value, double divisor);
/* Exact at every multiple of 90 degrees. */
void number_sin_cos(double degrees, double *sine, double *cosine);
/* The degrees from the x axis to the point, above -180 and up to 180; 0 for the origin. */
double number_direction(double x, double y);

/* Reads `[+-] (digits [. [digits]] | . digits) [e [+-] digits]`, correctly rounded, from the start of `text`.
 * Returns the bytes used, or 0 if there is no number, or no memory to copy a very long one. Too large a
 * number gives an infinity. */
size_t number_scan(Str text, double *value);
/* Up to 9 significant digits, but whole numbers below 1e21 in full; never "-0". Returns `out`. */
const char *number_text(double value, char out[NUMBER_TEXT_SIZE]);
/* As "%.*f" in the C locale, never "-0". Returns the length, as snprintf does. */
size_t number_text_fixed(double value, int decimals, char *out, size_t size);

#endif
