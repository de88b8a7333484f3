/* Writes the JSON that goes beside a sprite sheet, in Aseprite's array form. */
#ifndef ANIM_CODEC_SHEET_WRITER_H
#define ANIM_CODEC_SHEET_WRITER_H

#include "codec/sink.h"
#include "frames/sheet.h"

/* `image_name` has no folder; `hold` is seconds more for the last frame. Reports why it fails. */
bool sheet_write_json(const ImageSheet *sheet, const char *image_name, double hold, Sink *sink,
                      Diagnostics *diagnostics);

#endif
