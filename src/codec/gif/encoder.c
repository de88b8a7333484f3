/* Writing a GIF. A first pass chooses the palettes (color_pass.c). Then each thread applies the quality
 * options (reducer.c) and codes its frames against the ones before (frame_coder.c), and writer.c puts the
 * images into the file in order. For `--lossy`, `--dither` and `--local-palettes`, the threads only map the
 * pixels that changed (mapper.c), and closed_loop.c codes them in order against what a player shows. */
#include "codec/gif/gif.h"

#include "base/limits.h"
#include "codec/gif/closed_loop.h"
#include "codec/gif/frame_coder.h"
#include "codec/gif/original.h"
#include "codec/gif/palettes.h"
#include "codec/gif/reducer.h"
#include "codec/gif/writer.h"

#include <stdlib.h>

/* About 32 years. Each 655 s takes an image, so without a limit a mistyped time could fill the disk. */
#define LONGEST_SECONDS 1000000000
#define REFINED_BANDS 4

typedef struct {
    Encoder encoder;
    EncoderSetup setup;
    GifTiming timing;
    PaletteSet palettes;
    ClosedLoop *loop; /* NULL unless the quality needs it */
    GifWriter *writer;
    Sink *output; /* if not NULL, the setup's sink is in memory, until it is plain which file is smaller */
    bool waits;   /* it sits out the shared pass, and makes its own when asked to finish */
} GifEncoder;

/* A picture passes through these in turn. */
typedef struct {
    Matte matte;
    Mapper *mapper;   /* for the closed loop, in place of the rest */
    Reducer *reducer; /* NULL without a limit on colours */
    PlanChooser chooser;
    FrameCoder *coder;
} GifLane;

static void lane_free(Consumer *consumer, void *state) {
    (void)consumer;
    GifLane *lane = state;
    if (lane) {
        matte_free(&lane->matte);
        mapper_free(lane->mapper);
        reducer_free(lane->reducer);
        plan_chooser_free(&lane->chooser);
        frame_coder_free(lane->coder);
        free(lane);
    }
}

