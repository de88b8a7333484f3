/* The checker makes expressions only for the properties that a scene needs. The others are derived here from
 * the same rows, so a scene is inspected exactly as it is rendered. */
#include "engine/inspect.h"

#include "base/limits.h"
#include "engine/state.h"
#include "scene/placement.h"
#include "scene/primitives.h"

#define MAX_DEPTH (4 * LIMIT_NESTING) /* a group's box takes a few rows for each level of groups */

typedef struct {
    Eval *eval;
    int depth;
    /* A group's corner and its size both ask for the box around its children. */
    const Node *gathered_node;
    int gathered_property;
    Value gathered;
} Reading;

static Value read_property(Reading *reading, const Node *node, int number);

static Value read_derived(Reading *reading, const Node *node, const Property *property) {
    size_t room = PROPERTY_MAX_READS, count = 0;
    const Node *first_child = property->gathers ? node->first_child : NULL;
    for (const Node *child = first_child; child; child = child->next_sibling) {
        room++;
    }
    Value *arguments = arena_array(reading->eval->arena, room, sizeof *arguments);
    for (size_t i = 0; i < PROPERTY_MAX_READS && property->reads[i]; i++) {
        if (property->reads[i] != NODE_OFFSET || node_has_offset(node)) {
            arguments[count++] = read_property(reading, node, property->reads[i]);
        }
    }
    for (const Node *child = first_child; child; child = child->next_sibling) {
        arguments[count++] = read_property(reading, child, property->gathers);
    }
    eval_charge(reading->eval, room, node->span);
    return eval_call(reading->eval, property->derive, node, arguments, count, node->span);
}

/* For what the engine keeps, where Node.values may hold only the default. */
static CallFunction *state_reader(const Node *node, int number) {
    if (node->body && !node->body->fixed && (number == NODE_VELOCITY || number == NODE_TOUCHING)) {
        return number == NODE_VELOCITY ? read_body_velocity : read_body_touching;
    }
    return kind_property(node->kind, number)->reader;
}

static Value read_property(Reading *reading, const Node *node, int number) {
    Eval *eval = reading->eval;
    const Property *property = kind_property(node->kind, number);
    if (!property || reading->depth > MAX_DEPTH) {
        eval_fail(eval, node->span, "it has no such value");
    }
    if (state_reader(node, number)) {
        return eval_call(eval, state_reader(node, number), node, NULL, 0, node->span);
    }
    const int *parts = property->parts;
    if (parts[0] && node->values[parts[0]] && node->values[parts[1]]) {
        return value_vector(node_number(eval, node, parts[0]), node_number(eval, node, parts[1]));
    }
    if (node->values[number]) {
        return node_value(eval, node, number);
    }
    if (!property->derive) {
        eval_fail(eval, node->span, "it has no such value");
    }
    if (node == reading->gathered_node && number == reading->gathered_property) {
        return reading->gathered;
    }
    reading->depth++;
    Value value = read_derived(reading, node, property);
    reading->depth--;
    if (property->gathers) {
        *reading = (Reading){eval, reading->depth, node, number, value};
    }
    return value;
}

static Reading reading_begin(Engine *engine) {
    engine->eval.operations = 0;
    return (Reading){.eval = &engine->eval};
}

/* From the node's own space to the scene's. */
static Matrix read_space(Reading *reading, const Node *node) {
    Matrix outer = children_to_scene(reading->eval, node->parent);
    return matrix_multiply(&outer, read_property(reading, node, NODE_SPACE).internal);
}

bool engine_node_exists(Engine *engine, const Node *node) {
    if (setjmp(engine->failure)) {
        return false;
    }
    return node_exists(reading_begin(engine).eval, node);
}

bool engine_node_position(Engine *engine, const Node *node, Vec2 *position) {
    if (!node->parent) {
        return false;
    }
    if (setjmp(engine->failure)) {
        return false;
    }
    Reading reading = reading_begin(engine);
    Matrix space = read_space(&reading, node);
    *position = (Vec2){space.e, space.f};
    return transform_is_finite(&space);
}

static bool read_box(Reading *reading, const Node *node, Vec2 corners[4]) {
    Matrix space = read_space(reading, node);
    Matrix placement = matrix_translated(&space, read_property(reading, node, NODE_SHIFT).vector);
    Vec2 min = read_property(reading, node, NODE_CORNER).vector;
    Vec2 size = read_property(reading, node, NODE_SIZE).vector;
    Vec2 max = {min.x + size.x, min.y + size.y};
    const Vec2 own[4] = {min, {max.x, min.y}, max, {min.x, max.y}};
    bool is_finite = true;
    for (int i = 0; i < 4; i++) {
        corners[i] = matrix_apply(&placement, own[i]);
        is_finite = is_finite && isfinite(corners[i].x) && isfinite(corners[i].y);
    }
    return is_finite;
}

bool engine_node_box(Engine *engine, const Node *node, Vec2 corners[4]) {
    if (!node->parent) {
        return false;
    }
    if (setjmp(engine->failure)) {
        return false;
    }
    Reading reading = reading_begin(engine);
    return read_box(&reading, node, corners);
}

bool engine_node_value(Engine *engine, const Node *node, int property, Value *value) {
    if (setjmp(engine->failure)) {
        return false;
    }
    Reading reading = reading_begin(engine);
    *value = read_property(&reading, node, property);
    return true;
}

bool engine_inspection_is_whole(Engine *engine) {
    engine->broken |= engine->out_of_room;
    return !engine->out_of_room || report_no_memory(engine->eval.diagnostics);
}
