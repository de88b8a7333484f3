#include "raster/effects/blur.h"

#include <stdlib.h>

/* A sigma spans at least this many nodes, which keeps the grid's error to about one level. */
#define LEAST_NODES 2
/* And at most this many. Only a thin streak at a slant comes to it, and then grows a little thicker. */
#define MOST_NODES 64
#define MOST_RADIUS (3 * MOST_NODES + 1)
#define GRID_VARIANCE (1.0 / 3) /* what going to the grid and back adds, in square nodes */
#define LEAST_VARIANCE 0.0625   /* below it, a neighbour's weight is under a tenth of a level */
#define SMOOTH_VARIANCE 0.4     /* from here on, sampled weights have the variance that was asked for */
/* A leaning blur whose variance across is between these is done in one pass. Two would be inexact, since the
 * second reads between nodes, which blurs about as much again. */
#define THIN_VARIANCE 0.2
#define THICK_VARIANCE 1
#define THICK_TAPS 7 /* across it */
/* In nodes. The planes of one tile stay in the processor's cache. */
#define TILE_WIDTH 192
#define TILE_HEIGHT 128

int gaussian_radius(double variance) {
    return variance < LEAST_VARIANCE ? 0 : (int)ceil(3 * sqrt(variance));
}

void gaussian_weights(double variance, int radius, float *weights) {
    double total = 1;
    weights[radius] = 1;
    for (int i = 1; i <= radius; i++) {
        double weight = variance < LEAST_VARIANCE ? 0 : exp(-0.5 * i * i / variance);
        weights[radius - i] = weights[radius + i] = weight < 1e-6 ? 0 : (float)weight;
        total += 2 * weight;
    }
    for (int i = 0; i <= 2 * radius; i++) {
        weights[i] = (float)(weights[i] / total);
    }
}

/* Planning */

/* `whole` is the variance along the axis, and `thinnest` is that within one row or column. */
static BlurAxis plan_axis(double whole, double thinnest, double zoom, double offset) {
    int step = (int)fmax(fmax(floor(sqrt(thinnest) / LEAST_NODES), ceil(sqrt(whole) / MOST_NODES)), 1);
    double variance = whole / step / step, part = offset - floor(offset);
    if (step > 1) {
        variance -= GRID_VARIANCE;
    } else if (variance - part * (1 - part) >= SMOOTH_VARIANCE) {
        variance -= part * (1 - part); /* a move by part of a pixel blurs too */
    }
    return (BlurAxis){zoom, offset, step, gaussian_radius(variance), variance};
}

Blur blur_make(Covariance covariance, Vec2 zoom, Vec2 offset) {
    double xx = covariance.xx, xy = covariance.xy, yy = covariance.yy;
    bool leans = xy != 0 && xx > 0 && yy > 0;
    double upright = leans ? fmax(1 - xy / xx * xy / yy, 0) : 1;
    Blur blur = {
        {plan_axis(xx, xx * upright, zoom.x, offset.x), plan_axis(yy, yy * upright, zoom.y, offset.y)},
        .leaning = 1};
    if (leans) {
        blur.leaning = blur.axes[1].variance >= blur.axes[0].variance;
        BlurAxis *along = &blur.axes[blur.leaning], *across = &blur.axes[!blur.leaning];
        blur.slope = xy / along->step / across->step / along->variance;
        across->variance = fmax(across->variance - blur.slope * blur.slope * along->variance, 0);
        across->radius = gaussian_radius(across->variance) + (int)ceil(fabs(blur.slope) * along->radius);
    }
    return blur;
}

static bool keeps_pixels(const BlurAxis *axis) {
    return axis->step == 1 && axis->zoom == 1;
}

/* The node before a canvas pixel's centre, and how far that is on the way to the next. */
static int node_before(const BlurAxis *axis, int pixel, float *part) {
    bool is_plain = keeps_pixels(axis);
    double place = is_plain ? -axis->offset : (pixel + 0.5 - axis->offset) / (axis->zoom * axis->step) - 0.5;
    *part = (float)(place - floor(place));
    return (int)floor(place) + (is_plain ? pixel : 0);
}

