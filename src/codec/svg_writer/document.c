#include "codec/svg_writer/document.h"

#include "base/limits.h"

#define RANK_STEP ((uint64_t)1 << 32)

#define NUMBERS(...)                                                                                         \
    { .numbers = (const double[]){__VA_ARGS__}, .count = sizeof((double[]){__VA_ARGS__}) / sizeof(double) }

const AttributeType attribute_types[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_MOVE] = {"translate", .fallback = NUMBERS(0, 0)},
    [ATTRIBUTE_MOVE_X] = {"translate", .fallback = NUMBERS(0)},
    [ATTRIBUTE_MOVE_Y] = {"translate", .fallback = NUMBERS(0, 0)},
    [ATTRIBUTE_ROTATE] = {"rotate", .fallback = NUMBERS(0)},
    [ATTRIBUTE_SKEW] = {"skewX", .fallback = NUMBERS(0)},
    [ATTRIBUTE_SCALE] = {"scale", .fallback = NUMBERS(1, 1)},
    [ATTRIBUTE_DISPLAY] = {"display", .fallback = {.word = "inline"}},
    [ATTRIBUTE_OPACITY] = {"opacity", .fallback = NUMBERS(1)},
    [ATTRIBUTE_HREF] = {.name = "xlink:href"},
    [ATTRIBUTE_X] = {"x", .fallback = NUMBERS(0)},
    [ATTRIBUTE_Y] = {"y", .fallback = NUMBERS(0)},
    [ATTRIBUTE_WIDTH] = {.name = "width"},
    [ATTRIBUTE_HEIGHT] = {.name = "height"},
    [ATTRIBUTE_CX] = {"cx", .fallback = NUMBERS(0)},
    [ATTRIBUTE_CY] = {"cy", .fallback = NUMBERS(0)},
    [ATTRIBUTE_R] = {.name = "r"},
    [ATTRIBUTE_RX] = {"rx", .fallback = NUMBERS(0)},
    [ATTRIBUTE_RY] = {.name = "ry"},
    [ATTRIBUTE_D] = {"d", .syntax = SYNTAX_PATH},
    [ATTRIBUTE_FILL] = {"fill", .fallback = NUMBERS(0, 0, 0), .syntax = SYNTAX_COLOR},
    [ATTRIBUTE_FILL_OPACITY] = {"fill-opacity", .fallback = NUMBERS(1)},
    [ATTRIBUTE_FILL_RULE] = {"fill-rule", .fallback = {.word = "nonzero"}},
    [ATTRIBUTE_STROKE] = {"stroke", .fallback = {.word = "none"}, .syntax = SYNTAX_COLOR},
    [ATTRIBUTE_STROKE_OPACITY] = {"stroke-opacity", .fallback = NUMBERS(1)},
    [ATTRIBUTE_STROKE_WIDTH] = {"stroke-width", .fallback = NUMBERS(1)},
    [ATTRIBUTE_CAP] = {"stroke-linecap", .fallback = {.word = "butt"}},
    [ATTRIBUTE_JOIN] = {"stroke-linejoin", .fallback = {.word = "miter"}},
    [ATTRIBUTE_MITER_LIMIT] = {"stroke-miterlimit", .fallback = NUMBERS(4)},
    /* Chromium drops an animation of dashes that has "none" among its values, and 0 means the same. */
    [ATTRIBUTE_DASHES] = {"stroke-dasharray", .fallback = {.word = "0"}},
    [ATTRIBUTE_DASH_OFFSET] = {"stroke-dashoffset", .fallback = NUMBERS(0)},
    [ATTRIBUTE_PATH_LENGTH] = {.name = "pathLength"},
    [ATTRIBUTE_X1] = {"x1", .fallback = NUMBERS(0)},
    [ATTRIBUTE_Y1] = {"y1", .fallback = NUMBERS(0)},
    [ATTRIBUTE_X2] = {.name = "x2"},
    [ATTRIBUTE_Y2] = {"y2", .fallback = NUMBERS(0)},
    [ATTRIBUTE_FX] = {.name = "fx"},
    [ATTRIBUTE_FY] = {.name = "fy"},
    [ATTRIBUTE_FR] = {"fr", .fallback = NUMBERS(0)},
    [ATTRIBUTE_SPREAD] = {"spreadMethod", .fallback = {.word = "pad"}},
    [ATTRIBUTE_OFFSET] = {"offset", .fallback = NUMBERS(0)},
    [ATTRIBUTE_STOP_COLOR] = {"stop-color", .fallback = NUMBERS(0, 0, 0), .syntax = SYNTAX_COLOR},
    [ATTRIBUTE_STOP_OPACITY] = {"stop-opacity", .fallback = NUMBERS(1)},
    [ATTRIBUTE_CLIP] = {"clip-path", .fallback = {.word = "none"}},
    [ATTRIBUTE_MASK] = {"mask", .fallback = {.word = "none"}},
    [ATTRIBUTE_FILTER] = {"filter", .fallback = {.word = "none"}},
    [ATTRIBUTE_DEVIATION] = {.name = "stdDeviation"},
    [ATTRIBUTE_DX] = {"dx", .fallback = NUMBERS(0)},
    [ATTRIBUTE_DY] = {"dy", .fallback = NUMBERS(0)},
    [ATTRIBUTE_RADIUS] = {.name = "radius"},
    [ATTRIBUTE_FLOOD_COLOR] = {"flood-color", .fallback = NUMBERS(0, 0, 0), .syntax = SYNTAX_COLOR},
    [ATTRIBUTE_FLOOD_OPACITY] = {"flood-opacity", .fallback = NUMBERS(1)},
};

