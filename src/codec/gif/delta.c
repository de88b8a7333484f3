#include "codec/gif/delta.h"

#include "platform/avx2.h"
#include "platform/memory.h"

#include <stdlib.h>

#define SPAN 64          /* pixels handled at once, a bit each */
#define DENSE_CHANGES 12 /* in a span: from here on, mapping all its pixels in vectors is faster */
#define ROWS_AHEAD 2
#define CACHE_LINE 64

bool delta_create(Delta *delta, int width, int height, const ColorPlan *plan) {
    size_t area = (size_t)width * (size_t)height;
    *delta = (Delta){.map = calloc(1, sizeof *delta->map),
                     .before = {width, height, memory_allocate_picture(area * sizeof(Pixel))},
                     .needed = memory_allocate_picture(4 * area),
                     .vector = cpu_has_avx2(),
                     .is_untouched = true};
    if (!delta->map || !delta->needed || !delta->before.pixels) {
        return false;
    }
    delta->allowed = delta->needed + area;
    delta->exact = delta->allowed + area;
    delta->close = delta->exact + area;
    color_map_init(delta->map, plan);
    return true;
}

void delta_free(Delta *delta) {
    pixmap_free(&delta->before);
    free(delta->map);
    free(delta->needed);
}

/* A fresh page that is read and then written faults twice, so they are written first. A picture that starts
 * with a clear pixel may never need most of them. */
static void touch_pages(Delta *delta, const Pixmap *after) {
    size_t area = (size_t)after->width * (size_t)after->height;
    if (delta->is_untouched && pixel_solid(after->pixels[0])) {
        memset(delta->before.pixels, 0, area * sizeof(Pixel));
        memset(delta->needed, 0, 4 * area);
    }
    delta->is_untouched = false;
}

#define BLOCK 16 /* pixels that are mapped as one if they are all alike */

static bool is_plain_block(const Pixel *before, const Pixel *after) {
    Pixel unlike = 0;
    for (int i = 0; i < BLOCK; i++) {
        unlike |= (before[i] ^ before[0]) | (after[i] ^ after[0]);
    }
    return unlike == 0;
}

/* For pixels that are alike in both pictures, and so in the planes. Inlined for each `count`. */
static inline __attribute__((always_inline)) void map_anew(Delta *delta, const Pixmap *after, size_t at,
                                                           size_t count) {
    Pixel color = pixel_solid(delta->before.pixels[at]);
    bool is_still = pixel_solid(after->pixels[at]) == color;
    ColorMapping mapping = color ? color_map_find(delta->map, color) : 0;
    uint8_t index = mapping & 0xff, exact = delta->map->plan->palette.colors[index] == color ? index : 0;
    memset(delta->allowed + at, exact, count);
    memset(delta->exact + at, exact, count);
    /* A pixel that changes now was drawn in the old palette, so it may be far from this entry. */
    memset(delta->close + at, mapping & MAPPING_CLOSE && is_still ? index : 0, count);
}

void delta_use_plan(Delta *delta, const ColorPlan *plan, const Pixmap *after) {
    touch_pages(delta, after);
    memset(delta->map, 0, sizeof *delta->map);
    color_map_init(delta->map, plan);
    for (size_t at = 0, area = (size_t)after->width * (size_t)after->height; at < area; at += BLOCK) {
        if (at + BLOCK <= area && is_plain_block(delta->before.pixels + at, after->pixels + at)) {
            map_anew(delta, after, at, BLOCK);
            continue;
        }
        for (size_t i = at; i < at + BLOCK && i < area; i++) {
            map_anew(delta, after, i, 1);
        }
    }
}

/* Up to SPAN pixels of one row. The masks have a bit for each. */
typedef struct {
    const Pixel *before, *after;
    size_t offset; /* in the planes */
    int count;
    uint64_t changed, drawn, erased;
} RowSpan;

static uint64_t find_changes(const RowSpan *span, int from) {
    uint64_t bits = 0;
    for (int i = from; i < span->count; i++) {
        bits |= (uint64_t)(pixel_solid(span->before[i]) != pixel_solid(span->after[i])) << i;
    }
    return bits;
}

