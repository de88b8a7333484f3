/* Code that this expansion never reached (an unused `fn` or component, the other side of an `if`) has no
 * types to check, but its spelling can be: a name that is declared nowhere, or a property that its kind
 * lacks, is wrong on any path. */
#include "check/expand.h"
#include "check/expr.h"
#include "check/properties.h"

typedef struct {
    Checker *checker;
    uint8_t *meanings; /* by symbol */
    bool reporting;    /* the first walk only collects */
} Spelling;

enum {
    MEANS_VALUE = 1,
    MEANS_COMPONENT = 2
};

static void walk_block(Spelling *spelling, const AstBlock *block, const Kind *kind);

static void declare(Spelling *spelling, AstName name, uint8_t meaning) {
    if (name.symbol) {
        spelling->meanings[name.symbol->id] |= meaning;
    }
}

static void check_spelling(Spelling *spelling, const AstExpr *ast, bool called) {
    if (spelling->reporting && !spelling->meanings[ast->name->id]) {
        const Global *global = global_find(spelling->checker, ast->name);
        if (global->value.kind == TYPE_ERROR && !global->is_time && !global->is_frame && !global->forms &&
            !global->special) {
            report_unknown_name(spelling->checker, (AstName){ast->name, ast->span}, NULL, called);
        }
    }
}

static void walk_expr(Spelling *spelling, const AstExpr *ast);

static void walk_exprs(Spelling *spelling, AstExpr *const *exprs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        walk_expr(spelling, exprs[i]);
    }
}

#define WALK(spelling, ...)                                                                                  \
    walk_exprs(spelling, (AstExpr *[]){__VA_ARGS__}, COUNT_OF(((AstExpr *[]){__VA_ARGS__})))

static void walk_head(Spelling *spelling, const AstForHead *head) {
    declare(spelling, head->key, MEANS_VALUE);
    declare(spelling, head->item, MEANS_VALUE);
    walk_expr(spelling, head->source);
}

static void walk_expr(Spelling *spelling, const AstExpr *ast) {
    switch (ast ? ast->kind : AST_ERROR) {
    case AST_NAME:
        check_spelling(spelling, ast, false);
        break;
    case AST_TEMPLATE:
        for (size_t i = 0; i < ast->text.count; i++) {
            walk_expr(spelling, ast->text.parts[i].value);
        }
        break;
    case AST_BRACKETS:
    case AST_NEGATE:
    case AST_NOT:
        walk_expr(spelling, ast->operand);
        break;
    case AST_CHAIN:
        walk_expr(spelling, ast->chain.first);
        for (size_t i = 0; i < ast->chain.count; i++) {
            walk_expr(spelling, ast->chain.links[i].operand);
        }
        break;
    case AST_CONDITIONAL:
        WALK(spelling, ast->conditional.condition, ast->conditional.then, ast->conditional.otherwise);
        break;
    case AST_VECTOR:
        WALK(spelling, ast->vector.x, ast->vector.y);
        break;
    case AST_LIST:
        walk_exprs(spelling, ast->list.items, ast->list.count);
        break;
    case AST_COMPREHENSION:
        walk_head(spelling, ast->comprehension.head);
        WALK(spelling, ast->comprehension.item, ast->comprehension.filter);
        break;
    case AST_RECORD:
        for (size_t i = 0; i < ast->record.count; i++) {
            walk_expr(spelling, ast->record.fields[i].value);
        }
        break;
    case AST_MEMBER:
        walk_expr(spelling, ast->member.object);
        break;
    case AST_INDEX:
        WALK(spelling, ast->index.object, ast->index.index);
        break;
    case AST_CALL:
        if (ast->call.callee->kind == AST_NAME) {
            check_spelling(spelling, ast->call.callee, true);
        } else {
            walk_expr(spelling, ast->call.callee);
        }
        walk_exprs(spelling, ast->call.arguments, ast->call.count);
        break;
    case AST_KEYS:
        walk_expr(spelling, ast->keys.easing);
        walk_block(spelling, ast->keys.block, NULL);
        break;
    default:
        break;
    }
}

