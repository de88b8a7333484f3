/* The editor's requests, which the library answers, and the diagnostics that it gets unasked. */
#include "base/utf8.h"
#include "check/analysis/uri.h"
#include "cli/lsp/server.h"
#include "platform/cache.h"
#include "platform/file.h"

#include <math.h>
#include <stdio.h>

#define LIBRARY_SCHEME "anim:@"

static const Json *parse_answer(LspServer *server, const char *json) {
    JsonFault fault;
    return json_parse_output(str_from(json), &server->arena, &fault);
}

/* For what parse_answer made, whose only numbers are whole. */
static void write_json(const Json *json, Buffer *out) {
    if (json->type == JSON_STRING) {
        utf8_append_json(out, str_from(json->string));
    } else if (json->type == JSON_NUMBER) {
        buffer_format(out, "%.0f", json->number);
    } else {
        buffer_append_byte(out, json->type == JSON_ARRAY ? '[' : '{');
        for (const Json *item = json->first; item; item = item->next) {
            if (json->type == JSON_OBJECT) {
                buffer_format(out, "\"%s\":", item->key);
            }
            write_json(item, out);
            buffer_append_text(out, item->next ? "," : "");
        }
        buffer_append_byte(out, json->type == JSON_ARRAY ? ']' : '}');
    }
}

/* NULL after an error reply. With `near`, it covers the workspace too. */
static AnimAnalysis *analyze(LspServer *server, const char *near) {
    StringList paths = {0};
    AnimAnalysis *analysis = NULL;
    if (!list_open_files(server, &paths) ||
        ((!near || list_workspace(server, near, &paths)) &&
         anim_analyze(server->context, paths.items, paths.count, &analysis) != ANIM_OK)) {
        reply_with_failure(server);
    }
    string_list_free(&paths);
    return analysis;
}

static AnimAnalysis *analysis_of_open_files(LspServer *server) {
    return server->analysis = server->analysis ? server->analysis : analyze(server, NULL);
}

/* Editors open files, so a part of the standard library is copied to one. False after an error reply. */
static bool write_library_uri(LspServer *server, AnimAnalysis *analysis, const char *uri) {
    const char *json;
    const Json *source =
        anim_ask(analysis, "source", uri, 0, 0, NULL, &json) == ANIM_OK ? parse_answer(server, json) : NULL;
    if (!source) {
        reply_with_failure(server);
        return false;
    }
    char name[NAME_MAX], path[PATH_MAX];
    Str text = str_from(source->string);
    snprintf(name, sizeof name, "%016llx/%s.anim", (unsigned long long)str_hash(text),
             uri + strlen(LIBRARY_SCHEME));
    int error = cache_store(name, text.data, text.length, path);
    if (error) {
        reply_error(server, LSP_REQUEST_FAILED,
                    "cannot copy `%s` to the cache folder, for the editor to show: %s; set XDG_CACHE_HOME",
                    strchr(uri, '@'), error_text(error).text);
        return false;
    }
    uri_append(&server->body, path);
    return true;
}

static void reply_with_definitions(LspServer *server, AnimAnalysis *analysis, const Json *locations) {
    reply_begin_result(server);
    buffer_append_byte(&server->body, '[');
    for (const Json *location = locations->first; location; location = location->next) {
        const char *uri = string_of(location, "uri");
        buffer_append_text(&server->body, "{\"uri\":\"");
        if (!server->uses_disk || strncmp(uri, LIBRARY_SCHEME, strlen(LIBRARY_SCHEME)) != 0) {
            buffer_append_text(&server->body, uri);
        } else if (!write_library_uri(server, analysis, uri)) {
            return;
        }
        buffer_append_text(&server->body, "\",\"range\":");
        write_json(json_member(location, "range"), &server->body);
        buffer_append_text(&server->body, location->next ? "}," : "}");
    }
    buffer_append_text(&server->body, "]}");
    server_send(server);
}

/* -1 unless it is a whole number that the protocol allows. */
static int coordinate_of(const Json *params, const char *key) {
    const Json *json = member_of(member_of(params, "position", JSON_OBJECT), key, JSON_NUMBER);
    return json && json->number >= 0 && json->number <= INT_MAX && json->number == floor(json->number)
               ? (int)json->number
               : -1;
}

static const char *argument_of(const Json *params) {
    const Json *with = member_of(member_of(params, "context", JSON_OBJECT), "includeDeclaration", JSON_BOOL);
    return with && with->boolean ? "declaration" : string_of(params, "newName");
}

static const char *uri_of(const Json *params) {
    return string_of(member_of(params, "textDocument", JSON_OBJECT), "uri");
}

static void ask(LspServer *server, AnimAnalysis *analysis, const char *question, const char *path,
                const Json *params) {
    const char *json;
    AnimStatus status = anim_ask(analysis, question, path, coordinate_of(params, "line"),
                                 coordinate_of(params, "character"), argument_of(params), &json);
    const Json *locations =
        status == ANIM_OK && strcmp(question, "definition") == 0 ? parse_answer(server, json) : NULL;
    if (locations) {
        reply_with_definitions(server, analysis, locations);
    } else if (status == ANIM_OK) {
        reply_with(server, json);
    } else {
        reply_with_failure(server);
    }
}

