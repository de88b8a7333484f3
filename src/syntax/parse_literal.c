/* Names, numbers and colours. */
#include "base/number.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "syntax/lexer.h"
#include "syntax/parser_state.h"

#include <utf8proc.h>

/* Unicode's bound for stream-safe text. Sorting a run of marks takes quadratic time. */
#define MOST_MARKS_IN_A_ROW 30

static const char *const unit_names[] = {
    [UNIT_PX] = "px",   [UNIT_S] = "s",       [UNIT_MS] = "ms",   [UNIT_FRAMES] = "f",
    [UNIT_DEG] = "deg", [UNIT_TURN] = "turn", [UNIT_RAD] = "rad",
};

static const struct {
    const char *text;
    AstUnit meant;
} unit_aliases[] = {
    {"pixel", UNIT_PX},        {"pixels", UNIT_PX}, {"sec", UNIT_S},         {"secs", UNIT_S},
    {"second", UNIT_S},        {"seconds", UNIT_S}, {"msec", UNIT_MS},       {"millis", UNIT_MS},
    {"milliseconds", UNIT_MS}, {"fr", UNIT_FRAMES}, {"frames", UNIT_FRAMES}, {"°", UNIT_DEG},
    {"º", UNIT_DEG},           {"degs", UNIT_DEG},  {"degree", UNIT_DEG},    {"degrees", UNIT_DEG},
    {"turns", UNIT_TURN},      {"rads", UNIT_RAD},  {"radian", UNIT_RAD},    {"radians", UNIT_RAD},
};

static bool has_too_many_marks(Str text) {
    size_t marks = 0;
    for (size_t at = 0; at < text.length && marks <= MOST_MARKS_IN_A_ROW;) {
        marks = code_point_is_mark(utf8_next(text, &at)) ? marks + 1 : 0;
    }
    return marks > MOST_MARKS_IN_A_ROW;
}

static const Symbol *intern_normalized(Parser *parser, Span span) {
    Str text = span_text(span);
    if (has_too_many_marks(text)) {
        parser_error(parser, span, "this name has more than %d accents on one letter", MOST_MARKS_IN_A_ROW);
        return symbol_intern(parser->symbols, text);
    }
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text.data;
    utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    utf8proc_ssize_t count = utf8proc_decompose(bytes, (utf8proc_ssize_t)text.length, NULL, 0, options);
    size_t mark = parser->scratch_length;
    if (count > 0) {
        utf8proc_int32_t *points = parser_push(parser, ((size_t)count + 1) * sizeof *points);
        utf8proc_decompose(bytes, (utf8proc_ssize_t)text.length, points, count, options);
        text = (Str){(const char *)points, (size_t)utf8proc_reencode(points, count, options)};
    }
    const Symbol *symbol = symbol_intern(parser->symbols, text);
    parser->scratch_length = mark;
    return symbol;
}

/* WORD = ( XID_Start | "_" ) { XID_Continue }, compared in NFC [G12] */
AstName parse_word(Parser *parser, const char *what) {
    Span span = parser_here(parser);
    if (parser_peek(parser) != parser->lexer.token.kind || !token_is_word(&parser->lexer.token)) {
        parser_expected(parser, what);
        return (AstName){NULL, span};
    }
    Str text = span_text(span);
    size_t ascii = 0;
    while (ascii < text.length && char_is_ascii(text.data[ascii])) {
        ascii++;
    }
    const Symbol *symbol =
        ascii == text.length ? symbol_intern(parser->symbols, text) : intern_normalized(parser, span);
    parser->lexer.token.kind = TOKEN_NAME; /* so that `.or` does not carry the line on */
    parser_advance(parser);
    return (AstName){symbol, span};
}

/* NAME = WORD - RESERVED */
AstName parse_name(Parser *parser, const char *what) {
    TokenKind kind = parser_peek(parser);
    if (token_is_reserved(kind) && !parser->lexer.token.misspelt) {
        Diagnostic *error =
            parser_error(parser, parser_here(parser), "`%s` is a reserved word, so it cannot be a name",
                         token_spelling(kind));
        diagnostic_hint(error, "choose another, such as `my_%s`", token_spelling(kind));
        parser->misused_words |= (uint64_t)1 << kind;
        parser->is_partial = true;
    } else if (kind == TOKEN_NUMBER) {
        diagnostic_hint(parser_expected(parser, what), "a name cannot start with a digit");
    }
    return parse_word(parser, what);
}

