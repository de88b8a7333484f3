/* The first phase: walks files and blocks, making nodes and recording definitions for later. */
#include "check/expand/expand.h"

#include "base/limits.h"
#include "check/assets/assets.h"
#include "check/expand/emitters.h"
#include "check/expand/library.h"
#include "check/expand/loops.h"
#include "check/identity.h"
#include "check/properties.h"
#include "check/thunk.h"
#include "syntax/parser.h"

/* A node's name is visible above its line, even to the head of a `for` or `if`. A statement with such a head
 * waits until the rest of its block has been expanded; the first part of this file tells which statements
 * those are. */

/* How many `let`s, functions and components are looked into from one statement. */
#define MOST_FOLLOWED 256

/* Where a name is given to a node. */
struct NodeNaming {
    Span span;
    NodeNaming *next;
};

typedef struct {
    AstVisitor visitor;
    Checker *checker;
    Span block, statement;
    int followed;
    bool waits;
} Lookahead;

static void skip_expr(AstVisitor *visitor, const AstExpr *expr) {
    (void)visitor;
    (void)expr;
}

static void note_naming(AstVisitor *visitor, const AstItem *item) {
    Checker *checker = ((Lookahead *)visitor)->checker;
    const Symbol *name = item->kind == ITEM_NODE ? item->node.name.symbol : NULL;
    if (name) {
        while (checker->namings.count <= name->id) {
            ARENA_PUSH(&checker->work, checker->namings, NULL);
        }
        NodeNaming naming = {item->span, checker->namings.items[name->id]};
        checker->namings.items[name->id] = arena_copy(&checker->work, &naming, sizeof naming);
    }
    ast_walk_item(visitor, item);
}

static void lookahead_prepare(Checker *checker, const AstFile *file) {
    Lookahead look = {{skip_expr, note_naming}, checker, .waits = false};
    ast_walk_block(&look.visitor, &file->body);
}

static bool lies_within(Span inner, Span outer) {
    return inner.source == outer.source && inner.start >= outer.start && inner.end <= outer.end;
}

static bool is_named_elsewhere(const Lookahead *look, const Symbol *name) {
    const NodeNaming *naming =
        name->id < look->checker->namings.count ? look->checker->namings.items[name->id] : NULL;
    bool elsewhere = false;
    for (; naming && !lies_within(naming->span, look->statement); naming = naming->next) {
        checker_charge(look->checker, 1, look->statement);
        elsewhere |= lies_within(naming->span, look->block);
    }
    return elsewhere && !naming;
}

static void look_at_head(AstVisitor *visitor, const AstExpr *expr) {
    Lookahead *look = (Lookahead *)visitor;
    const Binding *binding = expr->kind == AST_NAME ? scope_lookup(look->checker, expr->name) : NULL;
    const AstExpr *definition =
        !binding                            ? NULL
        : binding->kind == BINDING_FUNCTION ? binding->definition.item->definition.value
        : binding->kind == BINDING_THUNK && binding->thunk->state != THUNK_DONE ? binding->thunk->ast
                                                                                : NULL;
    checker_charge(look->checker, 1, look->statement);
    checker_descend(look->checker, expr->span);
    if (expr->kind == AST_NAME && !binding) {
        look->waits |= is_named_elsewhere(look, expr->name);
    } else if (definition && look->followed++ < MOST_FOLLOWED && look->checker->depth < MOST_FOLLOWED) {
        look_at_head(visitor, definition);
    }
    ast_walk_expr(visitor, expr);
    checker_ascend(look->checker);
}

typedef struct {
    AstVisitor visitor;
    Checker *checker;
    const Symbol *name;
    bool found;
} NameSearch;

static void search_expr(AstVisitor *visitor, const AstExpr *expr) {
    NameSearch *search = (NameSearch *)visitor;
    checker_charge(search->checker, 1, expr->span);
    search->found |= expr->kind == AST_NAME && expr->name == search->name;
    ast_walk_expr(visitor, expr);
}

static void search_heads(AstVisitor *visitor, const AstItem *item) {
    checker_charge(((NameSearch *)visitor)->checker, item->kind != ITEM_PROPERTY, item->span);
    if (item->kind == ITEM_FOR || item->kind == ITEM_IF || item->kind == ITEM_NODE) {
        ast_walk_item(visitor, item);
    }
}

static bool heads_read(Checker *checker, const AstBlock *body, const Symbol *name) {
    NameSearch search = {{search_expr, search_heads}, checker, name, false};
    ast_walk_block(&search.visitor, body);
    return search.found;
}

/* Timelines are left out, as they wait for every node anyway. An instance's arguments may end up in its
 * body's heads. */
