/* Draw lists to pixels. One Painter belongs to one thread; its caches never change what it draws. */
#ifndef ANIM_RASTER_PAINTER_H
#define ANIM_RASTER_PAINTER_H

#include "base/diagnostics.h"
#include "draw/draw_list.h"
#include "platform/cancel.h"

typedef struct Painter Painter;

Painter *painter_create(Diagnostics *diagnostics);
void painter_free(Painter *painter);
/* `cancel` is asked now and then within a slow frame. */
void painter_allow_cancel(Painter *painter, Cancel cancel);

/* Turns `canvas`, which shows `shown`, into `list`, redrawing only where the lists differ, and sets `damage`
 * to that. With a NULL `shown` it draws everything. The pixels are the same either way; wholly transparent
 * ones are 0. */
bool painter_update(Painter *painter, Pixmap *canvas, const DrawList *shown, const DrawList *list,
                    Damage *damage);
/* Draws the items over what is there, without the background. */
bool painter_overlay(Painter *painter, Pixmap *canvas, const DrawList *list, Damage *damage);
/* Reports what drawing the list on a canvas of this size would, as far as that can be told without drawing.
 * If it sets `*is_in_doubt`, only painter_update can tell the rest. */
bool painter_assess(Painter *painter, int width, int height, const DrawList *list, bool *is_in_doubt);

#endif
