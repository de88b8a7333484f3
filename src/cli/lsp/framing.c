/* The protocol's envelope: header lines, an empty line, and as many bytes as `Content-Length` says. */
#include "cli/lsp/server.h"

#define LENGTH_NAME "Content-Length:"

/* SIZE_MAX unless it is a number, which may be far past the limit. */
static size_t read_length(Str value) {
    size_t at = 0, digits = 0, length = 0;
    while (at < value.length && value.data[at] == ' ') {
        at++;
    }
    for (; at < value.length && value.data[at] >= '0' && value.data[at] <= '9' && length < SIZE_MAX / 16;
         at++, digits++) {
        length = 10 * length + (size_t)(value.data[at] - '0');
    }
    while (at < value.length && value.data[at] == ' ') {
        at++;
    }
    return digits > 0 && at == value.length ? length : SIZE_MAX;
}

/* Each line of `header` ends in CR LF. SIZE_MAX unless exactly one gives a length. */
static size_t content_length(Str header) {
    const size_t name_length = strlen(LENGTH_NAME);
    size_t length = SIZE_MAX, count = 0;
    for (const char *end; (end = str_find(header, str_from("\r\n")));) {
        size_t size = (size_t)(end - header.data);
        if (size >= name_length && str_is_any_case((Str){header.data, name_length}, LENGTH_NAME)) {
            length = read_length((Str){header.data + name_length, size - name_length});
            count++;
        }
        header = (Str){end + 2, header.length - size - 2};
    }
    return count == 1 ? length : SIZE_MAX;
}

/* Returns how many bytes it used: 0 while the message is not whole. `rest` has room for a NUL after it. */
static size_t take_message(LspServer *server, char *rest, size_t size) {
    const char *end =
        str_find((Str){rest, size < LSP_HEADER_BYTES ? size : LSP_HEADER_BYTES}, str_from("\r\n\r\n"));
    if (!end) {
        server->failure =
            size >= LSP_HEADER_BYTES ? "a message's header passes the limit of 8,192 bytes" : NULL;
        return 0;
    }
    size_t header = (size_t)(end - rest) + 4;
    size_t length = content_length((Str){rest, header - 2});
    if (length == SIZE_MAX) {
        server->failure = "a message's header needs one `Content-Length`, with a number";
        return 0;
    }
    if (length > LSP_MESSAGE_BYTES) {
        server->id = &(const Json){.type = JSON_NULL};
        reply_error(server, LSP_INVALID_REQUEST, "a message passes the limit of %zu MiB",
                    LSP_MESSAGE_BYTES >> 20);
        server->id = NULL;
        server->skipping = length;
        return header;
    }
    if (size - header < length) {
        return 0;
    }
    char next = rest[header + length];
    rest[header + length] = '\0';
    server_handle(server, (Str){rest + header, length});
    rest[header + length] = next;
    return header + length;
}

void server_receive(LspServer *server, Str bytes) {
    Buffer *in = &server->in;
    buffer_append(in, bytes.data, bytes.length);
    buffer_text(in);
    if (in->failed) {
        server->failure = "out of memory";
    }
    size_t done = 0;
    for (size_t used = 1; used > 0 && done < in->length && !server->failure && !server->has_exited;
         done += used) {
        size_t left = in->length - done;
        if (server->skipping > 0) {
            used = left < server->skipping ? left : server->skipping;
            server->skipping -= used;
        } else {
            used = take_message(server, in->data + done, left);
        }
    }
    if (done > 0) {
        in->length -= done;
        memmove(in->data, in->data + done, in->length);
    }
}

void server_send(LspServer *server) {
    if (!server->body.failed) {
        buffer_format(&server->out, LENGTH_NAME " %zu\r\n\r\n", server->body.length);
        buffer_append(&server->out, server->body.data, server->body.length);
    }
    if (server->body.failed || server->out.failed) {
        server->failure = "out of memory";
    }
    buffer_clear(&server->body);
}
