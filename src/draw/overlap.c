/* In each row, the chains that share pixels form a cluster. One chain is harmless, and so are two that go
 * opposite ways without crossing. Any other cluster is sampled. */
#include "draw/overlap.h"

#include <stdlib.h>

#define SMALL_CLUSTER 12 /* pieces */
#define FINE 32          /* samples along each side of a pixel, in a small cluster */
#define COARSE 16        /* the same in a large one */
#define FRACTION_BITS 15
#define UNSEEN_LEVELS 4 /* an error that rounding to FreeType's 64ths of a pixel could make anywhere */

/* The part of a chain that is in the row. */
typedef struct Piece Piece;
struct Piece {
    Chain chain;            /* from the edge that enters the row */
    const Vec2 *leaving;    /* the top of the edge that leaves it, or the chain's bottom */
    double top_x, bottom_x; /* where it enters and leaves */
    int last_column;
    Piece *next; /* that starts in the same row; later, in the same column or cluster */
};

/* Between rows, all but `pieces` is zero. */
struct OverlapFinder {
    Buffer pieces;
    Piece *by_row[OVERLAP_MOST_ROWS], *by_column[OVERLAP_MOST_COLUMNS];
    uint64_t used_columns[OVERLAP_MOST_COLUMNS / 64];
    /* How the winding number changes before each column of samples, in each of their rows. */
    uint16_t changes[OVERLAP_MOST_COLUMNS * COARSE + 1][COARSE];
};

typedef struct {
    OverlapFinder *finder;
    Rect tile;
    int y;
    bool even_odd;
    Buffer *wrong;
} Row;

typedef struct {
    Piece *pieces;
    int count;
    int first_column, last_column; /* counted from the tile's left */
    int winding;                   /* just left of it */
} Cluster;

OverlapFinder *overlap_finder_create(void) {
    return calloc(1, sizeof(OverlapFinder));
}

void overlap_finder_free(OverlapFinder *finder) {
    if (finder) {
        buffer_free(&finder->pieces);
        free(finder);
    }
}

/* Sampling. The loops over the rows of samples have no branches, so that they become vector code. */

/* Where an edge crosses the rows of samples from `first` up to `end`. */
typedef struct {
    int first, end;
    int32_t column,
        step; /* the first column of samples to its right, from the cluster's left, in fixed point */
} Crossings;

/* What the samples of a pixel add up to, in each of their rows. Only a wild sum of windings wraps. */
typedef struct {
    uint16_t inside[FINE], windings[FINE];
} SampleSums;

/* The first of `side` rows of samples that is at or below `y`. */
static inline int sample_row(const Row *row, int side, double y) {
    double down = (y - row->y) * side;
    return down <= 0 ? 0 : down >= side ? side : side - (int)(side + 0.5 - down);
}

static inline Crossings edge_crossings(const Row *row, const Cluster *cluster, int side, Vec2 top,
                                       Vec2 bottom) {
    Crossings crossings = {sample_row(row, side, top.y), sample_row(row, side, bottom.y), 0, 0};
    if (crossings.first < crossings.end) {
        double slope = (bottom.x - top.x) / (bottom.y - top.y);
        double x = (top.x - (row->tile.left + cluster->first_column)) * side + 0.5 +
                   ((row->y - top.y) * side + crossings.first + 0.5) * slope;
        /* Rounding can throw it far out, on an edge that is all but level. */
        double most = (cluster->last_column + 1 - cluster->first_column) * side + 0.5;
        x = x > 0.5 ? (x < most ? x : most) : 0.5;
        crossings.column = (int32_t)(x * (1 << FRACTION_BITS));
        /* The slope of an edge that crosses only one may be too large to hold. */
        crossings.step = crossings.end - crossings.first > 1 ? (int32_t)(slope * (1 << FRACTION_BITS)) : 0;
    }
    return crossings;
}

/* The bottom of its last edge in the row. */
static const Vec2 *piece_end(const Piece *piece) {
    return piece->leaving == piece->chain.bottom ? piece->leaving : piece->leaving + piece->chain.direction;
}

/* The bits of a winding number that put a point inside. */
static uint16_t rule_bits(const Row *row) {
    return row->even_odd ? 1 : UINT16_MAX;
}

static inline void judge_pixel(const Row *row, int column, int side, const SampleSums *sums) {
    int inside = 0, area = 0, whole = side * side;
    for (int i = 0; i < side; i++) {
        inside += sums->inside[i];
        area += (int16_t)sums->windings[i];
    }
    area = abs(area);
    int drawn = row->even_odd ? whole - abs(area % (2 * whole) - whole) : area < whole ? area : whole;
    if (abs(drawn - inside) * 255 > UNSEEN_LEVELS * whole) {
        PixelCoverage pixel = {row->tile.left + column, row->y,
                               (uint8_t)((inside * 255 + whole / 2) / whole)};
        buffer_append(row->wrong, &pixel, sizeof pixel);
    }
}

/* A small cluster: each piece is compared with each other, to learn the winding number on its left. */

