/* Keeps a source's frames in a scratch file, to be played in either direction.
 *
 * Each frame is a record of its bytes minus those of the frame before, deflated. Adding a record steps
 * forwards and subtracting it steps back, so the only whole frames are the two to start from:
 * the first, and one more record that holds the last. */
#include "base/files.h"
#include "frames/copies.h"
#include "frames/filters.h"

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
    size_t closing_length; /* of the record that follows the last frame's in its packet */
} SpoolWriter;

typedef struct {
    Plane last;
    Buffer differences;
    struct libdeflate_compressor *compressor;
} WriterLane;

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

static bool closing_record_append(SpoolWriter *writer, WriterLane *lane, const Plane *plane, Buffer *packet) {
    size_t start = packet->length;
    Damage whole = plane_whole(plane);
    memset(lane->last.bytes, 0, plane_size(plane));
    bool ok = record_append(lane, plane, &whole, packet);
    writer->closing_length = packet->length - start;
    return ok || report_no_memory(writer->pump->diagnostics);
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
    if (packet && frame->index + 1 == writer->source->count) {
        return closing_record_append(writer, lane, &plane, packet);
    }
    plane_copy(&lane->last, &plane, &damage);
    return true;
}

static bool writer_write(Consumer *consumer, int64_t index, Str packet) {
    SpoolWriter *writer = (SpoolWriter *)consumer;
    writer->offsets[index + 1] = writer->offsets[index] + packet.length;
    if (index + 1 == writer->source->count) {
        writer->offsets[index + 2] = writer->offsets[index + 1];
        writer->offsets[index + 1] -= writer->closing_length;
    }
    int error = descriptor_write(writer->descriptor, packet.data, packet.length, (Cancel){0});
    return !error || report_scratch_failure(writer->pump->diagnostics, NULL, error);
}

/* ---- Reading ---- */

typedef struct {
    CopySource copies;
    PumpSettings pump;
    int descriptor; /* -1 until every frame is stored */
    Plane plane;
    int64_t frame; /* the one in `plane`; -1 for the zeros before the first */
    Buffer record, differences;
    struct libdeflate_decompressor *decompressor;
    uint64_t offsets[]; /* of each record, and of the end */
} FrameSpool;

static bool spool_fill(FrameSpool *spool) {
    FrameSource *inner = spool->copies.wrapper.inner;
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
        return report_scratch_failure(spool->pump.diagnostics, NULL, error);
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

static bool spool_read(const FrameSpool *spool, int64_t frame, void *out, size_t size) {
    size_t count;
    int error = descriptor_read_at(spool->descriptor, spool->offsets[frame], out, size, &count);
    return (!error && count == size) ||
           report_scratch_failure(spool->pump.diagnostics, NULL, error ? error : EIO);
}

static void bytes_add(uint8_t *restrict out, const uint8_t *restrict differences, size_t count, int sign) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (uint8_t)(sign > 0 ? out[i] + differences[i] : out[i] - differences[i]);
    }
}

/* Adds a record to `plane`, or with a `sign` of -1 subtracts it, and adds what that changed to `changed`. */
static bool spool_apply(FrameSpool *spool, int64_t frame, int sign, Damage *changed) {
    Diagnostics *diagnostics = spool->pump.diagnostics;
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
        return report_scratch_failure(diagnostics, NULL, EIO);
    }
    for (const Rect *area = damage.rects; area < damage.rects + damage.count; area++) {
        size_t span = plane_span(&spool->plane, *area);
        for (int y = area->top; y < area->bottom; y++, next += span) {
            bytes_add(plane_at(&spool->plane, area->left, y), next, span, sign);
        }
        damage_add(changed, *area);
    }
    return true;
}

static bool spool_step(FrameSpool *spool, int sign, Damage *changed) {
    if (!spool_apply(spool, sign > 0 ? spool->frame + 1 : spool->frame, sign, changed)) {
        return false;
    }
    spool->frame += sign;
    return true;
}

static bool spool_keeps_going(const FrameSpool *spool, int64_t done, int64_t total) {
    const PumpSettings *pump = &spool->pump;
    return !pump->progress || pump->progress(pump->progress_context, "reversing", done, total);
}

/* Starts again from zeros, at whichever end is nearer to `frame`. */
static bool spool_restart(FrameSpool *spool, int64_t frame, Damage *changed) {
    const FrameSource *source = &spool->copies.wrapper.base;
    plane_free(&spool->plane);
    spool->frame = -1;
    if (!plane_create(&spool->plane, source)) {
        return report_no_memory(spool->pump.diagnostics);
    }
    *changed = plane_whole(&spool->plane);
    if (frame + 1 > source->count - frame) {
        if (!spool_apply(spool, source->count, 1, changed)) {
            return false;
        }
        spool->frame = source->count - 1;
    }
    return true;
}

static bool spool_seek(FrameSpool *spool, int64_t frame, Damage *changed) {
    int64_t distance = llabs(frame - spool->frame), count = spool->copies.wrapper.base.count;
    if ((!spool->plane.bytes || frame + 1 < distance || count - frame < distance) &&
        !spool_restart(spool, frame, changed)) {
        return false;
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

static Snapshot *spool_take(FrameSource *base, int64_t index) {
    FrameSpool *spool = (FrameSpool *)base;
    if (spool->descriptor < 0 && !spool_fill(spool)) {
        return NULL;
    }
    Damage damage = {0};
    if (!spool_seek(spool, index, &damage)) {
        copy_source_forget(&spool->copies);
        return NULL;
    }
    return copy_source_snapshot(&spool->copies, &spool->plane, &damage);
}

static void spool_free(FrameSource *base) {
    FrameSpool *spool = (FrameSpool *)base;
    descriptor_close(spool->descriptor);
    plane_free(&spool->plane);
    buffer_free(&spool->record);
    buffer_free(&spool->differences);
    libdeflate_free_decompressor(spool->decompressor);
    copy_source_free(&spool->copies);
}

FrameSource *frame_filter_spool(FrameSource *inner, const PumpSettings *pump) {
    FrameSpool *spool = calloc(1, sizeof *spool + ((size_t)inner->count + 2) * sizeof(uint64_t));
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
    copy_source_init(&spool->copies, inner, pump->diagnostics);
    FrameWrapper *wrapper = &spool->copies.wrapper;
    wrapper->type.take = spool_take;
    wrapper->type.free = spool_free;
    return &wrapper->base;
}
