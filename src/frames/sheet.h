/* All the frames of a source in a grid, as a source of one frame. */
#ifndef ANIM_FRAMES_SHEET_H
#define ANIM_FRAMES_SHEET_H

#include "frames/pump.h"

/* Below, `asked` is the number of columns that was asked for, or 0 for a strip, which is one row. */

/* Frames in a row. A sheet is never wider than its frames need. */
static inline int64_t sheet_columns(const FrameSource *frames, int asked) {
    return asked == 0 || asked > frames->count ? frames->count : asked;
}

static inline const char *sheet_noun(int asked) {
    return asked == 0 ? "strip" : "sheet";
}

typedef struct {
    FrameSource base;
    FrameSource *frames; /* borrowed */
    int64_t columns;
    Pixmap pixels; /* spare cells are transparent */
    Snapshot snapshot;
} ImageSheet;

/* Only measures. Reports, naming `path`, and returns NULL if the sheet is too large. */
ImageSheet *image_sheet_create(FrameSource *frames, int asked, const char *path, Diagnostics *diagnostics);
/* Draws the frames into it. Call this once, before its frame is taken. */
bool image_sheet_assemble(ImageSheet *sheet, const PumpSettings *pump);
Rect image_sheet_cell(const ImageSheet *sheet, int64_t index);
/* Accepts NULL. */
void image_sheet_free(ImageSheet *sheet);

#endif
