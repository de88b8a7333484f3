/* Source text to the same scene in the one style. */
#ifndef ANIM_SYNTAX_FORMATTER_H
#define ANIM_SYNTAX_FORMATTER_H

#include "base/diagnostics.h"

/* Replaces the contents of `out`. Reports syntax errors and lack of memory, and returns false. */
bool format_source(const char *name, Str bytes, Buffer *out, Diagnostics *diagnostics);

#endif
