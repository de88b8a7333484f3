/* Writing an APNG. A first pass chooses the layout. Then each thread compresses what its frames change,
 * and each image is held back until the next change tells how long it stays. */
#include "base/number.h"
#include "codec/changed_area.h"
#include "codec/png/delay.h"
#include "codec/png/encoder.h"
#include "codec/png/png.h"
#include "codec/png/rows.h"
#include "frames/source.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Delays, which are fractions of two 16-bit numbers */

#define DELAY_PART_MOST UINT16_MAX
#define SPLIT_ERROR 1e-6 /* seconds; a long delay that misses by more is worth a second frame */

/* Zeroed, it stands at the start. */
typedef struct {
    double time; /* that delays have been given for */
    double owed; /* what those fell short of it by */
} ApngClock;

static double delay_seconds(PngDelay delay) {
    return (double)delay.numerator / delay.denominator;
}

static double delay_error(PngDelay delay, double seconds) {
    return fabs(delay_seconds(delay) - seconds);
}

static PngDelay delay_nearest(double seconds) {
    return png_delay_nearest(fmax(seconds, BROWSER_LEAST_DELAY), DELAY_PART_MOST);
}

/* The next delay of a picture that is shown until `end`. Returns true if it needs another after that. */
static bool apng_clock_next(ApngClock *clock, double end, PngDelay *delay) {
    double seconds = end - clock->time;
    *delay = delay_nearest(seconds);
    if (seconds >= 2 && delay_error(*delay, seconds) > SPLIT_ERROR) {
        /* Whole seconds, leaving at least half of one, since browsers stretch very short delays. */
        *delay = (PngDelay){(uint32_t)fmin(floor(seconds - 0.5), DELAY_PART_MOST), 1};
        clock->time += delay->numerator;
        return true;
    }
    /* An exact delay stays so; the inexact ones make up for each other. */
    if (!number_equal(delay_seconds(*delay), seconds)) {
        *delay = delay_nearest(seconds + clock->owed);
        clock->owed += seconds - delay_seconds(*delay);
    }
    clock->time = end;
    return false;
}

/* Images that hold only the changed pixels */

#define LEAST_CLEARED_PART 8 /* one pixel in this many */

/* Fills `overlay`, which is the size of `area`, with the changed pixels and clears the others. False if
 * blending it over `before` would not give the picture, or if it clears too little to be worth a try. */
static bool changes_overlay(const Pixmap *before, const Pixmap *after, Rect area, Pixmap *overlay) {
    int64_t cleared = 0;
    for (int y = 0; y < overlay->height; y++) {
        const Pixel *old = pixmap_row(before, area.top + y) + area.left;
        const Pixel *now = pixmap_row(after, area.top + y) + area.left;
        Pixel *out = pixmap_row(overlay, y);
        for (int x = 0; x < overlay->width; x++) {
            bool stays = pixels_match(old[x], now[x]);
            if (!stays && pixel_alpha(now[x]) < 255) {
                return false;
            }
            out[x] = stays ? 0 : now[x];
            cleared += stays && pixel_alpha(now[x]) > 0;
        }
    }
    return cleared * LEAST_CLEARED_PART >= (int64_t)overlay->width * overlay->height;
}

/* The chunks, in order */

typedef struct {
    Rect area;
    bool blends; /* over the canvas, instead of replacing it */
    Str data;    /* a zlib stream */
} ApngImage;

/* Zeroed, it can be closed. */
typedef struct {
    const EncoderSetup *setup;
    PngWriter writer;
    Buffer chunks, body;
    uint64_t control_offset; /* of acTL */
    uint32_t declared, frame_count, sequence;
} ApngFile;

enum {
    DISPOSE_NONE = 0,
    BLEND_SOURCE = 0,
    BLEND_OVER = 1
};

static void body_number(ApngFile *file, uint32_t value, int bytes) {
    while (bytes-- > 0) {
        buffer_append_byte(&file->body, (int)(value >> (8 * bytes) & 255));
    }
}

/* Frames `body` into `chunks`, and empties it. */
static bool chunk_make(ApngFile *file, const char *name) {
    bool ok = !file->body.failed && png_writer_chunk(&file->writer, name, buffer_str(&file->body));
    buffer_clear(&file->body);
    return ok || report_no_memory(file->setup->pump->diagnostics);
}

static bool chunks_send(ApngFile *file) {
    bool ok = sink_write(file->setup->sink, file->chunks.data, file->chunks.length);
    buffer_clear(&file->chunks);
    return ok;
}

