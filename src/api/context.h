/* What an AnimContext holds, and how each call of the library begins and ends. */
#ifndef ANIM_API_CONTEXT_H
#define ANIM_API_CONTEXT_H

#include "api/batch.h"
#include "api/options.h"
#include "check/check.h"
#include "platform/cancel.h"
#include "platform/thread.h"

#include <stdatomic.h>

typedef struct {
    const char *stage;
    int64_t done, total;
} Progress;

struct AnimContext {
    Diagnostics *diagnostics;
    Options options;
    Define *defines; /* their strings are on the heap too */
    size_t define_count;
    StringList traced;
    StringList files; /* of the latest input opened */
    AnimProgressFunction *progress;
    void *progress_user;
    AnimReadFunction *reader;
    void *reader_user;
    Buffer text; /* the latest string returned to the caller */
    /* These two are for a job of a batch; see context_join_batch. */
    bool shares_defines;
    const atomic_int *thread_share;

    /* Of the call under way. */
    size_t earlier_warnings;
    Thread caller;
    Progress latest;
    atomic_bool cancelled;
};

/* Files that are read through the host's function, if it has set one. NULL without memory. */
Files *context_create_files(const AnimContext *context);

void context_begin(AnimContext *context);
/* Whether "strict" is set and this call has given a warning. Any thread. */
bool context_fails_strict(const AnimContext *context);
/* The status of a call whose work did or didn't succeed, allowing for "strict" and cancellation. */
AnimStatus context_end(AnimContext *context, bool succeeded);
/* Has the type of PumpSettings.progress. */
bool context_progress(void *opaque, const char *stage, int64_t done, int64_t total);
/* For long work within one frame, on any thread: false once the call is cancelled. */
bool context_keeps_going(void *opaque);

static inline Cancel context_cancel(AnimContext *context) {
    return (Cancel){context_keeps_going, context};
}

#endif