static Rect nodes_under(const Blur *blur, Rect area) {
    const BlurAxis *x = &blur->axes[0], *y = &blur->axes[1];
    float part;
    return (Rect){node_before(x, area.left, &part), node_before(y, area.top, &part),
                  node_before(x, area.right - 1, &part) + 2, node_before(y, area.bottom - 1, &part) + 2};
}

/* A node gathers the pixels under a tent, which reaches to the nodes beside it. */
static int tent_width(int step) {
    return 2 * step - step % 2;
}

static int tent_start(int step, int node) {
    return node * step - step / 2;
}

static float tent_weight(int step, int i) {
    return (float)(step - abs(2 * i + 1 - tent_width(step)) / 2.0) / (float)(step * step);
}

static Rect pixels_under(const Blur *blur, Rect nodes) {
    int x = blur->axes[0].step, y = blur->axes[1].step;
    return (Rect){tent_start(x, nodes.left), tent_start(y, nodes.top),
                  tent_start(x, nodes.right - 1) + tent_width(x),
                  tent_start(y, nodes.bottom - 1) + tent_width(y)};
}

static Rect nodes_reached(const Blur *blur, Rect nodes) {
    int x = blur->axes[0].radius, y = blur->axes[1].radius;
    return (Rect){nodes.left - x, nodes.top - y, nodes.right + x, nodes.bottom + y};
}

Rect blur_source(const Blur *blur, Rect area) {
    return pixels_under(blur, nodes_reached(blur, nodes_under(blur, area)));
}

/* Drawing */

typedef struct {
    int count;
    Tap taps[THICK_TAPS * (2 * MOST_RADIUS + 1)];
} Pass;

/* One call of blur_draw. A row of floats holds each channel in turn. */
typedef struct {
    const Blur *blur;
    const Kernels *kernels;
    const Plane *source, *out;
    int channels;
    int grid_width, line_width; /* the floats of one channel, in a row of nodes and in one of pixels */
    float *grid, *spare;        /* nodes, of which `spare` holds the first pass's */
    float *lines[2];            /* pixels */
    int *columns;               /* for each pixel of a line, node_before */
    float *parts;
    int across_radius;
    Pass across, along;
} BlurJob;

/* Spreads `weight` over the nodes around `center`, which is counted sideways from `offset`. */
static void add_taps_across(Pass *pass, int offset, int sideways, double center, double variance,
                            float weight) {
    int radius = gaussian_radius(variance), first = (int)round(center) - radius;
    double weights[THICK_TAPS], total = 0;
    for (int i = 0; i <= 2 * radius; i++) {
        double distance = first + i - center;
        total += weights[i] = exp(-0.5 * distance * distance / variance);
    }
    for (int i = 0; i <= 2 * radius; i++) {
        pass->taps[pass->count++] =
            (Tap){offset + (first + i) * sideways, (float)(weight * weights[i] / total)};
    }
}

static void plan_passes(BlurJob *job) {
    const Blur *blur = job->blur;
    const BlurAxis *along = &blur->axes[blur->leaning], *across = &blur->axes[!blur->leaning];
    const int strides[] = {1, job->grid_width * job->channels};
    int forward = strides[blur->leaning], sideways = strides[!blur->leaning];
    float weights[2 * MOST_RADIUS + 1];
    double variance = across->variance;
    gaussian_weights(along->variance, along->radius, weights);
    job->along.count = job->across.count = 0;
    if (blur->slope != 0 && variance >= THIN_VARIANCE && variance <= THICK_VARIANCE) {
        for (int i = -along->radius; i <= along->radius; i++) {
            add_taps_across(&job->along, i * forward, sideways, blur->slope * i, variance,
                            weights[along->radius + i]);
        }
        job->across_radius = 0;
        job->across.taps[job->across.count++] = (Tap){0, 1};
        return;
    }
    for (int i = -along->radius; i <= along->radius; i++) {
        double side = floor(blur->slope * i);
        float part = (float)(blur->slope * i - side), weight = weights[along->radius + i];
        int offset = i * forward + (int)side * sideways;
        job->along.taps[job->along.count++] = (Tap){offset, weight * (1 - part)};
        if (part > 0) {
            job->along.taps[job->along.count++] = (Tap){offset + sideways, weight * part};
            variance -= weight * part * (1 - part);
        }
    }
    int radius = job->across_radius = gaussian_radius(across->variance);
    gaussian_weights(variance, radius, weights);
    for (int i = -radius; i <= radius; i++) {
        job->across.taps[job->across.count++] = (Tap){i * sideways, weights[radius + i]};
    }
}

