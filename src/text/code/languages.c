/* A table for each language, and a rule for the tokens that a table can't describe. */
#include "text/code/scanner.h"

#define ESCAPED(mark)                                                                                        \
    { mark, QUOTE_ESCAPES }
#define LONG_ESCAPED(mark)                                                                                   \
    { mark, QUOTE_ESCAPES | QUOTE_MULTILINE }
#define LONG_RAW(mark)                                                                                       \
    { mark, QUOTE_MULTILINE }
#define C_COMMENTS .line_comment = "//", .block_comments = true

/* The longest mark of a raw string or a here-document. C++ allows 16 characters. */
#define LONGEST_MARK 64

static bool last_is_among(const Scanner *scanner, const char *signs) {
    return scanner->last_class == CLASS_PUNCTUATION && char_is_among(scanner->last.data[0], signs);
}

static bool is_blank_or_end(char c) {
    return !c || char_is_among(c, " \t\n");
}

/* A string whose text starts at `body`, and ends with `before`, `mark` and `after` in a row. */
static bool take_raw_string(Scanner *scanner, size_t body, char before, Str mark, char after) {
    char closing[LONGEST_MARK + 2] = {before};
    if (mark.length > LONGEST_MARK) {
        return false;
    }
    memcpy(closing + 1, mark.data, mark.length);
    closing[mark.length + 1] = after;
    Str end = {closing, mark.length + 1 + (after != '\0')};
    return scan_take(scanner, scan_past_text(scanner, body, end), CLASS_STRING);
}

/* anim: colours, properties, and the kinds of nodes. */
static bool anim_rule(Scanner *scanner) {
    if (scan_peek(scanner, 0) == '#') {
        return scan_take(scanner, scan_past_word(scanner, 1), CLASS_CONSTANT);
    }
    Str word = scan_text(scanner, 0, scan_past_word(scanner, 0));
    bool starts_statement = scanner->starts_line || last_is_among(scanner, "{;");
    if (word.length == 0 || char_is_digit(word.data[0]) || scanner->holes > 0 ||
        !(starts_statement || last_is_among(scanner, ","))) {
        return false;
    }
    size_t next = scan_past(scanner, word.length, " \t");
    if (scan_peek(scanner, next) == ':') {
        return scan_take(scanner, word.length, CLASS_PROPERTY);
    }
    return starts_statement &&
           scan_sees(scanner, scan_past(scanner, scan_past_word(scanner, next), " \t"), "{") &&
           !words_hold(scanner->language->keywords, word, false) &&
           !words_hold(scanner->language->soft_keywords, word, false) &&
           scan_take(scanner, word.length, CLASS_TYPE);
}

/* C and C++: directives, <headers>, raw strings, and types such as `size_t`. */
static bool c_rule(Scanner *scanner) {
    char c = scan_peek(scanner, 0);
    if (c == '#' && scanner->starts_line) {
        size_t name = scan_past(scanner, 1, " \t"), end = scan_past_word(scanner, name);
        size_t next = scan_past(scanner, end, " \t");
        bool includes =
            words_hold("include include_next import embed", scan_text(scanner, name, end), false) &&
            scan_peek(scanner, next) == '<';
        scan_take(scanner, end, CLASS_KEYWORD);
        return !includes || scan_take(scanner, scan_until(scanner, 0, ">\n") + 1, CLASS_STRING);
    }
    if (scan_sees(scanner, 0, "//")) { /* a backslash continues even a comment */
        size_t end = scan_until(scanner, 0, "\n");
        while (scan_peek(scanner, end - 1) == '\\') {
            end = scan_until(scanner, end + 1, "\n");
        }
        return scan_take(scanner, end, CLASS_COMMENT);
    }
    Str word = scan_text(scanner, 0, scan_past_word(scanner, 0));
    if (scan_peek(scanner, word.length) == '"' && words_hold("R LR uR UR u8R", word, false)) {
        size_t open = scan_until(scanner, word.length + 1, "(\" \n");
        return scan_peek(scanner, open) == '(' &&
               take_raw_string(scanner, open + 1, ')', scan_text(scanner, word.length + 1, open), '"');
    }
    return word.length > 2 && scan_sees(scanner, word.length - 2, "_t") &&
           scan_take(scanner, word.length, CLASS_TYPE);
}

