#include "frames/pump.h"

#include "base/limits.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define MAX_LANES 256
#define LONG_RUN 32                           /* when each run costs a context frame */
#define SHORT_RUN 8                           /* otherwise */
#define LANE_SNAPSHOT_BYTES ((size_t)6 << 20) /* a run ends once it holds this much */
#define LANE_PACKET_BYTES ((size_t)6 << 20)   /* waiting to be written, for each lane */
#define LANE_BYTES_PER_PIXEL 16               /* a guess at a viewer and its encoders */
#define WORKER_STACK_BYTES ((size_t)8 << 20)  /* whatever `ulimit -s` says */
#define PROGRESS_NANOSECONDS 50000000

/* What the consumers made of one frame. */
typedef struct Parcel {
    struct Parcel *next_spare;
    size_t bytes;
    Buffer packets[];
} Parcel;

/* A position counts the frames of the pass; it equals the index unless the pass lists its frames. */
typedef struct {
    FrameSource *source;
    const PumpPass *pass;
    const PumpSettings *settings;
    int64_t total, window;
    int lane_count;
    unsigned wants;
    bool needs_previous;
    atomic_bool stopped, failed;

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t changed;
    bool taking;          /* a lane is calling `take`; only that lane touches `last_taken` */
    Snapshot *last_taken; /* a share of the frame before `next_take`: the next run's context */
    int64_t next_take, next_write;
    Parcel **ready; /* a ring of `window` positions */
    Parcel *spares;
    size_t ready_bytes, spare_bytes, recent_bytes;
} Pump;

typedef struct {
    Pump *pump;
    pthread_t thread;
    bool is_caller;
    Viewer *viewer;
    void **states; /* one for each consumer */
    size_t state_count;
    int64_t run_end; /* of its last run */
} Lane;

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
    pthread_mutex_lock(&pump->mutex);
    if (failed) {
        pump->failed = true;
    }
    pump->stopped = true;
    pthread_cond_broadcast(&pump->changed);
    pthread_mutex_unlock(&pump->mutex);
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

/* Writes what is ready and reports progress. Only the calling thread writes, since only it takes signals, and
 * a signal is what ends a write to a stalled pipe. The mutex is held before and after. */
static void caller_serve(Pump *pump) {
    while (!pump->stopped) {
        int64_t position = pump->next_write;
        Parcel *parcel = pump->ready[position % pump->window];
        bool satisfied = false;
        pthread_mutex_unlock(&pump->mutex);
        bool ok = (!parcel || parcel_write(pump, parcel, position, &satisfied)) &&
                  progress_report(pump, position + (parcel != NULL));
        if (!ok || satisfied || (parcel && position + 1 == pump->total)) {
            pump_stop(pump, !ok);
        }
        pthread_mutex_lock(&pump->mutex);
        if (parcel) {
            pump->ready[position % pump->window] = NULL;
            pump->ready_bytes -= parcel->bytes;
            pump->next_write++;
            parcel_recycle(pump, parcel);
            pthread_cond_broadcast(&pump->changed);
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
        pthread_cond_wait(&pump->changed, &pump->mutex);
        return;
    }
    if (!pump->ready[pump->next_write % pump->window]) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_nsec += PROGRESS_NANOSECONDS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        pthread_cond_timedwait(&pump->changed, &pump->mutex, &until);
    }
    caller_serve(pump);
}

/* Runs shrink towards the end, so that lanes finish together, and when packets are large, so that a lane can
 * finish its run before the earlier ones are written. The first is short, as all lanes wait while it is
 * taken. */
static int run_length(const Pump *pump) {
    if (pump->lane_count == 1) {
        return 1;
    }
    int64_t length = (pump->total - pump->next_take + pump->lane_count - 1) / pump->lane_count;
    int64_t longest = pump->needs_previous && pump->next_take > 0 ? LONG_RUN : SHORT_RUN;
    int64_t fitting = (int64_t)(LANE_PACKET_BYTES / (pump->recent_bytes + 1)) + 1;
    length = length < longest ? length : longest;
    return (int)(length < fitting ? length : fitting);
}

