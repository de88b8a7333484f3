/* Parses statements: those of files and nodes, and the steps of timelines and keys. */
#include "syntax/parser_state.h"

static AstItem *parse_if(Parser *parser, StatementRule *rule);
static AstItem *parse_timeline(Parser *parser);

/* Starts the item at its keyword, and takes that. */
static AstItem *begin_item(Parser *parser, AstItemKind kind) {
    AstItem *item = parser_new_item(parser, kind);
    parser_advance(parser);
    return item;
}

static bool at_string(const Parser *parser) {
    return parser_peek(parser) == TOKEN_QUOTE || parser_peek(parser) == TOKEN_FALSE_STRING;
}

/* import = "import" STRING */
static AstItem *parse_import(Parser *parser) {
    AstItem *item = begin_item(parser, ITEM_IMPORT);
    if (!at_string(parser)) {
        diagnostic_hint(parser_expected(parser, "a file's name in quotes"), "write `import \"theme.anim\"`");
        return NULL;
    }
    item->import.path = parse_plain_string(parser, "an import's path", &item->import.path_span);
    return item->import.path.data ? item : NULL;
}

static void expect_equals(Parser *parser, const char *example) {
    if (parser_peek(parser) == TOKEN_COLON) {
        diagnostic_hint(parser_error(parser, parser_here(parser), "expected `=`, found `:`"), "write `%s`",
                        example);
        parser_advance(parser);
        if (parser_peek(parser) == TOKEN_NAME && parser_second(parser).kind == TOKEN_ASSIGN) {
            parser_advance(parser); /* a type, as in `let gap: number = 24` */
            parser_advance(parser);
        }
    } else if (!parser_accept(parser, TOKEN_ASSIGN)) {
        diagnostic_hint(parser_expected(parser, "`=`"), "write `%s`", example);
    }
}

static AstItem *parse_binding(Parser *parser, AstItemKind kind, const char *example) {
    AstItem *item = begin_item(parser, kind);
    item->binding.name = parse_name(parser, "a name");
    expect_equals(parser, example);
    if (parser->failed) {
        return NULL;
    }
    item->binding.value = parse_value(parser);
    return item;
}

/* param = "param" NAME "=" expr */
static AstItem *parse_param(Parser *parser) {
    return parse_binding(parser, ITEM_PARAM, "param name = default");
}

/* let = "let" NAME "=" expr */
static AstItem *parse_let(Parser *parser) {
    return parse_binding(parser, ITEM_LET, "let name = value");
}

/* formal = NAME [ "=" expr ] */
static AstFormal parse_formal(Parser *parser) {
    AstFormal formal = {.name = parse_name(parser, "a parameter's name")};
    if (parser_peek(parser) == TOKEN_COLON) {
        diagnostic_hint(parser_expected(parser, "`,` or `)`"),
                        "a parameter has no type, and its default follows `=`, as in `size = 10`");
    } else if (parser_accept(parser, TOKEN_ASSIGN)) {
        formal.fallback = parse_expr(parser);
    }
    return formal;
}

/* params = "(" [ formal { "," formal } [ "," ] ] ")" */
static void parse_params(Parser *parser, AstItem *item) {
    Bracket bracket;
    size_t mark = parser->scratch_length;
    bracket_open(parser, &bracket);
    for (bool more = parser_peek(parser) != TOKEN_CLOSE_PAREN; more;
         more = bracket_next_item(parser, &bracket)) {
        AstFormal formal = parse_formal(parser);
        *(AstFormal *)parser_push(parser, sizeof formal) = formal;
    }
    item->definition.formals = parser_pop(parser, mark, sizeof(AstFormal), &item->definition.count);
    if (!bracket_close(parser, &bracket, "`,` or `)`")) {
        item->definition.count = 0;
        parser->is_partial = true;
    }
}

/* fn = "fn" NAME params "=" expr */
static AstItem *parse_fn(Parser *parser) {
    static const char example[] = "fn name(a, b) = value";
    AstItem *item = begin_item(parser, ITEM_FN);
    item->definition.name = parse_name(parser, "the function's name");
    if (parser_peek(parser) == TOKEN_OPEN_PAREN) {
        parse_params(parser, item);
    } else {
        diagnostic_hint(parser_expected(parser, "`(`"), "write `%s`", example);
    }
    expect_equals(parser, example);
    item->definition.value = parse_value(parser);
    return item;
}

/* The block of a node, scene or component. */
static AstBlock *parse_node_block(Parser *parser, unsigned indent) {
    bool in_node = parser->in_node;
    parser->in_node = true;
    AstBlock *block = parse_block(parser, parse_item, indent);
    parser->in_node = in_node;
    return block;
}

/* component = "component" NAME [ params ] block */
static AstItem *parse_component(Parser *parser) {
    unsigned indent = parser->lexer.token.indent;
    AstItem *item = begin_item(parser, ITEM_COMPONENT);
    item->definition.name = parse_name(parser, "the component's name");
    if (parser_peek(parser) == TOKEN_OPEN_PAREN) {
        parse_params(parser, item);
    }
    item->definition.body = parse_node_block(parser, indent);
    return item->definition.name.symbol ? item : NULL;
}

