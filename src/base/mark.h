/* A named moment of a scene or a reel. */
#ifndef ANIM_BASE_MARK_H
#define ANIM_BASE_MARK_H

typedef struct {
    const char *name;
    double time; /* seconds */
} Mark;

#endif
