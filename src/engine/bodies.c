/* Physics: reads each body for a step, and stores what the step and the timelines made of it. */
#include "base/number.h"
#include "draw/cubic.h"
#include "engine/copies.h"
#include "engine/movers.h"
#include "scene/placement.h"

/* An obstacle that gets further than this in one step, and all at once, has jumped rather than moved. */
#define LEAST_JUMP 4
/* In seconds: early enough that what happens in a frame has not happened yet. */
#define JUST_BEFORE 1e-7

static bool is_precise(Eval *eval) {
    return node_value(eval, eval->scene->root, SCENE_PHYSICS).word == WORD_PRECISE;
}

/* The node among whose children it collides: a copy's nodes join the emitter's siblings. */
static const Node *family_parent(const Node *node) {
    while (node->parent->kind == &copy_kind) {
        node = node->parent->parent;
    }
    return node->parent;
}

Vec2 copy_offset(const Eval *eval, const Node *node) {
    Vec2 offset = {0, 0};
    for (; node->parent->kind == &copy_kind; node = node->parent->parent) {
        offset = point_step(offset, node_copy(eval, node)->place, 1);
    }
    return offset;
}

/* From where its position counts, in the space of its family. */
static Vec2 family_offset(Eval *eval, const Node *node) {
    return node->parent->kind == &copy_kind ? copy_offset(eval, node) : layout_offset(eval, node);
}

Box body_bounds(Eval *eval, const Node *node) {
    if (node->body->has_bounds) {
        Value bounds = node_value(eval, node, NODE_BOUNDS);
        const char *problem = node_properties[NODE_BOUNDS].validate(bounds);
        if (problem) {
            eval_fail(eval, node->values[NODE_BOUNDS]->span, "`bounds` %s", problem);
        }
        return (Box){bounds.items->values[0].vector, bounds.items->values[1].vector};
    }
    Box canvas = {{0, 0}, {eval->scene->info.width, eval->scene->info.height}};
    Matrix to_canvas = children_to_scene(eval, family_parent(node));
    Matrix from_canvas;
    return matrix_invert(&to_canvas, &from_canvas) ? matrix_apply_box(&from_canvas, canvas) : canvas;
}

static Box scaled_box(Eval *eval, const Node *node) {
    Vec2 corner = node_value(eval, node, NODE_CORNER).vector;
    Vec2 shift = node_value(eval, node, NODE_SHIFT).vector;
    Vec2 size = node_value(eval, node, NODE_SIZE).vector;
    Vec2 scale = scale_axes(node_value(eval, node, NODE_SCALE));
    Vec2 min = {corner.x + shift.x, corner.y + shift.y};
    return matrix_apply_box(&(Matrix){scale.x, 0, 0, scale.y, 0, 0},
                            (Box){min, {min.x + size.x, min.y + size.y}});
}

static Vec2 obstacle_place(Eval *eval, const Node *node) {
    Vec2 offset = family_offset(eval, node);
    return (Vec2){node_number(eval, node, NODE_X) + offset.x, node_number(eval, node, NODE_Y) + offset.y};
}

static void place_obstacle(Eval *eval, const Body *body) {
    Pose *pose = &eval->bodies[body->index].now;
    Vec2 place = obstacle_place(eval, body->node);
    pose->parts[BODY_X] = place.x;
    pose->parts[BODY_Y] = place.y;
}

