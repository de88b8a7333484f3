/* Image files as a frame source. A picture that stands alone is decoded in `show`, on any thread. A frame of
 * an animation is composited in `take`, and its snapshot carries a copy; but a viewer that is alone
 * composites for itself. */
#include "reel/image_reel.h"

#include "base/limits.h"
#include "codec/format.h"
#include "platform/thread.h"
#include "reel/file.h"
#include "reel/reel.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double start;      /* seconds */
    uint64_t position; /* for image_reader_seek */
    uint32_t file;
    unsigned number : 29;       /* within its file */
    unsigned has_delay : 1;     /* without one, it lasts for a frame at the request's rate */
    unsigned is_composited : 1; /* it is a frame of an animation, so those before it must be decoded first */
    unsigned stands_alone : 1;  /* as in ImageFrame */
} IndexEntry;

/* Where each picture lies and when it shows, found without decoding any. */
typedef struct {
    Buffer entries;
    int width, height, plays;
    double duration;
    bool is_timed, opaque;
    ImageTolerance tolerance;
    const Format *format; /* as in Reel */
    char kind[48];        /* as in Reel */
} ImageIndex;

static size_t image_index_count(const ImageIndex *index) {
    return index->entries.length / sizeof(IndexEntry);
}

static IndexEntry *image_index_entry(const ImageIndex *index, size_t frame) {
    return (IndexEntry *)index->entries.data + frame;
}

#define INSTANT_DELAY 0.1 /* what browsers make of a delay of 0 */

typedef struct {
    ImageIndex *index;
    const ReelRequest *request;
    const ReelFiles *files;
    const ImageDecoder *decoder; /* of the first file */
    bool formats_differ;
    bool has_animation;
} Scan;

static bool check_size(const Scan *scan, size_t file, const ImageReader *reader) {
    ImageIndex *index = scan->index;
    int width = image_reader_width(reader), height = image_reader_height(reader);
    if (file == 0) {
        index->width = width;
        index->height = height;
    } else if (width != index->width || height != index->height) {
        diagnostic_hint(
            report_file(scan->request->diagnostics, SEVERITY_ERROR, scan->files->paths[file],
                        "this image is %dx%d, but the first, `%s`, is %dx%d", width, height,
                        scan->files->paths[0], index->width, index->height),
            "a reel's frames have one size; for a slide show, give each picture an `image` in a scene");
        return false;
    }
    return true;
}

static bool add_entry(const Scan *scan, IndexEntry entry) {
    ImageIndex *index = scan->index;
    if (image_index_count(index) == LIMIT_FRAMES) {
        report_file(scan->request->diagnostics, SEVERITY_ERROR, scan->files->paths[entry.file],
                    "with this file the reel is over the limit of %d frames", LIMIT_FRAMES);
        return false;
    }
    buffer_append(&index->entries, &entry, sizeof entry);
    return index->entries.failed ? report_no_memory(scan->request->diagnostics)
                                 : reel_keeps_going(scan->request, image_index_count(index));
}

/* Until add_up_delays, each `start` holds the entry's delay. */
static bool add_pictures(const Scan *scan, size_t file, ImageReader *reader) {
    for (unsigned number = 0;; number++) {
        ImageFrame frame;
        ImageStatus status = image_reader_skip(reader, &frame);
        if (status != IMAGE_FRAME) {
            return status == IMAGE_END;
        }
        IndexEntry entry = {
            .position = frame.position, .file = (uint32_t)file, .number = number & 0x1fffffffU};
        /* A rate that the user chose overrides what stills remember, but never a film's own timing. */
        double delay = frame.delay > 0 || scan->request->has_fps ? frame.delay : frame.still_delay;
        entry.start = delay > 0 ? delay : INSTANT_DELAY;
        entry.has_delay = frame.stands_alone && delay > 0;
        scan->index->is_timed |= entry.has_delay;
        entry.stands_alone = frame.stands_alone;
        scan->index->opaque &= frame.opaque;
        if (!add_entry(scan, entry)) {
            return false;
        }
    }
}