/* Fills in the planes for the changed pixels in `bits`. */
static void map_changes(Delta *delta, RowSpan *span, uint64_t bits) {
    const Pixel *colors = delta->map->plan->palette.colors;
    for (; bits; bits &= bits - 1) {
        int i = __builtin_ctzll(bits);
        size_t at = span->offset + (size_t)i;
        Pixel color = pixel_solid(span->after[i]);
        if (!color) {
            delta->allowed[at] = delta->exact[at] = delta->close[at] = 0;
            span->erased |= (uint64_t)1 << i;
            continue;
        }
        ColorMapping mapping = color_map_find(delta->map, color);
        unsigned index = mapping & 0xff;
        unsigned is_exact = colors[index] == color, is_far = (mapping & MAPPING_FAR) != 0;
        unsigned is_needed = is_exact | is_far | (delta->close[at] != index);
        delta->needed[at] = index & -is_needed;
        delta->allowed[at] = index;
        delta->exact[at] = index & -is_exact;
        delta->close[at] = mapping & MAPPING_CLOSE ? index : 0;
        delta->has_inexact |= !is_exact;
        delta->has_far |= is_far;
        span->drawn |= (uint64_t)is_needed << i;
    }
}

static void compare_scalar(Delta *delta, RowSpan *span) {
    if (memcmp(span->before, span->after, (size_t)span->count * sizeof(Pixel)) != 0) {
        span->changed = find_changes(span, 0);
        map_changes(delta, span, span->changed);
    }
}

#if CPU_AVX2
#define ALL(value) _mm256_set1_epi32((int)(value))

TARGET_AVX2 static inline __m256i load_solid(const Pixel *pixels) {
    __m256i loaded = _mm256_loadu_si256((const __m256i *)pixels);
    return _mm256_and_si256(_mm256_or_si256(loaded, ALL(PIXEL_BLACK)), _mm256_srai_epi32(loaded, 31));
}

TARGET_AVX2 static inline uint64_t lane_bits(__m256i mask) {
    return (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(mask));
}

TARGET_AVX2 static inline __m256i has_flag(__m256i mappings, int flag) {
    return _mm256_cmpeq_epi32(_mm256_and_si256(mappings, ALL(flag)), ALL(flag));
}

/* Plain loads, since AVX2's own gather is several times as slow on many processors. */
TARGET_AVX2 static inline __m256i gather(const void *table, __m256i indices, size_t entry_size) {
    uint32_t at[8];
    int32_t words[8];
    _mm256_storeu_si256((__m256i *)at, indices);
    for (int i = 0; i < 8; i++) {
        memcpy(&words[i], (const char *)table + at[i] * entry_size, sizeof *words);
    }
    return _mm256_setr_epi32(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
}

TARGET_AVX2 static inline __m256i read_cells(const ColorMap *map, __m256i colors) {
    __m256i cells = _mm256_and_si256(_mm256_srli_epi32(colors, 2), ALL(0x3f));
    cells = _mm256_or_si256(cells, _mm256_and_si256(_mm256_srli_epi32(colors, 4), ALL(0xfc0)));
    cells = _mm256_or_si256(cells, _mm256_and_si256(_mm256_srli_epi32(colors, 6), ALL(0x3f000)));
    return gather(map->cells, cells, sizeof(ColorMapping));
}

/* As color_map_find, but a colour that needs a search comes back without MAPPING_KNOWN. */
TARGET_AVX2 static inline __m256i find_mappings(const ColorMap *map, __m256i colors, __m256i mappings) {
    if (lane_bits(has_flag(mappings, MAPPING_KNOWN)) == 0xff) {
        return mappings;
    }
    __m256i slots =
        _mm256_srli_epi32(_mm256_mullo_epi32(colors, ALL(PIXEL_HASH_FACTOR)), 32 - COLOR_CACHE_BITS);
    __m256i cached = gather(map->cache, slots, sizeof *map->cache);
    __m256i indices = _mm256_srli_epi32(cached, 24);
    __m256i hit = _mm256_andnot_si256(_mm256_cmpeq_epi32(indices, ALL(0)),
                                      _mm256_cmpeq_epi32(_mm256_or_si256(cached, ALL(PIXEL_BLACK)), colors));
    return _mm256_blendv_epi8(mappings, _mm256_or_si256(indices, ALL(MAPPING_CACHED)), hit);
}

/* From 8 lanes of 4 bytes to 4 rows of 8. */
TARGET_AVX2 static inline __m256i transpose(__m256i lanes) {
    __m128i order = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    return _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(lanes, _mm256_broadcastsi128_si256(order)),
                                       _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* Each lane holds a pixel's bytes of the four planes. */
TARGET_AVX2 static inline void store_planes(const Delta *delta, size_t at, __m256i lanes, __m256i mask) {
    uint8_t *planes[4] = {delta->needed + at, delta->allowed + at, delta->exact + at, delta->close + at};
    long long rows[4] = {0};
    for (int i = 1; i < 4; i++) {
        memcpy(&rows[i], planes[i], sizeof *rows);
    }
    __m256i old = _mm256_setr_epi64x(0, rows[1], rows[2], rows[3]);
    _mm256_storeu_si256((__m256i *)rows, _mm256_blendv_epi8(old, transpose(lanes), transpose(mask)));
    for (int i = 0; i < 4; i++) {
        memcpy(planes[i], &rows[i], sizeof *rows);
    }
}

/* As map_changes, for 8 pixels from `i` on. Returns the bits of those that it dealt with. */
TARGET_AVX2 static inline uint64_t map_eight(Delta *delta, RowSpan *span, int i, __m256i mappings) {
    size_t at = span->offset + (size_t)i;
    __m256i colors = load_solid(span->after + i);
    __m256i indices = _mm256_and_si256(mappings, ALL(0xff));
    __m256i done = _mm256_andnot_si256(has_flag(mappings, MAPPING_FAR), has_flag(mappings, MAPPING_KNOWN));
    done = _mm256_and_si256(done, _mm256_srai_epi32(colors, 31));
    done = _mm256_andnot_si256(_mm256_cmpeq_epi32(colors, load_solid(span->before + i)), done);
    __m256i entries = gather(delta->map->plan->palette.colors, indices, sizeof(Pixel));
    __m256i is_exact = _mm256_cmpeq_epi32(entries, colors);
    __m256i was_close = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(delta->close + at)));
    __m256i is_spare = _mm256_andnot_si256(is_exact, _mm256_cmpeq_epi32(was_close, indices));
    __m256i lanes = _mm256_or_si256(_mm256_andnot_si256(is_spare, indices), _mm256_slli_epi32(indices, 8));
    lanes = _mm256_or_si256(lanes, _mm256_and_si256(is_exact, _mm256_slli_epi32(indices, 16)));
    lanes = _mm256_or_si256(
        lanes, _mm256_and_si256(has_flag(mappings, MAPPING_CLOSE), _mm256_slli_epi32(indices, 24)));
    store_planes(delta, at, lanes, done);
    delta->has_inexact |= lane_bits(_mm256_andnot_si256(is_exact, done)) != 0;
    span->drawn |= lane_bits(_mm256_andnot_si256(is_spare, done)) << i;
    return lane_bits(done) << i;
}

