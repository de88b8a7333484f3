/* Finds a file's decoder and drives it, and gives decoders what they have in common. */
#include "codec/image_reader.h"

#include "base/limits.h"
#include "codec/format.h"
#include "codec/pixel_rows.h"
#include "platform/cpu.h"
#include "platform/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Files that end up under a picture's name by accident. Most are text, and would pass for a text frame. */
typedef struct {
    const char *start; /* in any case */
    const char *kind, *hint;
} MistakenFile;

static const MistakenFile mistaken_files[] = {
    {"version https://", "a Git LFS pointer", "fetch the file that it stands for with `git lfs pull`"},
    {"<!doctype html", "a web page", "download the image itself, not the page that shows it"},
    {"<?xml", "an SVG drawing or other XML", "convert it to an image"},
    {"<svg", "an SVG drawing", "convert it to an image"},
};

static const MistakenFile *find_mistaken_file(Str head) {
    for (size_t i = 0; i < COUNT_OF(mistaken_files); i++) {
        Str start = str_from(mistaken_files[i].start);
        if (head.length >= start.length && str_equal_any_case((Str){head.data, start.length}, start)) {
            return &mistaken_files[i];
        }
    }
    return NULL;
}

static const ImageDecoder *find_decoder(Str head) {
    const Format *format = format_of_content(head);
    return format ? format->decoder : NULL;
}

bool image_sniff(Str head) {
    return find_decoder(head) != NULL;
}

bool image_is_unsupported(Str head) {
    const Format *format = format_of_content(head);
    return format ? !format->decoder && !format->recording : find_mistaken_file(head) != NULL;
}

void image_report_unsupported(const char *name, Str head, Diagnostics *diagnostics) {
    const MistakenFile *mistaken = find_mistaken_file(head);
    const Format *format = format_of_content(head), *named = format_of_path(name);
    if (head.length == 0) {
        report_file(diagnostics, SEVERITY_ERROR, name, "the file is empty");
    } else if (mistaken) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, name, "this is %s, which cannot be read",
                                    mistaken->kind),
                        "%s", mistaken->hint);
    } else if (format) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, name,
                                    "this is a %s image, which cannot be read", format->title),
                        "convert it to %s", format_titles(CAN_READ).text);
    } else if (named && named->is_video) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, name, "a video cannot be read"),
                        "turn it into frames: ffmpeg -i VIDEO -f image2pipe -c:v ppm frames.ppm");
    } else {
        report_file(diagnostics, SEVERITY_ERROR, name, "this is not a %s image",
                    format_titles(CAN_READ).text);
    }
}

static bool report_unreadable(const char *name, const char *cause, Diagnostics *diagnostics) {
    report_file(diagnostics, SEVERITY_ERROR, name, "cannot read the file: %s", cause);
    return false;
}

static bool start_decoder(ImageReader *reader) {
    ByteStream *stream = &reader->stream;
    byte_stream_fetch(stream, IMAGE_SNIFF_BYTES);
    if (stream->error) {
        return report_unreadable(reader->name, error_text(stream->error).text, reader->diagnostics);
    }
    Str head = {(const char *)stream->next, byte_stream_at_hand(stream)};
    reader->decoder = find_decoder(head);
    if (!reader->decoder) {
        image_report_unsupported(reader->name, head, reader->diagnostics);
        return false;
    }
    reader->state = calloc(1, reader->decoder->state_size);
    return reader->state ? reader->decoder->open(reader) : report_no_memory(reader->diagnostics);
}

ImageReader *image_reader_from_stream(const char *name, ByteStream *stream, Diagnostics *diagnostics) {
    ImageReader *reader = malloc(sizeof *reader);
    if (!reader) {
        byte_stream_free(stream);
        report_no_memory(diagnostics);
        return NULL;
    }
    *reader = (ImageReader){.name = name,
                            .diagnostics = diagnostics,
                            .stream = *stream,
                            .all_opaque = true,
                            .status = IMAGE_FRAME};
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
    return image_reader_from_stream(name, &stream, diagnostics);
}

