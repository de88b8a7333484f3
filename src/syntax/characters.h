/* The classes of character that tokens are made of. */
#ifndef ANIM_SYNTAX_CHARACTERS_H
#define ANIM_SYNTAX_CHARACTERS_H

#include "base/str.h"

static inline bool char_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool char_is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool char_is_ascii(char c) {
    return (unsigned char)c < 0x80;
}

static inline bool char_is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* -1 if it is no hexadecimal digit. */
static inline int char_hex_value(char c) {
    int lower = c | 0x20;
    return char_is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* XID_Start, XID_Continue and spaces, for code points beyond ASCII. */
bool code_point_starts_word(int32_t code_point);
bool code_point_continues_word(int32_t code_point);
bool code_point_is_space(int32_t code_point);
bool code_point_is_mark(int32_t code_point);

#endif
