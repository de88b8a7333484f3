#include "raster/effects/filter.h"

#include "base/limits.h"
#include "raster/effects/cast.h"
#include "raster/effects/layer.h"

#include <stdlib.h>

/* A far cast draws all that the layer holds once more, so they must not nest deeply. */
#define FAR_BYTES (LIMIT_LIVE_BYTES / 4)
#define BAND_PIXELS                                                                                          \
    (1 << 22) /* about the most that is filtered at once, between looks at the cancel flag                   \
               */

/* Sources */

static void free_plane(Plane *plane) {
    free(plane->data);
    *plane = (Plane){.channels = plane->channels};
}

/* A clear one. */
static bool create_plane(const ItemJob *job, Rect area, int channels, Plane *plane) {
    *plane = (Plane){.channels = channels};
    size_t pixels = rect_area(area);
    if (pixels == 0) {
        return true;
    }
    *plane = (Plane){calloc(pixels, (size_t)channels), area, channels};
    return plane->data || job_fail(job, RASTER_NO_MEMORY);
}

/* Draws what the job's layer holds on `canvas`, as far as it lies in `needed`. */
static bool draw_source(const ItemJob *job, Rect canvas, const Damage *needed, Plane *source) {
    if (!create_plane(job, damage_bounds(needed), 4, source)) {
        return false;
    }
    return needed->count == 0 ||
           layer_draw_contents(job, canvas, &(Surface){source->data, source->area, needed});
}

/* A copy of the layer and all that it holds, with `change` applied. NULL without memory. */
static DrawItem *transformed_layer(const DrawItem *layer, const Matrix *change, Arena *arena) {
    size_t count = draw_item_extent(layer);
    DrawItem *items = arena_copy(arena, layer, count * sizeof *layer);
    for (size_t i = 0; items && i < count; i++) {
        DrawItem *item = &items[i];
        item->transform = matrix_multiply(change, &item->transform);
        if (item->paint.gradient) {
            PlacedGradient placed = {item->paint.gradient->gradient,
                                     matrix_multiply(change, &item->paint.gradient->transform)};
            item->paint.gradient = arena_copy(arena, &placed, sizeof placed);
            items = item->paint.gradient ? items : NULL;
        }
        if (item->kind == DRAW_PICTURE) {
            PictureView crisp = *item->picture;
            crisp.smooth = false; /* the smaller levels may not have been built */
            item->picture = arena_copy(arena, &crisp, sizeof crisp);
            items = item->picture ? items : NULL;
        }
    }
    return items;
}

static bool draw_far_source(const ItemJob *job, const Cast *cast, Rect area, Plane *source) {
    double x = 1 / cast->blur.axes[0].zoom, y = 1 / cast->blur.axes[1].zoom;
    Rect canvas = cast_source(cast, job->state->canvas);
    size_t charge = FAR_BYTES + 2 * rect_area(canvas) * sizeof(Pixel);
    if (!job_reserve(job, charge)) {
        return false;
    }
    Arena arena = {0};
    DrawItem *layer =
        transformed_layer(job->item, &(Matrix){x, 0, 0, y, cast->offset.x * x, cast->offset.y * y}, &arena);
    Rect *bounds = arena_array(&arena, draw_item_extent(job->item), sizeof *bounds);
    bool ok = layer && bounds;
    if (ok) {
        Damage needed = {0};
        bounds[0] = layer_measure_contents(layer, canvas, bounds);
        damage_add(&needed, rect_intersect(cast_source(cast, area), bounds[0]));
        EffectCache *cache = job->state->effects;
        job->state->effects = NULL; /* it knows only the items of the list */
        ok = draw_source(&(ItemJob){.state = job->state, layer, bounds}, canvas, &needed, source);
        job->state->effects = cache;
    } else {
        job_fail(job, RASTER_NO_MEMORY);
    }
    arena_free(&arena);
    job_release(job, charge);
    return ok;
}

/* Shapes */

/* Sets all of `shape` that `picture` lies under to its alpha. */
static void copy_shape(const Plane *picture, bool hard, const Plane *shape) {
    Rect area = rect_intersect(picture->area, shape->area);
    int count = area.right - area.left;
    unsigned gain = hard ? 127 : 1; /* as in the filters that Figma writes */
    for (int y = area.top; y < area.bottom && count > 0; y++) {
        const Pixel *restrict pixels = plane_at(picture, area.left, y);
        uint8_t *restrict levels = plane_at(shape, area.left, y);
        for (int x = 0; x < count; x++) {
            uint16_t level = (uint16_t)(pixel_alpha(pixels[x]) * gain);
            levels[x] = (uint8_t)(level < 255 ? level : 255);
        }
    }
}

