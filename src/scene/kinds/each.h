/* `each`: the letters, words or lines of a text. The checker makes a node of this kind for every piece, which
 * is no child of the text: the text draws them all itself. */
#ifndef ANIM_SCENE_KINDS_EACH_H
#define ANIM_SCENE_KINDS_EACH_H

#include "scene/kind.h"

enum {
    PIECE_POSITION = NODE_OWN,
    PIECE_X,
    PIECE_Y,
    PIECE_ROTATION,
    PIECE_SCALE,
    PIECE_OPACITY,
    PIECE_FILL,
    PIECE_INDEX,
    PIECE_COUNT
};

/* Outermost first. */
typedef enum {
    EACH_LINE,
    EACH_WORD,
    EACH_LETTER,
    EACH_LEVELS
} EachLevel;

typedef struct {
    size_t start, end; /* bytes of the content */
    /* White space may have a background, so it goes with the piece before it on its line, or else the one
     * after. So a piece draws from here up to the next one's `drawn_from`. */
    size_t drawn_from;
    const Node *node;
    bool has_fill; /* of its own */
} Piece;

typedef ARENA_LIST(Piece) PieceList;

/* What a text's TEXT_PIECES points to, if it has an `each`. */
typedef struct {
    bool written[EACH_LEVELS];
    PieceList levels[EACH_LEVELS]; /* in the order of the content */
    const Expr *fragments;
} Pieces;

/* Adds the pieces of `text`, without their nodes. A line is one of `layout`'s, or without that, of the text.
 */
void pieces_find(EachLevel level, Str text, const TextLayout *layout, PieceList *list, Arena *arena);
/* For Pieces.fragments, from the text's Passages. The call's data is the Pieces. */
CallFunction derive_fragments;
/* The Box of the Piece in the call's data, from the same. */
CallFunction derive_piece_box;

bool text_has_pieces(const Node *text);
/* Whether the text's letters move apart, so that it must do without optional ligatures. */
bool text_has_separate_letters(const Node *text);
/* Draws a text piece by piece. False if it has no `each`, or all its pieces are at rest. */
bool text_draw_pieces(const NodeDrawing *drawing);

#endif
