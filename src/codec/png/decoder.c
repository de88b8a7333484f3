/* Walks the chunks of a PNG or APNG, gathers each frame's compressed picture, and draws it on the canvas. */
#include "codec/png/png.h"

#include "codec/png/picture.h"

#include <libdeflate.h>
#include <limits.h>

#define PNG_FRAME_CONTROL_SIZE 26

/* The decoder's state. */
typedef struct {
    /* The latest frame. */
    PngPicture picture;
    FramePlacement placement;
    double delay, still_delay;
    bool is_last;

    Orientation orientation;
    bool has_code_points;
    uint8_t code_points[4]; /* cICP: the primaries, the transfer function, the matrix, and 1 for full range */
    Buffer profile;         /* iCCP, as it is stored */

    bool animated;
    bool past_header; /* an IDAT has been met */
    bool has_control; /* `control` holds the fcTL of the frame being gathered */
    bool has_data;
    bool data_is_suspect; /* a chunk of it failed its checksum */
    bool data_is_default; /* it comes from IDAT */
    uint8_t control[PNG_FRAME_CONTROL_SIZE];
    uint32_t announced_frames, next_sequence;
} PngChunks;

#define CHUNK_HEAD_SIZE 8
#define CRC_SIZE 4
#define END_SIZE (CHUNK_HEAD_SIZE + CRC_SIZE)
#define MAX_DEFLATE_RATIO 1032

typedef struct {
    char type[5];
    uint32_t left; /* bytes of its data still unread */
    uint32_t crc;  /* of what has been read */
} Chunk;

static bool chunk_is(const Chunk *chunk, const char *type) {
    return memcmp(chunk->type, type, 4) == 0;
}

/* Leaves the stream where it is. */
static bool chunk_peek(ImageReader *reader, Chunk *chunk) {
    ByteStream *stream = &reader->stream;
    *chunk = (Chunk){0};
    if (!byte_stream_fetch(stream, CHUNK_HEAD_SIZE)) {
        return decoder_fail_cut_off(reader);
    }
    chunk->left = png_get_uint_32(stream->next);
    memcpy(chunk->type, stream->next + 4, 4);
    chunk->crc = libdeflate_crc32(0, chunk->type, 4);
    /* Browsers pass over an optional chunk, whatever the rest of its name is. */
    bool is_optional = chunk->type[0] >= 'a' && chunk->type[0] <= 'z';
    for (int i = 0; i < 4 && !(is_optional && decoder_allows_oddities(reader)); i++) {
        if (char_lower(chunk->type[i]) < 'a' || char_lower(chunk->type[i]) > 'z') {
            return decoder_fail(reader, "it is damaged: a chunk's name is not four letters");
        }
    }
    return true;
}

static bool chunk_enter(ImageReader *reader, const Chunk *chunk) {
    reader->stream.next += CHUNK_HEAD_SIZE;
    /* Pixel data that is cut off may still hold all of its pixels. */
    return (uint64_t)chunk->left + CRC_SIZE <= byte_stream_left(&reader->stream) ||
           (decoder_salvages(reader) && (chunk_is(chunk, "IDAT") || chunk_is(chunk, "fdAT"))) ||
           decoder_fail_cut_off(reader);
}

static bool chunk_read(ImageReader *reader, Chunk *chunk, void *out, uint32_t size) {
    if (!byte_stream_read(&reader->stream, out, size)) {
        return decoder_fail_cut_off(reader);
    }
    chunk->crc = libdeflate_crc32(chunk->crc, out, size);
    chunk->left -= size;
    return true;
}

static bool chunk_read_rest(ImageReader *reader, Chunk *chunk, void *out) {
    uint8_t crc[CRC_SIZE];
    if (!chunk_read(reader, chunk, out, chunk->left)) {
        return false;
    }
    if (!byte_stream_read(&reader->stream, crc, sizeof crc)) {
        return decoder_fail_cut_off(reader);
    }
    return png_get_uint_32(crc) == chunk->crc ||
           decoder_fail(reader, "it is damaged: its %s chunk fails its checksum", chunk->type);
}

