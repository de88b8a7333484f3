/* One attribute through time. It is given a value in each frame, and keeps few keys that stay close to them.
 */
#ifndef ANIM_CODEC_SVG_WRITER_TRACK_H
#define ANIM_CODEC_SVG_WRITER_TRACK_H

#include "base/arena.h"

typedef struct Element Element;
typedef struct Fitter Fitter;

/* Two values can be blended only if they differ in nothing but their numbers. */
typedef struct {
    const char *word; /* may be NULL. It must last as long as the track */
    Element *link;    /* what a `url(#…)` names; may be NULL */
    const double *numbers;
    size_t count;
} TrackValue;

/* How a key is reached from the one before it. */
typedef enum {
    KEY_JUMP,
    KEY_LINE,
    KEY_SPLINE
} KeyKind;

typedef struct TrackKey {
    struct TrackKey *next;
    double time; /* seconds */
    TrackValue value;
    KeyKind kind;
    float ease[2]; /* the heights of a spline's control points, which lie at a third and at two thirds */
} TrackKey;

/* Zeroed, it is empty. Its first value holds before its first key, and its last after its last. */
typedef struct {
    TrackKey *first, *last;
    int64_t frame;    /* of its latest value */
    double tolerance; /* the least that it was given */
    Fitter *fitter;   /* only while it changes */
} Track;

/* What all tracks share. */
typedef struct {
    Arena *arena; /* holds the keys; it must have `on_failure` */
    int64_t frame;
    double previous, now, next; /* when the frame before, this one and the next start */
    Fitter *fitters;
    size_t fitter_bytes; /* on the heap. They count towards the arena's limit */
} Timeline;

typedef enum {
    MOTION_SMOOTH,
    MOTION_ROUNDED, /* whole levels, so a slow change seems to pause */
    MOTION_STEPPED
} Motion;

/* Rounding the keys when they are written may use this share of a tolerance, and fitting uses the rest. */
#define ROUNDING_SHARE 0.3

/* Gives the value in the present frame. Each of its numbers may stray by `tolerance`. */
void track_set(Timeline *timeline, Track *track, TrackValue value, double tolerance, Motion motion);
/* Adds a key outright, unless the last one has this value. The track must be at rest. */
void track_jump(Timeline *timeline, Track *track, double time, TrackValue value);
/* The value at `time`. Its numbers may be in `scratch`. */
TrackValue track_value_at(const Track *track, double time, Arena *scratch);
bool track_values_equal(const TrackValue *a, const TrackValue *b);

/* Brings to rest the tracks that got no value in the present frame. */
void timeline_end_frame(Timeline *timeline);
/* After the last frame. With `coasts`, steady motion goes on until that frame ends. */
void timeline_finish(Timeline *timeline, bool coasts);
void timeline_free(Timeline *timeline);

#endif
