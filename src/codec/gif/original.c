#include "codec/gif/original.h"

#include "codec/gif/timing.h"

#include <gif_lib.h>

#define HEADER_SIZE 13
#define DESCRIPTOR_SIZE 10
#define HAS_TABLE 0x80
#define DELAY_OFFSET 4 /* in a graphic control extension */
#define SLOWED_DELAY 10

typedef struct {
    const uint8_t *bytes;
    size_t size, at;
    int width, height;
    int64_t images;
} Walk;

static int read_16(const uint8_t *bytes) {
    return bytes[0] | bytes[1] << 8;
}

static size_t table_size(int flags) {
    return flags & HAS_TABLE ? (size_t)6 << (flags & 7) : 0;
}

static bool walk_has(const Walk *walk, size_t count) {
    return walk->at <= walk->size && count <= walk->size - walk->at;
}

static bool skip_blocks(Walk *walk) {
    while (walk_has(walk, 1) && walk->bytes[walk->at] > 0) {
        walk->at += 1 + (size_t)walk->bytes[walk->at];
    }
    walk->at++;
    return walk_has(walk, 1);
}

/* Players disagree on images that overhang and on missing tables. */
static bool walk_image(Walk *walk) {
    const uint8_t *image = walk->bytes + walk->at;
    if (!walk_has(walk, DESCRIPTOR_SIZE) || read_16(image + 1) + read_16(image + 5) > walk->width ||
        read_16(image + 3) + read_16(image + 7) > walk->height ||
        !((image[9] | walk->bytes[10]) & HAS_TABLE)) {
        return false;
    }
    walk->images++;
    walk->at += DESCRIPTOR_SIZE + table_size(image[9]) + 1;
    return skip_blocks(walk);
}

static bool walk_extension(Walk *walk, bool *matters) {
    const uint8_t *block = walk->bytes + walk->at;
    walk->at += 2;
    if (!skip_blocks(walk) || block[1] == PLAINTEXT_EXT_FUNC_CODE) {
        return false;
    }
    Str first = {(const char *)block + 3, block[2]};
    if (block[1] == GRAPHICS_EXT_FUNC_CODE) {
        return true;
    }
    *matters = block[1] == APPLICATION_EXT_FUNC_CODE &&
               (str_is(first, "NETSCAPE2.0") || str_is(first, "ANIMEXTS1.0"));
    return !*matters || walk->images == 0;
}

/* A delay that is too short becomes what browsers make of it, so that other players agree. */
static void copy_block(const uint8_t *block, size_t size, Buffer *out) {
    buffer_append(out, block, size);
    if (!out->failed && block[0] == '!' && block[1] == GRAPHICS_EXT_FUNC_CODE && block[2] >= DELAY_OFFSET &&
        read_16(block + DELAY_OFFSET) < DELAY_LEAST) {
        out->data[out->length - size + DELAY_OFFSET] = SLOWED_DELAY;
    }
}

/* Copies all but the trailer to `out`, which may be NULL. */
static bool walk_file(Walk *walk, Str file, Buffer *out) {
    *walk = (Walk){.bytes = (const uint8_t *)file.data, .size = file.length};
    if (!walk_has(walk, HEADER_SIZE) || memcmp(file.data, "GIF8", 4) != 0) {
        return false;
    }
    walk->width = read_16(walk->bytes + 6);
    walk->height = read_16(walk->bytes + 8);
    walk->at = HEADER_SIZE + table_size(walk->bytes[10]);
    bool matters = true;
    for (size_t start = 0; walk_has(walk, 1);) {
        if (out && matters) {
            copy_block(walk->bytes + start, walk->at - start, out);
        }
        if (walk->bytes[walk->at] == ';') {
            return true;
        }
        start = walk->at;
        matters = true;
        bool is_image = walk->bytes[start] == ',';
        if (!(is_image ? walk_image(walk) : walk->bytes[start] == '!' && walk_extension(walk, &matters))) {
            return false;
        }
    }
    return false;
}

bool gif_can_copy(Str file, const FrameSource *source) {
    Walk walk;
    return walk_file(&walk, file, NULL) && walk.images == source->count && walk.width == source->width &&
           walk.height == source->height;
}

void gif_copy_images(Str file, Buffer *out) {
    walk_file(&(Walk){0}, file, out);
    buffer_append_byte(out, ';');
}
