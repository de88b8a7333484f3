/* One open reel, decoded a frame at a time into pictures that draw lists can keep. */
#ifndef ANIM_ENGINE_PLAYER_H
#define ANIM_ENGINE_PLAYER_H

#include "scene/video.h"

typedef struct Player Player;

/* A frame of a video. Text is painted with cells of this many pixels, and a drawing as one such cell. For
 * images they are 0. */
typedef struct {
    int64_t index;
    int cell_width, cell_height;
} PlayerFrame;

static inline bool player_frames_equal(PlayerFrame a, PlayerFrame b) {
    return a.index == b.index && a.cell_width == b.cell_width && a.cell_height == b.cell_height;
}

/* `latest_stamp` is shared by all players whose pictures may be compared. Here and below, a failure has been
 * reported, unless it was cancelled, and the player is then only fit to be freed. */
Player *player_create(const Video *video, uint64_t *latest_stamp);
void player_free(Player *player);
const FrameSource *player_source(const Player *player);

/* The picture is borrowed until the next call, and doesn't change while anything else has a share of it. It
 * is the same as the last one if no pixel differs. */
Mipmap *player_show(Player *player, PlayerFrame frame);

#endif
