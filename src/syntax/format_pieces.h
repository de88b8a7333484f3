/* The formatter's view of a file: a row of tokens and comments, each with its role in the syntax tree.
 * Formatting changes only what lies between them, so nothing can be lost or reordered. */
#ifndef ANIM_SYNTAX_FORMAT_PIECES_H
#define ANIM_SYNTAX_FORMAT_PIECES_H

#include "syntax/ast.h"
#include "syntax/lexer.h"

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

/* The file must be free of errors, and the arena have an `on_failure` handler. A `;` is kept only where it
 * parts two statements on one line. */
Pieces pieces_read(Arena *arena, const AstFile *file);
/* Decides the breaks and spaces before each piece. */
void pieces_lay_out(Arena *arena, Pieces *pieces);
/* What stands before the piece on its line in the source. */
Str piece_line_head(const Pieces *pieces, const Piece *piece);

#endif
