/* The basic shapes and paths, and their markers. */
#include "codec/svg/build.h"

#include "base/number.h"
#include "codec/svg/outline.h"
#include "draw/path_svg.h"

/* Markers */

typedef struct {
    const SvgNode *node; /* with its reference point at the origin */
    double degrees;
    bool follows, reverses_at_start;
} SvgMarker;

typedef struct {
    SvgLoader *loader;
    SvgMarker markers[3]; /* start, middle and end */
    SvgNodes placed;
} Marking;

static SvgNode *marker_contents(SvgScope *scope, double pen) {
    Box viewport = {{0, 0}, {0, 0}};
    viewport.max.x = svg_pixels_of(scope, "markerWidth", SVG_ACROSS, 3);
    viewport.max.y = svg_pixels_of(scope, "markerHeight", SVG_DOWN, 3);
    Box view = viewport, given;
    view = svg_view_box_of(scope, &given) ? given : view;
    if (!svg_box_has_area(view) || !svg_box_has_area(viewport)) {
        return NULL;
    }
    Matrix fit = svg_fit(view, viewport, svg_text_of(scope, "preserveAspectRatio"));
    scope->viewport = svg_box_size(view);
    Vec2 reference = matrix_apply(&fit, svg_point_of(scope, "refX", "refY"));
    double scale = str_is(svg_text_of(scope, "markerUnits"), "userSpaceOnUse") ? 1 : pen;
    Matrix place = {scale, 0, 0, scale, -reference.x * scale, -reference.y * scale};
    Matrix whole = matrix_multiply(&place, &fit);
    scope->to_root = matrix_multiply(&scope->to_root, &whole);
    SvgNode *node = svg_transformed(svg_build_children(scope).node, &fit);
    node = scope->style->overflows ? node : svg_clipped_to_box(scope->loader, node, viewport);
    return svg_transformed(node, &place);
}

static SvgMarker build_marker(const SvgScope *shape, Str url) {
    SvgElement *element = svg_follow(shape, url, "marker");
    if (!element || !svg_enter(shape, element)) {
        return (SvgMarker){0};
    }
    SvgScope scope = svg_scope_apart(shape, element);
    scope.context = shape->style;
    Str orient = svg_text_of(&scope, "orient");
    SvgMarker marker = {
        marker_contents(&scope, svg_pixels(shape, shape->style->inherited.stroke_width, SVG_DIAGONAL)), 0,
        svg_accept(&orient, "auto"), false};
    marker.reverses_at_start = svg_accept(&orient, "-start-reverse");
    svg_read_degrees(&orient, &marker.degrees);
    svg_leave(shape, element);
    return marker;
}

static void place_marker(Marking *marking, int which, const SvgVertex *vertex) {
    const SvgMarker *marker = &marking->markers[which];
    if (!marker->node) {
        return;
    }
    Vec2 way = {vertex->arriving.x + vertex->leaving.x, vertex->arriving.y + vertex->leaving.y};
    way = way.x == 0 && way.y == 0 ? (Vec2){-vertex->arriving.y, vertex->arriving.x} : way;
    double degrees = marker->follows ? number_direction(way.x, way.y) : marker->degrees;
    Matrix place =
        matrix_place(vertex->at, degrees + (which == 0 && marker->reverses_at_start ? 180 : 0), (Vec2){1, 1});
    svg_nodes_add(&marking->placed, svg_transformed(svg_instance(marking->loader, marker->node), &place));
}

static void mark_vertex(void *context, const SvgVertex *vertex) {
    if (vertex->is_first) {
        place_marker(context, 0, vertex);
    }
    if (vertex->is_last || !vertex->is_first) {
        place_marker(context, vertex->is_last ? 2 : 1, vertex);
    }
}

static SvgNode *build_markers(const SvgScope *scope, const Path *path) {
    Marking marking = {.loader = scope->loader};
    bool has_any = false;
    for (int i = 0; i < 3 && !scope->is_clip; i++) {
        marking.markers[i] = build_marker(scope, scope->style->inherited.markers[i]);
        has_any |= marking.markers[i].node != NULL;
    }
    if (has_any) {
        svg_charge(scope->loader, 4 * path->point_count);
        svg_path_vertices(path, mark_vertex, &marking);
    }
    return svg_group(scope->loader, marking.placed);
}

/* Shapes */

