#include "codec/svg_writer/markup.h"

#include "base/number.h"
#include "codec/svg_writer/values.h"

#define REGION_STEP 8 /* regions are rounded out to this, so that equal filters are defined once */

typedef struct {
    Document *document;
    const Playback *playback;
    Buffer *out;
} Writer;

static bool is_transform(const Attribute *attribute) {
    return attribute && attribute->name <= ATTRIBUTE_SCALE;
}

static bool is_animated(const Attribute *attribute) {
    return attribute && attribute->track.first != attribute->track.last;
}

/* Values */

static void write_value(const Writer *writer, const Attribute *attribute, const TrackValue *value,
                        int decimals, bool is_blended) {
    AttributeSyntax syntax = attribute_types[attribute->name].syntax;
    const double *numbers = value->numbers;
    if (value->link) {
        buffer_format(writer->out, "url(%s)", value->link->reference);
    } else if (syntax == SYNTAX_PATH) {
        write_path(writer->out, value, decimals, is_blended);
    } else if (value->count == 0) {
        buffer_append_text(writer->out, value->word);
    } else if (syntax == SYNTAX_COLOR) {
        write_color(writer->out,
                    color_to_pixel((Color){(float)numbers[0], (float)numbers[1], (float)numbers[2], 1}));
    } else {
        bool is_even = (attribute->name == ATTRIBUTE_SCALE || attribute->name == ATTRIBUTE_DEVIATION) &&
                       number_equal(numbers[0], numbers[1]);
        for (size_t i = 0; i < (is_even ? 1 : value->count); i++) {
            buffer_append_text(writer->out, i > 0 ? " " : "");
            write_number(writer->out, numbers[i], decimals);
        }
    }
}

/* What stands still may be looked at closely, or enlarged, so it gets one more. */
static int value_decimals(const Attribute *attribute, bool rests) {
    return decimals_within(attribute->track.tolerance * ROUNDING_SHARE) + rests;
}

/* Animations */

/* One entry of `values` and of `keyTimes`. */
typedef struct {
    double time;
    const TrackValue *value;
    const float *ease; /* of the way to it; NULL if that is straight */
} Entry;

typedef struct {
    ARENA_LIST(Entry) list;
    bool slides, eases;
    double speed; /* the highest, in tolerances a second */
} Entries;

static void add_entry(const Writer *writer, Entries *entries, Entry entry) {
    ARENA_PUSH(&writer->document->scratch, entries->list, entry);
}

/* Among slides, a jump is two entries at one time. */
static Entries list_entries(const Writer *writer, const Track *track) {
    Entries entries = {0};
    for (const TrackKey *key = track->first; key->next; key = key->next) {
        const TrackKey *next = key->next;
        entries.slides |= next->kind != KEY_JUMP;
        entries.eases |= next->kind == KEY_SPLINE;
        for (size_t i = 0; next->kind != KEY_JUMP && i < next->value.count; i++) {
            double speed = fabs(next->value.numbers[i] - key->value.numbers[i]) / (next->time - key->time);
            entries.speed =
                fmax(entries.speed, speed / track->tolerance * (next->kind == KEY_SPLINE ? 3 : 1));
        }
    }
    add_entry(writer, &entries, (Entry){0, .value = &track->first->value});
    for (const TrackKey *key = track->first; key->next; key = key->next) {
        const TrackKey *next = key->next;
        double start = next->kind == KEY_JUMP ? next->time : key->time;
        bool holds = next->kind == KEY_JUMP || !track_values_equal(&key->value, &next->value);
        if (entries.slides && holds && entries.list.items[entries.list.count - 1].time < start) {
            add_entry(writer, &entries, (Entry){start, .value = &key->value});
        }
        add_entry(writer, &entries,
                  (Entry){next->time, &next->value, next->kind == KEY_SPLINE ? next->ease : NULL});
    }
    if (entries.slides && number_less(track->last->time, writer->playback->duration)) {
        add_entry(writer, &entries, (Entry){writer->playback->duration, .value = &track->last->value});
    }
    return entries;
}

