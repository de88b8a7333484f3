/* Whether the quality options mean anything for the outputs at hand. */
#ifndef ANIM_API_QUALITY_H
#define ANIM_API_QUALITY_H

#include "api/options.h"

/* Reports each option that would be ignored. The paths are known to parse. */
bool quality_suits_outputs(const Options *options, const char *const *paths, size_t count, bool text_source,
                           Diagnostics *diagnostics);

#endif
