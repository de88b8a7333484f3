/* Walks the segments of a JPEG, or of several laid end to end, and gives libjpeg one picture at a time. */
#include "codec/jpeg/jpeg.h"

#include "base/limits.h"

#include <limits.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

/* These need stdio.h before them, and this order. */
#include <jpeglib.h>

#include <jerror.h>

/* Each scan of a progressive picture is a pass over all of it, and may take only a few bytes. Encoders write
 * about ten. Chromium stops at the same number. */
#define MAX_SCANS 100
#define SCANS_PER_PICTURE 16 /* so many take about as long as all the rest of decoding */
#define MAX_SCANNED_PIXELS (16 * LIMIT_IMAGE_PIXELS)
/* A Huffman code takes at least a bit for each block of 8x8. This leaves room for subsampling. */
#define MAX_PIXELS_PER_BYTE 2048
/* What is kept of a picture: more than noise takes at the best quality, and room for a profile. */
#define MAX_BYTES_PER_PIXEL 32
#define MAX_HEADER_BYTES ((size_t)32 << 20)
#define IMAGE_COUNT_TAG 0xb001

enum {
    MARKER_FIRST_FRAME = 0xc0,
    MARKER_HUFFMAN_TABLES = 0xc4,
    MARKER_ARITHMETIC_TABLES = 0xcc,
    MARKER_LAST_FRAME = 0xcf,
    MARKER_START = 0xd8,
    MARKER_SCAN = 0xda,
    MARKER_EXIF = JPEG_APP0 + 1,    /* and XMP */
    MARKER_PROFILE = JPEG_APP0 + 2, /* and the index of a multi-picture file */
    /* Bits in a frame's marker. */
    FRAME_IS_PROGRESSIVE = 2,
    FRAME_IS_ARITHMETIC = 8
};

/* What the segments before a picture's first scan say. */
typedef struct {
    uint64_t position;
    int frame_marker; /* 0 until the size is known */
    int width, height;
    bool has_exif;
    Orientation orientation;
    int companions; /* how many pictures after it belong to it, such as a gain map or a depth map */
} JpegHeader;

typedef struct {
    JpegHeader header;
    bool keeps_data;
    Buffer data; /* the picture so far, as a file */

    bool has_given_frame;
    /* These three are about the pictures that follow the latest frame without being frames. */
    int companions_left;
    bool may_meet_thumbnail;
    bool has_thumbnails; /* the first frame had one */
} JpegState;

static bool jpeg_sniff(Str head) {
    return head.length >= 3 && memcmp(head.data, "\xff\xd8\xff", 3) == 0;
}

