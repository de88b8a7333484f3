#include "cli/serve/server.h"

#include "cli/serve/page.h"
#include "cli/serve/request.h"
#include "platform/file.h"

#include <civetweb.h>
#include <stdio.h>

#define LOOPBACK "127.0.0.1"
#define DEFAULT_HTTP_PORT 80

/* civetweb gives each connection a thread, and a browser opens up to six. */
#define CONNECTIONS "64"
#define REQUEST_BYTES "65536"
#define STALL_MILLISECONDS "5000" /* for a peer that stops sending or reading */

static const struct {
    const char *name;
    RequestHandler *answer;
} routes[] = {
    {"inputs", answer_inputs}, {"watch", answer_watch}, {"frame", answer_frame},   {"find", answer_find},
    {"path", answer_path},     {"ends", answer_ends},   {"export", answer_export},
};

static const char *const media_types[][2] = {{".html", "text/html; charset=utf-8"},
                                             {".css", "text/css; charset=utf-8"},
                                             {".js", "text/javascript; charset=utf-8"},
                                             {".svg", "image/svg+xml"}};

/* ---- Who may ask ---- */

/* Another site can point its own name at 127.0.0.1, but it cannot make a browser send one of these. */
static bool is_our_host(const char *host, int port) {
    static const char *const names[] = {LOOPBACK, "localhost"};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        char expected[sizeof "localhost:65535"];
        snprintf(expected, sizeof expected, "%s:%d", names[i], port);
        if (mg_strcasecmp(host, expected) == 0 ||
            (port == DEFAULT_HTTP_PORT && mg_strcasecmp(host, names[i]) == 0)) {
            return true;
        }
    }
    return false;
}

static bool is_our_origin(const char *origin, const char *host) {
    static const char scheme[] = "http://";
    return !origin || (strncmp(origin, scheme, strlen(scheme)) == 0 &&
                       mg_strcasecmp(origin + strlen(scheme), host) == 0);
}

/* What follows the token in `path`, or NULL. The time that it takes doesn't tell how much was right. */
static const char *after_token(const char *path, const char *token) {
    size_t length = strlen(token);
    if (!path || strlen(path) <= length) {
        return NULL;
    }
    unsigned difference = path[0] != '/';
    for (size_t i = 0; i < length; i++) {
        difference |= (unsigned)(path[1 + i] ^ token[i]);
    }
    return difference == 0 ? path + 1 + length : NULL;
}

static int listening_port(const struct mg_context *listener) {
    struct mg_server_port port = {0};
    mg_get_server_ports(listener, 1, &port);
    return port.port;
}

/* ---- Answering ---- */

typedef struct {
    Request request;
    RequestHandler *answer;
} Job;

static void *job_run(void *argument) {
    Job *job = argument;
    job->answer(&job->request);
    return NULL;
}

/* On a thread of ours, since civetweb's have too little stack for a deep scene. */
static void serve_work(Server *server, struct mg_connection *connection, RequestHandler *answer) {
    Job job = {{.sessions = &server->sessions}, answer};
    const char *problem = request_parse(&job.request, mg_get_request_info(connection)->query_string);
    if (problem) {
        reply_with_refusal(connection, 400, problem);
    } else {
        Thread thread;
        reply_begin(&job.request.reply, connection);
        if (thread_start(&thread, job_run, &job)) {
            thread_join(thread);
        } else {
            request_fail(&job.request, "cannot start a thread");
        }
        reply_end(&job.request.reply);
    }
    request_free(&job.request);
}

static const char *media_type(const char *name) {
    for (size_t i = 0; i < COUNT_OF(media_types); i++) {
        if (strcmp(strrchr(name, '.'), media_types[i][0]) == 0) {
            return media_types[i][1];
        }
    }
    return "application/octet-stream";
}

