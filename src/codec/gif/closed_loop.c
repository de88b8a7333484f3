#include "codec/gif/closed_loop.h"

#include "platform/cpu.h"

#include <stdlib.h>

#define TOLERANCE_PER_LEVEL 10 /* gifsicle's scale, in weighted squared error */
#define STAY_SHARE 4           /* a pixel that can stay for this share of the tolerance need not be drawn */
#define LEAST_REFINEMENT                                                                                     \
    6 /* in squared error: what a pixel that stands still must gain to be drawn again                        \
       */
#define ENTRY_HASH_BITS 12
#define SPAN 256 /* pixels of a row that are chosen at once */

struct ClosedLoop {
    const Palette *global;
    int tolerance;
    bool is_drawing; /* or a screen recording: it has few colours */
    bool has_begun, vector;
    Pixmap shown;
    Compressor *compressor;
    /* Over the image. */
    uint8_t *needed, *allowed;
    LossyPixel *pixels; /* only for lossy output */
    Buffer codes, opacities;
};

ClosedLoop *closed_loop_create(int width, int height, const PaletteSet *palettes, int lossy,
                               Compression compression) {
    ClosedLoop *loop = calloc(1, sizeof *loop);
    if (!loop) {
        return NULL;
    }
    size_t size = (size_t)width * (size_t)height + LZW_PADDING;
    *loop = (ClosedLoop){.global = &palettes->plans[0].palette,
                         .is_drawing = palettes->mode == PALETTES_EXACT,
                         .tolerance = lossy * TOLERANCE_PER_LEVEL,
                         .vector = cpu_has_avx2(),
                         .compressor = compressor_create(size, compression, lossy > 0),
                         .needed = calloc(2, size),
                         .pixels = lossy > 0 ? calloc(size, sizeof(LossyPixel)) : NULL};
    if (!loop->compressor || !loop->needed || (lossy > 0 && !loop->pixels) ||
        !pixmap_create(&loop->shown, width, height)) {
        closed_loop_free(loop);
        return NULL;
    }
    loop->allowed = loop->needed + size;
    return loop;
}

void closed_loop_free(ClosedLoop *loop) {
    if (loop) {
        pixmap_free(&loop->shown);
        compressor_free(loop->compressor);
        free(loop->needed);
        free(loop->pixels);
        buffer_free(&loop->codes);
        buffer_free(&loop->opacities);
        free(loop);
    }
}

/* Choosing what to draw */

/* Finds nearly every entry of a table by its colour. One that it misses only goes unused in gaps. */
typedef struct {
    const Pixel *colors;
    uint8_t slots[1 << ENTRY_HASH_BITS];
} EntryFinder;

static inline uint8_t entry_of(const EntryFinder *finder, Pixel color) {
    uint8_t index = finder->slots[pixel_hash(color, ENTRY_HASH_BITS)];
    return index & -(finder->colors[index] == color);
}

static inline int error_of(Pixel a, Pixel b) {
    int distance = pixel_distance(a, b);
    return distance < LOSSY_NEVER ? distance : LOSSY_NEVER;
}

/* `entries` has the colour of each pixel's index, and keeps it only if that must be drawn. There is no
 * branch, so that the compiler can use vectors. */
static inline __attribute__((always_inline)) void weigh_span(const Pixel *restrict wanted,
                                                             Pixel *restrict entries, Pixel *restrict shown,
                                                             LossyPixel *restrict pixels, int count,
                                                             int slack) {
    for (int i = 0; i < count; i++) {
        int weight = (int)pixel_alpha(wanted[i]), least = error_of(entries[i], wanted[i]);
        int stay = error_of(shown[i], wanted[i]) | (shown[i] ? 0 : LOSSY_NEVER);
        int is_free = (weight != WEIGHT_STILL) & (weight < WEIGHT_SETTLED);
        int draws = (is_free & ((stay == LOSSY_NEVER) | ((stay - least) * weight > slack))) |
                    ((weight == WEIGHT_EXACT) & (shown[i] != entries[i])) |
                    ((weight == WEIGHT_SETTLED) & (stay - least >= LEAST_REFINEMENT + slack));
        entries[i] &= -(Pixel)draws;
        shown[i] &= -(Pixel)(weight != WEIGHT_ERASED);
        pixels[i].color = wanted[i] & -(Pixel)(is_free & (least < LOSSY_NEVER));
        pixels[i].errors = (uint32_t)(stay < least ? stay : least) | (uint32_t)stay << 16;
    }
}

