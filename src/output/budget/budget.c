/* The search. Only a measured size is believed: forecasts choose what to try, and the best bytes are kept. */
#include "output/budget/budget.h"

#include "base/number.h"
#include "output/budget/thinning.h"
#include "output/budget/verdict.h"

#define TOP_EFFORT 3
#define USUAL_EFFORT 2
/* As shares of the budget. */
#define AIM 0.97
#define CLOSE 0.9         /* no further trial is worth its time */
#define FAR 0.7           /* any further trial is */
#define EFFORT_REACH 1.25 /* what one more step of effort may bring within the budget */
#define HEAVY_LOSSY 200
#define USUAL_TRIALS 8
#define PROGRESS_TRIALS 12
#define PROGRESS_UNITS 100 /* for each trial */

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

/* A rung of a ladder and its size. */
typedef struct {
    int index;
    double size;
} Sample;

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

static bool search_try(Search *search, Rung rung, bool may_give_up, double *size) {
    Trial trial = {.rung = rung};
    if (!trial_run(&trial, search->task, &search->quiet, may_give_up)) {
        sink_free(trial.memory);
        search_pass_on_errors(search);
        return false;
    }
    *size = (double)trial.size;
    search_record(search, trial);
    return true;
}

static bool search_try_harder(Search *search, Rung rung) {
    double size;
    rung.quality.effort = TOP_EFFORT;
    return search_try(search, rung, false, &size);
}

/* The first rung from `low` to `high` that should fit, were log(size) a straight line through `from`. */
static int forecast_rung(const Search *search, const Ladder *ladder, Sample from, double slope, int low,
                         int high) {
    double needed = ladder->rungs[from.index].saving + log(from.size / (AIM * search->budget)) / slope;
    while (low < high && ladder->rungs[low].saving < needed) {
        low++;
    }
    return low;
}

static double slope_between(const Ladder *ladder, Sample larger, Sample smaller) {
    double run = ladder->rungs[smaller.index].saving - ladder->rungs[larger.index].saving;
    return fmax(log(larger.size / smaller.size) / run, 0.01);
}

static bool search_is_content(const Search *search) {
    return search_is_within(search, search->trials < USUAL_TRIALS ? CLOSE : FAR);
}

/* Closes in on the best rung that fits. The size of `over` may be a guess. */
static bool search_narrow(Search *search, const Ladder *ladder, Sample over, Sample fit) {
    int same_side = 0;
    bool last_fitted = false;
    while (fit.index - over.index > 1 && !search_is_content(search)) {
        Sample next = {(over.index + fit.index) / 2, 0};
        if (same_side < 2) { /* else the line is a poor model here, and halving is surer */
            next.index = forecast_rung(search, ladder, over, slope_between(ladder, over, fit), over.index + 1,
                                       fit.index - 1);
        }
        if (!search_try(search, ladder->rungs[next.index], true, &next.size)) {
            return false;
        }
        bool fitted = next.size <= search->budget;
        same_side = fitted == last_fitted ? same_side + 1 : 1;
        last_fitted = fitted;
        *(fitted ? &fit : &over) = next;
    }
    return true;
}

/* Goes down the ladder in growing leaps until a rung fits or there are no more. */
static bool search_descend(Search *search, const Ladder *ladder, Sample over) {
    double slope = 1, first_size = over.size;
    int end = ladder->count - 1, detail_end = ladder->detail_count - 1;
    for (int leap = 1; over.index < end;) {
        /* Frames go only when the picture has given all that it should, and they save at their own slope. */
        int high = over.index < detail_end ? detail_end : end;
        int low = over.index + leap < high ? over.index + leap : high;
        Sample next = {forecast_rung(search, ladder, over, slope, low, high), 0};
        if (!search_try(search, ladder->rungs[next.index], next.index < end, &next.size)) {
            return false;
        }
        if (next.size <= search->budget) {
            return search_narrow(search, ladder, over, next);
        }
        if (next.index == detail_end) {
            search->detail_gain = first_size / next.size;
        }
        slope = next.index == detail_end ? 1 : slope_between(ladder, over, next);
        leap = next.index == detail_end ? 1 : leap * 2;
        over = next;
    }
    return true;
}

