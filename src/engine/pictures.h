/* Gets the pictures of a draw list ready: decodes its videos' frames, and builds the levels that it samples.
 */
#ifndef ANIM_ENGINE_PICTURES_H
#define ANIM_ENGINE_PICTURES_H

#include "engine/player.h"

#define MOST_PLAYERS 128 /* each holds a file open, and perhaps a process */

typedef struct {
    Player *player;
    const Video *video;
    uint32_t node;       /* the key of the item that it last played for */
    PlayerFrame frame;   /* the latest that it showed; its index is -1 before the first */
    const Mipmap *shown; /* only to tell a new picture from that frame's */
    int64_t used;        /* the number of the latest list that it served */
    double bytes;        /* an estimate */
} PlayerSlot;

/* The reels that an engine has open. Zeroed, it has none. */
typedef struct {
    PlayerSlot slots[MOST_PLAYERS];
    int count;
    int64_t lists;
    uint64_t latest_stamp;
} Players;

/* False after a report, or if it was cancelled. The list can then only be freed. */
bool pictures_prepare(Players *players, DrawList *list, Diagnostics *diagnostics);
void players_close(Players *players);

#endif
