#include "syntax/format_pieces.h"

#include "syntax/ast_walk.h"
#include "syntax/characters.h"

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
} Reader;

/* Steps over a piece and the space before it. Breaks on both sides of a `;` make no blank line. */
static void reader_pass(Reader *reader, uint32_t start, uint32_t end) {
    uint8_t breaks = 0;
    for (uint32_t at = reader->offset; at < start && breaks < 2; at++) {
        breaks += reader->file->source->text.data[at] == '\n';
    }
    reader->breaks = breaks > reader->breaks ? breaks : reader->breaks;
    reader->line_ended = reader->line_ended || breaks;
    reader->offset = end;
}

static void reader_add(Reader *reader, Str text, TokenKind kind, unsigned roles) {
    Piece piece = {.text = text,
                   .kind = kind,
                   .roles = (uint8_t)roles,
                   .breaks = reader->breaks,
                   .spans_lines = memchr(text.data, '\n', text.length) != NULL};
    ARENA_PUSH(reader->arena, reader->pieces, piece);
    reader->breaks = 0;
    reader->line_ended = reader->line_ended || piece.spans_lines;
}

static void reader_add_comments(Reader *reader, uint32_t before) {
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
static void reader_restore_semicolon(Reader *reader) {
    Pieces *pieces = &reader->pieces;
    reader_add(reader, str_from(";"), TOKEN_SEMICOLON, 0);
    Piece semicolon = pieces->items[pieces->count - 1];
    Piece *place = &pieces->items[reader->semicolon];
    memmove(place + 1, place, (pieces->count - 1 - reader->semicolon) * sizeof *place);
    *place = semicolon;
}

static void reader_finish_innermost(Reader *reader, unsigned role) {
    if (reader->unfinished.count > 0) {
        Piece *first = &reader->pieces.items[reader->unfinished.items[--reader->unfinished.count]];
        first->last = first->roles & role ? (uint32_t)reader->pieces.count - 1 : first->last;
    }
}

static void reader_add_token(Reader *reader, Str text, TokenKind kind, unsigned roles) {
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

Pieces pieces_read(Arena *arena, const AstFile *file) {
    const Source *source = file->source;
    Marker marker = {{mark_expr, mark_item}, arena_alloc(arena, source->text.length)};
    ast_walk_block(&marker.visitor, &file->body);
    Reader reader = {.arena = arena, .file = file, .pieces.source = source};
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

Str piece_line_head(const Pieces *pieces, const Piece *piece) {
    const char *start = piece->text.data;
    while (start > pieces->source->text.data && start[-1] != '\n') {
        start--;
    }
    return (Str){start, (size_t)(piece->text.data - start)};
}
