/* The formatter behind `animc fmt`. It reads a file as pieces, decides the space between them, and writes
 * them out. */
#include "syntax/formatter.h"
#include "base/limits.h"
#include "base/utf8.h"
#include "syntax/ast.h"
#include "syntax/lexer.h"
#include "syntax/parser.h"

#include <setjmp.h>

/* The formatter's view of a file: a row of tokens and comments, each with its role in the syntax tree.
 * Formatting changes only what lies between them, so nothing can be lost or reordered. */

typedef enum {
    ROLE_STARTS_STATEMENT = 1 << 0,
    ROLE_OPENS_BLOCK = 1 << 1, /* a `{` that is not a record's */
    ROLE_OPENS_KEYS = 1 << 2,
    ROLE_ENDS_STATEMENT = 1 << 3,
    ROLE_HOLDS_NEXT = 1 << 4, /* a unary minus, or the end of what is called or indexed */
    ROLE_ENDS_THEN = 1 << 5,  /* the next token is the `:` of a `? :` */
    ROLE_LINE_COMMENT = 1 << 6,
    ROLE_BLOCK_COMMENT = 1 << 7,
} Role;

typedef struct {
    Str text;       /* a string is one piece, with all that it holds */
    TokenKind kind; /* TOKEN_INVALID for a comment */
    uint8_t roles;
    uint8_t breaks; /* before it: 0, 1, or 2 for a blank line */
    bool spans_lines;
    uint32_t last; /* the index of the last piece of the statement or block that it starts */

    /* Set by the layout. */
    bool omitted;
    bool moves_whole;  /* a comment whose later lines trade the old indentation for the new */
    uint32_t spaces;   /* before it; at the start of a line, the indentation */
    uint32_t width;    /* in columns */
    uint32_t flat_end; /* the column at which it would end if the file were one line */
    uint32_t line_end; /* the index after the last token on the author's line; 0 if none is left */
    uint32_t line, column;
} Piece;

typedef struct {
    const Source *source;
    Piece *items;
    size_t count, capacity;
} Pieces;

static inline bool piece_is_comment(const Piece *piece) {
    return piece->roles & (ROLE_LINE_COMMENT | ROLE_BLOCK_COMMENT);
}

/* Takes the first line, with its line break, off `text`. */
static inline Str text_take_line(Str *text) {
    const char *end = memchr(text->data, '\n', text->length);
    Str line = {text->data, end ? (size_t)(end - text->data) + 1 : text->length};
    *text = (Str){text->data + line.length, text->length - line.length};
    return line;
}

/* Reading the pieces. */

#define ROLES_OF_FIRST_BYTE (ROLE_STARTS_STATEMENT | ROLE_OPENS_BLOCK | ROLE_OPENS_KEYS)

typedef struct {
    AstVisitor visitor;
    uint8_t *roles; /* for each byte of the source; set on a token's first or last */
} Marker;

static void mark_start(AstVisitor *visitor, Span span, unsigned roles) {
    ((Marker *)visitor)->roles[span.start] |= (uint8_t)roles;
}

static void mark_end(AstVisitor *visitor, Span span, unsigned roles) {
    ((Marker *)visitor)->roles[span.end - 1] |= (uint8_t)roles;
}

static void mark_expr(AstVisitor *visitor, const AstExpr *expr) {
    switch (expr->kind) {
    case AST_NEGATE:
        mark_start(visitor, expr->span, ROLE_HOLDS_NEXT);
        break;
    case AST_CALL:
        mark_end(visitor, expr->call.callee->span, ROLE_HOLDS_NEXT);
        break;
    case AST_INDEX:
        mark_end(visitor, expr->index.object->span, ROLE_HOLDS_NEXT);
        break;
    case AST_CONDITIONAL:
        mark_end(visitor, expr->conditional.then->span, ROLE_ENDS_THEN);
        break;
    case AST_KEYS:
        mark_start(visitor, expr->keys.block->span, ROLE_OPENS_BLOCK | ROLE_OPENS_KEYS);
        break;
    case AST_TEMPLATE:
        return;
    default:
        break;
    }
    ast_walk_expr(visitor, expr);
}

