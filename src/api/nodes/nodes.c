/* One node in one frame: anim_describe_node and anim_locate_node. */
#include "api/nodes/nodes.h"

#include "base/number.h"
#include "base/utf8.h"

#include <inttypes.h>

#define LIBRARY_PREFIX "@std/"
#define EXCERPT_LINES 12
#define EXCERPT_BYTES 2000

/* A caller may ask about every node in every frame, so finding one must not walk the tree. */
static bool input_index_nodes(AnimInput *input) {
    size_t limit = 0;
    for (const Node *node = input->scene->root; node; node = node_next(node)) {
        limit = node->index < limit ? limit : (size_t)node->index + 1;
    }
    input->nodes = (const Node **)arena_array(&input->arena, limit, sizeof *input->nodes);
    if (!input->nodes) {
        return report_no_memory(input->context->diagnostics);
    }
    input->node_limit = limit;
    for (const Node *node = input->scene->root; node; node = node_next(node)) {
        input->nodes[node->index] = input->nodes[node->index] ? input->nodes[node->index] : node;
    }
    return true;
}

AnimStatus input_prepare_nodes(AnimInput *input) {
    const char *problem = NULL;
    if (!input->scene) {
        problem = "only a scene has nodes, but this is a reel";
    } else if (edits_change_time(&input->edits) || input->frames->count != input->selection.range.count) {
        problem = "nodes follow the scene's own time, so they cannot be inspected once time is edited";
    }
    if (problem) {
        report_file(input->context->diagnostics, SEVERITY_ERROR, input->name, "%s", problem);
        return ANIM_BAD_ARGUMENT;
    }
    return input->nodes || input_index_nodes(input) ? ANIM_OK : ANIM_FAILED;
}

AnimStatus input_seek_nodes(AnimInput *input, int64_t index, Engine **engine) {
    AnimStatus status = input_prepare_nodes(input);
    if (status != ANIM_OK || !input_has_frame(input, index)) {
        return status != ANIM_OK ? status : ANIM_BAD_ARGUMENT;
    }
    context_begin(input->context);
    *engine = scene_source_seek(input->whole, input->selection.range.first + index);
    return *engine ? ANIM_OK : context_end(input->context, false);
}

const Node *node_next(const Node *node) {
    if (node->first_child || node->mask) {
        return node->first_child ? node->first_child : node->mask;
    }
    for (; node->parent; node = node->parent) {
        const Node *mask = node->parent->mask;
        if (node != mask && (node->next_sibling || mask)) {
            return node->next_sibling ? node->next_sibling : mask;
        }
    }
    return NULL;
}

const Node *node_with_id(const AnimInput *input, int64_t id) {
    return id >= 0 && (uint64_t)id < input->node_limit ? input->nodes[id] : NULL;
}

const Node *node_authored(const Node *node) {
    while (node->parent && node->span.source &&
           strncmp(node->span.source->name, LIBRARY_PREFIX, strlen(LIBRARY_PREFIX)) == 0) {
        node = node->parent;
    }
    return node;
}

const Property *vector_with_part(const Kind *kind, int number) {
    for (int whole = 1; whole < kind_property_limit(kind); whole++) {
        const Property *property = kind_property(kind, whole);
        if (property && (property->parts[0] == number || property->parts[1] == number)) {
            return property;
        }
    }
    return NULL;
}

/* ---- Writing JSON ---- */

void json_number(Buffer *out, const char *before, double number) {
    char text[NUMBER_TEXT_SIZE];
    buffer_format(out, "%s%s", before,
                  isfinite(number) ? number_text(number_equal(number, 0) ? 0 : number, text) : "null");
}

static void cursor_move(LineCursor *cursor, Span span) {
    if (cursor->source != span.source) {
        *cursor = (LineCursor){span.source, 0, 1};
    }
    const char *text = span.source->text.data;
    for (; cursor->start > span.start; cursor->line--) {
        do {
            cursor->start--;
        } while (cursor->start > 0 && text[cursor->start - 1] != '\n');
    }
    for (uint32_t at = cursor->start; at < span.start; at++) {
        if (text[at] == '\n') {
            *cursor = (LineCursor){span.source, at + 1, cursor->line + 1};
        }
    }
}

void json_node_begin(Buffer *out, const Node *node, LineCursor *cursor) {
    buffer_format(out, "{\"id\":%" PRIu32 ",\"name\":", node->index);
    if (node->name) {
        utf8_append_json(out, str_from(node->name));
    } else {
        buffer_append_text(out, "null");
    }
    const Span span = node->span;
    buffer_append_text(out, ",\"kind\":");
    /* As written, so that a component goes by its own name. */
    utf8_append_json(out, span.source && node->parent ? span_text(span) : str_from(node->kind->name));
    if (!span.source) {
        buffer_append_text(out, ",\"file\":null,\"line\":null,\"column\":null");
        return;
    }
    cursor_move(cursor, span);
    int column = 1;
    for (size_t at = cursor->start; at < span.start; column++) {
        utf8_next(span.source->text, &at);
    }
    buffer_append_text(out, ",\"file\":");
    utf8_append_json(out, str_from(span.source->name));
    buffer_format(out, ",\"line\":%d,\"column\":%d", cursor->line, column);
}

AnimStatus json_finish(AnimContext *context, const char **json) {
    buffer_append_text(&context->text, "}\n");
    const char *text = buffer_text(&context->text);
    AnimStatus status = context_end(context, !context->text.failed || report_no_memory(context->diagnostics));
    *json = status == ANIM_OK ? text : NULL;
    return status;
}

/* ---- Describing a node ---- */

