/* A blurred box is a profile across times a profile down. The corners are cut into slices, each a box that is
 * taken away again, so a row of the result is a weighted sum of a few profiles. */
#include "raster/effects/card.h"

#include "base/number.h"
#include "draw/cubic.h"
#include "raster/effects/cast.h"
#include "raster/stroke.h"

#include <stdlib.h>

#define MOST_SLICES 128
#define SLICE_SIGMAS 1.25 /* the arc that one slice stands for; it is then wrong by about a level */
#define LEAST_SLICE 0.35  /* pixels */
#define MOST_RADIUS 800   /* of the weights of a cast that isn't far */
#define MOST_SIDE 1e9
#define MOST_SCANNED 16 /* pixels of a picture that are checked for being opaque, for each one drawn */

/* Finding one */

/* 0…1, or -1 if it differs from place to place. */
static double paint_alpha(const DrawItem *item) {
    const Gradient *gradient = item->paint.gradient ? item->paint.gradient->gradient : NULL;
    if (!gradient) {
        return divide_by_255(pixel_alpha(item->paint.color) * level_of(item->opacity)) / 255.0;
    }
    bool is_opaque = gradient->focus.x == 0 && gradient->focus.y == 0;
    for (size_t i = 0; i < gradient->count; i++) {
        is_opaque &= gradient->stops[i].color.a >= 1;
    }
    return is_opaque ? level_of(item->opacity) / 255.0 : -1;
}

static bool picture_is_opaque(const DrawItem *item, Box box) {
    PictureSampling sampling;
    if (!picture_sampling(item->picture, &item->transform, &sampling)) {
        return false;
    }
    const Pixmap *level = &item->picture->mipmap->levels[sampling.level];
    double shrink = ldexp(1, -sampling.level);
    Rect area = rect_covering(matrix_apply_box(&(Matrix){shrink, 0, 0, shrink, 0, 0}, item->picture->crop),
                              pixmap_rect(level));
    if ((double)rect_area(area) > MOST_SCANNED * (box.max.x - box.min.x) * (box.max.y - box.min.y)) {
        return false;
    }
    Pixel all = PIXEL_WHITE;
    for (int y = area.top; y < area.bottom; y++) {
        const Pixel *row = pixmap_row(level, y);
        for (int x = area.left; x < area.right; x++) {
            all &= row[x];
        }
    }
    return pixel_alpha(all) == 255;
}

/* Clockwise from the top left, once grown by half of `pen`. False if that gives a corner another shape. */
static bool find_radii(const DrawItem *item, const Stroke *pen, double radii[4]) {
    for (int i = 0; i < 4; i++) {
        double radius = item->kind == DRAW_PATH ? item->path->radii[i]
                        : item->kind == DRAW_ELLIPSE
                            ? item->box.size.x / 2
                            : fmin(item->box.corner_radius, fmin(item->box.size.x, item->box.size.y) / 2);
        if (pen && radius == 0 && (pen->join == JOIN_BEVEL || pen->miter_limit != 0)) {
            return false;
        }
        radii[i] = pen && (radius > 0 || pen->join == JOIN_ROUND) ? radius + pen->width / 2 : radius;
    }
    return !(pen && item->kind == DRAW_ELLIPSE && item->box.size.x != item->box.size.y);
}

