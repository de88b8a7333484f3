/* Fills and strokes: colours, gradients and patterns. */
#include "codec/svg/build.h"

#include "base/number.h"
#include "codec/svg/outline.h"

#define MOST_TEMPLATES 16 /* in a chain of `href`s */
#define MOST_TILE_NODES (SVG_LIMIT_ELEMENTS / 4.0)

/* A gradient or a pattern, followed by those that it takes missing attributes and contents from. */
typedef struct {
    SvgScope scope;
    SvgElement *elements[MOST_TEMPLATES];
    int count;
} Server;

static void find_templates(Server *server, const char *names) {
    SvgScope at = server->scope;
    for (server->count = 0; at.element && server->count < MOST_TEMPLATES;) {
        server->elements[server->count++] = at.element;
        at.element = svg_follow(&at, svg_text_of(&at, "href"), names);
    }
    if (at.element) {
        svg_warn(at.loader, server->scope.element->span,
                 "the `href`s from here go round, or on past %d steps", MOST_TEMPLATES);
    }
}

/* The scope to read an attribute in. It is valid until the next call. */
static const SvgScope *having(Server *server, const char *name) {
    int i = 0;
    while (i + 1 < server->count && !svg_attribute(server->scope.loader, server->elements[i], name).data) {
        i++;
    }
    server->scope.element = server->elements[i];
    return &server->scope;
}

static double server_pixels(Server *server, const char *name, SvgAxis axis, double fraction) {
    return svg_pixels_of(having(server, name), name, axis,
                         svg_pixels(&server->scope, (SvgLength){fraction, SVG_FRACTION}, axis));
}

static Str server_text(Server *server, const char *name) {
    return svg_text_of(having(server, name), name);
}

static Matrix server_transform(Server *server, const char *name) {
    Matrix transform = MATRIX_IDENTITY;
    Str text = server_text(server, name);
    if (!svg_parse_transform(text, &transform)) {
        svg_warn_of_value(&server->scope, name, text);
    }
    return transform;
}

static SvgElement *element_with_contents(const Server *server, const char *child_name) {
    for (int i = 0; i < server->count; i++) {
        for (const SvgElement *child = server->elements[i]->first; child; child = child->next) {
            svg_charge(server->scope.loader, 2);
            if (child_name ? svg_element_is(child, child_name) : child->name != NULL) {
                return server->elements[i];
            }
        }
    }
    return NULL;
}

/* Gradients */

/* Only its stops are set. */
static const SvgGradient *read_stops(const SvgScope *scope, SvgElement *element) {
    SvgLoader *loader = scope->loader;
    size_t count = 0;
    for (const SvgElement *child = element->first; child; child = child->next) {
        count += svg_element_is(child, "stop");
    }
    GradientStop *stops = arena_array(&loader->svg->arena, count, sizeof *stops);
    bool *is_current = arena_array(&loader->svg->arena, count, sizeof *is_current);
    SvgGradient *made = ARENA_NEW(&loader->scratch, SvgGradient);
    made->gradient = (Gradient){.straight_alpha = true, .stops = stops};
    const SvgStyle *parent = svg_own_style(loader, &scope->document->sheet, element);
    double least = 0;
    for (SvgElement *child = element->first; child; child = child->next) {
        if (svg_element_is(child, "stop")) {
            SvgStyle style;
            svg_compute_style(loader, &scope->document->sheet, child, parent, &style);
            Str text = svg_attribute(loader, child, "offset");
            double offset = 0;
            svg_read_fraction(&text, &offset);
            least = number_clamp(offset, least, 1);
            SvgColor color = svg_resolve_color(&style, style.stop_color);
            size_t i = made->gradient.count++;
            stops[i] = (GradientStop){least, color_from_pixel(color.pixel)};
            stops[i].color.a *= (float)style.stop_opacity;
            is_current[i] = color.is_current;
            made->is_current = color.is_current ? is_current : made->is_current;
        }
    }
    return made;
}

