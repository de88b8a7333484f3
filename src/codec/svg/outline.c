#include "codec/svg/outline.h"

#include "base/number.h"
#include "draw/cubic.h"

#define CORNER_PIECES 3 /* cubics in a quarter of an ellipse, which then stray by 4e-7 radii */

typedef struct {
    uint8_t verbs[4 * (CORNER_PIECES + 1) + 2];
    Vec2 points[4 * (3 * CORNER_PIECES + 1) + 1];
    size_t verb_count, point_count;
} SmallPath;

static void add_point(SmallPath *path, Vec2 to) {
    path->verbs[path->verb_count] = path->verb_count ? PATH_LINE : PATH_MOVE;
    path->verb_count++;
    path->points[path->point_count++] = to;
}

/* The point at an angle, moved `along` the tangent there. */
static Vec2 on_ellipse(Vec2 center, Vec2 radii, double degrees, double along) {
    double sine, cosine;
    number_sin_cos(degrees, &sine, &cosine);
    return (Vec2){center.x + radii.x * (cosine - along * sine), center.y + radii.y * (sine + along * cosine)};
}

static void add_quarter(SmallPath *path, Vec2 center, Vec2 radii, double degrees) {
    double step = 90.0 / CORNER_PIECES, handle = tan(step * NUMBER_PI / 180 / 4) * 4 / 3;
    for (int i = 0; i < CORNER_PIECES; i++) {
        double from = degrees + i * step;
        path->verbs[path->verb_count++] = PATH_CUBIC;
        path->points[path->point_count++] = on_ellipse(center, radii, from, handle);
        path->points[path->point_count++] = on_ellipse(center, radii, from + step, -handle);
        path->points[path->point_count++] = on_ellipse(center, radii, from + step, 0);
    }
}

static bool are_finite(const Vec2 *points, size_t count) {
    size_t i = 0;
    while (i < count && isfinite(points[i].x) && isfinite(points[i].y)) {
        i++;
    }
    return i == count;
}

static const Path *close_path(SvgLoader *loader, SmallPath *path) {
    path->verbs[path->verb_count++] = PATH_CLOSE;
    svg_charge(loader, path->point_count);
    return are_finite(path->points, path->point_count)
               ? path_create(&loader->svg->arena, path->verbs, path->verb_count, path->points,
                             path->point_count)
               : NULL;
}

const Path *svg_rect_path(SvgLoader *loader, Box box, Vec2 radii) {
    SmallPath path = {0};
    Vec2 min = point_step(box.min, radii, 1), max = point_step(box.max, radii, -1);
    Vec2 centers[] = {{max.x, min.y}, max, {min.x, max.y}, min};
    bool is_round = radii.x > 0;
    add_point(&path, (Vec2){min.x, box.min.y});
    for (int i = 0; i < (is_round ? 4 : 3); i++) {
        add_point(&path, on_ellipse(centers[i], radii, 90 * (i - 1), 0));
        if (is_round) {
            add_quarter(&path, centers[i], radii, 90 * (i - 1));
        }
    }
    return close_path(loader, &path);
}

const Path *svg_ellipse_path(SvgLoader *loader, Vec2 center, Vec2 radii) {
    SmallPath path = {0};
    add_point(&path, on_ellipse(center, radii, 0, 0));
    for (int i = 0; i < 4; i++) {
        add_quarter(&path, center, radii, 90 * i);
    }
    return close_path(loader, &path);
}

const Path *svg_path_mapped(SvgLoader *loader, const Path *path, const Matrix *transform) {
    svg_charge(loader, path->point_count);
    Vec2 *points = arena_array(&loader->svg->arena, path->point_count, sizeof *points);
    for (size_t i = 0; i < path->point_count; i++) {
        points[i] = matrix_apply(transform, path->points[i]);
    }
    return are_finite(points, path->point_count)
               ? path_adopt(&loader->svg->arena, path->verbs, path->verb_count, points, path->point_count)
               : NULL;
}

bool svg_path_is_box(const Path *path) {
    const Vec2 *p = path->points;
    if (path->point_count != 4 && (path->point_count != 5 || p[4].x != p[0].x || p[4].y != p[0].y)) {
        return false;
    }
    for (size_t i = 1; i < path->point_count; i++) {
        if (i >= path->verb_count || path->verbs[i] != PATH_LINE) {
            return false;
        }
    }
    return (p[0].y == p[1].y && p[1].x == p[2].x && p[2].y == p[3].y && p[3].x == p[0].x) ||
           (p[0].x == p[1].x && p[1].y == p[2].y && p[2].x == p[3].x && p[3].y == p[0].y);
}