static void look_at_statement(AstVisitor *visitor, const AstItem *item) {
    Lookahead *look = (Lookahead *)visitor;
    checker_charge(look->checker, item->kind != ITEM_PROPERTY, item->span);
    if (item->kind == ITEM_FOR || item->kind == ITEM_IF) {
        ast_walk_item(visitor, item);

    } else if (item->kind == ITEM_NODE) {
        const Binding *component = scope_lookup(look->checker, item->node.kind.symbol);
        const AstBlock *body = component && component->kind == BINDING_COMPONENT
                                   ? component->definition.item->definition.body
                                   : NULL;
        for (size_t i = 0; body && i < item->node.body->count; i++) {
            const AstItem *argument = item->node.body->items[i];
            if (argument->kind == ITEM_PROPERTY &&
                heads_read(look->checker, body, argument->binding.name.symbol)) {
                look_at_head(visitor, argument->binding.value);
            }
        }
        ast_walk_item(visitor, item);
    }
}

/* Whether a head within `item` names a node that another statement of `block` has yet to make. */
static bool lookahead_waits(Checker *checker, const AstBlock *block, const AstItem *item) {
    Lookahead look = {{look_at_head, look_at_statement}, checker, block->span, item->span, .waits = false};
    if (checker->namings.count > 0 && block->count > 1) {
        look_at_statement(&look.visitor, item);
    }
    return look.waits;
}

/* Source files: the scene's own, and those that it imports. */

struct SourceFile {
    Scope *scope;
    bool expanding;
    FileIdentity identity;
    const Source *source;
    SourceFile *next;
};

