/* A frame's table starts as the global palette, or as one made from a sample of the pixels that changed.
 * Fills and colours far from every entry are then added to it as they are met. */
#include "codec/gif/mapper.h"

#include "codec/palette/dither.h"
#include "codec/palette/flat.h"
#include "codec/palette/quantize.h"
#include "platform/cpu.h"

#include <math.h>
#include <stdlib.h>

/* An edge moves on, but an error in a smooth area stays in plain sight, so it counts for more. */
#define SMOOTH_STEP 27 /* squared */
#define SMOOTH_WEIGHT 6
#define EDGE_WEIGHT 2

#define CACHE_BITS 16
#define FILL_HASH_BITS 12
#define SAMPLE_PIXELS 2000
#define FINE_SAMPLE_PIXELS 16000 /* with `--local-palettes` */
#define SPARE_SHARE                                                                                          \
    20 /* one entry in this many of a frame's own table is left for what its sample missed                   \
        */
#define OUTLIERS 24
#define LARGEST_FILLS 16 /* they get entries even if the sample missed them */
#define CELL_MIXED 255   /* its colours need looking at one by one; a coarse base has no such entry */
#define FAR_FROM_OWN (28 * 28)
/* Mean squared distances. */
#define VISIBLE_ERROR 3
#define GLARING_ERROR 24
/* For each level of `--lossy`: the error that it adds anyway, which hides what a better table gains. */
#define LOSSY_ERROR 0.1
/* In all pixels together: what a table must gain to be worth its bytes, and how much more for each level. */
#define TABLE_GAIN 8000
#define LOSSY_TABLE_GAIN 2000
#define PHOTO_PIXELS 20000    /* that changed */
#define SMALL_TABLE_ERROR 0.3 /* for each level of `--lossy`: what a smaller table may add */

typedef struct {
    Pixel color;
    DitherMix mix;
} CachedMix;

struct Mapper {
    const PaletteSet *palettes;
    Quality quality;
    bool vector;
    Pixmap before;
    Histogram flats, fills, sample;
    Histogram left_out; /* the colours that need an entry, and found no room in the table */
    bool may_be_fill[1 << FILL_HASH_BITS];
    Palette base; /* the table without the entries that were added to it */
    int far;
    PaletteSearch search;
    /* For `base`. */
    uint32_t nearest[1 << CACHE_BITS]; /* a colour with its index in place of the alpha, or 0 */
    /* For a photograph, whose errors dwarf those of giving all the colours of a cell one entry. */
    bool is_coarse;
    uint8_t cells[COLOR_CELLS]; /* an entry, CELL_MIXED, or 0 */
    CachedMix *mixes;           /* NULL without dithering */
};

/* A MappedFrame in the making. */
typedef struct {
    GifImage *image;
    Pixel *wanted;
    uint8_t *indices;
    size_t area, changed; /* pixels */
    Rect cover;           /* whole rows */
} Draft;

Mapper *mapper_create(int width, int height, const PaletteSet *palettes, Quality quality) {
    Mapper *mapper = calloc(1, sizeof *mapper);
    if (!mapper) {
        return NULL;
    }
    mapper->palettes = palettes;
    mapper->quality = quality;
    mapper->vector = cpu_has_avx2();
    bool dithers = quality.dither && palettes->mode != PALETTES_EXACT;
    mapper->mixes = dithers ? calloc(1 << CACHE_BITS, sizeof *mapper->mixes) : NULL;
    if ((dithers && !mapper->mixes) || !pixmap_create(&mapper->before, width, height)) {
        mapper_free(mapper);
        return NULL;
    }
    return mapper;
}

void mapper_free(Mapper *mapper) {
    if (mapper) {
        pixmap_free(&mapper->before);
        histogram_free(&mapper->flats);
        histogram_free(&mapper->fills);
        histogram_free(&mapper->sample);
        histogram_free(&mapper->left_out);
        free(mapper->mixes);
        free(mapper);
    }
}

/* What changed */

static Rect changed_bounds(const Pixmap *before, const Pixmap *after, Rect rect) {
    Rect bounds = {0};
    for (int y = rect.top; y < rect.bottom; y++) {
        const Pixel *a = pixmap_row(before, y), *b = pixmap_row(after, y);
        int left = rect.left, right = rect.right;
        if (memcmp(a + left, b + left, (size_t)(right - left) * sizeof *a) == 0) {
            continue;
        }
        while (left < right && pixel_solid(a[left]) == pixel_solid(b[left])) {
            left++;
        }
        while (left < right && pixel_solid(a[right - 1]) == pixel_solid(b[right - 1])) {
            right--;
        }
        bounds = rect_union(bounds, (Rect){left, y, right, y + 1});
    }
    return bounds;
}

