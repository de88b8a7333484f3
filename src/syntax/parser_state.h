/* What the parser's files share.
 *
 * A mistake whose intent is plain is reported with parser_error, and parsing goes on with the intended tree.
 * Any other sets `failed`: the input then seems to have ended, so every rule returns quietly, up to the
 * nearest bracket, block or statement that can find its own end. */
#ifndef ANIM_SYNTAX_PARSER_STATE_H
#define ANIM_SYNTAX_PARSER_STATE_H

#include "syntax/ast.h"
#include "syntax/lexer.h"

/* An open `(`, `[` or record. It lives on the stack of the rule that opened it. */
typedef struct Bracket {
    Token opener;
    struct Bracket *outer;
    bool lacks_commas; /* already reported */
} Bracket;

/* How the braces of the whole file pair up. It is worked out only when the indentation looks wrong. */
typedef struct {
    ptrdiff_t surplus; /* opening braces less closing ones, not counting those already blamed */
    uint8_t *suspects; /* a bit for each byte: a `{` with no `}`, or with one at another indentation */
} BraceBalance;

typedef struct {
    Lexer lexer; /* its token is the next to be taken */
    LexerLog log;
    Symbols *symbols;
    Arena *arena;
    Token previous;
    bool at_line_break; /* a line break before the token has not been dropped */
    Bracket *bracket;   /* the innermost, or NULL when that is a block: then line breaks count [G2] */
    bool in_head;       /* a `:` or a block may follow the expression being read */
    bool in_string, in_node;
    int block_depth, expression_depth;
    int deepest; /* the greatest `expression_depth` within the current postfix chain */
    bool failed;
    bool stopped; /* failed for good */
    bool is_partial;
    size_t error_count;
    size_t search_budget;    /* bytes that recovery may still look through */
    size_t forgiven_closers; /* stray `}` to expect, since a `{` was reported missing */
    uint64_t misused_words;  /* a bit for each reserved word that was reported as a name */
    BraceBalance braces;
    /* Unfinished lists, stacked, so that each is allocated once at its exact size. */
    char *scratch;
    size_t scratch_length, scratch_capacity;
} Parser;

/* Reads one statement. NULL when there is nothing to keep. */
typedef AstItem *StatementRule(Parser *parser);

/* parser.c */

void parser_advance(Parser *parser);
/* Goes on at `offset`, as if a token had ended there. */
void parser_resume_at(Parser *parser, uint32_t offset);
/* The token after the next, as TOKEN_NEWLINE if it is on another line. */
Token parser_second(const Parser *parser);
bool parser_expect(Parser *parser, TokenKind kind, const char *what);
/* Counts a level, or stops the parse at the limit. The caller decrements `*depth` afterwards. */
void parser_descend(Parser *parser, int *depth);
void parser_refuse_depth(Parser *parser, Span span);

