/* Rows and columns: rectangles that place their children in turn. */
#include "scene/kinds/layout.h"

#include "base/number.h"
#include "scene/placement.h"
#include "scene/style.h"

/* In this file, x runs along a layout and y across it. `turned` converts a column's vectors, either way. */

typedef struct {
    double length, thickness;
    double across; /* where it starts, from the first line */
    size_t count;  /* of the children that take room in it */
} Line;

/* Where a child starts in its line, before `justify`. One that takes no room has the place that it would get.
 */
typedef struct {
    const Line *line;
    double along;
    size_t rank; /* how many children are before it in the line */
} Seat;

typedef struct {
    const Node *layout;
    Vec2 padding;
    Vec2 content; /* the size of all the lines together */
    Seat *seats;  /* one for each child */
} Lines;

typedef struct {
    const Lines *lines;
    Vec2 room; /* inside the padding */
    int align, justify;
} Arrangement;

static Vec2 turned(const Node *layout, Vec2 vector) {
    return layout->kind == &column_kind ? (Vec2){vector.y, vector.x} : vector;
}

int layout_length_property(const Node *layout) {
    return layout->kind == &column_kind ? NODE_HEIGHT : NODE_WIDTH;
}

/* Breaking lines */

typedef struct {
    const Call *call;
    Lines *lines;
    Line *line; /* the last so far */
    double gap, longest;
    size_t seated;
} LineBreaker;

static void add_child(LineBreaker *breaker, Value child) {
    Lines *lines = breaker->lines;
    Line *line = breaker->line;
    double along = line->count > 0 ? line->length + breaker->gap : 0;
    Seat seat = {line, along, line->count};
    if (child.kind == TYPE_VECTOR) {
        Vec2 size = turned(lines->layout, size_drawn(child.vector));
        if (line->count > 0 && number_less(breaker->longest, along + size.x)) {
            lines->content.x = fmax(lines->content.x, line->length);
            Line next = {.across = line->across + line->thickness + breaker->gap};
            line = breaker->line = arena_copy(breaker->call->arena, &next, sizeof next);
            seat = (Seat){line, 0, 0};
        }
        line->length = seat.along + size.x;
        line->thickness = fmax(line->thickness, size.y);
        line->count++;
    }
    lines->seats[breaker->seated++] = seat;
}

static void add_children(LineBreaker *breaker, const Value *children, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (children[i].kind == TYPE_LIST) {
            add_children(breaker, children[i].items->values, children[i].items->count);
        } else {
            add_child(breaker, children[i]);
        }
    }
}

static size_t count_children(const Value *children, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const Value *child = &children[i];
        total += child->kind == TYPE_LIST ? count_children(child->items->values, child->items->count) : 1;
    }
    return total;
}

Value layout_break_lines(const Call *call) {
    enum {
        GAP,
        PADDING,
        WRAPS,
        LENGTH,
        CHILDREN
    };
    const Value *args = call->args;
    size_t count = count_children(args + CHILDREN, call->count - CHILDREN);
    call_charge(call, count);
    Lines *lines = ARENA_NEW(call->arena, Lines);
    lines->layout = call->data;
    lines->padding = turned(lines->layout, size_drawn(scale_axes(args[PADDING])));
    lines->seats = arena_array(call->arena, count, sizeof *lines->seats);
    LineBreaker breaker = {call,
                           lines,
                           ARENA_NEW(call->arena, Line),
                           args[GAP].number,
                           args[WRAPS].boolean ? args[LENGTH].number - 2 * lines->padding.x : INFINITY,
                           0};
    add_children(&breaker, args + CHILDREN, call->count - CHILDREN);
    const Line *last = breaker.line;
    lines->content = size_drawn((Vec2){fmax(lines->content.x, last->length), last->across + last->thickness});
    return value_internal(lines);
}

Value layout_child_is_present(const Call *call) {
    const Node *child = call->data;
    /* Before its start, a layout reads as it will be then. */
    double time = fmax(call->eval->time, node_begin(call->eval, child->parent));
    return value_bool(!number_less(time, node_begin(call->eval, child)) &&
                      number_less(time, node_finish(call->eval, child)) && !node_is_gone(call->eval, child));
}

static Vec2 fitted_size(const Lines *lines) {
    return turned(lines->layout,
                  (Vec2){lines->content.x + 2 * lines->padding.x, lines->content.y + 2 * lines->padding.y});
}

static Value derive_width(const Call *call) {
    return value_number(fitted_size(call->args[0].internal).x);
}

static Value derive_height(const Call *call) {
    return value_number(fitted_size(call->args[0].internal).y);
}

/* Placing children */

/* lines, size, align, justify */
static Value derive_arrangement(const Call *call) {
    const Lines *lines = call->args[0].internal;
    Vec2 size = turned(lines->layout, call->args[1].vector);
    Vec2 room = size_drawn((Vec2){size.x - 2 * lines->padding.x, size.y - 2 * lines->padding.y});
    Arrangement arrangement = {lines, room, call->args[2].word, call->args[3].word};
    return value_internal(arena_copy(call->arena, &arrangement, sizeof arrangement));
}

