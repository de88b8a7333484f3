/* Text, plain or in styled spans. */
#include "base/number.h"
#include "scene/style.h"

enum {
    TEXT_CONTENT = STYLE_OWN,
    TEXT_FONT,
    TEXT_FONT_SIZE,
    TEXT_BOLD,
    TEXT_ALIGN,
    TEXT_LINE_HEIGHT,
    TEXT_WRAP,
    TEXT_FONTS,
    TEXT_LAYOUT
};

static TextSpan read_span(Value value, bool bold) {
    if (value.kind == TYPE_STRING) {
        return (TextSpan){.text = value.string, .bold = bold};
    }
    const Value *fill = items_find(value.items, str_from("fill"));
    const Value *background = items_find(value.items, str_from("background"));
    const Value *own_bold = items_find(value.items, str_from("bold"));
    return (TextSpan){
        .text = items_find(value.items, str_from("text"))->string,
        .bold = own_bold ? own_bold->boolean : bold,
        .has_fill = fill != NULL,
        .fill = fill ? color_to_pixel(fill->color) : 0,
        .background = background && background->color.a > 0 ? color_to_pixel(background->color) : 0,
    };
}

/* Shaping a byte takes as long as two or three operations. A label's first bytes count less, so that a
 * million labels fit. */
static size_t shaping_work(size_t bytes) {
    return 1 + bytes + (bytes > 16 ? (bytes - 16) * 3 / 2 : 0);
}

static Value derive_layout(const Call *call) {
    const Value *args = call->args;
    bool is_list = args[0].kind == TYPE_LIST;
    size_t span_count = is_list ? args[0].items->count : 1;
    TextSpan *spans = arena_array(call->arena, span_count, sizeof *spans);
    for (size_t i = 0; i < span_count; i++) {
        spans[i] = read_span(is_list ? args[0].items->values[i] : args[0], args[3].boolean);
        call_charge(call, shaping_work(spans[i].text.length));
    }
    const Items *chosen = args[1].items;
    const Font **fonts = arena_array(call->arena, chosen->count, sizeof *fonts);
    for (size_t i = 0; i < chosen->count; i++) {
        fonts[i] = chosen->values[i].internal;
    }
    const Scene *scene = call->eval->scene;
    const Node *node = call->data;
    TextRequest request = {
        .spans = spans,
        .span_count = span_count,
        .fonts = fonts,
        .font_count = chosen->count,
        .font_size = fmax(args[2].number, 0),
        .align = args[4].word == WORD_CENTER  ? ALIGN_CENTER
                 : args[4].word == WORD_RIGHT ? ALIGN_RIGHT
                                              : ALIGN_LEFT,
        .line_height = fmax(args[5].number, 0),
        .wrap = fmax(args[6].number, 0),
        .on_grid = scene->info.on_grid,
        .origin = node->values[TEXT_CONTENT]->span,
    };
    const TextLayout *layout = text_layout(scene->fonts, &request, call->arena, call->eval->diagnostics);
    if (!layout) {
        call_fail(call, "out of memory");
    }
    return value_internal(layout);
}

static Value derive_size(const Call *call) {
    Vec2 size = text_layout_size(call->args[0].internal);
    return value_vector(size.x, size.y);
}

static const Property properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_size, .reads = {TEXT_LAYOUT}},
    [TEXT_CONTENT] = {"content", TYPE_STRING, .form = FORM_CONTENT, .required = true,
                      .doc = "A string, or a list of strings and styled spans such as `{ text: \"ok\", fill: "
                             "green }`. A span may also set `background` and `bold`."},
    [TEXT_FONT] = {"font", TYPE_STRING, TYPE_STRING, .pixels_only = true, .constant = true,
                   .fallback = "\"sans\"",
                   .doc = "`\"sans\"`, `\"mono\"` or a font file. With a list of those, each character comes "
                          "from the first font that has it."},
    [TEXT_FONT_SIZE] = {"font_size", TYPE_NUMBER, .pixels_only = true, .fallback = "16",
                        .validate = validate_not_negative,
                        .doc = "The size of the letters, like `font-size` in CSS."},
    [TEXT_BOLD] = {"bold", TYPE_BOOL, .fallback = "false",
                   .doc = "Whether it is bold. With a font file, bold is made by thickening the letters."},
    [TEXT_ALIGN] = {"align", TYPE_WORD,
                    .words = WORD_MASK(WORD_LEFT) | WORD_MASK(WORD_CENTER) | WORD_MASK(WORD_RIGHT),
                    .fallback = "left",
                    .doc = "How its lines are aligned with each other. To centre the whole text on its "
                           "`position`, use `anchor`."},
    [TEXT_LINE_HEIGHT] = {"line_height", TYPE_NUMBER, .pixels_only = true, .fallback = "0", .stands_in = true,
                          .default_doc = "`0`, which uses the font's own spacing",
                          .validate = validate_not_negative,
                          .doc = "The distance between lines, as a multiple of `font_size`."},
    [TEXT_WRAP] = {"wrap", TYPE_NUMBER, .fallback = "0", .stands_in = true,
                   .default_doc = "`0`, for no wrapping", .validate = validate_not_negative,
                   .doc = "The width at which lines break."},
    [TEXT_FONTS] = {" font", TYPE_LIST, .form = FORM_FONTS, .reads = {TEXT_FONT}},
    [TEXT_LAYOUT] = {" layout", TYPE_INTERNAL, .derive = derive_layout, .drawn = true,
                     .reads = {TEXT_CONTENT, TEXT_FONTS, TEXT_FONT_SIZE, TEXT_BOLD, TEXT_ALIGN,
                               TEXT_LINE_HEIGHT, TEXT_WRAP}},
};

static void draw(const NodeDrawing *drawing) {
    style_draw(drawing, &(DrawItem){DRAW_TEXT,
                                    .text = node_value(drawing->eval, drawing->node, TEXT_LAYOUT).internal});
}

const Kind text_kind = {"text",
                        "Text, anchored at its top left. Its box is as wide as its longest line, trailing "
                        "spaces included, and as high as all its lines.",
                        KIND_PROPERTIES(properties), .styled = true, .draw = draw};
