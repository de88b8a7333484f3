#include "codec/svg/style.h"

#include "base/number.h"

#include <stddef.h>

#define MOST_VARIABLE_DEPTH 16

struct SvgVariable {
    const Symbol *name;
    Str value;
    const SvgVariable *next;
};

typedef struct Property Property;

typedef struct {
    const Property *property;
    const SvgStyle *parent;
    SvgStyle *style;
    void *field;
} Setting;

struct Property {
    const char *name;
    size_t offset, size;
    /* Leaves the style as it was, and returns false, if the value is not one that we can draw. */
    bool (*parse)(const Setting *setting, Str value);
    /* Groups of words, parted by `|`; the field is set to the number of the group. */
    const char *words;
    bool is_css_only; /* an attribute of this name means something else, or nothing */
};

static const SvgStyle initial = {
    .inherited = {.fill = {SVG_PAINT_COLOR, {PIXEL_BLACK, false}, {0}},
                  .color = {PIXEL_BLACK, true},
                  .fill_opacity = 1,
                  .stroke_opacity = 1,
                  .miter_limit = 4,
                  .stroke_width = {1, SVG_PIXELS},
                  .paint_order = {SVG_FILL, SVG_STROKE, SVG_MARKERS},
                  .font_size = 16,
                  .font_weight = 400},
    .opacity = 1,
    .stop_opacity = 1,
    .flood_opacity = 1,
    .stop_color = {PIXEL_BLACK, false},
    .flood_color = {PIXEL_BLACK, false},
    .transform = {1, 0, 0, 1, 0, 0},
};

/* Values */

/* Stores the value if nothing follows it. */
static bool store(const Setting *setting, Str rest, const void *value) {
    if (svg_at_end(rest)) {
        memcpy(setting->field, value, setting->property->size);
    }
    return svg_at_end(rest);
}

static bool parse_word(const Setting *setting, Str value) {
    uint8_t group = 0;
    for (const char *word = setting->property->words; *word;) {
        size_t length = strcspn(word, " |");
        if (str_equal_any_case(value, (Str){word, length})) {
            return store(setting, (Str){0}, &group);
        }
        group += word[length] == '|';
        word += length + (word[length] != '\0');
    }
    return false;
}

/* A property that we don't draw, whose words are those that change nothing. */
static bool parse_neutral(const Setting *setting, Str value) {
    return svg_word_index(value, setting->property->words) >= 0;
}

static bool parse_text(const Setting *setting, Str value) {
    return store(setting, (Str){0}, str_is_any_case(value, "none") ? &(Str){0} : &value);
}

static bool parse_url(const Setting *setting, Str value) {
    Str url = {0};
    return (svg_accept(&value, "none") || svg_read_url(&value, &url)) && store(setting, value, &url);
}

static bool parse_markers(const Setting *setting, Str value) {
    Str url = {0};
    return (svg_accept(&value, "none") || svg_read_url(&value, &url)) &&
           store(setting, value, (const Str[]){url, url, url});
}

static bool parse_color(const Setting *setting, Str value) {
    SvgColor color = {0};
    return svg_read_color(&value, &color) && store(setting, value, &color);
}

static bool parse_current_color(const Setting *setting, Str value) {
    SvgColor color;
    return svg_read_color(&value, &color) &&
           store(setting, value, color.is_current ? &setting->parent->inherited.color : &color);
}

/* It shows only behind the root, so other values are of no concern. */
static bool parse_background(const Setting *setting, Str value) {
    return parse_color(setting, value) || setting->parent != &initial || str_is_any_case(value, "none");
}

static bool parse_paint(const Setting *setting, Str value) {
    SvgPaint paint = {0};
    bool has_url = svg_read_url(&value, &paint.url);
    if (svg_accept(&value, "context-fill")) {
        paint.kind = SVG_PAINT_CONTEXT_FILL;
    } else if (svg_accept(&value, "context-stroke")) {
        paint.kind = SVG_PAINT_CONTEXT_STROKE;
    } else if (svg_read_color(&value, &paint.color)) {
        paint.kind = SVG_PAINT_COLOR;
    } else if (!svg_accept(&value, "none") && !has_url) {
        return false;
    }
    return store(setting, value, &paint);
}

