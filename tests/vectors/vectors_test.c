/* Runs each piece of vector code and its scalar form on the same random inputs, and compares their bytes.
 * It prints a digest of each, so that two processors can be compared too. */
#include "base/str.h"
#include "codec/gif/delta.h"
#include "codec/pixel_rows.h"
#include "codec/png/unfilter.h"
#include "codec/rgb_row.h"
#include "codec/yuv.h"
#include "platform/cpu.h"
#include "raster/kernels.h"

#include <stdio.h>
#include <stdlib.h>

#define WIDTH 100 /* more than a span of the GIF encoder, and no multiple of a vector */
#define HEIGHT 12
#define ROUNDS 400

typedef struct {
    bool vector;
    const Kernels *kernels;
    uint64_t random, digest;
    int count; /* of the pixels to work on. Whole rows are recorded, so writing past them shows */
    Pixel row[WIDTH], top[WIDTH];
    uint8_t bytes[4 * WIDTH];
    float floats[8 * WIDTH];
} Trial;

/* Call it once in an expression, since C leaves the order of operands open. */
static int below(Trial *trial, int limit) {
    trial->random = trial->random * 6364136223846793005U + 1442695040888963407U;
    return (int)((trial->random >> 33) % (uint64_t)limit);
}

static float fraction(Trial *trial) {
    return (float)below(trial, 1 << 20) / (1 << 20);
}

static void record(Trial *trial, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        trial->digest = (trial->digest ^ ((const uint8_t *)data)[i]) * 0x100000001b3U;
    }
}

/* In runs that are opaque, clear, a mix of those, or translucent, since each takes its own path. */
static void fill_pixels(Trial *trial, Pixel *pixels, int count) {
    for (int i = 0, kind = 0; i < count; i++) {
        kind = i == 0 || below(trial, 24) == 0 ? below(trial, 4) : kind;
        int alpha = kind == 0 ? 255 : kind == 1 ? 0 : kind == 2 ? 255 * below(trial, 2) : below(trial, 256);
        pixels[i] = alpha ? (Pixel)alpha << 24 | (Pixel)below(trial, 1 << 24) : 0;
    }
}

static Pixel any_color(Trial *trial) {
    Pixel color;
    fill_pixels(trial, &color, 1);
    return color;
}

static void try_blending(Trial *trial) {
    const Kernels *kernels = trial->kernels;
    Pixel color = any_color(trial);
    unsigned alpha = below(trial, 2) ? 255 : (unsigned)below(trial, 256);
    switch (below(trial, 5)) {
    case 0:
        kernels->blend_color(trial->row, trial->count, color);
        break;
    case 1:
        kernels->blend_mask(trial->row, trial->count, color, trial->bytes);
        break;
    case 2:
        kernels->blend_pixels(trial->row, trial->count, trial->top, alpha);
        break;
    case 3:
        kernels->blend_profile(trial->row, trial->count, color, trial->floats, (float)alpha);
        break;
    default:
        kernels->blend_mode(trial->row, trial->count, trial->top, alpha, 1 + below(trial, BLEND_ADD));
    }
}

static void try_images(Trial *trial) {
    RunBits bits = trial->kernels->run_bits(trial->top, trial->count / 4);
    bool facts[] = {pixel_alpha(bits.all) == 255, pixel_alpha(bits.any) == 0};
    record(trial, facts, sizeof facts);
    int columns[WIDTH], eighths = 1 + below(trial, 12), is_mirrored = below(trial, 2);
    for (int i = 0; i < WIDTH; i++) {
        int column = i * eighths / 8 < WIDTH ? i * eighths / 8 : WIDTH - 1;
        columns[i] = is_mirrored ? WIDTH - 1 - column : column;
    }
    trial->kernels->pick_columns(trial->row, trial->count, trial->top, columns, WIDTH);
}

