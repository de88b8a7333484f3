/* Answers to the page.
 *
 * An answer that takes work is a stream of lines of JSON. While the work goes on, lines with a "stage" tell
 * how far it is. The line with "ok" gives the result and the diagnostics, and any bytes follow it. A line
 * that cannot be sent shows that the page has stopped listening, which is how work is cancelled. */
#ifndef ANIM_CLI_SERVE_REPLY_H
#define ANIM_CLI_SERVE_REPLY_H

#include "anim/anim.h"
#include "base/buffer.h"

struct mg_connection;

typedef struct {
    struct mg_connection *connection;
    Buffer members;     /* of the coming result, each after a comma */
    Buffer diagnostics; /* likewise its diagnostics, as the items of an array */
    double next_progress;
    bool is_dropped;
} Reply;

/* These two send a whole answer. A refusal also ends the connection. */
void reply_with_file(struct mg_connection *connection, const char *type, const char *data, size_t size);
void reply_with_refusal(struct mg_connection *connection, int status, const char *reason);

void reply_begin(Reply *reply, struct mg_connection *connection);
/* An AnimProgressFunction, whose `user` is the reply. */
bool reply_progress(void *user, const char *stage, int64_t done, int64_t total);
/* `json` is one value, which may end in a newline. */
void reply_add_json(Reply *reply, const char *key, const char *json);
/* Moves them out of the context. */
void reply_take_diagnostics(Reply *reply, AnimContext *context);
/* Sends what was added as one line. */
void reply_send_result(Reply *reply, bool ok);
void reply_send(Reply *reply, const void *data, size_t size);
void reply_end(Reply *reply);

/* Appends `text` in quotes. Bytes that are not UTF-8 are left for the browser to replace. */
void json_append_string(Buffer *out, const char *text);

#endif
