/* Reads Aseprite's and TexturePacker's JSON: the frames first, then the tags and animations that name
 * them. */
#include "codec/sheet/json.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/symbol.h"
#include "codec/sheet/fields.h"

/* The frames that one JSON file cuts from its images. */

/* All but the frames' names and pixels is in the loader's scratch arena. */
typedef struct {
    FieldReader reader;
    const Json *root, *meta; /* `meta` may be NULL */
    SheetFrame *frames;      /* in document order; there may be none */
    size_t count;
    bool may_pad; /* its untrimmed frames may hold inner padding */
    Symbols names;
    uint32_t *first_named; /* a frame's index, by the id of its name */
} Atlas;

#define MOST_SIDE ((int)LIMIT_IMAGE_PIXELS)
#define LEAST_MILLISECONDS 1
#define MOST_MILLISECONDS 3600000
#define OVERHANG 1 /* pixels by which a scaled export's rounding can push a frame out of its box */

typedef struct {
    int x, y, width, height;
} Region;

static Region read_size(FieldReader *reader, const Json *object) {
    Region size = {.width = field_whole(reader, object, "w", 1, MOST_SIDE)};
    size.height = field_whole(reader, object, "h", 1, MOST_SIDE);
    return size;
}

static Region read_region(FieldReader *reader, const Json *object, int least_offset) {
    Region region = read_size(reader, object);
    region.x = field_whole(reader, object, "x", least_offset, MOST_SIDE);
    region.y = field_whole(reader, object, "y", least_offset, MOST_SIDE);
    return region;
}

static double read_duration(FieldReader *reader, const Json *entry) {
    const Json *duration = field_optional(reader, entry, "duration", JSON_NUMBER);
    if (duration && (duration->number < LEAST_MILLISECONDS || duration->number > MOST_MILLISECONDS)) {
        char text[NUMBER_TEXT_SIZE];
        field_error(reader, duration, "\"duration\" must be from %d to %d milliseconds, not %s",
                    LEAST_MILLISECONDS, MOST_MILLISECONDS, number_text(duration->number, text));
    }
    return duration ? duration->number / 1000 : 0;
}

/* Aseprite counts its inner padding in `frame`, but not in `spriteSourceSize`. */
static Region without_padding(Region stored, Region kept) {
    int extra = stored.width - kept.width;
    if (extra <= 0 || extra % 2 != 0 || stored.height - kept.height != extra) {
        return stored;
    }
    return (Region){stored.x + extra / 2, stored.y + extra / 2, kept.width, kept.height};
}

/* A side of a size that nothing else checks; 0 if it is missing or unusable. */
static int optional_side(const Json *size, const char *name) {
    const Json *side = size && size->type == JSON_OBJECT ? json_member(size, name) : NULL;
    bool usable = side && side->type == JSON_NUMBER && side->number >= 1 && side->number <= MOST_SIDE;
    return usable ? (int)side->number : 0;
}

static Region optional_size(const Json *entry, const char *name) {
    const Json *size = json_member(entry, name);
    return (Region){.width = optional_side(size, "w"), .height = optional_side(size, "h")};
}

/* Some packers leave stray offsets and sizes on such a frame, so it counts as padded only when both of its
 * sizes agree. */
static Region untrimmed_without_padding(const Json *entry, Region stored) {
    Region kept = optional_size(entry, "spriteSourceSize"), source = optional_size(entry, "sourceSize");
    bool agree =
        kept.width > 0 && kept.height > 0 && kept.width == source.width && kept.height == source.height;
    return agree ? without_padding(stored, kept) : stored;
}

/* The untrimmed size, with the place of the stored pixels in it. */
static Region read_box(FieldReader *reader, const Json *entry, bool may_pad, Region *stored) {
    Region box = {0, 0, stored->width, stored->height};
    const Json *trimmed = field_optional(reader, entry, "trimmed", JSON_BOOL);
    if (trimmed && !trimmed->boolean) {
        *stored = may_pad ? untrimmed_without_padding(entry, *stored) : *stored;
        return (Region){0, 0, stored->width, stored->height};
    }
    const Json *kept =
        (trimmed ? field_required : field_optional)(reader, entry, "spriteSourceSize", JSON_OBJECT);
    const Json *size = (kept ? field_required : field_optional)(reader, entry, "sourceSize", JSON_OBJECT);
    if (!size) {
        return box;
    }
    box = read_size(reader, size);
    if (kept) {
        Region place = read_region(reader, kept, -OVERHANG);
        *stored = without_padding(*stored, place);
        box.x = place.x;
        box.y = place.y;
    }
    if ((int64_t)box.width * box.height > LIMIT_IMAGE_PIXELS) {
        field_error(reader, size, "a \"sourceSize\" of %dx%d passes the limit of 134,217,728 pixels",
                    box.width, box.height);
    } else if (box.x + stored->width > box.width + OVERHANG ||
               box.y + stored->height > box.height + OVERHANG) {
        field_error(reader, size, "its %dx%d pixels at (%d, %d) don't fit its \"sourceSize\" of %dx%d",
                    stored->width, stored->height, box.x, box.y, box.width, box.height);
    }
    return box;
}