typedef struct {
    int16_t column[FINE];
    int16_t turn[FINE];  /* what it adds to the winding number: 0 in rows that it doesn't cross */
    int16_t entry[FINE]; /* 1 where it leads into the shape, and -1 where it leads out */
} Boundary;

static void trace_boundary(const Row *row, const Cluster *cluster, const Piece *piece, Boundary *boundary) {
    int step = piece->chain.direction;
    *boundary = (Boundary){0};
    for (const Vec2 *point = piece->chain.top; point != piece_end(piece); point += step) {
        Crossings edge = edge_crossings(row, cluster, FINE, point[0], point[step]);
        for (int i = edge.first; i < edge.end; i++) {
            boundary->column[i] = (int16_t)((edge.column + (i - edge.first) * edge.step) >> FRACTION_BITS);
            boundary->turn[i] = (int16_t)step;
        }
    }
}

/* False if the cluster holds only two neighbouring winding numbers. */
static bool find_entries(const Row *row, const Cluster *cluster, Boundary *boundaries) {
    int16_t lowest = (int16_t)cluster->winding, highest = lowest;
    uint16_t rule = rule_bits(row);
    for (int k = 0; k < cluster->count; k++) {
        Boundary *own = &boundaries[k];
        int16_t before[FINE];
        for (int i = 0; i < FINE; i++) {
            before[i] = (int16_t)cluster->winding;
        }
        for (int other = 0; other < cluster->count; other++) {
            int16_t wins_ties = (int16_t)(other < k);
            for (int i = 0; i < FINE; i++) {
                int16_t column = (int16_t)(boundaries[other].column[i] - wins_ties);
                before[i] = (int16_t)(before[i] + (boundaries[other].turn[i] & -(column < own->column[i])));
            }
        }
        for (int i = 0; i < FINE; i++) {
            int16_t after = (int16_t)(before[i] + own->turn[i]);
            own->entry[i] = (int16_t)(((after & rule) != 0) - ((before[i] & rule) != 0));
            lowest = (int16_t)(after < lowest ? after : lowest);
            highest = (int16_t)(after > highest ? after : highest);
        }
    }
    return highest - lowest > 1;
}

static void sample_small_cluster(const Row *row, const Cluster *cluster) {
    Boundary boundaries[SMALL_CLUSTER];
    Boundary *boundary = boundaries;
    for (const Piece *piece = cluster->pieces; piece; piece = piece->next) {
        trace_boundary(row, cluster, piece, boundary++);
    }
    if (!find_entries(row, cluster, boundaries)) {
        return;
    }
    for (int column = cluster->first_column; column <= cluster->last_column; column++) {
        int16_t right = (int16_t)((column + 1 - cluster->first_column) * FINE);
        SampleSums sums;
        for (int i = 0; i < FINE; i++) {
            sums.inside[i] = (cluster->winding & rule_bits(row)) ? FINE : 0;
            sums.windings[i] = (uint16_t)(cluster->winding * FINE);
        }
        for (int k = 0; k < cluster->count; k++) {
            for (int i = 0; i < FINE; i++) {
                int16_t past = (int16_t)(right - boundaries[k].column[i]);
                past = (int16_t)(past < 0 ? 0 : past);
                past = (int16_t)(past > FINE ? FINE : past);
                sums.inside[i] += (uint16_t)(past * boundaries[k].entry[i]);
                sums.windings[i] += (uint16_t)(past * boundaries[k].turn[i]);
            }
        }
        judge_pixel(row, column, FINE, &sums);
    }
}

/* A large cluster: the edges mark a grid of samples, which is then added up from the left. */

static void mark_piece(const Row *row, const Cluster *cluster, const Piece *piece) {
    uint16_t(*changes)[COARSE] = row->finder->changes;
    int step = piece->chain.direction;
    for (const Vec2 *point = piece->chain.top; point != piece_end(piece); point += step) {
        Crossings edge = edge_crossings(row, cluster, COARSE, point[0], point[step]);
        /* The columns lie within the cluster, give or take far less than the half that rounds them. */
        for (ptrdiff_t i = edge.first; i < edge.end; i++, edge.column += edge.step) {
            changes[edge.column >> FRACTION_BITS][i] += (uint16_t)step;
        }
    }
}

static void sample_large_cluster(const Row *row, const Cluster *cluster) {
    for (const Piece *piece = cluster->pieces; piece; piece = piece->next) {
        mark_piece(row, cluster, piece);
    }
    uint16_t windings[COARSE], rule = rule_bits(row);
    for (int i = 0; i < COARSE; i++) {
        windings[i] = (uint16_t)cluster->winding;
    }
    uint16_t(*changes)[COARSE] = row->finder->changes;
    for (int column = cluster->first_column; column <= cluster->last_column; column++) {
        SampleSums sums = {0};
        for (int k = 0; k < COARSE; k++, changes++) {
#pragma GCC unroll 1 /* or it is unrolled before it can become vector code */
            for (int i = 0; i < COARSE; i++) {
                windings[i] += (*changes)[i];
                sums.inside[i] += (windings[i] & rule) != 0;
                sums.windings[i] += windings[i];
            }
        }
        judge_pixel(row, column, COARSE, &sums);
    }
    memset(row->finder->changes, 0, (size_t)(changes + 1 - row->finder->changes) * sizeof *changes);
}

