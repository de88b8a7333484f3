/* Turns one frame's shapes or cells into visits to the document's elements. */
#ifndef ANIM_CODEC_SVG_WRITER_BUILDER_H
#define ANIM_CODEC_SVG_WRITER_BUILDER_H

#include "codec/svg_writer/document.h"
#include "codec/svg_writer/values.h"
#include "draw/glyph_path.h"
#include "frames/shapes.h"
#include "frames/source.h"
#include "raster/painter.h"
#include "raster/stroke.h"

/* Keeps what is worked out from a key of any bytes. */
typedef struct {
    Symbols keys;
    ARENA_LIST(void *) values;
} Memo;

typedef struct Embedded Embedded;

typedef struct {
    Document document;
    Diagnostics *diagnostics;
    bool is_reported; /* the failure that it leaves by */
    int quality;      /* `--quality`, or 0 */
    double tolerance; /* in pixels, along each axis */
    double levels;    /* the same for a colour's channel */
    double shown;     /* about how many things this frame shows, to choose the still by */

    /* Of the list in hand. */
    Rect reach; /* its canvas with a wide margin: bounds are measured within it */
    bool is_snapped;

    Memo glyphs, cells, rows, pixmaps, lasting_pieces, mipmaps;
    Embedded *embedded; /* the pictures, newest first */
    GlyphLoader loader;
    GlyphTracer tracer;
    CellPainter *cell_painters[2]; /* for the input and its overlay */
    Painter *painter;              /* for `pixelate` */
    Buffer painted;                /* its pixels */
    Stroker *stroker;
    Polylines lines, pieces, area;
    Buffer line, word, cell, shape; /* the markup of definitions, each of which may use the next */
    Buffer pixels;                  /* of the piece that is being looked up */
} Builder;

/* Where elements are being added. */
typedef struct {
    Builder *builder;
    Element *element;
    Matrix to_canvas, from_canvas; /* for the element's children */
    Rect view;                     /* what lies outside it has no part in the picture */
    double opacity;                /* with that of all the groups around */
    bool is_alpha_mask;
    bool is_clip; /* it can hold only plain shapes */
} Parent;

/* The place for what `key` gives, which starts as NULL. Valid until the next call for this memo. */
void **memo_find(Builder *builder, Memo *memo, const void *key, size_t size);
const char *define_markup(Builder *builder, const Buffer *markup);

/* elements.c */

/* Points that round to the same sixteenth give the same key. */
uint64_t key_with_point(uint64_t key, Vec2 point);
void build_list(const Parent *parent, const DrawList *list);
/* Visits a child whose space `to_canvas` leads from. `bounds` are on the canvas. False, with nothing visited,
 * if that space is flat. */
bool open_child(const Parent *parent, Identity identity, const Matrix *to_canvas, Rect bounds, Parent *child);
/* Counts the element as `weight` things on show, if the bounds are in view. */
void mark_shown(const Parent *leaf, Rect bounds, double weight);
/* `reach` is how far the element draws from its origin, and `pixel` the size of a pixel, in the space that
 * `matrix` leads to. */
void set_transform(Builder *builder, Element *element, const Matrix *matrix, double reach, double pixel);
void set_opacity(const Parent *parent, double opacity);
/* Sets a length in the element's own space. */
void set_length(const Parent *parent, AttributeName name, double length);
double length_tolerance(const Parent *parent);
Rect bounds_of(const Parent *parent, Box box, const Matrix *to_canvas);

static inline Box box_of_rect(Rect rect) {
    return (Box){{rect.left, rect.top}, {rect.right, rect.bottom}};
}

/* shapes.c */

/* A rectangle, an ellipse or a path. Either of the two may be NULL; with both, they have one outline. */
void build_shape(const Parent *parent, const DrawItem *fill, const DrawItem *stroke, Rect bounds,
                 uint64_t key);
/* Whether one element can draw the two. */
bool shapes_can_join(const DrawItem *fill, const DrawItem *stroke);
/* For an element whose unit is `unit` of the item's. A trim needs the outline's `length`. */
void set_stroke(const Parent *leaf, const DrawItem *item, double unit, double length, Rect bounds);

/* paints.c */

/* `name` is a colour, and its opacity follows it in AttributeName. */
void set_color(const Parent *parent, Element *element, AttributeName name, Color color);
/* Chromium can animate a paint only from colour to colour. Paints that one element can't go between have
 * different forms, which belong in its identity. */
uint64_t paint_form(Builder *builder, const Paint *paint);
/* `name` is the fill or the stroke. A NULL `paint` is none. */
void set_paint(const Parent *leaf, AttributeName name, const Paint *paint, Rect bounds);

/* effects.c */

/* The attributes that never change, for an element with this blend mode; or NULL. */
const char *blend_attributes(BlendMode blend);
/* `effect` may be NULL. `bounds` are those of the result. */
void set_filter(const Parent *group, const Effect *effect, Rect bounds);
/* How far around the view the effect looks, in the canvas's pixels. */
double effect_reach(const Effect *effect, const Matrix *to_canvas);
/* Each gives the group one, and returns where its shapes go. */
Parent open_clip(const Parent *group);
Parent open_mask(const Parent *group, bool by_luminance, Rect bounds);

/* text.c */

void build_text(const Parent *parent, const DrawItem *item, Rect bounds, uint64_t key);
uint64_t text_hash(const TextLayout *layout);
/* The "#id" of a glyph with colours of its own, in font units; NULL if it has no picture. */
const char *define_color_glyph(Builder *builder, const GlyphRun *run, uint32_t id, Pixel color);
const Path *trace_glyph(Builder *builder, const GlyphRun *run, uint32_t id, Vec2 origin, double scale);
/* Appends a `use` without its end, so that attributes may follow. */
void write_use(Buffer *out, const char *reference, Vec2 at);

/* Gathers glyphs into words, which are defined once each, and those into a line. Zero all but `builder`. */
typedef struct {
    Builder *builder;
    const char *first; /* glyph of the word in hand */
    size_t count;
    Vec2 origin;
    Pixel fill;
    bool has_fill;
} LineWriter;

/* `fill` is NULL for the line's own. */
void line_add(LineWriter *line, const char *glyph, Vec2 at, const Pixel *fill);
void line_end_word(LineWriter *line);

/* cells.c */

/* `painter` is one of the builder's, and is made when first needed. */
void build_cells(const Parent *parent, const CellGrid *grid, const ShapePlacement *placement,
                 CellPainter **painter);

/* pictures.c */

/* A tile is known by its place. */
void build_image(const Parent *parent, const DrawItem *item, Rect bounds, bool is_tile);
/* For `pixelate`: adds the item as a small picture, unless it lies on whole pixels as it is. False if so. */
bool build_pixelated(const Parent *parent, const DrawItem *item, Rect bounds);
/* After a frame's items, for a group that may hold tiles. */
void keep_tiles_out_of_view(const Parent *parent);
void build_picture(const Parent *parent, const DrawItem *item, Rect bounds);
/* The "#id" of an `image` with a pixel to a unit. */
const char *embed_pixels(Builder *builder, const ImagePiece *piece, bool smooth);
/* After the last frame: adds the pictures to the definitions. */
void pictures_write(Builder *builder);
void pictures_free(Builder *builder);

#endif