/* False if it has no extent. */
static bool read_geometry(Server *server, Gradient *gradient) {
    int spread = svg_word_index(server_text(server, "spreadMethod"), "pad repeat reflect");
    gradient->spread = spread < 0 ? SPREAD_PAD : (GradientSpread)spread;
    gradient->radial = svg_element_is(server->elements[0], "radialGradient");
    if (!gradient->radial) {
        gradient->from.x = server_pixels(server, "x1", SVG_ACROSS, 0);
        gradient->from.y = server_pixels(server, "y1", SVG_DOWN, 0);
        gradient->to.x = server_pixels(server, "x2", SVG_ACROSS, 1);
        gradient->to.y = server_pixels(server, "y2", SVG_DOWN, 0);
        return gradient->from.x != gradient->to.x || gradient->from.y != gradient->to.y;
    }
    gradient->from.x = server_pixels(server, "cx", SVG_ACROSS, 0.5);
    gradient->from.y = server_pixels(server, "cy", SVG_DOWN, 0.5);
    gradient->radius = server_pixels(server, "r", SVG_DIAGONAL, 0.5);
    gradient->focus.x =
        svg_pixels_of(having(server, "fx"), "fx", SVG_ACROSS, gradient->from.x) - gradient->from.x;
    gradient->focus.y =
        svg_pixels_of(having(server, "fy"), "fy", SVG_DOWN, gradient->from.y) - gradient->from.y;
    gradient->focus_radius = fmax(server_pixels(server, "fr", SVG_DIAGONAL, 0), 0);
    return gradient->radius > 0;
}

/* These two set the shape's paint. False if it paints nothing. */
static bool paint_gradient(Server *server, Box box, SvgShape *shape) {
    find_templates(server, "linearGradient radialGradient");
    SvgElement *holder = element_with_contents(server, "stop");
    bool uses_box = svg_uses_box(having(server, "gradientUnits"), "gradientUnits", true);
    if (!holder || (uses_box && !svg_box_has_area(box))) {
        return false;
    }
    holder->made = holder->made ? holder->made : read_stops(&server->scope, holder);
    SvgGradient made = *(const SvgGradient *)holder->made;
    Matrix space = uses_box ? svg_box_matrix(box) : MATRIX_IDENTITY;
    Matrix own = server_transform(server, "gradientTransform"), inverse;
    made.transform = matrix_multiply(&space, &own);
    server->scope.viewport = uses_box ? (Vec2){1, 1} : server->scope.viewport;
    if (!read_geometry(server, &made.gradient)) {
        size_t last = made.gradient.count - 1;
        made.gradient = (Gradient){.to = {1, 0}, .count = 1, .stops = &made.gradient.stops[last]};
        made.is_current = made.is_current ? &made.is_current[last] : NULL;
    }
    svg_charge(server->scope.loader, 4 * made.gradient.count);
    shape->gradient = arena_copy(&server->scope.loader->svg->arena, &made, sizeof made);
    return matrix_invert(&made.transform, &inverse);
}

/* Patterns */

/* From (0, 0) to `size`. */
static SvgNode *build_tile(Server *server, Vec2 size, Box box) {
    SvgElement *holder = element_with_contents(server, NULL);
    Matrix content = MATRIX_IDENTITY;
    Box view;
    if (svg_view_box_of(having(server, "viewBox"), &view)) {
        content = svg_fit(view, (Box){{0, 0}, size}, server_text(server, "preserveAspectRatio"));
    } else if (svg_uses_box(having(server, "patternContentUnits"), "patternContentUnits", false)) {
        content = svg_box_matrix((Box){{0, 0}, svg_box_size(box)});
    }
    if (!holder || !svg_enter(&server->scope, holder)) {
        return NULL;
    }
    SvgScope scope = svg_scope_apart(&server->scope, holder);
    scope.to_root = matrix_multiply(&scope.to_root, &content);
    SvgNode *node = svg_transformed(svg_build_children(&scope).node, &content);
    svg_leave(&scope, holder);
    return svg_isolated(scope.loader, node);
}

