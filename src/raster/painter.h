/* Draw lists to pixels. One Painter belongs to one thread; its caches never change what it draws. */
#ifndef ANIM_RASTER_PAINTER_H
#define ANIM_RASTER_PAINTER_H

#include "base/diagnostics.h"
#include "draw/draw_list.h"

typedef struct Painter Painter;

Painter *painter_create(Diagnostics *diagnostics);
void painter_free(Painter *painter);
/* `keep_going` is asked now and then within a slow frame. On false, drawing fails without a report. */
void painter_allow_cancel(Painter *painter, bool (*keep_going)(void *context), void *context);

/* Turns `canvas`, which shows `shown`, into `list`, redrawing only where the lists differ, and sets `damage`
 * to that. With a NULL `shown` it draws everything. The pixels are the same either way; wholly transparent
 * ones are 0. */
bool painter_update(Painter *painter, Pixmap *canvas, const DrawList *shown, const DrawList *list,
                    Damage *damage);
/* Draws the items over what is there, without the background. */
bool painter_overlay(Painter *painter, Pixmap *canvas, const DrawList *list, Damage *damage);

#endif
