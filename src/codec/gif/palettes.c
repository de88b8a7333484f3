/* Samples of pictures, the palettes made from them, and the choice among those for each frame. */
#include "codec/gif/palettes.h"

#include "codec/palette/flat.h"
#include "codec/palette/quantize.h"
#include "codec/palette/shade.h"

/* Beyond 255 colours the palette is left short, so that any frame has room for some colours of its own. */
#define SHARED_COLORS 200
#define MOST_FLAT_COLORS 215
#define LEAST_BLENDED_COLORS 32
#define MANY_FLAT_COLORS 48
#define RINGED_ERROR 6 /* the mean squared distance, over what is not flat, from which glows show rings */
#define SEGMENT 16     /* pixels in a row that are sampled together */
/* Mean squared distances that nobody sees: over the whole picture (62 dB), and over what is not flat. */
#define UNSEEN_ERROR 0.12
#define UNSEEN_BLEND_ERROR 8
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
}

void sample_free(ColorSample *sample) {
    histogram_free(&sample->colors);
    histogram_free(&sample->flats);
    histogram_free(&sample->bands);
}

/* Palettes from samples */

static bool complete_plan(const ColorSample *sample, int size, ColorPlan *plan) {
    if (sample_failed(sample) || !quantize(&sample->colors, size, 0, &plan->palette)) {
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
    double sum;                  /* of squared distances, each times its weight */
    double weight, blend_weight; /* of all the sample, and of what is not flat */
} SampleError;

static SampleError sample_error(const ColorSample *sample, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    uint64_t error = 0, weight = 1, blend_weight = 1;
    for (size_t i = 0; i < sample->colors.count; i++) {
        HistogramItem item = sample->colors.items[i];
        error += item.weight * (uint64_t)palette_search(&search, item.color, 0).distance;
        weight += item.weight;
        blend_weight += histogram_find(&sample->flats, item.color) ? 0 : item.weight;
    }
    return (SampleError){(double)error, (double)weight, (double)blend_weight};
}

/* The palette's error on the sample, where 1 is the most that nobody sees. */
static double relative_error(const ColorSample *sample, const Palette *palette) {
    SampleError error = sample_error(sample, palette);
    double whole = error.weight * UNSEEN_ERROR, blends = error.blend_weight * UNSEEN_BLEND_ERROR;
    return error.sum / (whole < blends ? whole : blends);
}

/* Entries that only tell invisible differences apart cost bytes in every frame. */
static bool shrink_plan(const ColorSample *sample, const Palette *flats, ColorPlan *plan) {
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
static bool round_bands(const ColorSample *sample, ColorPlan *plan) {
    SampleError error = sample_error(sample, &plan->palette);
    if (error.sum < error.blend_weight * RINGED_ERROR) {
        return true;
    }
    ColorPlan rounded = {.palette = flat_palette(sample, false), .rounds_bands = true};
    if (!complete_plan(sample, MOST_FLAT_COLORS + LEAST_BLENDED_COLORS, &rounded)) {
        return false;
    }
    if (sample_error(sample, &rounded.palette).sum * 2 < error.sum) {
        *plan = rounded;
    }
    return true;
}

bool sample_plan(ColorSample *sample, ColorPlan *plan) {
    histogram_sort(&sample->flats);
    Palette flats = flat_palette(sample, true);
    *plan = (ColorPlan){.palette = flats};
    int size = flats.count + LEAST_BLENDED_COLORS;
    return complete_plan(sample, size > SHARED_COLORS ? size : SHARED_COLORS, plan) &&
           shrink_plan(sample, &flats, plan) && (sample->bands.count == 0 || round_bands(sample, plan));
}

bool sample_plan_limited(const ColorSample *sample, int size, ColorPlan *plan) {
    *plan = (ColorPlan){0};
    return complete_plan(sample, size, plan);
}

void sample_make_plan_inexact(const ColorSample *sample, ColorPlan *plan) {
    plan->takes_turns = true;
    for (int i = 1; i <= plan->palette.count; i++) {
        if (!histogram_find(&sample->flats, plan->palette.colors[i])) {
            plan->palette.colors[i] &= ~pixel_rgba(0, 0, 0, 1);
        }
    }
}

/* Sparse pixels */

void sparse_pixels_take(SparsePixels *sparse, const Pixmap *pixmap) {
    for (uint32_t i = 0; i < SPARSE_PIXELS; i++) {
        sparse->pixels[i] = pixel_solid(pixmap_sample(pixmap, i));
    }
}

Pixel sparse_pixels_mean(const SparsePixels *sparse) {
    unsigned sums[3] = {0};
    for (int i = 0; i < SPARSE_PIXELS; i++) {
        for (int c = 0; c < 3; c++) {
            sums[c] += (unsigned)pixel_channel(sparse->pixels[i], c);
        }
    }
    return pixel_rgba(sums[0] / SPARSE_PIXELS, sums[1] / SPARSE_PIXELS, sums[2] / SPARSE_PIXELS, 255);
}

int sparse_pixels_error(const SparsePixels *sparse, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    HistogramItem recent[64] = {0}; /* with distances for weights */
    uint64_t sum = 0, count = 0;
    for (int i = 0; i < SPARSE_PIXELS; i++) {
        Pixel color = sparse->pixels[i];
        if (color) {
            HistogramItem *known = &recent[pixel_hash(color, 6)];
            if (known->color != color) {
                *known = (HistogramItem){color, (uint64_t)palette_search(&search, color, 0).distance};
            }
            sum += known->weight;
            count++;
        }
    }
    return count > 0 ? (int)(sum * ERROR_UNIT / count) : 0;
}

/* The set of palettes */

/* One level in each channel, or 48 dB. Below it, bands do not show. */
#define VISIBLE_ERROR (3 * ERROR_UNIT)
#define GLARING_ERROR (48 * ERROR_UNIT) /* 36 dB: photographs look like posters */
#define OWN_RUNS 8000

/* Another palette costs a table in each image, and finer steps compress worse. */
static bool is_clearly_less(const PaletteSet *palettes, int error, int than) {
    if (than > GLARING_ERROR) {
        return error * 3 < than * 2;
    }
    return than > VISIBLE_ERROR && error * (palettes->is_small ? 8 : 5) < than * 2;
}

static bool make_further_plan(ColorSample *sample, ColorPlan *plan) {
    if (!sample_plan(sample, plan)) {
        return false;
    }
    sample_make_plan_inexact(sample, plan);
    return true;
}

/* Returns the plan's position. */
static int best_plan(const PaletteSet *palettes, const SparsePixels *sparse, int *error) {
    int global = sparse_pixels_error(sparse, &palettes->plans[0].palette), best = 0;
    *error = global;
    for (int i = 1; i < palettes->count && global > VISIBLE_ERROR; i++) {
        int other = sparse_pixels_error(sparse, &palettes->plans[i].palette);
        if (other < *error && other * 3 < global * 2) {
            *error = other;
            best = i;
        }
    }
    return best;
}

/* Makes the plan again from all the frames that it serves, since one frame may lack the others' colours. */
static bool widen_plan(ColorPlan *plan, int position, const SampledFrame *frames, const int *served_by,
                       int count) {
    ColorSample stretch = {0};
    int members = 0;
    for (int i = 0; i < count; i++) {
        if (served_by[i] == position) {
            sample_add(&stretch, &frames[i].sample);
            members++;
        }
    }
    bool ok = members < 2 || make_further_plan(&stretch, plan);
    sample_free(&stretch);
    return ok;
}

bool palette_set_extend(PaletteSet *palettes, SampledFrame *frames, int count) {
    int served_by[SAMPLED_FRAMES], error = 0;
    /* The last frame whose own palette was of no use. Similar frames skip the try. */
    int hopeless = -1, hopeless_error = 0;
    for (int i = 0; i < count; i++) {
        served_by[i] = best_plan(palettes, &frames[i].sparse, &error);
        if (error <= VISIBLE_ERROR ||
            (hopeless >= 0 && error <= hopeless_error + hopeless_error / 4 &&
             pixel_distance(sparse_pixels_mean(&frames[hopeless].sparse),
                            sparse_pixels_mean(&frames[i].sparse)) <= ALIKE_MEANS)) {
            continue;
        }
        ColorPlan *plan = &palettes->plans[palettes->count];
        if (!make_further_plan(&frames[i].sample, plan)) {
            return false;
        }
        if (is_clearly_less(palettes, sparse_pixels_error(&frames[i].sparse, &plan->palette), error)) {
            served_by[i] = palettes->count++;
        } else {
            hopeless = i;
            hopeless_error = error;
        }
    }
    for (int i = 1; i < palettes->count; i++) {
        if (!widen_plan(&palettes->plans[i], i, frames, served_by, count)) {
            return false;
        }
    }
    for (int i = 0; i < count; i++) {
        int *usual = &palettes->usual_errors[best_plan(palettes, &frames[i].sparse, &error)];
        *usual = error > *usual ? error : *usual;
    }
    return true;
}

static bool is_own(const PlanChooser *chooser, const ColorPlan *plan) {
    return plan == &chooser->own[0] || plan == &chooser->own[1];
}

const ColorPlan *palette_set_choose(const PaletteSet *palettes, PlanChooser *chooser, const Pixmap *pixels) {
    sparse_pixels_take(&chooser->sparse, pixels);
    int error = 0, best = best_plan(palettes, &chooser->sparse, &error);
    const ColorPlan *plan = &palettes->plans[best];
    if (error > VISIBLE_ERROR && error > 2 * palettes->usual_errors[best]) {
        ColorPlan *own = &chooser->own[chooser->latest == &chooser->own[0]];
        sample_take(&chooser->sample, pixels, OWN_RUNS, 0);
        sample_favor_shades(&chooser->sample, pixels, OWN_RUNS, 0);
        if (!make_further_plan(&chooser->sample, own)) {
            return NULL;
        }
        if (is_clearly_less(palettes, sparse_pixels_error(&chooser->sparse, &own->palette), error)) {
            bool same = is_own(chooser, chooser->latest) && chooser->latest->far == own->far &&
                        chooser->latest->rounds_bands == own->rounds_bands &&
                        memcmp(&chooser->latest->palette, &own->palette, sizeof own->palette) == 0;
            plan = same ? chooser->latest : own;
        }
    }
    chooser->latest = plan;
    return plan;
}

void plan_chooser_free(PlanChooser *chooser) {
    sample_free(&chooser->sample);
}

/* The order of the global palette */

#define MOST_SEARCHES 32768 /* samples with more colours are of pictures that need the whole palette */

typedef struct {
    int changes; /* from one sample to the next, in how much of the picture it covers */
    uint64_t weight, latest;
} Use;

static void count_uses(const Palette *palette, const SampledFrame *frames, int count, Use *uses) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    for (int frame = 0; frame < count; frame++) {
        uint64_t weights[PALETTE_COLORS + 1] = {0};
        const Histogram *colors = &frames[frame].sample.colors;
        for (size_t i = 0; i < colors->count; i++) {
            weights[palette_search(&search, colors->items[i].color, 0).index] += colors->items[i].weight;
        }
        for (int i = 1; i <= palette->count; i++) {
            uses[i] = (Use){uses[i].changes + (weights[i] != uses[i].latest), uses[i].weight + weights[i],
                            weights[i]};
        }
    }
}

static bool comes_before(Use a, Use b) {
    return a.changes != b.changes ? a.changes > b.changes : a.weight > b.weight;
}

void palette_order_by_use(Palette *palette, const SampledFrame *frames, int count) {
    size_t searches = 0;
    for (int frame = 0; frame < count; frame++) {
        searches += frames[frame].sample.colors.count;
    }
    if (searches > MOST_SEARCHES) {
        return;
    }
    Use uses[PALETTE_COLORS + 1] = {0};
    count_uses(palette, frames, count, uses);
    for (int i = 2; i <= palette->count; i++) {
        Pixel color = palette->colors[i];
        Use use = uses[i];
        int at = i;
        for (; at > 1 && comes_before(use, uses[at - 1]); at--) {
            uses[at] = uses[at - 1];
            palette->colors[at] = palette->colors[at - 1];
        }
        uses[at] = use;
        palette->colors[at] = color;
    }
}
