/* Code that this expansion never reached (an unused `fn` or component, the other side of an `if`) has no
 * types to check, but its spelling can be: a name that is declared nowhere, or a property that its kind
 * lacks, is wrong on any path. */
#include "check/expand/backdrop.h"
#include "check/expand/expand.h"
#include "check/expr/expr.h"
#include "check/properties.h"
#include "syntax/ast.h"

typedef struct {
    AstVisitor visitor;
    Checker *checker;
    uint8_t *meanings; /* by symbol */
    const Kind *kind;  /* of the present block; NULL if only expansion could tell its properties */
} Spelling;

enum {
    MEANS_VALUE = 1,
    MEANS_COMPONENT = 2
};

static void declare(AstVisitor *visitor, AstName name, uint8_t meaning) {
    if (name.symbol) {
        ((Spelling *)visitor)->meanings[name.symbol->id] |= meaning;
    }
}

static void declare_head(AstVisitor *visitor, const AstForHead *head) {
    declare(visitor, head->key, MEANS_VALUE);
    declare(visitor, head->item, MEANS_VALUE);
}

static void collect_expr(AstVisitor *visitor, const AstExpr *expr) {
    if (expr->kind == AST_COMPREHENSION) {
        for (const AstClause *clause = expr->comprehension.clauses; clause; clause = clause->next) {
            declare_head(visitor, &clause->head);
        }
    }
    ast_walk_expr(visitor, expr);
}

static void collect_item(AstVisitor *visitor, const AstItem *item) {
    if (item->kind == ITEM_PARAM || item->kind == ITEM_LET || item->kind == ITEM_MARK) {
        declare(visitor, item->binding.name, MEANS_VALUE);
    } else if (item->kind == ITEM_FOR) {
        declare_head(visitor, &item->loop.head);
    } else if (item->kind == ITEM_NODE) {
        declare(visitor, item->node.name, MEANS_VALUE);
    } else if (item->kind == ITEM_FN || item->kind == ITEM_COMPONENT) {
        declare(visitor, item->definition.name, item->kind == ITEM_FN ? MEANS_VALUE : MEANS_COMPONENT);
        for (size_t i = 0; i < item->definition.count; i++) {
            declare(visitor, item->definition.formals[i].name, MEANS_VALUE);
        }
    }
    ast_walk_item(visitor, item);
}

static void spell_expr(AstVisitor *visitor, const AstExpr *expr) {
    Spelling *spelling = (Spelling *)visitor;
    const AstExpr *named = expr->kind == AST_CALL ? expr->call.callee : expr;
    if (named->kind == AST_NAME && !spelling->meanings[named->name->id]) {
        const Global *global = global_find(spelling->checker, named->name);
        if (global->value.kind == TYPE_ERROR && !global->is_time && !global->is_frame && !global->forms &&
            !global->special && !backdrop_is_named(spelling->checker, (AstName){named->name, named->span})) {
            report_unknown_name(spelling->checker, (AstName){named->name, named->span}, NULL, named != expr);
        }
    }
    ast_walk_expr(visitor, expr);
}

static void spell_item(AstVisitor *visitor, const AstItem *item) {
    Spelling *spelling = (Spelling *)visitor;
    const Kind *outer = spelling->kind;
    if (item->kind == ITEM_NODE) {
        bool is_component = spelling->meanings[item->node.kind.symbol->id] & MEANS_COMPONENT;
        spelling->kind = is_component ? NULL : kind_find(item->node.kind.symbol->text);
        if (!is_component && !spelling->kind) {
            report_unknown_kind(spelling->checker, item->node.kind);
        }
    } else if (item->kind == ITEM_SCENE || item->kind == ITEM_COMPONENT) {
        spelling->kind = item->kind == ITEM_SCENE ? &scene_kind : &group_kind;
    } else if (item->kind == ITEM_PROPERTY && outer &&
               !kind_find_property(outer, item->binding.name.symbol->text)) {
        report_no_property(spelling->checker, outer, NULL, item->binding.name, true);
    }
    ast_walk_item(visitor, item);
    spelling->kind = outer;
}

void check_unexpanded(Checker *checker, Scope *file) {
    static const AstVisitor walks[] = {{collect_expr, collect_item}, {spell_expr, spell_item}};
    Spelling spelling = {.checker = checker, .meanings = arena_alloc(&checker->work, checker->symbols.count)};
    checker->context = (Context){file, .self = checker->scene->root};
    for (size_t walk = 0; walk < COUNT_OF(walks); walk++) {
        spelling.visitor = walks[walk];
        for (size_t i = 0; i < checker->trees.count; i++) {
            ast_walk_block(&spelling.visitor, &checker->trees.items[i]->body);
        }
    }
    checker->context.scope = NULL;
}
