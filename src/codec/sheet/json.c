#include "codec/sheet/json.h"

#include "base/number.h"
#include "base/suggest.h"
#include "codec/sheet/atlas.h"

#define MOST_REPEATS 65535 /* Aseprite stores 16 bits */
#define MOST_PACKS 256

/* One of `related_multi_packs`. */
typedef struct {
    Atlas atlas;
    uint32_t *borrowed; /* by its frame: the index in the sheet plus 1, or 0 */
} Pack;

typedef struct {
    const SheetLoader *loader;
    Atlas atlas;
    FieldReader *reader;
    ARENA_LIST(const SheetFrame *) borrowed; /* from packs; they follow the sheet's own */
    const Field *pack_names;
    Pack *packs; /* each is read on first need */
    SheetTag *tags;
    size_t tag_count;
    Symbols tag_names;
} Builder;

static bool add_tag(Builder *builder, const Field *place, const char *name, SheetTag tag) {
    size_t known = builder->tag_names.count;
    tag.name = arena_str(builder->loader->arena, str_from(name));
    if (!tag.name.data || !symbol_intern(&builder->tag_names, tag.name)) {
        return fields_no_memory(builder->reader);
    }
    if (builder->tag_names.count == known) {
        diagnostic_hint(field_warning(builder->reader, place,
                                      "an earlier one has the same name, so this one is left out"),
                        "rename it to use it as a state");
    } else {
        builder->tags[builder->tag_count++] = tag;
    }
    return true;
}

static void read_direction(FieldReader *reader, const Field *entry, SheetTag *tag) {
    static const struct {
        const char *name;
        bool reverse, pingpong;
    } directions[] = {{"forward", false, false},
                      {"reverse", true, false},
                      {"pingpong", false, true},
                      {"pingpong_reverse", true, true}};
    const Field *direction = field_optional(reader, entry, "direction", FIELD_STRING);
    if (!direction) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        if (strcmp(direction->string, directions[i].name) == 0) {
            tag->reverse = directions[i].reverse;
            tag->pingpong = directions[i].pingpong;
            return;
        }
    }
    field_error(reader, direction,
                "\"direction\" must be forward, reverse, pingpong or pingpong_reverse, not \"%s\"",
                direction->string);
}

/* Aseprite writes it as a string. */
static uint32_t read_repeat(FieldReader *reader, const Field *entry) {
    const Field *repeat = field_optional(reader, entry, "repeat", FIELD_STRING | FIELD_NUMBER);
    if (!repeat) {
        return 0;
    }
    char digits[NUMBER_TEXT_SIZE];
    Str text = str_from(repeat->string ? repeat->string : number_text(repeat->number, digits));
    double count = 0;
    if (text.length == 0 || number_scan(text, &count) != text.length || count < 0 || count > MOST_REPEATS ||
        !number_is_whole(count)) {
        field_error(reader, repeat, "\"repeat\" must be a whole number from 0 to %d, not \"%s\"",
                    MOST_REPEATS, text.data);
        return 0;
    }
    return (uint32_t)number_round(count);
}

/* `indices` counts up from 0; every tag is a run of it. */
static bool read_tag(Builder *builder, const Field *entry, size_t index, const uint32_t *indices) {
    FieldReader *reader = builder->reader;
    fields_set_subject(reader, "tag", index, NULL);
    const Field *name = field_expect(reader, entry, FIELD_OBJECT)
                            ? field_required(reader, entry, "name", FIELD_STRING)
                            : NULL;
    if (!name) {
        return false;
    }
    fields_set_subject(reader, "tag", index, name->string);
    int from = field_whole(reader, entry, "from", -INT32_MAX, INT32_MAX);
    int to = field_whole(reader, entry, "to", -INT32_MAX, INT32_MAX);
    int last = (int)builder->atlas.count - 1;
    if (from < 0 || to < 0 || from > last || to > last) {
        diagnostic_hint(
            field_error(reader, name, "it runs from frame %d to %d, %s; the sheet has frames 0 to %d", from,
                        to, from > last || to > last ? "past the last frame" : "before the first frame",
                        last),
            "tags count the frames of the whole timeline, so export all of them, empty ones included");
    } else if (to < from) {
        field_error(reader, name, "it ends at frame %d, before it starts at frame %d", to, from);
    }
    if (reader->failed) {
        return false;
    }
    SheetTag tag = {
        .frames = indices + from, .count = (size_t)(to - from) + 1, .repeat = read_repeat(reader, entry)};
    read_direction(reader, entry, &tag);
    return !reader->failed && add_tag(builder, name, name->string, tag);
}

