/* From the command line to a list of jobs, no two of which write one file. */
#include "base/utf8.h"
#include "cli/batch/batch.h"
#include "cli/batch/jobs.h"
#include "codec/format.h"
#include "platform/file.h"
#include "platform/signals.h"

#include <stdlib.h>

#define MAX_JOBS 10000

AnimStatus batch_out_of_memory(const Batch *batch) {
    command_error(batch->reporter->context, NULL, "out of memory");
    return ANIM_FAILED;
}

/* ---- Inputs ---- */

static bool is_scene(const char *path) {
    return str_is_any_case(path_extension(path), "anim");
}

static size_t count_scenes(const StringList *paths) {
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        count += is_scene(paths->items[i]);
    }
    return count;
}

bool command_is_batch(const Command *command) {
    return command->options.each.count > 0 || count_scenes(&command->operands) > 1;
}

static bool is_stream(const char *path) {
    return strcmp(path, "-") == 0 || file_is(path, FILE_SPECIAL);
}

/* An input, or a flag's file, that could be read only once; NULL if there is none. */
static const char *find_stream(const Command *command) {
    for (size_t i = 0; i < command->operands.count; i++) {
        if (is_stream(command->operands.items[i])) {
            return command->operands.items[i];
        }
    }
    for (size_t i = 0; i < command->library_flag_count; i++) {
        const LibraryFlag *flag = &command->library_flags[i];
        if (option_named(str_from(flag->name))->completion == COMPLETE_FILE &&
            strcmp(flag->name, "depfile") != 0 && is_stream(flag->value)) {
            return flag->value;
        }
    }
    return NULL;
}

static bool batch_accepts_inputs(const Batch *batch) {
    AnimContext *context = batch->reporter->context;
    const StringList *operands = &batch->command->operands;
    const char *stream = find_stream(batch->command);
    if (stream) {
        command_error(context, "save it to a file first",
                      "a batch cannot read `%s`, which can be read only once", stream);
        return false;
    }
    bool has_scenes = count_scenes(operands) > 0;
    for (size_t i = 0; has_scenes && i < operands->count; i++) {
        const char *path = operands->items[i];
        if (!is_scene(path)) {
            command_error(context,
                          file_exists(path) ? "convert a reel with a command of its own"
                                            : "put `-o` before each output",
                          "`%s` is among the scenes of a batch, but is no .anim file", path);
            return false;
        }
    }
    return true;
}

/* ---- Parameters ---- */

/* Copies a value, and returns where it ends: at a comma outside brackets, or at the end. NULL if a bracket is
 * left open. Quotes count only within brackets, where they are JSON's; outside, a value is plain text. */
static const char *read_value(const char *text, Buffer *value) {
    size_t depth = 0;
    bool is_quoted = false;
    for (; *text && (depth > 0 || *text != ','); text++) {
        if (*text == '\\' && text[1] && (is_quoted || (depth == 0 && strchr(",([{", text[1])))) {
            buffer_append(value, text++, is_quoted);
        } else if (*text == '"' && depth > 0) {
            is_quoted = !is_quoted;
        } else if (!is_quoted && strchr("([{", *text)) {
            depth++;
        } else if (!is_quoted && depth > 0 && strchr(")]}", *text)) {
            depth--;
        }
        buffer_append_byte(value, *text);
    }
    return depth > 0 ? NULL : text;
}

static AnimStatus param_split_values(const Batch *batch, BatchParam *param, const char *text) {
    AnimContext *context = batch->reporter->context;
    if (!*text) {
        command_error(context, "list them after the `=`, with commas between", "`--each %s=` has no values",
                      param->name);
        return ANIM_BAD_ARGUMENT;
    }
    Buffer value = {0};
    AnimStatus status = ANIM_OK;
    do {
        buffer_clear(&value);
        const char *end = read_value(text, &value);
        if (!end) {
            command_error(context, "write `\\(`, `\\[` or `\\{` for one that is only text",
                          "in `--each %s=…`, a bracket of `%s` is never closed", param->name, text);
            status = ANIM_BAD_ARGUMENT;
        } else if (!string_list_add(&param->values, buffer_text(&value)) || value.failed) {
            status = batch_out_of_memory(batch);
        }
        text = end;
    } while (status == ANIM_OK && *text++);
    buffer_free(&value);
    return status;
}