static void try_small_discs(Trial *trial) {
    Pixel pixels[WIDTH * HEIGHT];
    fill_pixels(trial, pixels, WIDTH * HEIGHT);
    Surface surface = {.pixels = pixels, .area = {0, 0, WIDTH, HEIGHT}};
    Brush brush = {.surface = &surface, .kernels = trial->kernels, .color = any_color(trial)};
    float radius = 0.5F + fraction(trial) * (SMALL_RADIUS - 1), hole = radius * (0.1F + fraction(trial) / 2);
    int x = below(trial, WIDTH), y = below(trial, HEIGHT), reach = (int)radius + 1;
    float inset_x = fraction(trial), inset_y = fraction(trial);
    Disc discs[] = {{radius, radius * radius, x, y, inset_x, inset_y},
                    {hole, hole * hole, x, y, inset_x, inset_y}};
    Rect clip = rect_intersect(surface.area, (Rect){x - reach, y - reach, x + reach + 1, y + reach + 1});
    trial->kernels->fill_small_disc(&brush, discs, 1 + below(trial, 2), clip);
    record(trial, pixels, sizeof pixels);
}

static void try_large_discs(Trial *trial) {
    Ring ring = {{0.25, fraction(trial)}, 36, 33};
    Edges edges = {.count = trial->count};
    for (int i = 0; i < edges.count; i++) {
        edges.x[i] = 20 + below(trial, 8);
        edges.y[i] = 20 + below(trial, 8);
    }
    trial->kernels->measure_edges(&ring, &edges, trial->floats);
}

static void try_blurring(Trial *trial) {
    const Kernels *kernels = trial->kernels;
    float sums[4 * WIDTH] = {0}, others[4 * WIDTH] = {0}, part = fraction(trial);
    kernels->add_pixels(sums, WIDTH, trial->count, trial->top, part);
    kernels->add_pixels(others, WIDTH, trial->count, trial->row, 1 - part);
    kernels->mix_to_pixels(trial->row, trial->count, sums, others, WIDTH, part);
    kernels->add_levels(sums, trial->count, trial->bytes, 1 - part);
    kernels->mix_to_levels(trial->bytes, trial->count, sums, others, part);
    const Tap taps[] = {{0, part}, {3, 0.3F}, {WIDTH, 1 - part}};
    kernels->weigh_taps(trial->floats, trial->count, sums, taps, COUNT_OF(taps));
}

static void try_rgb(Trial *trial) {
    pixels_from_samples(trial->row, trial->bytes, (size_t)trial->count, 3, trial->vector);
    rgb_row_pack(trial->bytes, trial->top, (size_t)trial->count, trial->vector);
}

/* Residues are mostly zero, as in a drawing, so that stretches are copied from the row above. */
static void try_unfiltering(Trial *trial) {
    enum {
        PAETH = 4
    };
    uint8_t row[4 * WIDTH + PNG_UNFILTER_SLACK] = {0}, above[sizeof row] = {0};
    memcpy(above, trial->bytes, sizeof trial->bytes);
    for (int left = below(trial, 60); left > 0; left--) {
        int at = below(trial, 4 * WIDTH);
        row[at] = (uint8_t)below(trial, 256);
    }
    size_t step = 3 + (size_t)below(trial, 2);
    png_unfilter(PAETH, row, above, (size_t)trial->count * step, step, trial->vector);
    record(trial, row, sizeof row);
}

static void try_video(Trial *trial) {
    YuvLayout layout = {
        .width = WIDTH, .height = 2, .shift_x = 1, .shift_y = 1, .depth = 8, .matrix = YUV_BT709};
    Pixel pixels[2 * WIDTH];
    Pixmap picture = {.pixels = pixels, .width = WIDTH, .height = 2};
    yuv_to_pixels(&layout, trial->bytes, &picture, 0, 2, trial->vector);
    record(trial, pixels, sizeof pixels);
    fill_pixels(trial, pixels, 2 * WIDTH);
    yuv_from_pixels(&layout, trial->bytes, &picture, pixmap_rect(&picture), trial->vector);
}

static void fill_palette(Trial *trial, Palette *palette) {
    for (int left = 2 + below(trial, PALETTE_COLORS); left > 0; left--) {
        palette_add(palette, PIXEL_BLACK | (Pixel)below(trial, 1 << 24));
    }
}

static void try_palette_search(Trial *trial) {
    Palette palette = {0};
    PaletteSearch search;
    fill_palette(trial, &palette);
    palette_search_init(&search, &palette);
    search.vector = trial->vector;
    for (int i = 0; i < trial->count; i++) {
        int nearest = palette_search(&search, trial->top[i], 0).index;
        PaletteMatch second = palette_search(&search, trial->top[i], nearest);
        record(trial, &nearest, sizeof nearest);
        record(trial, &second, sizeof second);
    }
}