/* Whether two names differ only in a number, which is lower in the second. */
static bool counts_down(const char *first, const char *second) {
    static const char digits[] = "0123456789";
    size_t start = 0;
    for (size_t i = 0; first[i] && first[i] == second[i]; i++) {
        start = strchr(digits, first[i]) ? start : i + 1;
    }
    first += start;
    second += start;
    size_t first_length = strspn(first, digits), second_length = strspn(second, digits);
    if (second_length == 0 || strcmp(first + first_length, second + second_length) != 0) {
        return false;
    }
    return first_length != second_length ? first_length > second_length : strcmp(first, second) > 0;
}

/* A tool that sorts keys puts frame 10 before frame 2, and the tags then pick the wrong frames. */
static void warn_of_reordering(Builder *builder) {
    const Field *frames =
        field_optional(builder->reader, builder->atlas.root, "frames", FIELD_OBJECT | FIELD_ARRAY);
    for (size_t i = 1; frames && frames->type == FIELD_OBJECT && i < frames->count; i++) {
        const Field *frame = &frames->items[i];
        if (counts_down(frame[-1].key, frame->key)) {
            diagnostic_hint(
                field_warning(builder->reader, frame,
                              "\"%s\" comes after \"%s\", and tags count frames in the file's order",
                              frame->key, frame[-1].key),
                "if a tool reordered the keys, export again, or use the array form");
            return;
        }
    }
}

static bool read_tags(Builder *builder, const Field *tags) {
    if (tags->count > 0) {
        warn_of_reordering(builder);
    }
    uint32_t *indices = arena_array(builder->loader->arena, builder->atlas.count, sizeof *indices);
    if (!indices) {
        return fields_no_memory(builder->reader);
    }
    for (size_t i = 0; i < builder->atlas.count; i++) {
        indices[i] = (uint32_t)i;
    }
    for (size_t i = 0; i < tags->count; i++) {
        if (!read_tag(builder, &tags->items[i], i, indices)) {
            return false;
        }
    }
    return true;
}

static bool list_packs(Builder *builder) {
    const Field *names =
        field_optional(builder->reader, builder->atlas.meta, "related_multi_packs", FIELD_ARRAY);
    if (names && names->count > MOST_PACKS) {
        field_error(builder->reader, names, "it passes the limit of %d related packs", MOST_PACKS);
    }
    if (!names || builder->reader->failed) {
        return !builder->reader->failed;
    }
    builder->pack_names = names;
    builder->packs = arena_array(builder->loader->scratch, names->count, sizeof *builder->packs);
    return builder->packs || fields_no_memory(builder->reader);
}

static Pack *open_pack(Builder *builder, size_t index) {
    const SheetLoader *loader = builder->loader;
    const Field *name = &builder->pack_names->items[index];
    Pack *pack = &builder->packs[index];
    if (pack->borrowed) {
        return pack;
    }
    if (!field_expect(builder->reader, name, FIELD_STRING)) {
        return NULL;
    }
    const Source *source =
        loader->load_pack(loader->context, (SheetLink){builder->reader->source, name->string, false});
    if (!source || !atlas_read(&pack->atlas, loader, source)) {
        return NULL;
    }
    pack->borrowed = arena_array(loader->scratch, pack->atlas.count, sizeof *pack->borrowed);
    return pack->borrowed || fields_no_memory(builder->reader) ? pack : NULL;
}

static bool borrow_frame(Builder *builder, Pack *pack, const SheetFrame *frame, uint32_t *index) {
    uint32_t *known = &pack->borrowed[frame - pack->atlas.frames];
    if (!*known) {
        const SheetFrame **items =
            arena_grow(builder->loader->scratch, builder->borrowed.items, builder->borrowed.count,
                       &builder->borrowed.capacity, sizeof(const SheetFrame *));
        if (!items) {
            return fields_no_memory(builder->reader);
        }
        builder->borrowed.items = items;
        items[builder->borrowed.count++] = frame;
        *known = (uint32_t)(builder->atlas.count + builder->borrowed.count);
    }
    *index = *known - 1;
    return true;
}

