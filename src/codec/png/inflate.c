/* Drawings whose rows are not filtered go through our own loop, and all else through libdeflate.
 *
 * In such rows, which ffmpeg writes, a flat stretch is a match that reaches back one pixel. libdeflate 1.14
 * copies that a pixel at a time, and each read waits for the writes before it. We keep the pixel in a
 * register, which inflates a frame of the benchmark's `text` 2.6 times as fast on x86-64. On other streams
 * libdeflate is up to twice as fast as we are, so the first flat stretch decides. */
#include "codec/png/inflate.h"

#include "codec/png/huffman.h"

#include <libdeflate.h>

#define LEAST_RATIO 32 /* of a drawing's bytes to its stream's */
#define LEAST_RUN 64   /* bytes of a match that is taken for a flat stretch */
#define TABLE_BITS 10
#define COPY_SIZE ((size_t)16)
/* Each block costs its tables, so a stream may have a few, and one more for each this many bytes. */
#define FEW_BLOCKS 4
#define BLOCK_BYTES 4096

#define FIXED_MAIN_SYMBOLS 288
#define FIXED_DISTANCE_SYMBOLS 32
#define NO_SYMBOL FIXED_MAIN_SYMBOLS

/* Bits */

/* Past the end of the stream it reads zeros. */
typedef struct {
    Str stream;
    size_t position; /* in bits */
} BitReader;

/* At least 57 bits, which is enough for a whole match. */
static inline uint64_t bits_peek(const BitReader *reader) {
    size_t at = reader->position / 8, length = reader->stream.length;
    uint64_t bits = 0;
    if (at + sizeof bits <= length) {
        memcpy(&bits, reader->stream.data + at, sizeof bits);
    } else if (at < length) {
        uint8_t last[sizeof bits] = {0};
        memcpy(last, reader->stream.data + at, length - at);
        memcpy(&bits, last, sizeof bits);
    }
    return bits >> reader->position % 8;
}

/* Takes them from `bits`, which were peeked. */
static inline unsigned bits_use(BitReader *reader, uint64_t *bits, unsigned count) {
    unsigned value = (unsigned)*bits & ((1U << count) - 1);
    *bits >>= count;
    reader->position += count;
    return value;
}

static unsigned bits_take(BitReader *reader, unsigned count) {
    uint64_t bits = bits_peek(reader);
    return bits_use(reader, &bits, count);
}

/* From the next whole byte on. NULL if the stream is too short. */
static const uint8_t *bytes_take(BitReader *reader, size_t count) {
    size_t at = (reader->position + 7) / 8;
    reader->position = 8 * (at + count);
    return at + count <= reader->stream.length ? (const uint8_t *)reader->stream.data + at : NULL;
}

/* Codes */

typedef struct {
    uint16_t
        table[1 << TABLE_BITS]; /* by the next bits: a symbol above 4 bits of length; 0 if it is longer */
    uint16_t uses[LONGEST_CODE + 1];      /* of each length */
    uint16_t symbols[FIXED_MAIN_SYMBOLS]; /* in the order of their words */
} CodeTable;

/* False unless the words fill the code. Deflate also allows no word, or a single one of one bit. */
static bool table_build(CodeTable *code, const uint8_t *lengths, unsigned count) {
    memset(code->uses, 0, sizeof code->uses);
    for (unsigned i = 0; i < count; i++) {
        code->uses[lengths[i]]++;
    }
    unsigned places[LONGEST_CODE + 2] = {0}, filled = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        places[length + 1] = places[length] + code->uses[length];
        filled = 2 * filled + code->uses[length];
    }
    if (filled != 1U << LONGEST_CODE && (code->uses[1] > 1 || code->uses[0] + code->uses[1] < count)) {
        return false;
    }
    for (unsigned i = 0; i < count; i++) {
        if (lengths[i] > 0) {
            code->symbols[places[lengths[i]]++] = (uint16_t)i;
        }
    }
    /* The table doubles for each length. Words come first bit lowest, so they count up from the top bit. */
    const uint16_t *symbol = code->symbols;
    code->table[0] = 0;
    for (unsigned length = 1, word = 0; length <= TABLE_BITS; length++) {
        unsigned half = 1U << (length - 1);
        memcpy(code->table + half, code->table, half * sizeof *code->table);
        for (unsigned i = 0; i < code->uses[length]; i++) {
            code->table[word] = (uint16_t)((unsigned)*symbol++ << 4 | length);
            unsigned bit = half;
            for (; word & bit; bit /= 2) {
                word ^= bit;
            }
            word |= bit;
        }
    }
    return true;
}

