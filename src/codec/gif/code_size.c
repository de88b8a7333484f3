#include "codec/gif/code_size.h"

#include "codec/gif/lzw.h"
#include "codec/gif/runs.h"

#define MOST_TABLE 32 /* entries: a larger table costs more than one dictionary can save */

static int bits_of(unsigned highest) {
    return 32 - __builtin_clz(highest | 3);
}

int code_size_of(const uint8_t *indices, size_t count) {
    uint8_t all = 0;
    for (size_t i = 0; i < count; i++) {
        all |= indices[i];
    }
    return bits_of(all);
}

/* Other than 0. It stops counting at `most`. */
static unsigned count_used(const uint8_t *indices, size_t count, unsigned most) {
    bool used[256] = {true};
    unsigned total = 0;
    for (size_t at = 0; at < count && total < most; at += run_length(indices + at, count - at)) {
        total += !used[indices[at]];
        used[indices[at]] = true;
    }
    return total;
}

/* Of the first `codes` of one dictionary. */
static size_t packed_bits(size_t codes, int index_bits) {
    size_t total = codes * (size_t)(index_bits + 1), first_free = lzw_clear_code(index_bits) + 2;
    for (int bits = index_bits + 1; bits < LZW_MOST_BITS; bits++) {
        size_t narrower = ((size_t)1 << bits) - first_free;
        total += codes > narrower ? codes - narrower : 0;
    }
    return total;
}

static bool pays(size_t codes, int bits, int table_bits) {
    return packed_bits(codes, table_bits) + (size_t)(3 * 8 << table_bits) < packed_bits(codes, bits);
}

bool code_size_wants_table(const uint8_t *indices, size_t count, int bits) {
    unsigned entries = MOST_TABLE;
    while (entries >= 4 && !pays(LZW_CODES, bits, bits_of(entries - 1))) {
        entries /= 2;
    }
    unsigned used = entries < 4 ? entries : count_used(indices, count, entries);
    if (used >= entries) {
        return false;
    }
    size_t codes = count_breaks(indices, count) * 2 / 3 + (size_t)__builtin_sqrt((double)count);
    return pays(codes, bits, bits_of(used));
}
