/* A node's name is visible above its line, even to the head of a `for` or `if`. A statement with such a head
 * waits until the rest of its block has been expanded; this file tells which statements those are. */
#include "check/expand.h"
#include "check/thunk.h"
#include "syntax/ast_walk.h"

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

void lookahead_prepare(Checker *checker, const AstFile *file) {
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

bool lookahead_waits(Checker *checker, const AstBlock *block, const AstItem *item) {
    Lookahead look = {{look_at_head, look_at_statement}, checker, block->span, item->span, .waits = false};
    if (checker->namings.count > 0 && block->count > 1) {
        look_at_statement(&look.visitor, item);
    }
    return look.waits;
}
