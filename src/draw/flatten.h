/* Curves to straight lines, in doubles. What lies outside the view costs next to nothing. */
#ifndef ANIM_DRAW_FLATTEN_H
#define ANIM_DRAW_FLATTEN_H

#include "draw/cubic.h"
#include "draw/path.h"

/* Coordinates are clamped to this, so that they are finite and so are their differences. */
#define FLAT_FAR 1e300

typedef struct {
    Vec2 at;
    double detour; /* with `measured`: how much longer the curve that leads here is than its chord */
    bool smooth;   /* within a curve, so not a corner */
} FlatPoint;

/* A closed contour may or may not repeat its first point. */
typedef struct {
    size_t first, count; /* at least one point */
    bool closed;
    Vec2 heading; /* which way a dash of no length faces; else zero */
} Contour;

/* Zero it and call polylines_reset. After a failure, adding does nothing. */
typedef struct {
    FlatPoint *points;
    Contour *contours;
    size_t point_count, point_capacity, contour_count, contour_capacity;
    Box view;         /* a piece of curve wholly outside becomes its chord */
    double tolerance; /* how far a line may stray from its curve within the view */
    size_t limit;     /* on points */
    bool measured;
    bool failed, over_limit; /* `failed` alone means that memory ran out */
} Polylines;

/* Empties it, keeping its memory. */
void polylines_reset(Polylines *lines, Box view, double tolerance, size_t limit);
void polylines_free(Polylines *lines);
void polylines_move(Polylines *lines, Vec2 to);
/* These continue the last contour. */
void polylines_line(Polylines *lines, Vec2 to);
void polylines_add(Polylines *lines, FlatPoint point);
void polylines_cubic(Polylines *lines, const Cubic *cubic);
/* Follows center + u cos θ + v sin θ from θ = 0, where the contour must be, to `sweep` radians (at most π),
 * which is at `to`. */
void polylines_arc(Polylines *lines, Vec2 center, Vec2 u, Vec2 v, double sweep, Vec2 to);
void polylines_close(Polylines *lines);

/* Each adds its contours, mapped by `transform`. The shapes are those of path.h, but true at any size. */
void flatten_path(Polylines *lines, const Path *path, const Matrix *transform);
void flatten_rect(Polylines *lines, Vec2 size, double corner_radius, const Matrix *transform);
void flatten_ellipse(Polylines *lines, Vec2 size, const Matrix *transform);

#endif
