/* One tick of the bodies that lean on each other, an island of them at a time. A contact may close its gap
 * but no more. Most of the overlap that is left is shifted away without any speed, so it throws nothing
 * about. */
#include "engine/physics/world.h"

#include <float.h>

/* Lengths are shares of a body's scale. */
#define SPARE_REACH 0.15
#define MOST_TRAVEL 1      /* that counts towards its reach */
#define KEPT_OVERLAP 0.005 /* is left alone, so that contacts at rest stay closed */
#define MOST_SHIFT 0.25
#define LEAST_FALL 0.02 /* from which a body bounces */

/* The share of an overlap that the velocities undo in a tick. Shifts alone can't lift a deep pile. */
#define BIAS_RATE 0.1

/* Speeds are shares of what gravity adds in a tick. */
#define TOLERANCE 0.004
#define STILL_SPEED 0.05
#define MOST_BIAS 1
#define STILL_TICKS 30

/* Without friction, something in a pile would creep for minutes. So in an island of this many, what is slower
 * than one tick's fall is damped at this rate per second, unless an obstacle is moving it. */
#define PILE_MEMBERS 8
#define CREEP_DRAG 2

/* A squeeze throws a body at most this many times as fast as what squeezes it. */
#define MOST_LEVERAGE 3

/* Any island may have the first number of sweeps, so the cost grows with its size. A small one may have more.
 */
#define OWN_SWEEPS 40
#define SHARED_SWEEPS 120000
/* A blow is taken up near where it lands, and so is an overlap, so these need fewer. */
#define BLOW_DIVISOR 8
#define SHIFT_SWEEPS 8

static Equations equations_of(World *world, double tolerance) {
    return (Equations){world->members.items,     world->constraints.items, world->members.count,
                       world->constraints.count, &world->solver_room,      tolerance};
}

static void solve(World *world, const Equations *equations, int divisor) {
    int sweeps = (int)greater(OWN_SWEEPS, SHARED_SWEEPS / ((double)equations->count + 100));
    world->work += equations_solve(equations, sweeps / divisor);
    world_charge(world);
}

/* With the velocities that they would have at the end of the tick, if they touched nothing. */
static void list_members(World *world, bool is_pile) {
    world->members.count = 0;
    ARENA_PUSH(world->arena, world->members, (Member){0});
    for (size_t i = 0; i < world->island.count; i++) {
        const Actor *actor = world->island.items[i];
        RigidBody *body = actor->body;
        double time = body->drag > 0 ? -expm1(-body->drag * world->tick) / body->drag : world->tick;
        bool creeps = is_pile && magnitude(body->velocity) < magnitude(body->gravity) * world->tick;
        double kept = creeps ? 1 / (1 + CREEP_DRAG * world->tick) : 1;
        Member member;
        for (int axis = 0; axis < 2; axis++) {
            double velocity = body->velocity[axis] + body->memory->creep[axis];
            bool is_free = !body->placed[axis] && !body->driven[axis];
            member.velocity[axis] =
                is_free ? velocity * kept + (body->gravity[axis] - body->drag * velocity) * time : velocity;
            member.inverse_mass[axis] = actor->inverse_mass[axis];
            body->memory->creep[axis] = 0;
        }
        ARENA_PUSH(world->arena, world->members, member);
    }
}

static int rank_of(const World *world, const Contact *contact) {
    const Actor *other = contact->piece.actor;
    return other->motion != MOTION_FIXED  ? RANK_BODY
           : other == &world->ground      ? RANK_WALL
           : actor_moves(other)           ? RANK_MOVING
           : contact->separation.axis < 0 ? RANK_CURVE
                                          : RANK_FACE;
}

/* Its place in its owner's memory, or -1. */
static int recall(const Contact *contact) {
    const BodyMemory *memory = contact->owner->body->memory;
    for (int i = 0; i < memory->contact_count; i++) {
        if (memory->contacts[i].key == contact->key) {
            return i;
        }
    }
    return -1;
}

static bool is_closed(const Contact *contact) {
    return contact->separation.gap <= allowed_overlap(contact->owner, contact->piece.actor);
}

/* A box may slide into a slot that is too narrow by its allowed overlap, and then nothing can part them. */
static double kept_overlap(const Contact *contact) {
    const Actor *actor = contact->owner, *other = contact->piece.actor;
    bool is_in_slot = actor->piece.radius + contact->piece.radius == 0 &&
                      dot(actor->body->gravity, contact->separation.normal) == 0;
    return is_in_slot ? allowed_overlap(actor, other) : KEPT_OVERLAP * lesser(actor->scale, other->scale);
}