/* Pixels stay, go clear, or take an entry of the palette, a colour near one, or any colour. */
static void change_pixels(Trial *trial, Pixel *pixels, const Palette *palette) {
    for (int i = 0, kinds = 5 + below(trial, 20); i < WIDTH * HEIGHT; i++) {
        Pixel entry = palette->colors[1 + below(trial, palette->count)];
        Pixel choices[] = {0, entry, entry ^ 0x010201, entry ^ 0x000500, any_color(trial)};
        size_t kind = (size_t)below(trial, kinds);
        pixels[i] = kind < COUNT_OF(choices) ? choices[kind] : pixels[i];
    }
}

static void try_gif_delta(Trial *trial) {
    ColorPlan plan = {.far = FAR_LEAST};
    fill_palette(trial, &plan.palette);
    Delta delta;
    if (!delta_create(&delta, WIDTH, HEIGHT, &plan)) {
        abort();
    }
    delta.vector = trial->vector;
    Pixel pixels[WIDTH * HEIGHT] = {0};
    Pixmap after = {.pixels = pixels, .width = WIDTH, .height = HEIGHT};
    Damage damage = {0};
    damage_add(&damage, pixmap_rect(&after));
    for (int frame = 0; frame < 6; frame++) {
        change_pixels(trial, pixels, &plan.palette);
        delta_compare(&delta, &after, &damage);
        const uint8_t *planes[] = {delta.needed, delta.allowed, delta.exact, delta.close};
        for (size_t i = 0; i < COUNT_OF(planes); i++) {
            record(trial, planes[i], COUNT_OF(pixels));
        }
        Rect rects[] = {delta.drawn, delta.erased, delta.changed};
        bool facts[] = {delta.has_inexact, delta.has_far};
        record(trial, rects, sizeof rects);
        record(trial, facts, sizeof facts);
        delta_advance(&delta, &after, &damage);
    }
    delta_free(&delta);
}

static uint64_t digest_of(void (*attempt)(Trial *), int round, bool vector) {
    Trial trial = {.vector = vector,
                   .kernels = vector ? kernels_best() : &scalar_kernels,
                   .random = (uint64_t)round * 0x9e3779b97f4a7c15U,
                   .count = round * 37 % (WIDTH + 1)};
    fill_pixels(&trial, trial.row, WIDTH);
    fill_pixels(&trial, trial.top, WIDTH);
    for (size_t i = 0; i < COUNT_OF(trial.bytes); i++) {
        trial.bytes[i] = (uint8_t)below(&trial, 256);
    }
    for (size_t i = 0; i < COUNT_OF(trial.floats); i++) {
        trial.floats[i] = fraction(&trial);
    }
    attempt(&trial);
    record(&trial, trial.row, sizeof trial.row);
    record(&trial, trial.bytes, sizeof trial.bytes);
    record(&trial, trial.floats, sizeof trial.floats);
    return trial.digest;
}

int main(void) {
    static const struct {
        const char *name;
        void (*attempt)(Trial *);
        int rounds;
    } pieces[] = {
        {"blending", try_blending, 5 * ROUNDS},
        {"images", try_images, ROUNDS},
        {"small discs", try_small_discs, ROUNDS},
        {"large discs", try_large_discs, ROUNDS},
        {"blurring", try_blurring, ROUNDS},
        {"RGB rows", try_rgb, ROUNDS},
        {"PNG filters", try_unfiltering, ROUNDS},
        {"video", try_video, ROUNDS},
        {"palette search", try_palette_search, ROUNDS / 4},
        {"GIF delta", try_gif_delta, ROUNDS / 20},
    };
    bool has_vectors = cpu_has_avx2(), failed = false;
#ifdef VECTORS_REQUIRED
    if (!has_vectors || kernels_best() == &scalar_kernels) {
        fputs("the vector code is not in use\n", stderr);
        return 1;
    }
#endif
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        uint64_t sum = 0;
        for (int round = 0; round < pieces[i].rounds; round++) {
            uint64_t digest = digest_of(pieces[i].attempt, round, false);
            if (digest != digest_of(pieces[i].attempt, round, has_vectors)) {
                fprintf(stderr, "%s: the vector code differs in round %d\n", pieces[i].name, round);
                failed = true;
                break;
            }
            sum += digest;
        }
        printf("%016llx %s\n", (unsigned long long)sum, pieces[i].name);
    }
    return failed;
}