/* Animations that disagree on how often to play go on forever. */
static void mark_animation(Scan *scan, size_t first, int plays) {
    ImageIndex *index = scan->index;
    for (size_t i = first; i < image_index_count(index); i++) {
        image_index_entry(index, i)->is_composited = true;
        image_index_entry(index, i)->has_delay = true;
    }
    index->plays = !scan->has_animation || index->plays == plays ? plays : 0;
    index->is_timed = scan->has_animation = true;
}

/* Of a file with timing. Its only picture is a still if it is one of several files, or asks for nothing. */
static bool is_animation(const Scan *scan, size_t first, int plays) {
    if (image_index_count(scan->index) - first > 1) {
        return true;
    }
    return scan->files->count == 1 &&
           (plays != 1 || image_index_entry(scan->index, first)->start != INSTANT_DELAY);
}

static bool scan_pictures(Scan *scan, size_t file, ImageReader *reader) {
    size_t first = image_index_count(scan->index);
    if (!check_size(scan, file, reader) || !add_pictures(scan, file, reader)) {
        return false;
    }
    int plays = image_reader_plays(reader);
    if (!image_index_entry(scan->index, first)->stands_alone && is_animation(scan, first, plays)) {
        mark_animation(scan, first, plays);
    }
    scan->decoder = file == 0 ? reader->decoder : scan->decoder;
    scan->formats_differ |= reader->decoder != scan->decoder;
    return true;
}

static bool scan_file(Scan *scan, size_t number) {
    Diagnostics *diagnostics = scan->request->diagnostics;
    ReelFile file;
    if (!reel_file_open(scan->files, number, &file, diagnostics)) {
        return false;
    }
    ReelContent content = reel_file_content(&file, diagnostics);
    if (content == CONTENT_TEXT || content == CONTENT_DRAWING) {
        reel_report_mixture(scan->files->paths[0], file.path, content, diagnostics);
    }
    ImageReader *reader =
        content == CONTENT_IMAGE ? reel_file_reader(&file, scan->index->tolerance, diagnostics) : NULL;
    bool scanned = reader && scan_pictures(scan, number, reader);
    image_reader_free(reader);
    reel_file_close(&file);
    return scanned;
}

/* A compensated sum, since a plain one drifts past the tolerance of times in a long animation. */
static void add_up_delays(ImageIndex *index, double fps) {
    double time = 0, excess = 0;
    for (size_t i = 0; i < image_index_count(index); i++) {
        IndexEntry *entry = image_index_entry(index, i);
        double step = (entry->has_delay ? entry->start : 1 / fps) - excess;
        double next = index->is_timed ? time + step : (double)(i + 1) / fps;
        entry->start = time;
        excess = next - time - step;
        time = next;
    }
    index->duration = time;
}

static void describe_kind(const Scan *scan) {
    ImageIndex *index = scan->index;
    bool is_one_file = scan->files->count == 1;
    const Format *format = format_of_decoder(scan->decoder, is_one_file && scan->has_animation);
    index->format = is_one_file ? format : NULL;
    bool is_stream = !scan->has_animation && !format->is_video && image_index_count(index) > 1;
    snprintf(index->kind, sizeof index->kind, "%s%s", scan->formats_differ ? "image" : format->title,
             !is_one_file ? " frames"
             : is_stream  ? " stream"
                          : "");
}

/* One damaged file among many would leave a gap, so only a file that is given alone may be damaged. */
static ImageTolerance tolerance_for(const ReelRequest *request, const ReelFiles *files) {
    bool is_alone =
        files->count == 1 && (files->spool >= 0 || strcmp(files->paths[0], request->paths[0]) == 0);
    return is_alone ? IMAGE_ALLOW_DAMAGE : IMAGE_ALLOW_ODDITIES;
}

