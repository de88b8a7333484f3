/* The palettes of one GIF, and which of them a frame is drawn in.
 *
 * A frame's palette is chosen from its own pixels, not from its place in time. So we need not search for
 * cuts, and frames that lie between the sampled ones still get a palette that suits them. */
#ifndef ANIM_CODEC_GIF_PALETTES_H
#define ANIM_CODEC_GIF_PALETTES_H

#include "base/pixmap.h"
#include "codec/encoder.h"
#include "codec/gif/timing.h"
#include "codec/palette/color_map.h"

/* Samples */

/* An estimate of the colours of one picture or several. Zeroed, it is empty. */
typedef struct {
    Histogram colors, flats; /* both weighted by area */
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
 * some of its own. False without memory. */
bool sample_plan(ColorSample *sample, ColorPlan *plan);
/* For a palette of at most `size` that no frame may add to. False without memory. */
bool sample_plan_limited(const ColorSample *sample, int size, ColorPlan *plan);
/* For a plan that takes turns with others. The frame coder may draw a still pixel again if an entry equals
 * it, which would show if another palette drew it first. So entries other than flat colours, which every
 * palette draws alike, lose a bit of alpha: they look the same, but equal no pixel. */
void sample_make_plan_inexact(const ColorSample *sample, ColorPlan *plan);

static inline bool sample_failed(const ColorSample *sample) {
    return sample->colors.failed || sample->flats.failed || sample->bands.failed;
}

#define SPARSE_PIXELS 1024
#define ERROR_UNIT 16 /* an error of this much is a mean squared distance of 1 */

/* A picture's pixels at some fixed places: a quick way to judge how well a palette suits it. */
typedef struct {
    Pixel pixels[SPARSE_PIXELS];
} SparsePixels;

void sparse_pixels_take(SparsePixels *sparse, const Pixmap *pixmap);
Pixel sparse_pixels_mean(const SparsePixels *sparse);
/* The mean squared distance of the opaque pixels from the palette. */
int sparse_pixels_error(const SparsePixels *sparse, const Palette *palette);

/* The set of palettes */

#define SAMPLED_FRAMES 16
#define ALIKE_MEANS (16 * 16) /* frames are alike if their mean colours are within this squared distance */

typedef enum {
    PALETTES_EXACT,   /* the global palette has every colour that was seen, and any other must be kept too */
    PALETTES_LIMITED, /* nothing outside the global palette may show */
    PALETTES_OPEN     /* frames may add colours of their own */
} PaletteMode;

typedef struct {
    PaletteMode mode;
    bool may_switch; /* between palettes */
    bool is_small;   /* so another palette must gain more to be worth its tables */
    int count;
    ColorPlan plans[1 + SAMPLED_FRAMES];  /* the global one is first */
    int usual_errors[1 + SAMPLED_FRAMES]; /* of each plan: its worst on the sampled frames that it serves */
} PaletteSet;

typedef struct {
    ColorSample sample;
    SparsePixels sparse;
} SampledFrame;

/* To a set that has its global plan, adds plans for the frames that this serves badly. `count` is at most
 * SAMPLED_FRAMES. False without memory. */
bool palette_set_extend(PaletteSet *palettes, SampledFrame *frames, int count);

/* Puts first the colours of what moves most often, and of those the commonest. An image that needs
 * only early entries gets by with narrow codes. */
void palette_order_by_use(Palette *palette, const SampledFrame *frames, int count);

/* One lane's own. It starts zeroed. */
typedef struct {
    SparsePixels sparse;
    ColorSample sample;
    const ColorPlan *latest;
    ColorPlan own[2]; /* used in turn, so that a new plan is never at the address of the last */
} PlanChooser;

/* The answer depends on the pixels alone, and is valid until the next but one. NULL without memory. */
const ColorPlan *palette_set_choose(const PaletteSet *palettes, PlanChooser *chooser, const Pixmap *pixels);
void plan_chooser_free(PlanChooser *chooser);

/* Whether frames go through the mapper and the closed loop, which make their own further palettes. */
static inline bool quality_needs_loop(Quality quality) {
    return quality.lossy > 0 || quality.dither || quality.local_palettes;
}

/* The passes over the frames, in color_pass.c */

/* Reads the frames that `timing` shows, and chooses their palettes. Reports and returns false on failure. */
bool palette_set_create(const EncoderSetup *setup, const GifTiming *timing, PaletteSet *palettes);

#endif
