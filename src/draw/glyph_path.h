/* A glyph's outline as a path. */
#ifndef ANIM_DRAW_GLYPH_PATH_H
#define ANIM_DRAW_GLYPH_PATH_H

#include "draw/path.h"
#include "text/runs.h"

/* Memory that one glyph after another is traced in. Zeroed, it is ready. */
typedef struct {
    Buffer verbs, points;
} GlyphTracer;

void glyph_tracer_free(GlyphTracer *tracer);

/* Builds in the arena, with y down and `scale` units to a font unit. NULL without memory. */
const Path *glyph_path(GlyphTracer *tracer, GlyphLoader *loader, const GlyphRun *run, uint32_t glyph,
                       Vec2 origin, double scale, Arena *arena);

#endif
