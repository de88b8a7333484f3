/* The pass of `stepped` physics: what happens when two overlap, and how to find the pairs that may. */
#include "engine/physics/pass.h"

#include "base/arena.h"

#include <stdlib.h>

/* One pair of colliders. */

/* One that is free along one axis only can barely answer a push along the other, and would be flung far
 * away. So it counts as at least this free, and what remains of the overlap waits for the next step. */
#define LEAST_FREEDOM 0.0625

typedef struct {
    double normal[2]; /* from the first towards the second */
    double depth;
} Contact;

/* How the first box meets the second along one axis. */
typedef struct {
    int side;     /* of the second: 0 for its min, 1 for its max */
    double depth; /* past that side */
    double gap;   /* before the step; negative if they overlapped */
} Approach;

static unsigned seam_bit(int axis, int side, int end) {
    return 1U << (unsigned)(axis * 4 + side * 2 + end);
}

static double extent_side(const Extent *extent, int axis, int side) {
    return side ? extent->max[axis] : extent->min[axis];
}

static bool reaches_past(const Extent *extent, const Extent *other, int axis, int side) {
    return side ? number_less(other->max[axis], extent->max[axis])
                : number_less(extent->min[axis], other->min[axis]);
}

static unsigned find_seams(const Extent *box, const Extent *neighbour) {
    unsigned seams = 0;
    for (int face = 0; face < 4; face++) {
        int axis = face / 2;
        int side = face % 2;
        if (number_equal(extent_side(box, axis, side), extent_side(neighbour, axis, side))) {
            for (int end = 0; end < 2; end++) {
                seams |= reaches_past(neighbour, box, 1 - axis, end) ? seam_bit(axis, side, end) : 0;
            }
        }
    }
    return seams;
}

bool contact_join(Collider *a, Collider *b) {
    Extent first = collider_extent(a);
    Extent second = collider_extent(b);
    if (!a->fixed || !b->fixed || a->round || b->round || !extents_meet(&first, &second)) {
        return false;
    }
    a->seams |= find_seams(&first, &second);
    b->seams |= find_seams(&second, &first);
    return true;
}

static Approach find_approach(const Collider *a, const Collider *b, int axis) {
    double was = b->before[axis] - a->before[axis];
    double now = b->position[axis] - a->position[axis];
    double low = a->shape.max[axis] - b->shape.min[axis];
    double high = b->shape.max[axis] - a->shape.min[axis];
    Approach from_low = {0, low - now, was - low};
    Approach from_high = {1, high + now, -was - high};
    bool was_low = !number_less(from_low.gap, 0);
    bool was_high = !number_less(from_high.gap, 0);
    if (was_low != was_high) {
        return was_low ? from_low : from_high;
    }
    return number_less(from_high.depth, from_low.depth) ? from_high : from_low;
}

/* The axis along which they ran into each other. The shallower overlap would often be the wrong one: it
 * lets a fast body through a thin wall, and trips one that slides. */
static int choose_axis(const Approach ways[2]) {
    bool grazes[2] = {!number_less(0, ways[0].depth), !number_less(0, ways[1].depth)};
    if (grazes[0] != grazes[1]) {
        return grazes[1];
    }
    bool apart[2] = {!number_less(ways[0].gap, 0), !number_less(ways[1].gap, 0)};
    if (apart[0] != apart[1]) {
        return apart[1];
    }
    if (!apart[0]) {
        return number_less(ways[1].depth, ways[0].depth);
    }
    if (!number_less(0, ways[0].gap) || !number_less(0, ways[1].gap)) {
        return !number_less(0, ways[1].gap); /* it was sliding along that face */
    }
    return ways[1].gap * ways[0].depth >= ways[0].gap * ways[1].depth; /* the gap that closed last */
}

/* Whether `a` meets that face of `b` where a neighbour of `b` lies against it. */
static bool face_is_covered(const Collider *a, const Collider *b, const Approach ways[2], int axis) {
    int across = 1 - axis;
    Extent first = collider_extent(a);
    Extent second = collider_extent(b);
    return (b->seams & seam_bit(across, ways[across].side, ways[axis].side)) &&
           (!number_less(ways[across].gap, 0) || reaches_past(&first, &second, across, ways[across].side));
}

static Contact face_contact(int axis, int side, double depth) {
    Contact contact = {.depth = depth};
    contact.normal[axis] = side ? -1 : 1;
    return contact;
}

