/* The scalar table, and the choice between tables. */
#include "raster/kernels.h"

#include "platform/cpu.h"
#include "raster/effects/rows.h"
#include "raster/kernels_scalar.h"

static void measure_lines(const Disc *disc, int first, float inset, int count, GridLines *lines) {
    for (int i = 0; i < count; i++) {
        float offset = (float)(first + i) - inset, reach = fminf(fabsf(offset), disc->radius);
        float u = reach / disc->radius, rest = 1 - u, sum = cap_terms[0];
        for (size_t k = 1; k < COUNT_OF(cap_terms); k++) {
            sum = sum * u + cap_terms[k];
        }
        lines->reach[i] = copysignf(reach, offset);
        lines->slab[i] = (QUARTER_PI / 2 - rest * sqrtf(rest) * sum) * disc->square;
    }
}

static float corner_area(const Disc *disc, const GridLines *columns, int column, const GridLines *rows,
                         int row) {
    float x = columns->reach[column], y = rows->reach[row];
    if (x * x < disc->square - y * y) {
        return x * y;
    }
    float area = columns->slab[column] + rows->slab[row];
    return !signbit(x) == !signbit(y) ? area : -area;
}

/* Adds `sign` times the part of the disc between its centre and a row's grid line, for each column. */
static void add_strips(const Disc *disc, const GridLines *columns, int width, const GridLines *rows, int row,
                       float sign, float *strips) {
    float before = corner_area(disc, columns, 0, rows, row);
    for (int i = 0; i < width; i++) {
        float after = corner_area(disc, columns, i + 1, rows, row);
        strips[i] += sign * (after - before);
        before = after;
    }
}

void fill_small_disc_scalar(const Brush *brush, const Disc *discs, int count, Rect clip) {
    int width = clip.right - clip.left, height = clip.bottom - clip.top;
    GridLines columns[2] = {0}, rows[2] = {0};
    for (int k = 0; k < count; k++) {
        measure_lines(&discs[k], clip.left - discs->x, discs->inset_x, width + 1, &columns[k]);
        measure_lines(&discs[k], clip.top - discs->y, discs->inset_y, height + 1, &rows[k]);
    }
    float above[MOST_LINES] = {0};
    uint8_t coverage[MOST_LINES];
    for (int row = 0; row <= height; row++) {
        float strips[MOST_LINES] = {0};
        for (int k = 0; k < count; k++) {
            add_strips(&discs[k], &columns[k], width, &rows[k], row, k == 0 ? 1 : -1, strips);
        }
        for (int i = 0; i < width; i++) {
            coverage[i] = (uint8_t)(int)((strips[i] - above[i]) * 255 + 0.5F);
            above[i] = strips[i];
        }
        if (row > 0) {
            brush_mask(brush, clip.left, clip.top + row - 1, width, coverage);
        }
    }
}

const Kernels scalar_kernels = {
    .blend_color = blend_color,
    .blend_mask = blend_mask,
    .blend_pixels = blend_pixels,
    .run_bits = run_bits,
    .pick_columns = pick_columns,
    .fill_small_disc = fill_small_disc_scalar,
    .measure_edges = measure_edges,
    .blend_mode = blend_mode,
    .blend_profile = blend_profile,
    .weigh_taps = weigh_taps,
    .add_levels = add_levels,
    .add_pixels = add_pixels,
    .mix_to_levels = mix_to_levels,
    .mix_to_pixels = mix_to_pixels,
};

const Kernels *kernels_best(void) {
#if CPU_AVX2
    if (cpu_has_avx2()) {
        return &avx2_kernels;
    }
#endif
    return &scalar_kernels;
}