/* A map that is scaled to nothing has no solid tiles. */
static void read_tiles(Eval *eval, Mover *mover) {
    const Node *node = mover->body->node;
    TileGrid *grid = ARENA_NEW(eval->arena, TileGrid);
    grid->tiles = node->kind->solid_tiles(eval, node);
    Vec2 corner = node_value(eval, node, NODE_CORNER).vector, size = node_value(eval, node, NODE_SIZE).vector;
    Vec2 shift = node_value(eval, node, NODE_SHIFT).vector;
    Vec2 scale = scale_axes(node_value(eval, node, NODE_SCALE));
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        bool flips = grid->tiles.flips[axis];
        double origin = along(grid->tiles.origin, axis);
        origin = flips ? 2 * along(corner, axis) + along(size, axis) - origin : origin;
        grid->origin[axis] = (origin + along(shift, axis)) * along(scale, axis);
        grid->step[axis] = along(grid->tiles.cell, axis) * along(scale, axis) * (flips ? -1 : 1);
        mover->collides &= !number_equal(grid->step[axis], 0);
    }
    mover->grid = grid;
    /* A layer's offset may take its tiles outside the map's box. */
    Rect cells = grid->tiles.cells;
    Matrix to_body = {grid->step[BODY_X],  0, 0, grid->step[BODY_Y], grid->origin[BODY_X],
                      grid->origin[BODY_Y]};
    mover->box = box_union(
        mover->box, matrix_apply_box(&to_body, (Box){{cells.left, cells.top}, {cells.right, cells.bottom}}));
}

static Box box_moved(Box box, Vec2 offset, double times) {
    return (Box){point_step(box.min, offset, times), point_step(box.max, offset, times)};
}

/* In a layout or a copy, a body's position counts from its place, but its siblings and walls don't. */
static void allow_for_offset(Eval *eval, Mover *mover) {
    Vec2 offset = family_offset(eval, mover->body->node);
    mover->box = box_moved(mover->box, offset, 1);
    for (int axis = BODY_X; axis <= BODY_Y && mover->grid; axis++) {
        mover->grid->origin[axis] += along(offset, axis);
    }
    if (mover->edges == WORD_WRAP) { /* which looks at the position, not the box */
        mover->bounds = box_moved(mover->bounds, offset, -1);
    }
}

static Mover read_mover(Eval *eval, const Body *body, double time) {
    const Node *node = body->node;
    Mover mover = {
        .body = body,
        .state = &eval->bodies[body->index],
        .pose = &eval->bodies[body->index].now,
        .id = body->index,
        .parent = family_parent(node),
        .dt = (time - eval->time) * node->clock.rate,
        .gravity = node_value(eval, node, NODE_GRAVITY).vector,
        .drag = number_clamp(node_number(eval, node, NODE_DRAG), 0, 1),
        .restitution = fmax(node_number(eval, node, NODE_RESTITUTION), 0),
        .mass = fmax(node_number(eval, node, NODE_MASS), NUMBER_TOLERANCE),
        .friction = number_clamp(node_number(eval, node, NODE_FRICTION), 0, 1),
        .edges = node_value(eval, node, NODE_EDGES).word,
        .collides = node_value(eval, node, NODE_COLLIDE).boolean,
    };
    if (mover.edges != WORD_NONE || mover.collides) {
        mover.box = scaled_box(eval, node);
    }
    if (mover.collides && node->kind->is_round) {
        Vec2 scale = scale_axes(node_value(eval, node, NODE_SCALE));
        mover.round = number_equal(fabs(scale.x), fabs(scale.y));
    }
    if (mover.collides && body->has_tiles) {
        read_tiles(eval, &mover);
    }
    if (body->fixed) {
        place_obstacle(eval, body);
    }
    if (mover.edges != WORD_NONE) {
        mover.bounds = body_bounds(eval, node);
    }
    if (!body->fixed && (node_has_offset(node) || node->parent->kind == &copy_kind)) {
        allow_for_offset(eval, &mover);
    }
    for (int part = 0; part < BODY_PARTS; part++) {
        mover.held[part] = body->tracks[part] >= 0 && eval->tracks[body->tracks[part]].active;
    }
    eval_charge(eval, 8, node->span);
    return mover;
}

/* Looking at other times than the present. */

static void visit_time(Eval *eval, double time) {
    eval->time = time;
    eval->frame = (int64_t)number_frame_floor(time, eval->scene->info.fps);
    eval->moment++;
}

static bool may_travel(const Mover *mover) {
    const Node *node = mover->body->node;
    if (!mover->collides) {
        return false;
    }
    return mover->body->fixed ? node->values[NODE_X]->op != EXPR_CONSTANT ||
                                    node->values[NODE_Y]->op != EXPR_CONSTANT || node_has_offset(node)
                              : mover->held[BODY_X] || mover->held[BODY_Y];
}

