#include "codec/gif/sample.h"

#include "codec/palette/flat.h"
#include "codec/palette/quantize.h"
#include "codec/palette/shade.h"

#include <math.h>

/* Beyond 255 colours the palette is left short, so that any frame has room for some colours of its own. */
#define SHARED_COLORS 200
#define MOST_FLAT_COLORS 215
#define LEAST_BLENDED_COLORS 32
#define MOST_COLORS (MOST_FLAT_COLORS + LEAST_BLENDED_COLORS)
/* So few colours, as in pixel art, are not long ramps: more entries tell them apart for few more bytes. */
#define SPARSE_COLORS 1024
#define MANY_FLAT_COLORS 48
#define RINGED_ERROR 6 /* the mean squared distance, over what is not flat, from which glows show rings */
#define SEGMENT 16     /* pixels in a row that are sampled together */
/* Mean squared distances that nobody sees: over the whole picture (61 dB), and over what is not flat. */
#define UNSEEN_ERROR 0.15
#define UNSEEN_BLEND_ERROR 8
#define BRIEF_ERROR 4   /* times as much is not seen in a single frame */
#define FEW_COLORS 8192 /* with more, a full palette has nothing to spare */
#define SHAPE_BONUS 7
#define SHADE_BONUS 16 /* what a pixel of a soft shadow weighs, beyond its own 1 */
#define RUNS_PER_SHADE_PLACE 8
#define WEIGHT_OF_PIXEL 16

/* Counts pixels, without a lookup as long as they are of one colour. */
typedef struct {
    Histogram *colors;
    Pixel latest;
    uint64_t length;
    size_t runs;
} RunCounter;

static void start_run(RunCounter *counter, Pixel pixel) {
    if (pixel_solid(counter->latest)) {
        histogram_add(counter->colors, pixel_solid(counter->latest), counter->length);
    }
    *counter = (RunCounter){counter->colors, pixel, 0, counter->runs + 1};
}

static void count_segment(RunCounter *counter, const Pixel *pixels, size_t count) {
    Pixel unlike = count < SEGMENT;
    for (size_t i = 0; count == SEGMENT && i < SEGMENT; i++) {
        unlike |= pixels[i] ^ counter->latest;
    }
    if (!unlike) {
        counter->length += SEGMENT;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (pixels[i] != counter->latest) {
            start_run(counter, pixels[i]);
        }
        counter->length++;
    }
}

