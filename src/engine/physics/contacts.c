/* Finds the crowd's contacts: every pair that touches, or may within the tick. */
#include "engine/physics/world.h"

/* Only bodies that lie inside each other have more neighbours of at least their own size. */
#define MOST_OWNED 16

/* The smaller owns a contact, so that none has many to remember. */
static bool owns(const Actor *actor, const Actor *other) {
    const Extent *own = &actor->body->shape, *others = &other->body->shape;
    double size = (own->max[0] - own->min[0]) + (own->max[1] - own->min[1]);
    double other_size = (others->max[0] - others->min[0]) + (others->max[1] - others->min[1]);
    return other->motion == MOTION_FIXED || (size != other_size ? size < other_size : actor > other);
}

/* Walls and cells are told apart by the way that they face. */
static uint32_t key_of(const World *world, const Piece *piece, const double normal[2]) {
    const RigidBody *body = piece->actor->body;
    uint32_t way = 0;
    for (int axis = 0; axis < 2 && (piece->actor == &world->ground || body->grid); axis++) {
        way = 4 * way + (normal[axis] > 0 ? 1 : normal[axis] < 0 ? 2 : 3);
    }
    return body->id * 16 + way;
}

/* Whether `face` already keeps their owner clear of `contact`. A seam between tiles is hidden like this. */
static bool hides(const Contact *face, const Contact *contact) {
    const Separation *plane = &face->separation, *other = &contact->separation;
    const Actor *actor = face->piece.actor, *other_actor = contact->piece.actor;
    int axis = plane->axis;
    if (axis < 0 || actor->motion != MOTION_FIXED || other->sides[axis] != plane->normal[axis] ||
        !number_equal(actor->course.velocity[axis], other_actor->course.velocity[axis])) {
        return false;
    }
    double behind = other->gaps[axis] - contact->owner->piece.radius - contact->piece.radius - plane->gap;
    /* Two obstacles side by side are both touched. */
    return other->axis == axis && actor != other_actor ? behind > TOUCH : behind >= -TOUCH;
}

static bool any_hides(World *world, size_t first, size_t end, const Contact *contact) {
    for (size_t i = first; i < end; i++) {
        world->work += 4;
        if (hides(&world->contacts.items[i], contact)) {
            return true;
        }
    }
    return false;
}

/* Drops the contacts from `first` on that another of them hides. One that is dropped hides nothing. */
static void drop_seams(World *world, size_t first) {
    size_t kept = first, end = world->contacts.count;
    for (size_t i = first; i < end; i++) {
        const Contact *contact = &world->contacts.items[i];
        const Actor *other = contact->piece.actor;
        if (other->motion != MOTION_FIXED || other == &world->ground ||
            !(any_hides(world, first, kept, contact) || any_hides(world, i + 1, end, contact))) {
            world->contacts.items[kept++] = *contact;
        }
        world_charge(world);
    }
    world->contacts.count = kept;
}

static void add_member(World *world, Actor *actor) {
    ARENA_PUSH(world->arena, world->island, actor);
    actor->slot = (uint32_t)world->island.count;
    actor->motion = MOTION_SOLVED;
    actor->supports[0].side = actor->supports[1].side = 0;
}

static bool is_contact(const World *world, const Actor *actor, const Piece *piece,
                       const Separation *separation) {
    const Actor *other = piece->actor;
    if (other == &world->ground && separation->gap < -0.1 * actor->scale) {
        return false; /* it is outside, so this wall is open */
    }
    /* Boxes that are corner to corner may be about to slide past each other. */
    bool is_diagonal = actor->piece.radius + piece->radius == 0 &&
                       lesser(separation->gaps[0], separation->gaps[1]) >= -allowed_overlap(actor, other);
    return separation->gap <= actor->reach + other->reach && !is_diagonal;
}

static void add_contacts(World *world, Actor *actor) {
    Extent area = extent_widen(extent_moved(&actor->body->shape, actor->course.position), actor->reach);
    world_find_cells(world, actor, &area);
    size_t first = world->contacts.count, owned = 0;
    for (size_t i = 0; i < world->pieces.count; i++) {
        const Piece *piece = &world->pieces.items[i];
        Actor *other = piece->actor;
        bool is_fixed = other->motion == MOTION_FIXED;
        bool is_owner = is_fixed || (owned < MOST_OWNED && owns(actor, other));
        if (!is_owner && other->motion == MOTION_SOLVED) {
            continue;
        }
        Separation separation =
            separation_of(&actor->piece, actor->course.position, piece, other->course.position);
        if (!is_contact(world, actor, piece, &separation)) {
            continue;
        }
        if (!is_fixed && other->motion != MOTION_SOLVED) {
            add_member(world, other);
        }
        /* Rounding may put a pair within reach as seen from one side only. */
        bool is_elsewhere =
            !is_fixed && (other->slot > world->island.count || world->island.items[other->slot - 1] != other);
        if (is_owner && !is_elsewhere) {
            Contact contact = {actor, *piece, separation, .key = key_of(world, piece, separation.normal)};
            ARENA_PUSH(world->arena, world->contacts, contact);
            owned += !is_fixed;
        }
    }
    world->work += 2 * world->pieces.count;
    if (world->contacts.count > first + owned) {
        drop_seams(world, first);
    }
    actor->first_contact = (uint32_t)first;
    actor->end_contact = (uint32_t)world->contacts.count;
}

void contacts_gather_island(World *world, Actor *seed) {
    world->island.count = 0;
    add_member(world, seed);
    for (size_t i = 0; i < world->island.count; i++) {
        add_contacts(world, world->island.items[i]);
    }
}

static bool has_contact_with(World *world, const Actor *actor, const Piece *piece) {
    for (uint32_t i = actor->first_contact; i < actor->end_contact && actor->motion == MOTION_SOLVED; i++) {
        world->work++;
        if (piece_equals(&world->contacts.items[i].piece, piece)) {
            return true;
        }
    }
    return false;
}

bool contacts_include(World *world, const Actor *actor, const Piece *piece) {
    world_charge(world);
    return actor->motion == MOTION_SOLVED &&
           (has_contact_with(world, actor, piece) || has_contact_with(world, piece->actor, &actor->piece));
}