static bool meet_boxes(const Collider *a, const Collider *b, Contact *contact) {
    Approach ways[2] = {find_approach(a, b, 0), find_approach(a, b, 1)};
    int axis = choose_axis(ways);
    if (face_is_covered(a, b, ways, axis)) {
        if (!face_is_covered(a, b, ways, 1 - axis)) {
            axis = 1 - axis;
        } else if (!number_less(ways[1 - axis].gap, 0)) {
            return false; /* a buried corner, which the boxes around it answer for */
        }
    }
    *contact = face_contact(axis, ways[axis].side, ways[axis].depth);
    return true;
}

static double radius_of(const Collider *circle) {
    return circle->shape.max[0] / 2 - circle->shape.min[0] / 2;
}

static double centre_of(const Collider *circle, int axis) {
    return circle->position[axis] + (circle->shape.min[axis] / 2 + circle->shape.max[axis] / 2);
}

/* Points that coincide part along x. */
static bool meet_within(const double offset[2], double reach, Contact *contact) {
    double distance = sqrt(offset[0] * offset[0] + offset[1] * offset[1]);
    if (isinf(distance)) {
        distance = hypot(offset[0], offset[1]);
    }
    if (number_less(reach, distance)) {
        return false;
    }
    *contact = number_less(0, distance)
                   ? (Contact){{offset[0] / distance, offset[1] / distance}, reach - distance}
                   : (Contact){{1, 0}, reach};
    return true;
}

static bool meet_circles(const Collider *a, const Collider *b, Contact *contact) {
    double offset[2] = {centre_of(b, 0) - centre_of(a, 0), centre_of(b, 1) - centre_of(a, 1)};
    return meet_within(offset, radius_of(a) + radius_of(b), contact);
}

/* Whether the centre went in at one face and out at the opposite one, in this step. */
static bool crossed_box(const Collider *circle, const Collider *box, int axis, double offset) {
    Approach way = find_approach(circle, box, axis);
    return !number_less(way.gap, 0) && way.side == (offset > 0);
}

static bool meet_circle_and_box(const Collider *circle, const Collider *box, Contact *contact) {
    Extent extent = collider_extent(box);
    double offset[2]; /* from the centre to the box's nearest point */
    bool outside[2];
    for (int axis = 0; axis < 2; axis++) {
        double centre = centre_of(circle, axis);
        offset[axis] = number_clamp(centre, extent.min[axis], extent.max[axis]) - centre;
        outside[axis] = !number_equal(offset[axis], 0);
    }
    if (outside[0] && outside[1]) {
        int sides[2] = {offset[0] < 0, offset[1] < 0};
        unsigned corner = seam_bit(0, sides[0], sides[1]) | seam_bit(1, sides[1], sides[0]);
        return !(box->seams & corner) && meet_within(offset, radius_of(circle), contact);
    }
    int axis = outside[1];
    if (!outside[axis] || crossed_box(circle, box, axis, offset[axis])) {
        return meet_boxes(circle, box, contact);
    }
    int side = offset[axis] < 0;
    if (box->seams & (seam_bit(1 - axis, 0, side) | seam_bit(1 - axis, 1, side))) {
        return meet_boxes(circle, box, contact); /* it may have sunk in beside a seam */
    }
    *contact = face_contact(axis, side, radius_of(circle) - fabs(offset[axis]));
    return true;
}

/* How readily it gives way along the normal. */
static double mobility(const Collider *collider, const bool keeps[2], const double normal[2]) {
    if (keeps[0] == keeps[1]) {
        return keeps[0] ? 0 : collider->inverse_mass;
    }
    double part = normal[keeps[0]];
    return part == 0 ? 0 : collider->inverse_mass * fmax(part * part, LEAST_FREEDOM);
}

static void push(double vector[2], const bool keeps[2], const double normal[2], double amount) {
    for (int axis = 0; axis < 2; axis++) {
        if (!keeps[axis] && normal[axis] != 0) {
            vector[axis] += normal[axis] * amount;
        }
    }
}

static void separate(Collider *a, Collider *b, const Contact *contact) {
    const double *normal = contact->normal;
    double total = mobility(a, a->keeps_position, normal) + mobility(b, b->keeps_position, normal);
    if (total > 0 && contact->depth > 0) {
        push(a->position, a->keeps_position, normal, -contact->depth * (a->inverse_mass / total));
        push(b->position, b->keeps_position, normal, contact->depth * (b->inverse_mass / total));
    }
}

static void bounce(Collider *a, Collider *b, const double normal[2]) {
    double total = mobility(a, a->keeps_velocity, normal) + mobility(b, b->keeps_velocity, normal);
    double closing =
        (a->velocity[0] - b->velocity[0]) * normal[0] + (a->velocity[1] - b->velocity[1]) * normal[1];
    if (total > 0 && number_less(0, closing)) {
        double change = closing * (1 + fmin(a->restitution, b->restitution));
        push(a->velocity, a->keeps_velocity, normal, -change * (a->inverse_mass / total));
        push(b->velocity, b->keeps_velocity, normal, change * (b->inverse_mass / total));
    }
}

