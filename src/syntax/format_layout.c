/* The style: where lines break, and how many spaces come before each piece. */
#include "base/utf8.h"
#include "syntax/characters.h"
#include "syntax/format_pieces.h"

#define LINE_COLUMNS 100
#define INDENT 2

static uint32_t text_width(Str text) {
    size_t at = 0;
    while (at < text.length && char_is_ascii(text.data[at])) {
        at++;
    }
    uint32_t width = (uint32_t)at;
    while (at < text.length) {
        width += (uint32_t)utf8_grapheme_width(utf8_next_grapheme(text, &at));
    }
    return width;
}

/* `token` is the latest piece that is no comment. */
static bool wants_space(const Piece *token, const Piece *before, const Piece *piece) {
    if (piece->roles & ROLE_LINE_COMMENT) {
        return true;
    }
    switch (piece->kind) {
    case TOKEN_COMMA:
    case TOKEN_SEMICOLON:
    case TOKEN_DOT:
    case TOKEN_CLOSE_PAREN:
    case TOKEN_CLOSE_SQUARE:
        return false;
    case TOKEN_COLON:
        return token->roles & ROLE_ENDS_THEN;
    case TOKEN_CLOSE_BRACE:
        return before->kind != TOKEN_OPEN_BRACE;
    default:
        break;
    }
    if (before->kind == TOKEN_OPEN_PAREN || before->kind == TOKEN_OPEN_SQUARE || before->kind == TOKEN_DOT) {
        return false;
    }
    return !(before->roles & ROLE_HOLDS_NEXT) || piece_is_comment(piece) || piece->roles & ROLE_OPENS_BLOCK;
}

/* How many of the author's line breaks may stay between two pieces. */
static uint8_t most_breaks(const Piece *before, const Piece *piece) {
    if (piece->roles & ROLE_OPENS_BLOCK || piece->kind == TOKEN_ELSE) {
        return piece_is_comment(before);
    }
    if (token_opens(before->kind) && token_closes(piece->kind)) {
        return 0;
    }
    return token_opens(before->kind) || token_closes(piece->kind) ? 1 : 2;
}

static void pieces_space(Pieces *pieces) {
    Piece *first = pieces->items;
    first->breaks = 0;
    first->flat_end = first->width = text_width(first->text);
    const Piece *token = first;
    for (Piece *piece = first + 1; piece < first + pieces->count; piece++) {
        uint8_t most = most_breaks(piece - 1, piece);
        piece->breaks = piece->breaks < most ? piece->breaks : most;
        piece->spaces = wants_space(token, piece - 1, piece);
        piece->width = text_width(piece->text);
        piece->flat_end = piece[-1].flat_end + piece->spaces + piece->width;
        token = piece_is_comment(piece) ? token : piece;
    }
}

static void pieces_find_line_ends(Pieces *pieces) {
    uint32_t end = 0;
    for (uint32_t i = (uint32_t)pieces->count; i-- > 0;) {
        Piece *piece = &pieces->items[i];
        if (piece->spans_lines) {
            end = 0;
        } else if (!end && !piece_is_comment(piece)) {
            end = i + 1;
        }
        piece->line_end = end;
        end = piece->breaks ? 0 : end;
    }
}

/* The file, or an open bracket. */
typedef struct {
    TokenKind opener;
    bool is_block;
    bool expanded;         /* a block whose braces and statements are on separate lines */
    uint32_t outer, inner; /* the indentation of its closing bracket, and of what it holds */
    /* Of a block's latest statement. */
    uint32_t statement_last;
    bool in_statement, statement_fits;
} Level;

typedef struct {
    Arena *arena;
    Pieces *pieces;
    ARENA_LIST(Level) levels;
    uint32_t line, column, indent;
    bool line_has_token;
    TokenKind previous;  /* the latest token */
    uint32_t next_token; /* the index of the first token at or after the current piece */
} Layout;

static Level *layout_level(const Layout *layout) {
    return &layout->levels.items[layout->levels.count - 1];
}

