/* From any colour to its entry in a palette. The answer depends on the colour alone, never on what
 * was asked before. */
#ifndef ANIM_CODEC_PALETTE_COLOR_MAP_H
#define ANIM_CODEC_PALETTE_COLOR_MAP_H

#include "codec/palette/histogram.h"
#include "codec/palette/palette.h"

/* The range of ColorPlan.far. */
#define FAR_LEAST (20 * 20)
#define FAR_MOST (56 * 56)

/* A palette, and the limit of the colours that it can stand for. */
typedef struct {
    Palette palette;
    int far;           /* the squared distance beyond which a colour needs an entry of its own */
    bool rounds_bands; /* the flat steps of a slow gradient need no entries of their own */
    bool takes_turns;  /* other plans may stand in for it in some frames */
} ColorPlan;

/* Sets `far` beyond the distance of nearly all the `colors` that the palette was made from. */
void color_plan_set_far(ColorPlan *plan, const Histogram *colors);

/* A ColorMapping is an index in the low byte, and these. */
enum {
    MAPPING_KNOWN = 0x100,
    MAPPING_CLOSE = 0x200, /* the entry is hard to tell from the colour */
    MAPPING_FAR = 0x400,
    MAPPING_CACHED = MAPPING_KNOWN | MAPPING_CLOSE, /* what holds for every colour in the cache */
};
typedef uint16_t ColorMapping;

#define COLOR_CELLS (1 << 18) /* 6 bits a channel */
#define COLOR_CACHE_BITS 14

/* One thread's own, filled as it is used. */
typedef struct {
    const ColorPlan *plan;
    PaletteSearch search;
    /* Without MAPPING_KNOWN, a cell is new, or so near several entries that its colours go through `cache`.
     */
    ColorMapping cells[COLOR_CELLS];
    uint32_t cache[1 << COLOR_CACHE_BITS]; /* a colour with its index in place of the alpha, or 0 */
} ColorMap;

/* `map` is zeroed, and `plan` outlives it. */
void color_map_init(ColorMap *map, const ColorPlan *plan);
ColorMapping color_map_search(ColorMap *map, Pixel color);

static inline uint32_t color_cell(Pixel color) {
    return (color >> 2 & 0x3f) | (color >> 4 & 0xfc0) | (color >> 6 & 0x3f000);
}

/* `color` is opaque. */
static inline ColorMapping color_map_find(ColorMap *map, Pixel color) {
    ColorMapping mapping = map->cells[color_cell(color)];
    return mapping & MAPPING_KNOWN ? mapping : color_map_search(map, color);
}

#endif