/* Covers `area`, of the pattern's space. */
static SvgNode *repeat_tile(const SvgScope *scope, SvgNode *tile, Vec2 corner, Vec2 size, Box area) {
    SvgLoader *loader = scope->loader;
    double slack = 1e-4; /* of a tile */
    Vec2 first = {floor((area.min.x - corner.x) / size.x + slack),
                  floor((area.min.y - corner.y) / size.y + slack)};
    double columns = fmax(ceil((area.max.x - corner.x) / size.x - slack) - first.x, 1);
    double rows = fmax(ceil((area.max.y - corner.y) / size.y - slack) - first.y, 1);
    if (!(columns * rows * (tile->work + 4) <= MOST_TILE_NODES)) {
        svg_warn(loader, scope->element->span,
                 "this `<pattern>` repeats too often to be drawn, so it is left out");
        return NULL;
    }
    /* A lone tile needs no clip, since the shape lies within it. Where several meet inside a pixel, their
     * shares of it must add up, or a seam would show. */
    Box ink = tile->ink;
    if (columns * rows > 1 && (ink.min.x <= size.x * slack || ink.min.y <= size.y * slack ||
                               ink.max.x >= size.x * (1 - slack) || ink.max.y >= size.y * (1 - slack))) {
        tile = svg_blended(loader, svg_clipped_to_box(loader, tile, (Box){{0, 0}, size}), BLEND_ADD);
    }
    SvgNodes row = {0}, all = {0};
    for (int i = 0; i < columns; i++) {
        Matrix place = svg_translation((Vec2){corner.x + (first.x + i) * size.x, 0});
        svg_nodes_add(&row, svg_transformed(svg_instance(loader, tile), &place));
    }
    const SvgNode *one_row = svg_group(loader, row);
    for (int i = 0; i < rows; i++) {
        Matrix place = svg_translation((Vec2){0, corner.y + (first.y + i) * size.y});
        svg_nodes_add(&all, svg_transformed(svg_instance(loader, one_row), &place));
    }
    return svg_group(loader, all);
}

static bool paint_pattern(Server *server, Box box, Box ink, SvgShape *shape) {
    find_templates(server, "pattern");
    bool uses_box = svg_uses_box(having(server, "patternUnits"), "patternUnits", true);
    Vec2 viewport = server->scope.viewport, corner, size;
    server->scope.viewport = uses_box ? (Vec2){1, 1} : viewport;
    corner.x = server_pixels(server, "x", SVG_ACROSS, 0);
    corner.y = server_pixels(server, "y", SVG_DOWN, 0);
    size.x = server_pixels(server, "width", SVG_ACROSS, 0);
    size.y = server_pixels(server, "height", SVG_DOWN, 0);
    server->scope.viewport = viewport;
    Matrix space = uses_box ? svg_box_matrix(box) : MATRIX_IDENTITY;
    Matrix own = server_transform(server, "patternTransform"), inverse;
    corner = matrix_apply(&space, corner);
    size = (Vec2){size.x * space.a, size.y * space.d};
    if (!(size.x > 0 && size.y > 0) || !matrix_invert(&own, &inverse)) {
        return false;
    }
    SvgNode *tile = build_tile(server, size, box);
    server->scope.element = server->elements[0];
    if (tile) {
        shape->tiles = svg_transformed(
            repeat_tile(&server->scope, tile, corner, size, matrix_apply_box(&inverse, ink)), &own);
    }
    return shape->tiles != NULL;
}

/* Any paint */

static SvgNode *paint_shape(const SvgScope *scope, SvgPaint paint, SvgShape shape, Box box, Box ink) {
    const SvgStyle *owner = scope->style;
    if (paint.kind >= SVG_PAINT_CONTEXT_FILL && scope->context) {
        owner = scope->context;
        paint = paint.kind == SVG_PAINT_CONTEXT_FILL ? owner->inherited.fill : owner->inherited.stroke;
    }
    shape.color = svg_resolve_color(owner, paint.color);
    bool paints = paint.kind == SVG_PAINT_COLOR;
    SvgElement *element = svg_follow(scope, paint.url, "linearGradient radialGradient pattern");
    if (element) {
        Server server = {.scope = svg_scope_apart(scope, element)};
        if (svg_element_is(element, "pattern") ? paint_pattern(&server, box, ink, &shape)
                                               : paint_gradient(&server, box, &shape)) {
            paints = true;
        } else {
            shape.gradient = NULL;
        }
    }
    return paints ? svg_shape_node(scope->loader, &shape, ink) : NULL;
}

/* Strokes */

