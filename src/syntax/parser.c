/* The parser's entry points, and the cursor, errors and allocation that its rules share. */
#include "syntax/parser.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "syntax/lexer.h"
#include "syntax/parser_state.h"

#define MOST_ERRORS 1000 /* beyond this the source is no scene, and reading on helps nobody */
#define QUOTE_BYTES 40

void parser_advance(Parser *parser) {
    const Token *token = &parser->lexer.token;
    if (token->misspelt) {
        Diagnostic *error = parser_error(parser, parser_here(parser), "`%s` is not part of the language",
                                         parser_quote(parser, parser_here(parser)));
        diagnostic_hint(error, "write `%s`", token_spelling(token->kind));
    }
    parser->previous = *token;
    lexer_advance(&parser->lexer);
    parser->at_line_break = token->on_new_line;
    /* When a value is missing at the end of a line, the next statement must not be taken for it. */
    if (token->on_new_line && token_continues_line(parser->previous.kind)) {
        parser->at_line_break = !parser->bracket && !parser->in_head && statement_seems_next(parser);
    }
}

void parser_resume_at(Parser *parser, uint32_t offset) {
    parser->lexer.token.kind = TOKEN_QUOTE;
    parser->lexer.token.misspelt = false;
    parser->lexer.token.end = parser->lexer.offset = offset;
    parser_advance(parser);
}

Token parser_second(const Parser *parser) {
    Lexer fork = lexer_fork(&parser->lexer);
    lexer_skip(&fork);
    if (fork.token.on_new_line && !parser->bracket) {
        fork.token.kind = TOKEN_NEWLINE;
    }
    return fork.token;
}

bool parser_expect(Parser *parser, TokenKind kind, const char *what) {
    if (parser_accept(parser, kind)) {
        return true;
    }
    parser_expected(parser, what);
    return false;
}

void parser_refuse_depth(Parser *parser, Span span) {
    if (!parser->failed) {
        Diagnostic *error =
            parser_fail(parser, span, "this is nested more than %d levels deep", LIMIT_NESTING);
        diagnostic_hint(error, "name some of the parts with `let`, `fn` or `component`");
        parser->stopped = true;
    }
}

void parser_descend(Parser *parser, int *depth) {
    if (++*depth > LIMIT_NESTING) {
        parser_refuse_depth(parser, parser_here(parser));
    }
    if (parser->expression_depth > parser->deepest) {
        parser->deepest = parser->expression_depth;
    }
}

__attribute__((format(printf, 3, 0))) static Diagnostic *
parser_vreport(Parser *parser, Span span, const char *format, va_list arguments) {
    if (parser->failed || parser->log.cut_short) {
        return NULL;
    }
    parser->log.has_errors = true;
    if (++parser->error_count == MOST_ERRORS) {
        parser->failed = parser->stopped = true;
    }
    return vreport(parser->log.diagnostics, SEVERITY_ERROR, span, format, arguments);
}

Diagnostic *parser_error(Parser *parser, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *error = parser_vreport(parser, span, format, arguments);
    va_end(arguments);
    return error;
}

Diagnostic *parser_fail(Parser *parser, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *error = parser_vreport(parser, span, format, arguments);
    va_end(arguments);
    parser->failed = true;
    return error;
}

static Diagnostic *fail_at_stray_character(Parser *parser) {
    Span span = parser_here(parser);
    size_t offset = 0;
    int32_t code_point = utf8_next(span_text(span), &offset);
    if (code_point > ' ' && code_point < 0x7f) {
        return parser_fail(parser, span, "unexpected character `%c`", (char)code_point);
    }
    if (utf8_is_control(code_point) || utf8_grapheme_width(span_text(span)) == 0) {
        return parser_fail(parser, span, "unexpected invisible character U+%04X", (unsigned)code_point);
    }
    return parser_fail(parser, span, "unexpected character `%s` (U+%04X)", parser_quote(parser, span),
                       (unsigned)code_point);
}

Diagnostic *parser_expected(Parser *parser, const char *what) {
    const Token *token = &parser->lexer.token;
    if (parser->failed || bracket_blame(parser)) {
        return NULL;
    }
    Diagnostic *error;
    bool line_ended = token->on_new_line && !parser->bracket &&
                      (parser->at_line_break || token_continues_line(parser->previous.kind));
    if ((token->kind == TOKEN_END || line_ended) && parser->previous.kind != TOKEN_END) {
        Span last = parser_token_span(parser, &parser->previous);
        parser->at_line_break = token->on_new_line;
        return parser_fail(parser, last, "expected %s after `%s`", what, parser_quote(parser, last));
    }
    if (token->kind == TOKEN_END) {
        error = parser_fail(parser, parser_here(parser), "expected %s", what);
    } else if (token->kind == TOKEN_INVALID) {
        error = fail_at_stray_character(parser);
    } else if (token->kind == TOKEN_QUOTE || token->kind == TOKEN_RAW) {
        error = parser_fail(parser, parser_here(parser), "expected %s, found a string", what);
    } else {
        error = parser_fail(parser, parser_here(parser), "expected %s, found `%s`", what,
                            parser_quote(parser, parser_here(parser)));
    }
    hint_unexpected(parser, error);
    return error;
}