/* `definitions` are NAME=VALUE. The parser has refused two that differ only in their values. */
static AnimStatus batch_add_params(Batch *batch, const StringList *definitions, bool is_each) {
    AnimStatus status = ANIM_OK;
    for (size_t i = 0; status == ANIM_OK && i < definitions->count; i++) {
        const char *definition = definitions->items[i];
        Str name = {definition, strcspn(definition, "=")};
        BatchParam *param = batch->params;
        while (param->name && !utf8_equivalent(name, str_from(param->name))) {
            param++;
        }
        if (param->name && param->is_each != is_each) {
            command_error(batch->reporter->context, "give only one of them",
                          "`-D` and `--each` both set `%s`", param->name);
            return ANIM_BAD_ARGUMENT;
        }
        if (param->name) {
            continue;
        }
        batch->param_count++;
        *param = (BatchParam){.name = strndup(name.data, name.length), .is_each = is_each};
        const char *text = definition + name.length + 1;
        if (!param->name || (!is_each && !string_list_add(&param->values, text))) {
            return batch_out_of_memory(batch);
        }
        status = is_each ? param_split_values(batch, param, text) : ANIM_OK;
    }
    return status;
}

static AnimStatus batch_read_params(Batch *batch) {
    const CommandOptions *options = &batch->command->options;
    batch->params = calloc(options->each.count + options->defines.count + 1, sizeof *batch->params);
    if (!batch->params) {
        return batch_out_of_memory(batch);
    }
    AnimStatus status = batch_add_params(batch, &options->each, true);
    return status == ANIM_OK ? batch_add_params(batch, &options->defines, false) : status;
}

/* ---- Jobs ---- */

/* Earlier passes, such as the one for a GIF's colours, are short beside the one that writes. */
static bool job_progress(void *user, const char *stage, int64_t done, int64_t total) {
    Job *job = user;
    if (total > 0 && strcmp(stage, "frames") == 0) {
        job->permille = (int)(1000 * done / total);
    }
    return !signals_pending();
}

static bool job_create_context(const Batch *batch, Job *job) {
    AnimContext *context = job->reporter.context = anim_context_create();
    bool is_ready = context && command_set_options(batch->command, context) == ANIM_OK &&
                    anim_set_option(context, "depfile", job->depfile) == ANIM_OK;
    for (size_t i = 0; is_ready && i < batch->param_count; i++) {
        is_ready =
            anim_set_param(context, batch->params[i].name, job_value(job, &batch->params[i])) == ANIM_OK;
    }
    if (is_ready) {
        context_join_batch(context, &job->threads);
        anim_set_progress(context, job_progress, job);
    }
    return is_ready;
}

static AnimStatus job_name_files(Batch *batch, Job *job, const StringList *outputs) {
    Buffer path = {0};
    AnimStatus status = ANIM_OK;
    for (size_t i = 0; status == ANIM_OK && i < outputs->count; i++) {
        status = job_expand_name(batch, job, outputs->items[i], true, &path);
        if (status == ANIM_OK) {
            status = string_list_add(&job->outputs, path.data)
                         ? claims_add_output(batch->claims, job->index, path.data)
                         : batch_out_of_memory(batch);
        }
    }
    const char *depfile = command_flag_value(batch->command, "depfile");
    if (status == ANIM_OK && depfile) {
        status = job_expand_name(batch, job, depfile, false, &path);
        if (status == ANIM_OK) {
            job->depfile = strdup(path.data);
            status = job->depfile ? claims_add_depfile(batch->claims, job->index, job->depfile)
                                  : batch_out_of_memory(batch);
        }
    }
    buffer_free(&path);
    return status;
}