/* Other packers that name themselves don't pad so: a larger frame of theirs is a scaled one. */
static bool may_be_aseprite(const Json *meta) {
    const Json *app = meta ? json_member(meta, "app") : NULL;
    return !app || app->type != JSON_STRING || strstr(app->string, "seprite") ||
           strstr(app->string, "LibreSprite") || strstr(app->string, "libresprite");
}

static SheetFrame read_frame(Atlas *atlas, const Json *entry, const Pixmap *image) {
    FieldReader *reader = &atlas->reader;
    const Json *rectangle = field_required(reader, entry, "frame", JSON_OBJECT);
    Region stored = read_region(reader, rectangle, 0);
    Region box = read_box(reader, entry, atlas->may_pad, &stored);
    SheetFrame frame = {
        .piece = {image, {stored.x, stored.y, stored.x + stored.width, stored.y + stored.height}},
        .place = {1, 0, 0, 1, box.x, box.y},
        .size = {box.width, box.height},
        .duration = read_duration(reader, entry)};
    const Json *rotated = field_optional(reader, entry, "rotated", JSON_BOOL);
    Rect *area = &frame.piece.area;
    if (rotated && rotated->boolean) {
        /* It is stored a quarter turn clockwise, but `frame` gives its upright size. */
        area->right = stored.x + stored.height;
        area->bottom = stored.y + stored.width;
        frame.place = (Matrix){0, -1, 1, 0, box.x, box.y + stored.height};
    }
    if (rectangle && (area->right > image->width || area->bottom > image->height)) {
        diagnostic_hint(field_error(reader, rectangle,
                                    "its %dx%d pixels at (%d, %d) reach outside the %dx%d image",
                                    area->right - area->left, area->bottom - area->top, area->left, area->top,
                                    image->width, image->height),
                        "export the image and the JSON again, together");
    }
    return frame;
}

static bool add_frame(Atlas *atlas, const SheetLoader *loader, const Json *entry, const Pixmap *image) {
    FieldReader *reader = &atlas->reader;
    fields_set_subject(reader, "frame", atlas->count, entry->key);
    if (!field_expect(reader, entry, JSON_OBJECT)) {
        return false;
    }
    const char *name = entry->key;
    if (!name) {
        const Json *filename = field_optional(reader, entry, "filename", JSON_STRING);
        name = filename ? filename->string : "";
        fields_set_subject(reader, "frame", atlas->count, name);
    }
    SheetFrame frame = read_frame(atlas, entry, image);
    if (reader->failed) {
        return false;
    }
    size_t known = atlas->names.count;
    frame.name = arena_str(loader->arena, str_from(name));
    if (!frame.name.data || !symbol_intern(&atlas->names, frame.name)) {
        return fields_no_memory(reader);
    }
    if (atlas->names.count > known) {
        atlas->first_named[known] = (uint32_t)atlas->count;
    }
    atlas->frames[atlas->count++] = frame;
    return true;
}

/* `about` holds the image's name and size; it may be NULL. */
static const Pixmap *load_image(Atlas *atlas, const SheetLoader *loader, const Json *about, bool is_only) {
    FieldReader *reader = &atlas->reader;
    const Json *name = (is_only ? field_optional : field_required)(reader, about, "image", JSON_STRING);
    const Json *size = field_optional(reader, about, "size", JSON_OBJECT);
    Region expected = read_size(reader, size);
    if (reader->failed) {
        return NULL;
    }
    SheetLink link = {reader->source, name && name->string[0] ? name->string : NULL, is_only};
    const Pixmap *image = loader->load_image(loader->context, link);
    if (image && size && (image->width != expected.width || image->height != expected.height)) {
        diagnostic_hint(field_warning(reader, size, "this describes a %dx%d image, but the image is %dx%d",
                                      expected.width, expected.height, image->width, image->height),
                        "export the image and the JSON again, together");
    }
    return image;
}

static const Json *page_frames(FieldReader *reader, const Json *page) {
    return field_expect(reader, page, JSON_OBJECT)
               ? field_required(reader, page, "frames", JSON_OBJECT | JSON_ARRAY)
               : NULL;
}

