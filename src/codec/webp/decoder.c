/* Walks the chunks of a WebP file, and gives libwebp one frame at a time. libwebp's own demuxer is not used,
 * because it needs the whole file in memory. */
#include "codec/webp/webp.h"

#include <errno.h>
#include <inttypes.h>
#include <webp/decode.h>

#define FILE_HEAD_SIZE 12
#define CHUNK_HEAD_SIZE 8
#define CANVAS_SIZE 10
#define ANIMATION_SIZE 6
#define FRAME_HEAD_SIZE 16
/* Enough of a bitstream to hold its size. */
#define BITSTREAM_HEAD_SIZE 16

enum {
    CANVAS_IS_ANIMATED = 0x02,
    FRAME_IS_CLEARED = 0x01,
    FRAME_REPLACES = 0x02
};

typedef struct {
    uint64_t end; /* the offset at which the file says that it ends */
    bool is_animated;

    /* The latest frame. */
    FramePlacement placement;
    bool has_alpha;
    Buffer data; /* its ALPH and VP8 chunks, or its VP8L chunk */
} WebpState;

typedef struct {
    char type[5];
    uint32_t size;
    uint64_t end; /* the offset after its data */
} Chunk;

static uint32_t little_endian(const uint8_t *bytes, int count) {
    uint32_t value = 0;
    while (count-- > 0) {
        value = value << 8 | bytes[count];
    }
    return value;
}

static bool webp_sniff(Str head) {
    return head.length >= FILE_HEAD_SIZE && memcmp(head.data, "RIFF", 4) == 0 &&
           memcmp(head.data + 8, "WEBP", 4) == 0;
}

static bool chunk_is(const Chunk *chunk, const char *type) {
    return memcmp(chunk->type, type, 4) == 0;
}

static bool is_bitstream(const Chunk *chunk) {
    return chunk_is(chunk, "VP8 ") || chunk_is(chunk, "VP8L");
}

/* Leaves the stream where it is. The chunk must be all there, and end by the offset `limit`. */
static bool chunk_peek(ImageReader *reader, uint64_t limit, Chunk *chunk) {
    ByteStream *stream = &reader->stream;
    *chunk = (Chunk){0};
    if (!byte_stream_fetch(stream, CHUNK_HEAD_SIZE)) {
        return decoder_fail_cut_off(reader);
    }
    memcpy(chunk->type, stream->next, 4);
    chunk->size = little_endian(stream->next + 4, 4);
    chunk->end = image_reader_position(reader) + CHUNK_HEAD_SIZE + chunk->size;
    if (chunk->type[0] < ' ') {
        return decoder_fail(reader, "it is damaged: the chunk at byte %" PRIu64 " has no name",
                            image_reader_position(reader));
    }
    if (chunk->end > limit) {
        return decoder_fail(reader, "it is damaged: the chunk at byte %" PRIu64 " is too long",
                            image_reader_position(reader));
    }
    return chunk->end <= stream->size || decoder_fail_cut_off(reader);
}

/* Some encoders leave out the byte that pads the last chunk. */
static void chunk_leave(ImageReader *reader, const Chunk *chunk, uint64_t limit) {
    uint64_t end = chunk->end + (chunk->size % 2 && chunk->end < limit && chunk->end < reader->stream.size);
    byte_stream_skip(&reader->stream, end - image_reader_position(reader));
}

/* Reads the first `size` bytes of its data. */
static bool chunk_read(ImageReader *reader, const Chunk *chunk, uint8_t *out, size_t size) {
    if (chunk->size < size) {
        return decoder_fail(reader, "its %s chunk cannot be %u bytes long", chunk->type, chunk->size);
    }
    reader->stream.next += CHUNK_HEAD_SIZE;
    return byte_stream_read(&reader->stream, out, size) || decoder_fail_cut_off(reader);
}

static bool has_chunk_before(const ImageReader *reader, uint64_t limit) {
    return image_reader_position(reader) + CHUNK_HEAD_SIZE <= limit;
}

