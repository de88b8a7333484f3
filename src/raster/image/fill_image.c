#include "raster/image/fill_image.h"

#include "base/number.h"
#include "base/pixmap.h"
#include "raster/image/sampler.h"

#include <stdlib.h>

#define COMPARED_PIXELS (1 << 22) /* larger pictures are redrawn rather than compared */

#define LEAST_KEPT_PIXELS 1024 /* of the canvas or the piece */

typedef struct {
    Sampler sampler;
    const Surface *surface;
    const Kernels *kernels;
    unsigned alpha;
    bool copies; /* it stores the samples as they are, clear ones too */
} Blit;

static int run_length(int from, int to) {
    return to - from < RUN_PIXELS ? to - from : RUN_PIXELS;
}

static void blit_run(const Blit *blit, int x, int y, const Pixel *run, int count, RunBits bits) {
    Pixel *to = surface_at(blit->surface, x, y);
    if (blit->copies || (pixel_alpha(bits.all) == 255 && blit->alpha == 255)) {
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

static bool blit_shrunk(const Blit *blit, Rect clip) {
    Pixel run[RUN_PIXELS];
    for (int x = clip.left; x < clip.right; x += RUN_PIXELS) {
        int count = run_length(x, clip.right);
        ShrunkBand *band = shrunk_band_create(&blit->sampler, blit->kernels, x, count);
        if (!band) {
            return false;
        }
        for (int y = clip.top; y < clip.bottom; y++) {
            shrunk_band_sample(band, y, run);
            blit_run(blit, x, y, run, count, blit->kernels->run_bits(run, count));
        }
        free(band);
    }
    return true;
}

static bool blit_smooth(const Blit *blit, Rect clip) {
    if (sampler_has_bands(&blit->sampler)) {
        return blit_shrunk(blit, clip);
    }
    blit_sampled(blit, clip, true);
    return true;
}

/* A smooth image that stands still is sampled once. */

/* The samples of all of `bounds`; NULL if it is not worth keeping, or there is no room. */
static const Pixel *find_samples(const Blit *blit, ResultCache *cache, const DrawItem *item, Rect bounds) {
    const Sampler *sampler = &blit->sampler;
    size_t count = (size_t)(bounds.right - bounds.left) * (size_t)(bounds.bottom - bounds.top);
    if (!item->image.is_lasting ||
        (count < LEAST_KEPT_PIXELS && (size_t)sampler->width * (size_t)sampler->height < LEAST_KEPT_PIXELS)) {
        return NULL;
    }
    const int shape[] = {sampler->width, sampler->height, sampler->hard_edges};
    ResultKey key = {0};
    result_key_add(&key, (const void *)&sampler->pixels, sizeof(Pixel *));
    result_key_add(&key, shape, sizeof shape);
    result_key_add(&key, &item->transform, sizeof item->transform);
    result_key_add(&key, &bounds, sizeof bounds);
    const Pixel *found = results_find(cache, &key);
    if (found || !results_has_seen(cache, &key) || !results_has_room(cache, &key, count * sizeof(Pixel))) {
        return found;
    }
    Pixel *samples = calloc(count, sizeof *samples);
    Blit aside = {*sampler, &(Surface){samples, bounds, NULL}, blit->kernels, .copies = true};
    if (samples && blit_smooth(&aside, bounds) && results_keep(cache, &key, samples, count * sizeof(Pixel))) {
        return samples;
    }
    free(samples);
    return NULL;
}

static void blit_samples(const Blit *blit, const Pixel *samples, Rect bounds, Rect clip) {
    size_t stride = (size_t)(bounds.right - bounds.left);
    int count = clip.right - clip.left;
    for (int y = clip.top; y < clip.bottom; y++) {
        const Pixel *run = samples + (size_t)(y - bounds.top) * stride + (clip.left - bounds.left);
        blit_run(blit, clip.left, y, run, count, blit->kernels->run_bits(run, count));
    }
}

/* Whether each source pixel lands on exactly one canvas pixel, which leaves nothing to smooth. */
static bool is_pixel_for_pixel(const Matrix *m) {
    return is_upright(m) && fabs(m->a) == 1 && fabs(m->d) == 1 && m->e == floor(m->e) && m->f == floor(m->f);
}

bool fill_image(const Surface *surface, const Kernels *kernels, ResultCache *cache, const DrawItem *item,
                Rect bounds) {
    const ImagePiece *piece = item->image.piece;
    const Matrix *m = &item->transform;
    Matrix inverse;
    if (rect_is_empty(piece->area) || !matrix_invert(&(Matrix){m->a, m->b, m->c, m->d, 0, 0}, &inverse)) {
        return true;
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
                 .alpha = level_of(item->opacity)};
    bool smooth = item->image.smooth && !is_pixel_for_pixel(m);
    if (smooth) {
        blit.sampler.footprint = (Vec2){sqrt(inverse.a * inverse.a + inverse.c * inverse.c),
                                        sqrt(inverse.b * inverse.b + inverse.d * inverse.d)};
    }
    const Pixel *samples = smooth ? find_samples(&blit, cache, item, bounds) : NULL;
    bool drawn = true;
    for (int i = 0; drawn && i < surface->clips->count; i++) {
        Rect clip = surface->clips->rects[i];
        if (samples) {
            blit_samples(&blit, samples, bounds, clip);
        } else if (smooth) {
            drawn = blit_smooth(&blit, clip);
        } else if (is_upright(m)) {
            blit_upright(&blit, clip);
        } else {
            blit_sampled(&blit, clip, false);
        }
    }
    return drawn;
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
