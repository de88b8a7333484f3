/* `animc new` */
#ifndef ANIM_CLI_NEW_H
#define ANIM_CLI_NEW_H

#include "terminal.h"

AnimStatus new_run(const Command *command, Terminal *terminal);

#endif
