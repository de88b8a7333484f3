/* Operands: names, brackets, vectors, lists and records. */
#include "base/limits.h"
#include "syntax/parser_state.h"

/* exprs = expr { "," expr } [ "," ], whose first has been read */
AstExpr **parse_exprs(Parser *parser, Bracket *bracket, AstExpr *first, size_t *count) {
    size_t mark = parser->scratch_length;
    *(AstExpr **)parser_push(parser, sizeof(AstExpr *)) = first;
    for (size_t items = 1; bracket_next_item(parser, bracket); items++) {
        if (items == LIMIT_LIST_ITEMS) {
            parser_fail(parser, parser_token_span(parser, &bracket->opener),
                        "this list has more than %d items", LIMIT_LIST_ITEMS);
        }
        AstExpr *item = parse_expr(parser);
        *(AstExpr **)parser_push(parser, sizeof(AstExpr *)) = item;
    }
    return parser_pop(parser, mark, sizeof(AstExpr *), count);
}

static AstExpr *close_expr(Parser *parser, Bracket *bracket, AstExpr *expr, const char *what) {
    if (!bracket_close(parser, bracket, what)) {
        expr->kind = AST_ERROR;
    }
    expr->span = parser_span_from(parser, expr->span.start);
    return expr;
}

static AstExpr *open_expr(Parser *parser, Bracket *bracket, AstExprKind kind) {
    AstExpr *expr = parser_new_expr(parser, kind, parser->lexer.token.start);
    bracket_open(parser, bracket);
    return expr;
}

/* "(" expr [ "," expr [ "," ] ] ")" */
static AstExpr *parse_parenthesized(Parser *parser) {
    Bracket bracket;
    AstExpr *expr = open_expr(parser, &bracket, AST_BRACKETS);
    AstExpr *first = parse_expr(parser);
    if (!parser_accept(parser, TOKEN_COMMA)) {
        expr->operand = first;
        return close_expr(parser, &bracket, expr, "`,` or `)`");
    }
    expr->kind = AST_VECTOR;
    expr->vector.x = first;
    expr->vector.y = parse_expr(parser);
    if (parser_accept(parser, TOKEN_COMMA) && token_starts_operand(parser_peek(parser)) &&
        !bracket_blame(parser)) {
        Diagnostic *error = parser_fail(parser, parser_here(parser), "a vector has two parts, x and y");
        diagnostic_hint(error,
                        "a list is written `[a, b, c]`, a colour `rgb(r, g, b)`, and a fraction `0.5`");
    }
    return close_expr(parser, &bracket, expr, "`)`");
}

/* "[" [ exprs | expr for_head [ "if" expr ] ] "]" */
static AstExpr *parse_list(Parser *parser) {
    Bracket bracket;
    AstExpr *expr = open_expr(parser, &bracket, AST_LIST);
    if (parser_peek(parser) == TOKEN_CLOSE_SQUARE) {
        return close_expr(parser, &bracket, expr, "`]`");
    }
    AstExpr *first = parse_expr(parser);
    if (parser_peek(parser) != TOKEN_FOR) {
        expr->list.items = parse_exprs(parser, &bracket, first, &expr->list.count);
        return close_expr(parser, &bracket, expr, "`,` or `]`");
    }
    expr->kind = AST_COMPREHENSION;
    expr->comprehension.item = first;
    expr->comprehension.head = ARENA_NEW(parser->arena, AstForHead);
    parse_for_head(parser, expr->comprehension.head);
    if (parser_accept(parser, TOKEN_IF)) {
        expr->comprehension.filter = parse_expr(parser);
    }
    return close_expr(parser, &bracket, expr, "`]`");
}

