/* GIF's LZW compression. */
#ifndef ANIM_CODEC_GIF_LZW_H
#define ANIM_CODEC_GIF_LZW_H

#include "base/buffer.h"
#include "codec/palette/palette.h"

#include <stdint.h>
#include <string.h>

#define LZW_PADDING 32 /* bytes after the indices that may be read, though they count for nothing */
#define LZW_MOST_BITS 12
#define LZW_CODES (1 << LZW_MOST_BITS)
/* The length of a table's row of codes. It is padded, or the same code of every row would share a cache set.
 */
#define LZW_ROW (LZW_CODES + 32)

/* The quick compressor, in lzw.c */

typedef struct Lzw Lzw;

/* NULL without memory. */
Lzw *lzw_create(void);
/* Accepts NULL. */
void lzw_free(Lzw *lzw);
/* Appends the codes, not yet cut into blocks, for `count` indices (at least 1) into a table of 2^`table_bits`
 * entries. Without memory, it marks `out` as failed. */
void lzw_compress(Lzw *lzw, const uint8_t *indices, size_t count, int table_bits, Buffer *out);

static inline unsigned lzw_clear_code(int table_bits) {
    return 1U << (table_bits < 2 ? 2 : table_bits);
}

/* Appends, as bits, the uint16_t codes in `count` lists, and passes on their failure. */
void lzw_pack(const Buffer *lists, int count, unsigned clear_code, Buffer *out);

/* The searching compressor, in lzw_search.c */

/* An image's pixels, row by row. LZW_PADDING bytes after each plane may be read. */
typedef struct {
    const uint8_t *needed;  /* the index that must be drawn, or 0 */
    const uint8_t *allowed; /* the same, but in place of a 0 it may have an index that changes nothing */
    size_t count;
    int bits; /* enough for every index, and at least 2 */
} IndexChoices;

typedef struct LzwSearch LzwSearch;

/* How closely the places where the dictionary is cleared are chosen. */
typedef enum {
    CLEARS_COARSE, /* about three times the work of one pass */
    CLEARS_FINE    /* about thirty times */
} ClearSearch;

#define LOSSY_NEVER UINT16_MAX

/* What a pixel may become in lossy compression. Errors are squared distances. */
typedef struct {
    Pixel color; /* the true one, with the weight of its error as alpha; 0 if it has only its choices */
    /* In the low half, that of its best choice; in the high half, that of leaving it transparent, or
     * LOSSY_NEVER. */
    uint32_t errors;
} LossyPixel;

typedef struct {
    const LossyPixel *pixels;
    const Palette *table;
    int tolerance;  /* how much a pixel's weighted error may grow */
    bool is_greedy; /* only one string is followed, which is several times as fast */
    uint8_t *drawn; /* receives the indices that the codes stand for */
} LossyTask;

/* NULL without memory. */
LzwSearch *lzw_search_create(void);
/* Accepts NULL. */
void lzw_search_free(LzwSearch *search);
/* These two are as lzw_compress. `preferred` has one of the two choices for each pixel, and settles ties. */
void lzw_search_compress(LzwSearch *search, const IndexChoices *choices, const uint8_t *preferred,
                         ClearSearch clears, Buffer *out);
void lzw_search_compress_lossy(LzwSearch *search, const IndexChoices *choices, const uint8_t *preferred,
                               const LossyTask *lossy, Buffer *out);

/* Runs of equal indices, a word at a time. Up to 7 bytes after those asked about are read. */

static inline uint64_t load_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* How many of the first `most` bytes equal the first. */
static inline size_t run_length(const uint8_t *bytes, size_t most) {
    uint64_t pattern = bytes[0] * 0x0101010101010101U;
    for (size_t length = 0; length < most; length += 8) {
        uint64_t unlike = load_word(bytes + length) ^ pattern;
        if (unlike) {
            length += (size_t)__builtin_ctzll(unlike) / 8;
            return length < most ? length : most;
        }
    }
    return most;
}

/* How often the index changes from one pixel to the next: a cheap guess at the compressed size. */
static inline size_t count_breaks(const uint8_t *indices, size_t count) {
    size_t breaks = 0, at = 1;
    for (; at + 240 <= count; at += 240) {
        uint8_t some = 0; /* a byte, so that the compiler counts a whole vector at once */
        for (size_t i = at; i < at + 240; i++) {
            some += indices[i] != indices[i - 1];
        }
        breaks += some;
    }
    for (; at < count; at++) {
        breaks += indices[at] != indices[at - 1];
    }
    return breaks;
}

#endif
