/* Text that is no scene at all, and would get an error on every line. */
#ifndef ANIM_SYNTAX_FOREIGN_TEXT_H
#define ANIM_SYNTAX_FOREIGN_TEXT_H

#include "base/diagnostics.h"

/* Reports what the source is instead, and returns true. It never does so for one that follows the grammar. */
bool report_foreign_text(const Source *source, Diagnostics *diagnostics);

#endif
