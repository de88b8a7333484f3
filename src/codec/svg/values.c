#include "codec/svg/values.h"

#include "base/number.h"
#include "codec/svg/compose.h"

/* Words */

static void skip_spaces(Str *text) {
    while (text->length > 0 && svg_is_space(text->data[0])) {
        *text = svg_skip(*text, 1);
    }
}

Str svg_trim(Str text) {
    skip_spaces(&text);
    while (text.length > 0 && svg_is_space(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

bool svg_at_end(Str text) {
    skip_spaces(&text);
    return text.length == 0;
}

bool svg_accept(Str *text, const char *start) {
    size_t length = strlen(start);
    skip_spaces(text);
    if (text->length < length || !str_is_any_case((Str){text->data, length}, start)) {
        return false;
    }
    *text = svg_skip(*text, length);
    return true;
}

static Str take(Str *text, size_t length) {
    Str taken = {text->data, length};
    *text = svg_skip(*text, length);
    return taken;
}

Str svg_take_until(Str *text, const char *stops) {
    size_t length = 0;
    while (length < text->length && !strchr(stops, text->data[length])) {
        length++;
    }
    return take(text, length);
}

Str svg_take_balanced(Str *text, const char *stops) {
    size_t length = 0, depth = 0;
    for (char quote = 0; length < text->length; length++) {
        char c = text->data[length];
        if (c == '\\') {
            length += length + 1 < text->length;
        } else if (quote) {
            quote = (char)(c == quote ? 0 : quote);
        } else if (depth == 0 && strchr(stops, c)) {
            break;
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (c == '(' || c == '[' || c == '{') {
            depth++;
        } else if (c == ')' || c == ']' || c == '}') {
            depth -= depth > 0;
        }
    }
    return take(text, length);
}

Str svg_take_item(Str *text, const char *separators) {
    skip_spaces(text);
    Str item = svg_take_balanced(text, separators);
    take(text, text->length > 0);
    return svg_trim(item);
}

static Str take_name(Str *text) {
    size_t length = 0;
    for (; length < text->length; length++) {
        char c = char_lower(text->data[length]);
        if (!(c >= 'a' && c <= 'z') && !(length > 0 && (c == '-' || (c >= '0' && c <= '9')))) {
            break;
        }
    }
    return take(text, length);
}

bool svg_read_function(Str *text, Str *name, Str *arguments) {
    Str rest = *text;
    skip_spaces(&rest);
    *name = take_name(&rest);
    if (name->length == 0 || !svg_accept(&rest, "(")) {
        return false;
    }
    *arguments = svg_take_item(&rest, ")");
    *text = rest;
    return true;
}

Str svg_unquoted(Str text) {
    bool is_quoted =
        text.length >= 2 && strchr("\"'", text.data[0]) && text.data[text.length - 1] == text.data[0];
    return is_quoted ? (Str){text.data + 1, text.length - 2} : text;
}

int svg_word_index(Str word, const char *words) {
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (length == word.length && str_equal_any_case(word, (Str){words, length})) {
            return index;
        }
        words += length + (words[length] == ' ');
    }
    return -1;
}

bool svg_read_url(Str *text, Str *url) {
    Str rest = *text, name, argument;
    if (!svg_read_function(&rest, &name, &argument) || !str_is_any_case(name, "url")) {
        return false;
    }
    *url = svg_unquoted(argument);
    *text = rest;
    return true;
}

/* Numbers */

typedef struct {
    const char *name;
    double factor;
    SvgUnit unit;
} Unit;

/* A number with one of the `units`, of which the first is the one without a name. */
static bool read_measure(Str *text, const Unit *units, size_t count, SvgLength *measure) {
    Str rest = *text;
    double number = 0;
    skip_spaces(&rest);
    size_t length = rest.length ? number_scan(rest, &number) : 0;
    rest = svg_skip(rest, length);
    size_t suffix = rest.length > 0 && rest.data[0] == '%';
    while (suffix < rest.length && char_lower(rest.data[suffix]) >= 'a' &&
           char_lower(rest.data[suffix]) <= 'z') {
        suffix++;
    }
    Str name = take(&rest, suffix);
    for (size_t i = 0; length > 0 && i < count; i++) {
        if (str_is_any_case(name, units[i].name) && isfinite(number * units[i].factor)) {
            *measure =
                (SvgLength){units[i].name[0] == '%' ? number / 100 : number * units[i].factor, units[i].unit};
            svg_accept(&rest, ",");
            *text = rest;
            return true;
        }
    }
    return false;
}

static bool read_scalar(Str *text, const Unit *units, size_t count, double *number) {
    SvgLength measure;
    bool is_read = read_measure(text, units, count, &measure);
    if (is_read) {
        *number = measure.number;
    }
    return is_read;
}

static const Unit fractions[] = {{"", 1, SVG_PIXELS}, {"%", 1, SVG_FRACTION}};

bool svg_read_number(Str *text, double *number) {
    return read_scalar(text, fractions, 1, number);
}

bool svg_read_fraction(Str *text, double *number) {
    return read_scalar(text, fractions, COUNT_OF(fractions), number);
}

bool svg_read_degrees(Str *text, double *degrees) {
    static const Unit units[] = {{"", 1, SVG_PIXELS},
                                 {"deg", 1, SVG_PIXELS},
                                 {"rad", 180 / NUMBER_PI, SVG_PIXELS},
                                 {"grad", 0.9, SVG_PIXELS},
                                 {"turn", 360, SVG_PIXELS}};
    return read_scalar(text, units, COUNT_OF(units), degrees);
}

bool svg_read_length(Str *text, SvgLength *length) {
    static const Unit units[] = {{"", 1, SVG_PIXELS},           {"px", 1, SVG_PIXELS},
                                 {"%", 1, SVG_FRACTION},        {"pt", 96.0 / 72, SVG_PIXELS},
                                 {"pc", 16, SVG_PIXELS},        {"in", 96, SVG_PIXELS},
                                 {"mm", 96 / 25.4, SVG_PIXELS}, {"cm", 96 / 2.54, SVG_PIXELS},
                                 {"q", 96 / 101.6, SVG_PIXELS}, {"em", 1, SVG_EMS},
                                 {"ex", 0.5, SVG_EMS},          {"ch", 0.5, SVG_EMS},
                                 {"rem", 16, SVG_PIXELS}};
    return read_measure(text, units, COUNT_OF(units), length);
}

double svg_length_pixels(SvgLength length, double whole, double em) {
    double pixels = length.number * (length.unit == SVG_FRACTION ? whole : length.unit == SVG_EMS ? em : 1);
    return isfinite(pixels) ? pixels : 0;
}

/* Transforms */

static bool read_pixels(Str *text, double *pixels) {
    SvgLength length;
    bool is_read = svg_read_length(text, &length) && length.unit == SVG_PIXELS;
    if (is_read) {
        *pixels = length.number;
    }
    return is_read;
}

static Matrix rotation(double degrees, Vec2 center) {
    Matrix turn = matrix_place(center, degrees, (Vec2){1, 1});
    return matrix_translated(&turn, (Vec2){-center.x, -center.y});
}

static double slope(double degrees) {
    return tan(degrees * NUMBER_PI / 180);
}

/* One function, as SVG or CSS writes it. */
static bool parse_step(Str name, Str arguments, Matrix *step) {
    enum {
        MATRIX,
        TRANSLATE,
        TRANSLATE_X,
        TRANSLATE_Y,
        SCALE,
        SCALE_X,
        SCALE_Y,
        ROTATE,
        SKEW,
        SKEW_X,
        SKEW_Y
    };
    int kind = svg_word_index(name, "matrix translate translateX translateY scale scaleX scaleY rotate skew "
                                    "skewX skewY");
    double v[6] = {0};
    int count = 0;
    while (count < 6 &&
           (kind >= SKEW || (kind == ROTATE && count == 0) ? svg_read_degrees(&arguments, &v[count])
            : kind >= SCALE && kind <= SCALE_Y             ? svg_read_fraction(&arguments, &v[count])
                                                           : read_pixels(&arguments, &v[count]))) {
        count++;
    }
    if (count == 0 || !svg_at_end(arguments)) {
        return false;
    }
    switch (kind) {
    case MATRIX:
        *step = (Matrix){v[0], v[1], v[2], v[3], v[4], v[5]};
        return count == 6;
    case TRANSLATE:
    case TRANSLATE_X:
    case TRANSLATE_Y:
        *step = svg_translation(kind == TRANSLATE_Y ? (Vec2){0, v[0]} : (Vec2){v[0], v[1]});
        return count <= (kind == TRANSLATE ? 2 : 1);
    case SCALE:
    case SCALE_X:
    case SCALE_Y:
        *step = (Matrix){kind == SCALE_Y ? 1 : v[0], 0, 0, kind == SCALE_X ? 1 : v[count - 1], 0, 0};
        return count <= (kind == SCALE ? 2 : 1);
    case ROTATE:
        *step = rotation(v[0], (Vec2){v[1], v[2]});
        return count == 1 || count == 3;
    case SKEW:
    case SKEW_X:
    case SKEW_Y:
        *step = (Matrix){1, slope(v[kind == SKEW_Y ? 0 : 1]), kind == SKEW_Y ? 0 : slope(v[0]), 1, 0, 0};
        return count <= (kind == SKEW ? 2 : 1);
    default:
        return false;
    }
}

bool svg_parse_transform(Str text, Matrix *transform) {
    Matrix whole = MATRIX_IDENTITY, step;
    Str name, arguments;
    while (svg_read_function(&text, &name, &arguments)) {
        if (!parse_step(name, arguments, &step)) {
            return false;
        }
        whole = matrix_multiply(&whole, &step);
        svg_accept(&text, ",");
    }
    svg_accept(&text, "none");
    *transform = svg_at_end(text) ? whole : *transform;
    return svg_at_end(text);
}

bool svg_parse_view_box(Str text, Box *box) {
    Vec2 corner, size;
    if (!svg_read_number(&text, &corner.x) || !svg_read_number(&text, &corner.y) ||
        !svg_read_number(&text, &size.x) || !svg_read_number(&text, &size.y) || size.x < 0 || size.y < 0) {
        return false;
    }
    *box = svg_box_at(corner, size);
    return svg_at_end(text);
}

static double read_alignment(Str *text, const char *axis) {
    if (!svg_accept(text, axis)) {
        return 0.5;
    }
    return svg_accept(text, "Min") ? 0 : svg_accept(text, "Max") ? 1 : (svg_accept(text, "Mid"), 0.5);
}

Matrix svg_fit(Box content, Box viewport, Str aspect) {
    Vec2 from = svg_box_size(content), to = svg_box_size(viewport), scale = {to.x / from.x, to.y / from.y};
    svg_accept(&aspect, "defer");
    bool stretches = svg_accept(&aspect, "none");
    double across = read_alignment(&aspect, "x"), down = read_alignment(&aspect, "Y");
    if (!stretches) {
        scale.x = scale.y = svg_accept(&aspect, "slice") ? fmax(scale.x, scale.y) : fmin(scale.x, scale.y);
    }
    return (Matrix){scale.x,
                    0,
                    0,
                    scale.y,
                    viewport.min.x + (to.x - from.x * scale.x) * across - content.min.x * scale.x,
                    viewport.min.y + (to.y - from.y * scale.y) * down - content.min.y * scale.y};
}