static bool chunk_skip_rest(ImageReader *reader, const Chunk *chunk) {
    return byte_stream_skip(&reader->stream, (uint64_t)chunk->left + CRC_SIZE) ||
           decoder_fail_cut_off(reader);
}

static bool fail_length(ImageReader *reader, const Chunk *chunk) {
    return decoder_fail(reader, "its %s chunk cannot be %u bytes long", chunk->type, chunk->left);
}

static bool chunk_read_exactly(ImageReader *reader, Chunk *chunk, void *out, size_t size) {
    return chunk->left == size ? chunk_read_rest(reader, chunk, out) : fail_length(reader, chunk);
}

/* Browsers do without an optional chunk that is damaged. For the fault that this one has just caused. */
static bool do_without(ImageReader *reader, const Chunk *chunk, uint64_t end) {
    if (!decoder_allows_oddities(reader) || !decoder_forget_fault(reader)) {
        return false;
    }
    report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                "this PNG's %s chunk is damaged, so it is ignored", chunk->type);
    return byte_stream_skip(&reader->stream, end - image_reader_position(reader)) ||
           decoder_fail_cut_off(reader);
}

static bool is_valid_depth(int color_type, int depth) {
    bool small = depth == 1 || depth == 2 || depth == 4;
    switch (color_type) {
    case PNG_COLOR_TYPE_GRAY:
        return small || depth == 8 || depth == 16;
    case PNG_COLOR_TYPE_PALETTE:
        return small || depth == 8;
    case PNG_COLOR_TYPE_GRAY_ALPHA:
    case PNG_COLOR_TYPE_RGB:
    case PNG_COLOR_TYPE_RGB_ALPHA:
        return depth == 8 || depth == 16;
    default:
        return false;
    }
}

static bool parse_header(ImageReader *reader, const uint8_t *header, PngPicture *picture) {
    if (!decoder_check_size(reader, png_get_uint_32(header), png_get_uint_32(header + 4))) {
        return false;
    }
    picture->width = (int)png_get_uint_32(header);
    picture->height = (int)png_get_uint_32(header + 4);
    picture->bit_depth = header[8];
    picture->color_type = header[9];
    picture->interlaced = header[12];
    if (!is_valid_depth(picture->color_type, picture->bit_depth)) {
        return decoder_fail(reader, "there is no colour type %d with %d bits", header[9], header[8]);
    }
    if (header[10] != 0 || header[11] != 0 || header[12] > 1) {
        return decoder_fail(reader, "its compression, filter or interlace method is unknown");
    }
    uint64_t size = (uint64_t)png_picture_row_size(picture) * (uint64_t)picture->height;
    return decoder_check_room(reader, picture->width, picture->height, size / MAX_DEFLATE_RATIO);
}

static bool read_signature_and_ihdr(ImageReader *reader, PngChunks *chunks) {
    Chunk chunk;
    uint8_t header[13] = {0};
    byte_stream_skip(&reader->stream, strlen(PNG_FILE_SIGNATURE));
    if (!chunk_peek(reader, &chunk)) {
        return false;
    }
    if (!chunk_is(&chunk, "IHDR")) {
        return decoder_fail(reader, chunk_is(&chunk, "CgBI")
                                        ? "it is in Apple's own CgBI form, made for iOS apps"
                                        : "it does not start with an IHDR chunk");
    }
    return chunk_enter(reader, &chunk) && chunk_read_exactly(reader, &chunk, header, sizeof header) &&
           parse_header(reader, header, &chunks->picture);
}

static bool read_palette(ImageReader *reader, PngPicture *picture, Chunk *chunk) {
    if (picture->color_type != PNG_COLOR_TYPE_PALETTE) {
        return chunk_skip_rest(reader, chunk); /* only a suggestion */
    }
    if (picture->palette_size) {
        return decoder_fail(reader, "it has two palettes");
    }
    if (chunk->left < 3 || chunk->left > sizeof picture->palette ||
        (chunk->left % 3 != 0 && !decoder_allows_oddities(reader))) {
        return fail_length(reader, chunk);
    }
    picture->palette_size = chunk->left;
    return chunk_read_rest(reader, chunk, picture->palette);
}

