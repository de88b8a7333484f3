/* Searches for the best encoding that fits. Forecasts only choose what to try: each candidate is encoded and
 * measured, and the bytes of the best are kept. */
#include "output/budget.h"

#include "base/number.h"
#include "frames/filters.h"
#include "output/budget_report.h"

#define TOP_EFFORT 3
#define USUAL_EFFORT 2
/* As shares of the budget. */
#define AIM 0.97
#define CLOSE 0.9         /* no further trial is worth its time */
#define FAR 0.7           /* any further trial is */
#define EFFORT_REACH 1.56 /* what more effort may bring within the budget */
/* A palette format gains less from effort, which takes as long as many other trials. */
#define PALETTE_EFFORT_REACH 1.15
#define SMALL_FILE (256 << 10) /* bytes: up to here, no trial takes long enough to be worth sparing */
#define FORECAST_ROUNDS 3
#define MOST_FORECASTS 48
/* Shrinking looks better than losing colours and frames if the bytes fall by at least this power of the
 * width, as those of a photograph do. Text and drawings gain soft edges instead, and save little. */
#define WORTH_SHRINKING 1.3
#define HEAVY_LOSSY 200
#define WORTH_LOSING                                                                                         \
    0.8 /* of the bytes as asked; a lossy file that is larger saves too little for its loss */
#define USUAL_TRIALS 8
#define PROGRESS_TRIALS 12
#define PROGRESS_UNITS 100 /* for each trial */

/* The size of a candidate, which is kept so that none is tried twice. */
typedef struct {
    Candidate candidate;
    double size;
    bool is_measured; /* rather than forecast from the start of the file */
} Forecast;

