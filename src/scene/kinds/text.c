/* Text, plain or in styled spans. */
#include "scene/kinds/text.h"

#include "base/number.h"
#include "draw/cubic.h"
#include "scene/code/passage.h"
#include "scene/kinds/each.h"
#include "scene/placement.h"

#define LEAST_WEIGHT 100
#define MOST_WEIGHT 900
#define MOST_FEATURES 64

const char *validate_font_weight(Value value) {
    return number_less(value.number, LEAST_WEIGHT) || number_less(MOST_WEIGHT, value.number)
               ? "must be from 100 to 900; 400 is regular, and 700 is bold"
               : NULL;
}

const char *validate_font_features(Value value) {
    const char *problem = value.items->count > MOST_FEATURES ? "can't hold more than 64 features" : NULL;
    for (size_t i = 0; !problem && i < value.items->count; i++) {
        problem = text_feature_parse(value.items->values[i].string, &(TextFeature){0});
    }
    return problem;
}

/* An easing may overshoot. */
static double read_weight(Value weight) {
    return number_clamp(weight.number, LEAST_WEIGHT, MOST_WEIGHT);
}

/* The checker has loaded them. */
static void read_span_fonts(const Call *call, Value names, TextSpan *span) {
    bool is_list = names.kind == TYPE_LIST;
    span->font_count = is_list ? names.items->count : 1;
    const Font **fonts = arena_array(call->arena, span->font_count, sizeof *fonts);
    for (size_t i = 0; i < span->font_count; i++) {
        Value name = is_list ? names.items->values[i] : names;
        fonts[i] = fonts_recall(call->eval->scene->fonts, name.string, name.origin);
        if (!fonts[i]) {
            call_fail(call, "a span's `font` must be constant");
        }
    }
    span->fonts = fonts;
}

static TextSpan read_span(const Call *call, Value value, TextSpan span) {
    if (value.kind == TYPE_STRING) {
        span.text = value.string;
        return span;
    }
    const Value *bold = NULL;
    for (size_t i = 0; i < value.items->count; i++) {
        Str key = value.items->keys[i];
        const Value *field = &value.items->values[i];
        if (str_is(key, "text")) {
            span.text = field->string;
        } else if (str_is(key, "fill")) {
            span.has_fill = true;
            span.fill = color_to_pixel(field->color);
        } else if (str_is(key, "background")) {
            span.background = field->color.a > 0 ? color_to_pixel(field->color) : 0;
        } else if (str_is(key, "bold")) {
            bold = field;
        } else if (str_is(key, "font")) {
            read_span_fonts(call, *field, &span);
        } else if (str_is(key, "font_size")) {
            span.has_size = true;
            span.font_size = fmax(field->number, 0);
        } else if (str_is(key, "font_weight")) {
            span.weight = read_weight(*field);
            span.bold = false; /* the span's own weight counts before the node's `bold` */
        } else if (str_is(key, "italic")) {
            span.italic = field->boolean;
        } else if (str_is(key, "underline")) {
            span.underline = field->boolean;
        }
    }
    span.bold = bold ? bold->boolean : span.bold;
    return span;
}

/* The checker can only validate constants. */
static void read_features(const Call *call, Value list, TextRequest *request) {
    request->features_origin = ((const Node *)call->data)->values[TEXT_FONT_FEATURES]->span;
    const char *problem = validate_font_features(list);
    if (problem) {
        eval_fail(call->eval, request->features_origin, "`font_features` %s", problem);
    }
    TextFeature *features = arena_array(call->arena, list.items->count, sizeof *features);
    for (size_t i = 0; i < list.items->count; i++) {
        text_feature_parse(list.items->values[i].string, &features[i]);
    }
    request->features = features;
    request->feature_count = list.items->count;
}