/* Vertices */

static bool is_zero(Vec2 v) {
    return v.x == 0 && v.y == 0;
}

/* From `from` to the first of `count` points, `step` apart, that lies elsewhere. */
static Vec2 direction_to(Vec2 from, const Vec2 *points, int count, int step) {
    for (int i = 0; i < count; i++) {
        Vec2 way = point_difference(points[i * step], from);
        double length = point_norm(way);
        if (length > 0 && isfinite(length)) {
            return (Vec2){way.x / length, way.y / length};
        }
    }
    return (Vec2){0, 0};
}

typedef struct {
    Vec2 to, leaving, arriving;
} Segment;

/* Steps `*at` from the segment's first point to its last one in the path's array. */
static Segment read_segment(PathVerb verb, const Vec2 **at, Vec2 start) {
    const Vec2 *p = *at;
    if (verb == PATH_CLOSE) {
        Vec2 way = direction_to(*p, &start, 1, 1);
        return (Segment){start, way, way};
    }
    int count = verb == PATH_CUBIC ? 3 : 1;
    Vec2 back = direction_to(p[count], p + count - 1, count, -1);
    *at += count;
    return (Segment){p[count], direction_to(*p, p + 1, count, 1), {-back.x, -back.y}};
}

/* The direction in which the subpath that starts at `verb` comes back to its start, if it is closed. */
static Vec2 closing_direction(const Path *path, size_t verb, const Vec2 *at) {
    Vec2 start = *at, arriving = {0, 0};
    while (++verb < path->verb_count && path->verbs[verb] != PATH_MOVE) {
        Segment segment = read_segment(path->verbs[verb], &at, start);
        arriving = is_zero(segment.arriving) ? arriving : segment.arriving;
    }
    return path->verbs[verb - 1] == PATH_CLOSE ? arriving : (Vec2){0, 0};
}

void svg_path_vertices(const Path *path, void (*visit)(void *context, const SvgVertex *vertex),
                       void *context) {
    const Vec2 *at = path->points;
    for (size_t verb = 0; verb < path->verb_count; at++) {
        Vec2 start = *at, first_leaving = {0, 0};
        SvgVertex vertex = {
            .at = start, .arriving = closing_direction(path, verb, at), .is_first = verb == 0};
        while (++verb < path->verb_count && path->verbs[verb] != PATH_MOVE) {
            Segment segment = read_segment(path->verbs[verb], &at, start);
            first_leaving = is_zero(first_leaving) ? segment.leaving : first_leaving;
            vertex.leaving = is_zero(segment.leaving) ? vertex.arriving : segment.leaving;
            visit(context, &vertex);
            vertex = (SvgVertex){.at = segment.to,
                                 .arriving = is_zero(segment.arriving) ? vertex.arriving : segment.arriving};
        }
        vertex.leaving = path->verbs[verb - 1] == PATH_CLOSE ? first_leaving : (Vec2){0, 0};
        vertex.is_last = verb == path->verb_count;
        visit(context, &vertex);
    }
}

typedef struct {
    const Stroke *stroke;
    Box box;
} StrokeBox;

static void include_mitre(void *context, const SvgVertex *vertex) {
    StrokeBox *measure = context;
    Vec2 outward = point_difference(vertex->arriving, vertex->leaving);
    double length = point_norm(outward);
    if (is_zero(vertex->arriving) || is_zero(vertex->leaving) || length == 0) {
        return;
    }
    double sine = point_norm(point_step(vertex->arriving, vertex->leaving, 1)) / 2; /* of half the corner */
    if (sine * measure->stroke->miter_limit >= 1 - NUMBER_TOLERANCE) {
        box_include(&measure->box,
                    point_step(vertex->at, outward, measure->stroke->width / 2 / sine / length));
    }
}

Box svg_stroke_box(const Path *path, const Stroke *stroke) {
    /* A dash or a trim can put a square cap anywhere. */
    double reach = stroke->width * (stroke->cap == CAP_SQUARE ? M_SQRT1_2 : 0.5);
    StrokeBox measure = {stroke, box_grown(path->bounds, reach)};
    if (stroke->join == JOIN_MITER) {
        svg_path_vertices(path, include_mitre, &measure);
    }
    return measure.box;
}
