/* `--help`. The scripts in packaging/ read its layout to make the man page and the completions. */
#ifndef ANIM_CLI_HELP_H
#define ANIM_CLI_HELP_H

#include "cli/command.h"

/* Prints the verb's help if one was given, else the whole command's. False without memory. */
bool help_print(const Command *command);
/* Appends what completes the option and whether it repeats, as in " [folder] [repeatable]"; often nothing. */
void help_append_tags(const Option *option, Buffer *out);

#endif