static void leave(void *context, bool over_limit) {
    Document *document = context;
    document->is_over_limit = over_limit;
    longjmp(document->failure, 1);
}

void document_init(Document *document) {
    Arena arena = {.limit = LIMIT_LIVE_BYTES / 2, .on_failure = leave, .failure_context = document};
    *document = (Document){.arena = arena,
                           .scratch = arena,
                           .timeline = {.arena = &document->arena},
                           .root = {.frame = -1},
                           .words = {.arena = &document->arena},
                           .family_keys = {.arena = &document->arena},
                           .definition_keys = {.arena = &document->arena}};
}

void document_free(Document *document) {
    timeline_free(&document->timeline);
    arena_free(&document->arena);
    arena_free(&document->scratch);
    buffer_free(&document->definitions);
}

void document_fail(Document *document) {
    longjmp(document->failure, 1);
}

Str document_check(Document *document, const Buffer *buffer) {
    if (buffer->failed) {
        document_fail(document);
    }
    return buffer_str(buffer);
}

/* Definitions */

const char *document_word(Document *document, Str text) {
    return symbol_intern(&document->words, text)->text.data;
}

const char *document_new_reference(Document *document) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char text[16] = "#";
    size_t length = 1, base = sizeof letters - 1;
    for (size_t number = ++document->id_count; number > 0; number = (number - 1) / base) {
        text[length++] = letters[(number - 1) % base];
    }
    return arena_str(&document->arena, (Str){text, length}).data;
}

const char *document_define(Document *document, Str markup) {
    const Symbol *key = symbol_intern(&document->definition_keys, markup);
    if (key->id == document->references.count) {
        const char *reference = document_new_reference(document), *text = key->text.data;
        int tag = (int)strcspn(text, " />");
        ARENA_PUSH(&document->arena, document->references, reference);
        buffer_format(&document->definitions, "%.*s id=\"%s\"%s\n", tag, text, reference + 1, text + tag);
    }
    return document->references.items[key->id];
}

/* Elements */

static bool texts_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool has_identity(const Element *element, Identity identity) {
    return element->identity.key == identity.key && texts_equal(element->identity.tag, identity.tag) &&
           texts_equal(element->identity.fixed, identity.fixed);
}

static Family *family_of(Document *document, const Element *parent, Identity identity) {
    const uint64_t parts[] = {
        (uintptr_t)parent, identity.key, (uintptr_t)document_word(document, str_from(identity.tag)),
        identity.fixed ? (uintptr_t)document_word(document, str_from(identity.fixed)) : 0};
    const Symbol *key = symbol_intern(&document->family_keys, (Str){(const char *)parts, sizeof parts});
    if (key->id == document->families.count) {
        Family *family = ARENA_NEW(&document->arena, Family);
        ARENA_PUSH(&document->arena, document->families, family);
    }
    return document->families.items[key->id];
}

static Element *element_create(Document *document, Element *parent, Identity identity, Family *family) {
    Element *element = ARENA_NEW(&document->arena, Element);
    *element = (Element){identity, parent, .family = family, .next_in_family = family->first, .frame = -1};
    family->first = element;
    return element;
}

static void visit(Document *document, Element *element) {
    element->previous_frame = element->frame;
    element->frame = document->timeline.frame;
    element->until = document->timeline.next;
    element->visits++;
    element->cursor = NULL;
}

void document_start_frame(Document *document, int64_t frame, double start, double end) {
    Timeline *timeline = &document->timeline;
    timeline->frame = frame;
    timeline->previous = timeline->now;
    timeline->now = start;
    timeline->next = end;
    arena_reset(&document->scratch);
    visit(document, &document->root);
}

static void insert_after_cursor(Element *parent, Element *child) {
    Element **place = parent->cursor ? &parent->cursor->next : &parent->first_child;
    uint64_t low = parent->cursor ? parent->cursor->rank : 0;
    child->next = *place;
    *place = child;
    /* Dietz and Sleator's rule: spread out as few of those that follow as have the square of their number to
     * share. */
    uint64_t count = 1;
    const Element *end = child->next;
    for (; end && end->rank - low <= (count + 1) * (count + 1); end = end->next) {
        count++;
    }
    uint64_t step = end ? (end->rank - low) / (count + 1) : RANK_STEP;
    for (Element *each = child; each != end; each = each->next) {
        each->rank = low += step;
    }
}

