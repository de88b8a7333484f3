/* The passes over a source that choose a GIF's palettes.
 *
 * Some frames are sampled. They usually settle the matter: either they have more colours than a palette
 * holds, or they keep showing the same few. Only in between are the colours of every frame counted. */
#include "codec/gif/palettes.h"

#include "codec/gif/reducer.h"

#include <stdlib.h>

#define LIMITED_SAMPLES 64    /* more, since no frame can make up for what they miss */
#define SMALL_PIXELS 40000    /* below this, a table in each image is a large share of its bytes */
#define SAMPLE_RUNS 160000    /* in all the sampled frames together */
#define CHEAP_PIXELS 30000000 /* in all frames together: up to this many are always counted */

typedef struct {
    Consumer consumer;
    const EncoderSetup *setup;
    const GifTiming *timing;
    int limit; /* of colours; 0 for none */
    int sample_count, samples_written;
    SampledFrame *frames;
    Histogram colors; /* all that were seen, each weighing as many as the sampled frames that have it */
} ColorPass;

typedef struct {
    Matte matte;
    Histogram seen;
    ColorSample sample;
} PassLane;

static bool no_memory(const ColorPass *pass) {
    return report_no_memory(pass->setup->pump->diagnostics);
}

static void *lane_create(Consumer *consumer) {
    const ColorPass *pass = (ColorPass *)consumer;
    PassLane *lane = calloc(1, sizeof *lane);
    if (!lane) {
        no_memory(pass);
    } else if (!pass->setup->source->opaque) {
        lane->matte.color = pass->setup->options->quality.matte;
    }
    return lane;
}

static void lane_free(Consumer *consumer, void *state) {
    (void)consumer;
    PassLane *lane = state;
    if (lane) {
        matte_free(&lane->matte);
        histogram_free(&lane->seen);
        sample_free(&lane->sample);
        free(lane);
    }
}

/* Packets hold lists of colours, each after its length. */

static void pack_items(Buffer *packet, const Histogram *histogram, size_t first) {
    size_t count = histogram->count - first;
    buffer_append(packet, &count, sizeof count);
    if (count > 0) {
        buffer_append(packet, histogram->items + first, count * sizeof *histogram->items);
    }
}

/* Returns what follows the list. */
static const char *unpack_items(const char *packed, Histogram *histogram) {
    size_t count = 0;
    memcpy(&count, packed, sizeof count);
    packed += sizeof count;
    for (size_t i = 0; i < count; i++, packed += sizeof(HistogramItem)) {
        HistogramItem item;
        memcpy(&item, packed, sizeof item);
        histogram_add(histogram, item.color, item.weight);
    }
    return packed;
}

/* Sampling */

static bool sample_encode(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    const ColorPass *pass = (ColorPass *)consumer;
    PassLane *lane = state;
    const Pixmap *pixels = matte_apply(&lane->matte, frame->picture);
    if (!pixels) {
        return no_memory(pass);
    }
    histogram_clear(&lane->seen);
    histogram_collect(&lane->seen, pixels, pixmap_rect(pixels));
    for (size_t i = 0; i < lane->seen.count; i++) {
        lane->seen.items[i].weight = 1;
    }
    size_t runs = SAMPLE_RUNS / (size_t)pass->sample_count;
    sample_take(&lane->sample, pixels, runs, frame->index);
    if (pass->limit > 0) {
        sample_favor_shapes(&lane->sample, pixels);
    } else {
        sample_favor_shades(&lane->sample, pixels, runs, frame->index);
    }
    SparsePixels sparse;
    sparse_pixels_take(&sparse, pixels);
    pack_items(packet, &lane->seen, 0);
    pack_items(packet, &lane->sample.colors, 0);
    pack_items(packet, &lane->sample.flats, 0);
    pack_items(packet, &lane->sample.bands, 0);
    buffer_append(packet, &lane->sample.weight, sizeof lane->sample.weight);
    buffer_append(packet, &sparse, sizeof sparse);
    return !(lane->seen.failed || sample_failed(&lane->sample)) || no_memory(pass);
}