static const AstBlock *item_body(const AstItem *item) {
    switch (item->kind) {
    case ITEM_COMPONENT:
        return item->definition.body;
    case ITEM_SCENE:
    case ITEM_TOGETHER:
    case ITEM_SEQUENCE:
        return item->block;
    case ITEM_FOR:
        return item->loop.body;
    case ITEM_IF:
        return item->branch.then;
    case ITEM_TIMELINE:
        return item->timeline.body;
    case ITEM_NODE:
        return item->node.body;
    default:
        return NULL;
    }
}

static void mark_item(AstVisitor *visitor, const AstItem *item) {
    mark_start(visitor, item->span, ROLE_STARTS_STATEMENT);
    mark_end(visitor, item->span, ROLE_ENDS_STATEMENT);
    const AstBlock *body = item_body(item);
    if (body) {
        mark_start(visitor, body->span, ROLE_OPENS_BLOCK);
    }
    if (item->kind == ITEM_FN || item->kind == ITEM_COMPONENT) {
        mark_end(visitor, item->definition.name.span, ROLE_HOLDS_NEXT);
    }
    ast_walk_item(visitor, item);
    const AstBlock *otherwise = item->kind == ITEM_IF ? item->branch.otherwise : NULL;
    if (otherwise && item->branch.chained) {
        /* A chain of `else if` is laid out as one statement. */
        ((Marker *)visitor)->roles[otherwise->items[0]->span.start] = 0;
    } else if (otherwise) {
        mark_start(visitor, otherwise->span, ROLE_OPENS_BLOCK);
    }
}

typedef struct {
    Arena *arena;
    const AstFile *file;
    Pieces pieces;
    ARENA_LIST(uint32_t) unfinished; /* the first pieces of the statements and brackets that are open */
    size_t next_comment;
    uint32_t offset; /* how much of the source is read */
    uint8_t breaks;  /* since the latest piece */
    /* Since the latest token other than `;`. */
    bool line_ended;
    size_t semicolon; /* the index at which one stood, or 0 */
} PieceReader;

/* Steps over a piece and the space before it. Breaks on both sides of a `;` make no blank line. */
static void reader_pass(PieceReader *reader, uint32_t start, uint32_t end) {
    uint8_t breaks = 0;
    for (uint32_t at = reader->offset; at < start && breaks < 2; at++) {
        breaks += reader->file->source->text.data[at] == '\n';
    }
    reader->breaks = breaks > reader->breaks ? breaks : reader->breaks;
    reader->line_ended = reader->line_ended || breaks;
    reader->offset = end;
}

static void reader_add(PieceReader *reader, Str text, TokenKind kind, unsigned roles) {
    Piece piece = {.text = text,
                   .kind = kind,
                   .roles = (uint8_t)roles,
                   .breaks = reader->breaks,
                   .spans_lines = memchr(text.data, '\n', text.length) != NULL};
    ARENA_PUSH(reader->arena, reader->pieces, piece);
    reader->breaks = 0;
    reader->line_ended = reader->line_ended || piece.spans_lines;
}

static void reader_add_comments(PieceReader *reader, uint32_t before) {
    const AstFile *file = reader->file;
    while (reader->next_comment < file->comment_count &&
           file->comments[reader->next_comment].start < before) {
        Span span = file->comments[reader->next_comment++];
        if (span.start < reader->offset) {
            continue; /* it is within a string's `{}` */
        }
        Str text = {file->source->text.data + span.start, span.end - span.start};
        while (char_is_blank(text.data[text.length - 1])) {
            text.length--;
        }
        reader_pass(reader, span.start, span.end);
        reader_add(reader, text, TOKEN_INVALID, text.data[1] == '/' ? ROLE_LINE_COMMENT : ROLE_BLOCK_COMMENT);
    }
}

/* Only the next statement shows that it is needed, and comments may have been added by then. */
static void reader_restore_semicolon(PieceReader *reader) {
    Pieces *pieces = &reader->pieces;
    reader_add(reader, str_from(";"), TOKEN_SEMICOLON, 0);
    Piece semicolon = pieces->items[pieces->count - 1];
    Piece *place = &pieces->items[reader->semicolon];
    memmove(place + 1, place, (pieces->count - 1 - reader->semicolon) * sizeof *place);
    *place = semicolon;
}