/* The stream stays at the chunk. */
static bool peek_features(ImageReader *reader, const Chunk *chunk, WebPBitstreamFeatures *features) {
    size_t size = CHUNK_HEAD_SIZE + (chunk->size < BITSTREAM_HEAD_SIZE ? chunk->size : BITSTREAM_HEAD_SIZE);
    if (!byte_stream_fetch(&reader->stream, size)) {
        return decoder_fail_cut_off(reader);
    }
    return WebPGetFeatures(reader->stream.next, size, features) == VP8_STATUS_OK ||
           decoder_fail(reader, "its pixel data is damaged");
}

/* Chromium ignores a WebP's Exif orientation. */
static bool set_size(ImageReader *reader, int64_t width, int64_t height) {
    return decoder_set_size(reader, width, height, (Orientation){0});
}

/* Reads as far as the size. */
static bool read_file_head(ImageReader *reader, WebpState *webp) {
    ByteStream *stream = &reader->stream;
    webp->end = image_reader_position(reader) + CHUNK_HEAD_SIZE + little_endian(stream->next + 4, 4);
    stream->next += FILE_HEAD_SIZE;
    Chunk chunk;
    if (!chunk_peek(reader, webp->end, &chunk)) {
        return false;
    }
    if (is_bitstream(&chunk)) {
        WebPBitstreamFeatures features = {0};
        return peek_features(reader, &chunk, &features) && set_size(reader, features.width, features.height);
    }
    if (!chunk_is(&chunk, "VP8X")) {
        return decoder_fail(reader, "it does not start with a VP8, VP8L or VP8X chunk");
    }
    uint8_t canvas[CANVAS_SIZE] = {0};
    if (!chunk_read(reader, &chunk, canvas, sizeof canvas)) {
        return false;
    }
    chunk_leave(reader, &chunk, webp->end);
    webp->is_animated = canvas[0] & CANVAS_IS_ANIMATED;
    return set_size(reader, little_endian(canvas + 4, 3) + 1, little_endian(canvas + 7, 3) + 1);
}

static bool webp_open(ImageReader *reader) {
    WebpState *webp = reader->state;
    if (!read_file_head(reader, webp)) {
        return false;
    }
    reader->numbered = reader->is_animation = webp->is_animated;
    return true;
}

static bool keep_chunk(ImageReader *reader, Buffer *data, const Chunk *chunk) {
    size_t size = CHUNK_HEAD_SIZE + (size_t)chunk->size;
    uint8_t *room = buffer_reserve(data, size + 1);
    if (!room) {
        return decoder_fail_memory(reader);
    }
    room[size] = 0;
    data->length += size + size % 2;
    return byte_stream_read(&reader->stream, room, size) || decoder_fail_cut_off(reader);
}

static bool read_profile(ImageReader *reader, const Chunk *chunk) {
    Buffer data = {0};
    bool used =
        chunk->size > MAX_PROFILE_SIZE
            ? decoder_use_profile(reader, (Str){0}, SAMPLES_RGB)
            : keep_chunk(reader, &data, chunk) &&
                  decoder_use_profile(reader, (Str){data.data + CHUNK_HEAD_SIZE, chunk->size}, SAMPLES_RGB);
    buffer_free(&data);
    return used;
}

static bool check_bitstream(ImageReader *reader, WebpState *webp, const Chunk *chunk) {
    WebPBitstreamFeatures features = {0};
    if (!peek_features(reader, chunk, &features)) {
        return false;
    }
    if (chunk_is(chunk, "VP8L")) {
        buffer_clear(&webp->data);
        webp->has_alpha = true; /* its header's word on this is only a hint */
    }
    int width = webp->placement.area.right - webp->placement.area.left;
    int height = webp->placement.area.bottom - webp->placement.area.top;
    return (features.width == width && features.height == height) ||
           decoder_fail(reader, "its pixel data is %dx%d, but its header says %dx%d", features.width,
                        features.height, width, height);
}

