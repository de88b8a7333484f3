/* Pairs the subpaths of two outlines, and blends them. Side 0 is the first outline, and side 1 the second. */
#include "draw/morph_contour.h"

#include <stdlib.h>

#define NONE UINT32_MAX
#define SWAP_PASSES 4
#define UNLIKE_COST 0.25 /* of pairing an open contour with a closed one, or a hole with what is not */
#define HOLE_LIFE 0.8    /* the part of the morph in which a hole closes; under a pen it ends as a dot */
#define JUMP 0.25        /* of an outline's size: a vertex that moves so far at once belongs to a new shape */

/* What becomes of a contour. With no partner it is a spare, and shrinks to a point of the other outline. */
typedef struct {
    uint32_t contours[2]; /* NONE for the side that has no such contour */
    uint32_t first_piece, piece_count;
    uint32_t is_reversed; /* the contour of side 1, or the spare */
    /* Where a spare goes: onto a segment of `host`, at `place.x`; or with no segment, to fractions of the
     * host's box; or with no host, to `place` from the first point of `lead`. */
    uint32_t host, host_segment;
    uint32_t lead; /* the outermost spare around it, or itself: they shrink as one */
    Vec2 place;
} Move;

/* A plan is this, its moves, its pieces and its vertices. */
typedef struct {
    uint64_t move_count, piece_count, vertex_count;
} PlanHead;

/* A vertex of either outline, to tell whether the plan still fits. */
typedef struct {
    uint32_t contour, is_closed;
    Vec2 place; /* in units of the outline's size, from its middle */
} Vertex;

typedef struct {
    uint32_t parent; /* the smallest closed contour around it */
    uint32_t depth;
    uint32_t partner;
    uint32_t move;
} Role;

typedef struct {
    Contours contours;
    Vec2 middle;
    double size;
    Role *roles;
    uint32_t *order; /* outermost first, and then longest first */
} Outline;

typedef struct {
    const Morpher *morpher;
    Outline sides[2];
    /* With no open contour the outlines may be filled, so holes must stay inside their shapes. */
    bool keeps_holes;
    ARENA_LIST(Move) moves;
    MorphPieces pieces;
} Planner;

static void charge(const Planner *planner, size_t operations) {
    planner->morpher->charge(planner->morpher->context, operations);
}

static Outline outline_of(const Morpher *morpher, const Path *path) {
    double size = point_norm(point_difference(path->bounds.max, path->bounds.min));
    return (Outline){contours_of(morpher, path), point_between(path->bounds.min, path->bounds.max, 0.5),
                     .size = size > 0 ? size : 1};
}

static Vec2 outline_place(const Outline *outline, Vec2 point) {
    return point_step((Vec2){0, 0}, point_difference(point, outline->middle), 1 / outline->size);
}

/* Nesting. */

static bool box_holds(Box outer, Box inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.max.x >= inner.max.x &&
           outer.max.y >= inner.max.y;
}

static bool is_around(const Planner *planner, const Contour *outer, const Contour *inner) {
    if (!outer->is_closed || !(fabs(outer->area) > fabs(inner->area)) ||
        !box_holds(outer->bounds, inner->bounds)) {
        return false;
    }
    int inside = 0; /* a hole may touch its shape's edge */
    for (int i = 0; i < 3; i++) {
        inside += contour_contains(planner->morpher, outer, contour_point(inner, 0.1 + i / 3.0));
    }
    return inside >= 2;
}

typedef struct {
    uint32_t depth, index;
    double length;
} Rank;

static int compare_ranks(const void *first, const void *second) {
    const Rank *a = first, *b = second;
    if (a->depth != b->depth) {
        return a->depth < b->depth ? -1 : 1;
    }
    return a->length > b->length   ? -1
           : a->length < b->length ? 1
                                   : (a->index > b->index) - (a->index < b->index);
}