/* JavaScript: a slash starts a regular expression wherever an operand is due. */
static bool script_rule(Scanner *scanner) {
    if (scan_peek(scanner, 0) != '/' || char_is_among(scan_peek(scanner, 1), "/*")) {
        return false;
    }
    const char *last = scanner->last.data;
    bool is_postfix = last_is_among(scanner, "+-!") && last > scanner->text.data &&
                      (last[0] == '!' ? char_is_word(last[-1]) : last[-1] == last[0]);
    bool operand_is_due =
        scanner->last.length == 0 ||
        (scanner->last_class == CLASS_KEYWORD && !words_hold("this super", scanner->last, false)) ||
        (scanner->last_class == CLASS_PUNCTUATION && !last_is_among(scanner, ")]}<"));
    if (!operand_is_due || is_postfix) {
        return false;
    }
    size_t end = 1;
    for (bool in_set = false; scan_peek(scanner, end) && scan_peek(scanner, end) != '\n'; end++) {
        char c = scan_peek(scanner, end);
        if (c == '/' && !in_set) {
            return scan_take(scanner, scan_past_word(scanner, end + 1), CLASS_STRING);
        }
        in_set = c == '[' || (in_set && c != ']');
        end += c == '\\';
    }
    return scan_take(scanner, end, CLASS_STRING);
}

/* Rust: lifetimes, raw strings and names, attributes, macros, and `.await`. */
static bool rust_rule(Scanner *scanner) {
    char c = scan_peek(scanner, 0);
    if (c == '\'') {
        size_t end = scan_past_word(scanner, 1);
        return end > 1 && scan_peek(scanner, end) != '\'' && scan_take(scanner, end, CLASS_CONSTANT);
    }
    if (c == '#') {
        size_t open = 1 + (scan_peek(scanner, 1) == '!');
        if (scan_peek(scanner, open) != '[') {
            return false;
        }
        scan_take(scanner, open + 1, CLASS_PUNCTUATION);
        scanner->brackets++;
        return scan_take(scanner, scan_past_word(scanner, 0), CLASS_PROPERTY);
    }
    Str word = scan_text(scanner, 0, scan_past_word(scanner, 0));
    if (words_hold("r br cr", word, false)) {
        size_t quote = scan_past(scanner, word.length, "#");
        if (scan_peek(scanner, quote) == '"') {
            return take_raw_string(scanner, quote + 1, '"', scan_text(scanner, word.length, quote), '\0');
        }
        return quote > word.length && scan_take(scanner, scan_past_word(scanner, quote), CLASS_PLAIN);
    }
    if (str_is(word, "await")) {
        return scan_take(scanner, word.length, CLASS_KEYWORD);
    }
    if (word.length > 0 && scan_peek(scanner, word.length) == '!' && !scan_sees(scanner, word.length, "!=")) {
        return scan_take(scanner, word.length + 1, CLASS_FUNCTION);
    }
    return word.length > 0 && str_is(scanner->last, "fn") && scan_take(scanner, word.length, CLASS_FUNCTION);
}

/* The shell. */

#define SHELL_BREAKS " \t\n;&|<>()\"'`$\\"

static bool take_here_document(Scanner *scanner) {
    Str mark = scanner->here_mark;
    scanner->here_mark = (Str){0};
    for (size_t line = 0;;) {
        size_t end = scan_until(scanner, line, "\n");
        if (!scan_peek(scanner, end) ||
            str_equal(scan_text(scanner, scan_past(scanner, line, " \t"), end), mark)) {
            return scan_take(scanner, end, CLASS_STRING);
        }
        line = end + 1;
    }
}

/* At `<<`. */
static bool take_here_mark(Scanner *scanner) {
    size_t start = scan_past(scanner, 2, "- \t"), name = scan_past(scanner, start, "\"'\\");
    size_t end = scan_past_word(scanner, name);
    if (end == name) {
        return scan_take(scanner, scan_past(scanner, 0, "<"), CLASS_PUNCTUATION);
    }
    scanner->here_mark = scan_text(scanner, name, end);
    scan_take(scanner, start, CLASS_PUNCTUATION);
    return scan_take(scanner, end - start + (name > start && scan_peek(scanner, 0) != '\\'), CLASS_STRING);
}

