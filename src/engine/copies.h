/* The copies that emitters make. An emitter's nodes exist once, and have one place in each of the evaluator's
 * arrays. The *present* copy has its state in those places, and the others have theirs in records. */
#ifndef ANIM_ENGINE_COPIES_H
#define ANIM_ENGINE_COPIES_H

#include "engine/state.h"
#include "scene/kinds/emitter.h"

/* The head of a record, which its fields follow. Records are numbered from 1, and 0 is none. */
typedef struct {
    uint64_t serial;         /* no other copy has it; 0 in a spare record */
    uint32_t previous, next; /* by birth */
    uint32_t owner;          /* for an emitter within a copy, that copy's record */
} CopyRecord;

/* A part of the engine's state that each copy has its own of. */
typedef struct {
    void *place;
    size_t offset, size; /* in a record */
} CopyField;

/* All copies of one Emitter. Records name each other by number, so the array can be copied as it is. Only
 * their KeptValues and Histories own memory, as the scene's own do. */
struct CopyPool {
    char *records; /* on the heap */
    uint32_t used, capacity, spare;
    uint32_t present; /* 0 between calls into the engine */
    /* These are fixed, but for the fields of `agenda`. */
    size_t stride;
    ARENA_LIST(CopyField) fields;
    CopyRecord *blank; /* a copy before its birth, which is what the places hold while none is present */
    Agenda agenda;
};

/* After the evaluator's other arrays are made. */
void copies_start_over(Engine *engine);
void copies_free(Engine *engine);

/* Valid until the emitter adds a copy. */
CopyRecord *copy_record(const Engine *engine, const Emitter *emitter, uint32_t record);
/* `emitter` may be NULL. */
uint32_t copy_present(const Engine *engine, const Emitter *emitter);
/* Puts the present copy away, and makes this one present. */
void copy_switch(Engine *engine, const Emitter *emitter, uint32_t record);
/* Makes each copy present in turn, from the oldest: `while (copies_next(engine, emitter)) { … }`. */
bool copies_next(Engine *engine, const Emitter *emitter);
/* For the present copy alone, what starting a new moment does. */
void copy_forget_values(Engine *engine, const Emitter *emitter);
/* Where the present copy's body is kept once the copy is put away. */
BodyState *copy_body_state(const Engine *engine, const Emitter *emitter, const Body *body);

/* The new copy is blank, and present. */
void copy_add(Engine *engine, const Emitter *emitter);
/* Removes the present copy. The one before it becomes present, so that copies_next goes on. */
void copy_remove(Engine *engine, const Emitter *emitter);

#endif
