#include "mutate.h"

#include <ctype.h>
#include <stdlib.h>

#define MOST_PIECE_BYTES 200

static bool is_number_part(int byte) {
    return isdigit(byte) || byte == '.';
}

static bool is_word_part(int byte) {
    return isalpha(byte) || byte == '_';
}

static bool is_statement_part(int byte) {
    return !strchr("\n;{}", byte);
}

/* The first run of such bytes at or after a random place; empty if there is none. */
static Str pick_run(Str text, bool (*belongs)(int byte), unsigned *seed) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t start = text.length ? (size_t)rand_r(seed) % text.length : 0;
    while (start < text.length && !belongs(bytes[start])) {
        start++;
    }
    size_t end = start;
    while (end < text.length && belongs(bytes[end])) {
        end++;
    }
    while (start > 0 && start < end && belongs(bytes[start - 1])) {
        start--;
    }
    return (Str){text.data + start, end - start};
}

/* `piece` may lie in the text. */
static size_t replace(char *text, size_t size, size_t capacity, Str old, Str piece) {
    char copy[MOST_PIECE_BYTES];
    size_t start = (size_t)(old.data - text), new_size = size - old.length + piece.length;
    if (piece.length == 0 || piece.length > sizeof copy || new_size > capacity) {
        return 0;
    }
    memcpy(copy, piece.data, piece.length);
    memmove(text + start + piece.length, old.data + old.length, size - start - old.length);
    memcpy(text + start, copy, piece.length);
    return new_size;
}

size_t mutate_token(char *text, size_t size, size_t capacity, unsigned seed) {
    static const char *const extremes[] = {
        "0",     "1",     "-1",         "0.5",         "2",          "3",    "255",    "999",
        "32768", "65536", "2147483647", "-2147483648", "4294967296", "1e-9", "1e-160", "5e-324",
        "1e5",   "1e7",   "1e9",        "-1e9",        "1e12",       "9e15", "1e19",   "-1e19",
        "1e39",  "1e154", "1e300",      "1.7e308",     "-1.7e308"};
    Str whole = {text, size};
    bool is_number = rand_r(&seed) % 4 > 0;
    Str old = pick_run(whole, is_number ? is_number_part : is_word_part, &seed);
    Str piece = is_number ? str_from(extremes[(size_t)rand_r(&seed) % COUNT_OF(extremes)])
                          : pick_run(whole, is_word_part, &seed);
    return old.length > 0 ? replace(text, size, capacity, old, piece) : 0;
}

size_t mutate_statement(char *text, size_t size, size_t capacity, Str donor, unsigned seed) {
    Str old = pick_run((Str){text, size}, is_statement_part, &seed);
    Str piece = pick_run(donor, is_statement_part, &seed);
    if (rand_r(&seed) % 2) {
        old.length = 0;
        size = replace(text, size, capacity, old, str_from(";"));
    }
    return size > 0 ? replace(text, size, capacity, old, piece) : 0;
}
