#include "frames/pump.h"

#include "base/limits.h"
#include "platform/thread.h"

#include <stdlib.h>

#define MAX_LANES 256
#define LONG_RUN 32                           /* when each run costs a context frame */
#define SHORT_RUN 8                           /* otherwise */
#define LANE_SNAPSHOT_BYTES ((size_t)6 << 20) /* a run ends once it holds this much */
#define LANE_PACKET_BYTES ((size_t)6 << 20)   /* waiting to be written, for each lane */
#define LANE_BYTES_PER_PIXEL 16               /* a guess at a viewer and its encoders */
#define PROGRESS_MILLISECONDS 50

/* What the consumers made of one frame. */
typedef struct Parcel {
    struct Parcel *next_spare;
    size_t bytes;
    Buffer packets[];
} Parcel;

typedef struct Lane Lane;

/* A position counts the frames of the pass; it equals the index unless the pass lists its frames. */
typedef struct {
    FrameSource *source;
    const PumpPass *pass;
    const PumpSettings *settings;
    int64_t total, window;
    Lane *lanes;
    int lane_count; /* the most that may run */
    unsigned wants;
    bool needs_previous;
    atomic_bool stopped, failed;

    Mutex mutex; /* guards all that follows */
    Condition changed;
    int started;          /* lanes, with the caller's */
    bool cannot_start;    /* the system refused a thread */
    bool taking;          /* a lane is calling `take`; only that lane touches `last_taken` */
    Snapshot *last_taken; /* a share of the frame before `next_take`: the next run's context */
    int64_t next_take, next_write;
    Parcel **ready; /* a ring of `window` positions */
    Parcel *spares;
    size_t ready_bytes, spare_bytes, recent_bytes;
} Pump;

struct Lane {
    Pump *pump;
    Thread thread;
    bool is_caller;
    Viewer *viewer;
    void **states; /* one for each consumer */
    size_t state_count;
    int64_t run_end; /* of its last run */
};

/* Snapshots are set to NULL as they are handed on. */
typedef struct {
    int64_t first;
    int length;
    Snapshot *context, *snapshots[LONG_RUN];
} Run;

static int64_t index_at(const Pump *pump, int64_t position) {
    return pump->pass->indices ? pump->pass->indices[position] : position;
}

static void pump_stop(Pump *pump, bool failed) {
    mutex_lock(&pump->mutex);
    if (failed) {
        pump->failed = true;
    }
    pump->stopped = true;
    condition_broadcast(&pump->changed);
    mutex_unlock(&pump->mutex);
}

static void snapshot_discard(Pump *pump, Snapshot *snapshot) {
    if (snapshot) {
        pump->source->type->discard(pump->source, snapshot);
    }
}

static void parcel_free(const Pump *pump, Parcel *parcel) {
    for (size_t i = 0; parcel && i < pump->pass->consumer_count; i++) {
        buffer_free(&parcel->packets[i]);
    }
    free(parcel);
}

/* With the mutex held. Reuse spares large packets their page faults. */
static void parcel_recycle(Pump *pump, Parcel *parcel) {
    if (pump->spare_bytes > LANE_PACKET_BYTES) {
        parcel_free(pump, parcel);
        return;
    }
    parcel->next_spare = pump->spares;
    pump->spares = parcel;
    pump->spare_bytes += parcel->bytes;
}

static bool parcel_write(Pump *pump, const Parcel *parcel, int64_t position, bool *satisfied) {
    *satisfied = true;
    for (size_t i = 0; i < pump->pass->consumer_count; i++) {
        Consumer *consumer = pump->pass->consumers[i];
        if (consumer->write && !consumer->satisfied &&
            !consumer->write(consumer, index_at(pump, position), buffer_str(&parcel->packets[i]))) {
            return false;
        }
        *satisfied = *satisfied && consumer->satisfied;
    }
    return true;
}

static bool progress_report(const Pump *pump, int64_t done) {
    const PumpSettings *settings = pump->settings;
    return !settings->progress ||
           settings->progress(settings->progress_context, pump->pass->stage, done, pump->total);
}

static void *lane_work(void *argument);

