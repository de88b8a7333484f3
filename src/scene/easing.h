/* Easings: functions of 0…1, clamped outside it, that start exactly on 0 and end exactly on 1. */
#ifndef ANIM_SCENE_EASING_H
#define ANIM_SCENE_EASING_H

#include "base/str.h"

typedef struct Easing Easing;
struct Easing {
    double (*curve)(const Easing *easing, double u); /* only called strictly between 0 and 1 */
    double parameters[4];
};

double easing_apply(const Easing *easing, double u);
bool easing_equal(const Easing *a, const Easing *b);

typedef struct {
    const char *name;
    Easing easing;
} NamedEasing;

/* Ends with a NULL name. */
extern const NamedEasing named_easings[];
/* smoothstep */
const Easing *easing_default(void);

/* x1 and x2 are within 0…1. */
Easing easing_cubic_bezier(double x1, double y1, double x2, double y2);
/* `count` is whole and at least 1. */
Easing easing_steps(double count);
/* `bounciness` is within 0…1. */
Easing easing_spring(double bounciness);

#endif
