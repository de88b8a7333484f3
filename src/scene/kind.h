/* Node kinds: a table of properties, and a function that appends to the draw list. */
#ifndef ANIM_SCENE_KIND_H
#define ANIM_SCENE_KIND_H

#include "scene/asset.h"
#include "scene/eval.h"
#include "scene/value.h"

#define PROPERTY_MAX_READS 14

/* What needs the checker's own code, in check/assets: converting a value, or past FORM_CONTENT, computing a
 * hidden row. */
typedef enum {
    FORM_PLAIN,
    FORM_LANGUAGE,
    FORM_THEME,
    FORM_CONTENT,
    FORM_LAYOUT_LINES,
    FORM_LAYOUT_OFFSET,
    FORM_FONTS,
    FORM_CODE_CACHE,
    FORM_SHEET,
    FORM_SHEET_GRID,
    FORM_TILED_MAP,
    FORM_SPRITE,
    FORM_SPRITE_BOX
} PropertyForm;

/* One row. The checker also uses rows on their own, to say what belongs in some place. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped for reading */
typedef struct {
    const char *name; /* names that start with a space are the engine's own */
    TypeKind type;
    TypeKind item; /* of a list; with another `type`, a list of these will do too */
    PropertyForm form;
    bool is_time;    /* so a literal needs a unit */
    bool or_vector;  /* a number, or one for each axis */
    bool or_corners; /* a number, or a list of one for each corner */
    bool or_bool;    /* `true` or `false` will do too */
    bool required, constant;
    bool physical;    /* means something only on a body */
    bool pixels_only; /* a grid can't show it */
    bool rounds_up;
    /* A `->` step gives it the new value at once, of any length, and its kind shows the Transition. */
    bool switches;
    bool among_children; /* it is a place in its node's children's space, not in its parent's */
    WordSet words;
    CallFunction *from_word; /* if the type is not a word, what the words stand for */
    int baseline_from; /* in a row that takes the baseline anchors: the row with the node's TextLayout */
    const void *owner; /* in the checker's copy of such a row: the Term of its node, if that isn't `self` */
    bool any_length;   /* a step may set this list to one of another length */

    /* The default, as source text. `grid_fallback` replaces it on a grid, and `none` if `yields_to` is set.
     */
    const char *fallback, *grid_fallback;
    int yields_to;
    bool stands_in;          /* `fallback` only means "not given", so no step can blend from it */
    const char *default_doc; /* for the reference, where `fallback` doesn't say it all */
    /* For a constant: what is wrong with it, as in "`radius` …", or NULL. */
    const char *(*validate)(Value value);

    /* A vector that is stored as these two properties, so that they can be set, read and animated apart. */
    int parts[2];

    /* Read-only, and computed from the properties in `reads` (ending at 0), or from `gathers` of each child.
     * Its `data` is the node. */
    CallFunction *derive;
    int reads[PROPERTY_MAX_READS], gathers;
    bool settable; /* `derive` only gives its default */
    int follows;   /* if the author gives that property and not this, `derive` gets it as a last argument */
    /* In a hidden row: it is the Asset that this type loads from the file named in `reads[0]`. */
    const AssetType *asset;
    /* Reading it gives what the engine keeps, and what the author wrote goes to this other property. */
    CallFunction *reader;
    int written_to;
    bool stored; /* read-only, and kept by the engine */
    bool drawn;  /* computed for every node, rather than only when something reads it */

    const char *doc;
} Property;

/* A property's number is its place in Node.values. 0 stands for none. */
enum {
    NODE_POSITION = 1,
    NODE_X,
    NODE_Y,
    NODE_ANCHOR,
    NODE_ROTATION,
    NODE_SCALE,
    NODE_OPACITY,
    NODE_BLUR,
    NODE_SHADOW,
    NODE_SHADOW_BLUR,
    NODE_SHADOW_OFFSET,
    NODE_BLEND,
    NODE_VISIBLE,
    NODE_Z,
    NODE_START,
    NODE_END,
    NODE_TIME_SCALE,
    NODE_EXISTS,
    NODE_SIZE,
    NODE_WIDTH,
    NODE_HEIGHT,
    NODE_CORNER,    /* the top left of its box, in its drawing's space */
    NODE_SHIFT,     /* of its drawing, by the anchor */
    NODE_OFFSET,    /* what a layout adds to its child's position; other nodes have no value for it */
    NODE_SPACE,     /* the Matrix from its own space to its parent's */
    NODE_PLACEMENT, /* the Matrix from its drawing's space to its parent's */
    NODE_EXTENT,    /* the Box around its box, in its parent's space */
    NODE_OUTLINE,   /* a Path in its drawing's space */
    NODE_VELOCITY,
    NODE_GRAVITY,
    NODE_DRAG,
    NODE_EDGES,
    NODE_BOUNDS,
    NODE_RESTITUTION,
    NODE_COLLIDE,
    NODE_MASS,
    NODE_FRICTION,
    NODE_TOUCHING,
    /* What the author wrote for a body's position and velocity; reading those gives the stored values. */
    NODE_START_X,
    NODE_START_Y,
    NODE_ASKED_VELOCITY,
    NODE_OWN, /* the first number for a kind without a style */