/* Starts as many as the job's share allows by now. On the calling thread, with the mutex held. */
static void lanes_start(Pump *pump) {
    int share = pump->settings->share ? *pump->settings->share : pump->lane_count;
    while (pump->started < share && pump->started < pump->lane_count && !pump->cannot_start &&
           pump->next_take < pump->total) {
        Lane *lane = &pump->lanes[pump->started];
        *lane = (Lane){.pump = pump};
        pump->cannot_start = !thread_start(&lane->thread, lane_work, lane);
        pump->started += !pump->cannot_start;
    }
}

/* Writes what is ready and reports progress. Only the calling thread writes, since only it takes signals, and
 * a signal is what ends a write to a stalled pipe. The mutex is held before and after. */
static void caller_serve(Pump *pump) {
    while (!pump->stopped) {
        lanes_start(pump);
        int64_t position = pump->next_write;
        Parcel *parcel = pump->ready[position % pump->window];
        bool satisfied = false;
        mutex_unlock(&pump->mutex);
        bool ok = (!parcel || parcel_write(pump, parcel, position, &satisfied)) &&
                  progress_report(pump, position + (parcel != NULL));
        if (!ok || satisfied || (parcel && position + 1 == pump->total)) {
            pump_stop(pump, !ok);
        }
        mutex_lock(&pump->mutex);
        if (parcel) {
            pump->ready[position % pump->window] = NULL;
            pump->ready_bytes -= parcel->bytes;
            pump->next_write++;
            parcel_recycle(pump, parcel);
            condition_broadcast(&pump->changed);
        }
        if (!pump->ready[pump->next_write % pump->window]) {
            return;
        }
    }
}

/* With the mutex held. May return early, so callers loop on their condition. */
static void lane_wait(Lane *lane) {
    Pump *pump = lane->pump;
    if (!lane->is_caller) {
        condition_wait(&pump->changed, &pump->mutex);
        return;
    }
    if (!pump->ready[pump->next_write % pump->window]) {
        condition_wait_at_most(&pump->changed, &pump->mutex, PROGRESS_MILLISECONDS);
    }
    caller_serve(pump);
}

/* Runs shrink towards the end, so that lanes finish together, and when packets are large, so that a lane can
 * finish its run before the earlier ones are written. The first is short, as all lanes wait while it is
 * taken. */
static int run_length(const Pump *pump) {
    if (pump->started == 1) {
        return 1;
    }
    int64_t length = (pump->total - pump->next_take + pump->started - 1) / pump->started;
    int64_t longest = pump->needs_previous && pump->next_take > 0 ? LONG_RUN : SHORT_RUN;
    int64_t fitting = (int64_t)(LANE_PACKET_BYTES / (pump->recent_bytes + 1)) + 1;
    length = length < longest ? length : longest;
    return (int)(length < fitting ? length : fitting);
}

static void run_take(Lane *lane, Run *run, int wanted) {
    Pump *pump = lane->pump;
    /* A source limits its lanes to save memory. */
    size_t weight = 0, most_weight = LANE_SNAPSHOT_BYTES / (pump->source->most_lanes > 0 ? 4 : 1);
    run->context = pump->last_taken;
    pump->last_taken = NULL;
    while (run->length < wanted && weight < most_weight && !pump->stopped) {
        Snapshot *snapshot = pump->source->type->take(pump->source, index_at(pump, run->first + run->length));
        if (!snapshot) {
            pump_stop(pump, true);
            return;
        }
        weight += snapshot->weight;
        run->snapshots[run->length++] = snapshot;
    }
    if (pump->needs_previous && pump->lane_count > 1 && run->length > 0) {
        pump->last_taken = snapshot_share(run->snapshots[run->length - 1]);
    }
}

/* False when no frames are left. */
static bool run_claim(Lane *lane, Run *run) {
    Pump *pump = lane->pump;
    mutex_lock(&pump->mutex);
    while (!pump->stopped && pump->next_take < pump->total &&
           (pump->taking || pump->next_take + LONG_RUN > pump->next_write + pump->window)) {
        lane_wait(lane);
    }
    if (pump->stopped || pump->next_take == pump->total) {
        mutex_unlock(&pump->mutex);
        return false;
    }
    *run = (Run){.first = pump->next_take};
    int wanted = run_length(pump);
    pump->taking = true;
    mutex_unlock(&pump->mutex);

    run_take(lane, run, wanted);

    mutex_lock(&pump->mutex);
    pump->taking = false;
    pump->next_take += run->length;
    condition_broadcast(&pump->changed);
    mutex_unlock(&pump->mutex);
    return true;
}

