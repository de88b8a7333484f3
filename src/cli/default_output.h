/* The output of a command without `-o`. */
#ifndef ANIM_CLI_DEFAULT_OUTPUT_H
#define ANIM_CLI_DEFAULT_OUTPUT_H

#include "command.h"

/* NAME.gif, or NAME.`format`, in the current folder. On the heap; NULL without memory. */
char *default_output(const Words *inputs, const char *format);
/* `name` as an output that is no pattern. The caller frees it; NULL without memory. */
char *output_escape(const char *name);

#endif
