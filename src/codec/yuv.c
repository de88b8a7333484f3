/* Converts between planes and pixels, in runs that fit on the stack and in loops that compilers vectorise. */
#include "codec/yuv.h"

#include "codec/pixel_rows.h"
#include "platform/cpu.h"

#define RUN 256 /* pixels; a multiple of 4 */
/* So that each caller compiles the loops for its own instruction set. */
#define INLINE static inline __attribute__((always_inline))

/* The levels of limited range, at 8 bits. */
#define LUMA_BLACK 16
#define LUMA_SPAN 219
#define CHROMA_ZERO 128
#define CHROMA_SPAN 224

typedef struct {
    size_t start, row_bytes;
    int width, height;
} Plane;

typedef struct {
    Plane luma, blue, red, alpha; /* one that is absent has no rows */
    size_t size;
} Planes;

static Plane plane_add(const YuvLayout *layout, bool is_chroma, bool is_present, size_t *size) {
    int width = ((layout->width - 1) >> (is_chroma ? layout->shift_x : 0)) + 1;
    int height = ((layout->height - 1) >> (is_chroma ? layout->shift_y : 0)) + 1;
    Plane plane = {*size, (size_t)width << (layout->depth > 8), width, is_present ? height : 0};
    *size += plane.row_bytes * (size_t)plane.height;
    return plane;
}

static Planes planes_of(const YuvLayout *layout) {
    Planes planes = {0};
    planes.luma = plane_add(layout, false, true, &planes.size);
    planes.blue = plane_add(layout, true, !layout->is_grey, &planes.size);
    planes.red = plane_add(layout, true, !layout->is_grey, &planes.size);
    planes.alpha = plane_add(layout, false, layout->has_alpha, &planes.size);
    return planes;
}

size_t yuv_size(const YuvLayout *layout) {
    return planes_of(layout).size;
}

INLINE int clamp(int value, int low, int high) {
    value = value < low ? low : value;
    return value > high ? high : value;
}

INLINE size_t row_start(const Plane *plane, int y) {
    return plane->start + (size_t)y * plane->row_bytes;
}

static bool plane_differs(const Plane *plane, const uint8_t *a, const uint8_t *b, int top, int bottom) {
    size_t start = row_start(plane, clamp(top, 0, plane->height));
    return memcmp(a + start, b + start, row_start(plane, clamp(bottom, 0, plane->height)) - start) != 0;
}

bool yuv_rows_differ(const YuvLayout *layout, const uint8_t *a, const uint8_t *b, int top, int bottom) {
    Planes planes = planes_of(layout);
    /* Interpolation reaches one row of chroma further. */
    int shift = layout->shift_y, first = (top >> shift) - shift, end = ((bottom - 1) >> shift) + 1 + shift;
    return plane_differs(&planes.luma, a, b, top, bottom) || plane_differs(&planes.blue, a, b, first, end) ||
           plane_differs(&planes.red, a, b, first, end) || plane_differs(&planes.alpha, a, b, top, bottom);
}

INLINE void load_samples(float *restrict out, const uint8_t *restrict row, int first, int count, int depth) {
    if (depth > 8) {
        row += (size_t)first * 2;
        for (size_t i = 0; i < (size_t)count; i++) {
            out[i] = (float)(row[2 * i] | row[2 * i + 1] << 8);
        }
    } else {
        for (int i = 0; i < count; i++) {
            out[i] = row[first + i];
        }
    }
}

/* The chroma of row `y` of the picture, for the samples from `first` - 1 to `first` + `count`. */
INLINE void blend_rows(float *restrict out, const YuvLayout *layout, const uint8_t *data, const Plane *plane,
                       int y, int first, int count) {
    int from = first > 0 ? first - 1 : 0, length = clamp(first + count + 1, 0, plane->width) - from;
    float *inside = out + (first == 0), other[RUN + 2];
    int row = y >> layout->shift_y;
    load_samples(inside, data + row_start(plane, row), from, length, layout->depth);
    if (layout->shift_y) {
        float share = layout->siting != SITING_TOP_LEFT ? 0.25F : y & 1 ? 0.5F : 0;
        int neighbour = clamp(y & 1 ? row + 1 : row - 1, 0, plane->height - 1);
        load_samples(other, data + row_start(plane, neighbour), from, length, layout->depth);
        for (int i = 0; i < length; i++) {
            inside[i] += (other[i] - inside[i]) * share;
        }
    }
    out[0] = inside[0];
    out[count + 1] = inside[length - 1];
}

