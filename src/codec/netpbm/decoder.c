/* PBM, PGM, PPM and PAM: one image, or several of one size back to back. */
#include "codec/netpbm/header.h"
#include "codec/pixel_rows.h"

static bool netpbm_open(ImageReader *reader) {
    NetpbmHeader *header = reader->state;
    if (!netpbm_read_header(reader, header)) {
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
    netpbm_skip_space(&reader->stream);
    int byte = byte_stream_take(&reader->stream);
    *sample = byte == '0';
    return byte == '0' || byte == '1' ||
           (byte < 0 ? decoder_fail_cut_off(reader) : decoder_fail(reader, "a pixel is neither 0 nor 1"));
}

static bool read_sample(ImageReader *reader, const NetpbmHeader *header, uint8_t *scaled) {
    int sample = 0;
    if (!(!header->plain   ? read_raw_sample(reader, header, &sample)
          : header->bitmap ? read_plain_bit(reader, &sample)
                           : netpbm_read_number(reader, "a sample", &sample))) {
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
        return header->plain ? read_sample_by_sample(reader, header, NULL, count)
                             : byte_stream_skip(&reader->stream, netpbm_raster_size(header)) ||
                                   decoder_fail_cut_off(reader);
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
    return netpbm_read_header(reader, header) &&
           ((header->width == reader->width && header->height == reader->height) ||
            decoder_fail(reader, "it is %dx%d, but the first image is %dx%d", header->width, header->height,
                         reader->width, reader->height));
}

static ImageStatus netpbm_next(ImageReader *reader, bool draws, double *delay) {
    NetpbmHeader *header = reader->state;
    *delay = 0;
    if (reader->count > 0 && netpbm_skip_space(&reader->stream) < 0) {
        return IMAGE_END;
    }
    bool read =
        (reader->count == 0 || read_later_header(reader, header)) && read_raster(reader, header, draws);
    return read ? IMAGE_FRAME : IMAGE_FAILED;
}

const ImageDecoder netpbm_decoder = {"Netpbm file", "image", sizeof(NetpbmHeader), netpbm_sniff, netpbm_open,
                                     netpbm_next,   NULL};
