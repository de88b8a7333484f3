#include "raster/fill_image.h"

#include "base/number.h"
#include "base/pixmap.h"
#include "raster/kernels.h"

/* Neighbouring tiles are placed with different rounding errors, so a pixel centre on their common edge could
 * fall in both or neither. Sampling a hair up and left of it, at a slope that no likely edge has, settles
 * that for both, and makes positions round half up. */
#define SAMPLE_X (0.5 - 1.0e-7)
#define SAMPLE_Y (0.5 - 0.6180339887e-7)

typedef struct {
    const Pixel *pixels; /* the piece's top left */
    size_t stride;
    int width, height;
    Vec2 origin;    /* of the piece, on the canvas */
    Matrix inverse; /* from the canvas, relative to `origin`, to the piece */
    /* How far one canvas pixel reaches along each axis of the piece; 0 when it is sampled at a point. */
    Vec2 footprint;
    bool hard_edges;
} Sampler;

static inline Vec2 sampler_locate(const Sampler *sampler, double x, double y) {
    const Matrix *m = &sampler->inverse;
    double across = x - sampler->origin.x, down = y - sampler->origin.y;
    return (Vec2){m->a * across + m->c * down, m->b * across + m->d * down};
}

static inline bool sampler_holds(const Sampler *sampler, Vec2 at) {
    return at.x >= 0 && at.x < sampler->width && at.y >= 0 && at.y < sampler->height;
}

static inline const Pixel *sampler_row(const Sampler *sampler, int y) {
    return sampler->pixels + (size_t)y * sampler->stride;
}

/* Smooth sampling
 *
 * A smooth pixel is the mean of the piece over a box: its footprint, or one source pixel if that is
 * larger, which is the same as bilinear filtering. Colours count by their alpha, so clear pixels tint
 * nothing. */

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

