#include "base/source.h"

#include "base/diagnostics.h"
#include "base/utf8.h"

#include <stdio.h>

/* Text on its way to UTF-8. Decoding stops at the first fault, which `problem` then describes. */
typedef struct {
    char *text;
    size_t length;
    bool after_return;
    char problem[96];
} Decoder;

static bool starts_with(Str bytes, const char *prefix, size_t length) {
    return bytes.length >= length && memcmp(bytes.data, prefix, length) == 0;
}

static void put_byte(Decoder *decoder, char byte) {
    if (byte != '\n' || !decoder->after_return) {
        decoder->text[decoder->length++] = byte == '\r' ? '\n' : byte;
    }
    decoder->after_return = byte == '\r';
}

static void stop(Decoder *decoder, const char *problem) {
    snprintf(decoder->problem, sizeof decoder->problem, "%s", problem);
}

static void stop_at_nul(Decoder *decoder) {
    stop(decoder, "this is not text: it holds a NUL character");
}

static void decode_utf8(Decoder *decoder, Str bytes) {
    size_t valid = utf8_valid_prefix(bytes);
    for (size_t i = 0; i < valid; i++) {
        if (bytes.data[i] == '\0') {
            stop_at_nul(decoder);
            return;
        }
        put_byte(decoder, bytes.data[i]);
    }
    if (valid < bytes.length) {
        snprintf(decoder->problem, sizeof decoder->problem, "the byte 0x%02x is not valid UTF-8",
                 (uint8_t)bytes.data[valid]);
    }
}

static int32_t unit_at(Str bytes, size_t offset, bool big_endian) {
    return (uint8_t)bytes.data[offset + !big_endian] << 8 | (uint8_t)bytes.data[offset + big_endian];
}

static void decode_utf16(Decoder *decoder, Str bytes, bool big_endian) {
    for (size_t offset = 2; offset + 1 < bytes.length; offset += 2) {
        int32_t code_point = unit_at(bytes, offset, big_endian);
        int32_t next = offset + 3 < bytes.length ? unit_at(bytes, offset + 2, big_endian) : 0;
        if ((code_point & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (next & 0x3ff));
            offset += 2;
        } else if ((code_point & 0xf800) == 0xd800) {
            stop(decoder, "half of a surrogate pair is not valid UTF-16");
            return;
        } else if (code_point == 0) {
            stop_at_nul(decoder);
            return;
        }
        char encoded[4];
        for (size_t i = 0, count = utf8_encode(code_point, encoded); i < count; i++) {
            put_byte(decoder, encoded[i]);
        }
    }
    if (bytes.length % 2) {
        stop(decoder, "the UTF-16 text ends in the middle of a character");
    }
}

/* Knows the wide encodings that we refuse by where the zeros fall in their first four bytes. */
static const char *refused_encoding(Str bytes) {
    unsigned zeros = 0;
    for (size_t i = 0; i < 4 && bytes.length >= 4; i++) {
        zeros = zeros << 1 | (bytes.data[i] == '\0');
    }
    if (starts_with(bytes, "\xff\xfe\0\0", 4) || starts_with(bytes, "\0\0\xfe\xff", 4) || zeros == 0x7 ||
        zeros == 0xe) {
        return "this looks like UTF-32, which is not supported";
    }
    if (zeros == 0x5 || zeros == 0xa) {
        return "this looks like UTF-16 without a byte order mark";
    }
    return NULL;
}

const Source *source_decode(Arena *arena, const char *name, Str bytes, Diagnostics *diagnostics) {
    if (bytes.length > UINT32_MAX / 2) {
        report_file(diagnostics, SEVERITY_ERROR, name, "the text is too large");
        return NULL;
    }
    bool big_endian = starts_with(bytes, "\xfe\xff", 2);
    bool utf16 = big_endian || starts_with(bytes, "\xff\xfe", 2);
    Source *source = ARENA_NEW(arena, Source);
    const char *own_name = name ? arena_str(arena, str_from(name)).data : NULL;
    Decoder decoder = {.text = arena_alloc(arena, bytes.length + (utf16 ? bytes.length / 2 : 0) + 1)};
    if (!source || (name && !own_name) || !decoder.text) {
        report_no_memory(diagnostics);
        return NULL;
    }
    const char *refusal = refused_encoding(bytes);
    if (refusal) {
        stop(&decoder, refusal);
    } else if (utf16) {
        decode_utf16(&decoder, bytes, big_endian);
    } else {
        decode_utf8(&decoder,
                    starts_with(bytes, "\xef\xbb\xbf", 3) ? (Str){bytes.data + 3, bytes.length - 3} : bytes);
    }
    *source = (Source){own_name, {decoder.text, decoder.length}};
    if (decoder.problem[0]) {
        Span end = {source, (uint32_t)decoder.length, (uint32_t)decoder.length};
        diagnostic_hint(report(diagnostics, SEVERITY_ERROR, end, "%s", decoder.problem),
                        "save the file as UTF-8 text");
        return NULL;
    }
    return source;
}
