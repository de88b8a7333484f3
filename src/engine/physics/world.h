/* The insides of a step, shared by the files that take it.
 *
 * Time passes in ticks. A body that leans on another body or on a curve is in the *crowd*, whose velocities
 * are solved together once a tick (crowd.c, solver.c). Then all bodies follow their courses from one event to
 * the next (flight.c, courses.c). While there is no crowd, that flight runs through many ticks at once. */
#ifndef ANIM_ENGINE_PHYSICS_WORLD_H
#define ANIM_ENGINE_PHYSICS_WORLD_H

#include "engine/physics/physics.h"

/* A gap within this of 0, in units, is a touch. */
#define TOUCH 1e-7
/* The bounds of Actor.scale, in units. */
#define LEAST_SCALE 0.05
#define MOST_SCALE 10
/* How many ticks a body stays in the crowd after it last leant on something. */
#define CROWD_TICKS 10

typedef struct Actor Actor;

/* A convex thing to collide with: a body, one cell of a map, or a wall. It is the points within `radius` of
 * `core`, so a circle's core is a point. */
typedef struct {
    Actor *actor; /* whose position `core` is relative to */
    Extent core;
    double radius;
    unsigned covered; /* the faces of a cell that lie against solid cells, by face_bit */
} Piece;

/* How two pieces lie. */
typedef struct {
    double gap;       /* negative where they overlap */
    double normal[2]; /* from the other towards the body */
    double gaps[2];   /* between their cores, along each axis */
    double sides[2];  /* 1 where the body is beyond the other's middle, else -1 */
    int axis;         /* of the normal where they meet on a flat face; else -1 */
} Separation;

/* From `start`, the acceleration falls as exp(-drag * time). */
typedef struct {
    double start;
    double position[2], velocity[2], acceleration[2], drag[2];
} Course;

typedef enum {
    MOTION_FIXED,  /* an obstacle, or the walls */
    MOTION_FLYING, /* on its own, or sliding on flat obstacles */
    MOTION_SOLVED, /* in the crowd: it moves in a line through this tick */
    MOTION_ASLEEP, /* in a crowd that is at rest, until this step ends */
    MOTION_RIDING, /* it has met the crowd, and moves with what it met until the tick ends */
    MOTION_HALTED, /* the same, but it stands still */
} Motion;

typedef enum {
    EVENT_NONE,
    EVENT_IMPACT,
    EVENT_JAM,  /* it can't be followed further without the crowd's solver */
    EVENT_EDGE, /* it slides off its support */
    EVENT_STOP, /* friction has brought it to its support's speed */
} EventKind;

typedef struct {
    EventKind kind;
    double time;
    int axis; /* of the support, for EVENT_EDGE and EVENT_STOP */
    Piece piece;
    uint32_t version; /* of the piece's actor, when this was foreseen */
} Event;

/* A flat face of an obstacle that a body rests against. */
typedef struct {
    double side; /* as in Separation; 0 if there is none */
    Piece piece;
} Support;

struct Actor {
    RigidBody *body;
    Piece piece;
    double inverse_mass[2];
    double scale; /* the length that its tolerances are fractions of */
    Motion motion;
    Course course;

    /* In flight. */
    Support supports[2];
    Event event;
    uint32_t version; /* raised when its course changes */
    uint32_t events;  /* in the tick that `event_tick` names */
    int64_t event_tick;

    /* In the crowd. */
    double reach;  /* its contacts include whatever it meets by moving this far */
    uint32_t slot; /* among its island's members, from 1 */
    uint32_t first_contact, end_contact;
    bool outruns;     /* it moves further than `reach` in this tick */
    bool has_company; /* some contact of this tick needs the crowd's solver */
    bool is_warned;   /* an obstacle may run into it in this flight */
};

/* What a body touches, by whose word counts most. */
enum {
    RANK_BODY,
    RANK_MOVING,
    RANK_CURVE,
    RANK_FACE,
    RANK_WALL
};

/* One row of the crowd's equations. Members are numbered from 1, and 0 stands for any obstacle. */
typedef struct {
    uint32_t a, b;
    int rank;
    uint32_t turn;             /* its place in a sweep */
    double normal[2];          /* from b towards a */
    double target, slip;       /* the least speed apart; the speed along the tangent without sliding */
    double mass, tangent_mass; /* the impulse that changes each by 1 */
    double mobility;           /* the inverse of `mass`, or 0 */
    double friction, least;    /* `least` bounds the impulse from below */
    double impulse[2];         /* along the normal and the tangent */
} Constraint;

typedef struct {
    double velocity[2], inverse_mass[2];
} Member;

/* A piece that is within reach of a body in the crowd, which owns the contact. */
typedef struct {
    Actor *owner;
    Piece piece;
    Separation separation;
    uint32_t key;  /* names it in its owner's memory */
    double bounce; /* the restitution, if this is an impact */
    double share;  /* of its impulse that stops the impact, while the rest bears a weight */
    double struck; /* the impulse that the impact took in the tick before */
} Contact;

typedef struct {
    Arena *arena;
    void *memory;
    size_t size;
} SolverRoom;

typedef struct {
    double time;
    uint32_t actor, version;
} QueueEntry;

