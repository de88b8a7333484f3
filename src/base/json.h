/* JSON through cJSON, with our limits and our diagnostics. */
#ifndef ANIM_BASE_JSON_H
#define ANIM_BASE_JSON_H

#include "base/diagnostics.h"

#include <cJSON.h>

/* Reports the place and cause of a mistake and returns NULL. Free the tree with cJSON_Delete. Safe on any
 * thread and in any locale. */
cJSON *json_parse(const Source *source, Diagnostics *diagnostics);

#endif
