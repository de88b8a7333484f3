/* A text file, read a frame at a time. */
#ifndef ANIM_CODEC_TEXT_READER_H
#define ANIM_CODEC_TEXT_READER_H

#include "codec/text/encoding.h"

/* Opens one of a reel's files, to be given to text_descriptor_close. Reports and returns -1 on failure. */
int text_descriptor_open(const ReelFiles *files, size_t index, Diagnostics *diagnostics);
void text_descriptor_close(const ReelFiles *files, int descriptor);
/* Appends bytes that the file is known to have had. Reports failure. */
bool text_descriptor_read(int descriptor, const char *path, int64_t offset, size_t length, Buffer *out,
                          Diagnostics *diagnostics);
/* Returns false. */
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

/* Finds how the file is written. The descriptor and path are borrowed. Both functions report failure. */
bool text_file_start(TextFile *file, int descriptor, const char *path, const ReelRequest *request);
bool text_file_next(TextFile *file, TextPiece *piece);
void text_file_free(TextFile *file);

#endif
