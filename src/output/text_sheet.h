/* Text frames side by side, parted by three spaces, in rows parted by a blank line. */
#ifndef ANIM_OUTPUT_TEXT_SHEET_H
#define ANIM_OUTPUT_TEXT_SHEET_H

#include "codec/still.h"

/* `asked` is as for sheet_columns. `format` gives each frame as lines of one width that end in the default
 * style. Reports and returns NULL on failure. */
Encoder *text_sheet_create(const EncoderSetup *setup, int asked, const StillFormat *format);

#endif
