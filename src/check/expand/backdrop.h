/* What lies behind a node, so that `code` and the standard library can pick colours that show on it. */
#ifndef ANIM_CHECK_EXPAND_BACKDROP_H
#define ANIM_CHECK_EXPAND_BACKDROP_H

#include "check/checker.h"

/* Whether it is dark behind `node`. That is decided by the nearest `fill` around it that is at least half
 * opaque, of a layout or of a library component such as a slide, or else by the scene's background. */
Term backdrop_is_dark(Checker *checker, const Node *node, Span span);
/* Whether this is `_on_dark` in the standard library, which gives that for the present node. */
bool backdrop_is_named(const Checker *checker, AstName name);

#endif
