#include "engine/rosters.h"

#include "engine/state.h"
#include "scene/history.h"
#include "scene/kinds/emitter.h"

#include <stdlib.h>

/* A parent gets a roster if so many of its children come or go. */
#define LEAST_TRANSIENTS 16

typedef struct {
    double begin;
    const void *item;
    const Node *node; /* whose end is the item's */
    uint32_t order;
    bool was_gone;
} Entry;

struct Roster {
    Entry *entries; /* by `begin` */
    size_t entry_count, admitted;
    double time; /* up to which they are */
    /* Those on it, by `order`. */
    Entry **present;
    const void **items;
    size_t count;
};

static void roster_open(Roster *roster, Arena *arena, size_t capacity) {
    *roster = (Roster){.entries = arena_array(arena, capacity, sizeof(Entry)),
                       .present = (Entry **)arena_array(arena, capacity, sizeof(Entry *)),
                       .items = (const void **)arena_array(arena, capacity, sizeof(void *))};
}

static void roster_add(Roster *roster, const void *item, const Node *node, double begin) {
    roster->entries[roster->entry_count] = (Entry){begin, item, node, .order = (uint32_t)roster->entry_count};
    roster->entry_count++;
}

static int compare_orders(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    return a->order < b->order ? -1 : a->order > b->order;
}

static int compare_begins(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    return a->begin != b->begin ? (a->begin < b->begin ? -1 : 1) : compare_orders(a, b);
}

static void sort_entries(Entry *entries, size_t count, int (*compare)(const void *, const void *)) {
    for (size_t i = 1; i < count; i++) {
        if (compare(&entries[i - 1], &entries[i]) > 0) {
            qsort(entries, count, sizeof *entries, compare);
            return;
        }
    }
}

static void roster_start_over(Roster *roster) {
    sort_entries(roster->entries, roster->admitted ? roster->admitted : roster->entry_count, compare_begins);
    roster->admitted = roster->count = 0;
}

static void roster_place(Roster *roster, size_t at, Entry *entry) {
    roster->present[at] = entry;
    roster->items[at] = entry->item;
}

static void roster_admit(Roster *roster, double time) {
    Entry *newcomers = roster->entries + roster->admitted;
    size_t left = 0, old = roster->count;
    while (roster->admitted + left < roster->entry_count && !number_less(time, newcomers[left].begin)) {
        left++;
    }
    sort_entries(newcomers, left, compare_orders);
    roster->time = time;
    roster->admitted += left;
    roster->count += left;
    while (left > 0) { /* a merge from the back */
        size_t at = old + left - 1;
        bool is_old = old > 0 && roster->present[old - 1]->order > newcomers[left - 1].order;
        roster_place(roster, at, is_old ? roster->present[--old] : &newcomers[--left]);
    }
}

static void roster_dismiss(Roster *roster, Eval *eval, bool (*leaves)(Eval *, Entry *)) {
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++) {
        if (!leaves(eval, roster->present[i])) {
            roster_place(roster, kept++, roster->present[i]);
        }
    }
    roster->count = kept;
}

/* The limit on a frame's work must not depend on how long the roster is. */
static bool is_gone(Eval *eval, Entry *entry) {
    size_t operations = eval->operations;
    eval->operations = 0;
    bool gone = node_is_gone(eval, entry->node);
    eval->operations = operations;
    return gone;
}

/* Members. A `since` is read whether or not its node exists, so all of those stay. */

enum {
    ROSTER_BODIES,
    ROSTER_LAST_VALUES,
    ROSTER_SAMPLED,
    ROSTER_SPRITES,
    ROSTER_EMITTERS,
    ROSTER_ASSERTIONS,
    MEMBER_ROSTERS
};

static Roster *list_members(Arena *arena, const Scene *scene) {
    const Members *all = &scene->members;
    Roster *rosters = arena_array(arena, MEMBER_ROSTERS, sizeof *rosters);
    const size_t counts[MEMBER_ROSTERS] = {all->bodies.count,   all->last_values.count,
                                           all->sampled.count,  all->sprites.count,
                                           all->emitters.count, scene->assertions.count};
    for (int kind = 0; kind < MEMBER_ROSTERS; kind++) {
        roster_open(&rosters[kind], arena, counts[kind]);
    }
    for (size_t i = 0; i < all->bodies.count; i++) {
        const Body *body = all->bodies.items[i];
        roster_add(&rosters[ROSTER_BODIES], body, body->node, body->node->begin);
    }
    for (size_t i = 0; i < all->last_values.count; i++) {
        const Slot *slot = all->last_values.items[i];
        roster_add(&rosters[ROSTER_LAST_VALUES], slot, slot->owner, slot->owner->begin);
    }
    for (size_t i = 0; i < all->sampled.count; i++) {
        const Sampled *sampled = all->sampled.items[i];
        roster_add(&rosters[ROSTER_SAMPLED], sampled, sampled->node,
                   sampled->before_start ? 0 : sampled->node->begin);
    }
    for (size_t i = 0; i < all->sprites.count; i++) {
        const Node *sprite = all->sprites.items[i];
        roster_add(&rosters[ROSTER_SPRITES], sprite, sprite, sprite->begin);
    }
    for (size_t i = 0; i < all->emitters.count; i++) {
        const Emitter *emitter = all->emitters.items[i];
        roster_add(&rosters[ROSTER_EMITTERS], emitter, emitter->node, emitter->node->begin);
    }
    for (size_t i = 0; i < scene->assertions.count && scene->assertions.items[i].frame == EVERY_FRAME; i++) {
        const Assertion *assertion = &scene->assertions.items[i];
        roster_add(&rosters[ROSTER_ASSERTIONS], assertion, assertion->node, assertion->node->begin);
    }
    for (int kind = 0; kind < MEMBER_ROSTERS; kind++) {
        roster_start_over(&rosters[kind]);
    }
    return rosters;
}

