/* One request of the page that takes work, and the functions that answer each sort. */
#ifndef ANIM_CLI_SERVE_REQUEST_H
#define ANIM_CLI_SERVE_REQUEST_H

#include "cli/serve/reply.h"
#include "cli/serve/session.h"

/* A request names all that it depends on, so the server keeps nothing for any one page. Members that it
 * doesn't give are zero, or -1 for `node`. */
typedef struct {
    Sessions *sessions;
    SessionKey key;
    int64_t frame, node;
    uint64_t picture; /* that the page holds */
    double x, y;
    Buffer nodes;       /* of int64_t: each `node` given */
    StringList options; /* NAME=VALUE, for an export */
    Reply reply;
} Request;

/* Fills in a zeroed request but for `sessions`. Returns what is wrong with the query, or NULL. */
const char *request_parse(Request *request, const char *query);
void request_free(Request *request);

/* An opened session for the request's key. On failure it sends the result, and returns NULL. */
Session *request_borrow(Request *request);
/* Gives the session back, and sends the result with its diagnostics. */
void request_finish(Request *request, Session *session, AnimStatus status);
/* Sends a result with one error. */
void request_fail(Request *request, const char *message);

typedef void RequestHandler(Request *request);
RequestHandler answer_inputs, answer_watch, answer_frame, answer_find, answer_path, answer_ends,
    answer_export;

/* Adds the formats that can be exported to a result. */
void reply_add_formats(Reply *reply);
/* Whether an export may set this option. */
bool export_takes_option(const char *name);

#endif
