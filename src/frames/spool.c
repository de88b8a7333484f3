/* Keeps a source's frames in a scratch file, to be played in either direction.
 *
 * Each frame is a record of its bytes minus those of the frame before, deflated. Adding a record steps
 * forwards and subtracting it steps back, so no whole frames are needed to start from. */
#include "frames/changes.h"
#include "frames/filters.h"
#include "frames/wrapper.h"
#include "platform/file.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>

#define DEFLATE_LEVEL 1

/* A record is this, then its rectangles, then the deflated differences within them, row by row. */
typedef struct {
    Pixel foreground, background;
    int rect_count;
} RecordHead;

/* ---- Writing ---- */

typedef struct {
    Consumer base;
    const FrameSource *source;
    const PumpSettings *pump;
    int descriptor;
    uint64_t *offsets;
} SpoolWriter;

typedef struct {
    Plane last;
    Buffer differences;
    struct libdeflate_compressor *compressor;
} WriterLane;

static bool report_scratch_failure(Diagnostics *diagnostics, int error) {
    diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, NULL,
                                "cannot keep the frames in `%s` to play them backwards: %s", scratch_folder(),
                                error_text(error).text),
                    "`TMPDIR` names the folder for scratch files");
    return false;
}

static void writer_lane_free(Consumer *consumer, void *opaque) {
    (void)consumer;
    WriterLane *lane = opaque;
    if (lane) {
        plane_free(&lane->last);
        buffer_free(&lane->differences);
        libdeflate_free_compressor(lane->compressor);
        free(lane);
    }
}

static void *writer_lane_create(Consumer *consumer) {
    SpoolWriter *writer = (SpoolWriter *)consumer;
    WriterLane *lane = calloc(1, sizeof *lane);
    if (lane) {
        lane->compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    }
    if (!lane || !lane->compressor || !plane_create(&lane->last, writer->source)) {
        writer_lane_free(consumer, lane);
        report_no_memory(writer->pump->diagnostics);
        return NULL;
    }
    return lane;
}

static bool rows_match(const Plane *a, const Plane *b, Rect area, int y) {
    return memcmp(plane_at(a, area.left, y), plane_at(b, area.left, y), plane_span(a, area)) == 0;
}

/* Leaves out the unchanged rows at the top and the bottom of each rectangle. */
static Damage damage_trimmed(const Damage *damage, const Plane *before, const Plane *after) {
    Damage trimmed = {0};
    for (int i = 0; i < damage->count; i++) {
        Rect area = damage->rects[i];
        while (area.top < area.bottom && rows_match(before, after, area, area.top)) {
            area.top++;
        }
        while (area.top < area.bottom && rows_match(before, after, area, area.bottom - 1)) {
            area.bottom--;
        }
        if (!rect_is_empty(area)) {
            trimmed.rects[trimmed.count++] = area;
        }
    }
    return trimmed;
}

static size_t damage_size(const Damage *damage, const Plane *plane) {
    size_t size = 0;
    for (const Rect *area = damage->rects; area < damage->rects + damage->count; area++) {
        size += plane_span(plane, *area) * (size_t)(area->bottom - area->top);
    }
    return size;
}

static void bytes_subtract(uint8_t *restrict out, const uint8_t *restrict a, const uint8_t *restrict b,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (uint8_t)(a[i] - b[i]);
    }
}

/* False without memory. */
static bool record_append(WriterLane *lane, const Plane *plane, const Damage *damage, Buffer *record) {
    RecordHead head = {plane->foreground, plane->background, damage->count};
    buffer_append(record, &head, sizeof head);
    if (damage->count == 0) {
        return true;
    }
    buffer_append(record, damage->rects, (size_t)damage->count * sizeof(Rect));
    size_t size = damage_size(damage, plane);
    size_t bound = libdeflate_deflate_compress_bound(lane->compressor, size);
    /* The worst case is reserved here rather than in the record, since many records wait at once. */
    uint8_t *differences = buffer_reserve(&lane->differences, size + bound), *next = differences;
    if (!differences) {
        return false;
    }
    for (const Rect *area = damage->rects; area < damage->rects + damage->count; area++) {
        size_t span = plane_span(plane, *area);
        for (int y = area->top; y < area->bottom; y++, next += span) {
            bytes_subtract(next, plane_at(plane, area->left, y), plane_at(&lane->last, area->left, y), span);
        }
    }
    buffer_append(record, next,
                  libdeflate_deflate_compress(lane->compressor, differences, size, next, bound));
    return true;
}

