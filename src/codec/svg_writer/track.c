/* A changing track has a fitter, which grows one segment at a time for as long as a line or a spline passes
 * within the tolerance of every sample. Each sample waits for the next, which tells a jump from a slide. */
#include "codec/svg_writer/track.h"

#include "base/buffer.h"
#include "base/number.h"

#include <stdlib.h>

#define MOST_SAMPLES 96 /* that a spline is fitted to. A line needs only its ends, so it has no limit */
#define LEAST_SPLINE_SAMPLES 5 /* fewer are shorter to write as lines */
#define NOISE 1e-4             /* of a tolerance: less is no change at all */
#define LEAST_AGREEMENT 0.25   /* a step slides if one beside it goes this share of the same way */
#define MOST_UNSTEADINESS 0.25 /* how much two steps of a steady motion may differ */

typedef struct {
    double time, tolerance;
    double numbers[];
} Sample;

struct Fitter {
    Fitter *next;
    Track *track; /* NULL once it has come to rest */
    size_t count; /* of numbers in a value */
    Motion motion;
    Buffer samples; /* of the segment. Past MOST_SAMPLES, the newest replaces the last */
    KeyKind kind;   /* of what fits them */
    float ease[2];
    Sample *waiting, *ahead; /* the latest sample, and room for one that is made up */
    double *step;            /* that led to the segment's last sample; zero after a jump */
    double step_time;
    bool is_steady;
    double *low, *high; /* the slopes of the lines from the first sample that pass all the others */
    double memory[];
};

static bool values_blend(const TrackValue *a, const TrackValue *b) {
    return a->count == b->count && a->link == b->link &&
           (a->word == b->word || (a->word && b->word && strcmp(a->word, b->word) == 0));
}

static bool numbers_within(const double *a, const double *b, size_t count, double distance) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(a[i] - b[i]) <= distance)) {
            return false;
        }
    }
    return true;
}

bool track_values_equal(const TrackValue *a, const TrackValue *b) {
    return values_blend(a, b) && numbers_within(a->numbers, b->numbers, a->count, 0);
}

static TrackKey *add_key(Timeline *timeline, Track *track, double time, TrackValue value, KeyKind kind) {
    TrackKey *key = ARENA_NEW(timeline->arena, TrackKey);
    if (value.count > 0 && track->last && track_values_equal(&track->last->value, &value)) {
        value.numbers = track->last->value.numbers;
    } else if (value.count > 0) {
        value.numbers = arena_copy(timeline->arena, value.numbers, value.count * sizeof(double));
    }
    *key = (TrackKey){.time = time, .value = value, .kind = kind};
    *(track->last ? &track->last->next : &track->first) = key;
    track->last = key;
    return key;
}

void track_jump(Timeline *timeline, Track *track, double time, TrackValue value) {
    if (!track->last || !track_values_equal(&track->last->value, &value)) {
        add_key(timeline, track, time, value, KEY_JUMP);
    }
}

/* Segments */

static size_t sample_size(const Fitter *fitter) {
    return sizeof(Sample) + fitter->count * sizeof(double);
}

/* Without its samples. */
static size_t fitter_size(size_t count) {
    return sizeof(Fitter) + 2 * sizeof(Sample) + 5 * count * sizeof(double);
}

static size_t sample_count(const Fitter *fitter) {
    return fitter->samples.length / sample_size(fitter);
}

static Sample *sample_at(const Fitter *fitter, size_t index) {
    return (Sample *)(fitter->samples.data + index * sample_size(fitter));
}

static Sample *last_sample(const Fitter *fitter) {
    return sample_at(fitter, sample_count(fitter) - 1);
}

static void add_sample(Timeline *timeline, Fitter *fitter, const Sample *sample) {
    if (sample_count(fitter) == MOST_SAMPLES) {
        fitter->samples.length -= sample_size(fitter);
    }
    Arena *arena = timeline->arena;
    timeline->fitter_bytes -= fitter->samples.capacity;
    buffer_append(&fitter->samples, sample, sample_size(fitter));
    timeline->fitter_bytes += fitter->samples.capacity;
    bool is_over_limit = arena->limit > 0 && arena->size + timeline->fitter_bytes > arena->limit;
    if (fitter->samples.failed || is_over_limit) {
        arena->on_failure(arena->failure_context, is_over_limit);
    }
}

