#include "reel/image_reel_index.h"

#include "base/limits.h"
#include "reel/file.h"
#include "reel/image_reel_reader.h"

#define INSTANT_DELAY 0.1 /* what browsers make of an APNG's delay of 0 */

typedef struct {
    ImageIndex *index;
    const ReelRequest *request;
    const ReelFiles *files;
    ImageFormat format; /* of the first file */
    bool formats_differ;
} Scan;

static bool check_size(const Scan *scan, size_t file, const ImageReader *reader) {
    ImageIndex *index = scan->index;
    int width = image_reader_width(reader), height = image_reader_height(reader);
    if (file == 0) {
        index->width = width;
        index->height = height;
    } else if (width != index->width || height != index->height) {
        report_file(scan->request->diagnostics, SEVERITY_ERROR, scan->files->paths[file],
                    "this image is %dx%d, but the first, `%s`, is %dx%d", width, height,
                    scan->files->paths[0], index->width, index->height);
        return false;
    }
    return true;
}

static bool add_shot(const Scan *scan, Shot shot) {
    ImageIndex *index = scan->index;
    if (image_index_count(index) == LIMIT_FRAMES) {
        report_file(scan->request->diagnostics, SEVERITY_ERROR, scan->files->paths[shot.file],
                    "with this file the reel is over the limit of %d frames", LIMIT_FRAMES);
        return false;
    }
    buffer_append(&index->shots, &shot, sizeof shot);
    return index->shots.failed ? report_no_memory(scan->request->diagnostics)
                               : reel_keeps_going(scan->request, image_index_count(index));
}

/* Until add_up_delays, each `start` holds the shot's delay. */
static bool add_pictures(const Scan *scan, size_t file, ImageReader *reader) {
    for (unsigned number = 0;; number++) {
        Shot shot = {
            .position = reader_position(reader), .file = (uint32_t)file, .number = number & 0x3fffffffU};
        ImageFrame frame;
        ImageStatus status = image_reader_skip(reader, &frame);
        if (status != IMAGE_FRAME) {
            return status == IMAGE_END;
        }
        shot.start = frame.delay > 0 ? frame.delay : INSTANT_DELAY;
        shot.fills = reader_picture_fills(reader);
        scan->index->opaque &= reader_picture_is_opaque(reader, (int)number);
        if (!add_shot(scan, shot)) {
            return false;
        }
    }
}

/* Animations that disagree on how often to play go on forever. */
static void mark_animation(ImageIndex *index, size_t first, int plays) {
    for (size_t i = first; i < image_index_count(index); i++) {
        image_index_shot(index, i)->is_composited = true;
    }
    index->plays = !index->is_timed || index->plays == plays ? plays : 0;
    index->is_timed = true;
}

/* Of a file with timing. Its only picture is a still if it is one of several files, or asks for nothing. */
static bool is_animation(const Scan *scan, size_t first, int plays) {
    if (image_index_count(scan->index) - first > 1) {
        return true;
    }
    return scan->files->count == 1 &&
           (plays != 1 || image_index_shot(scan->index, first)->start != INSTANT_DELAY);
}

static bool scan_pictures(Scan *scan, size_t file, ImageReader *reader) {
    size_t first = image_index_count(scan->index);
    if (!check_size(scan, file, reader) || !add_pictures(scan, file, reader)) {
        return false;
    }
    ImageFormat format = reader_format(reader);
    int plays = image_reader_plays(reader);
    if (!reader_picture_fills(reader) && is_animation(scan, first, plays)) {
        mark_animation(scan->index, first, plays);
    }
    scan->format = file == 0 ? format : scan->format;
    scan->formats_differ |= format != scan->format;
    return true;
}

static bool scan_file(Scan *scan, size_t number) {
    Diagnostics *diagnostics = scan->request->diagnostics;
    ReelFile file;
    if (!reel_file_open(scan->files, number, &file, diagnostics)) {
        return false;
    }
    ReelContent content = reel_file_content(&file, diagnostics);
    if (content == CONTENT_TEXT) {
        reel_report_mixture(scan->files->paths[0], file.path, content, diagnostics);
    }
    ImageReader *reader =
        content == CONTENT_IMAGE ? image_reader_from_file(file.path, file.descriptor, diagnostics) : NULL;
    bool scanned = reader && scan_pictures(scan, number, reader);
    image_reader_free(reader);
    reel_file_close(&file);
    return scanned;
}

/* A compensated sum, since a plain one drifts past the tolerance of times in a long animation. */
static void add_up_delays(ImageIndex *index, double fps) {
    double time = 0, excess = 0;
    for (size_t i = 0; i < image_index_count(index); i++) {
        Shot *shot = image_index_shot(index, i);
        double step = (shot->is_composited ? shot->start : 1 / fps) - excess;
        double next = index->is_timed ? time + step : (double)(i + 1) / fps;
        shot->start = time;
        excess = next - time - step;
        time = next;
    }
    index->duration = time;
}

static const char *describe_kind(const Scan *scan) {
    static const char *const stills[] = {"PNG", "GIF", "Netpbm"};
    static const char *const runs[] = {"PNG stream", "GIF", "Netpbm stream"};
    static const char *const sequences[] = {"PNG frames", "GIF frames", "Netpbm frames"};
    if (scan->files->count > 1) {
        return scan->formats_differ ? "image frames" : sequences[scan->format];
    }
    if (scan->format == IMAGE_FORMAT_PNG && scan->index->is_timed) {
        return "APNG";
    }
    return (image_index_count(scan->index) > 1 ? runs : stills)[scan->format];
}

bool image_index_build(ImageIndex *index, const ReelRequest *request, const ReelFiles *files) {
    *index = (ImageIndex){.opaque = true};
    Scan scan = {.index = index, .request = request, .files = files};
    for (size_t i = 0; i < files->count; i++) {
        if (!scan_file(&scan, i)) {
            return false;
        }
    }
    add_up_delays(index, request->fps);
    index->kind = describe_kind(&scan);
    return true;
}
