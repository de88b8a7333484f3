/* `animc fmt` */
#ifndef ANIM_CLI_FMT_H
#define ANIM_CLI_FMT_H

#include "terminal.h"

AnimStatus fmt_run(const Command *command, Terminal *terminal);

#endif