static bool writer_encode(Consumer *consumer, void *opaque, const LaneFrame *frame, Buffer *packet) {
    SpoolWriter *writer = (SpoolWriter *)consumer;
    WriterLane *lane = opaque;
    Damage damage;
    Plane plane = plane_of_picture(frame->picture, writer->source, &damage);
    damage = damage_trimmed(&damage, &lane->last, &plane);
    if (packet && !record_append(lane, &plane, &damage, packet)) {
        return report_no_memory(writer->pump->diagnostics);
    }
    plane_copy(&lane->last, &plane, &damage);
    return true;
}

static bool writer_write(Consumer *consumer, int64_t index, Str packet) {
    SpoolWriter *writer = (SpoolWriter *)consumer;
    writer->offsets[index + 1] = writer->offsets[index] + packet.length;
    int error = descriptor_write(writer->descriptor, packet.data, packet.length, (Cancel){0});
    return !error || report_scratch_failure(writer->pump->diagnostics, error);
}

/* ---- Reading ---- */

typedef struct {
    Snapshot base;
    Plane plane;
    /* It differs from frame `earlier_frame` only within `damage`. */
    int64_t frame, earlier_frame;
    Damage damage;
} SpoolSnapshot;

typedef struct {
    FrameWrapper wrapper;
    PumpSettings pump;
    int descriptor; /* -1 until every frame is stored */
    Plane plane;
    int64_t frame; /* the one in `plane`; -1 for the zeros before the first */
    Buffer record, differences;
    struct libdeflate_decompressor *decompressor;
    _Atomic(SpoolSnapshot *) spare; /* a finished snapshot, kept for its plane */
    uint64_t offsets[];             /* of each record, and of the end */
} Spool;

static bool spool_fill(Spool *spool) {
    FrameSource *inner = spool->wrapper.inner;
    SpoolWriter writer = {
        .base = {.wants = plane_wants(inner),
                 .needs_previous = true,
                 .lane_create = writer_lane_create,
                 .encode = writer_encode,
                 .lane_free = writer_lane_free,
                 .write = writer_write},
        .source = inner,
        .pump = &spool->pump,
        .offsets = spool->offsets,
    };
    int error = scratch_create(&writer.descriptor);
    if (error) {
        return report_scratch_failure(spool->pump.diagnostics, error);
    }
    Consumer *consumer = &writer.base;
    PumpPass pass = {.stage = "reversing", .consumers = &consumer, .consumer_count = 1};
    if (!pump_run(inner, &pass, &spool->pump)) {
        descriptor_close(writer.descriptor);
        return false;
    }
    spool->descriptor = writer.descriptor;
    return true;
}

static bool spool_read(const Spool *spool, int64_t frame, void *out, size_t size) {
    size_t count;
    int error = descriptor_read_at(spool->descriptor, spool->offsets[frame], out, size, &count);
    return (!error && count == size) || report_scratch_failure(spool->pump.diagnostics, error ? error : EIO);
}

static void bytes_add(uint8_t *restrict out, const uint8_t *restrict differences, size_t count, int sign) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (uint8_t)(sign > 0 ? out[i] + differences[i] : out[i] - differences[i]);
    }
}