static inline Pixel mark_of(Pixel before, Pixel left, Pixel pixel, Pixel right) {
    int to_left = pixel_distance(left, pixel), to_right = pixel_distance(right, pixel);
    bool is_smooth = (to_left < to_right ? to_left : to_right) <= SMOOTH_STEP;
    Pixel is_opaque = -(pixel >> 31),
          weight = EDGE_WEIGHT + (-(Pixel)is_smooth & (SMOOTH_WEIGHT - EDGE_WEIGHT));
    Pixel has_changed =
        -(Pixel)(((before | PIXEL_BLACK) & -(before >> 31)) != ((pixel | PIXEL_BLACK) & is_opaque));
    return has_changed &
           ((pixel & ~PIXEL_BLACK) | ((weight & is_opaque) | (WEIGHT_ERASED & ~is_opaque)) << 24);
}

/* For pixels that have both neighbours. There is no branch, so that the compiler can use vectors. */
static inline __attribute__((always_inline)) void mark_span(const Pixel *before, const Pixel *row, int count,
                                                            Pixel *restrict out) {
    for (int x = 0; x < count; x++) {
        out[x] = mark_of(before[x], row[x - 1], row[x], row[x + 1]);
    }
}

#if CPU_X86
TARGET_AVX2 static void mark_span_avx2(const Pixel *before, const Pixel *row, int count,
                                       Pixel *restrict out) {
    mark_span(before, row, count, out);
}
#else
#define mark_span_avx2 mark_span
#endif

/* `out` is for the pixels from `left` to `right`. */
static void mark_row(const Mapper *mapper, const Pixmap *picture, int y, int left, int right, Pixel *out) {
    const Pixel *before = pixmap_row(&mapper->before, y), *row = pixmap_row(picture, y);
    int width = picture->width;
    int start = left > 0 ? left : 1, end = right < width ? right : width - 1;
    if (mapper->vector) {
        mark_span_avx2(before + start, row + start, end - start, out + start - left);
    } else {
        mark_span(before + start, row + start, end - start, out + start - left);
    }
    int inward = width > 1;
    if (left == 0) {
        out[0] = mark_of(before[0], row[inward], row[0], row[inward]);
    }
    if (right == width) {
        int x = width - 1;
        out[x - left] = mark_of(before[x], row[x - inward], row[x], row[x - inward]);
    }
}

static inline bool needs_entry(Pixel wanted) {
    return (wanted != 0) & (pixel_alpha(wanted) != WEIGHT_ERASED);
}

static void mark_changes(const Mapper *mapper, const Pixmap *picture, Draft *draft) {
    Rect rect = draft->image->rect;
    int width = rect.right - rect.left;
    Pixel *out = draft->wanted;
    for (int y = rect.top; y < rect.bottom; y++, out += width) {
        mark_row(mapper, picture, y, rect.left, rect.right, out);
        for (int x = 0; y >= draft->cover.top && y < draft->cover.bottom && x < width; x++) {
            Pixel pixel = pixmap_row(picture, y)[x];
            out[x] = out[x] ? out[x] : mark_of(0, pixel, pixel, pixel);
        }
        int changed = 0, erased = 0;
        for (int x = 0; x < width; x++) {
            changed += out[x] != 0;
            erased += pixel_alpha(out[x]) == WEIGHT_ERASED;
        }
        draft->changed += (size_t)(changed - erased);
        for (int x = 0; erased > 0 && x < width; x++) {
            if (pixel_alpha(out[x]) == WEIGHT_ERASED) {
                Rect pixel = {rect.left + x, y, rect.left + x + 1, y + 1};
                draft->image->erased = rect_union(draft->image->erased, pixel);
            }
        }
    }
}

/* Fills stay exact and are not dithered, so that nothing leaves a trail on them. */
static void find_fills(Mapper *mapper, const Pixmap *picture) {
    histogram_clear(&mapper->flats);
    histogram_clear(&mapper->fills);
    flat_colors_find(picture, pixmap_rect(picture), &mapper->flats);
    flat_colors_drop_bands(picture, &mapper->flats, &mapper->fills);
    histogram_sort(&mapper->fills);
    memset(mapper->may_be_fill, 0, sizeof mapper->may_be_fill);
    for (size_t i = 0; i < mapper->fills.count; i++) {
        mapper->may_be_fill[pixel_hash(mapper->fills.items[i].color, FILL_HASH_BITS)] = true;
    }
}

