/* Colours are binned into points, the points are split into clusters by variance, and a few rounds of k-means
 * settle the clusters' centres. All sums are of integers, so their order cannot matter. */
#include "codec/palette/quantize.h"

#include <stdlib.h>

#define MOST_POINTS 16384
#define ROUNDS 4

/* Some colours taken together. */
typedef struct {
    uint64_t weight, sums[3];
    HistogramItem heaviest;
} Mass;

typedef struct {
    Mass mass;
    Pixel color;        /* the mean */
    PaletteMatch match; /* while `measure_regions` runs */
} Point;

typedef struct {
    Point *points;
    size_t count;
    int channel, middle; /* where to split it */
    double spread;       /* the weighted squared error along that channel */
} Cluster;

static void mass_add(Mass *mass, const Mass *more) {
    mass->weight += more->weight;
    for (int c = 0; c < 3; c++) {
        mass->sums[c] += more->sums[c];
    }
    HistogramItem old = mass->heaviest, added = more->heaviest;
    if (added.weight > old.weight || (added.weight == old.weight && added.color < old.color)) {
        mass->heaviest = added;
    }
}

static Mass mass_of(HistogramItem item) {
    Mass mass = {.weight = item.weight, .heaviest = item};
    for (int c = 0; c < 3; c++) {
        mass.sums[c] = item.weight * (uint64_t)pixel_channel(item.color, c);
    }
    return mass;
}

static Pixel mass_mean(const Mass *mass) {
    Pixel mean = PIXEL_BLACK;
    for (int c = 0; c < 3 && mass->weight > 0; c++) {
        mean |= (Pixel)((mass->sums[c] + mass->weight / 2) / mass->weight) << (8 * c);
    }
    return mean;
}

/* A colour that outweighs all the others together is worth having exactly. */
static Pixel mass_color(const Mass *mass) {
    return mass->heaviest.weight * 2 > mass->weight ? mass->heaviest.color : mass_mean(mass);
}

/* Points */

static Pixel bin_of(Pixel color, int dropped_bits) {
    return color & ~(((1U << dropped_bits) - 1) * 0x010101U);
}

/* Fills `bins` with the finest bins of which there are few enough, and returns the bits that those drop. */
static int choose_bins(const Histogram *colors, Histogram *bins) {
    for (int dropped = 0;; dropped++) {
        histogram_clear(bins);
        for (size_t i = 0; i < colors->count && bins->count <= MOST_POINTS; i++) {
            histogram_add(bins, bin_of(colors->items[i].color, dropped), 0);
        }
        if (bins->count <= MOST_POINTS) {
            return dropped;
        }
    }
}

static Point *gather_points(const Histogram *colors, const Palette *given, size_t *count) {
    Histogram bins = {0}, known = {0};
    for (int i = 1; i <= given->count; i++) {
        histogram_add(&known, given->colors[i], 0);
    }
    int dropped = choose_bins(colors, &bins);
    Point *points = bins.failed || known.failed ? NULL : calloc(bins.count + 1, sizeof *points);
    *count = 0;
    for (size_t i = 0; points && i < colors->count; i++) {
        HistogramItem item = colors->items[i];
        if (!histogram_find(&known, item.color)) {
            Mass mass = mass_of(item);
            mass_add(&points[histogram_find(&bins, bin_of(item.color, dropped)) - bins.items].mass, &mass);
        }
    }
    for (size_t i = 0; points && i < bins.count; i++) {
        if (points[i].mass.weight > 0) {
            points[(*count)++] = (Point){.mass = points[i].mass, .color = mass_mean(&points[i].mass)};
        }
    }
    histogram_free(&bins);
    histogram_free(&known);
    return points;
}

/* Clusters */

static Cluster cluster_of(Point *points, size_t count) {
    uint64_t weight = 0, sums[3] = {0}, squares[3] = {0};
    for (size_t i = 0; i < count; i++) {
        weight += points[i].mass.weight;
        for (int c = 0; c < 3; c++) {
            uint64_t value = (uint64_t)pixel_channel(points[i].color, c);
            sums[c] += points[i].mass.weight * value;
            squares[c] += points[i].mass.weight * value * value;
        }
    }
    Cluster cluster = {.points = points, .count = count};
    for (int c = 0; c < 3 && weight > 0; c++) {
        /* Taken about the whole part of the mean, the spread is exactly 0 when the values are all equal. */
        uint64_t middle = sums[c] / weight, rest = sums[c] % weight;
        uint64_t about_middle = squares[c] - middle * (sums[c] + rest);
        double spread = (double)about_middle - (double)rest * ((double)rest / (double)weight);
        if (spread > cluster.spread) {
            cluster = (Cluster){points, count, c, (int)middle, spread};
        }
    }
    return cluster;
}

/* Returns the upper part, and leaves the lower. */
static Cluster cluster_split(Cluster *cluster) {
    Point *points = cluster->points;
    size_t lower = 0, count = cluster->count;
    for (size_t i = 0; i < count; i++) {
        if (pixel_channel(points[i].color, cluster->channel) <= cluster->middle) {
            Point point = points[i];
            points[i] = points[lower];
            points[lower++] = point;
        }
    }
    *cluster = cluster_of(points, lower);
    return cluster_of(points + lower, count - lower);
}