static Vec2 travel_so_far(Eval *eval, const Mover *mover) {
    const Body *body = mover->body;
    const double *start = mover->pose->parts;
    if (body->fixed) {
        Vec2 place = obstacle_place(eval, body->node);
        return (Vec2){place.x - start[BODY_X], place.y - start[BODY_Y]};
    }
    double travel[2] = {0, 0};
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        if (mover->held[axis]) {
            travel[axis] =
                track_value(eval, &eval->tracks[body->tracks[axis]], body->node->span).number - start[axis];
        }
    }
    return (Vec2){travel[0], travel[1]};
}

/* One that goes as far in every frame, as with `x: 5 * frame`, moves. */
static bool has_jumped(const Mover *mover, Vec2 halfway) {
    const double *now = mover->pose->parts, *before = mover->state->before.parts;
    Vec2 travel = mover->travel;
    double length = hypot(travel.x, travel.y);
    return !isfinite(length) ||
           (length > LEAST_JUMP && hypot(halfway.x - travel.x / 2, halfway.y - travel.y / 2) > 0.4 * length &&
            hypot(now[BODY_X] - before[BODY_X] - travel.x, now[BODY_Y] - before[BODY_Y] - travel.y) >
                length / 2);
}

static void read_travels(Eval *eval, Mover *movers, size_t count, double start, double end) {
    visit_time(eval, end);
    for (size_t i = 0; i < count; i++) {
        movers[i].travel = may_travel(&movers[i]) ? travel_so_far(eval, &movers[i]) : (Vec2){0, 0};
    }
    visit_time(eval, start / 2 + end / 2);
    for (size_t i = 0; i < count; i++) {
        if (may_travel(&movers[i]) && has_jumped(&movers[i], travel_so_far(eval, &movers[i]))) {
            movers[i].travel = (Vec2){0, 0};
        }
    }
}

/* Finds where the obstacles will be at `time`, as far as that can be known before the step. What fails to
 * evaluate there stands still: the frame itself reports the fault, if it is ever reached. */
static void foresee_travels(Eval *eval, Mover *movers, size_t count, double time) {
    size_t first = 0;
    while (first < count && !may_travel(&movers[first])) {
        first++;
    }
    if (first == count) {
        return;
    }
    jmp_buf failure, *outer = eval->failure;
    double present = eval->time;
    eval->failure = &failure;
    if (!setjmp(failure)) {
        read_travels(eval, movers, count, present, time);
    }
    eval->failure = outer;
    visit_time(eval, present);
}

/* Steps. */

static void finish_step(Eval *eval, const Mover *mover) {
    BodyState *state = mover->state;
    state->pull = mover->gravity;
    for (int part = 0; part < BODY_PARTS; part++) {
        if (!isfinite(mover->pose->parts[part])) {
            eval_fail(eval, mover->body->node->span, "this body's %s is no longer a finite number",
                      part <= BODY_Y ? "position" : "velocity");
        }
    }
    if (mover->pose->destroyed) { /* it keeps the last values that it was seen with */
        state->leaves = true;
        state->exit_pose = state->now;
        state->now = state->before;
        state->now.destroyed = true;
    }
}

static void begin_step(BodyState *state, double time) {
    state->before = state->now;
    state->before_time = time;
    state->wrapped = state->leaves = false;
}

/* The body is gone by `time`, so it meets no sibling and keeps its values. */
static void step_to_end(Eval *eval, const Body *body, double time) {
    BodyState *state = &eval->bodies[body->index];
    Mover mover = read_mover(eval, body, time);
    state->leaves = true;
    state->exit_pose = state->now;
    mover.pose = &state->exit_pose;
    mover.collides = false;
    movers_step(eval, &mover, 1, is_precise(eval));
}

typedef struct {
    ARENA_LIST(Mover) list;
    double time; /* that they step to */
} Movers;