static TrackValue sample_value(const Fitter *fitter, const Sample *sample) {
    TrackValue value = fitter->track->last->value;
    value.numbers = sample->numbers;
    return value;
}

/* Leaves only the last sample, to start the next segment. */
static void segment_restart(Fitter *fitter) {
    memmove(fitter->samples.data, last_sample(fitter), sample_size(fitter));
    fitter->samples.length = sample_size(fitter);
    fitter->kind = KEY_LINE;
    for (size_t i = 0; i < fitter->count; i++) {
        fitter->low[i] = -INFINITY;
        fitter->high[i] = INFINITY;
    }
}

static void segment_end(Timeline *timeline, Fitter *fitter) {
    Track *track = fitter->track;
    const Sample *first = sample_at(fitter, 0), *last = last_sample(fitter);
    if (!numbers_within(first->numbers, last->numbers, fitter->count, last->tolerance * NOISE)) {
        if (track->last->time < first->time) {
            add_key(timeline, track, first->time, track->last->value, KEY_LINE);
        }
        bool is_short = fitter->kind == KEY_SPLINE && sample_count(fitter) < LEAST_SPLINE_SAMPLES;
        for (size_t i = 1; is_short && i + 1 < sample_count(fitter); i++) {
            const Sample *sample = sample_at(fitter, i);
            add_key(timeline, track, sample->time, sample_value(fitter, sample), KEY_LINE);
        }
        TrackKey *key = add_key(timeline, track, last->time, sample_value(fitter, last),
                                is_short ? KEY_LINE : fitter->kind);
        memcpy(key->ease, fitter->ease, sizeof key->ease);
    }
    segment_restart(fitter);
}

static bool line_fits(const Fitter *fitter, const Sample *end) {
    const Sample *first = sample_at(fitter, 0);
    for (size_t i = 0; i < fitter->count; i++) {
        double slope = (end->numbers[i] - first->numbers[i]) / (end->time - first->time);
        if (slope < fitter->low[i] || slope > fitter->high[i]) {
            return false;
        }
    }
    return true;
}

static void narrow_slopes(Fitter *fitter, const Sample *sample) {
    const Sample *first = sample_at(fitter, 0);
    double time = sample->time - first->time;
    for (size_t i = 0; i < fitter->count; i++) {
        double rise = sample->numbers[i] - first->numbers[i];
        fitter->low[i] = fmax(fitter->low[i], (rise - sample->tolerance) / time);
        fitter->high[i] = fmin(fitter->high[i], (rise + sample->tolerance) / time);
    }
}

static double ease_at(const float ease[2], double u) {
    return 3 * u * (1 - u) * ((1 - u) * ease[0] + u * ease[1]) + u * u * u;
}

/* By least squares, along the number that changes most. SMIL wants both heights within 0…1. */
static void choose_ease(const Fitter *fitter, const Sample *end, size_t leader, float ease[2]) {
    const Sample *first = sample_at(fitter, 0);
    double rise = end->numbers[leader] - first->numbers[leader];
    /* A slight pull towards a straight line settles it when there is only one sample between the ends. */
    double aa = 1e-6, ab = 0, bb = 1e-6, ay = 1e-6 / 3, by = 2e-6 / 3;
    for (size_t i = 1; i < sample_count(fitter); i++) {
        const Sample *sample = sample_at(fitter, i);
        double u = (sample->time - first->time) / (end->time - first->time);
        double a = 3 * u * (1 - u) * (1 - u), b = 3 * u * u * (1 - u);
        double y = (sample->numbers[leader] - first->numbers[leader]) / rise - u * u * u;
        aa += a * a;
        ab += a * b;
        bb += b * b;
        ay += a * y;
        by += b * y;
    }
    double steps = fabs(rise) > 100 * end->tolerance ? 1000 : 100;
    double early = number_clamp((ay * bb - by * ab) / (aa * bb - ab * ab), 0, 1);
    double late = number_round(number_clamp((by - ab * early) / bb, 0, 1) * steps) / steps;
    ease[0] = (float)(number_round(number_clamp((ay - ab * late) / aa, 0, 1) * steps) / steps);
    ease[1] = (float)late;
}

