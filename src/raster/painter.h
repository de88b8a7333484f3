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

#endif
