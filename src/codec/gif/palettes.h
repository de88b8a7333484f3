/* The palettes of one GIF, and which of them a frame is drawn in.
 *
 * A frame's palette is chosen from its own pixels, not from its place in time. So we need not search for
 * cuts, and frames that lie between the sampled ones still get a palette that suits them. */
#ifndef ANIM_CODEC_GIF_PALETTES_H
#define ANIM_CODEC_GIF_PALETTES_H

#include "base/pixmap.h"
#include "codec/encoder.h"
#include "codec/gif/sample.h"
#include "codec/gif/timing.h"
#include "codec/palette/color_map.h"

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
