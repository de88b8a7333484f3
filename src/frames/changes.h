/* How each frame of a source differs from the one before it. Of text, only the cells count. */
#ifndef ANIM_FRAMES_CHANGES_H
#define ANIM_FRAMES_CHANGES_H

#include "frames/pump.h"

/* The pixels or the cells of a frame, as rows of bytes. */
typedef struct {
    int width, height;            /* in pixels or cells */
    size_t unit;                  /* the bytes in one of those */
    Pixel foreground, background; /* as in CellGrid; 0 for pixels */
    uint8_t *bytes;
} Plane;

/* For the frames of `source`, zeroed and on the heap. False without memory. */
bool plane_create(Plane *plane, const FrameSource *source);
void plane_free(Plane *plane);
/* The plane that `picture` holds, borrowed. `damage` is where it may differ from the picture before. */
Plane plane_of_picture(const Picture *picture, const FrameSource *source, Damage *damage);
void plane_copy(Plane *to, const Plane *from, const Damage *damage);
/* Leaves out the unchanged rows at the top and the bottom of each rectangle. */
Damage damage_trimmed(const Damage *damage, const Plane *before, const Plane *after);

static inline unsigned plane_wants(const FrameSource *source) {
    return source->columns > 0 ? WANT_CELLS : WANT_PIXELS;
}

static inline Damage plane_whole(const Plane *plane) {
    return (Damage){1, {{0, 0, plane->width, plane->height}}};
}

static inline size_t plane_size(const Plane *plane) {
    return (size_t)plane->width * (size_t)plane->height * plane->unit;
}

static inline uint8_t *plane_at(const Plane *plane, int x, int y) {
    return plane->bytes + ((size_t)y * (size_t)plane->width + (size_t)x) * plane->unit;
}

/* The bytes in one row of `area`. */
static inline size_t plane_span(const Plane *plane, Rect area) {
    return (size_t)(area.right - area.left) * plane->unit;
}

/* For each frame, whether it looks other than the one before; true for the first. The caller frees the list.
 * Reports and returns NULL on failure. */
bool *frames_find_changes(FrameSource *source, const PumpSettings *pump);

#endif
