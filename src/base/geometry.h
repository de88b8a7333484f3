/* Points, boxes and affine maps. y points down, so positive angles turn clockwise on screen. */
#ifndef ANIM_BASE_GEOMETRY_H
#define ANIM_BASE_GEOMETRY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double x, y;
} Vec2;

typedef struct {
    Vec2 min, max;
} Box;

/* Whole pixels or cells; `right` and `bottom` are excluded. */
typedef struct {
    int left, top, right, bottom;
} Rect;

/* x' = a x + c y + e,  y' = b x + d y + f */
typedef struct {
    double a, b, c, d, e, f;
} Matrix;

#define MATRIX_IDENTITY ((Matrix){1, 0, 0, 1, 0, 0})

static inline Vec2 matrix_apply(const Matrix *m, Vec2 p) {
    return (Vec2){m->a * p.x + m->c * p.y + m->e, m->b * p.x + m->d * p.y + m->f};
}

/* `inner` first, then `outer`. */
static inline Matrix matrix_multiply(const Matrix *outer, const Matrix *inner) {
    Vec2 origin = matrix_apply(outer, (Vec2){inner->e, inner->f});
    return (Matrix){outer->a * inner->a + outer->c * inner->b,
                    outer->b * inner->a + outer->d * inner->b,
                    outer->a * inner->c + outer->c * inner->d,
                    outer->b * inner->c + outer->d * inner->d,
                    origin.x,
                    origin.y};
}

/* Moves by `offset` first, then applies `m`. */
static inline Matrix matrix_translated(const Matrix *m, Vec2 offset) {
    Vec2 origin = matrix_apply(m, offset);
    return (Matrix){m->a, m->b, m->c, m->d, origin.x, origin.y};
}

/* Scales, then rotates, then moves. */
Matrix matrix_place(Vec2 position, double degrees, Vec2 scale);
/* False when `m` flattens the plane. */
bool matrix_invert(const Matrix *m, Matrix *inverse);
/* The upright box around the mapped box. */
Box matrix_apply_box(const Matrix *m, Box box);
/* If they are apart, its `min` lies beyond its `max`. */
Box box_overlap(Box a, Box b);
Box box_union(Box a, Box b);

static inline bool rect_is_empty(Rect r) {
    return r.right <= r.left || r.bottom <= r.top;
}

static inline size_t rect_area(Rect r) {
    return rect_is_empty(r) ? 0 : ((size_t)r.right - (size_t)r.left) * ((size_t)r.bottom - (size_t)r.top);
}

static inline Rect rect_intersect(Rect a, Rect b) {
    return (Rect){a.left > b.left ? a.left : b.left, a.top > b.top ? a.top : b.top,
                  a.right < b.right ? a.right : b.right, a.bottom < b.bottom ? a.bottom : b.bottom};
}

/* Empty rectangles add nothing. */
Rect rect_union(Rect a, Rect b);
/* The pixels of `clip` that `box` touches, however large it is; empty if it holds a NaN. */
Rect rect_covering(Box box, Rect clip);

#endif