static bool parse_opacity(const Setting *setting, Str value) {
    double number;
    return svg_read_fraction(&value, &number) && store(setting, value, &(double){number_clamp(number, 0, 1)});
}

/* Editors write limits below 1, which browsers pass over. */
static bool parse_miter_limit(const Setting *setting, Str value) {
    double number;
    return svg_read_number(&value, &number) && (number < 1 || store(setting, value, &number));
}

static bool parse_length(const Setting *setting, Str value) {
    SvgLength length = {0};
    return (svg_accept(&value, "normal") || svg_read_length(&value, &length)) &&
           store(setting, value, &length);
}

static bool parse_dashes(const Setting *setting, Str value) {
    SvgLength length = {0};
    Str rest = value;
    while (length.number >= 0 && svg_read_length(&rest, &length)) {
    }
    return (str_is_any_case(value, "none") || (svg_at_end(rest) && length.number >= 0)) &&
           parse_text(setting, value);
}

static bool parse_transform(const Setting *setting, Str value) {
    return svg_parse_transform(value, setting->field);
}

static bool parse_paint_order(const Setting *setting, Str value) {
    uint8_t order[3], count = 0;
    unsigned seen = 0;
    svg_accept(&value, "normal");
    for (int next = 0; count < 3;) {
        int part =
            svg_at_end(value) ? next++ : svg_word_index(svg_take_item(&value, " "), "fill stroke markers");
        if (part < 0) {
            return false;
        }
        if (!(seen >> part & 1)) {
            seen |= 1U << part;
            order[count++] = (uint8_t)part;
        }
    }
    return store(setting, value, order);
}

static bool parse_display(const Setting *setting, Str value) {
    return store(setting, (Str){0}, &(uint8_t){str_is_any_case(value, "none")});
}

static bool read_font_size(Str *text, double parent, double *size) {
    static const double named[] = {9, 10, 13, 16, 18, 24, 32};
    Str rest = *text;
    int index = svg_word_index(svg_take_until(&rest, " /"),
                               "xx-small x-small small medium large x-large xx-large smaller larger");
    SvgLength length;
    if (index >= 0) {
        *size = index < (int)COUNT_OF(named) ? named[index]
                : index == COUNT_OF(named)   ? parent / 1.2
                                             : parent * 1.2;
        *text = rest;
        return true;
    }
    if (!svg_read_length(text, &length) || length.number < 0) {
        return false;
    }
    *size = svg_length_pixels(length, parent, parent);
    return true;
}

static bool parse_font_size(const Setting *setting, Str value) {
    double size;
    return read_font_size(&value, setting->parent->inherited.font_size, &size) &&
           store(setting, value, &size);
}

static bool weight_of(Str word, double parent, double *weight) {
    double named[] = {400, 400, 700,
                      parent < 350   ? 400
                      : parent < 550 ? 700
                                     : 900,
                      parent < 550   ? 100
                      : parent < 750 ? 400
                                     : 700};
    int index = svg_word_index(word, "normal regular bold bolder lighter");
    double number = index < 0 ? 0 : named[index];
    if (index < 0 &&
        !(svg_read_number(&word, &number) && svg_at_end(word) && number >= 1 && number <= 1000)) {
        return false;
    }
    *weight = number;
    return true;
}

static bool parse_font_weight(const Setting *setting, Str value) {
    return weight_of(value, setting->parent->inherited.font_weight, setting->field);
}

/* [style] [weight] size [/ line height] families */
static bool parse_font(const Setting *setting, Str value) {
    const SvgInherited *parent = &setting->parent->inherited;
    double weight = 400, size;
    bool is_italic = false;
    for (Str rest = value;; value = svg_trim(rest)) {
        Str word = svg_take_item(&rest, " ");
        if (svg_word_index(word, "italic oblique") >= 0) {
            is_italic = true;
        } else if (svg_word_index(word, "normal small-caps condensed expanded") < 0 &&
                   !weight_of(word, parent->font_weight, &weight)) {
            break;
        }
    }
    if (!read_font_size(&value, parent->font_size, &size)) {
        return false;
    }
    if (svg_accept(&value, "/")) {
        svg_take_item(&value, " ");
    }
    SvgInherited *own = &setting->style->inherited;
    own->font_family = svg_trim(value);
    own->font_size = size;
    own->font_weight = weight;
    own->is_italic = is_italic;
    return true;
}

