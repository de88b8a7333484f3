/* Frame sources made from other frame sources. */
#ifndef ANIM_FRAMES_FILTERS_H
#define ANIM_FRAMES_FILTERS_H

#include "base/diagnostics.h"
#include "cells/cell_painter.h"
#include "frames/source.h"

typedef struct {
    int64_t first, count;
} FrameRange;

/* The frame that is on show at `time`; the last one from the end on. */
int64_t frame_showing_at(const FrameSource *source, double time);
/* Seconds between frames where the source is busiest, but no less than `least`. */
double frame_period(const FrameSource *source, double least);

/* Whether pictures may have this size. Reports, under `name`, if not. */
bool frame_size_fits(double width, double height, const char *name, Diagnostics *diagnostics);

/* Each filter borrows `inner`, which must outlive the result, and passes cells through. On failure each
 * reports, under `name` (which may be NULL), and returns NULL. */

/* The frames of `range`, which keep their numbers. Time starts at the first of them. */
FrameSource *frame_filter_range(FrameSource *inner, FrameRange range, Diagnostics *diagnostics);

/* Keeps one frame in each `stride` times frame_period, with the first, the last and any that lasts that long
 * itself. Each starts when it did before, so the total time is kept. */
FrameSource *frame_filter_thin(FrameSource *inner, double stride, double least, Diagnostics *diagnostics);

/* The pictures that show at 0, 1/fps, 2/fps… The last one ends when `inner` does, so the total time is kept.
 * Frames are numbered from 0. */
FrameSource *frame_filter_resample(FrameSource *inner, double fps, const char *name,
                                   Diagnostics *diagnostics);

/* Each side is multiplied by `factor` and rounded, to at least 1. A whole factor repeats pixels; any other
 * averages areas, weighted by alpha. */
FrameSource *frame_filter_scale(FrameSource *inner, double factor, const char *name,
                                Diagnostics *diagnostics);

/* To exactly this size, by averaging areas, weighted by alpha. */
FrameSource *frame_filter_resize(FrameSource *inner, int width, int height, const char *name,
                                 Diagnostics *diagnostics);

/* Paints the cells of a text source afresh, each this many pixels in size. The fonts are borrowed. */
FrameSource *frame_filter_paint_cells(FrameSource *inner, int cell_width, int cell_height, FontFiles fonts,
                                      const char *name, Diagnostics *diagnostics);

/* Every picture over `background`. */
FrameSource *frame_filter_flatten(FrameSource *inner, Pixel background, Diagnostics *diagnostics);

#endif
