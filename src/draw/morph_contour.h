/* The subpaths of a morph's outlines, and how one is matched to another. */
#ifndef ANIM_DRAW_MORPH_CONTOUR_H
#define ANIM_DRAW_MORPH_CONTOUR_H

#include "draw/cubic.h"
#include "draw/morph.h"

#define CHORDS 8 /* that measure each segment */

typedef struct {
    Cubic cubic; /* a line has its control points at the thirds */
    bool is_straight;
} Segment;

/* A subpath. Its segments have a length, but for the only one of a dot. */
typedef struct {
    Segment *segments;
    uint32_t count;
    bool is_closed;

    /* Set by contour_measure. */
    Vec2 *points;      /* the ends of its chords: count * CHORDS + 1 */
    double *fractions; /* of its length, at each of those */
    double length;
    double area;   /* positive if it runs clockwise */
    Vec2 center;   /* the mean of its points, by length */
    Matrix spread; /* their covariance */
    Box bounds;
} Contour;

typedef ARENA_LIST(Contour) Contours;

/* Part of a segment of each contour, by its parameter. */
typedef struct {
    uint32_t segments[2];
    double starts[2], ends[2];
} MorphPiece;

typedef ARENA_LIST(MorphPiece) MorphPieces;

/* morph_contour.c */

Contours contours_of(const Morpher *morpher, const Path *path);
/* Counting from its end, and running backwards, if `reversed`. */
Segment contour_segment(const Contour *contour, uint32_t index, bool reversed);
void contour_measure(const Morpher *morpher, Contour *contour);
/* A measured copy. */
Contour contour_reversed(const Morpher *morpher, const Contour *contour);
/* The root mean square of its points' distances from its centre. */
double contour_radius(const Contour *contour);
/* The parameter of a segment at a fraction of the whole length. */
double contour_parameter(const Contour *contour, uint32_t segment, double fraction);
/* Fractions outside 0…1 go round again. */
Vec2 contour_point(const Contour *contour, double fraction);
bool contour_contains(const Morpher *morpher, const Contour *contour, Vec2 point);

/* morph_align.c */

/* Appends the pieces that cover two measured contours, and returns whether they run backwards along `to`. A
 * closed contour that is matched with an open one is cut open. */
bool contours_align(const Morpher *morpher, const Contour *from, const Contour *to, MorphPieces *pieces);

#endif
