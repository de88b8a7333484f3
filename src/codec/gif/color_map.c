#include "codec/gif/color_map.h"

#define CLOSE (10 * 10)
/* With two entries this near a cell's centre, one answer for the whole cell would add a noticeable error. It
 * also covers the cell's own corners, so an entry is always found for its own colour. */
#define CROWDED (6 * 6)
#define CELL_CROWDED 1

void color_map_init(ColorMap *map, const ColorPlan *plan) {
    map->plan = plan;
    palette_search_init(&map->search, &plan->palette);
}

static Mapping mapping_of(const ColorMap *map, Match match) {
    return (Mapping)(match.index | MAPPING_KNOWN | (match.distance <= CLOSE ? MAPPING_CLOSE : 0) |
                     (match.distance > map->plan->far ? MAPPING_FAR : 0));
}

static Mapping map_cell(const ColorMap *map, Pixel color) {
    Pixel centre = (color & 0xfffcfcfcU) | 0x020202;
    Match nearest = palette_search(&map->search, centre, 0);
    if (nearest.distance <= CROWDED &&
        palette_search(&map->search, centre, nearest.index).distance <= CROWDED) {
        return CELL_CROWDED;
    }
    return mapping_of(map, nearest);
}

Mapping color_map_search(ColorMap *map, Pixel color) {
    Mapping *cell = &map->cells[color_cell(color)];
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
    return (Mapping)(*cached >> 24 | MAPPING_CACHED);
}