/* Whether the author gives the property, or a step changes it. A default has no place in the source. */
static bool is_written(const Node *node, int property) {
    const Expr *expr = node->values[property];
    return expr->op != EXPR_CONSTANT || expr->span.source;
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
    *plain = (TextSpan){.bold = font[2].boolean,
                        .weight = is_written(node, TEXT_FONT_WEIGHT) ? read_weight(font[4]) : 0,
                        .italic = font[5].boolean};
    TextRequest request = {
        .fonts = fonts,
        .font_count = chosen->count,
        .font_size = fmax(font[1].number, 0),
        .line_height = fmax(font[3].number, 0),
        .letter_spacing = font[6].number,
        .on_grid = call->eval->scene->info.on_grid,
        .origin = node->values[TEXT_CONTENT]->span,
    };
    if (font[7].items->count > 0) {
        read_features(call, font[7], &request);
    }
    return request;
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
        spans[i] = read_span(call, is_list ? content.items->values[i] : content, plain);
    }
    request.spans = spans;
    request.separate_letters = text_has_separate_letters(call->data);
    request.align = own[0].word == WORD_CENTER  ? ALIGN_CENTER
                    : own[0].word == WORD_RIGHT ? ALIGN_RIGHT
                                                : ALIGN_LEFT;
    request.wrap = fmax(own[1].number, 0);
    return request;
}

const TextLayout *text_request_layout(const Call *call, const TextRequest *request) {
    for (size_t i = 0; i < request->span_count; i++) {
        const TextSpan *span = &request->spans[i];
        size_t fonts = request->font_count + span->font_count;
        call_charge(call, shaping_work(span->text.length) + span->font_count +
                              (span->weight > 0 || span->italic ? fonts * fonts / 8 : 0) +
                              request->feature_count);
    }
    const TextLayout *layout =
        text_layout_cached(call->eval->scene->fonts, request, call->arena, call->eval->diagnostics);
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

/* A word, and if that may be a baseline anchor, a layout. */
Value text_anchor_from_word(const Call *call) {
    int word = call->args[0].word;
    if (!(WORD_MASK(word) & BASELINE_WORDS)) {
        return anchor_from_word(call);
    }
    const TextLayout *layout = call->args[1].internal;
    double height = text_layout_size(layout).y;
    return value_vector((word - WORD_BASELINE_LEFT) / 2.0,
                        height > 0 ? text_layout_baseline(layout) / height : 0);
}

static const Property properties[] = {
    TEXT_ANCHOR_PROPERTY(TEXT_LAYOUT),
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_size, .reads = {TEXT_LAYOUT}},
    [TEXT_CONTENT] = {"content", TYPE_STRING, .form = FORM_CONTENT, .required = true,
                      .doc = "A string, or a list of strings and styled spans such as `{ text: \"ok\", fill: "
                             "green }`. A span may also set `background`, `bold`, `font`, `font_size`, "
                             "`font_weight`, `italic` and `underline`."},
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
    [TEXT_PASSAGES] = {" passages", TYPE_INTERNAL, .derive = derive_text_passages,
                       .reads = {TEXT_LAYOUT_READS}},
    [TEXT_PIECES] = {" pieces", .type = TYPE_INTERNAL},
};

/* No ASCII character of a built-in font is wider or higher than this many ems, or has ink further than that
 * from its place. */
#define ASCII_REACH 2

static bool has_builtin_fonts(Eval *eval, const Node *node) {
    const Items *chosen = node_value(eval, node, TEXT_FONTS).items;
    size_t found = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        for (BuiltinFont which = FONT_SANS; which < BUILTIN_FONT_COUNT; which++) {
            found += chosen->values[i].internal == fonts_builtin(eval->scene->fonts, which);
        }
    }
    return found == chosen->count;
}

/* 0 unless it is a string of printable ASCII. Other characters may lack a glyph, which must be reported, or
 * stack without bound. */
