#include "verbs.h"

#include "default_output.h"
#include "fmt.h"
#include "new.h"
#include "play.h"
#include "signals.h"
#include "watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_terminal(const char *path) {
    struct stat output;
    struct stat named;
    if (strcmp(path, "/dev/tty") == 0) {
        return true;
    }
    return isatty(STDOUT_FILENO) &&
           (strcmp(path, "-") == 0 || (fstat(STDOUT_FILENO, &output) == 0 && stat(path, &named) == 0 &&
                                       S_ISCHR(named.st_mode) && named.st_rdev == output.st_rdev));
}

/* Terminals have no extension, so only `--format` can ask for an image there. */
static bool check_terminal_outputs(const Command *command, Terminal *terminal) {
    const char *format = command->format;
    bool binary = format && strcasecmp(format, "txt") != 0 && strcasecmp(format, "ans") != 0;
    for (size_t i = 0; i < command->outputs.count; i++) {
        if (!is_terminal(command->outputs.items[i])) {
            continue;
        }
        if (binary) {
            command_error(terminal->context, "redirect it to a file or a pipe, or use `--format ans`",
                          "`%s` output is binary, and would garble the terminal", format);
            return false;
        }
        terminal->wants_bar = false;
    }
    return true;
}

static AnimStatus export_outputs(AnimInput *input, const Words *outputs, Terminal *terminal) {
    /* Standard output leaves nothing to clean up. */
    if (outputs->count > 1 || strcmp(outputs->items[0], "-") != 0) {
        signals_defer();
    }
    AnimStatus status = anim_export(input, outputs->items, outputs->count);
    terminal_erase_bar(terminal);
    signals_resume();
    terminal_print_diagnostics(terminal);
    for (size_t i = 0; status == ANIM_OK && i < outputs->count; i++) {
        terminal_print_output(terminal, input, i, outputs->items[i]);
    }
    return status;
}

static bool is_among_files(const char *path, const Words *paths) {
    struct stat wanted;
    struct stat other;
    if (stat(path, &wanted) != 0) {
        return false;
    }
    for (size_t i = 0; i < paths->count; i++) {
        if (stat(paths->items[i], &other) == 0 && other.st_dev == wanted.st_dev &&
            other.st_ino == wanted.st_ino) {
            return true;
        }
    }
    return false;
}

static AnimStatus export_default(AnimInput *input, const Command *command, Terminal *terminal) {
    char *path = default_output(&command->operands, command->format);
    char *escaped = path ? output_escape(path) : NULL;
    if (!escaped) {
        free(path);
        command_error(terminal->context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    const char *paths[] = {escaped};
    AnimStatus status = ANIM_BAD_ARGUMENT;
    if (is_among_files(path, &command->operands)) {
        command_error(terminal->context, "name another with `-o`",
                      "the default output, `%s`, is the input itself", path);
    } else {
        status = export_outputs(input, &(Words){paths, 1}, terminal);
    }
    free(escaped);
    free(path);
    return status;
}

static AnimStatus export_input(AnimInput *input, const Command *command, Terminal *terminal) {
    return command->outputs.count > 0 ? export_outputs(input, &command->outputs, terminal)
                                      : export_default(input, command, terminal);
}

static AnimStatus run_render(const Command *command, Terminal *terminal) {
    if (!check_terminal_outputs(command, terminal)) {
        return ANIM_BAD_ARGUMENT;
    }
    if (command->watch) {
        return watch_run(command, terminal, export_input);
    }
    AnimInput *input;
    AnimStatus status =
        anim_open_files(terminal->context, command->operands.items, command->operands.count, &input);
    terminal_print_diagnostics(terminal);
    if (status == ANIM_OK) {
        status = export_input(input, command, terminal);
    }
    anim_input_free(input);
    return status;
}

static AnimStatus check_file(const char *path, Terminal *terminal) {
    AnimInput *input;
    AnimStatus status = anim_open_file(terminal->context, path, &input);
    if (status == ANIM_OK) {
        status = anim_check(input);
    }
    terminal_flush_diagnostics(terminal);
    if (status == ANIM_OK) {
        terminal_print_checked(terminal, input, path);
    }
    anim_input_free(input);
    return status;
}

static AnimStatus run_check(const Command *command, Terminal *terminal) {
    AnimStatus worst = ANIM_OK;
    for (size_t i = 0; i < command->operands.count; i++) {
        AnimStatus status = check_file(command->operands.items[i], terminal);
        worst = status > worst ? status : worst;
    }
    return worst;
}

static bool write_stream(void *stream, const char *data, size_t size) {
    return fwrite(data, 1, size, stream) == size;
}

static AnimStatus run_trace(const Command *command, Terminal *terminal) {
    AnimStatus status = ANIM_OK;
    for (size_t i = 1; status == ANIM_OK && i < command->operands.count; i++) {
        status = anim_add_probe(terminal->context, command->operands.items[i]);
    }
    AnimInput *input = NULL;
    if (status == ANIM_OK) {
        status = anim_open_file(terminal->context, command->operands.items[0], &input);
    }
    terminal_print_diagnostics(terminal);
    if (status == ANIM_OK) {
        terminal->wants_bar = false; /* the rows may well end up on the same terminal */
        status = anim_trace(input, write_stream, stdout);
    }
    anim_input_free(input);
    return status;
}

static AnimStatus run_info(const Command *command, Terminal *terminal) {
    AnimInput *input;
    AnimStatus status =
        anim_open_files(terminal->context, command->operands.items, command->operands.count, &input);
    terminal_print_diagnostics(terminal);
    if (status != ANIM_OK) {
        return status;
    }
    const char *text = anim_describe(input, command->json_result);
    if (text) {
        fputs(text, stdout);
    }
    anim_input_free(input);
    return text ? ANIM_OK : ANIM_FAILED;
}

AnimStatus verb_run(const Command *command, Terminal *terminal) {
    static AnimStatus (*const runners[VERB_COUNT])(const Command *, Terminal *) = {
        [VERB_RENDER] = run_render, [VERB_CHECK] = run_check, [VERB_TRACE] = run_trace,
        [VERB_INFO] = run_info,     [VERB_PLAY] = play_run,   [VERB_FMT] = fmt_run,
        [VERB_NEW] = new_run,
    };
    return runners[command->verb](command, terminal);
}
