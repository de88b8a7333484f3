#include "cli/serve/session.h"

#include <stdlib.h>

static bool string_list_copy(StringList *copy, const StringList *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (!string_list_add(copy, list->items[i])) {
            return false;
        }
    }
    return true;
}

Session *session_create(const Command *command, const SessionKey *key) {
    Session *session = calloc(1, sizeof *session);
    if (!session) {
        return NULL;
    }
    session->key = *key;
    session->key.defines = (StringList){0};
    session->context = anim_context_create();
    bool is_ready = session->context && string_list_copy(&session->key.defines, &key->defines) &&
                    command_set_options(command, session->context) == ANIM_OK;
    if (!is_ready) {
        session_free(session);
        return NULL;
    }
    return session;
}

void session_free(Session *session) {
    if (!session) {
        return;
    }
    anim_input_free(session->input);
    anim_context_free(session->context);
    string_list_free(&session->key.defines);
    string_list_free(&session->defines);
    free(session->sent);
    free(session->drawn);
    free(session);
}

/* ---- Opening ---- */

/* Sets the parameter of NAME=VALUE, or else unsets it. */
static AnimStatus session_set_define(Session *session, const char *define, bool is_wanted) {
    size_t length = strcspn(define, "=");
    char *name = strndup(define, length);
    if (!name || (is_wanted && !string_list_add(&session->defines, define))) {
        free(name);
        command_error(session->context, NULL, "out of memory");
        return ANIM_FAILED;
    }
    AnimStatus status = anim_set_param(session->context, name, is_wanted ? define + length + 1 : NULL);
    free(name);
    return status;
}

/* `description` is anim_describe's text, which has a line for each parameter. NULL stands for any name. */
static bool has_param(const char *description, const char *define) {
    static const char heading[] = "\nparam ";
    size_t length = strcspn(define, "=");
    const char *line = description;
    while (line && (line = strstr(line, heading))) {
        line += strlen(heading);
        line += strspn(line, " ");
        if (strncmp(line, define, length) == 0 && line[length] == ' ') {
            return true;
        }
    }
    return !description;
}

/* With those defines that `description` has parameters for. */
static AnimStatus session_try_open(Session *session, const Command *command, Watch *watch,
                                   const char *description) {
    const StringList *defines = &session->key.defines;
    AnimStatus status = ANIM_OK;
    anim_input_free(session->input);
    session->input = NULL;
    anim_diagnostics_clear(session->context);
    string_list_free(&session->defines);
    for (size_t i = 0; status == ANIM_OK && i < defines->count; i++) {
        status = session_set_define(session, defines->items[i], has_param(description, defines->items[i]));
    }
    if (status != ANIM_OK) {
        return status;
    }
    if (!watch) {
        return anim_open_file(session->context, command->operands.items[session->key.input], &session->input);
    }
    bool is_new;
    watch->reporter->context = session->context;
    status = watch_open(watch, &session->input, &is_new);
    session->key.revision = watch->opened;
    return status;
}

AnimStatus session_open(Session *session, const Command *command, Watch *watch) {
    AnimStatus status = session_try_open(session, command, watch, NULL);
    if (status != ANIM_BAD_ARGUMENT || session->key.defines.count == 0) {
        return status;
    }
    /* Only an opened input can say which parameters it has. */
    status = session_try_open(session, command, watch, "");
    const char *text = status == ANIM_OK ? anim_describe(session->input, false) : NULL;
    char *description = text ? strdup(text) : NULL;
    status = session_try_open(session, command, watch, description);
    free(description);
    return status;
}

/* ---- Those that are idle ---- */

static bool keys_equal(const SessionKey *a, const SessionKey *b) {
    bool equal = a->input == b->input && a->revision == b->revision && a->is_background == b->is_background &&
                 a->defines.count == b->defines.count;
    for (size_t i = 0; equal && i < a->defines.count; i++) {
        equal = strcmp(a->defines.items[i], b->defines.items[i]) == 0;
    }
    return equal;
}

static Session *sessions_remove(Sessions *sessions, size_t index) {
    Session *session = sessions->idle[index];
    for (sessions->idle_count--; index < sessions->idle_count; index++) {
        sessions->idle[index] = sessions->idle[index + 1];
    }
    return session;
}

Session *sessions_borrow(Sessions *sessions, const SessionKey *key) {
    Session *session = NULL;
    mutex_lock(&sessions->lock);
    for (size_t i = sessions->idle_count; !session && i-- > 0;) {
        session = keys_equal(&sessions->idle[i]->key, key) ? sessions_remove(sessions, i) : NULL;
    }
    mutex_unlock(&sessions->lock);
    return session;
}

void sessions_keep(Sessions *sessions, Session *session) {
    anim_set_progress(session->context, NULL, NULL);
    mutex_lock(&sessions->lock);
    Session *oldest = sessions->idle_count == MAX_IDLE_SESSIONS ? sessions_remove(sessions, 0) : NULL;
    sessions->idle[sessions->idle_count++] = session;
    mutex_unlock(&sessions->lock);
    session_free(oldest);
}
