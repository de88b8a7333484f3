/* The walk through the elements, and those that hold others: `svg`, `g`, `use`, `symbol` and `switch`. */
#include "codec/svg/build.h"

#include "base/number.h"

#define DEFAULT_SIZE ((Vec2){300, 150})

static SvgBuilt build_element(const SvgScope *parent, SvgElement *element);

static SvgBuilt built_transformed(SvgBuilt built, const Matrix *transform) {
    return (SvgBuilt){svg_transformed(built.node, transform), svg_box_mapped(transform, built.box)};
}

SvgBuilt svg_build_children(const SvgScope *scope) {
    SvgNodes nodes = {0};
    Box box = BOX_NONE;
    for (SvgElement *child = scope->element->first; child; child = child->next) {
        SvgBuilt built = build_element(scope, child);
        svg_nodes_add(&nodes, built.node);
        box = box_union(box, built.box);
    }
    return (SvgBuilt){svg_group(scope->loader, nodes), box};
}

/* Viewports */

static SvgBuilt build_in_viewport(const SvgScope *scope, Box viewport, bool clips) {
    SvgScope inner = *scope;
    Box view = {{0, 0}, svg_box_size(viewport)}, given;
    view = svg_view_box_of(scope, &given) ? given : view;
    if (!svg_box_has_area(view) || !svg_box_has_area(viewport)) {
        return SVG_NOTHING;
    }
    Matrix fit = svg_fit(view, viewport, svg_text_of(scope, "preserveAspectRatio"));
    inner.viewport = svg_box_size(view);
    inner.to_root = matrix_multiply(&scope->to_root, &fit);
    SvgBuilt built = built_transformed(svg_build_children(&inner), &fit);
    built.node = clips ? svg_clipped_to_box(scope->loader, built.node, viewport) : built.node;
    return built;
}

static SvgBuilt build_viewport(const SvgScope *scope) {
    Vec2 size;
    size.x = isnan(scope->use_size.x) ? svg_pixels_of(scope, "width", SVG_ACROSS, scope->viewport.x)
                                      : scope->use_size.x;
    size.y = isnan(scope->use_size.y) ? svg_pixels_of(scope, "height", SVG_DOWN, scope->viewport.y)
                                      : scope->use_size.y;
    SvgScope inner = *scope;
    inner.use_size = (Vec2){NAN, NAN};
    return build_in_viewport(&inner, svg_box_at(svg_point_of(scope, "x", "y"), size),
                             !scope->style->overflows);
}

/* `use` and `switch` */

static SvgBuilt build_use(const SvgScope *scope) {
    SvgElement *target = svg_follow(scope, svg_text_of(scope, "href"), NULL);
    if (!target) {
        return SVG_NOTHING;
    }
    SvgScope inner = *scope;
    inner.is_copy = true;
    inner.context = scope->style;
    if (svg_element_is(target, "svg") || svg_element_is(target, "symbol")) {
        inner.use_size.x = svg_pixels_of(scope, "width", SVG_ACROSS, NAN);
        inner.use_size.y = svg_pixels_of(scope, "height", SVG_DOWN, NAN);
    }
    return build_element(&inner, target);
}

/* The reader's language is taken to be English. */
static bool conditions_hold(const SvgScope *scope, const SvgElement *element) {
    Str extensions = svg_attribute(scope->loader, element, "requiredExtensions");
    Str languages = svg_attribute(scope->loader, element, "systemLanguage");
    bool is_understood = !languages.data;
    while (languages.length > 0) {
        Str language = svg_take_item(&languages, ",");
        is_understood |= str_is_any_case(svg_take_until(&language, "-"), "en");
    }
    return is_understood && !extensions.data;
}

/* The kinds of element */

typedef struct {
    const char *name;
    SvgBuilt (*build)(const SvgScope *scope);
    bool can_clip;
} ElementKind;

static SvgBuilt build_switch(const SvgScope *scope);

static const ElementKind kinds[] = {
    {"path", svg_build_path, true},
    {"g", svg_build_children, false},
    {"use", build_use, true},
    {"rect", svg_build_rect, true},
    {"circle", svg_build_circle, true},
    {"ellipse", svg_build_ellipse, true},
    {"line", svg_build_line, true},
    {"polyline", svg_build_polyline, true},
    {"polygon", svg_build_polyline, true},
    {"text", svg_build_text, true},
    {"image", svg_build_image, false},
    {"a", svg_build_children, false},
    {"svg", build_viewport, false},
    {"symbol", build_viewport, false},
    {"switch", build_switch, false},
    {"foreignObject", svg_build_label, false},
};

/* These show only when something refers to them, or never. */
#define UNSHOWN                                                                                              \
    "defs title desc metadata style clipPath mask linearGradient radialGradient pattern marker filter view " \
    "font font-face color-profile cursor stop link tspan " SVG_ANIMATIONS

static const ElementKind *kind_of(const SvgElement *element) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (svg_element_is(element, kinds[i].name)) {
            return &kinds[i];
        }
    }
    return NULL;
}

