/* Cuts source text into tokens, and finds where each string ends. */
#include "syntax/lexer.h"

#include "base/color.h"
#include "base/limits.h"
#include "base/utf8.h"

#include <utf8proc.h>

/* Classes of character. */

/* Letters by category that Unicode's annex 31 keeps out of identifiers. */
static bool is_excluded(int32_t c) {
    return c == 0x37a || c == 0x2e2f || (c >= 0xfc5e && c <= 0xfc63) || c == 0xfdfa || c == 0xfdfb ||
           (c >= 0xfe70 && c <= 0xfe7e && c % 2 == 0);
}

static bool is_letter(int32_t c) {
    utf8proc_category_t category = utf8proc_category(c);
    if ((category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
        category == UTF8PROC_CATEGORY_NL) {
        return !is_excluded(c);
    }
    return c == 0x1885 || c == 0x1886 || c == 0x2118 || c == 0x212e;
}

/* This and the next are Unicode's XID_Start and XID_Continue, for code points beyond ASCII. */
static bool code_point_starts_word(int32_t code_point) {
    int32_t c = code_point;
    return is_letter(c) && c != 0xe33 && c != 0xeb3 && c != 0xff9e && c != 0xff9f;
}

bool code_point_is_mark(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
}

static bool code_point_continues_word(int32_t code_point) {
    int32_t c = code_point;
    utf8proc_category_t category = utf8proc_category(c);
    return is_letter(c) || code_point_is_mark(c) || category == UTF8PROC_CATEGORY_ND ||
           category == UTF8PROC_CATEGORY_PC || c == 0xb7 || c == 0x387 || (c >= 0x1369 && c <= 0x1371) ||
           c == 0x19da || c == 0x200c || c == 0x200d || c == 0x30fb || c == 0xff65;
}

/* A BOM in mid-file is what joining two files leaves behind. */
static bool code_point_is_space(int32_t code_point) {
    return utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS || code_point == 0xfeff;
}

/* Finds where a string ends without parsing it, so that a broken one is one mistake. */

#define BROKEN_STRING_LINES 20 /* how far to look for the closing quote of a string that runs over lines */
#define MOST_BYTES_READ_AGAIN 1024

typedef struct {
    const Source *source;
    size_t reach;   /* how far the measuring has read */
    uint32_t brace; /* the outermost string's latest `{` */
    bool too_deep;
} Measure;

/* The offset of the next quote, line break or, if `braces`, opening brace that is not escaped. */
static size_t text_end(Str text, size_t at, bool braces) {
    for (; at < text.length; at++) {
        char c = text.data[at];
        if (c == '"' || c == '\n' || (c == '{' && braces)) {
            break;
        }
        if (c == '\\' && at + 1 < text.length && text.data[at + 1] != '\n') {
            at += text.data[at + 1] == 'u' && text.data[at + 2] == '{' ? 2 : 1;
        }
    }
    return at;
}

static size_t string_end(Measure *measure, size_t start, int depth);

/* Just past the `}` that matches the `{` at `start`, or 0. */
static size_t interpolation_end(Measure *measure, size_t start, int depth) {
    const char *text = measure->source->text.data;
    Lexer lexer = {measure->source, NULL, (uint32_t)start + 1, {.kind = TOKEN_OPEN_PAREN}};
    size_t brackets = 0;
    size_t questions = 0;
    for (;;) {
        bool may_break = brackets > 0 || token_continues_line(lexer.token.kind);
        lexer_advance(&lexer);
        measure->reach = lexer.token.start;
        TokenKind kind = lexer.token.kind;
        if (kind == TOKEN_END || (lexer.token.on_new_line && !may_break)) {
            return 0;
        }
        if (kind == TOKEN_QUOTE) {
            lexer.offset = (uint32_t)string_end(measure, lexer.token.start, depth + 1);
            if (lexer.offset == 0) {
                return 0;
            }
        } else if (token_opens(kind)) {
            brackets++;
        } else if (brackets > 0) {
            brackets -= token_closes(kind);
        } else if (kind == TOKEN_CLOSE_BRACE) {
            return lexer.offset;
        } else if (kind == TOKEN_QUESTION) {
            questions++;
        } else if (kind == TOKEN_COLON && questions-- == 0) {
            size_t end = lexer.offset + strcspn(text + lexer.offset, "}\"\n");
            return text[end] == '}' ? end + 1 : 0;
        }
    }
}

/* Just past the closing quote, or 0. */
static size_t string_end(Measure *measure, size_t start, int depth) {
    Str text = measure->source->text;
    if (depth > LIMIT_NESTING) {
        measure->too_deep = true;
        return 0;
    }
    for (size_t at = start + 1; at != 0; at = interpolation_end(measure, at, depth)) {
        at = text_end(text, at, true);
        measure->reach = at;
        if (text.data[at] != '{') {
            return text.data[at] == '"' ? at + 1 : 0;
        }
        if (depth == 0) {
            measure->brace = (uint32_t)at;
        }
    }
    return 0;
}

/* Just past a quote that soon follows, is alone on its line and ends a statement there; or 0. */
static size_t later_quote_end(Str text, size_t at) {
    for (int line = 0; line < BROKEN_STRING_LINES && text.data[at] == '\n'; line++) {
        at = text_end(text, at + 1, false);
    }
    if (text.data[at] != '"') {
        return 0;
    }
    char after = text.data[at + 1 + strspn(text.data + at + 1, " \t})]")];
    bool ends_statement = after == '\n' || after == ';' || after == '\0';
    return ends_statement && text.data[text_end(text, at + 1, false)] != '"' ? at + 1 : 0;
}

/* Gives back the closing braces at the end of the line that the string has no use for. */
static size_t unclosed_end(Str text, size_t start, size_t end) {
    ptrdiff_t spare = 0;
    for (size_t i = start; i < end; i++) {
        spare += (text.data[i] == '}') - (text.data[i] == '{');
    }
    while (spare > 0 && text.data[end - 1] != '"') {
        spare -= text.data[--end] == '}';
    }
    return end;
}

StringExtent lexer_measure_string(const Source *source, uint32_t start) {
    Str text = source->text;
    Measure measure = {.source = source};
    size_t end = string_end(&measure, start, 0);
    if (end != 0 || measure.too_deep) { /* the parser refuses the latter at the exact place */
        return (StringExtent){STRING_CLOSED, (uint32_t)(end ? end : text.length), 0};
    }
    /* Going back a long way for each of many broken strings would take quadratic time. */
    if (measure.brace != 0 && measure.reach > measure.brace + MOST_BYTES_READ_AGAIN) {
        return (StringExtent){STRING_UNCLOSED, (uint32_t)measure.reach, 0};
    }
    end = text_end(text, start + 1, false);
    if (text.data[end] == '"') {
        size_t after_brace = text_end(text, measure.brace + 1, false);
        if (text.data[after_brace] == '"') {
            return (StringExtent){STRING_OPEN_BRACE, (uint32_t)after_brace + 1, measure.brace};
        }
        end = after_brace;
    }
    size_t later = later_quote_end(text, end);
    if (later != 0) {
        return (StringExtent){STRING_BROKEN_LINE, (uint32_t)later, 0};
    }
    return (StringExtent){STRING_UNCLOSED, (uint32_t)unclosed_end(text, start, end), 0};
}

/* Tokens. */

static const char *const spellings[TOKEN_KIND_COUNT] = {
    [TOKEN_AND] = "and",
    [TOKEN_ASSERT] = "assert",
    [TOKEN_COMPONENT] = "component",
    [TOKEN_ELSE] = "else",
    [TOKEN_FALSE] = "false",
    [TOKEN_FN] = "fn",
    [TOKEN_FOR] = "for",
    [TOKEN_IF] = "if",
    [TOKEN_IMPORT] = "import",
    [TOKEN_IN] = "in",
    [TOKEN_KEYS] = "keys",
    [TOKEN_LET] = "let",
    [TOKEN_NOT] = "not",
    [TOKEN_OR] = "or",
    [TOKEN_PARAM] = "param",
    [TOKEN_SCENE] = "scene",
    [TOKEN_SELF] = "self",
    [TOKEN_TIMELINE] = "timeline",
    [TOKEN_TRUE] = "true",
    [TOKEN_OPEN_PAREN] = "(",
    [TOKEN_CLOSE_PAREN] = ")",
    [TOKEN_OPEN_SQUARE] = "[",
    [TOKEN_CLOSE_SQUARE] = "]",
    [TOKEN_OPEN_BRACE] = "{",
    [TOKEN_CLOSE_BRACE] = "}",
    [TOKEN_SEMICOLON] = ";",
    [TOKEN_DOT] = ".",
    [TOKEN_COMMA] = ",",
    [TOKEN_QUESTION] = "?",
    [TOKEN_COLON] = ":",
    [TOKEN_ASSIGN] = "=",
    [TOKEN_ARROW] = "->",
    [TOKEN_EQUAL] = "==",
    [TOKEN_NOT_EQUAL] = "!=",
    [TOKEN_LESS] = "<",
    [TOKEN_LESS_EQUAL] = "<=",
    [TOKEN_GREATER] = ">",
    [TOKEN_GREATER_EQUAL] = ">=",
    [TOKEN_PLUS] = "+",
    [TOKEN_MINUS] = "-",
    [TOKEN_STAR] = "*",
    [TOKEN_SLASH] = "/",
    [TOKEN_PERCENT] = "%",
    [TOKEN_CARET] = "^",
};

/* Signs from other languages, word processors and East Asian keyboards. Longer ones come first. */
static const struct {
    const char *text;
    TokenKind meant;
} misspellings[] = {
    {"===", TOKEN_EQUAL},      {"!==", TOKEN_NOT_EQUAL}, {"<>", TOKEN_NOT_EQUAL},    {"~=", TOKEN_NOT_EQUAL},
    {"&&", TOKEN_AND},         {"&", TOKEN_AND},         {"||", TOKEN_OR},           {"|", TOKEN_OR},
    {"!", TOKEN_NOT},          {"**", TOKEN_CARET},      {"=>", TOKEN_ARROW},        {"→", TOKEN_ARROW},
    {"−", TOKEN_MINUS},        {"–", TOKEN_MINUS},       {"—", TOKEN_MINUS},         {"×", TOKEN_STAR},
    {"÷", TOKEN_SLASH},        {"≤", TOKEN_LESS_EQUAL},  {"≥", TOKEN_GREATER_EQUAL}, {"≠", TOKEN_NOT_EQUAL},
    {"，", TOKEN_COMMA},       {"：", TOKEN_COLON},      {"；", TOKEN_SEMICOLON},    {"（", TOKEN_OPEN_PAREN},
    {"）", TOKEN_CLOSE_PAREN}, {"｛", TOKEN_OPEN_BRACE}, {"｝", TOKEN_CLOSE_BRACE},  {"＝", TOKEN_ASSIGN},
};

const char *token_spelling(TokenKind kind) {
    return spellings[kind];
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t line_end(Str text, size_t at) {
    const char *found = memchr(text.data + at, '\n', text.length - at);
    return found ? (size_t)(found - text.data) : text.length;
}

static size_t word_end(Str text, size_t at) {
    for (;;) {
        char c = text.data[at];
        size_t next = at;
        if (char_is_letter(c) || char_is_digit(c) || c == '_') {
            at++;
        } else if (!char_is_ascii(c) && code_point_continues_word(utf8_next(text, &next))) {
            at = next;
        } else {
            return at;
        }
    }
}

static size_t digits_end(const char *text, size_t at) {
    while (char_is_digit(text[at])) {
        at++;
    }
    return at;
}

static size_t decimal_end(const char *text, size_t at) {
    at = digits_end(text, at);
    return text[at] == '.' && char_is_digit(text[at + 1]) ? digits_end(text, at + 1) : at;
}

/* Takes whatever touches the number, for the parser to judge [G9]. */
static size_t number_end(Str source, size_t at) {
    const char *text = source.data;
    at = decimal_end(text, at);
    if (text[at] == 'x') {
        at = decimal_end(text, at + 1);
    } else if ((text[at] == 'e' || text[at] == 'E') && (text[at + 1] == '+' || text[at + 1] == '-') &&
               char_is_digit(text[at + 2])) {
        at += 2;
    } else if (!char_is_ascii(text[at]) && (starts_with(text + at, "°") || starts_with(text + at, "×"))) {
        utf8_next(source, &at);
    }
    return word_end(source, at);
}

static TokenKind word_kind(const char *word, size_t length) {
    static const uint8_t first_with_initial[26] = {
        ['a' - 'a'] = TOKEN_AND,   ['c' - 'a'] = TOKEN_COMPONENT, ['e' - 'a'] = TOKEN_ELSE,
        ['f' - 'a'] = TOKEN_FALSE, ['i' - 'a'] = TOKEN_IF,        ['k' - 'a'] = TOKEN_KEYS,
        ['l' - 'a'] = TOKEN_LET,   ['n' - 'a'] = TOKEN_NOT,       ['o' - 'a'] = TOKEN_OR,
        ['p' - 'a'] = TOKEN_PARAM, ['s' - 'a'] = TOKEN_SCENE,     ['t' - 'a'] = TOKEN_TIMELINE,
    };
    if (length < 2 || word[0] < 'a' || word[0] > 'z') {
        return TOKEN_NAME;
    }
    for (TokenKind kind = first_with_initial[word[0] - 'a'];
         token_is_reserved(kind) && spellings[kind][0] == word[0]; kind++) {
        if (spellings[kind][1] == word[1] && str_is((Str){word, length}, spellings[kind])) {
            return kind;
        }
    }
    return TOKEN_NAME;
}

static Span lexer_span(const Lexer *lexer, size_t start, size_t end) {
    return (Span){lexer->source, (uint32_t)start, (uint32_t)end};
}

static void log_comment(const Lexer *lexer, size_t start, size_t end) {
    if (lexer->log) {
        ARENA_PUSH(lexer->log->arena, lexer->log->comments, lexer_span(lexer, start, end));
    }
}

static void log_error(const Lexer *lexer, Span span, const char *message, const char *hint) {
    if (lexer->log) {
        lexer->log->has_errors = true;
        diagnostic_hint(report(lexer->log->diagnostics, SEVERITY_ERROR, span, "%s", message), "%s", hint);
    }
}

static bool follows_dividend(const Lexer *lexer) {
    TokenKind before = lexer->token.kind;
    return before == TOKEN_NAME || before == TOKEN_CLOSE_PAREN || before == TOKEN_CLOSE_SQUARE ||
           (before == TOKEN_NUMBER && char_is_digit(lexer->source->text.data[lexer->token.end - 1]));
}

static bool closes_outer_bracket(const char *text, size_t at, size_t end) {
    for (size_t depth = 0; at < end; at++) {
        char c = text[at];
        if ((c == ')' || c == ']' || c == '}') && depth-- == 0) {
            return true;
        }
        depth += c == '(' || c == '[' || c == '{';
    }
    return false;
}

/* The `2` of `frame // 2`: a number and no prose. */
static bool looks_like_divisor(const char *text, size_t at, size_t end) {
    at += strspn(text + at, " \t");
    size_t rest = decimal_end(text, at);
    return rest > at && rest + strspn(text + rest, "0123456789 \t;%*+") >= end && text[end - 1] != '%';
}

static size_t skip_line_comment(const Lexer *lexer, size_t at, bool on_new_line) {
    size_t end = line_end(lexer->source->text, at);
    log_comment(lexer, at, end);
    if (!lexer->log || on_new_line || !follows_dividend(lexer)) {
        return end;
    }
    const char *text = lexer->source->text.data;
    if (closes_outer_bracket(text, at, end)) {
        lexer->log->swallower = lexer_span(lexer, at, end);
    } else if (looks_like_divisor(text, at + 2, end)) {
        Diagnostic *warning = report(lexer->log->diagnostics, SEVERITY_WARNING, lexer_span(lexer, at, end),
                                     "`//` starts a comment; it does not divide");
        diagnostic_hint(warning, "to divide and round down, write `floor(a / b)`; if this is a comment, "
                                 "add a word to it");
    }
    return end;
}

static size_t skip_block_comment(const Lexer *lexer, size_t at, bool *on_new_line) {
    Str text = lexer->source->text;
    const char *close = str_find((Str){text.data + at + 2, text.length - at - 2}, str_from("*/"));
    size_t end = close ? (size_t)(close - text.data) + 2 : text.length;
    if (!close && lexer->log) {
        log_error(lexer, lexer_span(lexer, at, at + 2), "this comment is never closed", "end it with `*/`");
        lexer->log->cut_short = true;
    }
    *on_new_line = *on_new_line || memchr(text.data + at, '\n', end - at);
    log_comment(lexer, at, end);
    return end;
}

static bool hash_starts_comment(const Lexer *lexer, size_t at, bool on_new_line) {
    Str text = lexer->source->text;
    TokenKind before = lexer->token.kind;
    size_t end = word_end(text, at + 1);
    if (end == at + 1) {
        bool is_key = text.data[end] == ':' && (before == TOKEN_OPEN_BRACE || before == TOKEN_COMMA);
        return !is_key && (on_new_line || (before != TOKEN_COLON && before != TOKEN_ASSIGN));
    }
    bool after_statement = before == TOKEN_END || before == TOKEN_SEMICOLON || before == TOKEN_OPEN_BRACE ||
                           (on_new_line && !token_continues_line(before) && !token_opens(before));
    bool after_value = (before >= TOKEN_NUMBER && before <= TOKEN_NAME) || before == TOKEN_TRUE ||
                       before == TOKEN_FALSE || token_closes(before);
    Pixel color;
    return (after_statement || after_value) && !color_parse((Str){text.data + at, end - at}, &color);
}

/* Lines that follow with a `#` in front are the same comment. */
static size_t skip_hash_comment(const Lexer *lexer, size_t at) {
    log_error(lexer, lexer_span(lexer, at, at + 1), "`#` starts a colour, not a comment",
              "a comment starts with `//`");
    Str text = lexer->source->text;
    for (;;) {
        size_t end = line_end(text, at);
        at = end + strspn(text.data + end, " \t\n");
        if (text.data[at] != '#' || !hash_starts_comment(lexer, at, true)) {
            return end;
        }
    }
}

/* Steps over spaces and comments, noting line breaks and indentation in `token`. */
static size_t skip_trivia(const Lexer *lexer, Token *token) {
    Str text = lexer->source->text;
    size_t at = lexer->offset;
    size_t indent = token->indent;
    bool indenting = at == 0;
    for (;;) {
        char c = text.data[at];
        size_t next = at;
        if (c == ' ' || c == '\t' || c == '\f' || c == '\v') {
            indent += !indenting ? 0 : c == '\t' ? 4 : 1;
            at++;
        } else if (c == '\n') {
            token->on_new_line = indenting = true;
            indent = 0;
            at++;
        } else if (c == '/' && text.data[at + 1] == '/') {
            at = skip_line_comment(lexer, at, token->on_new_line);
        } else if (c == '/' && text.data[at + 1] == '*') {
            at = skip_block_comment(lexer, at, &token->on_new_line);
            indenting = false;
        } else if (c == '#' && hash_starts_comment(lexer, at, token->on_new_line)) {
            at = skip_hash_comment(lexer, at);
        } else if (!char_is_ascii(c) && code_point_is_space(utf8_next(text, &next))) {
            indent += indenting;
            at = next;
        } else {
            token->indent = indent < UINT16_MAX ? (uint16_t)indent : UINT16_MAX;
            return at;
        }
    }
}

static bool is_false_quote(int32_t c) {
    return c == '\'' || c == '`' || c == 0xab || c == 0xbb || (c >= 0x2018 && c <= 0x201f);
}

static bool is_single_quote(int32_t c) {
    return c == '\'' || (c >= 0x2018 && c <= 0x201b);
}

/* `after` is the byte after `c`: before a letter, a single quote is an apostrophe. */
static bool closes_false_string(int32_t opening, int32_t c, char after) {
    if (is_single_quote(c)) {
        return is_single_quote(opening) && !char_is_letter(after);
    }
    return opening < 0x80 ? c == opening : c == '"' || (c >= 0x80 && is_false_quote(c));
}

/* A character that starts no token: a sign or a string in another spelling, or else a stray. */
static void scan_foreign(Str text, Token *token) {
    for (size_t i = 0; i < COUNT_OF(misspellings); i++) {
        if (starts_with(text.data + token->start, misspellings[i].text)) {
            token->kind = misspellings[i].meant;
            token->end = token->start + (uint32_t)strlen(misspellings[i].text);
            token->misspelt = true;
            return;
        }
    }
    size_t at = token->start;
    int32_t opening = utf8_next(text, &at);
    token->kind = TOKEN_INVALID;
    token->end = (uint32_t)at;
    while (is_false_quote(opening) && at < text.length && text.data[at] != '\n') {
        int32_t c = utf8_next(text, &at);
        if (closes_false_string(opening, c, text.data[at])) {
            token->kind = TOKEN_FALSE_STRING;
            token->end = (uint32_t)at;
            return;
        }
    }
}

/* TOKEN_INVALID for anything else, misspellings that start like a sign included. */
static TokenKind sign_kind(const char *text) {
    static const uint8_t singles[128] = {
        ['('] = TOKEN_OPEN_PAREN,   [')'] = TOKEN_CLOSE_PAREN, ['['] = TOKEN_OPEN_SQUARE,
        [']'] = TOKEN_CLOSE_SQUARE, ['{'] = TOKEN_OPEN_BRACE,  ['}'] = TOKEN_CLOSE_BRACE,
        [';'] = TOKEN_SEMICOLON,    ['.'] = TOKEN_DOT,         [','] = TOKEN_COMMA,
        ['?'] = TOKEN_QUESTION,     [':'] = TOKEN_COLON,       ['+'] = TOKEN_PLUS,
        ['/'] = TOKEN_SLASH,        ['%'] = TOKEN_PERCENT,     ['^'] = TOKEN_CARET,
    };
    switch (text[0]) {
    case '-':
        return text[1] == '>' ? TOKEN_ARROW : TOKEN_MINUS;
    case '*':
        return text[1] == '*' ? TOKEN_INVALID : TOKEN_STAR;
    case '<':
        return text[1] == '=' ? TOKEN_LESS_EQUAL : text[1] == '>' ? TOKEN_INVALID : TOKEN_LESS;
    case '>':
        return text[1] == '=' ? TOKEN_GREATER_EQUAL : TOKEN_GREATER;
    case '!':
        return text[1] == '=' && text[2] != '=' ? TOKEN_NOT_EQUAL : TOKEN_INVALID;
    case '=':
        if (text[1] == '=') {
            return text[2] == '=' ? TOKEN_INVALID : TOKEN_EQUAL;
        }
        return text[1] == '>' ? TOKEN_INVALID : TOKEN_ASSIGN;
    default:
        return char_is_ascii(text[0]) && singles[(size_t)text[0]] ? singles[(size_t)text[0]] : TOKEN_INVALID;
    }
}

static void scan_token(Str text, Token *token) {
    size_t start = token->start;
    size_t end = start;
    const char *here = text.data + start;
    if (start >= text.length) {
        token->kind = TOKEN_END;
    } else if (char_is_letter(*here) || *here == '_' ||
               (!char_is_ascii(*here) && code_point_starts_word(utf8_next(text, &end)))) {
        end = word_end(text, end);
        token->kind = word_kind(here, end - start);
    } else if (char_is_digit(*here) || (*here == '.' && char_is_digit(here[1]))) {
        token->kind = TOKEN_NUMBER;
        end = number_end(text, start);
    } else if (*here == '#') {
        token->kind = TOKEN_COLOR;
        end = word_end(text, start + 1);
    } else if (*here == '"' && here[1] == '"' && here[2] == '"') {
        const char *close = str_find((Str){here + 3, text.length - start - 3}, str_from("\"\"\""));
        token->kind = TOKEN_RAW;
        end = close ? (size_t)(close - text.data) + 3 : text.length;
    } else if (*here == '"') {
        token->kind = TOKEN_QUOTE;
        end = start + 1;
    } else {
        token->kind = sign_kind(here);
        if (token->kind == TOKEN_INVALID) {
            scan_foreign(text, token);
            return;
        }
        end = start + (spellings[token->kind][1] ? 2 : 1);
    }
    token->end = (uint32_t)end;
}

void lexer_advance(Lexer *lexer) {
    Token token = {.indent = lexer->token.indent};
    token.start = (uint32_t)skip_trivia(lexer, &token);
    scan_token(lexer->source->text, &token);
    lexer->token = token;
    lexer->offset = token.end;
}

void lexer_skip(Lexer *lexer) {
    if (lexer->token.kind == TOKEN_QUOTE) {
        lexer->offset = lexer_measure_string(lexer->source, lexer->token.start).end;
    }
    lexer_advance(lexer);
}
