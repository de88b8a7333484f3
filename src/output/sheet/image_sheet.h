/* All the frames of a source in a grid, as a source of one frame. */
#ifndef ANIM_OUTPUT_SHEET_IMAGE_SHEET_H
#define ANIM_OUTPUT_SHEET_IMAGE_SHEET_H

#include "output/export.h"

typedef struct {
    FrameSource base;
    FrameSource *frames; /* borrowed */
    int64_t columns;
    Pixmap pixels; /* spare cells are transparent */
    Snapshot snapshot;
} ImageSheet;

/* Only measures. Reports, naming `path`, and returns NULL if the sheet is too large. */
ImageSheet *image_sheet_create(FrameSource *frames, const ExportOptions *options, const char *path,
                               Diagnostics *diagnostics);
/* Draws the frames into it. Call this once, before its frame is taken. */
bool image_sheet_assemble(ImageSheet *sheet, const PumpSettings *pump);
Rect image_sheet_cell(const ImageSheet *sheet, int64_t index);
/* Accepts NULL. */
void image_sheet_free(ImageSheet *sheet);

#endif
