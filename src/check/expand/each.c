#include "check/expand/each.h"

#include "check/expand/expand.h"
#include "check/expr/convert.h"
#include "check/identity.h"
#include "check/properties.h"
#include "scene/code/passage.h"
#include "scene/kinds/each.h"
#include "scene/kinds/text.h"
#include "scene/placement.h"

static const char *const level_names[EACH_LEVELS] = {"line", "word", "letter"};

/* EACH_LEVELS for none. */
static EachLevel level_of(const AstItem *item) {
    EachLevel level = 0;
    while (level < EACH_LEVELS && !(item->node.name.symbol && !item->node.quoted &&
                                    str_is(item->node.name.symbol->text, level_names[level]))) {
        level++;
    }
    return level;
}

static void report_label(Checker *checker, const AstItem *item) {
    const Symbol *label = item->node.name.symbol;
    Diagnostic *error = checker_error(checker, label ? item->node.name.span : item->node.kind.span,
                                      "`each` is followed by `letter`, `word` or `line`");
    Suggestion suggestion = {.typed = label ? label->text : str_from("")};
    for (size_t i = 0; label && i < EACH_LEVELS; i++) {
        suggestion_offer(&suggestion, str_from(level_names[i]));
    }
    diagnostic_hint(error, "write `each %s { … }`", suggestion.best.data ? suggestion.best.data : "letter");
}

static void report_place(Checker *checker, const AstItem *item) {
    const Node *parent = checker->context.self;
    Diagnostic *error =
        checker_error(checker, item->node.kind.span, "an `each` belongs directly in a `text`");
    diagnostic_hint(error, parent->kind->passages ? "to bring out some lines of code, use `focus`"
                                                  : "to repeat nodes, write `for i in range(n) { … }`");
}

static bool check_setting(Checker *checker, AstName name) {
    if (kind_find_property(&each_kind, name.symbol->text)) {
        return true;
    }
    Diagnostic *error =
        checker_error(checker, name.span, "a piece of text has no property `%s`", name.symbol->text.data);
    Suggestion suggestion = {.typed = name.symbol->text};
    for (int number = PIECE_POSITION; number <= PIECE_FILL; number++) {
        suggestion_offer(&suggestion, str_from(kind_property(&each_kind, number)->name));
    }
    hint_suggestion(error, &suggestion);
    diagnostic_hint(error, "an `each` sets `position`, `x`, `y`, `rotation`, `scale`, `opacity` and `fill`");
    return false;
}

static bool check_body(Checker *checker, const AstBlock *block) {
    bool fits = true;
    for (size_t i = 0; block && i < block->count; i++) {
        const AstItem *item = block->items[i];
        checker_charge(checker, 1, item->span);
        if (item->kind == ITEM_PROPERTY) {
            fits &= check_setting(checker, item->binding.name);
        } else if (item->kind == ITEM_FOR) {
            fits &= check_body(checker, item->loop.body);
        } else if (item->kind == ITEM_IF) {
            fits &= check_body(checker, item->branch.then);
            fits &= check_body(checker, item->branch.otherwise);
        } else if (item->kind != ITEM_LET && item->kind != ITEM_ASSERT) {
            Span head = item_head(item);
            Diagnostic *error =
                checker_error(checker, head, "an `each` can't hold `%.*s`", STR_ARGS(span_text(head)));
            diagnostic_hint(error,
                            item->kind == ITEM_TIMELINE
                                ? "use `keys` here, or read a `let` that a timeline outside changes"
                            : str_is(span_text(head), "each")
                                ? "write both directly in the `text`; they combine, the letter innermost"
                                : "it holds only properties, and the `let`s that they need");
            fits = false;
        }
    }
    return fits;
}

/* It is there before anything is checked, since the text's layout depends on it. */
static Pieces *pieces_of(Checker *checker, Node *text) {
    if (!text->values[TEXT_PIECES]) {
        Value pieces = value_internal(ARENA_NEW(checker->scene_arena, Pieces));
        text->values[TEXT_PIECES] = term_expr(checker, term_constant(pieces, text->span));
    }
    return (Pieces *)text->values[TEXT_PIECES]->value.internal;
}

void each_defer(Checker *checker, const AstItem *item) {
    Node *text = checker->context.self;
    EachLevel level = level_of(item);
    if (text->kind != &text_kind) {
        if (!checker_info(checker, text)->unknown) {
            report_place(checker, item);
        }
    } else if (level == EACH_LEVELS) {
        report_label(checker, item);
    } else if (pieces_of(checker, text)->written[level]) {
        diagnostic_hint(
            checker_error(checker, item->node.kind.span, "a text has only one `each %s`", level_names[level]),
            "set all its properties in one block");
    } else if (check_body(checker, item->node.body)) {
        pieces_of(checker, text)->written[level] = true;
        Deferred each = {item, checker->context};
        const Symbol *kind = item->node.kind.symbol;
        each.context.identity =
            identity_enter(checker, identity_enter(checker, checker->context.identity, kind->hash),
                           identity_ordinal(checker, kind, item));
        checker->captures++;
        ARENA_PUSH(&checker->work, checker->eaches, each);
    }
}

/* The pieces. */

static void give(Checker *checker, Node *node, int number, Term term) {
    Thunk *thunk = property_thunk(checker, node, number);
    thunk->state = THUNK_DONE;
    thunk->result = node->values[number] = term_expr(checker, term_share(checker, term));
}

