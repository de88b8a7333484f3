/* One frame as a PNG: png_writer frames the chunks, and png_rows supplies the pixel data. */
#include "codec/still.h"
#include "codec/png/writer.h"

#include <stdlib.h>

typedef struct {
    PngRows *rows;
    bool known_opaque;
    Buffer data;
    Buffer file; /* of the viewer's last picture, or empty */
} PngCoder;

static void *png_coder_create(const FrameSource *source, const EncodeOptions *options) {
    PngCoder *coder = calloc(1, sizeof *coder);
    if (!coder) {
        return NULL;
    }
    coder->known_opaque = source->opaque;
    coder->rows = png_rows_create(options->quality.effort);
    if (!coder->rows) {
        free(coder);
        return NULL;
    }
    return coder;
}

static void png_coder_free(void *context) {
    PngCoder *coder = context;
    png_rows_free(coder->rows);
    buffer_free(&coder->data);
    buffer_free(&coder->file);
    free(coder);
}

static bool file_make(PngCoder *coder, const Pixmap *pixmap) {
    PngLayout layout;
    buffer_clear(&coder->data);
    if (!png_rows_compress_whole(coder->rows, pixmap, coder->known_opaque, &layout, &coder->data)) {
        return false;
    }
    PngWriter writer;
    bool ok = png_writer_open(&writer, &coder->file) &&
              png_writer_header(&writer, pixmap->width, pixmap->height, &layout) &&
              png_writer_chunk(&writer, "IDAT", buffer_str(&coder->data)) &&
              png_writer_chunk(&writer, "IEND", str_from(""));
    png_writer_close(&writer);
    return ok;
}

static bool png_encode(void *context, const Picture *picture, Buffer *out) {
    PngCoder *coder = context;
    if (picture->damage.count > 0) {
        buffer_clear(&coder->file);
        png_rows_forget(coder->rows, &picture->damage);
    }
    if (!out) {
        return true;
    }
    if (coder->file.length == 0 && !file_make(coder, picture->pixels)) {
        return false;
    }
    buffer_append(out, coder->file.data, coder->file.length);
    return !out->failed;
}

const StillFormat png_still = {
    .coder_create = png_coder_create, .coder_free = png_coder_free, .encode = png_encode};