/* field = ( WORD | STRING ) ":" expr */
static AstField parse_field(Parser *parser) {
    AstField field = {0};
    if (parser_peek(parser) == TOKEN_QUOTE || parser_peek(parser) == TOKEN_FALSE_STRING) {
        Str key = parse_plain_string(parser, "a record's key", &field.key.span);
        if (key.data) {
            field.key.symbol = symbol_intern(parser->symbols, key);
        } else {
            parser->failed = true;
        }
    } else if (token_is_word(&parser->lexer.token)) {
        field.key = parse_word(parser, "a field's name");
    } else if (parser_second(parser).kind == TOKEN_COLON) {
        diagnostic_hint(parser_expected(parser, "a field's name"), "put it in quotes: \"%s\"",
                        parser_quote(parser, parser_here(parser)));
    } else {
        diagnostic_hint(parser_expected(parser, "a field's name"),
                        "a record is written `{ name: 1, \"other name\": 2 }`, a vector `(1, 2)`, "
                        "and a list `[1, 2]`");
    }
    if (parser_peek(parser) == TOKEN_ASSIGN) {
        parser_error(parser, parser_here(parser), "a field is set with `:`, not `=`");
        parser_advance(parser);
    } else {
        parser_expect(parser, TOKEN_COLON, "`:`");
    }
    field.value = parse_expr(parser);
    return field;
}

/* "{" [ field { "," field } [ "," ] ] "}" [G3] */
static AstExpr *parse_record(Parser *parser) {
    Bracket bracket;
    AstExpr *expr = open_expr(parser, &bracket, AST_RECORD);
    size_t mark = parser->scratch_length;
    for (bool more = parser_peek(parser) != TOKEN_CLOSE_BRACE; more;
         more = bracket_next_item(parser, &bracket)) {
        AstField field = parse_field(parser);
        *(AstField *)parser_push(parser, sizeof field) = field;
    }
    expr->record.fields = parser_pop(parser, mark, sizeof(AstField), &expr->record.count);
    const Token *closer = &parser->lexer.token;
    if (parser_peek(parser) == TOKEN_CLOSE_BRACE && closer->indent < bracket.opener.indent) {
        bracket_blame(parser); /* that brace may belong to the enclosing block */
    }
    return close_expr(parser, &bracket, expr, "`,` or `}`");
}

static AstExpr *parse_reference(Parser *parser) {
    AstName name = parse_word(parser, "a value");
    if (at_hyphen(parser) && parser_second(parser).kind == TOKEN_IN) {
        name = mend_hyphenated_name(parser, name.span.start); /* `ease-in` can be no subtraction */
    }
    AstExpr *expr = parser_new_expr(parser, AST_NAME, name.span.start);
    expr->name = name.symbol;
    return expr;
}

static AstExpr *parse_keyword(Parser *parser, AstExprKind kind) {
    parser_advance(parser);
    AstExpr *expr = parser_new_expr(parser, kind, parser->previous.start);
    expr->boolean = parser->previous.kind == TOKEN_TRUE;
    return expr;
}

/* A reserved word that was reported as a name is not reported again at each use. */
static bool at_misused_word(const Parser *parser) {
    TokenKind kind = parser_peek(parser);
    if (!(parser->misused_words >> kind & 1) || parser->lexer.token.misspelt) {
        return false;
    }
    if (kind != TOKEN_KEYS) {
        return true;
    }
    TokenKind second = parser_second(parser).kind;
    return second != TOKEN_NAME && (second != TOKEN_OPEN_BRACE || parser->in_head);
}

/* primary = NUMBER | SIZE | COLOUR | STRING | RAW | NAME | "true" | "false" | "self" | "scene" | keys
 *         | "(" … ")" | "[" … "]" | "{" … "}" */
AstExpr *parse_primary(Parser *parser) {
    TokenKind kind = at_misused_word(parser) ? TOKEN_NAME : parser_peek(parser);
    switch (kind) {
    case TOKEN_NUMBER:
        return parse_number(parser);
    case TOKEN_COLOR:
        return parse_colour(parser);
    case TOKEN_QUOTE:
    case TOKEN_FALSE_STRING:
        return parse_string(parser);
    case TOKEN_RAW:
        return parse_raw(parser);
    case TOKEN_NAME:
        return parse_reference(parser);
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        return parse_keyword(parser, AST_BOOL);
    case TOKEN_SELF:
        return parse_keyword(parser, AST_SELF);
    case TOKEN_SCENE:
        return parse_keyword(parser, AST_SCENE);
    case TOKEN_KEYS:
        return parse_keys(parser);
    case TOKEN_OPEN_PAREN:
        return parse_parenthesized(parser);
    case TOKEN_OPEN_SQUARE:
        return parse_list(parser);
    case TOKEN_OPEN_BRACE:
        return parse_record(parser);
    default:
        parser_expected(parser, "a value");
        return parser_new_expr(parser, AST_ERROR, parser->lexer.token.start);
    }
}
