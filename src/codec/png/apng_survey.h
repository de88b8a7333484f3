/* The pass that finds what an APNG must declare before its first frame. */
#ifndef ANIM_CODEC_PNG_APNG_SURVEY_H
#define ANIM_CODEC_PNG_APNG_SURVEY_H

#include "codec/encoder.h"
#include "codec/png/rows.h"

typedef struct {
    bool has_palette, has_alpha;
    PngPalette palette; /* sorted, with see-through colours first */
    /* After merging and splitting. Only a sink that cannot be patched gets the true number, since counting
     * takes every frame, and the colours are often settled by the first. */
    uint32_t frame_count;
} ApngPlan;

/* Reports why it fails. */
bool apng_survey(const EncoderSetup *setup, ApngPlan *plan);

/* When the last frame ends. */
static inline double apng_end_time(const EncoderSetup *setup) {
    return setup->source->type->time_of(setup->source, setup->source->count) + setup->options->hold;
}

#endif
