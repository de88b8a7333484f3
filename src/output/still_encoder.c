/* Encodes each frame on its own, into numbered files or one stream. */
#include "output/still_encoder.h"

#include <stdlib.h>

typedef struct {
    Encoder base;
    EncoderSetup setup;
    const StillFormat *format;
    bool (*add_delay)(Buffer *file, double seconds); /* NULL unless the files carry delays */
    FileSequence *sequence;
    int64_t repeats;
    Cancel cancel;
    Buffer last; /* a copy of the last file, to which a delay is added */
} StillEncoder;

typedef struct {
    void *coder;
    Buffer file;
} StillLane;

static void *still_lane_create(Consumer *consumer) {
    StillEncoder *encoder = (StillEncoder *)consumer;
    StillLane *lane = calloc(1, sizeof *lane);
    if (lane && encoder->format->coder_create) {
        lane->coder = encoder->format->coder_create(encoder->setup.source, encoder->setup.options);
        if (!lane->coder) {
            free(lane);
            lane = NULL;
        }
    }
    if (!lane) {
        report_no_memory(encoder->setup.pump->diagnostics);
    }
    return lane;
}

static void still_lane_free(Consumer *consumer, void *state) {
    StillLane *lane = state;
    if (lane->coder) {
        ((StillEncoder *)consumer)->format->coder_free(lane->coder);
    }
    buffer_free(&lane->file);
    free(lane);
}

static bool is_last(const StillEncoder *encoder, int64_t index) {
    return index + 1 == encoder->setup.source->count;
}

/* A frame's own time. `--hold` is shared among the repeats of the last, or without any, added to that. */
static double file_seconds(const StillEncoder *encoder, int64_t index) {
    const FrameSource *source = encoder->setup.source;
    double hold = encoder->setup.options->hold;
    if (index >= source->count) {
        return hold / (double)encoder->repeats;
    }
    bool is_held = encoder->repeats == 0 && source->first_number + index + 1 == source->whole_count;
    return source->type->time_of(source, index + 1) - source->type->time_of(source, index) +
           (is_held ? hold : 0);
}

static bool file_write(StillEncoder *encoder, int64_t index, Buffer *file) {
    if (file->failed || (encoder->add_delay && !encoder->add_delay(file, file_seconds(encoder, index)))) {
        return report_no_memory(encoder->setup.pump->diagnostics);
    }
    return file_sequence_write(encoder->sequence, index, buffer_str(file));
}

/* The files of a sequence are written here, in parallel. The last goes in a packet, to be repeated. */
static bool still_encode(Consumer *consumer, void *state, const LaneFrame *frame, Buffer *packet) {
    StillEncoder *encoder = (StillEncoder *)consumer;
    StillLane *lane = state;
    bool writes_now = packet && encoder->sequence && !is_last(encoder, frame->index);
    buffer_clear(&lane->file);
    if (!encoder->format->encode(lane->coder, frame->picture, writes_now ? &lane->file : packet)) {
        return report_no_memory(encoder->setup.pump->diagnostics);
    }
    return !writes_now || file_write(encoder, frame->index, &lane->file);
}

static bool frame_write(StillEncoder *encoder, int64_t index, Str bytes) {
    if (encoder->sequence) {
        buffer_clear(&encoder->last);
        buffer_append(&encoder->last, bytes.data, bytes.length);
        return file_write(encoder, index, &encoder->last);
    }
    Str separator = str_from(index > 0 ? encoder->format->separator : "");
    return sink_write(encoder->setup.sink, separator.data, separator.length) &&
           sink_write(encoder->setup.sink, bytes.data, bytes.length);
}

static bool still_write(Consumer *consumer, int64_t index, Str packet) {
    StillEncoder *encoder = (StillEncoder *)consumer;
    if (!is_last(encoder, index)) {
        return encoder->sequence || frame_write(encoder, index, packet);
    }
    for (int64_t repeat = 0; repeat <= encoder->repeats; repeat++) {
        if (cancel_requested(encoder->cancel) || !frame_write(encoder, index + repeat, packet)) {
            return false;
        }
    }
    return true;
}

static void still_free(Encoder *encoder) {
    buffer_free(&((StillEncoder *)encoder)->last);
    free(encoder);
}

Encoder *still_encoder_create(const EncoderSetup *setup, const Destination *destination,
                              FileSequence *sequence, Cancel cancel) {
    StillEncoder *encoder = malloc(sizeof *encoder);
    if (!encoder) {
        report_no_memory(setup->pump->diagnostics);
        return NULL;
    }
    const StillFormat *format = destination_still(destination);
    Consumer consumer = {.wants =
                             format->takes_cells && setup->source->columns > 0 ? WANT_CELLS : WANT_PIXELS,
                         .lane_create = still_lane_create,
                         .encode = still_encode,
                         .lane_free = still_lane_free,
                         .write = still_write};
    *encoder =
        (StillEncoder){.base = {consumer, .free = still_free},
                       .setup = *setup,
                       .format = format,
                       .add_delay = setup->options->keeps_delays ? destination->format->add_delay : NULL,
                       .sequence = sequence,
                       .repeats = destination->repeats,
                       .cancel = cancel};
    return &encoder->base;
}
