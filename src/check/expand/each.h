/* `each letter { … }` and its like. The block is expanded once for every piece, as a loop's is, but only
 * after all other nodes, since a text's content can't be known before. */
#ifndef ANIM_CHECK_EXPAND_EACH_H
#define ANIM_CHECK_EXPAND_EACH_H

#include "check/checker.h"

/* Checks its form, and notes it for later. */
void each_defer(Checker *checker, const AstItem *item);
/* Makes the pieces' nodes, once steps have their targets. */
void each_expand_all(Checker *checker);

#endif