typedef struct {
    const BudgetTask *task;
    double budget;
    /* For every trial but the first, which has already said all that is worth saying. */
    PumpSettings quiet;
    int trials;
    double detail_gain; /* bytes as asked, over those of the worst picture at the full rate */
    int64_t progress;
    Trial best;         /* the latest that fitted, which is also the best; of size 0 until there is one */
    Trial smallest;     /* of those measured to the end; never any `memory` */
    GrowthCurve growth; /* of the file as asked */
    /* While it only forecasts, trials stop early and keep no bytes. */
    bool only_forecasts;
    double bias; /* true size over forecast, at the last candidate for which both are known */
    Forecast forecasts[MOST_FORECASTS];
    int forecast_count;
    int passes; /* for progress */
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
    int64_t now = (int64_t)search->passes * PROGRESS_UNITS;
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
    return search->best.size > 0;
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

static bool search_run(Search *search, Trial *trial, TrialEnd end) {
    bool ok = trial_run(trial, search->task, &search->quiet, end, &search->growth);
    search->passes++;
    if (!ok) {
        sink_free(trial->memory);
        search_pass_on_errors(search);
    }
    return ok;
}

static Forecast *search_find_forecast(Search *search, const Candidate *candidate) {
    for (Forecast *known = search->forecasts; known < search->forecasts + search->forecast_count; known++) {
        if (same_detail(&known->candidate, candidate) && known->candidate.stride == candidate->stride) {
            return known;
        }
    }
    return NULL;
}

/* Fills in a trial whose `candidate` is set, without recording it. */
static bool search_measure(Search *search, Trial *trial, bool may_give_up) {
    if (!search->only_forecasts) {
        return search_run(search, trial, may_give_up ? END_WHEN_TOO_LARGE : END_AT_LAST_FRAME);
    }
    const Forecast *known = search_find_forecast(search, &trial->candidate);
    if (!known && !search_run(search, trial, END_EARLY)) {
        return false;
    }
    Forecast forecast =
        known ? *known : (Forecast){trial->candidate, (double)trial->size, !trial->is_estimate};
    if (!known && search->forecast_count < MOST_FORECASTS) {
        search->forecasts[search->forecast_count++] = forecast;
    }
    sink_free(trial->memory);
    *trial = (Trial){trial->candidate,
                     .size = (uint64_t)ceil(forecast.size * (forecast.is_measured ? 1 : search->bias))};
    return true;
}

static bool search_try(Search *search, Candidate candidate, bool may_give_up, double *size) {
    Trial trial = {.candidate = candidate};
    if (!search_measure(search, &trial, may_give_up)) {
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

/* Goes down the list in growing leaps until a candidate fits, or that at `end` does not. `last` is where it
 * starts, and becomes the last that was too large. */
static bool search_descend_to(Search *search, const CandidateList *list, Measurement *last, int end) {
    Measurement over = *last;
    double slope = 1, first_size = over.size;
    int detail_end = list->detail_count - 1;
    int all_colors = list_last_with_all_colors(list);
    for (int leap = 1; over.index < end;) {
        /* Frames go only when the picture has given all that it should, and they save at their own slope. */
        int high = over.index < detail_end && detail_end < end ? detail_end : end;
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
        *last = over = next;
    }
    return true;
}

/* The first width that is tried shows whether shrinking pays. If not, `list` becomes one that shrinks last.
 */
static bool search_try_shrinking(Search *search, CandidateList *list, SourceFacts facts, Measurement *over) {
    int last = over->index + 1;
    while (last + 1 < list->count && list->items[last + 1].width < list->items[last].width) {
        last++;
    }
    int index = forecast_candidate(search, list, *over, 1, over->index + 1, last);
    Trial trial = {.candidate = list->items[index]};
    if (!search_measure(search, &trial, false)) {
        return false;
    }
    Measurement shrunk = {index, (double)trial.size};
    if (shrunk.size > over->size * pow((double)trial.candidate.width / facts.width, WORTH_SHRINKING)) {
        sink_free(trial.memory);
        facts.shrinks_last = true;
        list_everything(list, list->items[0].quality, &facts);
        return true;
    }
    search_record(search, trial);
    if (search_has_fit(search)) {
        return search_narrow(search, list, *over, shrunk);
    }
    *over = shrunk;
    return true;
}

static bool search_descend(Search *search, CandidateList *list, SourceFacts facts, Measurement over) {
    double first_size = over.size;
    int full_size = over.index;
    while (full_size + 1 < list->count && list->items[full_size + 1].width == facts.width) {
        full_size++;
    }
    bool ok = search_descend_to(search, list, &over, full_size);
    if (!ok || search_has_fit(search) || full_size + 1 == list->count) {
        return ok;
    }
    if (!facts.shrinks_last && !search_try_shrinking(search, list, facts, &over)) {
        return false;
    }
    double gain = first_size / over.size;
    ok = search_has_fit(search) || search_descend_to(search, list, &over, list->count - 1);
    search->detail_gain *= gain;
    return ok;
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

static bool search_lessen_loss(Search *search, const CandidateList *everything) {
    CandidateList list;
    list_lossy(&list, everything, &search->best.candidate);
    Measurement fit = {list.count - 1, (double)search->best.size}, least = {0, 0};
    if (search_is_within(search, FAR) || fit.index < 1 ||
        search->best.candidate.quality.colors == everything->items[0].quality.colors) {
        return true;
    }
    return search_try(search, list.items[0], true, &least.size) &&
           (least.size <= search->budget || search_narrow(search, &list, least, fit));
}

/* A step down in frame rate saves much at once. What is left over buys back detail, or failing that frames.
 */
static bool search_spend_surplus(Search *search, const CandidateList *everything) {
    if (search->best.candidate.stride == 1) {
        return search_restore_colors(search, everything) && search_lessen_loss(search, everything);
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
    while (list->items[lowest.index].width < facts.width) {
        lowest.index--;
    }
    if (lowest.index > 0 && !search_try(search, list->items[lowest.index], false, &lowest.size)) {
        return false;
    }
    if (search_has_fit(search)) {
        return search_narrow(search, list, asked, lowest);
    }
    if (lowest.index > 0 && lowest.size > WORTH_LOSING * asked.size) {
        CandidateList frames;
        SourceFacts lossless = facts;
        lossless.abilities = 0;
        list_everything(&frames, list->items[0].quality, &lossless);
        if (!search_descend(search, &frames, lossless, asked)) {
            return false;
        }
        if (search_has_fit(search)) {
            *list = frames;
            return true;
        }
    }
    search->detail_gain = asked.size / lowest.size;
    return search_descend(search, list, facts, lowest);
}

/* `last` gets the smallest candidate, if none fits. */
static bool search_list(Search *search, const Trial *asked, int colors, Candidate *last) {
    const FrameSource *source = search->task->setup.source;
    const Format *format = search->task->format;
    Quality quality = asked->candidate.quality;
    quality.effort = quality.effort == TOP_EFFORT ? TOP_EFFORT : USUAL_EFFORT;
    int least = search->task->options->min_width;
    SourceFacts facts = {colors,
                         source->count,
                         frame_period(source, least_delay(format)),
                         format->quality,
                         source->width,
                         .least_width = least > 0 && least < source->width ? least : source->width};
    CandidateList list;
    list_everything(&list, quality, &facts);
    Measurement over = {0, (double)asked->size};
    if (!(format_has(format, TAKES_LEVEL) ? search_levels(search, &list, facts, over)
                                          : search_descend(search, &list, facts, over))) {
        return false;
    }
    /* The lowest level may be larger than no loss at all, and so may a shrunk drawing. */
    bool falls = !format_has(format, TAKES_LEVEL) && facts.least_width == facts.width;
    *last = falls ? *list_last(&list) : search->smallest.candidate;
    return !search_has_fit(search) || search_spend_surplus(search, &list);
}

/* Runs the whole search on forecasts, and leaves the best fit as it was. */
static bool search_choose(Search *search, const Trial *asked, int colors, Candidate *choice) {
    Trial best = search->best, smallest = search->smallest;
    search->best = (Trial){0};
    search->smallest = (Trial){asked->candidate, .size = asked->size};
    search->trials = 1;
    search->detail_gain = 1;
    search->only_forecasts = true;
    bool ok = search_list(search, asked, colors, choice);
    *choice = search_has_fit(search) ? search->best.candidate : *choice;
    search->only_forecasts = false;
    search->best = best;
    search->smallest = smallest;
    return ok;
}

/* Encodes in full only what the forecasts choose, and corrects them by the outcome. `is_settled` says that
 * they have nothing else to offer. */
static bool search_by_forecasts(Search *search, const Trial *asked, int colors, Candidate *choice,
                                bool *is_settled) {
    for (int round = 0; round < FORECAST_ROUNDS && !search_is_within(search, round < 2 ? CLOSE : FAR);
         round++) {
        if (!search_choose(search, asked, colors, choice)) {
            return false;
        }
        Forecast *forecast = search_find_forecast(search, choice);
        *is_settled =
            forecast && forecast->is_measured &&
            (forecast->size <= (double)search->best.size || forecast->size == (double)search->smallest.size);
        Trial trial = {.candidate = *choice};
        if (*is_settled || !search_run(search, &trial, END_AT_LAST_FRAME)) {
            return *is_settled;
        }
        if (forecast) {
            search->bias = forecast->is_measured ? search->bias : (double)trial.size / forecast->size;
            *forecast = (Forecast){*choice, (double)trial.size, true};
        }
        if (trial.size > search->best.size) {
            search_record(search, trial);
        } else {
            sink_free(trial.memory);
        }
    }
    return true;
}

static bool effort_may_do(const Search *search, const Trial *asked) {
    const Format *format = search->task->format;
    double excess = (double)asked->size / search->budget;
    if (format_has(format, TAKES_LOSSY)) {
        return asked->size <= SMALL_FILE && excess <= PALETTE_EFFORT_REACH;
    }
    return excess <= EFFORT_REACH;
}

static bool search_lower_quality(Search *search, const Trial *asked, int colors) {
    bool can_try_harder = asked->candidate.quality.effort != TOP_EFFORT;
    if (can_try_harder && effort_may_do(search, asked) && !search_try_harder(search, asked->candidate)) {
        return false;
    }
    Candidate last = asked->candidate;
    bool is_settled = false;
    if (!search_has_fit(search) && asked->size > SMALL_FILE && search->growth.is_known &&
        !search_by_forecasts(search, asked, colors, &last, &is_settled)) {
        return false;
    }
    if (!search_has_fit(search) && !is_settled && !search_list(search, asked, colors, &last)) {
        return false;
    }
    return search_has_fit(search) || !can_try_harder || search_try_harder(search, last);
}

static bool search_smaller(Search *search, const Trial *asked, int colors, BudgetResult *result) {
    const BudgetTask *task = search->task;
    search->quiet = (PumpSettings){task->setup.pump->threads, diagnostics_create(), search_progress, search,
                                   task->setup.pump->share};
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
    result->is_too_large = !search_has_fit(search);
    return search_has_fit(search) ? report_fit(task, &search->best) : report_no_fit(task, &search->smallest);
}

bool budget_write(const BudgetTask *task, BudgetResult *result) {
    Search search = {.task = task,
                     .budget = (double)task->options->max_size,
                     .detail_gain = 1,
                     .bias = 1,
                     .smallest = {.size = UINT64_MAX}};
    Trial asked = {.candidate = {task->setup.options->quality, 1, task->setup.source->width, 0}};
    if (!trial_run(&asked, task, task->setup.pump, END_AT_LAST_FRAME, &search.growth)) {
        sink_free(asked.memory);
        return false;
    }
    int colors = task->format->count_colors ? task->format->count_colors(sink_contents(asked.memory)) : 0;
    search_record(&search, asked);
    bool ok = search_has_fit(&search) || search_smaller(&search, &asked, colors, result);
    if (ok) {
        Str bytes = sink_contents(search.best.memory);
        ok = sink_write(task->setup.sink, bytes.data, bytes.length);
        result->dropped = task->setup.source->count - search.best.frames;
    }
    sink_free(search.best.memory);
    return ok;
}
