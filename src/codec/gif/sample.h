/* Samples of pictures' colours, and the palettes made from them. */
#ifndef ANIM_CODEC_GIF_SAMPLE_H
#define ANIM_CODEC_GIF_SAMPLE_H

#include "base/pixmap.h"
#include "codec/palette/color_map.h"

/* An estimate of the colours of one picture or several. Zeroed, it is empty. */
typedef struct {
    Histogram colors, flats; /* both weighted by area */
    uint64_t weight;         /* of the pictures' whole area, before anything is favoured */
    Histogram bands;         /* those of `flats` that are steps of a slow gradient, if there are many */
} ColorSample;

/* Looks at about `runs` runs of equal pixels; `seed` shifts which. `sample` is emptied first. */
void sample_take(ColorSample *sample, const Pixmap *pixmap, size_t runs, int64_t seed);
/* Weighs the flat areas of the sample's picture more, so that a small palette gives shapes their own colours
 * before it refines a gradient. */
void sample_favor_shapes(ColorSample *sample, const Pixmap *pixmap);
/* Weighs its soft shadows more, so that they get entries of their own hue. The rest is as for sample_take. */
void sample_favor_shades(ColorSample *sample, const Pixmap *pixmap, size_t runs, int64_t seed);
void sample_add(ColorSample *sample, const ColorSample *more);
void sample_free(ColorSample *sample);
/* Keeps the flat colours, unless they are bands that crowd out the rest, and leaves room for a frame to add
 * some of its own. A brief plan is for a frame or so. False without memory. */
bool sample_plan(ColorSample *sample, bool is_brief, ColorPlan *plan);
/* For a palette of at most `size` that no frame may add to. False without memory. */
bool sample_plan_limited(const ColorSample *sample, int size, ColorPlan *plan);
/* For a plan that takes turns with others. The frame coder may draw a still pixel again if an entry equals
 * it, which would show if another palette drew it first. So entries other than flat colours, which every
 * palette draws alike, lose a bit of alpha: they look the same, but equal no pixel. */
void sample_make_plan_inexact(const ColorSample *sample, ColorPlan *plan);

static inline bool sample_failed(const ColorSample *sample) {
    return sample->colors.failed || sample->flats.failed || sample->bands.failed;
}

#endif
