/* Writing a WebP. Each thread compresses what its frames change (image_coder.c), and each image is held back
 * until the next change tells how long it stays. */
#include "base/number.h"
#include "codec/changed_area.h"
#include "codec/webp/image_coder.h"
#include "codec/webp/webp.h"

#include <stdlib.h>

#define MOST_PLAYS 65535
#define MOST_MILLISECONDS 0xffffff
#define LEAST_LEFT_MILLISECONDS 500 /* of a delay that is split, since browsers stretch very short ones */
#define MOST_FILE_BYTES (UINT32_MAX - 9)
#define LONGEST_SECONDS                                                                                      \
    1000000000 /* each 4.6 hours takes a frame, so a mistyped time could fill the disk                       \
                */

/* The container */

enum {
    CHUNK_HEAD_BYTES = 8,
    RIFF_HEAD_BYTES = 12,
    FEATURES_BYTES = 10,
    ANIMATION_BYTES = 6,
    FRAME_HEAD_BYTES = 16,
    FILE_HEAD_BYTES = RIFF_HEAD_BYTES + 2 * CHUNK_HEAD_BYTES + FEATURES_BYTES + ANIMATION_BYTES,
    FEATURE_ANIMATION = 0x02,
    FEATURE_ALPHA = 0x10,
    FRAME_REPLACES = 0x02
};

/* Both return where the next field goes. */
static uint8_t *put_number(uint8_t *out, uint64_t value, int bytes) {
    for (int i = 0; i < bytes; i++) {
        *out++ = (uint8_t)(value >> (8 * i));
    }
    return out;
}

static uint8_t *put_name(uint8_t *out, const char name[4]) {
    memcpy(out, name, 4);
    return out + 4;
}

static void file_head_make(uint8_t head[FILE_HEAD_BYTES], const FrameSource *source, uint64_t file_bytes,
                           bool has_alpha) {
    uint8_t *out = put_number(put_name(head, "RIFF"), file_bytes - CHUNK_HEAD_BYTES, 4);
    out = put_number(put_name(put_name(out, "WEBP"), "VP8X"), FEATURES_BYTES, 4);
    out = put_number(out, FEATURE_ANIMATION | (has_alpha ? FEATURE_ALPHA : 0), 4);
    out = put_number(out, (uint64_t)source->width - 1, 3);
    out = put_number(out, (uint64_t)source->height - 1, 3);
    out = put_number(put_name(out, "ANIM"), ANIMATION_BYTES, 4);
    out = put_number(out, 0, 4); /* a clear background */
    put_number(out, (uint64_t)source->plays, 2);
}

/* What a frame takes from a still file: the chunks after its headers. */
static Str image_chunks(Str file) {
    bool has_features = memcmp(file.data + RIFF_HEAD_BYTES, "VP8X", 4) == 0;
    size_t skipped = RIFF_HEAD_BYTES + (has_features ? CHUNK_HEAD_BYTES + FEATURES_BYTES : 0);
    return (Str){file.data + skipped, file.length - skipped};
}

typedef struct {
    Encoder encoder;
    EncoderSetup setup;
    /* The file starts with its length, so what goes to a pipe waits in `spool`. */
    Sink *out, *spool;
    Buffer held;   /* a packet: a WebpImage, then a still file */
    int64_t clock; /* the milliseconds written */
    bool has_alpha;
} WebpEncoder;

static bool frame_put(WebpEncoder *webp, const WebpImage *image, Str file, int64_t milliseconds) {
    Str chunks = image_chunks(file);
    uint8_t head[CHUNK_HEAD_BYTES + FRAME_HEAD_BYTES];
    if (sink_size(webp->out) + sizeof head + chunks.length > MOST_FILE_BYTES) {
        diagnostic_hint(report_file(webp->setup.pump->diagnostics, SEVERITY_ERROR, webp->setup.path,
                                    "the file is past 4 GB, which is the most that a WebP can hold"),
                        "give `--quality`, make the picture smaller, or take fewer frames");
        return false;
    }
    Rect area = image->area;
    uint8_t *out = put_number(put_name(head, "ANMF"), FRAME_HEAD_BYTES + chunks.length, 4);
    out = put_number(out, (uint64_t)area.left / 2, 3);
    out = put_number(out, (uint64_t)area.top / 2, 3);
    out = put_number(out, (uint64_t)(area.right - area.left - 1), 3);
    out = put_number(out, (uint64_t)(area.bottom - area.top - 1), 3);
    out = put_number(out, (uint64_t)milliseconds, 3);
    put_number(out, image->blends ? 0 : FRAME_REPLACES, 1);
    webp->clock += milliseconds;
    webp->has_alpha = webp->has_alpha || image->has_alpha;
    return sink_write(webp->out, head, sizeof head) && sink_write(webp->out, chunks.data, chunks.length);
}

