/* A drawing from an SVG file. Its shapes go into the draw list, so it is sharp at any size. */
#include "codec/svg/svg.h"

#include "base/number.h"
#include "codec/format.h"
#include "codec/image_reader.h"
#include "draw/outline.h"
#include "scene/kinds/picture.h"
#include "scene/style.h"

#include <stdlib.h>

enum {
    DRAWING_COLOR = PICTURE_OWN,
    DRAWING_FILL,
    DRAWING_TRIM,
    DRAWING_PART,
    DRAWING_HIDE,
    DRAWING_PART_FOUND,
    DRAWING_HIDE_FOUND,
    DRAWING_SHAPES,
};

typedef struct {
    Asset base;
    Svg *svg;
} SvgAsset;

static void asset_free(Asset *asset) {
    svg_free(((SvgAsset *)asset)->svg);
    free(asset);
}

static Svg *read_drawing(const AssetRequest *request, Buffer *file) {
    if (!files_read_named(request->files, request->path, LIMIT_FILE_BYTES, request->named_at, file,
                          request->diagnostics)) {
        return NULL;
    }
    Str bytes = buffer_str(file);
    const Format *format = format_of_content(bytes);
    if (format && !format->sniff_drawing) {
        diagnostic_hint(report(request->diagnostics, SEVERITY_ERROR, request->named_at,
                               "`%s` holds %s, not SVG", request->path, format->title),
                        "show it with `%s`", format->decoder && !format->is_video ? "image" : "video");
        return NULL;
    }
    if (!image_may_be_drawing(bytes)) {
        image_report_unsupported(request->path, bytes, request->diagnostics);
        return NULL;
    }
    return svg_load(request->path, bytes, request->files, request->diagnostics, request->cancel);
}

static Asset *asset_load(const AssetRequest *request) {
    Buffer file = {0};
    Svg *svg = read_drawing(request, &file);
    buffer_free(&file);
    if (!svg) {
        return NULL;
    }
    SvgAsset *asset = malloc(sizeof *asset);
    if (!asset) {
        svg_free(svg);
        report_no_memory(request->diagnostics);
        return NULL;
    }
    *asset = (SvgAsset){{.size = svg_size(svg), .bytes = svg_memory(svg), .work = svg_load_work(svg)}, svg};
    return &asset->base;
}

static const AssetType svg_asset = {asset_load, asset_free};

static Value derive_own_size(const Call *call) {
    return call->args[0];
}

/* Gives the id as the file writes it. */
static Str require_id(const Call *call, Str id, int property) {
    const Svg *svg = ((const SvgAsset *)call->args[0].internal)->svg;
    size_t work;
    Str found = svg_find_id(svg, id, &work);
    call_charge(call, work);
    if (found.data) {
        return found;
    }
    Span span = ((const Node *)call->data)->values[property]->span;
    Suggestion suggestion = {.typed = id};
    call_charge(call, svg_load_work(svg));
    svg_suggest_id(svg, &suggestion);
    if (suggestion.best.data) {
        eval_fail(call->eval, span, "the SVG draws nothing with the id \"%.*s\" (did you mean \"%.*s\"?)",
                  STR_ARGS(id), STR_ARGS(suggestion.best));
    }
    eval_fail(call->eval, span, "the SVG draws nothing with the id \"%.*s\"", STR_ARGS(id));
}

/* As derived rows, these two fail while the scene is checked if the ids are constant, and else in the frame.
 */
static Value derive_found_part(const Call *call) {
    Str id = call->args[1].string;
    return value_string(id.length > 0 ? require_id(call, id, DRAWING_PART) : id);
}

static Value derive_found_hidden(const Call *call) {
    const Items *ids = call->args[1].items;
    Items *found = call_new_items(call, (double)ids->count);
    for (size_t i = 0; i < ids->count; i++) {
        found->values[i] = value_string(require_id(call, ids->values[i].string, DRAWING_HIDE));
    }
    return value_list(found);
}

static void read_hidden(Eval *eval, const Items *list, Span span, SvgDrawing *asked) {
    eval_charge(eval, list->count, span);
    Str *ids = arena_array(eval->arena, list->count, sizeof *ids);
    for (size_t i = 0; i < list->count; i++) {
        ids[i] = list->values[i].string;
    }
    asked->hidden = ids;
    asked->hidden_count = list->count;
}

static Matrix fitting(Box fitted, Vec2 own) {
    Vec2 size = {fitted.max.x - fitted.min.x, fitted.max.y - fitted.min.y};
    return (Matrix){size.x / own.x, 0, 0, size.y / own.y, fitted.min.x, fitted.min.y};
}

/* asset, size, fit, part, hide. The list is on the heap, so the arena may not leave by longjmp while it
 * lives. */