/* scene = "scene" block */
static AstItem *parse_scene(Parser *parser) {
    unsigned indent = parser->lexer.token.indent;
    AstItem *item = begin_item(parser, ITEM_SCENE);
    if (parser_peek(parser) == TOKEN_DOT) {
        diagnostic_hint(parser_expected(parser, "`{`"),
                        "set the scene's properties in its block: `scene { fps: 50 }`");
        return NULL;
    }
    if (parser_peek(parser) == TOKEN_NAME || at_string(parser)) {
        diagnostic_hint(parser_expected(parser, "`{`"), "the scene has no name");
    }
    item->block = parse_node_block(parser, indent);
    return item;
}

/* for_head = "for" NAME [ "," NAME ] "in" expr */
void parse_for_head(Parser *parser, AstForHead *head) {
    parser_advance(parser);
    TokenKind kind = parser_peek(parser);
    if (kind == TOKEN_OPEN_PAREN || (kind == TOKEN_IN && parser_second(parser).kind != TOKEN_IN)) {
        diagnostic_hint(parser_expected(parser, "a name"),
                        "write `for i in range(10)`, with no brackets around it");
    }
    head->item = parse_name(parser, "a name");
    if (parser_accept(parser, TOKEN_COMMA)) {
        head->key = head->item;
        head->item = parse_name(parser, "a name");
    }
    if (!parser_accept(parser, TOKEN_IN)) {
        diagnostic_hint(parser_expected(parser, "`in`"), "write `for item in list`, or `for i in range(10)`");
    }
    head->source = parse_head(parser, parse_expr);
}

/* for = for_head block, where the block holds what the enclosing one does [G6] */
static AstItem *parse_for(Parser *parser, StatementRule *rule) {
    unsigned indent = parser->lexer.token.indent;
    AstItem *item = parser_new_item(parser, ITEM_FOR);
    parse_for_head(parser, &item->loop.head);
    bool whole = !parser->failed;
    item->loop.body = parse_block(parser, rule, indent);
    return whole ? item : NULL;
}

static AstBlock *parse_else_if(Parser *parser, StatementRule *rule) {
    uint32_t start = parser->lexer.token.start;
    parser_descend(parser, &parser->block_depth);
    AstItem *item = parser->failed ? NULL : parse_if(parser, rule);
    parser->block_depth--;
    AstBlock *block = ARENA_NEW(parser->arena, AstBlock);
    block->span = parser_span_from(parser, start);
    if (item) {
        item->span = block->span;
        block->items = arena_copy(parser->arena, &item, sizeof(AstItem *));
        block->count = 1;
    }
    return block;
}

/* `elif` on a new line could be a node's kind or a property, so there it needs a longer look. */
static bool at_elif(const Parser *parser) {
    const Token *token = &parser->lexer.token;
    if (!parser_token_is(parser, token, "elif") && !parser_token_is(parser, token, "elseif")) {
        return false;
    }
    return !token->on_new_line ||
           (token_starts_operand(parser_second(parser).kind) && !statement_seems_next(parser));
}

/* if = "if" expr block [ [ NL ] "else" ( if | block ) ], and likewise step_if and key_if */
static AstItem *parse_if(Parser *parser, StatementRule *rule) {
    unsigned indent = parser->lexer.token.indent;
    AstItem *item = begin_item(parser, ITEM_IF);
    item->branch.condition = parse_head(parser, parse_expr);
    if (parser->failed) {
        item->branch.condition->kind = AST_ERROR;
    }
    item->branch.then = parse_block(parser, rule, indent);
    if (parser->failed) {
        return item;
    }
    if (at_elif(parser)) {
        Diagnostic *error = parser_error(parser, parser_here(parser), "`%s` is not part of the language",
                                         parser_quote(parser, parser_here(parser)));
        diagnostic_hint(error, "write `else if`");
        item->branch.chained = true;
    } else if (parser->lexer.token.kind == TOKEN_ELSE) {
        parser_advance(parser);
        item->branch.chained = parser_peek(parser) == TOKEN_IF;
    } else {
        return item;
    }
    item->branch.otherwise =
        item->branch.chained ? parse_else_if(parser, rule) : parse_block(parser, rule, indent);
    return item;
}

/* assert = "assert" expr [ "at" expr ] [ "," STRING ] */
static AstItem *parse_assert(Parser *parser) {
    AstItem *item = begin_item(parser, ITEM_ASSERT);
    item->assertion.condition = parse_expr(parser);
    if (parser_accept_word(parser, "at")) {
        item->assertion.time = parse_expr(parser);
    }
    if (!parser_accept(parser, TOKEN_COMMA)) {
        return item;
    }
    if (at_string(parser)) {
        item->assertion.message = parse_string(parser);
    } else {
        parser_expected(parser, "a message in quotes");
    }
    if (parser_at_word(parser, "at")) {
        diagnostic_hint(parser_fail(parser, parser_here(parser), "`at` comes before the message"),
                        "write `assert condition at 2s, \"message\"`");
    }
    return item;
}

