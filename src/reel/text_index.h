/* Where a reel's text frames are, and how large the largest is. */
#ifndef ANIM_REEL_TEXT_INDEX_H
#define ANIM_REEL_TEXT_INDEX_H

#include "codec/text/encoding.h"

typedef struct {
    int64_t offset;
    uint32_t file, length;
    uint32_t hash; /* of its bytes, to tell when they change */
    TextFileFormat format;
} TextFrame;

typedef struct {
    Buffer frames; /* of TextFrame; the caller frees it, even after a failure */
    int columns, rows;
} TextIndex;

/* Reads and checks every file. Reports failure, unless it was cancelled. */
bool text_index_build(TextIndex *index, const ReelRequest *request, const ReelFiles *files);

#endif
