#include "output/budget/ladder.h"

#include "base/number.h"

#define LOSSY_SAVING 0.04
#define COLORS_SAVING 0.07
#define DITHER_SAVING 0.3
#define STRIDE_POWER 0.8 /* fewer frames each hold more change */
#define RATE_STEPS 48

/* Each step tightens one limit. */
static const struct {
    int lossy, colors;
    bool no_dither;
    double fps;
} steps[] = {
    {.lossy = 1},    {.lossy = 3},    {.lossy = 6},    {.lossy = 10},  {.lossy = 15},  {.lossy = 20},
    {.lossy = 30},   {.lossy = 40},   {.lossy = 50},   {.lossy = 65},  {.lossy = 80},  {.no_dither = true},
    {.colors = 254}, {.colors = 192}, {.colors = 127}, {.colors = 96}, {.colors = 63}, {.colors = 48},
    {.colors = 31},  {.fps = 6},      {.lossy = 120},  {.colors = 24}, {.colors = 15}, {.fps = 3},
    {.lossy = 200},  {.colors = 11},  {.colors = 7},   {.fps = 2},
};

/* Whole numbers, so that the frames stay evenly spaced. */
static const int strides[] = {2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25};

_Static_assert(COUNT_OF(steps) + COUNT_OF(strides) < LADDER_RUNGS, "room for every step");

static const Rung *ladder_last(const Ladder *ladder) {
    return &ladder->rungs[ladder->count - 1];
}

/* A copy of the last rung, for the caller to make worse. */
static Rung *ladder_extend(Ladder *ladder, double saving) {
    Rung *rung = &ladder->rungs[ladder->count];
    *rung = *ladder_last(ladder);
    rung->saving += saving;
    ladder->count++;
    return rung;
}

static double stride_saving(double stride) {
    return STRIDE_POWER * log(stride);
}

static void ladder_slow_to(Ladder *ladder, double fps, const Material *material) {
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        double before = ladder_last(ladder)->stride;
        bool drops_more = strides[i] > before && before < (double)(material->frames - 1);
        if (drops_more && !number_less(1 / (strides[i] * material->period), fps)) {
            ladder_extend(ladder, stride_saving(strides[i] / before))->stride = strides[i];
        }
    }
}

void ladder_of_everything(Ladder *ladder, Quality asked, const Material *material) {
    *ladder = (Ladder){.rungs = {{asked, 1, 0}}, .count = 1};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Quality now = ladder_last(ladder)->quality;
        int colors = now.colors > 0 && now.colors < material->colors ? now.colors : material->colors;
        if (steps[i].lossy > now.lossy) {
            ladder_extend(ladder, LOSSY_SAVING)->quality.lossy = steps[i].lossy;
        } else if (steps[i].colors > 0 && steps[i].colors < colors) {
            ladder_extend(ladder, COLORS_SAVING)->quality.colors = steps[i].colors;
        } else if (steps[i].no_dither && now.dither) {
            ladder_extend(ladder, DITHER_SAVING)->quality.dither = false;
        } else if (steps[i].fps > 0) {
            ladder->detail_count = ladder->detail_count ? ladder->detail_count : ladder->count;
            ladder_slow_to(ladder, steps[i].fps, material);
        }
    }
}

bool rung_same_detail(const Rung *a, const Rung *b) {
    return a->quality.lossy == b->quality.lossy && a->quality.colors == b->quality.colors &&
           a->quality.dither == b->quality.dither;
}

void ladder_of_detail(Ladder *ladder, const Ladder *everything, const Rung *last) {
    ladder->count = 0;
    for (int i = 0; i < everything->count; i++) {
        Rung rung = everything->rungs[i];
        if (ladder->count > 0 && rung_same_detail(&rung, ladder_last(ladder))) {
            continue;
        }
        rung.saving += stride_saving(last->stride / rung.stride);
        rung.stride = last->stride;
        ladder->rungs[ladder->count++] = rung;
        if (rung_same_detail(&rung, last)) {
            return;
        }
    }
}

void ladder_of_rates(Ladder *ladder, const Rung *last) {
    ladder->count = RATE_STEPS + 1;
    for (int i = 0; i <= RATE_STEPS; i++) {
        Rung *rung = &ladder->rungs[i];
        *rung = *last;
        rung->stride = pow(last->stride, (double)i / RATE_STEPS);
        rung->saving -= stride_saving(last->stride / rung->stride);
    }
}