void on_question(LspServer *server, const char *question, const Json *params) {
    const char *path = path_of_uri(server, uri_of(params));
    bool is_rename = strcmp(question, "rename") == 0;
    bool has_place = coordinate_of(params, "line") >= 0 && coordinate_of(params, "character") >= 0;
    if (!uri_of(params) || (!has_place && strncmp(question, "document", strlen("document")) != 0) ||
        (is_rename && !string_of(params, "newName"))) {
        reply_error(server, LSP_INVALID_PARAMS,
                    "`%s` lacks its `textDocument`, `position` or other parameter", question);
    } else if (!path) {
        reply_with(server, "null");
    } else if (is_rename && is_library_copy(server, path)) {
        reply_error(server, LSP_REQUEST_FAILED,
                    "this is a copy of the standard library, so nothing in it can be renamed");
    } else if (is_rename || strcmp(question, "references") == 0) {
        AnimAnalysis *analysis = analyze(server, path);
        if (analysis) {
            ask(server, analysis, question, path, params);
        }
        anim_analysis_free(analysis);
    } else if (analysis_of_open_files(server)) {
        ask(server, server->analysis, question, path, params);
    }
}

static void write_whole_range(Str text, Buffer *out) {
    size_t line = 0, column = 0;
    for (size_t at = 0; at < text.length;) {
        int32_t code_point = utf8_next(text, &at);
        bool ends_line =
            code_point == '\n' || (code_point == '\r' && (at == text.length || text.data[at] != '\n'));
        line += ends_line;
        column = ends_line ? 0 : column + 1 + (code_point > 0xffff);
    }
    buffer_format(out, "{\"start\":{\"line\":0,\"character\":0},\"end\":{\"line\":%zu,\"character\":%zu}}",
                  line, column);
}

/* A syntax error gives no edits, and no complaint either, since editors format on every save. */
void on_formatting(LspServer *server, const Json *params) {
    const OpenFile *file = open_file_at(server, path_of_uri(server, uri_of(params)));
    Str before = file ? buffer_str(&file->text) : str_from(""), after;
    if (!file || anim_format_memory(server->context, file->path, before.data, before.length, &after.data,
                                    &after.length) != ANIM_OK) {
        reply_with(server, "null");
    } else if (str_equal(before, after)) {
        reply_with(server, "[]");
    } else {
        reply_begin_result(server);
        buffer_append_text(&server->body, "[{\"range\":");
        write_whole_range(before, &server->body);
        buffer_append_text(&server->body, ",\"newText\":");
        utf8_append_json(&server->body, after);
        buffer_append_text(&server->body, "}]}");
        server_send(server);
    }
    anim_diagnostics_clear(server->context);
}

void on_color_presentation(LspServer *server, const Json *params) {
    static const char *const names[] = {"red", "green", "blue", "alpha"};
    unsigned long rgba = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Json *channel = member_of(member_of(params, "color", JSON_OBJECT), names[i], JSON_NUMBER);
        if (!channel) {
            reply_error(server, LSP_INVALID_PARAMS, "the `color` lacks its `%s`", names[i]);
            return;
        }
        rgba = rgba << 8 | (unsigned long)lround(255 * fmin(fmax(channel->number, 0), 1));
    }
    bool is_opaque = (rgba & 255) == 255;
    reply_begin_result(server);
    buffer_format(&server->body, "[{\"label\":\"#%0*lx\"}]}", is_opaque ? 6 : 8,
                  is_opaque ? rgba >> 8 : rgba);
    server_send(server);
}

/* Diagnostics. */

/* `diagnostics` is NULL for none. An open file is named as the editor names it. */
static void publish(LspServer *server, const char *path, const Json *diagnostics) {
    const OpenFile *file = open_file_at(server, path);
    Buffer *body = &server->body;
    buffer_append_text(
        body, "{\"jsonrpc\":\"2.0\",\"method\":\"textDocument/publishDiagnostics\",\"params\":{\"uri\":");
    if (file) {
        utf8_append_json(body, str_from(file->uri));
        buffer_format(body, ",\"version\":%.17g", file->version);
    } else {
        buffer_append_byte(body, '"');
        uri_append(body, path);
        buffer_append_byte(body, '"');
    }
    buffer_append_text(body, ",\"diagnostics\":");
    write_json(diagnostics ? diagnostics : &(const Json){.type = JSON_ARRAY}, body);
    buffer_append_text(body, "}}");
    server_send(server);
}

static bool list_holds(const StringList *list, const char *text) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0) {
            return true;
        }
    }
    return false;
}

static void publish_all(LspServer *server, const Json *files) {
    StringList faulty = {0};
    for (const Json *file = files->first; file; file = file->next) {
        const char *path = path_of_uri(server, string_of(file, "uri"));
        if (path && string_list_add(&faulty, path)) {
            publish(server, path, json_member(file, "diagnostics"));
        }
    }
    for (size_t i = 0; i < server->file_count; i++) {
        if (!list_holds(&faulty, server->files[i].path)) {
            publish(server, server->files[i].path, NULL);
        }
    }
    for (size_t i = 0; i < server->published.count; i++) {
        const char *path = server->published.items[i];
        if (!list_holds(&faulty, path) && !open_file_at(server, path)) {
            publish(server, path, NULL);
        }
    }
    string_list_free(&server->published);
    server->published = faulty;
}

void server_publish_diagnostics(LspServer *server) {
    const char *json;
    bool is_due = server->owes_diagnostics && server->phase == SERVER_RUNNING;
    server->owes_diagnostics = false;
    if (!is_due || !analysis_of_open_files(server)) {
        return;
    }
    const Json *files = anim_ask(server->analysis, "diagnostics", "", 0, 0, NULL, &json) == ANIM_OK
                            ? parse_answer(server, json)
                            : NULL;
    if (files) {
        publish_all(server, files);
    } else {
        reply_with_failure(server);
    }
}
