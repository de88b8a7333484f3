/* Timelines and keys. */
#include "syntax/parser_state.h"

static const char step_hint[] = "a step is `ball.x -> 100 over 1s`, `ball.x = 100`, `wait 1s`, `at 2s`, "
                                "`mark name`, `together { }` or `sequence { }`";

/* [ "with" easing ], where easing = postfix */
static AstExpr *parse_easing(Parser *parser) {
    if (!parser_accept_word(parser, "with")) {
        return NULL;
    }
    if (parser_peek(parser) == TOKEN_OPEN_BRACE && parser_second(parser).kind != TOKEN_NAME) {
        diagnostic_hint(parser_expected(parser, "an easing"), "name one, as in `with linear`");
    }
    AstExpr *easing = parse_postfix(parser);
    if (easing->kind == AST_NAME && at_hyphen(parser)) {
        mend_hyphenated_name(parser, easing->span.start);
        parser->failed = true;
    } else if (parser_peek(parser) == TOKEN_MINUS) {
        diagnostic_hint(parser_fail(parser, parser_here(parser), "a name cannot hold `-`"),
                        "easings are written with `_`, as in `ease_in_out`");
    }
    if (parser->failed) {
        easing->kind = AST_ERROR;
    }
    return easing;
}

/* target = ( NAME | "self" | "scene" ) { "." WORD | "[" expr "]" } */
static AstExpr *parse_target(Parser *parser) {
    AstExpr *target = parse_postfix(parser);
    const AstExpr *part = target;
    while (part->kind == AST_MEMBER || part->kind == AST_INDEX) {
        part = part->kind == AST_MEMBER ? part->member.object : part->index.object;
    }
    if (part->kind == AST_CALL) {
        diagnostic_hint(parser_fail(parser, target->span, "a step cannot change the result of a call"), "%s",
                        step_hint);
    }
    return target;
}

/* "over" expr */
static AstExpr *parse_duration(Parser *parser, Span arrow) {
    if (parser_accept_word(parser, "over")) {
        return mend_time_comma(parser, parse_expr(parser));
    }
    Diagnostic *error = parser_error(parser, arrow, "`->` needs `over` and a time");
    diagnostic_hint(error,
                    "write `target -> value over 1s with linear`, or `target = value` to change it at once");
    TokenKind kind = parser_peek(parser);
    if (parser_accept(parser, TOKEN_IN) || parser_accept(parser, TOKEN_FOR) || kind == TOKEN_NUMBER) {
        return parse_expr(parser);
    }
    if (kind != TOKEN_NEWLINE && kind != TOKEN_SEMICOLON && kind != TOKEN_CLOSE_BRACE) {
        parser->failed = true;
    }
    return parser_new_expr(parser, AST_ERROR, arrow.start);
}

/* target "->" expr "over" expr [ "with" easing ] | target "=" expr */
static AstItem *parse_change(Parser *parser) {
    AstItem *item = parser_new_item(parser, ITEM_STEP);
    item->step.target = parse_target(parser);
    Span sign = parser_here(parser);
    bool glides = parser_accept(parser, TOKEN_ARROW);
    if (!glides && !parser_accept(parser, TOKEN_ASSIGN)) {
        diagnostic_hint(parser_expected(parser, "`->` or `=`"), "%s", step_hint);
    }
    item->step.value = parse_value(parser);
    if (!glides && parser_at_word(parser, "over")) {
        diagnostic_hint(parser_error(parser, sign, "`=` changes a value at once, so it takes no `over`"),
                        "to change it over time, write `->`");
        glides = true;
    }
    if (glides) {
        item->step.duration = parse_duration(parser, sign);
        item->step.easing = parse_easing(parser);
    }
    return item;
}

static AstItem *parse_step(Parser *parser);

/* "wait" expr | "at" expr | "mark" NAME | "together" steps | "sequence" steps */
static AstItem *parse_worded_step(Parser *parser, AstItemKind kind) {
    unsigned indent = parser->lexer.token.indent;
    AstItem *item = parser_new_item(parser, kind);
    parser_advance(parser);
    if (kind == ITEM_TOGETHER || kind == ITEM_SEQUENCE) {
        item->block = parse_block(parser, parse_step, indent);
    } else if (kind == ITEM_MARK) {
        item->binding.name = parse_name(parser, "a name");
    } else {
        item->time = mend_time_comma(parser, parse_expr(parser));
        if (parser_peek(parser) == TOKEN_OPEN_BRACE && !parser->lexer.token.on_new_line) {
            diagnostic_hint(parser_expected(parser, "the end of the statement"),
                            "`%s` takes no block: the steps simply follow it",
                            kind == ITEM_AT ? "at" : "wait");
        }
    }
    return item;
}