static bool lane_equip(GifLane *lane, const GifEncoder *gif) {
    const FrameSource *source = gif->setup.source;
    const ColorPlan *plan = &gif->palettes.plans[0];
    Quality quality = gif->setup.options->quality;
    PaletteMode mode = gif->palettes.mode;
    lane->matte.color = source->opaque ? 0 : quality.matte;
    if (gif->loop) {
        lane->mapper = mapper_create(source->width, source->height, &gif->palettes, quality);
        return lane->mapper != NULL;
    }
    if (mode == PALETTES_LIMITED) {
        lane->reducer = reducer_create(source->width, source->height, plan);
        if (!lane->reducer) {
            return false;
        }
    }
    lane->coder = frame_coder_create(source->width, source->height, plan,
                                     mode == PALETTES_EXACT ? KEEP_ALL_COLORS : KEEP_NOTABLE_COLORS,
                                     gif_compression(gif->setup.options));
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
static bool lane_prepare(GifLane *lane, const PaletteSet *palettes, Picture *picture) {
    picture->pixels = matte_apply(&lane->matte, picture);
    if (picture->pixels && lane->reducer) {
        picture->pixels = reducer_apply(lane->reducer, picture->pixels, &picture->damage);
    }
    if (picture->pixels && lane->coder && palettes->may_switch && picture->damage.count > 0) {
        const ColorPlan *plan = palette_set_choose(palettes, &lane->chooser, picture->pixels);
        if (!plan) {
            return false;
        }
        frame_coder_use_plan(lane->coder, plan, plan == &palettes->plans[0]);
    }
    return picture->pixels != NULL;
}

/* What is drawn even if it has not changed. The first frame's one table serves the whole picture, so with
 * local palettes each of the next few frames takes in a band of it again. */
static Rect cover_of(const GifEncoder *gif, int64_t index) {
    const FrameSource *source = gif->setup.source;
    Quality quality = gif->setup.options->quality;
    bool refines = gif->loop && quality.local_palettes && !quality.dither;
    for (int band = 1; refines && band <= REFINED_BANDS && band < gif->timing.count; band++) {
        Rect rect = {0, source->height * (band - 1) / REFINED_BANDS, source->width,
                     source->height * band / REFINED_BANDS};
        if (index == gif_timing_frame(&gif->timing, band) && !rect_is_empty(rect)) {
            return rect;
        }
    }
    return index == gif_timing_frame(&gif->timing, 0) ? (Rect){0, 0, source->width, source->height}
                                                      : (Rect){0};
}

/* A packet is a CodedFrame laid flat: the image, the two planes if the writer needs them, then the codes.
 */
static bool encode_frame(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    const GifEncoder *gif = (GifEncoder *)consumer;
    GifLane *lane = state;
    if (gif->waits) {
        return true;
    }
    Picture picture = *frame->picture;
    if (!lane_prepare(lane, &gif->palettes, &picture)) {
        return report_no_memory(gif->setup.pump->diagnostics);
    }
    const Pixmap *pixels = picture.pixels;
    Rect cover = cover_of(gif, frame->index);
    if (lane->mapper) {
        return mapper_map(lane->mapper, pixels, &picture.damage, cover, packet) ||
               report_no_memory(gif->setup.pump->diagnostics);
    }
    if (frame->is_context) {
        frame_coder_skip(lane->coder, pixels, &picture.damage);
        return true;
    }
    GifImage image;
    if (!frame_coder_draw(lane->coder, pixels, &picture.damage, cover, &image)) {
        return report_no_memory(gif->setup.pump->diagnostics);
    }
    if (gif->setup.source->opaque) {
        image.erased = (Rect){0};
    }
    buffer_append(packet, &image, sizeof image);
    if (gif_writer_follows_screen(gif->writer)) {
        buffer_append(packet, frame_coder_indices(lane->coder), rect_area(image.rect));
        frame_append_opacities(packet, pixels, image.erased);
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
    if (gif->loop) {
        return closed_loop_code(gif->loop, mapped_frame_of(packet), &frame)
                   ? gif_writer_add(gif->writer, &frame, gif_timing_end(&gif->timing, index))
                   : report_no_memory(gif->setup.pump->diagnostics);
    }
    memcpy(&frame.image, packet.data, sizeof frame.image);
    size_t at = sizeof frame.image;
    if (gif_writer_follows_screen(gif->writer)) {
        frame.indices = (const uint8_t *)packet.data + at;
        frame.opacities = frame.indices + rect_area(frame.image.rect);
        at += rect_area(frame.image.rect) + rect_area(frame.image.erased);
    }
    frame.codes = (Str){packet.data + at, packet.length - at};
    return gif_writer_add(gif->writer, &frame, gif_timing_end(&gif->timing, index));
}

/* A frame is coded against the last one shown. When frames are dropped, only a pass that leaves them out
 * gives every lane that one as its context. */
static bool pump_kept_frames(GifEncoder *gif) {
    Consumer *consumer = &gif->encoder.consumer;
    gif->waits = consumer->satisfied = false;
    PumpPass pass = {"frames", gif->timing.kept, gif->timing.count, &consumer, 1};
    return pump_run(gif->setup.source, &pass, gif->setup.pump);
}

/* Writes what was encoded into memory, unless the original is smaller or has more of the colours. */
static bool write_better_file(GifEncoder *gif, bool lost_colors) {
    Buffer copy = {0};
    gif_copy_images(gif->setup.options->original, &copy);
    bool copies = lost_colors || copy.length < sink_size(gif->setup.sink);
    Str bytes = copies ? buffer_str(&copy) : sink_contents(gif->setup.sink);
    bool ok = copy.failed ? report_no_memory(gif->setup.pump->diagnostics)
                          : sink_write(gif->output, bytes.data, bytes.length);
    buffer_free(&copy);
    return ok;
}

static bool finish(Encoder *encoder) {
    GifEncoder *gif = (GifEncoder *)encoder;
    if ((gif->waits && !pump_kept_frames(gif)) || !gif_writer_finish(gif->writer)) {
        return false;
    }
    const EncodeOptions *options = gif->setup.options;
    bool lost_colors =
        options->is_indexed && options->quality.lossy == 0 && gif_writer_lost_colors(gif->writer);
    if (gif->output) {
        return write_better_file(gif, lost_colors);
    }
    if (lost_colors) {
        diagnostic_hint(report_file(gif->setup.pump->diagnostics, SEVERITY_NOTE, gif->setup.path,
                                    "some colours changed, since a frame now draws more than 256 at once"),
                        "a WebP or an APNG keeps them all");
    }
    return true;
}

static uint64_t size_so_far(const Encoder *encoder) {
    return sink_size(((const GifEncoder *)encoder)->setup.sink);
}

static void encoder_free(Encoder *encoder) {
    GifEncoder *gif = (GifEncoder *)encoder;
    gif_writer_free(gif->writer);
    closed_loop_free(gif->loop);
    if (gif->output) {
        sink_free(gif->setup.sink);
    }
    gif_timing_free(&gif->timing);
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

static bool may_copy_original(const EncoderSetup *setup) {
    const EncodeOptions *options = setup->options;
    return options->original_of == setup->source && options->quality.colors == 0 && options->hold == 0 &&
           gif_can_copy(options->original, setup->source);
}

static bool prepare(GifEncoder *gif) {
    const EncoderSetup *setup = &gif->setup;
    if (!gif_timing_create(&gif->timing, setup->source, setup->options->hold)) {
        return report_no_memory(setup->pump->diagnostics);
    }
    if (gif->timing.too_fast) {
        report_file(
            setup->pump->diagnostics, SEVERITY_NOTE, setup->path,
            "dropped %lld of %lld frames, since a GIF shows at most 50 a second; the total time is kept",
            (long long)(setup->source->count - gif->timing.count), (long long)setup->source->count);
    }
    gif->waits = gif->timing.kept != NULL;
    if (!palette_set_create(setup, &gif->timing, &gif->palettes)) {
        return false;
    }
    const EncodeOptions *options = setup->options;
    bool is_exact = gif->palettes.mode == PALETTES_EXACT && options->quality.lossy == 0;
    if (quality_needs_loop(options->quality) && !is_exact) {
        gif->loop = closed_loop_create(setup->source->width, setup->source->height, &gif->palettes,
                                       options->quality.lossy, gif_compression(options));
        if (!gif->loop) {
            return report_no_memory(setup->pump->diagnostics);
        }
    }
    if (may_copy_original(setup)) {
        Sink *memory = sink_open_memory(options->original.length, setup->pump->diagnostics);
        if (!memory) {
            return false;
        }
        gif->output = setup->sink;
        gif->setup.sink = memory;
    }
    /* With open palettes, a lane's codes may also draw pixels that its indices leave alone. */
    bool may_restore =
        gif_compression(options) == COMPRESS_THOROUGHLY && (gif->loop || gif->palettes.mode != PALETTES_OPEN);
    gif->writer = gif_writer_create(setup, &gif->palettes.plans[0], may_restore);
    return gif->writer != NULL;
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
                             .free = encoder_free,
                             .size_so_far = size_so_far};
    if (!prepare(gif)) {
        encoder_free(&gif->encoder);
        return NULL;
    }
    return &gif->encoder;
}
