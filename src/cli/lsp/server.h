/* A language server with no streams of its own: bytes go in, and gather in `out`. */
#ifndef ANIM_CLI_LSP_SERVER_H
#define ANIM_CLI_LSP_SERVER_H

#include "anim/anim.h"
#include "api/option_table.h"
#include "base/json.h"

/* docs/editors.md states these. */
#define LSP_HEADER_BYTES 8192
#define LSP_MESSAGE_BYTES ((size_t)64 << 20)
#define LSP_OPEN_FILES 1000
#define LSP_WORKSPACE_FILES 10000

/* The protocol's codes. */
enum {
    LSP_PARSE_ERROR = -32700,
    LSP_INVALID_REQUEST = -32600,
    LSP_METHOD_NOT_FOUND = -32601,
    LSP_INVALID_PARAMS = -32602,
    LSP_INTERNAL_ERROR = -32603,
    LSP_NOT_INITIALIZED = -32002,
    LSP_REQUEST_FAILED = -32803
};

typedef struct {
    char *uri;             /* as the editor spells it */
    char *path, *resolved; /* the latter with links followed, as the library asks for it */
    Buffer text;
    double version;
} OpenFile;

typedef enum {
    SERVER_NEW,
    SERVER_RUNNING,
    SERVER_SHUT_DOWN
} ServerPhase;

/* Set `context` and `uses_disk`, and zero the rest. It must stay where it is. */
typedef struct {
    AnimContext *context;
    bool uses_disk; /* without it there are only the open files */
    Buffer out;
    bool has_exited;
    const char *failure; /* why it cannot go on, or NULL */

    Buffer in;
    size_t skipping; /* bytes left of a message past the limit */

    ServerPhase phase;
    bool may_register_watchers;
    StringList folders; /* of the workspace */
    OpenFile files[LSP_OPEN_FILES];
    size_t file_count;
    AnimAnalysis *analysis; /* of the open files; NULL after a change */
    bool owes_diagnostics;
    StringList published; /* the paths that show diagnostics now */

    /* Of the message under way. */
    Arena arena;
    const Json *id; /* NULL for a notification */
    Buffer body;
} LspServer;

/* framing.c */

void server_receive(LspServer *server, Str bytes);
/* Sends `body`, and empties it. */
void server_send(LspServer *server);

/* server.c */

/* A NUL follows the text. */
void server_handle(LspServer *server, Str message);
void server_free(LspServer *server);
/* Starts the answer to the present request in `body`. The caller appends the result and a `}`. */
void reply_begin_result(LspServer *server);
void reply_with(LspServer *server, const char *json);
/* A notification has no answer, so its error is shown as a message. */
void reply_error(LspServer *server, int code, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* The library's first diagnostic is the message. */
void reply_with_failure(LspServer *server);

/* NULL unless the member is there, with that type. `object` may be NULL. */
const Json *member_of(const Json *object, const char *key, JsonType type);
const char *string_of(const Json *object, const char *key);

/* files.c */

typedef void Handler(LspServer *server, const Json *params);
Handler on_open, on_change, on_close, on_disk_change, on_folders_change;

/* In the message's arena. NULL unless it is a `file:` URI of this machine. */
const char *path_of_uri(LspServer *server, const char *uri);
/* NULL if it is not open. */
OpenFile *open_file_at(LspServer *server, const char *path);
void open_file_free(OpenFile *file);
void folder_add(LspServer *server, const char *uri);
AnimReadFunction read_open_file;
/* The open files, but for copies of the standard library. */
bool list_open_files(LspServer *server, StringList *paths);
/* Adds the .anim files of the workspace, and those beside `path`. False after an error reply. */
bool list_workspace(LspServer *server, const char *path, StringList *paths);
bool is_library_copy(const LspServer *server, const char *path);

/* requests.c */

/* `question` is anim_ask's. */
void on_question(LspServer *server, const char *question, const Json *params);
Handler on_formatting, on_color_presentation;
/* For when no more input is waiting, so that a burst of typing is checked once. */
void server_publish_diagnostics(LspServer *server);

#endif
