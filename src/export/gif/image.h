/* One image of a GIF, on its way to the file. */
#ifndef ANIM_EXPORT_GIF_IMAGE_H
#define ANIM_EXPORT_GIF_IMAGE_H

#include "base/geometry.h"
#include "export/gif/palette.h"

typedef struct {
    Rect rect;     /* empty when there is nothing to draw */
    Rect erased;   /* around the pixels that turn clear, which no image can do by being drawn */
    Palette table; /* empty when the global one serves */
} GifImage;

static inline size_t image_rect_area(Rect rect) {
    return rect_is_empty(rect) ? 0 : (size_t)(rect.right - rect.left) * (size_t)(rect.bottom - rect.top);
}

#endif
