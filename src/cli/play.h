/* `animc play`. */
#ifndef ANIM_CLI_PLAY_H
#define ANIM_CLI_PLAY_H

#include "terminal.h"

AnimStatus play_run(const Command *command, Terminal *terminal);

#endif
