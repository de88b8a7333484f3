/* GIF's LZW compression. */
#ifndef ANIM_CODEC_GIF_LZW_H
#define ANIM_CODEC_GIF_LZW_H

#include "base/buffer.h"

#define LZW_PADDING 32 /* bytes after the indices that may be read, though they count for nothing */
#define LZW_MOST_BITS 12
#define LZW_CODES (1 << LZW_MOST_BITS)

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

#endif
