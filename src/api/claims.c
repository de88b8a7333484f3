/* Which job of a batch writes which file. One table holds three kinds of key: a file's path, a folder's path
 * with a slash after it, and a pattern, which has a NUL in place of its number. */
#include "api/context.h"
#include "base/symbol.h"
#include "output/destination.h"

#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define KEY_SIZE (PATH_MAX + NAME_MAX + 2)

typedef struct Entry {
    Claim claim;
    const char *path; /* the file; for a pattern, one of its files */
    int digits;       /* the fewest that a pattern's number has; -1 for a file */
    struct Entry *next;
} Entry;

/* The first two jobs that have a key. Whichever job asks, one of them is another. */
typedef struct {
    const Entry *entries[2];
} Holders;

struct Claims {
    AnimContext *context;
    Arena arena;
    Symbols keys;
    Holders *holders; /* by the key's id */
    size_t holder_capacity;
    Entry *first, **end;
    MadeFolders made;
};

Claims *claims_create(AnimContext *context) {
    Claims *claims = calloc(1, sizeof *claims);
    if (claims) {
        *claims = (Claims){.context = context, .keys.arena = &claims->arena, .end = &claims->first};
    }
    return claims;
}

void claims_free(Claims *claims) {
    if (claims) {
        arena_free(&claims->arena);
        free(claims);
    }
}

/* False without memory. */
static bool claims_hold(Claims *claims, Str key, const Entry *entry) {
    size_t count = claims->keys.count;
    Holders *all = arena_grow(&claims->arena, claims->holders, count, &claims->holder_capacity, sizeof *all);
    const Symbol *symbol = all ? symbol_intern(&claims->keys, key) : NULL;
    if (!symbol) {
        return false;
    }
    claims->holders = all;
    Holders *holders = &all[symbol->id];
    if (symbol->id == count) {
        *holders = (Holders){{entry, NULL}};
    } else if (!holders->entries[1] && holders->entries[0]->claim.job != entry->claim.job) {
        holders->entries[1] = entry;
    }
    return true;
}

static Str pattern_key(char key[KEY_SIZE], Str prefix, const char *suffix) {
    int length = snprintf(key, KEY_SIZE, "%.*s%c%s", STR_ARGS(prefix), '\0', suffix);
    return (Str){key, (size_t)length};
}

static bool claims_add(Claims *claims, size_t job, const Destination *destination) {
    Arena *arena = &claims->arena;
    const char *canonical = destination->canonical;
    bool is_pattern = destination->is_sequence;
    Str path = is_pattern
                   ? arena_format(arena, "%s%0*d%s", canonical, destination->digits, 0, destination->suffix)
                   : arena_str(arena, str_from(canonical));
    const char *name = arena_str(arena, str_from(destination->given)).data;
    Entry *entry = ARENA_NEW(arena, Entry);
    if (!path.data || !name || !entry) {
        return report_no_memory(claims->context->diagnostics);
    }
    *entry = (Entry){{job, name}, path.data, is_pattern ? destination->digits : -1, NULL};
    *claims->end = entry;
    claims->end = &entry->next;
    char key[KEY_SIZE];
    bool is_held = claims_hold(
        claims, is_pattern ? pattern_key(key, str_from(canonical), destination->suffix) : path, entry);
    for (size_t i = 0; is_held && i < path.length; i++) {
        is_held = path.data[i] != '/' || claims_hold(claims, (Str){path.data, i + 1}, entry);
    }
    return is_held || report_no_memory(claims->context->diagnostics);
}

/* Only a signal ends a write that a pipe holds up, and the jobs' threads take none. */
static bool destination_suits_batch(const Destination *destination, Diagnostics *diagnostics) {
    if (!destination_is_stream(destination)) {
        return true;
    }
    const char *name = strcmp(destination->given, "-") == 0 ? "standard output" : destination->given;
    diagnostic_hint(
        report_file(diagnostics, SEVERITY_ERROR, name, "a batch writes files, not pipes or devices"),
        "name a file for each job, or give each a command of its own");
    return false;
}

