/* Keeps the state of emitters' copies, and puts one copy's at a time where the evaluator reads it. */
#include "engine/copies.h"

#include "scene/history.h"
#include "scene/sprite.h"

#include <stdlib.h>

static CopyPool *pool_of(const Engine *engine, const Emitter *emitter) {
    return &engine->pools[emitter->index];
}

CopyRecord *copy_record(const Engine *engine, const Emitter *emitter, uint32_t record) {
    const CopyPool *pool = pool_of(engine, emitter);
    return (CopyRecord *)(pool->records + (record - 1) * pool->stride);
}

static void save_fields(const CopyPool *pool, CopyRecord *record) {
    for (const CopyField *field = pool->fields.items; field < pool->fields.items + pool->fields.count;
         field++) {
        memcpy((char *)record + field->offset, field->place, field->size);
    }
}

/* Setting up. */

static void add_field(Engine *engine, CopyPool *pool, void *place, size_t size) {
    CopyField *last = pool->fields.count > 0 ? &pool->fields.items[pool->fields.count - 1] : NULL;
    if (last && (char *)last->place + last->size == (char *)place) {
        last->size += size;
    } else {
        ARENA_PUSH(&engine->state, pool->fields, ((CopyField){place, pool->stride, size}));
    }
    pool->stride += size;
}

#define ADD_FIELDS(list, array, index)                                                                       \
    for (size_t i = 0; i < (list).count; i++) {                                                              \
        add_field(engine, pool, &(array)[index], sizeof *(array));                                           \
    }

/* The bodies come first, in their order, which is how copy_body_state finds them. */
static void list_fields(Engine *engine, const Emitter *emitter, CopyPool *pool) {
    Eval *eval = &engine->eval;
    const Members *own = &emitter->members;
    pool->stride = sizeof(CopyRecord);
    ADD_FIELDS(own->bodies, eval->bodies, own->bodies.items[i]->index)
    ADD_FIELDS(own->last_values, eval->last_values, own->last_values.items[i]->last_value)
    ADD_FIELDS(own->onces, eval->onces, own->onces.items[i]->index)
    ADD_FIELDS(own->sinces, eval->sinces, own->sinces.items[i]->index)
    ADD_FIELDS(own->sampled, eval->histories, own->sampled.items[i]->index)
    ADD_FIELDS(own->sprites, eval->playbacks, node_sprite(own->sprites.items[i])->playback)
    ADD_FIELDS(own->emitters, eval->emitters, own->emitters.items[i]->index)
    ADD_FIELDS(emitter->tracks, eval->tracks, emitter->tracks.items[i])
    ADD_FIELDS(own->timelines, pool->agenda.playheads, i)
    add_field(engine, pool, &pool->agenda.progress, sizeof pool->agenda.progress);
    add_field(engine, pool, &eval->copies[emitter->index], sizeof(Copy));
}

void copies_start_over(Engine *engine) {
    size_t count = engine->scene->emitters.count;
    Eval *eval = &engine->eval;
    eval->copies = arena_array(&engine->state, count, sizeof *eval->copies);
    eval->emitters = arena_array(&engine->state, count, sizeof *eval->emitters);
    CopyPool *pools = arena_array(&engine->state, count, sizeof *pools);
    for (size_t i = 0; i < count; i++) {
        const Emitter *emitter = engine->scene->emitters.items[i];
        agenda_start_over(engine, &pools[i].agenda, &emitter->members);
        list_fields(engine, emitter, &pools[i]);
        pools[i].blank = arena_alloc(&engine->state, pools[i].stride);
        save_fields(&pools[i], pools[i].blank);
    }
    engine->pools = pools;
    engine->copy_count = 0;
    engine->copy_serial = 0;
}

/* Going from copy to copy. */

void copy_forget_values(Engine *engine, const Emitter *emitter) {
    for (size_t i = 0; i < emitter->slots.count; i++) {
        engine->eval.slots[emitter->slots.items[i]].moment = 0;
    }
}

void copy_switch(Engine *engine, const Emitter *emitter, uint32_t record) {
    CopyPool *pool = pool_of(engine, emitter);
    if (pool->present) {
        save_fields(pool, copy_record(engine, emitter, pool->present));
    }
    const char *next = (const char *)(record ? copy_record(engine, emitter, record) : pool->blank);
    for (const CopyField *field = pool->fields.items; field < pool->fields.items + pool->fields.count;
         field++) {
        memcpy(field->place, next + field->offset, field->size);
    }
    pool->present = record;
    copy_forget_values(engine, emitter);
}

uint32_t copy_present(const Engine *engine, const Emitter *emitter) {
    return emitter ? pool_of(engine, emitter)->present : 0;
}

