#include "engine/checkpoints.h"

#include "engine/copies.h"
#include "scene/history.h"
#include "scene/sprite.h"

#include <stdlib.h>

/* In operations: about a millisecond. */
#define LEAST_SPACING 50000

struct Checkpoint {
    double position;
    int64_t done;
    uint64_t work;
    Buffer state;
    Buffer values; /* the KeptValues that own memory, in the order that transfer_state meets them */
    size_t bytes;
};

/* One walk over the state serves both directions, so the two can't disagree. */
typedef struct {
    Checkpoint *saved;          /* either this, */
    const char *state, *values; /* or what is left to restore */
    bool failed;
} Transfer;

static void transfer_bytes(Transfer *transfer, void *place, size_t size) {
    if (size > 0 && transfer->saved) {
        buffer_append(&transfer->saved->state, place, size);
    } else if (size > 0) {
        memcpy(place, transfer->state, size);
        transfer->state += size;
    }
}

#define TRANSFER(place) transfer_bytes(transfer, &(place), sizeof(place))
#define TRANSFER_ARRAY(array, count) transfer_bytes(transfer, array, (count) * sizeof *(array))

/* The next two follow the bytes of what they are given, which until then point to memory of the past. */

static void transfer_kept(Transfer *transfer, KeptValue *kept) {
    if (!kept->storage) {
        return;
    }
    KeptValue copy = {0};
    if (!transfer->saved) {
        memcpy(&copy, transfer->values, sizeof copy);
        transfer->values += sizeof copy;
        *kept = (KeptValue){0};
        transfer->failed |= !value_keep(kept, copy.value);
    } else if (buffer_reserve(&transfer->saved->values, sizeof copy) && value_keep(&copy, kept->value)) {
        buffer_append(&transfer->saved->values, &copy, sizeof copy);
        transfer->saved->bytes += copy.size;
    } else {
        transfer->failed = true;
    }
}

static void transfer_history(Transfer *transfer, History *history) {
    if (history->capacity == 0) {
        return;
    }
    if (!transfer->saved) {
        history->ring = calloc(history->capacity, sizeof(Sample));
    }
    bool is_lost = !history->ring;
    for (size_t i = 0; i < history->count; i++) {
        Sample spare = {0}, *sample = is_lost ? &spare : history_sample(history, i);
        TRANSFER(*sample);
        transfer_kept(transfer, &sample->kept);
        kept_value_free(&spare.kept);
    }
    if (is_lost) {
        *history = (History){0};
        transfer->failed = true;
    }
}

static void transfer_track(Transfer *transfer, Track *track) {
    transfer_kept(transfer, &track->from);
    transfer_kept(transfer, &track->to);
}

/* What a record's fields own. They lie where the places of the present copy say. */
static void transfer_record(Transfer *transfer, Engine *engine, const Emitter *emitter, uint32_t record) {
    Eval *eval = &engine->eval;
    const Members *own = &emitter->members;
    copy_switch(engine, emitter, record);
    for (size_t i = 0; i < emitter->tracks.count; i++) {
        transfer_track(transfer, &eval->tracks[emitter->tracks.items[i]]);
    }
    for (size_t i = 0; i < own->last_values.count; i++) {
        transfer_kept(transfer, &eval->last_values[own->last_values.items[i]->last_value]);
    }
    for (size_t i = 0; i < own->onces.count; i++) {
        transfer_kept(transfer, &eval->onces[own->onces.items[i]->index]);
    }
    for (size_t i = 0; i < own->sampled.count; i++) {
        transfer_history(transfer, &eval->histories[own->sampled.items[i]->index]);
    }
}

static void transfer_pool(Transfer *transfer, Engine *engine, const Emitter *emitter) {
    CopyPool *pool = &engine->pools[emitter->index];
    TRANSFER(pool->used);
    TRANSFER(pool->spare);
    TRANSFER_ARRAY(pool->records, pool->used * pool->stride);
    for (uint32_t record = 1; record <= pool->used; record++) {
        if (copy_record(engine, emitter, record)->serial != 0) {
            transfer_record(transfer, engine, emitter, record);
        }
    }
    copy_switch(engine, emitter, 0);
}

