/* Decides which point of one contour becomes which point of another.
 *
 * Three matchings are tried: even spacing from the start and direction that move least; the same with corners
 * pulled onto corners; and, where the segments are as many, vertex to vertex. */
#include "base/number.h"
#include "draw/morph_contour.h"

#define SAMPLES 96
#define MOST_CORNERS 128
#define MOST_ROTATED 256           /* vertices, for trying each as the start */
#define SAME_PLACE 1e-6            /* in fractions of a length */
#define SLIVER 1e-3                /* too short a segment to make a corner */
#define LEAST_AREA 1e-5            /* of a contour of length 1 that has an inside */
#define LEAST_CORNER 0.4           /* radians */
#define TIGHT_BEND (5 * NUMBER_PI) /* radians per whole length: a curve that reads as a rounded corner */
#define CORNER_REACH 0.16          /* how far along its contour a corner may be pulled */
#define TORN 0.01                  /* gains that differ by less are alike */
#define TURNING_COST 0.25          /* of turning an edge, beside that of moving it */
/* Sharp corners and an author's own vertices are worth some more movement. */
#define CORNERS_DISCOUNT 0.75
#define VERTICES_DISCOUNT 0.6
/* Symmetric shapes tie. Only a gain above this counts, so that rounding never decides. */
#define TIE 1e-9

/* Fractions of the two lengths that go together. Both rise from knot to knot, by 1 in all. */
typedef struct {
    double at[2];
} Knot;

typedef struct {
    const Contour *contours[2];
    ARENA_LIST(Knot) knots;
    double cost;
} Matching;

typedef struct {
    double at, turn;
} Corner;

typedef struct {
    Corner items[MOST_CORNERS];
    size_t count;
} Corners;

static double squared_distance(Vec2 a, Vec2 b) {
    Vec2 step = point_difference(a, b);
    return step.x * step.x + step.y * step.y;
}

static Vec2 unit(Vec2 v) {
    double norm = point_norm(v);
    return norm > 0 ? (Vec2){v.x / norm, v.y / norm} : v;
}

/* Where a contour lies and how large it is makes no matching better than another. */
static Vec2 normalised(const Contour *contour, Vec2 point) {
    double radius = contour_radius(contour);
    return point_step((Vec2){0, 0}, point_difference(point, contour->center), radius > 0 ? 1 / radius : 0);
}

static double vertex_fraction(const Contour *contour, size_t vertex) {
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every contour has a segment */
    size_t laps = vertex / contour->count;
    return (double)laps + contour->fractions[vertex % contour->count * CHORDS];
}

static void add_knot(const Morpher *morpher, Matching *matching, double from, double to) {
    ARENA_PUSH(morpher->arena, matching->knots, ((Knot){{from, to}}));
}

static void end_knots(const Morpher *morpher, Matching *matching) {
    Knot first = matching->knots.items[0];
    add_knot(morpher, matching, first.at[0] + 1, first.at[1] + 1);
}

/* How far the points move and the edges turn, at places that are evenly spread over both lengths. */
static double matching_cost(const Morpher *morpher, const Matching *matching) {
    morpher->charge(morpher->context, 8 * (size_t)SAMPLES + matching->knots.count);
    const Knot *knot = matching->knots.items, *last = knot + matching->knots.count - 1;
    double origin = knot->at[0] + knot->at[1], cost = 0;
    Vec2 before[2] = {{0, 0}, {0, 0}};
    for (int i = 0; i < SAMPLES; i++) {
        double sum = origin + 2 * (i + 0.5) / SAMPLES;
        while (knot + 1 < last && knot[1].at[0] + knot[1].at[1] < sum) {
            knot++;
        }
        double start = knot->at[0] + knot->at[1], u = (sum - start) / (knot[1].at[0] + knot[1].at[1] - start);
        Vec2 points[2], headings[2];
        for (int side = 0; side < 2; side++) {
            const Contour *contour = matching->contours[side];
            points[side] = normalised(
                contour, contour_point(contour, knot->at[side] + (knot[1].at[side] - knot->at[side]) * u));
            headings[side] = unit(point_difference(points[side], before[side]));
            before[side] = points[side];
        }
        cost += squared_distance(points[0], points[1]) +
                (i > 0 ? TURNING_COST * squared_distance(headings[0], headings[1]) : 0);
    }
    return cost / SAMPLES;
}

