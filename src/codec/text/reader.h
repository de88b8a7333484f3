/* A text file, read a frame at a time. */
#ifndef ANIM_CODEC_TEXT_READER_H
#define ANIM_CODEC_TEXT_READER_H

#include "base/diagnostics.h"
#include "base/encoding.h"
#include "cells/style.h"

/* How one file is written. */
typedef struct {
    Encoding encoding;
    AnsiDialect dialect;
    bool has_line_feeds; /* if so, a lone CR goes back to the line's start; if not, it ends the line */
} TextFileFormat;

/* Decodes into `room`, up to the first fault. False without memory. */
bool text_decode(const TextFileFormat *format, Str bytes, Buffer *room, DecodedText *decoded);

/* Appends bytes that the file is known to have had. Reports failure. */
bool text_descriptor_read(int descriptor, const char *path, int64_t offset, size_t length, Buffer *out,
                          Diagnostics *diagnostics);
/* Moves a diagnostic about a piece of a file to its place in the whole. It may be NULL. */
void text_place_shift(Diagnostic *diagnostic, int64_t lines_before, int64_t columns_before);
/* These return false. */
bool text_report_too_many_frames(const char *path, Diagnostics *diagnostics);
bool text_report_unreadable(const char *path, int error, Diagnostics *diagnostics);
bool text_report_changed(const char *path, Diagnostics *diagnostics);

/* What lies between two separators. */
typedef struct {
    Str bytes; /* valid until the next piece is read */
    int64_t offset;
    int64_t lines_before, columns_before;
    bool is_first, is_last;
} TextPiece;

/* Zeroed at first; its memory serves one file after another. */
typedef struct {
    TextFileFormat format;
    const char *path, *separator;
    int descriptor;
    Diagnostics *diagnostics;
    Buffer window, line;
    int64_t window_offset, first, at, end; /* in the file; `first` and `end` bound the text */
    int64_t lines, columns;                /* before `at` */
} TextFile;

/* Finds how the file is written; `encoding` is for one without a byte order mark. A `separator` line parts
 * frames, and may be NULL. All is borrowed. Both functions report failure. */
bool text_file_start(TextFile *file, int descriptor, const char *path, Encoding encoding,
                     const char *separator, Diagnostics *diagnostics);
bool text_file_next(TextFile *file, TextPiece *piece);
void text_file_free(TextFile *file);

#endif