/* Makes all the room that the rest needs, while a failure still leaves nothing half restored. */
static void transfer_sizes(Transfer *transfer, Engine *engine) {
    CopyQueue *queue = &engine->queue;
    TRANSFER(queue->heap.count);
    if (!transfer->saved) {
        queue->heap.items = arena_array(&engine->state, queue->heap.count, sizeof(CopyEvent));
        queue->heap.capacity = queue->heap.count;
    }
    for (size_t i = 0; i < engine->scene->emitters.count; i++) {
        CopyPool *pool = &engine->pools[i];
        TRANSFER(pool->capacity);
        if (!transfer->saved && pool->capacity > 0) {
            pool->records = malloc(pool->capacity * pool->stride);
            transfer->failed |= !pool->records;
        }
    }
}

/* No copy is present, so the places of emitters' nodes are blank. */
static void transfer_state(Transfer *transfer, Engine *engine) {
    const Scene *scene = engine->scene;
    Eval *eval = &engine->eval;
    transfer_sizes(transfer, engine);
    if (transfer->failed) {
        return;
    }
    TRANSFER(engine->position);
    TRANSFER(engine->done);
    TRANSFER(engine->stepping);
    TRANSFER(engine->work);
    TRANSFER(engine->events);
    TRANSFER(engine->kept_bytes);
    TRANSFER(engine->next_assertion);
    TRANSFER(engine->copy_count);
    TRANSFER(engine->copy_serial);
    TRANSFER(engine->queue.pushed);
    TRANSFER(engine->agenda.progress);
    TRANSFER(eval->step_time);
    TRANSFER_ARRAY(engine->queue.heap.items, engine->queue.heap.count);
    TRANSFER_ARRAY(engine->agenda.playheads, engine->agenda.progress.playhead_count);
    TRANSFER_ARRAY(eval->bodies, scene->bodies.count);
    TRANSFER_ARRAY(eval->playbacks, scene->sprites.count);
    TRANSFER_ARRAY(eval->sinces, scene->sinces.count);
    TRANSFER_ARRAY(eval->emitters, scene->emitters.count);
    TRANSFER_ARRAY(eval->tracks, scene->track_count);
    TRANSFER_ARRAY(eval->last_values, scene->last_values.count);
    TRANSFER_ARRAY(eval->onces, scene->onces.count);
    TRANSFER_ARRAY(eval->histories, scene->sampled.count);
    for (size_t i = 0; i < scene->track_count; i++) {
        transfer_track(transfer, &eval->tracks[i]);
    }
    for (size_t i = 0; i < scene->last_values.count; i++) {
        transfer_kept(transfer, &eval->last_values[i]);
    }
    for (size_t i = 0; i < scene->onces.count; i++) {
        transfer_kept(transfer, &eval->onces[i]);
    }
    for (size_t i = 0; i < scene->sampled.count; i++) {
        transfer_history(transfer, &eval->histories[i]);
    }
    for (size_t i = 0; i < scene->emitters.count; i++) {
        transfer_pool(transfer, engine, scene->emitters.items[i]);
    }
}

bool checkpoint_restore(Engine *engine, const Checkpoint *checkpoint) {
    Transfer transfer = {.state = checkpoint->state.data, .values = buffer_str(&checkpoint->values).data};
    transfer_state(&transfer, engine);
    return !transfer.failed;
}

static void checkpoint_free(Checkpoint *checkpoint) {
    for (size_t at = 0; at < checkpoint->values.length; at += sizeof(KeptValue)) {
        kept_value_free((KeptValue *)(checkpoint->values.data + at));
    }
    buffer_free(&checkpoint->values);
    buffer_free(&checkpoint->state);
}

void checkpoints_free(Checkpoints *checkpoints) {
    for (size_t i = 0; i < checkpoints->count; i++) {
        checkpoint_free(&checkpoints->items[i]);
    }
    free(checkpoints->items);
    *checkpoints = (Checkpoints){0};
}

/* A buffer's spare room would take up to half of the memory. */
static void shrink_to_fit(Buffer *buffer) {
    char *data = malloc(buffer->length);
    if (data) {
        memcpy(data, buffer->data, buffer->length);
        free(buffer->data);
        buffer->data = data;
        buffer->capacity = buffer->length;
    }
}

static bool checkpoint_take(Engine *engine, double position, Checkpoint *checkpoint) {
    *checkpoint = (Checkpoint){position, engine->done, .work = engine->work};
    Transfer transfer = {.saved = checkpoint};
    double sought = engine->position;
    engine->position = position;
    transfer_state(&transfer, engine);
    engine->position = sought;
    if (transfer.failed || checkpoint->state.failed) {
        checkpoint_free(checkpoint);
        return false;
    }
    shrink_to_fit(&checkpoint->state);
    checkpoint->bytes += sizeof *checkpoint + checkpoint->state.capacity + checkpoint->values.capacity;
    return true;
}