/* The item's outline, grown by half of `pen`. */
static bool place_box(const DrawItem *item, const Stroke *pen, RoundBox *round) {
    static const Vec2 corners[4] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    const Matrix *m = &item->transform;
    bool is_turned = m->a == 0 && m->d == 0;
    bool is_box = item->kind == DRAW_PATH ? item->path->radii != NULL
                                          : item->kind == DRAW_RECT || item->kind == DRAW_ELLIPSE;
    double radii[4];
    if (!is_box || !(is_turned || (m->b == 0 && m->c == 0)) || !find_radii(item, pen, radii)) {
        return false;
    }
    double largest = fmax(fmax(radii[0], radii[1]), fmax(radii[2], radii[3]));
    Vec2 radius = {largest, item->kind == DRAW_ELLIPSE && !pen ? item->box.size.y / 2 : largest};
    for (int i = 0; i < 4; i++) {
        Vec2 way = corners[i];
        int corner = (m->a * way.x + m->c * way.y > 0) + 2 * (m->b * way.x + m->d * way.y > 0);
        round->shares[corner] = largest > 0 ? radii[i] / largest : 1;
    }
    Box own = item->kind == DRAW_PATH ? item->path->bounds : (Box){{0, 0}, item->box.size};
    round->box = matrix_apply_box(m, box_grown(own, pen ? pen->width / 2 : 0));
    round->radius = (Vec2){fabs(m->a * radius.x + m->c * radius.y), fabs(m->b * radius.x + m->d * radius.y)};
    const Box *box = &round->box;
    return box->min.x > -MOST_SIDE && box->min.y > -MOST_SIDE && box->max.x < MOST_SIDE &&
           box->max.y < MOST_SIDE && box->min.x < box->max.x && box->min.y < box->max.y;
}

static bool find_fill(const DrawItem *item, RoundBox *fill) {
    if (item->kind == DRAW_PICTURE) {
        DrawItem rect = picture_rect(item);
        fill->alpha = paint_alpha(&rect);
        return !item->picture->outline && place_box(&rect, NULL, fill) && picture_is_opaque(item, fill->box);
    }
    if (item->stroke || !place_box(item, NULL, fill)) {
        return false;
    }
    fill->alpha = paint_alpha(item);
    return fill->alpha >= 0;
}

/* Whether `item` is an unbroken stroke on the edge of the fill. */
static bool find_rim(const DrawItem *item, const RoundBox *fill, RoundBox *rim) {
    RoundBox edge;
    if (!item->stroke || stroke_is_broken(item->stroke) || !place_box(item, NULL, &edge) ||
        !place_box(item, item->stroke, rim)) {
        return false;
    }
    edge.alpha = fill->alpha;
    rim->alpha = paint_alpha(item);
    return rim->alpha >= 0 && card_equal(&(Card){.fill = edge}, &(Card){.fill = *fill});
}

static bool holds_rect(const RoundBox *round, Rect rect) {
    const Box *box = &round->box;
    double x = fmin(rect.left - box->min.x, box->max.x - rect.right);
    double y = fmin(rect.top - box->min.y, box->max.y - rect.bottom);
    if (rect_is_empty(rect) || x < 0 || y < 0) {
        return rect_is_empty(rect);
    }
    return x >= round->radius.x || y >= round->radius.y ||
           point_norm((Vec2){1 - x / round->radius.x, 1 - y / round->radius.y}) <= 1;
}

/* Corners that are alike share their slices. */
static int kinds_of_corner(const RoundBox *round) {
    return round->shares[0] == 1 && round->shares[1] == 1 && round->shares[2] == 1 && round->shares[3] == 1
               ? 1
               : 4;
}

static int corner_slice_count(const RoundBox *round, int corner, Covariance covariance) {
    double x = round->radius.x / fmax(SLICE_SIGMAS * sqrt(covariance.xx), LEAST_SLICE);
    double y = round->radius.y / fmax(SLICE_SIGMAS * sqrt(covariance.yy), LEAST_SLICE);
    return round->alpha > 0 ? (int)fmin(ceil(M_PI_2 * fmax(x, y) * round->shares[corner]), MOST_SLICES + 1)
                            : 0;
}

static int slice_count(const RoundBox *round, Covariance covariance) {
    int count = 0;
    for (int corner = 0; corner < kinds_of_corner(round); corner++) {
        count += corner_slice_count(round, corner, covariance);
    }
    return count;
}

static bool can_cast(const Card *card, const DrawItem *layer, const Shadow *shadow) {
    Cast cast = cast_make(layer, shadow);
    return !cast.is_far && cast.covariance.xy == 0 &&
           !(shadow && (shadow->inner || shadow->hard || shadow->knocked_out || shadow->spread != 0)) &&
           slice_count(&card->fill, cast.covariance) + slice_count(&card->rim, cast.covariance) <=
               MOST_SLICES;
}