static void read_dashes(const SvgScope *scope, const Path *path, Stroke *stroke) {
    SvgLoader *loader = scope->loader;
    Str text = scope->style->inherited.dashes, given = svg_text_of(scope, "pathLength");
    SvgLength length;
    size_t count = 0;
    svg_charge(loader, 2 * text.length);
    for (Str rest = text; svg_read_length(&rest, &length);) {
        count++;
    }
    double scale = 1, total = 0, claimed;
    if (svg_read_number(&given, &claimed) && claimed > 0) {
        svg_charge(loader, 16 * path->point_count);
        scale = path_length(path) / claimed;
    }
    double *dashes = arena_array(&loader->svg->arena, count, sizeof *dashes);
    for (size_t i = 0; svg_read_length(&text, &length); i++) {
        dashes[i] = svg_pixels(scope, length, SVG_DIAGONAL) * scale;
        total += dashes[i];
    }
    double offset = svg_pixels(scope, scope->style->inherited.dash_offset, SVG_DIAGONAL) * scale;
    if (total > 0 && isfinite(2 * total) && isfinite(offset)) {
        stroke->dashes = dashes;
        stroke->dash_count = count;
        stroke->dash_offset = offset;
    }
}

static SvgNode *build_stroke(const SvgScope *scope, const Path *path, Box box) {
    SvgLoader *loader = scope->loader;
    const SvgInherited *style = &scope->style->inherited;
    Stroke stroke = {.width = svg_pixels(scope, style->stroke_width, SVG_DIAGONAL),
                     .cap = (LineCap)style->cap,
                     .join = (LineJoin)style->join,
                     .miter_limit = style->miter_limit,
                     .trim_to = 1};
    if (stroke.width <= 0 || (style->stroke.kind == SVG_PAINT_NONE && style->stroke.url.length == 0)) {
        return NULL;
    }
    /* A stroke that keeps its width is drawn in the root's space, and then mapped back. */
    Matrix to_pen = scope->to_root, from_pen = MATRIX_IDENTITY;
    bool keeps_width = scope->style->keeps_stroke_width && matrix_invert(&to_pen, &from_pen);
    from_pen = keeps_width ? from_pen : MATRIX_IDENTITY;
    path = keeps_width ? svg_path_mapped(loader, path, &to_pen) : path;
    if (!path) {
        return NULL;
    }
    if (style->dashes.length > 0) {
        read_dashes(scope, path, &stroke);
    }
    svg_charge(loader, path->point_count);
    SvgShape shape = {.geometry = {path, DRAW_PATH, 0},
                      .stroke = arena_copy(&loader->svg->arena, &stroke, sizeof stroke),
                      .keeps_width = keeps_width};
    Box ink = svg_stroke_box(path, &stroke);
    SvgNode *node = paint_shape(scope, style->stroke, shape, box, matrix_apply_box(&from_pen, ink));
    if (!node || !keeps_width) {
        return node;
    }
    node->ink = ink;
    if (node->shape.gradient) {
        SvgGradient gradient = *node->shape.gradient;
        gradient.transform = matrix_multiply(&to_pen, &gradient.transform);
        node->shape.gradient = arena_copy(&loader->svg->arena, &gradient, sizeof gradient);
    }
    node->shape.tiles = svg_transformed(svg_instance(loader, node->shape.tiles), &to_pen);
    return svg_transformed(node, &from_pen);
}

SvgNode *svg_painted(const SvgScope *scope, SvgGeometry geometry, Box box, SvgNode *markers) {
    SvgLoader *loader = scope->loader;
    const SvgInherited *style = &scope->style->inherited;
    Box ink = geometry.path->bounds;
    SvgShape shape = {.geometry = geometry, .color = {PIXEL_BLACK, false}};
    shape.even_odd = scope->is_clip ? style->clip_even_odd : style->fill_even_odd;
    bool has_inside = svg_box_has_area(ink) && geometry.path->point_count > 2;
    if (style->is_invisible || scope->is_clip) {
        return !style->is_invisible && has_inside ? svg_shape_node(loader, &shape, ink) : NULL;
    }
    SvgNode *parts[3] = {[SVG_MARKERS] = markers};
    if (has_inside) {
        parts[SVG_FILL] =
            svg_faded(loader, paint_shape(scope, style->fill, shape, box, ink), style->fill_opacity);
    }
    parts[SVG_STROKE] = svg_faded(loader, build_stroke(scope, geometry.path, box), style->stroke_opacity);
    SvgNodes nodes = {0};
    for (int i = 0; i < 3; i++) {
        svg_nodes_add(&nodes, parts[style->paint_order[i]]);
    }
    return svg_group(loader, nodes);
}