static bool sample_write(Consumer *consumer, int64_t index, Str packet) {
    (void)index;
    ColorPass *pass = (ColorPass *)consumer;
    SampledFrame *frame = &pass->frames[pass->samples_written++];
    const char *rest = unpack_items(packet.data, &pass->colors);
    rest = unpack_items(rest, &frame->sample.colors);
    rest = unpack_items(rest, &frame->sample.flats);
    rest = unpack_items(rest, &frame->sample.bands);
    memcpy(&frame->sample.weight, rest, sizeof frame->sample.weight);
    memcpy(&frame->sparse, rest + sizeof frame->sample.weight, sizeof frame->sparse);
    return !(pass->colors.failed || sample_failed(&frame->sample)) || no_memory(pass);
}

static bool take_samples(ColorPass *pass) {
    int64_t indices[LIMITED_SAMPLES], last = pass->timing->count - 1;
    int count = pass->sample_count;
    for (int i = 0; i < count; i++) {
        indices[i] = gif_timing_frame(pass->timing, count > 1 ? i * last / (count - 1) : 0);
    }
    FrameSource *source = pass->setup->source;
    if (!pass->timing->kept) {
        frame_source_expect_sampling(source, 0);
    }
    Consumer *consumer = &pass->consumer;
    consumer->encode = sample_encode;
    consumer->write = sample_write;
    return pump_run(source, &(PumpPass){"colours", indices, count, &consumer, 1}, pass->setup->pump);
}

/* Counting: every frame's damage, until there are more colours than a palette holds */

/* The packet holds the colours that are new to this lane. */
static bool count_encode(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    PassLane *lane = state;
    const Pixmap *pixels = matte_apply(&lane->matte, frame->picture);
    size_t known = lane->seen.count;
    for (int i = 0; pixels && i < frame->picture->damage.count; i++) {
        histogram_collect(&lane->seen, pixels, frame->picture->damage.rects[i]);
    }
    pack_items(packet, &lane->seen, known);
    return (pixels && !lane->seen.failed) || no_memory((ColorPass *)consumer);
}

static bool count_write(Consumer *consumer, int64_t index, Str packet) {
    (void)index;
    ColorPass *pass = (ColorPass *)consumer;
    unpack_items(packet.data, &pass->colors);
    consumer->satisfied = pass->colors.count > PALETTE_COLORS;
    return !pass->colors.failed || no_memory(pass);
}

static bool count_colors(ColorPass *pass) {
    Consumer *consumer = &pass->consumer;
    consumer->encode = count_encode;
    consumer->write = count_write;
    PumpPass frames = {"colours", pass->timing->kept, pass->timing->count, &consumer, 1};
    return pump_run(pass->setup->source, &frames, pass->setup->pump);
}

/* If some colour is in only one sampled frame, the other frames probably have colours that the samples
 * missed. Such a frame still comes out exact, but pays for a table of its own. */
static bool needs_count(const ColorPass *pass) {
    if (pass->colors.count > PALETTE_COLORS || pass->sample_count == pass->timing->count) {
        return false;
    }
    bool has_rare = false;
    for (size_t i = 0; i < pass->colors.count; i++) {
        has_rare = has_rare || pass->colors.items[i].weight == 1;
    }
    const FrameSource *source = pass->setup->source;
    bool is_cheap = pass->timing->count <= CHEAP_PIXELS / source->width / source->height;
    return has_rare || is_cheap || pass->limit > 0 || pass->colors.count == 0;
}

/* Planning */

static void plan_exactly(const Histogram *colors, ColorPlan *plan) {
    *plan = (ColorPlan){.far = FAR_LEAST};
    for (size_t i = 0; i < colors->count; i++) {
        palette_add(&plan->palette, colors->items[i].color);
    }
    if (plan->palette.count == 0) {
        palette_add(&plan->palette, PIXEL_BLACK);
    }
    palette_sort(&plan->palette);
}

/* What stands still must not change with the palette. All that is drawn again after an image is erased
 * would. */
