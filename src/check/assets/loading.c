/* Finds the files that a scene names, and reads each once. */
#include "base/limits.h"
#include "check/assets/assets.h"
#include "check/expr/convert.h"
#include "codec/mistaken_file.h"

struct LoadedFile {
    const char *path;
    FileIdentity identity;
    FileLoader *loader; /* one of these two is set */
    const AssetType *type;
    Value value;
    LoadedFile *next;
};

uint32_t origin_add(Checker *checker, const Source *source, const char *path) {
    ARENA_PUSH(&checker->work, checker->origins, ((Origin){source, path}));
    return (uint32_t)checker->origins.count;
}

uint32_t origin_of(const Checker *checker, const Source *source) {
    for (size_t i = 0; source && i < checker->origins.count; i++) {
        if (checker->origins.items[i].source == source) {
            return (uint32_t)i + 1;
        }
    }
    return 0;
}

const char *named_path(Checker *checker, Term name) {
    name = term_require_constant(checker, term_convert_kind(checker, name, TYPE_STRING, "a file's name"),
                                 "a file's name");
    if (term_failed(name)) {
        return NULL;
    }
    Str path = name.value.string;
    if (path.length == 0 || memchr(path.data, '\0', path.length)) {
        checker_error(checker, name.span, "a file's name can't be empty or hold a NUL character");
        return NULL;
    }
    checker_charge(checker, 16 + path.length / 16, name.span);
    uint32_t origin = name.value.origin ? name.value.origin : origin_of(checker, name.span.source);
    return path_beside(&checker->work, origin ? checker->origins.items[origin - 1].path : NULL, path);
}

static const LoadedFile *find_loaded(Checker *checker, const LoadedFile *wanted, bool by_identity) {
    for (const LoadedFile *file = checker->loaded; file; file = file->next) {
        bool same = by_identity ? memcmp(&file->identity, &wanted->identity, sizeof file->identity) == 0
                                : strcmp(file->path, wanted->path) == 0;
        if (same && file->loader == wanted->loader && file->type == wanted->type) {
            return file;
        }
        checker_charge(checker, 1, checker->at);
    }
    return NULL;
}

/* Markup is left to the loader, since a map is XML and `read` may want a page's source. */
static Value load_bytes(Checker *checker, const char *path, Span named_at, FileLoader *loader) {
    const MistakenFile *mistaken = mistaken_file_find(buffer_str(&checker->file_bytes));
    if (mistaken && !mistaken->is_markup) {
        diagnostic_hint(checker_error(checker, named_at, "`%s` is %s", path, mistaken->kind), "%s",
                        mistaken->hint);
        return (Value){0};
    }
    return loader(checker, path, named_at);
}

Value load_path(Checker *checker, const char *path, size_t limit, Span named_at, FileLoader *loader) {
    LoadedFile file = {.path = path, .loader = loader};
    const LoadedFile *known = find_loaded(checker, &file, false);
    if (known) {
        return known->value;
    }
    if (files_read_named(checker->request->files, path, limit, named_at, &checker->file_bytes,
                         checker->diagnostics)) {
        checker_charge(checker, checker->file_bytes.length / 64, named_at);
        known = files_identity(checker->request->files, path, &file.identity)
                    ? find_loaded(checker, &file, true)
                    : NULL;
        file.value = known ? known->value : load_bytes(checker, path, named_at, loader);
    }
    file.next = checker->loaded;
    checker->loaded = arena_copy(&checker->work, &file, sizeof file);
    return file.value;
}

Term load_file(Checker *checker, Term name, FileLoader *loader) {
    const char *path = named_path(checker, name);
    return path ? term_constant(load_path(checker, path, LIMIT_FILE_BYTES, name.span, loader), name.span)
                : TERM_ERROR;
}

void trail_to_name(Checker *checker, size_t first, Span named_at, const char *what) {
    for (size_t i = first; named_at.source && i < diagnostics_count(checker->diagnostics); i++) {
        const Diagnostic *diagnostic = diagnostics_at(checker->diagnostics, i);
        if (diagnostic->place.file && strcmp(diagnostic->place.file, named_at.source->name) != 0) {
            diagnostic_trail((Diagnostic *)diagnostic, named_at, "in the %s named here", what);
        }
    }
}

static Value load_new_asset(Checker *checker, const char *path, Span named_at, const AssetType *type) {
    const CheckRequest *scene = checker->request;
    AssetRequest request = {path, named_at, 0, scene->files, scene->diagnostics, scene->cancel};
    for (const Asset *other = checker->scene->assets; other; other = other->next) {
        request.number += other->type == type;
    }
    size_t first = diagnostics_count(checker->diagnostics);
    Asset *asset = type->load(&request);
    trail_to_name(checker, first, named_at, "file");
    if (!asset) {
        if (!checker_has_failed(checker)) { /* it was cancelled */
            longjmp(checker->abandon, 1);
        }
        return (Value){0};
    }
    asset->type = type;
    asset->next = checker->scene->assets;
    checker->scene->assets = asset;
    checker->asset_bytes += asset->bytes;
    checker_charge(checker, asset->work, named_at);
    return value_internal(asset);
}

Term load_asset(Checker *checker, Term name, const AssetType *type) {
    LoadedFile file = {.path = named_path(checker, name), .type = type};
    if (!file.path) {
        return TERM_ERROR;
    }
    checker->at = name.span;
    const LoadedFile *known = find_loaded(checker, &file, false);
    if (known) {
        return term_constant(known->value, name.span);
    }
    Files *files = checker->request->files;
    if (files_has_named(files, file.path) && files_identity(files, file.path, &file.identity)) {
        known = find_loaded(checker, &file, true);
    }
    if (known && !files_record(files, file.path)) {
        report_no_memory(checker->diagnostics);
    }
    file.value = known ? known->value : load_new_asset(checker, file.path, name.span, type);
    file.next = checker->loaded;
    checker->loaded = arena_copy(&checker->work, &file, sizeof file);
    return term_constant(file.value, name.span);
}

void origin_spread(Value *value, uint32_t origin) {
    value->origin = origin;
    for (size_t i = 0; (value->kind == TYPE_LIST || value->kind == TYPE_RECORD) && i < value->items->count;
         i++) {
        origin_spread((Value *)&value->items->values[i], origin);
    }
}
