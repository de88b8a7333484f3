/* Lists of ever smaller and worse ways to write a GIF. */
#ifndef ANIM_OUTPUT_BUDGET_LADDER_H
#define ANIM_OUTPUT_BUDGET_LADDER_H

#include "output/export.h"

#define LADDER_RUNGS 64

typedef struct {
    Quality quality;
    double stride; /* one frame in this many is kept */
    /* A rough forecast of log(bytes as asked / bytes now). It rises along a ladder, and only spaces the rungs
     * for the search, which measures the true slope. */
    double saving;
} Rung;

typedef struct {
    Rung rungs[LADDER_RUNGS];
    int count;
    int detail_count; /* the first rungs, which keep every frame */
} Ladder;

/* What decides which steps can save anything. */
typedef struct {
    int colors;     /* about how many the GIF has as asked */
    int64_t frames; /* of the source */
    double period;  /* seconds between them */
} Material;

/* From `asked`, which is rung 0, to the worst that is still worth watching. */
void ladder_of_everything(Ladder *ladder, Quality asked, const Material *material);
/* Each picture quality of `everything`, down to that of `last`, at the frame rate of `last`. */
void ladder_of_detail(Ladder *ladder, const Ladder *everything, const Rung *last);
/* Small steps from every frame down to the frame rate of `last`, at its picture quality. */
void ladder_of_rates(Ladder *ladder, const Rung *last);

bool rung_same_detail(const Rung *a, const Rung *b);

#endif
