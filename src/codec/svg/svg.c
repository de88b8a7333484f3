#include "codec/svg/svg.h"

#include "base/number.h"
#include "draw/path_svg.h"

#include <expat.h>
#include <stdlib.h>

#define MOST_PATHS 256

struct Svg {
    Arena arena;
    Vec2 size;
    struct {
        const Path *path;
        Str id;
    } paths[MOST_PATHS];
    size_t count;
};

bool svg_sniff(Str head) {
    return str_find(head, str_from("<svg")) != NULL;
}

static Str attribute(const char **attributes, const char *name) {
    while (*attributes && strcmp(*attributes, name) != 0) {
        attributes += 2;
    }
    return str_from(*attributes ? attributes[1] : "");
}

static void start_element(void *context, const char *name, const char **attributes) {
    Svg *svg = context;
    char problem[PATH_PROBLEM_SIZE];
    if (strcmp(name, "svg") == 0) {
        number_scan(attribute(attributes, "width"), &svg->size.x);
        number_scan(attribute(attributes, "height"), &svg->size.y);
    } else if (strcmp(name, "path") == 0 && svg->count < MOST_PATHS) {
        svg->paths[svg->count].path = path_from_svg(&svg->arena, attribute(attributes, "d"), problem);
        svg->paths[svg->count].id = arena_str(&svg->arena, attribute(attributes, "id"));
        svg->count += svg->paths[svg->count].path != NULL;
    }
}

Svg *svg_load(const char *path, Str bytes, Files *files, Diagnostics *diagnostics, Cancel cancel) {
    (void)files, (void)cancel;
    Svg *svg = calloc(1, sizeof *svg);
    XML_Parser parser = XML_ParserCreate(NULL);
    bool ok = svg && parser;
    if (ok) {
        svg->size = (Vec2){300, 150};
        XML_SetUserData(parser, svg);
        XML_SetStartElementHandler(parser, start_element);
        ok = XML_Parse(parser, bytes.data, (int)bytes.length, 1) == XML_STATUS_OK;
    }
    XML_ParserFree(parser);
    if (!ok) {
        report_file(diagnostics, SEVERITY_ERROR, path, "this is not well-formed XML");
        svg_free(svg);
    }
    return ok ? svg : NULL;
}

void svg_free(Svg *svg) {
    if (svg) {
        arena_free(&svg->arena);
        free(svg);
    }
}

Vec2 svg_size(const Svg *svg) {
    return svg->size;
}

size_t svg_memory(const Svg *svg) {
    return svg->arena.size;
}

size_t svg_load_work(const Svg *svg) {
    return svg->count;
}

size_t svg_draw_work(const Svg *svg) {
    return svg->count;
}

bool svg_has_id(const Svg *svg, Str id) {
    for (size_t i = 0; i < svg->count; i++) {
        if (str_equal(svg->paths[i].id, id)) {
            return true;
        }
    }
    return false;
}

void svg_suggest_id(const Svg *svg, Suggestion *suggestion) {
    for (size_t i = 0; i < svg->count; i++) {
        suggestion_offer(suggestion, svg->paths[i].id);
    }
}

bool svg_draw(const Svg *svg, const SvgDrawing *drawing, DrawList *list) {
    for (size_t i = 0; i < svg->count; i++) {
        DrawItem *item = draw_list_add(list);
        if (!item) {
            return false;
        }
        *item = (DrawItem){.kind = DRAW_PATH,
                           .key = drawing->key,
                           .opacity = 1,
                           .transform = drawing->transform,
                           .paint = drawing->fill ? *drawing->fill : (Paint){drawing->color, NULL},
                           .origin = drawing->origin,
                           .path = svg->paths[i].path};
    }
    return true;
}