/* As an entry of the table. */
static unsigned find_long_word(const CodeTable *code, uint64_t bits) {
    unsigned rank = 0, passed = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++, bits >>= 1) {
        rank = 2 * rank + (bits & 1);
        if (rank < code->uses[length]) {
            return (unsigned)code->symbols[passed + rank] << 4 | length;
        }
        rank -= code->uses[length];
        passed += code->uses[length];
    }
    return NO_SYMBOL << 4;
}

static inline unsigned symbol_use(BitReader *reader, uint64_t *bits, const CodeTable *code) {
    unsigned entry = code->table[*bits % COUNT_OF(code->table)];
    entry = entry ? entry : find_long_word(code, *bits);
    bits_use(reader, bits, entry & 15);
    return entry >> 4;
}

/* On deflate's scale for lengths and distances, which has 2^precision symbols to each doubling. */
static inline unsigned scaled_use(BitReader *reader, uint64_t *bits, unsigned symbol, unsigned precision) {
    unsigned doublings = symbol >> precision, extra_bits = doublings - (doublings > 0);
    return ((symbol - (extra_bits << precision)) << extra_bits) + bits_use(reader, bits, extra_bits);
}

typedef struct {
    CodeTable main, distances;
} BlockCodes;

static bool use_fixed_codes(BlockCodes *codes) {
    uint8_t lengths[FIXED_MAIN_SYMBOLS], distances[FIXED_DISTANCE_SYMBOLS];
    for (unsigned i = 0; i < FIXED_MAIN_SYMBOLS; i++) {
        lengths[i] = i < 144 || i >= 280 ? 8 : i < END_OF_BLOCK ? 9 : 7;
    }
    memset(distances, 5, sizeof distances);
    return table_build(&codes->main, lengths, FIXED_MAIN_SYMBOLS) &&
           table_build(&codes->distances, distances, FIXED_DISTANCE_SYMBOLS);
}

static bool read_lengths(BitReader *reader, const CodeTable *code, uint8_t *lengths, unsigned count) {
    for (unsigned done = 0; done < count;) {
        uint64_t bits = bits_peek(reader);
        unsigned symbol = symbol_use(reader, &bits, code);
        unsigned times = symbol == REPEAT_LAST        ? 3 + bits_use(reader, &bits, 2)
                         : symbol == REPEAT_ZERO      ? 3 + bits_use(reader, &bits, 3)
                         : symbol == REPEAT_ZERO_LONG ? 11 + bits_use(reader, &bits, 7)
                                                      : 1;
        if (symbol == NO_SYMBOL || times > count - done || (symbol == REPEAT_LAST && done == 0)) {
            return false;
        }
        memset(lengths + done,
               symbol < REPEAT_LAST    ? (int)symbol
               : symbol == REPEAT_LAST ? lengths[done - 1]
                                       : 0,
               times);
        done += times;
    }
    return true;
}

