/* Numbers, colours and path data as SVG text, in few characters. */
#ifndef ANIM_CODEC_SVG_WRITER_VALUES_H
#define ANIM_CODEC_SVG_WRITER_VALUES_H

#include "base/buffer.h"
#include "base/color.h"
#include "codec/svg_writer/track.h"
#include "draw/path.h"

#define MOST_DECIMALS 9

/* How many it takes to round by no more than `error`. */
int decimals_within(double error);
void write_number(Buffer *out, double number, int decimals);
/* ` name="number"` */
void write_number_attribute(Buffer *out, const char *name, double number, int decimals);
/* Without its alpha. */
void write_color(Buffer *out, Pixel color);
/* ` fill="…"`, and its opacity unless that is 1. */
void write_fill(Buffer *out, Pixel color);

/* The path as a value of `d`. The word is in `arena`, and the numbers are the path's own. */
TrackValue path_value(const Path *path, Arena *arena);
/* Paths that are blended must keep their commands. Others get shorter ones where they can. */
void write_path(Buffer *out, const TrackValue *path, int decimals, bool is_blended);

#endif
