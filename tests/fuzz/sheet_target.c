/* A sprite sheet's JSON, with its frames drawn. What follows a form feed stands for every related pack. */
#include "codec/sheet/json.h"
#include "raster/painter.h"
#include "targets.h"

#define MOST_DRAWN 3

typedef struct {
    Arena arena;
    Diagnostics *diagnostics;
    Pixmap image;
    Str pack;
} SheetFiles;

static const Pixmap *load_image(void *context, SheetLink link) {
    (void)link;
    return &((SheetFiles *)context)->image;
}

static const Source *load_pack(void *context, SheetLink link) {
    (void)link;
    SheetFiles *files = context;
    return source_decode(&files->arena, "pack.json", files->pack, files->diagnostics);
}

static void require_sound(const Sheet *sheet) {
    REQUIRE(sheet->count >= 1);
    for (size_t i = 0; i < sheet->count; i++) {
        const SheetFrame *frame = &sheet->frames[i];
        Rect area = frame->piece.area, inside = rect_intersect(area, pixmap_rect(frame->piece.pixmap));
        REQUIRE(rect_is_empty(area) || memcmp(&area, &inside, sizeof area) == 0);
        REQUIRE(frame->duration >= 0 && frame->size.x >= 0 && frame->size.y >= 0);
    }
    for (size_t i = 0; i < sheet->tag_count; i++) {
        REQUIRE(sheet->tags[i].count >= 1);
        for (size_t j = 0; j < sheet->tags[i].count; j++) {
            REQUIRE(sheet->tags[i].frames[j] < sheet->count);
        }
    }
}

static bool draw_sheet(const Sheet *sheet, Diagnostics *diagnostics) {
    DrawItem items[MOST_DRAWN];
    DrawList list = {.items = items, .count = sheet->count < MOST_DRAWN ? sheet->count : MOST_DRAWN};
    for (size_t i = 0; i < list.count; i++) {
        items[i] = (DrawItem){.kind = DRAW_IMAGE,
                              .opacity = 1,
                              .transform = sheet->frames[i].place,
                              .image = {.piece = &sheet->frames[i].piece, .smooth = i == 1}};
    }
    Painter *painter = painter_create(diagnostics);
    Pixmap canvas;
    Damage damage;
    REQUIRE(painter && pixmap_create(&canvas, 12, 12));
    bool drawn = painter_update(painter, &canvas, NULL, &list, &damage);
    pixmap_free(&canvas);
    painter_free(painter);
    return drawn;
}

void fuzz_sheet(Str input) {
    const char *feed = memchr(input.data, '\f', input.length);
    Str json = {input.data, feed ? (size_t)(feed - input.data) : input.length};
    SheetFiles files = {.diagnostics = diagnostics_create(),
                        .pack = feed ? (Str){feed + 1, input.length - json.length - 1} : json};
    REQUIRE(pixmap_create(&files.image, 32, 16));
    Arena scratch = {0};
    SheetLoader loader = {&files.arena, &scratch, files.diagnostics, load_image, load_pack, &files};
    const Source *source = source_decode(&files.arena, "fuzz.json", json, files.diagnostics);
    const Sheet *sheet = source ? sheet_from_json(&loader, source) : NULL;
    arena_free(&scratch);
    if (sheet) {
        require_sound(sheet);
    }
    bool drawn = sheet && draw_sheet(sheet, files.diagnostics);
    pixmap_free(&files.image);
    arena_free(&files.arena);
    fuzz_finish(files.diagnostics, drawn);
}
