/* APNG: a survey chooses the layout, lanes compress what each frame changes, and each image is held back
 * until the next change tells how long it stays. */
#include "codec/encoder.h"

#include "codec/png/apng_changes.h"
#include "codec/png/apng_file.h"
#include "codec/png/apng_survey.h"

#include <stdlib.h>

#define LONGEST_SECONDS 1000000000 /* each 65535 take a frame, so a mistyped time could fill the disk */
#define OVERLAY_PERCENT 90         /* of the plain image's size, under which an overlay is used */

/* A packet is this, then the zlib stream. That of a frame that changes nothing is empty. */
typedef struct {
    Rect area;
    Pixel corner; /* of the whole picture, at the top left */
    uint32_t blends;
} PacketHead;

typedef struct {
    Encoder encoder;
    EncoderSetup setup;
    ApngPlan plan;
    PngLayout layout;
    ApngFile file;
    ApngClock clock;
    Buffer held;               /* a packet */
    atomic_bool input_changed; /* reported once, however many lanes notice */
} ApngEncoder;

typedef struct {
    Pixmap before;
    PngRows *rows;
    Buffer overlay, overlay_data;
} ApngLane;

static void lane_free(Consumer *consumer, void *state) {
    (void)consumer;
    ApngLane *lane = state;
    pixmap_free(&lane->before);
    png_rows_free(lane->rows);
    buffer_free(&lane->overlay);
    buffer_free(&lane->overlay_data);
    free(lane);
}

static void *lane_create(Consumer *consumer) {
    const EncoderSetup *setup = &((ApngEncoder *)consumer)->setup;
    const FrameSource *source = setup->source;
    ApngLane *lane = calloc(1, sizeof *lane);
    if (lane) {
        lane->rows = png_rows_create(setup->options->quality.effort);
        if (lane->rows &&
            (source->count == 1 || pixmap_create(&lane->before, source->width, source->height))) {
            return lane;
        }
        lane_free(consumer, lane);
    }
    report_no_memory(setup->pump->diagnostics);
    return NULL;
}

/* Replaces the packet's image by one that leaves unchanged pixels clear, if that is exact and clearly
 * smaller. False without memory. */
static bool overlay_try(ApngLane *lane, const Pixmap *pixels, PacketHead head, PngLayout layout,
                        Buffer *packet) {
    Pixmap overlay = {head.area.right - head.area.left, head.area.bottom - head.area.top, NULL};
    overlay.pixels =
        buffer_reserve(&lane->overlay, (size_t)overlay.width * (size_t)overlay.height * sizeof(Pixel));
    if (!overlay.pixels) {
        return false;
    }
    if (!changes_overlay(&lane->before, pixels, head.area, &overlay)) {
        return true;
    }
    Buffer *data = &lane->overlay_data;
    buffer_clear(data);
    if (png_rows_compress(lane->rows, &overlay, pixmap_rect(&overlay), layout, data) != PNG_DONE) {
        return false;
    }
    if (data->length * 100 < (packet->length - sizeof head) * OVERLAY_PERCENT) {
        head.blends = true;
        buffer_clear(packet);
        buffer_append(packet, &head, sizeof head);
        buffer_append(packet, data->data, data->length);
    }
    return true;
}

static PngOutcome packet_make(const ApngEncoder *apng, ApngLane *lane, const LaneFrame *frame,
                              Buffer *packet) {
    const Pixmap *pixels = frame->picture->pixels;
    bool is_first = frame->index == 0;
    PacketHead head = {.area = is_first ? pixmap_rect(pixels) : changes_bounds(&lane->before, frame->picture),
                       .corner = pixels->pixels[0]};
    if (rect_is_empty(head.area)) {
        return PNG_DONE;
    }
    bool needs_opaque = !apng->layout.palette && !apng->layout.has_alpha;
    if (needs_opaque && !apng->setup.source->opaque && !png_area_is_opaque(pixels, head.area)) {
        return PNG_STRANGE_COLOR;
    }
    buffer_append(packet, &head, sizeof head);
    PngOutcome outcome = png_rows_compress(lane->rows, pixels, head.area, apng->layout, packet);
    /* Only with an alpha channel: Pillow ignores tRNS when it blends, and would paint the clear pixels. */
    if (outcome != PNG_DONE || is_first || !apng->layout.has_alpha) {
        return outcome;
    }
    return overlay_try(lane, pixels, head, apng->layout, packet) ? PNG_DONE : PNG_NO_MEMORY;
}

