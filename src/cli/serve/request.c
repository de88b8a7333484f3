#include "cli/serve/request.h"

#include <civetweb.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define MAX_FIELDS 2000

static bool read_whole(const char *text, int base, uint64_t *number) {
    size_t digits = strspn(text, base == 16 ? "0123456789abcdef" : "0123456789");
    errno = 0;
    *number = strtoull(text, NULL, base);
    return digits > 0 && !text[digits] && errno == 0;
}

static bool read_index(const char *text, int64_t *index) {
    uint64_t number;
    bool is_read = read_whole(text, 10, &number) && number <= INT32_MAX;
    *index = is_read ? (int64_t)number : 0;
    return is_read;
}

static bool read_real(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end > text && !*end && isfinite(*number);
}

static bool read_option(Request *request, const char *name, const char *value) {
    Buffer option = {0};
    buffer_format(&option, "%s=%s", name, value);
    bool is_added = !option.failed && string_list_add(&request->options, buffer_text(&option));
    buffer_free(&option);
    return is_added;
}

/* False for a name that no request has, too. */
static bool request_set(Request *request, const char *name, const char *value) {
    int64_t index;
    if (strcmp(name, "input") == 0) {
        bool is_read = read_index(value, &index);
        request->key.input = (size_t)index;
        return is_read && request->key.input < request->sessions->command->operands.count;
    }
    if (strcmp(name, "define") == 0) {
        return value[0] != '=' && strchr(value, '=') && string_list_add(&request->key.defines, value);
    }
    if (strcmp(name, "node") == 0) {
        bool is_read = read_index(value, &request->node);
        buffer_append(&request->nodes, &request->node, sizeof request->node);
        return is_read && !request->nodes.failed;
    }
    return strcmp(name, "revision") == 0  ? read_whole(value, 16, &request->key.revision)
           : strcmp(name, "picture") == 0 ? read_whole(value, 10, &request->picture)
           : strcmp(name, "frame") == 0   ? read_index(value, &request->frame)
           : strcmp(name, "x") == 0       ? read_real(value, &request->x)
           : strcmp(name, "y") == 0       ? read_real(value, &request->y)
                                          : export_takes_option(name) && read_option(request, name, value);
}

/* `field` is NAME=VALUE, as a form encodes it. It is decoded in place. */
static bool request_parse_field(Request *request, char *field) {
    char *value = strchr(field, '=');
    if (!value) {
        return false;
    }
    *value++ = '\0';
    int size = (int)strlen(value);
    int length = mg_url_decode(value, size, value, size + 1, 1);
    return length >= 0 && strlen(value) == (size_t)length && request_set(request, field, value);
}

const char *request_parse(Request *request, const char *query) {
    request->node = -1;
    char *copy = strdup(query ? query : ""), *rest = NULL;
    const char *problem = copy ? NULL : "out of memory";
    int count = 0;
    for (char *field = copy ? strtok_r(copy, "&", &rest) : NULL; field && !problem;
         field = strtok_r(NULL, "&", &rest)) {
        if (++count > MAX_FIELDS) {
            problem = "the query has too many fields";
        } else if (!request_parse_field(request, field)) {
            problem = "a field of the query has an unknown name or a wrong value";
        }
    }
    free(copy);
    return problem;
}

void request_free(Request *request) {
    string_list_free(&request->key.defines);
    string_list_free(&request->options);
    buffer_free(&request->nodes);
}

void request_fail(Request *request, const char *message) {
    Buffer *out = &request->reply.diagnostics;
    buffer_format(out, "%s{\"severity\":\"error\",\"message\":", out->length > 0 ? "," : "");
    json_append_string(out, message);
    buffer_append_text(out, ",\"text\":");
    json_append_string(out, message);
    buffer_append_byte(out, '}');
    reply_send_result(&request->reply, false);
}

Session *request_borrow(Request *request) {
    const Command *command = request->sessions->command;
    Session *session = sessions_borrow(request->sessions, &request->key);
    session = session ? session : session_create(command, &request->key);
    if (!session) {
        request_fail(request, "out of memory");
        return NULL;
    }
    anim_set_progress(session->context, reply_progress, &request->reply);
    if (!session->input && session_open(session, command, NULL) != ANIM_OK) {
        request_finish(request, session, ANIM_FAILED);
        return NULL;
    }
    /* The page has had the warnings of opening from its watch. */
    anim_diagnostics_clear(session->context);
    return session;
}

void request_finish(Request *request, Session *session, AnimStatus status) {
    reply_take_diagnostics(&request->reply, session->context);
    /* It goes back first, since the page may answer the result at once with another request. */
    if (session->input) {
        sessions_keep(request->sessions, session);
    } else {
        session_free(session);
    }
    reply_send_result(&request->reply, status == ANIM_OK);
}
