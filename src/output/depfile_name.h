/* File names as Make and Ninja read them. */
#ifndef ANIM_OUTPUT_DEPFILE_NAME_H
#define ANIM_OUTPUT_DEPFILE_NAME_H

#include "base/diagnostics.h"

/* False, after an error, for a name that would hide changes or break the build. One that only causes needless
 * work gets a warning. */
bool depfile_name_check(const char *name, bool is_target, Diagnostics *diagnostics);
/* Whether it can stand before a colon. */
bool depfile_name_suits_rule(const char *name);
void depfile_name_append(Buffer *out, const char *name);

#endif