static void find_nesting(const Planner *planner, Outline *outline) {
    Arena *arena = planner->morpher->arena;
    const Contour *contours = outline->contours.items;
    size_t count = outline->contours.count;
    charge(planner, count * count / 2);
    Role *roles = outline->roles = arena_array(arena, count, sizeof *roles);
    for (uint32_t i = 0; i < count; i++) {
        roles[i] = (Role){NONE, 0, NONE, NONE};
        for (uint32_t j = 0; contours[i].is_closed && j < count; j++) {
            bool is_nearer =
                roles[i].parent == NONE || fabs(contours[j].area) < fabs(contours[roles[i].parent].area);
            roles[i].parent =
                is_nearer && is_around(planner, &contours[j], &contours[i]) ? j : roles[i].parent;
        }
    }
    Rank *ranks = arena_array(arena, count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t outer = roles[i].parent; outer != NONE; outer = roles[outer].parent) {
            roles[i].depth++;
        }
        ranks[i] = (Rank){roles[i].depth, i, contours[i].length};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    outline->order = arena_array(arena, count, sizeof *outline->order);
    for (size_t i = 0; i < count; i++) {
        outline->order[i] = ranks[i].index;
    }
}

/* Pairing. */

static double square(double number) {
    return number * number;
}

/* What pairing two contours costs, less what shrinking both would: so long ones find partners first. */
static double pair_cost(const Planner *planner, uint32_t first, uint32_t second) {
    if (first == NONE || second == NONE) {
        return 0;
    }
    const Outline *sides = planner->sides;
    const Contour *a = &sides[0].contours.items[first], *b = &sides[1].contours.items[second];
    Vec2 step = point_difference(outline_place(&sides[0], a->center), outline_place(&sides[1], b->center));
    double scale_a = 1 / square(sides[0].size), scale_b = 1 / square(sides[1].size);
    double unlike_spread = sqrt(square(a->spread.a * scale_a - b->spread.a * scale_b) +
                                2 * square(a->spread.b * scale_a - b->spread.b * scale_b) +
                                square(a->spread.d * scale_a - b->spread.d * scale_b));
    double lengths = a->length / sides[0].size * b->length / sides[1].size;
    int unlike = (a->is_closed != b->is_closed) +
                 (sides[0].roles[first].depth % 2 != sides[1].roles[second].depth % 2);
    return square(step.x) + square(step.y) + unlike_spread + (UNLIKE_COST * unlike - 1) * sqrt(lengths) / 4;
}

/* Pairs as many as it can: each takes its best partner in turn, and then pairs swap while that helps. The
 * shorter list is padded with NONE. */
static void pair_among(Planner *planner, uint32_t *firsts, uint32_t *seconds, size_t count) {
    for (size_t i = 0; i < count && firsts[i] != NONE; i++) {
        charge(planner, 2 * count);
        size_t best = i;
        double least = INFINITY;
        for (size_t j = i; j < count; j++) {
            double cost = seconds[j] == NONE ? INFINITY : pair_cost(planner, firsts[i], seconds[j]);
            best = cost < least ? j : best;
            least = fmin(cost, least);
        }
        uint32_t chosen = seconds[best];
        seconds[best] = seconds[i];
        seconds[i] = chosen;
    }
    bool improved = true;
    for (int pass = 0; improved && pass < SWAP_PASSES; pass++) {
        improved = false;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < count && firsts[i] != NONE && seconds[i] != NONE; j++) {
                charge(planner, 4);
                uint32_t own = seconds[i], other = seconds[j];
                if (pair_cost(planner, firsts[i], other) + pair_cost(planner, firsts[j], own) <
                    pair_cost(planner, firsts[i], own) + pair_cost(planner, firsts[j], other) - 1e-9) {
                    seconds[i] = other;
                    seconds[j] = own;
                    improved = true;
                }
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (firsts[i] != NONE && seconds[i] != NONE) {
            planner->sides[0].roles[firsts[i]].partner = seconds[i];
            planner->sides[1].roles[seconds[i]].partner = firsts[i];
        }
    }
}

