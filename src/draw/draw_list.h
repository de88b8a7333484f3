/* One frame as a flat list of things to draw: all that the engine tells the rasteriser. */
#ifndef ANIM_DRAW_DRAW_LIST_H
#define ANIM_DRAW_DRAW_LIST_H

#include "base/pixmap.h"
#include "base/source.h"
#include "draw/path.h"
#include "draw/picture.h"
#include "text/cell.h"
#include "text/layout.h"

#include <math.h>

typedef struct {
    double offset; /* 0…1, never falling */
    Color color;
} GradientStop;

/* What lies past a gradient's ends. */
typedef enum {
    SPREAD_PAD, /* the end colours */
    SPREAD_REPEAT,
    SPREAD_REFLECT
} GradientSpread;

typedef struct {
    bool radial;
    bool straight_alpha; /* stops blend as in SVG; else premultiplied, as in CSS */
    bool spans_box;      /* as a value, it is placed on the box of the node that it paints */
    GradientSpread spread;
    Vec2 from, to; /* linear; `from` is also a radial gradient's centre */
    double radius;
    double angle; /* of a linear one that spans a box, in degrees */
    /* A radial gradient starts from this circle, whose centre is given from `from`. */
    Vec2 focus;
    double focus_radius;
    size_t count; /* at least 1 */
    const GradientStop *stops;
} Gradient;

typedef struct {
    const Gradient *gradient;
    Matrix transform; /* from the gradient's space to the canvas */
} PlacedGradient;

typedef struct {
    Pixel color; /* when `gradient` is NULL */
    const PlacedGradient *gradient;
} Paint;

typedef enum {
    CAP_BUTT,
    CAP_ROUND,
    CAP_SQUARE
} LineCap;
typedef enum {
    JOIN_MITER,
    JOIN_ROUND,
    JOIN_BEVEL
} LineJoin;
typedef enum {
    MARKER_NONE,
    MARKER_ARROW,
    MARKER_TRIANGLE,
    MARKER_DOT,
    MARKER_BAR
} Marker;

/* Lengths are in the item's own space, so the pen scales with it. */
typedef struct {
    double width; /* above 0 */
    LineCap cap;
    LineJoin join;
    double miter_limit;   /* a mitre past this many widths is bevelled; 0 stands for 4, as in SVG */
    const double *dashes; /* none negative, total above 0; an odd count repeats, as in SVG */
    size_t dash_count;
    double dash_offset;
    /* Fractions of the length, through subpaths in order and wrapping past 1. Nothing is drawn unless trim_to
     * > trim_from; (0, 1) is all of it. Dashes stay where they lie on the whole outline. */
    double trim_from, trim_to;
    Marker marker_start, marker_end; /* of a path, where the trim begins and ends */
} Stroke;

/* As in CSS. */
typedef enum {
    BLEND_NORMAL,
    BLEND_MULTIPLY,
    BLEND_SCREEN,
    BLEND_OVERLAY,
    BLEND_DARKEN,
    BLEND_LIGHTEN,
    BLEND_DIFFERENCE,
    BLEND_ADD
} BlendMode;

/* The shape of a layer's picture, grown by `spread`, moved and blurred. */
typedef struct {
    Pixel color;
    Vec2 sigma, offset;
    double spread;
    bool inner;       /* cast by what is outside the shape, and shown over the picture, inside it */
    bool hard;        /* the shape is solid wherever the picture is not clear */
    bool knocked_out; /* an outer shadow that doesn't show under the shape */
} Shadow;

/* What is done to a layer, in the order mask, blur, shadows, opacity, blend. Lengths are in the space of the
 * layer's `transform`. */
typedef struct {
    Vec2 blur;             /* the Gaussian's sigma along each axis */
    const Shadow *shadows; /* back to front */
    size_t shadow_count;
    BlendMode blend;
    bool without_picture; /* only its shadows show; it has at least one */
} Effect;

typedef enum {
    DRAW_RECT,    /* (0, 0)…size */
    DRAW_ELLIPSE, /* within (0, 0)…size */
    DRAW_PATH,
    DRAW_TEXT,    /* (0, 0) is the layout's top left */
    DRAW_IMAGE,   /* a pixel to a unit, with the piece's top left at (0, 0); the paint is unused */
    DRAW_PICTURE, /* a rectangle that shows an image or a video; the paint is unused */
    DRAW_LAYER,   /* the items after it as one picture, faded and perhaps masked */
} DrawKind;

