/* Equal items are paired off in order, and all others are damage. Any such pairing is right, since a pixel
 * that only paired items touch gets the same items in the same order; a better one only saves work. */
#include "raster/list_diff.h"

#include "raster/effects/card.h"
#include "raster/effects/cast.h"
#include "raster/image/picture_shader.h"
#include "raster/item.h"

#define NO_ITEM UINT32_MAX
/* Up to this many changes are merged with care. More are gathered in a grid, at a fixed cost each. */
#define FEW_CHANGES 96
#define GRID_COLUMNS 8
#define GRID_ROWS (DAMAGE_RECTS / GRID_COLUMNS)
/* Damage that fills this much of its bounds is quicker to draw as one piece. */
#define DENSE_SHARE 0.75
/* Tracking one change costs about as much as redrawing this many pixels. */
#define PIXELS_PER_CHANGE 384

typedef struct {
    Arena *scratch;
    Rect canvas;
    Rect *changes;
    size_t change_count;
    size_t most_changes; /* past which the whole canvas is damage */
    size_t mismatches;   /* on the canvas or off it */
} Diff;

/* Siblings, with all that they hold. */
typedef struct {
    const DrawItem *items;
    size_t count;
} ItemRun;

/* The items of a run by hash, each chain in list order. */
typedef struct {
    uint32_t *heads, *next;
    size_t mask;
} ItemIndex;

static size_t item_hash(const DrawItem *item) {
    uint64_t x, y;
    memcpy(&x, &item->transform.e, sizeof x);
    memcpy(&y, &item->transform.f, sizeof y);
    uint64_t hash = ((uint64_t)item->key << 32 | item->paint.color) + item->kind;
    hash = (hash ^ x ^ x >> 32) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ y ^ (hash ^ y) >> 32) * 0x9e3779b97f4a7c15U;
    return (size_t)(hash >> 32);
}

static bool index_build(ItemIndex *index, ItemRun run, Arena *scratch) {
    size_t size = 4;
    while (size < 2 * run.count) {
        size *= 2;
    }
    *index = (ItemIndex){arena_array(scratch, size, sizeof(uint32_t)),
                         arena_array(scratch, run.count, sizeof(uint32_t)), size - 1};
    if (!index->heads || !index->next) {
        return false;
    }
    memset(index->heads, 0xff, size * sizeof(uint32_t));
    /* Siblings can only be walked forwards, so first link each to the one before. */
    uint32_t last = NO_ITEM;
    for (size_t i = 0; i < run.count; i += draw_item_extent(&run.items[i])) {
        index->next[i] = last;
        last = (uint32_t)i;
    }
    while (last != NO_ITEM) {
        uint32_t before = index->next[last], *head = &index->heads[item_hash(&run.items[last]) & index->mask];
        index->next[last] = *head;
        *head = last;
        last = before;
    }
    return true;
}

/* An item from `first` on that equals `item`. Only the first few with its hash are tried. */
static uint32_t index_find(ItemIndex *index, ItemRun run, size_t first, const DrawItem *item) {
    uint32_t *head = &index->heads[item_hash(item) & index->mask];
    while (*head < first) {
        *head = index->next[*head];
    }
    uint32_t at = *head;
    for (int tries = 0; tries < 8 && at != NO_ITEM; tries++, at = index->next[at]) {
        if (item_equal(&run.items[at], item)) {
            return at;
        }
    }
    return NO_ITEM;
}

static void note_change(Diff *diff, Rect bounds) {
    diff->mismatches++;
    if (!rect_is_empty(bounds)) {
        diff->changes[diff->change_count++] = bounds;
    }
}

static void note_gone(Diff *diff, ItemRun old, size_t from, size_t to) {
    for (size_t i = from; i < to && diff->change_count <= diff->most_changes;
         i += draw_item_extent(&old.items[i])) {
        note_change(diff, item_bounds(&old.items[i], diff->canvas, NULL));
    }
}