/* The chroma of `count` pixels from (`x`, `y`) on. */
INLINE void load_chroma(float *restrict out, const YuvLayout *layout, const uint8_t *data, const Plane *plane,
                        int x, int y, int count) {
    float samples[RUN + 2];
    int shift = layout->shift_x, length = ((count - 1) >> shift) + 1;
    blend_rows(samples, layout, data, plane, y, x >> shift, length);
    if (shift != 1) {
        for (int i = 0; i < count; i++) {
            out[i] = samples[1 + (i >> shift)];
        }
        return;
    }
    float before = layout->siting == SITING_CENTER ? 0.25F : 0, after = 0.5F - before;
    for (size_t i = 0; i < (size_t)length; i++) {
        float own = samples[i + 1];
        out[2 * i] = own + (samples[i] - own) * before;
        out[2 * i + 1] = own + (samples[i + 2] - own) * after;
    }
}

/* From samples to levels of 0 to 255. */
typedef struct {
    float black, zero, luma, alpha;
    float red_by_red, green_by_red, green_by_blue, blue_by_blue;
} Gains;

static Gains gains_of(const YuvLayout *layout) {
    float step = (float)(1 << (layout->depth - 8)), top = (float)((1 << layout->depth) - 1);
    float chroma = 255 / (layout->is_full_range ? top : CHROMA_SPAN * step);
    float red = layout->matrix.red, blue = layout->matrix.blue, green = 1 - red - blue;
    return (Gains){.black = layout->is_full_range ? 0 : LUMA_BLACK * step,
                   .zero = CHROMA_ZERO * step,
                   .luma = 255 / (layout->is_full_range ? top : LUMA_SPAN * step),
                   .alpha = 255 / top,
                   .red_by_red = chroma * 2 * (1 - red),
                   .green_by_red = chroma * 2 * (1 - red) * red / green,
                   .green_by_blue = chroma * 2 * (1 - blue) * blue / green,
                   .blue_by_blue = chroma * 2 * (1 - blue)};
}

INLINE unsigned level(float value) {
    return (unsigned)clamp((int)value, 0, 255);
}

INLINE void run_to_pixels(Pixel *restrict out, const YuvLayout *layout, const uint8_t *data,
                          const Planes *planes, Gains gains, int x, int y) {
    float luma[RUN], blue[RUN], red[RUN];
    int count = clamp(layout->width - x, 1, RUN);
    load_samples(luma, data + row_start(&planes->luma, y), x, count, layout->depth);
    if (layout->is_grey) {
        for (int i = 0; i < count; i++) {
            blue[i] = red[i] = gains.zero;
        }
    } else {
        load_chroma(blue, layout, data, &planes->blue, x, y, count);
        load_chroma(red, layout, data, &planes->red, x, y, count);
    }
    for (int i = 0; i < count; i++) {
        float grey = (luma[i] - gains.black) * gains.luma + 0.5F;
        float u = blue[i] - gains.zero, v = red[i] - gains.zero;
        out[i] = pixel_rgba(level(grey + v * gains.red_by_red),
                            level(grey - v * gains.green_by_red - u * gains.green_by_blue),
                            level(grey + u * gains.blue_by_blue), 255);
    }
    if (layout->has_alpha) {
        load_samples(luma, data + row_start(&planes->alpha, y), x, count, layout->depth);
        for (int i = 0; i < count; i++) {
            out[i] = (out[i] & ~PIXEL_BLACK) | level(luma[i] * gains.alpha + 0.5F) << 24;
        }
    }
}

INLINE void rows_to_pixels(const YuvLayout *layout, const uint8_t *data, const Pixmap *out, int top,
                           int bottom) {
    Planes planes = planes_of(layout);
    Gains gains = gains_of(layout);
    for (int y = top; y < bottom; y++) {
        for (int x = 0; x < layout->width; x += RUN) {
            run_to_pixels(pixmap_row(out, y) + x, layout, data, &planes, gains, x, y);
        }
    }
}

/* `count` pixels as they are to be stored, with the picture's edge repeated. */
INLINE void load_pixels(Pixel *restrict out, const YuvLayout *layout, const Pixmap *in, int x, int y,
                        int count) {
    int inside = clamp(in->width - x, 1, count);
    memcpy(out, pixmap_row(in, clamp(y, 0, in->height - 1)) + x, (size_t)inside * sizeof *out);
    out[count - 1] = out[inside - 1];
    if (!pixels_are_opaque(out, (size_t)count)) {
        for (int i = 0; i < count; i++) {
            out[i] = !layout->has_alpha ? pixel_over(out[i], PIXEL_WHITE) : pixel_alpha(out[i]) ? out[i] : 0;
        }
    }
}

INLINE float channel(Pixel pixel, int number) {
    return (float)(int)(pixel >> (8 * number) & 255);
}

INLINE float luma_of(YuvMatrix matrix, float red, float green, float blue) {
    return green + (red - green) * matrix.red + (blue - green) * matrix.blue;
}