/* Each level becomes the greater or the lesser of itself and its fellow in `others`, or 0 if that is NULL. */
static void take_extremes(uint8_t *restrict levels, const uint8_t *restrict others, int count, bool grows) {
    if (!others && !grows) {
        memset(levels, 0, (size_t)count);
    }
    for (int i = 0; others && i < count; i++) {
        levels[i] = (others[i] > levels[i]) == grows ? others[i] : levels[i];
    }
}

/* `to` gets the extreme of each level in `from` and those (x, y) before and after it. One of the two is 0. */
static void spread_once(const Plane *from, const Plane *to, int x, int y, bool grows) {
    Rect area = from->area;
    int width = area.right - area.left, lost = x < width ? x : width;
    memcpy(to->data, from->data, rect_area(area));
    for (int row = area.top; row < area.bottom; row++) {
        uint8_t *levels = plane_at(to, area.left, row);
        const uint8_t *before = row - y >= area.top ? plane_at(from, area.left, row - y) : NULL;
        const uint8_t *after = row + y < area.bottom ? plane_at(from, area.left + lost, row + y) : NULL;
        take_extremes(levels + lost, before, width - lost, grows);
        take_extremes(levels, after, width - lost, grows);
        take_extremes(levels, NULL, lost, grows);
        take_extremes(levels + width - lost, NULL, lost, grows);
    }
}

/* By a box, as SVG's feMorphology does. Each pass about triples the reach. */
static bool spread_shape(const ItemJob *job, const Cast *cast, Plane *shape) {
    const int spreads[] = {cast->spread_x, cast->spread_y};
    if (!shape->data || (spreads[0] == 0 && spreads[1] == 0)) {
        return true;
    }
    Plane spare;
    if (!create_plane(job, shape->area, 1, &spare)) {
        return false;
    }
    for (int axis = 0; spare.data && axis < 2; axis++) {
        for (int done = 0, step; done < abs(spreads[axis]); done += step) {
            step = (int)fmin(2 * done + 1, abs(spreads[axis]) - done);
            spread_once(shape, &spare, axis ? 0 : step, axis ? step : 0, spreads[axis] > 0);
            void *result = spare.data;
            spare.data = shape->data;
            shape->data = result;
        }
    }
    free_plane(&spare);
    return true;
}

/* Casts */

/* One rectangle of the result. */
typedef struct {
    const ItemJob *job;
    const Plane *source;
    Plane out;
    Rect area;
} Patch;

/* Fills the patch's area of `out`: with pixels for the picture, or with levels for a shadow. */
static bool draw_cast(const Patch *patch, const Cast *cast, const Plane *out) {
    const ItemJob *job = patch->job;
    Plane far = {.channels = 4}, shape = {0};
    const Plane *source = cast->is_far ? &far : patch->source;
    bool ok =
        job_keeps_going(job, patch->area) && (!cast->is_far || draw_far_source(job, cast, patch->area, &far));
    if (ok && cast->shadow) {
        Rect grown =
            source->data ? rect_grown(source->area, abs(cast->spread_x), abs(cast->spread_y)) : source->area;
        ok = create_plane(job, rect_intersect(grown, cast_source(cast, patch->area)), 1, &shape);
        if (ok) {
            copy_shape(source, cast->shadow->hard, &shape);
            ok = spread_shape(job, cast, &shape);
        }
        source = &shape;
    }
    ok = ok && (blur_draw(&cast->blur, job->state->kernels, source, out, patch->area) ||
                job_fail(job, RASTER_NO_MEMORY));
    free_plane(&shape);
    free_plane(&far);
    return ok;
}

