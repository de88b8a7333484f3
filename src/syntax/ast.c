/* Walks over the syntax tree. */
#include "syntax/ast.h"

static void visit_all(AstVisitor *visitor, AstExpr *const *exprs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (exprs[i]) {
            visitor->expr(visitor, exprs[i]);
        }
    }
}

#define VISIT(...) visit_all(visitor, (AstExpr *[]){__VA_ARGS__}, COUNT_OF(((AstExpr *[]){__VA_ARGS__})))

void ast_walk_expr(AstVisitor *visitor, const AstExpr *expr) {
    switch (expr->kind) {
    case AST_TEMPLATE:
        for (size_t i = 0; i < expr->text.count; i++) {
            VISIT(expr->text.parts[i].value);
        }
        break;
    case AST_BRACKETS:
    case AST_NEGATE:
    case AST_NOT:
        VISIT(expr->operand);
        break;
    case AST_CHAIN:
        VISIT(expr->chain.first);
        for (size_t i = 0; i < expr->chain.count; i++) {
            VISIT(expr->chain.links[i].operand);
        }
        break;
    case AST_CONDITIONAL:
        VISIT(expr->conditional.condition, expr->conditional.then, expr->conditional.otherwise);
        break;
    case AST_VECTOR:
        VISIT(expr->vector.x, expr->vector.y);
        break;
    case AST_LIST:
        visit_all(visitor, expr->list.items, expr->list.count);
        break;
    case AST_COMPREHENSION:
        for (const AstClause *clause = expr->comprehension.clauses; clause; clause = clause->next) {
            VISIT(clause->head.source, clause->next ? NULL : expr->comprehension.item, clause->filter);
        }
        break;
    case AST_RECORD:
        for (size_t i = 0; i < expr->record.count; i++) {
            VISIT(expr->record.fields[i].value);
        }
        break;
    case AST_MEMBER:
        VISIT(expr->member.object);
        break;
    case AST_INDEX:
        VISIT(expr->index.object, expr->index.index);
        break;
    case AST_CALL:
        VISIT(expr->call.callee);
        visit_all(visitor, expr->call.arguments, expr->call.count);
        break;
    case AST_KEYS:
        VISIT(expr->keys.easing);
        ast_walk_block(visitor, expr->keys.block);
        break;
    default:
        break;
    }
}

void ast_walk_item(AstVisitor *visitor, const AstItem *item) {
    switch (item->kind) {
    case ITEM_IMPORT:
        break;
    case ITEM_PARAM:
    case ITEM_LET:
    case ITEM_MARK:
    case ITEM_PROPERTY:
        VISIT(item->binding.value);
        break;
    case ITEM_FN:
    case ITEM_COMPONENT:
        for (size_t i = 0; i < item->definition.count; i++) {
            VISIT(item->definition.formals[i].fallback);
        }
        VISIT(item->definition.value);
        ast_walk_block(visitor, item->definition.body);
        break;
    case ITEM_SCENE:
    case ITEM_TOGETHER:
    case ITEM_SEQUENCE:
        ast_walk_block(visitor, item->block);
        break;
    case ITEM_FOR:
        VISIT(item->loop.head.source);
        ast_walk_block(visitor, item->loop.body);
        break;
    case ITEM_IF:
        VISIT(item->branch.condition);
        ast_walk_block(visitor, item->branch.then);
        ast_walk_block(visitor, item->branch.otherwise);
        break;
    case ITEM_ASSERT:
        VISIT(item->assertion.condition, item->assertion.time, item->assertion.message);
        break;
    case ITEM_TIMELINE:
        ast_walk_block(visitor, item->timeline.body);
        break;
    case ITEM_NODE:
        ast_walk_block(visitor, item->node.body);
        break;
    case ITEM_STEP:
        VISIT(item->step.target, item->step.value, item->step.duration, item->step.easing);
        break;
    case ITEM_WAIT:
    case ITEM_AT:
        VISIT(item->time);
        break;
    case ITEM_KEY:
        VISIT(item->key.time, item->key.value, item->key.easing);
        break;
    }
}

void ast_walk_block(AstVisitor *visitor, const AstBlock *block) {
    for (size_t i = 0; block && i < block->count; i++) {
        visitor->item(visitor, block->items[i]);
    }
}
