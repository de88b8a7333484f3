/* The preview's requests, as civetweb hands them over. Form feeds part them. Each is a method and an address,
 * and then a header on each line. */
#include "base/json.h"
#include "base/utf8.h"
#include "cli/serve/server.h"
#include "targets.h"

#include <civetweb.h>
#include <stdlib.h>

#define TOKEN "token"
#define PORT 80
#define MOST_REQUESTS 8
#define MOST_PROGRESS_LINES 10

struct mg_connection {
    struct mg_request_info info;
    int status; /* of the answer; 0 until it begins */
    int progress_lines;
    bool is_watch, has_result;
};

static struct mg_callbacks handlers;

MOCK(mg_init_library);
MOCK(mg_start);
MOCK(mg_get_context);
MOCK(mg_get_server_ports);
MOCK(mg_get_request_info);
MOCK(mg_get_header);
MOCK(mg_printf);
MOCK(mg_write);
MOCK(mg_send_chunk);
MOCK(mg_get_response_code_text);
MOCK(mg_disable_connection_keep_alive);

unsigned mock_mg_init_library(unsigned features) {
    return features;
}

struct mg_context *mock_mg_start(const struct mg_callbacks *callbacks, void *user_data,
                                 const char **settings) {
    (void)settings;
    handlers = *callbacks;
    return user_data;
}

struct mg_context *mock_mg_get_context(const struct mg_connection *connection) {
    return connection->info.user_data;
}

int mock_mg_get_server_ports(const struct mg_context *listener, int size, struct mg_server_port *ports) {
    (void)listener;
    ports->port = PORT;
    return size;
}

const struct mg_request_info *mock_mg_get_request_info(const struct mg_connection *connection) {
    return &connection->info;
}

const char *mock_mg_get_header(const struct mg_connection *connection, const char *name) {
    for (int i = 0; i < connection->info.num_headers; i++) {
        if (mg_strcasecmp(connection->info.http_headers[i].name, name) == 0) {
            return connection->info.http_headers[i].value;
        }
    }
    return NULL;
}

/* Only the head of an answer comes this way. That of a refusal leaves its status to an argument. */
int mock_mg_printf(struct mg_connection *connection, const char *format, ...) {
    REQUIRE(connection->status == 0);
    connection->status = strncmp(format, "HTTP/1.1 200 ", 13) == 0 ? 200 : 400;
    return 1;
}

int mock_mg_write(struct mg_connection *connection, const void *data, size_t size) {
    REQUIRE(connection->status == 200 && data);
    return (int)size;
}

/* Each line up to the result is JSON. The page stops listening to a watch then, and to any long job. */
int mock_mg_send_chunk(struct mg_connection *connection, const char *data, unsigned size) {
    REQUIRE(connection->status == 200);
    if (!connection->has_result) {
        Arena arena = {0};
        JsonFault fault;
        Str line = arena_str(&arena, (Str){data, size});
        REQUIRE(size > 0 && line.data && line.data[size - 1] == '\n');
        REQUIRE(utf8_valid_prefix(line) < size || json_parse_output(line, &arena, &fault));
        connection->has_result = strncmp(line.data, "{\"ok\":", 6) == 0;
        connection->progress_lines += !connection->has_result;
        arena_free(&arena);
    }
    bool has_left = connection->is_watch || connection->progress_lines > MOST_PROGRESS_LINES;
    return has_left ? -1 : 1;
}

const char *mock_mg_get_response_code_text(const struct mg_connection *connection, int status) {
    (void)connection;
    REQUIRE(status >= 400 && status < 500);
    return "Refused";
}

void mock_mg_disable_connection_keep_alive(struct mg_connection *connection) {
    (void)connection;
}

/* Each part is a block of its own, so that reading past its end is caught. */
static const char *take_part(Str *rest, char separator, StringList *parts) {
    Str part = fuzz_take(rest, separator);
    char *copy = strndup(part.data, part.length);
    REQUIRE(copy && string_list_add(parts, copy));
    free(copy);
    return parts->items[parts->count - 1];
}

static void send_request(Server *server, Str text) {
    struct mg_connection connection = {.info = {.user_data = server, .content_length = -1}};
    struct mg_request_info *info = &connection.info;
    StringList parts = {0};
    Str line = fuzz_take(&text, '\n');
    info->request_method = take_part(&line, ' ', &parts);
    info->local_uri_raw = take_part(&line, '?', &parts);
    info->query_string = line.length > 0 ? take_part(&line, '\n', &parts) : NULL;
    while (text.length > 0 && info->num_headers < MG_MAX_HEADERS) {
        line = fuzz_take(&text, '\n');
        struct mg_header *header = &info->http_headers[info->num_headers++];
        header->name = take_part(&line, ':', &parts);
        header->value = take_part(&line, '\n', &parts);
        header->value += strspn(header->value, " ");
    }
    const char *length = mock_mg_get_header(&connection, "Content-Length");
    info->content_length = length ? strtoll(length, NULL, 10) : -1;
    connection.is_watch = strstr(info->local_uri_raw, "watch") != NULL;

    REQUIRE(handlers.begin_request(&connection) == 1 && connection.status != 0);
    if (connection.status == 200) {
        REQUIRE(strncmp(info->local_uri_raw, "/" TOKEN "/", strlen(TOKEN) + 2) == 0);
        REQUIRE(strcmp(info->request_method, "GET") == 0 && mock_mg_get_header(&connection, "Host"));
    }
    string_list_free(&parts);
}

void fuzz_http(Str input) {
    static const char *const words[] = {
        "animc", "serve", "small.anim", "marked.anim", "../reels/delays.gif", "wrong.anim"};
    char *arguments[COUNT_OF(words) + 1] = {0};
    memcpy(arguments, words, sizeof words);
    int left = fuzz_enter_scenes();
    AnimContext *context = anim_context_create();
    Command command;
    Server server;
    fuzz_reset_getopt();
    REQUIRE(context && command_parse(&command, context, COUNT_OF(words), arguments) == ANIM_OK);
    REQUIRE(server_start(&server, &command, context));
    memcpy(server.token, TOKEN, sizeof TOKEN);
    for (int i = 0; i < MOST_REQUESTS && input.length > 0; i++) {
        send_request(&server, fuzz_take(&input, '\f'));
    }
    for (size_t i = 0; i < server.sessions.idle_count; i++) {
        session_free(server.sessions.idle[i]);
    }
    command_free(&command);
    anim_context_free(context);
    fuzz_leave_scenes(left);
}
