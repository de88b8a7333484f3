#include "codec/svg_writer/stacking.h"

#include "raster/item.h"

#define CELLS_PER_SIBLING 16
#define LEAST_CELLS 1024
#define MOST_CELLS 65536
#define MOST_TRAVEL 16 /* pixels in a frame; more is likely to be a jump */

static Element *higher(Element *a, Element *b) {
    return !a || (b && b->rank > a->rank) ? b : a;
}

/* The cells under an area of the view. */
static Rect cells_under(const Stacking *stacking, Rect area) {
    Rect view = stacking->parent->view;
    int size = stacking->cell_size;
    return (Rect){(area.left - view.left) / size, (area.top - view.top) / size,
                  (area.right - 1 - view.left) / size + 1, (area.bottom - 1 - view.top) / size + 1};
}

static Element **cell_at(const Stacking *stacking, int x, int y) {
    return &stacking->cells[(size_t)y * (size_t)stacking->columns + (size_t)x];
}

static void create_cells(Stacking *stacking) {
    Rect view = stacking->parent->view;
    double count = fmin(LEAST_CELLS + CELLS_PER_SIBLING * (double)stacking->count, MOST_CELLS);
    stacking->cell_size = (int)ceil(sqrt((double)rect_area(view) / count));
    Rect all = cells_under(stacking, view);
    stacking->columns = all.right;
    stacking->cells =
        arena_array(&stacking->parent->builder->document.scratch, rect_area(all), sizeof(Element *));
}

/* The highest element of the run so far that may touch the area; else the run's base. */
static Element *highest_under(Stacking *stacking, Rect area) {
    Element *highest = stacking->base;
    if (rect_is_empty(area)) {
        return highest;
    }
    if (!stacking->cells) {
        create_cells(stacking);
    }
    for (size_t i = 0; i < stacking->pending.count; i++) {
        const Stacked *stacked = &stacking->pending.items[i];
        Rect cells = cells_under(stacking, stacked->area);
        for (int y = cells.top; y < cells.bottom; y++) {
            for (int x = cells.left; x < cells.right; x++) {
                *cell_at(stacking, x, y) = higher(*cell_at(stacking, x, y), stacked->element);
            }
        }
    }
    stacking->pending.count = 0;
    Rect cells = cells_under(stacking, area);
    for (int y = cells.top; y < cells.bottom; y++) {
        for (int x = cells.left; x < cells.right; x++) {
            highest = higher(highest, *cell_at(stacking, x, y));
        }
    }
    return highest;
}

/* Between frames a node moves on, most likely as it did since the frame before. */
static Rect area_until_next_frame(const Parent *parent, Family *family, Rect bounds) {
    Rect before = family->bounds;
    family->bounds = bounds;
    if (rect_is_empty(bounds)) {
        return bounds;
    }
    Rect ahead = {2 * bounds.left - before.left, 2 * bounds.top - before.top, 2 * bounds.right - before.right,
                  2 * bounds.bottom - before.bottom};
    Rect near = rect_covering(box_grown(box_of_rect(bounds), MOST_TRAVEL), parent->view);
    return rect_intersect(rect_is_empty(before) ? bounds : rect_union(bounds, ahead), near);
}

bool stacking_open_child(Stacking *stacking, Identity identity, const Matrix *to_canvas, Rect bounds,
                         Parent *child) {
    const Parent *parent = stacking->parent;
    Document *document = &parent->builder->document;
    if (!stacking->is_open) {
        stacking->is_open = true;
        stacking->base = stacking->top = parent->element->cursor;
    }
    parent->element->cursor = stacking->top;
    Family *family = element_family(document, parent->element, identity);
    Rect area = area_until_next_frame(parent, family, bounds);
    /* It takes the lowest element that will do, or else nodes that keep swapping would climb for ever. */
    const Element *lowest = family_lowest_over(document, family, stacking->base);
    if (lowest && stacking->top && lowest->rank < stacking->top->rank) {
        Element *under = highest_under(stacking, area);
        /* A further element goes over all the others, where it will do most often. */
        parent->element->cursor = family_lowest_over(document, family, under) ? under : stacking->top;
    }
    if (!open_child(parent, identity, to_canvas, bounds, child)) {
        return false;
    }
    stacking->top = higher(stacking->top, child->element);
    if (!rect_is_empty(area)) {
        ARENA_PUSH(&document->scratch, stacking->pending, ((Stacked){child->element, area}));
    }
    return true;
}

void stacking_close(Stacking *stacking) {
    if (stacking->is_open) {
        stacking->parent->element->cursor = stacking->top;
        stacking->is_open = false;
    }
}