/* Even spacing. */

static void take_samples(const Contour *contour, Vec2 samples[SAMPLES]) {
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = normalised(contour, contour_point(contour, (i + 0.5) / SAMPLES));
    }
}

/* The fraction of `closed` at which to start, so that its points are nearest to those of `other`. */
static double best_start(const Morpher *morpher, const Contour *other, const Contour *closed) {
    morpher->charge(morpher->context, SAMPLES * SAMPLES / 8);
    Vec2 fixed[SAMPLES], turned[2 * SAMPLES];
    take_samples(other, fixed);
    take_samples(closed, turned);
    memcpy(turned + SAMPLES, turned, sizeof fixed);
    double costs[SAMPLES] = {0};
    int best = 0;
    for (int shift = 0; shift < SAMPLES; shift++) {
        for (int i = 0; i < SAMPLES; i++) {
            costs[shift] += squared_distance(fixed[i], turned[i + shift]);
        }
        best = costs[shift] < costs[best] - TIE ? shift : best;
    }
    /* The lowest point of the parabola through it and its neighbours. */
    double before = costs[(best + SAMPLES - 1) % SAMPLES], after = costs[(best + 1) % SAMPLES];
    double curvature = before - 2 * costs[best] + after;
    double start = (best + (curvature > TIE ? (before - after) / (2 * curvature) : 0)) / SAMPLES;
    return start - floor(start);
}

/* A cut that falls just beside a vertex would leave a stub. */
static double snap_to_vertex(const Contour *contour, double fraction) {
    double nearest = fraction, distance = 1.0 / SAMPLES;
    for (size_t i = 0; i <= contour->count; i++) {
        if (fabs(vertex_fraction(contour, i) - fraction) < distance) {
            distance = fabs(vertex_fraction(contour, i) - fraction);
            nearest = vertex_fraction(contour, i % contour->count);
        }
    }
    return nearest;
}

static Matching match_evenly(const Morpher *morpher, const Contour *from, const Contour *to) {
    Matching matching = {.contours = {from, to}};
    double start = to->is_closed     ? best_start(morpher, from, to)
                   : from->is_closed ? best_start(morpher, to, from)
                                     : 0;
    if (to->is_closed) {
        add_knot(morpher, &matching, 0, from->is_closed ? start : snap_to_vertex(to, start));
    } else {
        add_knot(morpher, &matching, snap_to_vertex(from, start), 0);
    }
    end_knots(morpher, &matching);
    matching.cost = matching_cost(morpher, &matching);
    return matching;
}

/* Corners onto corners. */

static double turn_between(Vec2 a, Vec2 b) {
    return atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y);
}

/* Just inside its ends, where a control point that lies on the end still gives a direction. */
static Vec2 segment_heading(const Segment *segment, double t) {
    return cubic_velocity(&segment->cubic, number_clamp(t, 1e-4, 1 - 1e-4));
}

/* When they are too many, the weakest gives way. */
static void add_corner(Corners *corners, Corner corner) {
    if (!(fabs(corner.turn) >= LEAST_CORNER)) {
        return;
    }
    if (corners->count == MOST_CORNERS) {
        size_t weakest = 0;
        for (size_t i = 1; i < MOST_CORNERS; i++) {
            weakest = fabs(corners->items[i].turn) < fabs(corners->items[weakest].turn) ? i : weakest;
        }
        if (fabs(corner.turn) <= fabs(corners->items[weakest].turn)) {
            return;
        }
        corners->count--;
        memmove(&corners->items[weakest], &corners->items[weakest + 1],
                (corners->count - weakest) * sizeof(Corner));
    }
    corners->items[corners->count++] = corner;
}

