/* The HTTP side: who may ask, and which function answers. */
#ifndef ANIM_CLI_SERVE_SERVER_H
#define ANIM_CLI_SERVE_SERVER_H

#include "cli/serve/session.h"

#define TOKEN_BYTES 16

typedef struct {
    Sessions sessions;
    char token[2 * TOKEN_BYTES + 1];
    char address[sizeof "http://127.0.0.1:65535//" + (size_t)2 * TOKEN_BYTES];
} Server;

/* Listens on threads of its own until the process ends, so the server and the command must last that long.
 * Reports failure to `context`. */
bool server_start(Server *server, const Command *command, AnimContext *context);

#endif