static inline bool is_fill(const Mapper *mapper, Pixel color) {
    return mapper->may_be_fill[pixel_hash(color, FILL_HASH_BITS)] && histogram_find(&mapper->fills, color);
}

/* The table */

static void use_base(Mapper *mapper, const Palette *base, int far, bool is_coarse) {
    mapper->is_coarse = is_coarse;
    mapper->far = mapper->palettes->mode == PALETTES_EXACT ? 0 : far;
    if (memcmp(&mapper->base, base, sizeof *base) != 0) {
        mapper->base = *base;
        palette_search_init(&mapper->search, base);
        memset(mapper->nearest, 0, sizeof mapper->nearest);
        if (mapper->mixes) {
            memset(mapper->mixes, 0, sizeof *mapper->mixes << CACHE_BITS);
        }
    }
}

/* About `wanted` of the pixels that changed, at uneven steps so as to be in step with no pattern. */
static void take_sample(Mapper *mapper, const Draft *draft, size_t wanted) {
    histogram_clear(&mapper->sample);
    size_t step = draft->changed / wanted;
    uint32_t jitter = 0;
    for (size_t at = 0; at < draft->area; at += 1 + ((jitter += PIXEL_HASH_FACTOR) * (uint64_t)step >> 31)) {
        if (needs_entry(draft->wanted[at])) {
            histogram_add(&mapper->sample, draft->wanted[at] | PIXEL_BLACK, 1);
        }
    }
}

/* The mean squared distance, over a part of the sample. */
static double sample_error(const Histogram *sample, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    uint64_t error = 0, weight = 0;
    for (size_t i = 0; i < sample->count; i += sample->count / 1024 + 1) {
        error +=
            sample->items[i].weight * (uint64_t)palette_search(&search, sample->items[i].color, 0).distance;
        weight += sample->items[i].weight;
    }
    return weight > 0 ? (double)error / (double)weight : 0;
}

static bool make_own_table(const Mapper *mapper, int size, int outliers, Palette *table) {
    *table = (Palette){0};
    for (size_t i = 0; i < mapper->fills.count && table->count < size * 3 / 4; i++) {
        if (i < LARGEST_FILLS || histogram_find(&mapper->sample, mapper->fills.items[i].color)) {
            palette_add(table, mapper->fills.items[i].color);
        }
    }
    bool ok = !mapper->sample.failed && quantize(&mapper->sample, size, outliers, table);
    palette_sort(table);
    return ok;
}

/* Where a photograph is to lose detail anyway, fewer colours save more than the same error in substitutes
 * would. */
static int size_for_photo(int lossy) {
    return lossy < 16 ? PALETTE_COLORS : lossy < 64 ? 127 : lossy < 256 ? 63 : 31;
}

/* The error that a table of the frame's own must be below, where the global one has `error`. It costs bytes,
 * and its finer steps compress worse, so it must gain much. */
static double error_to_beat(double error, int lossy, size_t changed) {
    double share = error > GLARING_ERROR ? 1.0 / 3 : 3.0 / 5;
    double gain = fmax((error + lossy * LOSSY_ERROR) * share,
                       (TABLE_GAIN + LOSSY_TABLE_GAIN * lossy) / (double)(changed + 1));
    return error > VISIBLE_ERROR ? error - gain : 0;
}

/* Makes it the base if its error is below `most`, and then sets `is_taken`. False without memory. */
static bool try_own_table(Mapper *mapper, int size, double most, bool *is_taken) {
    if (*is_taken || most <= 0) {
        return true;
    }
    Palette own;
    if (!make_own_table(mapper, size - size / SPARE_SHARE, 0, &own)) {
        return false;
    }
    double error = sample_error(&mapper->sample, &own);
    *is_taken = error < most;
    if (*is_taken) {
        use_base(mapper, &own, FAR_FROM_OWN,
                 error > VISIBLE_ERROR && !mapper->quality.local_palettes && !mapper->mixes);
    }
    return true;
}