/* Whether the pieces from `first` to `last` were written on one line, and fit if they start at `column`. */
static bool layout_fits(const Layout *layout, uint32_t column, uint32_t first, uint32_t last) {
    const Piece *pieces = layout->pieces->items;
    return pieces[first].line_end > last &&
           column + pieces[first].width + (pieces[last].flat_end - pieces[first].flat_end) <= LINE_COLUMNS;
}

/* The token at `index`, or the one that a comment there stands before; NULL at the end of the file. */
static const Piece *layout_token_from(Layout *layout, uint32_t index) {
    const Pieces *pieces = layout->pieces;
    uint32_t next = layout->next_token > index ? layout->next_token : index;
    while (next < pieces->count && piece_is_comment(&pieces->items[next])) {
        next++;
    }
    layout->next_token = next;
    return next < pieces->count ? &pieces->items[next] : NULL;
}

static uint32_t layout_indent(Layout *layout, uint32_t index) {
    const Level *level = layout_level(layout);
    const Piece *token = layout_token_from(layout, index);
    if (!token || token_closes(token->kind)) {
        return token == &layout->pieces->items[index] ? level->outer : level->inner;
    }
    bool continues;
    if (level->is_block) {
        continues = level->in_statement && token->kind != TOKEN_ELSE && !(token->roles & ROLE_OPENS_BLOCK);
    } else {
        continues = level->opener != TOKEN_OPEN_PAREN && layout->previous != level->opener &&
                    layout->previous != TOKEN_COMMA && token->kind != TOKEN_COMMA &&
                    token->kind != TOKEN_FOR && token->kind != TOKEN_IF;
    }
    return level->inner + (continues ? INDENT : 0);
}

/* Two statements share a line only if both are on it whole. */
static bool layout_keeps_semicolon(Layout *layout, uint32_t index) {
    return layout_level(layout)->statement_fits &&
           layout_fits(layout, layout->column, index, layout_token_from(layout, index + 1)->last);
}

static bool layout_needs_break(const Layout *layout, const Piece *piece) {
    if (!layout_level(layout)->expanded) {
        return false;
    }
    if (piece->roles & ROLE_STARTS_STATEMENT) {
        return layout->line_has_token && layout->previous != TOKEN_SEMICOLON;
    }
    return piece->kind == TOKEN_CLOSE_BRACE;
}

static bool layout_expands_block(const Layout *layout, uint32_t index) {
    const Piece *brace = &layout->pieces->items[index];
    const Level *level = layout_level(layout);
    if (brace->last == index + 1) {
        return false;
    }
    if (!(brace->roles & ROLE_OPENS_KEYS)) {
        return !level->statement_fits;
    }
    if (brace->line_end <= brace->last) {
        return true;
    }
    uint32_t last = brace->line_end - 1 < level->statement_last ? brace->line_end - 1 : level->statement_last;
    return !layout_fits(layout, brace->column, index, last);
}

static void layout_open(Layout *layout, uint32_t index) {
    const Piece *piece = &layout->pieces->items[index];
    const Level *around = layout_level(layout);
    bool is_block = piece->roles & ROLE_OPENS_BLOCK;
    uint32_t outer = is_block && !(piece->roles & ROLE_OPENS_KEYS) ? around->inner : layout->indent;
    Level level = {.opener = piece->kind,
                   .is_block = is_block,
                   .expanded = is_block && layout_expands_block(layout, index),
                   .outer = outer,
                   .inner = outer + INDENT,
                   .statement_last = around->statement_last};
    ARENA_PUSH(layout->arena, layout->levels, level);
}