/* `lists` has room for the contours of either side. */
static void pair_children(Planner *planner, const uint32_t parents[2], uint32_t *const lists[2]) {
    size_t counts[2] = {0, 0};
    for (int side = 0; side < 2; side++) {
        const Outline *outline = &planner->sides[side];
        charge(planner, outline->contours.count / 4);
        for (size_t i = 0; i < outline->contours.count; i++) {
            /* NOLINTBEGIN(clang-analyzer-core.NullDereference): both sides have their order */
            if (!planner->keeps_holes || outline->roles[outline->order[i]].parent == parents[side]) {
                lists[side][counts[side]++] = outline->order[i];
            }
            /* NOLINTEND(clang-analyzer-core.NullDereference) */
        }
    }
    int shorter = counts[1] < counts[0];
    while (counts[shorter] < counts[!shorter]) {
        lists[shorter][counts[shorter]++] = NONE;
    }
    pair_among(planner, lists[0], lists[1], counts[0]);
}

static void pair_contours(Planner *planner) {
    const Outline *first = &planner->sides[0];
    size_t room = first->contours.count + planner->sides[1].contours.count;
    uint32_t *const lists[2] = {arena_array(planner->morpher->arena, room, sizeof(uint32_t)),
                                arena_array(planner->morpher->arena, room, sizeof(uint32_t))};
    pair_children(planner, (uint32_t[]){NONE, NONE}, lists);
    for (size_t i = 0; planner->keeps_holes && i < first->contours.count; i++) {
        uint32_t parent = first->order[i];
        if (first->roles[parent].partner != NONE) {
            pair_children(planner, (uint32_t[]){parent, first->roles[parent].partner}, lists);
        }
    }
}

/* Spares. */

/* Around its vertices and control points, which is all that a blend knows of it. */
static Box contour_hull(const Contour *contour) {
    Box box = {contour->segments[0].cubic.p[0], contour->segments[0].cubic.p[0]};
    for (size_t i = 0; i < 4 * (size_t)contour->count; i++) {
        box_include(&box, contour->segments[i / 4].cubic.p[i % 4]);
    }
    return box;
}

static Vec2 box_point(Box box, Vec2 fractions) {
    return (Vec2){box.min.x + (box.max.x - box.min.x) * fractions.x,
                  box.min.y + (box.max.y - box.min.y) * fractions.y};
}

/* A hole closes where it lies in its shape, if the shape's partner has an inside there. */
static bool sink_inside(const Planner *planner, int side, uint32_t index, Move *move) {
    const Outline *own = &planner->sides[side];
    uint32_t parent = own->roles[index].parent, host = own->roles[parent].partner;
    const Contour *shape = &planner->sides[!side].contours.items[host];
    Box box = contour_hull(&own->contours.items[parent]);
    charge(planner, own->contours.items[parent].count + shape->count);
    Vec2 offset = point_difference(own->contours.items[index].center, box.min);
    move->host = host;
    move->place = (Vec2){offset.x / (box.max.x - box.min.x), offset.y / (box.max.y - box.min.y)};
    return contour_contains(planner->morpher, shape, box_point(contour_hull(shape), move->place));
}

/* Ending on a line that stays, it leaves no dot under a round pen. `only` is a host, or NONE for any. */
static void sink_onto_outline(const Planner *planner, int side, uint32_t index, uint32_t only, Move *move) {
    const Outline *own = &planner->sides[side], *other = &planner->sides[!side];
    Vec2 center = outline_place(own, own->contours.items[index].center);
    double least = INFINITY;
    for (uint32_t host = 0; host < other->contours.count; host++) {
        const Contour *contour = &other->contours.items[host];
        bool may_host = only == NONE ? other->roles[host].partner != NONE : host == only;
        charge(planner, 1 + (may_host ? 4 * (size_t)contour->count : 0));
        for (size_t i = 0; may_host && i <= (size_t)contour->count * CHORDS; i++) {
            double distance = point_norm(point_difference(outline_place(other, contour->points[i]), center));
            if (distance < least - 1e-9) {
                least = distance;
                move->host = host;
                move->host_segment = (uint32_t)(i > 0 ? (i - 1) / CHORDS : 0);
                move->place = (Vec2){(double)i / CHORDS - move->host_segment, 0};
            }
        }
    }
}

