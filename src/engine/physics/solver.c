/* Finds the impulses that keep a crowd's contacts from closing. Sweeps of projected Gauss-Seidel pass a load
 * on by one body at a time, and hardly at all from a heavy body through a light one. So each sweep is
 * followed by a step along a conjugate direction, which is the nonsmooth nonlinear conjugate gradient method.
 */
#include "engine/physics/world.h"

/* One that is free along one axis only can barely answer a push along the other, and would be flung far
 * away. So it counts as at least this free. */
#define LEAST_FREEDOM 0.0625
/* The conjugate direction is dropped once a sweep's changes have grown by this factor. */
#define RESTART_GROWTH 100
#define OBSTACLE_PASSES 8
/* Sweeps spread the obstacles over this many members, so that their rows needn't wait for each other. */
#define STAND_INS 8

/* It holds anything, and is valid until the next call. */
static void *reserve(const Equations *equations, size_t size) {
    SolverRoom *room = equations->room;
    if (size > room->size) {
        room->size = size + size / 2;
        room->memory = arena_alloc(room->arena, room->size);
    }
    return room->memory;
}

/* A row can't be worked out until the rows before it that share a member have been. Sorted by how long that
 * chain is, the rows give the same velocities, and the processor works on several at once. */
static void assign_turns(const Equations *equations) {
    size_t count = equations->count, size = (equations->member_count + count + 1) * sizeof(uint32_t);
    uint32_t *chains = memset(reserve(equations, size), 0, size), *starts = chains + equations->member_count;
    Constraint *first = equations->constraints, *end = first + count;
    for (Constraint *row = first; row < end; row++) {
        row->turn = chains[row->a] > chains[row->b] ? chains[row->a] : chains[row->b];
        chains[row->a] = chains[row->b] = row->turn + 1;
        chains[0] = 0;
        starts[row->turn + 1]++;
    }
    for (size_t i = 1; i < count; i++) {
        starts[i] += starts[i - 1];
    }
    for (Constraint *row = first; row < end; row++) {
        row->turn = starts[row->turn]++;
    }
}

static double mass_along(const Member *a, const Member *b, double x, double y) {
    double across = a->inverse_mass[0] + b->inverse_mass[0], down = a->inverse_mass[1] + b->inverse_mass[1];
    double mobility = across * x * x + down * y * y;
    return mobility > 0 ? 1 / greater(mobility, across * down > 0 ? 0 : LEAST_FREEDOM * (across + down)) : 0;
}

void equations_prepare(const Equations *equations) {
    for (size_t i = 0; i < equations->count; i++) {
        Constraint *row = &equations->constraints[i];
        const Member *a = &equations->members[row->a], *b = &equations->members[row->b];
        row->mass = mass_along(a, b, row->normal[0], row->normal[1]);
        row->mobility = row->mass > 0 ? 1 / row->mass : 0;
        row->tangent_mass = row->friction > 0 ? mass_along(a, b, row->normal[1], row->normal[0]) : 0;
    }
    assign_turns(equations);
}

static inline void apply(const Constraint *row, Member *members, double normal, double tangent) {
    Member *a = &members[row->a], *b = &members[row->b];
    double x = row->normal[0] * normal - row->normal[1] * tangent,
           y = row->normal[1] * normal + row->normal[0] * tangent;
    a->velocity[0] += a->inverse_mass[0] * x;
    a->velocity[1] += a->inverse_mass[1] * y;
    b->velocity[0] -= b->inverse_mass[0] * x;
    b->velocity[1] -= b->inverse_mass[1] * y;
}

void constraint_apply(const Constraint *constraint, Member *members, double normal, double tangent) {
    apply(constraint, members, normal, tangent);
}

/* How far the speeds along the normal and the tangent fall short. */
static inline void find_shortfall(const Constraint *row, const Member *members, double shortfall[2]) {
    double x = members[row->a].velocity[0] - members[row->b].velocity[0];
    double y = members[row->a].velocity[1] - members[row->b].velocity[1];
    shortfall[0] = row->target - (x * row->normal[0] + y * row->normal[1]);
    shortfall[1] = row->slip - (y * row->normal[0] - x * row->normal[1]);
}

static double work_against_shortfalls(const Equations *equations) {
    double sum = 0;
    for (size_t i = 0; i < equations->count; i++) {
        double shortfall[2];
        find_shortfall(&equations->constraints[i], equations->members, shortfall);
        sum += dot(shortfall, equations->constraints[i].impulse);
    }
    return sum;
}

/* Guesses that would add energy are cut to the share that leaves the least, so a blow that is over can't
 * throw the crowd apart. A smaller excess is left to the sweeps: cutting it would drop part of a deep pile's
 * load. */
