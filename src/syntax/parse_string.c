/* Strings: escapes, `{}` with formats, and raw strings. */
#include "base/limits.h"
#include "base/utf8.h"
#include "syntax/lexer.h"
#include "syntax/parser_state.h"

#define MOST_FORMAT_WIDTH 10000
#define MOST_FORMAT_DECIMALS 100

static const char brace_hint[] = "in a string, `{` starts a value to show; for a plain brace write `\\{`";
static const char path_hint[] =
    "in a path, use `/`, which works everywhere; for a plain backslash write `\\\\`";

typedef struct {
    Str source;
    size_t at;
    size_t bytes; /* of literal text so far */
    bool broken;  /* an error was reported, and one is enough for a string */
} StringReader;

static bool within_limit(Parser *parser, size_t bytes, uint32_t start) {
    if (bytes > LIMIT_STRING_BYTES) {
        parser_error(parser, parser_span(parser, start, start + 1), "this string is longer than %zu MiB",
                     LIMIT_STRING_BYTES >> 20);
    }
    return bytes <= LIMIT_STRING_BYTES;
}

static void reject_escape(Parser *parser, StringReader *reader, size_t start, const char *problem,
                          const char *hint) {
    if (!reader->broken) {
        Span span = parser_span(parser, (uint32_t)start, (uint32_t)reader->at);
        diagnostic_hint(parser_error(parser, span, "`%s` %s", parser_quote(parser, span), problem), "%s",
                        hint);
    }
    reader->broken = true;
}

/* "u{" HEX { HEX } "}" */
static size_t parse_code_point(Parser *parser, StringReader *reader, size_t start, char *out) {
    const char *text = reader->source.data;
    size_t first = ++reader->at;
    int32_t code_point = 0;
    for (; char_hex_value(text[reader->at]) >= 0; reader->at++) {
        code_point = code_point > 0x10ffff ? code_point : code_point * 16 + char_hex_value(text[reader->at]);
    }
    bool whole = reader->at > first && text[reader->at] == '}';
    reader->at += text[reader->at] == '}';
    if (!whole) {
        reject_escape(parser, reader, start, "is not a whole escape",
                      "write hexadecimal digits between the braces, as in `\\u{1F600}`");
    } else if (code_point == 0 || code_point > 0x10ffff || (code_point >= 0xd800 && code_point <= 0xdfff)) {
        reject_escape(parser, reader, start, "is not a character",
                      "characters run from 1 to 10FFFF, without D800 to DFFF");
    } else {
        return utf8_encode(code_point, out);
    }
    return 0;
}

/* escape = "\" ( "n" | "t" | '"' | "\" | "{" | "}" | "u{" HEX { HEX } "}" ) */
static size_t parse_escape(Parser *parser, StringReader *reader, char *out) {
    const char *text = reader->source.data;
    size_t start = reader->at++;
    int32_t c = utf8_next(reader->source, &reader->at);
    if (c == 'n' || c == 't' || c == '"' || c == '\\' || c == '{' || c == '}') {
        *out = (char)(c == 'n' ? '\n' : c == 't' ? '\t' : c);
        return 1;
    }
    if (c == 'u' && text[reader->at] == '{') {
        return parse_code_point(parser, reader, start, out);
    }
    const char *hint = path_hint;
    if ((c == 'u' || c == 'x') && char_hex_value(text[reader->at]) >= 0) {
        hint = "write a character's number in braces, as in `\\u{e9}`";
    } else if (!char_is_letter(text[start + 1]) || !char_is_letter(text[reader->at])) {
        hint = "the escapes are `\\n`, `\\t`, `\\\"`, `\\\\`, `\\{`, `\\}` and `\\u{…}`; in a path, use `/`";
    }
    reject_escape(parser, reader, start, "is not an escape", hint);
    return 0;
}

/* { CHAR | escape } */
static Str parse_characters(Parser *parser, StringReader *reader) {
    const char *text = reader->source.data;
    size_t end = reader->at;
    for (; end < reader->source.length && text[end] != '"' && text[end] != '{' && text[end] != '\n'; end++) {
        if (text[end] == '\\' && end + 1 < reader->source.length) {
            end += text[end + 1] == 'u' && text[end + 2] == '{' ? 2 : 1;
        }
    }
    char *out = arena_alloc(parser->arena, end - reader->at + 1); /* no escape grows when undone */
    size_t length = 0;
    while (reader->at < end) {
        if (text[reader->at] == '\\' && reader->at + 1 < end) {
            length += parse_escape(parser, reader, out + length);
        } else {
            out[length++] = text[reader->at++];
        }
    }
    reader->bytes += length;
    return (Str){out, length};
}