static void write_values(const Writer *writer, const Attribute *attribute, const Entries *entries) {
    const Entry *items = entries->list.items;
    size_t count = entries->list.count;
    buffer_append_text(writer->out, " values=\"");
    for (size_t i = 0; i < count; i++) {
        bool rests = !entries->slides || (i > 0 && track_values_equal(items[i - 1].value, items[i].value)) ||
                     i + 1 == count || track_values_equal(items[i].value, items[i + 1].value);
        buffer_append_text(writer->out, i > 0 ? ";" : "");
        write_value(writer, attribute, items[i].value, value_decimals(attribute, rests), entries->slides);
    }
    buffer_append_byte(writer->out, '"');
}

/* They are rounded down, so that a jump has happened by the time that its frame starts. */
static void write_times(const Writer *writer, const Entries *entries) {
    const Playback *playback = writer->playback;
    const Entry *items = entries->list.items;
    size_t count = entries->list.count;
    bool is_even = !entries->eases;
    for (size_t i = 1; i < count; i++) {
        is_even = is_even && number_equal(items[i].time * (double)(count - entries->slides),
                                          playback->duration * (double)i);
    }
    if (is_even) {
        return;
    }
    double error =
        fmin(playback->shortest_frame / 8, entries->speed > 0 ? ROUNDING_SHARE / entries->speed : INFINITY);
    int decimals = decimals_within(error / playback->duration / 2);
    double steps = pow(10, decimals);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(writer->out, i > 0 ? ";" : " keyTimes=\"");
        write_number(writer->out, floor(items[i].time / playback->duration * steps + 1e-4) / steps, decimals);
    }
    buffer_append_byte(writer->out, '"');
}

static void write_splines(const Writer *writer, const Entries *entries) {
    for (size_t i = 1; i < entries->list.count; i++) {
        const float *ease = entries->list.items[i].ease;
        buffer_append_text(writer->out, i > 1 ? ";" : " keySplines=\"");
        buffer_append_text(writer->out, ease ? ".3333 " : "0 0 1 1");
        if (ease) {
            write_number(writer->out, ease[0], 3);
            buffer_append_text(writer->out, " .6667 ");
            write_number(writer->out, ease[1], 3);
        }
    }
    buffer_append_byte(writer->out, '"');
}

static const char *transform_name(const Element *element) {
    return strstr(element->identity.tag, "Gradient") ? "gradientTransform" : "transform";
}

/* What never changes comes first, since that compresses best. */
static void write_animation(const Writer *writer, const Element *element, const Attribute *attribute,
                            bool adds) {
    Buffer *out = writer->out;
    const char *name = attribute_types[attribute->name].name;
    Entries entries = list_entries(writer, &attribute->track);
    buffer_append_text(out, is_transform(attribute) ? "<animateTransform dur=\"" : "<animate dur=\"");
    buffer_append_text(out, writer->playback->duration < 1 ? "0" : ""); /* a clock value needs that digit */
    write_number(out, writer->playback->duration, 6);
    if (writer->playback->plays == 0) {
        buffer_append_text(out, "s\" repeatCount=\"indefinite\"");
    } else {
        buffer_format(out, "s\" repeatCount=\"%d\" fill=\"freeze\"", writer->playback->plays);
    }
    if (is_transform(attribute)) {
        buffer_format(out, " attributeName=\"%s\"%s type=\"%s\"", transform_name(element),
                      adds ? " additive=\"sum\"" : "", name);
    } else {
        buffer_format(out, " attributeName=\"%s\"", name);
    }
    buffer_append_text(out, entries.eases    ? " calcMode=\"spline\""
                            : entries.slides ? ""
                                             : " calcMode=\"discrete\"");
    write_values(writer, attribute, &entries);
    write_times(writer, &entries);
    if (entries.eases) {
        write_splines(writer, &entries);
    }
    buffer_append_text(out, "/>");
}

