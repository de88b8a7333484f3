/* An image file as a sheet. The file is walked twice, first without decoding. So an oversized one is refused
 * quickly, and the arena is never used while a reader is open. */
#include "base/limits.h"
#include "codec/image_reader.h"
#include "codec/sheet/sheet.h"

typedef struct {
    const char *name;
    Str bytes;
    Diagnostics *diagnostics;
    int width, height;
    size_t count;
} ImageFile;

static size_t picture_pixels(const ImageFile *file) {
    return (size_t)file->width * (size_t)file->height;
}

static bool count_pictures(ImageFile *file, ImageReader *reader) {
    size_t fitting = (size_t)LIMIT_IMAGE_PIXELS / picture_pixels(file);
    size_t most = fitting < LIMIT_FRAMES ? fitting : LIMIT_FRAMES;
    ImageFrame frame;
    ImageStatus status;
    while ((status = image_reader_skip(reader, &frame)) == IMAGE_FRAME) {
        if (++file->count > most) {
            diagnostic_hint(
                report_file(file->diagnostics, SEVERITY_ERROR, file->name,
                            "it has more than %zu frames of %dx%d, which passes a sprite's limit of %s", most,
                            file->width, file->height,
                            most == fitting ? "134,217,728 pixels" : "1 million frames"),
                "a sprite holds all its frames at once; play a long animation with `video`, which streams "
                "it");
            return false;
        }
    }
    return status == IMAGE_END;
}

static bool measure(ImageFile *file) {
    ImageReader *reader =
        image_reader_from_memory(file->name, file->bytes, IMAGE_ALLOW_DAMAGE, file->diagnostics);
    if (!reader) {
        return false;
    }
    file->width = image_reader_width(reader);
    file->height = image_reader_height(reader);
    bool counted = count_pictures(file, reader);
    image_reader_free(reader);
    return counted;
}

static bool copy_pictures(const ImageFile *file, ImageReader *reader, Pixmap *pixmaps, SheetFrame *frames) {
    ImageFrame frame;
    ImageStatus status;
    size_t count = 0;
    while ((status = image_reader_next(reader, &frame)) == IMAGE_FRAME && count < file->count) {
        Pixmap *pixmap = &pixmaps[count];
        pixmap_copy(pixmap, frame.pixels, pixmap_rect(pixmap));
        frames[count++] = (SheetFrame){.piece = {pixmap, pixmap_rect(pixmap)},
                                       .place = MATRIX_IDENTITY,
                                       .size = {file->width, file->height},
                                       .duration = file->count > 1 ? frame.delay : 0,
                                       .name = str_from("")};
    }
    if (status == IMAGE_END && count == file->count) {
        return true;
    }
    if (status != IMAGE_FAILED) {
        report_file(file->diagnostics, SEVERITY_ERROR, file->name,
                    "its pixels don't make the %zu frames that its structure shows", file->count);
    }
    return false;
}

const Sheet *sheet_from_image(Arena *arena, const char *name, Str bytes, Diagnostics *diagnostics) {
    ImageFile file = {.name = name, .bytes = bytes, .diagnostics = diagnostics};
    if (!measure(&file)) {
        return NULL;
    }
    Sheet *sheet = ARENA_NEW(arena, Sheet);
    SheetFrame *frames = arena_array(arena, file.count, sizeof *frames);
    Pixmap *pixmaps = arena_array(arena, file.count, sizeof *pixmaps);
    Pixel *pixels = arena_array(arena, file.count * picture_pixels(&file), sizeof *pixels);
    if (!sheet || !frames || !pixmaps || !pixels) {
        report_no_memory(diagnostics);
        return NULL;
    }
    for (size_t i = 0; i < file.count; i++) {
        pixmaps[i] = (Pixmap){file.width, file.height, pixels + i * picture_pixels(&file)};
    }
    ImageReader *reader = image_reader_from_memory(name, bytes, IMAGE_ALLOW_DAMAGE, diagnostics);
    if (!reader) {
        return NULL;
    }
    bool copied = copy_pictures(&file, reader, pixmaps, frames);
    *sheet = (Sheet){.frames = frames,
                     .count = file.count,
                     .is_plain = file.count == 1,
                     .extra_pixels = image_reader_extra_pixels(reader)};
    image_reader_free(reader);
    return copied ? sheet : NULL;
}
