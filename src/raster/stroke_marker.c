/* The heads at the ends of a stroke. Each takes the place of the last stretch of the outline, and lies along
 * that stretch's chord, so the stroke enters the middle of its back however the outline curves. Heads are
 * contours of the stroke's own area, so nothing is painted twice. */
#include "raster/stroke.h"

#include "base/number.h"

/* In lengths of a triangle. */
#define TRIANGLE_HALF_WIDTH 0.45
#define ARROW_LENGTH 0.9
#define ARM_LENGTH 0.72
#define DOT_RADIUS 0.32
#define BAR_HALF_LENGTH 0.5
/* Of the 40° between the shaft and each arm of an arrow. */
#define ARM_SINE 0.6428
#define ARM_COSINE 0.766

/* A place on the outline. */
typedef struct {
    Vec2 at, heading;
    double contour_start, contour_end; /* distances along the whole outline */
} Station;

/* One end of the stroke. */
typedef struct {
    Marker marker;
    double distance; /* of its tip, along the outline */
    int outward;     /* 1 if that grows towards the tip, else -1 */
    double scale;    /* below 1 while there is too little outline for it */
} End;

typedef struct {
    Stroker *stroker;
    const Stroke *stroke;
    const Polylines *lines;
    Polylines *scratch, *area;
    const Matrix *transform;
    double length;
    bool is_loop; /* a single closed contour, whose distances wrap round */
} Marking;

/* Where a head lies, and its size. */
typedef struct {
    Vec2 tip, heading;
    Station back;
    double unit, width; /* the length of a triangle, and the pen's width */
} Head;

/* A thin line needs more in proportion for its head to be seen: 8 at a width of 1, and 29 at 8. */
static double triangle_length(double width) {
    return 3 * width + 5 * fmin(width, 1);
}

static double marker_length(Marker marker, double width) {
    static const double lengths[] = {[MARKER_NONE] = 0,
                                     [MARKER_ARROW] = ARROW_LENGTH,
                                     [MARKER_TRIANGLE] = 1,
                                     [MARKER_DOT] = 2 * DOT_RADIUS,
                                     [MARKER_BAR] = 0.5};
    return lengths[marker] * triangle_length(width);
}

/* Twice what a head needs, so that all the curve under a visible one is in view and gets flattened. */
double stroke_marker_reach(const Stroke *stroke) {
    return 2 * triangle_length(stroke->width);
}

/* Measuring */

static const FlatPoint *contour_point(const Polylines *lines, const Contour *contour, size_t index) {
    return &lines->points[contour->first + (index == contour->count ? 0 : index)];
}

static double leg_length(const Polylines *lines, const Contour *contour, size_t index) {
    const FlatPoint *end = contour_point(lines, contour, index + 1);
    return point_norm(point_difference(end->at, contour_point(lines, contour, index)->at)) + end->detour;
}

static double contour_length(const Polylines *lines, const Contour *contour) {
    double length = 0;
    for (size_t i = 0; i < contour->count - !contour->closed; i++) {
        length += leg_length(lines, contour, i);
    }
    return length;
}

static Vec2 heading_of(Vec2 step, Vec2 fallback) {
    double length = point_norm(step);
    return length > 0 ? (Vec2){step.x / length, step.y / length} : fallback;
}

static Station station_on(const Polylines *lines, const Contour *contour, double distance) {
    Station station = {.heading = {1, 0}};
    for (size_t i = 0; i < contour->count - !contour->closed; i++) {
        double length = leg_length(lines, contour, i);
        if (length > 0) {
            Vec2 from = contour_point(lines, contour, i)->at, to = contour_point(lines, contour, i + 1)->at;
            station.at = point_between(from, to, number_clamp(distance / length, 0, 1));
            station.heading = heading_of(point_difference(to, from), station.heading);
            distance -= length;
            if (distance <= 0) {
                break;
            }
        }
    }
    return station;
}

/* The place that is `back` from the end's tip, on the tip's own contour. */
static Station station_behind(const Marking *marking, const End *end, double back) {
    const Polylines *lines = marking->lines;
    const Contour *found = lines->contours;
    double start = 0, length = 0;
    for (size_t i = 0; i < lines->contour_count; i++) {
        double own = contour_length(lines, &lines->contours[i]);
        if (own > 0) {
            found = &lines->contours[i];
            start += length;
            length = own;
            /* Between two contours, a tip belongs to the one that is drawn. */
            if (end->distance - end->outward * marking->length * NUMBER_TOLERANCE < start + length) {
                break;
            }
        }
    }
    double distance = end->distance - end->outward * back - start;
    Station station =
        station_on(lines, found, marking->is_loop ? distance - length * floor(distance / length) : distance);
    station.contour_start = start;
    station.contour_end = start + length;
    return station;
}

/* Drawing */

static Vec2 head_point(const Head *head, double back, double left) {
    return point_step(point_step(head->tip, head->heading, -back), (Vec2){head->heading.y, -head->heading.x},
                      left);
}

static void add_line(const Marking *marking, Stroke pen, const Vec2 *points, size_t count) {
    Polylines *line = marking->scratch;
    polylines_reset(line, marking->lines->view, marking->lines->tolerance, count);
    for (size_t i = 0; i < count; i++) {
        (i == 0 ? polylines_move : polylines_line)(line, points[i]);
    }
    if (line->failed) {
        marking->area->failed = true;
    } else {
        stroke_expand(marking->stroker, &pen, line, marking->transform, marking->area);
    }
}

/* Carries the stroke on from the head's back to `depth` short of its tip. It starts a hair early, along the
 * outline, so that the bend gets a join. Its cap is the stroke's own when there is no more stroke than this.
 */
