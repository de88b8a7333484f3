#include "codec/gif/palettes.h"

#include "codec/palette/flat.h"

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

static bool make_further_plan(ColorSample *sample, bool is_brief, ColorPlan *plan) {
    if (!sample_plan(sample, is_brief, plan)) {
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
    bool ok = members < 2 || make_further_plan(&stretch, false, plan);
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
        if (!make_further_plan(&frames[i].sample, false, plan)) {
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

static bool serves_badly(const PaletteSet *palettes, int position, int error) {
    return error > VISIBLE_ERROR && error > 2 * palettes->usual_errors[position];
}

/* The frame coder adds a frame's fills to its table, so one that fades needs no other palette. The bands of a
 * gradient don't count: the coder may round them, and the thin ones between them would be stripes. */
static bool count_fills(const PlanChooser *chooser, const Pixmap *pixels, Palette palette, int *error) {
    Histogram fills = {0};
    flat_colors_drop_bands(pixels, &chooser->sample.flats, &fills);
    if (fills.count <= (size_t)(PALETTE_COLORS - palette.count)) {
        for (size_t i = 0; i < fills.count; i++) {
            palette_add(&palette, fills.items[i].color);
        }
        *error = sparse_pixels_error(&chooser->sparse, &palette);
    }
    bool ok = !fills.failed;
    histogram_free(&fills);
    return ok;
}

const ColorPlan *palette_set_choose(const PaletteSet *palettes, PlanChooser *chooser, const Pixmap *pixels) {
    sparse_pixels_take(&chooser->sparse, pixels);
    int error = 0, best = best_plan(palettes, &chooser->sparse, &error);
    const ColorPlan *plan = &palettes->plans[best];
    if (serves_badly(palettes, best, error)) {
        sample_take(&chooser->sample, pixels, OWN_RUNS, 0);
        if (!count_fills(chooser, pixels, plan->palette, &error)) {
            return NULL;
        }
    }
    if (serves_badly(palettes, best, error)) {
        ColorPlan *own = &chooser->own[chooser->latest == &chooser->own[0]];
        sample_favor_shades(&chooser->sample, pixels, OWN_RUNS, 0);
        if (!make_further_plan(&chooser->sample, true, own)) {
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
