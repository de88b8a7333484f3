/* The export panel's file, and the command line that makes the same one. */
#include "cli/serve/request.h"
#include "platform/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_EXPORT_BYTES ((uint64_t)512 << 20) /* the page holds it in memory */

/* Those that an <img> can show. */
typedef struct {
    const char *name; /* as `--format` takes it; also the extension */
    const char *title, *type;
    bool takes_quality;
} ExportFormat;

static const ExportFormat formats[] = {
    {"gif", "GIF", "image/gif", false},
    {"webp", "WebP", "image/webp", true},
    {"apng", "APNG", "image/apng", false},
    {"svg", "SVG", "image/svg+xml", true},
};

/* What the panel may set. None of these names a file. */
static const struct {
    const char *name;
    const char *replaces[2]; /* flags of `animc serve` that give way to it, besides its own */
} options[] = {
    {"format", {NULL}}, {"width", {"scale", "height"}}, {"fps", {NULL}},
    {"frames", {NULL}}, {"max-size", {NULL}},           {"quality", {NULL}},
};

bool export_takes_option(const char *name) {
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (strcmp(name, options[i].name) == 0) {
            return true;
        }
    }
    return false;
}

void reply_add_formats(Reply *reply) {
    for (const ExportFormat *format = formats; format < formats + COUNT_OF(formats); format++) {
        buffer_format(&reply->members, "%s{\"name\":\"%s\",\"title\":\"%s\",\"type\":\"%s\",\"quality\":%s}",
                      format == formats ? ",\"formats\":[" : ",", format->name, format->title, format->type,
                      format->takes_quality ? "true" : "false");
    }
    buffer_append_byte(&reply->members, ']');
}

/* NULL if the request doesn't give it. */
static const char *request_option(const Request *request, const char *name) {
    for (size_t i = 0; i < request->options.count; i++) {
        const char *option = request->options.items[i];
        if (strncmp(option, name, strlen(name)) == 0 && option[strlen(name)] == '=') {
            return option + strlen(name) + 1;
        }
    }
    return NULL;
}

static const ExportFormat *request_format(const Request *request) {
    const char *name = request_option(request, "format");
    for (size_t i = 0; name && i < COUNT_OF(formats); i++) {
        if (strcmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
    }
    return NULL;
}

static bool request_replaces(const Request *request, const char *flag) {
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *const *others = options[i].replaces;
        if (request_option(request, options[i].name) &&
            (strcmp(flag, options[i].name) == 0 || (others[0] && strcmp(flag, others[0]) == 0) ||
             (others[1] && strcmp(flag, others[1]) == 0))) {
            return true;
        }
    }
    return false;
}

static AnimStatus request_set_options(const Request *request, AnimContext *context) {
    const Command *command = request->sessions->command;
    AnimStatus status = ANIM_OK;
    for (size_t i = 0; status == ANIM_OK && i < command->library_flag_count; i++) {
        if (request_replaces(request, command->library_flags[i].name)) {
            status = anim_set_option(context, command->library_flags[i].option, NULL);
        }
    }
    for (size_t i = 0; status == ANIM_OK && i < COUNT_OF(options); i++) {
        const char *value = request_option(request, options[i].name);
        status = value ? anim_set_option(context, options[i].name, value) : ANIM_OK;
    }
    return status;
}

/* ---- The command line ---- */