static void run_take(Lane *lane, Run *run, int wanted) {
    Pump *pump = lane->pump;
    size_t weight = 0;
    run->context = pump->last_taken;
    pump->last_taken = NULL;
    while (run->length < wanted && weight < LANE_SNAPSHOT_BYTES && !pump->stopped) {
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
    pthread_mutex_lock(&pump->mutex);
    while (!pump->stopped && pump->next_take < pump->total &&
           (pump->taking || pump->next_take + LONG_RUN > pump->next_write + pump->window)) {
        lane_wait(lane);
    }
    if (pump->stopped || pump->next_take == pump->total) {
        pthread_mutex_unlock(&pump->mutex);
        return false;
    }
    *run = (Run){.first = pump->next_take};
    int wanted = run_length(pump);
    pump->taking = true;
    pthread_mutex_unlock(&pump->mutex);

    run_take(lane, run, wanted);

    pthread_mutex_lock(&pump->mutex);
    pump->taking = false;
    pump->next_take += run->length;
    pthread_cond_broadcast(&pump->changed);
    pthread_mutex_unlock(&pump->mutex);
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
    pthread_mutex_lock(&pump->mutex);
    while (!pump->stopped && position != pump->next_write &&
           pump->ready_bytes > LANE_PACKET_BYTES * (size_t)pump->lane_count) {
        lane_wait(lane);
    }
    bool stopped = pump->stopped;
    Parcel *parcel = stopped ? NULL : pump->spares;
    if (parcel) {
        pump->spares = parcel->next_spare;
        pump->spare_bytes -= parcel->bytes;
    }
    pthread_mutex_unlock(&pump->mutex);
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
    pthread_mutex_lock(&pump->mutex);
    pump->ready[position % pump->window] = parcel;
    pump->ready_bytes += parcel->bytes;
    pump->recent_bytes = used;
    if (lane->is_caller) {
        caller_serve(pump);
    } else if (position == pump->next_write) {
        pthread_cond_broadcast(&pump->changed);
    }
    pthread_mutex_unlock(&pump->mutex);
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

/* Starts lanes 1 and up, and returns how many lanes there then are. Signals stay with the caller's threads.
 */
static int workers_start(Lane *lanes, int wanted) {
    pthread_attr_t attributes;
    if (wanted == 1 || pthread_attr_init(&attributes) != 0) {
        return 1;
    }
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    sigset_t blocked, before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int count = 1;
    while (count < wanted &&
           pthread_create(&lanes[count].thread, &attributes, lane_work, &lanes[count]) == 0) {
        count++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return count;
}

static void lanes_run(Pump *pump, Lane *lanes) {
    lanes[0] = (Lane){.pump = pump, .is_caller = true};
    for (int i = 1; i < pump->lane_count; i++) {
        lanes[i] = (Lane){.pump = pump};
    }
    int started = workers_start(lanes, pump->lane_count);
    lane_work(&lanes[0]);
    pthread_mutex_lock(&pump->mutex);
    while (!pump->stopped) {
        lane_wait(&lanes[0]);
    }
    pthread_mutex_unlock(&pump->mutex);
    for (int i = 1; i < started; i++) {
        pthread_join(lanes[i].thread, NULL);
    }
    for (int i = 0; i < started; i++) {
        lane_release(&lanes[i]);
    }
}

static int lanes_allowed(const Pump *pump) {
    int64_t pixels = pump->wants & WANT_PIXELS ? (int64_t)pump->source->width * pump->source->height : 0;
    const int64_t bounds[] = {pump->settings->threads, pump->total,
                              (int64_t)(LIMIT_LIVE_BYTES / 2) / (pixels * LANE_BYTES_PER_PIXEL + 1)};
    int64_t count = MAX_LANES;
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        count = bounds[i] < count ? bounds[i] : count;
    }
    return count < 1 ? 1 : (int)count;
}

static bool condition_create(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0) {
        return false;
    }
    bool ok = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
              pthread_cond_init(condition, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return ok;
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
    pthread_mutex_destroy(&pump->mutex);
}

bool pump_run(FrameSource *source, const PumpPass *pass, const PumpSettings *settings) {
    Pump pump = {.source = source,
                 .pass = pass,
                 .settings = settings,
                 .total = pass->indices ? pass->index_count : source->count,
                 .mutex = PTHREAD_MUTEX_INITIALIZER};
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
    Lane *lanes = calloc((size_t)pump.lane_count, sizeof *lanes);
    if (pump.ready && lanes && condition_create(&pump.changed)) {
        lanes_run(&pump, lanes);
        pthread_cond_destroy(&pump.changed);
    } else {
        pump.failed = !report_no_memory(settings->diagnostics);
    }
    free(lanes);
    pump_release(&pump);
    return !pump.failed;
}
