/* GIF: a survey chooses the palette, lanes code each frame against the one before, and a sequence writes
 * them. */
#include "codec/encoder.h"

#include "base/limits.h"
#include "codec/gif/frame_coder.h"
#include "codec/gif/gif_file.h"
#include "codec/gif/matte.h"
#include "codec/gif/reducer.h"
#include "codec/gif/sequence.h"
#include "codec/gif/survey.h"

#include <stdlib.h>

/* About 32 years. Each 655 s takes an image, so without a limit a mistyped time could fill the disk. */
#define LONGEST_SECONDS 1000000000

typedef struct {
    Encoder encoder;
    EncoderSetup setup;
    Schedule schedule;
    ColorScheme scheme;
    Sequence *sequence;
    bool waits; /* it sits out the shared pass, and makes its own when asked to finish */
} GifEncoder;

/* A picture passes through these in turn. */
typedef struct {
    Matte matte;
    Reducer *reducer; /* NULL without a limit on colours or a dither */
    PlanChooser chooser;
    FrameCoder *coder;
} GifLane;

static void lane_free(Consumer *consumer, void *state) {
    (void)consumer;
    GifLane *lane = state;
    if (lane) {
        matte_free(&lane->matte);
        reducer_free(lane->reducer);
        plan_chooser_free(&lane->chooser);
        frame_coder_free(lane->coder);
        free(lane);
    }
}

static bool lane_equip(GifLane *lane, const GifEncoder *gif) {
    const FrameSource *source = gif->setup.source;
    const ColorPlan *plan = &gif->scheme.plans[0];
    Quality quality = gif->setup.options->quality;
    SchemeKind kind = gif->scheme.kind;
    lane->matte.color = source->opaque ? 0 : quality.matte;
    if (kind == SCHEME_LIMITED || (kind == SCHEME_OPEN && quality.dither)) {
        lane->reducer =
            reducer_create(source->width, source->height, plan, kind == SCHEME_LIMITED, quality.dither);
        if (!lane->reducer) {
            return false;
        }
    }
    lane->coder = frame_coder_create(source->width, source->height, plan,
                                     kind == SCHEME_EXACT ? KEEP_ALL_COLORS : KEEP_NOTABLE_COLORS, quality);
    return lane->coder != NULL;
}

static void *lane_create(Consumer *consumer) {
    const GifEncoder *gif = (GifEncoder *)consumer;
    GifLane *lane = calloc(1, sizeof *lane);
    if (!lane || !lane_equip(lane, gif)) {
        lane_free(consumer, lane);
        report_no_memory(gif->setup.pump->diagnostics);
        return NULL;
    }
    return lane;
}

/* Turns `picture` into what the coder is to see, and gives the coder its palette. False without memory. */
static bool lane_prepare(GifLane *lane, const ColorScheme *scheme, Picture *picture) {
    picture->pixels = matte_apply(&lane->matte, picture);
    if (picture->pixels && lane->reducer) {
        picture->pixels = reducer_apply(lane->reducer, picture->pixels, &picture->damage);
    }
    if (picture->pixels && scheme->may_switch && picture->damage.count > 0) {
        const ColorPlan *plan = scheme_choose(scheme, &lane->chooser, picture->pixels);
        if (!plan) {
            return false;
        }
        frame_coder_use_plan(lane->coder, plan, plan == &scheme->plans[0]);
    }
    return picture->pixels != NULL;
}

static void append_opacities(Buffer *packet, const Pixmap *pixels, Rect rect) {
    uint8_t *out = buffer_reserve(packet, image_rect_area(rect));
    for (int y = rect.top; out && y < rect.bottom; y++) {
        const Pixel *row = pixmap_row(pixels, y);
        for (int x = rect.left; x < rect.right; x++) {
            *out++ = row[x] >> 31;
        }
        packet->length += (size_t)(rect.right - rect.left);
    }
}

/* A packet is a CodedFrame laid flat: the image, the two planes unless the source is opaque, then the codes.
 */
static bool encode_frame(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    const GifEncoder *gif = (GifEncoder *)consumer;
    GifLane *lane = state;
    if (gif->waits) {
        return true;
    }
    Picture picture = *frame->picture;
    if (!lane_prepare(lane, &gif->scheme, &picture)) {
        return report_no_memory(gif->setup.pump->diagnostics);
    }
    const Pixmap *pixels = picture.pixels;
    if (frame->is_context) {
        frame_coder_skip(lane->coder, pixels, &picture.damage);
        return true;
    }
    Rect cover = frame->index == schedule_frame(&gif->schedule, 0) ? pixmap_rect(pixels) : (Rect){0};
    GifImage image;
    if (!frame_coder_draw(lane->coder, pixels, &picture.damage, cover, &image)) {
        return report_no_memory(gif->setup.pump->diagnostics);
    }
    if (gif->setup.source->opaque) {
        image.erased = (Rect){0};
    }
    buffer_append(packet, &image, sizeof image);
    if (!gif->setup.source->opaque) {
        buffer_append(packet, frame_coder_indices(lane->coder), image_rect_area(image.rect));
        append_opacities(packet, pixels, image.erased);
    }
    if (!rect_is_empty(image.rect) && rect_is_empty(image.erased)) {
        frame_coder_compress(lane->coder, &image, packet);
    }
    return !packet->failed || report_no_memory(gif->setup.pump->diagnostics);
}