/* Reports a failure. Either way the caller frees `entries`. */
static bool image_index_build(ImageIndex *index, const ReelRequest *request, const ReelFiles *files) {
    *index = (ImageIndex){.opaque = true, .tolerance = tolerance_for(request, files)};
    Scan scan = {.index = index, .request = request, .files = files};
    for (size_t i = 0; i < files->count; i++) {
        if (!scan_file(&scan, i)) {
            return false;
        }
    }
    add_up_delays(index, request->fps);
    describe_kind(&scan);
    return true;
}

#define LEAST_BAND_ROWS 16
#define BLOCK 16 /* pixels compared at once */

static bool runs_match(const Pixel *a, const Pixel *b, int start, int end) {
    return memcmp(a + start, b + start, (size_t)(end - start) * sizeof *a) == 0;
}

/* These two need the runs to differ somewhere from `start` to `end`. */
static int difference_start(const Pixel *a, const Pixel *b, int start, int end) {
    while (end - start > BLOCK && runs_match(a, b, start, start + BLOCK)) {
        start += BLOCK;
    }
    while (a[start] == b[start]) {
        start++;
    }
    return start;
}

static int difference_end(const Pixel *a, const Pixel *b, int start, int end) {
    while (end - start > BLOCK && runs_match(a, b, end - BLOCK, end)) {
        end -= BLOCK;
    }
    while (a[end - 1] == b[end - 1]) {
        end--;
    }
    return end;
}

static Rect band_diff(const Pixmap *before, const Pixmap *after, Rect band) {
    Rect changed = {0};
    for (int y = band.top; y < band.bottom; y++) {
        const Pixel *a = pixmap_row(before, y), *b = pixmap_row(after, y);
        if (!runs_match(a, b, band.left, band.right)) {
            changed = rect_union(changed, (Rect){difference_start(a, b, band.left, band.right), y,
                                                 difference_end(a, b, band.left, band.right), y + 1});
        }
    }
    return changed;
}

/* Where two pictures of one size differ within `area`, as at most one rectangle for each band of rows. */
static Damage picture_diff(const Pixmap *before, const Pixmap *after, Rect area) {
    Damage damage = {0};
    int rows = (area.bottom - area.top + DAMAGE_RECTS - 1) / DAMAGE_RECTS;
    rows = rows > LEAST_BAND_ROWS ? rows : LEAST_BAND_ROWS;
    for (int top = area.top; !rect_is_empty(area) && top < area.bottom; top += rows) {
        Rect band = rect_intersect(area, (Rect){area.left, top, area.right, top + rows});
        damage_add(&damage, band_diff(before, after, band));
    }
    return damage;
}

typedef struct ImageSnapshot {
    Snapshot base;
    size_t frame;
    bool has_copy; /* of a composited frame, in the next two */
    Pixmap pixels;
    Rect changed; /* since the frame before */
    struct ImageSnapshot *next_spare;
} ImageSnapshot;

typedef struct {
    ReelFile file;
    ImageReader *reader; /* NULL when closed */
} OpenImage;

/* A place in the animation that is being composited. */
typedef struct {
    OpenImage animation;
    ImageFrame composited; /* its latest picture */
    size_t next_frame;     /* the one that it would give next */
    ColorConverter converter;
} Playhead;

typedef struct {
    FrameSource base;
    const ReelFiles *files;
    Diagnostics *diagnostics;
    ImageIndex index;
    Playhead playhead;
    atomic_int lone_viewers;
    Mutex spares_lock;
    ImageSnapshot *spares; /* finished snapshots, kept for their pixels */
} ImageReel;

typedef struct {
    ImageReel *reel;
    unsigned wants;
    Playhead playhead;       /* for snapshots without a copy */
    ImageSnapshot *snapshot; /* of the last picture, or NULL */
    const Pixmap *last;
    Pixmap canvases[2]; /* decoded into by turns */
    ColorConverter converter;
} ImageViewer;