static int big_endian_16(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

/* Moves over bytes that are at hand. */
static bool pass(ImageReader *reader, JpegState *jpeg, size_t count) {
    const uint8_t *bytes = reader->stream.next;
    reader->stream.next += count;
    if (!jpeg->keeps_data) {
        return true;
    }
    uint64_t pixels = (uint64_t)jpeg->header.width * (uint64_t)jpeg->header.height;
    if (jpeg->data.length > MAX_HEADER_BYTES + MAX_BYTES_PER_PIXEL * pixels) {
        return decoder_fail(reader, "it has far more data than its pixels can need");
    }
    buffer_append(&jpeg->data, bytes, count);
    return !jpeg->data.failed || decoder_fail_memory(reader);
}

/* Stuffing, restarts and padding, which all belong to a scan's data. */
static bool is_within_scan(int marker) {
    return marker <= 1 || marker == 0xff || (marker >= JPEG_RST0 && marker < JPEG_RST0 + 8);
}

/* Moves over a scan's data or stray bytes, and stops at the next marker. Gives its code, or 0 on failure. */
static int find_marker(ImageReader *reader, JpegState *jpeg) {
    ByteStream *stream = &reader->stream;
    while (byte_stream_at_hand(stream) >= 2 || byte_stream_fetch(stream, BYTE_STREAM_WINDOW / 4) ||
           byte_stream_at_hand(stream) >= 2) {
        const uint8_t *at = stream->next, *last = stream->end - 1;
        while ((at = memchr(at, 0xff, (size_t)(last - at))) && is_within_scan(at[1])) {
            at++;
        }
        if (!pass(reader, jpeg, (size_t)((at ? at : last) - stream->next))) {
            return 0;
        }
        if (at) {
            return at[1];
        }
    }
    if (pass(reader, jpeg, byte_stream_at_hand(stream))) {
        decoder_fail_cut_off(reader);
    }
    return 0;
}

/* If `body` starts with these bytes, they are taken off it. */
static bool take_label(Str *body, const char *label, size_t size) {
    if (body->length < size || memcmp(body->data, label, size) != 0) {
        return false;
    }
    *body = (Str){body->data + size, body->length - size};
    return true;
}

static bool holds_text(Str body, const char *text) {
    size_t size = strlen(text);
    for (size_t i = 0; i + size <= body.length; i++) {
        if (body.data[i] == text[0] && memcmp(body.data + i, text, size) == 0) {
            return true;
        }
    }
    return false;
}

static void read_segment(JpegHeader *header, int marker, Str body) {
    bool is_frame = marker >= MARKER_FIRST_FRAME && marker <= MARKER_LAST_FRAME &&
                    marker != MARKER_HUFFMAN_TABLES && marker != MARKER_ARITHMETIC_TABLES;
    if (is_frame && !header->frame_marker && body.length >= 5) {
        header->frame_marker = marker;
        header->height = big_endian_16((const uint8_t *)body.data + 1);
        header->width = big_endian_16((const uint8_t *)body.data + 3);
    } else if (marker == MARKER_EXIF && !header->has_exif && take_label(&body, "Exif\0\0", 6)) {
        header->has_exif = true;
        header->orientation = orientation_from_exif(body);
    } else if (marker == MARKER_EXIF && holds_text(body, "Container:Directory")) {
        header->companions = INT_MAX; /* Android's list of them, in XMP */
    } else if (marker == MARKER_PROFILE && take_label(&body, "MPF\0", 4)) {
        uint32_t count = tiff_number(body, IMAGE_COUNT_TAG);
        header->companions = count > 1 && count <= INT_MAX ? (int)count - 1 : header->companions;
    }
}

/* The stream is at a marker that has a length. `header` is NULL after the first scan. */
static bool pass_segment(ImageReader *reader, JpegState *jpeg, JpegHeader *header) {
    ByteStream *stream = &reader->stream;
    if (!byte_stream_fetch(stream, 4)) {
        return decoder_fail_cut_off(reader);
    }
    int marker = stream->next[1];
    size_t size = (size_t)big_endian_16(stream->next + 2);
    size = size > 2 ? size - 2 : 0;
    if (marker == MARKER_START) {
        return decoder_fail(reader, "it is cut off, and another picture starts in its place");
    }
    if (!pass(reader, jpeg, 4)) {
        return false;
    }
    if (!byte_stream_fetch(stream, size)) {
        return decoder_fail_cut_off(reader);
    }
    if (header) {
        read_segment(header, marker, (Str){(const char *)stream->next, size});
    }
    return pass(reader, jpeg, size);
}

/* From a picture's start to its first scan. */
static bool read_header(ImageReader *reader, JpegState *jpeg) {
    jpeg->header = (JpegHeader){.position = image_reader_position(reader)};
    buffer_clear(&jpeg->data);
    int marker = pass(reader, jpeg, 2) ? find_marker(reader, jpeg) : 0;
    while (marker && marker != MARKER_SCAN && marker != JPEG_EOI) {
        marker = pass_segment(reader, jpeg, &jpeg->header) ? find_marker(reader, jpeg) : 0;
    }
    return marker &&
           ((marker == MARKER_SCAN && jpeg->header.frame_marker) ||
            decoder_fail(reader, "it has no %s", marker == JPEG_EOI ? "pixel data" : "frame header"));
}

/* From there to the picture's end. */
static bool read_scans(ImageReader *reader, JpegState *jpeg) {
    int64_t pixels = (int64_t)jpeg->header.width * jpeg->header.height;
    int marker = MARKER_SCAN;
    for (int scans = 0; marker && marker != JPEG_EOI;) {
        scans += marker == MARKER_SCAN;
        if (scans > MAX_SCANS || scans * pixels > MAX_SCANNED_PIXELS) {
            return decoder_fail(reader, "it has more than %d scans, the limit for its size", scans - 1);
        }
        reader->extra_pixels += marker == MARKER_SCAN && scans % SCANS_PER_PICTURE == 0 ? (size_t)pixels : 0;
        marker = pass_segment(reader, jpeg, NULL) ? find_marker(reader, jpeg) : 0;
    }
    return marker && pass(reader, jpeg, 2);
}

static bool accept_header(ImageReader *reader, JpegState *jpeg) {
    const JpegHeader *header = &jpeg->header;
    uint64_t pixels = (uint64_t)header->width * (uint64_t)header->height;
    jpeg->companions_left = header->companions;
    return decoder_set_size(reader, header->width, header->height, header->orientation) &&
           ((header->frame_marker & FRAME_IS_ARITHMETIC) ||
            decoder_check_room(reader, header->width, header->height, pixels / MAX_PIXELS_PER_BYTE));
}

static bool jpeg_open(ImageReader *reader) {
    JpegState *jpeg = reader->state;
    jpeg->keeps_data = true;
    return read_header(reader, jpeg) && accept_header(reader, jpeg);
}

/* A motion photo ends with a film, which is a row of boxes that each start with a size and a name. */
static bool skip_film_box(ByteStream *stream) {
    if (!byte_stream_fetch(stream, 8)) {
        return false;
    }
    const uint8_t *box = stream->next;
    uint64_t size = (uint64_t)big_endian_16(box) << 16 | (uint64_t)big_endian_16(box + 2);
    for (int i = 4; i < 8; i++) {
        if (box[i] < 'a' || box[i] > 'z') {
            return false;
        }
    }
    return size >= 8 && byte_stream_skip(stream, size);
}

/* Moves over padding and films. False at the end of the file, and at any other data. */
static bool find_picture(ImageReader *reader) {
    ByteStream *stream = &reader->stream;
    while (byte_stream_fetch(stream, 3)) {
        if (jpeg_sniff((Str){(const char *)stream->next, 3})) {
            return true;
        }
        if (skip_film_box(stream)) {
            continue;
        }
        int byte = byte_stream_take(stream);
        if (byte != 0 && byte != 0xff && byte != '\r' && byte != '\n') {
            if (reader->count > 1) {
                report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                            "what follows frame %d is not a JPEG, so it is left out", reader->count);
            }
            break;
        }
    }
    return false;
}