static Value derive_shapes(const Call *call) {
    const Value *args = call->args;
    const SvgAsset *asset = args[0].internal;
    Vec2 own = asset->base.size;
    SvgDrawing asked =
        SVG_DRAWING(fitting(picture_fit_in(size_drawn(args[1].vector), args[2].word, own), own));
    asked.part = args[3].string;
    read_hidden(call->eval, args[4].items, call->span, &asked);
    call_charge(call, svg_draw_work(asset->svg));
    const Arena before = *call->arena;
    call->arena->on_failure = NULL;
    DrawList *list = draw_list_create();
    const Path *shapes = list && svg_draw(asset->svg, &asked, list) ? draw_list_outline(list) : NULL;
    if (shapes) {
        shapes =
            path_create(call->arena, shapes->verbs, shapes->verb_count, shapes->points, shapes->point_count);
    }
    draw_list_free(list);
    call->arena->on_failure = before.on_failure;
    if (!shapes) {
        call_fail(call, "out of memory");
    }
    call_charge(call, shapes->point_count);
    return value_internal(shapes);
}

static const Property properties[] = {
    PICTURE_PROPERTIES(&svg_asset, "An SVG file."),
    [PICTURE_CONTENT_SIZE] = {" content size", TYPE_VECTOR, .derive = derive_own_size,
                              .reads = {PICTURE_NATURAL_SIZE}},
    [DRAWING_COLOR] = {"color", TYPE_COLOR, .fallback = "black",
                       .doc = "The file's `currentColor`, which most icon sets draw with."},
    [DRAWING_FILL] = {PAINT_PROPERTY("fill"), .stands_in = true, .default_doc = "the file's own",
                      .doc = "Replaces every fill in the file but `none`."},
    [DRAWING_TRIM] = {"trim", TYPE_VECTOR, .fallback = "(0, 1)",
                      .doc =
                          "Draws only part of each stroke, all at once: `(0, 0.5)` is their first halves."},
    [DRAWING_PART] = {"part", TYPE_STRING, .fallback = "\"\"", .default_doc = "all of it",
                      .doc = "The id of the only element to draw. It stays where it lies, and the box is "
                             "still the whole picture's."},
    [DRAWING_HIDE] = {"hide", TYPE_LIST, TYPE_STRING, .fallback = "[]",
                      .doc = "The ids of elements to leave out."},
    [DRAWING_PART_FOUND] = {" part", TYPE_STRING, .derive = derive_found_part,
                            .reads = {PICTURE_ASSET, DRAWING_PART}, .drawn = true},
    [DRAWING_HIDE_FOUND] = {" hide", TYPE_LIST, TYPE_STRING, .derive = derive_found_hidden,
                            .reads = {PICTURE_ASSET, DRAWING_HIDE}, .drawn = true},
    [DRAWING_SHAPES] = {" shapes", TYPE_INTERNAL, .derive = derive_shapes,
                        .reads = {PICTURE_ASSET, NODE_SIZE, PICTURE_FIT, DRAWING_PART_FOUND,
                                  DRAWING_HIDE_FOUND}},
};

/* Cuts off what the items from `first` on draw outside the node's box. False without memory. */
static bool clip_to_box(const NodeDrawing *drawing, size_t first) {
    size_t pane = drawing->list->count;
    if (pane == first) {
        return true;
    }
    Vec2 size = node_value(drawing->eval, drawing->node, NODE_SIZE).vector;
    DrawItem *item = drawing_add(drawing, DRAW_RECT);
    item->box.size = size;
    item->paint.color = PIXEL_WHITE;
    if (!draw_list_mask(drawing->list, first, pane)) {
        return false;
    }
    drawing->list->items[first].layer.is_window = true;
    return true;
}

static void draw(const NodeDrawing *drawing) {
    Eval *eval = drawing->eval;
    const Node *node = drawing->node;
    const SvgAsset *asset = node_value(eval, node, PICTURE_ASSET).internal;
    Vec2 own = asset->base.size, box = node_value(eval, node, NODE_SIZE).vector;
    Box fitted = picture_fit(drawing, own);
    Matrix to_box = fitting(fitted, own);
    Vec2 trim = node_value(eval, node, DRAWING_TRIM).vector;
    bool has_fill = node->values[DRAWING_FILL] != NULL;
    Paint fill = has_fill ? drawing_paint(drawing, node_value(eval, node, DRAWING_FILL)) : (Paint){0};
    SvgDrawing asked = {.transform = matrix_multiply(&drawing->transform, &to_box),
                        .color = color_to_pixel(node_value(eval, node, DRAWING_COLOR).color),
                        .fill = has_fill ? &fill : NULL,
                        .trim_from = trim.x,
                        .trim_to = number_equal(trim.x, trim.y) ? trim.x : trim.y,
                        .part = node_value(eval, node, DRAWING_PART_FOUND).string,
                        .key = node->index,
                        .origin = &node->span};
    read_hidden(eval, node_value(eval, node, DRAWING_HIDE_FOUND).items, node->span, &asked);
    if (!number_less(0, box.x) || !number_less(0, box.y)) {
        return;
    }
    eval_charge(eval, svg_draw_work(asset->svg), node->span);
    size_t first = drawing->list->count;
    bool overflows = number_less(fitted.min.x, 0) || number_less(fitted.min.y, 0);
    if (!svg_draw(asset->svg, &asked, drawing->list) || (overflows && !clip_to_box(drawing, first))) {
        eval_fail(eval, node->span, "out of memory");
    }
}

const Kind svg_kind = {
    "svg", "An icon, a logo or any other SVG drawing, anchored at its top left. It is sharp at any size.",
    KIND_PROPERTIES(properties), .pixels_only = true, .draw = draw};
