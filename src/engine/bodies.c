/* Physics: moves each body by one step, and stops it at its edges. */
#include "base/number.h"
#include "draw/cubic.h"
#include "engine/collisions.h"
#include "engine/state.h"
#include "scene/placement.h"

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
    Matrix to_canvas = children_to_scene(eval, node->parent);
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

static void place_obstacle(Eval *eval, const Body *body) {
    Pose *pose = &eval->bodies[body->index].now;
    Vec2 offset = layout_offset(eval, body->node);
    pose->parts[BODY_X] = node_number(eval, body->node, NODE_X) + offset.x;
    pose->parts[BODY_Y] = node_number(eval, body->node, NODE_Y) + offset.y;
}

static Box box_moved(Box box, Vec2 offset, double times) {
    return (Box){point_step(box.min, offset, times), point_step(box.max, offset, times)};
}

/* In a layout, a body's position counts from its place, but its siblings and walls don't. */
static void allow_for_layout(Eval *eval, Mover *mover) {
    Vec2 offset = layout_offset(eval, mover->body->node);
    mover->box = box_moved(mover->box, offset, 1);
    if (mover->edges == WORD_WRAP) { /* which looks at the position, not the box */
        mover->bounds = box_moved(mover->bounds, offset, -1);
    }
}

static Mover read_mover(Eval *eval, const Body *body, double time) {
    const Node *node = body->node;
    Mover mover = {
        .body = body,
        .pose = &eval->bodies[body->index].now,
        .dt = (time - eval->time) * node->clock.rate,
        .gravity = node_value(eval, node, NODE_GRAVITY).vector,
        .drag = number_clamp(node_number(eval, node, NODE_DRAG), 0, 1),
        .restitution = fmax(node_number(eval, node, NODE_RESTITUTION), 0),
        .mass = fmax(node_number(eval, node, NODE_MASS), NUMBER_TOLERANCE),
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
    if (body->fixed) {
        place_obstacle(eval, body);
    }
    if (mover.edges != WORD_NONE) {
        mover.bounds = body_bounds(eval, node);
    }
    if (!body->fixed && node_has_offset(node)) {
        allow_for_layout(eval, &mover);
    }
    for (int part = 0; part < BODY_PARTS; part++) {
        mover.held[part] = body->tracks[part] >= 0 && eval->tracks[body->tracks[part]].active;
    }
    eval_charge(eval, 8, node->span);
    return mover;
}

static double along(Vec2 vector, int axis) {
    return axis == BODY_X ? vector.x : vector.y;
}

static void integrate(const Mover *mover) {
    double kept = mover->drag > 0 ? pow(1 - mover->drag, mover->dt) : 1;
    for (int axis = BODY_X; axis <= BODY_Y; axis++) {
        double *velocity = &mover->pose->parts[BODY_VELOCITY_X + axis];
        if (mover->held[axis]) {
            continue;
        }
        if (!mover->held[BODY_VELOCITY_X + axis]) {
            *velocity = (*velocity + along(mover->gravity, axis) * mover->dt) * kept;
        }
        mover->pose->parts[axis] += *velocity * mover->dt;
    }
}

static void meet_edges(const Mover *mover, BodyState *state, int axis) {
    double *position = &mover->pose->parts[axis];
    double *velocity = &mover->pose->parts[BODY_VELOCITY_X + axis];
    double low = along(mover->bounds.min, axis);
    double high = along(mover->bounds.max, axis);
    double near = along(mover->box.min, axis);
    double far = along(mover->box.max, axis);
    bool falling = number_less(*velocity, 0);
    bool rising = number_less(0, *velocity);
    if (mover->edges == WORD_WRAP) {
        double wrapped = low + number_modulo(*position - low, high - low);
        state->wrapped |= !number_equal(wrapped, *position);
        *position = wrapped;
    } else if (mover->edges == WORD_DESTROY) {
        mover->pose->destroyed |= (!number_less(low, *position + far) && !rising) ||
                                  (!number_less(*position + near, high) && !falling);
    } else if ((falling && !number_less(low, *position + near)) ||
               (rising && !number_less(*position + far, high))) {
        *position = falling ? low - near : high - far;
        *velocity = mover->edges == WORD_BOUNCE ? 0 - *velocity * mover->restitution : 0;
        mover->pose->touching = true;
    }
}

static void meet_all_edges(const Mover *mover, BodyState *state) {
    for (int axis = BODY_X; axis <= BODY_Y && mover->edges != WORD_NONE; axis++) {
        if (!mover->held[axis]) {
            meet_edges(mover, state, axis);
        }
    }
}

static void finish_step(Eval *eval, const Mover *mover) {
    BodyState *state = &eval->bodies[mover->body->index];
    meet_all_edges(mover, state);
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
    integrate(&mover);
    meet_all_edges(&mover, state);
}

void bodies_step(Engine *engine, double time) {
    Eval *eval = &engine->eval;
    const Scene *scene = engine->scene;
    Mover *movers = arena_array(eval->arena, scene->bodies.count, sizeof *movers);
    size_t count = 0;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const Body *body = scene->bodies.items[i];
        BodyState *state = &eval->bodies[i];
        begin_step(state, eval->time);
        if (!state->started || !node_exists(eval, body->node)) {
            continue;
        }
        if (number_less(time, body->node->finish)) {
            movers[count++] = read_mover(eval, body, time);
        } else if (!body->fixed) {
            step_to_end(eval, body, time);
        }
    }
    for (size_t i = 0; i < count; i++) {
        movers[i].pose->touching = false;
        if (!movers[i].body->fixed) {
            integrate(&movers[i]);
        }
    }
    collisions_step(eval, movers, count);
    for (size_t i = 0; i < count; i++) {
        finish_step(eval, &movers[i]);
    }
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
        Mover mover = read_mover(eval, body, eval->step_time);
        integrate(&mover);
        finish_step(eval, &mover);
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

void bodies_settle(Engine *engine) {
    Eval *eval = &engine->eval;
    const Body *const *bodies = engine->scene->bodies.items;
    size_t count = engine->scene->bodies.count;
    Vec2 *asked = arena_array(eval->arena, count, sizeof *asked);
    for (size_t i = 0; i < count; i++) {
        asked[i] = eval->bodies[i].asked;
        if (is_running(eval, bodies[i])) {
            store_tracks(eval, bodies[i]);
            asked[i] = node_value(eval, bodies[i]->node, NODE_ASKED_VELOCITY).vector;
        }
    }
    for (size_t i = 0; i < count; i++) {
        BodyState *state = &eval->bodies[i];
        for (int axis = BODY_X; axis <= BODY_Y; axis++) {
            if (!number_equal(along(asked[i], axis), along(state->asked, axis))) {
                state->now.parts[BODY_VELOCITY_X + axis] = along(asked[i], axis);
            }
        }
        state->asked = asked[i];
    }
}