/* Delays */

static int64_t next_delay(const WebpEncoder *webp, int64_t end) {
    int64_t left = end - webp->clock;
    return left <= MOST_MILLISECONDS ? left : MOST_MILLISECONDS - LEAST_LEFT_MILLISECONDS;
}

/* The rest of a time too long for one delay goes to frames that blend one clear pixel. */
static bool fillers_write(WebpEncoder *webp, int64_t end) {
    WebpCoder coder = {0};
    WebpImage image;
    Buffer file = {0};
    bool ok = webp_code_whole(&coder, &(Pixmap){1, 1, &(Pixel){0}}, &image, &file) ||
              report_no_memory(webp->setup.pump->diagnostics);
    image.blends = true;
    while (ok && webp->clock < end) {
        ok = frame_put(webp, &image, buffer_str(&file), next_delay(webp, end));
    }
    webp_coder_release(&coder);
    buffer_free(&file);
    return ok;
}

static Str packet_file(Str packet) {
    return (Str){packet.data + sizeof(WebpImage), packet.length - sizeof(WebpImage)};
}

/* The running time is rounded, and not each delay, so that errors don't add up. */
static bool held_write(WebpEncoder *webp, double end_seconds) {
    int64_t least = (int64_t)number_round(BROWSER_LEAST_DELAY * 1000);
    int64_t end = (int64_t)number_round(end_seconds * 1000);
    end = end > webp->clock + least ? end : webp->clock + least;
    WebpImage image;
    memcpy(&image, webp->held.data, sizeof image);
    return frame_put(webp, &image, packet_file(buffer_str(&webp->held)), next_delay(webp, end)) &&
           (webp->clock == end || fillers_write(webp, end));
}

static double end_time(const EncoderSetup *setup) {
    return setup->source->type->time_of(setup->source, setup->source->count) + setup->options->hold;
}

static bool is_still(const EncoderSetup *setup) {
    return setup->source->count == 1 && setup->options->hold == 0;
}

/* The encoder */

typedef struct {
    WebpCoder coder;
    Pixmap before;
    const PumpSettings *pump;
    bool is_cancelled;
} WebpLane;

static bool lane_keep_going(void *context) {
    WebpLane *lane = context;
    const PumpSettings *pump = lane->pump;
    lane->is_cancelled =
        lane->is_cancelled || (pump->progress && !pump->progress(pump->progress_context, "frames", 0, 1));
    return !lane->is_cancelled;
}

