/* Reads the tokens before a place. A half-typed statement has no tree, but it still has brackets. */
#include "check/analysis/state.h"
#include "syntax/lexer.h"

typedef struct {
    Analysis *analysis;
    Cursor cursor;
    Lexer lexer;
    uint32_t place;
    bool is_defining;       /* the token before the last was `fn` or `component` */
    size_t strings, braces; /* how many of each are open */
} Scan;

static Opening *innermost(const Scan *scan) {
    return &scan->cursor.open.items[scan->cursor.open.count - 1];
}

static void push(Scan *scan, Opening opening) {
    scan->strings += opening.closer == '"';
    scan->braces += opening.closer == '}';
    ARENA_PUSH(&scan->analysis->arena, scan->cursor.open, opening);
}

static char pop(Scan *scan) {
    char closer = innermost(scan)->closer;
    scan->strings -= closer == '"';
    scan->braces -= closer == '}';
    scan->cursor.open.count--;
    return closer;
}

/* Goes through a string's text, to its end, its next `{` or the place. */
static void scan_text(Scan *scan) {
    const char *text = scan->lexer.source->text.data;
    uint32_t at = scan->lexer.offset;
    for (; at < scan->place && !strchr("\"{\n", text[at]); at++) {
        if (text[at] == '\\' && text[at + 1] != '\n' && text[at + 1]) {
            at += strncmp(text + at, "\\u{", 3) == 0 ? 2 : 1;
        }
    }
    if (at >= scan->place) {
        scan->cursor.is_in_text = true;
    } else if (text[at] == '{') {
        push(scan, (Opening){'}', .start = at});
    } else {
        pop(scan);
    }
    scan->lexer.offset = at + (at < scan->place && text[at] != '\n');
}

/* `gap` holds only white space and comments. */
static bool ends_in_comment(Str gap) {
    for (size_t at = 0; at + 1 < gap.length; at++) {
        if (gap.data[at] == '/') {
            Str closer = str_from(gap.data[at + 1] == '/' ? "\n" : "*/");
            const char *end = str_find((Str){gap.data + at + 2, gap.length - at - 2}, closer);
            if (!end) {
                return true;
            }
            at = (size_t)(end - gap.data) + closer.length - 1;
        }
    }
    return false;
}

static void scan_closer(Scan *scan, char closer) {
    if (closer == '}' && scan->braces > 0) {
        while (pop(scan) != '}') { /* brackets that were left open end with their block */
        }
        if (innermost(scan)->closer == '"') {
            scan_text(scan);
        }
    } else if (innermost(scan)->closer == closer) {
        pop(scan);
    }
}

static void scan_token(Scan *scan, Token previous) {
    Token token = scan->lexer.token;
    const Source *source = scan->lexer.source;
    Opening *open = innermost(scan);
    if (open->is_block && !open->statement.source) {
        open->statement = (Span){source, token.start, token.end};
    }
    if (token.kind == TOKEN_QUOTE) {
        push(scan, (Opening){'"', .start = token.start});
        scan_text(scan);
    } else if (token.kind == TOKEN_OPEN_BRACE) {
        bool is_record = token_continues_line(previous.kind) || previous.kind == TOKEN_IN ||
                         previous.kind == TOKEN_OPEN_PAREN || previous.kind == TOKEN_OPEN_SQUARE;
        push(scan, (Opening){'}', !is_record, token.start, .head = open->statement});
    } else if (token_opens(token.kind)) {
        bool is_call = token.kind == TOKEN_OPEN_PAREN && previous.kind == TOKEN_NAME && !scan->is_defining;
        push(scan, (Opening){*token_spelling(token.kind + 1), .start = token.start,
                             .head = is_call ? (Span){source, previous.start, previous.end} : (Span){0}});
    } else if (token_closes(token.kind)) {
        scan_closer(scan, *token_spelling(token.kind));
    } else if (token.kind == TOKEN_SEMICOLON) {
        open->statement = (Span){0};
    } else {
        open->commas += token.kind == TOKEN_COMMA;
    }
}

static void end_line(Scan *scan, Token previous) {
    while (scan->strings > 0) {
        pop(scan);
    }
    if (!token_continues_line(previous.kind)) {
        innermost(scan)->statement = (Span){0};
    }
}

Cursor cursor_at(Analysis *analysis, const Document *document, uint32_t offset) {
    const Source *source = &document->source;
    Scan scan = {analysis, {.word = {source, offset, offset}}, {.source = source}, .place = offset};
    push(&scan, (Opening){.is_block = true});
    while (!scan.cursor.is_in_text) {
        Token previous = scan.lexer.token;
        uint32_t from = scan.lexer.offset;
        lexer_advance(&scan.lexer);
        Token token = scan.lexer.token;
        bool is_past = token.kind == TOKEN_END || token.start >= offset;
        Str gap = span_text((Span){source, from, is_past ? offset : token.start});
        if (memchr(gap.data, '\n', gap.length)) {
            end_line(&scan, previous);
        }
        if (token_is_word(&token) && token.start <= offset && offset <= token.end) {
            scan.cursor.word = (Span){source, token.start, token.end};
            break;
        }
        if (is_past) {
            scan.cursor.is_in_literal |= ends_in_comment(gap);
            break;
        }
        bool is_literal = token.kind == TOKEN_NUMBER || token.kind == TOKEN_COLOR || token.kind == TOKEN_RAW;
        if (token.end > offset || (is_literal && token.end == offset)) {
            scan.cursor.is_in_literal = true;
            break;
        }
        scan_token(&scan, previous);
        scan.is_defining = previous.kind == TOKEN_FN || previous.kind == TOKEN_COMPONENT;
    }
    return scan.cursor;
}