/* `joined` says that it goes on from the token before, as in `"$dir"/file`. */
static bool take_shell_word(Scanner *scanner, bool joined) {
    Str word = scan_text(scanner, 0, scan_until(scanner, 0, SHELL_BREAKS));
    size_t name = scan_past_word(scanner, 0);
    if (joined) {
        return scan_take(scanner, word.length, CLASS_PLAIN);
    }
    if (name > 0 && (scan_sees(scanner, name, "=") || scan_sees(scanner, name, "+="))) {
        scan_take(scanner, name, CLASS_PROPERTY);
        return scan_take(scanner, scan_until(scanner, 0, "=") + 1, CLASS_PUNCTUATION);
    }
    if (words_hold("{ } [ ] [[ ]] !", word, false)) {
        scanner->in_arguments |= word.data[0] == '[';
        scanner->in_arguments &= word.data[0] != '{';
        return scan_take(scanner, word.length, CLASS_PUNCTUATION);
    }
    if (scanner->in_arguments) {
        return scan_take(scanner, word.length,
                         word.data[0] == '-'                                  ? CLASS_CONSTANT
                         : scan_past(scanner, 0, "0123456789") == word.length ? CLASS_NUMBER
                         : str_is(word, "in") && scanner->awaits_in           ? CLASS_KEYWORD
                                                                              : CLASS_PLAIN);
    }
    scanner->in_arguments = !words_hold("if then elif else while until do time", word, false);
    scanner->awaits_in = words_hold("for case select", word, false);
    return scan_take(scanner, word.length,
                     words_hold(scanner->language->keywords, word, false) ? CLASS_KEYWORD : CLASS_FUNCTION);
}

static bool shell_rule(Scanner *scanner) {
    char c = scan_peek(scanner, 0);
    bool joined = scanner->at > 0 && !char_is_among(scanner->text.data[scanner->at - 1], " \t\n;&|(`");
    bool last_is_bracket = scanner->at > 0 && scanner->text.data[scanner->at - 1] == '(';
    if (scanner->starts_line && scanner->here_mark.data) {
        return take_here_document(scanner);
    }
    if (c == '(' && !scanner->arithmetic && last_is_bracket) {
        scanner->arithmetic = scanner->brackets + 1;
    } else if (scanner->brackets < scanner->arithmetic) {
        scanner->arithmetic = 0;
    }
    if (scanner->arithmetic) {
        return c == '$' && scan_expansion(scanner);
    }
    scanner->in_arguments &= !scanner->starts_line;
    if (c == '#' && !joined) {
        return scan_take(scanner, scan_until(scanner, 0, "\n"), CLASS_COMMENT);
    }
    if (c == '\\') { /* before a line break too, so that the command goes on */
        return scan_take(scanner, 2, scan_peek(scanner, 1) == '\n' ? CLASS_PUNCTUATION : CLASS_PLAIN);
    }
    if (scan_sees(scanner, 0, "<<")) {
        return take_here_mark(scanner);
    }
    if (scan_sees(scanner, 0, "$ ")) { /* a prompt */
        return false;
    }
    if (char_is_among(c, "$\"'")) {
        scanner->in_arguments |= !joined;
        return c == '$' && (scan_peek(scanner, 1) == '\'' ? scan_string(scanner, 1, (Quote)LONG_ESCAPED("'"))
                                                          : scan_expansion(scanner));
    }
    if (char_is_among(c, SHELL_BREAKS)) {
        bool redirects =
            char_is_among(c, "<>") || last_is_among(scanner, "<>") || scan_sees(scanner, 0, "&>");
        bool opens_array = c == '(' && last_is_among(scanner, "=");
        scanner->in_arguments = opens_array || (redirects && scanner->in_arguments);
        return false;
    }
    return take_shell_word(scanner, joined);
}

/* SQL: quoted names, and PostgreSQL's $tag$ strings. */
static bool sql_rule(Scanner *scanner) {
    char c = scan_peek(scanner, 0);
    if (c == '"' || c == '`') {
        return scan_take(scanner, scan_until(scanner, 1, (char[]){c, '\n', '\0'}) + 1, CLASS_PROPERTY);
    }
    if (char_lower(c) == 'e' && scan_peek(scanner, 1) == '\'') {
        return scan_string(scanner, 1, (Quote)LONG_ESCAPED("'"));
    }
    size_t end = c == '$' ? scan_past_word(scanner, 1) : 0;
    return end > 0 && scan_peek(scanner, end) == '$' &&
           take_raw_string(scanner, end + 1, '$', scan_text(scanner, 1, end), '$');
}