/* Appends a space, and the two parts as one word of a POSIX shell. */
static void append_word(Buffer *line, const char *prefix, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=%@";
    const char *quote = word[strspn(word, plain)] || !*word || *word == '=' ? "'" : "";
    buffer_format(line, " %s%s", prefix, quote);
    for (; *word; word++) {
        buffer_append(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    buffer_append_text(line, quote);
}

static void append_flag(Buffer *line, const char *name, const char *value) {
    char prefix[64];
    /* A value such as `--x` would be taken for a flag if it stood alone. */
    snprintf(prefix, sizeof prefix, "--%s%s", name, !value ? "" : value[0] == '-' ? "=" : " ");
    if (value) {
        append_word(line, prefix, value);
    } else {
        buffer_format(line, " %s", prefix);
    }
}

static bool was_read(const AnimContext *context, const char *path) {
    FileStatus file, other;
    size_t count = file_status(path, &file) == 0 ? anim_file_count(context) : 0;
    for (size_t i = 0; i < count; i++) {
        if (file_status(anim_file_path(context, i), &other) == 0 &&
            other.identity.device == file.identity.device && other.identity.inode == file.identity.inode) {
            return true;
        }
    }
    return false;
}

/* The input's name with the format's extension, and never that of a file that it reads, which animc would
 * refuse to write. It holds no `%`, which would make it a pattern. `name` starts empty. */
static void choose_output_name(Buffer *name, const AnimContext *context, const char *input,
                               const char *extension) {
    size_t end = strlen(input);
    while (end > 0 && input[end - 1] == '/') {
        end--;
    }
    size_t start = end;
    while (start > 0 && input[start - 1] != '/') {
        start--;
    }
    start += strspn(input + start, ".-");
    Str stem = {input + start, start < end ? end - start : 0}, own_extension = str_from("");
    for (size_t i = stem.length; i-- > 0 && !own_extension.length;) {
        if (stem.data[i] == '.') {
            own_extension = (Str){stem.data + i + 1, stem.length - i - 1};
            stem.length = i;
        }
    }
    const char *percent = memchr(stem.data, '%', stem.length);
    stem.length = percent ? (size_t)(percent - stem.data) : stem.length;
    buffer_format(name, "%.*s%s.%s", STR_ARGS(stem),
                  stem.length == 0                            ? "reel"
                  : str_is_any_case(own_extension, extension) ? "-export"
                                                              : "",
                  extension);
    while (!name->failed && was_read(context, buffer_text(name))) {
        name->length -= strlen(extension) + 1;
        buffer_format(name, "-export.%s", extension);
    }
}

static void reply_add_command(Request *request, const Session *session, const char *output) {
    const Command *command = request->sessions->command;
    const char *input = command->operands.items[request->key.input];
    Buffer line = {0};
    /* A bare word may be that of a verb. */
    buffer_append_text(&line, strpbrk(input, "./") ? "animc" : "animc render");
    append_word(&line, input[0] == '-' ? "./" : "", input);
    for (size_t i = 0; i < session->defines.count; i++) {
        append_word(&line, "-D ", session->defines.items[i]);
    }
    for (size_t i = 0; i < command->library_flag_count; i++) {
        if (!request_replaces(request, command->library_flags[i].name)) {
            append_flag(&line, command->library_flags[i].name, command->library_flags[i].value);
        }
    }
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *value = request_option(request, options[i].name);
        if (value && strcmp(options[i].name, "format") != 0) {
            append_flag(&line, options[i].name, value);
        }
    }
    append_word(&line, "-o ", output);
    Buffer *out = &request->reply.members;
    buffer_append_text(out, ",\"name\":");
    json_append_string(out, output);
    buffer_append_text(out, ",\"command\":");
    json_append_string(out, buffer_text(&line));
    out->failed |= line.failed;
    buffer_free(&line);
}

/* ---- The file ---- */

typedef struct {
    Buffer bytes;
    bool is_too_large;
} ExportedFile;

static bool exported_file_add(void *user, const char *data, size_t size) {
    ExportedFile *file = user;
    file->is_too_large = size > MAX_EXPORT_BYTES - file->bytes.length;
    if (file->is_too_large) {
        return false;
    }
    buffer_append(&file->bytes, data, size);
    errno = ENOMEM;
    return !file->bytes.failed;
}

/* The file waits in memory, since the answer gives the result before it. */
static AnimStatus session_export(Session *session, const ExportFormat *format, ExportedFile *file) {
    AnimStatus status = anim_export_stream(session->input, format->name, exported_file_add, file);
    if (file->is_too_large) {
        anim_diagnostics_clear(session->context);
        command_error(session->context, "run the command line instead",
                      "the file is past the preview's limit of %" PRIu64 " MiB", MAX_EXPORT_BYTES >> 20);
    }
    return status;
}

void answer_export(Request *request) {
    const Command *command = request->sessions->command;
    const ExportFormat *format = request_format(request);
    Session *session = format ? session_create(command, &request->key) : NULL;
    if (!session) {
        request_fail(request, format ? "out of memory" : "the preview exports no such format");
        return;
    }
    Reply *reply = &request->reply;
    ExportedFile file = {0};
    anim_set_progress(session->context, reply_progress, reply);
    AnimStatus status = request_set_options(request, session->context);
    status = status == ANIM_OK ? session_open(session, command, NULL) : status;
    if (status == ANIM_OK) {
        Buffer name = {0};
        choose_output_name(&name, session->context, command->operands.items[request->key.input],
                           format->name);
        reply_add_command(request, session, buffer_text(&name));
        reply->members.failed |= name.failed;
        buffer_free(&name);
        anim_diagnostics_clear(session->context);
        status = session_export(session, format, &file);
    }
    if (status == ANIM_OK) {
        buffer_format(&reply->members, ",\"frames\":%" PRId64 ",\"seconds\":%.9g",
                      anim_output_frames(session->input, 0), anim_output_seconds(session->input, 0));
    }
    reply_take_diagnostics(reply, session->context);
    session_free(session);
    reply_send_result(reply, status == ANIM_OK);
    if (status == ANIM_OK) {
        reply_send(reply, file.bytes.data, file.bytes.length);
    }
    buffer_free(&file.bytes);
}