static Constraint make_constraint(const World *world, Contact *contact) {
    const Actor *actor = contact->owner, *other = contact->piece.actor;
    const double *normal = contact->separation.normal, *others = other->body->velocity;
    Constraint row = {actor->slot, other->slot, rank_of(world, contact), .normal = {normal[0], normal[1]},
                      .friction = pair_friction(actor, other)};
    const BodyMemory *memory = actor->body->memory;
    int place = recall(contact);
    const float *past = place >= 0 ? memory->contacts[place].speed : NULL;
    double mass = 1 / actor->body->inverse_mass;
    double closing = dot(others, normal) - dot(actor->body->velocity, normal);
    double pull = greater(magnitude(actor->body->gravity), magnitude(other->body->gravity));
    double weight = greater(fabs(dot(actor->body->gravity, normal)), fabs(dot(other->body->gravity, normal)));
    if (past && !(memory->blows & 1U << (unsigned)place)) {
        row.impulse[0] = past[0] * mass;
        row.impulse[1] = row.friction > 0 ? past[1] * mass : 0;
    } else if (past || (closing > 0 && closing * closing > 2 * pull * LEAST_FALL * actor->scale)) {
        contact->bounce = pair_restitution(world, actor, other);
        contact->share = closing > 0 ? closing / (closing + weight * world->tick) : 0;
        contact->struck = past ? past[0] * mass : 0;
    }
    row.target =
        contact->bounce > 0 && is_closed(contact) ? 0 : -greater(contact->separation.gap, 0) / world->tick;
    if (row.rank == RANK_BODY) {
        /* Sideways there may be no room, and then the impulses would grow without end. */
        double overlap = -contact->separation.gap - kept_overlap(contact);
        row.target += number_clamp(overlap * BIAS_RATE / world->tick, 0, MOST_BIAS * weight * world->tick);
    }
    if (other->motion == MOTION_FIXED) {
        row.target += dot(others, normal);
        row.slip = others[1] * normal[0] - others[0] * normal[1];
    }
    return row;
}

/* Poisson's law: an impact pushes on for a share of the impulse that stopped it. */
static void bounce(const Equations *equations, const Contact *contacts) {
    for (size_t i = 0; i < equations->count; i++) {
        Constraint *row = &equations->constraints[i];
        const Contact *contact = &contacts[i];
        /* One that bounces doesn't have its weight borne for the tick. */
        double further = contact->bounce * (row->impulse[0] * contact->share + contact->struck) -
                         row->impulse[0] * (1 - contact->share);
        if (contact->bounce > 0 && further > 0 && is_closed(contact)) {
            constraint_apply(row, equations->members, further, 0);
            row->least = row->impulse[0] += further;
        }
    }
}

static void keep_in_crowd(Actor *actor, bool leans) {
    BodyMemory *memory = actor->body->memory;
    if (memory) {
        memory->crowded = leans ? CROWD_TICKS + 1 : memory->crowded;
        actor->has_company = true;
    }
}

static void remember_contacts(const World *world, const Contact *contacts) {
    for (size_t i = 0; i < world->island.count; i++) {
        BodyMemory *memory = world->island.items[i]->body->memory;
        memory->contact_count = memory->blows = 0;
        world->island.items[i]->has_company = false;
    }
    for (size_t i = 0; i < world->constraints.count; i++) {
        const Constraint *row = &world->constraints.items[i];
        const Contact *contact = &contacts[i];
        Actor *actor = contact->owner, *other = contact->piece.actor;
        BodyMemory *memory = actor->body->memory;
        bool pushes = row->impulse[0] > 0, is_blow = contact->bounce > 0 && !is_closed(contact);
        if (pushes && row->least == 0 && memory->contact_count < REMEMBERED_CONTACTS) {
            double speed = lesser((row->impulse[0] * (is_blow ? contact->share : 1) + contact->struck) *
                                      actor->body->inverse_mass,
                                  FLT_MAX);
            double sideways = number_clamp(row->impulse[1] * actor->body->inverse_mass, -speed, speed);
            memory->blows |= (uint8_t)((unsigned)is_blow << memory->contact_count);
            memory->contacts[memory->contact_count++] =
                (ContactMemory){contact->key, {(float)speed, (float)sideways}};
        }
        if (pushes) {
            actor->body->touching = other->body->touching = true;
        }
        /* What only lies on flat obstacles can do without the crowd. */
        bool is_stuck = contact->separation.gap < -allowed_overlap(actor, other) || (pushes && is_blow);
        if (row->rank == RANK_BODY || contact->separation.axis < 0 || is_stuck) {
            keep_in_crowd(actor, pushes || is_stuck);
            keep_in_crowd(other, pushes || is_stuck);
        }
    }
}

