#include "base/utf8.h"

#include <utf8proc.h>

#define EMOJI_PRESENTATION 0xfe0f
#define LONGEST_EQUIVALENT 255

int32_t utf8_next(Str text, size_t *offset) {
    if (*offset >= text.length) {
        return -1;
    }
    const uint8_t *bytes = (const uint8_t *)text.data + *offset;
    int32_t code_point = *bytes;
    utf8proc_ssize_t used = 1;
    if (code_point >= 0x80) {
        used = utf8proc_iterate(bytes, (utf8proc_ssize_t)(text.length - *offset), &code_point);
    }
    *offset += used > 0 ? (size_t)used : 1;
    return used > 0 ? code_point : -1;
}

size_t utf8_encode(int32_t code_point, char out[4]) {
    int32_t valid = utf8proc_codepoint_valid(code_point) ? code_point : 0xfffd;
    return (size_t)utf8proc_encode_char(valid, (uint8_t *)out);
}

size_t utf8_valid_prefix(Str text) {
    for (size_t offset = 0; offset < text.length;) {
        size_t start = offset;
        if ((uint8_t)text.data[offset] < 0x80) {
            offset++;
        } else if (utf8_next(text, &offset) < 0) {
            return start;
        }
    }
    return text.length;
}

static bool is_lone_ascii(Str text, size_t offset) {
    uint8_t byte = (uint8_t)text.data[offset];
    return byte < 0x80 && byte != '\r' &&
           (offset + 1 == text.length || (uint8_t)text.data[offset + 1] < 0x80);
}

Str utf8_next_grapheme(Str text, size_t *offset) {
    size_t start = *offset;
    if (start >= text.length) {
        return (Str){"", 0};
    }
    if (is_lone_ascii(text, start)) {
        ++*offset;
        return (Str){text.data + start, 1};
    }
    int32_t state = 0;
    for (int32_t previous = utf8_next(text, offset); previous >= 0;) {
        size_t after = *offset;
        int32_t next = utf8_next(text, &after);
        if (next < 0 || utf8proc_grapheme_break_stateful(previous, next, &state)) {
            break;
        }
        previous = next;
        *offset = after;
    }
    return (Str){text.data + start, *offset - start};
}

size_t utf8_grapheme_count(Str text) {
    size_t count = 0;
    for (size_t offset = 0; offset < text.length; count++) {
        utf8_next_grapheme(text, &offset);
    }
    return count;
}

static bool is_flag_letter(int32_t code_point) {
    return code_point >= 0x1f1e6 && code_point <= 0x1f1ff;
}

static bool has_emoji_form(int32_t code_point) {
    bool keycap = (code_point >= '0' && code_point <= '9') || code_point == '#' || code_point == '*';
    return keycap ||
           utf8proc_get_property(code_point)->boundclass == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC;
}

int utf8_grapheme_width(Str grapheme) {
    if (grapheme.length == 1) {
        return (uint8_t)grapheme.data[0] >= ' ' && grapheme.data[0] != 0x7f;
    }
    int width = 0;
    int32_t previous = 0;
    for (size_t offset = 0; offset < grapheme.length;) {
        int32_t code_point = utf8_next(grapheme, &offset);
        if (code_point < 0) {
            return 1;
        }
        if ((code_point == EMOJI_PRESENTATION && has_emoji_form(previous)) ||
            (is_flag_letter(code_point) && is_flag_letter(previous))) {
            return 2;
        }
        int own = utf8_is_control(code_point) ? 0 : utf8proc_charwidth(code_point);
        width = own > width ? own : width;
        previous = code_point;
    }
    return width;
}

/* Returns how many code points it has in NFD, or 0 if that cannot be told. */
static size_t decompose(Str text, utf8proc_int32_t out[LONGEST_EQUIVALENT]) {
    utf8proc_ssize_t count =
        utf8proc_decompose((const uint8_t *)text.data, (utf8proc_ssize_t)text.length, out, LONGEST_EQUIVALENT,
                           UTF8PROC_STABLE | UTF8PROC_DECOMPOSE);
    return count > 0 && count <= LONGEST_EQUIVALENT ? (size_t)count : 0;
}

bool utf8_equivalent(Str a, Str b) {
    if (a.length > LONGEST_EQUIVALENT || b.length > LONGEST_EQUIVALENT || str_equal(a, b)) {
        return str_equal(a, b);
    }
    size_t same = 0;
    while (same < a.length && same < b.length && a.data[same] == b.data[same]) {
        same++;
    }
    if (same == a.length || same == b.length || ((uint8_t)a.data[same] | (uint8_t)b.data[same]) < 0x80) {
        return false;
    }
    utf8proc_int32_t first[LONGEST_EQUIVALENT], second[LONGEST_EQUIVALENT];
    size_t count = decompose(a, first);
    return count > 0 && count == decompose(b, second) && memcmp(first, second, count * sizeof *first) == 0;
}

size_t utf8_equivalence_work(Str a, Str b) {
    return a.length > LONGEST_EQUIVALENT || b.length > LONGEST_EQUIVALENT ? 1 : a.length + b.length;
}

bool utf8_is_line_break(int32_t code) {
    return (code >= '\n' && code <= '\r') || code == 0x85 || code == 0x2028 || code == 0x2029;
}

bool utf8_is_control(int32_t code_point) {
    return (code_point >= 0 && code_point < 0x20) || (code_point >= 0x7f && code_point <= 0x9f) ||
           (code_point >= 0x202a && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

void utf8_append_printable(Buffer *out, Str text) {
    for (size_t offset = 0; offset < text.length;) {
        size_t start = offset;
        int32_t code_point = utf8_next(text, &offset);
        if (code_point == '\n' || code_point == '\t') {
            buffer_append_text(out, code_point == '\n' ? "\\n" : "\\t");
        } else if (code_point < 0) {
            buffer_format(out, "\\x%02x", (uint8_t)text.data[start]);
        } else if (utf8_is_control(code_point)) {
            buffer_format(out, "\\u{%x}", (unsigned)code_point);
        } else {
            buffer_append(out, text.data + start, offset - start);
        }
    }
}

void utf8_append_json(Buffer *out, Str text) {
    buffer_append_byte(out, '"');
    for (size_t offset = 0; offset < text.length;) {
        size_t start = offset;
        int32_t code_point = utf8_next(text, &offset);
        if (code_point == '"' || code_point == '\\' || code_point == '\n') {
            buffer_append_byte(out, '\\');
            buffer_append_byte(out, code_point == '\n' ? 'n' : code_point);
        } else if (code_point < 0 || utf8_is_control(code_point)) {
            buffer_format(out, "\\u%04x", code_point < 0 ? 0xfffdU : (unsigned)code_point);
        } else {
            buffer_append(out, text.data + start, offset - start);
        }
    }
    buffer_append_byte(out, '"');
}