/* These return NULL, and report nothing, while `failed` is set. */
Diagnostic *parser_error(Parser *parser, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
Diagnostic *parser_fail(Parser *parser, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Fails with "expected WHAT", or blames an unclosed bracket and returns NULL. */
Diagnostic *parser_expected(Parser *parser, const char *what);
/* Source text cut to a length that suits a message. */
const char *parser_quote(Parser *parser, Span span);

/* Room for `size` more bytes on the scratch stack; valid until the next push. */
void *parser_push(Parser *parser, size_t size);
/* Moves everything pushed since `mark`, an earlier `scratch_length`, into the arena. */
void *parser_pop(Parser *parser, size_t mark, size_t item_size, size_t *count);
/* The span runs from `start` to the end of the previous token. */
AstExpr *parser_new_expr(Parser *parser, AstExprKind kind, uint32_t start);
/* Starts at the next token. */
AstItem *parser_new_item(Parser *parser, AstItemKind kind);

static inline TokenKind parser_peek(const Parser *parser) {
    if (parser->failed) {
        return TOKEN_END;
    }
    return parser->at_line_break && !parser->bracket ? TOKEN_NEWLINE : parser->lexer.token.kind;
}

static inline bool parser_accept(Parser *parser, TokenKind kind) {
    if (parser_peek(parser) != kind) {
        return false;
    }
    parser_advance(parser);
    return true;
}

static inline Span parser_span(const Parser *parser, uint32_t start, uint32_t end) {
    return (Span){parser->lexer.source, start, end};
}

static inline Span parser_token_span(const Parser *parser, const Token *token) {
    return parser_span(parser, token->start, token->end);
}

static inline Span parser_here(const Parser *parser) {
    return parser_token_span(parser, &parser->lexer.token);
}

static inline Span parser_span_from(const Parser *parser, uint32_t start) {
    return parser_span(parser, start, parser->previous.end > start ? parser->previous.end : start);
}

static inline bool parser_token_is(const Parser *parser, const Token *token, const char *name) {
    return token->kind == TOKEN_NAME && str_is(token_text(parser->lexer.source, token), name);
}

/* For `with`, `over` and the other words that stay ordinary names [G1]. */
static inline bool parser_at_word(const Parser *parser, const char *word) {
    return parser_peek(parser) == TOKEN_NAME && parser_token_is(parser, &parser->lexer.token, word);
}

static inline bool parser_accept_word(Parser *parser, const char *word) {
    return parser_at_word(parser, word) && parser_accept(parser, TOKEN_NAME);
}

/* recovery.c */

void bracket_open(Parser *parser, Bracket *bracket);
/* Takes the closing bracket. False after a failure inside, which it ends if the bracket is closed at all. */
bool bracket_close(Parser *parser, Bracket *bracket, const char *what);
/* Takes a comma, or reports a missing one; true if another item follows. */
bool bracket_next_item(Parser *parser, Bracket *bracket);
/* Fails, and returns true, if the innermost bracket is never closed. */
bool bracket_blame(Parser *parser);
const BraceBalance *brace_balance(Parser *parser);
/* Whether the `{` seems to lack its `}`. */
bool brace_is_unclosed(Parser *parser, const Token *opener);
bool brace_is_suspect(Parser *parser, const Token *opener);
void brace_report_unclosed(Parser *parser, const Token *opener);
/* After a failure, these skip to the end of the statement that began with `first`, or to its block. */
void recover_statement(Parser *parser, const Token *first);
bool recover_at_block(Parser *parser);

/* mistakes.c */

/* Adds the hint, if there is one, that fits an unexpected next token. */
void hint_unexpected(Parser *parser, Diagnostic *diagnostic);
/* Whether the tokens ahead can only be the start of a property, key or node. */
bool statement_seems_next(const Parser *parser);
/* Reads what follows `value,` where one value belongs. */
AstExpr *mend_bare_commas(Parser *parser, AstExpr *first);
/* Reads the rest of `0,5s`, if `time` is its start. */
AstExpr *mend_time_comma(Parser *parser, AstExpr *time);
/* Whether a `-` ahead touches both the token before and a word after. */
bool at_hyphen(const Parser *parser);
/* Reads the rest of a name like `ease-in` that began at `start`, and gives the one that was meant. */
AstName mend_hyphenated_name(Parser *parser, uint32_t start);
/* Reports whatever stands where a statement should have ended. */
void mend_statement_end(Parser *parser);
/* A statement that starts with a name, and is neither a property nor a node. */
AstItem *mend_named_statement(Parser *parser);
/* A statement that cannot start as it does; `what` says what belongs. */
AstItem *mend_statement_start(Parser *parser, StatementRule *rule, const char *what);

/* parse_literal.c */

AstName parse_name(Parser *parser, const char *what);
AstName parse_word(Parser *parser, const char *what);
AstExpr *parse_number(Parser *parser);
AstExpr *parse_colour(Parser *parser);
bool unit_from_text(Str text, AstUnit *unit);

/* parse_string.c */

/* STRING, or one in the wrong quotes. */
AstExpr *parse_string(Parser *parser);
AstExpr *parse_raw(Parser *parser);
/* A STRING without `{}`. After an error, its `data` is NULL. */
Str parse_plain_string(Parser *parser, const char *what, Span *span);

/* parse_expression.c */

AstExpr *parse_expr(Parser *parser);
AstExpr *parse_sum(Parser *parser);
AstExpr *parse_postfix(Parser *parser);
/* Runs `rule` where a `:` or a block follows. */
AstExpr *parse_head(Parser *parser, AstExpr *(*rule)(Parser *));
/* An expression that ends its statement; AST_ERROR after a failure. */
AstExpr *parse_value(Parser *parser);

/* parse_block.c */

void parse_items(Parser *parser, StatementRule *rule, AstBlock *block);
/* `indent` is that of the statement's first line. */
AstBlock *parse_block(Parser *parser, StatementRule *rule, unsigned indent);

/* parse_statement.c */

AstItem *parse_item(Parser *parser);
void parse_for_head(Parser *parser, AstForHead *head);
AstExpr *parse_keys(Parser *parser);

#endif