/* Gives up on a file that could not be read whole: every name that it lost would be one more error. */
static SourceFile *expand_file(Checker *checker, const char *name, const char *path, Str bytes,
                               AstName site) {
    const Source *source = source_decode(checker->scene_arena, name, bytes, checker->diagnostics);
    checker->at = source ? (Span){source, 0, 0} : checker->at;
    const AstFile *ast = source ? parse_file(source, &checker->symbols, checker->diagnostics) : NULL;
    if (!ast || (ast->is_partial && !checker->request->tolerant)) {
        longjmp(checker->abandon, 1);
    }
    origin_add(checker, source, path);
    ARENA_PUSH(&checker->work, checker->trees, ast);
    lookahead_prepare(checker, ast);
    SourceFile *file = ARENA_NEW(&checker->work, SourceFile);
    *file = (SourceFile){scope_create(checker, SCOPE_FILE, NULL, site), true, .source = source,
                         .next = checker->files};
    checker->files = file;
    if (path) {
        files_identity(checker->request->files, path, &file->identity);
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
    const SourceFile *file = files_identity(checker->request->files, path, &identity) ? checker->files : NULL;
    while (file && (file->identity.device != identity.device || file->identity.inode != identity.inode)) {
        file = file->next;
    }
    return file;
}

/* What a file imports, it passes on. */
static void adopt_names(Checker *checker, Scope *scope, const Scope *imported, bool with_private) {
    for (const Binding *binding = imported->bindings; binding; binding = binding->next) {
        if (!with_private && binding->name.symbol->text.data[0] == '_') {
            continue;
        }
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

/* The library's names go in a scope around the file's own, so that an author's names hide them. Those that
 * start with `_` stay within the library. */
static void adopt_library_names(Checker *checker, const Scope *imported, Span span) {
    Scope *file = checker->context.scope;
    if (!file->parent) {
        file->parent = scope_create(checker, SCOPE_FILE, NULL, (AstName){0});
    }
    adopt_names(checker, file->parent, imported, library_holds(checker, span));
}

static const SourceFile *find_library_file(const Checker *checker, const LibraryFile *wanted) {
    const SourceFile *file = checker->files;
    while (file && !(library_holds(checker, (Span){file->source, 0, 0}) &&
                     strcmp(file->source->name, wanted->name) == 0)) {
        file = file->next;
    }
    return file;
}

static void expand_import(Checker *checker, const AstItem *item) {
    Span span = item->import.path_span;
    int depth = 0;
    for (const Scope *scope = checker->context.scope; scope; scope = scope->from) {
        depth++;
    }
    if (depth > LIMIT_NESTING) {
        checker_abandon(checker, span, "imports within each other pass the limit of 256 levels of nesting");
    }
    const char *path = named_path(checker, term_constant(value_string(item->import.path), span));
    const LibraryFile *built_in = path ? library_find(checker, item->import.path, path, span) : NULL;
    if (!built_in && (!path || !files_read_named(checker->request->files, path, LIMIT_FILE_BYTES, span,
                                                 &checker->file_bytes, checker->diagnostics))) {
        if (checker->request->tolerant) {
            return;
        }
        longjmp(checker->abandon, 1);
    }
    Str bytes = built_in ? (Str){built_in->text, *built_in->size} : buffer_str(&checker->file_bytes);
    const char *name = built_in ? built_in->name : path;
    checker_charge(checker, bytes.length / 64, span);
    checker_charge(checker, 100 + checker->origins.count / 8, span);
    const SourceFile *file = built_in ? find_library_file(checker, built_in) : find_file(checker, path);
    if (file && file->expanding) {
        checker_abandon(
            checker, span,
            checker_text(checker,
                         "\"%s\" imports itself, in a cycle; move what the files share into one of its own",
                         name));
    }
    if (!file) {
        AstName site = {symbol_intern(&checker->symbols, item->import.path), span};
        file = expand_file(checker, name, built_in ? NULL : path, bytes, site);
    }
    if (built_in) {
        adopt_library_names(checker, file->scope, span);
    } else {
        adopt_names(checker, checker->context.scope, file->scope, true);
    }
    if (file->scope->parent) {
        adopt_library_names(checker, file->scope->parent, span);
    }
}

/* Blocks and their statements. */

Span item_head(const AstItem *item) {
    Str text = span_text(item->span);
    uint32_t length = 0;
    while (length < text.length && !strchr(" \t\n{:(\"", text.data[length])) {
        length++;
    }
    return (Span){item->span.source, item->span.start, item->span.start + length};
}

static bool is_at_file_level(Checker *checker, const AstItem *item) {
    const Context *context = &checker->context;
    if (context->scope->kind == SCOPE_FILE && (context->role == ROLE_FILE || context->role == ROLE_IMPORT)) {
        return true;
    }
    Span head = item_head(item);
    checker_error(checker, head, "`%.*s` belongs at the top level of a file, outside any node or loop",
                  STR_ARGS(span_text(head)));
    return false;
}

static void declare_let(Checker *checker, const AstItem *item) {
    AstName name = item->binding.name;
    Thunk *thunk = thunk_create_let(checker, name, item->binding.value);
    thunk->is_let = true;
    if (checker->context.in_loop) { /* two loops side by side may each have a `let` of this name */
        thunk->identity =
            identity_enter(checker, thunk->identity, identity_ordinal(checker, name.symbol, item));
    }
    scope_declare(checker, checker->context.scope, name, BINDING_THUNK)->thunk = thunk;
}

static void declare_definition(Checker *checker, const AstItem *item) {
    bool is_function = item->kind == ITEM_FN;
    is_at_file_level(checker, item);
    Binding *binding = scope_declare(checker, checker->context.scope, item->definition.name,
                                     is_function ? BINDING_FUNCTION : BINDING_COMPONENT);
    binding->definition.item = item;
    binding->definition.scope = checker->context.scope;
    checker->captures++;
    Scope *formals = scope_create(checker, SCOPE_BLOCK, NULL, (AstName){0});
    for (size_t i = 0; i < item->definition.count; i++) {
        scope_declare(checker, formals, item->definition.formals[i].name,
                      BINDING_TERM); /* reports a repeated name */
    }
    scope_release(checker, formals);
}

void declare_block(Checker *checker, const AstBlock *block) {
    checker_charge(checker, block->count, block->span);
    for (size_t i = 0; i < block->count; i++) {
        const AstItem *item = block->items[i];
        if (item->kind == ITEM_LET) {
            declare_let(checker, item);
        } else if (item->kind == ITEM_FN || item->kind == ITEM_COMPONENT) {
            declare_definition(checker, item);
        } else if (item->kind == ITEM_PARAM) {
            is_at_file_level(checker, item);
            declare_param(checker, item);
        } else if (item->kind == ITEM_IMPORT && is_at_file_level(checker, item)) {
            expand_import(checker, item);
        }
    }
}

static void expand_scene(Checker *checker, const AstItem *item) {
    Node *root = checker->scene->root;
    Span keyword = item_head(item);
    if (!is_at_file_level(checker, item)) {
        return;
    }
    if (root->span.end > 0) {
        diagnostic_trail(checker_error(checker, keyword, "a file has only one `scene` block"), root->span,
                         "the first is here");
        return;
    }
    root->span = keyword;
    Context outer = checker->context;
    checker->context.role = ROLE_SCENE;
    checker->context.scope = scope_create(checker, SCOPE_BLOCK, outer.scope, (AstName){0});
    expand_block(checker, item->block, NULL);
    checker->context = outer;
}

static void expand_property(Checker *checker, const AstItem *item) {
    if (checker->context.role != ROLE_FILE) {
        const Context outer = checker->context;
        if (outer.self->kind == &copy_kind) {
            emitter_enter_setting(checker, item->binding.name.symbol);
        }
        property_set(checker, item);
        checker->context = outer;
        return;
    }
    Str name = item->binding.name.symbol->text;
    Diagnostic *error =
        checker_error(checker, item->binding.name.span, "the property `%s` is outside any node", name.data);
    diagnostic_hint(error, kind_find_property(&scene_kind, name)
                               ? "put it in `scene { … }`"
                               : "put it in a node, or name a value with `let`");
}

static bool is_content(const AstItem *item) {
    return item->kind == ITEM_SCENE || item->kind == ITEM_NODE || item->kind == ITEM_PROPERTY ||
           item->kind == ITEM_TIMELINE || item->kind == ITEM_ASSERT;
}

static Deferred defer(Checker *checker, const AstItem *item) {
    checker->captures++;
    return (Deferred){item, checker->context};
}

static void expand_item(Checker *checker, const AstItem *item) {
    BlockRole role = checker->context.role;
    checker->at = item->span;
    if (role == ROLE_IMPORT && is_content(item)) {
        Diagnostic *error =
            checker_error(checker, item_head(item),
                          "an imported file may hold only `let`, `param`, `fn`, `component` and `import`");
        diagnostic_hint(error, "wrap nodes in a `component` to reuse them");
    } else if (role == ROLE_SCENE && item->kind == ITEM_NODE) {
        diagnostic_hint(checker_error(checker, item_head(item), "the `scene` block holds only settings"),
                        "put nodes after its closing `}`");
    } else if (item->kind == ITEM_NODE) {
        expand_node(checker, item);
    } else if (item->kind == ITEM_PROPERTY) {
        expand_property(checker, item);
    } else if (item->kind == ITEM_FOR || item->kind == ITEM_IF) {
        splice_item(checker, item, expand_block, NULL);
    } else if (item->kind == ITEM_TIMELINE) {
        ARENA_PUSH(&checker->work, checker->timelines, defer(checker, item));
    } else if (item->kind == ITEM_ASSERT) {
        ARENA_PUSH(&checker->work, checker->assertions, defer(checker, item));
    }
}

/* A statement that waits for later ones. Its bookmark keeps its place among the children. */
typedef struct Waiting {
    const AstItem *item;
    Node bookmark;
    struct Waiting *next;
} Waiting;

static void expand_at_bookmark(Checker *checker, Waiting *waiting) {
    NodeInfo *info = checker_info(checker, checker->context.self);
    Node *rest = waiting->bookmark.next_sibling;
    Node *last = info->last_child;
    waiting->bookmark.next_sibling = NULL;
    info->last_child = &waiting->bookmark;
    expand_item(checker, waiting->item);
    if (rest) {
        node_append(checker, checker->context.self, rest);
        info->last_child = last;
    }
}

/* Statements that wait for each other are expanded as they stand, which reports the names. */
static void expand_waiting(Checker *checker, const AstBlock *block, Waiting *first) {
    Node *parent = checker->context.self;
    size_t bookmarks = 0;
    for (bool stuck = false; first;) {
        size_t before = bookmarks;
        for (Waiting **link = &first; *link;) {
            if (stuck || !lookahead_waits(checker, block, (*link)->item)) {
                expand_at_bookmark(checker, *link);
                (*link)->bookmark.parent = parent; /* done with */
                *link = (*link)->next;
                bookmarks++;
            } else {
                link = &(*link)->next;
            }
        }
        stuck = bookmarks == before;
    }
    Node *last = NULL;
    for (Node **link = &parent->first_child; *link;) {
        checker_charge(checker, 1, block->span);
        if (!(*link)->kind && (*link)->parent) {
            *link = (*link)->next_sibling;
        } else {
            last = *link;
            link = &last->next_sibling;
        }
    }
    checker_info(checker, parent)->last_child = last;
}

void expand_block(Checker *checker, const AstBlock *block, void *unused) {
    (void)unused;
    declare_block(checker, block);
    /* The scene's settings come first, as any `for` may read them. */
    for (size_t i = 0; checker->context.role != ROLE_IMPORT && i < block->count; i++) {
        if (block->items[i]->kind == ITEM_SCENE) {
            expand_scene(checker, block->items[i]);
        }
    }
    Waiting *waiting = NULL;
    Waiting **end = &waiting;
    for (size_t i = 0; i < block->count; i++) {
        if (lookahead_waits(checker, block, block->items[i])) {
            *end = ARENA_NEW(&checker->work, Waiting);
            (*end)->item = block->items[i];
            node_append(checker, checker->context.self, &(*end)->bookmark);
            end = &(*end)->next;
        } else {
            expand_item(checker, block->items[i]);
        }
    }
    if (waiting) {
        expand_waiting(checker, block, waiting);
    }
}
