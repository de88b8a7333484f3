/* A smooth pixel is the mean of the piece over a box: its footprint, or one source pixel if that is larger,
 * which is the same as bilinear filtering. Colours count by their alpha, so clear pixels tint nothing. */
#include "base/number.h"
#include "raster/fill_image_sampler.h"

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

void sample_smooth(const Sampler *sampler, int x, int y, int count, Pixel *out) {
    bool reduced = sampler->footprint.x > 1 + 1e-9 || sampler->footprint.y > 1 + 1e-9;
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
