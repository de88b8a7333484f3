/* The work of each verb. They leave diagnostics in the reporter's context. */
#ifndef ANIM_CLI_VERBS_H
#define ANIM_CLI_VERBS_H

#include "cli/reporter.h"

AnimStatus verb_run(const Command *command, Reporter *reporter);
AnimStatus run_render(const Command *command, Reporter *reporter);
AnimStatus run_play(const Command *command, Reporter *reporter);

#endif