static bool read_transparency(ImageReader *reader, PngPicture *picture, Chunk *chunk) {
    if (picture->color_type & PNG_COLOR_MASK_ALPHA) {
        return chunk_skip_rest(reader, chunk);
    }
    bool is_key = picture->color_type != PNG_COLOR_TYPE_PALETTE;
    uint32_t size = is_key ? 2U * (uint32_t)png_picture_channels(picture) : chunk->left;
    if (chunk->left > sizeof picture->transparency || chunk->left < size ||
        (chunk->left > size && !decoder_allows_oddities(reader))) {
        return fail_length(reader, chunk);
    }
    bool is_sound = chunk_read_rest(reader, chunk, picture->transparency);
    picture->transparency_size = is_sound ? size : 0;
    return is_sound;
}

/* libpng would drop all of a tRNS that is longer than the palette. */
static bool settle_palette(ImageReader *reader, PngPicture *picture) {
    if (picture->color_type != PNG_COLOR_TYPE_PALETTE) {
        return true;
    }
    size_t reachable = (size_t)1 << picture->bit_depth;
    size_t count = picture->palette_size / 3 < reachable ? picture->palette_size / 3 : reachable;
    picture->palette_size = 3 * count;
    picture->transparency_size = picture->transparency_size < count ? picture->transparency_size : count;
    return count > 0 || decoder_fail(reader, "its palette is missing");
}

static bool read_animation_control(ImageReader *reader, PngChunks *chunks, Chunk *chunk) {
    uint8_t control[8] = {0};
    if (!chunk_read_exactly(reader, chunk, control, sizeof control)) {
        return false;
    }
    uint32_t plays = png_get_uint_32(control + 4);
    chunks->announced_frames = png_get_uint_32(control);
    chunks->animated = true;
    reader->plays = plays < INT_MAX ? (int)plays : INT_MAX;
    return true;
}

/* deLy is animc's own chunk: how long a still lasts, as a ratio of seconds. */
static bool read_still_delay(ImageReader *reader, PngChunks *chunks, Chunk *chunk) {
    uint8_t ratio[8] = {0};
    if (!chunk_read_exactly(reader, chunk, ratio, sizeof ratio)) {
        return false;
    }
    uint32_t denominator = png_get_uint_32(ratio + 4);
    chunks->still_delay = denominator ? (double)png_get_uint_32(ratio) / denominator : 0;
    return true;
}

/* Leaves `out` empty on failure. */
static bool chunk_read_whole(ImageReader *reader, Chunk *chunk, Buffer *out) {
    size_t size = chunk->left;
    if (size > MAX_PROFILE_SIZE) {
        return fail_length(reader, chunk);
    }
    void *room = buffer_reserve(out, size + 1);
    if (!room) {
        return decoder_fail_memory(reader);
    }
    bool is_sound = chunk_read_rest(reader, chunk, room);
    out->length = is_sound ? size : 0;
    return is_sound;
}

static bool read_orientation(ImageReader *reader, PngChunks *chunks, Chunk *chunk) {
    Buffer exif = {0};
    bool is_sound = chunk_read_whole(reader, chunk, &exif);
    chunks->orientation = orientation_from_exif(buffer_str(&exif));
    buffer_free(&exif);
    return is_sound;
}

static bool read_code_points(ImageReader *reader, PngChunks *chunks, Chunk *chunk) {
    chunks->has_code_points =
        chunk_read_exactly(reader, chunk, chunks->code_points, sizeof chunks->code_points);
    return chunks->has_code_points;
}

static bool check_sequence(ImageReader *reader, PngChunks *chunks, const uint8_t *number) {
    uint32_t expected = chunks->next_sequence++;
    return png_get_uint_32(number) == expected ||
           decoder_fail(reader, "its chunks are out of order: number %u stands where %u belongs",
                        png_get_uint_32(number), expected);
}