static void diff_pictures(Diff *diff, const DrawItem *old, const DrawItem *now, Rect bounds) {
    Damage changes = picture_changes(old, now, bounds);
    diff->mismatches += old->picture->mipmap != now->picture->mipmap;
    for (int i = 0; i < changes.count && diff->change_count <= diff->most_changes; i++) {
        note_change(diff, changes.rects[i]);
    }
}

static bool diff_runs(Diff *diff, ItemRun old, ItemRun now, const Rect *bounds);

/* Of the changes from `first` on, only what lies in a window's pane shows. */
static void clip_changes(Diff *diff, size_t first, Rect pane) {
    size_t end = diff->change_count;
    diff->change_count = first;
    if (end > diff->most_changes) { /* the search gave up */
        note_change(diff, pane);
        return;
    }
    for (size_t i = first; i < end; i++) {
        note_change(diff, rect_intersect(diff->changes[i], pane));
    }
}

static bool diff_contents(Diff *diff, const DrawItem *old, const DrawItem *now, const Rect *bounds) {
    size_t old_count = old->layer.count, new_count = now->layer.count;
    size_t first = diff->change_count;
    if (!diff_runs(diff, (ItemRun){old + 1, old_count}, (ItemRun){now + 1, new_count}, bounds + 1)) {
        return false;
    }
    if (now->layer.is_window && !layer_is_filtered(now) && first <= diff->most_changes) {
        clip_changes(diff, first, bounds[1 + new_count]);
    }
    return diff_runs(diff, (ItemRun){old + 1 + old_count, old->layer.mask_count},
                     (ItemRun){now + 1 + new_count, now->layer.mask_count}, bounds + 1 + new_count);
}

/* A change within a blurred or shadowed layer spreads as far as the effect reaches. */
static bool diff_filtered(Diff *diff, const DrawItem *old, const DrawItem *now, const Rect *bounds) {
    Reach reach = layer_reach(now);
    Rect canvas = diff->canvas, inner = reach_canvas(&reach, canvas);
    size_t first = diff->change_count, mismatches = diff->mismatches;
    diff->canvas = inner;
    bool compared = diff_contents(diff, old, now, bounds);
    diff->canvas = canvas;
    if (!compared || diff->mismatches == mismatches) {
        return compared;
    }
    Card old_card, card;
    bool was_card = card_find(old, inner, NULL, &old_card), is_card = card_find(now, inner, bounds, &card);
    Rect whole = rect_union(item_bounds(old, canvas, NULL), *bounds);
    size_t end = diff->change_count;
    diff->change_count = first;
    if (end > diff->most_changes || reach.has_far || now->layer.masked || was_card != is_card ||
        (is_card && !card_equal(&old_card, &card))) {
        note_change(diff, whole);
        return true;
    }
    /* What lies on a card casts no shadow of its own. */
    Rect sides = is_card && !card.is_blurred ? (Rect){0} : reach.changed;
    for (size_t i = first; i < end; i++) {
        note_change(diff, rect_intersect(reach_outset(diff->changes[i], sides), whole));
    }
    return true;
}

static bool diff_layers(Diff *diff, const DrawItem *old, const DrawItem *now, const Rect *bounds) {
    if (layer_is_filtered(now)) {
        return diff_filtered(diff, old, now, bounds);
    }
    if (now->layer.masked) {
        /* Its bounds decide which of its items count towards the limit on segments, so if they grow, all
         * must be counted again. */
        Rect kept = rect_intersect(item_bounds(old, diff->canvas, NULL), *bounds);
        if (memcmp(&kept, bounds, sizeof kept) != 0) {
            note_change(diff, *bounds);
            note_change(diff, item_bounds(old, diff->canvas, NULL));
            return true;
        }
    }
    return diff_contents(diff, old, now, bounds);
}

