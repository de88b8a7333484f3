/* Delays as the fractions that PNG's chunks hold. */
#ifndef ANIM_CODEC_PNG_DELAY_H
#define ANIM_CODEC_PNG_DELAY_H

#include <stdint.h>

typedef struct {
    uint32_t numerator, denominator; /* seconds */
} PngDelay;

/* The simplest fraction that is exact, else the nearest whose parts are at most `most`. */
PngDelay png_delay_nearest(double seconds, uint32_t most);

#endif