/* Elements */

static void remove_attribute(Element *element, AttributeName name) {
    for (Attribute **place = &element->attributes; *place; place = &(*place)->next) {
        if ((*place)->name == name) {
            *place = (*place)->next;
            return;
        }
    }
}

static size_t animation_length(const Writer *writer, const Element *element, AttributeName name) {
    const Attribute *attribute = element_find(element, name);
    size_t start = writer->out->length;
    if (attribute) {
        write_animation(writer, element, attribute, false);
    }
    size_t length = writer->out->length - start;
    writer->out->length = start;
    return length;
}

/* One spline can't follow a curved way, such as a throw, but one for each axis can. */
static void choose_move(const Writer *writer, Element *element) {
    if (is_animated(element_find(element, ATTRIBUTE_MOVE)) &&
        animation_length(writer, element, ATTRIBUTE_MOVE_X) +
                animation_length(writer, element, ATTRIBUTE_MOVE_Y) <
            animation_length(writer, element, ATTRIBUTE_MOVE)) {
        remove_attribute(element, ATTRIBUTE_MOVE);
    } else {
        remove_attribute(element, ATTRIBUTE_MOVE_X);
        remove_attribute(element, ATTRIBUTE_MOVE_Y);
    }
}

/* Arithmetic on matrices leaves crumbs, which are written as the fallback. */
static bool is_fallback(const Attribute *attribute, const TrackValue *value) {
    const TrackValue *fallback = &attribute_types[attribute->name].fallback;
    if (value->count == 0 || value->count != fallback->count) {
        return track_values_equal(value, fallback);
    }
    for (size_t i = 0; i < value->count; i++) {
        if (fabs(value->numbers[i] - fallback->numbers[i]) > attribute->track.tolerance / 1000) {
            return false;
        }
    }
    return true;
}

static bool is_plain_group(const Element *element) {
    return strcmp(element->identity.tag, "g") == 0 && !element->identity.fixed;
}

/* Whether the group's attributes would mean the same on its child. */
static bool can_merge(const Element *group, const Element *child) {
    for (const Attribute *attribute = group->attributes; attribute; attribute = attribute->next) {
        if (attribute->name > ATTRIBUTE_OPACITY || element_find(child, attribute->name) ||
            (is_transform(attribute) && is_transform(child->attributes))) {
            return false;
        }
    }
    return !child->identity.fixed;
}

static void merge_into(Element *group, Element *child) {
    for (Attribute **place = &child->attributes; group->attributes; place = &(*place)->next) {
        if (!*place || group->attributes->name < (*place)->name) {
            Attribute *moved = group->attributes;
            group->attributes = moved->next;
            moved->next = *place;
            *place = moved;
        }
    }
}

static void define(const Writer *writer, Element *resource);

/* Settles what is written: drops what was never seen, and the groups that add nothing. */
static void simplify(const Writer *writer, Element *element, bool keeps_unseen) {
    element_finish(writer->document, element);
    choose_move(writer, element);
    for (Attribute **place = &element->attributes; *place;) {
        const Attribute *attribute = *place;
        for (const TrackKey *key = attribute->track.first; key; key = key->next) {
            if (key->value.link && !key->value.link->reference) {
                define(writer, key->value.link);
            }
        }
        if (attribute->track.first && !is_animated(attribute) &&
            is_fallback(attribute, &attribute->track.first->value)) {
            *place = attribute->next;
        } else {
            place = &(*place)->next;
        }
    }
    for (Element **place = &element->first_child; *place;) {
        Element *child = *place;
        if (!child->is_seen && !keeps_unseen) {
            *place = child->next;
            continue;
        }
        simplify(writer, child, keeps_unseen);
        Element *only = child->first_child && !child->first_child->next ? child->first_child : NULL;
        if (only && is_plain_group(child) && can_merge(child, only)) {
            merge_into(child, only);
            only->next = child->next;
            *place = only;
        }
        place = &(*place)->next;
    }
}

