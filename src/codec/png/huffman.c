#include "codec/png/huffman.h"

#include <stdlib.h>

#define LONGEST_HEADER_CODE 7
#define HEADER_ROOM 1024   /* bytes */
#define MOST_EXTRA_BITS 18 /* of a length and a distance together */

const uint8_t deflate_header_order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                      11, 4,  12, 3, 13, 2, 14, 1, 15};

typedef struct {
    int size;
    uint32_t counts[MAIN_SYMBOLS];
    uint16_t words[MAIN_SYMBOLS]; /* first bit lowest */
    uint8_t lengths[MAIN_SYMBOLS];
} HuffmanCode;

/* A symbol, and the bits that follow its code. */
typedef struct {
    unsigned symbol, extra, extra_bits;
} CodedSymbol;

typedef struct {
    uint8_t *next;
    uint64_t bits;
    unsigned count;
} BitWriter;

/* At most 56 bits may be put between two flushes. */
static inline void bits_put(BitWriter *writer, uint64_t bits, unsigned count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
}

static inline void bits_flush(BitWriter *writer) {
    memcpy(writer->next, &writer->bits, sizeof writer->bits);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count & ~7U;
    writer->count &= 7;
}

static inline void symbol_put(BitWriter *writer, const HuffmanCode *code, unsigned symbol) {
    bits_put(writer, code->words[symbol], code->lengths[symbol]);
}

static inline void token_put(BitWriter *writer, const HuffmanCode *code, CodedSymbol token) {
    unsigned length = code->lengths[token.symbol];
    bits_put(writer, code->words[token.symbol] | token.extra << length, length + token.extra_bits);
}

/* Deflate's scale for lengths and distances: 2^precision symbols to each doubling. */
static inline CodedSymbol token_scaled(unsigned value, unsigned precision) {
    unsigned extra_bits = 31 - (unsigned)__builtin_clz(value | 1U << precision) - precision;
    return (CodedSymbol){(extra_bits << precision) + (value >> extra_bits), value & ((1U << extra_bits) - 1),
                         extra_bits};
}

static CodedSymbol length_token(unsigned length) {
    CodedSymbol token =
        length == DEFLATE_LONGEST ? (CodedSymbol){28, 0, 0} : token_scaled(length - DEFLATE_SHORTEST, 2);
    token.symbol += FIRST_LENGTH_SYMBOL;
    return token;
}

static inline CodedSymbol distance_token(unsigned distance) {
    return token_scaled(distance - 1, 1);
}

