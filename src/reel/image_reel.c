/* A picture that stands alone is decoded in `show`, on any thread. A frame of an animation is composited in
 * `take`, and its snapshot carries a copy. */
#include "reel/image_reel.h"

#include "reel/file.h"
#include "reel/image_reel_index.h"
#include "reel/image_reel_reader.h"
#include "reel/picture_diff.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct ImageSnapshot {
    Snapshot base;
    size_t frame;
    Pixmap pixels; /* these two only for a composited frame */
    Rect changed;  /* since the frame before */
    struct ImageSnapshot *next_spare;
} ImageSnapshot;

typedef struct {
    ReelFile file;
    ImageReader *reader; /* NULL when closed */
} OpenImage;

typedef struct {
    FrameSource base;
    const ReelFiles *files;
    Diagnostics *diagnostics;
    ImageIndex index;
    OpenImage animation;   /* the one being composited */
    ImageFrame composited; /* its latest picture */
    size_t next_frame;     /* the one that it would give next */
    pthread_mutex_t spares_lock;
    ImageSnapshot *spares; /* finished snapshots, kept for their pixels */
} ImageReel;

typedef struct {
    ImageReel *reel;
    ImageSnapshot *snapshot; /* of the last picture, or NULL */
    const Pixmap *last;
    Pixmap canvases[2]; /* decoded into by turns */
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
    image->reader = image_reader_from_file(image->file.path, image->file.descriptor, reel->diagnostics);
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

static bool composite_up_to(ImageReel *reel, size_t frame) {
    const Shot *shot = image_index_shot(&reel->index, frame);
    size_t first = frame - shot->number;
    OpenImage *animation = &reel->animation;
    if (!animation->reader || reel->next_frame <= first || reel->next_frame > frame + 1) {
        image_close(animation);
        reel->next_frame = first;
        if (!image_open(reel, shot->file, animation)) {
            return false;
        }
    }
    for (; reel->next_frame <= frame; reel->next_frame++) {
        if (!expect_picture(reel, animation, image_reader_next(animation->reader, &reel->composited))) {
            image_close(animation);
            return false;
        }
    }
    return true;
}

static ImageSnapshot *snapshot_create(ImageReel *reel) {
    pthread_mutex_lock(&reel->spares_lock);
    ImageSnapshot *snapshot = reel->spares;
    reel->spares = snapshot ? snapshot->next_spare : NULL;
    pthread_mutex_unlock(&reel->spares_lock);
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
        pthread_mutex_lock(&reel->spares_lock);
        ((ImageSnapshot *)snapshot)->next_spare = reel->spares;
        reel->spares = (ImageSnapshot *)snapshot;
        pthread_mutex_unlock(&reel->spares_lock);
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
    if (image_index_shot(&reel->index, snapshot->frame)->is_composited) {
        if (!composite_up_to(reel, snapshot->frame) || !ensure_canvas(reel, &snapshot->pixels)) {
            image_reel_discard(base, &snapshot->base);
            return NULL;
        }
        pixmap_copy(&snapshot->pixels, reel->composited.pixels, pixmap_rect(&snapshot->pixels));
        snapshot->changed = reel->composited.changed;
    }
    snapshot->base.weight =
        sizeof *snapshot + (size_t)snapshot->pixels.width * (size_t)snapshot->pixels.height * sizeof(Pixel);
    return &snapshot->base;
}

static double image_reel_time_of(const FrameSource *base, int64_t index) {
    const ImageIndex *shots = &((const ImageReel *)base)->index;
    return index < base->count ? image_index_shot(shots, (size_t)index)->start : shots->duration;
}

static Viewer *image_viewer_create(FrameSource *base, unsigned wants) {
    (void)wants;
    ImageViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) {
        report_no_memory(((ImageReel *)base)->diagnostics);
        return NULL;
    }
    viewer->reel = (ImageReel *)base;
    return (Viewer *)viewer;
}

static const Pixmap *decode_alone(ImageViewer *viewer, const Shot *shot) {
    const ImageReel *reel = viewer->reel;
    Pixmap *canvas = &viewer->canvases[viewer->last == &viewer->canvases[0]];
    OpenImage image;
    if (!ensure_canvas(reel, canvas) || !image_open(reel, shot->file, &image)) {
        return NULL;
    }
    if (shot->number > 0) {
        reader_seek(image.reader, shot->number, shot->position);
    }
    bool decoded = expect_picture(reel, &image, reader_next_into(image.reader, canvas, shot->fills));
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

static bool image_viewer_show(Viewer *base, Snapshot *shown, Picture *picture) {
    ImageViewer *viewer = (ImageViewer *)base;
    ImageSnapshot *snapshot = (ImageSnapshot *)shown;
    FrameSource *source = &viewer->reel->base;
    if (viewer->snapshot && viewer->snapshot->frame == snapshot->frame) {
        image_reel_discard(source, shown);
        *picture = (Picture){.pixels = viewer->last};
        return true;
    }
    const Shot *shot = image_index_shot(&viewer->reel->index, snapshot->frame);
    const Pixmap *pixels = shot->is_composited ? &snapshot->pixels : decode_alone(viewer, shot);
    if (!pixels) {
        image_reel_discard(source, shown);
        return false;
    }
    *picture = (Picture){.pixels = pixels, .damage = damage_since_last(viewer, snapshot, pixels)};
    image_reel_discard(source, (Snapshot *)viewer->snapshot);
    viewer->snapshot = snapshot;
    viewer->last = pixels;
    return true;
}

static void image_viewer_free(Viewer *base) {
    ImageViewer *viewer = (ImageViewer *)base;
    if (viewer) {
        image_reel_discard(&viewer->reel->base, (Snapshot *)viewer->snapshot);
        pixmap_free(&viewer->canvases[0]);
        pixmap_free(&viewer->canvases[1]);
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
    image_close(&reel->animation);
    buffer_free(&reel->index.shots);
    pthread_mutex_destroy(&reel->spares_lock);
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
    if (!source || pthread_mutex_init(&source->spares_lock, NULL) != 0) {
        free(source);
        return report_no_memory(request->diagnostics);
    }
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
    *reel = (Reel){&source->base, index->kind, index->is_timed};
    return true;
}