/* It is parsed when its data comes, since it may stand before the acTL that gives it meaning. */
static bool read_frame_control(ImageReader *reader, PngChunks *chunks, Chunk *chunk) {
    if (chunks->has_control && chunks->animated) {
        if (!decoder_salvages(reader)) {
            return decoder_fail(reader, "it has no pixel data");
        }
        report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                    "this APNG has frames with no pixel data, which are left out");
        chunks->next_sequence++;
    }
    chunks->has_control = true;
    return chunk_read_exactly(reader, chunk, chunks->control, sizeof chunks->control);
}

static bool parse_frame_control(ImageReader *reader, PngChunks *chunks) {
    static const Disposal disposals[] = {DISPOSAL_KEEP, DISPOSAL_CLEAR, DISPOSAL_RESTORE};
    const uint8_t *control = chunks->control;
    uint32_t width = png_get_uint_32(control + 4), height = png_get_uint_32(control + 8);
    uint32_t x = png_get_uint_32(control + 12), y = png_get_uint_32(control + 16);
    int numerator = png_get_uint_16(control + 20), denominator = png_get_uint_16(control + 22);
    if (!check_sequence(reader, chunks, control)) {
        return false;
    }
    if (width == 0 || height == 0 || (int64_t)x + width > reader->width ||
        (int64_t)y + height > reader->height) {
        return decoder_fail(reader, "its region, %ux%u at %u, %u, is empty or outside the %dx%d canvas",
                            width, height, x, y, reader->width, reader->height);
    }
    if (chunks->data_is_default && ((int)width != reader->width || (int)height != reader->height)) {
        return decoder_fail(reader, "it is the default image, but does not fill the canvas");
    }
    if (control[24] >= COUNT_OF(disposals) || control[25] > 1) {
        return decoder_fail(reader, "dispose op %d with blend op %d is unknown", control[24], control[25]);
    }
    chunks->picture.width = (int)width;
    chunks->picture.height = (int)height;
    Rect area = {(int)x, (int)y, (int)(x + width), (int)(y + height)};
    chunks->placement = (FramePlacement){area, disposals[control[24]], control[25] == 0};
    chunks->delay = (double)numerator / (denominator ? denominator : 100);
    return true;
}

static bool start_data(ImageReader *reader, PngChunks *chunks, bool is_default) {
    if (chunks->has_data) {
        return chunks->data_is_default == is_default || decoder_fail(reader, "it mixes IDAT and fdAT chunks");
    }
    chunks->data_is_default = is_default;
    chunks->placement = (FramePlacement){{0, 0, reader->width, reader->height}, DISPOSAL_KEEP, true};
    chunks->has_data = !chunks->animated || parse_frame_control(reader, chunks);
    return chunks->has_data;
}

static bool gather_data(ImageReader *reader, PngChunks *chunks, Chunk *chunk, bool keeps_data) {
    Buffer *data = &chunks->picture.data;
    if (!keeps_data) {
        return chunk_skip_rest(reader, chunk);
    }
    uint64_t left = byte_stream_left(&reader->stream);
    bool is_cut_off = (uint64_t)chunk->left + CRC_SIZE > left;
    chunk->left = chunk->left < left ? chunk->left : (uint32_t)left;
    if (data->length + chunk->left > PNG_UINT_31_MAX) {
        return decoder_fail(reader, "its pixel data is over 2 GiB");
    }
    void *room = buffer_reserve(data, (size_t)chunk->left + 1);
    if (!room) {
        return decoder_fail_memory(reader);
    }
    data->length += chunk->left;
    if (chunk_read_rest(reader, chunk, room) || is_cut_off) {
        return !is_cut_off;
    }
    /* The data has a checksum of its own, which may yet vouch for it. */
    chunks->data_is_suspect = true;
    return decoder_salvages(reader);
}

static bool read_default_data(ImageReader *reader, PngChunks *chunks, Chunk *chunk, bool keeps_data) {
    if (chunks->past_header && chunks->has_control && !chunks->has_data) {
        return decoder_fail(reader, "it has an IDAT chunk where fdAT belongs");
    }
    chunks->past_header = true;
    if (chunks->animated && !chunks->has_control) {
        return chunk_skip_rest(reader, chunk); /* a stand-in for viewers that cannot animate */
    }
    return start_data(reader, chunks, true) && gather_data(reader, chunks, chunk, keeps_data);
}

