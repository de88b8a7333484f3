#include "codec/image_reader.h"

#include "base/limits.h"
#include "codec/decoder.h"
#include "platform/cpu.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static const ImageDecoder *find_decoder(Str head) {
    static const ImageDecoder *const decoders[] = {&png_decoder, &gif_decoder, &netpbm_decoder};
    head.length = head.length < IMAGE_SNIFF_BYTES ? head.length : IMAGE_SNIFF_BYTES;
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        if (decoders[i]->sniff(head)) {
            return decoders[i];
        }
    }
    return NULL;
}

bool image_sniff(Str head) {
    return find_decoder(head) != NULL;
}

static bool report_unreadable(const char *name, const char *cause, Diagnostics *diagnostics) {
    report_file(diagnostics, SEVERITY_ERROR, name, "cannot read the file: %s", cause);
    return false;
}

static bool start_decoder(ImageReader *reader) {
    ByteStream *stream = &reader->stream;
    byte_stream_fetch(stream, IMAGE_SNIFF_BYTES);
    if (stream->error) {
        return report_unreadable(reader->name, strerror(stream->error), reader->diagnostics);
    }
    Str head = {(const char *)stream->next, byte_stream_at_hand(stream)};
    reader->decoder = find_decoder(head);
    if (!reader->decoder) {
        image_report_foreign(reader->name, head, reader->diagnostics);
        return false;
    }
    reader->state = calloc(1, reader->decoder->state_size);
    return reader->state ? reader->decoder->open(reader) : report_no_memory(reader->diagnostics);
}

/* Takes over the stream. */
static ImageReader *reader_open(const char *name, ByteStream *stream, Diagnostics *diagnostics) {
    ImageReader *reader = malloc(sizeof *reader);
    if (!reader) {
        byte_stream_free(stream);
        report_no_memory(diagnostics);
        return NULL;
    }
    *reader =
        (ImageReader){.name = name, .diagnostics = diagnostics, .stream = *stream, .status = IMAGE_FRAME};
    reader->has_avx2 = cpu_has_avx2();
    if (!start_decoder(reader)) {
        image_reader_free(reader);
        return NULL;
    }
    return reader;
}

ImageReader *image_reader_from_memory(const char *name, Str bytes, Diagnostics *diagnostics) {
    ByteStream stream;
    byte_stream_from_memory(&stream, bytes);
    return reader_open(name, &stream, diagnostics);
}

ImageReader *image_reader_from_file(const char *name, int descriptor, Diagnostics *diagnostics) {
    struct stat status;
    ByteStream stream;
    if (fstat(descriptor, &status) != 0) {
        report_unreadable(name, strerror(errno), diagnostics);
    } else if (!S_ISREG(status.st_mode)) {
        report_unreadable(name, "it is not a regular file", diagnostics);
    } else if (!byte_stream_from_file(&stream, descriptor, (uint64_t)status.st_size)) {
        report_no_memory(diagnostics);
    } else {
        return reader_open(name, &stream, diagnostics);
    }
    return NULL;
}

void image_reader_free(ImageReader *reader) {
    if (!reader) {
        return;
    }
    if (reader->state && reader->decoder->close) {
        reader->decoder->close(reader);
    }
    free(reader->state);
    compositor_free(&reader->compositor);
    byte_stream_free(&reader->stream);
    free(reader);
}

int image_reader_width(const ImageReader *reader) {
    return reader->width;
}

int image_reader_height(const ImageReader *reader) {
    return reader->height;
}

int image_reader_plays(const ImageReader *reader) {
    return reader->plays;
}

static ImageStatus decode_next(ImageReader *reader, bool draws, double *delay) {
    ImageStatus status = reader->decoder->next(reader, draws, delay);
    if (status == IMAGE_END && (reader->count == 0 || reader->stream.error)) {
        reader->numbered = false;
        decoder_fail(reader, "it holds no picture");
        return IMAGE_FAILED;
    }
    if (status == IMAGE_FRAME && reader->count == LIMIT_FRAMES) {
        decoder_fail(reader, "the limit is %d frames", LIMIT_FRAMES);
        return IMAGE_FAILED;
    }
    reader->count += status == IMAGE_FRAME;
    return status;
}

static ImageStatus advance(ImageReader *reader, bool draws, ImageFrame *frame) {
    *frame = (ImageFrame){0};
    if (reader->status == IMAGE_FRAME) {
        reader->status = decode_next(reader, draws, &frame->delay);
    }
    if (reader->status == IMAGE_FRAME && draws) {
        frame->pixels = &reader->compositor.canvas;
        frame->changed = reader->compositor.changed;
        frame->opaque = reader->compositor.opaque;
    }
    return reader->status;
}

ImageStatus image_reader_next(ImageReader *reader, ImageFrame *frame) {
    return advance(reader, true, frame);
}

ImageStatus image_reader_skip(ImageReader *reader, ImageFrame *frame) {
    return advance(reader, false, frame);
}
