/* What an SVG file becomes: a tree of shapes and layers, with every style and reference resolved. */
#ifndef ANIM_CODEC_SVG_NODE_H
#define ANIM_CODEC_SVG_NODE_H

#include "base/symbol.h"
#include "codec/svg/svg.h"

typedef struct SvgNode SvgNode;

typedef struct {
    Pixel pixel;
    bool is_current; /* `currentColor`, so `pixel` means nothing yet */
} SvgColor;

typedef struct {
    Gradient gradient;
    /* NULL, or whether each stop takes the drawing's colour, with its own alpha on top. */
    const bool *is_current;
    Matrix transform; /* to the shape's space */
} SvgGradient;

typedef struct {
    const Path *path;
    DrawKind kind; /* a rectangle or an ellipse fills the path's bounds, and is quicker to draw */
    double corner_radius;
} SvgGeometry;

/* One fill or one stroke. */
typedef struct {
    SvgGeometry geometry;
    const Stroke *stroke;
    const SvgGradient *gradient;
    const SvgNode *tiles; /* a pattern, which shows through the shape */
    SvgColor color;
    bool even_odd;
    bool keeps_width; /* the stroke does not grow with the picture */
} SvgShape;

typedef struct {
    Effect effect;
    uint32_t current_shadows; /* a bit for each that takes the drawing's colour, with its own alpha on top */
} SvgEffect;

typedef struct {
    const SvgNode *children; /* back to front. A node without siblings may have several parents. */
    const SvgNode *mask;
    const SvgEffect *effect;
    bool by_luminance;
} SvgGroup;

typedef enum {
    SVG_GROUP,
    SVG_SHAPE,
    SVG_PICTURE
} SvgNodeKind;

struct SvgNode {
    const SvgNode *next;
    Matrix transform; /* to its parent's space */
    Box ink;          /* around all that it may paint, in its parent's space */
    const Symbol *id;
    uint32_t work;   /* the nodes that drawing it visits */
    uint32_t points; /* the points, dash lengths and gradient stops of their shapes */
    uint16_t depth;  /* of the nodes within it */
    uint8_t kind;
    bool is_copy : 1;    /* `id` came through a `use` */
    bool is_sealed : 1;  /* a drawing's fill, trim and ids do not reach it */
    bool is_foreign : 1; /* nor does its colour: it is another file */
    bool blends : 1;     /* it mixes with what lies under it */
    bool has_ids : 1;    /* itself or within */
    float opacity;
    union {
        SvgGroup group;
        SvgShape shape;
        const PictureView *picture;
    };
};

struct Svg {
    Arena arena;
    Vec2 size;
    const SvgNode *root; /* NULL if it draws nothing */
    Symbols ids;
    ARENA_LIST(const Symbol *) id_list; /* these two go by a symbol's number */
    ARENA_LIST(bool) has_original;      /* it is drawn other than through a `use`, so copies are not meant */
    ARENA_LIST(Mipmap *) mipmaps;
    size_t load_work;
};

#endif