static bool read_frame_data(ImageReader *reader, PngChunks *chunks, Chunk *chunk, bool keeps_data) {
    uint8_t sequence[4] = {0};
    if (!chunks->past_header || !chunks->has_control) {
        return decoder_fail(reader, "its fdAT chunk has no %s before it",
                            chunks->past_header ? "fcTL" : "IDAT");
    }
    if (chunk->left < sizeof sequence) {
        return fail_length(reader, chunk);
    }
    return start_data(reader, chunks, false) && chunk_read(reader, chunk, sequence, sizeof sequence) &&
           check_sequence(reader, chunks, sequence) && gather_data(reader, chunks, chunk, keeps_data);
}

/* A chunk before the first IDAT that the picture can be shown without. */
static bool read_optional_chunk(ImageReader *reader, PngChunks *chunks, Chunk *chunk) {
    if (chunk_is(chunk, "acTL")) {
        return read_animation_control(reader, chunks, chunk);
    }
    if (chunk_is(chunk, "tRNS")) {
        return read_transparency(reader, &chunks->picture, chunk);
    }
    if (chunk_is(chunk, "deLy")) {
        return read_still_delay(reader, chunks, chunk);
    }
    if (chunk_is(chunk, "eXIf")) {
        return read_orientation(reader, chunks, chunk);
    }
    if (chunk_is(chunk, "cICP")) {
        return read_code_points(reader, chunks, chunk);
    }
    if (chunk_is(chunk, "iCCP") && chunks->profile.length == 0) {
        return chunk_read_whole(reader, chunk, &chunks->profile);
    }
    return chunk_skip_rest(reader, chunk);
}

static bool read_chunk(ImageReader *reader, PngChunks *chunks, Chunk *chunk, bool keeps_data) {
    bool in_header = !chunks->past_header;
    if (chunk_is(chunk, "IDAT")) {
        return read_default_data(reader, chunks, chunk, keeps_data);
    }
    if (chunk_is(chunk, "fdAT") && chunks->animated) {
        return read_frame_data(reader, chunks, chunk, keeps_data);
    }
    if (chunk_is(chunk, "fcTL") && (chunks->animated || in_header)) {
        return read_frame_control(reader, chunks, chunk);
    }
    if (chunk_is(chunk, "PLTE") && in_header) {
        return read_palette(reader, &chunks->picture, chunk);
    }
    if (chunk_is(chunk, "fdAT")) {
        report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                    "this PNG has frames but no acTL chunk before its picture, so it is read as a still");
    }
    if (chunk->type[0] < 'a') {
        return decoder_fail(reader, "its %s chunk is unknown or out of place", chunk->type);
    }
    if (!in_header) {
        return chunk_skip_rest(reader, chunk);
    }
    uint64_t end = image_reader_position(reader) + chunk->left + CRC_SIZE;
    return read_optional_chunk(reader, chunks, chunk) || do_without(reader, chunk, end);
}

/* Reads up to the first IDAT, since an eXIf chunk before it can swap the sides. */
static bool png_chunks_open(ImageReader *reader, PngChunks *chunks) {
    Chunk chunk;
    bool is_read = read_signature_and_ihdr(reader, chunks) && chunk_peek(reader, &chunk);
    while (is_read && !chunk_is(&chunk, "IDAT")) {
        if (chunk_is(&chunk, "IEND")) {
            return decoder_fail(reader, reader->count > 0 ? "it has no pixel data" : "it holds no picture");
        }
        is_read = chunk_enter(reader, &chunk) && read_chunk(reader, chunks, &chunk, false) &&
                  chunk_peek(reader, &chunk);
    }
    return is_read && settle_palette(reader, &chunks->picture) &&
           decoder_set_size(reader, chunks->picture.width, chunks->picture.height, chunks->orientation);
}

/* The stream is at an IEND chunk. */
static bool another_follows(ByteStream *stream) {
    size_t size = strlen(PNG_FILE_SIGNATURE);
    return byte_stream_fetch(stream, END_SIZE + size) &&
           memcmp(stream->next + END_SIZE, PNG_FILE_SIGNATURE, size) == 0;
}

