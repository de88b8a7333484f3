/* Some frames are sampled. They usually settle the matter: either they have more colours than a palette
 * holds, or they keep showing the same few. Only in between are the colours of every frame counted. */
#include "codec/gif/survey.h"

#include "codec/gif/census.h"
#include "codec/gif/matte.h"
#include "codec/gif/order.h"

#include <stdlib.h>

#define LIMITED_SAMPLES 64    /* more, since no frame can make up for what they miss */
#define SMALL_PIXELS 40000    /* below this, a table in each image is a large share of its bytes */
#define SAMPLE_RUNS 160000    /* in all the sampled frames together */
#define CHEAP_PIXELS 30000000 /* in all frames together: so few that counting them is never worth sparing */

typedef struct {
    Consumer consumer;
    const EncoderSetup *setup;
    const Schedule *schedule;
    int limit; /* of colours; 0 for none */
    int sample_count, samples_written;
    SampledFrame *frames;
    Tally colors; /* all that were seen, each weighing as many as the sampled frames that have it */
} Survey;

typedef struct {
    Matte matte;
    Tally seen;
    Sample sample;
} SurveyLane;

static bool no_memory(const Survey *survey) {
    return report_no_memory(survey->setup->pump->diagnostics);
}

static void *lane_create(Consumer *consumer) {
    const Survey *survey = (Survey *)consumer;
    SurveyLane *lane = calloc(1, sizeof *lane);
    if (!lane) {
        no_memory(survey);
    } else if (!survey->setup->source->opaque) {
        lane->matte.color = survey->setup->options->quality.matte;
    }
    return lane;
}

static void lane_free(Consumer *consumer, void *state) {
    (void)consumer;
    SurveyLane *lane = state;
    if (lane) {
        matte_free(&lane->matte);
        tally_free(&lane->seen);
        sample_free(&lane->sample);
        free(lane);
    }
}

/* Packets hold lists of colours, each after its length. */

static void pack_items(Buffer *packet, const Tally *tally, size_t first) {
    size_t count = tally->count - first;
    buffer_append(packet, &count, sizeof count);
    if (count > 0) {
        buffer_append(packet, tally->items + first, count * sizeof *tally->items);
    }
}

/* Returns what follows the list. */
static const char *unpack_items(const char *packed, Tally *tally) {
    size_t count = 0;
    memcpy(&count, packed, sizeof count);
    packed += sizeof count;
    for (size_t i = 0; i < count; i++, packed += sizeof(TallyItem)) {
        TallyItem item;
        memcpy(&item, packed, sizeof item);
        tally_add(tally, item.color, item.weight);
    }
    return packed;
}

/* Sampling */

static bool sample_encode(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    const Survey *survey = (Survey *)consumer;
    SurveyLane *lane = state;
    const Pixmap *pixels = matte_apply(&lane->matte, frame->picture);
    if (!pixels) {
        return no_memory(survey);
    }
    tally_clear(&lane->seen);
    census_add(pixels, pixmap_rect(pixels), &lane->seen);
    for (size_t i = 0; i < lane->seen.count; i++) {
        lane->seen.items[i].weight = 1;
    }
    sample_take(&lane->sample, pixels, SAMPLE_RUNS / (size_t)survey->sample_count, frame->index);
    if (survey->limit > 0) {
        sample_favor_shapes(&lane->sample, pixels);
    }
    Probe probe;
    probe_take(&probe, pixels);
    pack_items(packet, &lane->seen, 0);
    pack_items(packet, &lane->sample.colors, 0);
    pack_items(packet, &lane->sample.flats, 0);
    buffer_append(packet, &probe, sizeof probe);
    return !(lane->seen.failed || sample_failed(&lane->sample)) || no_memory(survey);
}

static bool sample_write(Consumer *consumer, int64_t index, Str packet) {
    (void)index;
    Survey *survey = (Survey *)consumer;
    SampledFrame *frame = &survey->frames[survey->samples_written++];
    const char *rest = unpack_items(packet.data, &survey->colors);
    rest = unpack_items(rest, &frame->sample.colors);
    rest = unpack_items(rest, &frame->sample.flats);
    memcpy(&frame->probe, rest, sizeof frame->probe);
    return !(survey->colors.failed || sample_failed(&frame->sample)) || no_memory(survey);
}

static bool take_samples(Survey *survey) {
    int64_t indices[LIMITED_SAMPLES], last = survey->schedule->count - 1;
    int count = survey->sample_count;
    for (int i = 0; i < count; i++) {
        indices[i] = schedule_frame(survey->schedule, count > 1 ? i * last / (count - 1) : 0);
    }
    Consumer *consumer = &survey->consumer;
    consumer->encode = sample_encode;
    consumer->write = sample_write;
    return pump_run(survey->setup->source, &(PumpPass){"colours", indices, count, &consumer, 1},
                    survey->setup->pump);
}

/* Counting: every frame's damage, until there are more colours than a palette holds */

/* The packet holds the colours that are new to this lane. */
static bool count_encode(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    SurveyLane *lane = state;
    const Pixmap *pixels = matte_apply(&lane->matte, frame->picture);
    size_t known = lane->seen.count;
    for (int i = 0; pixels && i < frame->picture->damage.count; i++) {
        census_add(pixels, frame->picture->damage.rects[i], &lane->seen);
    }
    pack_items(packet, &lane->seen, known);
    return (pixels && !lane->seen.failed) || no_memory((Survey *)consumer);
}

