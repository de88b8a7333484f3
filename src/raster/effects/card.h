/* The fast path for cards: layers whose shape is one upright rounded rectangle. Its blur is worked out from
 * its edges, so nothing is drawn aside, and a wider blur costs only the further pixels that it covers. */
#ifndef ANIM_RASTER_EFFECTS_CARD_H
#define ANIM_RASTER_EFFECTS_CARD_H

#include "raster/item.h"

/* On the canvas. */
typedef struct {
    Box box;
    Vec2 radius;      /* of the largest corner */
    double shares[4]; /* of that in each corner: top left, top right, bottom left, bottom right */
    double alpha;     /* what it adds to the layer's */
} RoundBox;

typedef struct {
    RoundBox fill, rim; /* the rim is the outside of its stroke, or has an alpha of 0 */
    bool is_opaque;     /* within `fill` */
    bool is_blurred;    /* the layer is then one shape of one colour */
    Pixel color;
} Card;

/* False unless the filtered layer is a card. `canvas` is that of what it holds. `bounds` are the layer's own
 * and then theirs, or NULL. */
bool card_find(const DrawItem *layer, Rect canvas, const Rect *bounds, Card *card);
/* Whether both cast the same. */
bool card_equal(const Card *a, const Card *b);
/* Draws the shadows on the job's surface, and also the picture if that is blurred. */
bool card_draw(const ItemJob *job, const Card *card);

#endif