static Term compute_inherited_fill(Checker *checker, Thunk *thunk) {
    return property_read(checker, thunk->node->parent, STYLE_FILL, (Span){0});
}

/* Its box is what a gradient spans, and what `point(self, …)` reads. It is where the piece rests. */
static void give_box(Checker *checker, Node *node, const Piece *piece, Term passages) {
    const Type *internal = type_simple(TYPE_INTERNAL), *vector = type_simple(TYPE_VECTOR);
    Term box =
        term_share(checker, term_call(checker, derive_piece_box, piece, internal, &passages, 1, node->span));
    give(checker, node, NODE_CORNER,
         term_call(checker, derive_box_corner, NULL, vector, &box, 1, node->span));
    give(checker, node, NODE_SIZE, term_call(checker, derive_box_size, NULL, vector, &box, 1, node->span));
    Term shift = property_read(checker, node->parent, NODE_SHIFT, node->span);
    give(checker, node, NODE_PLACEMENT,
         term_call(checker, place_chain, NULL, internal, &shift, 1, node->span));
}

static void expand_piece(Checker *checker, const Deferred *each, Piece *piece, size_t index, size_t count) {
    Node *text = each->context.self;
    checker->context = each->context;
    Term passages = property_read(checker, text, TEXT_PASSAGES, text->span);
    Node *node = node_create(checker, &each_kind, text, each->item->node.kind.span);
    checker_info(checker, node)->may_end = checker_info(checker, text)->may_end;
    give(checker, node, PIECE_INDEX, term_constant(value_number((double)index), node->span));
    give(checker, node, PIECE_COUNT, term_constant(value_number((double)count), node->span));
    give_box(checker, node, piece, passages);

    checker->context = (Context){scope_create(checker, SCOPE_BLOCK, each->context.scope, (AstName){0}),
                                 node,
                                 node,
                                 text,
                                 .identity = identity_enter(checker, each->context.identity, index),
                                 .role = ROLE_NODE};
    checker->expanding = true;
    expand_block(checker, each->item->node.body, NULL);
    checker->expanding = false;
    piece->node = node;
    piece->has_fill = property_is_set(checker, node, PIECE_FILL);
    if (!piece->has_fill) {
        property_thunk(checker, node, PIECE_FILL)->compute = compute_inherited_fill;
    }
}

typedef struct {
    Value content;
    Span span;
    Str text;
} Joining;

static void join_content(Eval *eval, void *data) {
    Joining *joining = data;
    joining->text = content_text(&(Call){eval, eval->arena, .span = joining->span}, joining->content);
}

/* False after a report. */
static bool find_pieces(Checker *checker, const AstItem *item, const Node *text, PieceList *list) {
    Span span = item->node.kind.span;
    EachLevel level = level_of(item);
    Term content = property_read(checker, text, TEXT_CONTENT, span);
    if (content.expr) {
        Diagnostic *error = checker_error(
            checker, span, "`each` needs a constant `content`, but this text's changes with time");
        diagnostic_hint(error,
                        "give each string a `text` of its own, and show them in turn with `start` and `end`");
        diagnostic_trail(error, content.span, "the content is here");
        return false;
    }
    Term passages = property_read(checker, text, TEXT_PASSAGES, span);
    Term wrap = property_read(checker, text, TEXT_WRAP, span);
    Joining joining = {content.value, span, {0}};
    if (term_failed(passages) || !fold(checker, join_content, &joining)) {
        return false;
    }
    bool wraps = level == EACH_LINE && (wrap.expr || wrap.value.number > 0);
    if (wraps && passages.expr) {
        Diagnostic *error = checker_error(
            checker, span,
            "`each line` needs lines that stay the same, but this text wraps anew as it changes");
        diagnostic_hint(error, "keep its `wrap` and its font constant, or break the lines with `\\n`");
        return false;
    }
    checker_charge(checker, joining.text.length, span);
    pieces_find(level, joining.text,
                wraps ? ((const Passages *)passages.value.internal)->items[0]->layout : NULL, list,
                checker->scene_arena);
    return true;
}

static void expand_each(Checker *checker, const Deferred *each) {
    Node *text = each->context.self;
    PieceList *list = &pieces_of(checker, text)->levels[level_of(each->item)];
    checker->context = each->context;
    checker->at = each->item->span;
    if (!find_pieces(checker, each->item, text, list)) {
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        checker_charge(checker, 16, each->item->span);
        expand_piece(checker, each, &list->items[i], i, list->count);
    }
}

void each_expand_all(Checker *checker) {
    const Context outer = checker->context;
    for (size_t i = 0; i < checker->eaches.count; i++) {
        expand_each(checker, &checker->eaches.items[i]);
    }
    for (size_t i = 0; i < checker->eaches.count; i++) {
        checker->context = checker->eaches.items[i].context;
        Node *text = checker->context.self;
        Pieces *pieces = pieces_of(checker, text);
        if (!pieces->fragments) {
            Term passages = property_read(checker, text, TEXT_PASSAGES, text->span);
            pieces->fragments =
                term_expr(checker, term_call(checker, derive_fragments, pieces, type_simple(TYPE_INTERNAL),
                                             &passages, 1, text->span));
        }
    }
    checker->context = outer;
}
