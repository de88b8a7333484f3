/* The tables of built-in functions, in the order of the reference. */
#include "scene/builtins/groups.h"

const BuiltinGroup builtin_groups[] = {
    {"Operators", operator_builtins},     {"Maths", maths_builtins},
    {"Vectors", vector_builtins},         {"Colours and gradients", color_builtins},
    {"Lists and strings", list_builtins}, {"Lists and strings", string_builtins},
    {"Easings", easing_builtins},         {0},
};