static int parse_format_digits(StringReader *reader) {
    int value = 0;
    for (; char_is_digit(reader->source.data[reader->at]); reader->at++) {
        value = value > MOST_FORMAT_WIDTH ? value : value * 10 + reader->source.data[reader->at] - '0';
    }
    return value;
}

static char accept_one_of(StringReader *reader, const char *choices) {
    char c = reader->source.data[reader->at];
    if (c == '\0' || !strchr(choices, c)) {
        return '\0';
    }
    reader->at++;
    return c;
}

/* format = [ "<" | ">" | "^" ] [ "+" ] [ digits ] [ "," ] [ "." digits ] [ "f" | "d" | "%" ] [G11] */
static void parse_format(Parser *parser, StringReader *reader, FormatSpec *format) {
    const char *text = reader->source.data;
    size_t end = reader->at + strcspn(text + reader->at, "}\"\n");
    Span span = parser_span(parser, (uint32_t)reader->at, (uint32_t)end);
    format->align = accept_one_of(reader, "<>^");
    format->shows_plus = accept_one_of(reader, "+") != '\0';
    format->zero_padded = text[reader->at] == '0';
    format->width = parse_format_digits(reader);
    format->grouped = accept_one_of(reader, ",") != '\0';
    if (text[reader->at] == '.' && char_is_digit(text[reader->at + 1])) {
        reader->at++;
        format->has_precision = true;
        format->precision = parse_format_digits(reader);
    }
    format->style = accept_one_of(reader, "fd%");
    if (reader->at != end || text[end] != '}') {
        Diagnostic *error = parser_fail(parser, span, "`%s` is not a format", parser_quote(parser, span));
        diagnostic_hint(error, "formats look like `.2f`, `03d`, `>8`, `,d` and `+.1%%`");
        diagnostic_hint(error, "%s", brace_hint);
    } else if (format->width > MOST_FORMAT_WIDTH) {
        parser_fail(parser, span, "a format's width can be at most %d", MOST_FORMAT_WIDTH);
    } else if (format->precision > MOST_FORMAT_DECIMALS) {
        parser_fail(parser, span, "a format can have at most %d decimals", MOST_FORMAT_DECIMALS);
    } else if (format->has_precision && format->style == 'd') {
        diagnostic_hint(
            parser_fail(parser, span, "the format `d` shows whole numbers, so it takes no decimals"),
            "write `.%df`", format->precision);
    } else {
        reader->at++;
    }
}

/* Whether the `{` ahead was plainly meant as text: `{}`, or Python's `{{`. */
static bool brace_is_text(const Parser *parser) {
    Lexer fork = lexer_fork(&parser->lexer);
    if (fork.token.kind != TOKEN_OPEN_BRACE) {
        return fork.token.kind == TOKEN_CLOSE_BRACE;
    }
    lexer_skip(&fork);
    if (fork.token.kind == TOKEN_CLOSE_BRACE) {
        return false;
    }
    lexer_skip(&fork);
    return fork.token.kind != TOKEN_COLON;
}

/* "{" expr [ ":" format ] "}". The token that ends the expression is never taken: what follows it is text. */
static void parse_interpolation(Parser *parser, StringReader *reader, AstStringPart *part) {
    Token brace = {TOKEN_OPEN_PAREN,
                   (uint32_t)reader->at,
                   (uint32_t)reader->at + 1,
                   parser->lexer.token.indent,
                   false,
                   false};
    parser->lexer.token = brace;
    parser->lexer.offset = brace.end;
    parser_descend(parser, &parser->expression_depth);
    parser_advance(parser);
    if (brace_is_text(parser)) {
        Span span = parser_span(parser, brace.start, parser->lexer.token.end);
        diagnostic_hint(parser_fail(parser, span, "expected a value between the braces"), "%s", brace_hint);
    }
    part->value = parse_head(parser, parse_expr);
    parser->expression_depth--;
    reader->at = parser->lexer.token.end;
    if (parser_peek(parser) == TOKEN_COLON && !parser->lexer.token.misspelt) {
        parse_format(parser, reader, &part->format);
    } else if (parser_peek(parser) != TOKEN_CLOSE_BRACE || parser->lexer.token.misspelt) {
        diagnostic_hint(parser_expected(parser, "`}`"), "%s", brace_hint);
    }
}

static void push_part(Parser *parser, AstStringPart part) {
    *(AstStringPart *)parser_push(parser, sizeof part) = part;
}