/* Reads chunks up to the end of a bitstream. */
static bool gather_picture(ImageReader *reader, WebpState *webp, uint64_t limit, bool keeps_data) {
    buffer_clear(&webp->data);
    webp->has_alpha = false;
    while (has_chunk_before(reader, limit)) {
        Chunk chunk;
        if (!chunk_peek(reader, limit, &chunk) ||
            (is_bitstream(&chunk) && !check_bitstream(reader, webp, &chunk))) {
            return false;
        }
        if (keeps_data && !webp->is_animated && chunk_is(&chunk, "ICCP") && !read_profile(reader, &chunk)) {
            return false;
        }
        bool is_alpha = chunk_is(&chunk, "ALPH") && !webp->has_alpha;
        webp->has_alpha |= is_alpha;
        if (keeps_data && (is_alpha || is_bitstream(&chunk)) && !keep_chunk(reader, &webp->data, &chunk)) {
            return false;
        }
        chunk_leave(reader, &chunk, limit);
        if (is_bitstream(&chunk)) {
            return true;
        }
    }
    return decoder_fail(reader, "it has no pixel data");
}

static bool decode_picture(ImageReader *reader, Pixel *pixels, size_t stride) {
    const WebpState *webp = reader->state;
    Rect area = webp->placement.area;
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) {
        return decoder_fail(reader, "the installed libwebp is of another version");
    }
    size_t count = (size_t)(area.bottom - area.top - 1) * stride + (size_t)(area.right - area.left);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA =
        (WebPRGBABuffer){(uint8_t *)pixels, (int)(stride * sizeof(Pixel)), count * sizeof(Pixel)};
    errno = 0;
    VP8StatusCode status = WebPDecode((const uint8_t *)webp->data.data, webp->data.length, &config);
    /* libwebp calls most failed allocations damage, which would be forgiven with a warning. */
    bool ran_out = status == VP8_STATUS_OUT_OF_MEMORY || (status != VP8_STATUS_OK && errno == ENOMEM);
    WebPFreeDecBuffer(&config.output);
    if (ran_out) {
        return decoder_fail_memory(reader);
    }
    return status == VP8_STATUS_OK || decoder_fail(reader, "its pixel data is damaged");
}

static bool gather_frame(ImageReader *reader, WebpState *webp, const Chunk *chunk, bool keeps_data,
                         PictureInfo *info) {
    uint8_t head[FRAME_HEAD_SIZE] = {0};
    if (!chunk_read(reader, chunk, head, sizeof head)) {
        return false;
    }
    int x = 2 * (int)little_endian(head, 3), y = 2 * (int)little_endian(head + 3, 3);
    int width = (int)little_endian(head + 6, 3) + 1, height = (int)little_endian(head + 9, 3) + 1;
    if (x + width > reader->width || y + height > reader->height) {
        return decoder_fail(reader, "its region, %dx%d at %d, %d, is outside the %dx%d canvas", width, height,
                            x, y, reader->width, reader->height);
    }
    /* Browsers clear to transparent, whatever background colour the file names. */
    webp->placement = (FramePlacement){{x, y, x + width, y + height},
                                       head[15] & FRAME_IS_CLEARED ? DISPOSAL_CLEAR : DISPOSAL_KEEP,
                                       head[15] & FRAME_REPLACES};
    /* Browsers show 10 ms or less for 100. */
    uint32_t milliseconds = little_endian(head + 12, 3);
    info->delay = (milliseconds <= 10 ? 100 : milliseconds) / 1000.0;
    return gather_picture(reader, webp, chunk->end, keeps_data);
}

/* Passes over the rest of the file. */
static bool another_follows(ImageReader *reader, const WebpState *webp) {
    ByteStream *stream = &reader->stream;
    uint64_t position = image_reader_position(reader);
    return byte_stream_skip(stream, webp->end > position ? webp->end - position : 0) &&
           byte_stream_fetch(stream, FILE_HEAD_SIZE) &&
           webp_sniff((Str){(const char *)stream->next, FILE_HEAD_SIZE});
}

