#include "codec/sheet/atlas.h"

#include "base/limits.h"
#include "base/number.h"

#define MOST_SIDE ((int)LIMIT_IMAGE_PIXELS)
#define LEAST_MILLISECONDS 1
#define MOST_MILLISECONDS 3600000
#define OVERHANG 1 /* pixels by which a scaled export's rounding can push a frame out of its box */

typedef struct {
    int x, y, width, height;
} Region;

static Region read_size(FieldReader *reader, const Field *object) {
    Region size = {.width = field_whole(reader, object, "w", 1, MOST_SIDE)};
    size.height = field_whole(reader, object, "h", 1, MOST_SIDE);
    return size;
}

static Region read_region(FieldReader *reader, const Field *object, int least_offset) {
    Region region = read_size(reader, object);
    region.x = field_whole(reader, object, "x", least_offset, MOST_SIDE);
    region.y = field_whole(reader, object, "y", least_offset, MOST_SIDE);
    return region;
}

static double read_duration(FieldReader *reader, const Field *entry) {
    const Field *duration = field_optional(reader, entry, "duration", FIELD_NUMBER);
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

/* The untrimmed size, with the place of the stored pixels in it. */
static Region read_box(FieldReader *reader, const Field *entry, Region *stored) {
    Region box = {0, 0, stored->width, stored->height};
    const Field *trimmed = field_optional(reader, entry, "trimmed", FIELD_BOOL);
    if (trimmed && trimmed->number == 0) {
        return box; /* some packers leave stray offsets on such frames */
    }
    const Field *kept =
        (trimmed ? field_required : field_optional)(reader, entry, "spriteSourceSize", FIELD_OBJECT);
    const Field *size = (kept ? field_required : field_optional)(reader, entry, "sourceSize", FIELD_OBJECT);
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

static SheetFrame read_frame(FieldReader *reader, const Field *entry, const Pixmap *image) {
    const Field *rectangle = field_required(reader, entry, "frame", FIELD_OBJECT);
    Region stored = read_region(reader, rectangle, 0);
    Region box = read_box(reader, entry, &stored);
    SheetFrame frame = {
        .piece = {image, {stored.x, stored.y, stored.x + stored.width, stored.y + stored.height}},
        .place = {1, 0, 0, 1, box.x, box.y},
        .size = {box.width, box.height},
        .duration = read_duration(reader, entry)};
    const Field *rotated = field_optional(reader, entry, "rotated", FIELD_BOOL);
    Rect *area = &frame.piece.area;
    if (rotated && rotated->number != 0) {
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

static bool add_frame(Atlas *atlas, const SheetLoader *loader, const Field *entry, const Pixmap *image) {
    FieldReader *reader = &atlas->reader;
    fields_set_subject(reader, "frame", atlas->count, entry->key);
    if (!field_expect(reader, entry, FIELD_OBJECT)) {
        return false;
    }
    const char *name = entry->key;
    if (!name) {
        const Field *filename = field_optional(reader, entry, "filename", FIELD_STRING);
        name = filename ? filename->string : "";
        fields_set_subject(reader, "frame", atlas->count, name);
    }
    SheetFrame frame = read_frame(reader, entry, image);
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
static const Pixmap *load_image(Atlas *atlas, const SheetLoader *loader, const Field *about, bool is_only) {
    FieldReader *reader = &atlas->reader;
    const Field *name = (is_only ? field_optional : field_required)(reader, about, "image", FIELD_STRING);
    const Field *size = field_optional(reader, about, "size", FIELD_OBJECT);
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

static const Field *page_frames(FieldReader *reader, const Field *page) {
    return field_expect(reader, page, FIELD_OBJECT)
               ? field_required(reader, page, "frames", FIELD_OBJECT | FIELD_ARRAY)
               : NULL;
}

static bool make_room(Atlas *atlas, const SheetLoader *loader, const Field *pages, size_t page_count) {
    FieldReader *reader = &atlas->reader;
    size_t total = 0;
    for (size_t i = 0; i < page_count; i++) {
        fields_set_subject(reader, pages == atlas->root ? NULL : "texture", i, NULL);
        const Field *frames = page_frames(reader, &pages[i]);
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
static bool read_pages(Atlas *atlas, const SheetLoader *loader, const Field *pages, size_t count) {
    FieldReader *reader = &atlas->reader;
    bool nested = pages != atlas->root;
    if (!make_room(atlas, loader, pages, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        fields_set_subject(reader, nested ? "texture" : NULL, i, NULL);
        const Field *frames = page_frames(reader, &pages[i]);
        const Pixmap *image = load_image(atlas, loader, nested ? &pages[i] : atlas->meta, count == 1);
        if (!frames || !image) {
            return false;
        }
        for (size_t j = 0; j < frames->count; j++) {
            if (!add_frame(atlas, loader, &frames->items[j], image)) {
                return false;
            }
        }
    }
    fields_set_subject(reader, NULL, 0, NULL);
    return true;
}

bool atlas_read(Atlas *atlas, const SheetLoader *loader, const Source *source) {
    *atlas = (Atlas){.reader = {.source = source, .diagnostics = loader->diagnostics},
                     .names = {.arena = loader->scratch}};
    FieldReader *reader = &atlas->reader;
    atlas->root = fields_parse(reader, loader->scratch);
    if (!atlas->root) {
        return false;
    }
    const Field *frames = field_optional(reader, atlas->root, "frames", FIELD_OBJECT | FIELD_ARRAY);
    const Field *textures = frames ? NULL : field_optional(reader, atlas->root, "textures", FIELD_ARRAY);
    atlas->meta = field_optional(reader, atlas->root, "meta", FIELD_OBJECT);
    if (!frames && !textures) {
        diagnostic_hint(field_error(reader, atlas->root, "this is not a sprite sheet: it has no \"frames\""),
                        "export it from Aseprite or TexturePacker as JSON, in the hash or the array form");
        return false;
    }
    return !reader->failed && (textures ? read_pages(atlas, loader, textures->items, textures->count)
                                        : read_pages(atlas, loader, atlas->root, 1));
}

const SheetFrame *atlas_find(const Atlas *atlas, const char *name) {
    const Symbol *symbol = symbol_find(&atlas->names, str_from(name));
    return symbol ? &atlas->frames[atlas->first_named[symbol->id]] : NULL;
}
