/* Finds the first difference between a file that exists and the one that would be written. */
#ifndef ANIM_OUTPUT_VERIFY_COMPARE_H
#define ANIM_OUTPUT_VERIFY_COMPARE_H

#include "codec/byte_stream.h"
#include "output/destination.h"

/* A regular file, or with a negative descriptor, bytes in memory. */
typedef struct {
    int descriptor;
    Str bytes;
    uint64_t size;
} Contents;

typedef struct {
    Contents found, wanted;
    const Format *format;      /* NULL for a sheet's JSON */
    const FrameSource *source; /* what `wanted` was made from */
    int64_t first_number;      /* of the file's first frame */
    Cancel cancel;
    Diagnostics *scratch; /* takes what the decoders say */
    Buffer difference;    /* a sentence; empty when there is none */
} Comparison;

/* Each returns false when it could not tell: it was cancelled, or `scratch` holds an error. */
bool compare_pictures(Comparison *comparison);
bool compare_text(Comparison *comparison);
bool compare_atlas(Comparison *comparison);

/* False without memory. The stream must be freed either way. */
static inline bool contents_stream(Contents contents, ByteStream *stream) {
    if (contents.descriptor < 0) {
        byte_stream_from_memory(stream, contents.bytes);
        return true;
    }
    return byte_stream_from_file(stream, contents.descriptor, contents.size);
}

#endif
