/* The JSON beside a sheet, in Aseprite's array form. */
#ifndef ANIM_EXPORT_SHEET_ATLAS_H
#define ANIM_EXPORT_SHEET_ATLAS_H

#include "export/sheet/image_sheet.h"
#include "export/sink.h"

/* `image_name` has no folder; `hold` is seconds more for the last frame. Reports why it fails. */
bool atlas_write(const ImageSheet *sheet, const char *image_name, double hold, Sink *sink,
                 Diagnostics *diagnostics);

#endif
