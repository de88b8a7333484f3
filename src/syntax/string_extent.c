/* Finds where a string ends without parsing it, so that a broken one is one mistake. */
#include "base/limits.h"
#include "syntax/lexer.h"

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