/* Lines are only ever added to those of the ancestors. */
static bool parse_decoration(const Setting *setting, Str value) {
    uint8_t lines = setting->parent->inherited.decoration;
    while (value.length > 0) {
        int index = svg_word_index(svg_take_item(&value, " "), "underline overline line-through");
        lines |= index < 0 ? 0 : 1U << index;
    }
    return store(setting, value, &lines);
}

static bool parse_baseline_shift(const Setting *setting, Str value) {
    static const SvgLength named[] = {{0, SVG_EMS}, {-0.3, SVG_EMS}, {0.5, SVG_EMS}};
    int index = svg_word_index(value, "baseline sub super");
    return index < 0 ? parse_length(setting, value) : store(setting, (Str){0}, &named[index]);
}

/* `auto` and `baseline` leave the inherited baseline as it is. */
static bool parse_alignment(const Setting *setting, Str value) {
    return svg_word_index(value, "auto baseline") >= 0 || parse_word(setting, value);
}

#define FIELD(member) offsetof(SvgStyle, member), sizeof initial.member
#define INHERITED(member) FIELD(inherited.member)
#define UNDRAWN(name, neutral_words, is_css_only)                                                            \
    { name, 0, 0, parse_neutral, neutral_words, is_css_only }
#define BASELINES                                                                                            \
    "auto alphabetic baseline no-change use-script reset-size|middle|central mathematical|hanging|"          \
    "text-before-edge before-edge text-top|text-after-edge after-edge text-bottom ideographic"

