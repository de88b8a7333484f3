/* The values of attributes and CSS properties. A function that takes `Str *text` reads from its start, after
 * any spaces, and steps past what it read; if it returns false, it has read nothing that matters. */
#ifndef ANIM_CODEC_SVG_VALUES_H
#define ANIM_CODEC_SVG_VALUES_H

#include "codec/svg/node.h"

static inline bool svg_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline Str svg_skip(Str text, size_t count) {
    return count ? (Str){text.data + count, text.length - count} : text;
}

Str svg_trim(Str text);
bool svg_at_end(Str text);
/* In any case. */
bool svg_accept(Str *text, const char *start);
/* As far as the first of the `stops`, spaces included. */
Str svg_take_until(Str *text, const char *stops);
/* The same, but passing over what is in quotes or brackets. */
Str svg_take_balanced(Str *text, const char *stops);
/* The next trimmed item of a list parted by any of the `separators`, which is stepped over. */
Str svg_take_item(Str *text, const char *separators);
/* A name, such as `rotate`, and what is in the brackets after it. */
bool svg_read_function(Str *text, Str *name, Str *arguments);
/* Without its quotes, if it has any. */
Str svg_unquoted(Str text);
/* The place of `word` among `words`, which are parted by spaces; or -1. */
int svg_word_index(Str word, const char *words);

/* These also step over a comma after the value. Numbers are finite. */
bool svg_read_number(Str *text, double *number);
/* A number, or a percentage as a fraction. */
bool svg_read_fraction(Str *text, double *number);
bool svg_read_degrees(Str *text, double *degrees);

typedef enum {
    SVG_PIXELS,
    SVG_FRACTION, /* a percentage, of something that depends on its use */
    SVG_EMS
} SvgUnit;

typedef struct {
    double number;
    SvgUnit unit;
} SvgLength;

bool svg_read_length(Str *text, SvgLength *length);
double svg_length_pixels(SvgLength length, double whole, double em);

bool svg_read_url(Str *text, Str *url);
bool svg_read_color(Str *text, SvgColor *color);

/* These read the whole text. */
bool svg_parse_transform(Str text, Matrix *transform);
bool svg_parse_view_box(Str text, Box *box);
/* From `content` to `viewport`, as a `preserveAspectRatio` says. */
Matrix svg_fit(Box content, Box viewport, Str aspect);

/* Between sRGB and linear light, 0…1. */
double svg_to_linear(double value);
double svg_from_linear(double value);

#endif