static void write_still(const Writer *writer, const Element *element) {
    Buffer *out = writer->out;
    bool in_transform = false;
    for (const Attribute *attribute = element->attributes; attribute; attribute = attribute->next) {
        TrackValue value =
            track_value_at(&attribute->track, writer->playback->still, &writer->document->scratch);
        const char *name = attribute_types[attribute->name].name;
        bool is_needed = !is_fallback(attribute, &value);
        if (is_needed && is_transform(attribute) && !in_transform) {
            buffer_format(out, " %s=\"", transform_name(element));
            in_transform = true;
        }
        if (is_needed) {
            buffer_format(out, in_transform ? "%s(" : " %s=\"", name);
            write_value(writer, attribute, &value, value_decimals(attribute, true), false);
            buffer_append_byte(out, in_transform ? ')' : '"');
        }
        if (in_transform && !is_transform(attribute->next)) {
            buffer_append_byte(out, '"');
            in_transform = false;
        }
    }
}

static void write_region(Buffer *out, Box region) {
    double step = region.max.x - region.min.x < REGION_STEP ? 1 : REGION_STEP;
    double left = floor(region.min.x / step) * step, top = floor(region.min.y / step) * step;
    write_number_attribute(out, "x", left, 0);
    write_number_attribute(out, "y", top, 0);
    write_number_attribute(out, "width", ceil(region.max.x / step) * step - left, 0);
    write_number_attribute(out, "height", ceil(region.max.y / step) * step - top, 0);
}

/* The first part of a transform replaces the still's whole transform, so if one part changes, all are
 * animations. */
static void write_animations(const Writer *writer, const Element *element) {
    bool moves = false;
    for (const Attribute *attribute = element->attributes; is_transform(attribute);
         attribute = attribute->next) {
        moves |= is_animated(attribute);
    }
    for (const Attribute *attribute = element->attributes; attribute; attribute = attribute->next) {
        if (is_transform(attribute) ? moves : is_animated(attribute)) {
            write_animation(writer, element, attribute, attribute != element->attributes);
        }
    }
}

static void write_element(const Writer *writer, const Element *element);

static void write_children(const Writer *writer, const Element *element) {
    for (const Element *child = element->first_child; child; child = child->next) {
        if (is_plain_group(child) && !child->attributes) {
            write_children(writer, child);
        } else {
            buffer_append_byte(writer->out, '\n');
            write_element(writer, child);
        }
    }
}

static void write_element(const Writer *writer, const Element *element) {
    Buffer *out = writer->out;
    arena_reset(&writer->document->scratch);
    buffer_format(out, "<%s%s", element->identity.tag,
                  element->identity.fixed ? element->identity.fixed : "");
    if (!element->parent && element->has_region) {
        write_region(out, element->region);
    }
    write_still(writer, element);
    buffer_append_byte(out, '>');
    size_t start = document_check(writer->document, out).length;
    write_animations(writer, element);
    write_children(writer, element);
    if (out->length == start) {
        out->length--;
        buffer_append_text(out, "/>");
    } else {
        buffer_format(out, "</%s>", element->identity.tag);
    }
}

static void define(const Writer *writer, Element *resource) {
    simplify(writer, resource, true);
    size_t start = writer->out->length;
    write_element(writer, resource);
    Str written = document_check(writer->document, writer->out);
    resource->reference =
        document_define(writer->document, (Str){written.data + start, written.length - start});
    writer->out->length = start;
}

void markup_write(Document *document, const Playback *playback, Buffer *out) {
    Writer writer = {document, playback, out};
    simplify(&writer, &document->root, false);
    write_children(&writer, &document->root);
}
