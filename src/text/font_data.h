/* The built-in fonts' files, embedded at build time. */
#ifndef ANIM_TEXT_FONT_DATA_H
#define ANIM_TEXT_FONT_DATA_H

#include "text/font.h"

/* Empty for the bold of Inter, which is variable. */
Str font_data(BuiltinFont which, bool bold);
/* Empty if the italic is an axis of the upright file, as it is before Inter 4. */
Str font_data_inter_italic(void);

#endif
