/* Brackets, and finding the place to go on from after a mistake. */
#include "syntax/parser_state.h"

/* Keeps the time for a source full of mistakes in proportion to its length. */
static bool spend(Parser *parser, size_t bytes) {
    if (bytes > parser->search_budget) {
        parser->search_budget = 0;
        return false;
    }
    parser->search_budget -= bytes;
    return true;
}

static void mark_suspect(BraceBalance *balance, const Token *opener) {
    balance->suspects[opener->start / 8] |= (uint8_t)(1U << opener->start % 8);
}

const BraceBalance *brace_balance(Parser *parser) {
    BraceBalance *balance = &parser->braces;
    if (balance->suspects) {
        return balance;
    }
    Lexer lexer = {.source = parser->lexer.source};
    balance->suspects = arena_alloc(parser->arena, lexer.source->text.length / 8 + 1);
    ARENA_LIST(Token) open = {0};
    for (lexer_advance(&lexer); lexer.token.kind != TOKEN_END; lexer_skip(&lexer)) {
        if (lexer.token.kind == TOKEN_OPEN_BRACE) {
            balance->surplus++;
            ARENA_PUSH(parser->arena, open, lexer.token);
        } else if (lexer.token.kind == TOKEN_CLOSE_BRACE) {
            balance->surplus--;
            if (open.count > 0 && open.items[--open.count].indent != lexer.token.indent) {
                mark_suspect(balance, &open.items[open.count]);
            }
        }
    }
    for (size_t i = 0; i < open.count; i++) {
        mark_suspect(balance, &open.items[i]);
    }
    return balance;
}

bool brace_is_suspect(Parser *parser, const Token *opener) {
    return brace_balance(parser)->suspects[opener->start / 8] >> opener->start % 8 & 1;
}

bool brace_is_unclosed(Parser *parser, const Token *opener) {
    return brace_balance(parser)->surplus > 0 && brace_is_suspect(parser, opener);
}

static void report_missing_closer(Parser *parser, const Token *opener) {
    const char *closer = token_spelling(opener->kind + 1);
    Span comment = parser->log.swallower;
    if (comment.start > opener->start &&
        memchr(span_text(comment).data, *closer, comment.end - comment.start)) {
        Diagnostic *error =
            parser_error(parser, comment, "`//` starts a comment, which hides the `%s`", closer);
        diagnostic_hint(
            error, "to divide and round down, write `floor(a / b)`; a comment goes after the `%s`", closer);
        return;
    }
    Diagnostic *error = parser_error(parser, parser_token_span(parser, opener), "this `%s` is never closed",
                                     token_spelling(opener->kind));
    if (parser->lexer.token.kind == TOKEN_END || parser->previous.end == opener->end) {
        diagnostic_hint(error, "add a `%s` where it ends", closer);
    } else {
        diagnostic_trail(error, parser_token_span(parser, &parser->previous),
                         "a `%s` may be missing after this", closer);
    }
}

void brace_report_unclosed(Parser *parser, const Token *opener) {
    report_missing_closer(parser, opener);
    if (opener->kind == TOKEN_OPEN_BRACE) {
        brace_balance(parser);
        parser->braces.surplus--;
    }
    parser->is_partial = true;
}

/* Moves `fork`, which is inside the bracket, to the token that closes it. */
static bool find_closer(Parser *parser, const Token *opener, Lexer *fork) {
    if (parser->search_budget == 0 ||
        (opener->kind == TOKEN_OPEN_BRACE && brace_is_unclosed(parser, opener))) {
        return false;
    }
    uint32_t start = fork->offset;
    size_t depth = 0;
    for (; fork->token.kind != TOKEN_END; lexer_skip(fork)) {
        TokenKind kind = fork->token.kind;
        if (opener->kind == TOKEN_OPEN_BRACE && kind != TOKEN_OPEN_BRACE && kind != TOKEN_CLOSE_BRACE) {
            continue;
        }
        if (token_closes(kind) && depth-- == 0) {
            break;
        }
        depth += token_opens(kind);
    }
    spend(parser, fork->offset - start);
    return fork->token.kind == opener->kind + 1;
}

static void jump_to(Parser *parser, Lexer fork) {
    fork.log = parser->lexer.log;
    parser->lexer = fork;
    parser->at_line_break = false;
}

void bracket_open(Parser *parser, Bracket *bracket) {
    *bracket = (Bracket){.opener = parser->lexer.token, .outer = parser->bracket};
    parser_descend(parser, &parser->expression_depth);
    parser->bracket = bracket;
    parser_advance(parser);
}

