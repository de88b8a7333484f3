#include "export/gif/survey.h"

#include "export/gif/flat.h"
#include "export/gif/quantize.h"

#include <stdlib.h>

#define SAMPLE_FRAMES 16
#define SAMPLE_RUNS 160000 /* in all the sampled frames together */
/* Beyond 255 colours the palette is left short, so that any frame has room for some colours of its own. */
#define SHARED_COLORS 224
#define MOST_FLAT_COLORS 215
#define LEAST_BLENDED_COLORS 32
#define FAR_LEAST (20 * 20)
#define FAR_MOST (56 * 56)
#define STRIDE 8 /* pixels compared at once */

/* Counting: every frame's damage, until there are more colours than a palette holds */

typedef struct {
    Consumer consumer;
    Diagnostics *diagnostics;
    Tally colors;
} Census;

static void *census_lane_create(Consumer *consumer) {
    Tally *seen = calloc(1, sizeof *seen);
    if (!seen) {
        report_no_memory(((Census *)consumer)->diagnostics);
    }
    return seen;
}

static void census_lane_free(Consumer *consumer, void *lane) {
    (void)consumer;
    if (lane) {
        tally_free(lane);
    }
    free(lane);
}

/* A pixel like the one above it is no news, whether or not that one is damaged. */
static void census_row(const Pixel *row, const Pixel *above, int count, Tally *seen, Pixel recent[256]) {
    if (above && memcmp(row, above, (size_t)count * sizeof *row) == 0) {
        return;
    }
    for (int x = 0; x < count; x += STRIDE) {
        int end = x + STRIDE < count ? x + STRIDE : count;
        if (above && end - x == STRIDE && memcmp(row + x, above + x, STRIDE * sizeof *row) == 0) {
            continue;
        }
        for (int i = x; i < end; i++) {
            Pixel *slot = &recent[pixel_hash(row[i], 8)];
            if (*slot != row[i] && pixel_solid(row[i])) {
                *slot = row[i];
                tally_add(seen, pixel_solid(row[i]), 1);
            }
        }
    }
}

/* The packet holds the colours that are new to this lane. */
static bool census_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    Tally *seen = lane;
    const Pixmap *pixels = frame->picture->pixels;
    size_t known = seen->count;
    Pixel recent[256] = {0};
    for (int i = 0; i < frame->picture->damage.count; i++) {
        Rect rect = frame->picture->damage.rects[i];
        for (int y = rect.top; y < rect.bottom && seen->count <= PALETTE_COLORS; y++) {
            const Pixel *row = pixmap_row(pixels, y) + rect.left;
            census_row(row, y > 0 ? row - pixels->width : NULL, rect.right - rect.left, seen, recent);
        }
    }
    if (seen->count > known) {
        buffer_append(packet, seen->items + known, (seen->count - known) * sizeof *seen->items);
    }
    return !(seen->failed || packet->failed) || report_no_memory(((Census *)consumer)->diagnostics);
}

static void tally_add_packed(Tally *tally, const char *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        TallyItem item;
        memcpy(&item, items + i * sizeof item, sizeof item);
        tally_add(tally, item.color, item.weight);
    }
}

static bool census_write(Consumer *consumer, int64_t index, Str packet) {
    (void)index;
    Census *census = (Census *)consumer;
    tally_add_packed(&census->colors, packet.data, packet.length / sizeof(TallyItem));
    consumer->satisfied = census->colors.count > PALETTE_COLORS;
    return !census->colors.failed || report_no_memory(census->diagnostics);
}

/* Sampling: some rows of some frames */

typedef struct {
    Consumer consumer;
    Diagnostics *diagnostics;
    size_t runs_per_frame;
    Tally colors, flats;
} Sampler;

/* A packet is this, the flat colours, then the runs. */
typedef struct {
    size_t flat_count;
    int rows_taken, rows;
} SampleHeader;

typedef struct {
    Pixel color;
    uint32_t length;
} Run;

static void sample_row(const Pixel *row, int width, Buffer *packet) {
    char *out = buffer_reserve(packet, (size_t)width * sizeof(Run));
    for (int x = 0, end = 1; out && x < width; x = end++) {
        while (end + STRIDE <= width && memcmp(row + end - 1, row + end, STRIDE * sizeof *row) == 0) {
            end += STRIDE;
        }
        while (end < width && row[end] == row[x]) {
            end++;
        }
        Run run = {pixel_solid(row[x]), (uint32_t)(end - x)};
        if (run.color) {
            memcpy(out, &run, sizeof run);
            out += sizeof run;
            packet->length += sizeof run;
        }
    }
}

/* Counting with the bits reversed spreads the rows evenly, however early it stops. */
static unsigned reverse_bits(unsigned value, int bits) {
    unsigned reversed = 0;
    for (int i = 0; i < bits; i++) {
        reversed = reversed << 1 | (value >> i & 1);
    }
    return reversed;
}