static float *grid_row(const BlurJob *job, float *grid, int row) {
    return grid + (size_t)row * (size_t)(job->grid_width * job->channels);
}

/* Adds the rows of a tent into `sums`, which starts at the column `pixels.left`. */
static void gather_rows(const BlurJob *job, Rect pixels, float *sums, int stride) {
    Rect inked = rect_intersect(pixels, job->source->area);
    memset(sums, 0, (size_t)(stride * job->channels) * sizeof *sums);
    for (int y = inked.top; y < inked.bottom && inked.left < inked.right; y++) {
        const void *row = plane_at(job->source, inked.left, y);
        float *first = sums + (inked.left - pixels.left),
              weight = tent_weight(job->blur->axes[1].step, y - pixels.top);
        if (job->channels == 1) {
            job->kernels->add_levels(first, inked.right - inked.left, row, weight);
        } else {
            job->kernels->add_pixels(first, stride, inked.right - inked.left, row, weight);
        }
    }
}

static void gather_columns(int step, const float *restrict line, int count, float *restrict nodes) {
    memset(nodes, 0, (size_t)count * sizeof *nodes);
    for (int i = 0; i < tent_width(step); i++) {
        float weight = tent_weight(step, i);
        for (int node = 0; node < count; node++) {
            nodes[node] += line[node * step + i] * weight;
        }
    }
}

static void load_nodes(const BlurJob *job, Rect nodes) {
    int step = job->blur->axes[0].step;
    for (int y = nodes.top; y < nodes.bottom; y++) {
        Rect pixels = pixels_under(job->blur, (Rect){nodes.left, y, nodes.right, y + 1});
        float *row = grid_row(job, job->grid, y - nodes.top);
        if (step == 1 || rect_is_empty(rect_intersect(pixels, job->source->area))) {
            gather_rows(job, pixels, row, job->grid_width);
            continue;
        }
        gather_rows(job, pixels, job->lines[0], job->line_width);
        for (int c = 0; c < job->channels; c++) {
            gather_columns(step, job->lines[0] + (ptrdiff_t)c * job->line_width, nodes.right - nodes.left,
                           row + (ptrdiff_t)c * job->grid_width);
        }
    }
}

/* `part` is counted from the grid's first node. */
static void run_pass(const BlurJob *job, const Pass *pass, float *from, float *to, Rect part) {
    for (int y = part.top; y < part.bottom; y++) {
        for (int c = 0; c < job->channels; c++) {
            int x = c * job->grid_width + part.left;
            job->kernels->weigh_taps(grid_row(job, to, y) + x, part.right - part.left,
                                     grid_row(job, from, y) + x, pass->taps, pass->count);
        }
    }
}

/* From a row of nodes to `count` pixels. */
static void stretch_row(const BlurJob *job, const float *nodes, int count, float *line) {
    for (int c = 0; c < job->channels; c++, nodes += job->grid_width, line += job->line_width) {
        if (keeps_pixels(&job->blur->axes[0])) {
            const Tap taps[] = {{0, 1 - job->parts[0]}, {1, job->parts[0]}};
            job->kernels->weigh_taps(line, count, nodes + job->columns[0], taps, job->parts[0] > 0 ? 2 : 1);
            continue;
        }
        for (int x = 0; x < count; x++) {
            const float *pair = nodes + job->columns[x];
            line[x] = pair[0] + (pair[1] - pair[0]) * job->parts[x];
        }
    }
}

