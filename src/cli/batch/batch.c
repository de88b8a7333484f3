/* Runs a batch. Every job is opened before any is exported, since only opening tells which parameters a scene
 * has and which files it reads, and a mistake in either must stop the batch before it replaces a file. */
#include "cli/batch/batch.h"

#include "base/utf8.h"
#include "cli/batch/jobs.h"
#include "platform/file.h"
#include "platform/signals.h"

#include <math.h>

/* Past either of these, an input is closed after its check and opened again for its export. */
#define KEPT_BYTES ((size_t)128 << 20)
#define KEPT_DESCRIPTORS 32 /* of films, their ffmpeg's pipes, and scratch files */

#define POLL_REST_FACTOR 20 /* polling many jobs takes at most one part in this many of the time */

/* ---- Opening ---- */

static bool job_is_changed(const Job *job) {
    return job->is_changed;
}

static void job_close(Job *job) {
    anim_input_free(job->input);
    job->input = NULL;
}

static AnimStatus job_open_input(Job *job) {
    reporter_drop_diagnostics(&job->reporter);
    return anim_open_files(job->reporter.context, job->inputs.items, job->inputs.count, &job->input);
}

/* Keeps what the checks and the pool need, for when the input is closed. False without memory. */
static bool job_describe_input(Job *job) {
    const AnimInput *input = job->input;
    job->work = (double)anim_width(input) * anim_height(input) * (double)anim_frame_count(input);
    job->threads_fitting = input_threads_fitting(input);
    string_list_free(&job->param_names);
    for (size_t i = 0; input_param_name(input, i); i++) {
        if (!string_list_add(&job->param_names, input_param_name(input, i))) {
            command_error(job->reporter.context, NULL, "out of memory");
            return false;
        }
    }
    return true;
}

/* A new descriptor gets the lowest free number, which tells how many are open. */
static bool batch_can_keep_more(const Batch *batch) {
    int descriptor;
    bool has_room = file_open("/", 0, &descriptor) == 0 && descriptor < KEPT_DESCRIPTORS;
    descriptor_close(descriptor);
    return has_room && memory_peak() <= batch->memory_at_start + KEPT_BYTES;
}

static void job_open(Batch *batch, Job *job) {
    bool is_new = true;
    job_close(job);
    AnimStatus status =
        batch->command->options.watch ? watch_open(&job->watch, &job->input, &is_new) : job_open_input(job);
    job->is_changed = false;
    job->is_due = job->is_due || is_new;
    if (job->is_due) {
        job->is_known = status == ANIM_OK && job_describe_input(job);
        job->status = status == ANIM_OK && !job->is_known ? ANIM_FAILED : status;
    }
    if (!job->is_due || !job->is_known || !batch_can_keep_more(batch)) {
        job_close(job);
    }
}

/* ---- Checking the jobs against each other ---- */

/* A watched scene that an edit has broken goes by the names that it had before. */
static bool job_has_param(const Job *job, const char *name) {
    for (size_t i = 0; i < job->param_names.count; i++) {
        if (utf8_equivalent(str_from(job->param_names.items[i]), str_from(name))) {
            return true;
        }
    }
    return false;
}

static void hint_at_param(const Batch *batch, const BatchParam *param, Buffer *hint) {
    for (const Job *job = batch->jobs; job < batch->jobs + batch->job_count; job++) {
        const char *nearest = anim_nearest_name(param->name, job->param_names.items, job->param_names.count);
        if (nearest) {
            buffer_format(hint, "did you mean `%s`?", nearest);
            return;
        }
    }
    buffer_format(hint, "declare it with `param %s = …`, in a scene or an `--overlay`", param->name);
    const Option *flag = option_named(str_from(param->name));
    if (flag && option_suits(flag, VERB_RENDER)) {
        buffer_format(hint, "; the flag `--%s` is the same for every job", flag->name);
    }
}

/* A scene that failed to open may have the parameter, and must not stop the others. */
static AnimStatus batch_check_param(const Batch *batch, const BatchParam *param) {
    size_t known = 0;
    for (const Job *job = batch->jobs; job < batch->jobs + batch->job_count; job++) {
        if (job_has_param(job, param->name)) {
            return ANIM_OK;
        }
        known += job->is_known;
    }
    bool is_certain = known == batch->job_count;
    if (known > 0) {
        Buffer message = {0}, hint = {0};
        buffer_format(&message, "`%s` sets `%s`, but no scene %shas such a `param`",
                      param->is_each ? "--each" : "-D", param->name,
                      is_certain ? "" : "that could be opened ");
        hint_at_param(batch, param, &hint);
        anim_report(batch->reporter->context, is_certain ? ANIM_ERROR : ANIM_NOTE, buffer_text(&message),
                    buffer_text(&hint));
        buffer_free(&message);
        buffer_free(&hint);
    }
    return is_certain ? ANIM_BAD_ARGUMENT : ANIM_OK;
}

/* Files that it only tried to read count too: it would find them or not, as the other job was quick or slow.
 */