static bool sample_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    (void)lane;
    const Sampler *sampler = (Sampler *)consumer;
    const Pixmap *pixels = frame->picture->pixels;
    Tally flats = {0};
    flat_colors_find(pixels, pixmap_rect(pixels), &flats);
    SampleHeader header = {flats.count, 0, pixels->height};
    buffer_append(packet, &header, sizeof header);
    if (flats.count > 0) {
        buffer_append(packet, flats.items, flats.count * sizeof *flats.items);
    }
    bool failed = flats.failed;
    tally_free(&flats);

    size_t enough = packet->length + sampler->runs_per_frame * sizeof(Run);
    int bits = 32 - __builtin_clz((unsigned)pixels->height);
    for (unsigned i = 0; i < 1U << bits && packet->length < enough; i++) {
        int y = (int)reverse_bits(i, bits);
        if (y < pixels->height) {
            /* The shift gives each frame other rows. */
            sample_row(pixmap_row(pixels, (int)((y + frame->index) % pixels->height)), pixels->width, packet);
            header.rows_taken++;
        }
    }
    if (failed || packet->failed) {
        return report_no_memory(sampler->diagnostics);
    }
    memcpy(packet->data, &header, sizeof header);
    return true;
}

static bool sample_write(Consumer *consumer, int64_t index, Str packet) {
    (void)index;
    Sampler *sampler = (Sampler *)consumer;
    SampleHeader header;
    memcpy(&header, packet.data, sizeof header);
    tally_add_packed(&sampler->flats, packet.data + sizeof header, header.flat_count);
    uint64_t scale = 16 * (uint64_t)header.rows / (uint64_t)header.rows_taken;
    for (size_t at = sizeof header + header.flat_count * sizeof(TallyItem); at < packet.length;
         at += sizeof(Run)) {
        Run run;
        memcpy(&run, packet.data + at, sizeof run);
        tally_add(&sampler->colors, run.color, run.length * scale);
    }
    return !(sampler->colors.failed || sampler->flats.failed) || report_no_memory(sampler->diagnostics);
}

/* Further from the palette than the samples ever are, bar a few. */
static int far_distance(const Tally *colors, const Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    int worst = 0;
    for (size_t i = 0; i < colors->count; i += colors->count / 2048 + 1) {
        int distance = palette_search(&search, colors->items[i].color, 0).distance;
        worst = distance > worst ? distance : worst;
    }
    worst += worst / 2;
    return worst < FAR_LEAST ? FAR_LEAST : worst > FAR_MOST ? FAR_MOST : worst;
}

static bool plan_from_samples(Sampler *sampler, ColorPlan *plan) {
    Palette *palette = &plan->palette;
    tally_sort(&sampler->flats);
    for (size_t i = 0; i < sampler->flats.count && i < MOST_FLAT_COLORS; i++) {
        palette_add(palette, sampler->flats.items[i].color);
    }
    int size = palette->count + LEAST_BLENDED_COLORS;
    if (!quantize(&sampler->colors, size > SHARED_COLORS ? size : SHARED_COLORS, 0, palette)) {
        return report_no_memory(sampler->diagnostics);
    }
    plan->far = far_distance(&sampler->colors, palette);
    return true;
}

static bool survey_samples(FrameSource *source, const Schedule *schedule, const PumpSettings *pump,
                           ColorPlan *plan) {
    int64_t indices[SAMPLE_FRAMES];
    int64_t count = schedule->count < SAMPLE_FRAMES ? schedule->count : SAMPLE_FRAMES;
    for (int64_t i = 0; i < count; i++) {
        indices[i] = schedule_frame(schedule, count > 1 ? i * (schedule->count - 1) / (count - 1) : 0);
    }
    Sampler sampler = {.consumer = {.wants = WANT_PIXELS, .encode = sample_encode, .write = sample_write},
                       .diagnostics = pump->diagnostics,
                       .runs_per_frame = SAMPLE_RUNS / (size_t)(count > 1 ? count : 1)};
    Consumer *consumer = &sampler.consumer;
    bool ok = pump_run(source, &(PumpPass){"colours", indices, count, &consumer, 1}, pump) &&
              plan_from_samples(&sampler, plan);
    tally_free(&sampler.colors);
    tally_free(&sampler.flats);
    return ok;
}

bool survey_colors(FrameSource *source, const Schedule *schedule, const PumpSettings *pump, ColorPlan *plan) {
    Census census = {.consumer = {.wants = WANT_PIXELS,
                                  .lane_create = census_lane_create,
                                  .encode = census_encode,
                                  .lane_free = census_lane_free,
                                  .write = census_write},
                     .diagnostics = pump->diagnostics};
    Consumer *consumer = &census.consumer;
    bool ok = pump_run(source, &(PumpPass){"colours", schedule->kept, schedule->count, &consumer, 1}, pump);
    *plan = (ColorPlan){.exact = census.colors.count <= PALETTE_COLORS, .far = FAR_LEAST};
    for (size_t i = 0; plan->exact && i < census.colors.count; i++) {
        palette_add(&plan->palette, census.colors.items[i].color);
    }
    tally_free(&census.colors);
    ok = ok && (plan->exact || survey_samples(source, schedule, pump, plan));
    if (plan->palette.count == 0) {
        palette_add(&plan->palette, PIXEL_BLACK);
    }
    palette_sort(&plan->palette);
    return ok;
}
