/* JSON-RPC: the server's life, the table of methods, and replies. */
#include "cli/lsp/server.h"

#include "base/utf8.h"

const Json *member_of(const Json *object, const char *key, JsonType type) {
    const Json *member = object ? json_member(object, key) : NULL;
    return member && (member->type & type) ? member : NULL;
}

const char *string_of(const Json *object, const char *key) {
    const Json *member = member_of(object, key, JSON_STRING);
    return member ? member->string : NULL;
}

static void begin_answer(LspServer *server) {
    const Json *id = server->id;
    buffer_append_text(&server->body, "{\"jsonrpc\":\"2.0\",\"id\":");
    if (id->type == JSON_STRING) {
        utf8_append_json(&server->body, str_from(id->string));
    } else if (id->type == JSON_NUMBER) {
        buffer_format(&server->body, "%.17g", id->number);
    } else {
        buffer_append_text(&server->body, "null");
    }
}

void reply_begin_result(LspServer *server) {
    begin_answer(server);
    buffer_append_text(&server->body, ",\"result\":");
}

void reply_with(LspServer *server, const char *json) {
    reply_begin_result(server);
    buffer_append_text(&server->body, json);
    buffer_append_byte(&server->body, '}');
    server_send(server);
}

void reply_error(LspServer *server, int code, const char *format, ...) {
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    buffer_clear(&server->body);
    if (server->id) {
        begin_answer(server);
        buffer_format(&server->body, ",\"error\":{\"code\":%d,\"message\":", code);
    } else {
        buffer_append_text(
            &server->body,
            "{\"jsonrpc\":\"2.0\",\"method\":\"window/showMessage\",\"params\":{\"type\":1,\"message\":");
    }
    utf8_append_json(&server->body, buffer_str(&message));
    buffer_append_text(&server->body, "}}");
    buffer_free(&message);
    server_send(server);
}

void reply_with_failure(LspServer *server) {
    bool has_message = anim_diagnostic_count(server->context) > 0;
    reply_error(server, LSP_REQUEST_FAILED, "%s",
                has_message ? anim_diagnostic_message(server->context, 0) : "out of memory");
    anim_diagnostics_clear(server->context);
}

static const char capabilities[] =
    "{\"positionEncoding\":\"utf-16\","
    "\"textDocumentSync\":{\"openClose\":true,\"change\":1,\"save\":true},"
    "\"completionProvider\":{\"triggerCharacters\":[\".\",\"\\\"\",\"/\"]},"
    "\"signatureHelpProvider\":{\"triggerCharacters\":[\"(\",\",\"]},"
    "\"hoverProvider\":true,\"definitionProvider\":true,\"referencesProvider\":true,"
    "\"documentSymbolProvider\":true,\"colorProvider\":true,\"documentFormattingProvider\":true,"
    "\"workspace\":{\"workspaceFolders\":{\"supported\":true,\"changeNotifications\":true}},"
    "\"renameProvider\":";

static bool client_can(const Json *params, const char *area, const char *feature, const char *ability) {
    const Json *features = member_of(member_of(params, "capabilities", JSON_OBJECT), area, JSON_OBJECT);
    const Json *can = member_of(member_of(features, feature, JSON_OBJECT), ability, JSON_BOOL);
    return can && can->boolean;
}

static void on_initialize(LspServer *server, const Json *params) {
    if (server->phase != SERVER_NEW) {
        reply_error(server, LSP_INVALID_REQUEST, "the server is already initialized");
        return;
    }
    server->phase = SERVER_RUNNING;
    anim_set_reader(server->context, read_open_file, server);
    const Json *folders = member_of(params, "workspaceFolders", JSON_ARRAY);
    for (const Json *folder = folders ? folders->first : NULL; folder; folder = folder->next) {
        folder_add(server, string_of(folder, "uri"));
    }
    if (server->folders.count == 0) {
        folder_add(server, string_of(params, "rootUri"));
    }
    server->may_register_watchers =
        client_can(params, "workspace", "didChangeWatchedFiles", "dynamicRegistration");
    reply_begin_result(server);
    buffer_format(
        &server->body, "{\"serverInfo\":{\"name\":\"animc\",\"version\":\"%s\"},\"capabilities\":%s%s}}}",
        anim_version(), capabilities,
        client_can(params, "textDocument", "rename", "prepareSupport") ? "{\"prepareProvider\":true}"
                                                                       : "true");
    server_send(server);
}