/* The filtered colours of `count` canvas pixels from (x, y) on, with the edges' coverage in their alpha. */
static void sample_smooth(const Sampler *sampler, int x, int y, int count, Pixel *out) {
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

/* Drawing */

#define RUN_PIXELS 1024           /* rows are sampled this much at a time */
#define COMPARED_PIXELS (1 << 22) /* larger pictures are redrawn rather than compared */

typedef struct {
    Sampler sampler;
    const Surface *surface;
    const Kernels *kernels;
    unsigned alpha;
} Blit;

static int run_length(int from, int to) {
    return to - from < RUN_PIXELS ? to - from : RUN_PIXELS;
}

static void blit_run(const Blit *blit, int x, int y, const Pixel *run, int count, RunBits bits) {
    Pixel *to = surface_at(blit->surface, x, y);
    if (pixel_alpha(bits.all) == 255 && blit->alpha == 255) {
        memcpy(to, run, (size_t)count * sizeof *run);
    } else if (pixel_alpha(bits.any) != 0) {
        blit->kernels->blend_pixels(to, count, run, blit->alpha);
    }
}

/* Upright and crisp: every row takes the same columns, and an enlarged row is picked only once. */

/* Lists the columns under the pixels from `*left` on, and moves `*left` past those before the piece. */
static int list_columns(const Sampler *sampler, int *left, int length, int *columns) {
    int count = 0;
    for (int x = *left, end = x + length; x < end; x++) {
        double column = sampler->inverse.a * (x + SAMPLE_X - sampler->origin.x);
        if (column >= 0 && column < sampler->width) {
            columns[count++] = (int)column;
        } else if (count == 0) {
            *left = x + 1;
        }
    }
    return count;
}

static void blit_upright_band(const Blit *blit, Rect band) {
    const Sampler *sampler = &blit->sampler;
    int columns[RUN_PIXELS];
    int count = list_columns(sampler, &band.left, band.right - band.left, columns);
    if (count == 0) {
        return;
    }
    bool in_order = sampler->inverse.a == 1 && columns[count - 1] - columns[0] == count - 1;
    Pixel picked[RUN_PIXELS];
    const Pixel *run = picked;
    RunBits bits = {0};
    int held_row = -1;
    for (int y = band.top; y < band.bottom; y++) {
        double row = sampler->inverse.d * (y + SAMPLE_Y - sampler->origin.y);
        if (!(row >= 0 && row < sampler->height)) {
            continue;
        }
        if ((int)row != held_row) {
            held_row = (int)row;
            if (in_order) {
                run = sampler_row(sampler, held_row) + columns[0];
            } else {
                blit->kernels->pick_columns(picked, count, sampler_row(sampler, held_row), columns,
                                            sampler->width);
            }
            bits = blit->kernels->run_bits(run, count);
        }
        blit_run(blit, band.left, y, run, count, bits);
    }
}

static void blit_upright(const Blit *blit, Rect clip) {
    for (int x = clip.left; x < clip.right; x += RUN_PIXELS) {
        blit_upright_band(blit, (Rect){x, clip.top, x + run_length(x, clip.right), clip.bottom});
    }
}

/* Rotated, skewed or smooth: each pixel is sampled on its own. */

static void sample_crisp(const Sampler *sampler, int x, int y, int count, Pixel *out) {
    for (int i = 0; i < count; i++) {
        Vec2 at = sampler_locate(sampler, x + i + SAMPLE_X, y + SAMPLE_Y);
        out[i] = sampler_holds(sampler, at) ? sampler_row(sampler, (int)at.y)[(int)at.x] : 0;
    }
}

/* Narrows a row, generously, to where `start + slope * x` lies within `margin` of 0…`size`. */
static void narrow_row(Rect *row, double start, double slope, int size, double margin) {
    double first = (-margin - start) / slope, last = (size + margin - start) / slope;
    if (!(fabs(first) < 1e12 || fabs(last) < 1e12)) {
        return; /* the row runs along this axis's edges */
    }
    int left = (int)number_clamp(fmin(first, last) - 2, row->left, row->right);
    row->right = (int)number_clamp(fmax(first, last) + 2, left, row->right);
    row->left = left;
}

static void blit_sampled(const Blit *blit, Rect clip, bool smooth) {
    const Sampler *sampler = &blit->sampler;
    Pixel run[RUN_PIXELS];
    for (int y = clip.top; y < clip.bottom; y++) {
        Rect row = clip;
        Vec2 start = sampler_locate(sampler, SAMPLE_X, y + SAMPLE_Y);
        narrow_row(&row, start.x, sampler->inverse.a, sampler->width, sampler->footprint.x);
        narrow_row(&row, start.y, sampler->inverse.b, sampler->height, sampler->footprint.y);
        for (int x = row.left; x < row.right; x += RUN_PIXELS) {
            int count = run_length(x, row.right);
            (smooth ? sample_smooth : sample_crisp)(sampler, x, y, count, run);
            blit_run(blit, x, y, run, count, blit->kernels->run_bits(run, count));
        }
    }
}

static bool is_upright(const Matrix *m) {
    return m->b == 0 && m->c == 0;
}

/* Whether each source pixel lands on exactly one canvas pixel, which leaves nothing to smooth. */
static bool is_pixel_for_pixel(const Matrix *m) {
    return is_upright(m) && fabs(m->a) == 1 && fabs(m->d) == 1 && m->e == floor(m->e) && m->f == floor(m->f);
}

void fill_image(const Surface *surface, const Kernels *kernels, const DrawItem *item) {
    const ImagePiece *piece = item->image.piece;
    const Matrix *m = &item->transform;
    Matrix inverse;
    if (rect_is_empty(piece->area) || !matrix_invert(&(Matrix){m->a, m->b, m->c, m->d, 0, 0}, &inverse)) {
        return;
    }
    Blit blit = {{.pixels = pixmap_row(piece->pixmap, piece->area.top) + piece->area.left,
                  .stride = (size_t)piece->pixmap->width,
                  .width = piece->area.right - piece->area.left,
                  .height = piece->area.bottom - piece->area.top,
                  .origin = {m->e, m->f},
                  .inverse = inverse,
                  .hard_edges = item->image.hard_edges},
                 surface,
                 kernels,
                 level_of(item->opacity)};
    bool smooth = item->image.smooth && !is_pixel_for_pixel(m);
    if (smooth) {
        blit.sampler.footprint = (Vec2){sqrt(inverse.a * inverse.a + inverse.c * inverse.c),
                                        sqrt(inverse.b * inverse.b + inverse.d * inverse.d)};
    }
    for (int i = 0; i < surface->clips->count; i++) {
        if (!smooth && is_upright(m)) {
            blit_upright(&blit, surface->clips->rects[i]);
        } else {
            blit_sampled(&blit, surface->clips->rects[i], smooth);
        }
    }
}

Box image_bounds(const DrawItem *item) {
    Rect area = item->image.piece->area;
    return matrix_apply_box(&item->transform,
                            (Box){{0, 0}, {area.right - area.left, area.bottom - area.top}});
}

/* Art that may change is built anew for each frame, so a picture elsewhere in memory can be the same one. */
static bool pixmaps_match(const Pixmap *a, const Pixmap *b, Rect area) {
    if (a == b || rect_is_empty(area)) {
        return true;
    }
    size_t width = (size_t)(area.right - area.left);
    bool same = width * (size_t)(area.bottom - area.top) <= COMPARED_PIXELS;
    for (int y = area.top; same && y < area.bottom; y++) {
        same = memcmp(pixmap_row(a, y) + area.left, pixmap_row(b, y) + area.left, width * sizeof(Pixel)) == 0;
    }
    return same;
}

bool images_equal(const DrawItem *a, const DrawItem *b) {
    const ImagePiece *first = a->image.piece, *second = b->image.piece;
    return a->image.smooth == b->image.smooth && a->image.hard_edges == b->image.hard_edges &&
           memcmp(&first->area, &second->area, sizeof first->area) == 0 &&
           pixmaps_match(first->pixmap, second->pixmap, first->area);
}