/* YAML. */

/* The lines after `|` or `>` that are indented more than their key. */
static bool take_block_scalar(Scanner *scanner, size_t header) {
    scan_take(scanner, header, CLASS_PUNCTUATION);
    scan_take(scanner, scan_until(scanner, 0, "\n"), CLASS_COMMENT);
    size_t end = 0;
    while (scan_peek(scanner, end)) {
        size_t text = scan_past(scanner, end + 1, " \t");
        if (text - end - 1 <= scanner->key_column && scan_peek(scanner, text) != '\n') {
            break;
        }
        end = scan_until(scanner, text, "\n");
    }
    return scan_take(scanner, end, CLASS_STRING);
}

static bool ends_key(const Scanner *scanner, size_t ahead) {
    return scan_peek(scanner, ahead) == ':' && is_blank_or_end(scan_peek(scanner, ahead + 1));
}

/* A key or a value without quotes, which may hold spaces, apostrophes, and a `#` or `:` within a word. */
static bool take_plain_scalar(Scanner *scanner) {
    size_t end = 1;
    for (size_t i = 1; scan_peek(scanner, i) && !ends_key(scanner, i) && !scan_sees(scanner, i - 1, " #");
         i++) {
        if (char_is_among(scan_peek(scanner, i), scanner->brackets > 0 ? ",]}\n" : "\n")) {
            break;
        }
        end = is_blank_or_end(scan_peek(scanner, i)) ? end : i + 1;
    }
    if (ends_key(scanner, scan_past(scanner, end, " \t"))) {
        scanner->key_column = scanner->at - scanner->line_start;
        return scan_take(scanner, end, CLASS_PROPERTY);
    }
    size_t sign = scan_past(scanner, 0, "+-"), whole = scan_past(scanner, sign, "0123456789_");
    size_t digits = scan_past(scanner, whole + (scan_peek(scanner, whole) == '.'), "0123456789eE+-");
    bool is_number = char_is_digit(scan_peek(scanner, sign)) &&
                     (digits == end || (scan_sees(scanner, 0, "0x") && scan_past_word(scanner, 0) == end));
    bool is_constant = words_hold(scanner->language->constants, scan_text(scanner, 0, end), true);
    return scan_take(scanner, end, is_number ? CLASS_NUMBER : is_constant ? CLASS_CONSTANT : CLASS_STRING);
}

static bool yaml_rule(Scanner *scanner) {
    char c = scan_peek(scanner, 0);
    size_t word = char_is_among(c, "-.|>") ? scan_past(scanner, 1, "-.+0123456789") : 1;
    bool stands_alone = is_blank_or_end(scan_peek(scanner, word));
    if (char_is_among(c, "\"'") && scanner->starts_line) {
        scanner->key_column = scanner->at - scanner->line_start;
    }
    if (char_is_among(c, "#\"'[]{},") || (c == ':' && (stands_alone || scanner->brackets > 0))) {
        return false;
    }
    if (char_is_among(c, "|>") && stands_alone) {
        return take_block_scalar(scanner, word);
    }
    if (stands_alone && words_hold("- ? --- ...", scan_text(scanner, 0, word), false)) {
        scanner->key_column = scanner->at - scanner->line_start;
        return scan_take(scanner, word, CLASS_PUNCTUATION);
    }
    if (char_is_among(c, "&*!")) { /* an anchor, an alias or a tag */
        return scan_take(scanner, scan_until(scanner, 1, " \t\n,]}"), CLASS_TYPE);
    }
    return take_plain_scalar(scanner);
}

/* TOML: tables' heads, keys and dates. */

/* It bounds the look ahead for a `=`. */
#define LONGEST_KEY 256

/* Past bare and quoted parts, with the points and blanks among them. */
static size_t past_toml_key(const Scanner *scanner) {
    size_t end = 0;
    while (end < LONGEST_KEY) {
        char c = scan_peek(scanner, end);
        if (c == '"' || c == '\'') {
            do {
                end++;
            } while (end < LONGEST_KEY && scan_peek(scanner, end) != c && scan_peek(scanner, end) != '\n');
            end += scan_peek(scanner, end) == c;
        } else if (char_is_word(c) || char_is_among(c, "-. \t")) {
            end++;
        } else {
            break;
        }
    }
    return end;
}

