/* The fill and stroke properties, and drawing a shape with them. */
#include "scene/style.h"

#include "base/number.h"

static const char *validate_dash(Value value) {
    double total = 0;
    for (size_t i = 0; i < value.items->count; i++) {
        if (value.items->values[i].number < 0) {
            return "can't hold a negative length";
        }
        total += value.items->values[i].number;
    }
    return value.items->count == 0 || (number_less(0, total) && isfinite(total))
               ? NULL
               : "must add up to more than 0";
}

const Property style_properties[STYLE_OWN] = {
    [STYLE_FILL] = {PAINT_PROPERTY("fill"), .fallback = "black", .grid_fallback = "white",
                    .yields_to = STYLE_STROKE,
                    .default_doc = "`black` (`white` on a grid); `none` if only `stroke` is given",
                    .doc = "The colour or gradient inside the shape."},
    [STYLE_FILL_RULE] = {"fill_rule", TYPE_WORD, .words = WORD_MASK(WORD_NONZERO) | WORD_MASK(WORD_EVEN_ODD),
                         .fallback = "nonzero",
                         .doc = "What counts as inside where the outline crosses itself, as in SVG."},
    [STYLE_STROKE] = {PAINT_PROPERTY("stroke"), .fallback = "none",
                      .doc = "The colour or gradient of its outline."},
    [STYLE_STROKE_WIDTH] = {"stroke_width", TYPE_NUMBER, .fallback = "1", .validate = validate_not_negative,
                            .doc =
                                "The thickness of the stroke. Half of it lies on each side of the outline."},
    [STYLE_CAP] = {"cap", TYPE_WORD,
                   .words = WORD_MASK(WORD_BUTT) | WORD_MASK(WORD_ROUND) | WORD_MASK(WORD_SQUARE),
                   .fallback = "butt", .doc = "The shape of a stroke's ends."},
    [STYLE_JOIN] = {"join", TYPE_WORD,
                    .words = WORD_MASK(WORD_MITER) | WORD_MASK(WORD_ROUND) | WORD_MASK(WORD_BEVEL),
                    .fallback = "miter",
                    .doc = "The shape of a stroke's corners. A mitre longer than 4 widths is bevelled."},
    [STYLE_DASH] = {"dash", TYPE_LIST, TYPE_NUMBER, .fallback = "[]", .validate = validate_dash,
                    .doc = "Makes the stroke dashed: `[6, 2]` draws 6 units, skips 2, and repeats."},
    [STYLE_DASH_OFFSET] = {"dash_offset", TYPE_NUMBER, .fallback = "0",
                           .doc = "How far into the dash pattern the outline starts."},
    [STYLE_TRIM] = {"trim", TYPE_VECTOR, .fallback = "(0, 1)",
                    .doc = "Strokes only part of the outline: `(0, 0.5)` is its first half. Past 1, it "
                           "continues from the beginning."},
    [STYLE_CHAR] = {"char", TYPE_STRING, .fallback = "\"#\"", .validate = validate_character,
                    .doc = "On a grid, the character that a shape is made of."},
};

Vec2 size_drawn(Vec2 size) {
    return (Vec2){size.x > 0 ? size.x : 0, size.y > 0 ? size.y : 0};
}

#define RADII_FORM "must be one number, or a list of four, clockwise from the top left"

const char *validate_corner_radius(Value value) {
    if (value.kind != TYPE_LIST) {
        return validate_not_negative(value);
    }
    const char *problem = value.items->count == 4 ? NULL : RADII_FORM;
    for (size_t i = 0; !problem && i < 4; i++) {
        problem = validate_not_negative(value.items->values[i]);
    }
    return problem;
}

/* Radii that change have not been validated, and an easing may take them below zero. */
static DrawItem rounded_box(Eval *eval, Arena *arena, Vec2 size, Value radius, Span span) {
    if (radius.kind != TYPE_LIST) {
        return (DrawItem){DRAW_RECT, .box = {size, radius.number > 0 ? radius.number : 0}};
    }
    if (radius.items->count != 4) {
        eval_fail(eval, span, "`corner_radius` " RADII_FORM);
    }
    double radii[4];
    bool alike = true;
    for (int i = 0; i < 4; i++) {
        radii[i] = fmax(radius.items->values[i].number, 0);
        alike &= radii[i] == radii[0];
    }
    return alike ? (DrawItem){DRAW_RECT, .box = {size, radii[0]}}
                 : (DrawItem){DRAW_PATH, .path = path_rect_with_radii(arena, size, radii)};
}