static bool bracket_is_closed(Parser *parser, const Bracket *bracket) {
    Lexer fork = lexer_fork(&parser->lexer);
    return find_closer(parser, &bracket->opener, &fork) || parser->search_budget == 0;
}

bool bracket_blame(Parser *parser) {
    if (!parser->bracket || bracket_is_closed(parser, parser->bracket)) {
        return false;
    }
    brace_report_unclosed(parser, &parser->bracket->opener);
    parser->bracket->opener.kind = TOKEN_INVALID;
    parser->failed = true;
    return true;
}

bool bracket_close(Parser *parser, Bracket *bracket, const char *what) {
    if (parser_peek(parser) != bracket->opener.kind + 1) {
        parser_expected(parser, what);
    }
    bool whole = !parser->failed;
    if (!whole && !parser->stopped && bracket->opener.kind != TOKEN_INVALID) {
        Lexer fork = lexer_fork(&parser->lexer);
        if (find_closer(parser, &bracket->opener, &fork)) {
            jump_to(parser, fork);
            parser->failed = false;
        }
    }
    parser->bracket = bracket->outer;
    parser->expression_depth--;
    if (!parser->failed) {
        parser_advance(parser);
    }
    return whole;
}

bool bracket_next_item(Parser *parser, Bracket *bracket) {
    if (parser_accept(parser, TOKEN_COMMA)) {
        return parser_peek(parser) != bracket->opener.kind + 1;
    }
    TokenKind next = parser_peek(parser);
    bool plainly_next =
        next == TOKEN_SEMICOLON || (token_starts_operand(next) && parser->lexer.token.on_new_line);
    if (!plainly_next || (!bracket->lacks_commas && bracket_blame(parser))) {
        return false;
    }
    if (!bracket->lacks_commas) {
        bracket->lacks_commas = true;
        Span span =
            next == TOKEN_SEMICOLON ? parser_here(parser) : parser_token_span(parser, &parser->previous);
        Diagnostic *error = parser_error(parser, span, "expected `,` between the items");
        if (bracket->opener.kind == TOKEN_OPEN_BRACE) {
            diagnostic_hint(error, "after `:` or `=`, braces make a record; a node has neither, as in "
                                   "`circle { radius: 5 }`");
            parser->is_partial = true;
        }
    }
    parser_accept(parser, TOKEN_SEMICOLON);
    return parser_peek(parser) != bracket->opener.kind + 1;
}

/* Steps over a token, a string or a whole bracket. */
static void skip_one(Parser *parser) {
    Token token = parser->lexer.token;
    if (token.kind == TOKEN_QUOTE) {
        parser_resume_at(parser, lexer_measure_string(parser->lexer.source, token.start).end);
        return;
    }
    if (token_opens(token.kind)) {
        Lexer fork = lexer_fork(&parser->lexer);
        lexer_advance(&fork);
        if (find_closer(parser, &token, &fork)) {
            jump_to(parser, fork);
        }
    }
    parser_advance(parser);
}

static bool at_statement_end(const Parser *parser) {
    TokenKind kind = parser->lexer.token.kind;
    return parser->at_line_break || kind == TOKEN_END || kind == TOKEN_SEMICOLON || kind == TOKEN_CLOSE_BRACE;
}

/* Whether the new line ahead carries on the statement that began with `first`. */
static bool line_carries_on(const Parser *parser, const Token *first) {
    const Token *token = &parser->lexer.token;
    return parser->at_line_break && token->indent >= first->indent &&
           (token->kind == TOKEN_OPEN_BRACE || token->kind == TOKEN_ELSE ||
            (token_continues_line(token->kind) && token->indent > first->indent));
}

static void end_failure(Parser *parser) {
    parser->stopped = parser->stopped || parser->search_budget == 0;
    parser->failed = parser->stopped;
}

void recover_statement(Parser *parser, const Token *first) {
    while (!parser->stopped && (!at_statement_end(parser) || line_carries_on(parser, first))) {
        const Token *token = &parser->lexer.token;
        /* What is skipped may have held a statement that the rest relies on. */
        if (token->on_new_line || token->kind == TOKEN_COLON || token->kind == TOKEN_ASSIGN ||
            token->kind == TOKEN_OPEN_BRACE) {
            parser->is_partial = true;
        }
        skip_one(parser);
    }
    end_failure(parser);
}

bool recover_at_block(Parser *parser) {
    if (parser->stopped || parser->bracket || parser->in_string) {
        return false;
    }
    while (parser->lexer.token.kind != TOKEN_OPEN_BRACE && !at_statement_end(parser)) {
        skip_one(parser);
    }
    parser->is_partial = true;
    if (parser->lexer.token.kind == TOKEN_OPEN_BRACE) {
        end_failure(parser);
    }
    return !parser->failed;
}
