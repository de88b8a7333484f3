/* The functions behind the language's own syntax, and those that read the engine's state. */
#include "scene/primitives.h"

#include "base/number.h"
#include "scene/kind.h"

#define SINCE_NEVER 1e9

Value primitive_vector(const Call *call) {
    return value_vector(call->args[0].number, call->args[1].number);
}

Value primitive_x(const Call *call) {
    return value_number(call->args[0].vector.x);
}

Value primitive_y(const Call *call) {
    return value_number(call->args[0].vector.y);
}

Value primitive_not(const Call *call) {
    return value_bool(!call->args[0].boolean);
}

Value primitive_equal(const Call *call) {
    return value_bool(value_equal(call, call->args[0], call->args[1]));
}

Value primitive_not_equal(const Call *call) {
    return value_bool(!value_equal(call, call->args[0], call->args[1]));
}

/* Strings are ordered by code point. */
static bool is_less(const Call *call, Value a, Value b) {
    if (a.kind != TYPE_STRING) {
        return number_less(a.number, b.number);
    }
    size_t shared = a.string.length < b.string.length ? a.string.length : b.string.length;
    call_charge(call, shared / 16);
    int order = shared ? memcmp(a.string.data, b.string.data, shared) : 0;
    return order ? order < 0 : a.string.length < b.string.length;
}

Value primitive_less(const Call *call) {
    return value_bool(is_less(call, call->args[0], call->args[1]));
}

Value primitive_less_equal(const Call *call) {
    return value_bool(!is_less(call, call->args[1], call->args[0]));
}

Value primitive_greater(const Call *call) {
    return value_bool(is_less(call, call->args[1], call->args[0]));
}

Value primitive_greater_equal(const Call *call) {
    return value_bool(!is_less(call, call->args[0], call->args[1]));
}

Value primitive_join_lists(const Call *call) {
    const Items *first = call->args[0].items;
    const Items *second = call->args[1].items;
    Items *joined = call_new_items(call, (double)first->count + (double)second->count);
    memcpy(joined->values, first->values, first->count * sizeof(Value));
    memcpy(joined->values + first->count, second->values, second->count * sizeof(Value));
    return value_list(joined);
}

Value primitive_template(const Call *call) {
    const FormatSpec *formats = call->data;
    Str *parts = arena_array(call->arena, call->count, sizeof *parts);
    size_t length = 0;
    for (size_t i = 0; i < call->count; i++) {
        parts[i] = value_format(call, call->args[i], &formats[i]);
        length += parts[i].length;
    }
    char *text = call_new_string(call, length);
    for (size_t i = 0, at = 0; i < call->count; at += parts[i++].length) {
        if (parts[i].length > 0) {
            memcpy(text + at, parts[i].data, parts[i].length);
        }
    }
    return value_string((Str){text, length});
}

Value read_frame(const Call *call) {
    const Eval *eval = call->eval;
    double start = node_clock_now(eval, call->data).origin;
    return value_number(number_less(eval->time, start) ? number_frame_floor(start, eval->scene->info.fps)
                                                       : (double)eval->frame);
}

Value read_scene_time(const Call *call) {
    return value_number(fmax(call->eval->time, node_clock_now(call->eval, call->data).origin));
}

Value read_duration(const Call *call) {
    return value_number(call->eval->scene->info.duration);
}

Value read_exists(const Call *call) {
    return value_bool(node_exists(call->eval, call->data));
}

static const BodyState *body_state(const Call *call) {
    return &call->eval->bodies[((const Node *)call->data)->body->index];
}

/* Until it starts, a body reads as what it would start with; to those expressions themselves it reads as
 * zero. */
static Value starting_value(const Call *call, int property) {
    const Expr *expr = ((const Node *)call->data)->values[property];
    return eval_is_computing(call->eval, expr) ? (Value){.kind = expr->kind, .vector = {0, 0}}
                                               : eval_value(call->eval, expr);
}

static Value read_position(const Call *call, int part) {
    const Eval *eval = call->eval;
    const BodyState *state = body_state(call);
    if (!state->started) {
        return starting_value(call, part == BODY_X ? NODE_START_X : NODE_START_Y);
    }
    double before = state->before.parts[part];
    double now = state->now.parts[part];
    if (!number_less(eval->time, eval->step_time) ||
        !number_less(eval->time, node_finish(eval, call->data))) {
        return value_number(now);
    }
    double aim = state->leaves ? state->exit_pose.parts[part] : now;
    double u =
        state->wrapped ? 0 : (eval->time - state->before_time) / (eval->step_time - state->before_time);
    return value_number(before + (aim - before) * u);
}

Value read_body_x(const Call *call) {
    return read_position(call, BODY_X);
}

Value read_body_y(const Call *call) {
    return read_position(call, BODY_Y);
}

static const Pose *visible_pose(const Call *call) {
    return call->eval->between_frames ? &body_state(call)->before : &body_state(call)->now;
}

Value read_body_velocity(const Call *call) {
    if (!body_state(call)->started) {
        return starting_value(call, NODE_ASKED_VELOCITY);
    }
    return value_vector(visible_pose(call)->parts[BODY_VELOCITY_X],
                        visible_pose(call)->parts[BODY_VELOCITY_Y]);
}

Value read_body_touching(const Call *call) {
    return value_bool(visible_pose(call)->touching);
}

Value read_once(const Call *call) {
    const Remembered *remembered = call->data;
    Value kept = call->eval->onces[remembered->index].value;
    return kept.kind != TYPE_ERROR ? kept : eval_value(call->eval, remembered->expr);
}

Value read_since(const Call *call) {
    const Remembered *remembered = call->data;
    if (eval_value(call->eval, remembered->expr).boolean) {
        return value_number(0);
    }
    double last = call->eval->sinces[remembered->index];
    return value_number(isnan(last) ? SINCE_NEVER : (call->eval->time - last) * remembered->node->clock.rate);
}
