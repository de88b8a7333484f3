#include "api/trails.h"

#include "cells/grid.h"

static bool trails_allocate(Trails *trails) {
    const SceneLook *look = trails->look;
    if (look->columns > 0) {
        return trails->cells.cells || cell_grid_create(&trails->cells, look->columns, look->rows);
    }
    if (!trails->painter) {
        trails->painter = scene_painter_create(trails->context);
    }
    return trails->painter &&
           (trails->pixels.pixels || pixmap_create(&trails->pixels, look->width, look->height));
}

static bool trails_draw(Trails *trails, const DrawList *list, Damage *changed) {
    bool first = trails->drawn == 0;
    if (trails->cells.cells) {
        return grid_draw(&trails->cells, list, first, trails->context->diagnostics);
    }
    Damage damage = {0};
    bool drawn = first ? painter_update(trails->painter, &trails->pixels, NULL, list, &damage)
                       : painter_overlay(trails->painter, &trails->pixels, list, &damage);
    for (int i = 0; i < damage.count; i++) {
        damage_add(changed, damage.rects[i]);
    }
    return drawn;
}

static bool trails_copy(const Trails *trails, SceneSnapshot *snapshot) {
    const CellGrid *cells = &trails->cells;
    if (cells->cells) {
        if (!cell_grid_create(&snapshot->cells, cells->columns, cells->rows)) {
            return false;
        }
        snapshot->base.weight = (size_t)cells->columns * (size_t)cells->rows * sizeof(Cell);
        memcpy(snapshot->cells.cells, cells->cells, snapshot->base.weight);
        snapshot->cells.foreground = cells->foreground;
        snapshot->cells.background = cells->background;
        return true;
    }
    const Pixmap *pixels = &trails->pixels;
    if (!pixmap_create(&snapshot->pixels, pixels->width, pixels->height)) {
        return false;
    }
    snapshot->base.weight = (size_t)pixels->width * (size_t)pixels->height * sizeof(Pixel);
    pixmap_copy(&snapshot->pixels, pixels, pixmap_rect(pixels));
    return true;
}

bool trails_take(Trails *trails, Engine *engine, double fps, int64_t frame, SceneSnapshot *snapshot) {
    if (!trails_allocate(trails)) {
        return report_no_memory(trails->context->diagnostics);
    }
    if (trails->drawn > frame + 1) {
        trails->drawn = 0;
    }
    snapshot->earlier_frame = trails->drawn - 1;
    snapshot->frame = frame;
    for (; trails->drawn <= frame; trails->drawn++) {
        bool found = context_keeps_going(trails->context) && engine_seek(engine, (double)trails->drawn / fps);
        DrawList *list = found ? engine_draw(engine, &trails->look->draw) : NULL;
        if (!list) {
            return false;
        }
        bool drawn = trails_draw(trails, list, &snapshot->damage);
        draw_list_free(list);
        if (!drawn) {
            trails->drawn = 0; /* the canvas holds part of a frame */
            return false;
        }
    }
    return trails_copy(trails, snapshot) || report_no_memory(trails->context->diagnostics);
}

void trails_free(Trails *trails) {
    if (trails->painter) {
        painter_free(trails->painter);
    }
    pixmap_free(&trails->pixels);
    cell_grid_free(&trails->cells);
}
