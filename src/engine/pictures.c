/* Going back in a reel may start it over, so each node keeps its player from frame to frame. Nodes that show
 * the same frame of one reel share a player. Which one serves a node never changes the pixels. */
#include "engine/pictures.h"

#include "frames/filters.h"
#include "reel/reel.h"

#include <inttypes.h>

#define MOST_IDLE_LISTS 100 /* then a player is closed */
#define MOST_PLAYER_BYTES ((double)LIMIT_LIVE_BYTES)
#define PLAYER_BYTES_PER_PIXEL 16 /* the decoder's pictures and our own */

#define MOST_TEXT_PIXELS ((double)LIMIT_IMAGE_PIXELS / 8)
#define LEAST_CELL_PIXELS 4
#define FINE_CELL_PIXELS                                                                                     \
    16 /* narrower cells are painted at twice their size, unless that is whole pixels                        \
        */

/* One item that shows a video. */
typedef struct {
    Players *players;
    DrawList *list;
    DrawItem *item;
    Diagnostics *diagnostics;
    PlayerFrame frame;
    bool is_pixel_for_pixel; /* text that is painted at just the size that it is shown */
} Showing;

static void close_slot(Players *players, PlayerSlot *slot) {
    player_free(slot->player);
    *slot = players->slots[--players->count];
}

void players_close(Players *players) {
    while (players->count > 0) {
        close_slot(players, players->slots);
    }
}

static bool is_busy(const Players *players, const PlayerSlot *slot) {
    return slot->used == players->lists;
}

/* NULL if all are busy. */
static PlayerSlot *longest_idle(Players *players) {
    PlayerSlot *found = NULL;
    for (PlayerSlot *slot = players->slots; slot < players->slots + players->count; slot++) {
        if (!is_busy(players, slot) && (!found || slot->used < found->used)) {
            found = slot;
        }
    }
    return found;
}

static double open_bytes(const Players *players) {
    double bytes = 0;
    for (int i = 0; i < players->count; i++) {
        bytes += players->slots[i].bytes;
    }
    return bytes;
}

static bool report_too_many(const Showing *showing, bool by_count) {
    Span span = *showing->item->origin;
    int64_t frame = showing->list->frame;
    Diagnostic *error =
        by_count
            ? report(showing->diagnostics, SEVERITY_ERROR, span,
                     "frame %" PRId64 " passes the limit of %d videos playing at once", frame, MOST_PLAYERS)
            : report(showing->diagnostics, SEVERITY_ERROR, span,
                     "the videos of frame %" PRId64 " together pass the limit of %zu MiB of memory", frame,
                     LIMIT_LIVE_BYTES >> 20);
    diagnostic_hint(error,
                    "nodes that show the same frame of one file count once; for many copies of a short "
                    "animation, use `sprite`");
    return false;
}

/* Closes idle players until there is room for this many more, of this size in all. */
static bool make_room(const Showing *showing, int count, double bytes) {
    Players *players = showing->players;
    while (players->count + count > MOST_PLAYERS || open_bytes(players) + bytes > MOST_PLAYER_BYTES) {
        PlayerSlot *idle = longest_idle(players);
        if (!idle) {
            return report_too_many(showing, players->count + count > MOST_PLAYERS);
        }
        close_slot(players, idle);
    }
    return true;
}

static PlayerSlot *open_slot(const Showing *showing) {
    Players *players = showing->players;
    const Video *video = showing->item->picture->video;
    double pixels = video->base.size.x * video->base.size.y;
    double bytes = fmin(pixels, (double)LIMIT_IMAGE_PIXELS) * PLAYER_BYTES_PER_PIXEL;
    Player *player = make_room(showing, 1, bytes) ? player_create(video, &players->latest_stamp) : NULL;
    if (!player) {
        return NULL;
    }
    PlayerSlot *slot = &players->slots[players->count++];
    *slot = (PlayerSlot){player, video, showing->item->key, {.index = -1}, .bytes = bytes};
    return slot;
}

/* Text and drawings are painted at the size that they have on the canvas, so that they are sharp at any. */
static void choose_cell(Showing *showing, const FrameSource *source) {
    Matrix m = picture_to_canvas(showing->item->picture, &showing->item->transform);
    Vec2 natural = showing->item->picture->video->base.size;
    double columns = fmax(source->columns, 1), rows = fmax(source->rows, 1);
    Vec2 cell = {sqrt(m.a * m.a + m.b * m.b) * natural.x / columns,
                 sqrt(m.c * m.c + m.d * m.d) * natural.y / rows};
    bool is_whole = m.b == 0 && m.c == 0 && number_is_whole(cell.x) && number_is_whole(cell.y);
    double factor = !is_whole && showing->item->picture->smooth && cell.x < FINE_CELL_PIXELS ? 2 : 1;
    double most = MOST_TEXT_PIXELS / columns / rows; /* in one cell */
    Vec2 painted = {fmin(fmax(number_ceil(cell.x * factor), LEAST_CELL_PIXELS), most),
                    fmin(fmax(number_ceil(cell.y * factor), LEAST_CELL_PIXELS), most)};
    double shrink = fmin(sqrt(most / painted.x / painted.y), 1);
    showing->frame.cell_width = (int)fmax(painted.x * shrink, 1);
    showing->frame.cell_height = (int)fmax(painted.y * shrink, 1);
    showing->is_pixel_for_pixel = is_whole && number_equal(showing->frame.cell_width, cell.x) &&
                                  number_equal(showing->frame.cell_height, cell.y);
}

