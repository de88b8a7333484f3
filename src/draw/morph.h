/* Turning one outline into another. A plan says which piece of the first becomes which piece of the second,
 * and a blend moves each along a straight line. */
#ifndef ANIM_DRAW_MORPH_H
#define ANIM_DRAW_MORPH_H

#include "draw/path.h"

/* Every function here may leave by longjmp, through either of these. */
typedef struct {
    Arena *arena; /* it must have an `on_failure` */
    void (*charge)(const void *context, size_t operations);
    const void *context;
} Morpher;

/* A plan is bytes with no pointers, aligned to 8, so it can be copied. `earlier` may be empty. If it is the
 * plan for slightly different outlines, its choices are kept, so that a morph between changing shapes doesn't
 * flicker between matchings that are about as good. */
Str morph_plan(const Morpher *morpher, const Path *from, const Path *to, Str earlier);
/* `bytes` is the plan for these two. It has the shape of `from` at 0 and of `to` at 1, and `u` may overshoot.
 */
const Path *morph_blend(const Morpher *morpher, const Path *from, const Path *to, Str bytes, double u);

#endif
