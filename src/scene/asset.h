/* A file that a node names and draws. A new sort of file is an AssetType in a hidden row of the node's kind;
 * the checker loads each file once through it, and the scene frees what it loaded. */
#ifndef ANIM_SCENE_ASSET_H
#define ANIM_SCENE_ASSET_H

#include "base/files.h"
#include "base/geometry.h"

typedef struct AssetType AssetType;

/* The first member of what each type loads. */
typedef struct Asset {
    Vec2 size;    /* its own, in pixels */
    size_t bytes; /* about how much memory it holds */
    size_t work;  /* the operations that loading it took */
    /* The checker sets these two. */
    const AssetType *type;
    struct Asset *next;
} Asset;

typedef struct {
    const char *path;
    Span named_at;
    size_t number; /* how many assets of its type the scene has already */
    /* These three are valid for the scene's life. */
    Files *files;
    Diagnostics *diagnostics;
    Cancel cancel;
} AssetRequest;

struct AssetType {
    /* On the heap. NULL after a report, or if it was cancelled. */
    Asset *(*load)(const AssetRequest *request);
    void (*free)(Asset *asset);
};

#endif