static bool make_room(Atlas *atlas, const SheetLoader *loader, const Json *pages) {
    FieldReader *reader = &atlas->reader;
    size_t total = 0;
    size_t index = 0;
    for (const Json *page = pages; page; page = page->next) {
        fields_set_subject(reader, page == atlas->root ? NULL : "texture", index++, NULL);
        const Json *frames = page_frames(reader, page);
        if (!frames) {
            return false;
        }
        total += frames->count;
        if (total > LIMIT_FRAMES) {
            field_error(reader, frames, "the sheet passes the limit of 1 million frames");
            return false;
        }
    }
    atlas->frames = arena_array(loader->scratch, total, sizeof *atlas->frames);
    atlas->first_named = arena_array(loader->scratch, total, sizeof *atlas->first_named);
    return (atlas->frames && atlas->first_named) || fields_no_memory(reader);
}

/* A page is an image with its frames: the whole document, or each of Phaser's `textures`. */
static bool read_pages(Atlas *atlas, const SheetLoader *loader, const Json *pages) {
    FieldReader *reader = &atlas->reader;
    bool nested = pages != atlas->root;
    if (!make_room(atlas, loader, pages)) {
        return false;
    }
    size_t index = 0;
    for (const Json *page = pages; page; page = page->next) {
        fields_set_subject(reader, nested ? "texture" : NULL, index++, NULL);
        const Json *frames = page_frames(reader, page);
        const Pixmap *image = load_image(atlas, loader, nested ? page : atlas->meta, !pages->next);
        if (!frames || !image) {
            return false;
        }
        for (const Json *entry = frames->first; entry; entry = entry->next) {
            if (!add_frame(atlas, loader, entry, image)) {
                return false;
            }
        }
    }
    fields_set_subject(reader, NULL, 0, NULL);
    return true;
}

/* False after a report. */
static bool atlas_read(Atlas *atlas, const SheetLoader *loader, const Source *source) {
    *atlas = (Atlas){.reader = {.source = source, .diagnostics = loader->diagnostics},
                     .names = {.arena = loader->scratch}};
    FieldReader *reader = &atlas->reader;
    atlas->root = json_read(source, loader->scratch, loader->diagnostics);
    if (!atlas->root) {
        return false;
    }
    const Json *frames = field_optional(reader, atlas->root, "frames", JSON_OBJECT | JSON_ARRAY);
    const Json *textures = frames ? NULL : field_optional(reader, atlas->root, "textures", JSON_ARRAY);
    atlas->meta = field_optional(reader, atlas->root, "meta", JSON_OBJECT);
    atlas->may_pad = may_be_aseprite(atlas->meta);
    if (!frames && !textures) {
        diagnostic_hint(field_error(reader, atlas->root, "this is not a sprite sheet: it has no \"frames\""),
                        "export it from Aseprite or TexturePacker as JSON, in the hash or the array form");
        return false;
    }
    return !reader->failed && read_pages(atlas, loader, textures ? textures->first : atlas->root);
}

/* The first frame of that name, or NULL. */
static const SheetFrame *atlas_find(const Atlas *atlas, const char *name) {
    const Symbol *symbol = symbol_find(&atlas->names, str_from(name));
    return symbol ? &atlas->frames[atlas->first_named[symbol->id]] : NULL;
}

/* Tags and animations. */

#define MOST_REPEATS 65535 /* Aseprite stores 16 bits */
#define MOST_PACKS 256

/* One of `related_multi_packs`. */
typedef struct {
    const Json *name;
    Atlas atlas;
    uint32_t *borrowed; /* by its frame: the index in the sheet plus 1, or 0 */
} Pack;

typedef struct {
    const SheetLoader *loader;
    Atlas atlas;
    FieldReader *reader;
    ARENA_LIST(const SheetFrame *) borrowed; /* from packs; they follow the sheet's own */
    Pack *packs;                             /* each is read on first need */
    size_t pack_count;
    SheetTag *tags;
    size_t tag_count;
    Symbols tag_names;
} SheetBuilder;