static Move plan_spare(const Planner *planner, int side, uint32_t index) {
    const Outline *own = &planner->sides[side];
    const Contour *contour = &own->contours.items[index];
    uint32_t parent = own->roles[index].parent;
    Move move = {{NONE, NONE},
                 .host = NONE,
                 .host_segment = NONE,
                 .lead = index,
                 .place = point_difference(contour->center, contour->points[0])};
    if (parent != NONE && own->roles[parent].partner == NONE) {
        move = planner->moves.items[own->roles[parent].move]; /* it shrinks with what is around it */
    } else if (parent == NONE || !planner->keeps_holes) {
        sink_onto_outline(planner, side, index, NONE, &move);
    } else if (!sink_inside(planner, side, index, &move)) {
        sink_onto_outline(planner, side, index, move.host, &move);
    }
    move.contours[side] = index;
    /* A hole must run against its shape as it did, and shapes that overlap must not cancel. */
    uint32_t leader = parent != NONE ? parent : own->order[0];
    for (size_t i = 0; parent == NONE && own->roles[leader].move == NONE && i < own->contours.count; i++) {
        leader = own->order[i];
    }
    move.is_reversed = side == 1 && own->roles[leader].move != NONE &&
                       planner->moves.items[own->roles[leader].move].is_reversed;
    return move;
}

static void add_move(Planner *planner, Move move) {
    for (int side = 0; side < 2; side++) {
        if (move.contours[side] != NONE) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): both sides have their roles */
            planner->sides[side].roles[move.contours[side]].move = (uint32_t)planner->moves.count;
        }
    }
    ARENA_PUSH(planner->morpher->arena, planner->moves, move);
}

/* In the first outline's order, and then the spares of the second. */
static int compare_moves(const void *first, const void *second) {
    const Move *a = first, *b = second;
    int side = a->contours[0] == b->contours[0];
    return (a->contours[side] > b->contours[side]) - (a->contours[side] < b->contours[side]);
}

static void plan_moves(Planner *planner) {
    Outline *sides = planner->sides;
    planner->keeps_holes = true;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side].contours.count; i++) {
            contour_measure(planner->morpher, &sides[side].contours.items[i]);
            planner->keeps_holes &= sides[side].contours.items[i].is_closed;
        }
        find_nesting(planner, &sides[side]);
    }
    pair_contours(planner);
    for (uint32_t i = 0; i < sides[0].contours.count; i++) {
        Move move = {{i, sides[0].roles[i].partner}, .first_piece = (uint32_t)planner->pieces.count};
        if (move.contours[1] != NONE) {
            move.is_reversed = contours_align(planner->morpher, &sides[0].contours.items[i],
                                              &sides[1].contours.items[move.contours[1]], &planner->pieces);
            move.piece_count = (uint32_t)planner->pieces.count - move.first_piece;
            add_move(planner, move);
        }
    }
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side].contours.count; i++) {
            if (sides[side].roles[sides[side].order[i]].partner == NONE) {
                add_move(planner, plan_spare(planner, side, sides[side].order[i]));
            }
        }
    }
    if (planner->moves.count > 0) {
        qsort(planner->moves.items, planner->moves.count, sizeof(Move), compare_moves);
    }
}

/* Plans as bytes. */

typedef struct {
    PlanHead head;
    const Move *moves;
    const MorphPiece *pieces;
    const Vertex *vertices;
} Plan;

static Plan plan_from_bytes(Str bytes) {
    Plan plan = {.head = *(const PlanHead *)(const void *)bytes.data};
    plan.moves = (const void *)(bytes.data + sizeof plan.head);
    plan.pieces = (const void *)(plan.moves + plan.head.move_count);
    plan.vertices = (const void *)(plan.pieces + plan.head.piece_count);
    return plan;
}

