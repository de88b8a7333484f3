/* Signals that would otherwise end the process halfway through an output. */
#ifndef ANIM_CLI_SIGNALS_H
#define ANIM_CLI_SIGNALS_H

#include <stdbool.h>

/* A closed pipe and a file size limit become write errors. */
void signals_ignore_write_faults(void);
/* From here on SIGINT, SIGTERM and SIGHUP are only noted, so that temporary files can be removed. */
void signals_defer(void);
bool signals_pending(void);
/* Ends that, and dies of the signal if one came. */
void signals_resume(void);

#endif
