/* From elements to nodes: what the files that read each kind of element share. */
#ifndef ANIM_CODEC_SVG_BUILD_H
#define ANIM_CODEC_SVG_BUILD_H

#include "codec/svg/compose.h"
#include "codec/svg/style.h"

/* A whole file or a bitmap, at its own size. */
typedef struct {
    Vec2 size;
    SvgNode *node;
    Mipmap *mipmap;
} SvgPicture;

/* One file, which may be a picture within another. */
typedef struct {
    SvgTree tree;
    SvgSheet sheet;
    Symbols links;
    ARENA_LIST(const SvgPicture *) linked; /* by a link's number */
} SvgDocument;

/* Where an element is being built. One element may be built in many places. */
typedef struct {
    SvgLoader *loader;
    SvgDocument *document;
    SvgElement *element;
    const SvgStyle *style;
    const SvgStyle *context; /* of the `use`, or the marker's shape, for `context-fill`; or NULL */
    Vec2 viewport;           /* what percentages are of */
    Vec2 use_size;           /* what a `use` sets of a symbol's size; else NAN */
    Matrix to_root;          /* but for where the origin lies */
    bool is_copy;            /* within a `use` */
    bool is_apart;           /* within a mask, a marker or the like, whose ids name nothing to draw */
    bool is_clip;            /* only outlines count */
} SvgScope;

typedef struct {
    SvgNode *node;
    Box box; /* around its geometry, painted or not and without strokes; or BOX_NONE */
} SvgBuilt;

#define SVG_NOTHING ((SvgBuilt){NULL, BOX_NONE})

typedef enum {
    SVG_ACROSS,
    SVG_DOWN,
    SVG_DIAGONAL
} SvgAxis;

/* scope.c */

double svg_pixels(const SvgScope *scope, SvgLength length, SvgAxis axis);
/* Attributes of the scope's element. One that can't be read gives a warning, and counts as absent. */
Str svg_text_of(const SvgScope *scope, const char *name);
bool svg_length_of(const SvgScope *scope, const char *name, SvgLength *length);
double svg_pixels_of(const SvgScope *scope, const char *name, SvgAxis axis, double otherwise);
Vec2 svg_point_of(const SvgScope *scope, const char *x, const char *y);
bool svg_view_box_of(const SvgScope *scope, Box *box);
/* Whether an attribute such as `maskUnits` measures by the box of the element that it is applied to. */
bool svg_uses_box(const SvgScope *scope, const char *name, bool otherwise);
/* The `x`, `y`, `width` and `height` of a mask or a filter, for an element with this box. */
Box svg_region_of(const SvgScope *scope, const char *units, Box box);
void svg_warn_of_value(const SvgScope *scope, const char *name, Str value);
void svg_warn_of_element(const SvgScope *scope, const SvgElement *element);

/* The element that a URL leads to, if its name is among `names`, or that is NULL. Else NULL, with a warning.
 */
SvgElement *svg_follow(const SvgScope *scope, Str url, const char *names);
/* The scope of a mask, a gradient or the like, which inherits from its own ancestors. */
SvgScope svg_scope_apart(const SvgScope *scope, SvgElement *element);
/* NULL if it has none, or the scope's ids name nothing. */
const Symbol *svg_note_id(const SvgScope *scope, const SvgElement *element);
/* Marks an element as being built, until svg_leave. False, with a warning, if it already is. */
bool svg_enter(const SvgScope *scope, SvgElement *element);
void svg_leave(const SvgScope *scope, SvgElement *element);

/* elements.c. A `path` of NULL stands for a file within another. */
SvgPicture svg_build_file(SvgLoader *loader, const char *name, const char *path, Str bytes);
SvgBuilt svg_build_children(const SvgScope *scope);

/* shapes.c, text.c and images.c: each builds the scope's element, in its own space. */
SvgBuilt svg_build_rect(const SvgScope *scope);
SvgBuilt svg_build_circle(const SvgScope *scope);
SvgBuilt svg_build_ellipse(const SvgScope *scope);
SvgBuilt svg_build_line(const SvgScope *scope);
SvgBuilt svg_build_polyline(const SvgScope *scope);
SvgBuilt svg_build_path(const SvgScope *scope);
SvgBuilt svg_build_text(const SvgScope *scope);
SvgBuilt svg_build_label(const SvgScope *scope);
SvgBuilt svg_build_image(const SvgScope *scope);
/* The `d` of the scope's element, or NULL. */
const Path *svg_path_of(const SvgScope *scope);
/* The bytes of a `data:` URL, in the scratch arena. False if it is another kind of URL. */
bool svg_decode_data(SvgLoader *loader, Str url, Str *bytes);
/* With each `%20` and the like as its byte. */
Str svg_unescape_url(SvgLoader *loader, Str url);
/* Transparent, and owned by the SVG. */
Mipmap *svg_new_mipmap(SvgLoader *loader, int width, int height);

/* paints.c: the fill, the stroke and `markers`, in the style's order. Gradients are placed on `box`. */
SvgNode *svg_painted(const SvgScope *scope, SvgGeometry geometry, Box box, SvgNode *markers);

/* masks.c and filters.c: each applies the style's property to an element with this box. */
SvgNode *svg_apply_clip(const SvgScope *scope, SvgNode *node, Box box);
SvgNode *svg_apply_mask(const SvgScope *scope, SvgNode *node, Box box);
SvgNode *svg_apply_filter(const SvgScope *scope, SvgNode *node, Box box);

#endif