bool card_find(const DrawItem *layer, Rect canvas, const Rect *bounds, Card *card) {
    const Effect *effect = layer->layer.effect;
    const DrawItem *first = layer + 1;
    size_t count = layer->layer.count;
    *card = (Card){.is_blurred = effect->blur.x > 0 || effect->blur.y > 0};
    if (layer->layer.masked || effect->without_picture || count == 0 || !find_fill(first, &card->fill)) {
        return false;
    }
    card->is_opaque = card->fill.alpha == 1;
    card->color = card->is_blurred ? first->paint.color : 0;
    if (card->is_blurred ? count > 1 || first->kind == DRAW_PICTURE || first->paint.gradient
                         : count > 1 && !card->is_opaque) {
        return false;
    }
    for (size_t i = 2; i <= count; i += draw_item_extent(&layer[i])) {
        RoundBox rim;
        if (card->rim.alpha == 0 && find_rim(&layer[i], &card->fill, &rim)) {
            card->rim = rim;
        } else if (!holds_rect(&card->fill, bounds ? bounds[i] : item_bounds(&layer[i], canvas, NULL))) {
            return false;
        }
    }
    card->fill.alpha -= card->rim.alpha; /* under the stroke too, the two add up to 1 */
    bool fits = !card->is_blurred || can_cast(card, layer, NULL);
    for (size_t i = 0; fits && i < effect->shadow_count; i++) {
        fits = can_cast(card, layer, &effect->shadows[i]);
    }
    return fits;
}

static bool round_boxes_equal(const RoundBox *a, const RoundBox *b) {
    for (int corner = 0; corner < 4; corner++) {
        if (a->shares[corner] != b->shares[corner]) {
            return false;
        }
    }
    return a->box.min.x == b->box.min.x && a->box.min.y == b->box.min.y && a->box.max.x == b->box.max.x &&
           a->box.max.y == b->box.max.y && a->radius.x == b->radius.x && a->radius.y == b->radius.y &&
           a->alpha == b->alpha;
}

bool card_equal(const Card *a, const Card *b) {
    return round_boxes_equal(&a->fill, &b->fill) && round_boxes_equal(&a->rim, &b->rim) &&
           a->color == b->color;
}

/* Drawing one */

/* A blurred edge. */
typedef struct {
    int radius;
    int inked;                       /* how far past a box the cast's colour still rounds to a level */
    float sums[2 * MOST_RADIUS + 2]; /* of the weights before each */
} EdgeTable;

static void edge_table_init(EdgeTable *edge, double variance, float alpha) {
    int radius = edge->radius = gaussian_radius(variance);
    edge->sums[0] = 0;
    gaussian_weights(variance, radius, edge->sums + 1);
    for (int i = 1; i <= 2 * radius + 1; i++) {
        edge->sums[i] += edge->sums[i - 1];
    }
    edge->inked = radius;
    while (edge->inked > 0 && edge->sums[radius - edge->inked + 1] * alpha < 0.5F) {
        edge->inked--;
    }
}

/* How much a pixel gets of all that lies before `place`. */
static float edge_share(const EdgeTable *edge, double place, int pixel) {
    double depth = place - pixel + edge->radius;
    if (depth <= 0 || depth >= 2 * edge->radius + 1) {
        return depth > 0;
    }
    const float *pair = &edge->sums[(int)depth];
    return pair[0] + (pair[1] - pair[0]) * (float)(depth - (int)depth);
}

/* Along one axis: what lies from `near` to `far` in from either end of `low`…`high`. */
typedef struct {
    double low, high, near, far;
    bool skips_low, skips_high;
} Bands;

static float bands_share(const EdgeTable *edge, const Bands *bands, int pixel) {
    return (bands->skips_low ? 0
                             : edge_share(edge, bands->low + bands->far, pixel) -
                                   edge_share(edge, bands->low + bands->near, pixel)) +
           (bands->skips_high ? 0
                              : edge_share(edge, bands->high - bands->near, pixel) -
                                    edge_share(edge, bands->high - bands->far, pixel));
}

/* A box, or a slice of one corner or of all four. */
typedef struct {
    Bands across, down;
    float alpha; /* below 0 for a slice */
} Slab;

