/* The built-in functions that need more than their arguments' values: a file, a node, a memory, the place of
 * the call. */
#ifndef ANIM_CHECK_SPECIAL_FUNCTIONS_H
#define ANIM_CHECK_SPECIAL_FUNCTIONS_H

#include "check/expr.h"

struct SpecialFunction {
    const char *name;
    size_t argument_count;
    Term (*check)(Checker *checker, AstExpr *const *args, Span span);
    const char *group, *usage, *doc; /* for the reference */
};

/* Ends with a NULL name. */
extern const SpecialFunction special_functions[];

#endif
