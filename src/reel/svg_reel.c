/* Opening reads every file, so that its faults are reported in order. The first are kept; the rest are read
 * again in `show`, on any thread. */
#include "reel/svg_reel.h"

#include "base/limits.h"
#include "base/number.h"
#include "codec/svg/svg.h"
#include "platform/path.h"
#include "raster/painter.h"
#include "reel/file.h"

#include <limits.h>
#include <stdlib.h>

#define KEPT_BYTES ((size_t)16 << 20)
#define READ_STEP ((size_t)64 << 10)

typedef struct {
    FrameSource base;
    const ReelFiles *files;
    Files *links; /* where the pictures that the files link may be */
    bool owns_links;
    Diagnostics *diagnostics;
    Cancel cancel;
    double fps;
    Vec2 size;
    Matrix transform;
    Svg **kept; /* for each file, or NULL */
} SvgReel;

typedef struct {
    Snapshot base;
    size_t frame;
} SvgSnapshot;

/* One frame as a list, with the drawing that the list points into unless the reel keeps that. */
typedef struct {
    size_t frame;
    Svg *svg;
    DrawList *list;
} Drawn;

typedef struct {
    const SvgReel *reel;
    Painter *painter;
    Pixmap canvas;
    Matrix transform; /* of what the canvas shows */
    Drawn shown;      /* zeroed if that is unknown */
} SvgViewer;

static bool read_bytes(const ReelFile *file, Buffer *bytes, Diagnostics *diagnostics) {
    for (size_t got = 1; got > 0; bytes->length += got) {
        void *room = buffer_reserve(bytes, READ_STEP);
        if (!room) {
            return report_no_memory(diagnostics);
        }
        int error = descriptor_read_at(file->descriptor, bytes->length, room, READ_STEP, &got);
        if (error) {
            report_file(diagnostics, SEVERITY_ERROR, file->path, "cannot read the file: %s",
                        read_error_text(error).text);
            return false;
        }
        if (bytes->length + got > LIMIT_FILE_BYTES) {
            report_file(diagnostics, SEVERITY_ERROR, file->path, "an SVG may have at most %zu MiB",
                        LIMIT_FILE_BYTES >> 20);
            return false;
        }
    }
    return true;
}

static Svg *load_frame(const SvgReel *reel, size_t frame, Diagnostics *diagnostics) {
    ReelFile file;
    if (!reel_file_open(reel->files, frame, &file, diagnostics)) {
        return NULL;
    }
    ReelContent content = reel_file_content(&file, diagnostics);
    if (content == CONTENT_IMAGE || content == CONTENT_TEXT) {
        reel_report_drawing_mixture(reel->files->paths[0], file.path, diagnostics);
    }
    Buffer bytes = {0};
    Svg *svg = content == CONTENT_DRAWING && read_bytes(&file, &bytes, diagnostics)
                   ? svg_load(file.path, buffer_str(&bytes), reel->links, diagnostics, reel->cancel)
                   : NULL;
    buffer_free(&bytes);
    reel_file_close(&file);
    return svg;
}

/* Its warnings have been given already. */
static Svg *load_frame_again(const SvgReel *reel, size_t frame) {
    Diagnostics *unheard = diagnostics_create();
    if (!unheard) {
        report_no_memory(reel->diagnostics);
        return NULL;
    }
    Svg *svg = load_frame(reel, frame, unheard);
    diagnostics_free(unheard);
    return svg ? svg : load_frame(reel, frame, reel->diagnostics);
}

static void drawn_free(Drawn *drawn) {
    if (drawn->list) {
        draw_list_free(drawn->list);
    }
    svg_free(drawn->svg);
    *drawn = (Drawn){0};
}

/* So that a limit that painting passes is reported with the file's name. NULL without memory. */
static const Span *whole_file(const char *path, Arena *arena) {
    const Source *source = arena_copy(arena, &(Source){.name = path}, sizeof *source);
    return source ? arena_copy(arena, &(Span){.source = source}, sizeof(Span)) : NULL;
}

