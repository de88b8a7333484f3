/* An SVG file, drawn as it is and then as an `svg` node may change it. */
#include "codec/svg/svg.h"
#include "raster/painter.h"
#include "targets.h"

#define SIDE 24

static DrawList *list_of(const Svg *svg, const SvgDrawing *drawing) {
    DrawList *list = draw_list_create();
    REQUIRE(list && svg_draw(svg, drawing, list));
    REQUIRE(list->count <= svg_draw_work(svg));
    return list;
}

/* Repainting from the first list to the second must give what drawing the second afresh does. */
static bool paint_lists(const DrawList *first, const DrawList *second, Diagnostics *diagnostics) {
    Painter *painter = painter_create(diagnostics);
    Pixmap repainted, fresh;
    Damage damage;
    REQUIRE(painter && pixmap_create(&repainted, SIDE, SIDE) && pixmap_create(&fresh, SIDE, SIDE));
    bool drawn = painter_update(painter, &repainted, NULL, first, &damage) &&
                 painter_update(painter, &repainted, first, second, &damage) &&
                 painter_update(painter, &fresh, NULL, second, &damage);
    REQUIRE(!drawn || memcmp(repainted.pixels, fresh.pixels, sizeof(Pixel) * SIDE * SIDE) == 0);
    pixmap_free(&repainted);
    pixmap_free(&fresh);
    painter_free(painter);
    return drawn;
}

static bool draw_svg(const Svg *svg, size_t choice, Diagnostics *diagnostics) {
    Vec2 size = svg_size(svg);
    REQUIRE(size.x > 0 && size.y > 0 && isfinite(size.x) && isfinite(size.y));
    Matrix fit = {SIDE / size.x, 0, 0, SIDE / size.y, 0, 0};
    SvgDrawing plain = SVG_DRAWING(fit), changed = plain;
    const Str id = str_from("a");
    const Paint fill = {.color = PIXEL_WHITE};
    changed.color = pixel_rgba(200, 0, 90, 128);
    changed.fill = choice & 1 ? &fill : NULL;
    changed.trim_to = choice & 2 ? 0.4 : 1;
    changed.part = choice & 4 ? id : (Str){0};
    changed.hidden = &id;
    changed.hidden_count = (choice & 12) == 8;
    DrawList *first = list_of(svg, &plain), *second = list_of(svg, &changed);
    bool drawn = paint_lists(first, second, diagnostics);
    draw_list_free(first);
    draw_list_free(second);
    return drawn;
}

void fuzz_svg(Str input) {
    Diagnostics *diagnostics = diagnostics_create();
    (void)svg_sniff(input);
    Svg *svg = svg_load("fuzz.svg", input, NULL, diagnostics, (Cancel){0});
    bool drawn = svg && draw_svg(svg, input.length, diagnostics);
    svg_free(svg);
    fuzz_finish(diagnostics, drawn);
}
