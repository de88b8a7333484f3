/* On a large disc, the edge is as good as straight within a pixel. */
#include "platform/cpu.h"
#include "raster/fill.h"

#include <math.h>

#define EDGE_BATCH 256
#define LEAST_SLOPE 1e-5F /* so that a level edge divides by no zero */

typedef struct {
    Vec2 center;
    double radius, hole; /* 0 for none */
} Ring;

/* The columns of one row that a disc touches, and those that it covers whole. */
typedef struct {
    int left, whole_from, whole_to, right;
} Chord;

/* Edge pixels wait here, since working out many at once needs no branches and becomes vector code. */
typedef struct {
    int count;
    int x[EDGE_BATCH], y[EDGE_BATCH];
} Edges;

/* A comparison would keep the compiler from making vector code. */
static inline float positive_part(float value) {
    return (value + fabsf(value)) / 2;
}

/* The share of a pixel behind a line `depth` past its centre, whose normal has these two components. */
static inline float share_behind(float depth, float steep, float shallow) {
    float corner = positive_part((steep + shallow) / 2 - fabsf(depth));
    float band = positive_part(corner - shallow), tip = corner - band;
    float cut = (tip * tip + 2 * shallow * band) / (2 * steep * shallow);
    return 0.5F + copysignf(0.5F - cut, depth);
}

__attribute__((always_inline)) static inline void edges_measure(const Ring *ring, const Edges *edges,
                                                                float *restrict shares) {
    /* Across a pixel, an arc lies on average 1 / (24 r) inside its tangent. */
    double outer = ring->radius - 1 / (24 * ring->radius);
    double inner = ring->hole > 0 ? ring->hole - 1 / (24 * ring->hole) : 0;
    for (int i = 0; i < edges->count; i++) {
        double x = edges->x[i] + 0.5 - ring->center.x, y = edges->y[i] + 0.5 - ring->center.y;
        double distance = sqrt(x * x + y * y), unit = 1 / distance;
        float across = fabsf((float)(x * unit)), down = fabsf((float)(y * unit));
        float excess = positive_part(across - down);
        float steep = down + excess, shallow = across - excess + LEAST_SLOPE;
        shares[i] = share_behind((float)(outer - distance), steep, shallow) -
                    share_behind((float)(inner - distance), steep, shallow);
    }
}

#if CPU_X86
TARGET_AVX2 static void edges_measure_avx2(const Ring *ring, const Edges *edges, float *shares) {
    edges_measure(ring, edges, shares);
}
#else
#define edges_measure_avx2 edges_measure
#endif

static void edges_paint(const Brush *brush, const Ring *ring, Edges *edges) {
    float shares[EDGE_BATCH];
    if (brush->blender->avx2) {
        edges_measure_avx2(ring, edges, shares);
    } else {
        edges_measure(ring, edges, shares);
    }
    /* Copies, which no write to a pixel can change, stay in registers. */
    const Surface surface = *brush->surface;
    const Pixel color = brush->color;
    for (int i = 0; i < edges->count; i++) {
        if (brush->shader.gradient) {
            brush_span(brush, edges->x[i], edges->y[i], 1, level_of(shares[i]));
        } else {
            cover_pixel(surface_at(&surface, edges->x[i], edges->y[i]), color, level_of(shares[i]));
        }
    }
    edges->count = 0;
}

static void edges_add(const Brush *brush, const Ring *ring, Edges *edges, int y, int from, int to) {
    for (int x = from; x < to; x++) {
        edges->x[edges->count] = x;
        edges->y[edges->count++] = y;
        if (edges->count == EDGE_BATCH) {
            edges_paint(brush, ring, edges);
        }
    }
}

static int clamp_column(double x, int low, int high) {
    return x > high ? high : x > low ? (int)x : low;
}

static double half_chord(double radius, double y) {
    return y < radius ? sqrt((radius - y) * (radius + y)) : 0;
}

static Chord chord_at(Vec2 center, double radius, int y, int low, int high) {
    double rise = fabs(y + 0.5 - center.y);
    double outer = half_chord(radius, rise > 0.5 ? rise - 0.5 : 0), inner = half_chord(radius, rise + 0.5);
    Chord chord = {.left = clamp_column(center.x - outer, low, high)};
    chord.right = clamp_column(center.x + outer + 1, chord.left, high);
    chord.whole_from = clamp_column(center.x - inner + 1, chord.left, chord.right);
    chord.whole_to = clamp_column(center.x + inner, chord.whole_from, chord.right);
    return chord;
}

/* Paints the columns of `band`. Those that both chords cover whole are solid. */
static void fill_band(const Brush *brush, const Ring *ring, Edges *edges, int y, Chord band, Chord disc) {
    int solid_from = clamp_column(band.whole_from > disc.whole_from ? band.whole_from : disc.whole_from,
                                  band.left, band.right);
    int solid_to =
        clamp_column(band.whole_to < disc.whole_to ? band.whole_to : disc.whole_to, solid_from, band.right);
    edges_add(brush, ring, edges, y, band.left, solid_from);
    brush_span(brush, solid_from, y, solid_to - solid_from, 255);
    edges_add(brush, ring, edges, y, solid_to, band.right);
}

void fill_large_disc(const Brush *brush, Vec2 center, double radius, double hole, Rect clip) {
    const Ring *ring = &(Ring){center, radius, hole};
    Edges edges;
    edges.count = 0;
    for (int y = clip.top; y < clip.bottom; y++) {
        Chord disc = chord_at(ring->center, ring->radius, y, clip.left, clip.right);
        if (ring->hole > 0) {
            Chord gap = chord_at(ring->center, ring->hole, y, disc.left, disc.right);
            fill_band(brush, ring, &edges, y, (Chord){disc.left, disc.left, gap.left, gap.whole_from}, disc);
            fill_band(brush, ring, &edges, y, (Chord){gap.whole_to, gap.right, disc.right, disc.right}, disc);
        } else {
            fill_band(brush, ring, &edges, y, disc, disc);
        }
    }
    edges_paint(brush, ring, &edges);
}
