/* JSON files as the language's values. */
#ifndef ANIM_SCENE_JSON_VALUE_H
#define ANIM_SCENE_JSON_VALUE_H

#include "base/diagnostics.h"
#include "scene/value.h"

/* Objects become records in document order; a repeated key is an error. Reports and returns false on a
 * mistake. The arena's `on_failure` handler is held back until the parser's own memory is freed. */
bool value_from_json(const Source *source, Arena *arena, Value *value, Diagnostics *diagnostics);

#endif