static bool read_codes(BitReader *reader, BlockCodes *codes) {
    unsigned main_count = FIRST_LENGTH_SYMBOL + bits_take(reader, 5);
    unsigned distance_count = 1 + bits_take(reader, 5);
    unsigned header_count = 4 + bits_take(reader, 4);
    uint8_t lengths[MAIN_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    for (unsigned i = 0; i < header_count; i++) {
        lengths[deflate_header_order[i]] = (uint8_t)bits_take(reader, 3);
    }
    return main_count <= MAIN_SYMBOLS && distance_count <= DISTANCE_SYMBOLS &&
           table_build(&codes->main, lengths, HEADER_SYMBOLS) &&
           read_lengths(reader, &codes->main, lengths, main_count + distance_count) &&
           table_build(&codes->main, lengths, main_count) &&
           table_build(&codes->distances, lengths + main_count, distance_count);
}

/* Blocks */

typedef struct {
    uint8_t *start, *next, *end;
    bool has_run;
} Output;

/* It may write up to twice COPY_SIZE bytes too many. */
static inline void copy_match(uint8_t *to, size_t length, size_t distance) {
    const uint8_t *end = to + length;
    uint64_t word;
    if (distance >= COPY_SIZE) {
        for (; to < end; to += 2 * COPY_SIZE) {
            memcpy(to, to - distance, COPY_SIZE);
            memcpy(to + COPY_SIZE, to + COPY_SIZE - distance, COPY_SIZE);
        }
    } else if (distance >= sizeof word) {
        for (; to < end; to += sizeof word) {
            memcpy(to, to - distance, sizeof word);
        }
    } else {
        /* The word is filled with the pattern, and each step is its whole repeats. */
        static const uint8_t steps[] = {0, 8, 8, 6, 8, 5, 6, 7};
        memcpy(&word, to - distance, sizeof word);
        word &= ((uint64_t)1 << 8 * distance) - 1;
        for (size_t filled = distance; filled < sizeof word; filled *= 2) {
            word |= word << 8 * filled;
        }
        for (size_t step = steps[distance]; to < end; to += 2 * step) {
            memcpy(to, &word, sizeof word);
            memcpy(to + step, &word, sizeof word);
        }
    }
}

static inline bool put_match(Output *out, size_t length, size_t distance) {
    size_t room = (size_t)(out->end - out->next);
    if (length > room || distance > (size_t)(out->next - out->start)) {
        return false;
    }
    if (!out->has_run && length >= LEAST_RUN) {
        if (distance == 1 || distance >= sizeof(uint64_t)) {
            return false; /* this picture's flat stretches are quick in libdeflate */
        }
        out->has_run = true;
    }
    if (length + 2 * COPY_SIZE <= room) {
        copy_match(out->next, length, distance);
    } else {
        for (uint8_t *to = out->next; to < out->next + length; to++) {
            *to = *(to - distance);
        }
    }
    out->next += length;
    return true;
}

static bool read_coded_block(BitReader *shared_reader, const BlockCodes *codes, Output *shared_out) {
    /* Copies stay in registers, since writing bytes can't change them. */
    BitReader reader = *shared_reader;
    Output out = *shared_out;
    for (;;) {
        uint64_t bits = bits_peek(&reader);
        unsigned symbol = symbol_use(&reader, &bits, &codes->main);
        if (symbol < END_OF_BLOCK && out.next < out.end) {
            *out.next++ = (uint8_t)symbol;
            continue;
        }
        if (symbol <= END_OF_BLOCK || symbol >= MAIN_SYMBOLS) {
            *shared_reader = reader;
            *shared_out = out;
            return symbol == END_OF_BLOCK;
        }
        size_t length = symbol == MAIN_SYMBOLS - 1
                            ? DEFLATE_LONGEST
                            : DEFLATE_SHORTEST + scaled_use(&reader, &bits, symbol - FIRST_LENGTH_SYMBOL, 2);
        symbol = symbol_use(&reader, &bits, &codes->distances);
        if (symbol >= DISTANCE_SYMBOLS ||
            !put_match(&out, length, 1 + scaled_use(&reader, &bits, symbol, 1))) {
            return false;
        }
    }
}

static bool read_stored_block(BitReader *reader, Output *out) {
    const uint8_t *head = bytes_take(reader, 4);
    if (!head || (head[0] ^ head[2]) != 0xff || (head[1] ^ head[3]) != 0xff) {
        return false;
    }
    size_t length = head[0] | (size_t)head[1] << 8;
    const uint8_t *bytes = bytes_take(reader, length);
    if (!bytes || length > (size_t)(out->end - out->next)) {
        return false;
    }
    memcpy(out->next, bytes, length);
    out->next += length;
    return true;
}

static bool read_block(BitReader *reader, Output *out) {
    BlockCodes codes;
    switch (bits_take(reader, 2)) {
    case 0:
        return read_stored_block(reader, out);
    case 1:
        return use_fixed_codes(&codes) && read_coded_block(reader, &codes, out);
    case 2:
        return read_codes(reader, &codes) && read_coded_block(reader, &codes, out);
    default:
        return false;
    }
}

/* Deflate, with a window of at most 32 KB and no dictionary (RFC 1950). */
static bool is_zlib_header(const uint8_t *bytes) {
    return bytes && (bytes[0] & 0x8f) == 8 && !(bytes[1] & 0x20) && (bytes[0] << 8 | bytes[1]) % 31 == 0;
}

bool inflate_runs(Str stream, uint8_t *out, size_t size) {
    BitReader reader = {stream, 0};
    Output output = {out, out, out + size, false};
    if (!is_zlib_header(bytes_take(&reader, 2))) {
        return false;
    }
    size_t blocks_left = FEW_BLOCKS + size / BLOCK_BYTES;
    for (bool is_last = false; !is_last;) {
        is_last = bits_take(&reader, 1);
        if (blocks_left-- == 0 || !read_block(&reader, &output)) {
            return false;
        }
    }
    const uint8_t *sum = bytes_take(&reader, 4);
    return sum && output.next == output.end &&
           libdeflate_adler32(1, out, size) ==
               ((uint32_t)sum[0] << 24 | (uint32_t)sum[1] << 16 | (uint32_t)sum[2] << 8 | sum[3]);
}

bool inflate_exactly(Str stream, uint8_t *out, size_t size) {
    if (size / LEAST_RATIO >= stream.length && inflate_runs(stream, out, size)) {
        return true;
    }
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool inflated = inflater && libdeflate_zlib_decompress(inflater, stream.data, stream.length, out, size,
                                                           NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return inflated;
}
