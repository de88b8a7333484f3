/* Parses expressions: first the operands, then the operators. */
#include "base/limits.h"
#include "syntax/parser_state.h"

/* Operands: names, brackets, vectors, lists and records. */

/* exprs = expr { "," expr } [ "," ], whose first has been read */
static AstExpr **parse_exprs(Parser *parser, Bracket *bracket, AstExpr *first, size_t *count) {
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

/* "[" [ exprs | expr clause { clause } ] "]", where clause = for_head [ "if" expr ] */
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
    AstClause **link = &expr->comprehension.clauses;
    do {
        AstClause *clause = *link = ARENA_NEW(parser->arena, AstClause);
        parse_for_head(parser, &clause->head);
        clause->filter = parser_accept(parser, TOKEN_IF) ? parse_expr(parser) : NULL;
        link = &clause->next;
    } while (!parser->failed && parser_peek(parser) == TOKEN_FOR);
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
static AstExpr *parse_primary(Parser *parser) {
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

/* Operators, loosest first. */

typedef AstExpr *ExpressionRule(Parser *parser);

static AstOperator operator_of(TokenKind kind) {
    if (kind == TOKEN_OR || kind == TOKEN_AND) {
        return kind == TOKEN_OR ? OP_OR : OP_AND;
    }
    return (AstOperator)(OP_EQUAL + (kind - TOKEN_EQUAL));
}

static bool at_one_of(const Parser *parser, TokenKind first, TokenKind last) {
    TokenKind kind = parser_peek(parser);
    return kind >= first && kind <= last;
}

static void push_link(Parser *parser, AstOperator op, ExpressionRule *rule) {
    AstLink link = {op, parser_here(parser), NULL};
    parser_advance(parser);
    link.operand = rule(parser);
    *(AstLink *)parser_push(parser, sizeof link) = link;
}

static AstExpr *pop_chain(Parser *parser, AstExpr *first, size_t mark) {
    AstExpr *expr = parser_new_expr(parser, AST_CHAIN, first->span.start);
    expr->chain.first = first;
    expr->chain.links = parser_pop(parser, mark, sizeof(AstLink), &expr->chain.count);
    return expr;
}

/* rule { operator rule }, for the operators from `low` to `high` */
static inline AstExpr *parse_chain(Parser *parser, ExpressionRule *rule, TokenKind low, TokenKind high) {
    AstExpr *first = rule(parser);
    size_t mark = parser->scratch_length;
    while (at_one_of(parser, low, high)) {
        push_link(parser, operator_of(parser->lexer.token.kind), rule);
    }
    return parser->scratch_length == mark ? first : pop_chain(parser, first, mark);
}

static AstExpr *parse_prefixed(Parser *parser, AstExprKind kind, ExpressionRule *rule) {
    uint32_t start = parser->lexer.token.start;
    parser_descend(parser, &parser->expression_depth);
    parser_advance(parser);
    AstExpr *operand = rule(parser);
    parser->expression_depth--;
    AstExpr *expr = parser_new_expr(parser, kind, start);
    expr->operand = operand;
    return expr;
}

/* "." WORD */
static void parse_member(Parser *parser, AstExpr *expr, AstExpr *object) {
    const char *after = parser->lexer.source->text.data + parser->lexer.token.end;
    if (*after == '.') {
        Diagnostic *error = parser_fail(parser, parser_here(parser), "there is no `..` operator");
        diagnostic_hint(error, "for a run of numbers, write `range(from, to)`");
        return;
    }
    Span dot = parser_here(parser);
    parser_advance(parser);
    if (object->kind == AST_NUMBER && parser_peek(parser) != TOKEN_NAME) {
        const char *digits = parser_quote(parser, object->span);
        diagnostic_hint(parser_error(parser, dot, "a number cannot end in a point"), "write `%s` or `%s.0`",
                        digits, digits);
        *expr = *object;
        return;
    }
    expr->kind = AST_MEMBER;
    expr->member.object = object;
    expr->member.name = parse_word(parser, "a property's name");
}

/* "[" expr "]" */
static void parse_index(Parser *parser, AstExpr *expr, AstExpr *object) {
    Bracket bracket;
    bracket_open(parser, &bracket);
    expr->index.object = object;
    expr->index.index = parse_expr(parser);
    if (parser_peek(parser) == TOKEN_COLON) {
        diagnostic_hint(parser_expected(parser, "`]`"),
                        "for a part of a list, write `slice(list, from, to)`");
    }
    expr->kind = bracket_close(parser, &bracket, "`]`") ? AST_INDEX : AST_ERROR;
}

/* "(" [ exprs ] ")" */
static void parse_call(Parser *parser, AstExpr *expr, AstExpr *callee) {
    Bracket bracket;
    bracket_open(parser, &bracket);
    expr->call.callee = callee;
    if (parser_peek(parser) != TOKEN_CLOSE_PAREN) {
        expr->call.arguments = parse_exprs(parser, &bracket, parse_expr(parser), &expr->call.count);
    }
    if (parser_peek(parser) == TOKEN_COLON) {
        diagnostic_hint(parser_expected(parser, "`,` or `)`"), "arguments are given in order, without names");
    }
    expr->kind = bracket_close(parser, &bracket, "`,` or `)`") ? AST_CALL : AST_ERROR;
}

/* postfix = primary { "." WORD | "[" expr "]" | "(" [ exprs ] ")" } */
AstExpr *parse_postfix(Parser *parser) {
    int outer_deepest = parser->deepest;
    parser->deepest = parser->expression_depth;
    AstExpr *expr = parse_primary(parser);
    for (TokenKind kind = parser_peek(parser);
         kind == TOKEN_DOT || kind == TOKEN_OPEN_SQUARE || kind == TOKEN_OPEN_PAREN;
         kind = parser_peek(parser)) {
        /* Each link puts all that came before it one level further down the tree. */
        if (++parser->deepest > LIMIT_NESTING) {
            parser_refuse_depth(parser, parser_here(parser));
            break;
        }
        AstExpr *object = expr;
        expr = parser_new_expr(parser, AST_ERROR, object->span.start);
        if (kind == TOKEN_DOT) {
            parse_member(parser, expr, object);
        } else if (kind == TOKEN_OPEN_SQUARE) {
            parse_index(parser, expr, object);
        } else {
            parse_call(parser, expr, object);
        }
        expr->span = parser_span_from(parser, object->span.start);
    }
    if (outer_deepest > parser->deepest) {
        parser->deepest = outer_deepest;
    }
    return expr;
}

static AstExpr *parse_unary(Parser *parser);

/* power = postfix [ "^" unary ] [G8] */
static AstExpr *parse_power(Parser *parser) {
    AstExpr *base = parse_postfix(parser);
    if (parser_peek(parser) != TOKEN_CARET) {
        return base;
    }
    size_t mark = parser->scratch_length;
    parser_descend(parser, &parser->expression_depth);
    push_link(parser, OP_POWER, parse_unary);
    parser->expression_depth--;
    return pop_chain(parser, base, mark);
}

/* unary = "-" unary | power */
static AstExpr *parse_unary(Parser *parser) {
    return parser_peek(parser) == TOKEN_MINUS ? parse_prefixed(parser, AST_NEGATE, parse_unary)
                                              : parse_power(parser);
}

/* product = unary { ( "*" | "/" | "%" ) unary } */
static AstExpr *parse_product(Parser *parser) {
    return parse_chain(parser, parse_unary, TOKEN_STAR, TOKEN_PERCENT);
}

/* sum = product { ( "+" | "-" ) product } */
AstExpr *parse_sum(Parser *parser) {
    return parse_chain(parser, parse_product, TOKEN_PLUS, TOKEN_MINUS);
}

static bool at_comparison(const Parser *parser) {
    return at_one_of(parser, TOKEN_EQUAL, TOKEN_GREATER_EQUAL);
}

static AstExpr *mend_chained_comparison(Parser *parser, const AstExpr *chain) {
    const AstLink *link = chain->chain.links;
    Span second = parser_here(parser);
    AstExpr *last = NULL;
    while (at_comparison(parser)) {
        parser_advance(parser);
        AstExpr *operand = parse_sum(parser);
        last = last ? last : operand;
    }
    Diagnostic *error = parser_error(parser, second, "comparisons cannot be chained");
    if (last) {
        diagnostic_hint(error, "write `%s and %s`", parser_quote(parser, chain->span),
                        parser_quote(parser, span_join(link->operand->span, last->span)));
    }
    return parser_new_expr(parser, AST_ERROR, chain->span.start);
}

static AstExpr *mend_assignment(Parser *parser, AstExpr *left) {
    if (bracket_blame(parser)) {
        return left;
    }
    Diagnostic *error = parser_error(parser, parser_here(parser), "`=` cannot be part of a value");
    diagnostic_hint(error, "to compare, write `==`");
    if (parser->bracket && parser->bracket->opener.kind == TOKEN_OPEN_PAREN && left->kind == AST_NAME) {
        diagnostic_hint(error, "a function's arguments are given in order, without names");
    }
    parser_advance(parser);
    parse_sum(parser);
    return parser_new_expr(parser, AST_ERROR, left->span.start);
}

/* compare = sum [ ( "==" | "!=" | "<" | "<=" | ">" | ">=" ) sum ] [G8] */
static AstExpr *parse_compare(Parser *parser) {
    AstExpr *left = parse_sum(parser);
    if (!at_comparison(parser)) {
        return parser_peek(parser) == TOKEN_ASSIGN ? mend_assignment(parser, left) : left;
    }
    size_t mark = parser->scratch_length;
    push_link(parser, operator_of(parser->lexer.token.kind), parse_sum);
    AstExpr *chain = pop_chain(parser, left, mark);
    return at_comparison(parser) ? mend_chained_comparison(parser, chain) : chain;
}

/* not = "not" not | compare */
static AstExpr *parse_not(Parser *parser) {
    return parser_peek(parser) == TOKEN_NOT ? parse_prefixed(parser, AST_NOT, parse_not)
                                            : parse_compare(parser);
}

/* and = not { "and" not } */
static AstExpr *parse_and(Parser *parser) {
    return parse_chain(parser, parse_not, TOKEN_AND, TOKEN_AND);
}

/* or = and { "or" and } */
static AstExpr *parse_or(Parser *parser) {
    return parse_chain(parser, parse_and, TOKEN_OR, TOKEN_OR);
}

static AstExpr *parse_first_choice(Parser *parser) {
    parser_advance(parser);
    return parse_expr(parser);
}

/* expr = or [ "?" expr ":" expr ] */
AstExpr *parse_expr(Parser *parser) {
    AstExpr *condition = parse_or(parser);
    if (parser_peek(parser) != TOKEN_QUESTION) {
        return condition;
    }
    parser_descend(parser, &parser->expression_depth);
    AstExpr *then = parse_head(parser, parse_first_choice);
    if (!parser_accept(parser, TOKEN_COLON)) {
        diagnostic_hint(parser_expected(parser, "`:`"),
                        "a choice has two sides, `condition ? a : b`; to go on "
                        "to the next line, end this one with the `:`");
    }
    AstExpr *otherwise = parse_expr(parser);
    parser->expression_depth--;
    AstExpr *expr = parser_new_expr(parser, AST_CONDITIONAL, condition->span.start);
    expr->conditional.condition = condition;
    expr->conditional.then = then;
    expr->conditional.otherwise = otherwise;
    return expr;
}

AstExpr *parse_head(Parser *parser, ExpressionRule *rule) {
    bool in_head = parser->in_head;
    parser->in_head = true;
    AstExpr *expr = rule(parser);
    parser->in_head = in_head;
    return expr;
}

AstExpr *parse_value(Parser *parser) {
    AstExpr *value = parse_expr(parser);
    if (parser_peek(parser) == TOKEN_COMMA) {
        value = mend_bare_commas(parser, value);
    }
    if (parser->failed) {
        value->kind = AST_ERROR;
    }
    return value;
}
