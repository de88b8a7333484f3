/* What an input is called in the name of its output. */
#ifndef ANIM_CLI_INPUT_NAME_H
#define ANIM_CLI_INPUT_NAME_H

#include "api/option_table.h"

#include <limits.h>

/* For the paths of one scene or reel: `scenes/intro.anim` gives `intro`, and `walk_%03d.png` gives `walk`. */
void input_name(const StringList *inputs, char name[PATH_MAX]);

#endif