static bool report_changed(const ImageReel *reel, const OpenImage *image) {
    report_file(reel->diagnostics, SEVERITY_ERROR, image->file.path,
                "the file changed while it was being read");
    return false;
}

static void image_close(OpenImage *image) {
    if (image->reader) {
        image_reader_free(image->reader);
        reel_file_close(&image->file);
        image->reader = NULL;
    }
}

static bool image_open(const ImageReel *reel, size_t file, OpenImage *image) {
    if (!reel_file_open(reel->files, file, &image->file, reel->diagnostics)) {
        return false;
    }
    image->reader = reel_file_reader(&image->file, reel->index.tolerance, reel->diagnostics);
    if (!image->reader) {
        reel_file_close(&image->file);
        return false;
    }
    if (image_reader_width(image->reader) != reel->base.width ||
        image_reader_height(image->reader) != reel->base.height) {
        image_close(image);
        return report_changed(reel, image);
    }
    return true;
}

/* The index has seen a picture there. */
static bool expect_picture(const ImageReel *reel, const OpenImage *image, ImageStatus status) {
    return status == IMAGE_END ? report_changed(reel, image) : status == IMAGE_FRAME;
}

/* Adds to `changed` where the picture may differ from the playhead's last one. */
static bool composite_up_to(const ImageReel *reel, Playhead *playhead, size_t frame, Rect *changed) {
    const IndexEntry *entry = image_index_entry(&reel->index, frame);
    size_t first = frame - entry->number;
    OpenImage *animation = &playhead->animation;
    if (!animation->reader || playhead->next_frame <= first || playhead->next_frame > frame + 1) {
        image_close(animation);
        playhead->next_frame = first;
        if (!image_open(reel, entry->file, animation)) {
            return false;
        }
        image_reader_use_converter(animation->reader, &playhead->converter);
        *changed = (Rect){0, 0, reel->base.width, reel->base.height};
    }
    for (; playhead->next_frame <= frame; playhead->next_frame++) {
        if (!expect_picture(reel, animation, image_reader_next(animation->reader, &playhead->composited))) {
            image_close(animation);
            return false;
        }
        *changed = rect_union(*changed, playhead->composited.changed);
    }
    return true;
}

static void playhead_free(Playhead *playhead) {
    image_close(&playhead->animation);
    color_converter_free(&playhead->converter);
}

static ImageSnapshot *snapshot_create(ImageReel *reel) {
    mutex_lock(&reel->spares_lock);
    ImageSnapshot *snapshot = reel->spares;
    reel->spares = snapshot ? snapshot->next_spare : NULL;
    mutex_unlock(&reel->spares_lock);
    snapshot = snapshot ? snapshot : calloc(1, sizeof *snapshot);
    if (!snapshot) {
        report_no_memory(reel->diagnostics);
        return NULL;
    }
    atomic_store(&snapshot->base.extra_owners, 0);
    return snapshot;
}

static void image_reel_discard(FrameSource *base, Snapshot *snapshot) {
    ImageReel *reel = (ImageReel *)base;
    if (snapshot && snapshot_release(snapshot)) {
        mutex_lock(&reel->spares_lock);
        ((ImageSnapshot *)snapshot)->next_spare = reel->spares;
        reel->spares = (ImageSnapshot *)snapshot;
        mutex_unlock(&reel->spares_lock);
    }
}

static bool ensure_canvas(const ImageReel *reel, Pixmap *canvas) {
    return canvas->pixels || pixmap_create(canvas, reel->base.width, reel->base.height) ||
           report_no_memory(reel->diagnostics);
}