/* A name that can't be resolved can't be written either. It is left out, and its own job says why. */
static AnimStatus claims_add_frames(Claims *claims, size_t job, Destination *destination) {
    const FrameSource one_frame = {.count = 1, .whole_count = 1};
    Diagnostics *ignored = diagnostics_create();
    bool has_memory = ignored || report_no_memory(claims->context->diagnostics);
    if (has_memory && destination_plan(destination, &one_frame, 0, ignored)) {
        has_memory = claims_add(claims, job, destination);
        const Format *format = destination->format;
        Destination atlas;
        if (claims->context->options.sheet > 0 && format->still && format->has_alpha &&
            destination_beside(&atlas, destination, "json", ignored)) {
            has_memory = has_memory && claims_add(claims, job, &atlas);
        }
    }
    diagnostics_free(ignored);
    return has_memory ? ANIM_OK : ANIM_FAILED;
}

/* What a folder's frames are called depends on whether they are text, which is not known yet. */
AnimStatus claims_add_output(Claims *claims, size_t job, const char *output) {
    AnimContext *context = claims->context;
    for (int is_text = 0; is_text <= 1; is_text++) {
        Destination destination;
        if (!destination_parse(&destination, output, context->options.format, is_text,
                               context->diagnostics) ||
            !destination_suits_batch(&destination, context->diagnostics)) {
            return ANIM_BAD_ARGUMENT;
        }
        AnimStatus status = claims_add_frames(claims, job, &destination);
        if (status != ANIM_OK || !destination.is_folder) {
            return status;
        }
    }
    return ANIM_OK;
}

AnimStatus claims_add_depfile(Claims *claims, size_t job, const char *depfile) {
    Diagnostics *diagnostics = claims->context->diagnostics;
    Destination destination;
    if (!destination_exact(&destination, depfile, diagnostics)) {
        return ANIM_FAILED;
    }
    if (!destination_suits_batch(&destination, diagnostics)) {
        return ANIM_BAD_ARGUMENT;
    }
    return claims_add(claims, job, &destination) ? ANIM_OK : ANIM_FAILED;
}

static const Entry *other_holder(const Claims *claims, Str key, size_t job) {
    const Symbol *symbol = symbol_find(&claims->keys, key);
    if (!symbol) {
        return NULL;
    }
    const Holders *holders = &claims->holders[symbol->id];
    return holders->entries[holders->entries[0]->claim.job == job];
}

/* Any run of digits in the file's name may be a pattern's number. With `is_sample`, the path stands for files
 * with longer numbers too. */
static const Entry *other_writer(const Claims *claims, const char *path, size_t job, bool is_sample) {
    const Entry *found = other_holder(claims, str_from(path), job);
    for (size_t start = path_folder_length(path); !found && path[start]; start++) {
        for (size_t digits = strspn(path + start, DIGITS); !found && digits > 0; digits--) {
            char key[KEY_SIZE];
            found = other_holder(claims, pattern_key(key, (Str){path, start}, path + start + digits), job);
            found = found && (is_sample || digits >= (size_t)found->digits) ? found : NULL;
        }
    }
    return found;
}

bool claims_find_clash(const Claims *claims, Claim pair[2]) {
    for (const Entry *entry = claims->first; entry; entry = entry->next) {
        const Entry *other = other_writer(claims, entry->path, entry->claim.job, entry->digits >= 0);
        if (!other) {
            char folder[KEY_SIZE];
            snprintf(folder, sizeof folder, "%s/", entry->path);
            other = other_holder(claims, str_from(folder), entry->claim.job);
        }
        if (other) {
            bool is_later = entry->claim.job > other->claim.job;
            pair[is_later] = entry->claim;
            pair[!is_later] = other->claim;
            return true;
        }
    }
    return false;
}

const Claim *claims_find_writer(const Claims *claims, const char *path, size_t reader) {
    char real[PATH_MAX];
    const Entry *entry = path_resolve(path, real) == 0 ? other_writer(claims, real, reader, false) : NULL;
    return entry ? &entry->claim : NULL;
}

/* A folder that can't be made is for its job to report. */
void claims_make_folders(Claims *claims) {
    for (const Entry *entry = claims->first; entry; entry = entry->next) {
        folders_make(&claims->made, entry->path);
    }
}

void claims_release_folders(Claims *claims) {
    folders_release(&claims->made, true);
}
