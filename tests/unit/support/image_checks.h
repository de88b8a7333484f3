/* Checks on what an image reader makes of some bytes. Pictures are spelt a letter a pixel: r, g, b, w
 * (white), k (black), `.` (transparent) or `?`, with `/` between rows and a space between frames. */
#ifndef ANIM_TESTS_IMAGE_CHECKS_H
#define ANIM_TESTS_IMAGE_CHECKS_H

#include "codec/image_reader.h"
#include "diagnostic_checks.h"

#define BYTES(text) ((Str){text, sizeof(text) - 1})

typedef struct {
    ImageStatus status;
    int count, plays;
    double delays[8];
    Pixel last_pixel;
    char spelling[256];
} Decoded;

/* Also checks each frame's `changed` and `opaque`, and that skipping finds the same frames. */
Decoded decode_image(Reporting *reporting, Str bytes);
/* With no diagnostics. It also tries the file cut off at every length, and with bytes changed. */
Decoded assert_image_shows(Reporting *reporting, Str bytes, const char *spelling);
void assert_image_fails(Reporting *reporting, Str bytes, const char *message);

#endif