const char *parser_quote(Parser *parser, Span span) {
    Str text = span_text(span);
    size_t length = 0;
    while (length < text.length && length < QUOTE_BYTES && text.data[length] != '\n') {
        utf8_next(text, &length);
    }
    return arena_format(parser->arena, "%.*s%s", (int)length, text.data, length < text.length ? "…" : "")
        .data;
}

void *parser_push(Parser *parser, size_t size) {
    size_t length = parser->scratch_length;
    if (size > parser->scratch_capacity - length || !parser->scratch) {
        size_t capacity = 2 * parser->scratch_capacity + size + 1024;
        char *scratch = arena_alloc(parser->arena, capacity);
        if (parser->scratch) {
            memcpy(scratch, parser->scratch, length);
        }
        parser->scratch = scratch;
        parser->scratch_capacity = capacity;
    }
    parser->scratch_length += size;
    return parser->scratch + length;
}

void *parser_pop(Parser *parser, size_t mark, size_t item_size, size_t *count) {
    size_t size = parser->scratch_length - mark;
    parser->scratch_length = mark;
    *count = size / item_size;
    return size ? arena_copy(parser->arena, parser->scratch + mark, size) : NULL;
}

AstExpr *parser_new_expr(Parser *parser, AstExprKind kind, uint32_t start) {
    AstExpr *expr = ARENA_NEW(parser->arena, AstExpr);
    expr->kind = kind;
    expr->span = parser_span_from(parser, start);
    return expr;
}

AstItem *parser_new_item(Parser *parser, AstItemKind kind) {
    AstItem *item = ARENA_NEW(parser->arena, AstItem);
    item->kind = kind;
    item->span = parser_here(parser);
    return item;
}

/* Lines that other tools leave in a file, and that would set off many errors around them. */
static const struct {
    const char *start, *message, *hint;
} stray_lines[] = {
    {"```", "this is a Markdown code fence, which is no part of a scene",
     "keep only the lines between the fences"},
    {"<<<<<<< ", "this marks a merge conflict",
     "keep one side, and remove the lines with `<<<<<<<`, `=======` and `>>>>>>>`"},
    {"\033[", "this is text with ANSI escapes, not a scene",
     "to convert it as a reel, give it the extension `.ans`, or add `--encoding utf-8`"},
};

/* The first line that starts with `start`, or a zeroed Span. It goes by tokens, since strings and comments
 * may hold anything. */
static Span find_line(const Source *source, const char *start) {
    if (!strstr(source->text.data, start)) {
        return (Span){0};
    }
    size_t length = strlen(start);
    Lexer lexer = {.source = source};
    lexer_advance(&lexer);
    for (lexer.token.on_new_line = true; lexer.token.kind != TOKEN_END; lexer_skip(&lexer)) {
        if (lexer.token.on_new_line && strncmp(source->text.data + lexer.token.start, start, length) == 0) {
            return (Span){source, lexer.token.start, lexer.token.start + (uint32_t)length};
        }
    }
    return (Span){0};
}

static bool report_stray_line(const Source *source, Diagnostics *diagnostics) {
    for (size_t i = 0; i < COUNT_OF(stray_lines); i++) {
        Span span = find_line(source, stray_lines[i].start);
        if (span.source) {
            diagnostic_hint(report(diagnostics, SEVERITY_ERROR, span, "%s", stray_lines[i].message), "%s",
                            stray_lines[i].hint);
            return true;
        }
    }
    return false;
}

static void parser_start(Parser *parser, const Source *source, Symbols *symbols, Diagnostics *diagnostics) {
    *parser = (Parser){
        .lexer = {.source = source, .log = &parser->log},
        .log = {.arena = symbols->arena, .diagnostics = diagnostics},
        .symbols = symbols,
        .arena = symbols->arena,
        .search_budget = 8 * source->text.length + ((size_t)8 << 20),
    };
    parser_advance(parser);
}

/* file = items EOF */
const AstFile *parse_file(const Source *source, Symbols *symbols, Diagnostics *diagnostics) {
    size_t first_diagnostic = diagnostics_count(diagnostics);
    AstFile *file = ARENA_NEW(symbols->arena, AstFile);
    file->source = source;
    if (report_stray_line(source, diagnostics)) {
        file->has_errors = file->is_partial = true;
        return file;
    }
    Parser parser;
    parser_start(&parser, source, symbols, diagnostics);
    parse_items(&parser, parse_item, &file->body);
    file->comments = parser.log.comments.items;
    file->comment_count = parser.log.comments.count;
    file->has_errors = parser.log.has_errors;
    file->is_partial = parser.is_partial || parser.stopped || parser.log.cut_short;
    diagnostics_sort(diagnostics, first_diagnostic); /* an unclosed bracket is found after what it holds */
    return file;
}

const AstExpr *parse_lone_expression(const Source *source, Symbols *symbols, Diagnostics *diagnostics) {
    Parser parser;
    parser_start(&parser, source, symbols, diagnostics);
    parser.at_line_break = false;
    AstExpr *expr = parse_expr(&parser);
    parser.at_line_break = false;
    if (parser_peek(&parser) != TOKEN_END) {
        parser_expected(&parser, "the end of the expression");
    }
    if (parser.failed || parser.is_partial) {
        expr->kind = AST_ERROR;
    }
    return expr;
}