static void add_neck(const Marking *marking, const Head *head, double depth) {
    LineCap cap = marking->stroke->dash_count ? CAP_BUTT : marking->stroke->cap;
    const Vec2 points[] = {point_step(head->back.at, head->back.heading, -head->width / 64), head->back.at,
                           head_point(head, depth + (cap == CAP_SQUARE ? head->width / 2 : 0), 0)};
    add_line(marking, (Stroke){head->width, cap, .join = JOIN_ROUND}, points, COUNT_OF(points));
}

static void add_arrow(const Marking *marking, const Head *head) {
    bool is_round = marking->stroke->cap == CAP_ROUND;
    double apex = head->width / 2 / (is_round ? 1 : ARM_SINE);
    double arm = ARM_LENGTH * head->unit;
    const Vec2 points[] = {head_point(head, apex + arm * ARM_COSINE, arm * ARM_SINE),
                           head_point(head, apex, 0),
                           head_point(head, apex + arm * ARM_COSINE, -arm * ARM_SINE)};
    add_line(
        marking,
        (Stroke){head->width, is_round ? CAP_ROUND : CAP_BUTT, .join = is_round ? JOIN_ROUND : JOIN_MITER},
        points, COUNT_OF(points));
    add_neck(marking, head, apex);
}

/* It winds the same way as the pen's contours. */
static void add_triangle(const Marking *marking, const Head *head) {
    double half_width = TRIANGLE_HALF_WIDTH * head->unit;
    polylines_move(marking->area, matrix_apply(marking->transform, head_point(head, head->unit, half_width)));
    polylines_line(marking->area, matrix_apply(marking->transform, head->tip));
    polylines_line(marking->area,
                   matrix_apply(marking->transform, head_point(head, head->unit, -half_width)));
    add_neck(marking, head, head->unit * 0.6);
}

static void add_dot(const Marking *marking, const Head *head) {
    double radius = DOT_RADIUS * head->unit;
    Vec2 center = head_point(head, radius, 0);
    add_line(marking, (Stroke){2 * radius, .cap = CAP_ROUND}, (Vec2[]){center, center}, 2);
    add_neck(marking, head, radius);
}

static void add_bar(const Marking *marking, const Head *head) {
    bool is_round = marking->stroke->cap == CAP_ROUND;
    double middle = head->width / 2, reach = BAR_HALF_LENGTH * head->unit - (is_round ? middle : 0);
    add_line(marking, (Stroke){head->width, .cap = is_round ? CAP_ROUND : CAP_BUTT},
             (Vec2[]){head_point(head, middle, reach), head_point(head, middle, -reach)}, 2);
    add_neck(marking, head, middle);
}

/* Returns how much of the outline it takes. */
static double add_head(const Marking *marking, const End *end) {
    static void (*const adders[])(const Marking *, const Head *) = {[MARKER_ARROW] = add_arrow,
                                                                    [MARKER_TRIANGLE] = add_triangle,
                                                                    [MARKER_DOT] = add_dot,
                                                                    [MARKER_BAR] = add_bar};
    double width = marking->stroke->width, length = marker_length(end->marker, width) * end->scale;
    if (end->marker == MARKER_NONE || !(length > 0)) {
        return 0;
    }
    Head head = {.tip = station_behind(marking, end, 0).at,
                 .back = station_behind(marking, end, length),
                 .unit = triangle_length(width) * end->scale,
                 .width = width * end->scale};
    head.back.heading = point_step((Vec2){0, 0}, head.back.heading, end->outward);
    head.heading = heading_of(point_difference(head.tip, head.back.at), head.back.heading);
    adders[end->marker](marking, &head);
    return length;
}

/* Shrinks the heads to fit the `drawn` length between them, and each to fit its own contour. */
static void fit_heads(const Marking *marking, End ends[2], double drawn) {
    double width = marking->stroke->width;
    double both = marker_length(ends[0].marker, width) + marker_length(ends[1].marker, width);
    for (End *end = ends; end < ends + 2; end++) {
        end->scale = fmin(drawn / both, 1);
        if (end->marker != MARKER_NONE && !marking->is_loop) {
            Station tip = station_behind(marking, end, 0);
            double room =
                end->outward > 0 ? end->distance - tip.contour_start : tip.contour_end - end->distance;
            end->scale = fmin(end->scale, room / marker_length(end->marker, width));
        }
    }
}

void stroke_add_markers(Stroker *stroker, Stroke *stroke, const Polylines *lines, Polylines *scratch,
                        const Matrix *transform, Polylines *area) {
    Marking marking = {stroker,
                       stroke,
                       lines,
                       scratch,
                       area,
                       transform,
                       .is_loop = lines->contour_count == 1 && lines->contours[0].closed};
    for (size_t i = 0; i < lines->contour_count; i++) {
        marking.length += contour_length(lines, &lines->contours[i]);
    }
    double length = marking.length, share = fmin(stroke->trim_to - stroke->trim_from, 1);
    if (!(share > 0) || !isnormal(length) || !isfinite(stroke_marker_reach(stroke))) {
        return;
    }
    double from = share < 1 || marking.is_loop ? stroke->trim_from - floor(stroke->trim_from) : 0;
    double to = number_less(1, from + share) ? from + share - 1 : from + share;
    End ends[] = {{stroke->marker_start, from * length, -1, 1}, {stroke->marker_end, to * length, 1, 1}};
    fit_heads(&marking, ends, share * length);
    double first = add_head(&marking, &ends[0]) / length, last = add_head(&marking, &ends[1]) / length;
    /* Heads that have shrunk leave nothing, not even the sliver that would show a full-sized cap. */
    stroke->trim_from = from + first;
    stroke->trim_to = first + last < share * (1 - NUMBER_TOLERANCE) ? from + share - last : stroke->trim_from;
}
