/* The one scanner: comments, strings, numbers and words, as a language's table describes them. */
#include "text/code/scanner.h"

/* Strings within strings are scanned by recursion. Deeper ones count as text. */
#define MOST_HOLES 16

Str words_next(const char **list) {
    if (!*list || !**list) {
        return (Str){0};
    }
    Str word = {*list, strcspn(*list, " ")};
    *list += word.length + (word.data[word.length] == ' ');
    return word;
}

bool words_hold(const char *list, Str word, bool any_case) {
    for (Str known = words_next(&list); known.data; known = words_next(&list)) {
        if (known.length == word.length && (any_case ? str_equal_any_case : str_equal)(known, word)) {
            return true;
        }
    }
    return false;
}

static bool has_byte(const Scanner *scanner, size_t ahead) {
    return scanner->at + ahead < scanner->text.length;
}

bool scan_sees(const Scanner *scanner, size_t ahead, const char *text) {
    while (*text && scan_peek(scanner, ahead++) == *text) {
        text++;
    }
    return !*text;
}

size_t scan_past(const Scanner *scanner, size_t ahead, const char *set) {
    while (char_is_among(scan_peek(scanner, ahead), set)) {
        ahead++;
    }
    return ahead;
}

size_t scan_until(const Scanner *scanner, size_t ahead, const char *set) {
    while (has_byte(scanner, ahead) && !char_is_among(scan_peek(scanner, ahead), set)) {
        ahead++;
    }
    return ahead;
}

size_t scan_past_word(const Scanner *scanner, size_t ahead) {
    while (char_is_word(scan_peek(scanner, ahead)) ||
           (scanner->language->dollars && scan_peek(scanner, ahead) == '$')) {
        ahead++;
    }
    return ahead;
}

Str scan_text(const Scanner *scanner, size_t ahead, size_t end) {
    size_t left = scanner->text.length - scanner->at;
    end = end < left ? end : left;
    ahead = ahead < end ? ahead : end;
    return (Str){scanner->text.data + scanner->at + ahead, end - ahead};
}

size_t scan_past_text(const Scanner *scanner, size_t ahead, Str closing) {
    Str rest = scan_text(scanner, ahead, SIZE_MAX);
    const char *found = str_find(rest, closing);
    return ahead + (found ? (size_t)(found - rest.data) + closing.length : rest.length);
}

bool scan_take(Scanner *scanner, size_t length, TokenClass class) {
    Str token = scan_text(scanner, 0, length);
    memset(scanner->classes + scanner->at, (int)class, token.length);
    scanner->at += token.length;
    scanner->starts_line = false;
    if (class != CLASS_COMMENT) {
        scanner->last = token;
        scanner->last_class = class;
    }
    return true;
}

static void scan_token(Scanner *scanner);

/* Code within a string, up to the bracket that matches the one which opens it. */
static void scan_hole(Scanner *scanner, size_t opening, bool multiline) {
    int outside = scanner->brackets++;
    scan_take(scanner, opening, CLASS_KEYWORD);
    scanner->holes++;
    while (has_byte(scanner, 0) && (multiline || scan_peek(scanner, 0) != '\n')) {
        if (scanner->brackets <= outside + 1 && char_is_among(scan_peek(scanner, 0), ")}")) {
            scan_take(scanner, 1, CLASS_KEYWORD);
            break;
        }
        scan_token(scanner);
    }
    scanner->holes--;
    scanner->brackets = outside;
}

bool scan_expansion(Scanner *scanner) {
    char next = scan_peek(scanner, 1);
    if (next == '(' && scanner->holes < MOST_HOLES) {
        bool in_arguments = scanner->in_arguments;
        scanner->in_arguments = false;
        scan_hole(scanner, 2, true);
        scanner->in_arguments = in_arguments;
        return true;
    }
    size_t length = next == '{'                                ? scan_until(scanner, 2, "}\n") + 1
                    : char_is_among(next, "#?@*!$-0123456789") ? 2
                                                               : scan_past_word(scanner, 1);
    return length > 1 && scan_take(scanner, length, CLASS_PROPERTY);
}