/* Files laid end to end, as ffmpeg pipes them, are a frame each. */
static bool open_following(ImageReader *reader, PngChunks *chunks) {
    if (chunks->animated) {
        reader->numbered = false;
        return decoder_fail(reader, "another PNG follows the end of its animation");
    }
    reader->numbered = true;
    reader->stream.next += END_SIZE;
    buffer_clear(&chunks->profile);
    *chunks = (PngChunks){.picture.data = chunks->picture.data, .profile = chunks->profile};
    return png_chunks_open(reader, chunks) &&
           (!chunks->animated ||
            decoder_fail(reader, "it is an APNG, but only still pictures may follow one another"));
}

static ImageStatus finish(ImageReader *reader, const PngChunks *chunks) {
    if (chunks->has_control && chunks->animated) {
        decoder_fail(reader, "it has no pixel data");
        return IMAGE_FAILED;
    }
    /* Only a warning, because an encoder that writes to a pipe cannot know the number. */
    if (chunks->animated && reader->count > 0 && chunks->announced_frames != (uint32_t)reader->count) {
        report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                    "this APNG announces %u frames, but has %d", chunks->announced_frames, reader->count);
    }
    return IMAGE_END;
}

/* Gathers the next picture. Without `keeps_data` its compressed pixels are passed over unread. */
static ImageStatus png_chunks_next(ImageReader *reader, PngChunks *chunks, bool keeps_data) {
    chunks->has_control &= reader->count == 0;
    chunks->has_data = chunks->data_is_suspect = false;
    buffer_clear(&chunks->picture.data);
    Chunk chunk;
    while (chunk_peek(reader, &chunk)) {
        bool is_end = chunk_is(&chunk, "IEND");
        if (chunks->has_data && (is_end || (chunks->animated && chunk_is(&chunk, "fcTL")))) {
            chunks->is_last = is_end;
            return IMAGE_FRAME;
        }
        if (is_end && (reader->count == 0 || !another_follows(&reader->stream))) {
            return finish(reader, chunks);
        }
        if (is_end ? !open_following(reader, chunks)
                   : !chunk_enter(reader, &chunk) || !read_chunk(reader, chunks, &chunk, keeps_data)) {
            break;
        }
    }
    /* The fault may lie after the picture's last pixel. */
    reader->is_cut_short = chunks->is_last = chunks->has_data && decoder_salvages(reader);
    return reader->is_cut_short ? IMAGE_FRAME : IMAGE_FAILED;
}

/* Only the start of the signature, so that png_open can say why the rest is wrong. */
static bool png_sniff(Str head) {
    return head.length >= 4 && memcmp(head.data, PNG_FILE_SIGNATURE, 4) == 0;
}

static bool png_open(ImageReader *reader) {
    size_t size = strlen(PNG_FILE_SIGNATURE);
    if (!byte_stream_fetch(&reader->stream, size)) {
        return decoder_fail_cut_off(reader);
    }
    if (memcmp(reader->stream.next, PNG_FILE_SIGNATURE, size) != 0) {
        return decoder_fail(reader,
                            "the line ends in its signature were changed; copy it again, as a binary file");
    }
    PngChunks *chunks = reader->state;
    bool opened = png_chunks_open(reader, chunks);
    reader->numbered = reader->is_animation = chunks->animated;
    return opened;
}

static bool decode_as_stored(ImageReader *reader, const PngPicture *picture, PngTarget target) {
    PngFailure failure;
    if (png_picture_decode_quickly(picture, target, reader->has_avx2) ||
        png_picture_decode(picture, target, &failure)) {
        return true;
    }
    return failure.out_of_memory ? decoder_fail_memory(reader)
                                 : decoder_fail(reader, "its pixel data is damaged (%s)", failure.message);
}

static bool decode_picture(ImageReader *reader, Pixel *pixels, size_t stride) {
    PngChunks *chunks = reader->state;
    PngTarget target = {pixels, stride};
    if (decode_as_stored(reader, &chunks->picture, target)) {
        return true;
    }
    if (!decoder_salvages(reader) || chunks->data_is_suspect) {
        return false;
    }
    PngFailure failure;
    return png_picture_mend(&chunks->picture, &failure)
               ? decode_as_stored(reader, &chunks->picture, target)
               : failure.out_of_memory && decoder_fail_memory(reader);
}

