/* Turns pixels from the colour space that their file names into sRGB. */
#ifndef ANIM_CODEC_COLOR_PROFILE_H
#define ANIM_CODEC_COLOR_PROFILE_H

#include "base/buffer.h"
#include "base/color.h"

/* The most that a JPEG can hold, and far more than any real profile takes. */
#define MAX_PROFILE_SIZE ((size_t)16 << 20)

/* What the pixels hold before they are converted. */
typedef enum {
    SAMPLES_RGB,
    SAMPLES_GREY, /* in all three channels */
    SAMPLES_CMYK  /* with K in alpha's place, and 255 for no ink */
} SampleKind;

typedef enum {
    PROFILE_UNUSABLE, /* damaged, unknown, or for another kind of samples */
    PROFILE_SRGB,     /* there is nothing to convert */
    PROFILE_CONVERTS,
    PROFILE_NO_MEMORY
} ProfileStatus;

/* Setting one up takes milliseconds, so it keeps its latest profile, and is worth keeping from one file to
 * the next. Zeroed, it is ready. One thread at a time. */
typedef struct {
    Buffer profile; /* the bytes that it was set up from */
    SampleKind samples;
    ProfileStatus status;
    void *transform; /* lcms2's; NULL when `greys` serves instead */
    uint8_t greys[256];
} ColorConverter;

ProfileStatus color_converter_use_icc(ColorConverter *converter, Str profile, SampleKind samples);
/* The numbers are those of ITU-T H.273. */
ProfileStatus color_converter_use_code_points(ColorConverter *converter, uint8_t primaries, uint8_t transfer);
/* After PROFILE_CONVERTS. It works in place, and keeps alpha. */
void color_converter_apply(const ColorConverter *converter, Pixel *pixels, size_t count);
void color_converter_free(ColorConverter *converter);

#endif
