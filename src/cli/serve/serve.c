/* `animc serve`: checks the command line, starts the server, and says where the page is. */
#include "cli/serve/server.h"
#include "cli/verbs.h"
#include "platform/file.h"
#include "platform/process.h"
#include "platform/signals.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A mistake within a file is for the page to show, but a missing file is more likely a slip in the command.
 */
static AnimStatus check_inputs_exist(const Command *command, AnimContext *context) {
    AnimStatus status = ANIM_OK;
    for (size_t i = 0; i < command->operands.count; i++) {
        const char *path = command->operands.items[i];
        FileStatus file;
        int error = file_status(path, &file);
        if (error && !strchr(path, '%')) {
            command_error(context, NULL, "cannot read `%s`: %s", path, error_text(error).text);
            status = ANIM_FAILED;
        }
    }
    return status;
}

static void string_list_strike(StringList *list, const StringList *struck) {
    for (size_t i = 0; i < struck->count; i++) {
        for (size_t j = list->count; j-- > 0;) {
            if (strcmp(list->items[j], struck->items[i]) == 0) {
                list->items[j] = list->items[--list->count];
            }
        }
    }
}

/* Opens an input with just this define, so that the library says what is wrong with the flags. */
static AnimStatus report_unsuited(const Command *command, const char *path, const char *define,
                                  AnimContext *context) {
    for (size_t i = 0; define && i < command->options.defines.count; i++) {
        const char *other = command->options.defines.items[i];
        char *name = strcmp(other, define) != 0 ? strndup(other, strcspn(other, "=")) : NULL;
        if (name) {
            anim_set_param(context, name, NULL);
        }
        free(name);
    }
    AnimInput *input;
    AnimStatus status = anim_open_file(context, path, &input);
    anim_input_free(input);
    return status == ANIM_OK ? ANIM_OK : ANIM_BAD_ARGUMENT;
}

/* The flags must suit at least one input, and so must each `-D`. An input with errors might take any. */
static AnimStatus check_flags(const Command *command, AnimContext *context) {
    const StringList *defines = &command->options.defines;
    StringList untaken = {calloc(defines->count + 1, sizeof *untaken.items), defines->count};
    if (!untaken.items) {
        command_error(context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    for (size_t i = 0; i < defines->count; i++) {
        untaken.items[i] = defines->items[i];
    }
    bool suits = command->library_flag_count == 0;
    size_t culprit = 0; /* the input to ask what is wrong */
    for (size_t i = 0; i < command->operands.count && (!suits || untaken.count > 0); i++) {
        Session *session = session_create(command, &(SessionKey){i, .defines = *defines});
        AnimStatus status = session ? session_open(session, command, NULL) : ANIM_FAILED;
        if (status == ANIM_BAD_ARGUMENT) {
            culprit = i;
        } else {
            suits = true;
            string_list_strike(&untaken, status == ANIM_OK ? &session->defines : defines);
        }
        session_free(session);
    }
    AnimStatus status = suits && untaken.count == 0
                            ? ANIM_OK
                            : report_unsuited(command, command->operands.items[culprit],
                                              untaken.count > 0 ? untaken.items[0] : NULL, context);
    free(untaken.items);
    return status;
}

/* Some browsers return only when they are closed, so this may take as long as the server runs. */
static void open_browser(const char *address, AnimContext *context) {
#ifdef __APPLE__
    const char *program = "open";
#else
    const char *program = "xdg-open";
#endif
    ProcessEnd end;
    int error = process_run((const char *[]){program, address, NULL}, &end);
    if (error || end.status != 0) {
        char message[256];
        snprintf(message, sizeof message, "cannot start a browser with `%s`: %s", program,
                 error ? error_text(error).text : "it failed");
        anim_report(context, ANIM_WARNING, message, "open the address yourself");
    }
}

AnimStatus run_serve(const Command *command, Reporter *reporter) {
    static Server server;
    AnimContext *context = reporter->context;
    if (!watch_accepts(&command->operands, "animc serve", context)) {
        return ANIM_BAD_ARGUMENT;
    }
    AnimStatus status = check_inputs_exist(command, context);
    status = status == ANIM_OK ? check_flags(command, context) : status;
    if (status != ANIM_OK || !server_start(&server, command, context)) {
        return status == ANIM_OK ? ANIM_FAILED : status;
    }
    /* Without the address nobody can ask anything, so it is safe to leave with the server running. */
    if (puts(server.address) < 0 || fflush(stdout) != 0) {
        command_error(context, NULL, "cannot write to standard output: %s", error_text(errno).text);
        return ANIM_FAILED;
    }
    anim_report(context, ANIM_NOTE, "open that address in a browser; Ctrl-C stops", NULL);
    reporter_flush_diagnostics(reporter);
    if (command->options.open) {
        open_browser(server.address, context);
        reporter_flush_diagnostics(reporter);
    }
    /* There is nothing to clean up, so a signal simply ends the process. */
    for (;;) {
        signals_wait(-1, INFINITY);
    }
}