static int leaf_compare(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Huffman's tree over sorted leaves, each a count above a 16-bit symbol. None weighs less than `least`.
 * Returns the longest length. */
static int lengths_assign(HuffmanCode *code, const uint64_t *leaves, int count, uint64_t least) {
    uint64_t weights[2 * MAIN_SYMBOLS] = {0};
    int parents[2 * MAIN_SYMBOLS] = {0}, depths[2 * MAIN_SYMBOLS] = {0};
    for (int i = 0; i < count; i++) {
        weights[i] = leaves[i] >> 16 > least ? leaves[i] >> 16 : least;
    }
    int root = 2 * count - 2, leaf = 0, branch = count, longest = 0;
    for (int node = count; node <= root; node++) {
        for (int side = 0; side < 2; side++) {
            bool takes_leaf = leaf < count && (branch == node || weights[leaf] <= weights[branch]);
            int child = takes_leaf ? leaf++ : branch++;
            weights[node] += weights[child];
            parents[child] = node;
        }
    }
    for (int node = root - 1; node >= 0; node--) {
        depths[node] = depths[parents[node]] + 1;
    }
    for (int i = 0; i < count; i++) {
        code->lengths[leaves[i] & 0xffff] = (uint8_t)depths[i];
        longest = depths[i] > longest ? depths[i] : longest;
    }
    return longest;
}

static void words_assign(HuffmanCode *code) {
    unsigned uses[LONGEST_CODE + 1] = {0}, next[LONGEST_CODE + 1] = {0};
    for (int i = 0; i < code->size; i++) {
        uses[code->lengths[i]]++;
    }
    for (int length = 2; length <= LONGEST_CODE; length++) {
        next[length] = (next[length - 1] + uses[length - 1]) * 2;
    }
    for (int i = 0; i < code->size; i++) {
        unsigned word = next[code->lengths[i]]++, reversed = 0;
        for (int bit = 0; bit < code->lengths[i]; bit++) {
            reversed = reversed << 1 | (word >> bit & 1);
        }
        code->words[i] = (uint16_t)reversed;
    }
}

/* From the counts. Rare symbols are made to seem commoner until no code is too long. */
static void code_build(HuffmanCode *code, int longest) {
    uint64_t leaves[MAIN_SYMBOLS];
    int count = 0;
    for (int i = 0; i < code->size; i++) {
        if (code->counts[i]) {
            leaves[count++] = (uint64_t)code->counts[i] << 16 | (unsigned)i;
        }
    }
    for (unsigned i = 0; count < 2; i++) { /* some decoders refuse a code of fewer */
        if (!code->counts[i]) {
            leaves[count++] = i;
        }
    }
    qsort(leaves, (size_t)count, sizeof *leaves, leaf_compare);
    for (uint64_t least = 1; lengths_assign(code, leaves, count, least) > longest; least *= 2) {
    }
    words_assign(code);
}

static size_t code_bits(const HuffmanCode *code) {
    size_t bits = 0;
    for (int i = 0; i < code->size; i++) {
        bits += (size_t)code->counts[i] * code->lengths[i];
    }
    return bits;
}

/* Returns how many lengths it took. */
static unsigned lengths_token(const uint8_t *lengths, unsigned at, unsigned end, CodedSymbol *token) {
    unsigned run = 1, most = lengths[at] ? 6 : 138;
    while (at + run < end && run < most && lengths[at + run] == lengths[at]) {
        run++;
    }
    if (run >= 3 && lengths[at] == 0) {
        *token =
            run >= 11 ? (CodedSymbol){REPEAT_ZERO_LONG, run - 11, 7} : (CodedSymbol){REPEAT_ZERO, run - 3, 3};
        return run;
    }
    bool repeats = run >= 3 && at > 0 && lengths[at - 1] == lengths[at];
    *token = repeats ? (CodedSymbol){REPEAT_LAST, run - 3, 2} : (CodedSymbol){lengths[at], 0, 0};
    return repeats ? run : 1;
}

static BitWriter header_write(BitWriter writer, const HuffmanCode *main_code, const HuffmanCode *distances,
                              bool is_last) {
    uint8_t lengths[MAIN_SYMBOLS + DISTANCE_SYMBOLS];
    memcpy(lengths, main_code->lengths, MAIN_SYMBOLS);
    memcpy(lengths + MAIN_SYMBOLS, distances->lengths, DISTANCE_SYMBOLS);
    CodedSymbol tokens[COUNT_OF(lengths)];
    HuffmanCode code = {.size = HEADER_SYMBOLS};
    size_t count = 0;
    for (unsigned at = 0; at < sizeof lengths; count++) {
        at += lengths_token(lengths, at, sizeof lengths, &tokens[count]);
        code.counts[tokens[count].symbol]++;
    }
    code_build(&code, LONGEST_HEADER_CODE);
    bits_put(&writer, is_last, 1);
    bits_put(&writer, 2, 2); /* the block has its own codes */
    bits_put(&writer, MAIN_SYMBOLS - FIRST_LENGTH_SYMBOL, 5);
    bits_put(&writer, DISTANCE_SYMBOLS - 1, 5);
    bits_put(&writer, HEADER_SYMBOLS - 4, 4);
    for (size_t i = 0; i < HEADER_SYMBOLS; i++) {
        bits_put(&writer, code.lengths[deflate_header_order[i]], 3);
        bits_flush(&writer);
    }
    for (size_t i = 0; i < count; i++) {
        token_put(&writer, &code, tokens[i]);
        bits_flush(&writer);
    }
    return writer;
}

static void symbols_count(const DeflateBlock *block, HuffmanCode *main_code, HuffmanCode *distances) {
    const uint8_t *next = (const uint8_t *)block->data.data, *end = next + block->data.length;
    uint32_t lengths[DEFLATE_LONGEST + 1] = {0};
    for (size_t i = 0; i < block->match_count; i++) {
        DeflateMatch match = block->matches[i];
        for (uint32_t left = match.literals; left > 0; left--) {
            main_code->counts[*next++]++;
        }
        lengths[match.length]++;
        distances->counts[distance_token(match.distance).symbol]++;
        next += match.length;
    }
    while (next < end) {
        main_code->counts[*next++]++;
    }
    for (unsigned length = DEFLATE_SHORTEST; length <= DEFLATE_LONGEST; length++) {
        main_code->counts[length_token(length).symbol] += lengths[length];
    }
    main_code->counts[END_OF_BLOCK] = 1;
}

static inline void literals_write(BitWriter *writer, const HuffmanCode *code, const uint8_t *next,
                                  size_t count) {
    for (; count >= 3; count -= 3, next += 3) {
        symbol_put(writer, code, next[0]);
        symbol_put(writer, code, next[1]);
        symbol_put(writer, code, next[2]);
        bits_flush(writer);
    }
    for (; count > 0; count--) {
        symbol_put(writer, code, *next++);
        bits_flush(writer);
    }
}

static BitWriter symbols_write(BitWriter writer, const DeflateBlock *block, const HuffmanCode *main_code,
                               const HuffmanCode *distances) {
    BitWriter lengths[DEFLATE_LONGEST + 1] = {0};
    for (unsigned length = DEFLATE_SHORTEST; length <= DEFLATE_LONGEST; length++) {
        token_put(&lengths[length], main_code, length_token(length));
    }
    const uint8_t *next = (const uint8_t *)block->data.data, *end = next + block->data.length;
    for (const DeflateMatch *at = block->matches, *stop = at + block->match_count; at < stop; at++) {
        DeflateMatch match = *at;
        literals_write(&writer, main_code, next, match.literals);
        bits_put(&writer, lengths[match.length].bits, lengths[match.length].count);
        token_put(&writer, distances, distance_token(match.distance));
        bits_flush(&writer);
        next += match.literals + match.length;
    }
    literals_write(&writer, main_code, next, (size_t)(end - next));
    symbol_put(&writer, main_code, END_OF_BLOCK);
    bits_put(&writer, 0, block->is_last ? 7 : 0); /* fills the last byte */
    bits_flush(&writer);
    return writer;
}

bool deflate_block_write(const DeflateBlock *block, DeflateCarry *carry, Buffer *out) {
    HuffmanCode main_code = {.size = MAIN_SYMBOLS}, distances = {.size = DISTANCE_SYMBOLS};
    symbols_count(block, &main_code, &distances);
    code_build(&main_code, LONGEST_CODE);
    code_build(&distances, LONGEST_CODE);
    size_t most_bits = code_bits(&main_code) + code_bits(&distances) + block->match_count * MOST_EXTRA_BITS;
    uint8_t *start = buffer_reserve(out, HEADER_ROOM + most_bits / 8);
    if (!start) {
        return false;
    }
    BitWriter writer = {start, carry->bits, carry->count};
    writer = header_write(writer, &main_code, &distances, block->is_last);
    writer = symbols_write(writer, block, &main_code, &distances);
    out->length += (size_t)(writer.next - start);
    *carry = (DeflateCarry){writer.bits, writer.count};
    return true;
}