static bool spline_fits(const Fitter *fitter, const Sample *end, float ease[2]) {
    const Sample *first = sample_at(fitter, 0);
    size_t leader = 0;
    for (size_t i = 1; i < fitter->count; i++) {
        if (fabs(end->numbers[i] - first->numbers[i]) > fabs(end->numbers[leader] - first->numbers[leader])) {
            leader = i;
        }
    }
    if (sample_count(fitter) == MOST_SAMPLES || end->numbers[leader] == first->numbers[leader]) {
        return false;
    }
    choose_ease(fitter, end, leader, ease);
    for (size_t k = 1; k < sample_count(fitter); k++) {
        const Sample *sample = sample_at(fitter, k);
        double share = ease_at(ease, (sample->time - first->time) / (end->time - first->time));
        for (size_t i = 0; i < fitter->count; i++) {
            double fitted = first->numbers[i] + share * (end->numbers[i] - first->numbers[i]);
            if (!(fabs(fitted - sample->numbers[i]) <= sample->tolerance)) {
                return false;
            }
        }
    }
    return true;
}

static void segment_extend(Timeline *timeline, Fitter *fitter, const Sample *sample) {
    float ease[2];
    if (line_fits(fitter, sample)) {
        fitter->kind = KEY_LINE;
    } else if (spline_fits(fitter, sample, ease)) {
        fitter->kind = KEY_SPLINE;
        memcpy(fitter->ease, ease, sizeof ease);
    } else {
        segment_end(timeline, fitter);
    }
    narrow_slopes(fitter, sample);
    add_sample(timeline, fitter, sample);
}

/* Jumps and slides */

/* Carries a steady motion on until `time`, so that it doesn't stand still for the frame before a wrap. No
 * number may change its sign, since many can't be negative. */
static void coast(Timeline *timeline, Fitter *fitter, double time) {
    const Sample *last = last_sample(fitter);
    double steps = (time - last->time) / fitter->step_time;
    if (!fitter->is_steady || !(steps > 0 && steps < 1 + MOST_UNSTEADINESS)) {
        return;
    }
    *fitter->ahead = (Sample){time, last->tolerance};
    for (size_t i = 0; i < fitter->count; i++) {
        double number = last->numbers[i] + fitter->step[i] * steps;
        if (last->numbers[i] >= 0 && number < -last->tolerance * NOISE) {
            return;
        }
        fitter->ahead->numbers[i] = number;
    }
    segment_extend(timeline, fitter, fitter->ahead);
}

/* Decides how the waiting sample is reached. `after` holds the next frame's numbers, or is NULL. */
static void settle_waiting(Timeline *timeline, Fitter *fitter, const double *after) {
    const Sample *last = last_sample(fitter), *waiting = fitter->waiting;
    double square = 0, with_before = 0, with_after = 0, unsteadiness = 0;
    for (size_t i = 0; i < fitter->count; i++) {
        double step = waiting->numbers[i] - last->numbers[i];
        square += step * step;
        with_before += step * fitter->step[i];
        with_after += after ? step * (after[i] - waiting->numbers[i]) : 0;
        unsteadiness += (step - fitter->step[i]) * (step - fitter->step[i]);
    }
    bool slides = numbers_within(waiting->numbers, last->numbers, fitter->count, waiting->tolerance) ||
                  fmax(with_before, with_after) >= LEAST_AGREEMENT * square;
    if (slides && waiting->time > last->time) {
        for (size_t i = 0; i < fitter->count; i++) {
            fitter->step[i] = waiting->numbers[i] - last->numbers[i];
        }
        fitter->step_time = waiting->time - last->time;
        fitter->is_steady = unsteadiness < MOST_UNSTEADINESS * MOST_UNSTEADINESS * square;
        segment_extend(timeline, fitter, waiting);
        return;
    }
    coast(timeline, fitter, waiting->time);
    segment_end(timeline, fitter);
    track_jump(timeline, fitter->track, waiting->time, sample_value(fitter, waiting));
    memcpy(fitter->samples.data, waiting, sample_size(fitter));
    memset(fitter->step, 0, fitter->count * sizeof(double));
    fitter->is_steady = false;
}

/* The motion may coast until `time`. */
static void fitter_stop(Timeline *timeline, Fitter *fitter, double time) {
    settle_waiting(timeline, fitter, NULL);
    coast(timeline, fitter, time);
    segment_end(timeline, fitter);
    fitter->track->fitter = NULL;
    fitter->track = NULL;
}