/* The code or the variable that starts here within a string, if any. */
static bool scan_insertion(Scanner *scanner, unsigned flags) {
    size_t opening = (flags & QUOTE_HOLES) && scan_peek(scanner, 0) == '{'     ? 1
                     : (flags & QUOTE_TEMPLATE) && scan_sees(scanner, 0, "${") ? 2
                                                                               : 0;
    if (opening && scanner->holes < MOST_HOLES) {
        scan_hole(scanner, opening, flags & QUOTE_MULTILINE);
        return true;
    }
    return (flags & QUOTE_EXPANDS) && scan_peek(scanner, 0) == '$' && scan_expansion(scanner);
}

bool scan_string(Scanner *scanner, size_t prefix, Quote quote) {
    size_t start = scanner->at, mark = strlen(quote.mark);
    scan_take(scanner, prefix + mark, CLASS_STRING);
    while (has_byte(scanner, 0) && ((quote.flags & QUOTE_MULTILINE) || scan_peek(scanner, 0) != '\n')) {
        if (scan_sees(scanner, 0, quote.mark)) {
            scan_take(scanner, mark, CLASS_STRING);
            break;
        }
        if ((quote.flags & QUOTE_ESCAPES) && scan_peek(scanner, 0) == '\\') {
            bool names_character = scan_sees(scanner, 1, "u{") || scan_sees(scanner, 1, "N{");
            scan_take(scanner, names_character ? 3 : 2, CLASS_STRING);
        } else if ((quote.flags & QUOTE_TWIN_BRACE) && scan_sees(scanner, 0, "{{")) {
            scan_take(scanner, 2, CLASS_STRING);
        } else if (!scan_insertion(scanner, quote.flags)) {
            scan_take(scanner, 1, CLASS_STRING);
        }
    }
    if (scanner->language->quoted_keys && scan_peek(scanner, scan_past(scanner, 0, " \t")) == ':') {
        memset(scanner->classes + start, CLASS_PROPERTY, scanner->at - start);
    }
    return true;
}

static bool scan_quote(Scanner *scanner, size_t prefix) {
    const Language *language = scanner->language;
    for (size_t i = 0; i < COUNT_OF(language->quotes) && language->quotes[i].mark; i++) {
        Quote quote = language->quotes[i];
        if (!scan_sees(scanner, prefix, quote.mark)) {
            continue;
        }
        Str word = scan_text(scanner, 0, prefix);
        if (prefix && !words_hold(language->prefixes, word, true)) {
            return false;
        }
        bool formats = memchr(word.data, 'f', prefix) || memchr(word.data, 'F', prefix);
        quote.flags |= formats ? QUOTE_HOLES | QUOTE_TWIN_BRACE : 0;
        return scan_string(scanner, prefix, quote);
    }
    return false;
}

static bool scan_comment(Scanner *scanner) {
    const Language *language = scanner->language;
    /* Within a string, a `#` is part of a format, as in f"{n:#x}". */
    if (language->line_comment && (scanner->holes == 0 || language->block_comments) &&
        scan_sees(scanner, 0, language->line_comment)) {
        return scan_take(scanner, scan_until(scanner, 0, "\n"), CLASS_COMMENT);
    }
    if (!language->block_comments || !scan_sees(scanner, 0, "/*")) {
        return false;
    }
    size_t end = 2;
    for (size_t depth = 1; depth > 0 && has_byte(scanner, end);) {
        bool opens = language->nested_comments && scan_sees(scanner, end, "/*");
        bool closes = scan_sees(scanner, end, "*/");
        depth = depth + opens - closes;
        end += opens || closes ? 2 : 1;
    }
    return scan_take(scanner, end, CLASS_COMMENT);
}

/* With its unit or suffix. A point belongs to it unless a range or a method follows: `1..2`, `1.max(2)`. */
static bool scan_number(Scanner *scanner) {
    bool follows_operand = scanner->at > 0 && (char_is_word(scanner->text.data[scanner->at - 1]) ||
                                               char_is_among(scanner->text.data[scanner->at - 1], ".)]"));
    bool starts_with_point = scan_peek(scanner, 0) == '.' && !follows_operand;
    if (!char_is_digit(scan_peek(scanner, starts_with_point))) {
        return false;
    }
    char exponent = char_lower(scan_peek(scanner, 1)) == 'x' ? 'p' : 'e';
    size_t end = scan_past_word(scanner, 1);
    for (;;) {
        char c = scan_peek(scanner, end), next = scan_peek(scanner, end + 1);
        bool is_sign = char_is_among(c, "+-") && char_lower(scan_peek(scanner, end - 1)) == exponent;
        bool is_separator = c == '\'' && char_is_word(next) && scanner->language->digit_quotes;
        if (!is_separator && !((c == '.' || is_sign) && char_is_digit(next))) {
            return scan_take(scanner, end, CLASS_NUMBER);
        }
        end = scan_past_word(scanner, end + 1);
    }
}