static ImageStatus next_frame(ImageReader *reader, WebpState *webp, bool draws, PictureInfo *info) {
    while (has_chunk_before(reader, webp->end)) {
        Chunk chunk;
        if (!chunk_peek(reader, webp->end, &chunk)) {
            return IMAGE_FAILED;
        }
        if (chunk_is(&chunk, "ANIM") && reader->count == 0) {
            uint8_t animation[ANIMATION_SIZE] = {0};
            if (!chunk_read(reader, &chunk, animation, sizeof animation)) {
                return IMAGE_FAILED;
            }
            reader->plays = (int)little_endian(animation + 4, 2);
        }
        if (draws && reader->count == 0 && chunk_is(&chunk, "ICCP") && !read_profile(reader, &chunk)) {
            return IMAGE_FAILED;
        }
        bool is_frame = chunk_is(&chunk, "ANMF");
        if (is_frame && !gather_frame(reader, webp, &chunk, draws || decoder_salvages(reader), info)) {
            return IMAGE_FAILED;
        }
        chunk_leave(reader, &chunk, webp->end);
        if (is_frame) {
            return IMAGE_FRAME;
        }
    }
    if (another_follows(reader, webp)) {
        reader->numbered = false;
        decoder_fail(reader, "another WebP follows the end of its animation");
        return IMAGE_FAILED;
    }
    return IMAGE_END;
}

/* Stills laid end to end, as ffmpeg pipes them, are a frame each. */
static ImageStatus next_still(ImageReader *reader, WebpState *webp, bool keeps_data) {
    if (reader->count > 0) {
        if (!another_follows(reader, webp)) {
            return IMAGE_END;
        }
        reader->numbered = true;
        if (!read_file_head(reader, webp)) {
            return IMAGE_FAILED;
        }
        if (webp->is_animated) {
            decoder_fail(reader, "it is an animation, but only still pictures may follow one another");
            return IMAGE_FAILED;
        }
    }
    webp->placement = (FramePlacement){{0, 0, reader->width, reader->height}, DISPOSAL_KEEP, true};
    if (!gather_picture(reader, webp, webp->end, keeps_data)) {
        return IMAGE_FAILED;
    }
    /* A reader that is moved here to read the next picture cannot know where this file ends. */
    if (!byte_stream_skip(&reader->stream, webp->end - image_reader_position(reader)) &&
        !decoder_allows_oddities(reader)) {
        decoder_fail_cut_off(reader);
        return IMAGE_FAILED;
    }
    return IMAGE_FRAME;
}

static bool frame_follows(ImageReader *reader, const WebpState *webp) {
    return has_chunk_before(reader, webp->end) && byte_stream_fetch(&reader->stream, 4) &&
           memcmp(reader->stream.next, "ANMF", 4) == 0;
}

static ImageStatus webp_next(ImageReader *reader, bool draws, PictureInfo *info) {
    WebpState *webp = reader->state;
    ImageStatus status =
        webp->is_animated ? next_frame(reader, webp, draws, info) : next_still(reader, webp, draws);
    if (status != IMAGE_FRAME) {
        return status;
    }
    info->stands_alone = !webp->is_animated;
    info->keeps_opaque = !webp->has_alpha && decoder_keeps_opaque(reader, webp->placement);
    GatheredFrame frame = {webp->placement, decode_picture, webp->has_alpha, !frame_follows(reader, webp)};
    return decoder_give(reader, frame, draws);
}

static void webp_close(ImageReader *reader) {
    WebpState *webp = reader->state;
    buffer_free(&webp->data);
}

const ImageDecoder webp_decoder = {
    .name = "WebP",
    .picture_noun = "frame",
    .state_size = sizeof(WebpState),
    .sniff = webp_sniff,
    .open = webp_open,
    .next = webp_next,
    .close = webp_close,
};