/* A sharp corner is at its vertex. A run of tight curves is one corner, at its middle. */
static void find_corners(const Morpher *morpher, const Contour *contour, Corners *corners) {
    morpher->charge(morpher->context, 16 * (size_t)contour->count);
    corners->count = 0;
    uint32_t last = contour->count - 1;
    while (last > 0 && 1 - vertex_fraction(contour, last) < SLIVER) {
        last--;
    }
    Vec2 arriving = segment_heading(contour->is_closed ? &contour->segments[last] : contour->segments,
                                    contour->is_closed);
    Corner bend = {0, 0};
    for (uint32_t i = 0; i <= last; i++) {
        const Segment *segment = &contour->segments[i];
        double start = vertex_fraction(contour, i), end = vertex_fraction(contour, i + 1);
        if (end - start < SLIVER / contour->count) {
            continue;
        }
        Vec2 leaving = segment_heading(segment, 0), middle = segment_heading(segment, 0.5);
        Corner sharp = {start, turn_between(arriving, leaving)};
        arriving = segment_heading(segment, 1);
        double turn = turn_between(leaving, middle) + turn_between(middle, arriving);
        bool is_tight = fabs(turn) > TIGHT_BEND * (end - start);
        if (!is_tight || turn * bend.turn < 0 || fabs(sharp.turn) >= LEAST_CORNER) {
            add_corner(corners, bend);
            bend = (Corner){0, 0};
        }
        add_corner(corners, sharp);
        if (is_tight) {
            bend.turn += turn;
            bend.at += ((start + end) / 2 - bend.at) * turn / bend.turn;
        }
    }
    add_corner(corners, bend);
}

static double corner_gain(Corner a, Corner b, double distance) {
    double nearness = 1 - distance * distance / (CORNER_REACH * CORNER_REACH);
    return a.turn * b.turn > 0 && nearness > 0 ? fmin(fabs(a.turn), fabs(b.turn)) * nearness : 0;
}

/* A corner halfway between two like partners is left alone. Taking either would skew a symmetric morph. */
static Corners without_torn(const Corners corners[2], int side, Knot even) {
    Corners kept = {.count = 0};
    for (size_t i = 0; i < corners[side].count; i++) {
        Corner own = corners[side].items[i];
        double gains[2] = {0, 0}; /* behind it, and ahead */
        for (size_t j = 0; j < corners[!side].count; j++) {
            Corner other = corners[!side].items[j];
            double distance = remainder((other.at - even.at[!side]) - (own.at - even.at[side]), 1);
            gains[distance > 0] = fmax(gains[distance > 0], corner_gain(own, other, distance));
        }
        if (fabs(gains[0] - gains[1]) > TORN * fmax(gains[0], gains[1])) {
            kept.items[kept.count++] = own;
        }
    }
    return kept;
}

/* Between closed contours any knot may be the first, so it goes on the best pair of corners. */
static Knot anchor_knot(const Corners corners[2], Knot even) {
    Knot anchor = even;
    double best = 0;
    for (size_t i = 0; i < corners[0].count; i++) {
        for (size_t j = 0; j < corners[1].count; j++) {
            Corner a = corners[0].items[i], b = corners[1].items[j];
            double gain = corner_gain(a, b, remainder((a.at - even.at[0]) - (b.at - even.at[1]), 1));
            if (gain > best + TIE) {
                best = gain;
                anchor = (Knot){{a.at, b.at}};
            }
        }
    }
    return anchor;
}

