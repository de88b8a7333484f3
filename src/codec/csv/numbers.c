#include "codec/csv/numbers.h"

#include "base/number.h"

/* No number that a program writes is longer: the largest has 309 digits. */
#define MOST_BYTES 512

/* The last four are the no-break, the narrow no-break, the thin and the zero-width no-break space. That one
 * is what a byte order mark becomes when a script adds a second. */
static const char *const spaces[] = {" ",           "\t", "\n", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89",
                                     "\xef\xbb\xbf"};
static const char *const group_marks[] = {
    ",", ".", "'", "\xe2\x80\x99", " ", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89"};

static bool accept(Str *text, const char *start) {
    size_t length = strlen(start);
    if (text->length < length || text->data[0] != start[0] || memcmp(text->data, start, length) != 0) {
        return false;
    }
    *text = (Str){text->data + length, text->length - length};
    return true;
}

static bool accept_at_end(Str *text, const char *end) {
    size_t length = strlen(end);
    bool found = text->length >= length && memcmp(text->data + text->length - length, end, length) == 0;
    text->length -= found ? length : 0;
    return found;
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

Str csv_trim(Str text) {
    if (text.length > 0 && is_digit(text.data[0]) && is_digit(text.data[text.length - 1])) {
        return text;
    }
    for (size_t i = 0; i < COUNT_OF(spaces);) {
        i = accept(&text, spaces[i]) || accept_at_end(&text, spaces[i]) ? 0 : i + 1;
    }
    return text;
}

/* Returns whether the sign is a minus. */
static bool skip_sign(Str *text) {
    return !accept(text, "+") && (accept(text, "-") || accept(text, "\xe2\x88\x92"));
}

bool csv_has_leading_zero(Str text) {
    text = csv_trim(text);
    skip_sign(&text);
    return text.length > 1 && text.data[0] == '0' && is_digit(text.data[1]);
}

/* The number as number_scan wants it. */
typedef struct {
    char bytes[MOST_BYTES];
    size_t length;
} Plain;

static size_t take_digits(Str *text, Plain *plain) {
    size_t count = 0;
    for (; count < text->length && is_digit(text->data[count]); count++) {
        plain->bytes[plain->length++] = text->data[count];
    }
    *text = (Str){text->data + count, text->length - count};
    return count;
}

static const char *accept_group_mark(Str *text, char point) {
    for (size_t i = 0; text->length > 0 && i < COUNT_OF(group_marks); i++) {
        if (group_marks[i][0] != point && accept(text, group_marks[i])) {
            return group_marks[i];
        }
    }
    return NULL;
}

/* Groups have three digits, or with commas, as in India's 12,34,567, two before the last. */
static bool take_whole_part(Str *text, char point, Plain *plain) {
    size_t first = take_digits(text, plain);
    const char *mark = accept_group_mark(text, point);
    if (!mark) {
        return true;
    }
    size_t usual = take_digits(text, plain), last = usual;
    while (accept(text, mark)) {
        if (last != usual) {
            return false;
        }
        last = take_digits(text, plain);
    }
    return first > 0 && first <= usual && plain->bytes[0] != '0' && last == 3 &&
           (usual == 3 || (usual == 2 && mark[0] == ','));
}

bool csv_number(Str text, char point, double *value) {
    text = csv_trim(text);
    bool is_negative = skip_sign(&text);
    Plain plain;
    plain.length = 0;
    if (text.length == 0 || text.length > MOST_BYTES || !(is_digit(text.data[0]) || text.data[0] == point) ||
        !take_whole_part(&text, point, &plain)) {
        return false;
    }
    if (text.length > 0 && text.data[0] != point && char_lower(text.data[0]) != 'e') {
        return false;
    }
    for (size_t i = 0; i < text.length; i++) {
        plain.bytes[plain.length++] = i == 0 && text.data[0] == point ? '.' : text.data[i];
    }
    if (number_scan((Str){plain.bytes, plain.length}, value) != plain.length || !isfinite(*value)) {
        return false;
    }
    *value = is_negative ? 0 - *value : *value;
    return true;
}
