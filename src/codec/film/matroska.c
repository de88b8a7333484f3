/* An element is its ID, its size and its contents. Every size and number here takes eight bytes. */
#include "codec/film/matroska.h"

enum {
    ID_EBML = 0x1A45DFA3,
    ID_DOC_TYPE = 0x4282,
    ID_SEGMENT = 0x18538067,
    ID_INFO = 0x1549A966,
    ID_TIMESTAMP_SCALE = 0x2AD7B1,
    ID_TRACKS = 0x1654AE6B,
    ID_TRACK_ENTRY = 0xAE,
    ID_TRACK_NUMBER = 0xD7,
    ID_TRACK_TYPE = 0x83,
    ID_CODEC = 0x86,
    ID_DEFAULT_DURATION = 0x23E383,
    ID_VIDEO = 0xE0,
    ID_WIDTH = 0xB0,
    ID_HEIGHT = 0xBA,
    ID_FOURCC = 0x2EB524,
    ID_COLOUR = 0x55B0,
    ID_MATRIX = 0x55B1,
    ID_SITING_X = 0x55B7,
    ID_SITING_Y = 0x55B8,
    ID_RANGE = 0x55B9,
    ID_TRANSFER = 0x55BA,
    ID_PRIMARIES = 0x55BB,
    ID_CLUSTER = 0x1F43B675,
    ID_TIMESTAMP = 0xE7,
    ID_SIMPLE_BLOCK = 0xA3
};

enum {
    TRACK_VIDEO = 1,
    COLOUR_BT709 = 1,
    TRANSFER_SRGB = 13,
    RANGE_LIMITED = 1,
    SITING_HALF = 2
};

#define SIZE_MARK ((uint64_t)1 << 56) /* says that the size takes eight bytes */
#define UNKNOWN_SIZE (SIZE_MARK - 1)
#define NANOSECONDS_A_TICK 1000

static void store(char *out, uint64_t value) {
    for (int i = 0; i < 8; i++) {
        out[i] = (char)(value >> (56 - 8 * i));
    }
}

/* Returns where its contents start. */
static size_t add_head(Buffer *out, uint32_t id, uint64_t size) {
    char bytes[16];
    size_t zeros = 4;
    store(bytes, id);
    store(bytes + 8, SIZE_MARK | size);
    while (bytes[zeros] == 0) {
        zeros++;
    }
    buffer_append(out, bytes + zeros, sizeof bytes - zeros);
    return out->length;
}

/* Sets the size of the element whose contents began at `start`, and have `more` bytes still to come. */
static void end_element(Buffer *out, size_t start, size_t more) {
    if (!out->failed) {
        store(out->data + start - 8, SIZE_MARK | (out->length - start + more));
    }
}

static void add_number(Buffer *out, uint32_t id, int64_t value) {
    char bytes[8];
    store(bytes, (uint64_t)value);
    add_head(out, id, sizeof bytes);
    buffer_append(out, bytes, sizeof bytes);
}

static void add_text(Buffer *out, uint32_t id, const char *text) {
    add_head(out, id, strlen(text));
    buffer_append_text(out, text);
}

static void add_video(Buffer *out, const YuvLayout *layout) {
    size_t video = add_head(out, ID_VIDEO, 0);
    add_number(out, ID_WIDTH, layout->width);
    add_number(out, ID_HEIGHT, layout->height);
    add_text(out, ID_FOURCC, layout->has_alpha ? "Y4\x0b\x08" : "I420");
    size_t colour = add_head(out, ID_COLOUR, 0);
    add_number(out, ID_MATRIX, COLOUR_BT709);
    add_number(out, ID_SITING_X, SITING_HALF);
    add_number(out, ID_SITING_Y, SITING_HALF);
    add_number(out, ID_RANGE, RANGE_LIMITED);
    add_number(out, ID_TRANSFER, TRANSFER_SRGB);
    add_number(out, ID_PRIMARIES, COLOUR_BT709);
    end_element(out, colour, 0);
    end_element(out, video, 0);
}

void matroska_add_header(Buffer *out, const YuvLayout *layout, int64_t step) {
    size_t ebml = add_head(out, ID_EBML, 0);
    add_text(out, ID_DOC_TYPE, "matroska");
    end_element(out, ebml, 0);
    add_head(out, ID_SEGMENT, UNKNOWN_SIZE);
    size_t info = add_head(out, ID_INFO, 0);
    add_number(out, ID_TIMESTAMP_SCALE, NANOSECONDS_A_TICK);
    end_element(out, info, 0);
    size_t tracks = add_head(out, ID_TRACKS, 0), track = add_head(out, ID_TRACK_ENTRY, 0);
    add_number(out, ID_TRACK_NUMBER, 1);
    add_number(out, ID_TRACK_TYPE, TRACK_VIDEO);
    add_text(out, ID_CODEC, "V_UNCOMPRESSED");
    add_number(out, ID_DEFAULT_DURATION, step);
    add_video(out, layout);
    end_element(out, track, 0);
    end_element(out, tracks, 0);
}

void matroska_add_picture_head(Buffer *out, int64_t time, size_t size) {
    static const uint8_t block_head[] = {0x81, 0, 0, 0x80}; /* track 1, at the cluster's time, a key frame */
    size_t cluster = add_head(out, ID_CLUSTER, 0);
    add_number(out, ID_TIMESTAMP, time);
    add_head(out, ID_SIMPLE_BLOCK, sizeof block_head + size);
    buffer_append(out, block_head, sizeof block_head);
    end_element(out, cluster, size);
}
