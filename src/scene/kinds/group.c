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

const Kind group_kind = {"group",
                         "Holds other nodes, so that they move, turn and fade together. Its box encloses all "
                         "its children, even hidden ones.",
                         KIND_PROPERTIES(properties), .is_group = true};
const Kind mask_kind = {"mask",
                        "Written inside a group, a layout or a camera, it hides all of that node but what "
                        "the mask's own nodes cover. A node may have one mask.",
                        KIND_PROPERTIES(properties), .is_group = true};
