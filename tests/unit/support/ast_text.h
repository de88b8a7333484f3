/* A syntax tree as one line of text, with every grouping made visible. */
#ifndef ANIM_TESTS_AST_TEXT_H
#define ANIM_TESTS_AST_TEXT_H

#include "base/buffer.h"
#include "syntax/ast.h"

/* Appends `(1 + (2 * 3))` and the like; `_` stands for an absent part. */
void ast_text_expr(Buffer *out, const AstExpr *expr);
void ast_text_block(Buffer *out, const AstBlock *block);

#endif
