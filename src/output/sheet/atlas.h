/* The JSON beside a sheet, in Aseprite's array form. */
#ifndef ANIM_OUTPUT_SHEET_ATLAS_H
#define ANIM_OUTPUT_SHEET_ATLAS_H

#include "codec/sink.h"
#include "output/sheet/image_sheet.h"

/* `image_name` has no folder; `hold` is seconds more for the last frame. Reports why it fails. */
bool atlas_write(const ImageSheet *sheet, const char *image_name, double hold, Sink *sink,
                 Diagnostics *diagnostics);

#endif