static void walk_node(Spelling *spelling, const AstItem *item) {
    bool is_component = spelling->meanings[item->node.kind.symbol->id] & MEANS_COMPONENT;
    const Kind *kind = spelling->reporting && !is_component ? kind_find(item->node.kind.symbol->text) : NULL;
    declare(spelling, item->node.name, MEANS_VALUE);
    if (spelling->reporting && !is_component && !kind) {
        report_unknown_kind(spelling->checker, item->node.kind);
    }
    walk_block(spelling, item->node.body, kind);
}

static void walk_definition(Spelling *spelling, const AstItem *item) {
    declare(spelling, item->definition.name, item->kind == ITEM_FN ? MEANS_VALUE : MEANS_COMPONENT);
    for (size_t i = 0; i < item->definition.count; i++) {
        declare(spelling, item->definition.formals[i].name, MEANS_VALUE);
        walk_expr(spelling, item->definition.formals[i].fallback);
    }
    walk_expr(spelling, item->definition.value);
    walk_block(spelling, item->definition.body, &group_kind);
}

static void walk_item(Spelling *spelling, const AstItem *item, const Kind *kind) {
    switch (item->kind) {
    case ITEM_IMPORT:
        break;
    case ITEM_PARAM:
    case ITEM_LET:
    case ITEM_MARK:
        declare(spelling, item->binding.name, MEANS_VALUE);
        walk_expr(spelling, item->binding.value);
        break;
    case ITEM_PROPERTY:
        if (spelling->reporting && kind && !kind_find_property(kind, item->binding.name.symbol->text)) {
            report_no_property(spelling->checker, kind, NULL, item->binding.name, true);
        }
        walk_expr(spelling, item->binding.value);
        break;
    case ITEM_FN:
    case ITEM_COMPONENT:
        walk_definition(spelling, item);
        break;
    case ITEM_SCENE:
    case ITEM_TOGETHER:
    case ITEM_SEQUENCE:
        walk_block(spelling, item->block, &scene_kind);
        break;
    case ITEM_FOR:
        walk_head(spelling, &item->loop.head);
        walk_block(spelling, item->loop.body, kind);
        break;
    case ITEM_IF:
        walk_expr(spelling, item->branch.condition);
        walk_block(spelling, item->branch.then, kind);
        walk_block(spelling, item->branch.otherwise, kind);
        break;
    case ITEM_ASSERT:
        WALK(spelling, item->assertion.condition, item->assertion.time, item->assertion.message);
        break;
    case ITEM_TIMELINE:
        walk_block(spelling, item->timeline.body, NULL);
        break;
    case ITEM_NODE:
        walk_node(spelling, item);
        break;
    case ITEM_STEP:
        WALK(spelling, item->step.target, item->step.value, item->step.duration, item->step.easing);
        break;
    case ITEM_WAIT:
    case ITEM_AT:
        walk_expr(spelling, item->time);
        break;
    case ITEM_KEY:
        WALK(spelling, item->key.time, item->key.value, item->key.easing);
        break;
    }
}

static void walk_block(Spelling *spelling, const AstBlock *block, const Kind *kind) {
    for (size_t i = 0; block && i < block->count; i++) {
        walk_item(spelling, block->items[i], kind);
    }
}

void check_unexpanded(Checker *checker, Scope *file) {
    Spelling spelling = {checker, arena_alloc(&checker->work, checker->symbols.count), false};
    checker->context = (Context){file, .self = checker->scene->root};
    for (int walk = 0; walk < 2; walk++) {
        spelling.reporting = walk == 1;
        for (size_t i = 0; i < checker->trees.count; i++) {
            walk_block(&spelling, &checker->trees.items[i]->body, NULL);
        }
    }
    checker->context.scope = NULL;
}