static bool draw_frame(const SvgReel *reel, size_t frame, Drawn *drawn) {
    *drawn = (Drawn){frame, reel->kept[frame] ? NULL : load_frame_again(reel, frame), NULL};
    const Svg *svg = drawn->svg ? drawn->svg : reel->kept[frame];
    if (!svg) {
        return false;
    }
    drawn->list = draw_list_create();
    SvgDrawing drawing = SVG_DRAWING(reel->transform);
    drawing.origin = drawn->list ? whole_file(reel->files->paths[frame], &drawn->list->arena) : NULL;
    if (!drawing.origin || !svg_draw(svg, &drawing, drawn->list)) {
        return report_no_memory(reel->diagnostics);
    }
    drawn->list->frame = (int64_t)frame;
    return true;
}

static Snapshot *svg_reel_take(FrameSource *base, int64_t index) {
    SvgSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        report_no_memory(((SvgReel *)base)->diagnostics);
        return NULL;
    }
    snapshot->base.weight = sizeof *snapshot;
    snapshot->frame = (size_t)index;
    return &snapshot->base;
}

static void svg_reel_discard(FrameSource *base, Snapshot *snapshot) {
    (void)base;
    if (snapshot_release(snapshot)) {
        free(snapshot);
    }
}

static double svg_reel_time_of(const FrameSource *base, int64_t index) {
    return (double)index / ((const SvgReel *)base)->fps;
}

static Viewer *svg_viewer_create(FrameSource *base, unsigned wants) {
    (void)wants;
    const SvgReel *reel = (const SvgReel *)base;
    SvgViewer *viewer = malloc(sizeof *viewer);
    Painter *painter = viewer ? painter_create(reel->diagnostics) : NULL;
    if (!painter) {
        free(viewer);
        report_no_memory(reel->diagnostics);
        return NULL;
    }
    painter_allow_cancel(painter, reel->cancel);
    *viewer = (SvgViewer){reel, .painter = painter};
    return (Viewer *)viewer;
}

static bool viewer_follow_view(SvgViewer *viewer) {
    const FrameSource *source = &viewer->reel->base;
    Pixmap *canvas = &viewer->canvas;
    if (canvas->pixels && canvas->width == source->width && canvas->height == source->height &&
        transform_equal(&viewer->transform, &viewer->reel->transform)) {
        return true;
    }
    drawn_free(&viewer->shown);
    pixmap_free(canvas);
    viewer->transform = viewer->reel->transform;
    return pixmap_create(canvas, source->width, source->height) ||
           report_no_memory(viewer->reel->diagnostics);
}

static bool svg_viewer_show(Viewer *base, Snapshot *snapshot, Picture *picture) {
    SvgViewer *viewer = (SvgViewer *)base;
    size_t frame = ((SvgSnapshot *)snapshot)->frame;
    svg_reel_discard(NULL, snapshot);
    *picture = (Picture){.pixels = &viewer->canvas};
    if (!viewer_follow_view(viewer)) {
        return false;
    }
    if (viewer->shown.list && viewer->shown.frame == frame) {
        return true;
    }
    Drawn drawn;
    bool is_shown =
        draw_frame(viewer->reel, frame, &drawn) &&
        painter_update(viewer->painter, &viewer->canvas, viewer->shown.list, drawn.list, &picture->damage);
    drawn_free(&viewer->shown);
    viewer->shown = drawn;
    if (!is_shown) {
        drawn_free(&viewer->shown);
    }
    return is_shown;
}

static void svg_viewer_free(Viewer *base) {
    SvgViewer *viewer = (SvgViewer *)base;
    if (viewer) {
        painter_free(viewer->painter);
        drawn_free(&viewer->shown);
        pixmap_free(&viewer->canvas);
        free(viewer);
    }
}

static void svg_reel_free(FrameSource *base) {
    SvgReel *reel = (SvgReel *)base;
    for (size_t i = 0; i < reel->files->count; i++) {
        svg_free(reel->kept[i]);
    }
    if (reel->owns_links) {
        files_free(reel->links);
    }
    free((void *)reel->kept);
    free(reel);
}

static const FrameSourceType svg_reel_type = {
    .take = svg_reel_take,
    .time_of = svg_reel_time_of,
    .viewer_create = svg_viewer_create,
    .show = svg_viewer_show,
    .viewer_free = svg_viewer_free,
    .discard = svg_reel_discard,
    .free = svg_reel_free,
};

