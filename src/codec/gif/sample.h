/* Estimates of the colours of pictures, and the palettes made from them. */
#ifndef ANIM_CODEC_GIF_SAMPLE_H
#define ANIM_CODEC_GIF_SAMPLE_H

#include "base/pixmap.h"
#include "codec/gif/color_map.h"

/* Of one picture or several. Zeroed, it is empty. */
typedef struct {
    Tally colors, flats; /* both weighted by area */
} Sample;

/* Looks at about `runs` runs of equal pixels; `seed` shifts which. `sample` is emptied first. */
void sample_take(Sample *sample, const Pixmap *pixmap, size_t runs, int64_t seed);
/* Weighs the flat areas of the sample's picture more, so that a small palette gives shapes their own colours
 * before it refines a gradient. */
void sample_favor_shapes(Sample *sample, const Pixmap *pixmap);
void sample_add(Sample *sample, const Sample *more);
void sample_free(Sample *sample);
/* Keeps the flat colours, and leaves room for a frame to add some of its own. False without memory. */
bool sample_plan(Sample *sample, ColorPlan *plan);
/* For a palette of at most `size` that no frame may add to. False without memory. */
bool sample_plan_limited(const Sample *sample, int size, ColorPlan *plan);
/* For a plan that takes turns with others. The frame coder may draw a still pixel again if an entry equals
 * it, which would show if another palette drew it first. So entries other than flat colours, which every
 * palette draws alike, lose a bit of alpha: they look the same, but equal no pixel. */
void sample_loosen_plan(const Sample *sample, ColorPlan *plan);

static inline bool sample_failed(const Sample *sample) {
    return sample->colors.failed || sample->flats.failed;
}

#define PROBE_PIXELS 1024
#define PROBE_UNIT 16 /* errors count in fractions this small */

/* The pixels at some fixed places, by which palettes are judged. */
typedef struct {
    Pixel pixels[PROBE_PIXELS];
} Probe;

void probe_take(Probe *probe, const Pixmap *pixmap);
Pixel probe_mean(const Probe *probe);
/* The mean squared distance of the opaque pixels from the palette. */
int probe_error(const Probe *probe, const Palette *palette);

#endif
