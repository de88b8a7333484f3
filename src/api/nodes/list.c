/* anim_list_nodes: when the nodes exist, and when their keys and steps happen. */
#include "api/nodes/nodes.h"
#include "base/utf8.h"

#include <stdlib.h>

#define MAX_NODES 1000
#define MAX_MOTIONS 20000
#define MAX_KEYS 1000     /* of one `keys` */
#define MAX_VISITS 256    /* of one property's expressions, which may share their parts without end */
#define MAX_STEP_TEXT 120 /* bytes */

/* A `keys` or a step. */
typedef struct {
    const Node *owner; /* the listed node that it is shown with */
    size_t order;
    const Expr *keys;
    const char *property;
    const Timeline *timeline;
    const Step *step;
} Motion;

typedef struct {
    Buffer *out;
    Buffer motions; /* of Motion, sorted by their owners once all are found */
    double start;   /* the scene's time in the first frame */
    LineCursor cursor;
} Listing;

static size_t motion_count(const Listing *listing) {
    return listing->motions.length / sizeof(Motion);
}

static Motion *motion_at(const Listing *listing, size_t index) {
    return (Motion *)listing->motions.data + index;
}

static void add_motion(Listing *listing, Motion motion) {
    motion.order = motion_count(listing);
    if (motion.order < MAX_MOTIONS) {
        buffer_append(&listing->motions, &motion, sizeof motion);
    }
}

static bool is_within(const Node *node, const Node *ancestor) {
    while (node && node != ancestor) {
        node = node->parent;
    }
    return node != NULL;
}

/* The search for the `keys` in one node's properties. */
typedef struct {
    Listing *listing;
    const Node *node;
    size_t first; /* of its motions */
    int property;
    int visits;
} KeySearch;

static void add_keys(KeySearch *search, const Expr *expr) {
    /* Keys on another node's clock were only read from that node. */
    if (!is_within(search->node, expr->keys->clock)) {
        return;
    }
    for (size_t i = search->first; i < motion_count(search->listing); i++) {
        if (motion_at(search->listing, i)->keys->keys == expr->keys) {
            return;
        }
    }
    const Kind *kind = search->node->kind;
    const Property *whole = expr->kind == TYPE_VECTOR ? vector_with_part(kind, search->property) : NULL;
    const char *name = (whole ? whole : kind_property(kind, search->property))->name;
    add_motion(search->listing, (Motion){node_authored(search->node), .keys = expr, .property = name});
}

static void find_keys(KeySearch *search, const Expr *expr) {
    if (!expr || expr->op == EXPR_CONSTANT || ++search->visits > MAX_VISITS) {
        return;
    }
    if (expr->op == EXPR_SLOT) {
        find_keys(search, expr->slot->expr);
        return;
    }
    if (expr->op == EXPR_KEYS) {
        add_keys(search, expr);
    }
    for (uint32_t i = 0; i < expr->count; i++) {
        find_keys(search, expr->args[i]);
    }
}

static int compare_motions(const void *first, const void *second) {
    const Motion *a = first, *b = second;
    return a->owner != b->owner ? (a->owner->index < b->owner->index ? -1 : 1)
                                : (a->order < b->order ? -1 : a->order > b->order);
}

static void find_motions(Listing *listing, const Scene *scene) {
    for (size_t i = 0; i < scene->members.timelines.count; i++) {
        const Timeline *timeline = &scene->members.timelines.items[i];
        for (const Step *step = timeline->steps; step < timeline->steps + timeline->count; step++) {
            const Node *owner = node_authored(step->target ? step->target : timeline->node);
            add_motion(listing, (Motion){owner, .timeline = timeline, .step = step});
        }
    }
    for (const Node *node = scene->root; node; node = node_next(node)) {
        KeySearch search = {listing, node, .first = motion_count(listing)};
        for (int number = 1; number < kind_property_limit(node->kind); number++) {
            const Property *property = kind_property(node->kind, number);
            if (property && !property_is_hidden(property) && !property_is_readonly(property)) {
                const Expr *written = node->values[property->written_to ? property->written_to : number];
                search.property = number;
                search.visits = 0;
                find_keys(&search, written);
            }
        }
    }
    if (motion_count(listing) > 0) {
        qsort(listing->motions.data, motion_count(listing), sizeof(Motion), compare_motions);
    }
}

