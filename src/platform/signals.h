/* Signals that would otherwise end the command halfway through its work, and waiting that they cut short.
 * Handlers belong to the whole process, so the library never calls this. */
#ifndef ANIM_PLATFORM_SIGNALS_H
#define ANIM_PLATFORM_SIGNALS_H

#include <stdbool.h>

/* A closed pipe and a file size limit become write errors. */
void signals_ignore_write_faults(void);
/* From here on SIGINT, SIGQUIT, SIGTERM and SIGHUP are only noted, so that there is time to clean up. */
void signals_defer(void);
bool signals_pending(void);
/* Ends that, and dies of the signal if one came. */
void signals_resume(void);

enum {
    SIGNAL_RESIZE = 1,
    SIGNAL_SUSPEND = 2, /* asked for; signals_suspend does it */
    SIGNAL_CONTINUE = 4
};

/* While on, those three are noted as events. */
void signals_follow_window(bool on);
/* Those since the last call. */
unsigned signals_take_events(void);
/* Stops as Ctrl-Z would have, and returns when continued. */
void signals_suspend(void);

/* A steady clock. */
double seconds_now(void);
/* Sleeps until that time, which may be INFINITY, or until a signal is noted, or until `descriptor` (-1 for
 * none) can be read. True for the last. */
bool signals_wait(int descriptor, double until);
/* False for a descriptor whose number is too high for signals_wait. */
bool signals_can_wait_for(int descriptor);

#endif