static bool choose_base(Mapper *mapper, const Draft *draft) {
    const ColorPlan *global = &mapper->palettes->plans[0];
    bool is_asked = mapper->quality.local_palettes && mapper->palettes->mode == PALETTES_OPEN;
    bool ok = true, is_taken = false;
    if (is_asked || mapper->palettes->may_switch) {
        take_sample(mapper, draft, is_asked ? FINE_SAMPLE_PIXELS : SAMPLE_PIXELS);
        double error = sample_error(&mapper->sample, &global->palette);
        int lossy = mapper->quality.lossy, size = size_for_photo(lossy);
        /* Where bytes are to be saved, a few edges must not buy a table. */
        double share = (double)draft->changed / mapper->before.width / mapper->before.height;
        bool is_tolerable = !is_asked && lossy > 0 && error * share <= VISIBLE_ERROR;
        if (!is_asked && !is_tolerable && size < PALETTE_COLORS && error > VISIBLE_ERROR &&
            draft->changed >= PHOTO_PIXELS) {
            ok = try_own_table(mapper, size, error + lossy * SMALL_TABLE_ERROR, &is_taken);
        }
        ok = ok && try_own_table(mapper, PALETTE_COLORS,
                                 is_asked       ? error
                                 : is_tolerable ? 0
                                                : error_to_beat(error, lossy, draft->changed),
                                 &is_taken);
    }
    if (!is_taken) {
        use_base(mapper, &global->palette, global->far, false);
    }
    return ok && !mapper->sample.failed;
}

/* Mapping */

static inline int nearest_entry(Mapper *mapper, Pixel color) {
    uint32_t *cached = &mapper->nearest[pixel_hash(color, CACHE_BITS)];
    if (*cached >> 24 == 0 || (*cached | PIXEL_BLACK) != color) {
        *cached = (color & ~PIXEL_BLACK) | (uint32_t)palette_search(&mapper->search, color, 0).index << 24;
    }
    return (int)(*cached >> 24);
}

/* An entry within `reach` of `color` among those added to the base, which may be new; else 0. */
static int added_entry(const Mapper *mapper, Draft *draft, Pixel color, int reach) {
    Palette *table = &draft->image->table;
    for (int i = mapper->base.count + 1; i <= table->count; i++) {
        if (pixel_distance(table->colors[i], color) <= reach) {
            return i;
        }
    }
    if (table->count == PALETTE_COLORS) {
        return 0;
    }
    table->colors[++table->count] = color;
    return table->count;
}

/* How the pixels of one colour are drawn. */
typedef struct {
    Pixel color;
    Pixel exactness; /* WEIGHT_EXACT as an alpha, or 0 */
    int index;       /* 0 if they are dithered */
    DitherMix mix;
} Mapping;

static inline Mapping mapping_of(Mapper *mapper, Draft *draft, Pixel color) {
    bool fills = is_fill(mapper, color);
    Mapping mapping = {color, fills ? PIXEL_BLACK : 0, .index = nearest_entry(mapper, color)};
    int reach = fills && !mapper->is_coarse ? 0 : mapper->far;
    int distance = pixel_distance(mapper->base.colors[mapping.index], color);
    if (distance > reach && mapper->palettes->mode != PALETTES_LIMITED) {
        int added = added_entry(mapper, draft, color, reach / 4);
        if (!added && (reach == 0 || distance > FAR_MOST)) {
            histogram_add(&mapper->left_out, color, 1);
        }
        mapping.index = added ? added : mapping.index;
    } else if (mapper->mixes && !fills) {
        CachedMix *cached = &mapper->mixes[pixel_hash(color, CACHE_BITS)];
        if (cached->color != color) {
            *cached = (CachedMix){color, dither_mix(&mapper->base, &mapper->search, color)};
        }
        mapping.index = 0;
        mapping.mix = cached->mix;
    }
    return mapping;
}

static void map_pixels(Mapper *mapper, Draft *draft) {
    Rect rect = draft->image->rect;
    draft->image->table = mapper->base;
    Mapping mapping = {0};
    Pixel *wanted = draft->wanted;
    uint8_t *index = draft->indices;
    for (int y = rect.top; y < rect.bottom; y++) {
        for (int x = rect.left; x < rect.right; x++, wanted++, index++) {
            if (!needs_entry(*wanted)) {
                *index = 0;
                continue;
            }
            if ((*wanted | PIXEL_BLACK) != mapping.color) {
                mapping = mapping_of(mapper, draft, *wanted | PIXEL_BLACK);
            }
            *wanted |= mapping.exactness;
            *index = mapping.index ? mapping.index : dither_entry(mapping.mix, x, y);
        }
    }
}

static int map_cell(const Mapper *mapper, Pixel color) {
    PaletteMatch match = palette_search(&mapper->search, (color & 0xfcfcfcU) | 0x020202, 0);
    return match.distance > mapper->far ? CELL_MIXED : match.index;
}