static Str plan_to_bytes(const Morpher *morpher, const Plan *plan) {
    const void *const parts[] = {&plan->head, plan->moves, plan->pieces, plan->vertices};
    const size_t sizes[] = {sizeof plan->head, plan->head.move_count * sizeof(Move),
                            plan->head.piece_count * sizeof(MorphPiece),
                            plan->head.vertex_count * sizeof(Vertex)};
    size_t length = sizes[0] + sizes[1] + sizes[2] + sizes[3];
    char *bytes = arena_alloc(morpher->arena, length + 1);
    for (size_t i = 0, at = 0; i < COUNT_OF(parts); at += sizes[i++]) {
        if (sizes[i] > 0) {
            memcpy(bytes + at, parts[i], sizes[i]);
        }
    }
    return (Str){bytes, length};
}

static void list_vertices(const Planner *planner, Plan *plan) {
    ARENA_LIST(Vertex) vertices = {0};
    for (uint32_t side = 0; side < 2; side++) {
        const Outline *outline = &planner->sides[side];
        for (uint32_t i = 0; i < outline->contours.count; i++) {
            const Contour *contour = &outline->contours.items[i];
            for (uint32_t j = 0; j < contour->count; j++) {
                Vertex vertex = {2 * i + side, contour->is_closed,
                                 outline_place(outline, contour->segments[j].cubic.p[0])};
                ARENA_PUSH(planner->morpher->arena, vertices, vertex);
            }
        }
    }
    plan->vertices = vertices.items;
    plan->head.vertex_count = vertices.count;
}

static bool still_fits(const Plan *earlier, const Plan *now) {
    bool fits = earlier->head.vertex_count == now->head.vertex_count;
    for (size_t i = 0; fits && i < now->head.vertex_count; i++) {
        const Vertex *a = &earlier->vertices[i], *b = &now->vertices[i];
        fits = a->contour == b->contour && a->is_closed == b->is_closed &&
               point_norm(point_difference(a->place, b->place)) < JUMP;
    }
    return fits;
}

Str morph_plan(const Morpher *morpher, const Path *from, const Path *to, Str earlier) {
    Planner planner = {morpher, .sides = {outline_of(morpher, from), outline_of(morpher, to)}};
    Plan plan = {0};
    list_vertices(&planner, &plan);
    Plan kept = earlier.length > 0 ? plan_from_bytes(earlier) : plan;
    if (earlier.length > 0 && still_fits(&kept, &plan)) {
        kept.vertices = plan.vertices;
        return plan_to_bytes(morpher, &kept);
    }
    plan_moves(&planner);
    plan.moves = planner.moves.items;
    plan.pieces = planner.pieces.items;
    plan.head.move_count = planner.moves.count;
    plan.head.piece_count = planner.pieces.count;
    return plan_to_bytes(morpher, &plan);
}

/* Blending. */

typedef struct {
    const Morpher *morpher;
    Contours sides[2];
    ARENA_LIST(uint8_t) verbs;
    ARENA_LIST(Vec2) points;
} Blender;

static void add_segment(Blender *blender, const Segment *segment, bool is_first) {
    Arena *arena = blender->morpher->arena;
    if (is_first) {
        ARENA_PUSH(arena, blender->verbs, PATH_MOVE);
        ARENA_PUSH(arena, blender->points, segment->cubic.p[0]);
    }
    ARENA_PUSH(arena, blender->verbs, segment->is_straight ? PATH_LINE : PATH_CUBIC);
    for (int i = segment->is_straight ? 3 : 1; i < 4; i++) {
        ARENA_PUSH(arena, blender->points, segment->cubic.p[i]);
    }
}

/* It ends exactly where it began, or the closing line would be a speck with a join of its own. */
static void close_contour(Blender *blender, size_t first_point) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every contour has a segment */
    blender->points.items[blender->points.count - 1] = blender->points.items[first_point];
    ARENA_PUSH(blender->morpher->arena, blender->verbs, PATH_CLOSE);
}