static bool unit_exact(Str text, AstUnit *unit) {
    for (AstUnit candidate = UNIT_PX; candidate <= UNIT_RAD; candidate++) {
        if (str_is(text, unit_names[candidate])) {
            *unit = candidate;
            return true;
        }
    }
    return false;
}

/* A unit, or a word that plainly means one. */
bool unit_from_text(Str text, AstUnit *unit) {
    char lower[16];
    if (text.length > sizeof lower) {
        return false;
    }
    for (size_t i = 0; i < text.length; i++) {
        lower[i] = char_lower(text.data[i]);
    }
    text.data = lower;
    for (size_t i = 0; i < COUNT_OF(unit_aliases); i++) {
        if (str_is(text, unit_aliases[i].text)) {
            *unit = unit_aliases[i].meant;
            return true;
        }
    }
    return unit_exact(text, unit);
}

static void hint_unit(Diagnostic *error, const char *digits, Str ending, const char *quoted_ending) {
    Suggestion suggestion = {.typed = ending};
    for (AstUnit unit = UNIT_PX; unit <= UNIT_RAD; unit++) {
        if (ending.length > 2 && strlen(unit_names[unit]) > 2) {
            suggestion_offer(&suggestion, str_from(unit_names[unit]));
        }
    }
    if (str_is(ending, "fps") || str_is(ending, "x")) {
        diagnostic_hint(error, "write just `%s`", digits);
    } else if (str_is(ending, "min") || str_is(ending, "m")) {
        diagnostic_hint(error, "for minutes, write `%s * 60s`", digits);
    } else if (str_is(ending, "t") || str_is(ending, "i") || str_is(ending, "pi") || str_is(ending, "tau")) {
        diagnostic_hint(error, "to multiply, write `%s * %s`", digits, quoted_ending);
    } else if (suggestion.best.data) {
        diagnostic_hint(error, "did you mean `%s%.*s`?", digits, STR_ARGS(suggestion.best));
    } else {
        diagnostic_hint(error, "the units are `px`, `s`, `ms`, `f` (frames), `deg`, `turn` and `rad`");
    }
}

static void mend_unit(Parser *parser, AstExpr *expr, Span digits, Span ending) {
    Str text = span_text(ending);
    const char *number = parser_quote(parser, digits);
    if (text.data[0] == '_') {
        diagnostic_hint(parser_error(parser, expr->span, "a number cannot hold `_`"),
                        "write its digits together");
        expr->kind = AST_ERROR;
        return;
    }
    Diagnostic *error = parser_error(parser, expr->span, "unknown unit `%s`", parser_quote(parser, ending));
    if (unit_from_text(text, &expr->number.unit)) {
        diagnostic_hint(error, "did you mean `%s%s`?", number, unit_names[expr->number.unit]);
    } else {
        hint_unit(error, number, text, parser_quote(parser, ending));
        expr->kind = AST_ERROR;
    }
}

static bool is_decimal(Str text) {
    for (size_t i = 0; i < text.length; i++) {
        if (!char_is_digit(text.data[i]) && text.data[i] != '.') {
            return false;
        }
    }
    return text.length > 0;
}

/* SIZE = decimal "x" decimal [G9] */
static void parse_size(Parser *parser, AstExpr *expr, Str width, Str rest) {
    double x = expr->number.value;
    double y = 0;
    Str height = {rest.data + 1, rest.length - 1};
    expr->kind = AST_ERROR;
    if (str_is(width, "0") && rest.data[0] == 'x') {
        Diagnostic *error = parser_error(parser, expr->span, "a number cannot start with `0x`");
        diagnostic_hint(error, "numbers are decimal, a colour is written `#ff8800`, and a vector `(0, 10)`");
    } else if (rest.data[0] != 'x' || !is_decimal(width) || !is_decimal(height)) {
        Diagnostic *error =
            parser_error(parser, expr->span, "`%s` is not a size", parser_quote(parser, expr->span));
        diagnostic_hint(error, "a size is two plain numbers around a small `x`, as in `640x360`; otherwise "
                               "write a vector, `(width, height)`");
    } else if (number_scan(height, &y) == 0 || isinf(y)) {
        parser_error(parser, expr->span, "this number is too large");
    } else {
        expr->kind = AST_SIZE;
        expr->size = (Vec2){x, y};
    }
}

static bool looks_like_size(Str digits, Str ending) {
    if (ending.length > 1 && (ending.data[0] == 'x' || ending.data[0] == 'X')) {
        return char_is_digit(ending.data[1]) || ending.data[1] == '.' || str_is(digits, "0");
    }
    return ending.length > strlen("×") && memcmp(ending.data, "×", strlen("×")) == 0;
}

