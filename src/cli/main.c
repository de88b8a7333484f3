#include "cli/flags.h"
#include "cli/verbs.h"
#include "platform/file.h"
#include "platform/signals.h"

#include <errno.h>
#include <stdio.h>

enum {
    EXIT_OK,
    EXIT_FAILED,
    EXIT_USAGE
};

static AnimStatus run(const Command *command, AnimStatus parsed, Reporter *reporter) {
    if (!command->help && !command->version) {
        return parsed == ANIM_OK ? verb_run(command, reporter) : parsed;
    }
    /* Help is most wanted when the rest of the line is wrong. */
    anim_diagnostics_clear(reporter->context);
    if (command->help) {
        help_print(command);
    } else {
        printf("animc %s\n", anim_version());
    }
    return ANIM_OK;
}

int main(int argc, char **argv) {
    signals_ignore_write_faults();
    AnimContext *context = anim_context_create();
    if (!context) {
        fputs("error: out of memory\n", stderr);
        return EXIT_FAILED;
    }
    Command command;
    AnimStatus status = command_parse(&command, context, argc, argv);
    Reporter reporter;
    reporter_init(&reporter, context, &command);
    status = run(&command, status, &reporter);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == ANIM_OK) {
        command_error(context, NULL, "cannot write to standard output: %s", error_text(errno).text);
        status = ANIM_FAILED;
    }
    reporter_print_diagnostics(&reporter);
    command_free(&command);
    anim_context_free(context);
    return status == ANIM_OK ? EXIT_OK : status == ANIM_BAD_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}