/* Moves `plane` one frame in the direction of `sign`, and adds what that changed to `changed`. */
static bool spool_step(Spool *spool, int sign, Damage *changed) {
    Diagnostics *diagnostics = spool->pump.diagnostics;
    int64_t frame = sign > 0 ? spool->frame + 1 : spool->frame;
    size_t length = (size_t)(spool->offsets[frame + 1] - spool->offsets[frame]);
    buffer_clear(&spool->record);
    uint8_t *record = buffer_reserve(&spool->record, length);
    if (!record) {
        return report_no_memory(diagnostics);
    }
    if (!spool_read(spool, frame, record, length)) {
        return false;
    }
    RecordHead head;
    memcpy(&head, record, sizeof head);
    Damage damage = {.count = head.rect_count};
    size_t used = sizeof head + (size_t)damage.count * sizeof(Rect);
    memcpy(damage.rects, record + sizeof head, used - sizeof head);
    size_t size = damage_size(&damage, &spool->plane);
    buffer_clear(&spool->differences);
    uint8_t *next = buffer_reserve(&spool->differences, size + 1);
    if (!next) {
        return report_no_memory(diagnostics);
    }
    if (size > 0 && libdeflate_deflate_decompress(spool->decompressor, record + used, length - used, next,
                                                  size, NULL) != LIBDEFLATE_SUCCESS) {
        return report_scratch_failure(diagnostics, EIO);
    }
    for (const Rect *area = damage.rects; area < damage.rects + damage.count; area++) {
        size_t span = plane_span(&spool->plane, *area);
        for (int y = area->top; y < area->bottom; y++, next += span) {
            bytes_add(plane_at(&spool->plane, area->left, y), next, span, sign);
        }
        damage_add(changed, *area);
    }
    spool->frame += sign;
    return true;
}

static bool spool_keeps_going(const Spool *spool, int64_t done, int64_t total) {
    const PumpSettings *pump = &spool->pump;
    return !pump->progress || pump->progress(pump->progress_context, "reversing", done, total);
}

static bool spool_seek(Spool *spool, int64_t frame, Damage *changed) {
    if (frame + 1 < spool->frame - frame) {
        memset(spool->plane.bytes, 0, plane_size(&spool->plane));
        spool->frame = -1;
        damage_add(changed, (Rect){0, 0, spool->plane.width, spool->plane.height});
    }
    int64_t steps = llabs(frame - spool->frame);
    for (int64_t step = 0; step < steps; step++) {
        if ((step > 0 && !spool_keeps_going(spool, step, steps)) ||
            !spool_step(spool, spool->frame < frame ? 1 : -1, changed)) {
            return false;
        }
    }
    RecordHead head;
    if (!spool_read(spool, frame, &head, sizeof head)) {
        return false;
    }
    spool->plane.foreground = head.foreground;
    spool->plane.background = head.background;
    return true;
}

static void spool_snapshot_free(SpoolSnapshot *snapshot) {
    if (snapshot) {
        plane_free(&snapshot->plane);
        free(snapshot);
    }
}

static void spool_discard(FrameSource *base, Snapshot *snapshot) {
    if (snapshot && snapshot_release(snapshot)) {
        spool_snapshot_free(atomic_exchange(&((Spool *)base)->spare, (SpoolSnapshot *)snapshot));
    }
}

static SpoolSnapshot *spool_snapshot_create(Spool *spool) {
    SpoolSnapshot *snapshot = atomic_exchange(&spool->spare, NULL);
    if (!snapshot) {
        snapshot = calloc(1, sizeof *snapshot);
        if (!snapshot || !plane_create(&snapshot->plane, &spool->wrapper.base)) {
            free(snapshot);
            return NULL;
        }
    }
    atomic_store(&snapshot->base.extra_owners, 0);
    snapshot->base.weight = sizeof *snapshot + plane_size(&snapshot->plane);
    return snapshot;
}