static void *lane_create(Consumer *consumer) {
    const EncoderSetup *setup = &((WebpEncoder *)consumer)->setup;
    const FrameSource *source = setup->source;
    WebpLane *lane = calloc(1, sizeof *lane);
    if (!lane || (source->count > 1 && !pixmap_create(&lane->before, source->width, source->height))) {
        free(lane);
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    lane->coder.quality = setup->options->quality;
    lane->pump = setup->pump;
    /* A sheet can take long. The lane of a single frame is the calling thread, which may ask for progress. */
    if (source->count == 1) {
        lane->coder.cancel = (Cancel){lane_keep_going, lane};
    }
    return lane;
}

static void lane_free(Consumer *consumer, void *state) {
    (void)consumer;
    WebpLane *lane = state;
    webp_coder_release(&lane->coder);
    pixmap_free(&lane->before);
    free(lane);
}

static bool packet_make(WebpLane *lane, const LaneFrame *frame, Buffer *packet) {
    WebpImage image = {0};
    buffer_append(packet, &image, sizeof image);
    bool ok =
        !packet->failed &&
        (frame->index == 0 ? webp_code_whole(&lane->coder, frame->picture->pixels, &image, packet)
                           : webp_code_changes(&lane->coder, &lane->before, frame->picture, &image, packet));
    if (ok) {
        memcpy(packet->data, &image, sizeof image);
    }
    return ok;
}

static bool frame_encode(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    const EncoderSetup *setup = &((WebpEncoder *)consumer)->setup;
    WebpLane *lane = state;
    if (packet && !packet_make(lane, frame, packet)) {
        return !lane->is_cancelled && report_no_memory(setup->pump->diagnostics);
    }
    if (frame->index + 1 < setup->source->count) {
        changes_apply(&lane->before, frame->picture);
    }
    return true;
}

static bool frame_write(Consumer *consumer, int64_t index, Str packet) {
    WebpEncoder *webp = (WebpEncoder *)consumer;
    const FrameSource *source = webp->setup.source;
    Str file = packet_file(packet);
    if (is_still(&webp->setup)) {
        return sink_write(webp->setup.sink, file.data, file.length);
    }
    if (file.length == 0) {
        return true;
    }
    if (index > 0 && !held_write(webp, source->type->time_of(source, index))) {
        return false;
    }
    buffer_clear(&webp->held);
    buffer_append(&webp->held, packet.data, packet.length);
    return !webp->held.failed || report_no_memory(webp->setup.pump->diagnostics);
}

static bool animation_finish(Encoder *encoder) {
    WebpEncoder *webp = (WebpEncoder *)encoder;
    if (!held_write(webp, end_time(&webp->setup))) {
        return false;
    }
    uint8_t head[FILE_HEAD_BYTES];
    file_head_make(head, webp->setup.source, sink_size(webp->out), webp->has_alpha);
    return sink_patch(webp->out, 0, head, sizeof head) &&
           (!webp->spool || sink_write_scratch(webp->setup.sink, webp->spool));
}

static bool animation_begin(WebpEncoder *webp) {
    const EncoderSetup *setup = &webp->setup;
    Diagnostics *diagnostics = setup->pump->diagnostics;
    if (setup->source->plays > MOST_PLAYS) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, setup->path,
                                    "a WebP plays at most %d times, not %d", MOST_PLAYS,
                                    setup->source->plays),
                        "0 plays means forever");
        return false;
    }
    if (!(end_time(setup) <= LONGEST_SECONDS)) {
        report_file(diagnostics, SEVERITY_ERROR, setup->path, "a WebP may last at most %d seconds",
                    LONGEST_SECONDS);
        return false;
    }
    webp->encoder.finish = animation_finish;
    webp->out = setup->sink;
    if (!sink_can_patch(setup->sink)) {
        webp->out = webp->spool = setup->options->avoids_disk ? sink_open_memory(MOST_FILE_BYTES, diagnostics)
                                                              : sink_open_scratch((Cancel){0}, diagnostics);
    }
    return webp->out && sink_write(webp->out, (uint8_t[FILE_HEAD_BYTES]){0}, FILE_HEAD_BYTES);
}

static void encoder_free(Encoder *encoder) {
    WebpEncoder *webp = (WebpEncoder *)encoder;
    sink_free(webp->spool);
    buffer_free(&webp->held);
    free(webp);
}

Encoder *webp_encoder_create(const EncoderSetup *setup) {
    WebpEncoder *webp = calloc(1, sizeof *webp);
    if (!webp) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    webp->setup = *setup;
    webp->encoder = (Encoder){.consumer = {.wants = WANT_PIXELS,
                                           .needs_previous = true,
                                           .lane_create = lane_create,
                                           .encode = frame_encode,
                                           .lane_free = lane_free,
                                           .write = frame_write},
                              .free = encoder_free};
    if (!is_still(setup) && !animation_begin(webp)) {
        encoder_free(&webp->encoder);
        return NULL;
    }
    return &webp->encoder;
}

/* Numbered files */

typedef struct {
    WebpCoder coder;
    Buffer file; /* of the viewer's last picture, or empty */
} StillCoder;

static void *still_coder_create(const FrameSource *source, const EncodeOptions *options) {
    (void)source;
    StillCoder *still = calloc(1, sizeof *still);
    if (still) {
        still->coder.quality = options->quality;
    }
    return still;
}

static void still_coder_free(void *context) {
    StillCoder *still = context;
    webp_coder_release(&still->coder);
    buffer_free(&still->file);
    free(still);
}

static bool still_encode(void *context, const Picture *picture, Buffer *out) {
    StillCoder *still = context;
    if (picture->damage.count > 0) {
        buffer_clear(&still->file);
    }
    if (!out) {
        return true;
    }
    WebpImage image;
    if (still->file.length == 0 && !webp_code_whole(&still->coder, picture->pixels, &image, &still->file)) {
        return false;
    }
    buffer_append(out, still->file.data, still->file.length);
    return !out->failed;
}

const StillFormat webp_still = {
    .coder_create = still_coder_create, .coder_free = still_coder_free, .encode = still_encode};
