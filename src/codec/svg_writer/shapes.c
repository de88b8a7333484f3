/* Rectangles, ellipses and paths, and the strokes that SVG has no attribute for: trims and markers. */
#include "base/limits.h"
#include "base/number.h"
#include "codec/svg_writer/builder.h"
#include "codec/svg_writer/stretch.h"

#define LEAST_CHORD 0.9     /* of the outline under a marker, for that to count as straight */
#define HEAD_FLATNESS 0.004 /* of the pen's width: how far a round marker may stray from its curve */

static Arena *scratch_of(const Parent *parent) {
    return &parent->builder->document.scratch;
}

static const Path *outline_of(const Parent *parent, const DrawItem *item) {
    return item->kind == DRAW_PATH   ? item->path
           : item->kind == DRAW_RECT ? path_rect(scratch_of(parent), item->box.size, item->box.corner_radius)
                                     : path_ellipse(scratch_of(parent), item->box.size);
}

static size_t count_subpaths(const DrawItem *item) {
    size_t count = item->kind != DRAW_PATH;
    for (size_t i = 0; item->kind == DRAW_PATH && i < item->path->verb_count; i++) {
        count += item->path->verbs[i] == PATH_MOVE;
    }
    return count;
}

static bool is_one_loop(const DrawItem *item) {
    return count_subpaths(item) == 1 &&
           (item->kind != DRAW_PATH || item->path->verbs[item->path->verb_count - 1] == PATH_CLOSE);
}

/* Pens */

/* A trim is one dash. Where it wraps, and round a loop, the dashes repeat with the outline's length.
 * Elsewhere a longer gap keeps the next dash's cap away from the outline's end. */
static void set_trim(const Parent *leaf, const Stroke *stroke, double length, bool is_loop) {
    double tolerance = length_tolerance(leaf), share = fmin(stroke->trim_to - stroke->trim_from, 1);
    double from = share < 1 ? stroke->trim_from - (is_loop ? 0 : number_floor(stroke->trim_from)) : 0;
    bool repeats = is_loop || number_less(1, from + share);
    double dashes[] = {share * length + (share < 1 ? 0 : tolerance),
                       repeats ? (1 - share) * length : 2 * length};
    double laps = repeats ? fabs(from) + 2 : 1; /* an error in the period adds up */
    element_set(&leaf->builder->document, leaf->element, ATTRIBUTE_DASHES,
                (TrackValue){repeats ? "repeats" : NULL, .numbers = dashes, .count = 2}, tolerance / laps,
                MOTION_SMOOTH);
    set_length(leaf, ATTRIBUTE_DASH_OFFSET, -from * length);
}

static void set_dashes(const Parent *leaf, const Stroke *stroke, double unit, double length) {
    double *dashes = arena_array(scratch_of(leaf), stroke->dash_count, sizeof *dashes), period = 0;
    for (size_t i = 0; i < stroke->dash_count; i++) {
        period += dashes[i] = stroke->dashes[i] / unit;
    }
    /* An error in one dash adds up along the outline. */
    double repeats = fmax(length / period, 1) * (double)stroke->dash_count;
    element_set(&leaf->builder->document, leaf->element, ATTRIBUTE_DASHES,
                (TrackValue){"dashes", .numbers = dashes, .count = stroke->dash_count},
                length_tolerance(leaf) / repeats, MOTION_SMOOTH);
    set_length(leaf, ATTRIBUTE_DASH_OFFSET, stroke->dash_offset / unit);
}

void set_stroke(const Parent *leaf, const DrawItem *item, double unit, double length, Rect bounds) {
    static const char *const caps[] = {[CAP_BUTT] = "butt", [CAP_ROUND] = "round", [CAP_SQUARE] = "square"};
    static const char *const joins[] = {
        [JOIN_MITER] = "miter", [JOIN_ROUND] = "round", [JOIN_BEVEL] = "bevel"};
    Document *document = &leaf->builder->document;
    const Stroke *stroke = item->stroke;
    set_paint(leaf, ATTRIBUTE_STROKE, &item->paint, bounds);
    /* A thin line's width shows as its strength. */
    element_set_number(document, leaf->element, ATTRIBUTE_STROKE_WIDTH, stroke->width / unit,
                       length_tolerance(leaf) / 4);
    element_set_word(document, leaf->element, ATTRIBUTE_CAP, caps[stroke->cap]);
    element_set_word(document, leaf->element, ATTRIBUTE_JOIN, joins[stroke->join]);
    element_set_number(document, leaf->element, ATTRIBUTE_MITER_LIMIT, stroke_miter_limit(stroke), 0.01);
    if (length > 0) { /* Chromium measures curves short, which would move the dashes along them */
        element_set_number(document, leaf->element, ATTRIBUTE_PATH_LENGTH, length,
                           length_tolerance(leaf) / 4);
    }
    if (stroke->dash_count > 0) {
        set_dashes(leaf, stroke, unit, length);
    } else if (stroke_is_trimmed(stroke) || (length > 0 && element_find(leaf->element, ATTRIBUTE_DASHES))) {
        set_trim(leaf, stroke, length, is_one_loop(item));
    } else {
        element_set_word(document, leaf->element, ATTRIBUTE_DASHES, "0");
    }
}

