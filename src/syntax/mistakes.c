/* What newcomers type, and what they meant by it. Nothing here changes how a correct source is read. */
#include "base/utf8.h"
#include "syntax/lexer.h"
#include "syntax/parser_state.h"

static const char *hint_for_character(char c) {
    switch (c) {
    case '$':
    case '@':
        return "names are written without a sign in front";
    case '\\':
        return "to go on to the next line, end this one with an operator, or use brackets";
    case '\'':
    case '`':
        return "a string goes between straight double quotes";
    default:
        return NULL;
    }
}

static bool ends_operand(TokenKind kind) {
    return (kind >= TOKEN_NUMBER && kind <= TOKEN_NAME) || kind == TOKEN_CLOSE_PAREN ||
           kind == TOKEN_CLOSE_SQUARE;
}

/* For two operands with nothing between them. */
static const char *hint_for_neighbours(const Parser *parser) {
    const Token *token = &parser->lexer.token;
    const Token *before = &parser->previous;
    Str text = span_text(parser_here(parser));
    AstUnit unit;
    if (parser_token_is(parser, token, "with")) {
        return "`with` follows `keys`, a key, or a step's `over` and time";
    }
    if (parser_token_is(parser, token, "over")) {
        return "`over` belongs to a step of a `timeline`; elsewhere, write `keys { 0s: a; 1s: b }`";
    }
    if (before->kind == TOKEN_NUMBER && token->kind == TOKEN_NAME && text.data[0] == 'x' &&
        (text.length == 1 || char_is_digit(text.data[1]))) {
        return "a size has no spaces, as in `640x360`; to multiply, write `*`";
    }
    if (token->kind == TOKEN_NAME && unit_from_text(text, &unit)) {
        return "a unit can only follow digits; multiply instead, as in `n * 1s` or `n * 1deg`";
    }
    if (before->kind == TOKEN_QUOTE && token->start == before->end) {
        return "for a quote inside a string, write `\\\"`";
    }
    if (token->kind == TOKEN_QUOTE && parser_token_is(parser, before, "f")) {
        return "every string fills in its `{}`, so it needs no `f`";
    }
    if (token->kind == TOKEN_QUOTE || before->kind == TOKEN_QUOTE) {
        return "join strings with `+`, or put the value inside, as in `\"frame {frame}\"`";
    }
    if (token->kind == TOKEN_NAME &&
        (parser_token_is(parser, before, "light") || parser_token_is(parser, before, "dark"))) {
        return "a colour's name is one word, as in `lightblue`";
    }
    if (parser->bracket) {
        return "a `,` or an operator may be missing before it";
    }
    if (before->kind == TOKEN_NUMBER && token->kind == TOKEN_NUMBER) {
        return "a vector is written `(x, y)`, and a list `[a, b]`";
    }
    return before->kind == TOKEN_NAME && token->kind == TOKEN_NAME ? "text goes between double quotes"
                                                                   : "an operator may be missing before it";
}

static const char *hint_for_token(const Parser *parser) {
    const Token *token = &parser->lexer.token;
    TokenKind before = parser->previous.kind;
    if (token->kind == TOKEN_INVALID) {
        Str text = span_text(parser_here(parser));
        return utf8_grapheme_width(text) == 0 ? "delete it; such characters often come with pasted text"
                                              : hint_for_character(text.data[0]);
    }
    if (token->on_new_line || before == TOKEN_SEMICOLON || before == TOKEN_OPEN_BRACE ||
        before == TOKEN_END) {
        return NULL;
    }
    switch (token->kind) {
    case TOKEN_IF:
        return "to choose between two values, write `condition ? a : b`";
    case TOKEN_NOT:
        return token_continues_line(before) ? "put brackets around `not` and what follows it" : NULL;
    case TOKEN_PLUS:
        return token_continues_line(before) || token_opens(before) ? "a positive number needs no `+`" : NULL;
    case TOKEN_ARROW:
        return "`->` belongs to a step of a `timeline`; elsewhere, write `keys { 0s: a; 1s: b }`";
    case TOKEN_SLASH:
        return before == TOKEN_STAR ? "this `*/` ends no comment; comments do not nest" : NULL;
    default:
        return NULL;
    }
}

void hint_unexpected(Parser *parser, Diagnostic *diagnostic) {
    const char *hint = hint_for_token(parser);
    const Token *token = &parser->lexer.token;
    if (!hint && parser->bracket && ends_operand(parser->previous.kind) && token->kind >= TOKEN_NUMBER &&
        token->kind <= TOKEN_NAME) {
        hint = hint_for_neighbours(parser);
    }
    if (hint) {
        diagnostic_hint(diagnostic, "%s", hint);
    }
}