static void map_pixels_coarsely(Mapper *mapper, Draft *draft) {
    draft->image->table = mapper->base;
    uint8_t *cells = mapper->cells, *indices = draft->indices;
    Pixel *wanted = draft->wanted;
    memset(cells, 0, sizeof mapper->cells);
    for (size_t i = 0; i < mapper->fills.count; i++) {
        cells[color_cell(mapper->fills.items[i].color)] = CELL_MIXED;
    }
    /* The pixels that need no entry all go to the first cell, so that they take no branch. */
    cells[0] = cells[0] ? cells[0] : map_cell(mapper, 0);
    for (size_t at = 0, area = draft->area; at < area; at++) {
        Pixel mask = -(Pixel)needs_entry(wanted[at]);
        uint8_t *cell = &cells[color_cell(wanted[at] & mask)];
        if (!*cell) {
            *cell = map_cell(mapper, wanted[at]);
        }
        unsigned index = *cell & mask;
        if (index == CELL_MIXED) {
            Mapping mapping = mapping_of(mapper, draft, wanted[at] | PIXEL_BLACK);
            wanted[at] |= mapping.exactness;
            index = (unsigned)mapping.index;
        }
        indices[at] = index;
    }
}

/* The pattern is what must be shown, though a single pixel of it is further from the true colour. */
static void want_entries(Draft *draft) {
    for (size_t at = 0; at < draft->area; at++) {
        if (draft->indices[at]) {
            draft->wanted[at] = (draft->wanted[at] & PIXEL_BLACK) |
                                (draft->image->table.colors[draft->indices[at]] & ~PIXEL_BLACK);
        }
    }
}

/* Each frame's table has other colours, so what stands still gains from being offered all of them. */
static void offer_to_still(Mapper *mapper, const Pixmap *picture, Draft *draft) {
    Rect rect = draft->image->rect;
    size_t at = 0;
    for (int y = rect.top; y < rect.bottom; y++) {
        const Pixel *row = pixmap_row(picture, y);
        for (int x = rect.left; x < rect.right; x++, at++) {
            if (!draft->wanted[at] && pixel_solid(row[x])) {
                draft->wanted[at] = (row[x] & ~PIXEL_BLACK) | (Pixel)WEIGHT_SETTLED << 24;
                draft->indices[at] = nearest_entry(mapper, pixel_solid(row[x]));
            }
        }
    }
}

static bool draft_map(Mapper *mapper, const Pixmap *picture, Draft *draft) {
    mark_changes(mapper, picture, draft);
    find_fills(mapper, picture);
    if (mapper->flats.failed || mapper->fills.failed || !choose_base(mapper, draft)) {
        return false;
    }
    histogram_clear(&mapper->left_out);
    (mapper->is_coarse ? map_pixels_coarsely : map_pixels)(mapper, draft);
    if (mapper->left_out.count > 0) {
        Palette own;
        take_sample(mapper, draft, mapper->is_coarse ? SAMPLE_PIXELS : SIZE_MAX);
        histogram_add_all(&mapper->sample, mapper->left_out.items, mapper->left_out.count);
        if (!make_own_table(mapper, PALETTE_COLORS - mapper->is_coarse, OUTLIERS, &own)) {
            return false;
        }
        use_base(mapper, &own, FAR_MOST, mapper->is_coarse);
        (mapper->is_coarse ? map_pixels_coarsely : map_pixels)(mapper, draft);
    }
    if (mapper->mixes) {
        want_entries(draft);
    } else if (mapper->quality.local_palettes) {
        offer_to_still(mapper, picture, draft);
    }
    return !mapper->left_out.failed;
}

bool mapper_map(Mapper *mapper, const Pixmap *picture, const Damage *damage, Rect cover, Buffer *packet) {
    bool ok = true;
    if (packet) {
        Rect rect = cover;
        for (int i = 0; i < damage->count; i++) {
            rect = rect_union(rect, changed_bounds(&mapper->before, picture, damage->rects[i]));
        }
        size_t area = rect_area(rect), size = sizeof(GifImage) + area * (sizeof(Pixel) + 1);
        GifImage *image = buffer_reserve(packet, size);
        if (!image) {
            return false;
        }
        packet->length += size;
        *image = (GifImage){.rect = rect};
        Pixel *wanted = (Pixel *)(image + 1);
        ok = area == 0 ||
             draft_map(mapper, picture,
                       &(Draft){image, wanted, (uint8_t *)(wanted + area), .area = area, .cover = cover});
    }
    for (int i = 0; i < damage->count; i++) {
        pixmap_copy(&mapper->before, picture, damage->rects[i]);
    }
    return ok;
}
