#include "cli/serve/reply.h"

#include "platform/signals.h"

#include <civetweb.h>
#include <inttypes.h>

#define PROGRESS_INTERVAL 0.05 /* seconds */
#define CHUNK_BYTES ((size_t)1 << 20)

/* The page loads nothing from elsewhere, runs no inline script, and tells nobody its address. */
#define COMMON_HEADERS                                                                                       \
    "Cache-Control: no-store\r\n"                                                                            \
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "                     \
    "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "                        \
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"                                         \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                          \
    "Referrer-Policy: no-referrer\r\n"                                                                       \
    "X-Content-Type-Options: nosniff\r\n"

void reply_with_file(struct mg_connection *connection, const char *type, const char *data, size_t size) {
    mg_printf(connection,
              "HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %zu\r\n" COMMON_HEADERS "\r\n", type,
              size);
    mg_write(connection, data, size);
}

void reply_with_refusal(struct mg_connection *connection, int status, const char *reason) {
    mg_disable_connection_keep_alive(connection);
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: %zu\r\n"
              "Allow: GET\r\nConnection: close\r\n" COMMON_HEADERS "\r\n%s\n",
              status, mg_get_response_code_text(connection, status), strlen(reason) + 1, reason);
}

void reply_begin(Reply *reply, struct mg_connection *connection) {
    *reply = (Reply){connection, .next_progress = seconds_now() + PROGRESS_INTERVAL};
    reply->is_dropped = mg_printf(connection, "HTTP/1.1 200 OK\r\nContent-Type: application/octet-stream\r\n"
                                              "Transfer-Encoding: chunked\r\n" COMMON_HEADERS "\r\n") <= 0;
}

void reply_send(Reply *reply, const void *data, size_t size) {
    for (size_t sent = 0; sent < size && !reply->is_dropped; sent += CHUNK_BYTES) {
        size_t length = size - sent < CHUNK_BYTES ? size - sent : CHUNK_BYTES;
        reply->is_dropped =
            mg_send_chunk(reply->connection, (const char *)data + sent, (unsigned)length) <= 0;
    }
}

bool reply_progress(void *user, const char *stage, int64_t done, int64_t total) {
    Reply *reply = user;
    if (seconds_now() >= reply->next_progress) {
        Buffer line = {0};
        buffer_append_text(&line, "{\"stage\":");
        json_append_string(&line, stage);
        buffer_format(&line, ",\"done\":%" PRId64 ",\"total\":%" PRId64 "}\n", done, total);
        reply_send(reply, line.data, line.failed ? 0 : line.length);
        buffer_free(&line);
        reply->next_progress = seconds_now() + PROGRESS_INTERVAL;
    }
    return !reply->is_dropped;
}

static void append_first_line(Buffer *out, const char *text) {
    buffer_append(out, text, strcspn(text, "\n"));
}

void reply_add_json(Reply *reply, const char *key, const char *json) {
    buffer_format(&reply->members, ",\"%s\":", key);
    append_first_line(&reply->members, json ? json : "null");
}

void reply_take_diagnostics(Reply *reply, AnimContext *context) {
    static const char *const severities[] = {
        [ANIM_ERROR] = "error", [ANIM_WARNING] = "warning", [ANIM_NOTE] = "note"};
    Buffer *out = &reply->diagnostics;
    for (size_t i = 0; i < anim_diagnostic_count(context); i++) {
        buffer_format(out, "%s{\"severity\":\"%s\",\"message\":", out->length > 0 ? "," : "",
                      severities[anim_diagnostic_severity(context, i)]);
        json_append_string(out, anim_diagnostic_message(context, i));
        buffer_append_text(out, ",\"text\":");
        json_append_string(out, anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN));
        buffer_append_byte(out, '}');
    }
    anim_diagnostics_clear(context);
}

void reply_send_result(Reply *reply, bool ok) {
    static const char no_memory[] = "{\"ok\":false,\"diagnostics\":[{\"severity\":\"error\","
                                    "\"message\":\"out of memory\",\"text\":\"error: out of memory\"}]}\n";
    Buffer line = {0};
    buffer_format(&line, "{\"ok\":%s%s,\"diagnostics\":[%s]}\n", ok ? "true" : "false",
                  buffer_text(&reply->members), buffer_text(&reply->diagnostics));
    bool failed = line.failed || reply->members.failed || reply->diagnostics.failed;
    reply_send(reply, failed ? no_memory : line.data, failed ? strlen(no_memory) : line.length);
    buffer_free(&line);
    buffer_clear(&reply->members);
    buffer_clear(&reply->diagnostics);
}

void reply_end(Reply *reply) {
    if (reply->is_dropped) {
        mg_disable_connection_keep_alive(reply->connection);
    } else {
        mg_send_chunk(reply->connection, "", 0);
    }
    buffer_free(&reply->members);
    buffer_free(&reply->diagnostics);
}

void json_append_string(Buffer *out, const char *text) {
    buffer_append_byte(out, '"');
    for (; *text; text++) {
        if ((uint8_t)*text < ' ' || *text == '"' || *text == '\\') {
            buffer_format(out, "\\u%04x", *text);
        } else {
            buffer_append_byte(out, *text);
        }
    }
    buffer_append_byte(out, '"');
}
