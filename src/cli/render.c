/* `animc render`: names the default output, and writes the outputs once or after each change. */
#include "cli/batch/batch.h"
#include "cli/input_name.h"
#include "cli/verbs.h"
#include "cli/watch.h"
#include "codec/format.h"
#include "platform/file.h"
#include "platform/signals.h"
#include "platform/terminal.h"

#include <stdlib.h>

/* ---- The output of a command without `-o` ---- */

/* `name` as an output that is no pattern. On the heap; NULL without memory. */
static char *output_escape(const char *name) {
    char *escaped = malloc(2 * strlen(name) + 1), *out = escaped;
    if (!escaped) {
        return NULL;
    }
    for (; *name; name++) {
        if (*name == '%' && (name[1] == '%' || str_number_mark_length(name) > 0)) {
            *out++ = '%';
        }
        *out++ = *name;
    }
    *out = '\0';
    return escaped;
}

/* NAME.gif, or NAME.`format`, in the current folder. On the heap; NULL without memory. */
static char *default_output(const StringList *inputs, const char *format) {
    char name[PATH_MAX];
    input_name(inputs, name);
    const char *extension = format ? format : "gif";
    size_t size = strlen(name) + strlen(extension) + 2;
    char *output = malloc(size);
    if (output) {
        snprintf(output, size, "%s.%s", name, extension);
    }
    return output;
}

/* ---- Rendering ---- */

static bool is_terminal(const char *path) {
    return strcmp(path, "-") == 0 ? stream_is_terminal(stdout) : path_is_terminal(path);
}

/* Terminals have no extension, so only `--format` can ask for an image there. */
static bool check_terminal_outputs(const Command *command, Reporter *reporter) {
    const Format *format = command->format ? format_named(str_from(command->format)) : NULL;
    for (size_t i = 0; i < command->options.outputs.count; i++) {
        if (!is_terminal(command->options.outputs.items[i])) {
            continue;
        }
        if (format && !format->is_text) {
            command_error(reporter->context, "redirect it to a file or a pipe, or use `--format ans`",
                          "`%s` output is binary, and would garble the terminal", command->format);
            return false;
        }
        reporter->wants_bar = false;
    }
    return true;
}

static AnimStatus export_outputs(AnimInput *input, const StringList *outputs, Reporter *reporter) {
    /* Standard output leaves nothing to clean up. */
    if (outputs->count > 1 || strcmp(outputs->items[0], "-") != 0) {
        signals_defer();
    }
    AnimStatus status = anim_export(input, outputs->items, outputs->count);
    reporter_erase_bar(reporter);
    signals_resume();
    reporter_print_diagnostics(reporter);
    for (size_t i = 0; status == ANIM_OK && i < outputs->count; i++) {
        reporter_print_output(reporter, input, i, outputs->items[i]);
    }
    return status;
}

static bool is_among_files(const char *path, const StringList *paths) {
    FileStatus wanted, other;
    if (file_status(path, &wanted) != 0) {
        return false;
    }
    for (size_t i = 0; i < paths->count; i++) {
        if (file_status(paths->items[i], &other) == 0 && other.identity.device == wanted.identity.device &&
            other.identity.inode == wanted.identity.inode) {
            return true;
        }
    }
    return false;
}

static AnimStatus export_default(AnimInput *input, const Command *command, Reporter *reporter) {
    char *path = default_output(&command->operands, command->format);
    char *escaped = path ? output_escape(path) : NULL;
    if (!escaped) {
        free(path);
        command_error(reporter->context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    const char *paths[] = {escaped};
    AnimStatus status = ANIM_BAD_ARGUMENT;
    if (is_among_files(path, &command->operands)) {
        command_error(reporter->context, "name another with `-o`",
                      "the default output, `%s`, is the input itself", path);
    } else {
        status = export_outputs(input, &(StringList){paths, 1}, reporter);
    }
    free(escaped);
    free(path);
    return status;
}

static AnimStatus export_input(AnimInput *input, const Command *command, Reporter *reporter) {
    return command->options.outputs.count > 0 ? export_outputs(input, &command->options.outputs, reporter)
                                              : export_default(input, command, reporter);
}

static AnimStatus render_if_changed(Watch *watch, const Command *command, bool *is_new) {
    AnimInput *input;
    AnimStatus status = watch_open(watch, &input, is_new);
    if (*is_new) {
        reporter_print_diagnostics(watch->reporter);
    }
    if (*is_new && status == ANIM_OK) {
        status = export_input(input, command, watch->reporter);
        reporter_print_diagnostics(watch->reporter);
    }
    anim_input_free(input);
    return status;
}

/* Renders now and after each change. Returns only if the command line is wrong or memory ran out. */
static AnimStatus render_watching(const Command *command, Reporter *reporter) {
    if (!watch_accepts(&command->operands, "--watch", reporter->context)) {
        return ANIM_BAD_ARGUMENT;
    }
    Watch watch = {.inputs = &command->operands, .reporter = reporter};
    bool is_new;
    /* Later on, a flag that no longer suits the input is for the next edit to put right. */
    bool is_wrong = render_if_changed(&watch, command, &is_new) == ANIM_BAD_ARGUMENT;
    while (!is_wrong && !watch.failed) {
        reporter_drop_diagnostics(reporter);
        if (is_new) {
            anim_report(reporter->context, ANIM_NOTE, WATCHING_NOTE, NULL);
        }
        reporter_flush_diagnostics(reporter);
        while (!watch_poll(&watch)) {
            signals_wait(-1, watch.next_poll);
        }
        reporter_delay_bar(reporter);
        render_if_changed(&watch, command, &is_new);
    }
    watch_free(&watch);
    return is_wrong ? ANIM_BAD_ARGUMENT : ANIM_FAILED;
}

/* As when a wildcard finds only one scene. It is no warning, since `--strict` would then fail. */
static void note_literal_braces(const Command *command, AnimContext *context) {
    for (size_t i = 0; i < command->options.outputs.count; i++) {
        const char *brace = strchr(command->options.outputs.items[i], '{');
        if (brace && strchr(brace, '}')) {
            anim_report(context, ANIM_NOTE,
                        "the braces stay as they are in the output's name, since this is no batch",
                        "a batch has several .anim files, or `--each`; several other files are the frames of "
                        "one reel");
            return;
        }
    }
}

AnimStatus run_render(const Command *command, Reporter *reporter) {
    if (command_is_batch(command)) {
        return run_batch(command, reporter);
    }
    note_literal_braces(command, reporter->context);
    if (!check_terminal_outputs(command, reporter)) {
        return ANIM_BAD_ARGUMENT;
    }
    if (command->options.watch) {
        return render_watching(command, reporter);
    }
    AnimInput *input;
    AnimStatus status =
        anim_open_files(reporter->context, command->operands.items, command->operands.count, &input);
    reporter_print_diagnostics(reporter);
    if (status == ANIM_OK) {
        status = export_input(input, command, reporter);
    }
    anim_input_free(input);
    return status;
}