static void report_unknown_frame(Builder *builder, const Field *name) {
    Suggestion near = {.typed = str_from(name->string)};
    for (size_t i = 0; i < builder->atlas.count; i++) {
        suggestion_offer(&near, builder->atlas.frames[i].name);
    }
    Diagnostic *error = field_error(builder->reader, name, "there is no frame named \"%s\"", name->string);
    if (near.best.data) {
        diagnostic_hint(error, "did you mean \"%.*s\"?", STR_ARGS(near.best));
    }
}

static bool find_frame(Builder *builder, const Field *name, uint32_t *index) {
    const SheetFrame *frame = atlas_find(&builder->atlas, name->string);
    if (frame) {
        *index = (uint32_t)(frame - builder->atlas.frames);
        return true;
    }
    for (size_t i = 0; builder->pack_names && i < builder->pack_names->count; i++) {
        Pack *pack = open_pack(builder, i);
        if (!pack) {
            return false;
        }
        frame = atlas_find(&pack->atlas, name->string);
        if (frame) {
            return borrow_frame(builder, pack, frame, index);
        }
    }
    report_unknown_frame(builder, name);
    return false;
}

static bool read_animation(Builder *builder, const Field *names) {
    FieldReader *reader = builder->reader;
    if (!field_expect(reader, names, FIELD_ARRAY)) {
        return false;
    }
    if (names->count == 0) {
        field_warning(reader, names, "it has no frames, so it is left out");
        return true;
    }
    uint32_t *indices = arena_array(builder->loader->arena, names->count, sizeof *indices);
    if (!indices) {
        return fields_no_memory(reader);
    }
    for (size_t i = 0; i < names->count; i++) {
        if (!field_expect(reader, &names->items[i], FIELD_STRING) ||
            !find_frame(builder, &names->items[i], &indices[i])) {
            return false;
        }
    }
    return add_tag(builder, names, names->key, (SheetTag){.frames = indices, .count = names->count});
}

static bool read_animations(Builder *builder, const Field *animations) {
    fields_set_subject(builder->reader, NULL, 0, NULL);
    bool read = list_packs(builder);
    for (size_t i = 0; read && i < animations->count; i++) {
        fields_set_subject(builder->reader, "animation", i, animations->items[i].key);
        read = read_animation(builder, &animations->items[i]);
    }
    return read;
}

static bool read_states(Builder *builder) {
    FieldReader *reader = builder->reader;
    const Field *tags = field_optional(reader, builder->atlas.meta, "frameTags", FIELD_ARRAY);
    const Field *animations = field_optional(reader, builder->atlas.root, "animations", FIELD_OBJECT);
    if (builder->atlas.count == 0) {
        field_error(reader, builder->atlas.root, "the sheet has no frames");
    }
    if (reader->failed) {
        return false;
    }
    size_t most = (tags ? tags->count : 0) + (animations ? animations->count : 0);
    builder->tags = arena_array(builder->loader->arena, most, sizeof *builder->tags);
    if (!builder->tags) {
        return fields_no_memory(reader);
    }
    return (!tags || read_tags(builder, tags)) && (!animations || read_animations(builder, animations));
}

const Sheet *sheet_from_json(const SheetLoader *loader, const Source *source) {
    Builder builder = {.loader = loader, .tag_names = {.arena = loader->scratch}};
    builder.reader = &builder.atlas.reader;
    if (!atlas_read(&builder.atlas, loader, source) || !read_states(&builder)) {
        return NULL;
    }
    size_t own = builder.atlas.count, count = own + builder.borrowed.count;
    Sheet *sheet = ARENA_NEW(loader->arena, Sheet);
    SheetFrame *frames = arena_array(loader->arena, count, sizeof *frames);
    if (!sheet || !frames) {
        report_no_memory(loader->diagnostics);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        frames[i] = i < own ? builder.atlas.frames[i] : *builder.borrowed.items[i - own];
    }
    *sheet = (Sheet){.frames = frames, .count = count, .tags = builder.tags, .tag_count = builder.tag_count};
    return sheet;
}
