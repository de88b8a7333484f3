#include "reel/image_reel_reader.h"

#include "codec/netpbm/header.h"
#include "codec/png/chunks.h"

ImageFormat reader_format(const ImageReader *reader) {
    return reader->decoder == &png_decoder   ? IMAGE_FORMAT_PNG
           : reader->decoder == &gif_decoder ? IMAGE_FORMAT_GIF
                                             : IMAGE_FORMAT_NETPBM;
}

uint64_t reader_position(const ImageReader *reader) {
    return reader->stream.size - byte_stream_left(&reader->stream);
}

bool reader_picture_fills(const ImageReader *reader) {
    ImageFormat format = reader_format(reader);
    return format == IMAGE_FORMAT_NETPBM ||
           (format == IMAGE_FORMAT_PNG && !((const PngChunks *)reader->state)->animated);
}

static bool png_is_opaque(const ImageReader *reader, int number) {
    const PngChunks *chunks = reader->state;
    FramePlacement placement = chunks->placement;
    if ((chunks->picture.color_type & PNG_COLOR_MASK_ALPHA) || chunks->picture.transparency_size) {
        return false;
    }
    if (number > 0) {
        return placement.disposal != DISPOSAL_CLEAR;
    }
    return placement.disposal == DISPOSAL_KEEP && chunks->picture.width == reader->width &&
           chunks->picture.height == reader->height;
}

bool reader_picture_is_opaque(const ImageReader *reader, int number) {
    switch (reader_format(reader)) {
    case IMAGE_FORMAT_PNG:
        return png_is_opaque(reader, number);
    case IMAGE_FORMAT_NETPBM:
        return ((const NetpbmHeader *)reader->state)->channels % 2 == 1;
    default:
        return false;
    }
}

void reader_seek(ImageReader *reader, int number, uint64_t position) {
    /* In a file that has changed since, this goes to the end, where there is no picture. */
    if (!byte_stream_skip(&reader->stream, position - reader_position(reader))) {
        byte_stream_skip(&reader->stream, byte_stream_left(&reader->stream));
    }
    reader->count = number;
}

ImageStatus reader_next_into(ImageReader *reader, const Pixmap *canvas, bool fills) {
    reader->compositor.canvas = *canvas;
    if (!fills) {
        pixmap_fill(&reader->compositor.canvas, pixmap_rect(canvas), 0);
    }
    ImageFrame frame;
    ImageStatus status = image_reader_next(reader, &frame);
    reader->compositor.canvas = (Pixmap){0};
    return status;
}
