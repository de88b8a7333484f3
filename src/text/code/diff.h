/* Which words of some code stay through an edit. */
#ifndef ANIM_TEXT_CODE_DIFF_H
#define ANIM_TEXT_CODE_DIFF_H

#include "base/arena.h"

#define NO_TOKEN UINT32_MAX

/* What moves as one: a word, a bracket or an operator. White space is in none. */
typedef struct {
    uint64_t hash;
    uint32_t start, end; /* bytes */
    uint32_t line;
    bool is_word;
} CodeToken;

typedef struct {
    const CodeToken *items;
    size_t count;
} CodeTokens;

/* The arena of both functions must have an `on_failure` handler. */

/* Lines end in LF. No token spans two of `classes`, which has one for each byte. */
CodeTokens code_tokens(Str text, const uint8_t *classes, Arena *arena);
/* For each token of `after`, its place in `before`, or NO_TOKEN if it is new. */
const uint32_t *code_diff(CodeTokens before, CodeTokens after, Arena *arena);
/* At most how many operations that takes. */
size_t code_diff_work(CodeTokens before, CodeTokens after);

#endif