/* Choosing which to keep. Work is cut into stretches of `spacing`, and each gets one. */

/* How many lie at or before `time`. */
static size_t count_until(const Checkpoints *checkpoints, double time) {
    size_t count = 0;
    for (size_t end = checkpoints->count; count < end;) {
        size_t middle = (count + end) / 2;
        if (number_less(time, checkpoints->items[middle].position)) {
            end = middle;
        } else {
            count = middle + 1;
        }
    }
    return count;
}

static void thin_out(Checkpoints *checkpoints) {
    checkpoints->spacing += checkpoints->spacing / 2;
    size_t kept = 0;
    uint64_t stretch = 0; /* starting over serves the first */
    for (size_t i = 0; i < checkpoints->count; i++) {
        Checkpoint *checkpoint = &checkpoints->items[i];
        if (checkpoint->work / checkpoints->spacing > stretch) {
            stretch = checkpoint->work / checkpoints->spacing;
            checkpoints->items[kept++] = *checkpoint;
        } else {
            checkpoints->bytes -= checkpoint->bytes;
            checkpoint_free(checkpoint);
        }
    }
    checkpoints->count = kept;
}

static bool make_room(Checkpoints *checkpoints) {
    if (checkpoints->count < checkpoints->capacity) {
        return true;
    }
    size_t capacity = 2 * checkpoints->capacity + 1;
    Checkpoint *items = realloc(checkpoints->items, capacity * sizeof *items);
    if (items) {
        checkpoints->items = items;
        checkpoints->capacity = capacity;
    }
    return items != NULL;
}

static void add(Engine *engine, double position) {
    Checkpoints *checkpoints = &engine->checkpoints;
    Checkpoint checkpoint;
    if (engine->kept_bytes > CHECKPOINT_BYTES || !make_room(checkpoints) ||
        !checkpoint_take(engine, position, &checkpoint)) {
        return;
    }
    if (checkpoints->spacing == 0 && checkpoints->bytes + checkpoint.bytes > CHECKPOINT_BYTES) {
        checkpoint_free(&checkpoint);
        return;
    }
    size_t at = count_until(checkpoints, position);
    memmove(checkpoints->items + at + 1, checkpoints->items + at,
            (checkpoints->count++ - at) * sizeof checkpoint);
    checkpoints->items[at] = checkpoint;
    checkpoints->bytes += checkpoint.bytes;
    while (checkpoints->spacing > 0 && checkpoints->bytes > CHECKPOINT_BYTES) {
        thin_out(checkpoints);
    }
}

void engine_checkpoint(Engine *engine) {
    const Checkpoints *checkpoints = &engine->checkpoints;
    size_t before = count_until(checkpoints, engine->position);
    if (engine->is_stateful && engine->done > 0 &&
        (before == 0 || checkpoints->items[before - 1].done < engine->done)) {
        add(engine, engine->position);
    }
}

void engine_expect_seeks(Engine *engine) {
    if (engine->checkpoints.spacing == 0) {
        engine->checkpoints.spacing = LEAST_SPACING;
    }
}

void checkpoints_offer(Engine *engine) {
    const Checkpoints *checkpoints = &engine->checkpoints;
    if (checkpoints->spacing == 0) {
        return;
    }
    double position = engine->eval.step_time;
    size_t before = count_until(checkpoints, position);
    uint64_t work = before > 0 ? checkpoints->items[before - 1].work : 0;
    if (engine->work / checkpoints->spacing > work / checkpoints->spacing) {
        add(engine, position);
    }
}

static bool can_go_on(const Engine *engine, double time) {
    return !engine->broken && !number_less(time, engine->position);
}

const Checkpoint *checkpoints_find(const Engine *engine, double time) {
    size_t before = count_until(&engine->checkpoints, time);
    const Checkpoint *found = before > 0 ? &engine->checkpoints.items[before - 1] : NULL;
    bool saves_little = found && can_go_on(engine, time) &&
                        (found->done <= engine->done + 1 || found->work < engine->work + LEAST_SPACING);
    return saves_little ? NULL : found;
}

double engine_seek_origin(const Engine *engine, double time) {
    const Checkpoint *found = checkpoints_find(engine, time);
    return !engine->is_stateful      ? time
           : found                   ? found->position
           : can_go_on(engine, time) ? engine->position
                                     : 0;
}

uint64_t engine_work(const Engine *engine) {
    return engine->work;
}
