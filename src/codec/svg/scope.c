/* Reading an element's attributes and references where it is being built. */
#include "codec/svg/build.h"

double svg_pixels(const SvgScope *scope, SvgLength length, SvgAxis axis) {
    Vec2 size = scope->viewport;
    double whole = axis == SVG_ACROSS ? size.x
                   : axis == SVG_DOWN ? size.y
                                      : hypot(size.x, size.y) * M_SQRT1_2;
    return svg_length_pixels(length, whole, scope->style->inherited.font_size);
}

/* CSS may set a shape's geometry too. */
Str svg_text_of(const SvgScope *scope, const char *name) {
    const SvgElement *element = scope->element;
    const SvgDeclarations *all = element->declarations;
    if (all && all->count > element->attribute_count &&
        svg_word_index(str_from(name), "x y width height cx cy r rx ry") >= 0 &&
        svg_word_index(element->name->text, "rect circle ellipse image") >= 0) {
        svg_charge(scope->loader, all->count);
        for (size_t i = all->count; i-- > element->attribute_count;) {
            if (str_is(all->items[i].name->text, name)) {
                svg_charge(scope->loader, all->items[i].value.length);
                return all->items[i].value;
            }
        }
    }
    return svg_trim(svg_attribute(scope->loader, element, name));
}

void svg_warn_of_value(const SvgScope *scope, const char *name, Str value) {
    svg_warn(scope->loader, scope->element->span, "`%s=\"%.*s\"` is not supported, so it is ignored", name,
             STR_ARGS(svg_excerpt(value)));
}

void svg_warn_of_element(const SvgScope *scope, const SvgElement *element) {
    svg_warn(scope->loader, element->span, "`<%.*s>` is not supported, so it is left out",
             STR_ARGS(svg_excerpt(element->name->text)));
}

bool svg_length_of(const SvgScope *scope, const char *name, SvgLength *length) {
    Str value = svg_text_of(scope, name), rest = value;
    SvgLength read;
    if (svg_read_length(&rest, &read) && svg_at_end(rest)) {
        *length = read;
        return true;
    }
    if (value.length > 0 && svg_word_index(value, "auto null undefined") < 0) {
        svg_warn_of_value(scope, name, value);
    }
    return false;
}

double svg_pixels_of(const SvgScope *scope, const char *name, SvgAxis axis, double otherwise) {
    SvgLength length;
    return svg_length_of(scope, name, &length) ? svg_pixels(scope, length, axis) : otherwise;
}

Vec2 svg_point_of(const SvgScope *scope, const char *x, const char *y) {
    double across = svg_pixels_of(scope, x, SVG_ACROSS, 0);
    return (Vec2){across, svg_pixels_of(scope, y, SVG_DOWN, 0)};
}

/* HTML tools write the name in lower case. */
bool svg_view_box_of(const SvgScope *scope, Box *box) {
    Str value = svg_text_of(scope, "viewBox");
    value = value.data ? value : svg_text_of(scope, "viewbox");
    bool is_read = svg_parse_view_box(value, box);
    if (!is_read && value.length > 0) {
        svg_warn_of_value(scope, "viewBox", value);
    }
    return is_read;
}

bool svg_uses_box(const SvgScope *scope, const char *name, bool otherwise) {
    int index = svg_word_index(svg_text_of(scope, name), "userSpaceOnUse objectBoundingBox");
    return index < 0 ? otherwise : index == 1;
}

Box svg_region_of(const SvgScope *scope, const char *units, Box box) {
    static const char *const names[] = {"x", "y", "width", "height"};
    bool uses_box = svg_uses_box(scope, units, true);
    SvgScope measure = *scope;
    measure.viewport = uses_box ? (Vec2){1, 1} : scope->viewport;
    double values[4];
    for (int i = 0; i < 4; i++) {
        SvgLength length = {i < 2 ? -0.1 : 1.2, SVG_FRACTION};
        svg_length_of(scope, names[i], &length);
        values[i] = svg_pixels(&measure, length, i % 2 ? SVG_DOWN : SVG_ACROSS);
    }
    Box region = svg_box_at((Vec2){values[0], values[1]}, (Vec2){values[2], values[3]});
    Matrix to_box = svg_box_matrix(box);
    return !uses_box ? region : svg_box_has_area(box) ? svg_box_mapped(&to_box, region) : BOX_NONE;
}

SvgElement *svg_follow(const SvgScope *scope, Str url, const char *names) {
    SvgLoader *loader = scope->loader;
    Span span = scope->element->span;
    Str id = url = svg_trim(url);
    svg_charge(loader, url.length);
    if (url.length == 0) {
        return NULL;
    }
    if (!svg_accept(&id, "#")) {
        diagnostic_hint(svg_warn(loader, span, "`%.*s` is outside the file, so it is not read",
                                 STR_ARGS(svg_excerpt(url))),
                        "copy what it names into this file");
        return NULL;
    }
    SvgElement *target = svg_tree_find(&scope->document->tree, id);
    if (!target && memchr(id.data, '%', id.length)) {
        target = svg_tree_find(&scope->document->tree, svg_unescape_url(loader, id));
    }
    if (!target) {
        svg_warn(loader, span, "no element has the id `%.*s`", STR_ARGS(svg_excerpt(id)));
    } else if (names && (target->is_foreign || svg_word_index(target->name->text, names) < 0)) {
        svg_warn(loader, span, "`%.*s` is a `<%.*s>`, which can't be used here", STR_ARGS(svg_excerpt(url)),
                 STR_ARGS(svg_excerpt(target->name->text)));
        return NULL;
    }
    return target;
}

SvgScope svg_scope_apart(const SvgScope *scope, SvgElement *element) {
    SvgScope apart = *scope;
    apart.element = element;
    apart.style = svg_own_style(scope->loader, &scope->document->sheet, element);
    apart.is_apart = true;
    apart.is_clip = false;
    return apart;
}

const Symbol *svg_note_id(const SvgScope *scope, const SvgElement *element) {
    Svg *svg = scope->loader->svg;
    Str text = scope->is_apart ? (Str){0} : svg_attribute(scope->loader, element, "id");
    if (text.length == 0) {
        return NULL;
    }
    const Symbol *id = symbol_intern(&svg->ids, text);
    if (id->id == svg->id_list.count) {
        ARENA_PUSH(&svg->arena, svg->id_list, id);
        ARENA_PUSH(&svg->arena, svg->has_original, false);
    }
    svg->has_original.items[id->id] |= !scope->is_copy;
    return id;
}

bool svg_enter(const SvgScope *scope, SvgElement *element) {
    SvgLoader *loader = scope->loader;
    if (element->is_open) {
        svg_warn(loader, element->span, "this `<%.*s>` refers to itself, so the repeat is left out",
                 STR_ARGS(svg_excerpt(element->name->text)));
        return false;
    }
    loader->place = element->span;
    if (++loader->depth > SVG_LIMIT_DEPTH) {
        svg_fail(loader, NULL, "elements and their references nest more than %d deep here", SVG_LIMIT_DEPTH);
    }
    if (++loader->visits > SVG_LIMIT_ELEMENTS) {
        svg_fail(loader, "each copy that `use` makes counts", "this SVG has more than %d elements to draw",
                 SVG_LIMIT_ELEMENTS);
    }
    element->is_open = true;
    return true;
}

void svg_leave(const SvgScope *scope, SvgElement *element) {
    element->is_open = false;
    scope->loader->depth--;
}
