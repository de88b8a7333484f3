/* Frame sources made from other frame sources. */
#ifndef ANIM_FRAMES_FILTERS_H
#define ANIM_FRAMES_FILTERS_H

#include "base/diagnostics.h"
#include "cells/cell_painter.h"
#include "frames/pump.h"

typedef struct {
    int64_t first, count;
} FrameRange;

static inline double frame_duration(const FrameSource *source) {
    return source->type->time_of(source, source->count);
}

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

/* What shows from `start` up to a later `end`, in seconds. The frames keep their numbers, and the first and
 * last are cut short to fit. */
FrameSource *frame_filter_cut(FrameSource *inner, double start, double end, Diagnostics *diagnostics);

/* Keeps one frame in each `stride` times frame_period, with the first, the last and any that lasts that long
 * itself. Each starts when it did before, so the total time is kept. */
FrameSource *frame_filter_thin(FrameSource *inner, double stride, double least, Diagnostics *diagnostics);

/* The pictures that show at 0, 1/fps, 2/fps… The last one ends when `inner` does, so the total time is kept.
 * Frames are numbered from 0. */
FrameSource *frame_filter_resample(FrameSource *inner, double fps, const char *name,
                                   Diagnostics *diagnostics);

/* The same with `count` frames, of which the last ends at `duration`. */
FrameSource *frame_filter_sample(FrameSource *inner, double fps, int64_t count, double duration,
                                 Diagnostics *diagnostics);

/* No picture shows for longer than `limit` seconds; equal frames in a row count as one picture. It shows
 * every frame once to find them, and moves `marks` to match. Frames are numbered from 0. */
FrameSource *frame_filter_limit_idle(FrameSource *inner, double limit, Mark *marks, size_t mark_count,
                                     const PumpSettings *pump);

/* The same frames, `factor` times as fast. */
FrameSource *frame_filter_speed(FrameSource *inner, double factor, Diagnostics *diagnostics);

/* These two take frames in falling order, so `inner` should be a spool. Each frame keeps its delay. Frames
 * are numbered from 0. */
FrameSource *frame_filter_reverse(FrameSource *inner, Diagnostics *diagnostics);
/* Forwards and back, with each end shown once. */
FrameSource *frame_filter_bounce(FrameSource *inner, const char *name, Diagnostics *diagnostics);

/* The same frames, but any of them costs as little to take after the next one as after the one before. The
 * first `take` runs through `inner` with a copy of `pump`, and stores it in a compressed scratch file. Of
 * text it stores and serves only the cells, so frame_filter_paint_cells must follow it. */
FrameSource *frame_filter_spool(FrameSource *inner, const PumpSettings *pump);

/* For the same purpose, without losing the shapes. Going back takes a stretch of frames that ends there, and
 * holds their snapshots within a bounded memory. */
FrameSource *frame_filter_backtrack(FrameSource *inner, Diagnostics *diagnostics);

/* The same pictures, shown in `take` by one viewer and copied. Other threads then hold one finished picture
 * each, and none of those that it is made from. Not for text. */
FrameSource *frame_filter_show_early(FrameSource *inner, Diagnostics *diagnostics);

/* The pixels of `area`, which lies inside the pictures. Not for text. */
FrameSource *frame_filter_crop(FrameSource *inner, Rect area, Diagnostics *diagnostics);

/* The cells of `area`, which lies inside the text. Half of a wide character becomes a space. It serves only
 * cells, so frame_filter_paint_cells must follow it. */
FrameSource *frame_filter_crop_cells(FrameSource *inner, Rect area, Diagnostics *diagnostics);

/* The pixels of a text source, as a source that is not text. */
FrameSource *frame_filter_drop_cells(FrameSource *inner, Diagnostics *diagnostics);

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

/* Enlarges painted text to a size that is not a whole number of pixels for each cell, and keeps it sharp:
 * cells that need one more column or row of pixels repeat their last. */
FrameSource *frame_filter_spread_cells(FrameSource *inner, int width, int height, const char *name,
                                       Diagnostics *diagnostics);

/* Every picture over `background`. */
FrameSource *frame_filter_flatten(FrameSource *inner, Pixel background, Diagnostics *diagnostics);

#endif