static uint64_t present_serial(const Engine *engine, const Emitter *emitter) {
    return emitter ? copy_record(engine, emitter, copy_present(engine, emitter))->serial : 0;
}

/* The step is taken once the copy has been put away. */
static void point_at_record(const Engine *engine, Mover *mover) {
    const Emitter *emitter = mover->body->node->copied_by;
    mover->state = copy_body_state(engine, emitter, mover->body);
    mover->pose = &mover->state->now;
    mover->id += (uint32_t)(present_serial(engine, emitter) * engine->scene->bodies.count);
    mover->parent_copy = present_serial(engine, mover->parent->copied_by);
}

static void read_movers(Engine *engine, const Members *members, Movers *movers) {
    Eval *eval = &engine->eval;
    size_t first = movers->list.count;
    for (size_t i = 0; i < members->bodies.count; i++) {
        const Body *body = members->bodies.items[i];
        BodyState *state = &eval->bodies[body->index];
        begin_step(state, eval->time);
        if (!state->started || !node_exists(eval, body->node)) {
            continue;
        }
        if (number_less(movers->time, node_finish(eval, body->node))) {
            ARENA_PUSH(eval->arena, movers->list, read_mover(eval, body, movers->time));
        } else if (!body->fixed) {
            step_to_end(eval, body, movers->time);
        }
    }
    foresee_travels(eval, movers->list.items + first, movers->list.count - first, movers->time);
    for (size_t i = first; i < movers->list.count && movers->list.items[i].body->node->copied_by; i++) {
        point_at_record(engine, &movers->list.items[i]);
    }
    for (size_t i = 0; i < members->emitters.count; i++) {
        const Emitter *emitter = members->emitters.items[i];
        while (emitter->members.bodies.count + emitter->members.emitters.count > 0 &&
               copies_next(engine, emitter)) {
            read_movers(engine, &emitter->members, movers);
        }
    }
}

void bodies_step(Engine *engine, double time) {
    Eval *eval = &engine->eval;
    const Members *members = &engine->rosters.members;
    size_t likely = engine->scene->bodies.count > 0 ? members->bodies.count + engine->copy_count : 0;
    Movers movers = {{arena_array(eval->arena, likely, sizeof(Mover)), .capacity = likely}, time};
    read_movers(engine, members, &movers);
    movers_step(eval, movers.list.items, movers.list.count, is_precise(eval));
    for (size_t i = 0; i < movers.list.count; i++) {
        finish_step(eval, &movers.list.items[i]);
    }
}

/* The other bodies have taken their step, so it can only meet obstacles. They are read, but left as they are.
 */
static void step_from_start(Eval *eval, const Body *body) {
    ARENA_LIST(Mover) movers = {0};
    ARENA_PUSH(eval->arena, movers, read_mover(eval, body, eval->step_time));
    bool meets_all = is_precise(eval);
    const Scene *scene = eval->scene;
    for (size_t i = 0; i < scene->obstacles.count && movers.items[0].collides; i++) {
        const Body *other = scene->obstacles.items[i];
        BodyState *state = &eval->bodies[other->index];
        if ((meets_all || other->has_tiles) && family_parent(other->node) == movers.items[0].parent &&
            state->started && node_exists(eval, other->node)) {
            BodyState kept = *state;
            ARENA_PUSH(eval->arena, movers, read_mover(eval, other, eval->step_time));
            Mover *mover = &movers.items[movers.count - 1];
            mover->state = arena_copy(eval->arena, state, sizeof *state);
            mover->pose = &mover->state->now;
            *state = kept;
        }
    }
    foresee_travels(eval, movers.items, movers.count, eval->step_time);
    movers_step(eval, movers.items, movers.count, is_precise(eval));
    finish_step(eval, &movers.items[0]);
}

void body_start(Engine *engine, const Body *body) {
    Eval *eval = &engine->eval;
    BodyState *state = &eval->bodies[body->index];
    if (body->fixed) {
        place_obstacle(eval, body);
    } else {
        state->asked = node_value(eval, body->node, NODE_ASKED_VELOCITY).vector;
        state->now = (Pose){{node_number(eval, body->node, NODE_START_X),
                             node_number(eval, body->node, NODE_START_Y), state->asked.x, state->asked.y},
                            false,
                            false};
    }
    state->started = true;
    begin_step(state, eval->time);
    if (!body->fixed && number_less(eval->time, eval->step_time)) {
        step_from_start(eval, body);
    }
}