/* One element */

static void set_path(const Parent *leaf, const Path *path) {
    Document *document = &leaf->builder->document;
    TrackValue value = path_value(path, &document->scratch);
    value.word = document_word(document, str_from(value.word));
    element_set(document, leaf->element, ATTRIBUTE_D, value, length_tolerance(leaf), MOTION_SMOOTH);
}

static void set_box(const Parent *leaf, const DrawItem *item, Vec2 corner) {
    Vec2 size = item->box.size;
    if (item->kind == DRAW_RECT) {
        set_length(leaf, ATTRIBUTE_X, corner.x);
        set_length(leaf, ATTRIBUTE_Y, corner.y);
        set_length(leaf, ATTRIBUTE_WIDTH, size.x);
        set_length(leaf, ATTRIBUTE_HEIGHT, size.y);
        set_length(leaf, ATTRIBUTE_RX, fmin(item->box.corner_radius, fmin(size.x, size.y) / 2));
        return;
    }
    set_length(leaf, ATTRIBUTE_CX, corner.x + size.x / 2);
    set_length(leaf, ATTRIBUTE_CY, corner.y + size.y / 2);
    set_length(leaf, size.x == size.y ? ATTRIBUTE_R : ATTRIBUTE_RX, size.x / 2);
    if (size.x != size.y) {
        set_length(leaf, ATTRIBUTE_RY, size.y / 2);
    }
}

/* SVG's own shapes start their dashes elsewhere, and aren't stroked once they are flat. */
static const char *tag_of(const DrawItem *item, const Stroke *stroke) {
    if (item->kind == DRAW_PATH || (stroke && (item->box.size.x == 0 || item->box.size.y == 0 ||
                                               (item->kind == DRAW_ELLIPSE && stroke_is_broken(stroke))))) {
        return "path";
    }
    return item->kind == DRAW_RECT ? "rect" : item->box.size.x == item->box.size.y ? "circle" : "ellipse";
}

static void build_element(const Parent *parent, const DrawItem *fill, const DrawItem *stroke, Rect bounds,
                          uint64_t key) {
    const DrawItem *item = fill ? fill : stroke;
    const Stroke *pen = stroke ? stroke->stroke : NULL;
    const char *tag = tag_of(item, pen);
    bool is_path = strcmp(tag, "path") == 0;
    /* A box that is only moved has its place in its own attributes. */
    Matrix local = matrix_multiply(&parent->from_canvas, &item->transform);
    bool is_upright = !is_path && number_equal(local.a, 1) && number_equal(local.b, 0) &&
                      number_equal(local.c, 0) && number_equal(local.d, 1);
    key = key_with(key_with(key_with(1, key), paint_form(parent->builder, fill ? &fill->paint : NULL)),
                   paint_form(parent->builder, stroke ? &stroke->paint : NULL));
    Parent leaf;
    if (!transform_is_finite(&local) ||
        !open_child(parent, (Identity){tag, NULL, key}, is_upright ? &parent->to_canvas : &item->transform,
                    bounds, &leaf)) {
        return;
    }
    if (is_path) {
        set_path(&leaf, outline_of(parent, item));
    } else {
        set_box(&leaf, item, is_upright ? (Vec2){local.e, local.f} : (Vec2){0, 0});
    }
    set_opacity(&leaf, item->opacity);
    set_paint(&leaf, ATTRIBUTE_FILL, fill ? &fill->paint : NULL, bounds);
    if (fill) {
        element_set_word(&parent->builder->document, leaf.element, ATTRIBUTE_FILL_RULE,
                         fill->even_odd ? "evenodd" : "nonzero");
    }
    if (pen) {
        bool is_measured = stroke_is_broken(pen) || element_find(leaf.element, ATTRIBUTE_DASHES);
        set_stroke(&leaf, stroke, 1, is_measured ? path_length(outline_of(parent, item)) : 0, bounds);
    } else {
        set_paint(&leaf, ATTRIBUTE_STROKE, NULL, bounds);
    }
    mark_shown(&leaf, bounds, item->opacity * (pen ? fmin(pen->trim_to - pen->trim_from, 1) : 1));
}

/* Trims */

