/* The anim_open functions. They tell a scene from a reel, without losing the first bytes of a pipe. */
#include "api/input.h"
#include "base/limits.h"
#include "codec/format.h"
#include "reel/listing.h"

#include <errno.h>
#include <stdlib.h>

#define READ_STEP ((size_t)64 << 10)

typedef enum {
    INPUT_SCENE,
    INPUT_REEL
} InputKind;

/* A stream that can be read only once. For anything that can be opened again, `descriptor` is -1. */
typedef struct {
    int descriptor;
    bool owns_descriptor;
    bool ended;   /* a terminal would not say so twice */
    Buffer bytes; /* read from it so far; check `failed` */
    int error;    /* from reading the first bytes: without them, the input is only taken for a scene */
} Sniff;

static bool path_names_scene(const char *path) {
    return str_is_any_case(path_extension(path), "anim");
}

/* Stops at the end, or once it holds `size` bytes. Returns 0 or the cause of failure. */
static int sniff_read(Sniff *sniff, size_t size) {
    while (sniff->bytes.length < size) {
        size_t left = size - sniff->bytes.length;
        size_t step = left < READ_STEP ? left : READ_STEP;
        void *room = buffer_reserve(&sniff->bytes, step);
        if (!room) {
            return ENOMEM;
        }
        size_t got;
        int error = descriptor_read(sniff->descriptor, room, step, &got, (Cancel){0});
        if (got == 0) {
            return error;
        }
        sniff->bytes.length += got;
    }
    return 0;
}

static void sniff_close(Sniff *sniff) {
    if (sniff->owns_descriptor) {
        descriptor_close(sniff->descriptor);
    }
    sniff->descriptor = -1;
}

/* Pictures of a kind that cannot be read count too, since the reel's error says what they are. */
static bool sniff_finds_pictures(Sniff *sniff, const char *path, bool is_regular) {
    sniff->owns_descriptor = strcmp(path, "-") != 0;
    sniff->descriptor = STANDARD_INPUT;
    if (sniff->owns_descriptor && file_open(path, 0, &sniff->descriptor) != 0) {
        return false;
    }
    sniff->error = sniff_read(sniff, FORMAT_SNIFF_BYTES);
    sniff->ended = !sniff->error && sniff->bytes.length < FORMAT_SNIFF_BYTES;
    Str head = buffer_str(&sniff->bytes);
    bool found = format_of_content(head) || image_is_unsupported(head);
    /* A stream that has ended is still open, so that a named pipe is not waited on again. */
    if (is_regular || (sniff->error && head.length == 0)) {
        sniff_close(sniff);
        sniff->bytes.length = 0;
    }
    return found;
}

/* What cannot be read counts as a scene, whose reader then says why. Free `sniff` whatever the result. */
static InputKind sniff_input(Sniff *sniff, const char *path, bool text_is_reel) {
    *sniff = (Sniff){.descriptor = -1};
    FileStatus status = {0};
    if (strcmp(path, "-") != 0 && file_status(path, &status) != 0) {
        return reel_is_pattern(path) && !path_names_scene(path) ? INPUT_REEL : INPUT_SCENE;
    }
    if (path_names_scene(path)) {
        return INPUT_SCENE;
    }
    /* An empty or damaged image is no scene either. */
    bool is_reel = status.kind == FILE_FOLDER ||
                   sniff_finds_pictures(sniff, path, status.kind == FILE_REGULAR) || text_is_reel ||
                   format_of_path(path);
    return is_reel ? INPUT_REEL : INPUT_SCENE;
}

/* Reads the stream to its end. Reports a failure under `name`. */
static bool sniff_read_rest(Sniff *sniff, const char *name, Diagnostics *diagnostics) {
    int error = sniff->ended || sniff->error ? sniff->error : sniff_read(sniff, LIMIT_FILE_BYTES + 1);
    if (error == ENOMEM) {
        return report_no_memory(diagnostics);
    }
    if (error) {
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot read `%s`: %s", name, error_text(error).text);
        return false;
    }
    if (sniff->bytes.length > LIMIT_FILE_BYTES) {
        report_file(diagnostics, SEVERITY_ERROR, NULL,
                    "cannot read `%s`: it is larger than the limit of %zu MiB", name, LIMIT_FILE_BYTES >> 20);
        return false;
    }
    return true;
}

static void sniff_free(Sniff *sniff) {
    sniff_close(sniff);
    buffer_free(&sniff->bytes);
}

static AnimInput *open_begin(AnimContext *context, const char *name) {
    context_begin(context);
    AnimInput *input = calloc(1, sizeof *input);
    if (input) {
        input->context = context;
        input->name = strdup(name);
        input->files = context_create_files(context);
    }
    if (!input || !input->name || !input->files) {
        anim_input_free(input);
        report_no_memory(context->diagnostics);
        return NULL;
    }
    return input;
}

static bool context_keep_files(AnimContext *context, const Files *files) {
    string_list_free(&context->files);
    for (size_t i = 0; i < files_count(files); i++) {
        if (!string_list_add(&context->files, files_path(files, i))) {
            return report_no_memory(context->diagnostics);
        }
    }
    return true;
}

