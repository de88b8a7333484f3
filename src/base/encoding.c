#include "base/encoding.h"

#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>

typedef struct {
    const char *name; /* iconv's */
    Str bom;
    size_t unit_size;
    bool is_big_endian;
} EncodingInfo;

/* UTF-32 comes before UTF-16, whose little-endian mark is the start of its own. */
static const EncodingInfo encodings[] = {
    [ENCODING_UTF8] = {"UTF-8", {"\xef\xbb\xbf", 3}, 1, false},
    [ENCODING_CP437] = {"CP437", {0}, 1, false},
    [ENCODING_LATIN1] = {"ISO-8859-1", {0}, 1, false},
    [ENCODING_CP1252] = {"CP1252", {0}, 1, false},
    [ENCODING_UTF32LE] = {"UTF-32LE", {"\xff\xfe\0\0", 4}, 4, false},
    [ENCODING_UTF32BE] = {"UTF-32BE", {"\0\0\xfe\xff", 4}, 4, true},
    [ENCODING_UTF16LE] = {"UTF-16LE", {"\xff\xfe", 2}, 2, false},
    [ENCODING_UTF16BE] = {"UTF-16BE", {"\xfe\xff", 2}, 2, true},
};

size_t encoding_read_bom(Str bytes, Encoding *encoding) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        Str bom = encodings[i].bom;
        if (bom.length > 0 && bytes.length >= bom.length && memcmp(bytes.data, bom.data, bom.length) == 0) {
            *encoding = (Encoding)i;
            return bom.length;
        }
    }
    return 0;
}

size_t encoding_unit_size(Encoding encoding) {
    return encodings[encoding].unit_size;
}

uint32_t encoding_unit_at(Encoding encoding, const char *bytes) {
    const EncodingInfo *info = &encodings[encoding];
    uint32_t unit = 0;
    for (size_t i = 0; i < info->unit_size; i++) {
        unit = unit << 8 | (uint8_t)bytes[info->is_big_endian ? i : info->unit_size - 1 - i];
    }
    return unit;
}

/* A unit of one or two bytes gives at most three. */
size_t encoding_room(Encoding encoding, size_t length) {
    size_t unit_size = encoding_unit_size(encoding);
    return (encoding == ENCODING_UTF8 || unit_size == 4 ? length : length / unit_size * 3) + 1;
}

static size_t copy_utf8(Str bytes, char *room, DecodedText *decoded) {
    size_t valid = utf8_valid_prefix(bytes);
    if (valid > 0) {
        memcpy(room, bytes.data, valid);
    }
    if (valid < bytes.length) {
        snprintf(decoded->problem, sizeof decoded->problem, "the byte 0x%02x is not valid UTF-8",
                 (uint8_t)bytes.data[valid]);
    }
    return valid;
}

static size_t convert(iconv_t converter, Encoding encoding, Str bytes, char *room, DecodedText *decoded) {
    char *in = (char *)bytes.data, *out = room;
    size_t in_left = bytes.length, out_left = encoding_room(encoding, bytes.length);
    while (in_left > 0 && iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1) {
        if (encoding != ENCODING_CP1252) {
            snprintf(decoded->problem, sizeof decoded->problem,
                     errno == EINVAL ? "the %.6s text ends in the middle of a character"
                                     : "these bytes are not valid %.6s",
                     encodings[encoding].name);
            break;
        }
        /* iconv refuses the five bytes that the code page leaves out. Windows reads them as Latin-1. */
        size_t count = utf8_encode((uint8_t)*in++, out);
        in_left--;
        out += count;
        out_left -= count;
    }
    return (size_t)(out - room);
}

/* Turns CRLF into LF, and any other CR into `lone_return`, and returns the new length. */
static size_t unify_line_ends(char *text, size_t length, char lone_return) {
    char *out = memchr(text, '\r', length);
    if (!out) {
        return length;
    }
    for (const char *in = out, *end = text + length; in < end; in++) {
        bool is_pair = *in == '\r' && in + 1 < end && in[1] == '\n';
        in += is_pair;
        *out++ = *in == '\r' ? lone_return : *in;
    }
    return (size_t)(out - text);
}

bool encoding_decode(Encoding encoding, Str bytes, char *room, DecodedText *decoded) {
    return encoding_decode_keeping(encoding, bytes, 0, room, decoded);
}

bool encoding_decode_keeping(Encoding encoding, Str bytes, unsigned kept, char *room, DecodedText *decoded) {
    *decoded = (DecodedText){0};
    size_t length = 0;
    if (encoding == ENCODING_UTF8) {
        length = copy_utf8(bytes, room, decoded);
    } else {
        iconv_t converter = iconv_open("UTF-8", encodings[encoding].name);
        if ((intptr_t)converter != -1) {
            length = convert(converter, encoding, bytes, room, decoded);
            iconv_close(converter);
        } else if (errno == ENOMEM) {
            return false;
        } else {
            snprintf(decoded->problem, sizeof decoded->problem, "this system's iconv cannot read %s",
                     encodings[encoding].name);
        }
    }
    const char *nul = kept & KEEP_NULS ? NULL : memchr(room, '\0', length);
    if (nul) {
        length = (size_t)(nul - room);
        decoded->at_nul = true;
        snprintf(decoded->problem, sizeof decoded->problem, "this is not text: " NUL_CAUSE);
    }
    decoded->text = (Str){room, unify_line_ends(room, length, kept & KEEP_RETURNS ? '\r' : '\n')};
    room[decoded->text.length] = '\0';
    return true;
}
