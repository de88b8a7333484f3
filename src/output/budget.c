/* Searches for the best encoding that fits. Forecasts only choose what to try: each candidate is encoded and
 * measured, and the bytes of the best are kept. */
#include "output/budget.h"

#include "base/number.h"
#include "frames/filters.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_CANDIDATES 64
/* What each kind of step is forecast to save; see Candidate.saving. */
#define LOSSY_SAVING 0.04
#define COLORS_SAVING 0.07
#define LEVEL_SAVING 0.12
#define DITHER_SAVING 0.3
#define STRIDE_POWER 0.8 /* fewer frames each hold more change */
#define RATE_STEPS 48

#define FEWEST_FRAMES_TO_FORECAST 24
#define SIZE_TEXT_SIZE 64

#define TOP_EFFORT 3
#define USUAL_EFFORT 2
/* As shares of the budget. */
#define AIM 0.97
#define CLOSE 0.9         /* no further trial is worth its time */
#define FAR 0.7           /* any further trial is */
#define EFFORT_REACH 1.25 /* what one more step of effort may bring within the budget */
#define HEAVY_LOSSY 200
#define WORTH_LOSING                                                                                         \
    0.8 /* of the bytes as asked; a lossy file that is larger saves too little for its loss */
#define USUAL_TRIALS 8
#define PROGRESS_TRIALS 12
#define PROGRESS_UNITS 100 /* for each trial */

/* One way to write the output. */
typedef struct {
    Quality quality;
    double stride; /* one frame in this many is kept */
    /* A rough forecast of log(bytes as asked / bytes now). It rises along a list, and only spaces the
     * candidates for the search, which measures the true slope. */
    double saving;
} Candidate;

/* Candidates that are ever smaller and worse. */
typedef struct {
    Candidate items[MAX_CANDIDATES];
    int count;
    int detail_count; /* the first candidates, which keep every frame */
} CandidateList;

/* What decides which steps can save anything. */
typedef struct {
    int colors;         /* about how many the file has as asked */
    int64_t frames;     /* of the source */
    double period;      /* seconds between them */
    unsigned abilities; /* the TAKES_ flags of the steps to use */
} SourceFacts;

/* Each step tightens one limit. */
typedef struct {
    int lossy, colors, level;
    bool no_dither;
    double fps;
} Step;

static const Step palette_steps[] = {
    {.lossy = 1},    {.lossy = 3},    {.lossy = 6},    {.lossy = 10},  {.lossy = 15},  {.lossy = 20},
    {.lossy = 30},   {.lossy = 40},   {.lossy = 50},   {.lossy = 65},  {.lossy = 80},  {.no_dither = true},
    {.colors = 254}, {.colors = 192}, {.colors = 127}, {.colors = 96}, {.colors = 63}, {.colors = 48},
    {.colors = 31},  {.fps = 6},      {.lossy = 120},  {.colors = 24}, {.colors = 15}, {.fps = 3},
    {.lossy = 200},  {.colors = 11},  {.colors = 7},   {.fps = 2},
};

static const Step level_steps[] = {
    {.level = 95}, {.level = 92}, {.level = 90}, {.level = 87}, {.level = 84}, {.level = 80}, {.level = 75},
    {.level = 68}, {.level = 60}, {.level = 52}, {.level = 44}, {.level = 37}, {.level = 30}, {.fps = 6},
    {.level = 22}, {.level = 15}, {.fps = 3},    {.level = 10}, {.level = 5},  {.level = 1},  {.fps = 2},
};

/* Whole numbers, so that the frames stay evenly spaced. */
static const int strides[] = {2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25};

_Static_assert(COUNT_OF(palette_steps) + COUNT_OF(strides) < MAX_CANDIDATES &&
                   COUNT_OF(level_steps) + COUNT_OF(strides) < MAX_CANDIDATES,
               "room for every step");

static const Candidate *list_last(const CandidateList *list) {
    return &list->items[list->count - 1];
}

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

/* From `asked`, which comes first, to the worst that is still worth watching. */
static void list_everything(CandidateList *list, Quality asked, const SourceFacts *facts) {
    *list = (CandidateList){.items = {{asked, 1, 0}}, .count = 1};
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
        } else if (steps[i].fps > 0) {
            list->detail_count = list->detail_count ? list->detail_count : list->count;
            list_slow_to(list, steps[i].fps, facts);
        }
    }
}

