/* Colours and gradients. */
#include "codec/svg_writer/builder.h"

/* SVG blends a stop's colour apart from its alpha, and scenes blend them together. Where that shows, the way
 * from one stop to the next is cut into this many. */
#define STOP_PARTS 8

void set_color(const Parent *parent, Element *element, AttributeName name, Color color) {
    Builder *builder = parent->builder;
    /* White makes a mask right in the viewers that only know masks by luminance. */
    color = parent->is_alpha_mask ? (Color){255, 255, 255, color.a} : color;
    element_set(&builder->document, element, name,
                (TrackValue){.numbers = (double[]){color.r, color.g, color.b}, .count = 3}, builder->levels,
                MOTION_ROUNDED);
    element_set(&builder->document, element, name + 1,
                (TrackValue){.numbers = (double[]){color.a}, .count = 1}, builder->levels / 255,
                MOTION_ROUNDED);
}

typedef ARENA_LIST(GradientStop) StopList;

static void add_stops_between(StopList *list, const GradientStop *from, const GradientStop *to,
                              Arena *arena) {
    Color a = from->color, b = to->color;
    if (a.a == b.a || (a.r == b.r && a.g == b.g && a.b == b.b) || from->offset == to->offset) {
        return;
    }
    if (a.a == 0 || b.a == 0) {
        GradientStop clear = a.a == 0 ? (GradientStop){from->offset, {b.r, b.g, b.b, 0}}
                                      : (GradientStop){to->offset, {a.r, a.g, a.b, 0}};
        ARENA_PUSH(arena, *list, clear);
        return;
    }
    for (int i = 1; i < STOP_PARTS; i++) {
        double share = (double)i / STOP_PARTS;
        GradientStop stop = {from->offset + share * (to->offset - from->offset), color_lerp(a, b, share)};
        ARENA_PUSH(arena, *list, stop);
    }
}

static StopList list_stops(const Gradient *gradient, Arena *arena) {
    StopList list = {0};
    for (size_t i = 0; i < gradient->count; i++) {
        if (i > 0 && !gradient->straight_alpha) {
            add_stops_between(&list, &gradient->stops[i - 1], &gradient->stops[i], arena);
        }
        ARENA_PUSH(arena, list, gradient->stops[i]);
    }
    return list;
}

/* A radial gradient's centre is in its transform, because leaving `cx` out would mean the canvas's middle. */
static void set_geometry(const Parent *space, const Gradient *gradient) {
    static const char *const spreads[] = {
        [SPREAD_PAD] = "pad", [SPREAD_REPEAT] = "repeat", [SPREAD_REFLECT] = "reflect"};
    element_set_word(&space->builder->document, space->element, ATTRIBUTE_SPREAD, spreads[gradient->spread]);
    if (gradient->radial) {
        set_length(space, ATTRIBUTE_R, gradient->radius);
        set_length(space, ATTRIBUTE_FX, gradient->focus.x);
        set_length(space, ATTRIBUTE_FY, gradient->focus.y);
        set_length(space, ATTRIBUTE_FR, gradient->focus_radius);
    } else {
        set_length(space, ATTRIBUTE_X1, gradient->from.x);
        set_length(space, ATTRIBUTE_Y1, gradient->from.y);
        set_length(space, ATTRIBUTE_X2, gradient->to.x);
        set_length(space, ATTRIBUTE_Y2, gradient->to.y);
    }
}

/* NULL if its space is flat. */
static Element *build_gradient(const Parent *leaf, AttributeName name, const PlacedGradient *placed,
                               Rect bounds) {
    Builder *builder = leaf->builder;
    Document *document = &builder->document;
    const Gradient *gradient = placed->gradient;
    Parent space = *leaf;
    space.to_canvas =
        gradient->radial ? matrix_translated(&placed->transform, gradient->from) : placed->transform;
    if (!matrix_invert(&space.to_canvas, &space.from_canvas)) {
        return NULL;
    }
    StopList stops = list_stops(gradient, &document->scratch);
    Identity identity =
        gradient->radial
            ? (Identity){"radialGradient", " gradientUnits=\"userSpaceOnUse\" cx=\"0\" cy=\"0\"", 0}
            : (Identity){"linearGradient", " gradientUnits=\"userSpaceOnUse\"", 0};
    identity.key = stops.count * ATTRIBUTE_COUNT + name;
    space.element = element_resource(document, leaf->element, identity);
    Box area = box_of_rect(bounds);
    box_include(&area, (Vec2){space.to_canvas.e, space.to_canvas.f});
    Matrix local = matrix_multiply(&leaf->from_canvas, &space.to_canvas);
    double pixel = 1 / stroke_scale(&leaf->to_canvas);
    set_transform(builder, space.element, &local,
                  (point_norm(point_difference(area.max, area.min)) + 1) * pixel, pixel);
    set_geometry(&space, gradient);
    double length =
        gradient->radial ? gradient->radius : point_norm(point_difference(gradient->to, gradient->from));
    for (size_t i = 0; i < stops.count; i++) {
        Element *stop = element_child(document, space.element, (Identity){.tag = "stop"});
        element_set_number(document, stop, ATTRIBUTE_OFFSET, stops.items[i].offset,
                           fmin(length_tolerance(&space) / length, 0.01));
        set_color(leaf, stop, ATTRIBUTE_STOP_COLOR, stops.items[i].color);
    }
    return space.element;
}

uint64_t paint_form(Builder *builder, const Paint *paint) {
    if (!paint || !paint->gradient) {
        return paint != NULL;
    }
    const Gradient *gradient = paint->gradient->gradient;
    bool is_flat = !matrix_invert(&paint->gradient->transform, &(Matrix){0});
    return is_flat ? 0 : 2 * list_stops(gradient, &builder->document.scratch).count + gradient->radial;
}

void set_paint(const Parent *leaf, AttributeName name, const Paint *paint, Rect bounds) {
    Builder *builder = leaf->builder;
    if (paint && !paint->gradient) {
        set_color(leaf, leaf->element, name, color_from_pixel(paint->color));
        return;
    }
    element_set_link(&builder->document, leaf->element, name,
                     paint ? build_gradient(leaf, name, paint->gradient, bounds) : NULL);
    if (paint) {
        element_set_number(&builder->document, leaf->element, name + 1, 1, builder->levels / 255);
    }
}
