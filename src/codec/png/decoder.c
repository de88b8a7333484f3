/* PNG and APNG: puts each picture that the chunks hold on the canvas. */
#include "codec/pixel_rows.h"
#include "codec/png/chunks.h"

static bool png_sniff(Str head) {
    size_t size = strlen(PNG_FILE_SIGNATURE);
    return head.length >= size && memcmp(head.data, PNG_FILE_SIGNATURE, size) == 0;
}

static bool png_open(ImageReader *reader) {
    return png_chunks_open(reader, reader->state);
}

static bool decode_picture(ImageReader *reader, const PngPicture *picture, PngTarget target) {
    PngFailure failure;
    if (png_picture_decode_quickly(picture, target, reader->has_avx2) ||
        png_picture_decode(picture, target, &failure)) {
        return true;
    }
    return failure.out_of_memory ? report_no_memory(reader->diagnostics)
                                 : decoder_fail(reader, "its pixel data is damaged (%s)", failure.message);
}

static bool draw_over(ImageReader *reader, const PngPicture *picture, PngTarget target) {
    Pixmap frame;
    if (!pixmap_create(&frame, picture->width, picture->height)) {
        return report_no_memory(reader->diagnostics);
    }
    bool decoded = decode_picture(reader, picture, (PngTarget){frame.pixels, (size_t)frame.width});
    for (int y = 0; decoded && y < frame.height; y++) {
        const Pixel *top = pixmap_row(&frame, y);
        Pixel *out = target.pixels + (size_t)y * target.stride;
        for (int x = 0; x < frame.width; x++) {
            if (pixel_alpha(top[x]) == 255 || pixel_alpha(out[x]) == 0) {
                out[x] = top[x];
            } else if (pixel_alpha(top[x]) != 0) {
                out[x] = pixel_over(top[x], out[x]);
            }
        }
    }
    pixmap_free(&frame);
    return decoded;
}

static bool is_opaque(const PngPicture *picture, PngTarget target) {
    bool opaque = true;
    for (size_t y = 0; opaque && y < (size_t)picture->height; y++) {
        opaque = pixels_are_opaque(target.pixels + y * target.stride, (size_t)picture->width);
    }
    return opaque;
}

static bool draw_frame(ImageReader *reader, const PngPicture *picture, FramePlacement placement) {
    bool has_alpha = (picture->color_type & PNG_COLOR_MASK_ALPHA) || picture->transparency_size;
    placement.replaces |= !has_alpha || reader->count == 0;
    if (!decoder_begin_frame(reader, placement)) {
        return false;
    }
    const Pixmap *canvas = &reader->compositor.canvas;
    PngTarget target = {pixmap_row(canvas, placement.area.top) + placement.area.left, (size_t)canvas->width};
    if (!(placement.replaces ? decode_picture(reader, picture, target)
                             : draw_over(reader, picture, target))) {
        return false;
    }
    compositor_end(&reader->compositor, !has_alpha || is_opaque(picture, target));
    return true;
}

static ImageStatus png_next(ImageReader *reader, bool draws, double *delay) {
    PngChunks *chunks = reader->state;
    ImageStatus status = png_chunks_next(reader, chunks, draws);
    if (status == IMAGE_FRAME && draws && !draw_frame(reader, &chunks->picture, chunks->placement)) {
        return IMAGE_FAILED;
    }
    *delay = chunks->delay;
    return status;
}

static void png_close(ImageReader *reader) {
    PngChunks *chunks = reader->state;
    buffer_free(&chunks->picture.data);
}

const ImageDecoder png_decoder = {"PNG",    "frame",  sizeof(PngChunks), png_sniff,
                                  png_open, png_next, png_close};
