/* Computes nodes' boxes, anchors and transforms. */
#include "scene/placement.h"

#include "base/number.h"
#include "draw/path.h"
#include "scene/value.h"

static Value value_matrix(const Call *call, Matrix matrix) {
    return value_internal(arena_copy(call->arena, &matrix, sizeof matrix));
}

/* The words run row by row through a 3 by 3 grid. */
Value anchor_from_word(const Call *call) {
    int place = call->args[0].word - WORD_TOP_LEFT;
    int row = place / 3;
    return value_vector(place % 3 / 2.0, row / 2.0);
}

/* anchor, corner, size */
Value derive_shift(const Call *call) {
    Vec2 anchor = call->args[0].vector;
    Vec2 corner = call->args[1].vector;
    Vec2 size = call->args[2].vector;
    return value_vector(0 - (corner.x + anchor.x * size.x), 0 - (corner.y + anchor.y * size.y));
}

static Vec2 origin_fractions(Vec2 corner, Vec2 size) {
    return (Vec2){number_equal(size.x, 0) ? 0 : 0 - corner.x / size.x,
                  number_equal(size.y, 0) ? 0 : 0 - corner.y / size.y};
}

/* corner, size. The anchor that leaves a drawing where it is. */
Value derive_origin(const Call *call) {
    Vec2 origin = origin_fractions(call->args[0].vector, call->args[1].vector);
    return value_vector(origin.x, origin.y);
}

/* As derive_shift. A flat box has no fraction that lies on its origin, so that anchor is told apart. */
Value derive_shift_from_origin(const Call *call) {
    Vec2 anchor = call->args[0].vector, origin = origin_fractions(call->args[1].vector, call->args[2].vector);
    return anchor.x == origin.x && anchor.y == origin.y ? value_vector(0, 0) : derive_shift(call);
}

/* x, y, rotation, scale, and in a layout the offset */
Value derive_space(const Call *call) {
    const Value *args = call->args;
    Vec2 position = {args[0].number, args[1].number};
    if (call->count > 4) {
        position = (Vec2){position.x + args[4].vector.x, position.y + args[4].vector.y};
    }
    return value_matrix(call, matrix_place(position, args[2].number, scale_axes(args[3])));
}

/* space, shift */
Value derive_placement(const Call *call) {
    return value_matrix(call, matrix_translated(call->args[0].internal, call->args[1].vector));
}

Matrix mirror_box(bool across, bool down, Vec2 corner, Vec2 size) {
    return (Matrix){across ? -1 : 1,
                    0,
                    0,
                    down ? -1 : 1,
                    across ? 2 * corner.x + size.x : 0,
                    down ? 2 * corner.y + size.y : 0};
}

Value derive_mirror(const Call *call) {
    const Value *args = call->args;
    return value_matrix(call, mirror_box(args[0].boolean, args[1].boolean, args[2].vector, args[3].vector));
}

/* placement, corner, size */
Value derive_extent(const Call *call) {
    Vec2 corner = call->args[1].vector;
    Vec2 size = call->args[2].vector;
    Box box = matrix_apply_box(call->args[0].internal, (Box){corner, {corner.x + size.x, corner.y + size.y}});
    return value_internal(arena_copy(call->arena, &box, sizeof box));
}

/* corner, size */
Value derive_box_outline(const Call *call) {
    Vec2 min = call->args[0].vector;
    Vec2 max = {min.x + call->args[1].vector.x, min.y + call->args[1].vector.y};
    Vec2 corners[] = {min, {max.x, min.y}, max, {min.x, max.y}};
    return value_internal(path_polygon(call->arena, corners, COUNT_OF(corners), true));
}

static Value box_corner(const Box *box) {
    return value_vector(box->min.x, box->min.y);
}

static Value box_size(const Box *box) {
    return value_vector(box->max.x - box->min.x, box->max.y - box->min.y);
}

Value derive_path_corner(const Call *call) {
    return box_corner(&((const Path *)call->args[0].internal)->bounds);
}

Value derive_path_size(const Call *call) {
    return box_size(&((const Path *)call->args[0].internal)->bounds);
}

Value derive_box_corner(const Call *call) {
    return box_corner(call->args[0].internal);
}

Value derive_box_size(const Call *call) {
    return box_size(call->args[0].internal);
}

Value place_chain(const Call *call) {
    Matrix matrix = MATRIX_IDENTITY;
    for (size_t i = 0; i < call->count; i++) {
        Value step = call->args[i];
        Matrix outer = step.kind == TYPE_VECTOR ? (Matrix){1, 0, 0, 1, step.vector.x, step.vector.y}
                                                : *(const Matrix *)step.internal;
        matrix = matrix_multiply(&outer, &matrix);
    }
    return value_matrix(call, matrix);
}

/* A reader that is scaled to nothing has no place to name, and shows nothing, so it gets its origin. */
Value place_relative(const Call *call) {
    Matrix back;
    return value_matrix(call, matrix_invert(call->args[1].internal, &back)
                                  ? matrix_multiply(&back, call->args[0].internal)
                                  : (Matrix){0});
}

static PathPlace outline_place(const Call *call) {
    const Path *path = call->args[2].internal;
    double u = call->args[1].number;
    bool closed = path->verb_count > 0 && path->verbs[path->verb_count - 1] == PATH_CLOSE;
    /* Measuring a curve, which has two more points than a line, is most of the work. */
    size_t curved = path->point_count > path->verb_count ? path->point_count - path->verb_count : 0;
    call_charge(call, 4 * path->verb_count + 40 * curved);
    return path_place(path, closed && (number_less(u, 0) || number_less(1, u)) ? number_modulo(u, 1) : u);
}

static Value mapped_point(const Call *call, Vec2 point) {
    point = matrix_apply(call->args[0].internal, point);
    return value_vector(point.x, point.y);
}

Value place_along(const Call *call) {
    return mapped_point(call, outline_place(call).point);
}

Value place_heading(const Call *call) {
    const Matrix *m = call->args[0].internal;
    Vec2 d = outline_place(call).direction;
    return value_angle(atan2(m->b * d.x + m->d * d.y + 0.0, m->a * d.x + m->c * d.y + 0.0) *
                       (180 / NUMBER_PI));
}

Value place_point(const Call *call) {
    Vec2 anchor = call->args[1].vector;
    Vec2 corner = call->args[2].vector;
    Vec2 size = call->args[3].vector;
    return mapped_point(call, (Vec2){corner.x + anchor.x * size.x, corner.y + anchor.y * size.y});
}

Value derive_union(const Call *call) {
    Box *box = ARENA_NEW(call->arena, Box);
    for (size_t i = 0; i < call->count; i++) {
        const Box *child = call->args[i].internal;
        *box = i == 0 ? *child : box_union(*box, *child);
    }
    return value_internal(box);
}

Value derive_box(const Call *call) {
    Vec2 corner = call->args[0].vector;
    Box box = {corner, {corner.x + call->args[1].vector.x, corner.y + call->args[1].vector.y}};
    return value_internal(arena_copy(call->arena, &box, sizeof box));
}
