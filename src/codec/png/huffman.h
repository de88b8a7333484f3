/* Matches and the literals between them, as deflate blocks with Huffman codes of their own (RFC 1951). */
#ifndef ANIM_CODEC_PNG_HUFFMAN_H
#define ANIM_CODEC_PNG_HUFFMAN_H

#include "base/buffer.h"

#define DEFLATE_SHORTEST 3
#define DEFLATE_LONGEST 258
#define DEFLATE_WINDOW 32768

#define END_OF_BLOCK 256
#define FIRST_LENGTH_SYMBOL 257
#define MAIN_SYMBOLS 286 /* literals, the end and lengths */
#define DISTANCE_SYMBOLS 30
#define HEADER_SYMBOLS 19
#define LONGEST_CODE 15

enum {
    REPEAT_LAST = 16,
    REPEAT_ZERO = 17,
    REPEAT_ZERO_LONG = 18
};

/* In which a block gives the lengths of the code for its header. */
extern const uint8_t deflate_header_order[HEADER_SYMBOLS];

typedef struct {
    uint32_t literals; /* bytes before the match that stand for themselves */
    uint16_t length, distance;
} DeflateMatch;

typedef struct {
    Str data; /* all that the block stands for, under 4 GB; what follows the last match is literal */
    const DeflateMatch *matches;
    size_t match_count;
    bool is_last;
} DeflateBlock;

/* The bits that wait between blocks for their byte to fill. Zeroed, it starts a stream. */
typedef struct {
    uint64_t bits;
    unsigned count;
} DeflateCarry;

/* False without memory. */
bool deflate_block_write(const DeflateBlock *block, DeflateCarry *carry, Buffer *out);

#endif