TARGET_AVX2 static void compare_avx2(Delta *delta, RowSpan *span) {
    int whole = span->count & ~7;
    uint64_t changed = find_changes(span, whole);
    for (int i = 0; i < whole; i += 8) {
        __m256i equal = _mm256_cmpeq_epi32(load_solid(span->before + i), load_solid(span->after + i));
        changed |= (lane_bits(equal) ^ 0xff) << i;
    }
    span->changed = changed;
    if (__builtin_popcountll(changed) >= DENSE_CHANGES) {
        __m256i mappings[SPAN / 8]; /* found in stages, so that the cache misses of each overlap */
        for (int i = 0; i < whole; i += 8) {
            mappings[i / 8] = read_cells(delta->map, load_solid(span->after + i));
        }
        for (int i = 0; i < whole; i += 8) {
            mappings[i / 8] = find_mappings(delta->map, load_solid(span->after + i), mappings[i / 8]);
        }
        for (int i = 0; i < whole; i += 8) {
            changed &= ~map_eight(delta, span, i, mappings[i / 8]);
        }
    }
    if (changed) {
        map_changes(delta, span, changed);
    }
}
#else
#define compare_avx2 compare_scalar
#endif

/* Until they hold a pixel, bounds are inside out, which spares a test for each span. */
static inline void include_bits(Rect *bounds, int x, int y, uint64_t bits) {
    if (bits) {
        int left = x + __builtin_ctzll(bits), right = x + SPAN - __builtin_clzll(bits);
        bounds->left = left < bounds->left ? left : bounds->left;
        bounds->right = right > bounds->right ? right : bounds->right;
        bounds->top = y < bounds->top ? y : bounds->top;
        bounds->bottom = y >= bounds->bottom ? y + 1 : bounds->bottom;
    }
}

static Rect bounds_or_nothing(Rect bounds) {
    return rect_is_empty(bounds) ? (Rect){0} : bounds;
}

/* Around the pixels of each mode. */
typedef struct {
    Rect changed, drawn, erased;
} ChangeBounds;

