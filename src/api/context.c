#include "api/context.h"

#include "platform/cpu.h"

#include <stdlib.h>

const char *anim_version(void) {
    return ANIM_VERSION;
}

AnimContext *anim_context_create(void) {
    AnimContext *context = calloc(1, sizeof *context);
    if (!context) {
        return NULL;
    }
    context->diagnostics = diagnostics_create();
    if (!context->diagnostics) {
        free(context);
        return NULL;
    }
    return context;
}

static void define_free(Define define) {
    free((char *)define.name);
    free((char *)define.value);
}

void anim_context_free(AnimContext *context) {
    if (!context) {
        return;
    }
    for (size_t i = 0; i < context->define_count; i++) {
        define_free(context->defines[i]);
    }
    free(context->defines);
    string_list_free(&context->traced);
    string_list_free(&context->files);
    options_free(&context->options);
    buffer_free(&context->text);
    diagnostics_free(context->diagnostics);
    free(context);
}

static void context_remove_define(AnimContext *context, const char *name) {
    for (size_t i = 0; i < context->define_count; i++) {
        if (strcmp(context->defines[i].name, name) == 0) {
            define_free(context->defines[i]);
            context->defines[i] = context->defines[--context->define_count];
            return;
        }
    }
}

AnimStatus anim_set_param(AnimContext *context, const char *name, const char *value) {
    if (!value) {
        context_remove_define(context, name);
        return ANIM_OK;
    }
    Define define = {strdup(name), strdup(value)};
    Define *defines = realloc(context->defines, (context->define_count + 1) * sizeof *defines);
    if (defines) {
        context->defines = defines;
    }
    if (!defines || !define.name || !define.value) {
        define_free(define);
        report_no_memory(context->diagnostics);
        return ANIM_FAILED;
    }
    context_remove_define(context, name);
    defines[context->define_count++] = define;
    return ANIM_OK;
}

AnimStatus anim_add_probe(AnimContext *context, const char *expression) {
    if (!expression) {
        string_list_free(&context->traced);
    } else if (!string_list_add(&context->traced, expression)) {
        report_no_memory(context->diagnostics);
        return ANIM_FAILED;
    }
    return ANIM_OK;
}

void anim_set_progress(AnimContext *context, AnimProgressFunction *function, void *user) {
    context->progress = function;
    context->progress_user = user;
}

void anim_set_reader(AnimContext *context, AnimReadFunction *function, void *user) {
    context->reader = function;
    context->reader_user = user;
}

int context_threads(const AnimContext *context) {
    return context->options.jobs > 0 ? context->options.jobs : cpu_count();
}

void context_join_batch(AnimContext *context, const atomic_int *threads) {
    context->shares_defines = true;
    context->thread_share = threads;
}

typedef struct {
    AnimReadFunction *function;
    void *user;
} HostReader;

static HostAnswer ask_reader(void *opaque, const char *path, Str *bytes) {
    const HostReader *reader = opaque;
    const void *data = NULL;
    size_t size = 0;
    AnimFileAnswer answer = reader->function(reader->user, path, &data, &size);
    *bytes = data ? (Str){data, size} : str_from("");
    return answer == ANIM_FILE_GIVEN ? HOST_GIVEN : answer == ANIM_FILE_ON_DISK ? HOST_ON_DISK : HOST_MISSING;
}

Files *context_create_files(const AnimContext *context) {
    Files *files = files_create();
    HostReader reader = {context->reader, context->reader_user};
    if (files && reader.function && !files_set_host(files, ask_reader, &reader, sizeof reader)) {
        files_free(files);
        return NULL;
    }
    return files;
}

size_t anim_file_count(const AnimContext *context) {
    return context->files.count;
}

const char *anim_file_path(const AnimContext *context, size_t index) {
    return index < context->files.count ? context->files.items[index] : NULL;
}

void context_begin(AnimContext *context) {
    context->earlier_warnings = diagnostics_total(context->diagnostics, SEVERITY_WARNING);
    context->caller = thread_current();
    context->latest = (Progress){"starting", 0, 1};
    context->cancelled = false;
}

bool context_fails_strict(const AnimContext *context) {
    return context->options.strict &&
           diagnostics_total(context->diagnostics, SEVERITY_WARNING) > context->earlier_warnings;
}

AnimStatus context_end(AnimContext *context, bool succeeded) {
    if (context->cancelled && !succeeded) {
        return ANIM_CANCELLED;
    }
    if (context_fails_strict(context)) {
        report_file(context->diagnostics, SEVERITY_ERROR, NULL, "warnings count as errors with `--strict`");
        return ANIM_FAILED;
    }
    return succeeded ? ANIM_OK : ANIM_FAILED;
}

bool context_progress(void *opaque, const char *stage, int64_t done, int64_t total) {
    AnimContext *context = opaque;
    context->latest = (Progress){stage, done, total};
    if (!context->cancelled && context->progress) {
        context->cancelled = !context->progress(context->progress_user, stage, done, total);
    }
    return !context->cancelled;
}

bool context_keeps_going(void *opaque) {
    AnimContext *context = opaque;
    if (!thread_is_current(context->caller)) {
        return !context->cancelled;
    }
    return context_progress(context, context->latest.stage, context->latest.done, context->latest.total);
}
