#include "codec/png/apng_survey.h"

#include "codec/png/apng_changes.h"
#include "codec/png/apng_delays.h"

#include <stdlib.h>

typedef struct {
    Consumer consumer;
    const EncoderSetup *setup;
    ApngPlan *plan;
    ApngClock clock;
    bool counts_frames;
} Survey;

/* A packet is this, then the colours that are new to the lane. */
typedef struct {
    bool differs, overflows, has_alpha;
} Findings;

typedef struct {
    Pixmap before; /* only for counting frames */
    PngPalette palette;
    Findings findings;
} SurveyLane;

static void *lane_create(Consumer *consumer) {
    const Survey *survey = (Survey *)consumer;
    const FrameSource *source = survey->setup->source;
    SurveyLane *lane = calloc(1, sizeof *lane);
    if (!lane || (survey->counts_frames && !pixmap_create(&lane->before, source->width, source->height))) {
        free(lane);
        report_no_memory(survey->setup->pump->diagnostics);
        return NULL;
    }
    return lane;
}

static void lane_free(Consumer *consumer, void *lane) {
    (void)consumer;
    pixmap_free(&((SurveyLane *)lane)->before);
    free(lane);
}

static bool frame_examine(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    const Survey *survey = (Survey *)consumer;
    SurveyLane *lane = state;
    const Picture *picture = frame->picture;
    Findings *findings = &lane->findings;
    if (survey->counts_frames) {
        findings->differs = packet && !rect_is_empty(changes_bounds(&lane->before, picture));
        changes_apply(&lane->before, picture);
    }
    if (!packet) {
        return true;
    }
    int known = lane->palette.count;
    for (int i = 0; i < picture->damage.count; i++) {
        Rect rect = picture->damage.rects[i];
        findings->overflows = findings->overflows || !png_palette_add(&lane->palette, picture->pixels, rect);
        findings->has_alpha = findings->has_alpha ||
                              (!survey->setup->source->opaque && !png_area_is_opaque(picture->pixels, rect));
    }
    buffer_append(packet, findings, sizeof *findings);
    buffer_append(packet, lane->palette.colors + known,
                  (size_t)(lane->palette.count - known) * sizeof(Pixel));
    return true;
}

static bool palette_add_list(PngPalette *palette, Pixmap list) {
    return png_palette_add(palette, &list, pixmap_rect(&list));
}

static void picture_count(Survey *survey, double end) {
    ApngDelay delay;
    do {
        survey->plan->frame_count++;
    } while (apng_clock_next(&survey->clock, end, &delay));
}

static bool findings_merge(Consumer *consumer, int64_t index, Str packet) {
    Survey *survey = (Survey *)consumer;
    const FrameSource *source = survey->setup->source;
    ApngPlan *plan = survey->plan;
    Findings findings;
    Pixel colors[COUNT_OF(plan->palette.colors)];
    size_t color_bytes = packet.length - sizeof findings;
    memcpy(&findings, packet.data, sizeof findings);
    memcpy(colors, packet.data + sizeof findings, color_bytes);
    plan->has_alpha = plan->has_alpha || findings.has_alpha;
    plan->has_palette =
        plan->has_palette && !findings.overflows &&
        palette_add_list(&plan->palette, (Pixmap){(int)(color_bytes / sizeof(Pixel)), 1, colors});
    if (findings.differs && index > 0) {
        picture_count(survey, source->type->time_of(source, index));
    }
    consumer->satisfied = !survey->counts_frames && !plan->has_palette && (plan->has_alpha || source->opaque);
    return true;
}

static int pixel_compare(const void *left, const void *right) {
    Pixel a = *(const Pixel *)left, b = *(const Pixel *)right;
    return (a > b) - (a < b);
}

/* The order in which colours are met depends on the threads. */
static void palette_sort(PngPalette *palette) {
    PngPalette met = *palette;
    qsort(met.colors, (size_t)met.count, sizeof(Pixel), pixel_compare);
    *palette = (PngPalette){0};
    palette_add_list(palette, (Pixmap){met.count, 1, met.colors});
}

bool apng_survey(const EncoderSetup *setup, ApngPlan *plan) {
    *plan = (ApngPlan){.has_palette = true};
    bool counts_frames = !sink_is_file(setup->sink);
    Survey survey = {.consumer = {.wants = WANT_PIXELS,
                                  .needs_previous = counts_frames,
                                  .lane_create = lane_create,
                                  .encode = frame_examine,
                                  .lane_free = lane_free,
                                  .write = findings_merge},
                     .setup = setup,
                     .plan = plan,
                     .counts_frames = counts_frames};
    Consumer *consumer = &survey.consumer;
    PumpPass pass = {.stage = "colours", .consumers = &consumer, .consumer_count = 1};
    if (!pump_run(setup->source, &pass, setup->pump)) {
        return false;
    }
    picture_count(&survey, apng_end_time(setup));
    palette_sort(&plan->palette);
    return true;
}