static AnimStatus batch_check_files_of(const Batch *batch, const Job *job) {
    for (size_t i = 0; i < anim_file_count(job->reporter.context); i++) {
        const char *path = anim_file_path(job->reporter.context, i);
        const Claim *claim = claims_find_writer(batch->claims, path, job->index);
        if (claim) {
            Buffer message = {0};
            buffer_format(&message, "`%s` is an output of ", path);
            job_describe(batch, &batch->jobs[claim->job], &message);
            buffer_append_text(&message, ", and an input of ");
            job_describe(batch, job, &message);
            command_error(
                batch->reporter->context,
                "jobs run at the same time; write to another name, or make it with an earlier command", "%s",
                buffer_text(&message));
            buffer_free(&message);
            return ANIM_FAILED;
        }
    }
    return ANIM_OK;
}

static AnimStatus batch_check(const Batch *batch) {
    AnimStatus status = ANIM_OK;
    for (size_t i = 0; i < batch->param_count; i++) {
        status = batch_check_param(batch, &batch->params[i]) == ANIM_OK ? status : ANIM_BAD_ARGUMENT;
    }
    for (size_t i = 0; status == ANIM_OK && i < batch->job_count; i++) {
        status = batch_check_files_of(batch, &batch->jobs[i]);
    }
    return status;
}

/* ---- Exporting ---- */

static bool job_is_ready(const Job *job) {
    return job->is_due && job->is_known;
}

static void job_export(Batch *batch, Job *job) {
    job->status = job->input ? ANIM_OK : job_open_input(job);
    if (job->status == ANIM_OK) {
        job->status = anim_export(job->input, job->outputs.items, job->outputs.count);
    }
    for (size_t i = 0; job->status == ANIM_OK && i < job->outputs.count; i++) {
        reporter_describe_output(batch->reporter, job->input, i, job->outputs.items[i], &job->summaries);
    }
    job_close(job);
}

static AnimStatus batch_export(Batch *batch) {
    signals_defer();
    if (!batch->command->verify) {
        claims_make_folders(batch->claims);
    }
    batch_reset_report(batch);
    bool has_run = batch_run_step(batch, &(Step){job_is_ready, job_export, batch_report_jobs, .draws = true});
    batch_report_jobs(batch, batch->job_count);
    claims_release_folders(batch->claims);
    for (size_t i = 0; i < batch->job_count; i++) {
        job_close(&batch->jobs[i]); /* one that a signal kept from starting may have an ffmpeg to stop */
        batch->jobs[i].is_due = false;
    }
    signals_resume();
    return has_run ? batch_report_failures(batch) : ANIM_FAILED;
}

/* Opens the jobs that have changed, and exports those that are due. `*is_new` is false if none is. */
static AnimStatus batch_render(Batch *batch, bool *is_new) {
    *is_new = true;
    if (!batch_run_step(batch, &(Step){.wants = job_is_changed, .run = job_open})) {
        return ANIM_FAILED;
    }
    *is_new = false;
    for (size_t i = 0; i < batch->job_count; i++) {
        *is_new = *is_new || batch->jobs[i].is_due;
    }
    AnimStatus status = *is_new ? batch_check(batch) : ANIM_OK;
    reporter_flush_diagnostics(batch->reporter);
    return *is_new && status == ANIM_OK ? batch_export(batch) : status;
}

/* ---- Watching ---- */

/* False if memory ran out, so that a job's files are no longer followed. All the jobs are polled at one time,
 * so that those that read the same file are rendered together. */
static bool batch_await_change(Batch *batch) {
    for (;;) {
        double start = seconds_now(), next_poll = start;
        bool is_changed = false;
        for (Job *job = batch->jobs; job < batch->jobs + batch->job_count; job++) {
            if (job->watch.failed) {
                return false;
            }
            job->is_changed = watch_poll(&job->watch);
            is_changed = is_changed || job->is_changed;
            next_poll = fmax(next_poll, job->watch.next_poll);
        }
        if (is_changed) {
            return true;
        }
        signals_wait(-1, fmax(next_poll, start + (seconds_now() - start) * POLL_REST_FACTOR));
    }
}

/* Returns only if the command line is wrong or memory ran out. Later on, a flag that no longer suits the
 * scenes is for the next edit to put right. */
static AnimStatus batch_watch(Batch *batch) {
    Reporter *reporter = batch->reporter;
    bool is_new;
    if (batch_render(batch, &is_new) == ANIM_BAD_ARGUMENT) {
        return ANIM_BAD_ARGUMENT;
    }
    for (;;) {
        if (is_new) {
            anim_report(reporter->context, ANIM_NOTE, WATCHING_NOTE, NULL);
        }
        reporter_flush_diagnostics(reporter);
        if (!batch_await_change(batch)) {
            return ANIM_FAILED;
        }
        reporter_delay_bar(reporter);
        batch_render(batch, &is_new);
    }
}

AnimStatus run_batch(const Command *command, Reporter *reporter) {
    Batch batch = {.command = command, .reporter = reporter, .memory_at_start = memory_peak()};
    AnimStatus status = batch_plan(&batch);
    if (status == ANIM_OK) {
        bool is_new;
        status = command->options.watch ? batch_watch(&batch) : batch_render(&batch, &is_new);
    }
    batch_free(&batch);
    return status;
}
