#include "raster/fill.h"

#include <math.h>

static double share_of_pixel(double low, double high, int pixel) {
    return fmin(high, pixel + 1.0) - fmax(low, pixel);
}

void fill_box(const Brush *brush, Box box, Rect clip) {
    double left = share_of_pixel(box.min.x, box.max.x, clip.left);
    double right = share_of_pixel(box.min.x, box.max.x, clip.right - 1);
    double top = share_of_pixel(box.min.y, box.max.y, clip.top);
    double bottom = share_of_pixel(box.min.y, box.max.y, clip.bottom - 1);
    int whole_from = clip.left + (left < 1), whole_to = clip.right - (right < 1);
    for (int y = clip.top; y < clip.bottom; y++) {
        double height = y == clip.top ? top : y == clip.bottom - 1 ? bottom : 1;
        if (left < 1) {
            brush_span(brush, clip.left, y, 1, level_of(left * height));
        }
        brush_span(brush, whole_from, y, whole_to - whole_from, level_of(height));
        if (right < 1 && whole_to >= whole_from) {
            brush_span(brush, whole_to, y, 1, level_of(right * height));
        }
    }
}
