#include "fmt.h"

#include "signals.h"

#include <stdio.h>
#include <string.h>

static AnimStatus fmt_file(const char *path, bool only_check, Terminal *terminal) {
    /* Only a rewrite has a temporary file to remove; waiting for standard input must stay interruptible. */
    bool in_place = !only_check && strcmp(path, "-") != 0;
    if (in_place) {
        signals_defer();
    }
    bool differs;
    AnimStatus status = anim_format_file(terminal->context, path, !only_check, &differs);
    signals_resume();
    terminal_flush_diagnostics(terminal);
    if (differs && only_check) {
        puts(anim_printable(terminal->context, path));
        return ANIM_FAILED;
    }
    if (differs && in_place && status == ANIM_OK && terminal->chatty) {
        fprintf(stderr, "%s  formatted\n", anim_printable(terminal->context, path));
    }
    return status;
}

AnimStatus fmt_run(const Command *command, Terminal *terminal) {
    AnimStatus worst = ANIM_OK;
    for (size_t i = 0; i < command->operands.count; i++) {
        AnimStatus status = fmt_file(command->operands.items[i], command->only_check, terminal);
        worst = status > worst ? status : worst;
    }
    return worst;
}