#define SHOW_ROSTER(list, Type, kind)                                                                        \
    ((list).items = (const Type **)rosters[kind].items, (list).count = rosters[kind].count)

void rosters_admit_members(Engine *engine, double time) {
    Members *members = &engine->rosters.members;
    if (!engine->rosters.of_members) {
        engine->rosters.of_members = list_members(&engine->state, engine->scene);
        *members = engine->scene->members;
    }
    Roster *rosters = engine->rosters.of_members;
    for (int kind = 0; kind < MEMBER_ROSTERS; kind++) {
        roster_admit(&rosters[kind], time);
    }
    SHOW_ROSTER(members->bodies, Body, ROSTER_BODIES);
    SHOW_ROSTER(members->last_values, Slot, ROSTER_LAST_VALUES);
    SHOW_ROSTER(members->sampled, Sampled, ROSTER_SAMPLED);
    SHOW_ROSTER(members->sprites, Node, ROSTER_SPRITES);
    SHOW_ROSTER(members->emitters, Emitter, ROSTER_EMITTERS);
    SHOW_ROSTER(engine->rosters.assertions, Assertion, ROSTER_ASSERTIONS);
    engine->rosters.general_assertions = rosters[ROSTER_ASSERTIONS].entry_count;
}

/* One more step leaves a body with the same pose before and after, and then nothing changes it. */
static bool stays_gone(Eval *eval, Entry *entry) {
    bool was_gone = entry->was_gone;
    entry->was_gone = is_gone(eval, entry);
    return was_gone && entry->was_gone;
}

static bool stays_empty(Eval *eval, Entry *entry) {
    const Emitter *emitter = entry->item;
    return stays_gone(eval, entry) && eval->emitters[emitter->index].alive == 0;
}

void rosters_dismiss_members(Engine *engine) {
    for (int kind = 0; engine->rosters.of_members && kind < MEMBER_ROSTERS; kind++) {
        roster_dismiss(&engine->rosters.of_members[kind], &engine->eval,
                       kind == ROSTER_EMITTERS ? stays_empty : stays_gone);
    }
}

/* Children. */

static Roster *list_children(Arena *arena, const Node *parent) {
    size_t count = 0, transients = 0;
    for (const Node *child = parent->first_child; child; child = child->next_sibling) {
        count++;
        transients += child->begin > parent->begin || child->finish < parent->finish ||
                      child->destroyable != parent->destroyable;
    }
    Roster *roster = ARENA_NEW(arena, Roster);
    if (transients >= LEAST_TRANSIENTS) {
        roster_open(roster, arena, count);
        for (const Node *child = parent->first_child; child; child = child->next_sibling) {
            roster_add(roster, child, child, child->begin);
        }
        roster_start_over(roster);
    }
    return roster;
}

static Roster *children_roster(Engine *engine, const Node *parent) {
    Rosters *rosters = &engine->rosters;
    if (parent->index >= rosters->parent_count) {
        size_t count = 2 * (size_t)parent->index + 1;
        Roster **grown = (Roster **)arena_array(&engine->state, count, sizeof(Roster *));
        for (size_t i = 0; i < rosters->parent_count; i++) {
            grown[i] = rosters->of_children[i];
        }
        rosters->of_children = grown;
        rosters->parent_count = count;
    }
    if (!rosters->of_children[parent->index]) {
        rosters->of_children[parent->index] = list_children(&engine->state, parent);
    }
    return rosters->of_children[parent->index];
}

static bool has_many_children(const Node *parent) {
    const Node *child = parent->first_child;
    for (int i = 1; child && i < LEAST_TRANSIENTS; i++) {
        child = child->next_sibling;
    }
    return child != NULL;
}

NodeList rosters_children(Engine *engine, const Node *parent) {
    /* Each copy has times of its own. */
    if (!has_many_children(parent) || parent->first_child->copied_by) {
        return (NodeList){0};
    }
    Roster *roster = children_roster(engine, parent);
    if (!roster->entries) {
        return (NodeList){0};
    }
    if (engine->eval.time < roster->time) {
        roster_start_over(roster);
    }
    roster_admit(roster, engine->eval.time);
    roster_dismiss(roster, &engine->eval, is_gone);
    return (NodeList){(const Node *const *)roster->items, roster->count};
}
