/* The SVG being made: a tree of elements that each frame visits, and the definitions that they use.
 * Running out of memory leaves by longjmp, so the code that fills it in allocates from its arenas only. */
#ifndef ANIM_CODEC_SVG_WRITER_DOCUMENT_H
#define ANIM_CODEC_SVG_WRITER_DOCUMENT_H

#include "base/buffer.h"
#include "base/color.h"
#include "base/geometry.h"
#include "base/symbol.h"
#include "codec/svg_writer/track.h"

#include <setjmp.h>

typedef enum {
    /* The parts of a transform, in the order that they are written. The move is kept both whole and by axis,
     * and the shorter is written. */
    ATTRIBUTE_MOVE,
    ATTRIBUTE_MOVE_X,
    ATTRIBUTE_MOVE_Y,
    ATTRIBUTE_ROTATE,
    ATTRIBUTE_SKEW,
    ATTRIBUTE_SCALE,
    ATTRIBUTE_DISPLAY,
    ATTRIBUTE_OPACITY,
    ATTRIBUTE_HREF,
    ATTRIBUTE_X,
    ATTRIBUTE_Y,
    ATTRIBUTE_WIDTH,
    ATTRIBUTE_HEIGHT,
    ATTRIBUTE_CX,
    ATTRIBUTE_CY,
    ATTRIBUTE_R,
    ATTRIBUTE_RX,
    ATTRIBUTE_RY,
    ATTRIBUTE_D,
    ATTRIBUTE_FILL,
    ATTRIBUTE_FILL_OPACITY,
    ATTRIBUTE_FILL_RULE,
    ATTRIBUTE_STROKE,
    ATTRIBUTE_STROKE_OPACITY,
    ATTRIBUTE_STROKE_WIDTH,
    ATTRIBUTE_CAP,
    ATTRIBUTE_JOIN,
    ATTRIBUTE_MITER_LIMIT,
    ATTRIBUTE_DASHES,
    ATTRIBUTE_DASH_OFFSET,
    ATTRIBUTE_PATH_LENGTH,
    ATTRIBUTE_X1,
    ATTRIBUTE_Y1,
    ATTRIBUTE_X2,
    ATTRIBUTE_Y2,
    ATTRIBUTE_FX,
    ATTRIBUTE_FY,
    ATTRIBUTE_FR,
    ATTRIBUTE_SPREAD,
    ATTRIBUTE_OFFSET,
    ATTRIBUTE_STOP_COLOR,
    ATTRIBUTE_STOP_OPACITY,
    ATTRIBUTE_CLIP,
    ATTRIBUTE_MASK,
    ATTRIBUTE_FILTER,
    ATTRIBUTE_DEVIATION,
    ATTRIBUTE_DX,
    ATTRIBUTE_DY,
    ATTRIBUTE_RADIUS,
    ATTRIBUTE_FLOOD_COLOR,
    ATTRIBUTE_FLOOD_OPACITY,
    ATTRIBUTE_COUNT
} AttributeName;

typedef enum {
    SYNTAX_NUMBERS,
    SYNTAX_COLOR, /* three numbers, 0…255 */
    SYNTAX_PATH   /* the word has a letter for each command, and the numbers are its points */
} AttributeSyntax;

typedef struct {
    const char *name;    /* of a transform's part, its function */
    TrackValue fallback; /* what leaving it out means; zeroed if it can't be left out */
    AttributeSyntax syntax;
} AttributeType;

extern const AttributeType attribute_types[ATTRIBUTE_COUNT];

typedef struct Attribute {
    struct Attribute *next; /* by name */
    AttributeName name;
    Track track;
} Attribute;

/* What tells an element from its siblings. Several may share it, and are then told apart by their order. */
typedef struct {
    const char *tag;
    const char *fixed; /* attributes that never change, each after a space; may be NULL */
    uint64_t key;
} Identity;

/* Makes a key of several numbers. */
static inline uint64_t key_with(uint64_t key, uint64_t number) {
    key = (key ^ key >> 32 ^ number) * 0x9e3779b97f4a7c15U;
    return key ^ key >> 29;
}

/* The siblings that share an identity. */
typedef struct {
    Element *first;
    Rect bounds; /* of a node, on the canvas, when it was last drawn */
} Family;

struct Element {
    Identity identity;
    Element *parent, *first_child, *next;
    Family *family;
    Element *next_in_family;
    uint64_t rank;   /* rises from one sibling to the next */
    Element *cursor; /* the child that the next one to be visited must follow */
    Attribute *attributes;
    int64_t frame, previous_frame; /* of its latest two visits; -1 for none */
    int64_t visits, parent_visits; /* how many it had, and how many its parent had by the latest */
    double until;                  /* when the frame of the latest ends */
    double angle;                  /* the latest, with its whole turns */
    bool is_seen;                  /* it was in view in some frame, or something in it was */
    bool has_tiles;                /* among its children */
    bool has_region;
    Box region; /* around all that a filter or a mask shows; for a tile, its place; for a map, all that was in
                   view */
    const char *reference; /* "#id", once it is written as a definition */
};

typedef struct {
    Arena arena;
    Arena scratch; /* reset for each frame */
    jmp_buf failure;
    bool is_over_limit;
    Timeline timeline;
    Element root;
    Symbols words, family_keys, definition_keys;
    ARENA_LIST(Family *) families;
    ARENA_LIST(const char *) references; /* by the number of a definition's key */
    size_t id_count;
    Buffer definitions; /* markup */
} Document;

/* It must not move afterwards. */
void document_init(Document *document);
void document_free(Document *document);
_Noreturn void document_fail(Document *document);
/* Fails if the buffer has. */
Str document_check(Document *document, const Buffer *buffer);
void document_start_frame(Document *document, int64_t frame, double start, double end);

/* A copy that lasts as long as the document. */
const char *document_word(Document *document, Str text);
/* A new "#id". */
const char *document_new_reference(Document *document);
/* The "#id" of an element without one. Equal markup is defined once. */
const char *document_define(Document *document, Str markup);

Family *element_family(Document *document, Element *parent, Identity identity);
/* The first after `sibling`, or of all if that is NULL, that this frame has not visited. May be NULL. */
Element *family_lowest_over(const Document *document, const Family *family, const Element *sibling);
/* Visits the first such child after the parent's cursor, and adds one there if there is none. */
Element *element_child(Document *document, Element *parent, Identity identity);
/* Visits a gradient, a filter, a mask or a clip that only `owner` uses. It is written if a value links to it.
 */
Element *element_resource(Document *document, Element *owner, Identity identity);
/* Keeps a child that this frame leaves out on show, since it is out of view anyway. */
void element_keep(Document *document, Element *element);
/* Puts a new child on show from the start, for the same reason. */
void element_backdate(Element *element);
/* After the last frame: hides it from where its visits end. */
void element_finish(Document *document, Element *element);
void element_mark_seen(Element *element);
void element_cover(Element *element, Box box);
Attribute *element_find(const Element *element, AttributeName name);

/* An attribute that a frame doesn't set keeps its value. */
void element_set(Document *document, Element *element, AttributeName name, TrackValue value, double tolerance,
                 Motion motion);
void element_set_number(Document *document, Element *element, AttributeName name, double number,
                        double tolerance);
void element_set_word(Document *document, Element *element, AttributeName name, const char *word);
/* A NULL `link` is "none". */
void element_set_link(Document *document, Element *element, AttributeName name, Element *link);

#endif