/* Turns the equations into those of the shifts that part what would overlap at the end of the tick. Masses
 * don't count in them. Returns whether any shift is needed. */
static bool ask_for_shifts(World *world, const Contact *contacts) {
    bool needed = false;
    Member *members = world->members.items;
    for (size_t i = 0; i < world->constraints.count; i++) {
        Constraint *row = &world->constraints.items[i];
        const Contact *contact = &contacts[i];
        const Actor *actor = contact->owner, *other = contact->piece.actor;
        double parting = dot(actor->body->velocity, row->normal) - dot(other->body->velocity, row->normal);
        double overlap = -(contact->separation.gap + parting * world->tick);
        if (row->rank == RANK_BODY) {
            double kept = kept_overlap(contact);
            needed |= overlap > 2 * kept;
            row->target = overlap > kept ? (overlap - kept) / 2 : overlap - kept;
        } else {
            needed |= overlap > TOUCH / 2;
            row->target = lesser(overlap, actor->scale);
        }
        row->friction = row->least = row->impulse[0] = row->impulse[1] = 0;
    }
    for (size_t i = 0; i < world->island.count; i++) {
        const bool *placed = world->island.items[i]->body->placed;
        members[i + 1] = (Member){.inverse_mass = {!placed[0], !placed[1]}};
    }
    return needed;
}

/* Leaves the shifts in the members' velocities. */
static bool shift_apart(World *world, const Contact *contacts) {
    if (!ask_for_shifts(world, contacts)) {
        return false;
    }
    double least_scale = INFINITY;
    for (size_t i = 0; i < world->island.count; i++) {
        least_scale = lesser(least_scale, world->island.items[i]->scale);
    }
    Equations equations = equations_of(world, KEPT_OVERLAP * least_scale / 8);
    equations_prepare(&equations);
    world->work += equations_solve(&equations, SHIFT_SWEEPS);
    for (size_t i = 0; i < world->island.count; i++) {
        double *shift = equations.members[i + 1].velocity;
        double excess = magnitude(shift) / (MOST_SHIFT * world->island.items[i]->scale);
        for (int axis = 0; axis < 2 && excess > 1; axis++) {
            shift[axis] /= excess;
        }
    }
    equations_obey_obstacles(&equations);
    return true;
}

/* Nothing stops an obstacle or a timeline, and rigid bodies that they wedge apart would leave at any speed.
 * Gives the most that a member may have after this tick, or INFINITY if the island isn't pushed. */
static double speed_limit(const World *world, const Contact *contacts, size_t count) {
    double push = 0, fastest = 0;
    for (size_t i = 0; i < count; i++) {
        const Actor *other = contacts[i].piece.actor;
        push = other->motion == MOTION_FIXED ? greater(push, magnitude(other->course.velocity)) : push;
    }
    for (size_t i = 1; i < world->members.count; i++) {
        const Member *member = &world->members.items[i];
        for (int axis = 0; axis < 2; axis++) {
            push = member->inverse_mass[axis] == 0 ? greater(push, fabs(member->velocity[axis])) : push;
        }
        fastest = greater(fastest, magnitude(member->velocity));
    }
    return push > 0 ? greater(fastest, MOST_LEVERAGE * push) : INFINITY;
}

static void limit_speeds(World *world, double limit) {
    for (size_t i = 1; i < world->members.count && isfinite(limit); i++) {
        Member *member = &world->members.items[i];
        double excess = magnitude(member->velocity) / limit;
        for (int axis = 0; axis < 2 && excess > 1; axis++) {
            member->velocity[axis] /= member->inverse_mass[axis] > 0 ? excess : 1;
        }
    }
}

static void solve_velocities(World *world, Contact *contacts, size_t count) {
    bool is_pile = world->island.count >= PILE_MEMBERS;
    for (size_t i = 0; i < count; i++) {
        is_pile &= rank_of(world, &contacts[i]) != RANK_MOVING;
    }
    list_members(world, is_pile);
    world->constraints.count = 0;
    bool has_blows = false;
    for (size_t i = 0; i < count; i++) {
        ARENA_PUSH(world->arena, world->constraints, make_constraint(world, &contacts[i]));
        has_blows |= contacts[i].bounce > 0;
    }
    double pull = 1;
    for (size_t i = 0; i < world->island.count; i++) {
        pull = greater(pull, magnitude(world->island.items[i]->body->gravity));
    }
    Equations equations = equations_of(world, TOLERANCE * pull * world->tick);
    if (count > 0) {
        double limit = speed_limit(world, contacts, count);
        equations_prepare(&equations);
        equations_warm_start(&equations);
        if (has_blows) {
            solve(world, &equations, BLOW_DIVISOR);
            bounce(&equations, contacts);
        }
        solve(world, &equations, 1);
        limit_speeds(world, limit);
        equations_obey_obstacles(&equations);
    }
    for (size_t i = 0; i < world->island.count; i++) {
        memcpy(world->island.items[i]->body->velocity, equations.members[i + 1].velocity, sizeof(double[2]));
    }
    world->work += 16 * (count + world->island.count);
}

