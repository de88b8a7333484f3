/* How long work learns that its caller wants it to stop. */
#ifndef ANIM_PLATFORM_CANCEL_H
#define ANIM_PLATFORM_CANCEL_H

#include <stdbool.h>

/* Zeroed, it never cancels. Work that is cancelled fails without a report; a system call gives ECANCELED. */
typedef struct {
    bool (*keep_going)(void *context);
    void *context;
} Cancel;

static inline bool cancel_requested(Cancel cancel) {
    return cancel.keep_going && !cancel.keep_going(cancel.context);
}

#endif
