#include "base/unicode.h"

#include "base/utf8.h"

#include <stdio.h>

static bool starts_with(Str bytes, const char *prefix, size_t length) {
    return bytes.length >= length && memcmp(bytes.data, prefix, length) == 0;
}

static void put_byte(UnicodeDecoder *decoder, char byte) {
    if (byte != '\n' || !decoder->after_return) {
        decoder->text[decoder->length++] = byte == '\r' ? '\n' : byte;
    }
    decoder->after_return = byte == '\r';
}

static void stop(UnicodeDecoder *decoder, const char *problem) {
    snprintf(decoder->problem, sizeof decoder->problem, "%s", problem);
}

static void stop_at_nul(UnicodeDecoder *decoder) {
    stop(decoder, "this is not text: it holds a NUL character");
}

static void decode_utf8(UnicodeDecoder *decoder, Str bytes) {
    size_t valid = utf8_valid_prefix(bytes), plain = 0;
    if (valid > 0 && !decoder->after_return && !memchr(bytes.data, '\r', valid)) {
        plain = strnlen(bytes.data, valid);
        memcpy(decoder->text + decoder->length, bytes.data, plain);
        decoder->length += plain;
    }
    for (size_t i = plain; i < valid; i++) {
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

static void decode_utf16(UnicodeDecoder *decoder, Str bytes, bool big_endian) {
    for (size_t offset = 0; offset + 1 < bytes.length; offset += 2) {
        int32_t code_point = unit_at(bytes, offset, big_endian);
        int32_t next = offset + 3 < bytes.length ? unit_at(bytes, offset + 2, big_endian) : 0;
        if ((code_point & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (next & 0x3ff));
            offset += 2;
        } else if ((code_point & 0xf800) == 0xd800) {
            stop(decoder, "half of a surrogate pair is not valid UTF-16");
            return;
        }
        unicode_put(decoder, code_point);
        if (decoder->problem[0]) {
            return;
        }
    }
    if (bytes.length % 2) {
        stop(decoder, "the UTF-16 text ends in the middle of a character");
    }
}

/* They are known by where the zeros fall in their first four bytes. */
const char *unicode_refusal(Str bytes) {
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

size_t unicode_read_bom(Str bytes, UnicodeForm *form) {
    if (starts_with(bytes, "\xfe\xff", 2) || starts_with(bytes, "\xff\xfe", 2)) {
        *form = bytes.data[0] == '\xfe' ? UNICODE_UTF16_BIG : UNICODE_UTF16_LITTLE;
        return 2;
    }
    *form = UNICODE_UTF8;
    return starts_with(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
}

void unicode_put(UnicodeDecoder *decoder, int32_t code_point) {
    if (code_point == 0) {
        stop_at_nul(decoder);
        return;
    }
    char encoded[4];
    for (size_t i = 0, count = utf8_encode(code_point, encoded); i < count; i++) {
        put_byte(decoder, encoded[i]);
    }
}

void unicode_decode(UnicodeDecoder *decoder, Str bytes, UnicodeForm form) {
    if (form == UNICODE_UTF8) {
        decode_utf8(decoder, bytes);
    } else {
        decode_utf16(decoder, bytes, form == UNICODE_UTF16_BIG);
    }
}