static size_t count_ascii_lines(Value content) {
    if (content.kind != TYPE_STRING) {
        return 0;
    }
    size_t lines = 1;
    for (size_t i = 0; i < content.string.length; i++) {
        char byte = content.string.data[i];
        if (byte != '\n' && (byte < ' ' || byte > '~')) {
            return 0;
        }
        lines += byte == '\n';
    }
    return lines;
}

/* Around all that the text may draw, in the node's own space. False if only shaping can tell. */
static bool bound_ink(Eval *eval, const Node *node, Box *ink) {
    if (!has_builtin_fonts(eval, node) || node_value(eval, node, TEXT_FONT_FEATURES).items->count > 0) {
        return false;
    }
    Value content = node_value(eval, node, TEXT_CONTENT);
    double lines = (double)count_ascii_lines(content);
    if (lines == 0) {
        return false;
    }
    double length = (double)content.string.length;
    double em = fmax(node_number(eval, node, TEXT_FONT_SIZE), 0), reach = ASCII_REACH * em;
    double spacing = length * fabs(node_number(eval, node, TEXT_LETTER_SPACING));
    /* Negative spacing leaves ink beyond a line's width, and aligning that line moves it further. */
    Vec2 size = {length * reach + spacing, (node_number(eval, node, TEXT_WRAP) > 0 ? length + 1 : lines) *
                                               fmax(node_number(eval, node, TEXT_LINE_HEIGHT) * em, reach)};
    Vec2 anchor = node->anchored ? node_value(eval, node, NODE_ANCHOR).vector : (Vec2){0, 0};
    *ink = box_grown((Box){{-fmax(anchor.x, 0) * size.x - spacing, -fmax(anchor.y, 0) * size.y},
                           {(1 - fmin(anchor.x, 0)) * size.x + spacing, (1 - fmin(anchor.y, 0)) * size.y}},
                     reach);
    return true;
}

static bool lies_beside(Box box, Box canvas) {
    return box.max.x < canvas.min.x || box.min.x > canvas.max.x || box.max.y < canvas.min.y ||
           box.min.y > canvas.max.y;
}

bool text_is_out_of_view(const NodeDrawing *drawing) {
    Eval *eval = drawing->eval;
    const Node *node = drawing->node;
    Vec2 origin = {drawing->space.e, drawing->space.f};
    if (node->values[TEXT_LAYOUT]->op == EXPR_CONSTANT ||
        !lies_beside((Box){origin, origin}, drawing->canvas) || eval->scene->info.on_grid ||
        text_has_pieces(node)) {
        return false;
    }
    /* What is drawn after all reads its properties again, and that must not count twice towards a limit. */
    size_t operations = eval->operations;
    Value stroke = node_value(eval, node, STYLE_STROKE);
    Box ink;
    if (stroke.kind != TYPE_COLOR || stroke.color.a > 0 || !bound_ink(eval, node, &ink) ||
        !lies_beside(matrix_apply_box(&drawing->space, ink), drawing->canvas)) {
        eval->operations = operations;
        return false;
    }
    /* A fault in these is reported wherever the text lies. */
    static const int rest[] = {TEXT_BOLD,  TEXT_FONT_WEIGHT, TEXT_ITALIC,
                               TEXT_ALIGN, STYLE_FILL,       STYLE_FILL_RULE};
    for (size_t i = 0; i < COUNT_OF(rest); i++) {
        node_value(eval, node, rest[i]);
    }
    return true;
}

static void draw(const NodeDrawing *drawing) {
    if (text_draw_pieces(drawing)) {
        return;
    }
    style_draw(drawing, &(DrawItem){DRAW_TEXT,
                                    .text = node_value(drawing->eval, drawing->node, TEXT_LAYOUT).internal});
}

const Kind text_kind = {"text",
                        "Text, anchored at its top left. Its box is as wide as its longest line, trailing "
                        "spaces included, and as high as all its lines.",
                        KIND_PROPERTIES(properties),
                        .styled = true,
                        .passages = TEXT_PASSAGES,
                        .draw = draw};
