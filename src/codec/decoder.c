/* What decoders have in common: limits, drawing a frame, and what becomes of a damaged one. */
#include "codec/decoder.h"

#include "base/limits.h"
#include "codec/pixel_rows.h"
#include "platform/file.h"

#include <inttypes.h>
#include <stdio.h>

bool decoder_fail(ImageReader *reader, const char *format, ...) {
    if (!reader->fault[0]) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(reader->fault, sizeof reader->fault, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool decoder_fail_memory(ImageReader *reader) {
    reader->is_fatal = true;
    return report_no_memory(reader->diagnostics);
}

void decoder_report_fault(ImageReader *reader, Severity severity) {
    char place[32] = "", result[64] = "";
    if (reader->numbered) {
        snprintf(place, sizeof place, "%s %d of ", reader->decoder->picture_noun, reader->count + 1);
    }
    if (severity == SEVERITY_WARNING) {
        snprintf(result, sizeof result, "; using the %d whole frame%s before that", reader->count,
                 reader->count == 1 ? "" : "s");
    }
    if (reader->fault[0] && !reader->is_fatal) {
        report_file(reader->diagnostics, severity, reader->name, "cannot read %sthis %s: %s%s", place,
                    reader->decoder->name,
                    reader->stream.error ? error_text(reader->stream.error).text : reader->fault, result);
    }
    reader->fault[0] = 0;
}

bool decoder_forget_fault(ImageReader *reader) {
    if (reader->is_fatal || reader->stream.error) {
        return false;
    }
    reader->fault[0] = 0;
    return true;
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

bool decoder_set_size(ImageReader *reader, int64_t width, int64_t height, Orientation orientation) {
    if (!decoder_check_size(reader, width, height)) {
        return false;
    }
    int first_width = image_reader_width(reader), first_height = image_reader_height(reader);
    int across = (int)(orientation.swaps_axes ? height : width),
        down = (int)(orientation.swaps_axes ? width : height);
    if (reader->count > 0 && (across != first_width || down != first_height)) {
        return decoder_fail(reader, "it is %dx%d, but the first is %dx%d", across, down, first_width,
                            first_height);
    }
    reader->width = (int)width;
    reader->height = (int)height;
    reader->orientation = orientation;
    reader->converts = false;
    return true;
}

bool decoder_use_profile(ImageReader *reader, Str profile, SampleKind samples) {
    ProfileStatus status = color_converter_use_icc(reader->converter, profile, samples);
    if (status == PROFILE_UNUSABLE) {
        report_file(reader->diagnostics, SEVERITY_WARNING, reader->name,
                    "this %s's colour profile is damaged or does not suit it, so it is ignored",
                    reader->decoder->name);
    }
    reader->converts = status == PROFILE_CONVERTS;
    return status != PROFILE_NO_MEMORY || decoder_fail_memory(reader);
}

bool decoder_begin_frame(ImageReader *reader, FramePlacement placement) {
    Pixmap *canvas = &reader->compositor.canvas;
    if (reader->target && orientation_is_upright(reader->orientation)) {
        *canvas = *reader->target;
    }
    /* Stills in one stream may be stored some upright and some on their side. */
    canvas->width = reader->width;
    canvas->height = reader->height;
    return compositor_begin(&reader->compositor, reader->width, reader->height, placement) ||
           decoder_fail_memory(reader);
}

/* Decodes beside the canvas, and if `blends`, draws the result over it. */
static bool decode_apart(ImageReader *reader, GatheredFrame frame, bool blends) {
    Rect area = frame.placement.area;
    Pixmap top;
    if (!pixmap_create(&top, area.right - area.left, area.bottom - area.top)) {
        return decoder_fail_memory(reader);
    }
    bool decoded = frame.decode(reader, top.pixels, (size_t)top.width);
    for (int y = 0; decoded && blends && y < top.height; y++) {
        pixels_blend(pixmap_row(&reader->compositor.canvas, area.top + y) + area.left, pixmap_row(&top, y),
                     (size_t)top.width);
    }
    pixmap_free(&top);
    return decoded;
}

static bool area_is_opaque(const Pixmap *canvas, Rect area) {
    bool opaque = true;
    for (int y = area.top; opaque && y < area.bottom; y++) {
        opaque = pixels_are_opaque(pixmap_row(canvas, y) + area.left, (size_t)(area.right - area.left));
    }
    return opaque;
}

static bool draw(ImageReader *reader, GatheredFrame frame) {
    frame.placement.replaces |= !frame.has_alpha || reader->count == 0;
    if (!decoder_begin_frame(reader, frame.placement)) {
        return false;
    }
    Pixmap *canvas = &reader->compositor.canvas;
    Rect area = frame.placement.area;
    bool decoded = frame.placement.replaces
                       ? frame.decode(reader, pixmap_row(canvas, area.top) + area.left, (size_t)canvas->width)
                       : decode_apart(reader, frame, true);
    if (!decoded && reader->count == 0) {
        pixmap_fill(canvas, area, frame.has_alpha ? 0 : PIXEL_BLACK); /* a new canvas is not cleared */
    }
    compositor_end(&reader->compositor, (decoded && !frame.has_alpha) || area_is_opaque(canvas, area));
    return decoded;
}

bool decoder_must_try(const ImageReader *reader, bool is_last) {
    return reader->fault[0] ||
           (decoder_salvages(reader) && reader->is_animation && is_last && reader->count > 0);
}

static void warn_of_damage(ImageReader *reader, bool is_whole) {
    Diagnostics *diagnostics = reader->diagnostics;
    const char *format = reader->decoder->name;
    int number = reader->count + 1;
    if (!reader->is_animation) {
        report_file(diagnostics, SEVERITY_WARNING, reader->name,
                    "this %s has a fault, but its picture is whole: %s", format, reader->fault);
    } else if (reader->is_cut_short) {
        report_file(diagnostics, SEVERITY_WARNING, reader->name,
                    "this %s stops after frame %d, so later frames may be missing: %s", format, number,
                    reader->fault);
    } else if (!reader->has_warned) {
        report_file(diagnostics, SEVERITY_WARNING, reader->name, "frame %d of this %s %s: %s", number, format,
                    is_whole ? "has a fault, but is whole" : "is shown only as far as it can be read",
                    reader->fault);
    }
    reader->has_warned = true;
    reader->fault[0] = 0;
}

ImageStatus decoder_judge(ImageReader *reader, bool is_whole, bool is_last) {
    if (is_whole && !reader->fault[0]) {
        return IMAGE_FRAME;
    }
    /* Browsers play on past a damaged frame in the middle. */
    if (!decoder_salvages(reader) || (!is_whole && (is_last || !reader->is_animation))) {
        return IMAGE_FAILED;
    }
    warn_of_damage(reader, is_whole);
    return IMAGE_FRAME;
}

ImageStatus decoder_give(ImageReader *reader, GatheredFrame frame, bool draws) {
    bool is_whole = draws ? draw(reader, frame)
                          : !decoder_must_try(reader, frame.is_last) || decode_apart(reader, frame, false);
    return decoder_judge(reader, is_whole, frame.is_last);
}

bool decoder_keeps_opaque(const ImageReader *reader, FramePlacement placement) {
    if (reader->count > 0) {
        return placement.disposal != DISPOSAL_CLEAR;
    }
    Rect area = placement.area;
    return placement.disposal == DISPOSAL_KEEP && area.right - area.left == reader->width &&
           area.bottom - area.top == reader->height;
}