static const Property properties[] = {
    {"fill", INHERITED(fill), parse_paint, NULL, false},
    {"stroke", INHERITED(stroke), parse_paint, NULL, false},
    {"color", INHERITED(color), parse_current_color, NULL, false},
    {"fill-opacity", INHERITED(fill_opacity), parse_opacity, NULL, false},
    {"stroke-opacity", INHERITED(stroke_opacity), parse_opacity, NULL, false},
    {"fill-rule", INHERITED(fill_even_odd), parse_word, "nonzero|evenodd", false},
    {"clip-rule", INHERITED(clip_even_odd), parse_word, "nonzero|evenodd", false},
    {"stroke-width", INHERITED(stroke_width), parse_length, NULL, false},
    {"stroke-linecap", INHERITED(cap), parse_word, "butt|round|square", false},
    {"stroke-linejoin", INHERITED(join), parse_word, "miter miter-clip arcs|round|bevel", false},
    {"stroke-miterlimit", INHERITED(miter_limit), parse_miter_limit, NULL, false},
    {"stroke-dasharray", INHERITED(dashes), parse_dashes, NULL, false},
    {"stroke-dashoffset", INHERITED(dash_offset), parse_length, NULL, false},
    {"marker", INHERITED(markers), parse_markers, NULL, true},
    {"marker-start", INHERITED(markers[0]), parse_url, NULL, false},
    {"marker-mid", INHERITED(markers[1]), parse_url, NULL, false},
    {"marker-end", INHERITED(markers[2]), parse_url, NULL, false},
    {"paint-order", INHERITED(paint_order), parse_paint_order, NULL, false},
    {"visibility", INHERITED(is_invisible), parse_word, "visible|hidden collapse", false},
    {"image-rendering", INHERITED(is_pixelated), parse_word,
     "auto smooth high-quality optimizeQuality -webkit-optimize-contrast|"
     "pixelated crisp-edges -moz-crisp-edges optimizeSpeed",
     false},
    {"color-interpolation-filters", INHERITED(filters_in_srgb), parse_word, "linearRGB|sRGB auto", false},

    {"font", 0, 0, parse_font, NULL, true},
    {"font-family", INHERITED(font_family), parse_text, NULL, false},
    {"font-size", INHERITED(font_size), parse_font_size, NULL, false},
    {"font-weight", INHERITED(font_weight), parse_font_weight, NULL, false},
    {"font-style", INHERITED(is_italic), parse_word, "normal|italic oblique", false},
    {"font-feature-settings", INHERITED(font_features), parse_text, NULL, true},
    {"letter-spacing", INHERITED(letter_spacing), parse_length, NULL, false},
    {"word-spacing", INHERITED(word_spacing), parse_length, NULL, false},
    {"text-anchor", INHERITED(anchor), parse_word, "start left|middle|end", false},
    {"dominant-baseline", INHERITED(baseline), parse_word, BASELINES, false},
    {"alignment-baseline", INHERITED(baseline), parse_alignment, BASELINES, false},
    {"baseline-shift", FIELD(baseline_shift), parse_baseline_shift, NULL, false},
    {"xml:space", INHERITED(keeps_spaces), parse_word, "default|preserve", false},
    {"white-space", INHERITED(keeps_spaces), parse_word, "normal nowrap pre-line|pre pre-wrap break-spaces",
     true},
    {"text-transform", INHERITED(letter_case), parse_word, "none|uppercase|lowercase", true},
    {"direction", INHERITED(is_right_to_left), parse_word, "ltr|rtl", false},
    {"text-decoration", INHERITED(decoration), parse_decoration, NULL, false},
    {"text-decoration-line", INHERITED(decoration), parse_decoration, NULL, true},

    {"display", FIELD(is_undisplayed), parse_display, NULL, false},
    {"opacity", FIELD(opacity), parse_opacity, NULL, false},
    {"overflow", FIELD(overflows), parse_word, "hidden scroll clip|visible auto", false},
    {"transform", FIELD(transform), parse_transform, NULL, false},
    {"transform-origin", FIELD(transform_origin), parse_text, NULL, false},
    {"transform-box", FIELD(turns_in_own_box), parse_word,
     "view-box|fill-box content-box stroke-box border-box", true},
    {"clip-path", FIELD(clip_path), parse_url, NULL, false},
    {"mask", FIELD(mask), parse_url, NULL, false},
    {"mask-image", FIELD(mask), parse_url, NULL, true},
    {"mask-type", FIELD(masks_by_alpha), parse_word, "luminance|alpha", false},
    {"filter", FIELD(filter), parse_text, NULL, false},
    {"mix-blend-mode", FIELD(blend), parse_word,
     "normal passthrough|multiply|screen|overlay|darken|lighten|difference|plus-lighter", true},
    {"isolation", FIELD(is_isolated), parse_word, "auto|isolate", true},
    {"vector-effect", FIELD(keeps_stroke_width), parse_word, "none|non-scaling-stroke", false},
    {"stop-color", FIELD(stop_color), parse_color, NULL, false},
    {"stop-opacity", FIELD(stop_opacity), parse_opacity, NULL, false},
    {"flood-color", FIELD(flood_color), parse_color, NULL, false},
    {"flood-opacity", FIELD(flood_opacity), parse_opacity, NULL, false},
    {"background", FIELD(background), parse_background, NULL, true},
    {"background-color", FIELD(background), parse_background, NULL, true},

    UNDRAWN("animation", "none", true),
    UNDRAWN("animation-name", "none", true),
    UNDRAWN("backdrop-filter", "none", true),
    UNDRAWN("color-interpolation", "auto sRGB", false),
    UNDRAWN("d", "none", true),
    UNDRAWN("font-variant", "normal none", false),
    UNDRAWN("offset-path", "none", true),
    UNDRAWN("rotate", "none", true),
    UNDRAWN("scale", "none", true),
    UNDRAWN("text-shadow", "none", true),
    UNDRAWN("translate", "none", true),
    UNDRAWN("writing-mode", "horizontal-tb lr lr-tb rl rl-tb", false),
};

void svg_intern_properties(SvgLoader *loader) {
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        symbol_intern(&loader->names, str_from(properties[i].name));
    }
}

/* Custom properties */

static const SvgVariable *find_variable(SvgLoader *loader, const SvgVariable *variable, Str name) {
    const Symbol *symbol = symbol_find(&loader->names, name);
    for (; variable && variable->name != symbol; variable = variable->next) {
        svg_charge(loader, 1);
    }
    return variable;
}