/* Of one subpath. A trim is a dash, so a stroke that has dashes of its own is cut short instead. */
static void build_subpath(const Parent *parent, const DrawItem *item, Rect bounds, uint64_t key) {
    const Stroke *stroke = item->stroke;
    if (stroke->dash_count == 0 || !stroke_is_trimmed(stroke)) {
        build_element(parent, NULL, item, bounds, key);
        return;
    }
    const Path *path = outline_of(parent, item);
    double from = stroke->trim_from - floor(stroke->trim_from),
           to = from + stroke->trim_to - stroke->trim_from;
    const double stretches[2][2] = {{from, fmin(to, 1)}, {0, to - 1}};
    for (int i = 0; i < 2 && number_less(stretches[i][0], stretches[i][1]); i++) {
        Stroke pen = *stroke;
        pen.trim_from = 0;
        pen.trim_to = 1;
        pen.dash_offset += stretches[i][0] * path_length(path);
        DrawItem part = *item;
        part.kind = DRAW_PATH;
        part.path = path_stretch(path, stretches[i][0], stretches[i][1], scratch_of(parent));
        part.stroke = &pen;
        build_element(parent, NULL, &part, bounds, key);
    }
}

/* Dashes start again with each subpath, so a trim through several needs an element for each. */
static void build_subpaths(const Parent *parent, const DrawItem *item, Rect bounds) {
    const Path *path = item->path;
    double total = path_length(path), passed = 0;
    for (size_t verb = 0, point = 0, index = 0; verb < path->verb_count; index++) {
        size_t verbs = 0, points = 0;
        do {
            uint8_t next = path->verbs[verb + verbs++];
            points += next == PATH_CUBIC ? 3 : next != PATH_CLOSE;
        } while (verb + verbs < path->verb_count && path->verbs[verb + verbs] != PATH_MOVE);
        DrawItem part = *item;
        part.path = path_adopt(scratch_of(parent), path->verbs + verb, verbs, path->points + point, points);
        double start = passed;
        passed += path_length(part.path);
        Stroke pen = stroke_trimmed_part(item->stroke, start / total, passed / total);
        part.stroke = &pen;
        if (passed > start && pen.trim_to > pen.trim_from) {
            build_subpath(parent, &part, bounds, index);
        }
        verb += verbs;
        point += points;
    }
}

static void build_trimmed(const Parent *parent, const DrawItem *item, Rect bounds, uint64_t key) {
    const Stroke *stroke = item->stroke;
    if (!(stroke->trim_to > stroke->trim_from)) {
        return;
    }
    Parent group;
    if (!stroke_is_trimmed(stroke) || count_subpaths(item) == 1) {
        build_subpath(parent, item, bounds, key);
    } else if (open_child(parent, (Identity){"g", NULL, key}, &item->transform, bounds, &group)) {
        build_subpaths(&group, item, bounds);
    }
}

/* Markers */

/* Leaves the heads in the builder's `area`, and trims the pen back to them. */
static void add_markers(Builder *builder, const Path *path, Stroke *pen) {
    const Box everywhere = {{-FLAT_FAR, -FLAT_FAR}, {FLAT_FAR, FLAT_FAR}};
    double size = point_norm(point_difference(path->bounds.max, path->bounds.min));
    double flatness = fmax(pen->width * HEAD_FLATNESS, size * 1e-6);
    builder->stroker = builder->stroker ? builder->stroker : stroker_create();
    polylines_reset(&builder->lines, everywhere, flatness, LIMIT_FRAME_SEGMENTS);
    polylines_reset(&builder->area, everywhere, flatness, LIMIT_FRAME_SEGMENTS);
    builder->lines.measured = true;
    flatten_path(&builder->lines, path, &MATRIX_IDENTITY);
    if (builder->stroker && !builder->lines.failed) {
        stroke_add_markers(builder->stroker, pen, &builder->lines, &builder->pieces, &MATRIX_IDENTITY,
                           &builder->area);
    }
    if (!builder->stroker || builder->lines.failed || builder->area.failed) {
        document_fail(&builder->document);
    }
}

/* A full-sized head that points right, with its tip at the origin. It stands on an outline whose last two
 * legs lead there from `chord` to the left, by way of a corner that is `bend` to the side. `length` gets how
 * much of the outline it takes. */