static bool animation_control_make(ApngFile *file, uint32_t frame_count) {
    body_number(file, frame_count, 4);
    body_number(file, (uint32_t)file->setup->source->plays, 4);
    return chunk_make(file, "acTL");
}

static bool frame_control_make(ApngFile *file, const ApngImage *image, PngDelay delay) {
    Rect area = image->area;
    body_number(file, file->sequence++, 4);
    body_number(file, (uint32_t)(area.right - area.left), 4);
    body_number(file, (uint32_t)(area.bottom - area.top), 4);
    body_number(file, (uint32_t)area.left, 4);
    body_number(file, (uint32_t)area.top, 4);
    body_number(file, delay.numerator, 2);
    body_number(file, delay.denominator, 2);
    body_number(file, DISPOSE_NONE, 1);
    body_number(file, image->blends ? BLEND_OVER : BLEND_SOURCE, 1);
    return chunk_make(file, "fcTL");
}

/* The apng_file functions report why they fail. `declared` is the number of frames, or any guess if the sink
 * is a file. */
static bool apng_file_begin(ApngFile *file, const EncoderSetup *setup, const PngLayout *layout,
                            uint32_t declared) {
    *file = (ApngFile){.setup = setup, .declared = declared};
    if (!png_writer_open(&file->writer, &file->chunks) ||
        !png_writer_header(&file->writer, setup->source->width, setup->source->height, layout)) {
        return report_no_memory(setup->pump->diagnostics);
    }
    file->control_offset = file->chunks.length;
    return animation_control_make(file, declared) && chunks_send(file);
}

/* The first image covers the canvas. */
static bool apng_file_add(ApngFile *file, const ApngImage *image, PngDelay delay) {
    bool is_first = file->frame_count++ == 0;
    if (!frame_control_make(file, image, delay)) {
        return false;
    }
    if (!is_first) {
        body_number(file, file->sequence++, 4);
    }
    buffer_append(&file->body, image->data.data, image->data.length);
    return chunk_make(file, is_first ? "IDAT" : "fdAT") && chunks_send(file);
}

/* For when a frame contradicts what the header declared. Returns false. */
static bool apng_report_changed_input(const EncoderSetup *setup) {
    report_file(setup->pump->diagnostics, SEVERITY_ERROR, setup->path,
                "the input changed while it was being read");
    return false;
}

static bool apng_file_end(ApngFile *file) {
    Sink *sink = file->setup->sink;
    if (file->frame_count != file->declared && !sink_is_file(sink)) {
        return apng_report_changed_input(file->setup);
    }
    if (!chunk_make(file, "IEND") || !chunks_send(file)) {
        return false;
    }
    return file->frame_count == file->declared ||
           (animation_control_make(file, file->frame_count) &&
            sink_patch(sink, file->control_offset, file->chunks.data, file->chunks.length));
}

static void apng_file_close(ApngFile *file) {
    png_writer_close(&file->writer);
    buffer_free(&file->chunks);
    buffer_free(&file->body);
}

/* The first pass, which finds what an APNG must declare before its first frame */

typedef struct {
    bool has_palette, has_alpha;
    PngPalette palette; /* sorted, with see-through colours first */
    /* After merging and splitting. Only a sink that cannot be patched gets the true number, since counting
     * takes every frame, and the colours are often settled by the first. */
    uint32_t frame_count;
} ApngPlan;

/* When the last frame ends. */
static double apng_end_time(const EncoderSetup *setup) {
    return setup->source->type->time_of(setup->source, setup->source->count) + setup->options->hold;
}

typedef struct {
    Consumer consumer;
    const EncoderSetup *setup;
    ApngPlan *plan;
    ApngClock clock;
    bool counts_frames;
} PlanPass;

/* A packet is this, then the colours that are new to the lane. */
typedef struct {
    bool differs, overflows, has_alpha;
} FrameFacts;

typedef struct {
    Pixmap before; /* only for counting frames */
    PngPalette palette;
    FrameFacts facts;
} PassLane;

static void *pass_lane_create(Consumer *consumer) {
    const PlanPass *pass = (PlanPass *)consumer;
    const FrameSource *source = pass->setup->source;
    PassLane *lane = calloc(1, sizeof *lane);
    if (!lane || (pass->counts_frames && !pixmap_create(&lane->before, source->width, source->height))) {
        free(lane);
        report_no_memory(pass->setup->pump->diagnostics);
        return NULL;
    }
    return lane;
}

