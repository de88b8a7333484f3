/* The files that the editor has open, and those of its workspace. */
#include "cli/lsp/server.h"
#include "platform/cache.h"
#include "platform/file.h"
#include "platform/path.h"

#include <stdio.h>
#include <stdlib.h>

static int hex_digit(char c) {
    const char *digits = "0123456789abcdef", *found = c ? strchr(digits, char_lower(c)) : NULL;
    return found ? (int)(found - digits) : -1;
}

const char *path_of_uri(LspServer *server, const char *uri) {
    static const char *const starts[] = {"file:///", "file://localhost/", "file:/"};
    size_t start = 0;
    for (size_t i = 0; uri && !start && i < COUNT_OF(starts); i++) {
        start = strncmp(uri, starts[i], strlen(starts[i])) == 0 ? strlen(starts[i]) - 1 : 0;
    }
    char *path = start && uri[start + 1] != '/' ? arena_alloc(&server->arena, strlen(uri)) : NULL;
    char *end = path;
    for (const char *at = path ? uri + start : ""; *at; at++) {
        int high = *at == '%' ? hex_digit(at[1]) : -1, low = high >= 0 ? hex_digit(at[2]) : -1;
        if (high == 0 && low == 0) {
            return NULL;
        }
        *end++ = low >= 0 ? (char)(16 * high + low) : *at;
        at += low >= 0 ? 2 : 0;
    }
    return path;
}

OpenFile *open_file_at(LspServer *server, const char *path) {
    for (size_t i = 0; path && i < server->file_count; i++) {
        if (strcmp(server->files[i].path, path) == 0) {
            return &server->files[i];
        }
    }
    return NULL;
}

AnimFileAnswer read_open_file(void *user, const char *path, const void **data, size_t *size) {
    const LspServer *server = user;
    for (size_t i = 0; i < server->file_count; i++) {
        if (strcmp(server->files[i].resolved, path) == 0) {
            *data = server->files[i].text.data;
            *size = server->files[i].text.length;
            return ANIM_FILE_GIVEN;
        }
    }
    return server->uses_disk ? ANIM_FILE_ON_DISK : ANIM_FILE_MISSING;
}

void open_file_free(OpenFile *file) {
    free(file->uri);
    free(file->path);
    free(file->resolved);
    buffer_free(&file->text);
}

void on_disk_change(LspServer *server, const Json *params) {
    (void)params;
    anim_analysis_free(server->analysis);
    server->analysis = NULL;
    server->owes_diagnostics = true;
}

static void set_text(LspServer *server, OpenFile *file, const Json *document, const char *text) {
    const Json *version = member_of(document, "version", JSON_NUMBER);
    file->version = version ? version->number : file->version;
    buffer_clear(&file->text);
    buffer_append_text(&file->text, text);
    if (file->text.failed) {
        server->failure = "out of memory";
    }
    on_disk_change(server, NULL);
}

static OpenFile *add_file(LspServer *server, const char *uri, const char *path) {
    char resolved[PATH_MAX];
    int error = path_resolve(path, resolved);
    if (error) {
        reply_error(server, LSP_INVALID_PARAMS, "cannot open `%.200s`: %s", path, error_text(error).text);
        return NULL;
    }
    if (server->file_count == LSP_OPEN_FILES) {
        reply_error(server, LSP_REQUEST_FAILED, "`%s` passes the limit of 1,000 open files", path);
        return NULL;
    }
    OpenFile file = {strdup(uri), strdup(path), strdup(resolved), .version = 0};
    if (!file.uri || !file.path || !file.resolved) {
        open_file_free(&file);
        server->failure = "out of memory";
        return NULL;
    }
    server->files[server->file_count] = file;
    return &server->files[server->file_count++];
}

void on_open(LspServer *server, const Json *params) {
    const Json *document = member_of(params, "textDocument", JSON_OBJECT);
    const char *uri = string_of(document, "uri"), *text = string_of(document, "text");
    const char *path = path_of_uri(server, uri);
    if (!uri || !text) {
        reply_error(server, LSP_INVALID_PARAMS, "`didOpen` needs a `textDocument` with a `uri` and a `text`");
    } else if (path) {
        OpenFile *file = open_file_at(server, path);
        file = file ? file : add_file(server, uri, path);
        if (file) {
            set_text(server, file, document, text);
        }
    }
}

void on_change(LspServer *server, const Json *params) {
    const Json *document = member_of(params, "textDocument", JSON_OBJECT);
    const Json *changes = member_of(params, "contentChanges", JSON_ARRAY);
    OpenFile *file = open_file_at(server, path_of_uri(server, string_of(document, "uri")));
    for (const Json *change = file && changes ? changes->first : NULL; change; change = change->next) {
        const char *text = string_of(change, "text");
        if (!text || member_of(change, "range", JSON_OBJECT)) {
            reply_error(server, LSP_INVALID_PARAMS,
                        "a change must give the whole `text` of `%s`, with no `range`", file->path);
            return;
        }
        set_text(server, file, document, text);
    }
}