/* Whether the picture whose header has been read only goes with the frame before it. */
static bool is_companion(const ImageReader *reader, JpegState *jpeg) {
    const JpegHeader *header = &jpeg->header;
    if (header->companions > 0) {
        return false;
    }
    if (jpeg->companions_left > 0) {
        jpeg->companions_left--;
        return true;
    }
    /* Nothing announces a thumbnail. A stream whose size changes part of the way must still be an error. */
    if (!jpeg->may_meet_thumbnail ||
        2 * (int64_t)header->width * header->height > (int64_t)reader->width * reader->height) {
        return false;
    }
    jpeg->may_meet_thumbnail = false;
    jpeg->has_thumbnails = true;
    return true;
}

/* Pictures laid end to end, as ffmpeg pipes them, are a frame each. Reads the next one's header. */
static ImageStatus open_following(ImageReader *reader, JpegState *jpeg) {
    reader->numbered = true;
    while (find_picture(reader)) {
        bool expects_companion = jpeg->has_given_frame && jpeg->companions_left > 0;
        if (!read_header(reader, jpeg)) {
            return expects_companion && decoder_forget_fault(reader) ? IMAGE_END : IMAGE_FAILED;
        }
        /* A reader that has given no frame yet was moved straight to this one. */
        if (!jpeg->has_given_frame || !is_companion(reader, jpeg)) {
            return accept_header(reader, jpeg) ? IMAGE_FRAME : IMAGE_FAILED;
        }
        if (!read_scans(reader, jpeg)) {
            return decoder_forget_fault(reader) ? IMAGE_END : IMAGE_FAILED;
        }
    }
    return IMAGE_END;
}

typedef struct {
    struct jpeg_decompress_struct library;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
} Decoding;

static void escape(j_common_ptr library) {
    Decoding *decoding = library->client_data;
    longjmp(decoding->escape, 1);
}

/* libjpeg only warns of damaged data, and goes on with grey or with noise. */
static void escape_on_damage(j_common_ptr library, int level) {
    int code = library->err->msg_code;
    bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                       code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_PROGRESSION ||
                       code == JWRN_BOGUS_ICC;
    if (level < 0 && !is_harmless) {
        escape(library);
    }
}

static bool use_profile(ImageReader *reader, struct jpeg_decompress_struct *library, SampleKind samples) {
    JOCTET *profile = NULL;
    unsigned size = 0;
    bool used = !jpeg_read_icc_profile(library, &profile, &size) ||
                decoder_use_profile(reader, (Str){(const char *)profile, size}, samples);
    free(profile);
    return used;
}

/* Adobe's programs store 255 for no ink, and browsers take every such file to do so. */
static void pixels_from_inks(Pixel *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint8_t *inks = (const uint8_t *)&pixels[i];
        unsigned light = inks[3];
        pixels[i] = pixel_rgba((inks[0] * light + 127) / 255, (inks[1] * light + 127) / 255,
                               (inks[2] * light + 127) / 255, 255);
    }
}

