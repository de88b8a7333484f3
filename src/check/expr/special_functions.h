/* The built-in functions that need more than their arguments' values: a file, a node, the past, the place of
 * the call. */
#ifndef ANIM_CHECK_EXPR_SPECIAL_FUNCTIONS_H
#define ANIM_CHECK_EXPR_SPECIAL_FUNCTIONS_H

#include "check/expr/expr.h"

typedef Term SpecialCheck(Checker *checker, AstExpr *const *args, Span span);

struct SpecialFunction {
    const char *name;
    size_t argument_count; /* the last may be left out, as NULL, if `usage` puts it in square brackets */
    SpecialCheck *check;
    const char *group, *usage, *doc; /* for the reference */
};

/* Ends with a NULL name. */
extern const SpecialFunction special_functions[];

/* Its value when the present clock's node starts. */
Term term_once(Checker *checker, Term term, Span span);

#endif