typedef struct {
    const ItemJob *job;
    const Card *card;
    Pixel color;
    EdgeTable across, down;
    int box_count, count; /* of slabs, among which the boxes come first */
    Slab slabs[2 + MOST_SLICES];
    Rect area;   /* that it inks */
    Rect middle; /* the columns and the rows that no corner and no parallel edge reaches */
} CardCast;

static void add_box(CardCast *cast, Box box, double alpha) {
    if (alpha > 0) {
        cast->slabs[cast->count++] = (Slab){{box.min.x, box.max.x, 0, .far = (box.max.x - box.min.x) / 2},
                                            {box.min.y, box.max.y, 0, .far = (box.max.y - box.min.y) / 2},
                                            (float)alpha};
    }
}

/* At equal angles, each as wide as keeps its area. */
static void slice_corner(CardCast *cast, Box box, const RoundBox *round, int corner, int count) {
    bool is_alone = kinds_of_corner(round) > 1, is_right = corner & 1, is_low = corner & 2;
    Vec2 radius = {round->radius.x * round->shares[corner], round->radius.y * round->shares[corner]};
    double depth = 0, area = 0; /* so far, in a corner of radius 1 */
    for (int i = 1; i <= count; i++) {
        double sine, cosine;
        number_sin_cos(90.0 * i / count, &sine, &cosine);
        double next_depth = 1 - cosine, next_area = next_depth - M_PI_4 * i / count + sine * cosine / 2;
        double width = (next_area - area) / (next_depth - depth);
        cast->slabs[cast->count++] =
            (Slab){{box.min.x, box.max.x, 0, width * radius.x, is_alone && is_right, is_alone && !is_right},
                   {box.min.y, box.max.y, depth * radius.y, next_depth * radius.y, is_alone && is_low,
                    is_alone && !is_low},
                   (float)-round->alpha};
        depth = next_depth;
        area = next_area;
    }
}

static void add_slices(CardCast *cast, Box box, const RoundBox *round, Covariance covariance) {
    for (int corner = 0; corner < kinds_of_corner(round); corner++) {
        slice_corner(cast, box, round, corner, corner_slice_count(round, corner, covariance));
    }
}

static Box box_moved(Box box, Vec2 offset) {
    return (Box){point_step(box.min, offset, 1), point_step(box.max, offset, 1)};
}

/* The whole pixels inside a box, once its sides have come in by so much. It may be inside out. */
static Rect pixels_inside(Box box, double x, double y) {
    return (Rect){(int)ceil(box.min.x + x), (int)ceil(box.min.y + y), (int)floor(box.max.x - x),
                  (int)floor(box.max.y - y)};
}

static void plan_cast(CardCast *cast, const Cast *geometry) {
    const Card *card = cast->card;
    float alpha = (float)pixel_alpha(cast->color);
    edge_table_init(&cast->across, geometry->covariance.xx, alpha);
    edge_table_init(&cast->down, geometry->covariance.yy, alpha);
    Box fill = box_moved(card->fill.box, geometry->offset), rim = box_moved(card->rim.box, geometry->offset);
    cast->count = 0;
    add_box(cast, fill, card->fill.alpha);
    add_box(cast, rim, card->rim.alpha);
    cast->box_count = cast->count;
    add_slices(cast, fill, &card->fill, geometry->covariance);
    add_slices(cast, rim, &card->rim, geometry->covariance);
    Rect touched =
        rect_covering(card->rim.alpha > 0 ? rim : fill, (Rect){-2 * (int)MOST_SIDE, -2 * (int)MOST_SIDE,
                                                               2 * (int)MOST_SIDE, 2 * (int)MOST_SIDE});
    cast->area = rect_grown(touched, cast->across.inked, cast->down.inked);
    cast->middle = pixels_inside(fill, card->fill.radius.x + cast->across.radius,
                                 card->fill.radius.y + cast->down.radius);
}

/* The columns of a row that the card's own fill will cover. */
static Rect hidden_columns(const Card *card, int y) {
    const RoundBox *fill = &card->fill;
    bool is_straight = y >= fill->box.min.y + fill->radius.y && y + 1 <= fill->box.max.y - fill->radius.y;
    Rect hidden = pixels_inside(fill->box, is_straight ? 0 : fill->radius.x, 0);
    return card->is_opaque && !card->is_blurred && y >= hidden.top && y < hidden.bottom ? hidden : (Rect){0};
}

