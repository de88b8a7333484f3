/* Cuts a text into pieces, and draws each where its node says. */
#include "scene/kinds/each.h"

#include "base/utf8.h"
#include "scene/code/passage.h"
#include "scene/kinds/text.h"
#include "scene/placement.h"
#include "text/runs.h"

#include <utf8proc.h>

/* Finding the pieces. */

static bool is_space(int32_t code) {
    return code == '\t' || code == 0x200b || utf8_is_line_break(code) ||
           utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

/* It is no letter, but keeps a word together: a no-break space, a soft hyphen, a mark of direction. */
static bool is_glue(int32_t code) {
    return code == 0xa0 || code == 0x2007 || code == 0x202f ||
           (code != 0x200b && utf8proc_get_property(code)->ignorable &&
            utf8proc_category(code) == UTF8PROC_CATEGORY_CF);
}

void pieces_find(EachLevel level, Str text, const TextLayout *layout, PieceList *list, Arena *arena) {
    bool is_open = false;
    size_t line = 0, line_start = 0;
    for (size_t end = 0; end < text.length;) {
        size_t start = end, first_length = 0;
        Str grapheme = utf8_next_grapheme(text, &end);
        int32_t code = utf8_next(grapheme, &first_length);
        while (layout && line + 1 < layout->index->line_count &&
               start >= layout->index->lines[line + 1].start) {
            line++;
            is_open = false;
        }
        if (utf8_is_line_break(code) ||
            ((is_space(code) || is_glue(code)) && first_length == grapheme.length)) {
            line_start = utf8_is_line_break(code) ? end : line_start;
            is_open &= level == EACH_LINE ? !utf8_is_line_break(code) : is_glue(code);
        } else if (is_open && level != EACH_LETTER) {
            list->items[list->count - 1].end = end;
        } else {
            size_t from = list->count == 0                                 ? 0
                          : list->items[list->count - 1].end <= line_start ? line_start
                                                                           : start;
            ARENA_PUSH(arena, *list, ((Piece){start, end, .drawn_from = from}));
            is_open = true;
        }
    }
}

static const Passage *only_passage(Value passages) {
    return ((const Passages *)passages.internal)->items[0];
}

Value derive_piece_box(const Call *call) {
    const Piece *piece = call->data;
    call_charge(call, (piece->end - piece->start) / 4);
    Box box = text_layout_range_box(only_passage(call->args[0])->layout, piece->start, piece->end);
    return value_internal(arena_copy(call->arena, &box, sizeof box));
}

/* Fragments: the stretches that lie within one piece of each sort. */

#define NO_PIECE SIZE_MAX

typedef struct {
    const TextLayout *layout;
    const TextLayout *letters; /* the same without backgrounds and underlines */
    size_t start, end;
    size_t pieces[EACH_LEVELS]; /* those that it lies in */
} Fragment;

typedef struct {
    const TextLayout *whole;
    ARENA_LIST(Fragment) all;
    const Vec2 *centers[EACH_LEVELS]; /* by piece */
} Fragments;

static const Vec2 *piece_centers(const Call *call, const PieceList *list, const TextLayout *layout) {
    Vec2 *centers = arena_array(call->arena, list->count, sizeof *centers);
    for (size_t i = 0; i < list->count; i++) {
        Box box = text_layout_range_box(layout, list->items[i].start, list->items[i].end);
        centers[i] = (Vec2){(box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2};
    }
    return centers;
}

Value derive_fragments(const Call *call) {
    const Pieces *pieces = call->data;
    const Passage *passage = only_passage(call->args[0]);
    Fragments *fragments = ARENA_NEW(call->arena, Fragments);
    fragments->whole = passage->layout;
    size_t next[EACH_LEVELS] = {0};
    call_charge(call, 4 * passage->text.length);
    for (size_t start = 0, end = 0; start < passage->text.length; start = end) {
        Fragment fragment = {.start = start};
        bool has_fill = false;
        end = passage->text.length;
        for (int level = 0; level < EACH_LEVELS; level++) {
            const PieceList *list = &pieces->levels[level];
            next[level] += next[level] < list->count && list->items[next[level]].drawn_from == start;
            if (next[level] < list->count && list->items[next[level]].drawn_from < end) {
                end = list->items[next[level]].drawn_from;
            }
            fragment.pieces[level] = list->count > 0 ? next[level] - 1 : NO_PIECE;
            has_fill |= list->count > 0 && list->items[next[level] - 1].has_fill;
        }
        fragment.end = end;
        fragment.letters = fragment.layout =
            text_layout_slice(passage->layout, start, end, !has_fill, call->arena);
        if (fragment.layout->box_count > 0) {
            TextLayout *letters = arena_copy(call->arena, fragment.layout, sizeof *letters);
            letters->box_count = 0;
            fragment.letters = letters;
        }
        if (fragment.layout->run_count || fragment.layout->box_count || fragment.layout->cell_count) {
            ARENA_PUSH(call->arena, fragments->all, fragment);
        }
    }
    for (int level = 0; level < EACH_LEVELS; level++) {
        fragments->centers[level] = piece_centers(call, &pieces->levels[level], passage->layout);
    }
    return value_internal(fragments);
}

/* Drawing. */

static const Pieces *pieces_of(const Node *text) {
    return text->values[TEXT_PIECES] ? text->values[TEXT_PIECES]->value.internal : NULL;
}

bool text_has_separate_letters(const Node *text) {
    return pieces_of(text) && pieces_of(text)->written[EACH_LETTER];
}

/* What a piece does now. */
typedef struct {
    Matrix transform; /* within the text's drawing */
    double opacity;
    bool moves;
} PieceState;

static PieceState piece_state(Eval *eval, const Node *node, Vec2 center) {
    PieceState state = {MATRIX_IDENTITY, node_number(eval, node, PIECE_OPACITY), false};
    if (state.opacity <= 0) {
        return state;
    }
    Vec2 offset = {node_number(eval, node, PIECE_X), node_number(eval, node, PIECE_Y)};
    double rotation = node_number(eval, node, PIECE_ROTATION);
    Vec2 scale = scale_axes(node_value(eval, node, PIECE_SCALE));
    if (rotation != 0 || scale.x != 1 || scale.y != 1) {
        Matrix about_center = matrix_place(center, rotation, scale);
        state.transform = matrix_translated(&about_center, (Vec2){-center.x, -center.y});
        state.moves = true;
    }
    state.transform.e += offset.x;
    state.transform.f += offset.y;
    state.moves |= offset.x != 0 || offset.y != 0;
    return state;
}

/* A fragment as the pieces around it place and paint it. */
typedef struct {
    NodeDrawing drawing; /* of the text, moved */
    const Node *painter; /* the innermost piece that has a fill, or NULL */
    double opacity;
} PlacedFragment;

static PlacedFragment place_fragment(const NodeDrawing *drawing, const Fragment *fragment,
                                     PieceState *const *states) {
    PlacedFragment placed = {*drawing, NULL, 1};
    NodeDrawing *moved = &placed.drawing;
    bool moves = false;
    for (int level = 0; level < EACH_LEVELS; level++) {
        if (fragment->pieces[level] == NO_PIECE) {
            continue;
        }
        const Piece *piece = &pieces_of(drawing->node)->levels[level].items[fragment->pieces[level]];
        const PieceState *state = &states[level][fragment->pieces[level]];
        placed.opacity *= fmin(fmax(state->opacity, 0), 1);
        placed.painter = piece->has_fill ? piece->node : placed.painter;
        if (state->moves) {
            moved->transform = matrix_multiply(&moved->transform, &state->transform);
            moves = true;
        }
    }
    if (moves) { /* a gradient goes with the piece */
        Vec2 shift = node_value(drawing->eval, drawing->node, NODE_SHIFT).vector;
        moved->space = matrix_translated(&moved->transform, (Vec2){-shift.x, -shift.y});
    }
    return placed;
}

static Paint fragment_paint(const PlacedFragment *placed) {
    NodeDrawing painted = placed->drawing;
    painted.node = placed->painter ? placed->painter : painted.node;
    Value fill = node_value(painted.eval, painted.node, placed->painter ? PIECE_FILL : STYLE_FILL);
    return drawing_paint(&painted, fill);
}

static void fill_fragment(const PlacedFragment *placed, const TextLayout *layout) {
    Paint paint = fragment_paint(placed);
    bool even_odd =
        node_value(placed->drawing.eval, placed->drawing.node, STYLE_FILL_RULE).word == WORD_EVEN_ODD;
    DrawItem *item = drawing_add_copy(&placed->drawing, &(DrawItem){DRAW_TEXT, .text = layout});
    item->paint = paint;
    item->even_odd = even_odd;
}

typedef enum {
    BACKGROUNDS,
    UNDERLINES,
    UNDERLINE_STROKES
} BoxLayer;

static bool boxes_join(const PlacedFragment *a, const PlacedFragment *b, BoxLayer layer) {
    const Matrix *m = &a->drawing.transform, *n = &b->drawing.transform;
    if (b->opacity < 1 || m->a != n->a || m->b != n->b || m->c != n->c || m->d != n->d || m->e != n->e ||
        m->f != n->f) {
        return false;
    }
    if (layer != UNDERLINES || !a->painter || !b->painter) {
        return layer != UNDERLINES || a->painter == b->painter;
    }
    Paint first = fragment_paint(a), second = fragment_paint(b);
    return paint_equal(&first, &second);
}

/* The backgrounds, or the underlines, of the solid fragments. Neighbours that lie alike are drawn as one,
 * since a pixel that two boxes share would be left lighter. */
static void draw_boxes(const NodeDrawing *drawing, const Fragments *fragments, PieceState *const *states,
                       BoxLayer layer) {
    const Fragment *all = fragments->all.items;
    for (size_t i = 0, next = 1; i < fragments->all.count; i = next++) {
        if (all[i].layout->box_count == 0) {
            continue;
        }
        PlacedFragment placed = place_fragment(drawing, &all[i], states);
        if (placed.opacity < 1) {
            continue;
        }
        for (; next < fragments->all.count && all[next].layout->box_count > 0; next++) {
            PlacedFragment neighbour = place_fragment(drawing, &all[next], states);
            if (!boxes_join(&placed, &neighbour, layer)) {
                break;
            }
        }
        const TextLayout *boxes =
            text_layout_slice_boxes(fragments->whole, all[i].start, all[next - 1].end, !placed.painter,
                                    layer != BACKGROUNDS, &drawing->list->arena);
        if (boxes->box_count > 0 && layer == UNDERLINE_STROKES) {
            style_stroke(&placed.drawing, &(DrawItem){DRAW_TEXT, .text = boxes}, STYLE_STROKE);
        } else if (boxes->box_count > 0) {
            fill_fragment(&placed, boxes);
        }
    }
}

/* Strokes lie over all the fills, as in a plain text. But a piece that fades does so as one picture. */
static void draw_fragments(const NodeDrawing *drawing, const Fragments *fragments,
                           PieceState *const *states) {
    draw_boxes(drawing, fragments, states, BACKGROUNDS);
    for (int pass = 0; pass < 2; pass++) {
        draw_boxes(drawing, fragments, states, pass == 0 ? UNDERLINES : UNDERLINE_STROKES);
        for (size_t i = 0; i < fragments->all.count; i++) {
            const Fragment *fragment = &fragments->all.items[i];
            PlacedFragment placed = place_fragment(drawing, fragment, states);
            DrawItem shape = {DRAW_TEXT, .text = placed.opacity == 1 ? fragment->letters : fragment->layout};
            size_t first = drawing->list->count;
            if (pass == 0 && placed.opacity > 0) {
                fill_fragment(&placed, shape.text);
            }
            if (placed.opacity > 0 && (placed.opacity == 1) == (pass == 1)) {
                style_stroke(&placed.drawing, &shape, STYLE_STROKE);
            }
            if (!draw_list_fade(drawing->list, first, (float)placed.opacity)) {
                eval_fail(drawing->eval, drawing->node->span, "out of memory");
            }
        }
    }
}

bool text_has_pieces(const Node *text) {
    return pieces_of(text) != NULL;
}

bool text_draw_pieces(const NodeDrawing *drawing) {
    const Pieces *pieces = pieces_of(drawing->node);
    if (!pieces) {
        return false;
    }
    Eval *eval = drawing->eval;
    const Fragments *fragments = eval_value(eval, pieces->fragments).internal;
    PieceState *states[EACH_LEVELS];
    bool rests = true;
    for (int level = 0; level < EACH_LEVELS; level++) {
        const PieceList *list = &pieces->levels[level];
        eval_charge(eval, list->count, drawing->node->span);
        states[level] = arena_array(eval->arena, list->count, sizeof(PieceState));
        for (size_t i = 0; i < list->count; i++) {
            states[level][i] = piece_state(eval, list->items[i].node, fragments->centers[level][i]);
            rests &= !states[level][i].moves && states[level][i].opacity >= 1 && !list->items[i].has_fill;
        }
    }
    if (!rests) {
        draw_fragments(drawing, fragments, states);
    }
    return !rests;
}

static const Property properties[] = {
    [PIECE_POSITION] = {"position", TYPE_VECTOR, .fallback = "(0, 0)", .parts = {PIECE_X, PIECE_Y},
                        .doc = "How far the piece is moved from its place in the text."},
    [PIECE_X] = {"x", TYPE_NUMBER, .fallback = "0", .doc = "The first number of `position`."},
    [PIECE_Y] = {"y", TYPE_NUMBER, .fallback = "0", .doc = "The second number of `position`."},
    [PIECE_ROTATION] = {"rotation", TYPE_ANGLE, .fallback = "0deg", .pixels_only = true,
                        .doc = "Turns it clockwise around its centre."},
    [PIECE_SCALE] = {"scale", TYPE_NUMBER, .or_vector = true, .fallback = "1", .pixels_only = true,
                     .doc = "Enlarges or shrinks it around its centre."},
    [PIECE_OPACITY] = {"opacity", TYPE_NUMBER, .fallback = "1", .doc = "From 0 (invisible) to 1 (solid)."},
    [PIECE_FILL] = {PAINT_PROPERTY("fill"), .fallback = "black", .default_doc = "the text's own paint",
                    .doc = "Its colour or gradient, in place of the text's and of a span's."},
    [PIECE_INDEX] = {"index", TYPE_NUMBER, .stored = true,
                     .doc = "Which piece this is, from 0, in the order that they are written."},
    [PIECE_COUNT] = {"count", TYPE_NUMBER, .stored = true, .doc = "How many pieces there are."},
};

const Kind each_kind = {
    "each",
    "Written in a `text` whose `content` is constant, as `each letter { … }`, `each word { … "
    "}` or `each line { … }`. It applies to every such piece, which is `self` inside it. "
    "White space isn't counted.",
    KIND_PROPERTIES(properties), .only_own = true, .is_copy = true};