static bool toml_rule(Scanner *scanner) {
    if (scanner->starts_line && scanner->brackets == 0 && scan_peek(scanner, 0) == '[') {
        scan_take(scanner, scan_past(scanner, 0, "["), CLASS_PUNCTUATION);
        return scan_take(scanner, past_toml_key(scanner), CLASS_TYPE);
    }
    size_t end = scanner->starts_line || last_is_among(scanner, "{,") ? past_toml_key(scanner) : 0;
    if (end > 0 && scan_peek(scanner, end) == '=') {
        return scan_take(scanner, end, CLASS_PROPERTY);
    }
    return char_is_digit(scan_peek(scanner, 0)) &&
           scan_take(scanner, scan_until(scanner, 0, " \t\n,]}#"), CLASS_NUMBER);
}

#define C_KEYWORDS                                                                                           \
    "alignas alignof asm auto break case const constexpr continue default defined do else enum extern for "  \
    "goto if inline register restrict return sizeof static static_assert struct switch thread_local "        \
    "typedef typeof union volatile while _Alignas _Alignof _Atomic _Generic _Noreturn _Static_assert "       \
    "_Thread_local"
#define C_TYPES "bool char double float int long short signed unsigned void _Bool FILE"
#define C_SYNTAX                                                                                             \
    C_COMMENTS, .constants = "true false NULL nullptr", .type_makers = "struct union enum class",            \
                .quotes = {ESCAPED("\""), ESCAPED("'")}, .prefixes = "L u u8", .capitals = true,             \
                .digit_quotes = true, .rule = c_rule

#define SCRIPT_KEYWORDS                                                                                      \
    "async await break case catch class const continue debugger default delete do else export extends "      \
    "finally for function if import in instanceof let new return static super switch this throw try "        \
    "typeof var void while with yield"
#define SCRIPT_SYNTAX                                                                                        \
    C_COMMENTS,                                                                                              \
        .constants = "true false null undefined NaN Infinity",                                               \
        .quotes = {ESCAPED("\""), ESCAPED("'"), {"`", QUOTE_ESCAPES | QUOTE_MULTILINE | QUOTE_TEMPLATE}},    \
        .capitals = true, .decorators = true, .dollars = true, .rule = script_rule

