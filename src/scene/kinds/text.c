/* Text, plain or in styled spans. */
#include "scene/kinds/text.h"

#include "base/number.h"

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

TextRequest text_font_request(const Call *call, const Value *font, TextSpan *plain) {
    const Items *chosen = font[0].items;
    const Font **fonts = arena_array(call->arena, chosen->count, sizeof *fonts);
    for (size_t i = 0; i < chosen->count; i++) {
        fonts[i] = chosen->values[i].internal;
    }
    const Node *node = call->data;
    *plain = (TextSpan){.bold = font[2].boolean};
    return (TextRequest){
        .fonts = fonts,
        .font_count = chosen->count,
        .font_size = fmax(font[1].number, 0),
        .line_height = fmax(font[3].number, 0),
        .on_grid = call->eval->scene->info.on_grid,
        .origin = node->values[TEXT_CONTENT]->span,
    };
}

TextRequest text_request(const Call *call) {
    Value content = call->args[0];
    const Value *own = call->args + 1 + TEXT_FONT_READ_COUNT;
    TextSpan plain;
    TextRequest request = text_font_request(call, call->args + 1, &plain);
    bool is_list = content.kind == TYPE_LIST;
    request.span_count = is_list ? content.items->count : 1;
    TextSpan *spans = arena_array(call->arena, request.span_count, sizeof *spans);
    for (size_t i = 0; i < request.span_count; i++) {
        spans[i] = read_span(is_list ? content.items->values[i] : content, plain.bold);
    }
    request.spans = spans;
    request.align = own[0].word == WORD_CENTER  ? ALIGN_CENTER
                    : own[0].word == WORD_RIGHT ? ALIGN_RIGHT
                                                : ALIGN_LEFT;
    request.wrap = fmax(own[1].number, 0);
    return request;
}

const TextLayout *text_request_layout(const Call *call, const TextRequest *request) {
    for (size_t i = 0; i < request->span_count; i++) {
        call_charge(call, shaping_work(request->spans[i].text.length));
    }
    const TextLayout *layout =
        text_layout(call->eval->scene->fonts, request, call->arena, call->eval->diagnostics);
    if (!layout) {
        call_fail(call, "out of memory");
    }
    return layout;
}

static Value derive_layout(const Call *call) {
    TextRequest request = text_request(call);
    return value_internal(text_request_layout(call, &request));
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
    TEXT_FONT_PROPERTIES("\"sans\""),
    [TEXT_ALIGN] = {"align", TYPE_WORD,
                    .words = WORD_MASK(WORD_LEFT) | WORD_MASK(WORD_CENTER) | WORD_MASK(WORD_RIGHT),
                    .fallback = "left",
                    .doc = "How its lines are aligned with each other. To centre the whole text on its "
                           "`position`, use `anchor`."},
    [TEXT_WRAP] = {"wrap", TYPE_NUMBER, .fallback = "0", .stands_in = true,
                   .default_doc = "`0`, for no wrapping", .validate = validate_not_negative,
                   .doc = "The width at which lines break."},
    [TEXT_LAYOUT] = {" layout", TYPE_INTERNAL, .derive = derive_layout, .drawn = true,
                     .reads = {TEXT_LAYOUT_READS}},
};

static void draw(const NodeDrawing *drawing) {
    style_draw(drawing, &(DrawItem){DRAW_TEXT,
                                    .text = node_value(drawing->eval, drawing->node, TEXT_LAYOUT).internal});
}

const Kind text_kind = {"text",
                        "Text, anchored at its top left. Its box is as wide as its longest line, trailing "
                        "spaces included, and as high as all its lines.",
                        KIND_PROPERTIES(properties), .styled = true, .draw = draw};
