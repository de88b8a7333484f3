/* Times to APNG delays, which are fractions of two 16-bit numbers. */
#ifndef ANIM_CODEC_PNG_APNG_DELAYS_H
#define ANIM_CODEC_PNG_APNG_DELAYS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint16_t numerator, denominator; /* seconds; neither is 0 */
} ApngDelay;

/* Zeroed, it stands at the start. */
typedef struct {
    double time; /* that delays have been given for */
    double owed; /* what those fell short of it by */
} ApngClock;

/* The next delay of a picture that is shown until `end`. Returns true if it needs another after that. */
bool apng_clock_next(ApngClock *clock, double end, ApngDelay *delay);

#endif
