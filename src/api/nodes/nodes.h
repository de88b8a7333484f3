/* What the functions of anim.h that inspect a scene's nodes share. */
#ifndef ANIM_API_NODES_NODES_H
#define ANIM_API_NODES_NODES_H

#include "api/input.h"
#include "engine/inspect.h"

/* Makes the table of nodes. Reports a reel, and a scene whose frames no longer follow its own time. */
AnimStatus input_prepare_nodes(AnimInput *input);
/* Begins a call, and moves the scene to a frame. The engine is the one that draws. Reports failure. */
AnimStatus input_seek_nodes(AnimInput *input, int64_t index, Engine **engine);

/* The next in the order of the file, children and masks included; NULL after the last. */
const Node *node_next(const Node *node);
/* NULL if the tree has none with that index. After input_prepare_nodes. */
const Node *node_with_id(const AnimInput *input, int64_t id);
/* The node itself, unless the standard library wrote it: then the nearest ancestor that the author did. */
const Node *node_authored(const Node *node);
/* `position` for `x`, and so on; NULL for a property that is no part of a vector. */
const Property *vector_with_part(const Kind *kind, int number);

/* Remembers where the last line was found, so that places asked for in order cost one pass over the text. */
typedef struct {
    const Source *source;
    uint32_t start; /* of the line */
    int line;
} LineCursor;

void json_number(Buffer *out, const char *before, double number);
/* Opens an object with the node's "id", "name", "kind", "file", "line" and "column". */
void json_node_begin(Buffer *out, const Node *node, LineCursor *cursor);
/* Ends a call whose JSON is in the context's text. */
AnimStatus json_finish(AnimContext *context, const char **json);

#endif
