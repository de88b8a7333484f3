#include "raster/fill.h"

#include "raster/kernels.h"

#include <math.h>

/* Boxes */

static double share_of_pixel(double low, double high, int pixel) {
    return fmin(high, pixel + 1.0) - fmax(low, pixel);
}

void fill_box(const Brush *brush, Box box, Rect clip) {
    double left = share_of_pixel(box.min.x, box.max.x, clip.left);
    double right = share_of_pixel(box.min.x, box.max.x, clip.right - 1);
    double top = share_of_pixel(box.min.y, box.max.y, clip.top);
    double bottom = share_of_pixel(box.min.y, box.max.y, clip.bottom - 1);
    int whole_from = clip.left + (left < 1), whole_to = clip.right - (right < 1);
    for (int y = clip.top; y < clip.bottom; y++) {
        double height = y == clip.top ? top : y == clip.bottom - 1 ? bottom : 1;
        if (left < 1) {
            brush_span(brush, clip.left, y, 1, level_of(left * height));
        }
        brush_span(brush, whole_from, y, whole_to - whole_from, level_of(height));
        if (right < 1 && whole_to >= whole_from) {
            brush_span(brush, whole_to, y, 1, level_of(right * height));
        }
    }
}

/* Large discs, whose edge is as good as straight within a pixel */

/* The columns of one row that a disc touches, and those that it covers whole. */
typedef struct {
    int left, whole_from, whole_to, right;
} Chord;

static void edges_paint(const Brush *brush, const Ring *ring, Edges *edges) {
    float shares[EDGE_BATCH];
    brush->kernels->measure_edges(ring, edges, shares);
    /* Copies, which no write to a pixel can change, stay in registers. */
    const Surface surface = *brush->surface;
    const Pixel color = brush->color;
    for (int i = 0; i < edges->count; i++) {
        if (!brush_is_plain(brush)) {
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
    return x > high ? high : x > low ? (int)x - (x < (int)x) : low; /* rounds down, left of 0 too */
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

static void fill_large_disc(const Brush *brush, Vec2 center, double radius, double hole, Rect clip) {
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

/* Discs of any size */

#define GENTLE_RADIUS 16 /* the least whose edge can be taken as straight */
#define TINY_RADIUS 0.01 /* such a disc covers a tenth of a level */

static void fill_small_disc(const Brush *brush, Vec2 center, double radius, double hole, Rect clip) {
    int x = (int)center.x, y = (int)center.y, count = hole < TINY_RADIUS ? 1 : 2;
    float inset_x = (float)(center.x - x), inset_y = (float)(center.y - y);
    const Disc discs[] = {{(float)radius, (float)radius * (float)radius, x, y, inset_x, inset_y},
                          {(float)hole, (float)hole * (float)hole, x, y, inset_x, inset_y}};
    brush->kernels->fill_small_disc(brush, discs, count, clip);
}

bool ring_is_fillable(double radius, double hole) {
    return hole > 0 && hole < radius && (radius <= SMALL_RADIUS || hole >= GENTLE_RADIUS);
}

void fill_disc(const Brush *brush, Vec2 center, double radius, double hole, Rect clip) {
    if (radius > SMALL_RADIUS) {
        fill_large_disc(brush, center, radius, hole, clip);
    } else if (radius >= TINY_RADIUS) {
        fill_small_disc(brush, center, radius, hole, clip);
    }
}