static void layout_note_token(Layout *layout, uint32_t index) {
    const Piece *piece = &layout->pieces->items[index];
    if (piece->roles & ROLE_STARTS_STATEMENT) {
        Level *level = layout_level(layout);
        level->in_statement = true;
        level->statement_last = piece->last;
        level->statement_fits = layout_fits(layout, piece->column, index, piece->last);
    }
    if (token_opens(piece->kind)) {
        layout_open(layout, index);
    } else if (token_closes(piece->kind) && layout->levels.count > 1) {
        layout->levels.count--;
    }
    if (piece->roles & ROLE_ENDS_STATEMENT) {
        layout_level(layout)->in_statement = false;
    }
    layout->line_has_token = true;
    layout->previous = piece->kind;
}

static bool lines_start_with(Str lines, Str margin) {
    while (lines.length > 0) {
        Str line = text_take_line(&lines);
        if (line.data[0] != '\n' &&
            (line.length <= margin.length || memcmp(line.data, margin.data, margin.length) != 0)) {
            return false;
        }
    }
    return true;
}

/* A comment that starts its line keeps its shape when it moves. A string never changes. */
static void layout_place_tall(Layout *layout, Piece *piece) {
    Str margin = piece_line_head(layout->pieces, piece);
    Str rest = piece->text;
    text_take_line(&rest);
    piece->moves_whole = piece_is_comment(piece) && piece->column == piece->spaces &&
                         strspn(margin.data, " \t") == margin.length && lines_start_with(rest, margin);
    const char *tail = (const char *)memrchr(piece->text.data, '\n', piece->text.length) + 1;
    layout->column = text_width((Str){tail, (size_t)(rest.data + rest.length - tail)});
    if (piece->moves_whole) {
        layout->column = layout->column - (uint32_t)margin.length + piece->spaces;
    }
    layout->line++;
}

static void layout_place(Layout *layout, uint32_t index) {
    Piece *piece = &layout->pieces->items[index];
    if (piece->kind == TOKEN_SEMICOLON && !layout_keeps_semicolon(layout, index)) {
        piece->omitted = true;
        piece[1].breaks = 1;
        return;
    }
    if (!piece->breaks && layout_needs_break(layout, piece)) {
        piece->breaks = 1;
    }
    if (piece->breaks) {
        piece->spaces = layout->indent = layout_indent(layout, index);
        layout->line += piece->breaks;
        layout->column = 0;
        layout->line_has_token = false;
    }
    piece->line = layout->line;
    piece->column = layout->column + piece->spaces;
    layout->column = piece->column + piece->width;
    if (piece->spans_lines) {
        layout_place_tall(layout, piece);
    }
    if (!piece_is_comment(piece)) {
        layout_note_token(layout, index);
    }
}

static bool piece_trails(const Piece *piece) {
    return piece->roles & ROLE_LINE_COMMENT && !piece->breaks && piece->spaces;
}

/* Aligns the comment `first` with those that the author put straight below it. Returns the last of them. */
static Piece *align_comments_from(const Pieces *pieces, Piece *first) {
    uint32_t written_column = text_width(piece_line_head(pieces, first));
    uint32_t column = first->column;
    Piece *last = first;
    const Piece *end = pieces->items + pieces->count;
    for (Piece *piece = first + 1; piece < end && piece->line <= last->line + 1; piece++) {
        if (piece_trails(piece) && text_width(piece_line_head(pieces, piece)) == written_column) {
            last = piece;
            column = piece->column > column ? piece->column : column;
        }
    }
    for (Piece *piece = first; piece <= last; piece++) {
        piece->spaces += piece_trails(piece) ? column - piece->column : 0;
    }
    return last;
}

void pieces_lay_out(Arena *arena, Pieces *pieces) {
    if (pieces->count == 0) {
        return;
    }
    pieces_space(pieces);
    pieces_find_line_ends(pieces);
    Layout layout = {.arena = arena, .pieces = pieces};
    ARENA_PUSH(arena, layout.levels, ((Level){.is_block = true, .expanded = true}));
    for (uint32_t i = 0; i < pieces->count; i++) {
        layout_place(&layout, i);
    }
    for (Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        piece = piece_trails(piece) ? align_comments_from(pieces, piece) : piece;
    }
}
