#include "check/expand/library.h"

#include "check/assets/assets.h"

#define PREFIX "@std/"

static bool has_prefix(Str name) {
    return name.length >= strlen(PREFIX) && memcmp(name.data, PREFIX, strlen(PREFIX)) == 0;
}

static _Noreturn void refuse_name(Checker *checker, Str name, Span span) {
    Diagnostic *error = checker_error(checker, span, "the standard library has no \"%.*s\"", STR_ARGS(name));
    const char *names = "";
    for (const LibraryFile *file = library_files; file->name; file++) {
        const char *joint = file == library_files ? "" : file[1].name ? ", " : " and ";
        names = checker_text(checker, "%s%s\"%s\"", names, joint, file->name);
    }
    diagnostic_hint(error, "it has %s", names);
    longjmp(checker->abandon, 1);
}

const LibraryFile *library_find(Checker *checker, Str name, const char *path, Span span) {
    if (!has_prefix(name) ||
        (!library_holds(checker, span) && files_has_named(checker->request->files, path))) {
        return NULL;
    }
    for (const LibraryFile *file = library_files; file->name; file++) {
        if (str_is(name, file->name)) {
            return file;
        }
    }
    refuse_name(checker, name, span);
}

/* An author's file may have such a name too, but it has a path. The first origin is the scene itself. */
bool library_holds(const Checker *checker, Span span) {
    if (!span.source || !span.source->name || !has_prefix(str_from(span.source->name))) {
        return false;
    }
    uint32_t origin = origin_of(checker, span.source);
    return origin > 1 && !checker->origins.items[origin - 1].path;
}
