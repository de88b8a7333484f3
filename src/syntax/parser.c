#include "syntax/parser.h"

#include "syntax/foreign_text.h"
#include "syntax/parser_state.h"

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
    if (report_foreign_text(source, diagnostics)) {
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
