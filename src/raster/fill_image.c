#include "raster/fill_image.h"

#include "base/number.h"
#include "raster/blend_avx2.h"
#include "raster/fill_image_sampler.h"

#define RUN_PIXELS 1024           /* rows are sampled this much at a time */
#define COMPARED_PIXELS (1 << 22) /* larger pictures are redrawn rather than compared */

typedef struct {
    Sampler sampler;
    const Surface *surface;
    const Blender *blender;
    unsigned alpha;
} Blit;

/* The bits that all the pixels of a run have, and those that any has. */
typedef struct {
    Pixel all, any;
} RunBits;

static int run_length(int from, int to) {
    return to - from < RUN_PIXELS ? to - from : RUN_PIXELS;
}

static RunBits run_bits(const Pixel *run, int count) {
    RunBits bits = {PIXEL_WHITE, 0};
    for (int i = 0; i < count; i++) {
        bits.all &= run[i];
        bits.any |= run[i];
    }
    return bits;
}

static void pick_columns(Pixel *run, int count, const Pixel *row, const int *columns) {
    for (int i = 0; i < count; i++) {
        run[i] = row[columns[i]];
    }
}

#if CPU_X86
TARGET_AVX2 static RunBits run_bits_avx2(const Pixel *run, int count) {
    const __m256i opaque = _mm256_set1_epi32((int)PIXEL_BLACK);
    __m256i all = opaque, any = _mm256_setzero_si256();
    int i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256i pixels = _mm256_loadu_si256((const __m256i *)(run + i));
        all = _mm256_and_si256(all, pixels);
        any = _mm256_or_si256(any, pixels);
    }
    RunBits bits = run_bits(run + i, count - i);
    bits.all &= _mm256_testc_si256(all, opaque) ? PIXEL_BLACK : 0;
    bits.any |= _mm256_testz_si256(any, opaque) ? 0 : PIXEL_BLACK;
    return bits;
}

/* Unless the image is reduced, eight neighbours come from within eight columns: one load and one shuffle. */
TARGET_AVX2 static void pick_columns_avx2(Pixel *run, int count, const Pixel *row, const int *columns,
                                          int width) {
    int i = 0;
    for (; width >= 8 && i + 8 <= count; i += 8) {
        int first = columns[i], last = columns[i + 7];
        if (last - first > 7 || first - last > 7) {
            break;
        }
        int base = first < last ? first : last;
        base = base < width - 8 ? base : width - 8;
        __m256i lanes =
            _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)(columns + i)), _mm256_set1_epi32(base));
        __m256i pixels = _mm256_loadu_si256((const __m256i *)(row + base));
        _mm256_storeu_si256((__m256i *)(run + i), _mm256_permutevar8x32_epi32(pixels, lanes));
    }
    pick_columns(run + i, count - i, row, columns + i);
}
#endif

static RunBits blit_measure(const Blit *blit, const Pixel *run, int count) {
#if CPU_X86
    if (blit->blender->avx2) {
        return run_bits_avx2(run, count);
    }
#else
    (void)blit;
#endif
    return run_bits(run, count);
}

static void blit_pick(const Blit *blit, Pixel *run, int count, const Pixel *row, const int *columns) {
#if CPU_X86
    if (blit->blender->avx2) {
        pick_columns_avx2(run, count, row, columns, blit->sampler.width);
        return;
    }
#else
    (void)blit;
#endif
    pick_columns(run, count, row, columns);
}

static void blit_run(const Blit *blit, int x, int y, const Pixel *run, int count, RunBits bits) {
    Pixel *to = surface_at(blit->surface, x, y);
    if (pixel_alpha(bits.all) == 255 && blit->alpha == 255) {
        memcpy(to, run, (size_t)count * sizeof *run);
    } else if (pixel_alpha(bits.any) != 0) {
        blit->blender->pixels(to, count, run, blit->alpha);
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
                blit_pick(blit, picked, count, sampler_row(sampler, held_row), columns);
            }
            bits = blit_measure(blit, run, count);
        }
        blit_run(blit, band.left, y, run, count, bits);
    }
}

static void blit_upright(const Blit *blit, Rect clip) {
    for (int x = clip.left; x < clip.right; x += RUN_PIXELS) {
        blit_upright_band(blit, (Rect){x, clip.top, x + run_length(x, clip.right), clip.bottom});
    }
}

/* Any other way */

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
            blit_run(blit, x, y, run, count, blit_measure(blit, run, count));
        }
    }
}

static bool is_upright(const Matrix *m) {
    return m->b == 0 && m->c == 0;
}

/* Then there is nothing to smooth. */
static bool is_pixel_for_pixel(const Matrix *m) {
    return is_upright(m) && fabs(m->a) == 1 && fabs(m->d) == 1 && m->e == floor(m->e) && m->f == floor(m->f);
}

void fill_image(const Surface *surface, const Blender *blender, const DrawItem *item) {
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
                 blender,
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
