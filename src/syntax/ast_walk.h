/* Visits what lies directly within a part of the tree; a visitor goes deeper by calling these again. */
#ifndef ANIM_SYNTAX_AST_WALK_H
#define ANIM_SYNTAX_AST_WALK_H

#include "syntax/ast.h"

/* The first member of a walk's own state. Parts that are absent are not visited. */
typedef struct AstVisitor AstVisitor;
struct AstVisitor {
    void (*expr)(AstVisitor *visitor, const AstExpr *expr);
    void (*item)(AstVisitor *visitor, const AstItem *item);
};

void ast_walk_expr(AstVisitor *visitor, const AstExpr *expr);
void ast_walk_item(AstVisitor *visitor, const AstItem *item);
void ast_walk_block(AstVisitor *visitor, const AstBlock *block);

#endif