static const Language languages[] = {
    {"plain text txt plaintext", .rule = NULL},
    {"anim", C_COMMENTS,
     .keywords = "and assert component else fn for if import in keys let not or param scene self timeline",
     .soft_keywords = "at each loop mark over pingpong sequence together wait with",
     .constants = "true false null none", .type_makers = "component",
     .quotes = {LONG_RAW("\"\"\""), {"\"", QUOTE_ESCAPES | QUOTE_HOLES}}, .rule = anim_rule},
    {"c h", C_SYNTAX, .keywords = C_KEYWORDS, .types = C_TYPES},
    {"cpp c++ cc cxx hpp", C_SYNTAX,
     .keywords = C_KEYWORDS " and catch class co_await co_return co_yield concept const_cast consteval "
                            "constinit decltype delete dynamic_cast explicit export final friend mutable "
                            "namespace new noexcept not operator or override private protected public "
                            "reinterpret_cast requires static_cast template this throw try typeid typename "
                            "using virtual",
     .soft_keywords = "import module",
     .types = C_TYPES " optional shared_ptr string string_view unique_ptr unordered_map vector"},
    {"python py python3", .line_comment = "#",
     .keywords = "and as assert async await break class continue def del elif else except finally for from "
                 "global if import in is lambda nonlocal not or pass raise return try while with yield",
     .soft_keywords = "match case type", .constants = "True False None self cls",
     .types = "bool bytes complex dict float frozenset int list object set str tuple", .type_makers = "class",
     .quotes = {LONG_ESCAPED("\"\"\""), LONG_ESCAPED("'''"), ESCAPED("\""), ESCAPED("'")},
     .prefixes = "r b u f br rb fr rf", .capitals = true, .decorators = true},
    {"javascript js jsx mjs cjs", SCRIPT_SYNTAX, .keywords = SCRIPT_KEYWORDS,
     .soft_keywords = "as from get of set"},
    {"typescript ts tsx mts cts", SCRIPT_SYNTAX,
     .keywords = SCRIPT_KEYWORDS " enum implements interface private protected public",
     .soft_keywords = "abstract as declare from get infer is keyof namespace of override readonly satisfies "
                      "set type",
     .types = "any bigint boolean never number object string symbol unknown"},
    {"rust rs", C_COMMENTS, .nested_comments = true,
     .keywords = "as async break const continue crate dyn else enum extern fn for if impl in let loop match "
                 "mod move mut pub ref return self static struct super trait type unsafe use where while",
     .soft_keywords = "union", .constants = "true false None",
     .types = "bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize",
     .quotes = {LONG_ESCAPED("\""), ESCAPED("'")}, .prefixes = "b c", .capitals = true, .rule = rust_rule},
    {"go golang", C_COMMENTS,
     .keywords = "break case chan const continue default defer else fallthrough for func go goto if import "
                 "interface map package range return select struct switch type var",
     .constants = "true false nil iota",
     .types = "any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 "
              "int64 rune string uint uint8 uint16 uint32 uint64 uintptr",
     .type_makers = "type", .quotes = {ESCAPED("\""), ESCAPED("'"), LONG_RAW("`")}},
    {"java", C_COMMENTS,
     .keywords = "abstract assert break case catch class continue default do else enum extends final finally "
                 "for if implements import instanceof interface native new package private protected public "
                 "return static strictfp super switch synchronized this throw throws transient try volatile "
                 "while",
     .soft_keywords = "permits record sealed var yield", .constants = "true false null",
     .types = "boolean byte char double float int long short void",
     .quotes = {LONG_ESCAPED("\"\"\""), ESCAPED("\""), ESCAPED("'")}, .capitals = true, .decorators = true,
     .dollars = true},
    {"shell sh bash zsh",
     .keywords = "break case continue declare do done elif else esac exit export fi for function if local "
                 "readonly return select then time until while",
     .quotes = {{"\"", QUOTE_ESCAPES | QUOTE_MULTILINE | QUOTE_EXPANDS}, LONG_RAW("'")}, .rule = shell_rule},
    {"sql postgres postgresql mysql sqlite", .line_comment = "--", .block_comments = true, .any_case = true,
     .keywords =
         "add all alter and as asc begin between by cascade case check column commit conflict "
         "constraint create cross database default delete desc distinct do drop else end except "
         "exists explain foreign from full function grant group having if ilike in index inner insert "
         "intersect into is join key lateral left like limit materialized not nothing offset on or "
         "order outer over partition primary recursive references replace returning returns right "
         "rollback select set table then transaction trigger truncate union unique update using "
         "values view when where window with",
     .constants = "true false null current_date current_timestamp",
     .types = "bigint bigserial blob boolean bytea char date datetime decimal double float int integer "
              "interval json jsonb numeric real serial smallint text timestamp timestamptz uuid varchar",
     .quotes = {LONG_RAW("'")}, .prefixes = "b n x", .rule = sql_rule},
    {"json jsonc jsonl", C_COMMENTS, .constants = "true false null", .quotes = {ESCAPED("\"")},
     .quoted_keys = true},
    {"yaml yml", .line_comment = "#", .constants = "true false null yes no on off ~",
     .quotes = {LONG_ESCAPED("\""), LONG_RAW("'")}, .quoted_keys = true, .rule = yaml_rule},
    {"toml", .line_comment = "#", .constants = "true false inf nan",
     .quotes = {LONG_ESCAPED("\"\"\""), LONG_RAW("'''"), ESCAPED("\""), {"'", 0}}, .rule = toml_rule},
};

const Language *language_find(Str name) {
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (words_hold(languages[i].names, name, true)) {
            return &languages[i];
        }
    }
    return NULL;
}

void language_suggest(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const char *names = languages[i].names;
        for (Str name = words_next(&names); name.data; name = words_next(&names)) {
            if (name.length > 3) { /* every short name is near some other language's */
                suggestion_offer(suggestion, name);
            }
        }
    }
}

Str language_name(size_t index) {
    const char *names = index < COUNT_OF(languages) ? languages[index].names : NULL;
    return words_next(&names);
}
