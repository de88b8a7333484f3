/* Source files: the scene's own, and those that it imports. */
#include "base/limits.h"
#include "check/expand.h"
#include "check/loading.h"
#include "syntax/parser.h"

struct SourceFile {
    Scope *scope;
    bool expanding;
    FileIdentity identity;
    SourceFile *next;
};

/* Gives up on a file that could not be read whole: every name that it lost would be one more error. */
static SourceFile *expand_file(Checker *checker, const char *name, const char *path, Str bytes,
                               AstName site) {
    const Source *source = source_decode(checker->lasting, name, bytes, checker->diagnostics);
    checker->at = source ? (Span){source, 0, 0} : checker->at;
    const AstFile *ast = source ? parse_file(source, &checker->symbols, checker->diagnostics) : NULL;
    if (!ast || ast->is_partial) {
        longjmp(checker->abandon, 1);
    }
    origin_add(checker, source, path);
    ARENA_PUSH(&checker->work, checker->trees, ast);
    lookahead_prepare(checker, ast);
    SourceFile *file = ARENA_NEW(&checker->work, SourceFile);
    *file = (SourceFile){scope_create(checker, SCOPE_FILE, NULL, site), true, .next = checker->files};
    checker->files = file;
    if (path) {
        file_identity(path, &file->identity);
    }
    Node *root = checker->scene->root;
    root->span = root->span.source ? root->span : (Span){source, 0, 0};

    Context outer = checker->context;
    checker->context =
        (Context){file->scope, root, root, root, .role = site.symbol ? ROLE_IMPORT : ROLE_FILE};
    checker_descend(checker, site.span);
    expand_block(checker, &ast->body, NULL);
    checker_ascend(checker);
    checker->context = outer;
    file->expanding = false;
    return file;
}

Scope *expand_main_file(Checker *checker) {
    const CheckRequest *request = checker->request;
    return expand_file(checker, request->name, request->path, request->bytes, (AstName){0})->scope;
}

static const SourceFile *find_file(const Checker *checker, const char *path) {
    FileIdentity identity;
    const SourceFile *file = file_identity(path, &identity) ? checker->files : NULL;
    while (file && (file->identity.device != identity.device || file->identity.inode != identity.inode)) {
        file = file->next;
    }
    return file;
}

/* What a file imports, it passes on. */
static void adopt_names(Checker *checker, const Scope *imported) {
    Scope *scope = checker->context.scope;
    for (const Binding *binding = imported->bindings; binding; binding = binding->next) {
        const Binding *known = scope_find_own(scope, binding->name.symbol);
        checker_charge(checker, 1, checker->at);
        if (!known || known->name.span.source != binding->name.span.source) {
            Binding *own = scope_declare(checker, scope, binding->name, binding->kind);
            Binding *next = own->next;
            *own = *binding;
            own->next = next;
        }
    }
}

void expand_import(Checker *checker, const AstItem *item) {
    Span span = item->import.path_span;
    int depth = 0;
    for (const Scope *scope = checker->context.scope; scope; scope = scope->from) {
        depth++;
    }
    if (depth > LIMIT_NESTING) {
        checker_abandon(checker, span, "imports within each other pass the limit of 256 levels of nesting");
    }
    const char *path = named_path(checker, term_constant(value_string(item->import.path), span));
    if (!path || !files_read_named(checker->request->files, path, LIMIT_FILE_BYTES, span,
                                   &checker->file_bytes, checker->diagnostics)) {
        longjmp(checker->abandon, 1);
    }
    checker_charge(checker, checker->file_bytes.length / 64, span);
    checker_charge(checker, 100 + checker->origins.count / 8, span);
    const SourceFile *file = find_file(checker, path);
    if (file && file->expanding) {
        checker_abandon(
            checker, span,
            checker_text(checker,
                         "\"%s\" imports itself, in a cycle; move what the files share into one of its own",
                         path));
    }
    if (!file) {
        AstName site = {symbol_intern(&checker->symbols, item->import.path), span};
        file = expand_file(checker, path, path, buffer_str(&checker->file_bytes), site);
    }
    adopt_names(checker, file->scope);
}
