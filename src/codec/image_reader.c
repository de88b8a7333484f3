/* Finds a file's decoder and drives it, and turns its pictures upright and into sRGB. */
#include "codec/image_reader.h"

#include "base/limits.h"
#include "codec/format.h"
#include "codec/mistaken_file.h"
#include "platform/cpu.h"
#include "platform/file.h"

#include <stdlib.h>

static const ImageDecoder *find_decoder(Str head) {
    const Format *format = format_of_content(head);
    return format ? format->decoder : NULL;
}

bool image_sniff(Str head) {
    return find_decoder(head) != NULL;
}

bool image_is_unsupported(Str head) {
    return mistaken_file_find(head) != NULL;
}

bool image_may_be_drawing(Str head) {
    const MistakenFile *mistaken = mistaken_file_find(head);
    return head.length > 0 && (!mistaken || mistaken->may_be_drawing);
}

void image_report_unsupported(const char *name, Str head, Diagnostics *diagnostics) {
    const MistakenFile *mistaken = mistaken_file_find(head);
    const Format *format = format_of_content(head), *named = format_of_path(name);
    if (head.length == 0) {
        report_file(diagnostics, SEVERITY_ERROR, name, "the file is empty");
    } else if (mistaken && !format) {
        mistaken_file_report(mistaken, name, diagnostics);
    } else if (format && format->sniff_drawing) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, name,
                                    "this is an %s drawing, not a picture of pixels", format->title),
                        "show it with an `svg` node");
    } else if (format) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, name,
                                    "this %s file holds a recording, not an image", format->title),
                        "give it alone as the input, or play it in a `video` node");
    } else if (named && named->is_video && named->decoder) {
        report_file(diagnostics, SEVERITY_ERROR, name, "this is not a %s video", named->title);
    } else if (named && named->is_video) {
        diagnostic_hint(
            report_file(diagnostics, SEVERITY_ERROR, name, "%s videos cannot be read", named->title),
            "let ffmpeg decode it: ffmpeg -i VIDEO -f yuv4mpegpipe - | animc - -o out.gif");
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
    if (!reader->state) {
        return report_no_memory(reader->diagnostics);
    }
    bool opened = reader->decoder->open(reader);
    if (!opened) {
        decoder_report_fault(reader, SEVERITY_ERROR);
    }
    return opened;
}

ImageReader *image_reader_from_stream(const char *name, ByteStream *stream, ImageTolerance tolerance,
                                      Diagnostics *diagnostics) {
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
                            .status = IMAGE_FRAME,
                            .converter = &reader->own_converter,
                            .tolerance = tolerance};
    reader->has_avx2 = cpu_has_avx2();
    if (!start_decoder(reader)) {
        image_reader_free(reader);
        return NULL;
    }
    return reader;
}

ImageReader *image_reader_from_memory(const char *name, Str bytes, ImageTolerance tolerance,
                                      Diagnostics *diagnostics) {
    ByteStream stream;
    byte_stream_from_memory(&stream, bytes);
    return image_reader_from_stream(name, &stream, tolerance, diagnostics);
}

ImageReader *image_reader_from_file(const char *name, int descriptor, ImageTolerance tolerance,
                                    Diagnostics *diagnostics) {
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
        return image_reader_from_stream(name, &stream, tolerance, diagnostics);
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
    pixmap_free(&reader->shown);
    color_converter_free(&reader->own_converter);
    byte_stream_free(&reader->stream);
    free(reader);
}

void image_reader_use_converter(ImageReader *reader, ColorConverter *converter) {
    reader->converter = converter;
}

int image_reader_width(const ImageReader *reader) {
    return reader->orientation.swaps_axes ? reader->height : reader->width;
}

int image_reader_height(const ImageReader *reader) {
    return reader->orientation.swaps_axes ? reader->width : reader->height;
}

size_t image_reader_extra_pixels(const ImageReader *reader) {
    return reader->extra_pixels;
}

int image_reader_plays(const ImageReader *reader) {
    return reader->plays;
}

static ImageStatus decode_next(ImageReader *reader, bool draws, PictureInfo *info) {
    ImageStatus status = reader->is_cut_short ? IMAGE_END : reader->decoder->next(reader, draws, info);
    if (status == IMAGE_FAILED && reader->is_animation && reader->count > 0 && decoder_salvages(reader)) {
        decoder_report_fault(reader, SEVERITY_WARNING);
        return IMAGE_END;
    }
    if (status == IMAGE_END && (reader->count == 0 || reader->stream.error)) {
        reader->numbered = false;
        decoder_fail(reader, "it holds no picture");
        status = IMAGE_FAILED;
    }
    if (status == IMAGE_FRAME && reader->count == LIMIT_FRAMES) {
        decoder_fail(reader, "the limit is %d frames", LIMIT_FRAMES);
        status = IMAGE_FAILED;
    }
    if (status == IMAGE_FAILED) {
        decoder_report_fault(reader, SEVERITY_ERROR);
    }
    reader->count += status == IMAGE_FRAME;
    return status;
}

/* Turns what has changed on the canvas upright and into sRGB. */
static bool present(ImageReader *reader, ImageFrame *frame) {
    const Pixmap *canvas = frame->pixels = &reader->compositor.canvas;
    frame->changed = reader->compositor.changed;
    frame->opaque = reader->compositor.opaque;
    /* The next frame of an animation is drawn over this one's stored colours. */
    bool keeps_canvas = reader->converts && !frame->stands_alone && !reader->target;
    if (keeps_canvas || !orientation_is_upright(reader->orientation)) {
        if (!reader->target && !reader->shown.pixels &&
            !pixmap_create(&reader->shown, image_reader_width(reader), image_reader_height(reader))) {
            return report_no_memory(reader->diagnostics);
        }
        frame->pixels = reader->target ? reader->target : &reader->shown;
        frame->changed = orientation_copy(reader->orientation, frame->pixels, canvas, frame->changed);
    }
    Rect area = frame->changed;
    for (int y = area.top; reader->converts && y < area.bottom; y++) {
        color_converter_apply(reader->converter, pixmap_row(frame->pixels, y) + area.left,
                              (size_t)(area.right - area.left));
    }
    return true;
}

static ImageStatus advance(ImageReader *reader, bool draws, ImageFrame *frame) {
    PictureInfo info = {0};
    uint64_t position = image_reader_position(reader);
    if (reader->status == IMAGE_FRAME) {
        reader->status = decode_next(reader, draws, &info);
    }
    reader->all_opaque &= info.keeps_opaque;
    *frame = (ImageFrame){.delay = info.delay,
                          .still_delay = info.still_delay,
                          .opaque = reader->all_opaque,
                          .stands_alone = info.stands_alone,
                          .position = info.position ? info.position : position};
    if (reader->status == IMAGE_FRAME && draws && !present(reader, frame)) {
        reader->status = IMAGE_FAILED;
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
    Pixmap target = *canvas;
    if (!stands_alone) {
        pixmap_fill(&target, pixmap_rect(canvas), 0);
    }
    ImageFrame frame;
    reader->target = canvas;
    ImageStatus status = image_reader_next(reader, &frame);
    reader->target = NULL;
    if (reader->compositor.canvas.pixels == canvas->pixels) {
        reader->compositor.canvas = (Pixmap){0};
    }
    return status;
}
