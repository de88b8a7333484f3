/* Our own inflate, against libdeflate. */
#include "support/diagnostic_checks.h"

#include "codec/png/inflate.h"

#include <libdeflate.h>
#include <stdlib.h>

static uint32_t next_random(uint32_t *seed) {
    *seed = *seed * 1664525U + 1013904223U;
    return *seed >> 8;
}

/* A flat stretch of RGB, then noise and repeats of any length and distance. Some bytes are very rare, which
 * gives them long words. */
static uint8_t *make_rows(size_t size, uint32_t seed, size_t most_noise) {
    uint8_t *rows = malloc(size);
    assert_non_null(rows);
    size_t at = 0;
    for (; at < size && at < 300; at++) {
        rows[at] = (uint8_t)(at % 3 + 1);
    }
    while (at < size) {
        for (size_t left = next_random(&seed) % most_noise; left > 0 && at < size; left--) {
            uint32_t bits = next_random(&seed);
            rows[at++] = (uint8_t)(most_noise > 1000 ? bits : bits % (2U << __builtin_ctz(bits >> 8 | 128)));
        }
        size_t reach = next_random(&seed) % 2 ? 20 : at, distance = 1 + next_random(&seed) % reach;
        for (size_t left = next_random(&seed) % 300; left > 0 && at < size; left--, at++) {
            rows[at] = rows[at - distance];
        }
    }
    return rows;
}

/* On the heap, at its exact size, so that a sanitizer sees any read past it. */
static Str compress_rows(const uint8_t *rows, size_t size, int level) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    char *data = malloc(room);
    size_t length = libdeflate_zlib_compress(compressor, rows, size, data, room);
    libdeflate_free_compressor(compressor);
    char *exact = realloc(data, length);
    assert_non_null(exact);
    return (Str){exact, length};
}

static void gives_back_what_was_compressed(void **state) {
    (void)state;
    static const size_t sizes[] = {1, 20, 70, 301, 350, 5000, 300000}, noises[] = {4, 200, 200000};
    for (uint32_t seed = 0; seed < 21 * 4; seed++) {
        size_t size = sizes[seed % 7];
        uint8_t *rows = make_rows(size, seed, noises[seed % 3]), *out = malloc(size);
        Str stream = compress_rows(rows, size, (int)seed / 21 * 3);
        assert_true(inflate_runs(stream, out, size));
        assert_memory_equal(out, rows, size);
        assert_false(inflate_runs(stream, out, size - 1));
        free((void *)stream.data);
        free(out);
        free(rows);
    }
}

static void leaves_other_flat_stretches_to_libdeflate(void **state) {
    (void)state;
    static const uint8_t zeros[4000];
    uint8_t out[sizeof zeros + 1];
    Str stream = compress_rows(zeros, sizeof zeros, 6);
    assert_false(inflate_runs(stream, out, sizeof zeros));
    memset(out, 1, sizeof out);
    assert_true(inflate_exactly(stream, out, sizeof zeros));
    assert_memory_equal(out, zeros, sizeof zeros);
    assert_false(inflate_exactly(stream, out, sizeof out));
    free((void *)stream.data);
}

/* Every flipped bit and every cut, in stored, fixed and dynamic blocks. */
static void accepts_no_more_damage_than_libdeflate(void **state) {
    (void)state;
    static const struct {
        size_t size;
        int level;
    } cases[] = {{40, 0}, {330, 6}, {6000, 6}};
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    for (size_t kind = 0; kind < COUNT_OF(cases); kind++) {
        size_t size = cases[kind].size;
        uint8_t *rows = make_rows(size, 1, 30), *out = malloc(size);
        Str stream = compress_rows(rows, size, cases[kind].level);
        uint8_t *bytes = (uint8_t *)stream.data;
        assert_int_equal(bytes[2] >> 1 & 3, kind);
        for (size_t bit = 0; bit < 8 * stream.length; bit++) {
            bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
            if (inflate_runs(stream, out, size)) {
                assert_int_equal(libdeflate_zlib_decompress(inflater, bytes, stream.length, rows, size, NULL),
                                 LIBDEFLATE_SUCCESS);
                assert_memory_equal(out, rows, size);
            }
            bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        }
        for (size_t length = 0; length < stream.length; length++) {
            assert_false(inflate_runs((Str){stream.data, length}, out, size));
        }
        free(bytes);
        free(out);
        free(rows);
    }
    libdeflate_free_decompressor(inflater);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_back_what_was_compressed),
        cmocka_unit_test(leaves_other_flat_stretches_to_libdeflate),
        cmocka_unit_test(accepts_no_more_damage_than_libdeflate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