static void pass_lane_free(Consumer *consumer, void *lane) {
    (void)consumer;
    pixmap_free(&((PassLane *)lane)->before);
    free(lane);
}

static bool frame_examine(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    const PlanPass *pass = (PlanPass *)consumer;
    PassLane *lane = state;
    const Picture *picture = frame->picture;
    FrameFacts *facts = &lane->facts;
    if (pass->counts_frames) {
        facts->differs = packet && !rect_is_empty(changes_bounds(&lane->before, picture));
        changes_apply(&lane->before, picture);
    }
    if (!packet) {
        return true;
    }
    int known = lane->palette.count;
    for (int i = 0; i < picture->damage.count; i++) {
        Rect rect = picture->damage.rects[i];
        facts->overflows = facts->overflows || !png_palette_add(&lane->palette, picture->pixels, rect);
        facts->has_alpha =
            facts->has_alpha || (!pass->setup->source->opaque && !png_area_is_opaque(picture->pixels, rect));
    }
    buffer_append(packet, facts, sizeof *facts);
    buffer_append(packet, lane->palette.colors + known,
                  (size_t)(lane->palette.count - known) * sizeof(Pixel));
    return true;
}

static bool palette_add_list(PngPalette *palette, Pixmap list) {
    return png_palette_add(palette, &list, pixmap_rect(&list));
}

static void picture_count(PlanPass *pass, double end) {
    PngDelay delay;
    do {
        pass->plan->frame_count++;
    } while (apng_clock_next(&pass->clock, end, &delay));
}

static bool facts_merge(Consumer *consumer, int64_t index, Str packet) {
    PlanPass *pass = (PlanPass *)consumer;
    const FrameSource *source = pass->setup->source;
    ApngPlan *plan = pass->plan;
    FrameFacts facts;
    Pixel colors[COUNT_OF(plan->palette.colors)];
    size_t color_bytes = packet.length - sizeof facts;
    memcpy(&facts, packet.data, sizeof facts);
    memcpy(colors, packet.data + sizeof facts, color_bytes);
    plan->has_alpha = plan->has_alpha || facts.has_alpha;
    plan->has_palette =
        plan->has_palette && !facts.overflows &&
        palette_add_list(&plan->palette, (Pixmap){(int)(color_bytes / sizeof(Pixel)), 1, colors});
    if (facts.differs && index > 0) {
        picture_count(pass, source->type->time_of(source, index));
    }
    consumer->satisfied = !pass->counts_frames && !plan->has_palette && (plan->has_alpha || source->opaque);
    return true;
}

static int pixel_compare(const void *left, const void *right) {
    Pixel a = *(const Pixel *)left, b = *(const Pixel *)right;
    return (a > b) - (a < b);
}

/* The order in which colours are met depends on the threads. */
static void palette_sort(PngPalette *palette) {
    PngPalette met = *palette;
    qsort(met.colors, (size_t)met.count, sizeof(Pixel), pixel_compare);
    *palette = (PngPalette){0};
    palette_add_list(palette, (Pixmap){met.count, 1, met.colors});
}

/* Reports why it fails. */
static bool apng_plan_make(const EncoderSetup *setup, ApngPlan *plan) {
    *plan = (ApngPlan){.has_palette = true};
    bool counts_frames = !sink_is_file(setup->sink);
    PlanPass pass = {.consumer = {.wants = WANT_PIXELS,
                                  .needs_previous = counts_frames,
                                  .lane_create = pass_lane_create,
                                  .encode = frame_examine,
                                  .lane_free = pass_lane_free,
                                  .write = facts_merge},
                     .setup = setup,
                     .plan = plan,
                     .counts_frames = counts_frames};
    Consumer *consumer = &pass.consumer;
    PumpPass frames = {.stage = "colours", .consumers = &consumer, .consumer_count = 1};
    if (!pump_run(setup->source, &frames, setup->pump)) {
        return false;
    }
    picture_count(&pass, apng_end_time(setup));
    palette_sort(&plan->palette);
    return true;
}

/* The encoder */

#define LONGEST_SECONDS 1000000000 /* each 65535 s takes a frame, so a mistyped time could fill the disk */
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
        return PNG_MISSING_COLOR;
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
    if (outcome == PNG_MISSING_COLOR) { /* the first pass saw other frames */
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
        PngDelay delay;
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
    PngDelay delay;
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
    if (!apng_plan_make(setup, &apng->plan)) {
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
