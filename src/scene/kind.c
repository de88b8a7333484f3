#include "scene/kind.h"

#include "base/utf8.h"
#include "scene/placement.h"
#include "scene/sprite.h"

const Kind *const node_kinds[] = {
    &rect_kind,   &circle_kind, &ellipse_kind, &line_kind,    &polygon_kind, &path_kind, &text_kind,
    &sprite_kind, &state_kind,  &pixels_kind,  &tilemap_kind, &group_kind,   &mask_kind, NULL,
};

int kind_property_limit(const Kind *kind) {
    int shared = kind->styled ? STYLE_OWN : NODE_OWN;
    return kind->property_count > shared ? kind->property_count : shared;
}

const Property *kind_property(const Kind *kind, int number) {
    if (number < kind->property_count && kind->properties[number].name) {
        return &kind->properties[number];
    }
    if (kind->standalone || number == 0) {
        return NULL;
    }
    if (number < NODE_OWN) {
        return &node_properties[number];
    }
    return kind->styled && number < STYLE_OWN ? &style_properties[number] : NULL;
}

int kind_find_property(const Kind *kind, Str name) {
    for (int number = kind_first_property(kind), limit = kind_property_limit(kind); number < limit;
         number++) {
        const Property *property = kind_property(kind, number);
        if (property && property->name[0] == name.data[0] && str_is(name, property->name)) {
            return number;
        }
    }
    return 0;
}

static double lowest(Value value) {
    return value.kind == TYPE_VECTOR && value.vector.y < value.vector.x ? value.vector.y : value.number;
}

const char *validate_not_negative(Value value) {
    return lowest(value) < 0 ? "can't be negative" : NULL;
}

const char *validate_positive(Value value) {
    return lowest(value) > 0 ? NULL : "must be above 0";
}

const char *validate_character(Value value) {
    bool fits = utf8_grapheme_count(value.string) == 1 && utf8_grapheme_width(value.string) == 1;
    return fits ? NULL : "must be one character, one cell wide";
}

Value paint_from_word(const Call *call) {
    (void)call;
    return value_color((Color){0, 0, 0, 0});
}

DrawItem *drawing_add(const Drawing *drawing, DrawKind kind) {
    DrawItem *item = draw_list_add(drawing->list);
    if (!item) {
        eval_fail(drawing->eval, drawing->node->span, "out of memory");
    }
    item->kind = kind;
    item->key = drawing->node->index;
    item->opacity = 1;
    item->transform = drawing->transform;
    item->origin = &drawing->node->span;
    return item;
}

Paint drawing_paint(const Drawing *drawing, Value paint) {
    if (paint.kind == TYPE_COLOR) {
        return (Paint){.color = color_to_pixel(paint.color)};
    }
    /* Copied, as it may belong to a timeline step that ends before the list is drawn. */
    eval_charge(drawing->eval, paint.gradient->count, drawing->node->span);
    Arena *arena = &drawing->list->arena;
    Gradient *gradient = arena_copy(arena, paint.gradient, sizeof *gradient);
    gradient->stops = arena_copy(arena, gradient->stops, gradient->count * sizeof *gradient->stops);
    PlacedGradient placed = {gradient, drawing->space};
    return (Paint){.gradient = arena_copy(arena, &placed, sizeof placed)};
}

Matrix drawing_flipped(const Drawing *drawing, int flip_x, int flip_y) {
    bool across = node_value(drawing->eval, drawing->node, flip_x).boolean;
    bool down = node_value(drawing->eval, drawing->node, flip_y).boolean;
    if (!across && !down) {
        return drawing->transform;
    }
    Vec2 corner = node_value(drawing->eval, drawing->node, NODE_CORNER).vector;
    Vec2 size = node_value(drawing->eval, drawing->node, NODE_SIZE).vector;
    Matrix mirror = mirror_box(across, down, corner, size);
    return matrix_multiply(&drawing->transform, &mirror);
}
