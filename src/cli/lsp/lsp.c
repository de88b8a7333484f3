/* `animc lsp`: runs the server on standard input and output. */
#include "cli/lsp/server.h"
#include "cli/verbs.h"
#include "platform/file.h"

#include <errno.h>
#include <stdlib.h>

#define READ_STEP ((size_t)64 << 10)

/* Lets a read wait one spell for input, which is a tenth of a second. */
static bool is_first_wait(void *context) {
    int *waits = context;
    return (*waits)++ == 0;
}

/* Returns 0 or the cause of failure. */
static int serve_streams(LspServer *server) {
    static char bytes[READ_STEP];
    while (!server->has_exited && !server->failure) {
        size_t count;
        int waits = 0;
        int error = descriptor_read(STANDARD_INPUT, bytes, sizeof bytes, &count,
                                    server->owes_diagnostics ? (Cancel){is_first_wait, &waits} : (Cancel){0});
        if (error == ECANCELED) {
            server_publish_diagnostics(server);
            arena_reset(&server->arena);
        } else if (count == 0) {
            bool is_cut = server->in.length > 0 || server->skipping > 0;
            server->failure = is_cut ? "the input ends within a message" : NULL;
            return error;
        } else {
            server_receive(server, (Str){bytes, count});
        }
        error = descriptor_write(STANDARD_OUTPUT, server->out.data, server->out.length, (Cancel){0});
        buffer_clear(&server->out);
        if (error) {
            return error;
        }
    }
    return 0;
}

AnimStatus run_lsp(const Command *command, Reporter *reporter) {
    (void)command;
    AnimContext *context = reporter->context;
    LspServer *server = calloc(1, sizeof *server);
    if (!server) {
        command_error(context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    server->context = context;
    server->uses_disk = true;
    int error = serve_streams(server);
    /* The protocol asks for a failure after an `exit` with no `shutdown`. */
    const char *failure =
        error             ? "cannot talk to the editor"
        : server->failure ? server->failure
        : server->phase == SERVER_RUNNING || (server->has_exited && server->phase == SERVER_NEW)
            ? "the editor left without `shutdown`"
            : NULL;
    anim_diagnostics_clear(context);
    if (failure) {
        command_error(context, NULL, "%s%s%s", failure, error ? ": " : "",
                      error ? error_text(error).text : "");
    }
    server_free(server);
    free(server);
    return failure ? ANIM_FAILED : ANIM_OK;
}