bool statement_seems_next(const Parser *parser) {
    TokenKind first = parser->lexer.token.kind;
    if (first != TOKEN_NAME && first != TOKEN_NUMBER) {
        return false;
    }
    Lexer fork = lexer_fork(&parser->lexer);
    lexer_advance(&fork);
    if (first == TOKEN_NAME && fork.token.kind == TOKEN_MINUS &&
        fork.token.start == parser->lexer.token.end) {
        lexer_advance(&fork); /* `font-size:` */
        lexer_skip(&fork);
        return fork.token.kind == TOKEN_COLON && !fork.token.on_new_line;
    }
    if (fork.token.on_new_line) {
        return false;
    }
    if (fork.token.kind == TOKEN_COLON) {
        return true;
    }
    if (fork.token.kind == TOKEN_NAME && !parser_token_is(parser, &fork.token, "with") &&
        !parser_token_is(parser, &fork.token, "over") && !parser_token_is(parser, &fork.token, "at")) {
        lexer_advance(&fork);
    }
    return first == TOKEN_NAME && fork.token.kind == TOKEN_OPEN_BRACE;
}

/* Whether the comma ahead stands where a `;` or a line break belongs. */
static bool comma_parts_statements(const Parser *parser) {
    Parser ahead = *parser;
    ahead.lexer = lexer_fork(&parser->lexer);
    lexer_advance(&ahead.lexer);
    const Token *next = &ahead.lexer.token;
    return next->on_new_line || !token_starts_operand(next->kind) || statement_seems_next(&ahead) ||
           (next->kind == TOKEN_NAME && parser_second(&ahead).kind == TOKEN_ASSIGN);
}

static void fail_at_stray_closer(Parser *parser) {
    TokenKind kind = parser->lexer.token.kind;
    diagnostic_hint(
        parser_fail(parser, parser_here(parser), "this `%s` closes nothing", token_spelling(kind)),
        "remove it, or add the missing `%s`", token_spelling(kind - 1));
}

static bool comma_is_between_digits(Span comma) {
    const char *source = comma.source->text.data;
    return char_is_digit(source[comma.start - 1]) && char_is_digit(source[comma.end]);
}

/* `1,000,000` */
static void hint_grouped_number(Diagnostic *error, const AstExpr *expr) {
    Str text = span_text(expr->span);
    size_t at = strspn(text.data, "0123456789");
    while (at > 0 && at < text.length && text.data[at] == ',' &&
           strspn(text.data + at + 1, "0123456789") == 3) {
        at += 4;
    }
    if (at == text.length && text.data[0] != '0') {
        diagnostic_hint(error, "for thousands, write the digits together");
    }
}

static Diagnostic *report_decimal_comma(Parser *parser, const AstExpr *whole, const AstExpr *fraction) {
    Diagnostic *error =
        parser_error(parser, span_join(whole->span, fraction->span), "a number cannot hold a comma");
    diagnostic_hint(error, "for a fraction, write `%s.%s`", parser_quote(parser, whole->span),
                    parser_quote(parser, fraction->span));
    return error;
}

AstExpr *mend_time_comma(Parser *parser, AstExpr *time) {
    if (parser_peek(parser) != TOKEN_COMMA || !comma_is_between_digits(parser_here(parser))) {
        return time;
    }
    parser_advance(parser);
    report_decimal_comma(parser, time, parse_head(parser, parse_sum));
    return parser_new_expr(parser, AST_ERROR, time->span.start);
}

AstExpr *mend_bare_commas(Parser *parser, AstExpr *first) {
    Span comma = parser_here(parser);
    AstExpr *second = NULL;
    size_t count = 1;
    for (; parser_peek(parser) == TOKEN_COMMA && !comma_parts_statements(parser); count++) {
        parser_advance(parser);
        second = parse_expr(parser);
    }
    if (!second) {
        return first;
    }
    AstExpr *expr = parser_new_expr(parser, AST_ERROR, first->span.start);
    const char *text = parser_quote(parser, expr->span);
    if (parser_peek(parser) == TOKEN_CLOSE_PAREN || parser_peek(parser) == TOKEN_CLOSE_SQUARE) {
        fail_at_stray_closer(parser);
    } else if (count > 2) {
        Diagnostic *error = parser_error(parser, expr->span, "several values need brackets around them");
        diagnostic_hint(error, "for a list, write `[%s]`", text);
        hint_grouped_number(error, expr);
    } else if (comma_is_between_digits(comma) && second->kind == AST_NUMBER) {
        Diagnostic *error = report_decimal_comma(parser, first, second);
        hint_grouped_number(error, expr);
        if (second->number.unit == UNIT_NONE || second->number.unit == UNIT_PX) {
            diagnostic_hint(error, "for a vector, write `(%s)`", text);
        }
    } else {
        diagnostic_hint(parser_error(parser, expr->span, "a vector needs brackets"), "write `(%s)`", text);
    }
    return expr;
}