Family *element_family(Document *document, Element *parent, Identity identity) {
    const Element *next = parent->cursor ? parent->cursor->next : parent->first_child;
    return next && has_identity(next, identity) ? next->family : family_of(document, parent, identity);
}

Element *family_lowest_over(const Document *document, const Family *family, const Element *sibling) {
    Element *found = NULL;
    for (Element *each = family->first; each; each = each->next_in_family) {
        if (each->frame != document->timeline.frame && (!sibling || each->rank > sibling->rank) &&
            (!found || each->rank < found->rank)) {
            found = each;
        }
    }
    return found;
}

static Element *find_child(Document *document, Element *parent, Identity identity) {
    Element *next = parent->cursor ? parent->cursor->next : parent->first_child;
    if (next && next->frame != document->timeline.frame && has_identity(next, identity)) {
        return next;
    }
    Family *family = family_of(document, parent, identity);
    Element *found = next ? family_lowest_over(document, family, parent->cursor) : NULL;
    if (!found) {
        found = element_create(document, parent, identity, family);
        insert_after_cursor(parent, found);
    }
    return found;
}

static Attribute *element_add(Document *document, Element *element, AttributeName name) {
    Attribute **place = &element->attributes;
    while (*place && (*place)->name < name) {
        place = &(*place)->next;
    }
    Attribute *attribute = ARENA_NEW(&document->arena, Attribute);
    *attribute = (Attribute){*place, .name = name};
    *place = attribute;
    return attribute;
}

/* Hides it from the end of its latest visit. */
static Track *hide(Document *document, Element *element) {
    Attribute *display = element_find(element, ATTRIBUTE_DISPLAY);
    display = display ? display : element_add(document, element, ATTRIBUTE_DISPLAY);
    if (!display->track.first && element->visits > 0) {
        track_jump(&document->timeline, &display->track, 0, attribute_types[ATTRIBUTE_DISPLAY].fallback);
    }
    track_jump(&document->timeline, &display->track, element->until, (TrackValue){.word = "none"});
    return &display->track;
}

Element *element_child(Document *document, Element *parent, Identity identity) {
    Element *child = parent->cursor = find_child(document, parent, identity);
    if (child->parent_visits + 1 != parent->visits) {
        track_jump(&document->timeline, hide(document, child), document->timeline.now,
                   attribute_types[ATTRIBUTE_DISPLAY].fallback);
    }
    child->parent_visits = parent->visits;
    visit(document, child);
    return child;
}

Element *element_resource(Document *document, Element *owner, Identity identity) {
    Family *family = family_of(document, owner, identity);
    Element *resource = family->first ? family->first : element_create(document, NULL, identity, family);
    visit(document, resource);
    return resource;
}

void element_keep(Document *document, Element *element) {
    if (element->parent_visits + 1 == element->parent->visits) {
        element->parent_visits++;
        element->until = document->timeline.next;
    }
}

void element_backdate(Element *element) {
    if (element->attributes && element->attributes->name == ATTRIBUTE_DISPLAY) {
        element->attributes = element->attributes->next;
    }
}

void element_finish(Document *document, Element *element) {
    if (element->parent && element->parent_visits != element->parent->visits) {
        hide(document, element);
    }
}

void element_mark_seen(Element *element) {
    for (; element && !element->is_seen; element = element->parent) {
        element->is_seen = true;
    }
}

void element_cover(Element *element, Box box) {
    element->region = element->has_region ? box_union(element->region, box) : box;
    element->has_region = true;
}

/* Attributes */

Attribute *element_find(const Element *element, AttributeName name) {
    Attribute *attribute = element->attributes;
    while (attribute && attribute->name < name) {
        attribute = attribute->next;
    }
    return attribute && attribute->name == name ? attribute : NULL;
}

void element_set(Document *document, Element *element, AttributeName name, TrackValue value, double tolerance,
                 Motion motion) {
    const TrackValue *fallback = &attribute_types[name].fallback;
    Attribute *attribute = element_find(element, name);
    if (!attribute) {
        if (track_values_equal(&value, fallback)) {
            return;
        }
        attribute = element_add(document, element, name);
        if (element->previous_frame >= 0 && (fallback->word || fallback->count > 0)) {
            track_jump(&document->timeline, &attribute->track, 0, *fallback);
            attribute->track.frame = element->previous_frame;
        }
    }
    track_set(&document->timeline, &attribute->track, value, tolerance, motion);
}

void element_set_number(Document *document, Element *element, AttributeName name, double number,
                        double tolerance) {
    element_set(document, element, name, (TrackValue){.numbers = &number, .count = 1}, tolerance,
                MOTION_SMOOTH);
}

void element_set_word(Document *document, Element *element, AttributeName name, const char *word) {
    element_set(document, element, name, (TrackValue){.word = word}, 0, MOTION_STEPPED);
}

void element_set_link(Document *document, Element *element, AttributeName name, Element *link) {
    element_set(document, element, name, (TrackValue){link ? NULL : "none", .link = link}, 0, MOTION_STEPPED);
}