/* `stored` is a name, a NUL, a 0 for deflate, and the zlib stream. Damage leaves `profile` empty. */
static bool inflate_profile(Str stored, Buffer *profile) {
    size_t start = strnlen(stored.data, stored.length) + 2;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    enum libdeflate_result result =
        start < stored.length ? LIBDEFLATE_INSUFFICIENT_SPACE : LIBDEFLATE_BAD_DATA;
    size_t size = 0;
    for (size_t room = MAX_PROFILE_SIZE >> 10; inflater && result == LIBDEFLATE_INSUFFICIENT_SPACE &&
                                               room <= MAX_PROFILE_SIZE && buffer_reserve(profile, room);
         room *= 4) {
        result = libdeflate_zlib_decompress(inflater, stored.data + start, stored.length - start,
                                            profile->data, room, &size);
    }
    profile->length = result == LIBDEFLATE_SUCCESS ? size : 0;
    bool had_memory = inflater && !profile->failed;
    libdeflate_free_decompressor(inflater);
    return had_memory;
}

/* cICP wins over iCCP, unless it names something that browsers don't know. gAMA and cHRM are ignored. */
static bool choose_colors(ImageReader *reader, const PngChunks *chunks) {
    const uint8_t *points = chunks->code_points;
    if (chunks->has_code_points && points[2] == 0 && points[3] == 1) {
        ProfileStatus status = color_converter_use_code_points(reader->converter, points[0], points[1]);
        reader->converts = status == PROFILE_CONVERTS;
        if (status != PROFILE_UNUSABLE) {
            return status != PROFILE_NO_MEMORY || decoder_fail_memory(reader);
        }
    }
    if (chunks->profile.length == 0) {
        return true;
    }
    Buffer profile = {0};
    SampleKind samples = chunks->picture.color_type & PNG_COLOR_MASK_COLOR ? SAMPLES_RGB : SAMPLES_GREY;
    bool chosen = inflate_profile(buffer_str(&chunks->profile), &profile)
                      ? decoder_use_profile(reader, buffer_str(&profile), samples)
                      : decoder_fail_memory(reader);
    buffer_free(&profile);
    return chosen;
}

static ImageStatus png_next(ImageReader *reader, bool draws, PictureInfo *info) {
    PngChunks *chunks = reader->state;
    /* Stills that follow one another are like a folder, in which damage is an error. */
    if (reader->count > 0 && !chunks->animated && reader->tolerance == IMAGE_ALLOW_DAMAGE) {
        reader->tolerance = IMAGE_ALLOW_ODDITIES;
    }
    ImageStatus status = png_chunks_next(reader, chunks, draws || decoder_salvages(reader));
    if (status != IMAGE_FRAME) {
        return status;
    }
    if (draws && (reader->count == 0 || !chunks->animated) && !choose_colors(reader, chunks)) {
        return IMAGE_FAILED;
    }
    bool has_alpha = (chunks->picture.color_type & PNG_COLOR_MASK_ALPHA) || chunks->picture.transparency_size;
    *info = (PictureInfo){.delay = chunks->delay,
                          .still_delay = chunks->animated ? 0 : chunks->still_delay,
                          .stands_alone = !chunks->animated,
                          .keeps_opaque = !has_alpha && decoder_keeps_opaque(reader, chunks->placement)};
    return decoder_give(
        reader, (GatheredFrame){chunks->placement, decode_picture, has_alpha, chunks->is_last}, draws);
}

static void png_close(ImageReader *reader) {
    PngChunks *chunks = reader->state;
    buffer_free(&chunks->picture.data);
    buffer_free(&chunks->profile);
}

const ImageDecoder png_decoder = {
    .name = "PNG",
    .picture_noun = "frame",
    .state_size = sizeof(PngChunks),
    .sniff = png_sniff,
    .open = png_open,
    .next = png_next,
    .close = png_close,
};
