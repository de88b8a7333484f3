/* Undoing the filters of PNG's rows. */
#ifndef ANIM_CODEC_PNG_UNFILTER_H
#define ANIM_CODEC_PNG_UNFILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Unfiltering may read this many bytes past the end of a row and of the one above. */
#define PNG_UNFILTER_SLACK 16

/* `step` is the bytes in a pixel, 1 to 4. False for an unknown filter. */
bool png_unfilter(int filter, uint8_t *row, const uint8_t *above, size_t size, size_t step, bool has_avx2);

#endif
