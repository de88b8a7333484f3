/* How the frames of a strip or sheet are arranged. */
#ifndef ANIM_OUTPUT_SHEET_LAYOUT_H
#define ANIM_OUTPUT_SHEET_LAYOUT_H

#include "output/export.h"

/* Frames in a row. A sheet is never wider than its frames need. */
static inline int64_t sheet_columns(const FrameSource *frames, const ExportOptions *options) {
    return options->strip || options->sheet > frames->count ? frames->count : options->sheet;
}

static inline const char *sheet_noun(const ExportOptions *options) {
    return options->strip ? "strip" : "sheet";
}

#endif
