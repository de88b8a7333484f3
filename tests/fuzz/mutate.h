/* Mutations that keep text well formed, so that more inputs get past the parser. */
#ifndef ANIM_TESTS_FUZZ_MUTATE_H
#define ANIM_TESTS_FUZZ_MUTATE_H

#include "base/str.h"

/* Both change `size` bytes in place, within `capacity`, and return the new size; 0 if they changed nothing.
 */

/* Puts an extreme number, or another of the text's words, in place of a number or a word. */
size_t mutate_token(char *text, size_t size, size_t capacity, unsigned seed);
/* Adds one of the donor's statements, or puts it in place of one of the text's. */
size_t mutate_statement(char *text, size_t size, size_t capacity, Str donor, unsigned seed);

#endif
