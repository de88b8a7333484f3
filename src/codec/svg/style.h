/* The properties of an element, after the cascade and inheritance. */
#ifndef ANIM_CODEC_SVG_STYLE_H
#define ANIM_CODEC_SVG_STYLE_H

#include "codec/svg/css.h"
#include "codec/svg/values.h"

typedef struct {
    enum {
        SVG_PAINT_NONE,
        SVG_PAINT_COLOR,
        SVG_PAINT_CONTEXT_FILL,
        SVG_PAINT_CONTEXT_STROKE
    } kind; /* with a `url`, what stands in if that leads nowhere */
    SvgColor color;
    Str url;
} SvgPaint;

typedef struct SvgVariable SvgVariable;

enum {
    SVG_FILL,
    SVG_STROKE,
    SVG_MARKERS
};
enum {
    SVG_ANCHOR_START,
    SVG_ANCHOR_MIDDLE,
    SVG_ANCHOR_END
};
enum {
    SVG_ALPHABETIC,
    SVG_MIDDLE,
    SVG_CENTRAL,
    SVG_HANGING,
    SVG_TEXT_TOP,
    SVG_TEXT_BOTTOM
};
enum {
    SVG_AS_WRITTEN,
    SVG_UPPERCASE,
    SVG_LOWERCASE
};
enum {
    SVG_UNDERLINE = 1,
    SVG_OVERLINE = 2,
    SVG_LINE_THROUGH = 4
};

/* A text is empty where the property is `none`. */
typedef struct {
    SvgPaint fill, stroke;
    SvgColor color; /* `is_current` while it is left to the drawing */
    double fill_opacity, stroke_opacity, miter_limit;
    SvgLength stroke_width, dash_offset;
    Str dashes, markers[3]; /* the markers' URLs: start, middle and end */
    uint8_t paint_order[3];
    uint8_t fill_even_odd, clip_even_odd, cap, join, is_invisible, is_pixelated, filters_in_srgb;
    Str font_family, font_features;
    double font_size, font_weight;
    SvgLength letter_spacing, word_spacing;
    uint8_t is_italic, anchor, baseline, keeps_spaces, letter_case, is_right_to_left, decoration;
    const SvgVariable *variables;
} SvgInherited;

struct SvgStyle {
    SvgInherited inherited;
    double opacity, stop_opacity, flood_opacity;
    SvgColor stop_color, flood_color, background;
    Str clip_path, mask, filter, transform_origin;
    Matrix transform;
    SvgLength baseline_shift;
    uint8_t is_undisplayed, overflows, blend, is_isolated, masks_by_alpha, keeps_stroke_width,
        turns_in_own_box;
};

/* Before any name is interned, since a property is known by its symbol's number. */
void svg_intern_properties(SvgLoader *loader);

/* `parent` is NULL for the root. */
void svg_compute_style(SvgLoader *loader, SvgSheet *sheet, SvgElement *element, const SvgStyle *parent,
                       SvgStyle *style);
/* As it inherits from its own ancestors, wherever it is used. */
const SvgStyle *svg_own_style(SvgLoader *loader, SvgSheet *sheet, SvgElement *element);

static inline SvgColor svg_resolve_color(const SvgStyle *style, SvgColor color) {
    return color.is_current ? style->inherited.color : color;
}

#endif
