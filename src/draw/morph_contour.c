/* Splits a path into contours, and measures them. */
#include "draw/morph_contour.h"

/* Relative to the path's size. Rounding leaves gaps like this where relative coordinates come full circle. */
#define NEGLIGIBLE 1e-7

typedef struct {
    const Morpher *morpher;
    Contours contours;
    Segment *next; /* room for all of them */
    Contour open;
    Vec2 start, at;
    double least;
    bool is_drawn; /* a move alone draws nothing */
} Splitter;

static Segment segment_line(Vec2 from, Vec2 to) {
    return (Segment){{{from, point_between(from, to, 1.0 / 3), point_between(from, to, 2.0 / 3), to}}, true};
}

static bool is_near(const Splitter *splitter, Vec2 a, Vec2 b) {
    return point_norm(point_difference(a, b)) <= splitter->least;
}

static void add_segment(Splitter *splitter, Segment segment) {
    const Vec2 *p = segment.cubic.p;
    splitter->is_drawn = true;
    if (!is_near(splitter, p[0], p[1]) || !is_near(splitter, p[0], p[2]) || !is_near(splitter, p[0], p[3])) {
        *splitter->next++ = segment;
        splitter->open.count++;
        splitter->at = p[3];
    }
}

/* One that ends where it began counts as closed. */
static void end_contour(Splitter *splitter) {
    Contour *contour = &splitter->open;
    if (splitter->is_drawn) {
        contour->is_closed = contour->count > 0 && is_near(splitter, splitter->at, splitter->start);
        if (contour->count == 0) {
            *splitter->next++ = segment_line(splitter->start, splitter->start);
            contour->count = 1;
        }
        ARENA_PUSH(splitter->morpher->arena, splitter->contours, *contour);
    }
    *contour = (Contour){.segments = splitter->next};
    splitter->is_drawn = false;
}

Contours contours_of(const Morpher *morpher, const Path *path) {
    morpher->charge(morpher->context, 4 * path->verb_count);
    Splitter splitter = {morpher, .next = arena_array(morpher->arena, path->verb_count, sizeof(Segment)),
                         .least =
                             NEGLIGIBLE * point_norm(point_difference(path->bounds.max, path->bounds.min))};
    const Vec2 *p = path->points;
    for (size_t i = 0; i < path->verb_count; i++) {
        if (path->verbs[i] == PATH_MOVE) {
            end_contour(&splitter);
            splitter.start = splitter.at = *p++;
        } else if (path->verbs[i] == PATH_CUBIC) {
            add_segment(&splitter, (Segment){{{splitter.at, p[0], p[1], p[2]}}, false});
            p += 3;
        } else {
            add_segment(&splitter,
                        segment_line(splitter.at, path->verbs[i] == PATH_LINE ? *p++ : splitter.start));
        }
    }
    end_contour(&splitter);
    return splitter.contours;
}

Segment contour_segment(const Contour *contour, uint32_t index, bool reversed) {
    if (!reversed) {
        return contour->segments[index];
    }
    const Segment *segment = &contour->segments[contour->count - 1 - index];
    const Vec2 *p = segment->cubic.p;
    return (Segment){{{p[3], p[2], p[1], p[0]}}, segment->is_straight};
}

static void measure_spread(Contour *contour, size_t chords) {
    Vec2 center = {0, 0};
    for (size_t i = 0; i < chords; i++) {
        center = point_step(center, point_between(contour->points[i], contour->points[i + 1], 0.5),
                            contour->fractions[i + 1] - contour->fractions[i]);
    }
    Matrix spread = {0};
    double area = 0;
    for (size_t i = 0; i <= chords; i++) {
        Vec2 p = point_difference(contour->points[i], center);
        Vec2 q = point_difference(contour->points[i < chords ? i + 1 : 0], center);
        Vec2 middle = point_between(p, q, 0.5);
        double weight = i < chords ? contour->fractions[i + 1] - contour->fractions[i] : 0;
        area += (p.x * q.y - p.y * q.x) / 2;
        spread.a += weight * middle.x * middle.x;
        spread.b += weight * middle.x * middle.y;
        spread.d += weight * middle.y * middle.y;
    }
    spread.c = spread.b;
    contour->center = center;
    contour->spread = spread;
    contour->area = area;
}

void contour_measure(const Morpher *morpher, Contour *contour) {
    size_t chords = (size_t)contour->count * CHORDS;
    morpher->charge(morpher->context, 2 * chords);
    Vec2 *points = contour->points = arena_array(morpher->arena, chords + 1, sizeof *points);
    double *fractions = contour->fractions = arena_array(morpher->arena, chords + 1, sizeof *fractions);
    points[0] = contour->segments[0].cubic.p[0];
    contour->bounds = (Box){points[0], points[0]};
    for (size_t i = 0; i < chords; i++) {
        points[i + 1] = cubic_point(&contour->segments[i / CHORDS].cubic, (double)(i % CHORDS + 1) / CHORDS);
        fractions[i + 1] = fractions[i] + point_norm(point_difference(points[i + 1], points[i]));
        box_include(&contour->bounds, points[i + 1]);
    }
    contour->length = fractions[chords];
    for (size_t i = 0; i <= chords; i++) {
        fractions[i] = contour->length > 0 ? fractions[i] / contour->length : (double)i / (double)chords;
    }
    measure_spread(contour, chords);
}

Contour contour_reversed(const Morpher *morpher, const Contour *contour) {
    Contour reversed = *contour;
    reversed.segments = arena_array(morpher->arena, contour->count, sizeof(Segment));
    for (uint32_t i = 0; i < contour->count; i++) {
        reversed.segments[i] = contour_segment(contour, i, true);
    }
    contour_measure(morpher, &reversed);
    return reversed;
}

double contour_radius(const Contour *contour) {
    return sqrt(contour->spread.a + contour->spread.d);
}

/* Counted in chords from `first`, among the `count` from there. */
static double chord_position(const Contour *contour, size_t first, size_t count, double fraction) {
    const double *fractions = contour->fractions + first;
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(fractions[middle] <= fraction ? &low : &high) = middle;
    }
    double along = (fraction - fractions[low]) / (fractions[low + 1] - fractions[low]);
    return (double)low + (along > 0 ? fmin(along, 1) : 0);
}

double contour_parameter(const Contour *contour, uint32_t segment, double fraction) {
    return chord_position(contour, (size_t)segment * CHORDS, CHORDS, fraction) / CHORDS;
}

Vec2 contour_point(const Contour *contour, double fraction) {
    size_t chords = (size_t)contour->count * CHORDS;
    double position = chord_position(contour, 0, chords, fraction - floor(fraction));
    size_t chord = (size_t)fmin(position, (double)(chords - 1));
    return point_between(contour->points[chord], contour->points[chord + 1], position - (double)chord);
}

bool contour_contains(const Morpher *morpher, const Contour *contour, Vec2 point) {
    size_t chords = (size_t)contour->count * CHORDS;
    morpher->charge(morpher->context, chords / 4);
    bool inside = false;
    for (size_t i = 0; i <= chords; i++) {
        Vec2 p = contour->points[i], q = contour->points[i < chords ? i + 1 : 0];
        if ((p.y > point.y) != (q.y > point.y)) {
            inside ^= point.x < p.x + (q.x - p.x) * (point.y - p.y) / (q.y - p.y);
        }
    }
    return inside;
}
