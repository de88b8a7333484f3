/* Each tile of the picture is stamped when its pixels change. A picture that no list holds any longer is used
 * again, and only the tiles whose stamps are out of date are copied into it. */
#include "engine/player.h"

#include "cells/cell_painter.h"
#include "reel/reel.h"

#include <stdlib.h>

struct Player {
    FrameSource *source;
    Vec2 natural_size;
    Viewer *viewer;
    Diagnostics *diagnostics;
    uint64_t *latest_stamp;
    PlayerFrame frame;
    Mipmap *current;  /* shows `frame`; NULL before the first, and when its size has changed */
    uint64_t *stamps; /* of its tiles, and then of the next frame's */
    Buffer pictures;  /* a pointer to each that it has a share of */
    /* For text. */
    CellPainter *painter;
    Pixmap canvas;
};

static size_t picture_count(const Player *player) {
    return player->pictures.length / sizeof(Mipmap *);
}

static Mipmap *picture_at(const Player *player, size_t index) {
    return ((Mipmap **)player->pictures.data)[index];
}

static void forget_pictures(Player *player) {
    for (size_t i = 0; i < picture_count(player); i++) {
        mipmap_release(picture_at(player, i));
    }
    buffer_free(&player->pictures);
    free(player->stamps);
    cell_painter_free(player->painter);
    pixmap_free(&player->canvas);
    player->pictures = (Buffer){0};
    player->current = NULL;
    player->stamps = NULL;
    player->painter = NULL;
}

void player_free(Player *player) {
    forget_pictures(player);
    if (player->viewer) {
        player->source->type->viewer_free(player->viewer);
    }
    if (player->source) {
        player->source->type->free(player->source);
    }
    free(player);
}

Player *player_create(const Video *video, uint64_t *latest_stamp) {
    Player *player = calloc(1, sizeof *player);
    if (!player) {
        report_no_memory(video->request.diagnostics);
        return NULL;
    }
    player->diagnostics = video->request.diagnostics;
    player->latest_stamp = latest_stamp;
    player->natural_size = video->base.size;
    FrameSource *source = player->source = video_open(video);
    if (source) {
        unsigned wants = source->columns > 0 ? WANT_CELLS : WANT_PIXELS | WANT_ALONE | WANT_ROUGH_DAMAGE;
        player->viewer = source->type->viewer_create(source, wants);
    }
    if (!player->viewer) {
        player_free(player);
        return NULL;
    }
    return player;
}

const FrameSource *player_source(const Player *player) {
    return player->source;
}

static bool paint_cells(Player *player, PlayerFrame frame, Picture *picture) {
    if (!player->painter) {
        if (!pixmap_create(&player->canvas, player->source->columns * frame.cell_width,
                           player->source->rows * frame.cell_height)) {
            return report_no_memory(player->diagnostics);
        }
        player->painter =
            cell_painter_create(frame.cell_width, frame.cell_height, (FontFiles){0}, player->diagnostics);
    }
    picture->pixels = &player->canvas;
    picture->damage.count = 0;
    return player->painter &&
           cell_painter_update(player->painter, &player->canvas, picture->cells, &picture->damage);
}

static bool areas_match(const Pixmap *a, const Pixmap *b, Rect area) {
    size_t bytes = (size_t)(area.right - area.left) * sizeof(Pixel);
    for (int y = area.top; y < area.bottom; y++) {
        if (memcmp(pixmap_row(a, y) + area.left, pixmap_row(b, y) + area.left, bytes) != 0) {
            return false;
        }
    }
    return true;
}

/* Gives `stamp` to the tiles within `area` where `pixels` are not the current picture's. False if none is. */
static bool stamp_changes(Player *player, const Pixmap *pixels, Rect area, uint64_t stamp) {
    const Mipmap *current = player->current;
    bool changed = false;
    for (int row = area.top / MIPMAP_TILE; row * MIPMAP_TILE < area.bottom; row++) {
        uint64_t *stamps = player->stamps + (size_t)row * (size_t)current->tile_columns;
        for (int column = area.left / MIPMAP_TILE; column * MIPMAP_TILE < area.right; column++) {
            Rect tile = rect_intersect(mipmap_tile_run(current, row, column, column + 1), area);
            if (stamps[column] != stamp && !areas_match(current->levels, pixels, tile)) {
                stamps[column] = stamp;
                changed = true;
            }
        }
    }
    return changed;
}

/* One that no list holds, or else a new one. NULL without memory. */
static Mipmap *free_picture(Player *player, const Pixmap *like) {
    for (size_t i = 0; i < picture_count(player); i++) {
        if (atomic_load(&picture_at(player, i)->owners) == 1) {
            return picture_at(player, i);
        }
    }
    Mipmap *picture = buffer_reserve(&player->pictures, sizeof(Mipmap *))
                          ? mipmap_create(like->width, like->height, true)
                          : NULL;
    if (picture) {
        buffer_append(&player->pictures, (const void *)&picture, sizeof(Mipmap *));
    }
    return picture;
}

static size_t tile_count(const Mipmap *picture) {
    return (size_t)picture->tile_columns * (size_t)picture->tile_rows;
}

static bool stamp_everything(Player *player, size_t count, uint64_t stamp) {
    player->stamps = malloc(count * sizeof *player->stamps);
    for (size_t i = 0; player->stamps && i < count; i++) {
        player->stamps[i] = stamp;
    }
    return player->stamps != NULL;
}

/* Makes `current` hold the picture. False without memory. */
static bool keep_picture(Player *player, const Picture *picture) {
    uint64_t stamp = ++*player->latest_stamp;
    bool changed = !player->current;
    for (int i = 0; player->current && i < picture->damage.count; i++) {
        changed |= stamp_changes(player, picture->pixels, picture->damage.rects[i], stamp);
    }
    if (!changed) {
        return true;
    }
    Mipmap *kept = free_picture(player, picture->pixels);
    if (!kept || (!player->stamps && !stamp_everything(player, tile_count(kept), stamp))) {
        return false;
    }
    size_t next = 0;
    for (Rect run; !rect_is_empty(run = mipmap_next_difference(kept, player->stamps, &next));) {
        pixmap_copy(kept->levels, picture->pixels, run);
        mipmap_refresh(kept, run);
    }
    memcpy(kept->stamps, player->stamps, tile_count(kept) * sizeof *kept->stamps);
    player->current = kept;
    return true;
}

Mipmap *player_show(Player *player, PlayerFrame frame) {
    if (player->current && player_frames_equal(frame, player->frame)) {
        return player->current;
    }
    if (frame.cell_width != player->frame.cell_width || frame.cell_height != player->frame.cell_height) {
        forget_pictures(player);
    }
    FrameSource *source = player->source;
    if (reel_has_drawings(source)) {
        Matrix scale = {frame.cell_width / player->natural_size.x,  0, 0,
                        frame.cell_height / player->natural_size.y, 0, 0};
        reel_set_view(source, &(ReelView){frame.cell_width, frame.cell_height, scale});
    }
    Snapshot *snapshot = source->type->take(source, frame.index);
    Picture picture = {0};
    if (!snapshot || !source->type->show(player->viewer, snapshot, &picture) ||
        (source->columns > 0 && !paint_cells(player, frame, &picture))) {
        return NULL;
    }
    if (!keep_picture(player, &picture)) {
        report_no_memory(player->diagnostics);
        return NULL;
    }
    player->frame = frame;
    return player->current;
}
