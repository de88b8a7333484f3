/* What the names of a reel's files say: their extensions, their numbers and their order. */
#ifndef ANIM_REEL_NAMES_H
#define ANIM_REEL_NAMES_H

#include "base/str.h"

/* Only a hint, for choosing among files; how a file is read depends on its content. */
typedef enum {
    EXTENSION_NONE,
    EXTENSION_IMAGE,
    EXTENSION_TEXT,
    EXTENSION_STRAY, /* sidecars, documents and backups */
    EXTENSION_UNKNOWN
} ExtensionKind;

/* Digits alone, as in `frame.001`, are no extension. */
ExtensionKind path_extension_kind(const char *path);
/* The length of `name` without its extension. */
size_t name_stem_length(const char *name);
bool have_one_extension(const char *a, const char *b);

static inline bool is_decimal_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Takes the next run of digits, and all before it, off `rest`. Empty when there is none. */
Str digits_next(Str *rest);
/* These take runs of digits of any length, with or without leading zeros. */
int digits_compare(Str a, Str b);
bool digits_are_consecutive(Str a, Str b);

/* Orders stems by what is left when every number is taken to be the same. */
int stem_compare_shapes(Str a, Str b);
/* For stems of one shape: which of their numbers is the first to differ, or -1. Sets `order` as strcmp would.
 */
int stem_first_difference(Str a, Str b, int *order);

#endif
