#include "codec/gif/sample.h"

#include "codec/gif/flat.h"
#include "codec/gif/quantize.h"

/* Beyond 255 colours the palette is left short, so that any frame has room for some colours of its own. */
#define SHARED_COLORS 200
#define MOST_FLAT_COLORS 215
#define LEAST_BLENDED_COLORS 32
#define SEGMENT 16 /* pixels in a row that are sampled together */
/* Mean squared distances that nobody sees: over the whole picture (62 dB), and over what is not flat. */
#define UNSEEN_ERROR 0.12
#define UNSEEN_BLEND_ERROR 8
#define FEW_COLORS 8192 /* with more, a full palette has nothing to spare */
#define SHAPE_BONUS 7
#define WEIGHT_OF_PIXEL 16

/* Counts pixels, without a lookup as long as they are of one colour. */
typedef struct {
    Tally *colors;
    Pixel latest;
    uint64_t length;
    size_t runs;
} RunCounter;

static void start_run(RunCounter *counter, Pixel pixel) {
    if (pixel_solid(counter->latest)) {
        tally_add(counter->colors, pixel_solid(counter->latest), counter->length);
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

void sample_take(Sample *sample, const Pixmap *pixmap, size_t runs, int64_t seed) {
    tally_clear(&sample->colors);
    tally_clear(&sample->flats);
    flat_colors_find(pixmap, pixmap_rect(pixmap), &sample->flats);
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
    for (size_t i = 0; i < sample->colors.count; i++) {
        sample->colors.items[i].weight *= WEIGHT_OF_PIXEL * segments / taken;
    }
}

void sample_favor_shapes(Sample *sample, const Pixmap *pixmap) {
    Tally plains = {0};
    flat_colors_drop_bands(pixmap, &sample->flats, &plains);
    for (size_t i = 0; i < plains.count; i++) {
        uint64_t pixels = plains.items[i].weight * FLAT_BLOCK * FLAT_BLOCK;
        tally_add(&sample->colors, plains.items[i].color, pixels * WEIGHT_OF_PIXEL * SHAPE_BONUS);
    }
    sample->colors.failed |= plains.failed;
    tally_free(&plains);
}

void sample_add(Sample *sample, const Sample *more) {
    tally_add_all(&sample->colors, more->colors.items, more->colors.count);
    tally_add_all(&sample->flats, more->flats.items, more->flats.count);
}

void sample_free(Sample *sample) {
    tally_free(&sample->colors);
    tally_free(&sample->flats);
}

/* Further from the palette than the samples ever are, bar a few. */
static int far_distance(const Tally *colors, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    int worst = 0;
    for (size_t i = 0; i < colors->count; i += colors->count / 2048 + 1) {
        int distance = palette_search(&search, colors->items[i].color, 0).distance;
        worst = distance > worst ? distance : worst;
    }
    worst += worst / 2;
    return worst < FAR_LEAST ? FAR_LEAST : worst > FAR_MOST ? FAR_MOST : worst;
}

static bool complete_plan(const Sample *sample, int size, ColorPlan *plan) {
    if (sample_failed(sample) || !quantize(&sample->colors, size, 0, &plan->palette)) {
        return false;
    }
    if (plan->palette.count == 0) {
        palette_add(&plan->palette, PIXEL_BLACK);
    }
    palette_sort(&plan->palette);
    plan->far = far_distance(&sample->colors, &plan->palette);
    return true;
}

/* As a share of what may go unseen. */
static double relative_error(const Sample *sample, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    uint64_t error = 0, weight = 1, blend_weight = 1;
    for (size_t i = 0; i < sample->colors.count; i++) {
        TallyItem item = sample->colors.items[i];
        error += item.weight * (uint64_t)palette_search(&search, item.color, 0).distance;
        weight += item.weight;
        blend_weight += tally_find(&sample->flats, item.color) ? 0 : item.weight;
    }
    double whole = (double)weight * UNSEEN_ERROR, blends = (double)blend_weight * UNSEEN_BLEND_ERROR;
    return (double)error / (whole < blends ? whole : blends);
}

/* Entries that only tell invisible differences apart cost bytes in every frame. */
static bool shrink_plan(const Sample *sample, const Palette *flats, ColorPlan *plan) {
    static const int sizes[] = {170, 127, 90, 63, 31};
    double error = sample->colors.count <= FEW_COLORS ? relative_error(sample, &plan->palette) : 1;
    for (size_t i = 0; i < COUNT_OF(sizes) && error < 0.7 && sizes[i] > flats->count; i++) {
        ColorPlan smaller = {.palette = *flats};
        if (!complete_plan(sample, sizes[i], &smaller)) {
            return false;
        }
        error = relative_error(sample, &smaller.palette);
        if (error <= 1) {
            *plan = smaller;
        }
    }
    return true;
}

bool sample_plan(Sample *sample, ColorPlan *plan) {
    Palette flats = {0};
    tally_sort(&sample->flats);
    for (size_t i = 0; i < sample->flats.count && i < MOST_FLAT_COLORS; i++) {
        palette_add(&flats, sample->flats.items[i].color);
    }
    *plan = (ColorPlan){.palette = flats};
    int size = flats.count + LEAST_BLENDED_COLORS;
    return complete_plan(sample, size > SHARED_COLORS ? size : SHARED_COLORS, plan) &&
           shrink_plan(sample, &flats, plan);
}

bool sample_plan_limited(const Sample *sample, int size, ColorPlan *plan) {
    *plan = (ColorPlan){0};
    return complete_plan(sample, size, plan);
}

void sample_loosen_plan(const Sample *sample, ColorPlan *plan) {
    for (int i = 1; i <= plan->palette.count; i++) {
        if (!tally_find(&sample->flats, plan->palette.colors[i])) {
            plan->palette.colors[i] &= ~pixel_rgba(0, 0, 0, 1);
        }
    }
}

/* The places follow the R2 sequence, which covers a rectangle evenly and is in step with no pattern. */
void probe_take(Probe *probe, const Pixmap *pixmap) {
    uint32_t u = 1U << 31, v = 1U << 31;
    for (int i = 0; i < PROBE_PIXELS; i++, u += 0xc13fa9a9U, v += 0x91e10da5U) {
        int x = (int)(u * (uint64_t)pixmap->width >> 32), y = (int)(v * (uint64_t)pixmap->height >> 32);
        probe->pixels[i] = pixel_solid(pixmap_row(pixmap, y)[x]);
    }
}

Pixel probe_mean(const Probe *probe) {
    unsigned sums[3] = {0};
    for (int i = 0; i < PROBE_PIXELS; i++) {
        for (int c = 0; c < 3; c++) {
            sums[c] += (unsigned)pixel_channel(probe->pixels[i], c);
        }
    }
    return pixel_rgba(sums[0] / PROBE_PIXELS, sums[1] / PROBE_PIXELS, sums[2] / PROBE_PIXELS, 255);
}

int probe_error(const Probe *probe, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    TallyItem recent[64] = {0}; /* with distances for weights */
    uint64_t sum = 0, count = 0;
    for (int i = 0; i < PROBE_PIXELS; i++) {
        Pixel color = probe->pixels[i];
        if (color) {
            TallyItem *known = &recent[pixel_hash(color, 6)];
            if (known->color != color) {
                *known = (TallyItem){color, (uint64_t)palette_search(&search, color, 0).distance};
            }
            sum += known->weight;
            count++;
        }
    }
    return count > 0 ? (int)(sum * PROBE_UNIT / count) : 0;
}