static void reader_finish_innermost(PieceReader *reader, unsigned role) {
    if (reader->unfinished.count > 0) {
        Piece *first = &reader->pieces.items[reader->unfinished.items[--reader->unfinished.count]];
        first->last = first->roles & role ? (uint32_t)reader->pieces.count - 1 : first->last;
    }
}

static void reader_add_token(PieceReader *reader, Str text, TokenKind kind, unsigned roles) {
    if (roles & ROLE_STARTS_STATEMENT && reader->semicolon && !reader->line_ended) {
        reader_restore_semicolon(reader);
    }
    uint32_t index = (uint32_t)reader->pieces.count;
    reader_add(reader, text, kind, roles);
    reader->line_ended = false;
    reader->semicolon = 0;
    if (roles & ROLE_STARTS_STATEMENT) {
        ARENA_PUSH(reader->arena, reader->unfinished, index);
    }
    if (token_opens(kind)) {
        ARENA_PUSH(reader->arena, reader->unfinished, index);
    } else if (token_closes(kind)) {
        reader_finish_innermost(reader, ROLE_OPENS_BLOCK);
    }
    if (roles & ROLE_ENDS_STATEMENT) {
        reader_finish_innermost(reader, ROLE_STARTS_STATEMENT);
    }
}

static size_t source_count_tokens(const Source *source) {
    Lexer lexer = {.source = source};
    size_t count = 0;
    for (lexer_advance(&lexer); lexer.token.kind != TOKEN_END; lexer_skip(&lexer)) {
        count++;
    }
    return count;
}

/* The file must be free of errors, and the arena have an `on_failure` handler. A `;` is kept only where it
 * parts two statements on one line. */
static Pieces pieces_read(Arena *arena, const AstFile *file) {
    const Source *source = file->source;
    Marker marker = {{mark_expr, mark_item}, arena_alloc(arena, source->text.length)};
    ast_walk_block(&marker.visitor, &file->body);
    PieceReader reader = {.arena = arena, .file = file, .pieces.source = source};
    /* Growing by doubling would leave every outgrown copy in the arena. */
    reader.pieces.capacity = source_count_tokens(source) + file->comment_count;
    reader.pieces.items = arena_array(arena, reader.pieces.capacity, sizeof(Piece));
    Lexer lexer = {.source = source};
    unsigned roles = 0;
    for (lexer_advance(&lexer); lexer.token.kind != TOKEN_END; lexer_skip(&lexer)) {
        Token token = lexer.token;
        token.end = token.kind == TOKEN_QUOTE ? lexer_measure_string(source, token.start).end : token.end;
        reader_add_comments(&reader, token.start);
        reader_pass(&reader, token.start, token.end);
        if (token.kind != TOKEN_SEMICOLON) {
            roles = (marker.roles[token.start] & ROLES_OF_FIRST_BYTE) | marker.roles[token.end - 1];
            reader_add_token(&reader, token_text(source, &token), token.kind, roles);
        } else if (roles & ROLE_ENDS_STATEMENT && !reader.semicolon) {
            reader.semicolon = reader.pieces.count;
        }
    }
    reader_add_comments(&reader, UINT32_MAX);
    return reader.pieces;
}

/* What stands before the piece on its line in the source. */
static Str piece_line_head(const Pieces *pieces, const Piece *piece) {
    const char *start = piece->text.data;
    while (start > pieces->source->text.data && start[-1] != '\n') {
        start--;
    }
    return (Str){start, (size_t)(piece->text.data - start)};
}

/* The style: where lines break, and how many spaces come before each piece. */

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
} PieceLayout;

static Level *layout_level(const PieceLayout *layout) {
    return &layout->levels.items[layout->levels.count - 1];
}

/* Whether the pieces from `first` to `last` were written on one line, and fit if they start at `column`. */
static bool layout_fits(const PieceLayout *layout, uint32_t column, uint32_t first, uint32_t last) {
    const Piece *pieces = layout->pieces->items;
    return pieces[first].line_end > last &&
           column + pieces[first].width + (pieces[last].flat_end - pieces[first].flat_end) <= LINE_COLUMNS;
}

