/* Batches: several scenes, or several values of a parameter, rendered by one command. */
#ifndef ANIM_CLI_BATCH_BATCH_H
#define ANIM_CLI_BATCH_BATCH_H

#include "cli/reporter.h"

/* Whether a render has `--each` or several scenes. */
bool command_is_batch(const Command *command);
AnimStatus run_batch(const Command *command, Reporter *reporter);

#endif
