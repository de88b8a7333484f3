/* Source code, coloured by its language, with a focus on some lines and animated edits. */
#include "scene/code/arrange.h"
#include "text/code/highlight.h"

enum {
    CODE_LANGUAGE = TEXT_OWN,
    CODE_THEME,
    CODE_LINE_NUMBERS,
    CODE_FOCUS,
    CODE_CACHE,
    CODE_PARTS
};

static const char *validate_focus(Value value) {
    for (size_t i = 0; i < value.items->count; i++) {
        if (number_less(value.items->values[i].number, 1)) {
            return "counts lines from 1";
        }
    }
    return NULL;
}

static Value derive_fill(const Call *call) {
    return call->args[0].items->values[CLASS_PLAIN];
}

static Value derive_parts(const Call *call) {
    const Node *node = call->data;
    Transition focus = transition_read(call->eval, node->values[CODE_FOCUS], call->args[1]);
    CodeParts parts = code_arrange(call, call->args[0].internal, &focus);
    return value_internal(arena_copy(call->arena, &parts, sizeof parts));
}

static const Property properties[] = {
    [NODE_SIZE] = {"size", TYPE_VECTOR, .derive = derive_listings_size, .reads = {TEXT_PASSAGES}},
    [STYLE_FILL] = {PAINT_PROPERTY("fill"), .derive = derive_fill, .settable = true, .drawn = true,
                    .reads = {CODE_THEME}, .default_doc = "the theme's `plain`",
                    .doc = "The colour or gradient of what the theme leaves plain."},
    [TEXT_CONTENT] = {"content", TYPE_STRING, .form = FORM_CONTENT, .required = true, .switches = true,
                      .doc = "The code: a string, or spans such as `ansi` gives. A last line break adds no "
                             "line. A `->` step animates the edit to other code."},
    TEXT_FONT_PROPERTIES("\"mono\""),
    [CODE_LANGUAGE] = {"language", TYPE_STRING, .form = FORM_LANGUAGE, .fallback = "\"plain\"",
                       .doc =
                           "How it is coloured: `\"anim\"`, `\"c\"`, `\"cpp\"`, `\"python\"`, "
                           "`\"javascript\"`, `\"typescript\"`, `\"rust\"`, `\"go\"`, `\"java\"`, "
                           "`\"shell\"`, `\"sql\"`, `\"json\"`, `\"yaml\"`, `\"toml\"`, or a short name such "
                           "as `\"ts\"`."},
    [CODE_THEME] =
        {"theme", TYPE_RECORD, TYPE_COLOR, .form = FORM_THEME, .fallback = "\"light\"",
         .grid_fallback = "\"dark\"",
         .default_doc = "whichever suits what is behind it (`\"dark\"` on a grid)",
         .doc = "`\"dark\"` or `\"light\"`, for such a background; or a record of colours for `plain`, "
                "`comment`, `keyword`, `string`, `number`, `constant`, `function`, `type`, "
                "`property`, `punctuation` and `line_number`. Those left out are plain. It reads "
                "as the whole record."},
    [CODE_LINE_NUMBERS] = {"line_numbers", TYPE_BOOL, .fallback = "false",
                           .doc = "Whether its lines are numbered. The numbers are within its box."},
    [CODE_FOCUS] = {"focus", TYPE_LIST, TYPE_NUMBER, .fallback = "[]", .switches = true,
                    .validate = validate_focus,
                    .doc =
                        "The lines that stay bright, counted from 1; the rest are dimmed, unless the list is "
                        "empty. A `->` step may take it to a list of any length."},
    [CODE_CACHE] = {" cache", TYPE_INTERNAL, .form = FORM_CODE_CACHE},
    [TEXT_PASSAGES] = {" listings", TYPE_INTERNAL, .derive = derive_listings,
                       .reads = {TEXT_CONTENT, TEXT_FONT_READS, CODE_LANGUAGE, CODE_THEME, CODE_LINE_NUMBERS,
                                 CODE_CACHE}},
    [CODE_PARTS] = {" parts", TYPE_INTERNAL, .derive = derive_parts, .drawn = true,
                    .reads = {TEXT_PASSAGES, CODE_FOCUS}},
};

static void draw(const NodeDrawing *drawing) {
    const CodeParts *parts = node_value(drawing->eval, drawing->node, CODE_PARTS).internal;
    DrawList *list = drawing->list;
    eval_charge(drawing->eval, parts->count, drawing->node->span);
    for (size_t i = 0; i < parts->count; i++) {
        const CodePart *part = &parts->items[i];
        size_t first = list->count;
        style_draw(drawing, &(DrawItem){DRAW_TEXT, .text = part->layout});
        for (size_t j = first; j < list->count; j++) { /* only now, so that a gradient stays on the box */
            list->items[j].transform = matrix_translated(&drawing->transform, part->offset);
        }
        if (!draw_list_fade(list, first, (float)part->opacity)) {
            eval_fail(drawing->eval, drawing->node->span, "out of memory");
        }
    }
}

const Kind code_kind = {"code",
                        "Source code, coloured by its language and anchored at its top left. It draws no "
                        "background.",
                        KIND_PROPERTIES(properties),
                        .styled = true,
                        .passages = TEXT_PASSAGES,
                        .draw = draw};