static AnimStatus open_end(AnimInput **input, AnimStatus status) {
    AnimContext *context = (*input)->context;
    bool kept = context_keep_files(context, (*input)->files);
    if (files_ran_out((*input)->files)) {
        kept = report_no_memory(context->diagnostics);
    }
    if (status == ANIM_OK || context->cancelled) {
        status = context_end(context, status == ANIM_OK && kept);
    }
    if (status != ANIM_OK) {
        anim_input_free(*input);
        *input = NULL;
    }
    return status;
}

/* Text frames under a name that doesn't say so fail as a scene, with errors that would only puzzle. */
static void note_text_frames(const AnimInput *input, Str bytes) {
    if (memchr(bytes.data, '\f', bytes.length)) {
        diagnostic_hint(report_file(input->context->diagnostics, SEVERITY_NOTE, input->name,
                                    "this was read as a scene, but it has form feeds, as text frames do"),
                        "`--encoding utf-8` reads it as text frames");
    }
}

/* A file redirected to standard input is an input like any other, which no output may replace. */
static bool record_standard_input(AnimInput *input) {
    FileStatus status;
    return descriptor_status(STANDARD_INPUT, &status) != 0 || status.kind != FILE_REGULAR ||
           files_record(input->files, "/dev/stdin") || report_no_memory(input->context->diagnostics);
}

static AnimStatus open_scene_file(AnimInput *input, const char *path, Sniff *sniff) {
    Diagnostics *diagnostics = input->context->diagnostics;
    bool is_read = sniff->descriptor >= 0 || sniff->error
                       ? sniff_read_rest(sniff, input->name, diagnostics)
                       : files_read_input(input->files, path, LIMIT_FILE_BYTES, &sniff->bytes, diagnostics);
    if (!is_read) {
        return ANIM_FAILED;
    }
    Str bytes = buffer_str(&sniff->bytes);
    /* An empty scene is valid, but an empty pipe is more likely a reel whose maker failed. */
    if (bytes.length == 0 && !path_names_scene(path)) {
        report_file(diagnostics, SEVERITY_ERROR, input->name, "this input is empty");
        return ANIM_FAILED;
    }
    AnimStatus status = input_open_scene(input, strcmp(path, "-") == 0 ? NULL : path, bytes);
    if (!input->scene && !path_names_scene(path)) {
        note_text_frames(input, bytes);
    }
    return status;
}

static AnimStatus open_one(AnimInput *input, const char *path) {
    const Options *options = &input->context->options;
    Sniff sniff;
    AnimStatus status = ANIM_FAILED;
    InputKind kind = sniff_input(&sniff, path, options->separator || options->encoding.given);
    bool is_named_pipe = sniff.descriptor >= 0 && sniff.owns_descriptor;
    if (sniff.bytes.failed || (is_named_pipe && !files_record(input->files, path))) {
        report_no_memory(input->context->diagnostics);
    } else if (kind == INPUT_REEL) {
        status = input_open_reel(input, &path, 1, buffer_str(&sniff.bytes), sniff.descriptor);
    } else {
        status = open_scene_file(input, path, &sniff);
    }
    sniff_free(&sniff);
    return status;
}

static AnimStatus open_several(AnimInput *input, const char *const *paths, size_t count) {
    size_t scenes = 0;
    for (size_t i = 0; i < count; i++) {
        scenes += path_names_scene(paths[i]);
    }
    if (scenes == 0) {
        return input_open_reel(input, paths, count, (Str){0}, -1);
    }
    size_t extra = 1;
    while (!path_names_scene(paths[0]) && !path_names_scene(paths[extra])) {
        extra++;
    }
    diagnostic_hint(report_file(input->context->diagnostics, SEVERITY_ERROR, NULL,
                                "one scene is read at a time, but `%s` follows `%s`", paths[extra], paths[0]),
                    "%s", scenes > 1 ? "run the command once for each scene" : "put `-o` before each output");
    return ANIM_BAD_ARGUMENT;
}

AnimStatus anim_open_files(AnimContext *context, const char *const *paths, size_t count, AnimInput **input) {
    if (count == 0) {
        *input = NULL;
        string_list_free(&context->files);
        report_file(context->diagnostics, SEVERITY_ERROR, NULL, "no input is given");
        return ANIM_BAD_ARGUMENT;
    }
    *input = open_begin(context, strcmp(paths[0], "-") == 0 ? "<stdin>" : paths[0]);
    if (!*input) {
        return ANIM_FAILED;
    }
    for (size_t i = 0; i < count; i++) {
        if (strcmp(paths[i], "-") == 0 && !record_standard_input(*input)) {
            return open_end(input, ANIM_FAILED);
        }
    }
    return open_end(input, count == 1 ? open_one(*input, paths[0]) : open_several(*input, paths, count));
}

AnimStatus anim_open_file(AnimContext *context, const char *path, AnimInput **input) {
    return anim_open_files(context, &path, 1, input);
}

AnimStatus anim_open_memory(AnimContext *context, const char *name, const void *data, size_t size,
                            AnimInput **input) {
    *input = open_begin(context, name);
    if (!*input) {
        return ANIM_FAILED;
    }
    if (size > LIMIT_FILE_BYTES) {
        report_file(context->diagnostics, SEVERITY_ERROR, name, "the source is past the limit of %zu MiB",
                    LIMIT_FILE_BYTES >> 20);
        return open_end(input, ANIM_FAILED);
    }
    return open_end(input, input_open_scene(*input, NULL, (Str){data, size}));
}
