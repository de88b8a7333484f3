/* animc: parses the command line, runs its verb, and turns the result into an exit status. */
#include "cli/help.h"
#include "cli/verbs.h"
#include "platform/file.h"
#include "platform/memory.h"
#include "platform/signals.h"

#include <errno.h>
#include <stdio.h>

enum {
    EXIT_OK,
    EXIT_FAILED,
    EXIT_USAGE
};

static AnimStatus run(const Command *command, AnimStatus parsed, Reporter *reporter) {
    if (!command->options.help && !command->options.version) {
        return parsed == ANIM_OK ? verbs[command->verb].run(command, reporter) : parsed;
    }
    /* Help is most wanted when the rest of the line is wrong. */
    anim_diagnostics_clear(reporter->context);
    if (!command->options.help) {
        printf("animc %s\n", anim_version());
    } else if (!help_print(command)) {
        command_error(reporter->context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    return ANIM_OK;
}

int main(int argc, char **argv) {
    memory_tune_allocator();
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