static Cubic cubic_between(const Cubic *cubic, double start, double end) {
    Vec2 first = cubic_point(cubic, start), last = cubic_point(cubic, end);
    double third = (end - start) / 3;
    return (Cubic){{first, point_step(first, cubic_velocity(cubic, start), third),
                    point_step(last, cubic_velocity(cubic, end), -third), last}};
}

static void blend_pair(Blender *blender, const Move *move, const MorphPiece *pieces, double u) {
    const Contour *from = &blender->sides[0].items[move->contours[0]],
                  *to = &blender->sides[1].items[move->contours[1]];
    size_t first_point = blender->points.count;
    for (const MorphPiece *piece = pieces; piece < pieces + move->piece_count; piece++) {
        Segment a = contour_segment(from, piece->segments[0], false);
        Segment b = contour_segment(to, piece->segments[1], move->is_reversed);
        Cubic start = cubic_between(&a.cubic, piece->starts[0], piece->ends[0]);
        Cubic end = cubic_between(&b.cubic, piece->starts[1], piece->ends[1]);
        Segment blend = {.is_straight = a.is_straight && b.is_straight};
        for (int i = 0; i < 4; i++) {
            blend.cubic.p[i] = point_between(start.p[i], end.p[i], u);
        }
        add_segment(blender, &blend, piece == pieces);
    }
    if (from->is_closed && to->is_closed) {
        close_contour(blender, first_point);
    }
}

static Vec2 sink_point(const Blender *blender, const Move *move, int side) {
    if (move->host == NONE) {
        return point_step(blender->sides[side].items[move->lead].segments[0].cubic.p[0], move->place, 1);
    }
    const Contour *host = &blender->sides[!side].items[move->host];
    if (move->host_segment != NONE) {
        return cubic_point(&host->segments[move->host_segment].cubic, move->place.x);
    }
    blender->morpher->charge(blender->morpher->context, host->count);
    return box_point(contour_hull(host), move->place);
}

/* Once it has shrunk away it stays away, however far `u` overshoots. */
static void blend_spare(Blender *blender, const Move *move, double u) {
    int side = move->contours[0] == NONE;
    const Contour *contour = &blender->sides[side].items[move->contours[side]];
    bool is_hole = move->host != NONE && move->host_segment == NONE;
    double gone = side ? 1 - u : u, size = 1 - gone / (is_hole ? HOLE_LIFE : 1);
    if (!(size > 0)) {
        return;
    }
    Vec2 pivot = is_hole ? box_point(contour_hull(&blender->sides[side].items[move->lead]), (Vec2){0.5, 0.5})
                         : contour->segments[0].cubic.p[0];
    Vec2 moved = point_between(pivot, sink_point(blender, move, side), gone);
    size_t first_point = blender->points.count;
    for (uint32_t i = 0; i < contour->count; i++) {
        Segment segment = contour_segment(contour, i, move->is_reversed);
        for (int j = 0; j < 4; j++) {
            segment.cubic.p[j] = point_step(moved, point_difference(segment.cubic.p[j], pivot), size);
        }
        add_segment(blender, &segment, i == 0);
    }
    if (contour->is_closed) {
        close_contour(blender, first_point);
    }
}

const Path *morph_blend(const Morpher *morpher, const Path *from, const Path *to, Str bytes, double u) {
    Plan plan = plan_from_bytes(bytes);
    morpher->charge(morpher->context, 8 * (plan.head.piece_count + plan.head.vertex_count));
    Blender blender = {morpher, .sides = {contours_of(morpher, from), contours_of(morpher, to)}};
    for (const Move *move = plan.moves; move < plan.moves + plan.head.move_count; move++) {
        if (move->piece_count > 0) {
            blend_pair(&blender, move, plan.pieces + move->first_piece, u);
        } else {
            blend_spare(&blender, move, u);
        }
    }
    return path_adopt(morpher->arena, blender.verbs.items, blender.verbs.count, blender.points.items,
                      blender.points.count);
}
