/* Runs of equal indices, a word at a time. Up to 7 bytes after those asked about are read. */
#ifndef ANIM_CODEC_GIF_RUNS_H
#define ANIM_CODEC_GIF_RUNS_H

#include <stdint.h>
#include <string.h>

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