/* Clusters */

static bool is_harmless(const Row *row, const Piece *a) {
    const Piece *b = a->next;
    if (!b) {
        return true;
    }
    if (b->next || a->chain.direction == b->chain.direction) {
        return false;
    }
    unsigned sides = chain_side(b->top_x - a->top_x) | chain_side(b->bottom_x - a->bottom_x);
    if (a->leaving != a->chain.top || b->leaving != b->chain.top) {
        sides |= chain_sides(a->chain, b->chain, (Vec2){-INFINITY, row->y + 1});
    }
    return sides != CHAINS_CROSS;
}

static void finish_cluster(const Row *row, const Cluster *cluster) {
    if (cluster->pieces && !is_harmless(row, cluster->pieces)) {
        (cluster->count <= SMALL_CLUSTER ? sample_small_cluster : sample_large_cluster)(row, cluster);
    }
}

/* No edge lies between two clusters, so the winding number there is the same all the way down the row. */
static void visit_clusters(const Row *row) {
    OverlapFinder *finder = row->finder;
    Cluster cluster = {.last_column = -1};
    int winding = 0;
    for (int word = 0; word * 64 < row->tile.right - row->tile.left; word++) {
        for (uint64_t bits = finder->used_columns[word]; bits; bits &= bits - 1) {
            int column = word * 64 + __builtin_ctzll(bits);
            if (column > cluster.last_column) {
                finish_cluster(row, &cluster);
                cluster = (Cluster){NULL, 0, column, column, winding};
            }
            while (finder->by_column[column]) {
                Piece *piece = finder->by_column[column];
                finder->by_column[column] = piece->next;
                piece->next = cluster.pieces;
                cluster.pieces = piece;
                cluster.count++;
                cluster.last_column =
                    piece->last_column > cluster.last_column ? piece->last_column : cluster.last_column;
                winding += piece->leaving == piece->chain.bottom ? 0 : piece->chain.direction;
            }
        }
        finder->used_columns[word] = 0;
    }
    finish_cluster(row, &cluster);
}

/* Rows */

static int cell_of(double coordinate, int start, int end) {
    int cell = (int)(coordinate - start);
    return cell < 0 ? 0 : cell < end - start ? cell : end - start - 1;
}

/* Moves the piece on to this row, and files it under its first column. */
static void enter_row(const Row *row, Piece *piece) {
    const Vec2 *point = piece->chain.top = piece->leaving;
    int step = piece->chain.direction;
    double x = piece->top_x = piece->bottom_x, low = x, high = x, floor_y = row->y + 1;
    for (bool has_left = false; !has_left && point != piece->chain.bottom;) {
        Vec2 next = point[step];
        has_left = next.y >= floor_y;
        if (has_left) {
            x = next.x - (next.y - floor_y) / (next.y - point->y) * (next.x - point->x);
        } else {
            x = next.x;
            point += step;
        }
        low = x < low ? x : low;
        high = x > high ? x : high;
    }
    piece->leaving = point;
    piece->bottom_x = x;
    piece->last_column = cell_of(high, row->tile.left, row->tile.right);
    unsigned column = (unsigned)cell_of(low, row->tile.left, row->tile.right);
    piece->next = row->finder->by_column[column];
    row->finder->by_column[column] = piece;
    row->finder->used_columns[column / 64] |= (uint64_t)1 << column % 64;
}

bool overlap_find(OverlapFinder *finder, const Chains *polygon, bool even_odd, Rect tile, Buffer *wrong) {
    buffer_clear(&finder->pieces);
    Piece *pieces = buffer_reserve(&finder->pieces, polygon->count * (sizeof(Piece) + sizeof(Piece *)));
    if (!pieces) {
        return false;
    }
    for (size_t i = 0; i < polygon->count; i++) {
        const Chain *chain = &polygon->items[i];
        if (chain->top->y < tile.bottom) {
            Piece **starting = &finder->by_row[cell_of(chain->top->y, tile.top, tile.bottom)];
            pieces[i] = (Piece){*chain, chain->top, .bottom_x = chain->top->x, .next = *starting};
            *starting = &pieces[i];
        }
    }
    Piece **active = (Piece **)(pieces + polygon->count);
    size_t count = 0;
    for (Row row = {finder, tile, tile.top, even_odd, wrong}; row.y < tile.bottom; row.y++) {
        for (Piece **starting = &finder->by_row[row.y - tile.top]; *starting; *starting = (*starting)->next) {
            active[count++] = *starting;
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            enter_row(&row, active[i]);
            active[kept] = active[i];
            kept += active[i]->leaving != active[i]->chain.bottom;
        }
        count = kept;
        visit_clusters(&row);
    }
    return !wrong->failed;
}