#if CPU_X86
TARGET_AVX2 static void weigh_span_avx2(const Pixel *restrict wanted, Pixel *restrict entries,
                                        Pixel *restrict shown, LossyPixel *restrict pixels, int count,
                                        int slack) {
    weigh_span(wanted, entries, shown, pixels, count, slack);
}
#else
#define weigh_span_avx2 weigh_span
#endif

/* Fills `count` pixels of the planes from `at` on. */
static void choose_span(ClosedLoop *loop, MappedFrame frame, const EntryFinder *finder, Pixel *shown,
                        size_t at, int count) {
    const uint8_t *indices = frame.indices + at;
    Pixel entries[SPAN];
    LossyPixel unused[SPAN], *pixels = loop->pixels ? loop->pixels + at : unused;
    for (int i = 0; i < count; i++) {
        entries[i] = finder->colors[indices[i]];
    }
    int slack = loop->tolerance / STAY_SHARE;
    if (loop->vector) {
        weigh_span_avx2(frame.wanted + at, entries, shown, pixels, count, slack);
    } else {
        weigh_span(frame.wanted + at, entries, shown, pixels, count, slack);
    }
    uint8_t *needed = loop->needed + at, *allowed = loop->allowed + at;
    for (int i = 0; i < count; i++) {
        int draws = -(entries[i] != 0), index = indices[i] & draws, same = entry_of(finder, shown[i]);
        needed[i] = index;
        allowed[i] = index | (same & ~draws);
    }
}

/* Returns the bounds of what must be drawn. */
static Rect choose_pixels(ClosedLoop *loop, MappedFrame frame) {
    const Palette *table = &frame.image->table;
    EntryFinder finder = {.colors = table->colors};
    for (int i = table->count; i > 0; i--) {
        finder.slots[pixel_hash(table->colors[i], ENTRY_HASH_BITS)] = i;
    }
    Rect rect = frame.image->rect, drawn = {0};
    size_t width = (size_t)(rect.right - rect.left), at = 0;
    for (int y = rect.top; y < rect.bottom; y++, at += width) {
        Pixel *shown = pixmap_row(&loop->shown, y) + rect.left;
        for (size_t x = 0; x < width; x += SPAN) {
            choose_span(loop, frame, &finder, shown + x, at + x, width - x < SPAN ? (int)(width - x) : SPAN);
        }
        const uint8_t *needed = loop->needed + at;
        size_t left = needed[0] ? 0 : run_length(needed, width), right = width;
        while (left < right && !needed[right - 1]) {
            right--;
        }
        drawn = rect_union(drawn, (Rect){rect.left + (int)left, y, rect.left + (int)right, y + 1});
    }
    return drawn;
}

/* In place, from a plane over `whole` to one over its `part`. */
static void crop_plane(void *plane, size_t item_size, Rect whole, Rect part) {
    size_t from = (size_t)(whole.right - whole.left) * item_size,
           to = (size_t)(part.right - part.left) * item_size;
    char *rows =
        (char *)plane + (size_t)(part.top - whole.top) * from + (size_t)(part.left - whole.left) * item_size;
    for (int y = 0; y < part.bottom - part.top && (rows != plane || from != to); y++) {
        memmove((char *)plane + (size_t)y * to, rows + (size_t)y * from, to);
    }
}

/* The image's table */

/* Keeps only the `used` entries, and renumbers the planes. */
static void pack_table(ClosedLoop *loop, const bool *used, GifImage *image) {
    Palette packed = {0};
    uint8_t moved[PALETTE_COLORS + 1] = {0};
    for (int i = 1; i <= image->table.count; i++) {
        if (used[i]) {
            moved[i] = ++packed.count;
            packed.colors[packed.count] = image->table.colors[i];
        }
    }
    for (size_t at = 0, area = rect_area(image->rect); at < area; at++) {
        loop->needed[at] = moved[loop->needed[at]];
        loop->allowed[at] = moved[loop->allowed[at]];
    }
    image->table = packed;
}

