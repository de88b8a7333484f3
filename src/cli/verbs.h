/* The work of each verb. They leave diagnostics in the terminal's context. */
#ifndef ANIM_CLI_VERBS_H
#define ANIM_CLI_VERBS_H

#include "terminal.h"

AnimStatus verb_run(const Command *command, Terminal *terminal);

#endif