/* Left until a lane has work, so that idle ones cost no canvas. */
static bool lane_prepare(Lane *lane) {
    Pump *pump = lane->pump;
    lane->states = calloc(pump->pass->consumer_count, sizeof *lane->states);
    if (!lane->states) {
        return report_no_memory(pump->settings->diagnostics);
    }
    for (; lane->state_count < pump->pass->consumer_count; lane->state_count++) {
        Consumer *consumer = pump->pass->consumers[lane->state_count];
        if (consumer->lane_create) {
            lane->states[lane->state_count] = consumer->lane_create(consumer);
            if (!lane->states[lane->state_count]) {
                return false;
            }
        }
    }
    lane->viewer = pump->source->type->viewer_create(pump->source, pump->wants);
    return lane->viewer != NULL;
}

static void lane_release(Lane *lane) {
    for (size_t i = 0; i < lane->state_count; i++) {
        Consumer *consumer = lane->pump->pass->consumers[i];
        if (consumer->lane_free) {
            consumer->lane_free(consumer, lane->states[i]);
        }
    }
    free(lane->states);
    if (lane->viewer) {
        lane->pump->source->type->viewer_free(lane->viewer);
    }
}

/* Without a parcel the frame is context. */
static bool lane_encode(Lane *lane, Snapshot **snapshot, int64_t position, Parcel *parcel) {
    Pump *pump = lane->pump;
    Picture picture = {0};
    bool shown = pump->source->type->show(lane->viewer, *snapshot, &picture);
    *snapshot = NULL;
    if (!shown) {
        return false;
    }
    LaneFrame frame = {index_at(pump, position), &picture, !parcel};
    for (size_t i = 0; i < pump->pass->consumer_count; i++) {
        Consumer *consumer = pump->pass->consumers[i];
        Buffer *packet = parcel ? &parcel->packets[i] : NULL;
        if (packet) {
            buffer_clear(packet);
        }
        if (!consumer->encode(consumer, lane->states[i], &frame, packet)) {
            return false;
        }
        if (packet && packet->failed) {
            return report_no_memory(pump->settings->diagnostics);
        }
    }
    return true;
}

/* Waits for room; the frame that is next to be written always has it. NULL once the pump has stopped. */
static Parcel *parcel_acquire(Lane *lane, int64_t position) {
    Pump *pump = lane->pump;
    mutex_lock(&pump->mutex);
    while (!pump->stopped && position != pump->next_write &&
           pump->ready_bytes > LANE_PACKET_BYTES * (size_t)pump->started) {
        lane_wait(lane);
    }
    bool stopped = pump->stopped;
    Parcel *parcel = stopped ? NULL : pump->spares;
    if (parcel) {
        pump->spares = parcel->next_spare;
        pump->spare_bytes -= parcel->bytes;
    }
    mutex_unlock(&pump->mutex);
    if (!parcel && !stopped) {
        parcel = calloc(1, sizeof *parcel + pump->pass->consumer_count * sizeof(Buffer));
        if (!parcel) {
            report_no_memory(pump->settings->diagnostics);
            pump_stop(pump, true);
        }
    }
    return parcel;
}

static void parcel_deliver(Lane *lane, Parcel *parcel, int64_t position) {
    Pump *pump = lane->pump;
    size_t used = 0;
    parcel->bytes = 0;
    for (size_t i = 0; i < pump->pass->consumer_count; i++) {
        parcel->bytes += parcel->packets[i].capacity;
        used += parcel->packets[i].length;
    }
    mutex_lock(&pump->mutex);
    pump->ready[position % pump->window] = parcel;
    pump->ready_bytes += parcel->bytes;
    pump->recent_bytes = used;
    if (lane->is_caller) {
        caller_serve(pump);
    } else if (position == pump->next_write) {
        condition_broadcast(&pump->changed);
    }
    mutex_unlock(&pump->mutex);
}

