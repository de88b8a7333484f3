/* Parses the header and the samples of each image in a Netpbm file. */
#include "codec/netpbm/netpbm.h"

#include "codec/pixel_rows.h"

#include <limits.h>

typedef struct {
    int width, height, maxval;
    int depth;    /* samples in a pixel */
    int channels; /* how many of them are grey or RGB, then alpha; any others come before the alpha */
    bool plain;   /* samples are written as text */
    bool bitmap;  /* a bit a pixel, and 1 is black */
} NetpbmHeader;

#define MAX_DEPTH 1024
#define WORD_SIZE 32

static bool is_space(int byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(int byte) {
    return byte >= '0' && byte <= '9';
}

/* It looks past the magic number, because a text frame may well begin with "P1". */
static bool netpbm_sniff(Str head) {
    if (head.length < 3 || head.data[0] != 'P' || head.data[1] < '1' || head.data[1] > '7') {
        return false;
    }
    size_t at = 2;
    while (at < head.length && is_space(head.data[at])) {
        at++;
    }
    if (at == head.length || head.data[at] == '#') {
        return true;
    }
    return at > 2 &&
           (head.data[1] == '7' ? head.data[2] != ' ' && head.data[at] && strchr("WHDMT", head.data[at])
                                : is_digit(head.data[at]));
}

/* A comment reads as the line end that closes it, as it does in the netpbm tools. */
static int take_character(ByteStream *stream) {
    int byte = byte_stream_take(stream);
    if (byte == '#') {
        do {
            byte = byte_stream_take(stream);
        } while (byte >= 0 && byte != '\n' && byte != '\r');
    }
    return byte;
}

/* Passes white space and comments, and returns the byte after them without taking it; -1 at the end. */
static int skip_space(ByteStream *stream) {
    int byte = byte_stream_peek(stream);
    while (is_space(byte) || byte == '#') {
        take_character(stream);
        byte = byte_stream_peek(stream);
    }
    return byte;
}

/* `what` names it in errors. */
static bool read_number(ImageReader *reader, const char *what, int *number) {
    ByteStream *stream = &reader->stream;
    int byte = skip_space(stream);
    if (byte < 0) {
        return decoder_fail_cut_off(reader);
    }
    int64_t value = 0;
    for (; is_digit(byte); byte = byte_stream_peek(stream)) {
        value = value * 10 + (byte_stream_take(stream) - '0');
        if (value > INT_MAX) {
            return decoder_fail(reader, "%s is too large", what);
        }
    }
    *number = (int)value;
    return byte < 0 || byte == '#' || is_space(byte) ||
           decoder_fail(reader, "%s is not a whole number", what);
}

/* A longer word is cut short. */
static void read_word(ByteStream *stream, char word[WORD_SIZE]) {
    size_t length = 0;
    for (int byte = byte_stream_peek(stream); byte >= 0 && !is_space(byte); byte = byte_stream_peek(stream)) {
        byte_stream_take(stream);
        if (length < WORD_SIZE - 1) {
            word[length++] = (char)(byte > ' ' && byte <= '~' ? byte : '?');
        }
    }
    word[length] = '\0';
}

/* Takes the rest of the line, and tells whether it ends in "_ALPHA". */
static bool take_line(ByteStream *stream) {
    char last[6] = {0};
    for (int byte = byte_stream_take(stream); byte >= 0 && byte != '\n'; byte = byte_stream_take(stream)) {
        if (!is_space(byte)) {
            memmove(last, last + 1, sizeof last - 1);
            last[sizeof last - 1] = (char)byte;
        }
    }
    return memcmp(last, "_ALPHA", sizeof last) == 0;
}

static bool read_pam_fields(ImageReader *reader, NetpbmHeader *header, bool *typed, bool *has_alpha) {
    static const char *const names[] = {"WIDTH", "HEIGHT", "DEPTH", "MAXVAL"};
    int *const fields[] = {&header->width, &header->height, &header->depth, &header->maxval};
    bool given[COUNT_OF(names)] = {false};
    for (;;) {
        char word[WORD_SIZE];
        skip_space(&reader->stream);
        read_word(&reader->stream, word);
        size_t i = 0;
        while (i < COUNT_OF(names) && strcmp(word, names[i]) != 0) {
            i++;
        }
        if (byte_stream_peek(&reader->stream) < 0) {
            return decoder_fail_cut_off(reader);
        }
        if (strcmp(word, "ENDHDR") == 0) {
            break;
        }
        if (strcmp(word, "TUPLTYPE") == 0) {
            *typed = true;
            *has_alpha |= take_line(&reader->stream);
        } else if (i == COUNT_OF(names) || given[i]) {
            return decoder_fail(reader, "its header has %s line `%s`",
                                i == COUNT_OF(names) ? "an unknown" : "a second", word);
        } else if (!read_number(reader, names[i], fields[i])) {
            return false;
        } else {
            given[i] = true;
        }
    }
    take_line(&reader->stream);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!given[i]) {
            return decoder_fail(reader, "its header has no %s", names[i]);
        }
    }
    return true;
}