/* Starts from the track's last value, in the frame before. */
static void fitter_start(Timeline *timeline, Track *track, double tolerance, Motion motion) {
    size_t count = track->last->value.count, sample = count + sizeof(Sample) / sizeof(double);
    Fitter *fitter = calloc(1, fitter_size(count));
    if (!fitter) {
        timeline->arena->on_failure(timeline->arena->failure_context, false);
        return;
    }
    *fitter = (Fitter){timeline->fitters, track, count, motion, .step_time = 1};
    timeline->fitters = track->fitter = fitter;
    timeline->fitter_bytes += fitter_size(count);
    fitter->waiting = (Sample *)fitter->memory;
    fitter->ahead = (Sample *)(fitter->memory + sample);
    fitter->step = fitter->memory + 2 * sample;
    fitter->low = fitter->step + count;
    fitter->high = fitter->low + count;
    *fitter->waiting = (Sample){timeline->previous, tolerance};
    memcpy(fitter->waiting->numbers, track->last->value.numbers, count * sizeof(double));
    add_sample(timeline, fitter, fitter->waiting);
    segment_restart(fitter);
}

void track_set(Timeline *timeline, Track *track, TrackValue value, double tolerance, Motion motion) {
    bool follows = track->last && track->frame + 1 == timeline->frame;
    bool blends = track->last && values_blend(&track->last->value, &value);
    track->frame = timeline->frame;
    if (value.count > 0 && (track->tolerance == 0 || tolerance < track->tolerance)) {
        track->tolerance = tolerance;
    }
    tolerance *= 1 - ROUNDING_SHARE;
    Fitter *fitter = track->fitter;
    if (fitter && !blends) {
        fitter_stop(timeline, fitter, timeline->now);
    } else if (fitter && fitter->motion != MOTION_ROUNDED &&
               numbers_within(fitter->waiting->numbers, value.numbers, value.count, tolerance * NOISE)) {
        fitter_stop(timeline, fitter, timeline->previous);
        return;
    } else if (fitter) {
        settle_waiting(timeline, fitter, value.numbers);
    } else if (blends &&
               numbers_within(track->last->value.numbers, value.numbers, value.count, tolerance * NOISE)) {
        return;
    } else if (blends && follows && motion != MOTION_STEPPED) {
        fitter_start(timeline, track, tolerance, motion);
    }
    if (track->fitter) {
        *track->fitter->waiting = (Sample){timeline->now, tolerance};
        memcpy(track->fitter->waiting->numbers, value.numbers, value.count * sizeof(double));
    } else {
        track_jump(timeline, track, timeline->now, value);
    }
}

TrackValue track_value_at(const Track *track, double time, Arena *scratch) {
    const TrackKey *key = track->first;
    while (key->next && key->next->time <= time) {
        key = key->next;
    }
    const TrackKey *next = key->next;
    TrackValue value = key->value;
    if (!next || next->kind == KEY_JUMP || time <= key->time) {
        return value;
    }
    double share = (time - key->time) / (next->time - key->time);
    share = next->kind == KEY_SPLINE ? ease_at(next->ease, share) : share;
    double *numbers = arena_array(scratch, value.count, sizeof *numbers);
    for (size_t i = 0; i < value.count; i++) {
        numbers[i] = value.numbers[i] + share * (next->value.numbers[i] - value.numbers[i]);
    }
    value.numbers = numbers;
    return value;
}

static void drop_fitter(Timeline *timeline, Fitter **place) {
    Fitter *fitter = *place;
    *place = fitter->next;
    timeline->fitter_bytes -= fitter_size(fitter->count) + fitter->samples.capacity;
    buffer_free(&fitter->samples);
    free(fitter);
}

void timeline_end_frame(Timeline *timeline) {
    for (Fitter **place = &timeline->fitters; *place;) {
        Fitter *fitter = *place;
        if (fitter->track && fitter->track->frame != timeline->frame) {
            fitter_stop(timeline, fitter, timeline->now);
        }
        if (fitter->track) {
            place = &fitter->next;
        } else {
            drop_fitter(timeline, place);
        }
    }
}

void timeline_finish(Timeline *timeline, bool coasts) {
    for (Fitter *fitter = timeline->fitters; fitter; fitter = fitter->next) {
        fitter_stop(timeline, fitter, coasts ? timeline->next : timeline->now);
    }
    timeline_free(timeline);
}

void timeline_free(Timeline *timeline) {
    while (timeline->fitters) {
        drop_fitter(timeline, &timeline->fitters);
    }
}