typedef struct {
    PhysicsStep step;
    Arena *arena;
    Actor *actors;
    Actor ground; /* the walls belong to it */
    RigidBody ground_body;
    uint32_t moving; /* how many are no obstacles */
    ExtentTree tree;
    size_t work;

    double tick;     /* its length */
    int64_t ticks;   /* in the step */
    int64_t done;    /* ticks */
    int64_t horizon; /* the tick at which the present flight ends */

    /* Room that is used again and again. */
    uint32_t *found;
    ARENA_LIST(Piece) pieces;
    ARENA_LIST(Contact) contacts;       /* of the whole tick, by their owners */
    ARENA_LIST(Constraint) constraints; /* this and the next two are of one island */
    ARENA_LIST(Actor *) island;
    ARENA_LIST(Member) members;
    ARENA_LIST(QueueEntry) queue;
    SolverRoom solver_room;
} World;

/* These are inline, unlike fmin and fmax. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double dot(const double a[2], const double b[2]) {
    return a[0] * b[0] + a[1] * b[1];
}

static inline double magnitude(const double vector[2]) {
    double length = sqrt(dot(vector, vector));
    return isinf(length) ? hypot(vector[0], vector[1]) : length;
}

static inline unsigned face_bit(int axis, double side) {
    return 1U << (unsigned)(2 * axis + (side > 0));
}

static inline double world_time(const World *world, int64_t ticks) {
    return ticks == world->ticks ? world->step.duration : world->tick * (double)ticks;
}

static inline bool piece_equals(const Piece *a, const Piece *b) {
    return a->actor == b->actor && a->core.min[0] == b->core.min[0] && a->core.min[1] == b->core.min[1] &&
           a->core.max[0] == b->core.max[0];
}

static inline bool actor_moves(const Actor *actor) {
    return actor->course.velocity[0] != 0 || actor->course.velocity[1] != 0;
}

/* How far the two may overlap and still only touch. The crowd leaves obstacles exactly, but others nearly. */
static inline double allowed_overlap(const Actor *actor, const Actor *other) {
    return other->motion == MOTION_FIXED ? TOUCH : 0.02 * lesser(actor->scale, other->scale);
}

/* world.c */

/* Every actor is fixed or flying, and only obstacles have their courses. There is no tree yet. */
void world_open(World *world, const PhysicsStep *step);
void world_charge(World *world);
/* Lists in `pieces` the walls of `actor` and the other actors that may lie in `area`. A map is one piece. */
void world_find(World *world, const Actor *actor, const Extent *area);
/* The columns and rows of a map that meet `area`, which is relative to the map's position. */
Rect grid_cells(const TileGrid *grid, const Extent *area);
/* Appends the solid ones to `pieces`. */
void world_add_cells(World *world, Actor *map, Rect cells);
/* As world_find, but with each map's solid cells in place of the map. */
void world_find_cells(World *world, const Actor *actor, const Extent *area);
/* Of two pieces whose actors are at these positions. */
Separation separation_of(const Piece *piece, const double at[2], const Piece *other,
                         const double other_at[2]);
double pair_restitution(const World *world, const Actor *actor, const Actor *other);

static inline double pair_friction(const Actor *actor, const Actor *other) {
    return greater(actor->body->friction, other->body->friction);
}

/* courses.c */

/* Gives it the acceleration of a body that touches nothing along this axis. */
void course_release(Course *course, const RigidBody *body, int axis);
/* The same course, starting at `time`. */
Course course_at(const Course *course, double time);
/* Around every place that `shape` has on the course until `end`. */
Extent course_extent(const Course *course, const Extent *shape, double end);
/* When its velocity along the axis will have changed by `change`; INFINITY for never. */
double course_time_of_change(const Course *course, int axis, double change);
/* The first EVENT_IMPACT or EVENT_JAM between `from` and `until`, else EVENT_NONE. */
Event foresee_impact(World *world, const Actor *actor, const Piece *piece, double from, double until);
/* When it slides off its support on that axis; INFINITY if not before `until`. */
double foresee_edge(World *world, const Actor *actor, int axis, double until);

/* flight.c */

/* Moves every actor on to the tick `horizon`, which comes sooner if one of them joins the crowd. */
void flight_run(World *world);

/* contacts.c */

/* Makes `island` the bodies that are linked to `seed` by contacts, and appends those to `contacts`. */
void contacts_gather_island(World *world, Actor *seed);
/* Whether the crowd's solver keeps these two apart in this tick. */
bool contacts_include(World *world, const Actor *actor, const Piece *piece);

/* crowd.c */

/* Gives the crowd its courses for the coming tick. Returns whether any of it is awake. */
bool crowd_solve(World *world);

/* solver.c */

typedef struct {
    Member *members;
    Constraint *constraints;
    size_t member_count, count; /* the second is of constraints */
    SolverRoom *room;
    double tolerance; /* a speed */
} Equations;

/* Sets the constraints' masses from their members, and their turns. */
void equations_prepare(const Equations *equations);
/* Applies the constraints' impulses, which are guesses, as far as they help. */
void equations_warm_start(const Equations *equations);
/* Changes the impulses and velocities until the targets are met, or for `most_sweeps`. Returns the work done.
 */
size_t equations_solve(const Equations *equations, int most_sweeps);
/* Makes the velocities meet the targets of obstacles, whatever that does to the rest. */
void equations_obey_obstacles(const Equations *equations);
void constraint_apply(const Constraint *constraint, Member *members, double normal, double tangent);

#endif