ImageReader *image_reader_from_file(const char *name, int descriptor, Diagnostics *diagnostics) {
    FileStatus status;
    ByteStream stream;
    int error = descriptor_status(descriptor, &status);
    if (error) {
        report_unreadable(name, error_text(error).text, diagnostics);
    } else if (status.kind != FILE_REGULAR) {
        report_unreadable(name, "it is not a regular file", diagnostics);
    } else if (!byte_stream_from_file(&stream, descriptor, status.size)) {
        report_no_memory(diagnostics);
    } else {
        return image_reader_from_stream(name, &stream, diagnostics);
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

static ImageStatus decode_next(ImageReader *reader, bool draws, PictureInfo *info) {
    ImageStatus status = reader->decoder->next(reader, draws, info);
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
    PictureInfo info = {0};
    if (reader->status == IMAGE_FRAME) {
        reader->status = decode_next(reader, draws, &info);
    }
    reader->all_opaque &= info.keeps_opaque;
    *frame = (ImageFrame){.delay = info.delay,
                          .still_delay = info.still_delay,
                          .opaque = reader->all_opaque,
                          .stands_alone = info.stands_alone};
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

uint64_t image_reader_position(const ImageReader *reader) {
    return reader->stream.size - byte_stream_left(&reader->stream);
}

void image_reader_seek(ImageReader *reader, int number, uint64_t position) {
    /* In a file that has changed since, this goes to the end, where there is no picture. */
    if (!byte_stream_skip(&reader->stream, position - image_reader_position(reader))) {
        byte_stream_skip(&reader->stream, byte_stream_left(&reader->stream));
    }
    reader->count = number;
}

ImageStatus image_reader_next_into(ImageReader *reader, const Pixmap *canvas, bool stands_alone) {
    reader->compositor.canvas = *canvas;
    if (!stands_alone) {
        pixmap_fill(&reader->compositor.canvas, pixmap_rect(canvas), 0);
    }
    ImageFrame frame;
    ImageStatus status = image_reader_next(reader, &frame);
    reader->compositor.canvas = (Pixmap){0};
    return status;
}

bool decoder_fail(ImageReader *reader, const char *format, ...) {
    char cause[256], place[32] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (reader->numbered) {
        snprintf(place, sizeof place, "%s %d of ", reader->decoder->picture_noun, reader->count + 1);
    }
    report_file(reader->diagnostics, SEVERITY_ERROR, reader->name, "cannot read %sthis %s: %s", place,
                reader->decoder->name, reader->stream.error ? error_text(reader->stream.error).text : cause);
    return false;
}

bool decoder_fail_cut_off(ImageReader *reader) {
    return decoder_fail(reader, "the file is cut off after %" PRIu64 " bytes", reader->stream.size);
}

bool decoder_check_size(ImageReader *reader, int64_t width, int64_t height) {
    if (width < 1 || height < 1) {
        return decoder_fail(reader, "its size is %" PRId64 "x%" PRId64 ", which holds no pixels", width,
                            height);
    }
    if (width > LIMIT_IMAGE_PIXELS / height) {
        return decoder_fail(reader,
                            "its size is %" PRId64 "x%" PRId64 ", over the limit of %" PRId64 " pixels",
                            width, height, LIMIT_IMAGE_PIXELS);
    }
    return true;
}

bool decoder_check_room(ImageReader *reader, int width, int height, uint64_t least_bytes) {
    return least_bytes <= byte_stream_left(&reader->stream) ||
           decoder_fail(reader, "the file is cut off after %" PRIu64 " bytes, too few for %dx%d pixels",
                        reader->stream.size, width, height);
}

bool decoder_begin_frame(ImageReader *reader, FramePlacement placement) {
    return compositor_begin(&reader->compositor, reader->width, reader->height, placement) ||
           report_no_memory(reader->diagnostics);
}

static bool draw_over(ImageReader *reader, Rect area, DecodePixels *decode) {
    Pixmap frame;
    if (!pixmap_create(&frame, area.right - area.left, area.bottom - area.top)) {
        return report_no_memory(reader->diagnostics);
    }
    bool decoded = decode(reader, frame.pixels, (size_t)frame.width);
    for (int y = 0; decoded && y < frame.height; y++) {
        pixels_blend(pixmap_row(&reader->compositor.canvas, area.top + y) + area.left, pixmap_row(&frame, y),
                     (size_t)frame.width);
    }
    pixmap_free(&frame);
    return decoded;
}

static bool area_is_opaque(const Pixmap *canvas, Rect area) {
    bool opaque = true;
    for (int y = area.top; opaque && y < area.bottom; y++) {
        opaque = pixels_are_opaque(pixmap_row(canvas, y) + area.left, (size_t)(area.right - area.left));
    }
    return opaque;
}

bool decoder_draw(ImageReader *reader, FramePlacement placement, bool has_alpha, DecodePixels *decode) {
    placement.replaces |= !has_alpha || reader->count == 0;
    if (!decoder_begin_frame(reader, placement)) {
        return false;
    }
    const Pixmap *canvas = &reader->compositor.canvas;
    Rect area = placement.area;
    if (!(placement.replaces ? decode(reader, pixmap_row(canvas, area.top) + area.left, (size_t)canvas->width)
                             : draw_over(reader, area, decode))) {
        return false;
    }
    compositor_end(&reader->compositor, !has_alpha || area_is_opaque(canvas, area));
    return true;
}

bool decoder_keeps_opaque(const ImageReader *reader, FramePlacement placement) {
    if (reader->count > 0) {
        return placement.disposal != DISPOSAL_CLEAR;
    }
    Rect area = placement.area;
    return placement.disposal == DISPOSAL_KEEP && area.right - area.left == reader->width &&
           area.bottom - area.top == reader->height;
}