static bool may_switch(const ColorPass *pass) {
    bool has_clear = false;
    for (int i = 0; i < pass->sample_count; i++) {
        for (int k = 0; k < SPARSE_PIXELS; k++) {
            has_clear |= pass->frames[i].sparse.pixels[k] == 0;
        }
    }
    return !has_clear;
}

static bool plan_from_samples(ColorPass *pass, PaletteSet *palettes) {
    ColorSample all = {0};
    for (int i = 0; i < pass->sample_count; i++) {
        sample_add(&all, &pass->frames[i].sample);
    }
    /* Only a complete count is used, since one that was cut short depends on the threads. */
    for (size_t i = 0; pass->colors.count <= PALETTE_COLORS && i < pass->colors.count; i++) {
        histogram_add(&all.colors, pass->colors.items[i].color, 1);
    }
    palettes->mode = pass->limit > 0 ? PALETTES_LIMITED : PALETTES_OPEN;
    bool ok = pass->limit > 0 ? sample_plan_limited(&all, pass->limit, &palettes->plans[0])
                              : sample_plan(&all, false, &palettes->plans[0]);
    palettes->may_switch = palettes->mode == PALETTES_OPEN && may_switch(pass);
    palettes->is_small = (int64_t)pass->setup->source->width * pass->setup->source->height < SMALL_PIXELS;
    bool has_more = palettes->may_switch && !quality_needs_loop(pass->setup->options->quality);
    palettes->plans[0].takes_turns = has_more;
    ok = ok && (!has_more || palette_set_extend(palettes, pass->frames, pass->sample_count));
    if (has_more) {
        sample_make_plan_inexact(&all, &palettes->plans[0]);
    }
    sample_free(&all);
    return ok || no_memory(pass);
}

/* Each image of a GIF fits a table of its own, so the global one only has to save as many of those as it can.
 */
static bool plan_commonest(const ColorPass *pass, ColorPlan *plan) {
    Histogram colors = {0};
    for (int i = 0; i < pass->sample_count; i++) {
        histogram_add_all(&colors, pass->frames[i].sample.colors.items, pass->frames[i].sample.colors.count);
    }
    histogram_sort(&colors);
    plan_exactly(&colors, plan);
    bool ok = !colors.failed || no_memory(pass);
    histogram_free(&colors);
    return ok;
}

static bool choose_palettes(ColorPass *pass, PaletteSet *palettes) {
    bool is_indexed = pass->setup->options->is_indexed && pass->limit == 0;
    if (!take_samples(pass) || (needs_count(pass) && !count_colors(pass))) {
        return false;
    }
    *palettes = (PaletteSet){.mode = PALETTES_EXACT, .count = 1};
    if (pass->colors.count > (size_t)(pass->limit > 0 ? pass->limit : PALETTE_COLORS)) {
        return is_indexed ? plan_commonest(pass, &palettes->plans[0]) : plan_from_samples(pass, palettes);
    }
    plan_exactly(&pass->colors, &palettes->plans[0]);
    return true;
}

bool palette_set_create(const EncoderSetup *setup, const GifTiming *timing, PaletteSet *palettes) {
    int colors = setup->options->quality.colors, wanted = colors > 0 ? LIMITED_SAMPLES : SAMPLED_FRAMES;
    ColorPass pass = {.consumer = {.wants = WANT_PIXELS, .lane_create = lane_create, .lane_free = lane_free},
                      .setup = setup,
                      .timing = timing,
                      .limit = colors < PALETTE_COLORS ? colors : PALETTE_COLORS,
                      .sample_count = timing->count < wanted ? (int)timing->count : wanted};
    pass.frames = calloc((size_t)pass.sample_count, sizeof *pass.frames);
    bool ok = pass.frames ? choose_palettes(&pass, palettes) : no_memory(&pass);
    if (ok) {
        palette_order_by_use(&palettes->plans[0].palette, pass.frames, pass.sample_count);
    }
    for (int i = 0; pass.frames && i < pass.sample_count; i++) {
        sample_free(&pass.frames[i].sample);
    }
    free(pass.frames);
    histogram_free(&pass.colors);
    return ok;
}