/* `profile` starts at `zone.left`. */
static void blend_row(const CardCast *cast, Rect zone, int y, Rect hidden, const float *profile,
                      float scale) {
    const ItemJob *job = cast->job;
    Rect parts[] = {zone, zone};
    parts[0].right = hidden.left < zone.right ? hidden.left : zone.right;
    parts[1].left = hidden.right > zone.left ? hidden.right : zone.left;
    bool is_split = hidden.left < hidden.right;
    for (int i = 0; i < (is_split ? 2 : 1); i++) {
        Rect part = is_split ? parts[i] : zone;
        if (part.left < part.right) {
            job->state->kernels->blend_profile(
                surface_at(&job->surface, part.left, y), part.right - part.left, cast->color,
                profile + (part.left - zone.left), scale * (float)pixel_alpha(cast->color));
        }
    }
}

/* Draws the sum of the first `count` slabs. */
static bool draw_zone(const CardCast *cast, Rect zone, int count) {
    if (rect_is_empty(zone)) {
        return true;
    }
    int width = zone.right - zone.left;
    float *profiles = malloc((size_t)(count + 1) * (size_t)width * sizeof *profiles);
    if (!profiles) {
        return job_fail(cast->job, RASTER_NO_MEMORY);
    }
    float *sum = profiles + (size_t)count * (size_t)width;
    bool has_profile[2 + MOST_SLICES] = {false};
    Tap taps[2 + MOST_SLICES];
    int tap_count = 0;
    for (int y = zone.top; y < zone.bottom; y++) {
        bool repeats = y > zone.top && y > cast->middle.top && y < cast->middle.bottom;
        tap_count = repeats ? tap_count : 0;
        for (int i = 0; i < count && !repeats; i++) {
            const Slab *slab = &cast->slabs[i];
            float weight = bands_share(&cast->down, &slab->down, y) * slab->alpha;
            if (weight == 0) {
                continue;
            }
            taps[tap_count++] = (Tap){i * width, weight};
            for (int x = 0; x < width && !has_profile[i]; x++) {
                profiles[i * width + x] = bands_share(&cast->across, &slab->across, zone.left + x);
            }
            has_profile[i] = true;
        }
        if (tap_count > 1 && !repeats) {
            cast->job->state->kernels->weigh_taps(sum, width, profiles, taps, tap_count);
        }
        if (tap_count > 0) {
            blend_row(cast, zone, y, hidden_columns(cast->card, y),
                      tap_count > 1 ? sum : profiles + taps[0].offset, tap_count > 1 ? 1 : taps[0].weight);
        }
    }
    free(profiles);
    return true;
}

static bool draw_cast(const ItemJob *job, const Card *card, const Shadow *shadow) {
    Cast geometry = cast_make(job->item, shadow);
    CardCast cast;
    cast.job = job;
    cast.card = card;
    cast.color = shadow ? shadow->color : card->color | PIXEL_BLACK;
    plan_cast(&cast, &geometry);
    Rect zones[] = {cast.area, cast.area, cast.area};
    zones[0].right = zones[1].left = cast.middle.left;
    zones[1].right = zones[2].left =
        cast.middle.right > cast.middle.left ? cast.middle.right : cast.middle.left;
    bool ok = true;
    for (int i = 0; i < job->surface.clips->count; i++) {
        Rect clip = rect_intersect(job->surface.clips->rects[i], cast.area);
        for (int k = 0; ok && k < 3; k++) {
            ok = draw_zone(&cast, rect_intersect(zones[k], clip), k == 1 ? cast.box_count : cast.count);
        }
    }
    return ok;
}

bool card_draw(const ItemJob *job, const Card *card) {
    const Effect *effect = job->item->layer.effect;
    for (size_t i = 0; i < effect->shadow_count; i++) {
        if (!draw_cast(job, card, &effect->shadows[i])) {
            return false;
        }
    }
    return !card->is_blurred || draw_cast(job, card, NULL);
}
