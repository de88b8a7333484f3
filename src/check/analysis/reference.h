/* A property's row in Markdown, as the reference and an editor both show it. */
#ifndef ANIM_CHECK_ANALYSIS_REFERENCE_H
#define ANIM_CHECK_ANALYSIS_REFERENCE_H

#include "scene/kind.h"

/* Both append. The default may be nothing. */
void property_write_type(const Property *row, Buffer *out);
void property_write_default(const Kind *kind, const Property *row, Buffer *out);

#endif