/* Any player of the video can tell. */
static void choose_frame(Showing *showing, const PlayerSlot *slot) {
    const FrameSource *source = player_source(slot->player);
    showing->frame.index = frame_showing_at(source, showing->item->picture->time);
    if (source->columns > 0 || reel_has_drawings(source)) {
        choose_cell(showing, source);
    }
}

static PlayerSlot *any_slot(Players *players, const Video *video) {
    for (PlayerSlot *slot = players->slots; slot < players->slots + players->count; slot++) {
        if (slot->video == video) {
            return slot;
        }
    }
    return NULL;
}

/* One that has just shown the frame; else the node's own; else, with `may_adopt`, the idle one that is
 * nearest before the frame. NULL if there is none of these. */
static PlayerSlot *find_slot(const Showing *showing, bool may_adopt) {
    Players *players = showing->players;
    PlayerSlot *own = NULL, *nearest = NULL;
    for (PlayerSlot *slot = players->slots; slot < players->slots + players->count; slot++) {
        if (slot->video != showing->item->picture->video) {
            continue;
        }
        if (is_busy(players, slot)) {
            if (player_frames_equal(slot->frame, showing->frame)) {
                return slot;
            }
        } else if (slot->node == showing->item->key) {
            own = slot;
        } else if (may_adopt && slot->frame.index <= showing->frame.index &&
                   (!nearest || slot->frame.index > nearest->frame.index)) {
            nearest = slot;
        }
    }
    return own ? own : nearest;
}

/* The item was placed in the reel's own pixels, but text has been painted at another size. */
static void fit_text(const Showing *showing) {
    DrawItem *item = showing->item;
    PictureView *view = item->picture;
    const Pixmap *painted = view->mipmap->levels;
    Vec2 natural = view->video->base.size;
    Matrix scale = {painted->width / natural.x, 0, 0, painted->height / natural.y, 0, 0};
    view->part = matrix_apply_box(&scale, view->part);
    view->crop = matrix_apply_box(&scale, view->crop);
    view->is_oversampled = true;
    if (showing->is_pixel_for_pixel) { /* between two pixels it would blur */
        Matrix placed = picture_to_canvas(view, &item->transform);
        item->transform.e += number_round(placed.e) - placed.e;
        item->transform.f += number_round(placed.f) - placed.f;
    }
}

static bool show(const Showing *showing, PlayerSlot *slot) {
    Players *players = showing->players;
    Mipmap *picture = player_show(slot->player, showing->frame);
    if (!picture) {
        close_slot(players, slot);
        return false;
    }
    showing->item->picture->mipmap = mipmap_share(picture);
    showing->list->picture_bytes += picture != slot->shown ? picture->bytes : 0;
    if (showing->frame.cell_width > 0) {
        fit_text(showing);
    }
    slot->node = is_busy(players, slot) ? slot->node : showing->item->key;
    slot->frame = showing->frame;
    slot->shown = picture;
    slot->used = players->lists;
    slot->bytes = (double)picture->levels->width * picture->levels->height * PLAYER_BYTES_PER_PIXEL;
    return make_room(showing, 0, 0); /* enlarged text takes more than was foreseen */
}

/* Leaves the item as it is unless its node has a player, or another has just shown its frame. */
static bool play_if_ready(Showing *showing) {
    PlayerSlot *slot = any_slot(showing->players, showing->item->picture->video);
    if (slot) {
        choose_frame(showing, slot);
        slot = find_slot(showing, false);
    }
    return !slot || show(showing, slot);
}

static bool play(Showing *showing) {
    PlayerSlot *slot = any_slot(showing->players, showing->item->picture->video);
    slot = slot ? slot : open_slot(showing);
    if (!slot) {
        return false;
    }
    choose_frame(showing, slot);
    slot = find_slot(showing, true);
    slot = slot ? slot : open_slot(showing);
    return slot && show(showing, slot);
}

/* For each item that has no pixels yet. */
static bool for_each_video(Players *players, DrawList *list, bool (*action)(Showing *showing),
                           Diagnostics *diagnostics) {
    for (size_t i = 0; i < list->count; i++) {
        DrawItem *item = &list->items[i];
        if (item->kind == DRAW_PICTURE && !item->picture->mipmap &&
            (cancel_requested(item->picture->video->request.cancel) ||
             !action(&(Showing){players, list, item, .diagnostics = diagnostics}))) {
            return false;
        }
    }
    return true;
}

bool pictures_prepare(Players *players, DrawList *list, Diagnostics *diagnostics) {
    players->lists++;
    for (int i = players->count - 1; i >= 0; i--) {
        if (players->lists - players->slots[i].used > MOST_IDLE_LISTS) {
            close_slot(players, &players->slots[i]);
        }
    }
    if (!list->has_pictures) {
        return true;
    }
    /* Nodes take their own players first, so that no newcomer adopts one that is still wanted. */
    if (!for_each_video(players, list, play_if_ready, diagnostics) ||
        !for_each_video(players, list, play, diagnostics)) {
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        const DrawItem *item = &list->items[i];
        PictureSampling sampling;
        if (item->kind == DRAW_PICTURE && picture_sampling(item->picture, &item->transform, &sampling)) {
            mipmap_build(item->picture->mipmap, sampling.level);
        }
    }
    return true;
}
