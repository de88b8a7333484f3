#include "codec/decoder.h"

#include "base/limits.h"

#include <inttypes.h>
#include <stdio.h>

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
                reader->decoder->name, reader->stream.error ? strerror(reader->stream.error) : cause);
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
