/* Opened inputs, kept between requests. A request borrows one that is idle, or else opens its own, so no
 * request ever waits for another. */
#ifndef ANIM_CLI_SERVE_SESSION_H
#define ANIM_CLI_SERVE_SESSION_H

#include "cli/watch.h"
#include "platform/thread.h"

#define MAX_IDLE_SESSIONS 6

/* What to open. */
typedef struct {
    size_t input;       /* among the command's operands */
    StringList defines; /* NAME=VALUE */
    uint64_t revision;  /* of the files, as Watch.opened */
    /* Work that runs through all frames keeps clear of the session that draws, which would lose its place. */
    bool is_background;
} SessionKey;

typedef struct {
    SessionKey key;
    AnimContext *context;
    AnimInput *input;   /* NULL until it is opened */
    StringList defines; /* those of the key that are in force */
    /* The last picture sent, so that the next can leave out what is the same. */
    uint8_t *sent, *drawn;
    uint64_t picture; /* names `sent`; 0 for none */
} Session;

typedef struct {
    const Command *command;
    Mutex lock;
    Session *idle[MAX_IDLE_SESSIONS]; /* the latest used is last */
    size_t idle_count;
} Sessions;

/* Has the command's flags, and is not opened yet. NULL without memory. */
Session *session_create(const Command *command, const SessionKey *key);
/* Accepts NULL. */
void session_free(Session *session);
/* Opens the input, through `watch` unless that is NULL. A define that names no `param` of it is left out: it
 * may be meant for another input, or for a `param` that has just been deleted. */
AnimStatus session_open(Session *session, const Command *command, Watch *watch);

/* NULL if none with that key is idle. */
Session *sessions_borrow(Sessions *sessions, const SessionKey *key);
/* Takes over an opened session, and frees the one that has been idle longest if there are too many. */
void sessions_keep(Sessions *sessions, Session *session);

#endif
