/* What an `image` or a `video` draws: a part of a picture, stretched over a rectangle. */
#ifndef ANIM_DRAW_PICTURE_H
#define ANIM_DRAW_PICTURE_H

#include "draw/mipmap.h"
#include "draw/path.h"

#define PICTURE_MOST_TAPS 16 /* pixels of a level that one canvas pixel mixes, along one axis */

typedef struct Video Video;

typedef struct {
    Vec2 size; /* of the rectangle, from (0, 0) of the item's space; above 0 */
    double corner_radius;
    const Path *outline; /* takes the rectangle's place if its corners differ; else NULL */
    bool smooth;         /* else each canvas pixel takes the picture's pixel under its centre */
    Mipmap *mipmap;
    Box part; /* of the picture, in its pixels; it fills the rectangle */
    Box crop; /* holds `part`; pixels outside it are not mixed in */
    /* It was painted larger than it is shown so as to be averaged, which a smaller level would blur. */
    bool is_oversampled;

    /* A video's kind sets these two, and the engine then finds `mipmap`, of which the list owns a share. */
    const Video *video;
    double time; /* seconds into it */
} PictureView;

/* From the picture's pixels to the canvas, for an item with this transform. */
Matrix picture_to_canvas(const PictureView *view, const Matrix *transform);

/* How the canvas samples a picture. */
typedef struct {
    int level;
    Matrix from_canvas; /* to the pixels of that level */
    Vec2 footprint;     /* how many of them one canvas pixel spans, along each axis */
} PictureSampling;

/* False if the picture is flattened, or too large or small for numbers. */
bool picture_sampling(const PictureView *view, const Matrix *transform, PictureSampling *sampling);

#endif