static void store_tracks(Eval *eval, const Body *body) {
    for (int part = 0; part < BODY_PARTS; part++) {
        Track *track = body->tracks[part] >= 0 ? &eval->tracks[body->tracks[part]] : NULL;
        if (track && track->active) {
            eval->bodies[body->index].now.parts[part] = track_value(eval, track, body->node->span).number;
            track->active = number_less(eval->time - track->start, track->duration);
        }
    }
}

static bool is_running(Eval *eval, const Body *body) {
    return !body->fixed && eval->bodies[body->index].started && !node_is_gone(eval, body->node);
}

static bool follows_changing_gravity(Eval *eval, const Body *body) {
    const BodyState *state = &eval->bodies[body->index];
    return is_running(eval, body) && body->node->values[NODE_GRAVITY]->op != EXPR_CONSTANT &&
           !state->now.touching && !state->wrapped && state->before_time < eval->time - 2 * JUST_BEFORE;
}

/* A step holds gravity constant, which would feed energy into an orbit. Adding half of its change over the
 * step makes that Verlet's method. */
static void allow_for_changing_gravity(Eval *eval, const Body *const *bodies, size_t count) {
    bool *follows = arena_array(eval->arena, count, sizeof *follows), any = false;
    for (size_t i = 0; i < count; i++) {
        follows[i] = follows_changing_gravity(eval, bodies[i]);
        any |= follows[i];
    }
    if (!any) {
        return;
    }
    double present = eval->time;
    Vec2 *pulls = arena_array(eval->arena, count, sizeof *pulls);
    visit_time(eval, present - JUST_BEFORE);
    for (size_t i = 0; i < count; i++) {
        pulls[i] = follows[i] ? node_value(eval, bodies[i]->node, NODE_GRAVITY).vector : (Vec2){0, 0};
    }
    for (size_t i = 0; i < count; i++) {
        BodyState *state = &eval->bodies[bodies[i]->index];
        double half = (present - state->before_time) * bodies[i]->node->clock.rate / 2;
        double kept =
            follows[i] ? pow(1 - number_clamp(node_number(eval, bodies[i]->node, NODE_DRAG), 0, 1), half) : 0;
        for (int axis = BODY_X; axis <= BODY_Y && follows[i]; axis++) {
            int32_t track = bodies[i]->tracks[axis];
            if (track < 0 || !eval->tracks[track].active) {
                state->now.parts[BODY_VELOCITY_X + axis] +=
                    (along(pulls[i], axis) - along(state->pull, axis)) * half * kept;
            }
        }
    }
    visit_time(eval, present);
}

void bodies_settle(Engine *engine, const Members *members) {
    Eval *eval = &engine->eval;
    const Body *const *bodies = members->bodies.items;
    size_t count = members->bodies.count;
    if (is_precise(eval)) {
        allow_for_changing_gravity(eval, bodies, count);
    }
    Vec2 *asked = arena_array(eval->arena, count, sizeof *asked);
    for (size_t i = 0; i < count; i++) {
        asked[i] = eval->bodies[bodies[i]->index].asked;
        if (is_running(eval, bodies[i])) {
            store_tracks(eval, bodies[i]);
            asked[i] = node_value(eval, bodies[i]->node, NODE_ASKED_VELOCITY).vector;
        }
    }
    for (size_t i = 0; i < count; i++) {
        BodyState *state = &eval->bodies[bodies[i]->index];
        for (int axis = BODY_X; axis <= BODY_Y; axis++) {
            if (!number_equal(along(asked[i], axis), along(state->asked, axis))) {
                state->now.parts[BODY_VELOCITY_X + axis] = along(asked[i], axis);
            }
        }
        state->asked = asked[i];
    }
}
