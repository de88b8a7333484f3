/* The palettes of one GIF, and which of them a frame is drawn in.
 *
 * A frame's palette follows from its own pixels and not from its place in time, so a cut needs no finding,
 * and a stretch that no sample fell in is noticed all the same. */
#ifndef ANIM_CODEC_GIF_SCHEME_H
#define ANIM_CODEC_GIF_SCHEME_H

#include "codec/gif/sample.h"

#define SCHEME_SAMPLES 16
#define SCHEME_ALIKE (16 * 16) /* the squared distance between the mean colours of two frames */

typedef enum {
    SCHEME_EXACT,   /* the global palette has every colour that was seen, and any other must be kept too */
    SCHEME_LIMITED, /* nothing outside the global palette may show */
    SCHEME_OPEN     /* frames may add colours of their own */
} SchemeKind;

typedef struct {
    SchemeKind kind;
    bool may_switch; /* between palettes */
    bool is_small;   /* so another palette must gain more to be worth its tables */
    int count;
    ColorPlan plans[1 + SCHEME_SAMPLES];  /* the global one is first */
    int usual_errors[1 + SCHEME_SAMPLES]; /* of each plan: its worst on the sampled frames that it serves */
} ColorScheme;

typedef struct {
    Sample sample;
    Probe probe;
} SampledFrame;

/* To a scheme that has its global plan, adds plans for the frames that this serves badly. `count` is at most
 * SCHEME_SAMPLES. False without memory. */
bool scheme_extend(ColorScheme *scheme, SampledFrame *frames, int count);

/* One lane's own. It starts zeroed. */
typedef struct {
    Probe probe;
    Sample sample;
    const ColorPlan *latest;
    ColorPlan own[2]; /* used in turn, so that a new plan is never at the address of the last */
} PlanChooser;

/* The answer depends on the pixels alone, and is valid until the next but one. NULL without memory. */
const ColorPlan *scheme_choose(const ColorScheme *scheme, PlanChooser *chooser, const Pixmap *pixels);
void plan_chooser_free(PlanChooser *chooser);

#endif
