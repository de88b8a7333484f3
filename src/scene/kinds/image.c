/* A still picture from a file, at any size. */
#include "codec/format.h"
#include "codec/image_reader.h"
#include "codec/sheet/sheet.h"
#include "scene/kinds/picture.h"

#include <stdlib.h>

typedef struct {
    Asset base;
    Mipmap *mipmap;
} Image;

static void image_free(Asset *asset) {
    mipmap_release(((Image *)asset)->mipmap);
    free(asset);
}

static void report_no_image(const AssetRequest *request, Str bytes) {
    const Format *format = format_of_content(bytes);
    if (bytes.length == 0) {
        report(request->diagnostics, SEVERITY_ERROR, request->named_at, "`%s` is empty", request->path);
    } else if (format && format->recording) {
        diagnostic_hint(report(request->diagnostics, SEVERITY_ERROR, request->named_at,
                               "`%s` is a recording, not a still picture", request->path),
                        "play it with `video`");
    } else {
        image_report_unsupported(request->path, bytes, request->diagnostics);
    }
}

static bool is_still(const AssetRequest *request, Str bytes) {
    ImageReader *reader =
        image_reader_from_memory(request->path, bytes, IMAGE_ALLOW_DAMAGE, request->diagnostics);
    ImageFrame frame;
    ImageStatus second = reader && image_reader_skip(reader, &frame) == IMAGE_FRAME
                             ? image_reader_skip(reader, &frame)
                             : IMAGE_FAILED;
    image_reader_free(reader);
    if (second == IMAGE_FRAME) {
        diagnostic_hint(report(request->diagnostics, SEVERITY_ERROR, request->named_at,
                               "an `image` is a still, but `%s` has several frames", request->path),
                        "play it with `video`");
    }
    return second == IMAGE_END;
}

static Mipmap *decode(const AssetRequest *request, Str bytes, size_t *extra_pixels) {
    ImageReader *reader =
        image_reader_from_memory(request->path, bytes, IMAGE_ALLOW_DAMAGE, request->diagnostics);
    if (!reader) {
        return NULL;
    }
    Mipmap *mipmap = mipmap_create(image_reader_width(reader), image_reader_height(reader), false);
    bool decoded = mipmap ? image_reader_next_into(reader, mipmap->levels, false) == IMAGE_FRAME
                          : report_no_memory(request->diagnostics);
    *extra_pixels = image_reader_extra_pixels(reader);
    image_reader_free(reader);
    if (!decoded) {
        mipmap_release(mipmap);
        return NULL;
    }
    return mipmap;
}

static Mipmap *read_pixels(const AssetRequest *request, Buffer *file, size_t *extra_pixels) {
    if (!files_read_named(request->files, request->path, IMAGE_FILE_BYTES, request->named_at, file,
                          request->diagnostics)) {
        return NULL;
    }
    Str bytes = buffer_str(file);
    if (!image_sniff(bytes)) {
        report_no_image(request, bytes);
        return NULL;
    }
    return is_still(request, bytes) ? decode(request, bytes, extra_pixels) : NULL;
}

static Asset *image_load(const AssetRequest *request) {
    Buffer file = {0};
    size_t extra_pixels = 0;
    Mipmap *mipmap = read_pixels(request, &file, &extra_pixels);
    buffer_free(&file);
    if (!mipmap) {
        return NULL;
    }
    Image *image = malloc(sizeof *image);
    if (!image) {
        mipmap_release(mipmap);
        report_no_memory(request->diagnostics);
        return NULL;
    }
    const Pixmap *pixels = mipmap->levels;
    *image = (Image){
        {.size = {pixels->width, pixels->height},
         .bytes = mipmap->bytes,
         .work = ((size_t)pixels->width * (size_t)pixels->height + extra_pixels) / PIXELS_PER_OPERATION},
        mipmap};
    return &image->base;
}

static const AssetType image_asset = {image_load, image_free};

static const Property properties[] = {
    PICTURE_PROPERTIES(&image_asset, "A still PNG, JPEG, WebP, GIF or Netpbm file."),
    RASTER_PROPERTIES,
};

static void draw(const NodeDrawing *drawing) {
    const Image *image = node_value(drawing->eval, drawing->node, PICTURE_ASSET).internal;
    PictureView *view = picture_draw(drawing);
    if (view) {
        view->mipmap = image->mipmap;
    }
}

const Kind image_kind = {"image",
                         "A photo, a screenshot or any other still picture, anchored at its top left.",
                         KIND_PROPERTIES(properties), .pixels_only = true, .draw = draw};
