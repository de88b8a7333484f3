#include "frames/changes.h"

#include <stdlib.h>

static Plane plane_shape(const FrameSource *source) {
    return source->columns > 0
               ? (Plane){.width = source->columns, .height = source->rows, .unit = sizeof(Cell)}
               : (Plane){.width = source->width, .height = source->height, .unit = sizeof(Pixel)};
}

bool plane_create(Plane *plane, const FrameSource *source) {
    *plane = plane_shape(source);
    plane->bytes = calloc(plane_size(plane), 1);
    return plane->bytes != NULL;
}

void plane_free(Plane *plane) {
    free(plane->bytes);
    plane->bytes = NULL;
}

Plane plane_of_picture(const Picture *picture, const FrameSource *source, Damage *damage) {
    Plane plane = plane_shape(source);
    if (source->columns > 0) {
        plane.foreground = picture->cells->foreground;
        plane.background = picture->cells->background;
        plane.bytes = (uint8_t *)picture->cells->cells;
        *damage = plane_whole(&plane);
    } else {
        plane.bytes = (uint8_t *)picture->pixels->pixels;
        *damage = picture->damage;
    }
    return plane;
}

void plane_copy(Plane *to, const Plane *from, const Damage *damage) {
    to->foreground = from->foreground;
    to->background = from->background;
    for (const Rect *area = damage->rects; area < damage->rects + damage->count; area++) {
        for (int y = area->top; y < area->bottom; y++) {
            memcpy(plane_at(to, area->left, y), plane_at(from, area->left, y), plane_span(to, *area));
        }
    }
}

static bool rows_match(const Plane *a, const Plane *b, Rect area, int y) {
    return memcmp(plane_at(a, area.left, y), plane_at(b, area.left, y), plane_span(a, area)) == 0;
}

Damage damage_trimmed(const Damage *damage, const Plane *before, const Plane *after) {
    Damage trimmed = {0};
    for (int i = 0; i < damage->count; i++) {
        Rect area = damage->rects[i];
        while (area.top < area.bottom && rows_match(before, after, area, area.top)) {
            area.top++;
        }
        while (area.top < area.bottom && rows_match(before, after, area, area.bottom - 1)) {
            area.bottom--;
        }
        if (!rect_is_empty(area)) {
            trimmed.rects[trimmed.count++] = area;
        }
    }
    return trimmed;
}

/* Colour that hides under an alpha of 0 is no difference. */
static bool pixels_look_alike(const Pixel *a, const Pixel *b, int count) {
    for (int i = 0; i < count; i++) {
        if (!pixels_match(a[i], b[i])) {
            return false;
        }
    }
    return true;
}

static bool planes_look_alike(const Plane *a, const Plane *b, const Damage *damage) {
    for (const Rect *area = damage->rects; area < damage->rects + damage->count; area++) {
        for (int y = area->top; y < area->bottom; y++) {
            const void *row = plane_at(a, area->left, y), *other = plane_at(b, area->left, y);
            if (memcmp(row, other, plane_span(a, *area)) != 0 &&
                (a->unit != sizeof(Pixel) || !pixels_look_alike(row, other, area->right - area->left))) {
                return false;
            }
        }
    }
    return a->foreground == b->foreground && a->background == b->background;
}

typedef struct {
    Consumer base;
    const FrameSource *source;
    Diagnostics *diagnostics;
    bool *changes;
} ChangeFinder;

/* A lane is the plane of the last frame that it saw. */
static void *finder_lane_create(Consumer *consumer) {
    ChangeFinder *finder = (ChangeFinder *)consumer;
    Plane *last = malloc(sizeof *last);
    if (!last || !plane_create(last, finder->source)) {
        free(last);
        report_no_memory(finder->diagnostics);
        return NULL;
    }
    return last;
}

static void finder_lane_free(Consumer *consumer, void *lane) {
    (void)consumer;
    plane_free(lane);
    free(lane);
}

static bool finder_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    (void)packet;
    ChangeFinder *finder = (ChangeFinder *)consumer;
    Damage damage;
    Plane plane = plane_of_picture(frame->picture, finder->source, &damage);
    if (!frame->is_context) {
        finder->changes[frame->index] = frame->index == 0 || !planes_look_alike(lane, &plane, &damage);
    }
    plane_copy(lane, &plane, &damage);
    return true;
}

bool *frames_find_changes(FrameSource *source, const PumpSettings *pump) {
    ChangeFinder finder = {
        .base = {.wants = plane_wants(source),
                 .needs_previous = true,
                 .lane_create = finder_lane_create,
                 .encode = finder_encode,
                 .lane_free = finder_lane_free},
        .source = source,
        .diagnostics = pump->diagnostics,
        .changes = calloc((size_t)source->count, sizeof(bool)),
    };
    if (!finder.changes) {
        report_no_memory(pump->diagnostics);
        return NULL;
    }
    Consumer *consumer = &finder.base;
    if (!pump_run(source, &(PumpPass){.stage = "comparing", .consumers = &consumer, .consumer_count = 1},
                  pump)) {
        free(finder.changes);
        return NULL;
    }
    return finder.changes;
}
