/* The built-in fonts' files, embedded at build time. */
#ifndef ANIM_TEXT_FONT_DATA_H
#define ANIM_TEXT_FONT_DATA_H

#include "text/font.h"

Str font_data(BuiltinFont which, bool bold);

#endif