void on_close(LspServer *server, const Json *params) {
    const char *uri = string_of(member_of(params, "textDocument", JSON_OBJECT), "uri");
    OpenFile *file = open_file_at(server, path_of_uri(server, uri));
    if (file) {
        on_disk_change(server, NULL);
        open_file_free(file);
        *file = server->files[--server->file_count];
    }
}

bool is_library_copy(const LspServer *server, const char *path) {
    char folder[PATH_MAX], resolved[PATH_MAX];
    return server->uses_disk && cache_folder(folder) == 0 && path_resolve(path, resolved) == 0 &&
           path_is_within(resolved, folder);
}

bool list_open_files(LspServer *server, StringList *paths) {
    for (size_t i = 0; i < server->file_count; i++) {
        if (!is_library_copy(server, server->files[i].path) &&
            !string_list_add(paths, server->files[i].path)) {
            return false;
        }
    }
    return true;
}

/* The workspace. */

/* Scenes may read below it, as they may when animc is run there. */
void folder_add(LspServer *server, const char *uri) {
    const char *path = path_of_uri(server, uri);
    if (path && (!string_list_add(&server->folders, path) ||
                 anim_set_option(server->context, "root", path) == ANIM_FAILED)) {
        server->failure = "out of memory";
    }
}

void on_folders_change(LspServer *server, const Json *params) {
    const Json *event = member_of(params, "event", JSON_OBJECT);
    const Json *removed = member_of(event, "removed", JSON_ARRAY),
               *added = member_of(event, "added", JSON_ARRAY);
    StringList *folders = &server->folders;
    for (const Json *folder = removed ? removed->first : NULL; folder; folder = folder->next) {
        const char *path = path_of_uri(server, string_of(folder, "uri"));
        for (size_t i = folders->count; path && i-- > 0;) {
            if (strcmp(folders->items[i], path) == 0) {
                free((char *)folders->items[i]);
                folders->items[i] = folders->items[--folders->count];
            }
        }
    }
    for (const Json *folder = added ? added->first : NULL; folder; folder = folder->next) {
        folder_add(server, string_of(folder, "uri"));
    }
    on_disk_change(server, NULL);
}

typedef struct {
    StringList *scenes, *folders; /* with no `folders`, it goes no deeper */
    const char *folder;
    size_t found;
    bool failed;
} Search;

static bool search_entry(void *context, const char *name, FileKind kind) {
    Search *search = context;
    char path[PATH_MAX];
    const char *separator = search->folder[strlen(search->folder) - 1] == '/' ? "" : "/";
    if (name[0] == '.' || strcmp(name, "node_modules") == 0 ||
        snprintf(path, sizeof path, "%s%s%s", search->folder, separator, name) >= PATH_MAX) {
        return true;
    }
    FileStatus status;
    kind = kind == FILE_UNKNOWN && link_status(path, &status) == 0 ? status.kind : kind;
    const char *dot = strrchr(name, '.');
    if (kind == FILE_FOLDER) { /* not a link to one, which could lead in a circle */
        search->failed = search->folders && !string_list_add(search->folders, path);
    } else if (dot && str_is_any_case(str_from(dot), ".anim")) {
        search->failed = !string_list_add(search->scenes, path);
        search->found++;
    }
    return !search->failed && search->found <= LSP_WORKSPACE_FILES;
}

static void search_folder(Search *search, const char *folder) {
    search->folder = folder;
    if (!search->failed && search->found <= LSP_WORKSPACE_FILES) {
        folder_list(folder, search_entry, search);
    }
}

/* Folders that overlap list a path twice. */
static int compare_paths(const void *first, const void *second) {
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    int order = strcmp(a, b);
    return order ? order : ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

bool list_workspace(LspServer *server, const char *path, StringList *paths) {
    StringList pending = {0};
    Search search = {paths, &pending, .found = 0};
    size_t first = paths->count;
    char own[PATH_MAX];
    snprintf(own, sizeof own, "%.*s", (int)path_folder_length(path), path);
    bool is_within = false;
    for (size_t i = 0; server->uses_disk && i < server->folders.count; i++) {
        search_folder(&search, server->folders.items[i]);
        is_within |= path_is_within(path, server->folders.items[i]);
    }
    for (size_t i = 0; i < pending.count; i++) {
        search_folder(&search, pending.items[i]);
    }
    search.folders = NULL;
    if (server->uses_disk && !is_within) {
        search_folder(&search, own);
    }
    string_list_free(&pending);
    if (search.failed || search.found > LSP_WORKSPACE_FILES) {
        reply_error(server, LSP_REQUEST_FAILED,
                    search.failed
                        ? "out of memory"
                        : "the workspace passes the limit of 10,000 .anim files; open a smaller folder");
        return false;
    }
    if (paths->count > first) { /* a listing's order differs between machines */
        qsort((void *)(paths->items + first), paths->count - first, sizeof *paths->items, compare_paths);
    }
    return true;
}
