/* Notices when the files that an input read have changed. */
#ifndef ANIM_CLI_WATCH_H
#define ANIM_CLI_WATCH_H

#include "cli/reporter.h"

#define WATCHING_NOTE "watching for changes; Ctrl-C stops"

typedef struct WatchedFile WatchedFile;

/* Set the first three, and zero the rest. The pointers are borrowed. Times are those of seconds_now. */
typedef struct {
    const StringList *inputs;
    Reporter *reporter;
    bool is_eager;      /* someone is waiting to see each change, so look more often */
    WatchedFile *files; /* sorted by path */
    size_t count;
    uint64_t opened;   /* a hash of what the latest open read */
    double next_poll;  /* when watch_poll is next worth calling */
    bool is_settling;  /* a change was seen, and more of it may follow */
    double first_seen; /* that change */
    double last_seen;
    uint64_t seen; /* a hash of the files at `last_seen` */
    bool failed;   /* memory ran out, which was reported */
} Watch;

/* Reports an input that can be read only once. `asker` is the flag or the verb that would follow it. */
bool watch_accepts(const StringList *inputs, const char *asker, AnimContext *context);
/* Opens the inputs, and from then on follows what that read. The context's earlier diagnostics are dropped.
 * `*is_new` is false when it read just what the previous call did: all that changed was something else in a
 * folder, such as an output. */
AnimStatus watch_open(Watch *watch, AnimInput **input, bool *is_new);
/* True once a change has come and settled. */
bool watch_poll(Watch *watch);
void watch_free(Watch *watch);

#endif
