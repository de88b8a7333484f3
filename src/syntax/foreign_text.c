#include "syntax/foreign_text.h"

#include "syntax/lexer.h"

/* Prose has a line that could pass for a scene's now and then. */
#define LINES_PER_LOOKALIKE 8

typedef struct {
    const char *start, *message, *hint;
} Sign;

/* At the start of any line. */
static const Sign line_signs[] = {
    {"```", "this is a Markdown code fence, which is no part of a scene",
     "keep only the lines between the fences"},
    {"<<<<<<< ", "this marks a merge conflict",
     "keep one side, and remove the lines with `<<<<<<<`, `=======` and `>>>>>>>`"},
};

static const char json_message[] = "this looks like JSON, not a scene";
static const char json_hint[] = "a scene reads data with `data(\"file.json\")`, and a sprite sheet with "
                                "`sprite { image: \"file.json\" }`";

/* At the start of the file. */
static const Sign file_signs[] = {
    {"\033[", "this is text with ANSI escapes, not a scene",
     "to convert it as a reel, give it the extension `.ans`, or add `--encoding utf-8`"},
    {"{\\rtf", "this is rich text (RTF), not a scene", "save it as plain text"},
    {"<!--", "this looks like HTML or XML, not a scene", "in a scene, a comment starts with `//`"},
    {"<", "this looks like HTML or XML, not a scene",
     "if it is a web page that shows a scene, save the raw file"},
};

static const Sign prose = {"", "this text is not a scene",
                           "a scene is made of nodes, such as `circle { radius: 20 }`, and `animc new NAME` "
                           "writes one to start from"};

static Lexer first_token(const Source *source) {
    Lexer lexer = {.source = source};
    lexer_advance(&lexer);
    lexer.token.on_new_line = true;
    return lexer;
}

static bool stands_at(const Lexer *lexer, const Sign *sign) {
    return strncmp(lexer->source->text.data + lexer->token.start, sign->start, strlen(sign->start)) == 0;
}

/* Goes by tokens, since strings and comments may hold anything. */
static bool find_line_sign(Lexer *lexer, const Sign *sign) {
    if (!strstr(lexer->source->text.data, sign->start)) {
        return false;
    }
    while (lexer->token.kind != TOKEN_END && !(lexer->token.on_new_line && stands_at(lexer, sign))) {
        lexer_skip(lexer);
    }
    return lexer->token.kind != TOKEN_END;
}

static bool starts_json(Lexer lexer) {
    TokenKind first = lexer.token.kind;
    lexer_skip(&lexer);
    return (first == TOKEN_OPEN_BRACE && lexer.token.kind == TOKEN_QUOTE) ||
           (first == TOKEN_OPEN_SQUARE && lexer.token.kind != TOKEN_NAME);
}

/* True of the start of every statement, and of little else. */
static bool starts_statement(Lexer lexer) {
    TokenKind first = lexer.token.kind;
    if (first != TOKEN_NAME) {
        return token_is_reserved(first) && first != TOKEN_AND && first != TOKEN_OR && first != TOKEN_IN &&
               first != TOKEN_NOT;
    }
    lexer_skip(&lexer);
    TokenKind second = lexer.token.kind;
    lexer_skip(&lexer);
    return second == TOKEN_COLON || second == TOKEN_ASSIGN || second == TOKEN_OPEN_BRACE ||
           lexer.token.kind == TOKEN_OPEN_BRACE;
}

/* One line alone is left to the parser, which has more to say about it. */
static bool is_prose(Lexer lexer) {
    if (starts_statement(lexer)) {
        return false;
    }
    size_t lines = 0, lookalikes = 0;
    for (; lexer.token.kind != TOKEN_END; lexer_skip(&lexer)) {
        TokenKind kind = lexer.token.kind;
        lines += lexer.token.on_new_line;
        lookalikes += kind == TOKEN_OPEN_BRACE || kind == TOKEN_CLOSE_BRACE ||
                      (lexer.token.on_new_line && starts_statement(lexer));
    }
    return lines > 1 && lookalikes * LINES_PER_LOOKALIKE < lines;
}

static bool report_sign(const Lexer *lexer, const Sign *sign, Diagnostics *diagnostics) {
    Span span = {lexer->source, lexer->token.start, lexer->token.end};
    if (sign->start[0]) {
        span.end = span.start + (uint32_t)strlen(sign->start);
    }
    diagnostic_hint(report(diagnostics, SEVERITY_ERROR, span, "%s", sign->message), "%s", sign->hint);
    return true;
}

bool report_foreign_text(const Source *source, Diagnostics *diagnostics) {
    Lexer first = first_token(source);
    for (size_t i = 0; i < COUNT_OF(line_signs); i++) {
        Lexer found = first;
        if (find_line_sign(&found, &line_signs[i])) {
            return report_sign(&found, &line_signs[i], diagnostics);
        }
    }
    for (size_t i = 0; i < COUNT_OF(file_signs); i++) {
        if (stands_at(&first, &file_signs[i])) {
            return report_sign(&first, &file_signs[i], diagnostics);
        }
    }
    if (starts_json(first)) {
        return report_sign(&first, &(Sign){"", json_message, json_hint}, diagnostics);
    }
    /* Empty statements may come first. */
    while (first.token.kind == TOKEN_SEMICOLON) {
        lexer_advance(&first);
    }
    return is_prose(first) && report_sign(&first, &prose, diagnostics);
}