static void add_clusters(Point *points, size_t count, int wanted, Palette *palette) {
    Cluster clusters[PALETTE_COLORS] = {cluster_of(points, count)};
    int made = 1;
    while (made < wanted) {
        Cluster *widest = clusters;
        for (int i = 1; i < made; i++) {
            widest = clusters[i].spread > widest->spread ? &clusters[i] : widest;
        }
        if (widest->spread <= 0) {
            break;
        }
        clusters[made++] = cluster_split(widest);
    }
    for (int i = 0; i < made; i++) {
        Mass mass = {0};
        for (size_t k = 0; k < clusters[i].count; k++) {
            mass_add(&mass, &clusters[i].points[k].mass);
        }
        palette_add(palette, mass_mean(&mass));
    }
}

/* Moves each entry after the first `fixed` to the centre of the points nearest to it. */
static void settle(const Point *points, size_t count, int fixed, bool last, Palette *palette) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    Mass masses[PALETTE_COLORS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        mass_add(&masses[palette_search(&search, points[i].color, 0).index], &points[i].mass);
    }
    int entries = palette->count;
    palette->count = fixed;
    for (int i = fixed + 1; i <= entries; i++) {
        if (masses[i].weight > 0) {
            palette_add(palette, last ? mass_color(&masses[i]) : mass_mean(&masses[i]));
        }
    }
}

/* Relocation. k-means cannot move an entry past its neighbours, and the splits ignore the fixed entries, so
 * some end up where they do little. */

/* What the points nearest to one entry say about it. Errors are weighted squared distances. */
typedef struct {
    uint64_t loss; /* the error that doing without it would add */
    uint64_t gain; /* the error that another entry at `stray` would take off */
    uint64_t stray_error, heir_weight;
    Pixel stray;   /* the point with the most error */
    int heir;      /* the next nearest entry to the heaviest point */
    bool is_spent; /* its figures no longer hold */
} Region;

static void measure_regions(Point *points, size_t count, const Palette *palette, Region *regions) {
    PaletteSearch search;
    palette_search_init(&search, palette);
    for (Point *point = points; point < points + count; point++) {
        point->match = palette_search(&search, point->color, 0);
        PaletteMatch next = palette_search(&search, point->color, point->match.index);
        Region *region = &regions[point->match.index];
        uint64_t weight = point->mass.weight, error = weight * (uint64_t)point->match.distance;
        region->loss += weight * (uint64_t)(next.distance - point->match.distance);
        if (weight > region->heir_weight) {
            region->heir_weight = weight;
            region->heir = next.index;
        }
        if (error > region->stray_error) {
            region->stray_error = error;
            region->stray = point->color;
        }
    }
    for (const Point *point = points; point < points + count; point++) {
        Region *region = &regions[point->match.index];
        int nearer = point->match.distance - pixel_distance(point->color, region->stray);
        region->gain += nearer > 0 ? point->mass.weight * (uint64_t)nearer : 0;
    }
}

/* Moves the entries after the first `fixed` that would be missed least to where they help most. The loss is
 * overstated and the gain understated, as the neighbours will settle, so a move may seem to lose a little. */
static void relocate(Point *points, size_t count, int fixed, Palette *palette) {
    Region regions[PALETTE_COLORS + 1] = {0};
    measure_regions(points, count, palette, regions);
    for (;;) {
        int from = 0, to = 0;
        for (int i = 1; i <= palette->count; i++) {
            to = !regions[i].is_spent && regions[i].gain > regions[to].gain ? i : to;
        }
        for (int i = fixed + 1; i <= palette->count; i++) {
            from =
                !regions[i].is_spent && i != to && (!from || regions[i].loss < regions[from].loss) ? i : from;
        }
        if (!from || regions[from].loss >= 2 * regions[to].gain) {
            return;
        }
        palette->colors[from] = regions[to].stray;
        regions[from].is_spent = regions[to].is_spent = regions[regions[from].heir].is_spent = true;
    }
}

static bool add_outliers(const Point *points, size_t count, int size, Palette *palette) {
    int *distances = malloc(count * sizeof *distances);
    if (!distances) {
        return false;
    }
    PaletteSearch search;
    palette_search_init(&search, palette);
    for (size_t i = 0; i < count; i++) {
        distances[i] = palette_search(&search, points[i].mass.heaviest.color, 0).distance;
    }
    for (int room = size - palette->count; room > 0; room--) {
        uint64_t worst = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t key = (uint64_t)distances[i] << 32 | points[i].mass.heaviest.color;
            worst = key > worst ? key : worst;
        }
        palette_add(palette, (Pixel)worst);
        for (size_t i = 0; i < count; i++) {
            int distance = pixel_distance(points[i].mass.heaviest.color, (Pixel)worst);
            distances[i] = distance < distances[i] ? distance : distances[i];
        }
    }
    free(distances);
    return true;
}

bool quantize(const Histogram *colors, int size, int outliers, Palette *palette) {
    size_t count = 0;
    Point *points = gather_points(colors, palette, &count);
    if (!points) {
        return false;
    }
    int fixed = palette->count, room = size - fixed;
    bool ok = true;
    if (room > 0 && count <= (size_t)room) {
        for (size_t i = 0; i < count; i++) {
            palette_add(palette, mass_color(&points[i].mass));
        }
    } else if (room > 0) {
        add_clusters(points, count, room - outliers, palette);
        for (int round = 1; round <= ROUNDS; round++) {
            if (round == 2 && palette->count > 1) {
                relocate(points, count, fixed, palette);
            }
            settle(points, count, fixed, round == ROUNDS, palette);
        }
        ok = palette->count == size || add_outliers(points, count, size, palette);
    }
    free(points);
    return ok;
}
