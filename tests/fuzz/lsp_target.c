/* The language server. Input that starts with `C` is a stream, and with `{` a message on each line. Anything
 * else is a scene, about which every question is asked at its end or one other place. */
#include "base/utf8.h"
#include "cli/lsp/server.h"
#include "targets.h"

#include <stdlib.h>

#define DOCUMENT "\"textDocument\":{\"uri\":\"file:///fuzz/a.anim\""

/* Whatever was sent is whole messages of JSON. Returns how many were answers. */
static size_t take_answers(LspServer *server) {
    size_t answers = 0;
    const char *at = buffer_text(&server->out), *end = at + server->out.length;
    while (at < end) {
        char *body;
        REQUIRE(strncmp(at, "Content-Length: ", 16) == 0);
        size_t length = strtoul(at + 16, &body, 10);
        REQUIRE(strncmp(body, "\r\n\r\n", 4) == 0 && length <= (size_t)(end - body - 4));
        Arena arena = {0};
        JsonFault fault;
        Str text = arena_str(&arena, (Str){body + 4, length});
        const Json *message = json_parse_output(text, &arena, &fault);
        REQUIRE(utf8_valid_prefix(text) == length && message && string_of(message, "jsonrpc"));
        answers += json_member(message, "result") || json_member(message, "error");
        arena_free(&arena);
        at = body + 4 + length;
    }
    buffer_clear(&server->out);
    return answers;
}

/* Empties `body`. */
static size_t send_message(LspServer *server, Buffer *body) {
    Buffer header = {0};
    buffer_format(&header, "Content-Length: %zu\r\n\r\n", body->length);
    server_receive(server, buffer_str(&header));
    server_receive(server, buffer_str(body));
    buffer_free(&header);
    buffer_clear(body);
    return take_answers(server);
}

static void open_text(LspServer *server, const char *name, Str text, Buffer *body) {
    buffer_format(body,
                  "{\"method\":\"textDocument/didOpen\",\"params\":{\"textDocument\":{\"uri\":\"file:///fuzz/"
                  "%s\",\"text\":",
                  name);
    utf8_append_json(body, text);
    buffer_append_text(body, "}}}");
    REQUIRE(send_message(server, body) == 0);
}

static void ask_everything(LspServer *server, Str before, const char *name, Buffer *body) {
    static const char *const questions[] = {"completion",     "hover",         "signatureHelp",
                                            "definition",     "references",    "rename",
                                            "documentSymbol", "documentColor", "formatting"};
    size_t line = 0, column = 0;
    for (size_t i = 0; i < before.length; i++) {
        line += before.data[i] == '\n';
        column = before.data[i] == '\n' ? 0 : column + 1;
    }
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        buffer_format(body,
                      "{\"id\":1,\"method\":\"textDocument/%s\",\"params\":{" DOCUMENT "},\"newName\":\"%s\","
                      "\"position\":{\"line\":%zu,\"character\":%zu}}}",
                      questions[i], name, line, column);
        REQUIRE(send_message(server, body) == 1);
    }
}

/* What follows a form feed is b.anim, for the scene to import. */
static void edit_scene(LspServer *server, Str input, Buffer *body) {
    static const char *const names[] = {"a", "x", "center", "fresh"};
    const char *feed = memchr(input.data, '\f', input.length);
    Str scene = {input.data, feed ? (size_t)(feed - input.data) : input.length};
    open_text(server, "a.anim", scene, body);
    if (feed) {
        open_text(server, "b.anim", (Str){feed + 1, input.length - scene.length - 1}, body);
    }
    uint64_t hash = str_hash(input);
    scene.length = hash & 4 ? scene.length : (hash >> 3) % (scene.length + 1);
    ask_everything(server, scene, names[hash % COUNT_OF(names)], body);
}

void fuzz_lsp(Str input) {
    LspServer *server = calloc(1, sizeof *server);
    REQUIRE(server && (server->context = anim_context_create()));
    Buffer body = {0};
    char first = input.length > 0 ? input.data[0] : '\0';
    if (first != 'C') {
        buffer_append_text(&body, "{\"id\":0,\"method\":\"initialize\"}");
        REQUIRE(send_message(server, &body) == 1);
    }
    if (first == 'C') {
        server_receive(server, (Str){input.data, input.length / 2});
        server_receive(server, (Str){input.data + input.length / 2, input.length - input.length / 2});
    } else if (first == '{') {
        for (size_t i = 0; i <= input.length; i++) {
            if (i < input.length && input.data[i] != '\n') {
                buffer_append_byte(&body, input.data[i]);
            } else {
                REQUIRE(send_message(server, &body) <= 1);
            }
        }
    } else if (first) {
        edit_scene(server, input, &body);
    }
    server_publish_diagnostics(server);
    take_answers(server);
    server_free(server);
    anim_context_free(server->context);
    free(server);
    buffer_free(&body);
}
