/* Bytes read in order, from memory or through a small window on a file. */
#ifndef ANIM_CODEC_BYTE_STREAM_H
#define ANIM_CODEC_BYTE_STREAM_H

#include "base/str.h"

#define BYTE_STREAM_WINDOW ((size_t)64 << 10)

/* A file that is not stored as it reads. The first member of its owner's state. */
typedef struct ByteSource ByteSource;
struct ByteSource {
    /* As descriptor_read_at, but never asked for bytes past the end. Any thread. */
    int (*read_at)(ByteSource *source, uint64_t offset, uint8_t *out, size_t size, size_t *count);
};

typedef struct {
    const uint8_t *next, *end; /* the bytes at hand */
    uint64_t end_offset;       /* of `end`, in the file */
    uint64_t size;
    uint8_t *window; /* NULL for a stream in memory */
    int descriptor;
    int error;          /* the errno of a failed read, after which the stream seems to end */
    ByteSource *source; /* in place of the descriptor, or NULL */
} ByteStream;

void byte_stream_from_memory(ByteStream *stream, Str bytes);
/* Both are false without memory. */
bool byte_stream_from_file(ByteStream *stream, int descriptor, uint64_t size);
bool byte_stream_from_source(ByteStream *stream, ByteSource *source, uint64_t size);
void byte_stream_free(ByteStream *stream);

/* Brings `count` bytes, at most a window's worth, to hand at `next`. False when fewer are left; those are
 * then at hand. */
bool byte_stream_fetch(ByteStream *stream, size_t count);
/* Both are false when fewer bytes are left. */
bool byte_stream_read(ByteStream *stream, void *out, size_t count);
bool byte_stream_skip(ByteStream *stream, uint64_t count);

static inline size_t byte_stream_at_hand(const ByteStream *stream) {
    return (size_t)(stream->end - stream->next);
}

static inline uint64_t byte_stream_left(const ByteStream *stream) {
    return stream->size - stream->end_offset + byte_stream_at_hand(stream);
}

/* Both give -1 at the end. */
static inline int byte_stream_peek(ByteStream *stream) {
    return stream->next < stream->end || byte_stream_fetch(stream, 1) ? *stream->next : -1;
}

static inline int byte_stream_take(ByteStream *stream) {
    return stream->next < stream->end || byte_stream_fetch(stream, 1) ? *stream->next++ : -1;
}

#endif
