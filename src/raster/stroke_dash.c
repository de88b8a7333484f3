/* Dashes and trim: which stretches of an outline the pen is down for. */
#include "raster/stroke.h"

#include "base/number.h"

#include <stdlib.h>

#define SEGMENTS_PER_DASH 4

/* Distances along a contour. */
typedef struct {
    double from, to;
} Stretch;

typedef struct {
    const Stroke *stroke;
    Polylines *pieces;
    size_t pattern_count; /* even */
    double period;
    double dashes_left; /* before the limit on segments is passed */
    /* The contour in hand: */
    const FlatPoint *points;
    size_t point_count, leg_count;
    double *distances;  /* to the start of each leg, and to the end */
    size_t first_piece; /* its first contour in `pieces` */
    Stretch drawn;      /* from the start of that to the end of the latest */
} Dasher;

bool stroke_is_trimmed(const Stroke *stroke) {
    return !(stroke->trim_to - stroke->trim_from >= 1);
}

bool stroke_is_broken(const Stroke *stroke) {
    return stroke->dash_count > 0 || stroke_is_trimmed(stroke);
}

/* A closed contour's first point is also its last. */
static const FlatPoint *point_at(const Dasher *dasher, size_t index) {
    return &dasher->points[index == dasher->point_count ? 0 : index];
}

/* Takes up a contour and returns its length. */
static double measure_contour(Dasher *dasher, const Polylines *lines, const Contour *contour) {
    dasher->points = lines->points + contour->first;
    dasher->point_count = contour->count;
    dasher->leg_count = contour->count - !contour->closed;
    double length = dasher->distances[0] = 0;
    for (size_t i = 1; i <= dasher->leg_count; i++) {
        const FlatPoint *end = point_at(dasher, i);
        length += point_norm(point_difference(end->at, dasher->points[i - 1].at)) + end->detour;
        dasher->distances[i] = length;
    }
    return length;
}

/* The last leg that starts at or before `distance`. */
static size_t leg_at(const Dasher *dasher, double distance) {
    size_t low = 0, high = dasher->leg_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(dasher->distances[middle] <= distance ? &low : &high) = middle;
    }
    return low;
}

static Vec2 point_on_leg(const Dasher *dasher, size_t leg, double distance) {
    double start = dasher->distances[leg], length = dasher->distances[leg + 1] - start;
    return point_between(point_at(dasher, leg)->at, point_at(dasher, leg + 1)->at,
                         length > 0 ? (distance - start) / length : 0);
}

static void add_piece(Dasher *dasher, Stretch stretch) {
    Polylines *pieces = dasher->pieces;
    if (pieces->contour_count == dasher->first_piece) {
        dasher->drawn.from = stretch.from;
    }
    dasher->drawn.to = stretch.to;
    size_t leg = leg_at(dasher, stretch.from);
    polylines_move(pieces, point_on_leg(dasher, leg, stretch.from));
    if (!pieces->failed) {
        pieces->contours[pieces->contour_count - 1].heading =
            point_difference(point_at(dasher, leg + 1)->at, point_at(dasher, leg)->at);
    }
    while (leg + 1 < dasher->leg_count && dasher->distances[leg + 1] < stretch.to) {
        polylines_add(pieces, *point_at(dasher, ++leg));
    }
    polylines_line(pieces, point_on_leg(dasher, leg, stretch.to));
}

static Stretch stretch_overlap(Stretch a, Stretch b) {
    return (Stretch){fmax(a.from, b.from), fmin(a.to, b.to)};
}

static void add_dashes(Dasher *dasher, Stretch within) {
    const Stroke *stroke = dasher->stroke;
    double phase = fmod(within.from + fmod(stroke->dash_offset, dasher->period), dasher->period);
    double start = within.from - (phase < 0 ? phase + dasher->period : phase);
    double cycles = floor((within.to - start) / dasher->period) + 1;
    dasher->dashes_left -= cycles * (double)dasher->pattern_count / 2;
    if (!(dasher->dashes_left >= 0)) {
        dasher->pieces->failed = dasher->pieces->over_limit = true;
        return;
    }
    for (int cycle = 0; cycle < cycles && !dasher->pieces->failed; cycle++) {
        double at = start + cycle * dasher->period;
        for (size_t i = 0; i < dasher->pattern_count; i += 2) {
            double dash = stroke->dashes[i % stroke->dash_count];
            Stretch piece = stretch_overlap((Stretch){at, at + dash}, within);
            if (piece.from < piece.to || (dash == 0 && piece.from == piece.to)) {
                add_piece(dasher, piece);
            }
            at += dash + stroke->dashes[(i + 1) % stroke->dash_count];
        }
    }
}

/* Narrows the fractions of a leg to those where one coordinate is within low…high. */
static Stretch narrow_to_slab(Stretch part, double from, double to, double low, double high) {
    if (from == to) {
        return from >= low && from <= high ? part : (Stretch){1, 0};
    }
    double a = (low - from) / (to - from), b = (high - from) / (to - from);
    return stretch_overlap(part, (Stretch){fmin(a, b), fmax(a, b)});
}

