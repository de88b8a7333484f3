/* Sprites: flipbooks, and the rules for changing between them. Times are on the sprite's own clock. */
#ifndef ANIM_SCENE_SPRITE_H
#define ANIM_SCENE_SPRITE_H

#include "codec/sheet/sheet.h"
#include "scene/kind.h"

/* A sprite and its `state` blocks share the flipbook's numbers. */
enum {
    FLIPBOOK_FRAMES = NODE_OWN,
    FLIPBOOK_ROW,
    FLIPBOOK_COUNT,
    FLIPBOOK_FRAME_TIME,
    FLIPBOOK_DIRECTION,
    FLIPBOOK_LOOP,
    FLIPBOOK_OWN,
    STATE_NEXT = FLIPBOOK_OWN,
    STATE_RESUME,
};

enum {
    SPRITE_IMAGE = FLIPBOOK_OWN,
    SPRITE_CELL,
    SPRITE_MARGIN,
    SPRITE_SPACING,
    SPRITE_STATE,
    SPRITE_INDEX,
    SPRITE_FINISHED,
    SPRITE_FLIP_X,
    SPRITE_FLIP_Y,
    SPRITE_SMOOTH,
    SPRITE_ASKED_STATE,
    SPRITE_ASKED_COUNT, /* as written; reading `state` and `count` gives stored values */
    SPRITE_SHEET,
    SPRITE_BOOK, /* its Sprite */
    SPRITE_BOX,
    SPRITE_MIRROR, /* the Matrix that flips it within its box */
};

extern const Kind sprite_kind, state_kind;

const char *validate_sheet_gap(Value value);

/* The rows that go with `cell`, on sprites and tile maps. */
#define SHEET_GAP_PROPERTIES(margin, spacing)                                                                \
    [margin] = {"margin",                                                                                    \
                TYPE_NUMBER,                                                                                 \
                .or_vector = true,                                                                           \
                .constant = true,                                                                            \
                .fallback = "0",                                                                             \
                .validate = validate_sheet_gap,                                                              \
                .doc = "The pixels around the image's cells. A vector gives x and y separately."},           \
    [spacing] = {"spacing",                                                                                  \
                 TYPE_NUMBER,                                                                                \
                 .or_vector = true,                                                                          \
                 .constant = true,                                                                           \
                 .fallback = "0",                                                                            \
                 .validate = validate_sheet_gap,                                                             \
                 .doc = "The pixels between the image's cells. A vector gives x and y separately."}

#define NO_STATE (-1)

/* One picture's turn in a flipbook: either an image or a node. */
typedef struct {
    const SheetFrame *image;
    const Node *node;
    double end;     /* from the start of the period */
    uint32_t index; /* its place in the state's frames */
} FlipbookEntry;

typedef struct {
    Str name;
    const FlipbookEntry *entries; /* one period; at least one */
    size_t entry_count;
    size_t frame_count;
    bool loops;
    /* Of a one-shot: */
    double length;
    size_t last_entry;
    int next;
    bool resumes;
} Flipbook;

typedef struct {
    const Flipbook *states; /* at least one */
    int state_count;
    bool has_named_states;
    /* The nodes that are its pictures, which are no longer among its children. */
    const Node *const *picture_nodes;
    size_t picture_node_count;
    int32_t playback; /* where the engine keeps its Playback, or -1 if that follows from the time alone */
} Sprite;

struct Playback {
    bool started;
    int playing;
    double began;
    double seen; /* the time that it has been brought up to */
    bool finished;
    int waiting; /* the latest request during a one-shot */
    int last_looping;
    int asked; /* the `state` expression when it was last read */
};

static inline const Sprite *node_sprite(const Node *node) {
    return node->values[SPRITE_BOOK]->value.internal;
}

static inline double flipbook_period(const Flipbook *book) {
    return book->entries[book->entry_count - 1].end;
}

/* The sprite of a node that holds pictures. */
static inline const Node *pictures_owner(const Node *node) {
    return node->kind == &sprite_kind ? node : node->parent;
}

/* NO_STATE if there is none. */
int sprite_find_state(const Sprite *sprite, Str name);
/* The operations that it took to find `state` by `name`. */
size_t sprite_search_work(const Sprite *sprite, Str name, int state);
/* Says that there is no such state, and lists those that there are. */
void sprite_describe_missing(const Sprite *sprite, Str name, char *out, size_t size);
/* The state that `expr` names now. */
int sprite_eval_state(Eval *eval, const Node *node, const Expr *expr);

/* As it stands at the present time. */
Playback sprite_playback(Eval *eval, const Node *node);
void playback_request(Playback *playback, const Sprite *sprite, int state, double time);
const FlipbookEntry *sprite_entry(Eval *eval, const Node *node);

/* These read the engine's state; `data` is the Node. */
CallFunction read_sprite_state, read_sprite_index, read_sprite_count, read_sprite_finished, read_sprite_box;

#endif
