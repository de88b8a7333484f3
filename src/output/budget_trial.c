#include "output/budget_trial.h"

#include "base/number.h"
#include "frames/filters.h"

#define FEWEST_FRAMES_TO_FORECAST 24
/* An early forecast rests on at least this share of the growth, and this many frames. */
#define EARLY_SHARE 0.1
#define EARLY_FRAMES 6

/* A second consumer of the encoder's pass, which ends it once the outcome is plain. Forecasts go by the
 * growth since a mark, as the first frame is far larger than the rest. */
typedef struct {
    Consumer consumer;
    Encoder *encoder;
    const EncoderSetup *setup;
    uint64_t max_size;
    TrialEnd end;
    GrowthCurve *growth;
    int point_at_mark;
    uint64_t size_at_mark, forecast;
} SizeMonitor;

static bool monitor_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    (void)consumer, (void)lane, (void)frame, (void)packet;
    return true;
}

static int growth_point(const FrameSource *source, int64_t index) {
    double duration = frame_duration(source);
    return duration > 0
               ? (int)fmin(source->type->time_of(source, index) / duration * GROWTH_POINTS, GROWTH_POINTS - 1)
               : 0;
}

static void forecast_early(SizeMonitor *monitor, int64_t index, uint64_t size) {
    int point = growth_point(monitor->setup->source, index);
    const uint64_t *sizes = monitor->growth->sizes;
    if (index == 1) {
        monitor->point_at_mark = point;
        monitor->size_at_mark = size;
    }
    double done = (double)(sizes[point] - sizes[monitor->point_at_mark]);
    double left = (double)(sizes[GROWTH_POINTS] - sizes[point]);
    if (index > EARLY_FRAMES && size > monitor->size_at_mark && done > EARLY_SHARE * (done + left) &&
        left > done) {
        monitor->forecast = size + (uint64_t)((double)(size - monitor->size_at_mark) * left / done);
    }
}

static void forecast_excess(SizeMonitor *monitor, int64_t index, uint64_t size) {
    int64_t count = monitor->setup->source->count, mark = count / 12;
    if (index == mark) {
        monitor->size_at_mark = size;
    }
    if (count >= FEWEST_FRAMES_TO_FORECAST && index >= count / 2 && index < count - count / 8 &&
        size > monitor->max_size) {
        uint64_t per_frame = (size - monitor->size_at_mark) / (uint64_t)(index - mark);
        monitor->forecast = size + per_frame * (uint64_t)(count - index);
    }
}

static bool monitor_write(Consumer *consumer, int64_t index, Str packet) {
    (void)packet;
    SizeMonitor *monitor = (SizeMonitor *)consumer;
    Encoder *encoder = monitor->encoder;
    uint64_t size = encoder->size_so_far ? encoder->size_so_far(encoder) : sink_size(monitor->setup->sink);
    GrowthCurve *growth = monitor->growth;
    if (!growth->is_recorded) {
        growth->is_known = encoder->size_so_far && index >= FEWEST_FRAMES_TO_FORECAST;
        for (int point = growth_point(monitor->setup->source, index); point <= GROWTH_POINTS; point++) {
            growth->sizes[point] = size;
        }
    } else if (monitor->end != END_AT_LAST_FRAME && !encoder->consumer.satisfied) {
        (monitor->end == END_EARLY ? forecast_early : forecast_excess)(monitor, index, size);
    }
    consumer->satisfied = encoder->consumer.satisfied |= monitor->forecast > 0;
    return true;
}

static bool trial_encode(Trial *trial, const BudgetTask *task, const EncoderSetup *setup, TrialEnd end,
                         GrowthCurve *growth) {
    Encoder *encoder = task->encoder_create(task->context, setup);
    if (!encoder) {
        return false;
    }
    SizeMonitor monitor = {.consumer = {.encode = monitor_encode, .write = monitor_write},
                           .encoder = encoder,
                           .setup = setup,
                           .max_size = task->options->max_size,
                           .end = end,
                           .growth = growth};
    Consumer *consumers[] = {&encoder->consumer, &monitor.consumer};
    PumpPass pass = {.stage = "frames", .consumers = consumers, .consumer_count = COUNT_OF(consumers)};
    bool ok = pump_run(setup->source, &pass, setup->pump);
    growth->is_recorded = true;
    trial->is_estimate = monitor.forecast > 0;
    ok = ok && (trial->is_estimate || !encoder->finish || encoder->finish(encoder));
    encoder->free(encoder);
    trial->size = trial->is_estimate ? monitor.forecast : sink_size(setup->sink);
    trial->frames = setup->source->count;
    return ok;
}

int height_at_width(const FrameSource *source, int width) {
    return (int)fmax(1, number_round((double)source->height * width / source->width));
}

bool trial_run(Trial *trial, const BudgetTask *task, const PumpSettings *pump, TrialEnd end,
               GrowthCurve *growth) {
    const Candidate *candidate = &trial->candidate;
    EncodeOptions options = *task->setup.options;
    options.quality = candidate->quality;
    EncoderSetup setup = {
        task->setup.source, &options, pump, task->setup.path,
        sink_open_memory(task->options->max_size + FORMAT_PALETTE_BYTES, pump->diagnostics)};
    trial->memory = setup.sink;
    FrameSource *thinned = NULL, *shrunk = NULL;
    if (setup.sink && candidate->stride != 1) {
        setup.source = thinned =
            frame_filter_thin(setup.source, candidate->stride, least_delay(task->format), pump->diagnostics);
    }
    if (setup.sink && setup.source && candidate->width != setup.source->width) {
        options.is_indexed = false;
        setup.source = shrunk = frame_filter_resize(setup.source, candidate->width,
                                                    height_at_width(setup.source, candidate->width),
                                                    setup.path, pump->diagnostics);
    }
    bool ok = setup.sink && setup.source && trial_encode(trial, task, &setup, end, growth);
    if (shrunk) {
        shrunk->type->free(shrunk);
    }
    if (thinned) {
        thinned->type->free(thinned);
    }
    return ok;
}