/* HTML is chosen only if nothing stands in for it. */
static SvgBuilt build_switch(const SvgScope *scope) {
    SvgElement *html = NULL;
    for (SvgElement *child = scope->element->first; child; child = child->next) {
        svg_charge(scope->loader, COUNT_OF(kinds));
        if (!kind_of(child) || !conditions_hold(scope, child)) {
            continue;
        }
        if (!svg_element_is(child, "foreignObject")) {
            return build_element(scope, child);
        }
        html = html ? html : child;
    }
    return html ? build_element(scope, html) : SVG_NOTHING;
}

/* Any element */

static Vec2 origin_of(const SvgScope *scope, Box box) {
    static const double places[] = {0, 1, 0, 1, 0.5};
    bool is_in_box = scope->style->turns_in_own_box && svg_box_exists(box);
    Box frame = is_in_box ? box : (Box){{0, 0}, scope->viewport};
    Str text = scope->style->transform_origin;
    SvgLength parts[2] = {{text.length ? 0.5 : 0, SVG_FRACTION}, {text.length ? 0.5 : 0, SVG_FRACTION}};
    bool is_swapped = false;
    for (int i = 0; i < 2 && text.length > 0; i++) {
        Str word = svg_take_item(&text, " ");
        int index = svg_word_index(word, "left right top bottom center");
        if (index >= 0) {
            parts[i].number = places[index];
            is_swapped |= index < 4 && index / 2 != i;
        } else if (!svg_read_length(&word, &parts[i])) {
            svg_warn_of_value(scope, "transform-origin", scope->style->transform_origin);
        }
    }
    Vec2 size = svg_box_size(frame);
    double em = scope->style->inherited.font_size;
    return (Vec2){frame.min.x + svg_length_pixels(parts[is_swapped], size.x, em),
                  frame.min.y + svg_length_pixels(parts[!is_swapped], size.y, em)};
}

static Matrix transform_of(const SvgScope *scope, Box box) {
    Vec2 origin = origin_of(scope, box);
    Matrix there = svg_translation(origin), turned = matrix_multiply(&there, &scope->style->transform);
    return matrix_translated(&turned, (Vec2){-origin.x, -origin.y});
}

/* What any element's style does to it as a whole, but for its transform and its blending. */
static SvgNode *finished(const SvgScope *scope, SvgBuilt built) {
    if (scope->is_clip) {
        return svg_apply_clip(scope, built.node, built.box);
    }
    SvgNode *node = svg_apply_filter(scope, built.node, built.box);
    node = svg_apply_mask(scope, svg_apply_clip(scope, node, built.box), built.box);
    node = scope->style->is_isolated ? svg_isolated(scope->loader, node) : node;
    return svg_faded(scope->loader, node, scope->style->opacity);
}

/* What is switched off can still be named, so that a scene outlives a layer's being hidden in an editor. */
static void note_unshown_ids(const SvgScope *scope, const SvgElement *element) {
    svg_charge(scope->loader, COUNT_OF(kinds));
    if (kind_of(element)) {
        svg_note_id(scope, element);
        for (const SvgElement *child = element->first; child; child = child->next) {
            note_unshown_ids(scope, child);
        }
    }
}

static SvgBuilt build_shown(const SvgScope *scope, const ElementKind *kind) {
    SvgLoader *loader = scope->loader;
    const Symbol *id = svg_note_id(scope, scope->element);
    /* The `x` and `y` of a `use` are part of its transform, so they move its clip too. */
    Vec2 shift = kind->build == build_use ? svg_point_of(scope, "x", "y") : (Vec2){0, 0};
    SvgBuilt built = kind->build(scope);
    loader->place = scope->element->span;
    Matrix moved = svg_translation(shift), own = transform_of(scope, svg_box_mapped(&moved, built.box));
    Matrix transform = matrix_multiply(&own, &moved);
    built.node = finished(scope, built);
    built = built_transformed(built, &transform);
    built.node =
        scope->is_clip ? built.node : svg_blended(loader, built.node, (BlendMode)scope->style->blend);
    built.node = svg_named(loader, built.node, id, scope->is_copy);
    return built;
}

static SvgBuilt build_element(const SvgScope *parent, SvgElement *element) {
    svg_charge(parent->loader, element->name ? 2 * COUNT_OF(kinds) : 1);
    const ElementKind *kind = kind_of(element);
    if (!kind && element->name && !element->is_foreign && svg_word_index(element->name->text, UNSHOWN) < 0 &&
        (element->first || element->attribute_count > 0 || !svg_element_is(element, "script"))) {
        svg_warn_of_element(parent, element);
    }
    if (!kind || (parent->is_clip && !kind->can_clip) ||
        (svg_element_is(element, "symbol") && !svg_element_is(parent->element, "use")) ||
        !conditions_hold(parent, element) || !svg_enter(parent, element)) {
        return SVG_NOTHING;
    }
    SvgStyle style;
    svg_compute_style(parent->loader, &parent->document->sheet, element, parent->style, &style);
    SvgScope scope = *parent;
    scope.element = element;
    scope.style = &style;
    scope.to_root = matrix_multiply(&parent->to_root, &style.transform);
    SvgBuilt built = SVG_NOTHING;
    if (style.is_undisplayed && !svg_element_is(element, "symbol")) {
        note_unshown_ids(&scope, element);
    } else {
        built = build_shown(&scope, kind);
    }
    svg_leave(parent, element);
    return built;
}

