/* The names of a job's files, and what messages call the job. */
#include "base/utf8.h"
#include "cli/batch/jobs.h"
#include "cli/input_name.h"

#define BRACE_HINT "write `{{` and `}}` for the braces themselves"

/* `--each name=…` hides the scene's name, since its jobs could not be told apart otherwise. `-D` doesn't. */
static const char *placeholder_value(const Batch *batch, const Job *job, Str word, const char *name) {
    const char *value = str_is(word, "name") ? name : NULL;
    for (const BatchParam *param = batch->params; param < batch->params + batch->param_count; param++) {
        if ((param->is_each || !value) && utf8_equivalent(word, str_from(param->name))) {
            return job_value(job, param);
        }
    }
    return value;
}

static AnimStatus refuse_placeholder(const Batch *batch, const char *text, Str word) {
    Buffer hint = {0};
    buffer_append_text(&hint, "a name may hold `{name}`");
    for (size_t i = 0; i < batch->param_count; i++) {
        if (strcmp(batch->params[i].name, "name") != 0) {
            buffer_format(&hint, ", `{%s}`", batch->params[i].name);
        }
    }
    buffer_append_text(&hint, "; " BRACE_HINT);
    command_error(batch->reporter->context, buffer_text(&hint),
                  "`%s` has `{%.*s}`, which no `--each` or `-D` sets", text, STR_ARGS(word));
    buffer_free(&hint);
    return ANIM_BAD_ARGUMENT;
}

/* A value stays within one part of the path. `following` is the character after its placeholder. */
static void append_value(Buffer *out, const char *value, char following, bool is_output) {
    for (; *value; value++) {
        char next = value[1] ? value[1] : following;
        if (is_output && *value == '%' && next && strchr("%{d0123456789", next)) {
            buffer_append_byte(out, '%');
        }
        buffer_append_byte(out, *value == '/' || (unsigned char)*value < ' ' ? '_' : *value);
    }
}

/* Whether the last part of the path so far would lead to another folder than its own. */
static bool part_leaves_folder(const Buffer *path, size_t start) {
    Str part = {buffer_str(path).data + start, path->length - start};
    return !path->failed && (part.length == 0 || str_is(part, ".") || str_is(part, ".."));
}

static AnimStatus refuse_part(const Batch *batch, const Job *job, const char *text, const char *part) {
    Buffer label = {0};
    job_describe(batch, job, &label);
    command_error(batch->reporter->context, "put some other text beside the braces",
                  "for %s, a file or folder in `%s` would be named `%s`", buffer_text(&label), text, part);
    buffer_free(&label);
    return ANIM_BAD_ARGUMENT;
}

AnimStatus job_expand_name(const Batch *batch, const Job *job, const char *text, bool is_output,
                           Buffer *out) {
    char name[PATH_MAX];
    input_name(&job->inputs, name);
    buffer_clear(out);
    size_t part_start = 0;
    bool part_has_value = false;
    for (const char *at = text;; at++) {
        if (*at == '{' && at[1] != '{') {
            Str word = {at + 1, strcspn(at + 1, "}")};
            at += word.length + 1;
            if (!*at) {
                command_error(batch->reporter->context, BRACE_HINT, "`%s` has a `{` without a `}`", text);
                return ANIM_BAD_ARGUMENT;
            }
            const char *value = placeholder_value(batch, job, word, name);
            if (!value) {
                return refuse_placeholder(batch, text, word);
            }
            append_value(out, value, at[1], is_output);
            part_has_value = true;
            continue;
        }
        if (*at == '/' || !*at) {
            if (part_has_value && part_leaves_folder(out, part_start)) {
                return refuse_part(batch, job, text, buffer_text(out) + part_start);
            }
            part_start = out->length + 1;
            part_has_value = false;
        }
        if (!*at) {
            buffer_text(out);
            return out->failed ? batch_out_of_memory(batch) : ANIM_OK;
        }
        buffer_append_byte(out, *at);
        at += (*at == '{' || *at == '}') && at[1] == *at;
    }
}

void batch_default_output(const Batch *batch, Buffer *out) {
    buffer_append_text(out, "{name}");
    for (const BatchParam *param = batch->params; param < batch->params + batch->param_count; param++) {
        if (param->is_each && strcmp(param->name, "name") != 0) {
            buffer_format(out, "-{%s}", param->name);
        }
    }
    buffer_format(out, ".%s", batch->command->format ? batch->command->format : "gif");
}

void job_describe(const Batch *batch, const Job *job, Buffer *out) {
    buffer_format(out, "`%s`", job->inputs.items[0]);
    const char *joint = " with ";
    for (const BatchParam *param = batch->params; param < batch->params + batch->param_count; param++) {
        if (param->is_each) {
            buffer_format(out, "%s%s=%s", joint, param->name, job_value(job, param));
            joint = " and ";
        }
    }
}