/* The index of the node's first motion, or of what follows where that would be. */
static size_t first_motion(const Listing *listing, const Node *node) {
    size_t low = 0, high = motion_count(listing);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (motion_at(listing, middle)->owner->index < node->index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool owns_motion(const Listing *listing, const Node *node, size_t index) {
    return index < motion_count(listing) && motion_at(listing, index)->owner == node;
}

static void write_time(const Listing *listing, const char *before, Clock clock, double own_time) {
    json_number(listing->out, before, clock_to_scene(clock, own_time) - listing->start);
}

static void write_keys(const Listing *listing, const Motion *motion) {
    const Keys *keys = motion->keys->keys;
    Clock clock = keys->clock->clock;
    size_t count = motion->keys->count, shown = count < MAX_KEYS ? count : MAX_KEYS;
    double last = keys->times[count - 1];
    buffer_format(listing->out, "{\"type\":\"keys\",\"text\":\"%s\",\"times\":[", motion->property);
    for (size_t i = 0; i < shown; i++) {
        write_time(listing, i > 0 ? "," : "", clock, keys->times[i]);
    }
    for (size_t i = count - 1; keys->repeat == KEYS_MIRROR && shown == count && i-- > 0;) {
        write_time(listing, ",", clock, 2 * last - keys->times[i]);
    }
    double laps = keys->repeat == KEYS_MIRROR ? 2 : keys->repeat == KEYS_REPEAT;
    json_number(listing->out, "],\"period\":", laps * last / clock.rate);
}

static void write_step(const Listing *listing, const Motion *motion) {
    const Step *step = motion->step;
    Clock clock = motion->timeline->node->clock;
    Str text = span_text(step->span);
    text.length =
        utf8_valid_prefix((Str){text.data, text.length < MAX_STEP_TEXT ? text.length : MAX_STEP_TEXT});
    buffer_append_text(listing->out, "{\"type\":\"step\",\"text\":");
    utf8_append_json(listing->out, text);
    write_time(listing, ",\"times\":[", clock, step->start);
    write_time(listing, ",", clock, step->start + step->duration);
    json_number(listing->out, "],\"period\":", motion->timeline->period / clock.rate);
}

static void write_node(Listing *listing, const Node *node) {
    Buffer *out = listing->out;
    int depth = 0;
    for (const Node *above = node->parent; above && above->parent; above = above->parent) {
        depth += above->name && node_authored(above) == above;
    }
    json_node_begin(out, node, &listing->cursor);
    buffer_format(out, ",\"depth\":%d", depth);
    json_number(out, ",\"start\":", fmax(0, node->begin - listing->start));
    json_number(out, ",\"end\":", node->finish - listing->start);
    buffer_format(out, ",\"destroyable\":%s,\"motions\":[", node->destroyable ? "true" : "false");
    for (size_t first = first_motion(listing, node), i = first; owns_motion(listing, node, i); i++) {
        const Motion *motion = motion_at(listing, i);
        buffer_append_text(out, i > first ? "," : "");
        (motion->keys ? write_keys : write_step)(listing, motion);
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, "]}");
}

static bool is_named(const Node *node) {
    return node->name && node->parent && node_authored(node) == node;
}

/* Where there are too many, named nodes are preferred. */
static void write_nodes(Listing *listing, const Scene *scene) {
    size_t named = 0, written = 0, omitted = 0;
    for (const Node *node = scene->root; node; node = node_next(node)) {
        named += is_named(node);
    }
    size_t room_for_unnamed = named < MAX_NODES ? MAX_NODES - named : 0;
    buffer_append_text(listing->out, ",\"nodes\":[");
    for (const Node *node = scene->root; node; node = node_next(node)) {
        if (!is_named(node) && !owns_motion(listing, node, first_motion(listing, node))) {
            continue;
        }
        if (written == MAX_NODES || (!is_named(node) && room_for_unnamed == 0)) {
            omitted++;
            continue;
        }
        room_for_unnamed -= !is_named(node);
        buffer_append_text(listing->out, written++ > 0 ? "," : "");
        write_node(listing, node);
    }
    buffer_format(listing->out, "],\"omitted\":%zu", omitted);
}

/* The part of the scene that the frames show. */
static void write_view(Buffer *out, const AnimInput *input) {
    Rect crop = input->sizing.crop;
    const SceneLook *look = &input->look;
    bool on_grid = look->columns > 0;
    if (rect_is_empty(crop)) {
        crop = on_grid ? (Rect){0, 0, look->columns, look->rows} : (Rect){0, 0, look->width, look->height};
    }
    double scale = on_grid ? 1 : look->draw.scale;
    json_number(out, "{\"view\":[", crop.left / scale);
    json_number(out, ",", crop.top / scale);
    json_number(out, ",", (crop.right - crop.left) / scale);
    json_number(out, ",", (crop.bottom - crop.top) / scale);
    buffer_append_byte(out, ']');
}

AnimStatus anim_list_nodes(AnimInput *input, const char **json) {
    *json = NULL;
    AnimStatus status = input_prepare_nodes(input);
    if (status != ANIM_OK) {
        return status;
    }
    AnimContext *context = input->context;
    context_begin(context);
    Listing listing = {&context->text,
                       .start = frame_times_scene_time(&input->times, input->selection.range.first)};
    find_motions(&listing, input->scene);
    buffer_clear(listing.out);
    write_view(listing.out, input);
    write_nodes(&listing, input->scene);
    listing.out->failed |= listing.motions.failed;
    buffer_free(&listing.motions);
    return json_finish(context, json);
}