/* The root */

/* NAN if it is left to whatever holds the picture. */
static double root_side(const SvgScope *scope, const char *name) {
    SvgLength length;
    return svg_length_of(scope, name, &length) && length.unit != SVG_FRACTION
               ? svg_pixels(scope, length, SVG_ACROSS)
               : NAN;
}

static Vec2 root_size(const SvgScope *scope) {
    Vec2 size;
    size.x = root_side(scope, "width");
    size.y = root_side(scope, "height");
    Box view;
    if (svg_view_box_of(scope, &view)) {
        Vec2 own = svg_box_size(view);
        if (!svg_box_has_area(view)) {
            svg_fail(scope->loader, NULL, "this SVG's `viewBox` has no area");
        }
        size.x = !isnan(size.x) ? size.x : isnan(size.y) ? own.x : size.y * (own.x / own.y);
        size.y = !isnan(size.y) ? size.y : size.x == own.x ? own.y : size.x * (own.y / own.x);
    }
    return size;
}

static void check_size(SvgLoader *loader, Vec2 size) {
    char width[NUMBER_TEXT_SIZE], height[NUMBER_TEXT_SIZE];
    if (!(fmin(size.x, size.y) >= 1 / SVG_LIMIT_SIDE && fmax(size.x, size.y) <= SVG_LIMIT_SIDE)) {
        svg_fail(loader, "set the root's `width` and `height`",
                 "this SVG's size is %sx%s, but each side must be above 0 and at most %.0f",
                 number_text(size.x, width), number_text(size.y, height), SVG_LIMIT_SIDE);
    }
}

static SvgPicture build_root(SvgScope *scope) {
    SvgLoader *loader = scope->loader;
    Vec2 size = root_size(scope);
    scope->viewport =
        (Vec2){isnan(size.x) ? DEFAULT_SIZE.x : size.x, isnan(size.y) ? DEFAULT_SIZE.y : size.y};
    check_size(loader, scope->viewport);
    const Symbol *id = svg_note_id(scope, scope->element);
    SvgBuilt built = build_in_viewport(scope, (Box){{0, 0}, scope->viewport}, false);
    loader->place = scope->element->span;
    /* A side that nothing gives reaches as far as the drawing does. */
    Vec2 reach = built.node ? built.node->ink.max : DEFAULT_SIZE;
    size.x = !isnan(size.x) ? size.x : reach.x > 0 ? number_ceil(reach.x) : DEFAULT_SIZE.x;
    size.y = !isnan(size.y) ? size.y : reach.y > 0 ? number_ceil(reach.y) : DEFAULT_SIZE.y;
    check_size(loader, size);
    Box frame = {{0, 0}, size};
    SvgColor background = svg_resolve_color(scope->style, scope->style->background);
    SvgNodes nodes = {0};
    if (pixel_alpha(background.pixel) > 0) {
        svg_nodes_add(&nodes, svg_sealed(loader, svg_box_node(loader, frame, background)));
    }
    svg_nodes_add(&nodes, built.node);
    SvgNode *node = finished(scope, (SvgBuilt){svg_group(loader, nodes), frame});
    /* The root is laid out by CSS, where a transform turns about the middle. */
    SvgStyle style = *scope->style;
    style.transform_origin = style.transform_origin.length ? style.transform_origin : str_from("center");
    SvgScope outer = *scope;
    outer.style = &style;
    Matrix transform = transform_of(&outer, frame);
    node = svg_isolated(loader, svg_clipped_to_box(loader, svg_transformed(node, &transform), frame));
    return (SvgPicture){size, svg_named(loader, node, id, false), NULL};
}

SvgPicture svg_build_file(SvgLoader *loader, const char *name, const char *path, Str bytes) {
    SvgDocument *document = ARENA_NEW(&loader->scratch, SvgDocument);
    document->tree.path = path;
    document->links.arena = &loader->scratch;
    svg_parse_xml(loader, name, bytes, &document->tree);
    svg_read_sheets(loader, &document->tree, &document->sheet);
    SvgElement *root = document->tree.root;
    SvgScope scope = {.loader = loader,
                      .document = document,
                      .element = root,
                      .style = svg_own_style(loader, &document->sheet, root),
                      .to_root = MATRIX_IDENTITY,
                      .use_size = {NAN, NAN},
                      .is_apart = loader->depth > 0};
    svg_enter(&scope, root);
    SvgPicture picture = build_root(&scope);
    svg_leave(&scope, root);
    return picture;
}