/* Counts the ticks for which each member has been still. Returns whether all have for long enough. */
static bool count_stillness(const World *world) {
    bool is_still = true;
    for (size_t i = 0; i < world->island.count; i++) {
        const RigidBody *body = world->island.items[i]->body;
        BodyMemory *memory = body->memory;
        bool is_slow = magnitude(body->velocity) <= STILL_SPEED * magnitude(body->gravity) * world->tick;
        memory->still = !is_slow ? 0 : memory->still < STILL_TICKS ? memory->still + 1 : STILL_TICKS;
        is_still &= memory->still == STILL_TICKS;
    }
    for (size_t i = 0; i < world->constraints.count; i++) {
        is_still &= world->constraints.items[i].rank != RANK_MOVING;
    }
    return is_still;
}

/* An island sleeps for one step at a time: the first tick of the next one finds out whether it is still held
 * up. So nothing has to wake it when a floor goes. Its velocities are kept aside, where a slight pull adds
 * up. */
static void put_to_sleep(Actor *actor) {
    RigidBody *body = actor->body;
    actor->motion = MOTION_ASLEEP;
    for (int axis = 0; axis < 2; axis++) {
        body->memory->creep[axis] = body->velocity[axis];
        body->velocity[axis] = actor->course.velocity[axis] = 0;
    }
}

/* Returns whether it is awake. */
static bool solve_island(World *world, Actor *seed) {
    size_t first = world->contacts.count;
    contacts_gather_island(world, seed);
    Contact *contacts = world->contacts.items + first;
    solve_velocities(world, contacts, world->contacts.count - first);
    remember_contacts(world, contacts);
    bool is_still = count_stillness(world);
    bool shifts = shift_apart(world, contacts);
    for (size_t i = 0; i < world->island.count; i++) {
        Actor *actor = world->island.items[i];
        RigidBody *body = actor->body;
        BodyMemory *memory = body->memory;
        memory->crowded = actor->has_company && memory->crowded > 0 ? memory->crowded - 1 : 0;
        actor->course =
            (Course){world_time(world, world->done), .position = {body->position[0], body->position[1]}};
        for (int axis = 0; axis < 2; axis++) {
            actor->course.velocity[axis] =
                body->velocity[axis] + world->members.items[i + 1].velocity[axis] / world->tick;
        }
        actor->outruns = magnitude(actor->course.velocity) * world->tick > actor->reach;
        is_still &= !shifts ||
                    magnitude(actor->course.velocity) <= STILL_SPEED * magnitude(body->gravity) * world->tick;
    }
    for (size_t i = 0; i < world->island.count && is_still && world->done == 0; i++) {
        put_to_sleep(world->island.items[i]);
    }
    return !is_still || world->done > 0;
}

static bool is_seed(const Actor *actor) {
    return actor->motion == MOTION_FLYING && actor->body->memory->crowded > 0;
}

static void measure_reach(World *world, Actor *actor) {
    const RigidBody *body = actor->body;
    double travel = magnitude(body->velocity) * world->tick;
    actor->reach = actor->motion == MOTION_FIXED
                       ? lesser(travel, MOST_TRAVEL * MOST_SCALE)
                       : lesser(travel, MOST_TRAVEL * actor->scale) + SPARE_REACH * actor->scale;
    if (world->step.collide && actor->reach > 0) {
        extent_tree_move(&world->tree, (uint32_t)(actor - world->actors),
                         extent_widen(extent_moved(&body->shape, body->position), actor->reach));
    }
}

bool crowd_solve(World *world) {
    Actor *first = world->actors, *end = first + world->step.count;
    while (first < end && !is_seed(first)) {
        first++;
    }
    for (Actor *actor = world->actors; first < end && actor < end; actor++) {
        measure_reach(world, actor);
    }
    if (first < end && !world->contacts.items) {
        world->contacts.capacity = 64;
        world->contacts.items = arena_array(world->arena, world->contacts.capacity, sizeof(Contact));
    }
    world->contacts.count = 0;
    bool is_awake = false;
    for (Actor *actor = first; actor < end; actor++) {
        if (is_seed(actor)) {
            is_awake |= solve_island(world, actor);
        }
    }
    return is_awake;
}