static int bits_for(int highest) {
    return 32 - __builtin_clz((unsigned)highest | 3);
}

/* Leaves the image a table only if it needs one. Returns the code size. */
static int fit_table(ClosedLoop *loop, GifImage *image) {
    size_t area = rect_area(image->rect);
    bool used[PALETTE_COLORS + 1] = {0};
    for (size_t at = 0; at < area; at++) {
        used[loop->needed[at]] = true;
    }
    int highest = 0, count = 0;
    for (int i = 1; i <= image->table.count; i++) {
        highest = used[i] ? i : highest;
        count += used[i];
    }
    const Palette *global = loop->global;
    if (highest <= global->count &&
        memcmp(image->table.colors, global->colors, (size_t)(global->count + 1) * sizeof(Pixel)) == 0) {
        int most = (1 << bits_for(highest)) - 1;
        uint8_t last = most < global->count ? most : global->count, *allowed = loop->allowed;
        for (size_t at = 0; at < area; at++) {
            allowed[at] = allowed[at] > last ? 0 : allowed[at];
        }
        image->table = (Palette){0};
        return bits_for(highest);
    }
    if (bits_for(count) < bits_for(image->table.count) || count <= 3) {
        pack_table(loop, used, image);
    }
    return bits_for(image->table.count);
}

/* Coding */

static void show_indices(ClosedLoop *loop, Rect rect, const uint8_t *indices, const Palette *table) {
    for (int y = rect.top, width = rect.right - rect.left; y < rect.bottom; y++, indices += width) {
        Pixel *row = pixmap_row(&loop->shown, y) + rect.left;
        for (int x = 0; x < width; x++) {
            row[x] = table->colors[indices[x]] | (row[x] & -(Pixel)(indices[x] == 0));
        }
    }
}

static void code_image(ClosedLoop *loop, CodedFrame *coded) {
    GifImage *image = &coded->image;
    IndexChoices choices = {loop->needed, loop->allowed, rect_area(image->rect), fit_table(loop, image)};
    const Palette *table = image->table.count > 0 ? &image->table : loop->global;
    if (loop->pixels) {
        /* Text repeats, which repays a full search. So does an image that the writer must code again. */
        bool may_hurry = !loop->is_drawing && rect_is_empty(image->erased);
        coded->indices = compressor_run_lossy(loop->compressor, &choices, table, loop->pixels,
                                              loop->tolerance, may_hurry, &loop->codes);
    } else if (rect_is_empty(image->erased)) {
        compressor_run(loop->compressor, &choices, &loop->codes);
    }
    show_indices(loop, image->rect, coded->indices, table);
}

bool closed_loop_code(ClosedLoop *loop, MappedFrame frame, CodedFrame *coded) {
    Rect whole = frame.image->rect, erased = frame.image->erased;
    *coded = (CodedFrame){.image = *frame.image, .indices = loop->needed};
    Rect drawn = choose_pixels(loop, frame);
    coded->image.rect = loop->has_begun ? drawn : whole;
    loop->has_begun = true;
    buffer_clear(&loop->codes);
    if (rect_is_empty(coded->image.rect)) {
        coded->image.table = (Palette){0};
    } else {
        crop_plane(loop->needed, 1, whole, coded->image.rect);
        crop_plane(loop->allowed, 1, whole, coded->image.rect);
        if (loop->pixels) {
            crop_plane(loop->pixels, sizeof *loop->pixels, whole, coded->image.rect);
        }
        code_image(loop, coded);
    }
    buffer_clear(&loop->opacities);
    frame_append_opacities(&loop->opacities, &loop->shown, erased);
    coded->opacities = (const uint8_t *)loop->opacities.data;
    coded->codes = (Str){buffer_str(&loop->codes).data, rect_is_empty(erased) ? loop->codes.length : 0};
    return !loop->codes.failed && !loop->opacities.failed;
}