bool contact_resolve(Collider *a, Collider *b) {
    Extent first = collider_extent(a);
    Extent second = collider_extent(b);
    if ((a->fixed && b->fixed) || !extents_meet(&first, &second)) {
        return false;
    }
    if (a->round != b->round ? b->round : !a->round && a->fixed) { /* a circle first, a fixed box last */
        Collider *earlier = a;
        a = b;
        b = earlier;
    }
    Contact contact;
    if (!(b->round   ? meet_circles(a, b, &contact)
          : a->round ? meet_circle_and_box(a, b, &contact)
                     : meet_boxes(a, b, &contact))) {
        return false;
    }
    separate(a, b, &contact);
    bounce(a, b, contact.normal);
    a->touching = b->touching = true;
    return true;
}

/* All the pairs of one step. */

/* Once more than one in this many of the remaining colliders are near, trying them all entries sorting. */
#define CROWD_SHARE 16
#define SHORT_LIST 32
/* What a pair that touches costs beyond its test, in operations. */
#define CONTACT_WORK 4

typedef struct {
    Eval *eval;
    Span span;
    Collider *colliders;
    uint32_t count;
    ExtentTree tree;
    uint32_t *near;
} CollisionPass;

typedef bool Meeting(Collider *a, Collider *b);

static int compare_indices(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static void charge(CollisionPass *pass) {
    eval_charge(pass->eval, pass->tree.work, pass->span);
    pass->tree.work = 0;
}

/* How far the collider sticks out of the area; not above 0 if it is inside. */
static double overhang(const Collider *collider, const Extent *area) {
    Extent extent = collider_extent(collider);
    return fmax(fmax(area->min[0] - extent.min[0], extent.max[0] - area->max[0]),
                fmax(area->min[1] - extent.min[1], extent.max[1] - area->max[1]));
}

static bool try_pair(CollisionPass *pass, Meeting *meet, uint32_t first, uint32_t second) {
    pass->tree.work++;
    if (!meet(&pass->colliders[first], &pass->colliders[second])) {
        return false;
    }
    pass->tree.work += CONTACT_WORK;
    extent_tree_move(&pass->tree, second, collider_extent(&pass->colliders[second]));
    return true;
}

/* Meets one collider with each later one. Those that it has yet to meet don't move meanwhile, so a list of
 * those in an area holds until it is pushed out of that area. The next area is wider, so that few are needed.
 */
static void meet_later_ones(CollisionPass *pass, Meeting *meet, uint32_t index) {
    const Collider *collider = &pass->colliders[index];
    const Extent *shape = &collider->shape;
    double margin =
        collider->fixed ? 0 : fmin(shape->max[0] - shape->min[0], shape->max[1] - shape->min[1]) / 4;
    uint32_t done = index;
    for (bool left = true; left;) {
        Extent area = extent_widen(collider_extent(collider), margin);
        uint32_t limit = SHORT_LIST + (pass->count - done) / CROWD_SHARE;
        uint32_t count = extent_tree_find(&pass->tree, &area, done + 1, pass->near, limit);
        if (count == limit) {
            while (++done < pass->count) {
                try_pair(pass, meet, index, done);
            }
            break;
        }
        qsort(pass->near, count, sizeof *pass->near, compare_indices);
        pass->tree.work += count;
        left = false;
        for (uint32_t i = 0; i < count && !left; i++) {
            done = pass->near[i];
            left = try_pair(pass, meet, index, done) && overhang(collider, &area) > 0;
        }
        margin *= 2;
    }
    charge(pass);
}

void collisions_pass(Eval *eval, Collider *colliders, uint32_t count, Span span) {
    Extent *extents = arena_array(eval->arena, count, sizeof *extents);
    for (uint32_t i = 0; i < count; i++) {
        extents[i] = collider_extent(&colliders[i]);
    }
    CollisionPass pass = {
        .eval = eval,
        .span = span,
        .colliders = colliders,
        .count = count,
        .tree = extent_tree_build(eval->arena, extents, count),
        .near = arena_array(eval->arena, SHORT_LIST + count / CROWD_SHARE, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < count; i++) {
        if (colliders[i].fixed && !colliders[i].round) {
            meet_later_ones(&pass, contact_join, i);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        meet_later_ones(&pass, contact_resolve, i);
    }
}