/* False on a failure that has yet to stop the pump. */
static bool run_encode(Lane *lane, Run *run) {
    if (!lane->viewer && !lane_prepare(lane)) {
        return false;
    }
    if (run->context && lane->run_end != run->first &&
        !lane_encode(lane, &run->context, run->first - 1, NULL)) {
        return false;
    }
    lane->run_end = run->first + run->length;
    for (int i = 0; i < run->length; i++) {
        Parcel *parcel = parcel_acquire(lane, run->first + i);
        if (!parcel) {
            break;
        }
        if (!lane_encode(lane, &run->snapshots[i], run->first + i, parcel)) {
            parcel_free(lane->pump, parcel);
            return false;
        }
        parcel_deliver(lane, parcel, run->first + i);
    }
    return true;
}

static void *lane_work(void *argument) {
    Lane *lane = argument;
    Run run;
    while (run_claim(lane, &run)) {
        if (!lane->pump->stopped && !run_encode(lane, &run)) {
            pump_stop(lane->pump, true);
        }
        snapshot_discard(lane->pump, run.context);
        for (int i = 0; i < run.length; i++) {
            snapshot_discard(lane->pump, run.snapshots[i]);
        }
    }
    return NULL;
}

static void lanes_run(Pump *pump) {
    Lane *lanes = pump->lanes;
    lanes[0] = (Lane){.pump = pump, .is_caller = true};
    mutex_lock(&pump->mutex);
    pump->started = 1;
    lanes_start(pump);
    mutex_unlock(&pump->mutex);
    lane_work(&lanes[0]);
    mutex_lock(&pump->mutex);
    while (!pump->stopped) {
        lane_wait(&lanes[0]);
    }
    mutex_unlock(&pump->mutex);
    for (int i = 1; i < pump->started; i++) {
        thread_join(lanes[i].thread);
    }
    for (int i = 0; i < pump->started; i++) {
        lane_release(&lanes[i]);
    }
}

int pump_lanes_fitting(int64_t pixels) {
    int64_t count = (int64_t)(LIMIT_LIVE_BYTES / 2) / (pixels * LANE_BYTES_PER_PIXEL + 1);
    return count < 1 ? 1 : count > MAX_LANES ? MAX_LANES : (int)count;
}

static int lanes_allowed(const Pump *pump) {
    int64_t pixels = pump->wants & WANT_PIXELS ? (int64_t)pump->source->width * pump->source->height : 0;
    const int64_t bounds[] = {pump->settings->threads, pump->total,
                              pump->source->most_lanes > 0 ? pump->source->most_lanes : MAX_LANES,
                              pump_lanes_fitting(pixels)};
    int64_t count = MAX_LANES;
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        count = bounds[i] < count ? bounds[i] : count;
    }
    return count < 1 ? 1 : (int)count;
}

static void pump_release(Pump *pump) {
    snapshot_discard(pump, pump->last_taken);
    for (int64_t i = 0; pump->ready && i < pump->window; i++) {
        parcel_free(pump, pump->ready[i]);
    }
    while (pump->spares) {
        Parcel *parcel = pump->spares;
        pump->spares = parcel->next_spare;
        parcel_free(pump, parcel);
    }
    free(pump->ready);
    mutex_destroy(&pump->mutex);
}

bool pump_run(FrameSource *source, const PumpPass *pass, const PumpSettings *settings) {
    Pump pump = {.source = source,
                 .pass = pass,
                 .settings = settings,
                 .total = pass->indices ? pass->index_count : source->count,
                 .mutex = MUTEX_INITIALIZER};
    if (pump.total == 0 || pass->consumer_count == 0) {
        return true;
    }
    if (!progress_report(&pump, 0)) {
        return false;
    }
    for (size_t i = 0; i < pass->consumer_count; i++) {
        pump.wants |= pass->consumers[i]->wants;
        pump.needs_previous = pump.needs_previous || pass->consumers[i]->needs_previous;
    }
    pump.lane_count = lanes_allowed(&pump);
    pump.window = (int64_t)pump.lane_count * LONG_RUN * 3;
    pump.ready = calloc((size_t)pump.window, sizeof *pump.ready);
    pump.lanes = calloc((size_t)pump.lane_count, sizeof *pump.lanes);
    if (pump.ready && pump.lanes && condition_init(&pump.changed)) {
        lanes_run(&pump);
        condition_destroy(&pump.changed);
    } else {
        pump.failed = !report_no_memory(settings->diagnostics);
    }
    free(pump.lanes);
    pump_release(&pump);
    return !pump.failed;
}