static Stretch visible_part(const Dasher *dasher, size_t leg) {
    const Box *view = &dasher->pieces->view;
    Vec2 from = point_at(dasher, leg)->at, to = point_at(dasher, leg + 1)->at;
    Stretch part = narrow_to_slab((Stretch){0, 1}, from.x, to.x, view->min.x, view->max.x);
    part = narrow_to_slab(part, from.y, to.y, view->min.y, view->max.y);
    double start = dasher->distances[leg], end = dasher->distances[leg + 1];
    return (Stretch){start + part.from * (end - start), part.to == 1 ? end : start + part.to * (end - start)};
}

static void add_visible_dashes(Dasher *dasher, Stretch window) {
    Stretch run = {0, 0};
    for (size_t leg = 0; leg < dasher->leg_count; leg++) {
        Stretch part = stretch_overlap(visible_part(dasher, leg), window);
        if (part.from >= part.to) {
            continue;
        }
        if (part.from > run.to) {
            if (run.from < run.to) {
                add_dashes(dasher, run);
            }
            run.from = part.from;
        }
        run.to = part.to;
    }
    if (run.from < run.to) {
        add_dashes(dasher, run);
    }
}

/* Where the pen is down on both sides of a closed contour's start, that is a corner and not two ends. */
static void join_over_start(Dasher *dasher, double length) {
    Polylines *pieces = dasher->pieces;
    if (pieces->failed || pieces->contour_count == dasher->first_piece || dasher->drawn.from > 0 ||
        dasher->drawn.to < length) {
        return;
    }
    if (pieces->contour_count == dasher->first_piece + 1) {
        polylines_close(pieces);
        return;
    }
    Contour first = pieces->contours[dasher->first_piece];
    for (size_t i = 1; i < first.count; i++) {
        polylines_add(pieces, pieces->points[first.first + i]);
    }
    pieces->contours[dasher->first_piece].count = 1; /* a lone point is not stroked */
}

/* `windows` are the two stretches that trim leaves, in order, measured from the first contour's start. */
static void break_contours(Dasher *dasher, const Polylines *lines, const Stretch windows[2]) {
    double passed = 0;
    for (size_t i = 0; i < lines->contour_count && !dasher->pieces->failed; i++) {
        double length = measure_contour(dasher, lines, &lines->contours[i]);
        dasher->first_piece = dasher->pieces->contour_count;
        for (int k = 0; k < 2 && dasher->leg_count > 0; k++) {
            Stretch window = stretch_overlap((Stretch){windows[k].from - passed, windows[k].to - passed},
                                             (Stretch){0, length});
            if (window.from < window.to) {
                (dasher->pattern_count ? add_visible_dashes : add_piece)(dasher, window);
            }
        }
        if (lines->contours[i].closed) {
            join_over_start(dasher, length);
        }
        passed += length;
    }
}

static void find_windows(Dasher *dasher, const Polylines *lines, Stretch windows[2]) {
    double share = dasher->stroke->trim_to - dasher->stroke->trim_from, total = 0;
    windows[0] = windows[1] = (Stretch){0, 0};
    if (share >= 1) {
        windows[1].to = INFINITY;
    } else if (share > 0) {
        for (size_t i = 0; i < lines->contour_count; i++) {
            total += measure_contour(dasher, lines, &lines->contours[i]);
        }
        double from = dasher->stroke->trim_from - floor(dasher->stroke->trim_from);
        windows[0].to = (from + share - 1) * total;
        windows[1] = (Stretch){from * total, (from + share) * total};
    }
}

void stroke_break(const Stroke *stroke, const Polylines *lines, Polylines *pieces) {
    Dasher dasher = {.stroke = stroke,
                     .pieces = pieces,
                     .pattern_count = stroke->dash_count * (1 + stroke->dash_count % 2),
                     .dashes_left = (double)pieces->limit / SEGMENTS_PER_DASH,
                     .distances = malloc((lines->point_count + 1) * sizeof(double))};
    if (!dasher.distances) {
        pieces->failed = true;
        return;
    }
    for (size_t i = 0; i < dasher.pattern_count; i++) {
        dasher.period = fmin(dasher.period + stroke->dashes[i % stroke->dash_count], FLAT_FAR);
    }
    Stretch windows[2];
    find_windows(&dasher, lines, windows);
    break_contours(&dasher, lines, windows);
    free(dasher.distances);
}

Stroke stroke_trimmed_part(const Stroke *stroke, double start, double end) {
    double from = stroke->trim_from - floor(stroke->trim_from),
           to = from + (stroke->trim_to - stroke->trim_from);
    double head = number_clamp((to - 1 - start) / (end - start), 0, 1); /* of what wraps past 1 */
    Stroke part = *stroke;
    part.trim_from = number_clamp((from - start) / (end - start), 0, 1);
    part.trim_to = number_clamp((to - start) / (end - start), 0, 1) + head;
    return part;
}
