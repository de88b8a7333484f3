/* The heads of `for` and `if`, wherever they stand. */
#ifndef ANIM_CHECK_EXPAND_LOOPS_H
#define ANIM_CHECK_EXPAND_LOOPS_H

#include "check/checker.h"

typedef void BlockFunction(Checker *checker, const AstBlock *block, void *data);

/* Calls `pass` once an item, in a scope that holds the loop's variables. Only a comprehension's items may
 * change with time. False after a mistake in the head. */
bool loop_run(Checker *checker, const AstForHead *head, bool items_may_change, BlockFunction *pass,
              const AstBlock *body, void *data);
/* Calls `expand` for each pass of a `for` statement, or for the chosen side of an `if`. False after a mistake
 * in the head. */
bool splice_item(Checker *checker, const AstItem *item, BlockFunction *expand, void *data);

#endif
