/* From a centre line to the area that a pen covers. */
#ifndef ANIM_RASTER_STROKE_H
#define ANIM_RASTER_STROKE_H

#include "draw/draw_list.h"
#include "draw/flatten.h"

typedef struct Stroker Stroker;

/* NULL without memory. */
Stroker *stroker_create(void);
void stroker_free(Stroker *stroker);

/* About the most that `m` magnifies a pen. */
static inline double stroke_scale(const Matrix *m) {
    return fmax(point_norm((Vec2){m->a, m->b}), point_norm((Vec2){m->c, m->d}));
}

/* In widths. The sharpest mitre allowed turns back to within a tenth of a degree. */
static inline double stroke_miter_limit(const Stroke *stroke) {
    return stroke->miter_limit > 0 ? fmin(fmax(stroke->miter_limit, 1), 1000) : 4;
}

/* Whether every join looks the same at a turn with this sine and cosine. */
static inline bool stroke_turn_is_slight(double sine, double cosine, double half_width, double tolerance) {
    return cosine > 0.5 && half_width * sine * sine < 4 * tolerance;
}

/* How far the stroke of any outline can stray from it. */
double stroke_reach(const Stroke *stroke);
bool stroke_is_trimmed(const Stroke *stroke);
/* Whether dashes or trim leave parts out. */
bool stroke_is_broken(const Stroke *stroke);
static inline bool stroke_has_markers(const Stroke *stroke) {
    return stroke->marker_start != MARKER_NONE || stroke->marker_end != MARKER_NONE;
}
/* The pen for the subpaths that lie between the fractions `start` and `end` of a trimmed outline. */
Stroke stroke_trimmed_part(const Stroke *stroke, double start, double end);

/* Adds to `pieces` the parts of `lines` that dashes and trim leave; dashes out of its view are dropped. */
void stroke_break(const Stroke *stroke, const Polylines *lines, Polylines *pieces);
/* Adds to `area`, mapped by `transform`, contours to be filled by the non-zero rule. Repeated points are
 * taken out of `lines`. */
void stroke_expand(Stroker *stroker, const Stroke *stroke, Polylines *lines, const Matrix *transform,
                   Polylines *area);

/* How far a pen's markers can stray from the outline. */
double stroke_marker_reach(const Stroke *stroke);
/* Adds the pen's markers to `area` as stroke_expand would, and trims the pen back to where they begin.
 * `lines` must be measured. */
void stroke_add_markers(Stroker *stroker, Stroke *stroke, const Polylines *lines, Polylines *scratch,
                        const Matrix *transform, Polylines *area);

#endif