static bool starts_keyword_statement(TokenKind kind) {
    return kind == TOKEN_LET || kind == TOKEN_PARAM || kind == TOKEN_FN || kind == TOKEN_COMPONENT ||
           kind == TOKEN_ASSERT || kind == TOKEN_TIMELINE || kind == TOKEN_IMPORT;
}

void mend_statement_end(Parser *parser) {
    const Token *token = &parser->lexer.token;
    bool after_block = parser->previous.kind == TOKEN_CLOSE_BRACE;
    if (token->kind == TOKEN_COMMA) {
        diagnostic_hint(parser_error(parser, parser_here(parser), "statements are not parted by commas"),
                        "use `;` or a new line");
        parser_resume_at(parser, token->end);
    } else if (statement_seems_next(parser) || starts_keyword_statement(token->kind) ||
               (after_block && (token->kind == TOKEN_FOR || token->kind == TOKEN_IF))) {
        parser_error(parser, parser_here(parser), "expected `;` or a new line before `%s`",
                     parser_quote(parser, parser_here(parser)));
    } else if (token_closes(token->kind)) {
        fail_at_stray_closer(parser);
    } else {
        Diagnostic *error = parser_expected(parser, "the end of the statement");
        if (ends_operand(parser->previous.kind) && token->kind >= TOKEN_NUMBER && token->kind <= TOKEN_NAME) {
            diagnostic_hint(error, "%s", hint_for_neighbours(parser));
        }
    }
}

/* The hint for a word that starts a statement in another language, or is a misspelt keyword; or NULL. */
static const char *hint_for_first_word(Parser *parser, Str word) {
    static const char *const borrowed[][2] = {
        {"var", "let"},   {"const", "let"},   {"local", "let"},      {"def", "fn"},
        {"func", "fn"},   {"function", "fn"}, {"include", "import"}, {"use", "import"},
        {"while", "for"}, {"foreach", "for"}, {"repeat", "for"},
    };
    Suggestion suggestion = {.typed = word};
    for (size_t i = 0; i < COUNT_OF(borrowed); i++) {
        if (str_is(word, borrowed[i][0])) {
            return arena_format(parser->arena, "did you mean `%s`?", borrowed[i][1]).data;
        }
    }
    for (TokenKind kind = TOKEN_AND; kind <= TOKEN_TRUE; kind++) {
        if (starts_keyword_statement(kind) || kind == TOKEN_FOR) {
            suggestion_offer(&suggestion, str_from(token_spelling(kind)));
        }
    }
    /* Inside a node, `font "mono"` is a property without its colon and no `for`. */
    if (!suggestion.best.data || word.length < 3 || (parser->in_node && suggestion.distance > 1)) {
        return NULL;
    }
    return arena_format(parser->arena, "did you mean `%.*s`?", STR_ARGS(suggestion.best)).data;
}

static AstItem *finish_property(Parser *parser, AstItem *item) {
    item->binding.value = parse_value(parser);
    return item;
}

static AstItem *mend_equals(Parser *parser, AstItem *item, const char *name) {
    if (parser->in_node) {
        diagnostic_hint(parser_error(parser, parser_here(parser), "a property is set with `:`, not `=`"),
                        "write `%s: …`; to name a value, write `let %s = …`", name, name);
    } else {
        diagnostic_hint(parser_error(parser, item->span, "a new name needs `let`"),
                        "write `let %s = …`; a name is given its value once", name);
        item->kind = ITEM_LET;
        parser->is_partial = true;
    }
    parser_advance(parser);
    return finish_property(parser, item);
}

bool at_hyphen(const Parser *parser) {
    const Token *token = &parser->lexer.token;
    if (parser_peek(parser) != TOKEN_MINUS || token->start != parser->previous.end || token->misspelt) {
        return false;
    }
    Token next = parser_second(parser);
    return token_is_word(&next) && next.start == token->end;
}

AstName mend_hyphenated_name(Parser *parser, uint32_t start) {
    while (at_hyphen(parser)) {
        parser_advance(parser);
        parse_word(parser, "a name");
    }
    Span span = parser_span_from(parser, start);
    char *name = arena_alloc(parser->arena, span.end - span.start + 1);
    memcpy(name, span_text(span).data, span.end - span.start);
    for (char *hyphen = strchr(name, '-'); hyphen; hyphen = strchr(hyphen, '-')) {
        *hyphen = '_';
    }
    diagnostic_hint(parser_error(parser, span, "a name cannot hold `-`"), "write `%.60s`", name);
    return (AstName){symbol_intern(parser->symbols, str_from(name)), span};
}

/* `font-size: 12` */
static AstItem *mend_hyphens(Parser *parser, AstItem *item) {
    AstName name = mend_hyphenated_name(parser, item->span.start);
    if (!parser_accept(parser, TOKEN_COLON)) {
        parser->failed = true;
        return NULL;
    }
    item->binding.name = name;
    return finish_property(parser, item);
}

