/* The options that anim_set_option takes by name, parsed. option_table.h describes their rows. */
#ifndef ANIM_API_OPTIONS_H
#define ANIM_API_OPTIONS_H

#include "api/option_table.h"
#include "base/geometry.h"
#include "output/export.h"
#include "reel/reel.h"

/* A length of time or a place in it, which may need the input to be understood. */
typedef struct {
    enum {
        MOMENT_INDEX, /* a frame's number, at the output's rate */
        MOMENT_SECONDS,
        MOMENT_STEPS, /* `12f`: frames at the input's own rate */
        MOMENT_LAST,
    } unit;
    double amount;
} Moment;

#define MARK_NAME_SIZE 256

typedef struct {
    Moment moment;
    char mark[MARK_NAME_SIZE]; /* a mark's name, in place of the moment; or empty */
} FrameEnd;

typedef struct {
    bool given;
    FrameEnd first, last;
} FrameChoice;

typedef struct {
    bool given;
    Pixel color;
} ColorChoice;

typedef struct {
    bool given;
    int count;
} PlaysChoice;

typedef struct {
    bool given;
    Encoding which;
} EncodingChoice;

/* Pixels, before any scale. */
typedef struct {
    int width, height;
} CellSize;

/* The edits that are plain values. Zero means "not given". */
typedef struct {
    Rect crop; /* in the input's pixels or cells */
    Moment max_idle;
    double speed;
    bool reverse, bounce;
    int width, height;
} Edits;

static inline bool edits_change_time(const Edits *edits) {
    return edits->max_idle.amount > 0 || edits->speed > 0 || edits->reverse || edits->bounce;
}

/* Zero always means "not given". */
typedef struct {
    FrameChoice frames;
    Edits edits;
    char *overlay; /* on the heap */
    double fps, scale;
    ColorChoice background, foreground;
    CellSize cell;
    char *font, *theme, *separator; /* on the heap */
    StringList fallback_fonts;
    EncodingChoice encoding;
    PlaysChoice plays;
    StringList roots;
    const Format *format;
    Moment hold;
    int columns, jobs;
    bool strip;
    int sheet; /* its columns */
    Quality quality;
    uint64_t max_size; /* bytes */
    int min_width;
    char *depfile; /* on the heap */
    bool verify;
    bool strict;
} Options;

void options_free(Options *options);

/* A character's size in output pixels, given the input's own. */
Vec2 options_cell(const Options *options, Vec2 own, double scale);

static inline Pixel options_foreground(const Options *options) {
    return options->foreground.given ? options->foreground.color : PIXEL_WHITE;
}

/* For MOMENT_SECONDS and MOMENT_STEPS. */
static inline double moment_seconds(Moment moment, double own_fps) {
    return moment.unit == MOMENT_STEPS ? moment.amount / own_fps : moment.amount;
}

#endif
