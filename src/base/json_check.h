/* cJSON accepts some mistakes and explains none, so JSON is checked here before it is parsed. */
#ifndef ANIM_BASE_JSON_CHECK_H
#define ANIM_BASE_JSON_CHECK_H

#include "base/diagnostics.h"

/* Reports the first mistake. What passes, cJSON reads exactly. */
bool json_check(const Source *source, Diagnostics *diagnostics);
/* Where a key stands in a source that has passed, counting all keys from 0 in document order. */
Span json_key_span(const Source *source, size_t ordinal);

#endif
