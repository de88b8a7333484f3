#include "codec/palette/color_map.h"

/* Squared distances. */
#define CLOSE (10 * 10)
/* With two entries this near a cell's centre, one answer for the whole cell would add a noticeable error. It
 * also covers the cell's own corners, so an entry is always found for its own colour. */
#define CROWDED (6 * 6)
#define CELL_CROWDED 1

void color_plan_set_far(ColorPlan *plan, const Histogram *colors) {
    PaletteSearch search;
    palette_search_init(&search, &plan->palette);
    int worst = 0;
    for (size_t i = 0; i < colors->count; i += colors->count / 2048 + 1) {
        int distance = palette_search(&search, colors->items[i].color, 0).distance;
        worst = distance > worst ? distance : worst;
    }
    worst += worst / 2;
    plan->far = worst < FAR_LEAST ? FAR_LEAST : worst > FAR_MOST ? FAR_MOST : worst;
}

void color_map_init(ColorMap *map, const ColorPlan *plan) {
    map->plan = plan;
    palette_search_init(&map->search, &plan->palette);
}

static ColorMapping mapping_of(const ColorMap *map, PaletteMatch match) {
    return (ColorMapping)(match.index | MAPPING_KNOWN | (match.distance <= CLOSE ? MAPPING_CLOSE : 0) |
                          (match.distance > map->plan->far ? MAPPING_FAR : 0));
}

static ColorMapping map_cell(const ColorMap *map, Pixel color) {
    Pixel centre = (color & 0xfffcfcfcU) | 0x020202;
    PaletteMatch nearest = palette_search(&map->search, centre, 0);
    if (nearest.distance <= CROWDED &&
        palette_search(&map->search, centre, nearest.index).distance <= CROWDED) {
        return CELL_CROWDED;
    }
    return mapping_of(map, nearest);
}

ColorMapping color_map_search(ColorMap *map, Pixel color) {
    ColorMapping *cell = &map->cells[color_cell(color)];
    if (*cell == 0) {
        *cell = map_cell(map, color);
    }
    if (*cell != CELL_CROWDED) {
        return *cell;
    }
    uint32_t *cached = &map->cache[pixel_hash(color, COLOR_CACHE_BITS)];
    if (*cached >> 24 == 0 || (*cached | PIXEL_BLACK) != color) {
        *cached = (color & ~PIXEL_BLACK) | (uint32_t)palette_search(&map->search, color, 0).index << 24;
    }
    return (ColorMapping)(*cached >> 24 | MAPPING_CACHED);
}
