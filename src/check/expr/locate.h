/* `locate`: where a string or a line of a text lies, as seen from the reader's parent. */
#ifndef ANIM_CHECK_EXPR_LOCATE_H
#define ANIM_CHECK_EXPR_LOCATE_H

#include "check/expr/special_functions.h"

SpecialCheck check_locate;

#endif
