/* Finds the numbered files of a folder or a pattern. */
#ifndef ANIM_REEL_LISTING_H
#define ANIM_REEL_LISTING_H

#include "base/arena.h"
#include "reel/reel.h"

/* Both put the paths, in order, in `arena`, and report a failure. */
bool reel_list_folder(const ReelRequest *request, const char *folder, Arena *arena, ReelFiles *files);
bool reel_list_pattern(const ReelRequest *request, const char *pattern, Arena *arena, ReelFiles *files);
/* Whether `path` holds a `%d` or the like. */
bool reel_is_pattern(const char *path);
/* The folder that its numbered names are in, with its slash; "" for the current one. NULL without memory. */
const char *reel_pattern_folder(Arena *arena, const char *pattern);

/* The rest is what those two share. */

typedef struct {
    const char *path;
    Str stem; /* within `path`, as is `number` */
    Str number;
    bool is_likely; /* its extension or its content is that of a frame */
} ListedFile;

typedef struct Listing Listing;
struct Listing {
    const ReelRequest *request;
    const char *input; /* as the user named it */
    Arena *arena;
    Buffer files; /* of ListedFile; the user of the listing frees it */
    /* Called with each entry; `type` is a dirent's. False stops the walk, with the cause reported. */
    bool (*visit)(Listing *listing, const char *folder, const char *name, unsigned char type);
};

/* `folder` is empty or ends in a slash. */
bool listing_walk(Listing *listing, const char *folder);
/* False for folders, pipes and devices. A broken link counts, so that it is reported rather than skipped. */
bool listing_is_file(const char *path, unsigned char type);
bool listing_add(Listing *listing, ListedFile file);
/* Of files in order: the index of the first that has the number of the one before, or 0. */
size_t listing_find_repeat(const ListedFile *sequence, size_t count);
/* Checks the numbering of files in order, and hands their paths over. */
bool listing_finish(const Listing *listing, const ListedFile *sequence, size_t count, ReelFiles *files);

static inline ListedFile *listing_files(const Listing *listing) {
    return (ListedFile *)listing->files.data;
}

static inline size_t listing_count(const Listing *listing) {
    return listing->files.length / sizeof(ListedFile);
}

#endif