static size_t common_divisor(size_t a, size_t b) {
    while (b > 0) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Steps of this size visit each of `count` places once, and are evenly spread however early they stop. */
static size_t golden_step(size_t count) {
    size_t step = count * 6180339 / 10000000;
    while (common_divisor(step, count) != 1) {
        step++;
    }
    return step;
}

static void find_bands(ColorSample *sample, const Pixmap *pixmap) {
    histogram_clear(&sample->bands);
    if (sample->flats.count < MANY_FLAT_COLORS) {
        return;
    }
    Histogram fills = {0};
    flat_colors_drop_bands(pixmap, &sample->flats, &fills);
    for (size_t i = 0; i < sample->flats.count; i++) {
        if (!histogram_find(&fills, sample->flats.items[i].color)) {
            histogram_add_all(&sample->bands, &sample->flats.items[i], 1);
        }
    }
    sample->bands.failed |= fills.failed;
    histogram_free(&fills);
}

void sample_take(ColorSample *sample, const Pixmap *pixmap, size_t runs, int64_t seed) {
    histogram_clear(&sample->colors);
    histogram_clear(&sample->flats);
    flat_colors_find(pixmap, pixmap_rect(pixmap), &sample->flats);
    find_bands(sample, pixmap);
    size_t area = (size_t)pixmap->width * (size_t)pixmap->height, segments = (area + SEGMENT - 1) / SEGMENT;
    size_t step = golden_step(segments), at = (size_t)seed % segments, taken = 0;
    RunCounter counter = {.colors = &sample->colors};
    do {
        size_t left = area - at * SEGMENT;
        count_segment(&counter, pixmap->pixels + at * SEGMENT, left < SEGMENT ? left : SEGMENT);
        at += step;
        at -= at >= segments ? segments : 0;
    } while (++taken < segments && counter.runs < runs);
    start_run(&counter, 0);
    sample->weight = area * WEIGHT_OF_PIXEL;
    for (size_t i = 0; i < sample->colors.count; i++) {
        sample->colors.items[i].weight *= WEIGHT_OF_PIXEL * segments / taken;
    }
}

void sample_favor_shapes(ColorSample *sample, const Pixmap *pixmap) {
    Histogram fills = {0};
    flat_colors_drop_bands(pixmap, &sample->flats, &fills);
    for (size_t i = 0; i < fills.count; i++) {
        uint64_t pixels = fills.items[i].weight * FLAT_BLOCK * FLAT_BLOCK;
        histogram_add(&sample->colors, fills.items[i].color, pixels * WEIGHT_OF_PIXEL * SHAPE_BONUS);
    }
    sample->colors.failed |= fills.failed;
    histogram_free(&fills);
}

void sample_favor_shades(ColorSample *sample, const Pixmap *pixmap, size_t runs, int64_t seed) {
    size_t area = (size_t)pixmap->width * (size_t)pixmap->height;
    size_t places = (runs < area ? runs : area) / RUNS_PER_SHADE_PLACE + 1;
    shade_colors_find(pixmap, (uint32_t)places, (uint32_t)seed, area * WEIGHT_OF_PIXEL * SHADE_BONUS / places,
                      &sample->colors);
}

void sample_add(ColorSample *sample, const ColorSample *more) {
    histogram_add_all(&sample->colors, more->colors.items, more->colors.count);
    histogram_add_all(&sample->flats, more->flats.items, more->flats.count);
    histogram_add_all(&sample->bands, more->bands.items, more->bands.count);
    sample->weight += more->weight;
}

void sample_free(ColorSample *sample) {
    histogram_free(&sample->colors);
    histogram_free(&sample->flats);
    histogram_free(&sample->bands);
}

/* Palettes from samples */

/* By their plain weights, common colours would get entries a level or two apart. Which of those a pixel takes
 * is noise that costs many bytes and shows nothing. So the weights are evened out, to their power of 5/8, or
 * 3/4 where there are so many colours that bands may show. Square roots are rounded alike on every machine.
 */
static Histogram temper(const Histogram *colors) {
    Histogram tempered = histogram_copy(colors);
    for (size_t i = 0; i < tempered.count; i++) {
        double root = sqrt((double)tempered.items[i].weight), fourth = sqrt(root);
        tempered.items[i].weight =
            (uint64_t)(WEIGHT_OF_PIXEL * root * (tempered.count > FEW_COLORS ? fourth : sqrt(fourth)));
    }
    return tempered;
}

/* `colors` are the sample's, with the weights that are to choose the entries. */
static bool complete_plan(const ColorSample *sample, const Histogram *colors, int size, ColorPlan *plan) {
    if (sample_failed(sample) || colors->failed || !quantize(colors, size, 0, &plan->palette)) {
        return false;
    }
    if (plan->palette.count == 0) {
        palette_add(&plan->palette, PIXEL_BLACK);
    }
    palette_sort(&plan->palette);
    color_plan_set_far(plan, &sample->colors);
    return true;
}

typedef struct {
    double sum;          /* of squared distances, each times its weight */
    double blend_weight; /* of what is not flat */
} SampleError;

static SampleError sample_error(const ColorSample *sample, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    uint64_t error = 0, blend_weight = 1;
    for (size_t i = 0; i < sample->colors.count; i++) {
        HistogramItem item = sample->colors.items[i];
        error += item.weight * (uint64_t)palette_search(&search, item.color, 0).distance;
        blend_weight += histogram_find(&sample->flats, item.color) ? 0 : item.weight;
    }
    return (SampleError){(double)error, (double)blend_weight};
}

/* The palette's error on the sample, where 1 is the most that nobody sees. */
static double relative_error(const ColorSample *sample, const Palette *palette) {
    SampleError error = sample_error(sample, palette);
    double whole = (double)(sample->weight + 1) * UNSEEN_ERROR;
    double blends = error.blend_weight * UNSEEN_BLEND_ERROR;
    return error.sum / (whole < blends ? whole : blends);
}

/* Entries that only tell invisible differences apart cost bytes in every frame. A palette that serves just
 * one frame may err more, and since its table is written out, only powers of two are worth trying. */
static bool shrink_plan(const ColorSample *sample, const Histogram *colors, const Palette *flats,
                        bool is_brief, ColorPlan *plan) {
    if (sample->colors.count > FEW_COLORS) {
        return true;
    }
    static const int all_sizes[] = {31, 63, 90, 127, 148, 170, SHARED_COLORS};
    double most = is_brief ? BRIEF_ERROR : 1, error = relative_error(sample, &plan->palette);
    int sizes[COUNT_OF(all_sizes)], low = 0, high = 0, count = plan->palette.count;
    for (size_t i = 0; i < COUNT_OF(all_sizes); i++) {
        int size = all_sizes[i];
        /* Half the entries seldom give less than twice the error. */
        bool may_do = error * count <= most * size;
        if (may_do && size > flats->count && size < count && (!is_brief || (size & (size + 1)) == 0)) {
            sizes[high++] = size;
        }
    }
    while (low < high) {
        int middle = (low + high - 1) / 2;
        ColorPlan smaller = {.palette = *flats};
        if (!complete_plan(sample, colors, sizes[middle], &smaller)) {
            return false;
        }
        if (relative_error(sample, &smaller.palette) <= most) {
            *plan = smaller;
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return true;
}

/* The largest first, if `flats` is sorted. */
static Palette flat_palette(const ColorSample *sample, bool with_bands) {
    Palette flats = {0};
    for (size_t i = 0; i < sample->flats.count && flats.count < MOST_FLAT_COLORS; i++) {
        const HistogramItem *flat = &sample->flats.items[i];
        const HistogramItem *band = with_bands ? NULL : histogram_find(&sample->bands, flat->color);
        if (!band || band->weight * 2 < flat->weight) {
            palette_add(&flats, flat->color);
        }
    }
    return flats;
}

/* A slow gradient has an entry for each level, which may leave too few for a glow or a shadow on it. */
static bool round_bands(const ColorSample *sample, const Histogram *colors, ColorPlan *plan) {
    SampleError error = sample_error(sample, &plan->palette);
    if (error.sum < error.blend_weight * RINGED_ERROR) {
        return true;
    }
    ColorPlan rounded = {.palette = flat_palette(sample, false), .rounds_bands = true};
    if (!complete_plan(sample, colors, MOST_COLORS, &rounded)) {
        return false;
    }
    if (sample_error(sample, &rounded.palette).sum * 2 < error.sum) {
        *plan = rounded;
    }
    return true;
}

bool sample_plan(ColorSample *sample, bool is_brief, ColorPlan *plan) {
    histogram_sort(&sample->flats);
    Palette flats = flat_palette(sample, true);
    *plan = (ColorPlan){.palette = flats};
    int size = flats.count + LEAST_BLENDED_COLORS;
    size = sample->colors.count <= SPARSE_COLORS ? MOST_COLORS : size > SHARED_COLORS ? size : SHARED_COLORS;
    Histogram tempered = temper(&sample->colors);
    bool ok = complete_plan(sample, &tempered, size, plan) &&
              shrink_plan(sample, &tempered, &flats, is_brief, plan) &&
              (sample->bands.count == 0 || round_bands(sample, &tempered, plan));
    histogram_free(&tempered);
    return ok;
}

bool sample_plan_limited(const ColorSample *sample, int size, ColorPlan *plan) {
    *plan = (ColorPlan){0};
    return complete_plan(sample, &sample->colors, size, plan);
}

void sample_make_plan_inexact(const ColorSample *sample, ColorPlan *plan) {
    plan->takes_turns = true;
    for (int i = 1; i <= plan->palette.count; i++) {
        if (!histogram_find(&sample->flats, plan->palette.colors[i])) {
            plan->palette.colors[i] &= ~pixel_rgba(0, 0, 0, 1);
        }
    }
}
