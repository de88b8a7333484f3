#include "check/expand.h"

#include "check/identity.h"
#include "check/loops.h"
#include "check/properties.h"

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
        thunk->identity = identity_mix(thunk->identity, identity_ordinal(checker, name.symbol, item));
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
        property_set(checker, item);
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