static Snapshot *spool_take(FrameSource *base, int64_t index) {
    Spool *spool = (Spool *)base;
    if (spool->descriptor < 0 && !spool_fill(spool)) {
        return NULL;
    }
    bool has_plane = spool->plane.bytes || plane_create(&spool->plane, base);
    SpoolSnapshot *snapshot = has_plane ? spool_snapshot_create(spool) : NULL;
    if (!snapshot) {
        report_no_memory(spool->pump.diagnostics);
        return NULL;
    }
    snapshot->frame = index;
    snapshot->earlier_frame = spool->frame;
    snapshot->damage.count = 0;
    if (!spool_seek(spool, index, &snapshot->damage)) {
        spool_snapshot_free(snapshot);
        return NULL;
    }
    const Plane *plane = &spool->plane;
    plane_copy(&snapshot->plane, plane, &(Damage){1, {{0, 0, plane->width, plane->height}}});
    return &snapshot->base;
}

typedef struct {
    Spool *spool;
    SpoolSnapshot *shown; /* NULL before the first */
    Pixmap pixels;        /* these two borrow from it */
    CellGrid cells;
} SpoolViewer;

static Viewer *spool_viewer_create(FrameSource *base, unsigned wants) {
    (void)wants;
    SpoolViewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) {
        report_no_memory(((Spool *)base)->pump.diagnostics);
        return NULL;
    }
    viewer->spool = (Spool *)base;
    return (Viewer *)viewer;
}

static Damage damage_between(const SpoolSnapshot *shown, const SpoolSnapshot *next) {
    if (shown && shown->frame == next->frame) {
        return (Damage){0};
    }
    if (shown && shown->frame == next->earlier_frame) {
        return next->damage;
    }
    Damage all = {1, {{0, 0, next->plane.width, next->plane.height}}};
    return shown ? damage_trimmed(&all, &shown->plane, &next->plane) : all;
}

static bool spool_show(Viewer *base, Snapshot *taken, Picture *picture) {
    SpoolViewer *viewer = (SpoolViewer *)base;
    SpoolSnapshot *snapshot = (SpoolSnapshot *)taken;
    FrameSource *source = &viewer->spool->wrapper.base;
    const Plane *plane = &snapshot->plane;
    if (source->columns > 0) {
        viewer->cells = (CellGrid){.columns = plane->width,
                                   .rows = plane->height,
                                   .foreground = plane->foreground,
                                   .background = plane->background,
                                   .cells = (Cell *)plane->bytes};
        *picture = (Picture){.cells = &viewer->cells};
    } else {
        viewer->pixels = (Pixmap){plane->width, plane->height, (Pixel *)plane->bytes};
        *picture = (Picture){.pixels = &viewer->pixels, .damage = damage_between(viewer->shown, snapshot)};
    }
    spool_discard(source, (Snapshot *)viewer->shown);
    viewer->shown = snapshot;
    return true;
}

static void spool_viewer_free(Viewer *base) {
    SpoolViewer *viewer = (SpoolViewer *)base;
    spool_discard(&viewer->spool->wrapper.base, (Snapshot *)viewer->shown);
    free(viewer);
}

static void spool_free(FrameSource *base) {
    Spool *spool = (Spool *)base;
    descriptor_close(spool->descriptor);
    plane_free(&spool->plane);
    buffer_free(&spool->record);
    buffer_free(&spool->differences);
    libdeflate_free_decompressor(spool->decompressor);
    spool_snapshot_free(spool->spare);
    free(spool);
}

FrameSource *frame_filter_spool(FrameSource *inner, const PumpSettings *pump) {
    Spool *spool = calloc(1, sizeof *spool + ((size_t)inner->count + 1) * sizeof(uint64_t));
    if (spool) {
        spool->decompressor = libdeflate_alloc_decompressor();
    }
    if (!spool || !spool->decompressor) {
        free(spool);
        report_no_memory(pump->diagnostics);
        return NULL;
    }
    spool->pump = *pump;
    spool->descriptor = -1;
    spool->frame = -1;
    FrameWrapper *wrapper = &spool->wrapper;
    frame_wrapper_init(wrapper, inner);
    wrapper->type.take = spool_take;
    wrapper->type.viewer_create = spool_viewer_create;
    wrapper->type.show = spool_show;
    wrapper->type.viewer_free = spool_viewer_free;
    wrapper->type.discard = spool_discard;
    wrapper->type.free = spool_free;
    return &wrapper->base;
}
