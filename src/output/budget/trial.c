#include "output/budget/trial.h"

#include "output/budget/thinning.h"

#define GIF_FLAGS_OFFSET 10
#define GIF_TABLE_OFFSET 13
#define GIF_HEAD_BYTES (GIF_TABLE_OFFSET + 3 * 256)
#define FEWEST_FRAMES_TO_FORECAST 24

/* A second consumer of the encoder's pass, which ends it once the outcome is plain. */
typedef struct {
    Consumer consumer;
    Consumer *encoder;
    const EncoderSetup *setup;
    uint64_t max_size;
    bool may_give_up;
    uint64_t size_at_mark, forecast;
} Referee;

static bool referee_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    (void)consumer, (void)lane, (void)frame, (void)packet;
    return true;
}

/* The forecast goes by the growth since a mark, as the first frame is far dearer than the rest. */
static bool referee_write(Consumer *consumer, int64_t index, Str packet) {
    (void)packet;
    Referee *referee = (Referee *)consumer;
    int64_t count = referee->setup->source->count, mark = count / 12;
    uint64_t size = sink_size(referee->setup->sink);
    if (index == mark) {
        referee->size_at_mark = size;
    }
    if (referee->may_give_up && count >= FEWEST_FRAMES_TO_FORECAST && index >= count / 2 &&
        index < count - count / 8 && size > referee->max_size && !referee->encoder->satisfied) {
        uint64_t per_frame = (size - referee->size_at_mark) / (uint64_t)(index - mark);
        referee->forecast = size + per_frame * (uint64_t)(count - index);
        referee->encoder->satisfied = true;
    }
    consumer->satisfied = referee->encoder->satisfied;
    return true;
}

static bool trial_encode(Trial *trial, const BudgetTask *task, const EncoderSetup *setup, bool may_give_up) {
    Encoder *encoder = task->encoder_create(task->context, setup);
    if (!encoder) {
        return false;
    }
    Referee referee = {.consumer = {.encode = referee_encode, .write = referee_write},
                       .encoder = &encoder->consumer,
                       .setup = setup,
                       .max_size = task->options->max_size,
                       .may_give_up = may_give_up};
    Consumer *consumers[] = {&encoder->consumer, &referee.consumer};
    PumpPass pass = {.stage = "frames", .consumers = consumers, .consumer_count = COUNT_OF(consumers)};
    bool ok = pump_run(setup->source, &pass, setup->pump);
    trial->is_estimate = referee.forecast > 0;
    ok = ok && (trial->is_estimate || !encoder->finish || encoder->finish(encoder));
    encoder->free(encoder);
    trial->size = trial->is_estimate ? referee.forecast : sink_size(setup->sink);
    trial->frames = setup->source->count;
    return ok;
}

bool trial_run(Trial *trial, const BudgetTask *task, const PumpSettings *pump, bool may_give_up) {
    EncodeOptions options = *task->setup.options;
    options.quality = trial->rung.quality;
    trial->memory = sink_open_memory(task->options->max_size + GIF_HEAD_BYTES, pump->diagnostics);
    if (!trial->memory) {
        return false;
    }
    EncoderSetup setup = task->setup;
    setup.options = &options;
    setup.pump = pump;
    setup.sink = trial->memory;
    if (trial->rung.stride == 1) {
        return trial_encode(trial, task, &setup, may_give_up);
    }
    setup.source = thinning_create(setup.source, trial->rung.stride, pump->diagnostics);
    if (!setup.source) {
        return false;
    }
    bool ok = trial_encode(trial, task, &setup, may_give_up);
    setup.source->type->free(setup.source);
    return ok;
}

int trial_gif_colors(const Trial *trial) {
    Str gif = sink_contents(trial->memory);
    size_t entries = gif.length > GIF_FLAGS_OFFSET ? (size_t)2 << (gif.data[GIF_FLAGS_OFFSET] & 7) : 0;
    if (gif.length < GIF_TABLE_OFFSET + 3 * entries) {
        return 256;
    }
    /* Entry 0 is the transparent one, and padding is black. */
    while (entries > 2 && memcmp(gif.data + GIF_TABLE_OFFSET + 3 * (entries - 1), "\0\0\0", 3) == 0) {
        entries--;
    }
    return (int)entries - 1;
}