void equations_warm_start(const Equations *equations) {
    Constraint *first = equations->constraints, *end = first + equations->count;
    double before = work_against_shortfalls(equations);
    for (const Constraint *row = first; row < end; row++) {
        apply(row, equations->members, row->impulse[0], row->impulse[1]);
    }
    double after = work_against_shortfalls(equations);
    double excess = after >= 0 ? 0 : before > 0 ? after / (after - before) : 1;
    for (Constraint *row = first; row < end && excess > 0.5; row++) {
        apply(row, equations->members, -excess * row->impulse[0], -excess * row->impulse[1]);
        row->impulse[0] -= excess * row->impulse[0];
        row->impulse[1] -= excess * row->impulse[1];
    }
}

/* Sweeping */

/* A constraint along its normal or its tangent, with all that the sweeps don't change multiplied out. */
typedef struct {
    uint32_t a, b;
    Pair gauge;      /* the impulse that a velocity of a relative to b stands for */
    Pair push, pull; /* what an impulse of 1 adds to a's velocity, and takes from b's */
    double goal;     /* the impulse that the target stands for */
    double bound;    /* along the normal, the least impulse; along the tangent, the friction */
} Line;

/* Values, what they were before the latest sweep, and their conjugate direction. There is an even number. */
typedef struct {
    double *values, *before, *direction;
    size_t count;
} Unknowns;

typedef struct {
    Line *lines; /* the normals in the order of the sweeps, and then any tangents */
    size_t count;
    bool has_friction;
    Unknowns impulses, velocities;
    double *mobilities; /* by normal */
} Sweeps;

static void *take_room(char **room, size_t size) {
    *room += size;
    return *room - size;
}

static Unknowns take_unknowns(char **room, size_t count) {
    double *values = take_room(room, 3 * count * sizeof(double));
    memset(values, 0, 3 * count * sizeof(double));
    return (Unknowns){values, values + count, values + 2 * count, count};
}

static Line line_of(const Constraint *row, const Member *members, Pair way, double mass) {
    return (Line){row->a, row->b, way * mass, way * pair_at(members[row->a].inverse_mass),
                  .pull = way * pair_at(members[row->b].inverse_mass)};
}

static Sweeps sweeps_open(const Equations *equations) {
    /* The padding keeps the normals and the tangents in step. */
    size_t count = equations->count, padded = count + count % 2;
    Sweeps sweeps = {.count = count};
    for (size_t i = 0; i < count; i++) {
        sweeps.has_friction |= equations->constraints[i].friction > 0;
    }
    size_t lines = sweeps.has_friction ? 2 * padded : padded, members = equations->member_count + STAND_INS;
    char *room = reserve(equations, lines * (sizeof(Line) + 4 * sizeof(double)) + 3 * members * sizeof(Pair));
    sweeps.lines = take_room(&room, lines * sizeof(Line));
    sweeps.impulses = take_unknowns(&room, lines);
    sweeps.velocities = take_unknowns(&room, 2 * members);
    sweeps.mobilities = take_room(&room, padded * sizeof(double));
    memset(sweeps.mobilities, 0, padded * sizeof(double));
    for (size_t i = 0; i < equations->member_count; i++) {
        memcpy(sweeps.velocities.values + 2 * i, equations->members[i].velocity, sizeof(Pair));
    }
    for (size_t i = 0; i < count; i++) {
        const Constraint *row = &equations->constraints[i];
        Line *line = &sweeps.lines[row->turn];
        *line = line_of(row, equations->members, pair_at(row->normal), row->mass);
        line->b = row->b ? row->b : (uint32_t)equations->member_count + row->turn % STAND_INS;
        line->goal = row->target * row->mass;
        line->bound = row->least;
        sweeps.impulses.values[row->turn] = row->impulse[0];
        sweeps.mobilities[row->turn] = row->mobility;
        if (sweeps.has_friction) {
            line += padded;
            *line =
                line_of(row, equations->members, (Pair){-row->normal[1], row->normal[0]}, row->tangent_mass);
            line->goal = row->slip * row->tangent_mass;
            line->bound = row->friction;
            sweeps.impulses.values[padded + row->turn] = row->impulse[1];
        }
    }
    memcpy(sweeps.impulses.before, sweeps.impulses.values, lines * sizeof(double));
    memcpy(sweeps.velocities.before, sweeps.velocities.values, members * sizeof(Pair));
    return sweeps;
}

static void sweeps_close(const Sweeps *sweeps, const Equations *equations) {
    const double *impulses = sweeps->impulses.values;
    for (size_t i = 0; i < equations->count; i++) {
        Constraint *row = &equations->constraints[i];
        row->impulse[0] = impulses[row->turn];
        row->impulse[1] = sweeps->has_friction ? impulses[sweeps->impulses.count / 2 + row->turn] : 0;
    }
    for (size_t i = 0; i < equations->member_count; i++) {
        memcpy(equations->members[i].velocity, sweeps->velocities.values + 2 * i, sizeof(Pair));
    }
}