/* Lists them from `start` on, by their distance from it. Those at `start` itself are left out. */
static void count_from(Corners *corners, double start) {
    Corners all = *corners;
    size_t first = 0;
    while (first < all.count && all.items[first].at <= start) {
        first++;
    }
    corners->count = 0;
    for (size_t i = first; i < first + all.count; i++) {
        Corner corner = all.items[i % all.count];
        corner.at += (i >= all.count) - start;
        if (corner.at > SAME_PLACE && corner.at < 1 - SAME_PLACE) {
            corners->items[corners->count++] = corner;
        }
    }
}

/* Pairs corners in order, for the greatest gain in all, as a longest common subsequence is found. */
static Matching match_corners(const Morpher *morpher, const Matching *even) {
    Matching matching = {.contours = {even->contours[0], even->contours[1]}};
    Corners all[2];
    find_corners(morpher, even->contours[0], &all[0]);
    find_corners(morpher, even->contours[1], &all[1]);
    morpher->charge(morpher->context, 4 * all[0].count * all[1].count);
    Knot base = even->knots.items[0];
    Corners corners[2] = {without_torn(all, 0, base), without_torn(all, 1, base)};
    Knot first =
        even->contours[0]->is_closed && even->contours[1]->is_closed ? anchor_knot(corners, base) : base;
    double lead = remainder((first.at[0] - base.at[0]) - (first.at[1] - base.at[1]), 1);
    count_from(&corners[0], first.at[0]);
    count_from(&corners[1], first.at[1]);

    const Corner *a = corners[0].items, *b = corners[1].items;
    size_t rows = corners[0].count, columns = corners[1].count, stride = columns + 1;
    double *gains = arena_array(morpher->arena, (rows + 1) * stride, sizeof *gains); /* from these two on */
    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            double *gain = &gains[i * stride + j];
            *gain = fmax(fmax(gain[1], gain[stride]),
                         gain[stride + 1] + corner_gain(a[i], b[j], lead + a[i].at - b[j].at));
        }
    }
    add_knot(morpher, &matching, first.at[0], first.at[1]);
    for (size_t i = 0, j = 0; i < rows && j < columns;) {
        const double *gain = &gains[i * stride + j];
        if (gain[stride] >= *gain - TIE) {
            i++;
        } else if (gain[1] >= *gain - TIE) {
            j++;
        } else {
            add_knot(morpher, &matching, first.at[0] + a[i++].at, first.at[1] + b[j++].at);
        }
    }
    end_knots(morpher, &matching);
    matching.cost = CORNERS_DISCOUNT * matching_cost(morpher, &matching);
    return matching;
}

/* Vertex to vertex. */

static Matching match_vertices(const Morpher *morpher, const Contour *from, const Contour *to) {
    size_t count = from->count, shifts = from->is_closed && count <= MOST_ROTATED ? count : 1, best = 0;
    morpher->charge(morpher->context, shifts * count);
    double least = INFINITY;
    for (size_t shift = 0; shift < shifts; shift++) {
        double cost = 0;
        for (size_t i = 0; i < count; i++) {
            cost += squared_distance(normalised(from, from->points[i * CHORDS]),
                                     normalised(to, to->points[(i + shift) % count * CHORDS]));
        }
        if (cost < least - TIE) {
            least = cost;
            best = shift;
        }
    }
    Matching matching = {.contours = {from, to}};
    for (size_t i = 0; i <= count; i++) {
        add_knot(morpher, &matching, vertex_fraction(from, i), vertex_fraction(to, i + best));
    }
    matching.cost = VERTICES_DISCOUNT * matching_cost(morpher, &matching);
    return matching;
}

static Matching cheaper(Matching first, Matching second) {
    return second.cost < first.cost - TIE ? second : first;
}

static Matching match(const Morpher *morpher, const Contour *from, const Contour *to) {
    Matching even = match_evenly(morpher, from, to);
    Matching best = cheaper(even, match_corners(morpher, &even));
    bool are_alike = from->count == to->count && from->is_closed == to->is_closed;
    return are_alike ? cheaper(match_vertices(morpher, from, to), best) : best;
}