/* Like a scene, an SVG that the user names may read below its own folder, the current one and the roots. */
static bool allow_links(SvgReel *reel, const ReelRequest *request) {
    reel->owns_links = !request->named_at;
    reel->links = reel->owns_links ? files_create() : request->files;
    if (!reel->owns_links || !reel->links) {
        return reel->links || report_no_memory(reel->diagnostics);
    }
    bool allowed = files_allow_root(reel->links, ".", reel->diagnostics);
    for (size_t i = 0; allowed && i < request->root_count; i++) {
        allowed = files_allow_root(reel->links, request->roots[i], reel->diagnostics);
    }
    Arena arena = {0};
    Str before = str_from("");
    for (size_t i = 0; allowed && reel->files->spool < 0 && i < reel->files->count; i++) {
        const char *path = reel->files->paths[i];
        Str folder = {path, path_folder_length(path)};
        if (!str_equal(folder, before)) {
            const char *root = path_beside(&arena, path, str_from("."));
            allowed = root ? files_allow_root(reel->links, root, reel->diagnostics)
                           : report_no_memory(reel->diagnostics);
        }
        before = folder;
    }
    arena_free(&arena);
    return allowed;
}

static bool record_links(const SvgReel *reel, Files *files) {
    for (size_t i = 0; reel->owns_links && i < files_count(reel->links); i++) {
        if (!files_record(files, files_path(reel->links, i))) {
            return report_no_memory(reel->diagnostics);
        }
    }
    return true;
}

static Vec2 whole_pixels(Vec2 size) {
    return (Vec2){fmax(1, number_ceil(size.x)), fmax(1, number_ceil(size.y))};
}

static bool check_size(SvgReel *reel, size_t frame, Vec2 own) {
    const char *const *paths = reel->files->paths;
    reel->size = frame == 0 ? own : reel->size;
    Vec2 size = whole_pixels(own), first = whole_pixels(reel->size);
    if (fmax(size.x, size.y) > INT_MAX) {
        report_file(reel->diagnostics, SEVERITY_ERROR, paths[frame], "this drawing is over %d pixels across",
                    INT_MAX);
        return false;
    }
    if (size.x != first.x || size.y != first.y) {
        report_file(reel->diagnostics, SEVERITY_ERROR, paths[frame],
                    "this drawing is %dx%d, but the first, `%s`, is %dx%d", (int)size.x, (int)size.y,
                    paths[0], (int)first.x, (int)first.y);
        return false;
    }
    return true;
}

static bool load_all(SvgReel *reel) {
    size_t bytes = 0;
    for (size_t i = 0; i < reel->files->count; i++) {
        Svg *svg = reel->kept[i] =
            cancel_requested(reel->cancel) ? NULL : load_frame(reel, i, reel->diagnostics);
        if (!svg || !check_size(reel, i, svg_size(svg))) {
            return false;
        }
        bytes += svg_memory(svg);
        if (i > 0 && bytes > KEPT_BYTES) {
            svg_free(svg);
            reel->kept[i] = NULL;
        }
    }
    return true;
}

bool svg_reel_open(const ReelRequest *request, const ReelFiles *files, Reel *reel) {
    SvgReel *source = malloc(sizeof *source);
    if (!source) {
        return report_no_memory(request->diagnostics);
    }
    *source = (SvgReel){.files = files,
                        .diagnostics = request->diagnostics,
                        .cancel = request->cancel,
                        .fps = request->fps,
                        .transform = {1, 0, 0, 1, 0, 0},
                        .kept = (Svg **)calloc(files->count, sizeof(Svg *))};
    if (!source->kept) {
        free(source);
        return report_no_memory(request->diagnostics);
    }
    bool allowed = allow_links(source, request);
    bool loaded = allowed && load_all(source);
    /* Even after a failure, since a missing picture may be watched for. */
    if (!allowed || !record_links(source, request->files) || !loaded) {
        svg_reel_free(&source->base);
        return false;
    }
    Vec2 size = whole_pixels(source->size);
    source->base = (FrameSource){.type = &svg_reel_type,
                                 .width = (int)size.x,
                                 .height = (int)size.y,
                                 .count = (int64_t)files->count,
                                 .whole_count = (int64_t)files->count};
    *reel = (Reel){.source = &source->base,
                   .kind = files->count > 1 ? "SVG frames" : "SVG",
                   .drawing_size = source->size};
    return true;
}

void svg_reel_set_view(FrameSource *source, const ReelView *view) {
    source->width = view->width;
    source->height = view->height;
    ((SvgReel *)source)->transform = view->transform;
}
