/* What the sources of text share: their colours, their limits, and how a viewer shows a grid. */
#ifndef ANIM_CODEC_TEXT_VIEW_H
#define ANIM_CODEC_TEXT_VIEW_H

#include "codec/recording.h"

/* The colours that the user chose, and for the rest those of `own`. */
Theme text_theme_choose(const TextReelOptions *options, const Theme *own);
/* Reports frames that are over a limit. `advice` ends the hint for one of too many pixels. */
bool text_size_fits(int columns, int rows, const TextReelOptions *options, const char *path,
                    const char *advice, Diagnostics *diagnostics);
/* A source of `count` frames of that many cells. */
FrameSource text_source_describe(const FrameSourceType *type, int columns, int rows, int64_t count,
                                 const TextReelOptions *options, const Theme *theme);

/* Zeroed at first. */
typedef struct {
    unsigned wants;
    CellPainter *painter; /* with WANT_PIXELS, as is the canvas */
    Pixmap canvas;
} TextView;

/* Both report failure. The grid must last as long as the picture. */
bool text_view_start(TextView *view, const FrameSource *source, const TextReelOptions *options,
                     unsigned wants, Diagnostics *diagnostics);
bool text_view_show(TextView *view, const CellGrid *grid, Picture *picture);
void text_view_free(TextView *view);

#endif