/* An inner shadow shows only within the picture's shape, and one that is knocked out only outside it. */
static bool confine_shadow(const Patch *patch, const Shadow *shadow, const Plane *picture,
                           const Plane *cast) {
    Plane shape;
    if (!create_plane(patch->job, patch->area, 1, &shape)) {
        return false;
    }
    copy_shape(picture, shadow->hard, &shape);
    const uint8_t *inside = shape.data;
    uint8_t *levels = cast->data;
    unsigned flip = shadow->inner ? 255 : 0;
    for (size_t i = 0, count = rect_area(patch->area); i < count; i++) {
        levels[i] = (uint8_t)divide_by_255((levels[i] ^ flip) * (inside[i] ^ flip ^ 255));
    }
    free_plane(&shape);
    return true;
}

static bool draw_shadow(const Patch *patch, const Shadow *shadow, const Plane *picture) {
    Cast cast = cast_make(patch->job->item, shadow);
    Rect area = patch->area;
    Plane levels;
    bool ok = create_plane(patch->job, area, 1, &levels) && draw_cast(patch, &cast, &levels) &&
              (!(shadow->inner || shadow->knocked_out) || confine_shadow(patch, shadow, picture, &levels));
    for (int y = area.top; ok && y < area.bottom; y++) {
        patch->job->state->kernels->blend_mask(plane_at(&patch->out, area.left, y), area.right - area.left,
                                               shadow->color, plane_at(&levels, area.left, y));
    }
    free_plane(&levels);
    return ok;
}

static bool draw_shadows(const Patch *patch, bool inner, const Plane *picture) {
    const Effect *effect = patch->job->item->layer.effect;
    for (size_t i = 0; i < effect->shadow_count; i++) {
        if (effect->shadows[i].inner == inner && !draw_shadow(patch, &effect->shadows[i], picture)) {
            return false;
        }
    }
    return true;
}

static bool draw_patch(const Patch *patch) {
    const ItemJob *job = patch->job;
    Cast cast = cast_make(job->item, NULL);
    if (job->item->layer.effect->shadow_count == 0) {
        return draw_cast(patch, &cast, &patch->out);
    }
    Rect area = patch->area;
    for (int y = area.top; y < area.bottom; y++) {
        memset(plane_at(&patch->out, area.left, y), 0, (size_t)(area.right - area.left) * sizeof(Pixel));
    }
    Plane blurred = {0};
    bool is_blurred = cast.covariance.xx > 0 || cast.covariance.yy > 0;
    const Plane *picture = is_blurred ? &blurred : patch->source;
    bool ok = (!is_blurred || (create_plane(job, area, 4, &blurred) && draw_cast(patch, &cast, &blurred))) &&
              draw_shadows(patch, false, picture);
    area = job->item->layer.effect->without_picture ? (Rect){0} : rect_intersect(area, picture->area);
    for (int y = area.top; ok && y < area.bottom && area.left < area.right; y++) {
        job->state->kernels->blend_pixels(plane_at(&patch->out, area.left, y), area.right - area.left,
                                          plane_at(picture, area.left, y), 255);
    }
    ok = ok && draw_shadows(patch, true, picture);
    free_plane(&blurred);
    return ok;
}

bool filter_draw(const ItemJob *job, const Surface *out) {
    Reach reach = layer_reach(job->item);
    Rect contents = layer_contents_bounds(job->item, job->bounds);
    Rect back = {-reach.changed.right, -reach.changed.bottom, -reach.changed.left, -reach.changed.top};
    /* As if all of it were being drawn, so that the limit does not depend on what has changed. */
    size_t charge = 2 * (rect_area(contents) + rect_area(*job->bounds)) * sizeof(Pixel);
    if (!job_reserve(job, charge)) {
        return false;
    }
    Damage needed = {0};
    for (int i = 0; i < out->clips->count; i++) {
        damage_add(&needed, rect_intersect(reach_outset(out->clips->rects[i], back), contents));
    }
    Plane source;
    bool ok = draw_source(job, reach_canvas(&reach, job->state->canvas), &needed, &source);
    for (int i = 0; ok && i < out->clips->count; i++) {
        Rect clip = out->clips->rects[i];
        int rows = reach.has_far ? clip.bottom - clip.top
                                 : BAND_PIXELS / (clip.right - clip.left) + back.bottom - back.top + 1;
        for (int top = clip.top; ok && top < clip.bottom; top += rows) {
            ok = draw_patch(&(Patch){job,
                                     &source,
                                     {out->pixels, out->area, 4},
                                     rect_intersect((Rect){clip.left, top, clip.right, top + rows}, clip)});
        }
    }
    free_plane(&source);
    job_release(job, charge);
    return ok;
}