/* The lines from the node's own up to the one that closes its block. `cursor` is at the node. */
static void write_excerpt(Buffer *out, const Node *node, const LineCursor *cursor) {
    Str excerpt = str_from("");
    if (node->span.source) {
        const char *text = node->span.source->text.data;
        uint32_t end = node->span.start;
        for (int depth = 0, lines = 0; text[end] && end - cursor->start < EXCERPT_BYTES; end++) {
            depth += (text[end] == '{' || text[end] == '(') - (text[end] == '}' || text[end] == ')');
            if (text[end] == '\n' && (depth <= 0 || ++lines == EXCERPT_LINES)) {
                break;
            }
        }
        uint32_t start = end - cursor->start > EXCERPT_BYTES ? node->span.start : cursor->start;
        excerpt = (Str){text + start, end - start};
        excerpt.length = utf8_valid_prefix(excerpt);
    }
    buffer_append_text(out, ",\"excerpt\":");
    utf8_append_json(out, excerpt);
}

static void write_box(Buffer *out, Engine *engine, const Node *node, bool exists) {
    Vec2 corners[4];
    if (!exists || !engine_node_box(engine, node, corners)) {
        buffer_append_text(out, ",\"box\":null");
        return;
    }
    for (int i = 0; i < 4; i++) {
        json_number(out, i == 0 ? ",\"box\":[[" : "],[", corners[i].x);
        json_number(out, ",", corners[i].y);
    }
    buffer_append_text(out, "]]");
}

/* A default is a constant that is written nowhere. */
static bool is_default(const Expr *expr) {
    return !expr || (expr->op == EXPR_CONSTANT && !expr->span.source);
}

static bool is_worth_showing(const Node *node, int number) {
    const Property *property = kind_property(node->kind, number);
    if (!property || property_is_hidden(property) || vector_with_part(node->kind, number)) {
        return false;
    }
    bool moves = node->body && !node->body->fixed;
    if (number == NODE_SIZE || property->parts[0] || property->reader ||
        (moves && (number == NODE_VELOCITY || number == NODE_TOUCHING))) {
        return true;
    }
    bool is_basic = number == NODE_ROTATION || number == NODE_SCALE || number == NODE_OPACITY;
    return !property_is_readonly(property) && (is_basic || !is_default(node->values[number]));
}

static void write_properties(Buffer *out, Engine *engine, const Node *node) {
    Buffer text = {0};
    const char *joint = "";
    for (int number = kind_first_property(node->kind); number < kind_property_limit(node->kind); number++) {
        Value value;
        if (!is_worth_showing(node, number) || !engine_node_value(engine, node, number, &value) ||
            value.kind == TYPE_INTERNAL) {
            continue;
        }
        const Property *property = kind_property(node->kind, number);
        buffer_clear(&text);
        value_describe(value, &text);
        buffer_append_text(&text, property->is_time && value.kind == TYPE_NUMBER ? "s" : "");
        buffer_format(out, "%s{\"name\":\"%s\",\"value\":", joint, property->name);
        utf8_append_json(out, buffer_str(&text));
        buffer_append_byte(out, '}');
        out->failed |= text.failed;
        joint = ",";
    }
    buffer_free(&text);
}

/* As input_seek_nodes, and finds the node. */
static AnimStatus input_seek_node(AnimInput *input, int64_t index, int64_t id, Engine **engine,
                                  const Node **node) {
    AnimStatus status = input_prepare_nodes(input);
    if (status != ANIM_OK) {
        return status;
    }
    *node = node_with_id(input, id);
    if (*node) {
        return input_seek_nodes(input, index, engine);
    }
    report_file(input->context->diagnostics, SEVERITY_ERROR, input->name, "there is no node %" PRId64, id);
    return ANIM_BAD_ARGUMENT;
}

AnimStatus anim_describe_node(AnimInput *input, int64_t index, int64_t id, const char **json) {
    Engine *engine;
    const Node *node;
    *json = NULL;
    AnimStatus status = input_seek_node(input, index, id, &engine, &node);
    if (status != ANIM_OK) {
        return status;
    }
    Buffer *out = &input->context->text;
    LineCursor cursor = {0};
    bool exists = engine_node_exists(engine, node);
    buffer_clear(out);
    json_node_begin(out, node, &cursor);
    write_excerpt(out, node, &cursor);
    buffer_format(out, ",\"exists\":%s", exists ? "true" : "false");
    write_box(out, engine, node, exists);
    buffer_append_text(out, ",\"properties\":[");
    if (exists) {
        write_properties(out, engine, node);
    }
    buffer_append_text(out, "],\"ancestors\":[");
    const char *joint = "";
    for (const Node *above = node->parent; above && above->parent; above = above->parent) {
        if (node_authored(above) == above) {
            buffer_append_text(out, joint);
            json_node_begin(out, above, &cursor);
            buffer_append_byte(out, '}');
            joint = ",";
        }
    }
    buffer_append_byte(out, ']');
    return engine_inspection_is_whole(engine) ? json_finish(input->context, json) : ANIM_FAILED;
}

AnimStatus anim_locate_node(AnimInput *input, int64_t index, int64_t id, double *x, double *y) {
    Engine *engine;
    const Node *node;
    Vec2 position;
    *x = *y = NAN;
    AnimStatus status = input_seek_node(input, index, id, &engine, &node);
    if (status != ANIM_OK) {
        return status;
    }
    if (engine_node_exists(engine, node) && engine_node_position(engine, node, &position)) {
        *x = position.x;
        *y = position.y;
    }
    return context_end(input->context, engine_inspection_is_whole(engine));
}