static bool add_tag(SheetBuilder *builder, const Json *place, const char *name, SheetTag tag) {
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

static void read_direction(FieldReader *reader, const Json *entry, SheetTag *tag) {
    static const struct {
        const char *name;
        bool reverse, pingpong;
    } directions[] = {{"forward", false, false},
                      {"reverse", true, false},
                      {"pingpong", false, true},
                      {"pingpong_reverse", true, true}};
    const Json *direction = field_optional(reader, entry, "direction", JSON_STRING);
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
static uint32_t read_repeat(FieldReader *reader, const Json *entry) {
    const Json *repeat = field_optional(reader, entry, "repeat", JSON_STRING | JSON_NUMBER);
    if (!repeat) {
        return 0;
    }
    char digits[NUMBER_TEXT_SIZE];
    Str text = str_from(repeat->type == JSON_STRING ? repeat->string : number_text(repeat->number, digits));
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
static bool read_tag(SheetBuilder *builder, const Json *entry, size_t index, const uint32_t *indices) {
    FieldReader *reader = builder->reader;
    fields_set_subject(reader, "tag", index, NULL);
    const Json *name =
        field_expect(reader, entry, JSON_OBJECT) ? field_required(reader, entry, "name", JSON_STRING) : NULL;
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
static void warn_of_reordering(SheetBuilder *builder) {
    const Json *frames =
        field_optional(builder->reader, builder->atlas.root, "frames", JSON_OBJECT | JSON_ARRAY);
    const Json *before = frames && frames->type == JSON_OBJECT ? frames->first : NULL;
    for (; before && before->next; before = before->next) {
        const Json *frame = before->next;
        if (counts_down(before->key, frame->key)) {
            diagnostic_hint(
                field_warning(builder->reader, frame,
                              "\"%s\" comes after \"%s\", and tags count frames in the file's order",
                              frame->key, before->key),
                "if a tool reordered the keys, export again, or use the array form");
            return;
        }
    }
}

static bool read_tags(SheetBuilder *builder, const Json *tags) {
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
    size_t index = 0;
    for (const Json *tag = tags->first; tag; tag = tag->next) {
        if (!read_tag(builder, tag, index++, indices)) {
            return false;
        }
    }
    return true;
}

static bool list_packs(SheetBuilder *builder) {
    const Json *names =
        field_optional(builder->reader, builder->atlas.meta, "related_multi_packs", JSON_ARRAY);
    if (names && names->count > MOST_PACKS) {
        field_error(builder->reader, names, "it passes the limit of %d related packs", MOST_PACKS);
    }
    if (!names || builder->reader->failed) {
        return !builder->reader->failed;
    }
    builder->packs = arena_array(builder->loader->scratch, names->count, sizeof *builder->packs);
    if (!builder->packs) {
        return fields_no_memory(builder->reader);
    }
    for (const Json *name = names->first; name; name = name->next) {
        builder->packs[builder->pack_count++].name = name;
    }
    return true;
}

static Pack *open_pack(SheetBuilder *builder, size_t index) {
    const SheetLoader *loader = builder->loader;
    Pack *pack = &builder->packs[index];
    const Json *name = pack->name;
    if (pack->borrowed) {
        return pack;
    }
    if (!field_expect(builder->reader, name, JSON_STRING)) {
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

static bool borrow_frame(SheetBuilder *builder, Pack *pack, const SheetFrame *frame, uint32_t *index) {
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

static void report_unknown_frame(SheetBuilder *builder, const Json *name) {
    Suggestion near = {.typed = str_from(name->string)};
    for (size_t i = 0; i < builder->atlas.count; i++) {
        suggestion_offer(&near, builder->atlas.frames[i].name);
    }
    Diagnostic *error = field_error(builder->reader, name, "there is no frame named \"%s\"", name->string);
    if (near.best.data) {
        diagnostic_hint(error, "did you mean \"%.*s\"?", STR_ARGS(near.best));
    }
}

static bool find_frame(SheetBuilder *builder, const Json *name, uint32_t *index) {
    const SheetFrame *frame = atlas_find(&builder->atlas, name->string);
    if (frame) {
        *index = (uint32_t)(frame - builder->atlas.frames);
        return true;
    }
    for (size_t i = 0; i < builder->pack_count; i++) {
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

static bool read_animation(SheetBuilder *builder, const Json *names) {
    FieldReader *reader = builder->reader;
    if (!field_expect(reader, names, JSON_ARRAY)) {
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
    size_t count = 0;
    for (const Json *name = names->first; name; name = name->next) {
        if (!field_expect(reader, name, JSON_STRING) || !find_frame(builder, name, &indices[count++])) {
            return false;
        }
    }
    return add_tag(builder, names, names->key, (SheetTag){.frames = indices, .count = count});
}

static bool read_animations(SheetBuilder *builder, const Json *animations) {
    fields_set_subject(builder->reader, NULL, 0, NULL);
    bool read = list_packs(builder);
    size_t index = 0;
    for (const Json *names = animations->first; read && names; names = names->next) {
        fields_set_subject(builder->reader, "animation", index++, names->key);
        read = read_animation(builder, names);
    }
    return read;
}

static bool read_states(SheetBuilder *builder) {
    FieldReader *reader = builder->reader;
    const Json *tags = field_optional(reader, builder->atlas.meta, "frameTags", JSON_ARRAY);
    const Json *animations = field_optional(reader, builder->atlas.root, "animations", JSON_OBJECT);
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
    SheetBuilder builder = {.loader = loader, .tag_names = {.arena = loader->scratch}};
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
