/* Text frames side by side, parted by three spaces, in rows parted by a blank line. */
#ifndef ANIM_OUTPUT_SHEET_TEXT_SHEET_H
#define ANIM_OUTPUT_SHEET_TEXT_SHEET_H

#include "output/export.h"

/* `format` gives each frame as lines of one width that end in the default style. Reports and returns NULL on
 * failure. */
Encoder *text_sheet_create(const EncoderSetup *setup, const ExportOptions *options,
                           const StillFormat *format);

#endif