/* Cutting both contours at every knot, and at every vertex of either. */

typedef struct {
    size_t vertex; /* the last one passed; it counts on into a second lap */
    double t;      /* on the segment from there */
} Cursor;

static Cursor cursor_at(const Contour *contour, double fraction) {
    Cursor cursor = {0, 0};
    while (cursor.vertex + 1 < contour->count && vertex_fraction(contour, cursor.vertex + 1) <= fraction) {
        cursor.vertex++;
    }
    cursor.t = contour_parameter(contour, (uint32_t)cursor.vertex, fraction);
    return cursor;
}

static void cut_span(const Morpher *morpher, const Matching *matching, const Knot *knot, Cursor cursors[2],
                     MorphPieces *pieces) {
    for (double reached = 0; reached < 1;) {
        double vertices[2], spans[2];
        for (int side = 0; side < 2; side++) {
            spans[side] = knot[1].at[side] - knot->at[side];
            vertices[side] =
                vertex_fraction(matching->contours[side], cursors[side].vertex + 1) - knot->at[side];
        }
        reached = fmin(fmin(vertices[0] / spans[0], vertices[1] / spans[1]), 1);
        reached = (1 - reached) * fmax(spans[0], spans[1]) > SAME_PLACE ? reached : 1;
        MorphPiece piece;
        for (int side = 0; side < 2; side++) {
            const Contour *contour = matching->contours[side];
            Cursor *cursor = &cursors[side];
            size_t laps = cursor->vertex / contour->count;
            bool ends = vertices[side] - reached * spans[side] <= SAME_PLACE;
            piece.segments[side] = (uint32_t)(cursor->vertex % contour->count);
            piece.starts[side] = cursor->t;
            piece.ends[side] = ends
                                   ? 1
                                   : contour_parameter(contour, piece.segments[side],
                                                       knot->at[side] + reached * spans[side] - (double)laps);
            *cursor = ends ? (Cursor){cursor->vertex + 1, 0} : (Cursor){cursor->vertex, piece.ends[side]};
        }
        morpher->charge(morpher->context, 8);
        ARENA_PUSH(morpher->arena, *pieces, piece);
    }
}

/* So that `trim`, dashes and `along` go on from where the first outline starts. */
static void start_as_first(const Morpher *morpher, MorphPiece *pieces, size_t count) {
    size_t first = 0;
    while (first < count && (pieces[first].segments[0] != 0 || pieces[first].starts[0] != 0)) {
        first++;
    }
    const MorphPiece *copy = arena_copy(morpher->arena, pieces, count * sizeof *pieces);
    for (size_t i = 0; i < count; i++) {
        pieces[i] = copy[(first + i) % count];
    }
}

bool contours_align(const Morpher *morpher, const Contour *from, const Contour *to, MorphPieces *pieces) {
    Contour backwards = contour_reversed(morpher, to);
    bool are_closed = from->is_closed && to->is_closed;
    /* Closed contours that ran opposite ways would turn inside out. A figure of eight runs neither way. */
    bool have_sense = are_closed && fabs(from->area) > LEAST_AREA * from->length * from->length &&
                      fabs(to->area) > LEAST_AREA * to->length * to->length;
    Matching best = have_sense ? match(morpher, from, (from->area > 0) == (to->area > 0) ? to : &backwards)
                               : cheaper(match(morpher, from, to), match(morpher, from, &backwards));
    size_t first = pieces->count;
    Cursor cursors[2] = {cursor_at(from, best.knots.items[0].at[0]),
                         cursor_at(best.contours[1], best.knots.items[0].at[1])};
    for (size_t i = 0; i + 1 < best.knots.count; i++) {
        cut_span(morpher, &best, &best.knots.items[i], cursors, pieces);
    }
    if (are_closed) {
        start_as_first(morpher, pieces->items + first, pieces->count - first);
    }
    return best.contours[1] == &backwards;
}
