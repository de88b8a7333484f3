/* The verbs: a row for each, with its help and the function that does its work. */
#ifndef ANIM_CLI_VERBS_H
#define ANIM_CLI_VERBS_H

#include "cli/reporter.h"

typedef struct {
    const char *name;
    /* It may leave diagnostics in the reporter's context. */
    AnimStatus (*run)(const Command *command, Reporter *reporter);
    const char *usage, *summary;
    void (*print_details)(void); /* more help, in whole lines; may be NULL */
    const char *examples;
    /* It came after the first release, when its name could be that of an input to render. */
    bool yields_to_path;
} VerbInfo;

extern const VerbInfo verbs[VERB_COUNT];

AnimStatus run_render(const Command *command, Reporter *reporter);
AnimStatus run_play(const Command *command, Reporter *reporter);
AnimStatus run_serve(const Command *command, Reporter *reporter);
AnimStatus run_lsp(const Command *command, Reporter *reporter);

#endif
