/* Outlines made of lines and cubic curves. */
#ifndef ANIM_DRAW_PATH_H
#define ANIM_DRAW_PATH_H

#include "base/arena.h"
#include "base/geometry.h"

/* They use 1, 1, 3 and 0 points. Every subpath starts with PATH_MOVE. */
typedef enum {
    PATH_MOVE,
    PATH_LINE,
    PATH_CUBIC,
    PATH_CLOSE
} PathVerb;

/* Immutable once built. */
typedef struct {
    const uint8_t *verbs;
    const Vec2 *points;
    size_t verb_count, point_count;
    Box bounds; /* of the curves themselves, not their control points; zero when empty */
    const double
        *radii; /* if it is `bounds` with rounded corners, their four radii, clockwise from the top left */
} Path;

/* Each builds in the arena, and returns NULL when that fails. */
const Path *path_create(Arena *arena, const uint8_t *verbs, size_t verb_count, const Vec2 *points,
                        size_t point_count);
/* Copies nothing: the arrays must last as long as the arena. */
const Path *path_adopt(Arena *arena, const uint8_t *verbs, size_t verb_count, const Vec2 *points,
                       size_t point_count);
const Path *path_polygon(Arena *arena, const Vec2 *points, size_t count, bool closed);
/* Fills (0, 0)…size, clockwise from the top left. The radius is cut down to half the shorter side. */
const Path *path_rect(Arena *arena, Vec2 size, double corner_radius);
/* The same with a radius for each corner, clockwise from the top left, and none negative. If two overlap, all
 * shrink in proportion, as in CSS. */
const Path *path_rect_with_radii(Arena *arena, Vec2 size, const double radii[4]);
/* Fills (0, 0)…size, clockwise from the top. */
const Path *path_ellipse(Arena *arena, Vec2 size);

bool path_equal(const Path *a, const Path *b);

/* Distances along a path run through its subpaths in order. */

typedef struct {
    Vec2 point;
    Vec2 direction; /* of length 1; to the right on a path with no length */
} PathPlace;

double path_length(const Path *path);
/* `fraction` of the length is clamped to 0…1. At a corner, the direction is the one that leaves it. */
PathPlace path_place(const Path *path, double fraction);

#endif