typedef struct {
    DrawKind kind;
    uint32_t key; /* the same for one node's items in every frame: a hint for matching items up, not unique */
    float opacity;    /* 0…1, on top of the paint's own alpha */
    bool even_odd;    /* the fill rule */
    bool aliased;     /* it paints all of a pixel that it covers by half or more, and none of any other */
    Matrix transform; /* to the canvas: output pixels, or cells */
    Paint paint;
    const Stroke *stroke; /* if set, the outline is stroked instead of filled */
    const Cell *stamp;    /* on a grid, the character that a shape is made of */
    const Span *origin;   /* the node in the source, for errors */
    union {
        struct {
            Vec2 size;
            double corner_radius;
        } box; /* rect, ellipse; never negative */
        const Path *path;
        const TextLayout *text;
        PictureView *picture; /* in the list's arena */
        struct {
            const ImagePiece *piece;
            bool smooth;     /* else each output pixel takes the source pixel under its centre */
            bool hard_edges; /* though smooth, it covers the pixels that it would if crisp, so tiles meet */
            bool is_lasting; /* the piece's pixmap is the scene's, and never changes */
        } image;
        /* `count` items follow as the picture, then `mask_count` as its mask; both counts include nested
         * items. */
        struct {
            uint32_t count, mask_count;
            bool masked;
            bool is_window;    /* its mask is one solid DRAW_RECT, and its items need not be one picture */
            bool by_luminance; /* the mask's brightness counts, as well as its alpha */
            /* Only in a list that keeps the scene's tree, which is for vector output and is never painted.
             * The layer is a node or a node's children, `transform` is their space, and no sibling has its
             * key. */
            bool is_group;
            const Effect *effect; /* NULL for none */
        } layer;
    };
} DrawItem;

/* Immutable once the engine returns it. What it points to is in `arena` or lives as long as the scene, so of
 * two lists alive at once, equal pointers mean equal contents. */
typedef struct {
    Arena arena;
    int64_t frame; /* for errors */
    Paint background;
    const Cell *blank; /* on a grid, what empty cells hold */
    DrawItem *items;   /* back to front, on the heap */
    size_t count, capacity;
    bool has_pictures;    /* some item may be a DRAW_PICTURE */
    bool is_snapped;      /* its nodes move by whole units */
    size_t picture_bytes; /* of the videos' frames that the list before it didn't show */
} DrawList;

/* How many places in the list the item takes: itself and all that it holds. */
static inline size_t draw_item_extent(const DrawItem *item) {
    return item->kind == DRAW_LAYER ? (size_t)1 + item->layer.count + item->layer.mask_count : 1;
}

static inline BlendMode draw_item_blend(const DrawItem *item) {
    return item->kind == DRAW_LAYER && item->layer.effect ? item->layer.effect->blend : BLEND_NORMAL;
}

DrawList *draw_list_create(void);
void draw_list_free(DrawList *list);
/* A zeroed item at the end, valid until the next change; NULL without memory. */
DrawItem *draw_list_add(DrawList *list);
/* Makes the items from `first` on fade as one picture, within which they blend only with each other. It takes
 * a layer, unless there is only one and that has no blend mode. False without memory. */
bool draw_list_fade(DrawList *list, size_t first, float opacity);
/* Makes the items from `first_mask` on the mask of those from `first` up to them. False without memory. */
bool draw_list_mask(DrawList *list, size_t first, size_t first_mask);
/* Puts the items from `first` on in a layer with this effect, which must last as long as the list. To fade it
 * before it blends, set the opacity of that layer, `items[first]`. False without memory. */
bool draw_list_apply(DrawList *list, size_t first, const Effect *effect, const Matrix *transform);

/* Either may be NULL. */
bool stroke_equal(const Stroke *a, const Stroke *b);
bool paint_equal(const Paint *a, const Paint *b);

static inline bool transform_equal(const Matrix *a, const Matrix *b) {
    return a->e == b->e && a->f == b->f && a->a == b->a && a->b == b->b && a->c == b->c && a->d == b->d;
}

static inline bool transform_is_finite(const Matrix *m) {
    return isfinite(m->a) && isfinite(m->b) && isfinite(m->c) && isfinite(m->d) && isfinite(m->e) &&
           isfinite(m->f);
}

#endif