static const char *hint_for_second_token(const Parser *parser, bool touches) {
    switch (parser_peek(parser)) {
    case TOKEN_DOT:
    case TOKEN_ARROW:
        return "a property is set inside its node's block, and changed by a step inside `timeline { }`";
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_STAR:
        return parser_second(parser).kind == TOKEN_ASSIGN || parser_second(parser).kind == TOKEN_PLUS
                   ? "a name is given its value once; to change with time, use `t`, as in `x: 10 * t`, and "
                     "for a total, `sum`"
                   : NULL;
    case TOKEN_OPEN_PAREN:
        return touches || !parser->in_node
                   ? "nodes and components take properties in braces, as in `circle { radius: 5 }`"
                   : NULL;
    default:
        return NULL;
    }
}

AstItem *mend_named_statement(Parser *parser) {
    const Token *token = &parser->lexer.token;
    AstItem *item = parser_new_item(parser, ITEM_PROPERTY);
    item->binding.name = parse_name(parser, "a name");
    const char *name = parser_quote(parser, item->span);
    TokenKind kind = parser_peek(parser);
    bool touches = token->start == item->span.end;
    if (kind == TOKEN_ASSIGN) {
        return mend_equals(parser, item, name);
    }
    if (at_hyphen(parser)) {
        return mend_hyphens(parser, item);
    }
    const char *hint =
        kind == TOKEN_NAME || kind == TOKEN_QUOTE ? hint_for_first_word(parser, span_text(item->span)) : NULL;
    if (hint) {
        diagnostic_hint(parser_fail(parser, item->span, "`%s` does not start a statement", name), "%s", hint);
        return NULL;
    }
    hint = hint_for_second_token(parser, touches);
    bool lacks_brace =
        kind == TOKEN_NAME && (statement_seems_next(parser) || parser_second(parser).kind == TOKEN_NAME);
    if (!hint && !lacks_brace && parser->in_node && token_starts_operand(kind)) {
        diagnostic_hint(parser_error(parser, item->span, "expected `:` after `%s`", name), "write `%s: …`",
                        name);
        parser->is_partial = parser->is_partial || kind == TOKEN_NAME; /* it may be a node without a block */
        return finish_property(parser, item);
    }
    Diagnostic *error = kind == TOKEN_INVALID
                            ? parser_expected(parser, "`:` or `{`")
                            : parser_fail(parser, item->span, "expected `:` or `{` after `%s`", name);
    diagnostic_hint(error, "%s",
                    hint ? hint : "a property is written `name: value`, and a node `kind name { … }`");
    parser->forgiven_closers += lacks_brace && brace_balance(parser)->surplus < 0;
    return NULL;
}

AstItem *mend_statement_start(Parser *parser, StatementRule *rule, const char *what) {
    Token token = parser->lexer.token;
    if (token.kind == TOKEN_ELSE) {
        diagnostic_hint(parser_fail(parser, parser_here(parser), "this `else` has no `if`"),
                        "`else` must follow the `}` of an `if`, with no `;` between them");
        parse_block(parser, rule, token.indent);
        return NULL;
    }
    if (token.kind == TOKEN_CLOSE_PAREN || token.kind == TOKEN_CLOSE_SQUARE) {
        fail_at_stray_closer(parser);
        return NULL;
    }
    parser->lexer.token.on_new_line = false; /* the fault is here, not at the end of the line before */
    parser->previous.kind = TOKEN_SEMICOLON;
    Diagnostic *error = parser_expected(parser, what);
    const char *text = parser->lexer.source->text.data + token.start;
    if (strncmp(text, "--", 2) == 0 || strncmp(text, "<!--", 4) == 0) {
        diagnostic_hint(error, "a comment starts with `//`");
    } else if (token.on_new_line && token_continues_line(token.kind)) {
        diagnostic_hint(error,
                        "a line break ends a statement; to go on, move `%s` to the end of the line before",
                        token_spelling(token.kind));
    } else if (token.kind == TOKEN_COLOR) {
        diagnostic_hint(error, "`#` starts a colour; a comment starts with `//`");
    } else if (token.kind == TOKEN_KEYS) {
        diagnostic_hint(error,
                        "`keys` is a value: give it to a property, as in `x: keys { 0s: 0; 1s: 100 }`");
    } else if (token.kind == TOKEN_NUMBER) {
        diagnostic_hint(error, "times and their values go inside `keys { }`");
    } else if (token.kind == TOKEN_QUOTE) {
        diagnostic_hint(error, "a value needs its property's name, as in `content: \"Hello\"`");
    } else if (token.kind == TOKEN_SELF) {
        diagnostic_hint(error, "a node sets its own property by name alone, as in `x: 10`");
    }
    return NULL;
}