static bool same_detail(const Candidate *a, const Candidate *b) {
    return a->quality.lossy == b->quality.lossy && a->quality.colors == b->quality.colors &&
           a->quality.dither == b->quality.dither && a->quality.level == b->quality.level;
}

/* Each picture quality of `everything`, down to that of `last`, at the frame rate of `last`. */
static void list_details(CandidateList *list, const CandidateList *everything, const Candidate *last) {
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

/* Small steps from every frame down to the frame rate of `last`, at its picture quality. */
static void list_rates(CandidateList *list, const Candidate *last) {
    list->count = RATE_STEPS + 1;
    for (int i = 0; i <= RATE_STEPS; i++) {
        Candidate *candidate = &list->items[i];
        *candidate = *last;
        candidate->stride = pow(last->stride, (double)i / RATE_STEPS);
        candidate->saving -= stride_saving(last->stride / candidate->stride);
    }
}

/* One encoding of the output into memory, to learn its size. */
typedef struct {
    Candidate candidate;
    int64_t frames;
    uint64_t size;
    bool is_estimate; /* it was given up once over the budget, and `size` is a forecast */
    Sink *memory;     /* owned. Holds the whole file if that fits, and else at least FORMAT_PALETTE_BYTES */
} Trial;

/* A second consumer of the encoder's pass, which ends it once the outcome is plain. */
typedef struct {
    Consumer consumer;
    Consumer *encoder;
    const EncoderSetup *setup;
    uint64_t max_size;
    bool may_give_up;
    uint64_t size_at_mark, forecast;
} SizeMonitor;

static bool monitor_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    (void)consumer, (void)lane, (void)frame, (void)packet;
    return true;
}

/* The forecast goes by the growth since a mark, as the first frame is far larger than the rest. */
static bool monitor_write(Consumer *consumer, int64_t index, Str packet) {
    (void)packet;
    SizeMonitor *monitor = (SizeMonitor *)consumer;
    int64_t count = monitor->setup->source->count, mark = count / 12;
    uint64_t size = sink_size(monitor->setup->sink);
    if (index == mark) {
        monitor->size_at_mark = size;
    }
    if (monitor->may_give_up && count >= FEWEST_FRAMES_TO_FORECAST && index >= count / 2 &&
        index < count - count / 8 && size > monitor->max_size && !monitor->encoder->satisfied) {
        uint64_t per_frame = (size - monitor->size_at_mark) / (uint64_t)(index - mark);
        monitor->forecast = size + per_frame * (uint64_t)(count - index);
        monitor->encoder->satisfied = true;
    }
    consumer->satisfied = monitor->encoder->satisfied;
    return true;
}

static bool trial_encode(Trial *trial, const BudgetTask *task, const EncoderSetup *setup, bool may_give_up) {
    Encoder *encoder = task->encoder_create(task->context, setup);
    if (!encoder) {
        return false;
    }
    SizeMonitor monitor = {.consumer = {.encode = monitor_encode, .write = monitor_write},
                           .encoder = &encoder->consumer,
                           .setup = setup,
                           .max_size = task->options->max_size,
                           .may_give_up = may_give_up};
    Consumer *consumers[] = {&encoder->consumer, &monitor.consumer};
    PumpPass pass = {.stage = "frames", .consumers = consumers, .consumer_count = COUNT_OF(consumers)};
    bool ok = pump_run(setup->source, &pass, setup->pump);
    trial->is_estimate = monitor.forecast > 0;
    ok = ok && (trial->is_estimate || !encoder->finish || encoder->finish(encoder));
    encoder->free(encoder);
    trial->size = trial->is_estimate ? monitor.forecast : sink_size(setup->sink);
    trial->frames = setup->source->count;
    return ok;
}

/* The shortest that a frame may last, in seconds. */
static double least_delay(const Format *format) {
    return format->max_fps > 0 ? 1.0 / format->max_fps : 0;
}

/* Fills in a trial whose `candidate` is set. Nothing about the result depends on the threads. The caller
 * frees `memory`, also after a failure. */
