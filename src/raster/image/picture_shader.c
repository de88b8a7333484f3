/* A smooth pixel is the mean of one level of the mipmap over a box: the pixel's footprint, or one pixel of
 * the level if that is larger, which is the same as bilinear filtering. */
#include "raster/image/picture_shader.h"

#include "base/number.h"

#include <stdlib.h>

#define WHOLE 256                 /* the sum of the weights along one axis */
#define LANES 0x00ff00ff00ff00ffU /* four channels in one word, with room for their weights */
#define HALVES 0x0080008000800080U
#define MOST_COLUMNS 1024 /* of the level, mixed downwards at once */
/* A centre on the edge between two pixels takes the earlier, whatever the rounding errors, as in a sprite. */
#define CRISP_BIAS 1e-7

/* How one axis of the level is sampled. */
typedef struct {
    int first, end; /* the pixels that may be read */
    int count;      /* of taps; no more than there are such pixels */
    double reach;   /* of the box, each way from its centre */
    double density; /* the weight of one pixel in it */
} Axis;

typedef struct {
    int first;
    uint16_t weights[PICTURE_MOST_TAPS];
} Taps;

struct PictureShader {
    const Pixmap *level;
    Matrix from_canvas;
    Axis across, down;
    bool is_upright;
    bool is_copy; /* upright, and each column takes the whole of the level's next one */
    int left;
    Taps columns[]; /* if it is upright, for the canvas's columns from `left` on */
};

/* `low` and `high` are the crop's, in the picture's `size` pixels. */
static Axis axis_make(double low, double high, int size, int level, double footprint, bool smooth) {
    int first = (int)number_clamp(number_floor(low), 0, size - 1);
    int end = (int)number_clamp(number_ceil(high), first + 1, size);
    /* A pixel of the level that lies across the crop's edge is left out, unless no other is left. */
    int round_up = (1 << level) - 1;
    Axis axis = {.first = (first + round_up) >> level, .end = (end + (end == size ? round_up : 0)) >> level};
    if (axis.end <= axis.first) {
        axis = (Axis){.first = first >> level, .end = (end + round_up) >> level};
    }
    double width = number_clamp(footprint, 1, PICTURE_MOST_TAPS - 1);
    axis.count = smooth ? (int)fmin(number_ceil(width) + 1, axis.end - axis.first) : 1;
    axis.reach = smooth ? width / 2 : CRISP_BIAS;
    axis.density = WHOLE / width;
    return axis;
}

/* The first and the last tap also stand for all that lies beyond them, so the picture's edges go on. */
static inline void taps_find(const Axis *axis, double center, Taps *taps) {
    double low = center - axis->reach;
    int latest = axis->end - axis->count;
    taps->first = low > latest ? latest : low > axis->first ? (int)low : axis->first;
    double edge = (taps->first + 1 - low) * axis->density + 0.5;
    int before = 0;
    for (int i = 0; i + 1 < axis->count; i++) {
        int sum = edge >= WHOLE ? WHOLE : edge > 0 ? (int)edge : 0;
        taps->weights[i] = (uint16_t)(sum - before);
        before = sum;
        edge += axis->density;
    }
    taps->weights[axis->count - 1] = (uint16_t)(WHOLE - before);
}

/* The pixel that has all the weight, or -1. */
static int taps_only_pixel(const Axis *axis, const Taps *taps) {
    for (int i = 0; i < axis->count; i++) {
        if (taps->weights[i] == WHOLE) {
            return taps->first + i;
        }
    }
    return -1;
}

PictureShader *picture_shader_create(const PictureView *view, const PictureSampling *sampling, Rect area) {
    const Matrix *m = &sampling->from_canvas;
    bool is_upright = m->b == 0 && m->c == 0;
    int count = is_upright ? area.right - area.left : 0;
    PictureShader *shader = malloc(sizeof *shader + (size_t)count * sizeof(Taps));
    if (!shader) {
        return NULL;
    }
    const Pixmap *whole = view->mipmap->levels;
    *shader = (PictureShader){.level = whole + sampling->level,
                              .from_canvas = *m,
                              .across = axis_make(view->crop.min.x, view->crop.max.x, whole->width,
                                                  sampling->level, sampling->footprint.x, view->smooth),
                              .down = axis_make(view->crop.min.y, view->crop.max.y, whole->height,
                                                sampling->level, sampling->footprint.y, view->smooth),
                              .is_upright = is_upright,
                              .is_copy = is_upright,
                              .left = area.left};
    for (int i = 0, before = 0; i < count; i++) {
        taps_find(&shader->across, m->a * (area.left + i + 0.5) + m->e, &shader->columns[i]);
        int only = taps_only_pixel(&shader->across, &shader->columns[i]);
        shader->is_copy &= only >= 0 && (i == 0 || only == before + 1);
        before = only;
    }
    return shader;
}