/* The token at `index`, or the one that a comment there stands before; NULL at the end of the file. */
static const Piece *layout_token_from(PieceLayout *layout, uint32_t index) {
    const Pieces *pieces = layout->pieces;
    uint32_t next = layout->next_token > index ? layout->next_token : index;
    while (next < pieces->count && piece_is_comment(&pieces->items[next])) {
        next++;
    }
    layout->next_token = next;
    return next < pieces->count ? &pieces->items[next] : NULL;
}

static uint32_t layout_indent(PieceLayout *layout, uint32_t index) {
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
static bool layout_keeps_semicolon(PieceLayout *layout, uint32_t index) {
    return layout_level(layout)->statement_fits &&
           layout_fits(layout, layout->column, index, layout_token_from(layout, index + 1)->last);
}

static bool layout_needs_break(const PieceLayout *layout, const Piece *piece) {
    if (!layout_level(layout)->expanded) {
        return false;
    }
    if (piece->roles & ROLE_STARTS_STATEMENT) {
        return layout->line_has_token && layout->previous != TOKEN_SEMICOLON;
    }
    return piece->kind == TOKEN_CLOSE_BRACE;
}

static bool layout_expands_block(const PieceLayout *layout, uint32_t index) {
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

static void layout_open(PieceLayout *layout, uint32_t index) {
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

static void layout_note_token(PieceLayout *layout, uint32_t index) {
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
static void layout_place_tall(PieceLayout *layout, Piece *piece) {
    Str margin = piece_line_head(layout->pieces, piece);
    Str rest = piece->text;
    text_take_line(&rest);
    piece->moves_whole = piece_is_comment(piece) && piece->column == piece->spaces &&
                         strspn(margin.data, " \t") == margin.length && lines_start_with(rest, margin);
    const char *tail = str_find_last(piece->text, '\n') + 1;
    layout->column = text_width((Str){tail, (size_t)(rest.data + rest.length - tail)});
    if (piece->moves_whole) {
        layout->column = layout->column - (uint32_t)margin.length + piece->spaces;
    }
    layout->line++;
}

static void layout_place(PieceLayout *layout, uint32_t index) {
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

/* Decides the breaks and spaces before each piece. */
static void pieces_lay_out(Arena *arena, Pieces *pieces) {
    if (pieces->count == 0) {
        return;
    }
    pieces_space(pieces);
    pieces_find_line_ends(pieces);
    PieceLayout layout = {.arena = arena, .pieces = pieces};
    ARENA_PUSH(arena, layout.levels, ((Level){.is_block = true, .expanded = true}));
    for (uint32_t i = 0; i < pieces->count; i++) {
        layout_place(&layout, i);
    }
    for (Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        piece = piece_trails(piece) ? align_comments_from(pieces, piece) : piece;
    }
}

/* Writing the pieces, and checking that the result is the same scene. */

typedef struct {
    Arena arena;
    Symbols symbols;
    Diagnostics *diagnostics;
    Diagnostics *unheard; /* for parsing the result, whose warnings the original has given already */
    jmp_buf no_memory;
} Formatter;

static void write_repeated(Buffer *out, char c, size_t count) {
    char *room = count ? buffer_reserve(out, count) : NULL;
    if (room) {
        memset(room, c, count);
        out->length += count;
    }
}

static void write_moved_comment(Buffer *out, const Pieces *pieces, const Piece *comment) {
    size_t margin = piece_line_head(pieces, comment).length;
    Str rest = comment->text;
    Str line = text_take_line(&rest);
    buffer_append(out, line.data, line.length);
    while (rest.length > 0) {
        line = text_take_line(&rest);
        if (line.data[0] != '\n') {
            write_repeated(out, ' ', comment->spaces);
            line = (Str){line.data + margin, line.length - margin};
        }
        buffer_append(out, line.data, line.length);
    }
}

static void write_pieces(Buffer *out, const Pieces *pieces) {
    for (size_t i = 0; i < pieces->count && out->length <= LIMIT_FILE_BYTES; i++) {
        const Piece *piece = &pieces->items[i];
        if (piece->omitted) {
            continue;
        }
        write_repeated(out, '\n', piece->breaks);
        write_repeated(out, ' ', piece->spaces);
        if (piece->moves_whole) {
            write_moved_comment(out, pieces, piece);
        } else {
            buffer_append(out, piece->text.data, piece->text.length);
        }
    }
    write_repeated(out, '\n', pieces->count > 0);
}

static Str without_margin(Str line) {
    while (line.length > 0 && char_is_blank(line.data[0])) {
        line = (Str){line.data + 1, line.length - 1};
    }
    return line;
}

static bool piece_equal(const Piece *a, const Piece *b) {
    if (a->roles != b->roles || !piece_is_comment(a)) {
        return a->roles == b->roles && str_equal(a->text, b->text);
    }
    Str first = a->text;
    Str second = b->text;
    while (first.length > 0 || second.length > 0) {
        if (!str_equal(without_margin(text_take_line(&first)), without_margin(text_take_line(&second)))) {
            return false;
        }
    }
    return true;
}

/* Equal tokens that start and end the same statements make the same tree. */
static bool pieces_equal(const Pieces *before, const Pieces *after) {
    size_t matched = 0;
    for (size_t i = 0; i < before->count; i++) {
        const Piece *piece = &before->items[i];
        if (!piece->omitted && (matched == after->count || !piece_equal(piece, &after->items[matched++]))) {
            return false;
        }
    }
    return matched == after->count;
}

static bool formatter_verify(Formatter *formatter, const Pieces *pieces, Str text) {
    Source source = {pieces->source->name, text};
    const AstFile *file = parse_file(&source, &formatter->symbols, formatter->unheard);
    if (!file->has_errors) {
        Pieces again = pieces_read(&formatter->arena, file);
        if (pieces_equal(pieces, &again)) {
            return true;
        }
    }
    diagnostic_hint(report_file(formatter->diagnostics, SEVERITY_ERROR, source.name,
                                "formatting would change what this file means, so it is left as it is"),
                    "this is a fault in the formatter, not in the file");
    return false;
}

static bool formatter_work(Formatter *formatter, const char *name, Str bytes, Buffer *out) {
    const Source *source = source_decode(&formatter->arena, name, bytes, formatter->diagnostics);
    const AstFile *file = source ? parse_file(source, &formatter->symbols, formatter->diagnostics) : NULL;
    if (!file || file->has_errors) {
        return false;
    }
    Pieces pieces = pieces_read(&formatter->arena, file);
    pieces_lay_out(&formatter->arena, &pieces);
    write_pieces(out, &pieces);
    const char *text = buffer_text(out);
    if (out->failed) {
        return report_no_memory(formatter->diagnostics);
    }
    if (out->length > LIMIT_FILE_BYTES) {
        report_file(formatter->diagnostics, SEVERITY_ERROR, name,
                    "once formatted, this would be past the limit of %zu MiB", LIMIT_FILE_BYTES >> 20);
        return false;
    }
    return formatter_verify(formatter, &pieces, (Str){text, out->length});
}

static bool formatter_run(Formatter *formatter, const char *name, Str bytes, Buffer *out) {
    if (setjmp(formatter->no_memory)) {
        return report_no_memory(formatter->diagnostics);
    }
    return formatter_work(formatter, name, bytes, out);
}

static void formatter_abandon(void *context, bool over_limit) {
    (void)over_limit;
    longjmp(((Formatter *)context)->no_memory, 1);
}

bool format_source(const char *name, Str bytes, Buffer *out, Diagnostics *diagnostics) {
    Formatter formatter = {.arena = {.on_failure = formatter_abandon, .failure_context = &formatter},
                           .symbols.arena = &formatter.arena,
                           .diagnostics = diagnostics,
                           .unheard = diagnostics_create()};
    if (!formatter.unheard) {
        return report_no_memory(diagnostics);
    }
    buffer_clear(out);
    bool formatted = formatter_run(&formatter, name, bytes, out);
    diagnostics_free(formatter.unheard);
    arena_free(&formatter.arena);
    return formatted;
}
