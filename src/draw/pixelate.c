#include "draw/pixelate.h"

#include "base/number.h"

/* A line one pixel wide, along the edge between two rows, covers half of each. Moving it this far down and
 * right gives it to the row that rounding would. */
#define NUDGE (1.0 / 32)

/* One that is a pixel wide might cover no pixel by half, so it takes the pixels whose centres it holds. */
static void round_rect(DrawItem *item) {
    Box box = matrix_apply_box(&item->transform, (Box){{0, 0}, item->box.size});
    Vec2 corner = {number_round(box.min.x), number_round(box.min.y)};
    item->transform = (Matrix){1, 0, 0, 1, corner.x, corner.y};
    item->box.size =
        (Vec2){fmax(number_round(box.max.x) - corner.x, 0), fmax(number_round(box.max.y) - corner.y, 0)};
}

static bool is_plain_rect(const DrawItem *item) {
    const Matrix *m = &item->transform;
    return item->kind == DRAW_RECT && !item->stroke && item->box.corner_radius == 0 &&
           ((m->b == 0 && m->c == 0) || (m->a == 0 && m->d == 0));
}

void draw_list_pixelate(DrawList *list) {
    for (DrawItem *item = list->items; item && item < list->items + list->count; item++) {
        item->aliased = true;
        if (is_plain_rect(item)) {
            round_rect(item);
        } else if (item->kind == DRAW_RECT || item->kind == DRAW_ELLIPSE || item->kind == DRAW_PATH) {
            item->transform.e += NUDGE;
            item->transform.f += NUDGE;
        } else if (item->kind == DRAW_IMAGE) {
            item->image.hard_edges = true;
        }
    }
}
