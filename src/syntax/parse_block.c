/* Runs of statements, and the braces around them. Indentation matters only when braces do not balance. */
#include "syntax/parser_state.h"

typedef struct {
    Token opener;
    unsigned indent; /* of the statement that the block belongs to */
    bool imagined;   /* its `{` is missing */
    bool indented;   /* its first statement is on the line of the `{`, or further in */
} OpenBlock;

/* Keeps what a failed statement still tells the checker. */
static AstItem *salvage(Parser *parser, AstItem *item) {
    if (item && (item->kind == ITEM_LET || item->kind == ITEM_PARAM || item->kind == ITEM_PROPERTY) &&
        item->binding.name.symbol && item->binding.value) {
        item->binding.value->kind = AST_ERROR;
        return item;
    }
    parser->is_partial = true;
    return NULL;
}

static void parse_statement(Parser *parser, StatementRule *rule) {
    Token first = parser->lexer.token;
    AstItem *item = rule(parser);
    if (item) {
        item->span = parser_span_from(parser, first.start);
    }
    TokenKind next = parser_peek(parser);
    if (next != TOKEN_NEWLINE && next != TOKEN_SEMICOLON && next != TOKEN_CLOSE_BRACE && next != TOKEN_END) {
        mend_statement_end(parser);
    }
    if (parser->failed || !item) {
        item = salvage(parser, item);
    }
    if (parser->failed && !parser->in_string) {
        recover_statement(parser, &first);
    }
    if (item) {
        *(AstItem **)parser_push(parser, sizeof(AstItem *)) = item;
    }
}

/* sep = NL | ";" */
static void skip_separators(Parser *parser) {
    do {
        parser->at_line_break = false;
    } while (parser_accept(parser, TOKEN_SEMICOLON));
}

static void skip_stray_brace(Parser *parser) {
    if (parser->forgiven_closers > 0) {
        parser->forgiven_closers--;
    } else {
        Diagnostic *error = parser_error(parser, parser_here(parser), "this `}` closes nothing");
        diagnostic_hint(error, "remove it, or look above for a missing `{` or an extra `}`");
    }
    brace_balance(parser);
    parser->braces.surplus++;
    parser->is_partial = true;
    parser_advance(parser);
}

/* Whether the line ahead is too far left to belong to the block, which lacks its `}`. */
static bool ends_by_indentation(Parser *parser, const OpenBlock *block) {
    const Token *token = &parser->lexer.token;
    if (!token->on_new_line || token->indent > block->indent) {
        return false;
    }
    if (token->kind == TOKEN_CLOSE_BRACE ? token->indent == block->indent : !block->indented) {
        return false;
    }
    return block->imagined || brace_is_unclosed(parser, &block->opener);
}

static bool at_extra_brace(Parser *parser, const OpenBlock *block) {
    const Token *token = &parser->lexer.token;
    return !block->imagined && token->indent > block->indent && token->indent > block->opener.indent &&
           brace_balance(parser)->surplus < 0 && brace_is_suspect(parser, &block->opener);
}

/* The statements up to and including the `}`. */
static void parse_block_contents(Parser *parser, StatementRule *rule, const OpenBlock *block) {
    for (skip_separators(parser); !parser->failed; skip_separators(parser)) {
        TokenKind kind = parser_peek(parser);
        if (kind == TOKEN_END || ends_by_indentation(parser, block)) {
            if (!block->imagined) {
                brace_report_unclosed(parser, &block->opener);
            }
            parser->at_line_break = true;
            return;
        }
        if (kind != TOKEN_CLOSE_BRACE) {
            parse_statement(parser, rule);
        } else if (at_extra_brace(parser, block)) {
            skip_stray_brace(parser);
        } else {
            parser->braces.surplus += block->imagined;
            parser_advance(parser);
            return;
        }
    }
}

/* Reports a missing `{`, and says whether an indented block follows all the same. */
static bool mend_missing_brace(Parser *parser, unsigned indent) {
    const Token *token = &parser->lexer.token;
    if (parser->failed) {
        return false;
    }
    if (parser_peek(parser) == TOKEN_COLON) {
        Diagnostic *error = parser_error(parser, parser_here(parser), "expected `{`, found `:`");
        diagnostic_hint(error, "a block goes between `{` and `}`, with no `:` before it");
        parser_resume_at(parser, token->end);
        parser->failed = parser->failed || (token->kind != TOKEN_OPEN_BRACE && !token->on_new_line);
    } else {
        parser_expected(parser, "`{`");
        parser->failed = parser->stopped || parser->bracket || !token->on_new_line;
    }
    if (token->kind == TOKEN_OPEN_BRACE || parser->failed) {
        return false;
    }
    parser->is_partial = true;
    parser->failed = token->indent <= indent;
    return !parser->failed;
}

/* block = [ NL ] "{" items "}", and likewise steps and key_block */
AstBlock *parse_block(Parser *parser, StatementRule *rule, unsigned indent) {
    const Token *token = &parser->lexer.token;
    AstBlock *block = ARENA_NEW(parser->arena, AstBlock);
    OpenBlock open = {.indent = indent};
    open.imagined = token->kind != TOKEN_OPEN_BRACE && mend_missing_brace(parser, indent);
    if (parser->failed) {
        if (!parser->stopped && !parser->bracket && brace_balance(parser)->surplus < 0) {
            parser->forgiven_closers++;
        }
        if (!recover_at_block(parser)) {
            return block;
        }
    }
    Bracket *bracket = parser->bracket;
    bool in_head = parser->in_head;
    size_t mark = parser->scratch_length;
    open.opener = *token;
    parser_descend(parser, &parser->block_depth);
    parser->bracket = NULL;
    parser->in_head = false;
    if (open.imagined) {
        brace_balance(parser);
    } else {
        parser_advance(parser);
    }
    open.indented = !token->on_new_line || token->indent > indent;
    parse_block_contents(parser, rule, &open);
    parser->block_depth--;
    parser->bracket = bracket;
    parser->in_head = in_head;
    block->items = parser_pop(parser, mark, sizeof(AstItem *), &block->count);
    block->span = parser_span_from(parser, open.opener.start);
    return block;
}

/* items = [ item ] { sep [ item ] }, up to the end of the source */
void parse_items(Parser *parser, StatementRule *rule, AstBlock *block) {
    size_t mark = parser->scratch_length;
    for (skip_separators(parser); parser_peek(parser) != TOKEN_END; skip_separators(parser)) {
        if (parser_peek(parser) == TOKEN_CLOSE_BRACE) {
            skip_stray_brace(parser);
        } else {
            parse_statement(parser, rule);
        }
    }
    block->items = parser_pop(parser, mark, sizeof(AstItem *), &block->count);
    block->span = parser_span(parser, 0, (uint32_t)parser->lexer.source->text.length);
}