/* Reads from the first `{` to the closing quote. */
static void parse_template(Parser *parser, StringReader *reader, Str text, AstExpr *expr) {
    Bracket *bracket = parser->bracket;
    bool in_string = parser->in_string;
    size_t mark = parser->scratch_length;
    parser->bracket = NULL;
    parser->in_string = true;
    while (!parser->failed) {
        if (text.length > 0) {
            push_part(parser, (AstStringPart){.text = text});
        }
        if (reader->source.data[reader->at] != '{') {
            break;
        }
        AstStringPart part = {.text = str_from("")};
        parse_interpolation(parser, reader, &part);
        push_part(parser, part);
        if (!parser->failed) {
            text = parse_characters(parser, reader);
        }
    }
    parser->bracket = bracket;
    parser->in_string = in_string;
    expr->kind = AST_TEMPLATE;
    expr->text.parts = parser_pop(parser, mark, sizeof(AstStringPart), &expr->text.count);
}

static void report_unclosed(Parser *parser, uint32_t start, StringExtent extent) {
    Str text = span_text(parser_span(parser, start, extent.end));
    if (extent.state == STRING_OPEN_BRACE) {
        Span brace = parser_span(parser, extent.brace, extent.brace + 1);
        Diagnostic *error = parser_error(parser, brace, "this `{` in a string is never closed");
        bool divides =
            str_find(span_text(parser_span(parser, extent.brace, extent.end)), str_from("//")) != NULL;
        diagnostic_hint(error, "%s",
                        divides ? "`//` starts a comment; to divide and round down, write `floor(a / b)`"
                                : brace_hint);
        return;
    }
    Diagnostic *error =
        parser_error(parser, parser_span(parser, start, start + 1), "this string is never closed");
    if (extent.state == STRING_BROKEN_LINE) {
        diagnostic_hint(
            error,
            "a string ends on its own line: write `\\n` for a line break, or use `\"\"\"` at both ends");
        return;
    }
    if (str_find(text, str_from("\\\""))) {
        diagnostic_hint(error, "`\\\"` is a quote inside the string; %s", path_hint);
    } else if (str_find(text, str_from("”"))) {
        diagnostic_hint(error, "`”` is a curly quote; end the string with a straight `\"`");
    } else {
        diagnostic_hint(error, "end it with `\"` on the same line");
    }
    parser->is_partial = parser->failed = true;
}

/* In "C:\new\tile.png" every escape is valid, and none is meant. */
static void warn_of_windows_path(Parser *parser, const AstExpr *expr) {
    Str text = expr->string;
    if (text.length > 6 && char_is_letter(text.data[0]) && text.data[1] == ':' &&
        (text.data[2] == '\n' || text.data[2] == '\t') && !memchr(text.data, ' ', text.length) &&
        memchr(text.data + text.length - 5, '.', 3) && char_is_letter(text.data[text.length - 1])) {
        Diagnostic *warning = report(parser->log.diagnostics, SEVERITY_WARNING, expr->span,
                                     "this looks like a path, but `\\n` is a line break and `\\t` a tab");
        diagnostic_hint(warning, "%s", path_hint);
    }
}

static AstExpr *mend_false_string(Parser *parser) {
    Span span = parser_here(parser);
    Str text = span_text(span);
    size_t first = 0;
    utf8_next(text, &first);
    size_t last = first;
    for (size_t at = first; at < text.length; utf8_next(text, &at)) {
        last = at;
    }
    Str inside = {text.data + first, last - first};
    Diagnostic *error = parser_error(parser, span, "a string needs straight double quotes");
    diagnostic_hint(
        error, "write `\"%s\"`",
        parser_quote(parser, parser_span(parser, span.start + (uint32_t)first, span.start + (uint32_t)last)));
    parser_advance(parser);
    bool is_plain = !memchr(inside.data, '{', inside.length) && !memchr(inside.data, '\\', inside.length) &&
                    inside.length <= LIMIT_STRING_BYTES;
    AstExpr *expr = parser_new_expr(parser, is_plain ? AST_STRING : AST_ERROR, span.start);
    expr->string = arena_str(parser->arena, inside);
    return expr;
}

/* Reads up to the closing quote, and returns the offset just past it. */
static uint32_t parse_string_body(Parser *parser, uint32_t start, AstExpr *expr) {
    StringReader reader = {.source = parser->lexer.source->text, .at = start + 1};
    Str text = parse_characters(parser, &reader);
    expr->kind = AST_STRING;
    expr->string = text;
    if (reader.source.data[reader.at] == '{') {
        parse_template(parser, &reader, text, expr);
    }
    if (!parser->failed && reader.source.data[reader.at] != '"') {
        parser_fail(parser, parser_span(parser, start, start + 1), "this string is never closed");
    }
    if (parser->failed || reader.broken || !within_limit(parser, reader.bytes, start)) {
        expr->kind = AST_ERROR;
    }
    return (uint32_t)reader.at + 1;
}

