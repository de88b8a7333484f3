/* A smooth pixel is the mean of the piece over a box: its footprint, or one source pixel if that is
 * larger, which is the same as bilinear filtering. Colours count by their alpha, so clear pixels tint
 * nothing. */
#include "raster/image/sampler.h"

#include "base/number.h"

#include <float.h>
#include <stdlib.h>

#define MOST_TAPS 256 /* along one axis; a wider box is sampled at intervals */

/* Colours times their alphas and weights; alphas times their weights; weights. */
typedef struct {
    double red, green, blue, alpha, weight;
} Mean;

static inline void mean_add(Mean *mean, Pixel pixel, double weight) {
    double share = pixel_alpha(pixel) * weight;
    mean->red += (pixel & 255) * share;
    mean->green += (pixel >> 8 & 255) * share;
    mean->blue += (pixel >> 16 & 255) * share;
    mean->alpha += share;
    mean->weight += weight;
}

static inline Pixel mean_pixel(const Mean *mean, double coverage) {
    if (!(mean->alpha > 1e-9)) {
        return 0;
    }
    double scale = 1 / mean->alpha;
    return pixel_rgba((unsigned)(mean->red * scale + 0.5), (unsigned)(mean->green * scale + 0.5),
                      (unsigned)(mean->blue * scale + 0.5),
                      (unsigned)(mean->alpha / mean->weight * coverage + 0.5));
}

/* The part of the box that lies within the piece, along one axis. */
typedef struct {
    double low, high;
    int first, step;
} Taps;

static Taps taps_around(double center, double footprint, int size) {
    double reach = footprint > 1 ? footprint / 2 : 0.5;
    double low = number_clamp(center - reach, 0, size), high = number_clamp(center + reach, 0, size);
    /* An odd step does not fall in with the stripes and checks of dithering. */
    int step = high - low > MOST_TAPS ? ((int)((high - low) / MOST_TAPS) + 1) | 1 : 1;
    return (Taps){low, high, (int)low, step};
}

static inline double taps_weight(const Taps *taps, int at) {
    return (taps->high < at + 1 ? taps->high : at + 1) - (taps->low > at ? taps->low : at);
}

static Pixel average_box(const Sampler *sampler, Vec2 at, double coverage) {
    Taps across = taps_around(at.x, sampler->footprint.x, sampler->width);
    Taps down = taps_around(at.y, sampler->footprint.y, sampler->height);
    Mean mean = {0};
    for (int y = down.first; y < down.high; y += down.step) {
        const Pixel *row = sampler_row(sampler, y);
        double height = taps_weight(&down, y);
        for (int x = across.first; x < across.high; x += across.step) {
            mean_add(&mean, row[x], taps_weight(&across, x) * height);
        }
    }
    return mean_pixel(&mean, coverage);
}

/* Red and blue in the halves of one word, so that they share their multiplications. */
static inline uint64_t spread(Pixel pixel) {
    return (pixel & 255) | (uint64_t)(pixel & 0xff0000) << 16;
}

/* `at` is more than half a pixel inside the piece. */
static inline Pixel mix_four(const Sampler *sampler, Vec2 at) {
    uint64_t x = (uint64_t)(int64_t)(at.x * 2048 - 1023.5), y = (uint64_t)(int64_t)(at.y * 2048 - 1023.5);
    const Pixel *top = sampler_row(sampler, (int)(y >> 11)) + (x >> 11), *bottom = top + sampler->stride;
    const Pixel four[] = {top[0], top[1], bottom[0], bottom[1]};
    uint32_t right = x & 2047, low = y & 2047;
    const uint32_t weights[] = {(2048 - right) * (2048 - low), right * (2048 - low), (2048 - right) * low,
                                right * low};
    if (pixel_alpha(four[0] & four[1] & four[2] & four[3]) != 255) {
        Mean mean = {0};
        for (int i = 0; i < 4 && pixel_alpha(four[0] | four[1] | four[2] | four[3]); i++) {
            mean_add(&mean, four[i], weights[i]);
        }
        return mean_pixel(&mean, 1);
    }
    uint64_t pair = 1U << 21 | (uint64_t)1 << 53;
    uint32_t green = 1U << 21;
    for (int i = 0; i < 4; i++) {
        pair += spread(four[i]) * weights[i];
        green += (four[i] >> 8 & 255) * weights[i];
    }
    return pixel_rgba(pair >> 22 & 255, green >> 22, (unsigned)(pair >> 54), 255);
}