static AstItem *parse_named_step(Parser *parser) {
    static const struct {
        const char *word;
        AstItemKind kind;
    } words[] = {
        {"wait", ITEM_WAIT},         {"at", ITEM_AT}, {"mark", ITEM_MARK}, {"together", ITEM_TOGETHER},
        {"sequence", ITEM_SEQUENCE},
    };
    TokenKind second = parser_second(parser).kind;
    if (second == TOKEN_DOT || second == TOKEN_OPEN_SQUARE || second == TOKEN_ARROW ||
        second == TOKEN_ASSIGN) {
        return parse_change(parser); /* whatever its first name [G5] */
    }
    Suggestion suggestion = {.typed = span_text(parser_here(parser))};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (parser_at_word(parser, words[i].word)) {
            return parse_worded_step(parser, words[i].kind);
        }
        suggestion_offer(&suggestion, str_from(words[i].word));
    }
    Diagnostic *error = parser_fail(parser, parser_here(parser), "`%s` does not start a step",
                                    parser_quote(parser, parser_here(parser)));
    if (suggestion.best.data && suggestion.typed.length > 2) {
        diagnostic_hint(error, "did you mean `%.*s`?", STR_ARGS(suggestion.best));
    } else {
        diagnostic_hint(error, "%s", step_hint);
    }
    return NULL;
}

/* step = target "->" … | target "=" expr | "wait" expr | "at" expr | "mark" NAME
 *      | "together" steps | "sequence" steps | let | for_head steps | step_if [G5] [G6] */
static AstItem *parse_step(Parser *parser) {
    switch (parser_peek(parser)) {
    case TOKEN_LET:
        return parse_let(parser);
    case TOKEN_FOR:
        return parse_for(parser, parse_step);
    case TOKEN_IF:
        return parse_if(parser, parse_step);
    case TOKEN_SELF:
    case TOKEN_SCENE:
        return parse_change(parser);
    case TOKEN_NAME:
        return parse_named_step(parser);
    default:
        return mend_statement_start(parser, parse_step, "a step");
    }
}

/* timeline = "timeline" [ "loop" ] steps */
AstItem *parse_timeline(Parser *parser) {
    unsigned indent = parser->lexer.token.indent;
    AstItem *item = parser_new_item(parser, ITEM_TIMELINE);
    parser_advance(parser);
    item->timeline.loops = parser_accept_word(parser, "loop");
    if (parser_peek(parser) == TOKEN_NAME) {
        diagnostic_hint(parser_expected(parser, "`{`"),
                        "a timeline has no name: write `timeline { }` or `timeline loop { }`");
    }
    item->timeline.body = parse_block(parser, parse_step, indent);
    return item;
}

/* key = sum ":" expr [ "with" easing ] | let | for_head key_block | key_if [G6] [G7] */
static AstItem *parse_key(Parser *parser) {
    TokenKind kind = parser_peek(parser);
    if (kind == TOKEN_LET) {
        return parse_let(parser);
    }
    if (kind == TOKEN_FOR || kind == TOKEN_IF) {
        return kind == TOKEN_FOR ? parse_for(parser, parse_key) : parse_if(parser, parse_key);
    }
    if (!token_starts_operand(kind)) {
        return mend_statement_start(parser, parse_key, "a key, such as `1s: 100`");
    }
    AstItem *item = parser_new_item(parser, ITEM_KEY);
    item->key.time = mend_time_comma(parser, parse_head(parser, parse_sum));
    kind = parser_peek(parser);
    if (kind == TOKEN_ASSIGN || kind == TOKEN_ARROW) {
        parser_error(parser, parser_here(parser), "a key's time is followed by `:`, not `%s`",
                     token_spelling(kind));
        parser_advance(parser);
    } else if (!parser_accept(parser, TOKEN_COLON)) {
        bool chooses = kind == TOKEN_QUESTION || (kind >= TOKEN_EQUAL && kind <= TOKEN_GREATER_EQUAL);
        diagnostic_hint(parser_expected(parser, "`:`"), "%s",
                        chooses ? "put brackets around a time that holds `? :`"
                                : "a key is a time and a value, as in `1s: 100`");
    }
    item->key.value = parse_value(parser);
    item->key.easing = parse_easing(parser);
    return item;
}

/* keys = "keys" [ "loop" | "pingpong" ] [ "with" easing ] key_block */
AstExpr *parse_keys(Parser *parser) {
    Token first = parser->lexer.token;
    AstExpr *expr = parser_new_expr(parser, AST_KEYS, first.start);
    parser_descend(parser, &parser->expression_depth);
    parser_advance(parser);
    if (parser_accept_word(parser, "loop")) {
        expr->keys.mode = KEYS_LOOP;
    } else if (parser_accept_word(parser, "pingpong")) {
        expr->keys.mode = KEYS_PINGPONG;
    }
    expr->keys.easing = parse_easing(parser);
    if (parser_peek(parser) == TOKEN_NAME) {
        diagnostic_hint(parser_expected(parser, "`{`"),
                        "`keys` may be followed by `loop` or `pingpong`, and then by `with` and an easing");
    }
    /* Its level is already counted, as an expression's. */
    parser->block_depth--;
    expr->keys.block = parse_block(parser, parse_key, first.indent);
    parser->block_depth++;
    parser->expression_depth--;
    expr->span = parser_span_from(parser, first.start);
    return expr;
}