bool copies_next(Engine *engine, const Emitter *emitter) {
    uint32_t present = copy_present(engine, emitter);
    uint32_t next =
        present ? copy_record(engine, emitter, present)->next : engine->eval.emitters[emitter->index].first;
    if (present || next) {
        copy_switch(engine, emitter, next);
    }
    eval_charge(&engine->eval, 1 + pool_of(engine, emitter)->stride / 256 + emitter->slots.count / 16,
                emitter->node->span);
    return next != 0;
}

BodyState *copy_body_state(const Engine *engine, const Emitter *emitter, const Body *body) {
    return (BodyState *)(copy_record(engine, emitter, copy_present(engine, emitter)) + 1) + body->member;
}

/* Adding and removing. */

static uint32_t take_record(Engine *engine, const Emitter *emitter) {
    CopyPool *pool = pool_of(engine, emitter);
    uint32_t record = pool->spare;
    if (record) {
        pool->spare = copy_record(engine, emitter, record)->next;
        return record;
    }
    if (pool->used == pool->capacity) {
        uint32_t capacity = pool->capacity + pool->capacity / 2 + 1;
        engine_charge_bytes(engine, (capacity - pool->capacity) * pool->stride, emitter->node->span);
        char *records = realloc(pool->records, capacity * pool->stride);
        if (!records) {
            eval_fail(&engine->eval, emitter->node->span, "out of memory");
        }
        pool->records = records;
        pool->capacity = capacity;
    }
    return ++pool->used;
}

void copy_add(Engine *engine, const Emitter *emitter) {
    EmitterState *state = &engine->eval.emitters[emitter->index];
    if (engine->copy_count == LIMIT_COPIES) {
        eval_fail(&engine->eval, emitter->node->span,
                  "the emitters pass the limit of 100,000 copies alive at once; lower `count`, `rate` or "
                  "`life`");
    }
    uint32_t number = take_record(engine, emitter);
    CopyRecord *record = copy_record(engine, emitter, number);
    const CopyPool *pool = pool_of(engine, emitter);
    memcpy(record, pool->blank, pool->stride);
    *record = (CopyRecord){.serial = ++engine->copy_serial,
                           .previous = state->last,
                           .owner = copy_present(engine, emitter->node->copied_by)};
    *(state->last ? &copy_record(engine, emitter, state->last)->next : &state->first) = number;
    state->last = number;
    state->alive++;
    engine->copy_count++;
    copy_switch(engine, emitter, number);
    eval_charge(&engine->eval, 8 + pool->stride / 256, emitter->node->span);
}

static void release(Engine *engine, KeptValue *kept) {
    engine->kept_bytes -= kept->size;
    kept_value_free(kept);
}

/* What the present copy holds on the heap. */
static void release_values(Engine *engine, const Emitter *emitter) {
    Eval *eval = &engine->eval;
    const Members *own = &emitter->members;
    for (size_t i = 0; i < emitter->tracks.count; i++) {
        release(engine, &eval->tracks[emitter->tracks.items[i]].from);
        release(engine, &eval->tracks[emitter->tracks.items[i]].to);
    }
    for (size_t i = 0; i < own->last_values.count; i++) {
        release(engine, &eval->last_values[own->last_values.items[i]->last_value]);
    }
    for (size_t i = 0; i < own->onces.count; i++) {
        release(engine, &eval->onces[own->onces.items[i]->index]);
    }
    histories_clear(engine, own);
}

static void remove_all(Engine *engine, const Emitter *emitter) {
    const EmitterState *state = &engine->eval.emitters[emitter->index];
    while (state->first) {
        copy_switch(engine, emitter, state->first);
        copy_remove(engine, emitter);
    }
}

void copy_remove(Engine *engine, const Emitter *emitter) {
    for (size_t i = 0; i < emitter->members.emitters.count; i++) {
        remove_all(engine, emitter->members.emitters.items[i]);
    }
    release_values(engine, emitter);
    CopyPool *pool = pool_of(engine, emitter);
    EmitterState *state = &engine->eval.emitters[emitter->index];
    CopyRecord *record = copy_record(engine, emitter, pool->present);
    uint32_t previous = record->previous;
    *(previous ? &copy_record(engine, emitter, previous)->next : &state->first) = record->next;
    *(record->next ? &copy_record(engine, emitter, record->next)->previous : &state->last) = previous;
    *record = (CopyRecord){.next = pool->spare};
    pool->spare = pool->present;
    pool->present = 0;
    state->alive--;
    engine->copy_count--;
    copy_switch(engine, emitter, previous);
}

void copies_free(Engine *engine) {
    const Scene *scene = engine->scene;
    if (!engine->pools) {
        return;
    }
    /* A failure may have left copies present. Inner emitters come later in the list. */
    for (size_t i = scene->emitters.count; i-- > 0;) {
        copy_switch(engine, scene->emitters.items[i], 0);
    }
    for (size_t i = 0; i < scene->members.emitters.count; i++) {
        remove_all(engine, scene->members.emitters.items[i]);
    }
    for (size_t i = 0; i < scene->emitters.count; i++) {
        free(engine->pools[i].records);
    }
    engine->pools = NULL;
}