static bool frame_encode(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    ApngEncoder *apng = (ApngEncoder *)consumer;
    ApngLane *lane = state;
    PngOutcome outcome = packet ? packet_make(apng, lane, frame, packet) : PNG_DONE;
    if (outcome == PNG_STRANGE_COLOR) { /* the survey saw other frames */
        return !atomic_exchange(&apng->input_changed, true) && apng_report_changed_input(&apng->setup);
    }
    if (outcome == PNG_NO_MEMORY) {
        return report_no_memory(apng->setup.pump->diagnostics);
    }
    if (frame->index + 1 < apng->setup.source->count) {
        changes_apply(&lane->before, frame->picture);
    }
    return true;
}

/* The rest of a time too long for one delay goes to frames that draw one pixel as it already is. */
static bool fillers_write(ApngEncoder *apng, Pixel corner, double end) {
    Pixmap dot = {1, 1, &corner};
    PngRows *rows = png_rows_create(apng->setup.options->quality.effort);
    Buffer data = {0};
    bool ok = (rows && png_rows_compress(rows, &dot, pixmap_rect(&dot), apng->layout, &data) == PNG_DONE) ||
              report_no_memory(apng->setup.pump->diagnostics);
    ApngImage image = {.area = pixmap_rect(&dot), .data = buffer_str(&data)};
    for (bool goes_on = true; ok && goes_on;) {
        ApngDelay delay;
        goes_on = apng_clock_next(&apng->clock, end, &delay);
        ok = apng_file_add(&apng->file, &image, delay);
    }
    png_rows_free(rows);
    buffer_free(&data);
    return ok;
}

static bool held_write(ApngEncoder *apng, double end) {
    PacketHead head;
    memcpy(&head, apng->held.data, sizeof head);
    ApngImage image = {
        head.area, head.blends, {apng->held.data + sizeof head, apng->held.length - sizeof head}};
    ApngDelay delay;
    bool goes_on = apng_clock_next(&apng->clock, end, &delay);
    return apng_file_add(&apng->file, &image, delay) && (!goes_on || fillers_write(apng, head.corner, end));
}

static bool frame_write(Consumer *consumer, int64_t index, Str packet) {
    ApngEncoder *apng = (ApngEncoder *)consumer;
    const FrameSource *source = apng->setup.source;
    if (packet.length == 0) {
        return true;
    }
    if (index > 0 && !held_write(apng, source->type->time_of(source, index))) {
        return false;
    }
    buffer_clear(&apng->held);
    buffer_append(&apng->held, packet.data, packet.length);
    return !apng->held.failed || report_no_memory(apng->setup.pump->diagnostics);
}

static bool finish(Encoder *encoder) {
    ApngEncoder *apng = (ApngEncoder *)encoder;
    return held_write(apng, apng_end_time(&apng->setup)) && apng_file_end(&apng->file);
}

static void encoder_free(Encoder *encoder) {
    ApngEncoder *apng = (ApngEncoder *)encoder;
    apng_file_close(&apng->file);
    buffer_free(&apng->held);
    free(apng);
}

static bool prepare(ApngEncoder *apng) {
    const EncoderSetup *setup = &apng->setup;
    const ApngPlan *plan = &apng->plan;
    if (!(apng_end_time(setup) <= LONGEST_SECONDS)) {
        report_file(setup->pump->diagnostics, SEVERITY_ERROR, setup->path,
                    "an APNG may last at most %d seconds", LONGEST_SECONDS);
        return false;
    }
    if (!apng_survey(setup, &apng->plan)) {
        return false;
    }
    apng->layout = plan->has_palette ? (PngLayout){.palette = &plan->palette}
                                     : (PngLayout){.has_alpha = plan->has_alpha};
    apng->layout.unpacked = true; /* ffmpeg 5.1 garbles regions of packed indices */
    return apng_file_begin(&apng->file, setup, &apng->layout, plan->frame_count);
}

Encoder *apng_encoder_create(const EncoderSetup *setup) {
    ApngEncoder *apng = calloc(1, sizeof *apng);
    if (!apng) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    apng->setup = *setup;
    apng->encoder = (Encoder){.consumer = {.wants = WANT_PIXELS,
                                           .needs_previous = true,
                                           .lane_create = lane_create,
                                           .encode = frame_encode,
                                           .lane_free = lane_free,
                                           .write = frame_write},
                              .finish = finish,
                              .free = encoder_free};
    if (!prepare(apng)) {
        encoder_free(&apng->encoder);
        return NULL;
    }
    return &apng->encoder;
}