static bool search_restore_detail(Search *search, const Ladder *everything) {
    Ladder ladder;
    ladder_of_detail(&ladder, everything, &search->best.rung);
    Sample fit = {ladder.count - 1, (double)search->best.size};
    Sample whole = {0, fit.size * search->detail_gain};
    if (fit.index > 0 && whole.size <= search->budget / CLOSE &&
        !search_try(search, ladder.rungs[0], true, &whole.size)) {
        return false;
    }
    return whole.size <= search->budget || search_narrow(search, &ladder, whole, fit);
}

/* Any limit on colours also ends the tables of single frames, which can save far more than was needed. */
static bool search_restore_colors(Search *search, const Ladder *everything) {
    int index = 0;
    while (index < everything->count && !rung_same_detail(&everything->rungs[index], &search->best.rung)) {
        index++;
    }
    if (index == 0 || index == everything->count || search_is_within(search, FAR)) {
        return true;
    }
    Rung rung = everything->rungs[index - 1];
    if (rung.quality.colors == search->best.rung.quality.colors || rung.quality.lossy >= HEAVY_LOSSY) {
        return true;
    }
    double size;
    rung.quality.lossy = HEAVY_LOSSY;
    return search_try(search, rung, true, &size);
}

/* A step down in frame rate saves much at once. What is left over buys back detail, or failing that frames.
 */
static bool search_spend_surplus(Search *search, const Ladder *everything) {
    if (search->best.rung.stride == 1) {
        return search_restore_colors(search, everything);
    }
    if (!search_restore_detail(search, everything)) {
        return false;
    }
    if (search_is_within(search, FAR)) {
        return true;
    }
    Ladder ladder;
    ladder_of_rates(&ladder, &search->best.rung);
    Sample fit = {ladder.count - 1, (double)search->best.size};
    Sample over = {0, fmax(fit.size * search->best.rung.stride, search->budget)};
    return search_narrow(search, &ladder, over, fit);
}

static bool search_gif(Search *search, const Trial *asked, int colors) {
    const FrameSource *source = search->task->setup.source;
    Quality quality = asked->rung.quality;
    double reach = quality.effort == 1 ? EFFORT_REACH * EFFORT_REACH : EFFORT_REACH;
    bool can_try_harder = quality.effort != TOP_EFFORT;
    if (can_try_harder && (double)asked->size <= reach * search->budget &&
        !search_try_harder(search, asked->rung)) {
        return false;
    }
    if (search_has_fit(search)) {
        return true;
    }
    quality.effort = can_try_harder ? USUAL_EFFORT : TOP_EFFORT;
    Ladder ladder;
    ladder_of_everything(&ladder, quality, &(Material){colors, source->count, thinning_period(source)});
    if (!search_descend(search, &ladder, (Sample){0, (double)asked->size})) {
        return false;
    }
    if (search_has_fit(search)) {
        return search_spend_surplus(search, &ladder);
    }
    return !can_try_harder || search_try_harder(search, ladder.rungs[ladder.count - 1]);
}

static bool search_smaller(Search *search, const Trial *asked, int colors) {
    const BudgetTask *task = search->task;
    search->quiet = (PumpSettings){task->setup.pump->threads, diagnostics_create(), search_progress, search};
    if (!search->quiet.diagnostics) {
        return report_no_memory(task->setup.pump->diagnostics);
    }
    bool ok = true;
    if (task->format == format_named(str_from("gif"))) {
        ok = search_gif(search, asked, colors);
    } else if ((task->format == format_named(str_from("png")) ||
                task->format == format_named(str_from("apng"))) &&
               asked->rung.quality.effort != TOP_EFFORT) {
        ok = search_try_harder(search, asked->rung);
    }
    diagnostics_free(search->quiet.diagnostics);
    if (!ok || !search_report(search, (int64_t)PROGRESS_TRIALS * PROGRESS_UNITS)) {
        return false;
    }
    return search_has_fit(search) ? verdict_note_fit(task, &search->best)
                                  : verdict_refuse(task, &search->smallest);
}

bool budget_write(const BudgetTask *task, int64_t *dropped) {
    Search search = {.task = task,
                     .budget = (double)task->options->max_size,
                     .detail_gain = 1,
                     .smallest = {.size = UINT64_MAX}};
    Trial asked = {.rung = {task->setup.options->quality, 1, 0}};
    if (!trial_run(&asked, task, task->setup.pump, false)) {
        sink_free(asked.memory);
        return false;
    }
    int colors = task->format == format_named(str_from("gif")) ? trial_gif_colors(&asked) : 0;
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
