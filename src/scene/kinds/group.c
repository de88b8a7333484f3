/* Groups, and the masks that clip them. */
#include "scene/kind.h"
#include "scene/placement.h"

enum {
    GROUP_BOX = NODE_OWN
};

static const Property properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_box_size, .reads = {GROUP_BOX}},
    [NODE_CORNER] = {" box", TYPE_VECTOR, .derive = derive_box_corner, .reads = {GROUP_BOX}},
    [GROUP_BOX] = {" box", TYPE_INTERNAL, .derive = derive_union, .gathers = NODE_EXTENT},
};

const Kind group_kind = {
    "group", "Holds other nodes, anchored at its origin. Its box encloses its children's, shown or not.",
    KIND_PROPERTIES(properties), .is_group = true};
const Kind mask_kind = {"mask",
                        "Within a group, at most once: the group shows only where the mask's nodes cover it.",
                        KIND_PROPERTIES(properties), .is_group = true};
