#include "output/budget_steps.h"

#include "base/number.h"

/* What each kind of step is forecast to save; see Candidate.saving. */
#define LOSSY_SAVING 0.04
#define COLORS_SAVING 0.07
#define LEVEL_SAVING 0.12
#define DITHER_SAVING 0.3
#define STRIDE_POWER 0.8 /* fewer frames each hold more change */
#define RATE_STEPS 48
#define WIDTH_POWER 1.8
#define WIDTH_STEP 0.96 /* of the width before, unless that takes more than WIDTH_STEPS */
#define WIDTH_STEPS 32

/* Each step tightens one limit. */
typedef struct {
    int lossy, colors, level;
    bool no_dither, no_local_palettes;
    bool shrinks; /* as far as is allowed */
    double fps;
} Step;

static const Step palette_steps[] = {
    {.lossy = 1},
    {.lossy = 3},
    {.lossy = 6},
    {.lossy = 10},
    {.lossy = 15},
    {.lossy = 20},
    {.lossy = 30},
    {.lossy = 40},
    {.lossy = 50},
    {.lossy = 65},
    {.lossy = 80},
    {.no_dither = true},
    {.no_local_palettes = true},
    {.shrinks = true},
    {.colors = 254},
    {.colors = 192},
    {.colors = 127},
    {.colors = 96},
    {.colors = 63},
    {.colors = 48},
    {.colors = 31},
    {.fps = 6},
    {.lossy = 120},
    {.colors = 24},
    {.colors = 15},
    {.fps = 3},
    {.lossy = 200},
    {.colors = 11},
    {.colors = 7},
    {.fps = 2},
};

static const Step level_steps[] = {
    {.level = 95}, {.level = 92},     {.level = 90}, {.level = 87}, {.level = 84}, {.level = 80},
    {.level = 75}, {.level = 68},     {.level = 60}, {.level = 52}, {.level = 44}, {.level = 37},
    {.level = 30}, {.shrinks = true}, {.fps = 6},    {.level = 22}, {.level = 15}, {.fps = 3},
    {.level = 10}, {.level = 5},      {.level = 1},  {.fps = 2},
};

/* Whole numbers, so that the frames stay evenly spaced. */
static const int strides[] = {2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25};

_Static_assert(COUNT_OF(palette_steps) + WIDTH_STEPS + COUNT_OF(strides) < MAX_CANDIDATES &&
                   COUNT_OF(level_steps) + WIDTH_STEPS + COUNT_OF(strides) < MAX_CANDIDATES,
               "room for every step");

/* A copy of the last candidate, for the caller to make worse. */
static Candidate *list_extend(CandidateList *list, double saving) {
    Candidate *candidate = &list->items[list->count];
    *candidate = *list_last(list);
    candidate->saving += saving;
    list->count++;
    return candidate;
}

static double stride_saving(double stride) {
    return STRIDE_POWER * log(stride);
}

static void list_slow_to(CandidateList *list, double fps, const SourceFacts *facts) {
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        double before = list_last(list)->stride;
        bool drops_more = strides[i] > before && before < (double)(facts->frames - 1);
        if (drops_more && !number_less(1 / (strides[i] * facts->period), fps)) {
            list_extend(list, stride_saving(strides[i] / before))->stride = strides[i];
        }
    }
}

static void list_shrink(CandidateList *list, const SourceFacts *facts) {
    double whole = (double)facts->least_width / facts->width;
    int steps = (int)fmin(ceil(log(whole) / log(WIDTH_STEP)), WIDTH_STEPS);
    for (int i = 1; i <= steps; i++) {
        int before = list_last(list)->width,
            width = (int)number_round(facts->width * pow(whole, (double)i / steps));
        if (width < before) {
            list_extend(list, WIDTH_POWER * log((double)before / width))->width = width;
        }
    }
}

void list_everything(CandidateList *list, Quality asked, const SourceFacts *facts) {
    *list = (CandidateList){.items = {{asked, 1, facts->width, 0}}, .count = 1};
    bool has_palette = facts->abilities & TAKES_LOSSY;
    const Step *steps = has_palette ? palette_steps : level_steps;
    for (size_t i = 0; i < (has_palette ? COUNT_OF(palette_steps) : COUNT_OF(level_steps)); i++) {
        Quality now = list_last(list)->quality;
        int colors = now.colors > 0 && now.colors < facts->colors ? now.colors : facts->colors;
        if (steps[i].lossy > now.lossy) {
            list_extend(list, LOSSY_SAVING)->quality.lossy = steps[i].lossy;
        } else if (steps[i].colors > 0 && steps[i].colors < colors) {
            list_extend(list, COLORS_SAVING)->quality.colors = steps[i].colors;
        } else if (steps[i].level > 0 && (facts->abilities & TAKES_LEVEL) &&
                   (now.level == 0 || steps[i].level < now.level)) {
            list_extend(list, LEVEL_SAVING)->quality.level = steps[i].level;
        } else if (steps[i].no_dither && now.dither) {
            list_extend(list, DITHER_SAVING)->quality.dither = false;
        } else if (steps[i].no_local_palettes && now.local_palettes) {
            list_extend(list, DITHER_SAVING)->quality.local_palettes = false;
        } else if (steps[i].shrinks && !facts->shrinks_last) {
            list_shrink(list, facts);
        } else if (steps[i].fps > 0) {
            list->detail_count = list->detail_count ? list->detail_count : list->count;
            list_slow_to(list, steps[i].fps, facts);
        }
    }
    list_shrink(list, facts);
}

bool same_detail(const Candidate *a, const Candidate *b) {
    return a->quality.lossy == b->quality.lossy && a->quality.colors == b->quality.colors &&
           a->quality.dither == b->quality.dither && a->quality.level == b->quality.level &&
           a->quality.local_palettes == b->quality.local_palettes && a->width == b->width;
}

void list_details(CandidateList *list, const CandidateList *everything, const Candidate *last) {
    list->count = 0;
    for (int i = 0; i < everything->count; i++) {
        Candidate candidate = everything->items[i];
        if (list->count > 0 && same_detail(&candidate, list_last(list))) {
            continue;
        }
        candidate.saving += stride_saving(last->stride / candidate.stride);
        candidate.stride = last->stride;
        list->items[list->count++] = candidate;
        if (same_detail(&candidate, last)) {
            return;
        }
    }
}

void list_lossy(CandidateList *list, const CandidateList *everything, const Candidate *last) {
    list->count = 0;
    for (int i = 0; i < everything->count && everything->items[i].quality.lossy <= last->quality.lossy; i++) {
        if (i == 0 || everything->items[i].quality.lossy > list_last(list)->quality.lossy) {
            Candidate *candidate = &list->items[list->count++];
            *candidate = *last;
            candidate->quality.lossy = everything->items[i].quality.lossy;
            candidate->saving = LOSSY_SAVING * list->count;
        }
    }
}

void list_rates(CandidateList *list, const Candidate *last) {
    list->count = RATE_STEPS + 1;
    for (int i = 0; i <= RATE_STEPS; i++) {
        Candidate *candidate = &list->items[i];
        *candidate = *last;
        candidate->stride = pow(last->stride, (double)i / RATE_STEPS);
        candidate->saving -= stride_saving(last->stride / candidate->stride);
    }
}