/* `2 s` */
static void mend_detached_unit(Parser *parser, AstExpr *expr) {
    if (parser->lexer.token.on_new_line ||
        !unit_from_text(span_text(parser_here(parser)), &expr->number.unit)) {
        return;
    }
    const char *digits = parser_quote(parser, expr->span);
    parser_advance(parser);
    expr->span.end = parser->previous.end;
    Diagnostic *error = parser_error(parser, expr->span, "a unit must touch its number");
    diagnostic_hint(error, "write `%s%s`", digits, unit_names[expr->number.unit]);
}

/* `50%` with nothing to divide by */
static void mend_percentage(Parser *parser, AstExpr *expr) {
    Parser ahead = *parser;
    ahead.lexer = lexer_fork(&parser->lexer);
    lexer_advance(&ahead.lexer);
    const Token *next = &ahead.lexer.token;
    bool ends_value = parser->lexer.token.start == expr->span.end &&
                      (parser_token_is(parser, next, "with") || parser_token_is(parser, next, "over"));
    if (token_starts_operand(next->kind) && !ends_value &&
        (parser->bracket || parser->in_head || !next->on_new_line || !statement_seems_next(&ahead))) {
        return;
    }
    parser_resume_at(parser, parser->lexer.token.end);
    expr->span.end = parser->previous.end;
    char fraction[NUMBER_TEXT_SIZE];
    Diagnostic *error = parser_error(parser, expr->span, "there are no percentages; `%%` gives a remainder");
    number_text(expr->number.value / 100, fraction);
    if (parser->in_head && !parser->in_string && next->kind == TOKEN_COLON) {
        diagnostic_hint(error, "a key starts with a time, such as `%ss`", fraction);
    } else {
        diagnostic_hint(error, "write a fraction, such as `%s`", fraction);
    }
    expr->kind = AST_ERROR;
}

/* NUMBER = decimal [ ( "e" | "E" ) [ "+" | "-" ] digits ] [ unit ] [G9] */
AstExpr *parse_number(Parser *parser) {
    Span span = parser_here(parser);
    AstExpr *expr = parser_new_expr(parser, AST_NUMBER, span.start);
    expr->span = span;
    uint32_t split = span.start + (uint32_t)number_scan(span_text(span), &expr->number.value);
    Span digits = parser_span(parser, span.start, split);
    Span ending = parser_span(parser, split, span.end);
    parser_advance(parser);
    if (isinf(expr->number.value)) {
        diagnostic_hint(parser_error(parser, span, "this number is too large"),
                        "the largest is about 1.8e308");
        expr->kind = AST_ERROR;
    } else if (split == span.end) {
        if (parser_peek(parser) == TOKEN_NAME) {
            mend_detached_unit(parser, expr);
        } else if (parser_peek(parser) == TOKEN_PERCENT) {
            mend_percentage(parser, expr);
        }
    } else if (looks_like_size(span_text(digits), span_text(ending))) {
        parse_size(parser, expr, span_text(digits), span_text(ending));
    } else if (!unit_exact(span_text(ending), &expr->number.unit)) {
        mend_unit(parser, expr, digits, ending);
    }
    return expr;
}

static void report_colour(Parser *parser, Span span) {
    Str digits = {span_text(span).data + 1, span.end - span.start - 1};
    size_t hex = 0;
    while (hex < digits.length && char_hex_value(digits.data[hex]) >= 0) {
        hex++;
    }
    Diagnostic *error = parser_error(parser, span, "`%s` is not a colour", parser_quote(parser, span));
    Pixel named;
    if (color_from_name(digits, &named)) {
        diagnostic_hint(error, "a colour's name needs no `#`: write `%.*s`", STR_ARGS(digits));
    } else if (hex < digits.length) {
        diagnostic_hint(error, "a colour's digits are 0 to 9 and a to f");
    } else {
        diagnostic_hint(error, "`#` needs 3, 4, 6 or 8 digits straight after it, and this has %zu", hex);
    }
}

/* COLOUR = "#" ( 3 * HEX | 4 * HEX | 6 * HEX | 8 * HEX ) [G10] */
AstExpr *parse_colour(Parser *parser) {
    Span span = parser_here(parser);
    parser_advance(parser);
    AstExpr *expr = parser_new_expr(parser, AST_COLOR, span.start);
    if (!color_parse(span_text(span), &expr->color)) {
        report_colour(parser, span);
        expr->kind = AST_ERROR;
        parser->failed = parser->failed || span.end == span.start + 1; /* its digits may follow a space */
    }
    return expr;
}