    STYLE_FILL = NODE_OWN,
    STYLE_FILL_RULE,
    STYLE_STROKE,
    STYLE_STROKE_WIDTH,
    STYLE_CAP,
    STYLE_JOIN,
    STYLE_DASH,
    STYLE_DASH_OFFSET,
    STYLE_TRIM,
    STYLE_CHAR,
    STYLE_OWN, /* the first number for a kind with one */
};

enum {
    SCENE_GRID = NODE_OWN,
    SCENE_CENTER,
    SCENE_FPS,
    SCENE_DURATION,
    SCENE_TIME,
    SCENE_BACKGROUND,
    SCENE_CLEAR,
    SCENE_SCALE,
    SCENE_SNAP,
    SCENE_PIXELATE,
    SCENE_PLAYS,
    SCENE_SEED,
    SCENE_PHYSICS,
    SCENE_BLANK,
    SCENE_CELL,
};

struct DrawWalk;

/* One node being drawn. Failures leave through eval_fail. */
typedef struct {
    Eval *eval;
    DrawList *list;
    const Node *node;
    Matrix space;     /* from the node's space to the canvas */
    Matrix transform; /* the same for its drawing, which the anchor shifts */
    Box canvas;
    /* For a kind that draws other nodes, in the space that `parent` leads from. */
    void (*draw_node)(const struct DrawWalk *walk, const Node *node, const Matrix *parent);
    const struct DrawWalk *walk;
} NodeDrawing;

/* The cells of a map that are obstacles, in the present moment. */
typedef struct {
    Rect cells;        /* the columns and rows outside which none is solid */
    Vec2 origin, cell; /* the top left of cell (0, 0) in the drawing's space, and a cell's size */
    bool flips[2];     /* the map is mirrored within its box, left to right and top to bottom */
    /* Asked only about `cells`, and often: its cost must not grow with the map. */
    bool (*is_solid)(const void *map, int column, int row);
    const void *map;
} SolidTiles;

struct Kind {
    const char *name;
    const char *doc;
    /* By number. A row here replaces the shared one of that number; rows without a name are gaps. */
    const Property *properties;
    int property_count;
    bool standalone;      /* shares no rows */
    bool only_own;        /* authors can use none of the shared rows */
    bool styled;          /* shares the STYLE_ rows too */
    bool always_anchored; /* its default anchor shifts it */
    bool is_group;        /* its children are its drawing */
    bool pixels_only;     /* a grid can't show it */
    bool is_layout;       /* it gives each child a NODE_OFFSET */
    bool is_copy;         /* one of many from one block, so its `random` values are no constants */
    bool is_round;        /* collides as a circle, not as a box */
    /* For a window, which clips its children to its box: the row with the Matrix from their space to its
     * drawing's. */
    int view;
    int passages; /* for a kind that shows text: the row with the Passages that `locate` searches */
    /* For a map: the row that says which tiles are obstacles, and the tiles if the author sets that row. */
    int solid;
    SolidTiles (*solid_tiles)(Eval *eval, const Node *node);
    void (*draw)(const NodeDrawing *drawing);
};

#define KIND_PROPERTIES(table) .properties = (table), .property_count = COUNT_OF(table)

/* Those that authors write by name; ends with NULL. */
extern const Kind *const node_kinds[];
extern const Kind scene_kind, group_kind, mask_kind, row_kind, column_kind, camera_kind;
extern const Kind rect_kind, circle_kind, ellipse_kind, line_kind, polygon_kind, path_kind, text_kind;
extern const Kind each_kind, code_kind;
extern const Kind pixels_kind, tilemap_kind, image_kind, video_kind, svg_kind;
extern const Property node_properties[NODE_OWN], style_properties[STYLE_OWN];

/* One more than the kind's highest property number. */
int kind_property_limit(const Kind *kind);
/* The lowest number that authors can name. */
static inline int kind_first_property(const Kind *kind) {
    return kind->only_own ? NODE_OWN : 1;
}
/* NULL for a gap. */
const Property *kind_property(const Kind *kind, int number);
/* 0 for none. */
int kind_find_property(const Kind *kind, Str name);

static inline bool property_is_hidden(const Property *property) {
    return property->name[0] == ' ';
}

/* Whether an obstacle may have this `physical` property too. */
static inline bool property_is_of_surface(int number) {
    return number == NODE_RESTITUTION || number == NODE_FRICTION;
}

static inline bool property_is_readonly(const Property *property) {
    return (property->derive && !property->settable) || property->stored;
}

/* Whether a layout places it. */
static inline bool node_has_offset(const Node *node) {
    return node->parent && node->parent->kind->is_layout && node->kind != &mask_kind;
}

static inline Value node_value(Eval *eval, const Node *node, int property) {
    return eval_value(eval, node->values[property]);
}

static inline double node_number(Eval *eval, const Node *node, int property) {
    return eval_number(eval, node->values[property]);
}

/* Shared by the kinds' tables. */
const char *validate_not_negative(Value value);
const char *validate_positive(Value value);
const char *validate_character(Value value);
CallFunction paint_from_word;

/* An item that belongs to the node, placed by its transform; valid until the next one. */
DrawItem *drawing_add(const NodeDrawing *drawing, DrawKind kind);
/* The same, with the kind and geometry of `shape`. */
DrawItem *drawing_add_copy(const NodeDrawing *drawing, const DrawItem *shape);
/* Its transform, mirrored within its box as these two bool properties say. */
Matrix drawing_flipped(const NodeDrawing *drawing, int flip_x, int flip_y);

#endif
