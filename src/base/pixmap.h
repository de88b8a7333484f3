/* A picture in memory, and the parts of one that have changed. */
#ifndef ANIM_BASE_PIXMAP_H
#define ANIM_BASE_PIXMAP_H

#include "base/color.h"
#include "base/geometry.h"

/* Rows follow each other with no padding. */
typedef struct {
    int width, height;
    Pixel *pixels;
} Pixmap;

/* Transparent, on the heap. False without memory; the caller has checked LIMIT_IMAGE_PIXELS. */
bool pixmap_create(Pixmap *pixmap, int width, int height);
void pixmap_free(Pixmap *pixmap);
/* `area` lies inside the pixmaps, which are of one size. */
void pixmap_fill(Pixmap *pixmap, Rect area, Pixel pixel);
void pixmap_copy(Pixmap *to, const Pixmap *from, Rect area);

static inline Pixel *pixmap_row(const Pixmap *pixmap, int y) {
    return pixmap->pixels + (size_t)y * (size_t)pixmap->width;
}

static inline Rect pixmap_rect(const Pixmap *pixmap) {
    return (Rect){0, 0, pixmap->width, pixmap->height};
}

/* A part of a picture, such as one cell of a sheet. It may be empty. */
typedef struct {
    const Pixmap *pixmap;
    Rect area;
} ImagePiece;

#define DAMAGE_RECTS 48

/* Disjoint rectangles that hold every changed pixel, and perhaps unchanged ones. Zeroed, it is empty. */
typedef struct {
    int count;
    Rect rects[DAMAGE_RECTS];
} Damage;

/* Merges rectangles that overlap, and when full, those that waste least. */
void damage_add(Damage *damage, Rect rect);
Rect damage_bounds(const Damage *damage);

#endif
