/* Source text to syntax tree. */
#ifndef ANIM_SYNTAX_PARSER_H
#define ANIM_SYNTAX_PARSER_H

#include "base/diagnostics.h"
#include "syntax/ast.h"

/* Both allocate in `symbols->arena`, which must have an `on_failure` handler, and hold no other memory while
 * it could run. They report each mistake once and carry on; a value that could not be read becomes AST_ERROR.
 */
const AstFile *parse_file(const Source *source, Symbols *symbols, Diagnostics *diagnostics);
/* The whole source as one expression. */
const AstExpr *parse_lone_expression(const Source *source, Symbols *symbols, Diagnostics *diagnostics);

#endif