static SvgBuilt build_shape(const SvgScope *scope, SvgGeometry geometry, bool has_markers) {
    const Path *path = geometry.path;
    if (!path || path->verb_count == 0) {
        return SVG_NOTHING;
    }
    SvgNode *markers = has_markers ? build_markers(scope, path) : NULL;
    return (SvgBuilt){svg_painted(scope, geometry, path->bounds, markers), path->bounds};
}

/* One that is absent is as the other. */
static Vec2 radii_of(const SvgScope *scope) {
    double x = svg_pixels_of(scope, "rx", SVG_ACROSS, -1), y = svg_pixels_of(scope, "ry", SVG_DOWN, -1);
    return (Vec2){fmax(x < 0 ? y : x, 0), fmax(y < 0 ? x : y, 0)};
}

SvgBuilt svg_build_rect(const SvgScope *scope) {
    Vec2 size = svg_point_of(scope, "width", "height"), radii = radii_of(scope);
    if (size.x <= 0 || size.y <= 0) {
        return SVG_NOTHING;
    }
    radii = radii.x > 0 && radii.y > 0 ? (Vec2){fmin(radii.x, size.x / 2), fmin(radii.y, size.y / 2)}
                                       : (Vec2){0, 0};
    const Path *path = svg_rect_path(scope->loader, svg_box_at(svg_point_of(scope, "x", "y"), size), radii);
    return build_shape(scope, (SvgGeometry){path, radii.x == radii.y ? DRAW_RECT : DRAW_PATH, radii.x},
                       false);
}

static SvgBuilt build_oval(const SvgScope *scope, Vec2 radii) {
    if (radii.x <= 0 || radii.y <= 0) {
        return SVG_NOTHING;
    }
    const Path *path = svg_ellipse_path(scope->loader, svg_point_of(scope, "cx", "cy"), radii);
    return build_shape(scope, (SvgGeometry){path, DRAW_ELLIPSE, 0}, false);
}

SvgBuilt svg_build_circle(const SvgScope *scope) {
    double radius = svg_pixels_of(scope, "r", SVG_DIAGONAL, 0);
    return build_oval(scope, (Vec2){radius, radius});
}

SvgBuilt svg_build_ellipse(const SvgScope *scope) {
    return build_oval(scope, radii_of(scope));
}

SvgBuilt svg_build_line(const SvgScope *scope) {
    Vec2 ends[2];
    ends[0] = svg_point_of(scope, "x1", "y1");
    ends[1] = svg_point_of(scope, "x2", "y2");
    return build_shape(
        scope, (SvgGeometry){path_polygon(&scope->loader->svg->arena, ends, 2, false), DRAW_PATH, 0}, true);
}

static const Path *read_points(const SvgScope *scope) {
    SvgLoader *loader = scope->loader;
    Str text = svg_text_of(scope, "points");
    buffer_clear(&loader->buffer);
    for (Vec2 point; svg_read_number(&text, &point.x) && svg_read_number(&text, &point.y);) {
        buffer_append(&loader->buffer, &point, sizeof point);
    }
    if (loader->buffer.failed) {
        svg_fail_memory(loader);
    }
    if (!svg_at_end(text)) {
        svg_warn(loader, scope->element->span,
                 "`points` is drawn only as far as `%.*s`, which is not a number",
                 STR_ARGS(svg_excerpt(svg_trim(text))));
    }
    return path_polygon(&loader->svg->arena, (const Vec2 *)loader->buffer.data,
                        loader->buffer.length / sizeof(Vec2), svg_element_is(scope->element, "polygon"));
}

SvgBuilt svg_build_polyline(const SvgScope *scope) {
    SvgElement *element = scope->element;
    element->made = element->made ? element->made : read_points(scope);
    return build_shape(scope, (SvgGeometry){element->made, DRAW_PATH, 0}, true);
}

const Path *svg_path_of(const SvgScope *scope) {
    SvgElement *element = scope->element;
    if (!element->made) {
        char problem[PATH_PROBLEM_SIZE];
        element->made =
            path_from_svg_until_mistake(&scope->loader->svg->arena, svg_text_of(scope, "d"), problem);
        if (problem[0]) {
            svg_warn(scope->loader, element->span, "this path is %s: %s",
                     element->made ? "drawn only as far as a mistake" : "left out", problem);
        }
    }
    return element->made;
}

SvgBuilt svg_build_path(const SvgScope *scope) {
    return build_shape(scope, (SvgGeometry){svg_path_of(scope), DRAW_PATH, 0}, true);
}
