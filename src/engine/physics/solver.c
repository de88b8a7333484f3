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

static inline void relax(Constraint *row, Member *members) {
    double shortfall[2];
    find_shortfall(row, members, shortfall);
    double normal = greater(row->impulse[0] + shortfall[0] * row->mass, row->least),
           grip = row->friction * normal;
    double tangent =
        grip > 0 ? greater(lesser(row->impulse[1] + shortfall[1] * row->tangent_mass, grip), -grip) : 0;
    double change[2] = {normal - row->impulse[0], tangent - row->impulse[1]};
    apply(row, members, change[0], change[1]);
    row->impulse[0] = normal;
    row->impulse[1] = tangent;
    row->change[0] += change[0];
    row->change[1] += change[1];
}

size_t equations_solve(const Equations *equations, int sweeps) {
    Constraint *first = equations->constraints, *end = first + equations->count;
    Member *members = equations->members;
    double previous = 0, least = 0;
    int sweep = 1;
    for (;; sweep++) {
        for (Constraint *row = first; row < end; row++) {
            row->change[0] = row->change[1] = 0;
            relax(row, members);
        }
        double energy = 0, fastest = 0;
        for (Constraint *row = end; row-- > first;) {
            relax(row, members);
            double size = dot(row->change, row->change) * row->mobility;
            energy += size;
            fastest = greater(fastest, size * row->mobility);
        }
        if (sweep >= sweeps || !(fastest > equations->tolerance * equations->tolerance)) {
            break;
        }
        double share = energy < least * RESTART_GROWTH && previous > 0 ? lesser(energy / previous, 1) : 0;
        least = share > 0 ? lesser(least, energy) : energy;
        previous = energy;
        for (Constraint *row = first; row < end; row++) {
            double normal = share > 0 ? share * row->direction[0] : 0,
                   tangent = share > 0 ? share * row->direction[1] : 0;
            apply(row, members, normal, tangent);
            row->impulse[0] += normal;
            row->impulse[1] += tangent;
            row->direction[0] = normal + row->change[0];
            row->direction[1] = tangent + row->change[1];
        }
    }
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