/* Mixing. All ways mix downwards and then across, rounding after each, so they give the same bytes. */

static inline uint64_t spread(Pixel pixel) {
    return (pixel | (uint64_t)pixel << 24) & LANES;
}

static inline uint64_t rounded(uint64_t sum) {
    return (sum + HALVES) >> 8 & LANES;
}

static inline Pixel gathered(uint64_t lanes) {
    return (Pixel)(lanes | lanes >> 24);
}

/* Colours count by their alpha, so clear pixels tint nothing. */
static Pixel mix_by_alpha(const PictureShader *shader, const Taps *across, const Taps *down) {
    uint64_t red = 0, green = 0, blue = 0, alpha = 0;
    for (int y = 0; y < shader->down.count; y++) {
        const Pixel *row = pixmap_row(shader->level, down->first + y) + across->first;
        for (int x = 0; x < shader->across.count; x++) {
            uint64_t share = (uint64_t)pixel_alpha(row[x]) * across->weights[x] * down->weights[y];
            red += (row[x] & 255) * share;
            green += (row[x] >> 8 & 255) * share;
            blue += (row[x] >> 16 & 255) * share;
            alpha += share;
        }
    }
    uint64_t half = alpha / 2;
    return alpha == 0 ? 0
                      : pixel_rgba((unsigned)((red + half) / alpha), (unsigned)((green + half) / alpha),
                                   (unsigned)((blue + half) / alpha), (unsigned)((alpha + 32768) >> 16));
}

/* `plain` was mixed without regard to alpha, which is right only where it came out solid or clear. */
static inline Pixel settle(const PictureShader *shader, Pixel plain, const Taps *across, const Taps *down) {
    return pixel_alpha(plain) == 255 ? plain
           : pixel_alpha(plain) == 0 ? 0
                                     : mix_by_alpha(shader, across, down);
}

static inline Pixel mix_box(const PictureShader *shader, const Taps *across, const Taps *down, int columns,
                            int rows) {
    const Pixel *corner = pixmap_row(shader->level, down->first) + across->first;
    size_t stride = (size_t)shader->level->width;
    uint64_t sum = 0;
    for (int x = 0; x < columns; x++) {
        uint64_t column = 0;
        for (int y = 0; y < rows; y++) {
            column += spread(corner[(size_t)y * stride + (size_t)x]) * down->weights[y];
        }
        sum += rounded(column) * across->weights[x];
    }
    return settle(shader, gathered(rounded(sum)), across, down);
}

static void shade_turned(const PictureShader *shader, int x, int y, int count, Pixel *out) {
    const Matrix *m = &shader->from_canvas;
    Vec2 start = matrix_apply(m, (Vec2){0.5, y + 0.5});
    int columns = shader->across.count, rows = shader->down.count;
    for (int i = 0; i < count; i++) {
        Taps across, down;
        taps_find(&shader->across, start.x + m->a * (x + i), &across);
        taps_find(&shader->down, start.y + m->b * (x + i), &down);
        /* Constant counts let the compiler unroll the commonest cases. */
        out[i] = columns == 3 && rows == 3   ? mix_box(shader, &across, &down, 3, 3)
                 : columns == 2 && rows == 2 ? mix_box(shader, &across, &down, 2, 2)
                                             : mix_box(shader, &across, &down, columns, rows);
    }
}

/* Mixes `count` columns from `first` on, into a sum for each channel. The loops become vector code. */
static void mix_downwards(const PictureShader *shader, const Taps *down, int first, int count,
                          uint16_t *restrict sums) {
    int channels = count * (int)sizeof(Pixel);
    for (int i = 0; i < channels; i++) {
        sums[i] = WHOLE / 2;
    }
    for (int y = 0; y < shader->down.count; y++) {
        const uint8_t *row = (const uint8_t *)(pixmap_row(shader->level, down->first + y) + first);
        uint16_t weight = down->weights[y];
        for (int i = 0; weight > 0 && i < channels; i++) {
            sums[i] = (uint16_t)(sums[i] + row[i] * weight);
        }
    }
    for (int i = 0; i < channels; i++) {
        sums[i] >>= 8;
    }
}

/* `mixed` starts at the level's column `first`. */
static inline void mix_across(const Taps *columns, int count, int taps, const uint16_t *mixed, int first,
                              uint16_t *restrict sums) {
    for (int i = 0; i < count; i++) {
        const uint16_t *from = mixed + (size_t)(columns[i].first - first) * sizeof(Pixel);
        uint64_t sum = HALVES;
        for (int k = 0; k < taps; k++) {
            uint64_t lanes;
            memcpy(&lanes, from + (size_t)k * sizeof(Pixel), sizeof lanes);
            sum += lanes * columns[i].weights[k];
        }
        memcpy(sums + (size_t)i * sizeof(Pixel), &sum, sizeof sum);
    }
}