static inline double lacking_impulse(const Line *line, Pair relative) {
    Pair had = line->gauge * relative;
    return line->goal - had[0] - had[1];
}

/* The tangent lies `tangent` lines and impulses further on; 0 if there is none. */
static inline void relax(const Line *line, double *impulse, Pair *velocities, size_t tangent) {
    Pair *first = &velocities[line->a], *second = &velocities[line->b];
    Pair a = *first, b = *second, relative = a - b;
    double change = greater(lacking_impulse(line, relative), line->bound - *impulse);
    double normal = *impulse += change;
    a += line->push * change;
    b -= line->pull * change;
    if (tangent) {
        line += tangent;
        impulse += tangent;
        double grip = line->bound * normal;
        change = greater(lesser(lacking_impulse(line, relative), grip - *impulse), -grip - *impulse);
        *impulse += change;
        a += line->push * change;
        b -= line->pull * change;
    }
    *first = a;
    *second = b;
}

static inline __attribute__((always_inline)) void sweep_both_ways(const Sweeps *sweeps, size_t tangent) {
    const Line *lines = sweeps->lines;
    double *impulses = sweeps->impulses.values;
    Pair *velocities = (Pair *)sweeps->velocities.values;
    size_t count = sweeps->count;
    for (size_t i = 0; i < count; i++) {
        relax(lines + i, impulses + i, velocities, tangent);
    }
    for (size_t i = count; i-- > 0;) {
        relax(lines + i, impulses + i, velocities, tangent);
    }
}

/* The energy of the latest sweep's changes, or 0 if none of them changed a speed by more than `tolerance`. */
static double measure_changes(const Sweeps *sweeps, double tolerance) {
    const Unknowns *impulses = &sweeps->impulses;
    size_t tangent = sweeps->has_friction ? impulses->count / 2 : 0;
    Pair energy = {0, 0};
    PairMask is_fast = {0, 0};
    for (size_t i = 0; i < sweeps->count; i += 2) {
        Pair change = pair_at(impulses->values + i) - pair_at(impulses->before + i), size = change * change;
        if (tangent) {
            change = pair_at(impulses->values + tangent + i) - pair_at(impulses->before + tangent + i);
            size += change * change;
        }
        Pair mobility = pair_at(sweeps->mobilities + i);
        size *= mobility;
        energy += size;
        is_fast |= size * mobility > tolerance * tolerance;
    }
    return is_fast[0] || is_fast[1] ? energy[0] + energy[1] : 0;
}

/* The velocities are linear in the impulses, so each takes the same step along a direction of its own. */
static void step_on(const Unknowns *unknowns, double share) {
    double *restrict values = unknowns->values, *restrict before = unknowns->before;
    double *restrict direction = unknowns->direction;
    for (size_t i = 0; i < unknowns->count; i++) {
        double step = share * direction[i];
        direction[i] = step + (values[i] - before[i]);
        before[i] = values[i] += step;
    }
}

size_t equations_solve(const Equations *equations, int most_sweeps) {
    Sweeps sweeps = sweeps_open(equations);
    double previous = 0, least = 0;
    int sweep = 1;
    for (;; sweep++) {
        if (sweeps.has_friction) {
            sweep_both_ways(&sweeps, sweeps.impulses.count / 2);
        } else {
            sweep_both_ways(&sweeps, 0);
        }
        double energy = sweep < most_sweeps ? measure_changes(&sweeps, equations->tolerance) : 0;
        if (!(energy > 0)) {
            break;
        }
        double share = energy < least * RESTART_GROWTH && previous > 0 ? lesser(energy / previous, 1) : 0;
        least = share > 0 ? lesser(least, energy) : energy;
        previous = energy;
        step_on(&sweeps.impulses, share);
        step_on(&sweeps.velocities, share);
    }
    sweeps_close(&sweeps, equations);
    return 3 * (size_t)sweep * equations->count;
}

/* Where obstacles crush a body, those that stand still win, and of these the flat ones and then the walls. */
void equations_obey_obstacles(const Equations *equations) {
    bool changed = true;
    for (int pass = 0; pass < OBSTACLE_PASSES && changed; pass++) {
        changed = false;
        for (int rank = 1; rank <= RANK_WALL; rank++) {
            for (size_t i = 0; i < equations->count; i++) {
                const Constraint *row = &equations->constraints[i];
                double shortfall[2];
                if (row->rank != rank) {
                    continue;
                }
                find_shortfall(row, equations->members, shortfall);
                if (shortfall[0] > 0 && row->mass > 0) {
                    apply(row, equations->members, shortfall[0] * row->mass, 0);
                    changed |= shortfall[0] > NUMBER_TOLERANCE;
                }
            }
        }
    }
}