/* The rows of a narrow rectangle lie too far apart for the processor to foresee. */
static inline __attribute__((always_inline)) void prefetch_span(const Delta *delta, size_t offset,
                                                                int count) {
    for (int i = 0; i < count; i += CACHE_LINE / (int)sizeof(Pixel)) {
        __builtin_prefetch(delta->before.pixels + offset + i);
    }
    __builtin_prefetch(delta->needed + offset);
    __builtin_prefetch(delta->allowed + offset);
    __builtin_prefetch(delta->exact + offset);
    __builtin_prefetch(delta->close + offset);
}

static void compare_row(Delta *delta, const Pixmap *after, Rect rect, int y, ChangeBounds *bounds) {
    for (int x = rect.left; x < rect.right; x += SPAN) {
        size_t offset = (size_t)y * (size_t)after->width + (size_t)x;
        RowSpan span = {.before = delta->before.pixels + offset,
                        .after = after->pixels + offset,
                        .offset = offset,
                        .count = rect.right - x < SPAN ? rect.right - x : SPAN};
        if (y + ROWS_AHEAD < rect.bottom) {
            prefetch_span(delta, offset + ROWS_AHEAD * (size_t)after->width, span.count);
        }
        (delta->vector ? compare_avx2 : compare_scalar)(delta, &span);
        include_bits(&bounds->changed, x, y, span.changed);
        include_bits(&bounds->drawn, x, y, span.drawn);
        include_bits(&bounds->erased, x, y, span.erased);
    }
}

/* Scaled pixel art and upright edges repeat the row above, in both pictures. False if this row does not. */
static bool repeat_row(Delta *delta, const Pixmap *after, Rect rect, int y) {
    size_t width = (size_t)after->width, count = (size_t)(rect.right - rect.left);
    size_t at = (size_t)y * width + (size_t)rect.left;
    const Pixel *before = delta->before.pixels;
    if (memcmp(after->pixels + at, after->pixels + at - width, count * sizeof(Pixel)) != 0 ||
        memcmp(before + at, before + at - width, count * sizeof(Pixel)) != 0) {
        return false;
    }
    uint8_t *planes[] = {delta->needed, delta->allowed, delta->exact, delta->close};
    for (int i = 0; i < 4; i++) {
        memcpy(planes[i] + at, planes[i] + at - width, count);
    }
    return true;
}

/* A changed row goes into `before` while both are in the cache, but not until the next has looked up at it.
 */
static void keep_row(Delta *delta, const Pixmap *after, Rect changed, int y) {
    pixmap_copy(&delta->before, after, (Rect){changed.left, y, changed.right, y + 1});
}

static ChangeBounds compare_rect(Delta *delta, const Pixmap *after, Rect rect) {
    Rect none = {after->width, after->height, 0, 0};
    ChangeBounds bounds = {none, none, none};
    for (int y = rect.top; y < rect.bottom; y++) {
        bool follows_change = y > rect.top && bounds.changed.bottom == y;
        if (follows_change && repeat_row(delta, after, rect, y)) {
            bounds.changed.bottom++;
            bounds.drawn.bottom += bounds.drawn.bottom == y;
            bounds.erased.bottom += bounds.erased.bottom == y;
        } else {
            compare_row(delta, after, rect, y, &bounds);
        }
        if (follows_change) {
            keep_row(delta, after, bounds.changed, y - 1);
        }
    }
    if (bounds.changed.bottom == rect.bottom && !rect_is_empty(rect)) {
        keep_row(delta, after, bounds.changed, rect.bottom - 1);
    }
    return bounds;
}

void delta_compare(Delta *delta, const Pixmap *after, const Damage *damage) {
    touch_pages(delta, after);
    delta->changed = delta->drawn = delta->erased = (Rect){0};
    delta->has_inexact = delta->has_far = false;
    for (int i = 0; i < damage->count; i++) {
        ChangeBounds bounds = compare_rect(delta, after, damage->rects[i]);
        delta->changed = rect_union(delta->changed, bounds_or_nothing(bounds.changed));
        delta->drawn = rect_union(delta->drawn, bounds_or_nothing(bounds.drawn));
        delta->erased = rect_union(delta->erased, bounds_or_nothing(bounds.erased));
    }
}

void delta_advance(Delta *delta, const Pixmap *after, const Damage *damage) {
    for (int i = 0; i < damage->count; i++) {
        Rect rect = rect_intersect(damage->rects[i], delta->changed);
        if (rect_is_empty(rect)) {
            continue;
        }
        for (int y = rect.top; y < rect.bottom; y++) {
            size_t offset = (size_t)y * (size_t)after->width + (size_t)rect.left;
            memset(delta->needed + offset, 0, (size_t)(rect.right - rect.left));
            memcpy(delta->allowed + offset, delta->exact + offset, (size_t)(rect.right - rect.left));
        }
    }
}
