/* A batch's jobs, and the steps that they go through: plan, open, check, export and report. */
#ifndef ANIM_CLI_BATCH_JOBS_H
#define ANIM_CLI_BATCH_JOBS_H

#include "api/batch.h"
#include "base/symbol.h"
#include "cli/watch.h"

/* A `-D`, which has one value, or an `--each`. */
typedef struct {
    char *name; /* on the heap */
    StringList values;
    bool is_each;
    size_t stride; /* how many jobs in a row have the same value */
} BatchParam;

/* One input with one value of each parameter. While a step runs, it belongs to the thread that took it. */
typedef struct {
    size_t index;
    StringList inputs; /* borrowed from the command's operands */
    StringList outputs;
    char *depfile;     /* on the heap; or NULL */
    Reporter reporter; /* holds the job's context, and prints nothing */
    Watch watch;

    bool is_due;      /* it has yet to be rendered, or has changed since */
    bool is_changed;  /* it is to be opened again */
    AnimInput *input; /* NULL unless it is kept from the open to the export */
    AnimStatus status;
    Buffer summaries;

    /* What the latest open found, if it succeeded. */
    bool is_known;
    StringList param_names; /* these outlast an open that fails */
    double work;            /* pixels in all its frames */
    int threads_fitting;    /* as input_threads_fitting */

    atomic_int threads;  /* its share */
    atomic_int permille; /* of its frames that are written */
} Job;

typedef struct {
    const Command *command;
    Reporter *reporter;
    BatchParam *params;
    size_t param_count;
    Job *jobs; /* scene by scene; within one, the last `--each` changes fastest */
    size_t job_count, jobs_per_scene;
    Claims *claims;
    size_t memory_at_start; /* as memory_peak */

    /* What has been printed of the latest export. */
    size_t reported; /* jobs */
    Arena arena;
    Symbols printed; /* diagnostics, as JSON */
} Batch;

static inline const char *job_value(const Job *job, const BatchParam *param) {
    return param->values.items[job->index / param->stride % param->values.count];
}

/* plan.c */

/* Makes the jobs and their contexts. Reports what is wrong with the command line, without opening a file. */
AnimStatus batch_plan(Batch *batch);
void batch_free(Batch *batch);
/* Reports it, and returns ANIM_FAILED. */
AnimStatus batch_out_of_memory(const Batch *batch);

/* names.c */

/* Replaces the `{name}` and each `{PARAM}` in `text`. With `is_output`, no value can become a frame's number.
 */
AnimStatus job_expand_name(const Batch *batch, const Job *job, const char *text, bool is_output, Buffer *out);
/* What stands in for `-o`: every `--each` is in it. */
void batch_default_output(const Batch *batch, Buffer *out);
/* Appends words for a message, such as "`a.anim` with theme=dark". */
void job_describe(const Batch *batch, const Job *job, Buffer *out);

/* pool.c */

typedef struct {
    bool (*wants)(const Job *job);
    void (*run)(Batch *batch, Job *job); /* on any thread */
    /* Called often on the calling thread, and last when all have ended. The first `settled` jobs have ended
     * or were not wanted. May be NULL. */
    void (*follow)(Batch *batch, size_t settled);
    bool draws; /* the jobs are open, and their sizes say how much time and memory they take */
} Step;

/* Runs the step for each job that it wants, on all cores and under one progress bar. After a signal it starts
 * no more. False, after a report, without memory. */
bool batch_run_step(Batch *batch, const Step *step);

/* report.c */

/* Prints the diagnostics and summaries of each scene whose jobs are all among the first `settled`. */
void batch_report_jobs(Batch *batch, size_t settled);
/* Lets the next report start from the first job. */
void batch_reset_report(Batch *batch);
/* Lists the jobs that failed, and returns the batch's status. */
AnimStatus batch_report_failures(Batch *batch);

#endif