INLINE void store_luma(uint8_t *data, const YuvLayout *layout, const Planes *planes,
                       const Pixel *restrict pixels, int x, int y, int count) {
    YuvMatrix matrix = layout->matrix;
    uint8_t *restrict out = data + row_start(&planes->luma, y) + x;
    for (int i = 0; i < count; i++) {
        float luma = luma_of(matrix, channel(pixels[i], 0), channel(pixels[i], 1), channel(pixels[i], 2));
        out[i] = (uint8_t)(int)(luma * (LUMA_SPAN / 255.0F) + (LUMA_BLACK + 0.5F));
    }
    if (layout->has_alpha) {
        uint8_t *restrict alpha = data + row_start(&planes->alpha, y) + x;
        for (int i = 0; i < count; i++) {
            alpha[i] = (uint8_t)pixel_alpha(pixels[i]);
        }
    }
}

/* One channel of the two by two pixels at `upper` and `lower`, each times its alpha. */
INLINE float weighted_sum(const Pixel *upper, const Pixel *lower, int number) {
    return channel(upper[0], number) * channel(upper[0], 3) +
           channel(upper[1], number) * channel(upper[1], 3) +
           channel(lower[0], number) * channel(lower[0], 3) +
           channel(lower[1], number) * channel(lower[1], 3);
}

/* Weighting by alpha keeps clear neighbours from draining the colour of an edge. */
INLINE void store_chroma(uint8_t *restrict blues, uint8_t *restrict reds, YuvMatrix matrix,
                         const Pixel *restrict upper, const Pixel *restrict lower, int count) {
    float blue_gain = CHROMA_SPAN / 510.0F / (1 - matrix.blue),
          red_gain = CHROMA_SPAN / 510.0F / (1 - matrix.red);
    for (int i = 0; i < count; i++, upper += 2, lower += 2) {
        float weight =
            channel(upper[0], 3) + channel(upper[1], 3) + channel(lower[0], 3) + channel(lower[1], 3);
        float red = weighted_sum(upper, lower, 0), blue = weighted_sum(upper, lower, 2);
        float luma = luma_of(matrix, red, weighted_sum(upper, lower, 1), blue);
        float share = 1 / (weight + 1e-6F); /* no weight at all gives grey */
        blues[i] = (uint8_t)(int)((blue - luma) * share * blue_gain + (CHROMA_ZERO + 0.5F));
        reds[i] = (uint8_t)(int)((red - luma) * share * red_gain + (CHROMA_ZERO + 0.5F));
    }
}

INLINE void area_from_pixels(const YuvLayout *layout, uint8_t *data, const Pixmap *in, Rect area) {
    Planes planes = planes_of(layout);
    for (int y = area.top & ~1; y < area.bottom; y += 2) {
        for (int x = area.left & ~1; x < area.right; x += RUN) {
            Pixel rows[2][RUN];
            int count = clamp((area.right - x + 1) & ~1, 2, RUN);
            for (int i = 0; i < 2; i++) {
                load_pixels(rows[i], layout, in, x, y + i, count);
                if (y + i < layout->height) {
                    store_luma(data, layout, &planes, rows[i], x, y + i, clamp(layout->width - x, 1, count));
                }
            }
            store_chroma(data + row_start(&planes.blue, y / 2) + x / 2,
                         data + row_start(&planes.red, y / 2) + x / 2, layout->matrix, rows[0], rows[1],
                         count / 2);
        }
    }
}

#if CPU_X86
TARGET_AVX2 static void rows_to_pixels_avx2(const YuvLayout *layout, const uint8_t *data, const Pixmap *out,
                                            int top, int bottom) {
    rows_to_pixels(layout, data, out, top, bottom);
}

TARGET_AVX2 static void area_from_pixels_avx2(const YuvLayout *layout, uint8_t *data, const Pixmap *in,
                                              Rect area) {
    area_from_pixels(layout, data, in, area);
}
#else
#define rows_to_pixels_avx2 rows_to_pixels
#define area_from_pixels_avx2 area_from_pixels
#endif

void yuv_to_pixels(const YuvLayout *layout, const uint8_t *planes, const Pixmap *out, int top, int bottom,
                   bool use_avx2) {
    if (use_avx2) {
        rows_to_pixels_avx2(layout, planes, out, top, bottom);
    } else {
        rows_to_pixels(layout, planes, out, top, bottom);
    }
}

void yuv_from_pixels(const YuvLayout *layout, uint8_t *planes, const Pixmap *in, Rect area, bool use_avx2) {
    if (use_avx2) {
        area_from_pixels_avx2(layout, planes, in, area);
    } else {
        area_from_pixels(layout, planes, in, area);
    }
}