DrawItem style_rounded_box(const NodeDrawing *drawing, Vec2 size, int property) {
    const Expr *radius = drawing->node->values[property];
    return rounded_box(drawing->eval, &drawing->list->arena, size, eval_value(drawing->eval, radius),
                       radius->span);
}

Value derive_rounded_outline(const Call *call) {
    DrawItem box =
        rounded_box(call->eval, call->arena, size_drawn(call->args[0].vector), call->args[1], call->span);
    return value_internal(
        box.kind == DRAW_PATH ? box.path : path_rect(call->arena, box.box.size, box.box.corner_radius));
}

/* The checker can only validate constants. */
static Value read_validated(const NodeDrawing *drawing, int number) {
    const Expr *expr = drawing->node->values[number];
    Value value = eval_value(drawing->eval, expr);
    const char *problem = expr->op == EXPR_CONSTANT ? NULL : style_properties[number].validate(value);
    if (problem) {
        eval_fail(drawing->eval, expr->span, "`%s` %s", style_properties[number].name, problem);
    }
    return value;
}

/* Gives the gradient its place, and returns the way from its space to the canvas. It is never narrower than
 * `pen_width`, so that it shows across a flat line. */
static Matrix span_box(const NodeDrawing *drawing, Gradient *gradient, double pen_width) {
    const SceneInfo *info = &drawing->eval->scene->info;
    Vec2 corner = {0, 0}, size = {info->width, info->height};
    const Matrix *transform = &drawing->space;
    if (drawing->node->parent) {
        corner = node_value(drawing->eval, drawing->node, NODE_CORNER).vector;
        size = size_drawn(node_value(drawing->eval, drawing->node, NODE_SIZE).vector);
        transform = &drawing->transform;
    }
    Vec2 center = {corner.x + size.x / 2, corner.y + size.y / 2};
    Matrix unit;
    if (gradient->radial) {
        gradient->radius = 0.5;
        unit = matrix_place(center, 0, (Vec2){fmax(size.x, pen_width), fmax(size.y, pen_width)});
    } else {
        gradient->from = (Vec2){-0.5, 0};
        gradient->to = (Vec2){0.5, 0};
        Matrix turn = matrix_place(center, gradient->angle, (Vec2){1, 1});
        double length = fmax(fabs(size.x * turn.a) + fabs(size.y * turn.b), pen_width);
        unit = matrix_place(center, gradient->angle, (Vec2){length, length});
    }
    gradient->spans_box = false;
    return matrix_multiply(transform, &unit);
}

static Paint place_paint(const NodeDrawing *drawing, Value paint, double pen_width) {
    if (paint.kind == TYPE_COLOR) {
        return (Paint){.color = color_to_pixel(paint.color)};
    }
    /* Copied, as it may belong to a timeline step that ends before the list is drawn. */
    eval_charge(drawing->eval, paint.gradient->count, drawing->node->span);
    Arena *arena = &drawing->list->arena;
    Gradient *gradient = arena_copy(arena, paint.gradient, sizeof *gradient);
    gradient->stops = arena_copy(arena, gradient->stops, gradient->count * sizeof *gradient->stops);
    PlacedGradient placed = {gradient,
                             gradient->spans_box ? span_box(drawing, gradient, pen_width) : drawing->space};
    return (Paint){.gradient = arena_copy(arena, &placed, sizeof placed)};
}

Paint drawing_paint(const NodeDrawing *drawing, Value paint) {
    return place_paint(drawing, paint, 0);
}

static bool is_clear(Value paint) {
    return paint.kind == TYPE_COLOR && paint.color.a <= 0;
}