static void store_pixels(const BlurJob *job, Rect nodes, Rect tile) {
    int count = tile.right - tile.left, held[] = {-1, -1}; /* the row of nodes that each line holds */
    for (int x = 0; x < count; x++) {
        job->columns[x] = node_before(&job->blur->axes[0], tile.left + x, &job->parts[x]) - nodes.left;
    }
    for (int y = tile.top; y < tile.bottom; y++) {
        float part;
        int first = node_before(&job->blur->axes[1], y, &part) - nodes.top;
        for (int row = first; row <= first + 1; row++) {
            if (held[row % 2] != row) {
                held[row % 2] = row;
                stretch_row(job, grid_row(job, job->grid, row), count, job->lines[row % 2]);
            }
        }
        const float *above = job->lines[first % 2], *below = job->lines[(first + 1) % 2];
        void *out = plane_at(job->out, tile.left, y);
        if (job->channels == 1) {
            job->kernels->mix_to_levels(out, count, above, below, part);
        } else {
            job->kernels->mix_to_pixels(out, count, above, below, job->line_width, part);
        }
    }
}

static void draw_tile(const BlurJob *job, Rect tile) {
    const Blur *blur = job->blur;
    Rect nodes = nodes_reached(blur, nodes_under(blur, tile));
    if (rect_is_empty(rect_intersect(pixels_under(blur, nodes), job->source->area))) {
        for (int y = tile.top; y < tile.bottom; y++) {
            memset(plane_at(job->out, tile.left, y), 0,
                   (size_t)(tile.right - tile.left) * (size_t)job->channels);
        }
        return;
    }
    int width = nodes.right - nodes.left, height = nodes.bottom - nodes.top;
    int x = blur->leaning ? job->across_radius : 0, y = job->across_radius - x;
    load_nodes(job, nodes);
    run_pass(job, &job->across, job->grid, job->spare, (Rect){x, y, width - x, height - y});
    x = blur->axes[0].radius;
    y = blur->axes[1].radius;
    run_pass(job, &job->along, job->spare, job->grid, (Rect){x, y, width - x, height - y});
    store_pixels(job, nodes, tile);
}

/* In pixels, so that the tiles are of about one size. */
static int tile_side(const BlurAxis *axis, int nodes, int length) {
    return (int)ceil(length / ceil(length / (nodes * axis->step * axis->zoom)));
}

/* The most nodes that so many pixels need, wherever they lie. */
static int most_nodes(const BlurAxis *axis, int length) {
    return (int)(length / (axis->step * axis->zoom)) + 4 + 2 * axis->radius;
}

bool blur_draw(const Blur *blur, const Kernels *kernels, const Plane *source, const Plane *out, Rect area) {
    const BlurAxis *x = &blur->axes[0], *y = &blur->axes[1];
    int width = tile_side(x, TILE_WIDTH, area.right - area.left);
    int height = tile_side(y, TILE_HEIGHT, area.bottom - area.top);
    BlurJob job;
    job.blur = blur;
    job.kernels = kernels;
    job.source = source;
    job.out = out;
    job.channels = source->channels;
    job.grid_width = most_nodes(x, width);
    job.line_width = (int)fmax(width, (job.grid_width + 1) * x->step);
    size_t grid = (size_t)(job.grid_width * job.channels) * (size_t)most_nodes(y, height);
    size_t line = (size_t)job.line_width * (size_t)job.channels;
    float *floats = malloc((2 * grid + 2 * line + (size_t)width) * sizeof *floats);
    job.columns = malloc((size_t)width * sizeof *job.columns);
    bool has_memory = floats && job.columns;
    if (has_memory) {
        job.grid = floats;
        job.spare = job.grid + grid;
        job.lines[0] = job.spare + grid;
        job.lines[1] = job.lines[0] + line;
        job.parts = job.lines[1] + line;
        plan_passes(&job);
        for (int top = area.top; top < area.bottom; top += height) {
            for (int left = area.left; left < area.right; left += width) {
                draw_tile(&job, rect_intersect((Rect){left, top, left + width, top + height}, area));
            }
        }
    }
    free(job.columns);
    free(floats);
    return has_memory;
}