/* How much of a footprint lies within 0…`size`. */
static double share_inside(double center, double footprint, int size) {
    double before = number_clamp(0.5 - center / footprint, 0, 1);
    double after = number_clamp(0.5 - (size - center) / footprint, 0, 1);
    return before + after < 1 ? 1 - before - after : 0;
}

static double edge_coverage(const Sampler *sampler, Vec2 at, int x, int y) {
    if (sampler->hard_edges) {
        return sampler_holds(sampler, sampler_locate(sampler, x + SAMPLE_X, y + SAMPLE_Y));
    }
    return share_inside(at.x, sampler->footprint.x, sampler->width) *
           share_inside(at.y, sampler->footprint.y, sampler->height);
}

static bool is_reduced(const Sampler *sampler) {
    return sampler->footprint.x > 1 + 1e-9 || sampler->footprint.y > 1 + 1e-9;
}

void sample_smooth(const Sampler *sampler, int x, int y, int count, Pixel *out) {
    bool reduced = is_reduced(sampler);
    double right = sampler->width - 0.501, bottom = sampler->height - 0.501;
    for (int i = 0; i < count; i++) {
        Vec2 at = sampler_locate(sampler, x + i + 0.5, y + 0.5);
        if (!reduced && at.x > 0.5 && at.x < right && at.y > 0.5 && at.y < bottom) {
            out[i] = mix_four(sampler, at);
        } else {
            double coverage = isfinite(at.x + at.y) ? edge_coverage(sampler, at, x + i, y) : 0;
            out[i] = coverage > 0 ? average_box(sampler, at, coverage) : 0;
        }
    }
}

/* Bands
 *
 * An upright box is summed down the columns with vector code, and then across. That is done in floats and in
 * another order, so it only estimates the mean. No term is negative, which bounds the error. Where that
 * leaves the rounding in doubt, average_box decides. */

typedef struct {
    double at;
    double coverage;
    float scale;     /* its coverage over the sum of its weights */
    float near, far; /* the weights of its first column and its last, which is 0 if they are the same */
    int first, last; /* columns of the piece */
} BandColumn;

struct ShrunkBand {
    const Sampler *sampler;
    const Kernels *kernels;
    int count;
    int left, width; /* of the piece's columns under it */
    float error;     /* in levels */
    BandColumn columns[RUN_PIXELS];
    float sums[]; /* red, green, blue and alpha, each `width` long */
};

bool sampler_has_bands(const Sampler *sampler) {
    return sampler->inverse.b == 0 && sampler->inverse.c == 0 && is_reduced(sampler) &&
           !sampler->hard_edges && sampler->footprint.x < MOST_TAPS - 1 &&
           sampler->footprint.y < MOST_TAPS - 1;
}

static BandColumn band_column(const Sampler *sampler, int x) {
    double at = sampler->inverse.a * (x + 0.5 - sampler->origin.x);
    BandColumn column = {at, .coverage =
                                 isfinite(at) ? share_inside(at, sampler->footprint.x, sampler->width) : 0};
    Taps taps = column.coverage > 0 ? taps_around(at, sampler->footprint.x, sampler->width) : (Taps){0};
    if (!(taps.high > taps.low)) {
        return (BandColumn){0};
    }
    column.first = taps.first;
    column.last = (int)ceil(taps.high) - 1;
    column.scale = (float)(column.coverage / (taps.high - taps.low));
    column.near = (float)taps_weight(&taps, column.first);
    column.far = column.last > column.first ? (float)taps_weight(&taps, column.last) : 0;
    return column;
}