static DrawItem *add_painted(const NodeDrawing *drawing, const DrawItem *shape, Value paint,
                             const Stroke *stroke) {
    const Cell *stamp = NULL;
    if (drawing->eval->scene->info.on_grid) {
        Cell cell = cell_from_grapheme(read_validated(drawing, STYLE_CHAR).string);
        stamp = arena_copy(&drawing->list->arena, &cell, sizeof cell);
    }
    DrawItem *item = drawing_add_copy(drawing, shape);
    item->paint = place_paint(drawing, paint, stroke ? stroke->width : 0);
    item->stroke = stroke;
    item->stamp = stamp;
    return item;
}

static Stroke *read_stroke(const NodeDrawing *drawing, double width) {
    Eval *eval = drawing->eval;
    const Node *node = drawing->node;
    int cap = node_value(eval, node, STYLE_CAP).word;
    int join = node_value(eval, node, STYLE_JOIN).word;
    Vec2 trim = node_value(eval, node, STYLE_TRIM).vector;
    const Items *lengths = read_validated(drawing, STYLE_DASH).items;
    eval_charge(eval, lengths->count, node->span);
    double *dashes = arena_array(&drawing->list->arena, lengths->count, sizeof *dashes);
    for (size_t i = 0; i < lengths->count; i++) {
        dashes[i] = lengths->values[i].number;
    }
    Stroke stroke = {
        .width = width,
        .cap = cap == WORD_ROUND    ? CAP_ROUND
               : cap == WORD_SQUARE ? CAP_SQUARE
                                    : CAP_BUTT,
        .join = join == WORD_ROUND   ? JOIN_ROUND
                : join == WORD_BEVEL ? JOIN_BEVEL
                                     : JOIN_MITER,
        .dashes = dashes,
        .dash_count = lengths->count,
        .dash_offset = node_number(eval, node, STYLE_DASH_OFFSET),
        .trim_from = trim.x,
        .trim_to = number_equal(trim.x, trim.y) ? trim.x : trim.y,
    };
    return arena_copy(&drawing->list->arena, &stroke, sizeof stroke);
}

Stroke *style_stroke(const NodeDrawing *drawing, const DrawItem *shape, int property) {
    Value paint = node_value(drawing->eval, drawing->node, property);
    double width = is_clear(paint) ? 0 : node_number(drawing->eval, drawing->node, STYLE_STROKE_WIDTH);
    Stroke *stroke = width > 0 ? read_stroke(drawing, width) : NULL;
    if (stroke) {
        add_painted(drawing, shape, paint, stroke);
    }
    return stroke;
}

static inline void add_fill(const NodeDrawing *drawing, const DrawItem *shape) {
    Eval *eval = drawing->eval;
    const Node *node = drawing->node;
    Value fill = node_value(eval, node, STYLE_FILL);
    if (!is_clear(fill) || shape->kind == DRAW_TEXT) { /* spans may have fills of their own */
        bool even_odd = node_value(eval, node, STYLE_FILL_RULE).word == WORD_EVEN_ODD;
        add_painted(drawing, shape, fill, NULL)->even_odd = even_odd;
    }
}

void style_draw(const NodeDrawing *drawing, const DrawItem *shape) {
    add_fill(drawing, shape);
    style_stroke(drawing, shape, STYLE_STROKE);
}

static Marker read_marker(const NodeDrawing *drawing, int property) {
    int word = node_value(drawing->eval, drawing->node, property).word;
    return word == WORD_ARROW      ? MARKER_ARROW
           : word == WORD_TRIANGLE ? MARKER_TRIANGLE
           : word == WORD_DOT      ? MARKER_DOT
           : word == WORD_BAR      ? MARKER_BAR
                                   : MARKER_NONE;
}

static DrawItem outline_shape(const NodeDrawing *drawing) {
    return (DrawItem){DRAW_PATH, .path = node_value(drawing->eval, drawing->node, NODE_OUTLINE).internal};
}

void style_stroke_outline(const NodeDrawing *drawing, int property) {
    DrawItem shape = outline_shape(drawing);
    Stroke *stroke = style_stroke(drawing, &shape, property);
    if (stroke) {
        stroke->marker_start = read_marker(drawing, MARKED_START);
        stroke->marker_end = read_marker(drawing, MARKED_END);
    }
}

void style_draw_outline(const NodeDrawing *drawing) {
    DrawItem shape = outline_shape(drawing);
    add_fill(drawing, &shape);
    style_stroke_outline(drawing, STYLE_STROKE);
}
