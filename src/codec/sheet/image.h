/* An image file as a sheet. */
#ifndef ANIM_CODEC_SHEET_IMAGE_H
#define ANIM_CODEC_SHEET_IMAGE_H

#include "base/diagnostics.h"
#include "codec/sheet/sheet.h"

/* One picture gives a plain sheet, and several a frame each, with its delay; together they hold at most
 * LIMIT_IMAGE_PIXELS. NULL after a report under `name`. The arena's `on_failure` may leave at any time. */
const Sheet *sheet_from_image(Arena *arena, const char *name, Str bytes, Diagnostics *diagnostics);

#endif