static bool read_pam_header(ImageReader *reader, NetpbmHeader *header) {
    bool typed = false, has_alpha = false;
    if (!read_pam_fields(reader, header, &typed, &has_alpha)) {
        return false;
    }
    if (header->depth < 1 || header->depth > MAX_DEPTH) {
        return decoder_fail(reader, "its DEPTH is %d, not 1 to %d", header->depth, MAX_DEPTH);
    }
    has_alpha = typed ? has_alpha && header->depth > 1 : header->depth == 2 || header->depth == 4;
    header->channels = (header->depth - has_alpha >= 3 ? 3 : 1) + has_alpha;
    return true;
}

static bool read_pnm_header(ImageReader *reader, int kind, NetpbmHeader *header) {
    header->plain = kind <= 3;
    header->bitmap = kind == 1 || kind == 4;
    header->depth = header->channels = kind == 3 || kind == 6 ? 3 : 1;
    header->maxval = 1;
    return read_number(reader, "its width", &header->width) &&
           read_number(reader, "its height", &header->height) &&
           (header->bitmap || read_number(reader, "its maxval", &header->maxval));
}

/* The bytes of a binary raster, and the least of a plain one. */
static uint64_t raster_size(const NetpbmHeader *header) {
    uint64_t row = (uint64_t)header->width * (uint64_t)header->depth;
    if (!header->plain) {
        row = header->bitmap ? (row + 7) / 8 : row << (header->maxval > 255);
    }
    return row * (uint64_t)header->height;
}

/* Exactly one byte ends the header. If that leaves an LF and one byte too many, every sample would shift. */
static bool take_separator(ImageReader *reader, const NetpbmHeader *header) {
    ByteStream *stream = &reader->stream;
    if (take_character(stream) == '\r' && !header->plain && byte_stream_peek(stream) == '\n' &&
        byte_stream_left(stream) == raster_size(header) + 1) {
        return decoder_fail(reader, "its header ends in CR LF; it must be written as a binary file, with LF");
    }
    return true;
}

/* Leaves the stream at the first sample, having checked that the file has room for all of them. */
static bool read_header(ImageReader *reader, NetpbmHeader *header) {
    *header = (NetpbmHeader){0};
    int letter = byte_stream_take(&reader->stream);
    int kind = byte_stream_take(&reader->stream) - '0';
    if (letter != 'P' || kind < 1 || kind > 7) {
        return decoder_fail(reader, "what follows image %d is not another image", reader->count);
    }
    if (!(kind == 7 ? read_pam_header(reader, header) : read_pnm_header(reader, kind, header)) ||
        !decoder_check_size(reader, header->width, header->height)) {
        return false;
    }
    if (header->maxval < 1 || header->maxval > 65535) {
        return decoder_fail(reader, "its maxval is %d, not 1 to 65535", header->maxval);
    }
    return (kind == 7 || take_separator(reader, header)) &&
           decoder_check_room(reader, header->width, header->height, raster_size(header));
}

static bool netpbm_open(ImageReader *reader) {
    NetpbmHeader *header = reader->state;
    if (!read_header(reader, header)) {
        return false;
    }
    reader->width = header->width;
    reader->height = header->height;
    return true;
}

static bool read_raw_sample(ImageReader *reader, const NetpbmHeader *header, int *sample) {
    int high = header->maxval > 255 ? byte_stream_take(&reader->stream) : 0;
    int low = byte_stream_take(&reader->stream);
    *sample = high * 256 + low;
    return low >= 0 || decoder_fail_cut_off(reader);
}

static bool read_plain_bit(ImageReader *reader, int *sample) {
    skip_space(&reader->stream);
    int byte = byte_stream_take(&reader->stream);
    *sample = byte == '0';
    return byte == '0' || byte == '1' ||
           (byte < 0 ? decoder_fail_cut_off(reader) : decoder_fail(reader, "a pixel is neither 0 nor 1"));
}