static Snapshot *image_reel_take(FrameSource *base, int64_t index) {
    ImageReel *reel = (ImageReel *)base;
    ImageSnapshot *snapshot = snapshot_create(reel);
    if (!snapshot) {
        return NULL;
    }
    snapshot->frame = (size_t)index;
    snapshot->has_copy =
        image_index_entry(&reel->index, snapshot->frame)->is_composited && reel->lone_viewers == 0;
    if (snapshot->has_copy) {
        if (!composite_up_to(reel, &reel->playhead, snapshot->frame, &(Rect){0}) ||
            !ensure_canvas(reel, &snapshot->pixels)) {
            image_reel_discard(base, &snapshot->base);
            return NULL;
        }
        pixmap_copy(&snapshot->pixels, reel->playhead.composited.pixels, pixmap_rect(&snapshot->pixels));
        snapshot->changed = reel->playhead.composited.changed;
    }
    snapshot->base.weight =
        sizeof *snapshot + (size_t)snapshot->pixels.width * (size_t)snapshot->pixels.height * sizeof(Pixel);
    return &snapshot->base;
}

static double image_reel_time_of(const FrameSource *base, int64_t index) {
    const ImageIndex *pictures = &((const ImageReel *)base)->index;
    return index < base->count ? image_index_entry(pictures, (size_t)index)->start : pictures->duration;
}

static Viewer *image_viewer_create(FrameSource *base, unsigned wants) {
    ImageViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) {
        report_no_memory(((ImageReel *)base)->diagnostics);
        return NULL;
    }
    viewer->reel = (ImageReel *)base;
    viewer->wants = wants;
    viewer->reel->lone_viewers += (wants & WANT_ALONE) != 0;
    return (Viewer *)viewer;
}

static const Pixmap *decode_alone(ImageViewer *viewer, const IndexEntry *entry) {
    const ImageReel *reel = viewer->reel;
    Pixmap *canvas = &viewer->canvases[viewer->last == &viewer->canvases[0]];
    OpenImage image;
    if (!ensure_canvas(reel, canvas) || !image_open(reel, entry->file, &image)) {
        return NULL;
    }
    image_reader_use_converter(image.reader, &viewer->converter);
    if (entry->number > 0) {
        image_reader_seek(image.reader, entry->number, entry->position);
    }
    bool decoded =
        expect_picture(reel, &image, image_reader_next_into(image.reader, canvas, entry->stands_alone));
    image_close(&image);
    return decoded ? canvas : NULL;
}

static Damage damage_since_last(const ImageViewer *viewer, const ImageSnapshot *snapshot,
                                const Pixmap *pixels) {
    if (!viewer->snapshot) {
        return (Damage){1, {pixmap_rect(pixels)}};
    }
    bool follows = pixels == &snapshot->pixels && snapshot->frame == viewer->snapshot->frame + 1;
    return picture_diff(viewer->last, pixels, follows ? snapshot->changed : pixmap_rect(pixels));
}

static bool needs_compositing(const ImageReel *reel, const ImageSnapshot *snapshot) {
    return !snapshot->has_copy && image_index_entry(&reel->index, snapshot->frame)->is_composited;
}

/* The first canvas follows the playhead, only to tell which of the pixels that it paints are new. */
static bool show_from_playhead(ImageViewer *viewer, size_t frame, Picture *picture) {
    const ImageReel *reel = viewer->reel;
    bool follows = viewer->snapshot && needs_compositing(reel, viewer->snapshot);
    Rect changed = follows ? (Rect){0} : (Rect){0, 0, reel->base.width, reel->base.height};
    if (!composite_up_to(reel, &viewer->playhead, frame, &changed)) {
        return false;
    }
    *picture = (Picture){.pixels = viewer->playhead.composited.pixels};
    damage_add(&picture->damage, changed);
    if (viewer->wants & WANT_ROUGH_DAMAGE) {
        return true;
    }
    if (!ensure_canvas(reel, viewer->canvases)) {
        return false;
    }
    if (follows) {
        picture->damage = picture_diff(viewer->canvases, picture->pixels, changed);
    }
    for (int i = 0; i < picture->damage.count; i++) {
        pixmap_copy(viewer->canvases, picture->pixels, picture->damage.rects[i]);
    }
    return true;
}