static bool count_write(Consumer *consumer, int64_t index, Str packet) {
    (void)index;
    Survey *survey = (Survey *)consumer;
    unpack_items(packet.data, &survey->colors);
    consumer->satisfied = survey->colors.count > PALETTE_COLORS;
    return !survey->colors.failed || no_memory(survey);
}

static bool count_colors(Survey *survey) {
    Consumer *consumer = &survey->consumer;
    consumer->encode = count_encode;
    consumer->write = count_write;
    PumpPass pass = {"colours", survey->schedule->kept, survey->schedule->count, &consumer, 1};
    return pump_run(survey->setup->source, &pass, survey->setup->pump);
}

/* Colours that only one sample has tell how often the other frames have one that none has. Such a frame still
 * comes out exact, but pays for a table of its own. */
static bool needs_count(const Survey *survey) {
    if (survey->colors.count > PALETTE_COLORS || survey->sample_count == survey->schedule->count) {
        return false;
    }
    bool has_rare = false;
    for (size_t i = 0; i < survey->colors.count; i++) {
        has_rare = has_rare || survey->colors.items[i].weight == 1;
    }
    const FrameSource *source = survey->setup->source;
    bool is_cheap = survey->schedule->count <= CHEAP_PIXELS / source->width / source->height;
    return has_rare || is_cheap || survey->limit > 0 || survey->colors.count == 0;
}

/* Planning */

static void plan_exactly(const Tally *colors, ColorPlan *plan) {
    *plan = (ColorPlan){.far = FAR_LEAST};
    for (size_t i = 0; i < colors->count; i++) {
        palette_add(&plan->palette, colors->items[i].color);
    }
    if (plan->palette.count == 0) {
        palette_add(&plan->palette, PIXEL_BLACK);
    }
    palette_sort(&plan->palette);
}

/* What stands still must not change with the palette. A dither pattern would, and so would all that is drawn
 * again after an image is erased. */
static bool may_switch(const Survey *survey) {
    bool has_clear = false;
    for (int i = 0; i < survey->sample_count; i++) {
        for (int k = 0; k < PROBE_PIXELS; k++) {
            has_clear |= survey->frames[i].probe.pixels[k] == 0;
        }
    }
    return !has_clear && !survey->setup->options->quality.dither;
}

/* Frames between such samples are likely to want palettes of their own. */
static bool changes_colors(const Survey *survey) {
    Pixel first = probe_mean(&survey->frames[0].probe);
    for (int i = 1; i < survey->sample_count; i++) {
        if (pixel_distance(probe_mean(&survey->frames[i].probe), first) > SCHEME_ALIKE) {
            return true;
        }
    }
    return false;
}

static bool plan_from_samples(Survey *survey, ColorScheme *scheme) {
    Sample all = {0};
    for (int i = 0; i < survey->sample_count; i++) {
        sample_add(&all, &survey->frames[i].sample);
    }
    /* A count that was cut short depends on the threads. */
    for (size_t i = 0; survey->colors.count <= PALETTE_COLORS && i < survey->colors.count; i++) {
        tally_add(&all.colors, survey->colors.items[i].color, 1);
    }
    scheme->kind = survey->limit > 0 ? SCHEME_LIMITED : SCHEME_OPEN;
    bool ok = survey->limit > 0 ? sample_plan_limited(&all, survey->limit, &scheme->plans[0])
                                : sample_plan(&all, &scheme->plans[0]);
    scheme->may_switch = scheme->kind == SCHEME_OPEN && may_switch(survey);
    scheme->is_small = (int64_t)survey->setup->source->width * survey->setup->source->height < SMALL_PIXELS;
    ok = ok && (!scheme->may_switch || scheme_extend(scheme, survey->frames, survey->sample_count));
    if (scheme->count > 1 || (scheme->may_switch && changes_colors(survey))) {
        sample_loosen_plan(&all, &scheme->plans[0]);
    }
    sample_free(&all);
    return ok || no_memory(survey);
}

static bool survey_run(Survey *survey, ColorScheme *scheme) {
    if (!take_samples(survey) || (needs_count(survey) && !count_colors(survey))) {
        return false;
    }
    *scheme = (ColorScheme){.kind = SCHEME_EXACT, .count = 1};
    if (survey->colors.count > (size_t)(survey->limit > 0 ? survey->limit : PALETTE_COLORS)) {
        return plan_from_samples(survey, scheme);
    }
    plan_exactly(&survey->colors, &scheme->plans[0]);
    return true;
}

bool survey_colors(const EncoderSetup *setup, const Schedule *schedule, ColorScheme *scheme) {
    int colors = setup->options->quality.colors, wanted = colors > 0 ? LIMITED_SAMPLES : SCHEME_SAMPLES;
    Survey survey = {.consumer = {.wants = WANT_PIXELS, .lane_create = lane_create, .lane_free = lane_free},
                     .setup = setup,
                     .schedule = schedule,
                     .limit = colors < PALETTE_COLORS ? colors : PALETTE_COLORS,
                     .sample_count = schedule->count < wanted ? (int)schedule->count : wanted};
    survey.frames = calloc((size_t)survey.sample_count, sizeof *survey.frames);
    bool ok = survey.frames ? survey_run(&survey, scheme) : no_memory(&survey);
    if (ok) {
        order_by_use(&scheme->plans[0].palette, survey.frames, survey.sample_count);
    }
    for (int i = 0; survey.frames && i < survey.sample_count; i++) {
        sample_free(&survey.frames[i].sample);
    }
    free(survey.frames);
    tally_free(&survey.colors);
    return ok;
}