static bool trial_run(Trial *trial, const BudgetTask *task, const PumpSettings *pump, bool may_give_up) {
    EncodeOptions options = *task->setup.options;
    options.quality = trial->candidate.quality;
    trial->memory = sink_open_memory(task->options->max_size + FORMAT_PALETTE_BYTES, pump->diagnostics);
    if (!trial->memory) {
        return false;
    }
    EncoderSetup setup = task->setup;
    setup.options = &options;
    setup.pump = pump;
    setup.sink = trial->memory;
    if (trial->candidate.stride == 1) {
        return trial_encode(trial, task, &setup, may_give_up);
    }
    setup.source = frame_filter_thin(setup.source, trial->candidate.stride, least_delay(task->format),
                                     pump->diagnostics);
    if (!setup.source) {
        return false;
    }
    bool ok = trial_encode(trial, task, &setup, may_give_up);
    setup.source->type->free(setup.source);
    return ok;
}

/* Rounded up, so that a size that was reached can be given as the next budget. */
static const char *size_text(uint64_t bytes, char out[SIZE_TEXT_SIZE]) {
    if (bytes < 1024) {
        snprintf(out, SIZE_TEXT_SIZE, "%" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
    } else if (bytes % 1024 == 0) {
        snprintf(out, SIZE_TEXT_SIZE, "%" PRIu64 " KB", bytes / 1024);
    } else {
        char number[NUMBER_TEXT_SIZE];
        snprintf(out, SIZE_TEXT_SIZE, "%s KB (%" PRIu64 " bytes)",
                 number_text(ceil((double)bytes / 102.4) / 10, number), bytes);
    }
    return out;
}

static Buffer *losses_next(Buffer *losses) {
    buffer_append_text(losses, losses->length > 0 ? ", " : "");
    return losses;
}

static void describe_losses(Buffer *losses, const BudgetTask *task, const Trial *trial) {
    const Quality *asked = &task->setup.options->quality, *used = &trial->candidate.quality;
    const FrameSource *source = task->setup.source;
    if (used->lossy != asked->lossy) {
        buffer_format(losses_next(losses), "fine detail (`--lossy %d`)", used->lossy);
    }
    if (used->level != asked->level) {
        buffer_format(losses_next(losses), "fine detail (`--quality %d`)", used->level);
    }
    if (used->dither != asked->dither) {
        buffer_append_text(losses_next(losses), "dithering");
    }
    if (used->colors != asked->colors) {
        buffer_format(losses_next(losses), "colours (`--colors %d`)", used->colors);
    }
    if (trial->frames != source->count) {
        char fps[NUMBER_TEXT_SIZE];
        number_text(
            number_round(10 / (trial->candidate.stride * frame_period(source, least_delay(task->format)))) /
                10,
            fps);
        buffer_format(losses_next(losses), "frame rate (%s fps, %" PRId64 " of %" PRId64 " frames)", fps,
                      trial->frames, source->count);
    }
}

/* Notes how `chosen` differs from what was asked. False without memory. */
static bool report_fit(const BudgetTask *task, const Trial *chosen) {
    Diagnostics *diagnostics = task->setup.pump->diagnostics;
    char budget[SIZE_TEXT_SIZE];
    size_text(task->options->max_size, budget);
    Buffer losses = {0};
    describe_losses(&losses, task, chosen);
    const char *text = buffer_text(&losses);
    bool ok = !losses.failed || report_no_memory(diagnostics);
    if (ok && losses.length > 0) {
        report_file(diagnostics, SEVERITY_NOTE, task->setup.path, "to fit %s, gave up %s", budget, text);
    } else if (ok) {
        report_file(diagnostics, SEVERITY_NOTE, task->setup.path,
                    "to fit %s, used `--effort %d`; nothing was given up", budget,
                    chosen->candidate.quality.effort);
    }
    buffer_free(&losses);
    return ok;
}

static bool can_give_up_quality(const Format *format) {
    return format_has(format, TAKES_LOSSY) || format_has(format, TAKES_LEVEL);
}

static void hint_remedies(Diagnostic *error, const BudgetTask *task) {
    if (!task->format->is_text) {
        diagnostic_hint(error, "make the picture smaller with `--scale`");
    }
    if (task->setup.source->count > 1 || task->options->strip || task->options->sheet > 0) {
        diagnostic_hint(error, "keep fewer frames with `--frames` or `--fps`");
    }
    if (!can_give_up_quality(task->format)) {
        diagnostic_hint(error, "only a %s gives up quality to fit, or a %s", format_titles(TAKES_LOSSY).text,
                        format_titles(TAKES_LEVEL).text);
    }
    diagnostic_hint(error, "or raise `--max-size`");
}

/* Returns false. */
static bool report_no_fit(const BudgetTask *task, const Trial *smallest) {
    char budget[SIZE_TEXT_SIZE], reached[SIZE_TEXT_SIZE];
    Buffer losses = {0};
    describe_losses(&losses, task, smallest);
    const char *text = buffer_text(&losses);
    Diagnostic *error = report_file(task->setup.pump->diagnostics, SEVERITY_ERROR, task->setup.path,
                                    "cannot fit %s: the smallest size reached is %s%s%s",
                                    size_text(task->options->max_size, budget),
                                    size_text(smallest->size, reached), *text ? ", giving up " : "", text);
    hint_remedies(error, task);
    buffer_free(&losses);
    return false;
}

typedef struct {
    const BudgetTask *task;
    double budget;
    /* For every trial but the first, which has already said all that is worth saying. */
    PumpSettings quiet;
    int trials;
    double detail_gain; /* bytes as asked, over those of the worst picture at the full rate */
    int64_t progress;
    Trial best;     /* the latest that fitted, which is also the best; no `memory` until there is one */
    Trial smallest; /* of those measured to the end; never any `memory` */
} Search;

/* A candidate, by its place in a list, and its size. */
typedef struct {
    int index;
    double size;
} Measurement;

static bool search_report(const Search *search, int64_t done) {
    const PumpSettings *pump = search->task->setup.pump;
    return !pump->progress ||
           pump->progress(pump->progress_context, "fitting", done, (int64_t)PROGRESS_TRIALS * PROGRESS_UNITS);
}

/* The passes of all trials count as one stage. */
static bool search_progress(void *context, const char *stage, int64_t done, int64_t total) {
    Search *search = context;
    int64_t now = (int64_t)(search->trials - 1) * PROGRESS_UNITS;
    if (strcmp(stage, "frames") == 0 && total > 0) {
        now += PROGRESS_UNITS * done / total;
    }
    if (now > search->progress && now < (int64_t)PROGRESS_TRIALS * PROGRESS_UNITS) {
        search->progress = now;
    }
    return search_report(search, search->progress);
}

static void search_pass_on_errors(const Search *search) {
    for (size_t i = 0; i < diagnostics_count(search->quiet.diagnostics); i++) {
        const Diagnostic *found = diagnostics_at(search->quiet.diagnostics, i);
        Diagnostics *diagnostics = search->task->setup.pump->diagnostics;
        if (found->severity == SEVERITY_ERROR &&
            !report_file(diagnostics, SEVERITY_ERROR, found->place.file, "%s", found->message)) {
            report_no_memory(diagnostics);
        }
    }
}

static bool search_has_fit(const Search *search) {
    return search->best.memory != NULL;
}

static bool search_is_within(const Search *search, double share) {
    return search_has_fit(search) && (double)search->best.size >= share * search->budget;
}

/* Takes over the trial's memory. */
static void search_record(Search *search, Trial trial) {
    search->trials++;
    if ((double)trial.size <= search->budget) {
        sink_free(search->best.memory);
        search->best = trial;
        return;
    }
    sink_free(trial.memory);
    trial.memory = NULL;
    if (!trial.is_estimate && trial.size < search->smallest.size) {
        search->smallest = trial;
    }
}

static bool search_try(Search *search, Candidate candidate, bool may_give_up, double *size) {
    Trial trial = {.candidate = candidate};
    if (!trial_run(&trial, search->task, &search->quiet, may_give_up)) {
        sink_free(trial.memory);
        search_pass_on_errors(search);
        return false;
    }
    *size = (double)trial.size;
    search_record(search, trial);
    return true;
}

static bool search_try_harder(Search *search, Candidate candidate) {
    double size;
    candidate.quality.effort = TOP_EFFORT;
    return search_try(search, candidate, false, &size);
}

/* The first candidate from `low` to `high` that should fit, were log(size) a straight line through `from`. */
static int forecast_candidate(const Search *search, const CandidateList *list, Measurement from, double slope,
                              int low, int high) {
    double needed = list->items[from.index].saving + log(from.size / (AIM * search->budget)) / slope;
    while (low < high && list->items[low].saving < needed) {
        low++;
    }
    return low;
}

static double slope_between(const CandidateList *list, Measurement larger, Measurement smaller) {
    double run = list->items[smaller.index].saving - list->items[larger.index].saving;
    return fmax(log(larger.size / smaller.size) / run, 0.01);
}

static bool search_is_done(const Search *search) {
    return search_is_within(search, search->trials < USUAL_TRIALS ? CLOSE : FAR);
}

/* Closes in on the best candidate that fits. The size of `over` may be a guess. */
static bool search_narrow(Search *search, const CandidateList *list, Measurement over, Measurement fit) {
    int same_side = 0;
    bool last_fitted = false;
    while (fit.index - over.index > 1 && !search_is_done(search)) {
        Measurement next = {(over.index + fit.index) / 2, 0};
        if (same_side < 2) { /* else the line is a poor model here, and halving is surer */
            next.index = forecast_candidate(search, list, over, slope_between(list, over, fit),
                                            over.index + 1, fit.index - 1);
        }
        if (!search_try(search, list->items[next.index], true, &next.size)) {
            return false;
        }
        bool fitted = next.size <= search->budget;
        same_side = fitted == last_fitted ? same_side + 1 : 1;
        last_fitted = fitted;
        *(fitted ? &fit : &over) = next;
    }
    return true;
}

static int list_last_with_all_colors(const CandidateList *list) {
    int index = 0;
    while (index + 1 < list->count &&
           list->items[index + 1].quality.colors == list->items[0].quality.colors) {
        index++;
    }
    return index;
}

/* Goes down the list in growing leaps until a candidate fits or there are no more. */
static bool search_descend(Search *search, const CandidateList *list, Measurement over) {
    double slope = 1, first_size = over.size;
    int end = list->count - 1, detail_end = list->detail_count - 1;
    int all_colors = list_last_with_all_colors(list);
    for (int leap = 1; over.index < end;) {
        /* Frames go only when the picture has given all that it should, and they save at their own slope. */
        int high = over.index < detail_end ? detail_end : end;
        /* A limit on colours can make a file larger, so its failure says nothing of the steps before it. */
        high = over.index < all_colors && all_colors < high ? all_colors : high;
        int low = over.index + leap < high ? over.index + leap : high;
        Measurement next = {forecast_candidate(search, list, over, slope, low, high), 0};
        if (!search_try(search, list->items[next.index], next.index < end, &next.size)) {
            return false;
        }
        if (next.size <= search->budget) {
            return search_narrow(search, list, over, next);
        }
        if (next.index == detail_end) {
            search->detail_gain = first_size / next.size;
        }
        slope = next.index == detail_end ? 1 : slope_between(list, over, next);
        leap = next.index == detail_end ? 1 : leap * 2;
        over = next;
    }
    return true;
}

static bool search_restore_detail(Search *search, const CandidateList *everything) {
    CandidateList list;
    list_details(&list, everything, &search->best.candidate);
    Measurement fit = {list.count - 1, (double)search->best.size};
    Measurement whole = {0, fit.size * search->detail_gain};
    if (fit.index > 0 && whole.size <= search->budget / CLOSE &&
        !search_try(search, list.items[0], true, &whole.size)) {
        return false;
    }
    return whole.size <= search->budget || search_narrow(search, &list, whole, fit);
}

/* Any limit on colours also ends the tables of single frames, which can save far more than was needed. */
static bool search_restore_colors(Search *search, const CandidateList *everything) {
    int index = 0;
    while (index < everything->count && !same_detail(&everything->items[index], &search->best.candidate)) {
        index++;
    }
    if (index == 0 || index == everything->count || search_is_within(search, FAR)) {
        return true;
    }
    Candidate candidate = everything->items[index - 1];
    if (candidate.quality.colors == search->best.candidate.quality.colors ||
        candidate.quality.lossy >= HEAVY_LOSSY) {
        return true;
    }
    double size;
    candidate.quality.lossy = HEAVY_LOSSY;
    return search_try(search, candidate, true, &size);
}

/* A step down in frame rate saves much at once. What is left over buys back detail, or failing that frames.
 */
static bool search_spend_surplus(Search *search, const CandidateList *everything) {
    if (search->best.candidate.stride == 1) {
        return search_restore_colors(search, everything);
    }
    if (!search_restore_detail(search, everything)) {
        return false;
    }
    if (search_is_within(search, FAR)) {
        return true;
    }
    CandidateList list;
    list_rates(&list, &search->best.candidate);
    Measurement fit = {list.count - 1, (double)search->best.size};
    Measurement over = {0, fmax(fit.size * search->best.candidate.stride, search->budget)};
    return search_narrow(search, &list, over, fit);
}

/* Flat drawings are often smaller lossless than at any level. So the lowest level that comes before frames go
 * is tried first. If that saves too little, `list` becomes one that only drops frames, as long as that fits.
 */
static bool search_levels(Search *search, CandidateList *list, SourceFacts facts, Measurement asked) {
    Measurement lowest = {list->detail_count - 1, asked.size};
    if (lowest.index > 0 && !search_try(search, list->items[lowest.index], false, &lowest.size)) {
        return false;
    }
    if (search_has_fit(search)) {
        return search_narrow(search, list, asked, lowest);
    }
    if (lowest.index > 0 && lowest.size > WORTH_LOSING * asked.size) {
        CandidateList frames;
        facts.abilities = 0;
        list_everything(&frames, list->items[0].quality, &facts);
        if (!search_descend(search, &frames, asked)) {
            return false;
        }
        if (search_has_fit(search)) {
            *list = frames;
            return true;
        }
    }
    search->detail_gain = asked.size / lowest.size;
    return search_descend(search, list, lowest);
}

static bool search_lower_quality(Search *search, const Trial *asked, int colors) {
    const FrameSource *source = search->task->setup.source;
    Quality quality = asked->candidate.quality;
    const Format *format = search->task->format;
    bool gains_much = quality.effort == 1 || format_has(format, TAKES_LEVEL);
    double reach = gains_much ? EFFORT_REACH * EFFORT_REACH : EFFORT_REACH;
    bool can_try_harder = quality.effort != TOP_EFFORT;
    if (can_try_harder && (double)asked->size <= reach * search->budget &&
        !search_try_harder(search, asked->candidate)) {
        return false;
    }
    if (search_has_fit(search)) {
        return true;
    }
    quality.effort = can_try_harder ? USUAL_EFFORT : TOP_EFFORT;
    CandidateList list;
    SourceFacts facts = {colors, source->count, frame_period(source, least_delay(format)), format->quality};
    list_everything(&list, quality, &facts);
    Measurement over = {0, (double)asked->size};
    if (!(format_has(format, TAKES_LEVEL) ? search_levels(search, &list, facts, over)
                                          : search_descend(search, &list, over))) {
        return false;
    }
    if (search_has_fit(search)) {
        return search_spend_surplus(search, &list);
    }
    /* The lowest level may be larger than no loss at all. */
    Candidate smallest = format_has(format, TAKES_LEVEL) ? search->smallest.candidate : *list_last(&list);
    return !can_try_harder || search_try_harder(search, smallest);
}

static bool search_smaller(Search *search, const Trial *asked, int colors) {
    const BudgetTask *task = search->task;
    search->quiet = (PumpSettings){task->setup.pump->threads, diagnostics_create(), search_progress, search};
    if (!search->quiet.diagnostics) {
        return report_no_memory(task->setup.pump->diagnostics);
    }
    bool ok = true;
    if (can_give_up_quality(task->format)) {
        ok = search_lower_quality(search, asked, colors);
    } else if (format_has(task->format, TAKES_EFFORT) && asked->candidate.quality.effort != TOP_EFFORT) {
        ok = search_try_harder(search, asked->candidate);
    }
    diagnostics_free(search->quiet.diagnostics);
    if (!ok || !search_report(search, (int64_t)PROGRESS_TRIALS * PROGRESS_UNITS)) {
        return false;
    }
    return search_has_fit(search) ? report_fit(task, &search->best) : report_no_fit(task, &search->smallest);
}

bool budget_write(const BudgetTask *task, int64_t *dropped) {
    Search search = {.task = task,
                     .budget = (double)task->options->max_size,
                     .detail_gain = 1,
                     .smallest = {.size = UINT64_MAX}};
    Trial asked = {.candidate = {task->setup.options->quality, 1, 0}};
    if (!trial_run(&asked, task, task->setup.pump, false)) {
        sink_free(asked.memory);
        return false;
    }
    int colors = task->format->count_colors ? task->format->count_colors(sink_contents(asked.memory)) : 0;
    search_record(&search, asked);
    bool ok = search_has_fit(&search) || search_smaller(&search, &asked, colors);
    if (ok) {
        Str bytes = sink_contents(search.best.memory);
        ok = sink_write(task->setup.sink, bytes.data, bytes.length);
        *dropped = task->setup.source->count - search.best.frames;
    }
    sink_free(search.best.memory);
    return ok;
}