/* The columns reach no more than MOST_COLUMNS of the level's. */
static void shade_upright_run(const PictureShader *shader, const Taps *columns, const Taps *down, int count,
                              Pixel *out) {
    uint16_t mixed[MOST_COLUMNS * sizeof(Pixel)], sums[SHADER_MOST_PIXELS * sizeof(Pixel)];
    int taps = shader->across.count, from = columns[0].first, to = columns[count - 1].first;
    int first = from < to ? from : to;
    mix_downwards(shader, down, first, abs(to - from) + taps, mixed);
    if (taps == 3) {
        mix_across(columns, count, 3, mixed, first, sums);
    } else if (taps == 2) {
        mix_across(columns, count, 2, mixed, first, sums);
    } else {
        mix_across(columns, count, taps, mixed, first, sums);
    }
    uint8_t *bytes = (uint8_t *)out;
    for (int i = 0; i < count * (int)sizeof(Pixel); i++) {
        bytes[i] = (uint8_t)(sums[i] >> 8);
    }
    Pixel all = PIXEL_BLACK;
    for (int i = 0; i < count; i++) {
        all &= out[i];
    }
    for (int i = 0; all != PIXEL_BLACK && i < count; i++) {
        out[i] = settle(shader, out[i], &columns[i], down);
    }
}

static void shade_upright(const PictureShader *shader, int x, int y, int count, Pixel *out) {
    const Taps *columns = &shader->columns[x - shader->left];
    Taps down;
    taps_find(&shader->down, shader->from_canvas.d * (y + 0.5) + shader->from_canvas.f, &down);
    int row = taps_only_pixel(&shader->down, &down);
    if (shader->is_copy && row >= 0) {
        memcpy(out, pixmap_row(shader->level, row) + taps_only_pixel(&shader->across, columns),
               (size_t)count * sizeof *out);
        return;
    }
    if (shader->across.count == 1 && row >= 0) {
        for (int i = 0; i < count; i++) {
            out[i] = pixmap_row(shader->level, row)[columns[i].first];
        }
        return;
    }
    for (int done = 0, length; done < count; done += length) {
        length = count - done;
        while (abs(columns[done + length - 1].first - columns[done].first) + shader->across.count >
               MOST_COLUMNS) {
            length /= 2;
        }
        shade_upright_run(shader, columns + done, &down, length, out + done);
    }
}

void picture_shader_row(const PictureShader *shader, int x, int y, int count, Pixel *out) {
    (shader->is_upright ? shade_upright : shade_turned)(shader, x, y, count, out);
}

/* Comparing */

static bool points_equal(Vec2 a, Vec2 b) {
    return a.x == b.x && a.y == b.y;
}

static bool boxes_equal(Box a, Box b) {
    return points_equal(a.min, b.min) && points_equal(a.max, b.max);
}

static bool are_frames_of_one_size(const Mipmap *a, const Mipmap *b) {
    return a->stamps && b->stamps && a->levels->width == b->levels->width &&
           a->levels->height == b->levels->height;
}

bool pictures_equal(const DrawItem *a, const DrawItem *b) {
    const PictureView *first = a->picture, *second = b->picture;
    return points_equal(first->size, second->size) && first->corner_radius == second->corner_radius &&
           (first->outline && second->outline ? path_equal(first->outline, second->outline)
                                              : first->outline == second->outline) &&
           first->smooth == second->smooth && first->is_oversampled == second->is_oversampled &&
           boxes_equal(first->part, second->part) && boxes_equal(first->crop, second->crop) &&
           (first->mipmap == second->mipmap || are_frames_of_one_size(first->mipmap, second->mipmap));
}

Damage picture_changes(const DrawItem *old, const DrawItem *now, Rect bounds) {
    const PictureView *view = now->picture;
    Damage damage = {0};
    PictureSampling sampling;
    if (view->mipmap == old->picture->mipmap || !picture_sampling(view, &now->transform, &sampling)) {
        return damage;
    }
    /* A change spreads over a pixel of the level, then over a footprint, and at an edge, out over another of
     * each. */
    double unit = ldexp(1, sampling.level);
    Vec2 reach = {(2 + 1.5 * sampling.footprint.x) * unit, (2 + 1.5 * sampling.footprint.y) * unit};
    Matrix to_canvas = picture_to_canvas(view, &now->transform);
    for (size_t next = 0;;) {
        Rect run = mipmap_next_difference(view->mipmap, old->picture->mipmap->stamps, &next);
        if (rect_is_empty(run)) {
            return damage;
        }
        Box reached = {{run.left - reach.x, run.top - reach.y}, {run.right + reach.x, run.bottom + reach.y}};
        damage_add(&damage, rect_covering(matrix_apply_box(&to_canvas, reached), bounds));
    }
}
