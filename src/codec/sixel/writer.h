/* Pictures as DEC sixels. */
#ifndef ANIM_CODEC_SIXEL_WRITER_H
#define ANIM_CODEC_SIXEL_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define SIXEL_BAND 6 /* rows of pixels */

/* Shows the picture at the cursor, over black, in up to 255 colours. False without memory. */
bool sixel_write(FILE *out, const uint8_t *rgba, int width, int height);

#endif