/* `name` is only ever compared with the names in two tables. */
static void serve_name(Server *server, struct mg_connection *connection, const char *name) {
    for (const PageFile *file = page_files; file->name; file++) {
        if (strcmp(*name ? name : "index.html", file->name) == 0) {
            reply_with_file(connection, media_type(file->name), file->data, *file->size);
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(name, routes[i].name) == 0) {
            serve_work(server, connection, routes[i].answer);
            return;
        }
    }
    reply_with_refusal(connection, 404, "there is no such page");
}

/* It answers every request, so none reaches civetweb's own handling of files and scripts. */
static int on_request(struct mg_connection *connection) {
    const struct mg_request_info *info = mg_get_request_info(connection);
    Server *server = info->user_data;
    const char *host = mg_get_header(connection, "Host");
    const char *rest = after_token(info->local_uri_raw, server->token);
    if (!is_our_host(host, listening_port(mg_get_context(connection)))) {
        reply_with_refusal(connection, 403,
                           "the preview answers only as " LOOPBACK " or localhost, with its port");
    } else if (!is_our_origin(mg_get_header(connection, "Origin"), host)) {
        reply_with_refusal(connection, 403, "the preview answers only its own page");
    } else if (!rest || rest[0] != '/') {
        reply_with_refusal(connection, 403, "open the whole address that `animc serve` printed");
    } else if (strcmp(info->request_method, "GET") != 0) {
        reply_with_refusal(connection, 405, "the preview answers only GET");
    } else if (info->content_length > 0 || mg_get_header(connection, "Transfer-Encoding")) {
        reply_with_refusal(connection, 413, "the preview takes no body");
    } else {
        serve_name(server, connection, rest + 1);
    }
    return 1;
}

/* ---- Starting ---- */

/* Only the thread that starts the server has any use for civetweb's messages. */
static _Thread_local char start_problem[256];

static int on_message(const struct mg_connection *connection, const char *message) {
    (void)connection;
    if (!start_problem[0]) {
        snprintf(start_problem, sizeof start_problem, "%s", message);
    }
    return 1;
}

static bool server_make_token(Server *server, AnimContext *context) {
    uint8_t bytes[TOKEN_BYTES];
    int error = random_read(bytes, sizeof bytes);
    if (error) {
        command_error(context, NULL, "cannot get random bytes for the preview's address: %s",
                      error_text(error).text);
        return false;
    }
    for (size_t i = 0; i < sizeof bytes; i++) {
        snprintf(server->token + 2 * i, 3, "%02x", bytes[i]);
    }
    return true;
}

bool server_start(Server *server, const Command *command, AnimContext *context) {
    *server = (Server){.sessions = {.command = command}};
    mutex_init(&server->sessions.lock);
    if (!server_make_token(server, context)) {
        return false;
    }
    char listening[sizeof LOOPBACK ":65535"];
    snprintf(listening, sizeof listening, LOOPBACK ":%d", command->options.port);
    /* clang-format off */
    const char *settings[] = {
        "listening_ports", listening,
        "num_threads", CONNECTIONS,
        "max_request_size", REQUEST_BYTES,
        "request_timeout_ms", STALL_MILLISECONDS,
        "enable_keep_alive", "yes",
        "keep_alive_timeout_ms", STALL_MILLISECONDS,
        "tcp_nodelay", "1",
        NULL,
    };
    /* clang-format on */
    mg_init_library(0);
    const struct mg_context *listener = mg_start(
        &(struct mg_callbacks){.begin_request = on_request, .log_message = on_message}, server, settings);
    if (!listener) {
        /* Its message ends in the system's own words, in brackets. */
        const char *cause = strrchr(start_problem, '(');
        cause = cause ? cause + 1 : start_problem;
        command_error(context, "choose another with `--port`; 0 picks a free one",
                      "cannot listen on port %d: %.*s", command->options.port, (int)strcspn(cause, ")"),
                      cause);
        return false;
    }
    snprintf(server->address, sizeof server->address, "http://" LOOPBACK ":%d/%s/", listening_port(listener),
             server->token);
    return true;
}
