/* What one node is like at the engine's present time, for previews and editors. A value that cannot be
 * computed is only missing: the scene may never have needed it, so that is no error. */
#ifndef ANIM_ENGINE_INSPECT_H
#define ANIM_ENGINE_INSPECT_H

#include "engine/engine.h"
#include "scene/kind.h"

bool engine_node_exists(Engine *engine, const Node *node);

/* The node must exist for these three. Places are in the scene's units. */
bool engine_node_position(Engine *engine, const Node *node, Vec2 *position);
/* The corners of its box, from the top left and around, as turned and scaled. */
bool engine_node_box(Engine *engine, const Node *node, Vec2 corners[4]);
/* The value lasts until the engine's next call. */
bool engine_node_value(Engine *engine, const Node *node, int property, Value *value);

/* After those calls: false, with a report, if a value was missing only for lack of memory. */
bool engine_inspection_is_whole(Engine *engine);

#endif
