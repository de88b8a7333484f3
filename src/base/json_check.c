#include "base/json_check.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/utf8.h"

#include <stdlib.h>

#define LONGEST_NUMBER 63 /* cJSON's own buffer */
#define DIGITS "0123456789"
#define WORD_BYTES DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_+-."

typedef struct {
    const Source *source;
    Diagnostics *diagnostics;
    const char *at, *end; /* a NUL stands at `end` */
    size_t keys_to_pass;  /* 0, or which key json_key_span is after */
    Span key;
} Checker;

static Span span_at(const Checker *checker, const char *start, size_t length) {
    uint32_t offset = (uint32_t)(start - checker->source->text.data);
    return (Span){checker->source, offset, offset + (uint32_t)length};
}

static bool fail(const Checker *checker, const char *start, size_t length, const char *message) {
    if (checker->diagnostics) {
        report(checker->diagnostics, SEVERITY_ERROR, span_at(checker, start, length), "%s", message);
    }
    return false;
}

static bool fail_expecting(const Checker *checker, const char *expectation) {
    const char *at = checker->at;
    size_t length = 0;
    int32_t found = utf8_next((Str){at, (size_t)(checker->end - at)}, &length);
    if (strncmp(at, "```", 3) == 0) {
        return fail(checker, at, 3, "a Markdown code fence is no part of JSON; remove the fences");
    }
    if (found >= 0x2018 && found <= 0x201f) {
        return fail(checker, at, length, "JSON strings take straight double quotes, not curly ones");
    }
    if (found == 0xa0) {
        return fail(checker, at, length, "JSON does not allow a no-break space (U+00A0); type a plain one");
    }
    if (at[0] == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'))) {
        return fail(checker, at, at[0] == '#' ? 1 : 2, "JSON does not allow comments");
    }
    return fail(checker, at, length,
                at[0] == '\'' ? "JSON strings take double quotes, not single ones" : expectation);
}

static void skip_space(Checker *checker) {
    while (*checker->at == ' ' || *checker->at == '\n' || *checker->at == '\t' || *checker->at == '\r') {
        checker->at++;
    }
}

/* The value of the `\uXXXX` at `at`, or -1. */
static long escaped_unit(const char *at) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    memcpy(digits, at + 2, strnlen(at + 2, 4));
    return strspn(digits, DIGITS "abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool check_escape(Checker *checker) {
    const char *at = checker->at;
    if (at[1] && strchr("\"\\/bfnrt", at[1])) {
        checker->at += 2;
        return true;
    }
    long unit = escaped_unit(at);
    if (unit < 0) {
        return fail(checker, at, 1,
                    at[1] == 'u' ? "`\\u` needs four hex digits"
                                 : "JSON has no such escape; write a backslash as `\\\\`");
    }
    if (unit == 0) {
        return fail(checker, at, 6, "a string cannot hold a NUL character");
    }
    bool paired = (unit & 0xfc00) == 0xd800 && (escaped_unit(at + 6) & 0xfc00) == 0xdc00;
    if ((unit & 0xf800) == 0xd800 && !paired) {
        return fail(checker, at, 6, "half of a surrogate pair is not a character");
    }
    checker->at += paired ? 12 : 6;
    return true;
}

static bool check_string(Checker *checker) {
    const char *open = checker->at++;
    while (*checker->at != '"') {
        if (checker->at == checker->end || *checker->at == '\n') {
            return fail(checker, open, 1, "this string is not closed on its line");
        }
        if (*checker->at != '\\') {
            checker->at++; /* raw tabs pass, because Aseprite writes them */
        } else if (!check_escape(checker)) {
            return false;
        }
    }
    checker->at++;
    return true;
}

static bool is_json_number(Str word, double *value) {
    const char *digits = word.data + (word.data[0] == '-');
    size_t whole = strspn(digits, DIGITS);
    bool bare_point = digits[whole] == '.' && strspn(digits + whole + 1, DIGITS) == 0;
    return whole > 0 && (whole == 1 || digits[0] != '0') && !bare_point &&
           number_scan(word, value) == word.length;
}

