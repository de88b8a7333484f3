#include "draw/picture.h"

#include "base/number.h"
#include "draw/draw_list.h"

Matrix picture_to_canvas(const PictureView *view, const Matrix *transform) {
    const Box *part = &view->part;
    double x = view->size.x / (part->max.x - part->min.x), y = view->size.y / (part->max.y - part->min.y);
    return matrix_multiply(transform, &(Matrix){x, 0, 0, y, -part->min.x * x, -part->min.y * y});
}

/* The smallest level that still has a pixel for each of the canvas's along both axes. A picture that is
 * squeezed much more along one takes a smaller level than the other would like, to bound the work. */
static int choose_level(const PictureView *view, Vec2 footprint) {
    double least = fmin(footprint.x, footprint.y), most = fmax(footprint.x, footprint.y);
    double enough = view->is_oversampled ? 4 : 2;
    int level = 0;
    while (level + 1 < view->mipmap->level_count &&
           (!number_less(least, enough) || most > PICTURE_MOST_TAPS - 1)) {
        least /= 2;
        most /= 2;
        level++;
    }
    return level;
}

bool picture_sampling(const PictureView *view, const Matrix *transform, PictureSampling *sampling) {
    Matrix to_canvas = picture_to_canvas(view, transform), m;
    if (!matrix_invert(&to_canvas, &m) || !transform_is_finite(&m)) {
        return false;
    }
    Vec2 footprint = {sqrt(m.a * m.a + m.c * m.c), sqrt(m.b * m.b + m.d * m.d)};
    int level = view->smooth ? choose_level(view, footprint) : 0;
    double shrink = ldexp(1, -level);
    *sampling = (PictureSampling){level,
                                  matrix_multiply(&(Matrix){shrink, 0, 0, shrink, 0, 0}, &m),
                                  {footprint.x * shrink, footprint.y * shrink}};
    return true;
}