static const Path *head_path(const Parent *parent, Stroke pen, Marker marker, double chord, double bend,
                             double *length) {
    Builder *builder = parent->builder;
    const Vec2 legs[] = {
        {-chord - 2 * stroke_marker_reach(&pen), 0}, {-chord, 0}, {-chord / 2, bend}, {0, 0}};
    const Path *outline = path_polygon(scratch_of(parent), legs, COUNT_OF(legs), false);
    pen.marker_start = MARKER_NONE;
    pen.marker_end = marker;
    pen.trim_from = 0;
    pen.trim_to = 1;
    add_markers(builder, outline, &pen);
    *length = (1 - pen.trim_to) * path_length(outline);
    const Polylines *area = &builder->area;
    uint8_t *verbs = arena_alloc(scratch_of(parent), area->point_count);
    Vec2 *points = arena_array(scratch_of(parent), area->point_count, sizeof *points);
    size_t count = 0;
    for (const Contour *contour = area->contours;
         count < area->point_count && contour < area->contours + area->contour_count; contour++) {
        for (size_t i = 0; i < contour->count; i++, count++) {
            verbs[count] = i == 0 ? PATH_MOVE : PATH_LINE;
            points[count] = area->points[contour->first + i].at;
        }
    }
    return path_adopt(scratch_of(parent), verbs, count, points, count);
}

static Vec2 point_along(const Path *path, double fraction) {
    return path_place(path, number_less(1, fraction) ? fraction - 1 : fraction).point;
}

/* The head keeps its shape, and is moved, turned and shrunk to lie between two fractions of the outline. */
static void build_head(const Parent *parent, const DrawItem *item, bool is_end, double tip, double back) {
    Marker marker = is_end ? item->stroke->marker_end : item->stroke->marker_start;
    if (marker == MARKER_NONE) {
        return;
    }
    double length;
    DrawItem head = {DRAW_PATH, .opacity = 1, .paint = item->paint,
                     .path = head_path(parent, *item->stroke, marker, 0, 0, &length)};
    Vec2 at = point_along(item->path, tip), heading = point_difference(at, point_along(item->path, back));
    double scale = fabs(tip - back) * path_length(item->path) / length;
    scale = scale > 0.999 ? 1 : scale;
    double chord = point_norm(heading) / scale;
    if (chord < LEAST_CHORD * length) { /* at a sharp bend, a straight neck would stick out behind */
        head.path = head_path(parent, *item->stroke, marker, chord, sqrt(length * length - chord * chord) / 2,
                              &length);
    }
    Matrix place = matrix_place(at, number_direction(heading.x, heading.y), (Vec2){scale, scale});
    head.transform = matrix_multiply(&item->transform, &place);
    build_element(parent, &head, NULL, bounds_of(parent, head.path->bounds, &head.transform), 2 + is_end);
}

static void build_marked(const Parent *parent, const DrawItem *item, Rect bounds, uint64_t key) {
    const Stroke *asked = item->stroke;
    Parent group;
    if (!(asked->trim_to > asked->trim_from) || !isnormal(path_length(item->path)) ||
        !open_child(parent, (Identity){"g", NULL, key + 2}, &item->transform, bounds, &group)) {
        return;
    }
    /* The heads overlap the shaft, so all fade as one picture. */
    DrawItem solid = *item;
    solid.opacity = 1;
    solid.paint.color |= PIXEL_BLACK;
    set_opacity(&group, item->opacity * (item->paint.gradient ? 1 : pixel_alpha(item->paint.color) / 255.0));

    Stroke pen = *asked;
    add_markers(parent->builder, item->path, &pen);
    double share = fmin(asked->trim_to - asked->trim_from, 1);
    double from = share < 1 || is_one_loop(item) ? asked->trim_from - floor(asked->trim_from) : 0;
    DrawItem shaft = solid;
    shaft.stroke = &pen;
    build_trimmed(&group, &shaft, bounds, 0);
    build_head(&group, &solid, false, from, pen.trim_from);
    build_head(&group, &solid, true, from + share, pen.trim_to);
}

bool shapes_can_join(const DrawItem *fill, const DrawItem *stroke) {
    const Stroke *pen = stroke->stroke;
    if (fill->stroke || !pen || fill->kind != stroke->kind || fill->opacity < 1 || stroke->opacity < 1 ||
        stroke_is_trimmed(pen) || stroke_has_markers(pen) ||
        !transform_equal(&fill->transform, &stroke->transform)) {
        return false;
    }
    return fill->kind == DRAW_PATH
               ? fill->path == stroke->path
               : fill->box.size.x == stroke->box.size.x && fill->box.size.y == stroke->box.size.y &&
                     fill->box.corner_radius == stroke->box.corner_radius;
}

void build_shape(const Parent *parent, const DrawItem *fill, const DrawItem *stroke, Rect bounds,
                 uint64_t key) {
    if (fill) {
        build_element(parent, fill, stroke, bounds, key);
    } else if (stroke->kind == DRAW_PATH && stroke_has_markers(stroke->stroke)) {
        build_marked(parent, stroke, bounds, key);
    } else {
        build_trimmed(parent, stroke, bounds, key);
    }
}