static bool read_rows(ImageReader *reader, struct jpeg_decompress_struct *library, Pixel *pixels,
                      size_t stride) {
    const JpegState *jpeg = reader->state;
    jpeg_create_decompress(library);
    jpeg_mem_src(library, (const unsigned char *)jpeg->data.data, jpeg->data.length);
    jpeg_save_markers(library, MARKER_PROFILE, 0xffff);
    jpeg_read_header(library, TRUE);
    if ((int)library->image_width != reader->width || (int)library->image_height != reader->height) {
        return decoder_fail(reader, "its headers disagree on its size");
    }
    SampleKind samples = library->num_components == 4   ? SAMPLES_CMYK
                         : library->num_components == 1 ? SAMPLES_GREY
                                                        : SAMPLES_RGB;
    if (!use_profile(reader, library, samples)) {
        return false;
    }
    library->out_color_space = samples == SAMPLES_CMYK ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(library);
    while (library->output_scanline < library->output_height) {
        Pixel *row = pixels + library->output_scanline * stride;
        jpeg_read_scanlines(library, &(JSAMPROW){(JSAMPROW)row}, 1);
        if (samples == SAMPLES_CMYK && !reader->converts) {
            pixels_from_inks(row, library->output_width);
        }
    }
    return true;
}

static bool try_read_rows(ImageReader *reader, Decoding *decoding, Pixel *pixels, size_t stride) {
    if (!setjmp(decoding->escape)) {
        return read_rows(reader, &decoding->library, pixels, stride);
    }
    if (decoding->errors.msg_code == JERR_OUT_OF_MEMORY) {
        return decoder_fail_memory(reader);
    }
    char message[JMSG_LENGTH_MAX];
    decoding->errors.format_message((j_common_ptr)&decoding->library, message);
    return decoder_fail(reader, "it is damaged, or of a rare kind (%s)", message);
}

static bool decode_picture(ImageReader *reader, Pixel *pixels, size_t stride) {
    Decoding decoding = {0};
    decoding.library.err = jpeg_std_error(&decoding.errors);
    decoding.library.client_data = &decoding;
    decoding.errors.error_exit = escape;
    decoding.errors.emit_message = escape_on_damage;
    bool decoded = try_read_rows(reader, &decoding, pixels, stride);
    jpeg_destroy_decompress(&decoding.library);
    return decoded;
}

/* A file that lacks only its end marker may be whole. A progressive one gives no sign of missing scans. */
static bool mend_end(ImageReader *reader, JpegState *jpeg) {
    if (!decoder_salvages(reader) || reader->count > 0 || byte_stream_left(&reader->stream) > 0 ||
        (jpeg->header.frame_marker & FRAME_IS_PROGRESSIVE)) {
        return false;
    }
    buffer_append(&jpeg->data, "\xff\xd9", 2);
    return !jpeg->data.failed || decoder_fail_memory(reader);
}

static ImageStatus jpeg_next(ImageReader *reader, bool draws, PictureInfo *info) {
    JpegState *jpeg = reader->state;
    jpeg->keeps_data = draws || (reader->count == 0 && decoder_salvages(reader));
    ImageStatus status = reader->count > 0 ? open_following(reader, jpeg) : IMAGE_FRAME;
    if (status != IMAGE_FRAME) {
        return status;
    }
    if (!read_scans(reader, jpeg) && !mend_end(reader, jpeg)) {
        return IMAGE_FAILED;
    }
    jpeg->has_given_frame = true;
    jpeg->may_meet_thumbnail = reader->count == 0 || jpeg->has_thumbnails;
    *info = (PictureInfo){.stands_alone = true, .keeps_opaque = true, .position = jpeg->header.position};
    FramePlacement placement = {{0, 0, reader->width, reader->height}, DISPOSAL_KEEP, true};
    return decoder_give(reader, (GatheredFrame){placement, decode_picture, .is_last = true}, draws);
}

static void jpeg_close(ImageReader *reader) {
    JpegState *jpeg = reader->state;
    buffer_free(&jpeg->data);
}

const ImageDecoder jpeg_decoder = {
    .name = "JPEG",
    .picture_noun = "frame",
    .state_size = sizeof(JpegState),
    .sniff = jpeg_sniff,
    .open = jpeg_open,
    .next = jpeg_next,
    .close = jpeg_close,
};
