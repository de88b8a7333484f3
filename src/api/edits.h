/* Applies the edits to an input, as a chain of frame sources. */
#ifndef ANIM_API_EDITS_H
#define ANIM_API_EDITS_H

#include "api/input.h"

/* Makes `input->frames` from `input->whole`, and sets `fps` and the marks to match. Reports failure. */
AnimStatus input_apply_edits(AnimInput *input);

/* The rate to draw a scene at, so that it has fresh pictures for `fps` frames a second after the edits. */
double input_drawing_rate(const AnimInput *input, double fps);

/* Takes over `source`. False if that is NULL. */
bool chain_add(SourceChain *chain, FrameSource *source);
void chain_free(SourceChain *chain);

static inline FrameSource *chain_top(const SourceChain *chain) {
    return chain->sources[chain->count - 1];
}

/* For the edits that look at every frame of `edited`, or of something its size. */
PumpSettings input_pump(const AnimInput *input, const FrameSource *edited);

/* In overlay_scene.c. Draws the overlay over the top of `chain`, which has `fps` frames a second, or with 0,
 * may be given more. The first call checks its scene. Reports failure. */
AnimStatus chain_add_overlay(SourceChain *chain, AnimInput *input, double fps);

#endif
