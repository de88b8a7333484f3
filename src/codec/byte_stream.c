/* Refills a stream's window from its file. */
#include "codec/byte_stream.h"

#include "platform/file.h"

#include <stdlib.h>

/* Small, so that reading a header and skipping what follows copies little. */
#define READ_AHEAD ((size_t)4 << 10)

void byte_stream_from_memory(ByteStream *stream, Str bytes) {
    const uint8_t *data = (const uint8_t *)(bytes.length ? bytes.data : "");
    *stream = (ByteStream){data, data + bytes.length, bytes.length, bytes.length, NULL, -1, 0, NULL};
}

bool byte_stream_from_file(ByteStream *stream, int descriptor, uint64_t size) {
    uint8_t *window = malloc(BYTE_STREAM_WINDOW);
    *stream = (ByteStream){window, window, 0, size, window, descriptor, 0, NULL};
    return window != NULL;
}

bool byte_stream_from_source(ByteStream *stream, ByteSource *source, uint64_t size) {
    bool created = byte_stream_from_file(stream, -1, size);
    stream->source = source;
    return created;
}

void byte_stream_free(ByteStream *stream) {
    free(stream->window);
    *stream = (ByteStream){0};
}

/* Reads what follows `end`, and returns how much there was. */
static size_t read_onward(ByteStream *stream, uint8_t *out, size_t count) {
    uint64_t left = stream->size - stream->end_offset;
    size_t wanted = count < left ? count : (size_t)left, done = 0;
    if (wanted == 0) {
        return 0;
    }
    stream->error = stream->source
                        ? stream->source->read_at(stream->source, stream->end_offset, out, wanted, &done)
                        : descriptor_read_at(stream->descriptor, stream->end_offset, out, wanted, &done);
    stream->end_offset += done;
    if (done < wanted) {
        stream->size = stream->end_offset;
    }
    return done;
}

bool byte_stream_fetch(ByteStream *stream, size_t count) {
    size_t held = byte_stream_at_hand(stream);
    if (held < count && stream->window) {
        memmove(stream->window, stream->next, held);
        held += read_onward(stream, stream->window + held, (count > READ_AHEAD ? count : READ_AHEAD) - held);
        stream->next = stream->window;
        stream->end = stream->window + held;
    }
    return held >= count;
}

bool byte_stream_read(ByteStream *stream, void *out, size_t count) {
    if (count <= READ_AHEAD) {
        byte_stream_fetch(stream, count);
    }
    size_t held = byte_stream_at_hand(stream) < count ? byte_stream_at_hand(stream) : count;
    memcpy(out, stream->next, held);
    stream->next += held;
    return held + read_onward(stream, (uint8_t *)out + held, count - held) == count;
}

bool byte_stream_skip(ByteStream *stream, uint64_t count) {
    if (count > byte_stream_left(stream)) {
        return false;
    }
    size_t held = byte_stream_at_hand(stream) < count ? byte_stream_at_hand(stream) : (size_t)count;
    stream->next += held;
    stream->end_offset += count - held;
    return true;
}
