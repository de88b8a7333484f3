/* Source text to tokens, one at a time. A Lexer is a small value: copy it to look ahead. */
#ifndef ANIM_SYNTAX_LEXER_H
#define ANIM_SYNTAX_LEXER_H

#include "base/diagnostics.h"
#include "base/str.h"

typedef enum {
    TOKEN_END,
    TOKEN_NEWLINE, /* never scanned: the parser makes it from `on_new_line` */
    TOKEN_INVALID,
    TOKEN_NUMBER, /* NUMBER or SIZE, with all letters and digits that touch it */
    TOKEN_COLOR,
    TOKEN_QUOTE,        /* only the opening quote, since a string may hold expressions */
    TOKEN_RAW,          /* to the end of the source if it is never closed */
    TOKEN_FALSE_STRING, /* between single quotes, curly quotes or backticks */
    TOKEN_NAME,
    /* Reserved words, in the order of the alphabet. */
    TOKEN_AND,
    TOKEN_ASSERT,
    TOKEN_COMPONENT,
    TOKEN_ELSE,
    TOKEN_FALSE,
    TOKEN_FN,
    TOKEN_FOR,
    TOKEN_IF,
    TOKEN_IMPORT,
    TOKEN_IN,
    TOKEN_KEYS,
    TOKEN_LET,
    TOKEN_NOT,
    TOKEN_OR,
    TOKEN_PARAM,
    TOKEN_SCENE,
    TOKEN_SELF,
    TOKEN_TIMELINE,
    TOKEN_TRUE,
    /* Each closing bracket follows its opening one. */
    TOKEN_OPEN_PAREN,
    TOKEN_CLOSE_PAREN,
    TOKEN_OPEN_SQUARE,
    TOKEN_CLOSE_SQUARE,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_SEMICOLON,
    TOKEN_DOT,
    /* From here on, a line may break after the token. */
    TOKEN_COMMA,
    TOKEN_QUESTION,
    TOKEN_COLON,
    TOKEN_ASSIGN,
    TOKEN_ARROW,
    /* In the order of AstOperator. */
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_PERCENT,
    TOKEN_CARET,
    TOKEN_KIND_COUNT
} TokenKind;

typedef struct {
    TokenKind kind;
    uint32_t start, end;
    uint16_t indent;  /* of the line that it is on; a tab counts 4 */
    bool on_new_line; /* a line break parts it from the token before */
    bool misspelt;    /* it stands for `kind`, as `&&` does for `and` */
} Token;

/* What the lexer finds between tokens. */
typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    ARENA_LIST(Span) comments;
    Span swallower; /* the latest `//` after an operand whose comment closes a bracket */
    bool has_errors;
    bool cut_short; /* something unclosed swallowed the rest of the source */
} LexerLog;

typedef struct {
    const Source *source;
    LexerLog *log; /* NULL while looking ahead */
    uint32_t offset;
    Token token; /* the one scanned last */
} Lexer;

/* Replaces `lexer->token` with the next one. */
void lexer_advance(Lexer *lexer);
/* The same, but steps over the whole string when the token is an opening quote. */
void lexer_skip(Lexer *lexer);

typedef enum {
    STRING_CLOSED,
    STRING_OPEN_BRACE,  /* closed, if a `{` is taken as text */
    STRING_BROKEN_LINE, /* closed on a later line */
    STRING_UNCLOSED,
} StringState;

typedef struct {
    StringState state;
    uint32_t end;   /* where the next token should be looked for */
    uint32_t brace; /* with STRING_OPEN_BRACE, the one to blame */
} StringExtent;

/* Measures the string whose opening quote is at `start`. */
StringExtent lexer_measure_string(const Source *source, uint32_t start);

/* How a reserved word or a sign is written; NULL for other kinds. */
const char *token_spelling(TokenKind kind);

static inline bool token_is_reserved(TokenKind kind) {
    return kind >= TOKEN_AND && kind <= TOKEN_TRUE;
}

static inline bool token_is_word(const Token *token) {
    return token->kind >= TOKEN_NAME && token->kind <= TOKEN_TRUE && !token->misspelt;
}

static inline bool token_opens(TokenKind kind) {
    return kind == TOKEN_OPEN_PAREN || kind == TOKEN_OPEN_SQUARE || kind == TOKEN_OPEN_BRACE;
}

static inline bool token_closes(TokenKind kind) {
    return kind == TOKEN_CLOSE_PAREN || kind == TOKEN_CLOSE_SQUARE || kind == TOKEN_CLOSE_BRACE;
}

/* Whether a line break after it is dropped [G2]. */
static inline bool token_continues_line(TokenKind kind) {
    return kind >= TOKEN_COMMA || kind == TOKEN_AND || kind == TOKEN_OR || kind == TOKEN_NOT;
}

static inline bool token_starts_operand(TokenKind kind) {
    return (kind >= TOKEN_NUMBER && kind <= TOKEN_NAME) || token_opens(kind) || kind == TOKEN_MINUS ||
           kind == TOKEN_NOT || kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_SELF ||
           kind == TOKEN_SCENE || kind == TOKEN_KEYS;
}

static inline Str token_text(const Source *source, const Token *token) {
    return (Str){source->text.data + token->start, token->end - token->start};
}

/* A copy that records and reports nothing. */
static inline Lexer lexer_fork(const Lexer *lexer) {
    Lexer fork = *lexer;
    fork.log = NULL;
    return fork;
}

/* The classes of character that tokens are made of. */

static inline bool char_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool char_is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool char_is_ascii(char c) {
    return (unsigned char)c < 0x80;
}

static inline bool char_is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* -1 if it is no hexadecimal digit. */
static inline int char_hex_value(char c) {
    char lower = char_lower(c);
    return char_is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

bool code_point_is_mark(int32_t code_point);

#endif