static bool show_new_frame(ImageViewer *viewer, const ImageSnapshot *snapshot, Picture *picture) {
    if (needs_compositing(viewer->reel, snapshot)) {
        return show_from_playhead(viewer, snapshot->frame, picture);
    }
    const IndexEntry *entry = image_index_entry(&viewer->reel->index, snapshot->frame);
    const Pixmap *pixels = snapshot->has_copy ? &snapshot->pixels : decode_alone(viewer, entry);
    if (pixels) {
        *picture = (Picture){.pixels = pixels, .damage = damage_since_last(viewer, snapshot, pixels)};
    }
    return pixels != NULL;
}

static bool image_viewer_show(Viewer *base, Snapshot *shown, Picture *picture) {
    ImageViewer *viewer = (ImageViewer *)base;
    ImageSnapshot *snapshot = (ImageSnapshot *)shown;
    FrameSource *source = &viewer->reel->base;
    if (viewer->snapshot && viewer->snapshot->frame == snapshot->frame) {
        image_reel_discard(source, shown);
        *picture = (Picture){.pixels = viewer->last};
        return true;
    }
    bool is_shown = show_new_frame(viewer, snapshot, picture);
    image_reel_discard(source, (Snapshot *)viewer->snapshot);
    viewer->snapshot = is_shown ? snapshot : NULL;
    viewer->last = is_shown ? picture->pixels : NULL;
    if (!is_shown) {
        image_reel_discard(source, shown);
    }
    return is_shown;
}

static void image_viewer_free(Viewer *base) {
    ImageViewer *viewer = (ImageViewer *)base;
    if (viewer) {
        image_reel_discard(&viewer->reel->base, (Snapshot *)viewer->snapshot);
        viewer->reel->lone_viewers -= (viewer->wants & WANT_ALONE) != 0;
        playhead_free(&viewer->playhead);
        pixmap_free(&viewer->canvases[0]);
        pixmap_free(&viewer->canvases[1]);
        color_converter_free(&viewer->converter);
        free(viewer);
    }
}

static void image_reel_free(FrameSource *base) {
    ImageReel *reel = (ImageReel *)base;
    while (reel->spares) {
        ImageSnapshot *spare = reel->spares;
        reel->spares = spare->next_spare;
        pixmap_free(&spare->pixels);
        free(spare);
    }
    playhead_free(&reel->playhead);
    buffer_free(&reel->index.entries);
    mutex_destroy(&reel->spares_lock);
    free(reel);
}

static const FrameSourceType image_reel_type = {
    .take = image_reel_take,
    .time_of = image_reel_time_of,
    .viewer_create = image_viewer_create,
    .show = image_viewer_show,
    .viewer_free = image_viewer_free,
    .discard = image_reel_discard,
    .free = image_reel_free,
};

bool image_reel_open(const ReelRequest *request, const ReelFiles *files, Reel *reel) {
    ImageReel *source = calloc(1, sizeof *source);
    if (!source) {
        return report_no_memory(request->diagnostics);
    }
    mutex_init(&source->spares_lock);
    source->files = files;
    source->diagnostics = request->diagnostics;
    ImageIndex *index = &source->index;
    if (!image_index_build(index, request, files)) {
        image_reel_free(&source->base);
        return false;
    }
    source->base = (FrameSource){
        .type = &image_reel_type,
        .width = index->width,
        .height = index->height,
        .count = (int64_t)image_index_count(index),
        .whole_count = (int64_t)image_index_count(index),
        .plays = index->plays,
        .opaque = index->opaque,
    };
    *reel = (Reel){
        .source = &source->base, .kind = index->kind, .format = index->format, .is_timed = index->is_timed};
    return true;
}