static bool check_word(Checker *checker) {
    Str word = {checker->at, strspn(checker->at, WORD_BYTES)};
    if (word.length == 0) {
        return fail_expecting(checker, "expected a JSON value");
    }
    checker->at += word.length;
    double value = 0;
    const char *problem = NULL;
    if (is_json_number(word, &value)) {
        problem = !isfinite(value)               ? "this number is too large"
                  : word.length > LONGEST_NUMBER ? "this number has too many digits"
                                                 : NULL;
    } else if (str_is(word, "NaN") || str_is(word, "Infinity") || str_is(word, "-Infinity")) {
        problem = "JSON has no NaN or Infinity";
    } else if (strchr(DIGITS "+-.", word.data[0])) {
        problem = "this is not a JSON number, such as 12, -0.5 or 1e3";
    } else if (!str_is(word, "true") && !str_is(word, "false") && !str_is(word, "null")) {
        problem =
            "expected a JSON value; text goes in double quotes, and true, false and null are lower case";
    }
    return !problem || fail(checker, word.data, word.length, problem);
}

static bool check_key(Checker *checker) {
    const char *start = checker->at;
    if (*start != '"') {
        return fail_expecting(checker, "expected a key in double quotes");
    }
    if (!check_string(checker)) {
        return false;
    }
    if (checker->keys_to_pass && --checker->keys_to_pass == 0) {
        checker->key = span_at(checker, start, (size_t)(checker->at - start));
    }
    skip_space(checker);
    if (*checker->at != ':') {
        return fail_expecting(checker, "expected `:` after the key");
    }
    checker->at++;
    return true;
}

static bool check_value(Checker *checker, int depth);

static bool check_container(Checker *checker, int depth) {
    const char *open = checker->at++;
    bool object = *open == '{';
    if (depth > LIMIT_NESTING) {
        report(checker->diagnostics, SEVERITY_ERROR, span_at(checker, open, 1),
               "JSON is nested more than %d deep", LIMIT_NESTING);
        return false;
    }
    const char *comma = NULL;
    for (bool wants_item = true;; wants_item = !wants_item) {
        skip_space(checker);
        if (checker->at == checker->end) {
            return fail(checker, open, 1, object ? "this `{` is never closed" : "this `[` is never closed");
        }
        if (*checker->at == (object ? '}' : ']')) {
            checker->at++;
            return !(wants_item && comma) || fail(checker, comma, 1, "JSON does not allow a trailing comma");
        }
        if (wants_item) {
            if ((object && !check_key(checker)) || !check_value(checker, depth)) {
                return false;
            }
        } else if (*checker->at == ',') {
            comma = checker->at++;
        } else {
            return fail_expecting(checker, object ? "expected `,` or `}`" : "expected `,` or `]`");
        }
    }
}

static bool check_value(Checker *checker, int depth) {
    skip_space(checker);
    if (*checker->at == '{' || *checker->at == '[') {
        return check_container(checker, depth + 1);
    }
    return *checker->at == '"' ? check_string(checker) : check_word(checker);
}

static Checker checker_start(const Source *source, Diagnostics *diagnostics) {
    return (Checker){.source = source,
                     .diagnostics = diagnostics,
                     .at = source->text.data,
                     .end = source->text.data + source->text.length};
}

bool json_check(const Source *source, Diagnostics *diagnostics) {
    Checker checker = checker_start(source, diagnostics);
    skip_space(&checker);
    if (checker.at == checker.end) {
        return fail(&checker, source->text.data, 0, "expected a JSON value, but the file is empty");
    }
    if (!check_value(&checker, 0)) {
        return false;
    }
    skip_space(&checker);
    return checker.at == checker.end ||
           fail_expecting(&checker, *checker.at == '{'
                                        ? "unexpected text after the JSON value; put several in one list"
                                        : "unexpected text after the JSON value");
}

Span json_key_span(const Source *source, size_t ordinal) {
    Checker checker = checker_start(source, NULL);
    checker.keys_to_pass = ordinal + 1;
    check_value(&checker, 0);
    return checker.key;
}