/* How much of the spare room goes before the child. */
static double share_before(int word, const Seat *seat) {
    if (word == WORD_BETWEEN) {
        return seat->line->count > 1 ? fmin((double)seat->rank / (double)(seat->line->count - 1), 1) : 0;
    }
    return word == WORD_END ? 1 : word == WORD_CENTER ? 0.5 : 0;
}

Value layout_child_offset(const Call *call) {
    const Arrangement *arrangement = call->args[0].internal;
    const Lines *lines = arrangement->lines;
    const Seat *seat = &lines->seats[*(const uint32_t *)call->data];
    const Line *line = seat->line;
    Vec2 size = turned(lines->layout, size_drawn(call->args[1].vector));
    Vec2 spare = {fmax(arrangement->room.x - line->length, 0),
                  (arrangement->room.y - lines->content.y) + (line->thickness - size.y)};
    Vec2 lead = {spare.x * share_before(arrangement->justify, seat),
                 spare.y * share_before(arrangement->align, seat)};
    if (call->eval->scene->info.on_grid) { /* halves of cells would add up in nested layouts */
        lead = (Vec2){number_round(lead.x), number_round(lead.y)};
    }
    Vec2 top_left = turned(lines->layout, (Vec2){lines->padding.x + seat->along + lead.x,
                                                 lines->padding.y + line->across + lead.y});
    Vec2 corner = call->args[2].vector, shift = call->args[3].vector;
    return value_vector(top_left.x - (corner.x + shift.x), top_left.y - (corner.y + shift.y));
}

/* The kinds */

#define ALIGN_WORDS (WORD_MASK(WORD_START) | WORD_MASK(WORD_CENTER) | WORD_MASK(WORD_END))

static const Property properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .drawn = true, .parts = {NODE_WIDTH, NODE_HEIGHT},
                   .default_doc = "fits its children", .doc = "Its width and height, padding included."},
    [NODE_WIDTH] = {"width", TYPE_NUMBER, .validate = validate_not_negative, .derive = derive_width,
                    .reads = {LAYOUT_LINES}, .settable = true, .default_doc = "fits its children",
                    .doc = "The first number of `size`."},
    [NODE_HEIGHT] = {"height", TYPE_NUMBER, .validate = validate_not_negative, .derive = derive_height,
                     .reads = {LAYOUT_LINES}, .settable = true, .default_doc = "fits its children",
                     .doc = "The second number of `size`."},
    [NODE_OUTLINE] = {" outline", TYPE_INTERNAL, .derive = derive_rounded_outline,
                      .reads = {NODE_SIZE, LAYOUT_CORNER_RADIUS}},
    [STYLE_FILL] = {PAINT_PROPERTY("fill"), .fallback = "none",
                    .doc = "The colour or gradient behind its children."},
    [LAYOUT_CORNER_RADIUS] = CORNER_RADIUS_PROPERTY,
    [LAYOUT_GAP] =
        {"gap", TYPE_NUMBER, .fallback = "0",
         .doc = "The distance between its children, and between wrapped lines. Below 0, they overlap."},
    [LAYOUT_PADDING] =
        {"padding", TYPE_NUMBER, .or_vector = true, .fallback = "0", .validate = validate_not_negative,
         .doc = "The distance between its children and its edges. A vector gives that at the left "
                "and right, and then that at the top and bottom."},
    [LAYOUT_ALIGN] = {"align", TYPE_WORD, .words = ALIGN_WORDS, .fallback = "start",
                      .doc = "Where its children sit across it: up and down in a row, sideways in a column."},
    [LAYOUT_JUSTIFY] = {"justify", TYPE_WORD, .words = ALIGN_WORDS | WORD_MASK(WORD_BETWEEN),
                        .fallback = "start",
                        .doc =
                            "Where its children sit along it, when there is room to spare. `between` shares "
                            "that room among the gaps."},
    [LAYOUT_WRAP] = {"wrap", TYPE_BOOL, .fallback = "false",
                     .doc =
                         "Whether a child that doesn't fit starts a further line. A row needs a `width` for "
                         "that, and a column a `height`."},
    [LAYOUT_LINES] = {" lines", TYPE_INTERNAL, .form = FORM_LAYOUT_LINES},
    [LAYOUT_ARRANGEMENT] = {" arrangement", TYPE_INTERNAL, .derive = derive_arrangement,
                            .reads = {LAYOUT_LINES, NODE_SIZE, LAYOUT_ALIGN, LAYOUT_JUSTIFY}},
};

static void draw(const NodeDrawing *drawing) {
    Vec2 size = size_drawn(node_value(drawing->eval, drawing->node, NODE_SIZE).vector);
    DrawItem shape = style_rounded_box(drawing, size, LAYOUT_CORNER_RADIUS);
    style_draw(drawing, &shape);
}

const Kind row_kind = {"row",
                       "A rectangle that places its children from left to right, and fits them unless it is "
                       "given a size. A child's `position` is an offset from its place.",
                       KIND_PROPERTIES(properties),
                       .styled = true,
                       .is_group = true,
                       .is_layout = true,
                       .draw = draw};
const Kind column_kind = {
    "column",
    "A rectangle that places its children from top to bottom, and fits them unless it is "
    "given a size. A child's `position` is an offset from its place.",
    KIND_PROPERTIES(properties),
    .styled = true,
    .is_group = true,
    .is_layout = true,
    .draw = draw};