static bool read_sample(ImageReader *reader, const NetpbmHeader *header, uint8_t *scaled) {
    int sample = 0;
    if (!(!header->plain   ? read_raw_sample(reader, header, &sample)
          : header->bitmap ? read_plain_bit(reader, &sample)
                           : read_number(reader, "a sample", &sample))) {
        return false;
    }
    if (sample > header->maxval) {
        return decoder_fail(reader, "a sample is %d, over its maxval of %d", sample, header->maxval);
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a header with a maxval of 0 is refused */
    *scaled = (uint8_t)((sample * 255 + header->maxval / 2) / header->maxval);
    return true;
}

/* With a NULL `out` it only passes over them. */
static bool read_sample_by_sample(ImageReader *reader, const NetpbmHeader *header, Pixel *out, size_t count) {
    int colors = header->channels >= 3 ? 3 : 1;
    for (size_t i = 0; i < count; i++) {
        uint8_t samples[4] = {0};
        for (int plane = 0; plane < header->depth; plane++) {
            /* Further planes share a place, which leaves the last of them there as the alpha. */
            if (!read_sample(reader, header, &samples[plane < colors ? plane : colors])) {
                return false;
            }
        }
        if (out) {
            pixels_from_samples(out + i, samples, 1, header->channels, false);
        }
    }
    return true;
}

/* Samples that need no scaling, of `bits` a pixel, straight from the stream's window. */
static bool read_in_bulk(ImageReader *reader, int bits, Pixel *out, size_t count) {
    static const Pixel bitmap_colors[] = {PIXEL_WHITE, PIXEL_BLACK};
    ByteStream *stream = &reader->stream;
    size_t most = BYTE_STREAM_WINDOW * 8 / (size_t)bits;
    for (size_t done = 0; done < count; done += most) {
        size_t run = count - done < most ? count - done : most;
        size_t size = (run * (size_t)bits + 7) / 8;
        if (!byte_stream_fetch(stream, size)) {
            return decoder_fail_cut_off(reader);
        }
        if (bits == 1) {
            pixels_from_indices(out + done, stream->next, run, 1, bitmap_colors);
        } else {
            pixels_from_samples(out + done, stream->next, run, bits / 8, reader->has_avx2);
        }
        stream->next += size;
    }
    return true;
}

static bool read_pixels(ImageReader *reader, const NetpbmHeader *header, const Pixmap *canvas, size_t count) {
    if (!header->plain && header->bitmap) {
        bool read = true;
        for (int y = 0; read && y < canvas->height; y++) {
            read = read_in_bulk(reader, 1, pixmap_row(canvas, y), (size_t)canvas->width);
        }
        return read;
    }
    if (!header->plain && header->maxval == 255 && header->depth == header->channels) {
        return read_in_bulk(reader, 8 * header->depth, canvas->pixels, count);
    }
    return read_sample_by_sample(reader, header, canvas->pixels, count);
}

static bool read_raster(ImageReader *reader, const NetpbmHeader *header, bool draws) {
    size_t count = (size_t)header->width * (size_t)header->height;
    if (!draws) {
        return header->plain
                   ? read_sample_by_sample(reader, header, NULL, count)
                   : byte_stream_skip(&reader->stream, raster_size(header)) || decoder_fail_cut_off(reader);
    }
    const Pixmap *canvas = &reader->compositor.canvas;
    FramePlacement whole = {{0, 0, header->width, header->height}, DISPOSAL_KEEP, true};
    if (!decoder_begin_frame(reader, whole) || !read_pixels(reader, header, canvas, count)) {
        return false;
    }
    compositor_end(&reader->compositor,
                   header->channels % 2 == 1 || pixels_are_opaque(canvas->pixels, count));
    return true;
}

static bool read_later_header(ImageReader *reader, NetpbmHeader *header) {
    reader->numbered = true;
    return read_header(reader, header) &&
           ((header->width == reader->width && header->height == reader->height) ||
            decoder_fail(reader, "it is %dx%d, but the first image is %dx%d", header->width, header->height,
                         reader->width, reader->height));
}

static ImageStatus netpbm_next(ImageReader *reader, bool draws, PictureInfo *info) {
    NetpbmHeader *header = reader->state;
    if (reader->count > 0 && skip_space(&reader->stream) < 0) {
        return IMAGE_END;
    }
    bool read =
        (reader->count == 0 || read_later_header(reader, header)) && read_raster(reader, header, draws);
    *info = (PictureInfo){.stands_alone = true, .keeps_opaque = header->channels % 2 == 1};
    return read ? IMAGE_FRAME : IMAGE_FAILED;
}

const ImageDecoder netpbm_decoder = {
    .name = "Netpbm file",
    .picture_noun = "image",
    .state_size = sizeof(NetpbmHeader),
    .sniff = netpbm_sniff,
    .open = netpbm_open,
    .next = netpbm_next,
};