static TokenClass class_by_capitals(Str word) {
    bool has_small = false;
    for (size_t i = 0; i < word.length; i++) {
        has_small |= word.data[i] >= 'a' && word.data[i] <= 'z';
    }
    return char_lower(word.data[0]) == word.data[0] ? CLASS_PLAIN
           : has_small || word.length == 1          ? CLASS_TYPE
                                                    : CLASS_CONSTANT;
}

static TokenClass class_of_word(const Scanner *scanner, Str word) {
    const Language *language = scanner->language;
    size_t next = scan_past(scanner, word.length, " \t");
    char after = scan_peek(scanner, next);
    bool is_member = str_is(scanner->last, ".") && scanner->last.data + 1 == word.data &&
                     !(scanner->at > 1 && word.data[-2] == '.');
    if (!is_member) {
        bool has_operand = next > word.length && (char_is_word(after) || char_is_among(after, "\"'{[(*"));
        if (words_hold(language->keywords, word, language->any_case) ||
            (has_operand && words_hold(language->soft_keywords, word, false))) {
            return CLASS_KEYWORD;
        }
        if (words_hold(language->constants, word, language->any_case)) {
            return CLASS_CONSTANT;
        }
        if (words_hold(language->types, word, language->any_case) ||
            (scanner->last_class == CLASS_KEYWORD &&
             words_hold(language->type_makers, scanner->last, false))) {
            return CLASS_TYPE;
        }
    }
    TokenClass class = language->capitals ? class_by_capitals(word) : CLASS_PLAIN;
    bool is_called = scan_peek(scanner, word.length) == '(';
    return is_called && class != CLASS_TYPE ? CLASS_FUNCTION : class;
}

static bool scan_word(Scanner *scanner) {
    size_t length = scan_past_word(scanner, 0);
    if (length == 0 || scan_quote(scanner, length)) {
        return length > 0;
    }
    TokenClass class = class_of_word(scanner, scan_text(scanner, 0, length));
    /* In prose, as between JSX's tags or after `#error`, an apostrophe opens no string. */
    bool is_prose = class != CLASS_KEYWORD && scan_peek(scanner, length) == '\'' &&
                    char_is_word(scan_peek(scanner, length + 1));
    return scan_take(scanner, is_prose ? scan_past_word(scanner, length + 1) : length, class);
}

static bool scan_decorator(Scanner *scanner) {
    bool follows_operand = scanner->at > 0 && char_is_word(scanner->text.data[scanner->at - 1]);
    if (!scanner->language->decorators || scan_peek(scanner, 0) != '@' || follows_operand) {
        return false;
    }
    size_t end = scan_past_word(scanner, 1);
    while (end > 1 && scan_peek(scanner, end) == '.') {
        end = scan_past_word(scanner, end + 1);
    }
    return end > 1 && scan_take(scanner, end, CLASS_FUNCTION);
}

static void scan_token(Scanner *scanner) {
    char c = scan_peek(scanner, 0);
    if (c == ' ' || c == '\t' || c == '\n') {
        scanner->classes[scanner->at++] = CLASS_PLAIN;
        if (c == '\n') {
            scanner->starts_line = true;
            scanner->line_start = scanner->at;
        }
        return;
    }
    ScanRule *rule = scanner->language->rule;
    if ((rule && rule(scanner)) || scan_comment(scanner) || scan_quote(scanner, 0) || scan_number(scanner) ||
        scan_word(scanner) || scan_decorator(scanner)) {
        return;
    }
    scanner->brackets += char_is_among(c, "([{") - (scanner->brackets > 0 && char_is_among(c, ")]}"));
    scan_take(scanner, 1, CLASS_PUNCTUATION);
}

void highlight(const Language *language, Str text, uint8_t *classes) {
    Scanner scanner = {language, text, classes, .last = {text.data, 0}, .starts_line = true};
    memset(classes, CLASS_PLAIN, text.length);
    if (!language->constants && !language->keywords) {
        return;
    }
    if (scan_sees(&scanner, 0, "#!/")) {
        scan_take(&scanner, scan_until(&scanner, 0, "\n"), CLASS_COMMENT);
    }
    while (scanner.at < text.length) {
        scan_token(&scanner);
    }
}