static bool write_frame(Consumer *consumer, int64_t index, Str packet) {
    GifEncoder *gif = (GifEncoder *)consumer;
    if (gif->waits) {
        consumer->satisfied = true;
        return true;
    }
    CodedFrame frame = {0};
    memcpy(&frame.image, packet.data, sizeof frame.image);
    size_t at = sizeof frame.image;
    if (!gif->setup.source->opaque) {
        frame.indices = (const uint8_t *)packet.data + at;
        frame.opacities = frame.indices + image_rect_area(frame.image.rect);
        at += image_rect_area(frame.image.rect) + image_rect_area(frame.image.erased);
    }
    frame.codes = (Str){packet.data + at, packet.length - at};
    return sequence_add(gif->sequence, &frame, schedule_end(&gif->schedule, index));
}

/* A frame is coded against the last one shown. When frames are dropped, only a pass that leaves them out
 * gives every lane that one as its context. */
static bool pump_kept_frames(GifEncoder *gif) {
    Consumer *consumer = &gif->encoder.consumer;
    gif->waits = consumer->satisfied = false;
    PumpPass pass = {"frames", gif->schedule.kept, gif->schedule.count, &consumer, 1};
    return pump_run(gif->setup.source, &pass, gif->setup.pump);
}

static bool finish(Encoder *encoder) {
    GifEncoder *gif = (GifEncoder *)encoder;
    return (!gif->waits || pump_kept_frames(gif)) && sequence_finish(gif->sequence);
}

static void encoder_free(Encoder *encoder) {
    GifEncoder *gif = (GifEncoder *)encoder;
    sequence_free(gif->sequence);
    schedule_free(&gif->schedule);
    free(gif);
}

static bool fits_format(const EncoderSetup *setup) {
    const FrameSource *source = setup->source;
    Diagnostics *diagnostics = setup->pump->diagnostics;
    if (source->width > LIMIT_GIF_SIDE || source->height > LIMIT_GIF_SIDE) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, setup->path,
                                    "the picture is %dx%d, but a GIF is at most %d pixels a side",
                                    source->width, source->height, LIMIT_GIF_SIDE),
                        "make it smaller, or write PNG frames");
        return false;
    }
    if (source->plays > GIF_MOST_PLAYS) {
        diagnostic_hint(report_file(diagnostics, SEVERITY_ERROR, setup->path,
                                    "a GIF plays at most %d times, not %d", GIF_MOST_PLAYS, source->plays),
                        "0 plays means forever");
        return false;
    }
    if (!(source->type->time_of(source, source->count) + setup->options->hold <= LONGEST_SECONDS)) {
        report_file(diagnostics, SEVERITY_ERROR, setup->path, "a GIF may last at most %d seconds",
                    LONGEST_SECONDS);
        return false;
    }
    return true;
}

static bool prepare(GifEncoder *gif) {
    const EncoderSetup *setup = &gif->setup;
    if (!schedule_create(&gif->schedule, setup->source, setup->options->hold)) {
        return report_no_memory(setup->pump->diagnostics);
    }
    if (gif->schedule.too_fast) {
        report_file(
            setup->pump->diagnostics, SEVERITY_NOTE, setup->path,
            "dropped %lld of %lld frames, since a GIF shows at most 50 a second; the total time is kept",
            (long long)(setup->source->count - gif->schedule.count), (long long)setup->source->count);
    }
    gif->waits = gif->schedule.kept != NULL;
    if (!survey_colors(setup, &gif->schedule, &gif->scheme)) {
        return false;
    }
    gif->sequence = sequence_create(setup, &gif->scheme.plans[0]);
    return gif->sequence != NULL;
}

Encoder *gif_encoder_create(const EncoderSetup *setup) {
    if (!fits_format(setup)) {
        return NULL;
    }
    GifEncoder *gif = calloc(1, sizeof *gif);
    if (!gif) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    gif->setup = *setup;
    gif->encoder = (Encoder){.consumer = {.wants = WANT_PIXELS,
                                          .needs_previous = true,
                                          .lane_create = lane_create,
                                          .encode = encode_frame,
                                          .lane_free = lane_free,
                                          .write = write_frame},
                             .finish = finish,
                             .free = encoder_free};
    if (!prepare(gif)) {
        encoder_free(&gif->encoder);
        return NULL;
    }
    return &gif->encoder;
}
