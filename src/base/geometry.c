#include "base/geometry.h"

#include "base/number.h"

Matrix matrix_place(Vec2 position, double degrees, Vec2 scale) {
    double sine = 0, cosine = 1;
    if (degrees != 0) {
        number_sin_cos(degrees, &sine, &cosine);
    }
    return (Matrix){cosine * scale.x, sine * scale.x, 0.0 - sine * scale.y,
                    cosine * scale.y, position.x,     position.y};
}

bool matrix_invert(const Matrix *m, Matrix *inverse) {
    double determinant = m->a * m->d - m->b * m->c;
    if (!isnormal(determinant)) {
        return false;
    }
    Matrix result = {m->d / determinant, -m->b / determinant, -m->c / determinant, m->a / determinant, 0, 0};
    *inverse = matrix_translated(&result, (Vec2){-m->e, -m->f});
    return isfinite(inverse->e) && isfinite(inverse->f);
}

Box box_overlap(Box a, Box b) {
    return (Box){{fmax(a.min.x, b.min.x), fmax(a.min.y, b.min.y)},
                 {fmin(a.max.x, b.max.x), fmin(a.max.y, b.max.y)}};
}

Box box_union(Box a, Box b) {
    return (Box){{a.min.x < b.min.x ? a.min.x : b.min.x, a.min.y < b.min.y ? a.min.y : b.min.y},
                 {a.max.x > b.max.x ? a.max.x : b.max.x, a.max.y > b.max.y ? a.max.y : b.max.y}};
}

Box matrix_apply_box(const Matrix *m, Box box) {
    Vec2 corner = matrix_apply(m, box.min);
    Box mapped = {corner, corner};
    for (int i = 1; i < 4; i++) {
        corner = matrix_apply(m, (Vec2){i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y});
        mapped = box_union(mapped, (Box){corner, corner});
    }
    return mapped;
}

Rect rect_union(Rect a, Rect b) {
    if (rect_is_empty(a) || rect_is_empty(b)) {
        return rect_is_empty(b) ? a : b;
    }
    return (Rect){a.left < b.left ? a.left : b.left, a.top < b.top ? a.top : b.top,
                  a.right > b.right ? a.right : b.right, a.bottom > b.bottom ? a.bottom : b.bottom};
}

static int floor_within(double value, int low, int high) {
    double clamped = number_clamp(value, low, high);
    return (int)clamped - ((int)clamped > clamped);
}

static int ceil_within(double value, int low, int high) {
    double clamped = number_clamp(value, low, high);
    return (int)clamped + ((int)clamped < clamped);
}

Rect rect_covering(Box box, Rect clip) {
    if (!(box.min.x <= box.max.x && box.min.y <= box.max.y) || rect_is_empty(clip)) {
        return (Rect){0};
    }
    Rect rect = {
        floor_within(box.min.x, clip.left, clip.right), floor_within(box.min.y, clip.top, clip.bottom),
        ceil_within(box.max.x, clip.left, clip.right), ceil_within(box.max.y, clip.top, clip.bottom)};
    return rect_is_empty(rect) ? (Rect){0} : rect;
}