/* Asks to be told of changes that other programs make to the text files that scenes read. */
static void on_initialized(LspServer *server, const Json *params) {
    (void)params;
    if (server->may_register_watchers) {
        server->may_register_watchers = false;
        buffer_append_text(
            &server->body,
            "{\"jsonrpc\":\"2.0\",\"id\":\"watch\",\"method\":\"client/registerCapability\",\"params\":"
            "{\"registrations\":[{\"id\":\"watch\",\"method\":\"workspace/didChangeWatchedFiles\","
            "\"registerOptions\":{\"watchers\":[{\"globPattern\":\"**/*.{anim,json,csv,tsv,svg}\"}]}}]}}");
        server_send(server);
    }
}

static void on_shutdown(LspServer *server, const Json *params) {
    (void)params;
    server_publish_diagnostics(server);
    server->phase = SERVER_SHUT_DOWN;
    reply_with(server, "null");
}

static const struct {
    const char *name;
    bool is_request;
    Handler *handle; /* NULL for a question, which the library answers under the name's last part */
} methods[] = {
    {"initialize", true, on_initialize},
    {"initialized", false, on_initialized},
    {"shutdown", true, on_shutdown},
    {"textDocument/didOpen", false, on_open},
    {"textDocument/didChange", false, on_change},
    {"textDocument/didClose", false, on_close},
    {"textDocument/didSave", false, on_disk_change},
    {"workspace/didChangeWatchedFiles", false, on_disk_change},
    {"workspace/didChangeWorkspaceFolders", false, on_folders_change},
    {"textDocument/formatting", true, on_formatting},
    {"textDocument/colorPresentation", true, on_color_presentation},
    {"textDocument/completion", true, NULL},
    {"textDocument/hover", true, NULL},
    {"textDocument/signatureHelp", true, NULL},
    {"textDocument/definition", true, NULL},
    {"textDocument/references", true, NULL},
    {"textDocument/prepareRename", true, NULL},
    {"textDocument/rename", true, NULL},
    {"textDocument/documentSymbol", true, NULL},
    {"textDocument/documentColor", true, NULL},
};

/* Notifications that cannot be served are dropped, as the protocol asks. */
static void dispatch(LspServer *server, const char *method, const Json *params) {
    bool is_request = server->id != NULL;
    if (strcmp(method, "exit") == 0) {
        server->has_exited = true;
        return;
    }
    if (server->phase == SERVER_SHUT_DOWN ||
        (server->phase == SERVER_NEW && strcmp(method, "initialize") != 0)) {
        if (is_request) {
            bool is_new = server->phase == SERVER_NEW;
            reply_error(server, is_new ? LSP_NOT_INITIALIZED : LSP_INVALID_REQUEST,
                        is_new ? "`initialize` must come first" : "the server has shut down");
        }
        return;
    }
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (methods[i].is_request != is_request || strcmp(methods[i].name, method) != 0) {
            continue;
        }
        if (methods[i].handle) {
            methods[i].handle(server, params);
        } else {
            on_question(server, strchr(method, '/') + 1, params);
        }
        return;
    }
    if (is_request) {
        reply_error(server, LSP_METHOD_NOT_FOUND, "there is no request `%.100s`", method);
    }
}

void server_handle(LspServer *server, Str message) {
    static const Json no_id = {.type = JSON_NULL};
    JsonFault fault = {.start = (uint32_t)utf8_valid_prefix(message), .message = "it is not UTF-8"};
    const Json *root =
        fault.start == message.length ? json_parse_output(message, &server->arena, &fault) : NULL;
    const char *method = string_of(root, "method");
    server->id = member_of(root, "id", JSON_NUMBER | JSON_STRING);
    bool is_response = root && (json_member(root, "result") || json_member(root, "error"));
    if (method && (server->id || !json_member(root, "id"))) {
        dispatch(server, method, member_of(root, "params", JSON_OBJECT));
    } else if (!root) {
        server->id = &no_id;
        reply_error(server, LSP_PARSE_ERROR, "cannot read the message, at byte %u: %s", fault.start,
                    fault.message ? fault.message : "out of memory");
    } else if (!is_response) {
        server->id = server->id ? server->id : &no_id;
        reply_error(server, LSP_INVALID_REQUEST,
                    "a message is an object with a `method`, and any `id` is a number or a string");
    }
    server->id = NULL;
    arena_reset(&server->arena);
}

void server_free(LspServer *server) {
    anim_analysis_free(server->analysis);
    anim_set_reader(server->context, NULL, NULL);
    for (size_t i = 0; i < server->file_count; i++) {
        open_file_free(&server->files[i]);
    }
    string_list_free(&server->folders);
    string_list_free(&server->published);
    buffer_free(&server->in);
    buffer_free(&server->out);
    buffer_free(&server->body);
    arena_free(&server->arena);
}
