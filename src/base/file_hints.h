/* Why a file is not where its name says. */
#ifndef ANIM_BASE_FILE_HINTS_H
#define ANIM_BASE_FILE_HINTS_H

#include "base/diagnostics.h"

/* `path` is as it was written, and `resolved` is where the file would be. The only folder that is listed is
 * the deepest one of `resolved` that exists. */
void hint_missing_file(Diagnostic *diagnostic, const char *path, const char *resolved);

#endif
