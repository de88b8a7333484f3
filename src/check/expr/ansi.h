/* `ansi`: a terminal's output as the spans of a text. */
#ifndef ANIM_CHECK_EXPR_ANSI_H
#define ANIM_CHECK_EXPR_ANSI_H

#include "check/expr/special_functions.h"

SpecialCheck check_ansi;

#endif