static AnimStatus batch_create_jobs(Batch *batch, const StringList *outputs) {
    const StringList *operands = &batch->command->operands;
    size_t scenes = count_scenes(operands) > 0 ? operands->count : 1;
    batch->jobs_per_scene = 1;
    for (size_t i = batch->param_count; i-- > 0 && batch->jobs_per_scene <= MAX_JOBS;) {
        batch->params[i].stride = batch->jobs_per_scene;
        batch->jobs_per_scene *= batch->params[i].values.count;
    }
    if (batch->jobs_per_scene > MAX_JOBS / scenes) {
        command_error(batch->reporter->context, "share them among several commands",
                      "the batch is past the limit of %d jobs", MAX_JOBS);
        return ANIM_BAD_ARGUMENT;
    }
    batch->jobs = calloc(scenes * batch->jobs_per_scene, sizeof *batch->jobs);
    batch->claims = claims_create(batch->reporter->context);
    AnimStatus status = batch->jobs && batch->claims ? ANIM_OK : batch_out_of_memory(batch);
    while (status == ANIM_OK && batch->job_count < scenes * batch->jobs_per_scene) {
        Job *job = &batch->jobs[batch->job_count];
        job->index = batch->job_count++;
        job->inputs =
            scenes > 1 ? (StringList){operands->items + job->index / batch->jobs_per_scene, 1} : *operands;
        job->watch = (Watch){.inputs = &job->inputs, .reporter = &job->reporter};
        job->is_changed = true;
        status = job_name_files(batch, job, outputs);
        if (status == ANIM_OK && !job_create_context(batch, job)) {
            status = batch_out_of_memory(batch);
        }
    }
    return status;
}

/* ---- Two jobs with one output ---- */

static void hint_at_difference(const Batch *batch, const Job *first, const Job *second, Buffer *hint) {
    bool hides_name = false;
    for (const BatchParam *param = batch->params; param < batch->params + batch->param_count; param++) {
        if (strcmp(job_value(first, param), job_value(second, param)) != 0) {
            buffer_format(hint, "`{%s}` in `-o` and `--depfile` gives each value its own files", param->name);
            return;
        }
        hides_name = hides_name || (param->is_each && strcmp(param->name, "name") == 0);
    }
    const char *const *paths = batch->command->operands.items;
    if (strcmp(paths[first->index / batch->jobs_per_scene], paths[second->index / batch->jobs_per_scene]) ==
        0) {
        buffer_append_text(hint, "a scene or a value is given twice");
    } else if (hides_name) {
        buffer_append_text(hint, "with `--each name=…`, `{name}` is that value, and not the scene's name");
    } else {
        buffer_append_text(hint, "`{name}` in `-o` and `--depfile` is the scene's name, without its folder");
    }
}

static AnimStatus batch_refuse_clash(const Batch *batch) {
    Claim pair[2];
    if (!claims_find_clash(batch->claims, pair)) {
        return ANIM_OK;
    }
    const Job *first = &batch->jobs[pair[0].job], *second = &batch->jobs[pair[1].job];
    Buffer message = {0}, hint = {0};
    if (strcmp(pair[0].name, pair[1].name) == 0) {
        buffer_format(&message, "two jobs would write `%s`: ", pair[0].name);
    } else {
        buffer_format(&message, "two jobs would write the same file, as `%s` and `%s`: ", pair[0].name,
                      pair[1].name);
    }
    job_describe(batch, first, &message);
    buffer_append_text(&message, ", and ");
    job_describe(batch, second, &message);
    hint_at_difference(batch, first, second, &hint);
    command_error(batch->reporter->context, buffer_text(&hint), "%s", buffer_text(&message));
    buffer_free(&message);
    buffer_free(&hint);
    return ANIM_BAD_ARGUMENT;
}

AnimStatus batch_plan(Batch *batch) {
    AnimStatus status = batch_accepts_inputs(batch) ? batch_read_params(batch) : ANIM_BAD_ARGUMENT;
    if (status != ANIM_OK) {
        return status;
    }
    const StringList *outputs = &batch->command->options.outputs;
    Buffer fallback = {0};
    batch_default_output(batch, &fallback);
    const char *fallbacks[] = {buffer_text(&fallback)};
    status = fallback.failed
                 ? batch_out_of_memory(batch)
                 : batch_create_jobs(batch, outputs->count > 0 ? outputs : &(StringList){fallbacks, 1});
    buffer_free(&fallback);
    return status == ANIM_OK ? batch_refuse_clash(batch) : status;
}

void batch_free(Batch *batch) {
    for (size_t i = 0; i < batch->job_count; i++) {
        Job *job = &batch->jobs[i];
        anim_input_free(job->input);
        anim_context_free(job->reporter.context);
        watch_free(&job->watch);
        string_list_free(&job->outputs);
        string_list_free(&job->param_names);
        buffer_free(&job->summaries);
        free(job->depfile);
    }
    for (size_t i = 0; i < batch->param_count; i++) {
        free(batch->params[i].name);
        string_list_free(&batch->params[i].values);
    }
    free(batch->jobs);
    free(batch->params);
    claims_free(batch->claims);
    arena_free(&batch->arena);
}