static bool diff_runs(Diff *diff, ItemRun old, ItemRun now, const Rect *bounds) {
    ItemIndex index = {0};
    size_t cursor = 0; /* the old items before it are dealt with */
    for (size_t i = 0, next = 0; i < now.count && diff->change_count <= diff->most_changes; i = next) {
        const DrawItem *item = &now.items[i];
        next = i + draw_item_extent(item);
        size_t match = NO_ITEM;
        if (cursor < old.count && item_equal(&old.items[cursor], item)) {
            match = cursor;
        } else if (cursor < old.count &&
                   !(next < now.count && item_equal(&old.items[cursor], &now.items[next]))) {
            /* Not when this item alone has jumped the queue: pairing it would lose all those that it passed.
             */
            if (!index.heads && !index_build(&index, old, diff->scratch)) {
                return false;
            }
            match = index_find(&index, old, cursor, item);
        }
        if (match == NO_ITEM) {
            note_change(diff, bounds[i]);
            continue;
        }
        note_gone(diff, old, cursor, match);
        cursor = match + draw_item_extent(&old.items[match]);
        if (item->kind == DRAW_PICTURE) {
            diff_pictures(diff, &old.items[match], item, bounds[i]);
        } else if (item->kind == DRAW_LAYER && !diff_layers(diff, &old.items[match], item, bounds + i)) {
            return false;
        }
    }
    note_gone(diff, old, cursor, old.count);
    return true;
}

static void gather_in_grid(const Diff *diff, Damage *damage) {
    int width = diff->canvas.right / GRID_COLUMNS + 1, height = diff->canvas.bottom / GRID_ROWS + 1;
    Rect cells[GRID_ROWS * GRID_COLUMNS] = {{0}};
    for (size_t i = 0; i < diff->change_count; i++) {
        Rect change = diff->changes[i];
        for (int row = change.top / height; row * height < change.bottom; row++) {
            for (int column = change.left / width; column * width < change.right; column++) {
                Rect cell = {column * width, row * height, (column + 1) * width, (row + 1) * height};
                Rect *gathered = &cells[row * GRID_COLUMNS + column];
                *gathered = rect_union(*gathered, rect_intersect(change, cell));
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        if (!rect_is_empty(cells[i])) {
            damage->rects[damage->count++] = cells[i];
        }
    }
}

static double area_of(Rect rect) {
    return (double)(rect.right - rect.left) * (rect.bottom - rect.top);
}

static void gather_changes(const Diff *diff, Damage *damage) {
    damage->count = 0;
    if (diff->change_count > diff->most_changes) {
        damage_add(damage, diff->canvas);
    } else if (diff->change_count > FEW_CHANGES) {
        gather_in_grid(diff, damage);
    } else {
        for (size_t i = 0; i < diff->change_count; i++) {
            damage_add(damage, diff->changes[i]);
        }
    }
    double area = 0;
    for (int i = 0; i < damage->count; i++) {
        area += area_of(damage->rects[i]);
    }
    Rect bounds = damage_bounds(damage);
    if (damage->count > 1 && area >= area_of(bounds) * DENSE_SHARE) {
        damage->rects[0] = bounds;
        damage->count = 1;
    }
}

bool list_diff(const DrawList *shown, const DrawList *list, const Rect *bounds, Rect canvas, Arena *scratch,
               Damage *damage) {
    ItemRun old = shown ? (ItemRun){shown->items, shown->count} : (ItemRun){0};
    size_t most = FEW_CHANGES + (size_t)fmax(area_of(canvas) / PIXELS_PER_CHANGE, (double)list->count / 2);
    /* An item makes one change at most, but for a video. */
    size_t room = old.count + list->count + (list->has_pictures ? most + 1 : 0);
    Diff diff = {scratch, canvas, arena_array(scratch, room, sizeof(Rect)), .most_changes = most};
    if (!diff.changes || !diff_runs(&diff, old, (ItemRun){list->items, list->count}, bounds)) {
        return false;
    }
    gather_changes(&diff, damage);
    return true;
}

bool layer_diff(const DrawItem *old, const DrawItem *now, const Rect *bounds, Rect canvas, Arena *scratch,
                Damage *damage) {
    Rect changes[FEW_CHANGES + 2]; /* a masked layer notes two at once */
    Diff diff = {scratch, canvas, changes, .most_changes = FEW_CHANGES};
    if (!diff_filtered(&diff, old, now, bounds)) {
        return false;
    }
    gather_changes(&diff, damage);
    return true;
}
