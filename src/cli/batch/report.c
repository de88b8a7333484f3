/* Prints what the jobs have to say: in their order, whichever ended first, and each message only once. */
#include "cli/batch/jobs.h"

#include <stdio.h>

#define LISTED_FAILURES 20

static size_t job_diagnostic_count(const Job *job) {
    return job->is_due ? anim_diagnostic_count(job->reporter.context) : 0;
}

/* The same for equal diagnostics. NULL without memory. */
static const Symbol *diagnostic_symbol(Batch *batch, const Job *job, size_t index) {
    const char *text = anim_diagnostic_format(job->reporter.context, index, ANIM_STYLE_JSON);
    return symbol_intern(&batch->printed, str_from(text));
}

/* For each diagnostic that this scene is the first to give, how many of its jobs give it. NULL without
 * memory.
 */
static size_t *count_repeats(Batch *batch, const Job *jobs) {
    size_t known = batch->printed.count, most = 0;
    for (const Job *job = jobs; job < jobs + batch->jobs_per_scene; job++) {
        most += job_diagnostic_count(job);
    }
    size_t *repeats = arena_array(&batch->arena, most, sizeof *repeats);
    for (const Job *job = jobs; repeats && job < jobs + batch->jobs_per_scene; job++) {
        for (size_t i = 0; i < job_diagnostic_count(job); i++) {
            const Symbol *symbol = diagnostic_symbol(batch, job, i);
            if (!symbol) {
                return NULL;
            }
            if (symbol->id >= known) {
                repeats[symbol->id - known]++;
            }
        }
    }
    return repeats;
}

static bool list_has(const StringList *list, const char *text) {
    for (size_t i = 0; text && i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0) {
            return true;
        }
    }
    return false;
}

/* Says whose diagnostic it is, unless the file that it starts with does. */
static void print_diagnostic(const Batch *batch, const Job *job, size_t index, size_t repeats) {
    AnimContext *context = job->reporter.context;
    const char *file = anim_diagnostic_file(context, index);
    bool is_of_all = repeats == batch->jobs_per_scene;
    Buffer hint = {0};
    if (is_of_all && !list_has(&job->inputs, file) && !list_has(&job->outputs, file)) {
        buffer_format(&hint, "while rendering `%s`", job->inputs.items[0]);
    } else if (!is_of_all && !list_has(&job->outputs, file)) {
        buffer_append_text(&hint, "while rendering ");
        job_describe(batch, job, &hint);
        if (repeats > 1) {
            buffer_format(&hint, ", and in %zu more of its jobs", repeats - 1);
        }
    }
    const Reporter *reporter = batch->reporter;
    if (!reporter->quiet || anim_diagnostic_severity(context, index) != ANIM_NOTE) {
        fputs(context_format_diagnostic(context, index, reporter->style,
                                        hint.length ? buffer_text(&hint) : NULL),
              stderr);
    }
    buffer_free(&hint);
}

/* Without memory, repeats are printed rather than anything lost. */
static void report_scene(Batch *batch, Job *jobs) {
    size_t known = batch->printed.count;
    size_t *repeats = count_repeats(batch, jobs);
    for (Job *job = jobs; job < jobs + batch->jobs_per_scene; job++) {
        if (job_diagnostic_count(job) > 0 || job->summaries.length > 0) {
            reporter_erase_bar(batch->reporter);
        }
        for (size_t i = 0; i < job_diagnostic_count(job); i++) {
            const Symbol *symbol = repeats ? diagnostic_symbol(batch, job, i) : NULL;
            if (!symbol) {
                print_diagnostic(batch, job, i, 1);
            } else if (symbol->id >= known && repeats[symbol->id - known] > 0) {
                print_diagnostic(batch, job, i, repeats[symbol->id - known]);
                repeats[symbol->id - known] = 0;
            }
        }
        if (job->summaries.length > 0) {
            fputs(buffer_text(&job->summaries), stderr);
        }
        buffer_free(&job->summaries);
    }
}

void batch_report_jobs(Batch *batch, size_t settled) {
    for (; batch->reported + batch->jobs_per_scene <= settled; batch->reported += batch->jobs_per_scene) {
        report_scene(batch, &batch->jobs[batch->reported]);
    }
}

void batch_reset_report(Batch *batch) {
    arena_free(&batch->arena);
    batch->printed = (Symbols){.arena = &batch->arena};
    batch->reported = 0;
}

/* The command line is wrong only if it suits no job. */
AnimStatus batch_report_failures(Batch *batch) {
    size_t failed = 0, refused = 0;
    Buffer list = {0};
    for (const Job *job = batch->jobs; job < batch->jobs + batch->job_count; job++) {
        refused += job->status == ANIM_BAD_ARGUMENT;
        if (job->status != ANIM_OK && ++failed <= LISTED_FAILURES) {
            buffer_append_text(&list, failed > 1 ? "; " : "");
            job_describe(batch, job, &list);
        }
    }
    if (failed > LISTED_FAILURES) {
        buffer_format(&list, "; and %zu more", failed - LISTED_FAILURES);
    }
    if (failed > 0 && refused < batch->job_count && batch->job_count > 1) {
        command_error(batch->reporter->context, buffer_text(&list), "%zu of %zu jobs failed", failed,
                      batch->job_count);
    }
    buffer_free(&list);
    return refused == batch->job_count ? ANIM_BAD_ARGUMENT : failed > 0 ? ANIM_FAILED : ANIM_OK;
}