ShrunkBand *shrunk_band_create(const Sampler *sampler, const Kernels *kernels, int x, int count) {
    size_t most = (size_t)fmin(sampler->width, (count + 1) * fmax(sampler->footprint.x, 1) + 4);
    ShrunkBand *band = malloc(sizeof *band + 4 * most * sizeof(float));
    if (!band) {
        return NULL;
    }
    int left = sampler->width, right = 0;
    for (int i = 0; i < count; i++) {
        const BandColumn *column = &band->columns[i];
        band->columns[i] = band_column(sampler, x + i);
        left = column->coverage > 0 && column->first < left ? column->first : left;
        right = column->coverage > 0 && column->last >= right ? column->last + 1 : right;
    }
    band->sampler = sampler;
    band->kernels = kernels;
    band->count = count;
    band->left = left;
    band->width = right > left ? right - left : 0;
    /* Each sum, product and quotient is off by half of FLT_EPSILON at most, above the line and below it. */
    band->error = (float)(256 * FLT_EPSILON * (sampler->footprint.x + sampler->footprint.y + 20));
    return band;
}

typedef float Channels __attribute__((vector_size(16)));
typedef int32_t Levels __attribute__((vector_size(16)));

static inline Channels band_channels(const ShrunkBand *band, int column) {
    const float *red = band->sums + (column - band->left);
    const ptrdiff_t width = band->width;
    return (Channels){red[0], red[width], red[2 * width], red[3 * width]};
}

static inline Channels sum_across(const ShrunkBand *band, const BandColumn *column) {
    Channels sums =
        band_channels(band, column->first) * column->near + band_channels(band, column->last) * column->far;
    for (int x = column->first + 1; x < column->last; x++) {
        sums += band_channels(band, x);
    }
    return sums;
}

/* False if the estimate leaves it in doubt. `alpha_scale` turns a sum of alphas into the pixel's. */
static inline bool round_estimate(Channels sums, float alpha_scale, float error, Pixel *pixel) {
    if (sums[3] < 1e-6F) {
        *pixel = 0;
        return sums[3] == 0;
    }
    float scale = 1 / sums[3];
    Channels raised = sums * (Channels){scale, scale, scale, alpha_scale} + 0.5F;
    Levels levels = __builtin_convertvector(raised - error, Levels);
    Levels doubts = levels ^ __builtin_convertvector(raised + error, Levels);
    *pixel = pixel_rgba((unsigned)levels[0], (unsigned)levels[1], (unsigned)levels[2], (unsigned)levels[3]);
    return (doubts[0] | doubts[1] | doubts[2] | doubts[3]) == 0;
}

void shrunk_band_sample(ShrunkBand *band, int y, Pixel *out) {
    const Sampler *sampler = band->sampler;
    double at = sampler->inverse.d * (y + 0.5 - sampler->origin.y);
    double coverage = isfinite(at) ? share_inside(at, sampler->footprint.y, sampler->height) : 0;
    memset(out, 0, (size_t)band->count * sizeof *out);
    Taps down = coverage > 0 ? taps_around(at, sampler->footprint.y, sampler->height) : (Taps){0};
    if (!(down.high > down.low) || band->width == 0) {
        return;
    }
    const ptrdiff_t width = band->width;
    memset(band->sums, 0, 4 * (size_t)width * sizeof(float));
    for (int row = down.first; row < down.high; row++) {
        band->kernels->add_pixels(band->sums, width, band->width, sampler_row(sampler, row) + band->left,
                                  (float)taps_weight(&down, row));
    }
    float row_scale = (float)(coverage / (down.high - down.low));
    for (int i = 0; i < band->count; i++) {
        const BandColumn *column = &band->columns[i];
        if (column->coverage > 0 &&
            !round_estimate(sum_across(band, column), column->scale * row_scale, band->error, &out[i])) {
            out[i] = average_box(sampler, (Vec2){column->at, at}, column->coverage * coverage);
        }
    }
}