/* property = NAME ":" expr [G4] */
static AstItem *parse_property(Parser *parser) {
    AstItem *item = parser_new_item(parser, ITEM_PROPERTY);
    item->binding.name = parse_name(parser, "a property's name");
    parser_advance(parser);
    item->binding.value = parse_value(parser);
    return item;
}

/* node = NAME [ NAME | STRING ] block [G4] */
static AstItem *parse_node(Parser *parser) {
    unsigned indent = parser->lexer.token.indent;
    AstItem *item = parser_new_item(parser, ITEM_NODE);
    item->node.kind = parse_name(parser, "a node's kind");
    if (at_string(parser)) {
        Str label = parse_plain_string(parser, "a label", &item->node.name.span);
        item->node.name.symbol = label.data ? symbol_intern(parser->symbols, label) : NULL;
        item->node.quoted = label.data != NULL;
        parser->is_partial = parser->is_partial || !label.data;
    } else if (parser->lexer.token.kind != TOKEN_OPEN_BRACE && parser_peek(parser) != TOKEN_NEWLINE) {
        item->node.name = parse_name(parser, "a name or `{`");
    }
    if (parser_peek(parser) == TOKEN_MINUS || parser_peek(parser) == TOKEN_NAME) {
        diagnostic_hint(parser_expected(parser, "`{`"), "a node's name is one word; join its parts with `_`");
    }
    item->node.body = parse_node_block(parser, indent);
    return item;
}

/* Only a broken statement needs more than its second token: `fill red` is no node, though it starts like one.
 */
static bool node_is_next(const Parser *parser, Lexer fork) {
    const Token *first = &parser->lexer.token;
    Token second = fork.token;
    if (second.kind == TOKEN_OPEN_BRACE) {
        return true;
    }
    if (second.on_new_line) {
        return second.indent > first->indent && second.kind != TOKEN_END;
    }
    if (!token_is_word(&second) && second.kind != TOKEN_QUOTE && second.kind != TOKEN_FALSE_STRING &&
        second.kind != TOKEN_NUMBER) {
        return false;
    }
    for (int i = 0; i < 4 && !fork.token.on_new_line && fork.token.kind != TOKEN_OPEN_BRACE; i++) {
        TokenKind kind = fork.token.kind;
        if (i > 0 && kind != TOKEN_NAME && kind != TOKEN_MINUS && kind != TOKEN_COLON) {
            return false;
        }
        lexer_skip(&fork);
    }
    if (fork.token.kind == TOKEN_OPEN_BRACE) {
        return second.kind != TOKEN_KEYS || !parser->in_node;
    }
    return second.kind == TOKEN_NAME && fork.token.on_new_line && fork.token.indent > first->indent;
}

static AstItem *parse_named_item(Parser *parser) {
    /* Most statements are properties with the colon touching the name, which need no second scan. */
    if (parser->lexer.source->text.data[parser->lexer.token.end] == ':') {
        return parse_property(parser);
    }
    Lexer fork = lexer_fork(&parser->lexer);
    lexer_advance(&fork);
    if (fork.token.kind == TOKEN_COLON && !fork.token.on_new_line) {
        return parse_property(parser);
    }
    return node_is_next(parser, fork) ? parse_node(parser) : mend_named_statement(parser);
}

/* item = import | param | fn | component | scene | let | for | if | assert | timeline | property | node */
AstItem *parse_item(Parser *parser) {
    const Token *token = &parser->lexer.token;
    if (token_is_reserved(token->kind) && token_is_word(token) &&
        parser->lexer.source->text.data[token->end] == ':' && token->kind != TOKEN_SCENE &&
        token->kind != TOKEN_TIMELINE && token->kind != TOKEN_ELSE) {
        return parse_property(parser);
    }
    switch (token->kind) {
    case TOKEN_IMPORT:
        return parse_import(parser);
    case TOKEN_PARAM:
        return parse_param(parser);
    case TOKEN_FN:
        return parse_fn(parser);
    case TOKEN_COMPONENT:
        return parse_component(parser);
    case TOKEN_SCENE:
        return parse_scene(parser);
    case TOKEN_LET:
        return parse_let(parser);
    case TOKEN_FOR:
        return parse_for(parser, parse_item);
    case TOKEN_IF:
        return parse_if(parser, parse_item);
    case TOKEN_ASSERT:
        return parse_assert(parser);
    case TOKEN_TIMELINE:
        return parse_timeline(parser);
    case TOKEN_NAME:
        return parse_named_item(parser);
    default:
        return mend_statement_start(parser, parse_item, "a node or a property");
    }
}

/* Timelines and keys. */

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
static AstItem *parse_timeline(Parser *parser) {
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
