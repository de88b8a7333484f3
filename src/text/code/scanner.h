/* What the scanner and the languages' tables share. */
#ifndef ANIM_TEXT_CODE_SCANNER_H
#define ANIM_TEXT_CODE_SCANNER_H

#include "text/code/highlight.h"

typedef struct {
    const Language *language;
    Str text;
    uint8_t *classes;
    size_t at;
    /* The latest token that is not a comment. */
    Str last;
    TokenClass last_class;
    bool starts_line; /* only blanks lie before `at` on its line */
    size_t line_start;
    int holes;    /* the strings that are open around `at` */
    int brackets; /* those that are open */
    /* For the languages' rules. */
    bool in_arguments; /* the shell has had this command's name */
    bool awaits_in;    /* and that is `for` or `case` */
    int arithmetic;    /* how many brackets are open within its (( )), or 0 outside */
    Str here_mark;     /* what ends the shell's here-document, which starts on the next line */
    size_t key_column; /* of YAML's latest key or dash */
} Scanner;

enum {
    QUOTE_ESCAPES = 1,    /* a backslash takes the next character with it */
    QUOTE_MULTILINE = 2,  /* else it ends with its line at the latest */
    QUOTE_HOLES = 4,      /* {code} */
    QUOTE_TWIN_BRACE = 8, /* but not {{ */
    QUOTE_TEMPLATE = 16,  /* ${code} */
    QUOTE_EXPANDS = 32,   /* $name, ${name} and $(code) */
};

/* A string that starts and ends with `mark`. */
typedef struct {
    const char *mark;
    unsigned flags;
} Quote;

/* Takes a token that the table can't describe. If there is none, it returns false and takes nothing. */
typedef bool ScanRule(Scanner *scanner);

/* Lists of words are parted by single spaces. Any of them may be NULL. */
struct Language {
    const char *names;
    const char *keywords, *types, *constants;
    const char *soft_keywords; /* names like any other, unless a space and an operand follow */
    const char *type_makers;   /* the keywords that a type's name follows */
    const char *line_comment;
    Quote quotes[4];      /* the first that fits is taken */
    const char *prefixes; /* of strings, in any case; an `f` in one opens holes */
    bool block_comments, nested_comments;
    bool any_case;     /* of its words */
    bool capitals;     /* `Name` is a type, and `NAME` a constant */
    bool decorators;   /* @name */
    bool dollars;      /* are letters */
    bool digit_quotes; /* 1'000 */
    bool quoted_keys;  /* a string before a colon is a key */
    ScanRule *rule;    /* tried first, at the start of each token */
};

/* The byte `ahead` of the scanner's place, or 0 past the end. */
static inline char scan_peek(const Scanner *scanner, size_t ahead) {
    return scanner->at + ahead < scanner->text.length ? scanner->text.data[scanner->at + ahead] : '\0';
}

static inline bool char_is_among(char c, const char *set) {
    return c && strchr(set, c);
}

static inline bool char_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Every character outside ASCII counts as a letter. */
static inline bool char_is_word(char c) {
    return (char_lower(c) >= 'a' && char_lower(c) <= 'z') || char_is_digit(c) || c == '_' || (c & 0x80);
}

/* Takes the first word off a list. `data` is NULL when there is none left. */
Str words_next(const char **list);
bool words_hold(const char *list, Str word, bool any_case);

/* These count from the scanner's place, and look from `ahead` on. */
bool scan_sees(const Scanner *scanner, size_t ahead, const char *text);
size_t scan_past(const Scanner *scanner, size_t ahead, const char *set);
/* Stops at the end of the text too. */
size_t scan_until(const Scanner *scanner, size_t ahead, const char *set);
size_t scan_past_word(const Scanner *scanner, size_t ahead);
size_t scan_past_text(const Scanner *scanner, size_t ahead, Str closing);
Str scan_text(const Scanner *scanner, size_t ahead, size_t end);

/* These take a token and return true, so that a rule can end with one. */
bool scan_take(Scanner *scanner, size_t length, TokenClass class);
bool scan_string(Scanner *scanner, size_t prefix, Quote quote);
/* At a `$`. False if it starts nothing. */
bool scan_expansion(Scanner *scanner);

#endif