/* STRING = '"' { CHAR | escape | "{" expr [ ":" format ] "}" } '"' [G11] */
AstExpr *parse_string(Parser *parser) {
    if (parser->lexer.token.kind == TOKEN_FALSE_STRING) {
        return mend_false_string(parser);
    }
    Token quote = parser->lexer.token;
    AstExpr *expr = parser_new_expr(parser, AST_ERROR, quote.start);
    /* Only the outermost string is measured, and only it recovers. */
    StringExtent extent = {STRING_CLOSED, 0, 0};
    if (!parser->in_string) {
        extent = lexer_measure_string(parser->lexer.source, quote.start);
    }
    if (extent.state != STRING_CLOSED) {
        report_unclosed(parser, quote.start, extent);
    } else {
        uint32_t end = parse_string_body(parser, quote.start, expr);
        if (!parser->failed) {
            extent.end = end;
        } else if (parser->in_string || parser->stopped) {
            return expr;
        }
        parser->failed = false;
    }
    parser->lexer.token = quote;
    parser_resume_at(parser, extent.end);
    expr->span.end = extent.end;
    if (expr->kind == AST_STRING) {
        warn_of_windows_path(parser, expr);
    }
    return expr;
}

Str parse_plain_string(Parser *parser, const char *what, Span *span) {
    AstExpr *string = parse_string(parser);
    *span = string->span;
    if (string->kind == AST_TEMPLATE) {
        diagnostic_hint(parser_error(parser, string->span, "%s cannot hold a `{}` value", what),
                        "for a plain brace write `\\{`");
    }
    return string->kind == AST_STRING ? string->string : (Str){NULL, 0};
}

/* Copies whole lines without `indent`, and warns of the first that lacks it. */
static size_t copy_unindented(Parser *parser, Str lines, Str indent, bool first_is_whole, char *out) {
    size_t length = 0;
    bool warned = false;
    for (size_t at = 0; at < lines.length;) {
        size_t matched = 0;
        bool whole = at > 0 || first_is_whole;
        while (whole && matched < indent.length && at < lines.length &&
               lines.data[at] == indent.data[matched]) {
            at++;
            matched++;
        }
        const char *newline = memchr(lines.data + at, '\n', lines.length - at);
        size_t end = newline ? (size_t)(newline - lines.data) + 1 : lines.length;
        if (whole && matched < indent.length && !warned &&
            lines.data[at + strspn(lines.data + at, " \t")] != '\n') {
            uint32_t offset = (uint32_t)(lines.data + at - parser->lexer.source->text.data);
            Diagnostic *warning =
                report(parser->log.diagnostics, SEVERITY_WARNING, parser_span(parser, offset, offset),
                       "this line lacks the indentation of the closing `\"\"\"`");
            diagnostic_hint(
                warning, "that much is removed from each line, so start each with the same spaces or tabs");
            warned = true;
        }
        memcpy(out + length, lines.data + at, end - at);
        length += end - at;
        at = end;
    }
    return length;
}

static Str trim_raw(Parser *parser, Str inside) {
    size_t first = strspn(inside.data, " \t");
    bool opens_line = inside.data[first] == '\n';
    size_t start = opens_line ? first + 1 : 0;
    size_t last = inside.length;
    while (last > 0 && char_is_blank(inside.data[last - 1])) {
        last--;
    }
    bool closes_line = last > 0 && inside.data[last - 1] == '\n';
    size_t end = closes_line ? last - 1 : inside.length;
    Str indent = {inside.data + last, closes_line ? inside.length - last : 0};
    Str lines = {inside.data + start, end > start ? end - start : 0};
    char *out = arena_alloc(parser->arena, lines.length + 1);
    return (Str){out, copy_unindented(parser, lines, indent, opens_line, out)};
}

/* RAW = '"""' anything up to the next three quotes '"""' */
AstExpr *parse_raw(Parser *parser) {
    Span span = parser_here(parser);
    Str text = span_text(span);
    parser_advance(parser);
    AstExpr *expr = parser_new_expr(parser, AST_ERROR, span.start);
    if (text.length < 6 || memcmp(text.data + text.length - 3, "\"\"\"", 3) != 0) {
        Diagnostic *error = parser_error(parser, parser_span(parser, span.start, span.start + 3),
                                         "this raw string is never closed");
        diagnostic_hint(error, "end it with `\"\"\"`");
        parser->log.cut_short = true;
        return expr;
    }
    expr->string = trim_raw(parser, (Str){text.data + 3, text.length - 6});
    if (within_limit(parser, expr->string.length, span.start)) {
        expr->kind = AST_STRING;
    }
    return expr;
}