/* Appends the value to the loader's buffer, with each `var()` replaced. False if one has no value. */
static bool substitute(SvgLoader *loader, const SvgVariable *variables, Str value, int depth) {
    svg_charge(loader, 16 + value.length);
    for (const char *found; (found = str_find(value, str_from("var(")));) {
        buffer_append(&loader->buffer, value.data, (size_t)(found - value.data));
        value = svg_skip(value, (size_t)(found - value.data) + strlen("var("));
        Str fallback = svg_take_item(&value, ")");
        const SvgVariable *variable = find_variable(loader, variables, svg_take_item(&fallback, ","));
        Str replacement = variable ? variable->value : svg_trim(fallback);
        if (replacement.length > 0 && depth == MOST_VARIABLE_DEPTH) {
            svg_warn(loader, loader->place, "the `var()`s from here go round, or on past %d steps",
                     MOST_VARIABLE_DEPTH);
            return false;
        }
        if (replacement.length == 0 || !substitute(loader, variables, replacement, depth + 1)) {
            return false;
        }
    }
    buffer_append(&loader->buffer, value.data, value.length);
    return true;
}

static Str resolve_variables(SvgLoader *loader, const SvgVariable *variables, Str value) {
    if (!str_find(value, str_from("var("))) {
        return value;
    }
    buffer_clear(&loader->buffer);
    bool has_value = substitute(loader, variables, value, 0);
    if (loader->buffer.failed) {
        svg_fail_memory(loader);
    }
    return has_value ? arena_str(&loader->scratch, buffer_str(&loader->buffer)) : str_from("unset");
}

static void define_variables(SvgLoader *loader, const SvgDeclarations *declarations,
                             SvgInherited *inherited) {
    for (size_t i = 0; i < declarations->count; i++) {
        const SvgDeclaration *declaration = &declarations->items[i];
        if (strncmp(declaration->name->text.data, "--", 2) == 0) {
            SvgVariable variable = {declaration->name, declaration->value, inherited->variables};
            inherited->variables = arena_copy(&loader->scratch, &variable, sizeof variable);
        }
    }
}

/* Styles */

static bool apply(const Setting *setting, Str value) {
    const Property *property = setting->property;
    enum {
        INHERIT,
        INITIAL
    };
    int keyword = svg_word_index(value, "inherit initial unset revert");
    if (keyword < 0) {
        /* Programs write these for what they have no value for. */
        return property->parse(setting, value) || svg_word_index(value, "null undefined NaN none") >= 0;
    }
    bool inherits = keyword == INHERIT || (keyword != INITIAL && property->offset < sizeof(SvgInherited));
    memcpy(setting->field, (const char *)(inherits ? setting->parent : &initial) + property->offset,
           property->size);
    return true;
}

void svg_compute_style(SvgLoader *loader, SvgSheet *sheet, SvgElement *element, const SvgStyle *parent,
                       SvgStyle *style) {
    const SvgDeclarations *declarations = svg_cascade(loader, sheet, element);
    const SvgDeclaration *refused[COUNT_OF(properties)] = {0};
    parent = parent ? parent : &initial;
    *style = initial;
    style->inherited = parent->inherited;
    svg_charge(loader, 32 + declarations->count);
    define_variables(loader, declarations, &style->inherited);
    for (size_t i = 0; i < declarations->count; i++) {
        const SvgDeclaration *declaration = &declarations->items[i];
        uint32_t number = declaration->name->id;
        if (number >= COUNT_OF(properties) || declaration->value.length == 0 ||
            (declaration->is_attribute && properties[number].is_css_only)) {
            continue;
        }
        svg_charge(loader, 8 + declaration->value.length);
        Setting setting = {&properties[number], parent, style, (char *)style + properties[number].offset};
        Str value = resolve_variables(loader, style->inherited.variables, declaration->value);
        refused[number] = apply(&setting, value) ? NULL : declaration;
    }
    for (size_t i = 0; i < COUNT_OF(properties) && !style->is_undisplayed; i++) {
        if (refused[i]) {
            svg_warn(loader, element->span, "`%s: %.*s` is not supported, so it is ignored",
                     properties[i].name, STR_ARGS(svg_excerpt(refused[i]->value)));
        }
    }
}

const SvgStyle *svg_own_style(SvgLoader *loader, SvgSheet *sheet, SvgElement *element) {
    if (!element->style) {
        const SvgStyle *parent = element->parent ? svg_own_style(loader, sheet, element->parent) : NULL;
        SvgStyle *style = ARENA_NEW(&loader->scratch, SvgStyle);
        svg_compute_style(loader, sheet, element, parent, style);
        element->style = style;
    }
    return element->style;
}
