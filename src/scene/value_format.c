/* Values as text: in a string's braces, and in messages. */
#include "base/number.h"
#include "base/utf8.h"
#include "platform/c_locale.h"
#include "scene/builtin.h"
#include "scene/value.h"

#include <stdio.h>

#define PRECISION_LIMIT 100
#define DIGITS_SIZE (PRECISION_LIMIT + 320) /* the largest double has 309 digits */
#define DESCRIPTION_BYTES 72

/* Text that grows in the call's arena. Without a call it has a fixed capacity, and is cut there. */
typedef struct {
    const Call *call;
    char *data;
    size_t length, capacity;
    bool cut;
} Text;

static const FormatSpec bare_format = {0};

/* Room for up to `*size` more bytes; `*size` shrinks if the text is cut. */
static char *text_extend(Text *text, size_t *size) {
    size_t needed = text->length + *size;
    if (needed > text->capacity && text->call) {
        size_t doubled = needed < LIMIT_STRING_BYTES / 2 ? needed * 2 : LIMIT_STRING_BYTES;
        text->capacity = doubled > needed ? doubled : needed;
        text->data = memcpy(call_new_string(text->call, text->capacity), text->data, text->length);
    } else if (needed > text->capacity) {
        *size = text->capacity - text->length;
        text->cut = true;
    }
    text->length += *size;
    return text->data + text->length - *size;
}

static void charge(const Text *text, size_t operations) {
    if (text->call) {
        call_charge(text->call, operations);
    }
}

static void put_str(Text *text, Str part) {
    char *room = text_extend(text, &part.length);
    if (part.length) {
        memcpy(room, part.data, part.length);
    }
}

static void put(Text *text, const char *part) {
    put_str(text, str_from(part));
}

static void put_repeated(Text *text, char byte, size_t count) {
    char *room = text_extend(text, &count);
    memset(room, byte, count);
}

static size_t shortfall(const FormatSpec *format, size_t width) {
    return format->width > 0 && (size_t)format->width > width ? (size_t)format->width - width : 0;
}

/* Pads what was written from `start` on. `usual` is the alignment when the format names none. */
static void pad_from(Text *text, size_t start, const FormatSpec *format, char usual) {
    if (format->width <= 0) {
        return;
    }
    size_t length = text->length - start;
    charge(text, length / 4);
    size_t missing = shortfall(format, utf8_grapheme_count((Str){text->data + start, length}));
    char align = format->align ? format->align : usual, fill = format->zero_padded ? '0' : ' ';
    size_t before = align == '>' ? missing : align == '^' ? missing / 2 : 0;
    put_repeated(text, fill, missing);
    memmove(text->data + start + before, text->data + start, length);
    memset(text->data + start, fill, before);
}

static void write_digits(double number, const FormatSpec *format, char out[DIGITS_SIZE]) {
    if (format->style == 'f') {
        number_text_fixed(number, format->has_precision ? format->precision : 6, out, DIGITS_SIZE);
    } else if (format->style == '%') {
        number_text_fixed(number * 100, format->has_precision ? format->precision : 6, out, DIGITS_SIZE);
    } else if (format->style == 'd') {
        number_text_fixed(number == floor(number) ? number : number_round(number), 0, out, DIGITS_SIZE);
    } else if (format->has_precision) {
        LocaleScope scope = c_locale_enter();
        snprintf(out, DIGITS_SIZE, "%.*g", format->precision, number + 0.0);
        c_locale_leave(scope);
    } else {
        /* From ten digits on, the nine that are shown leave no room for decimals. */
        number_text(number_is_whole(number) || fabs(number) >= 1e9 ? number_round(number) : number, out);
    }
}

/* Writes the digits before the point, with zeros in front until they fill `width`. */
static void put_whole_part(Text *text, Str digits, size_t width, bool grouped) {
    size_t count = grouped && width > 0 ? width - (width - 1) / 4 : width;
    count = count > digits.length ? count : digits.length;
    for (size_t left = count; left > 0; left--) {
        put_repeated(text, left > digits.length ? '0' : digits.data[digits.length - left], 1);
        if (grouped && left > 1 && left % 3 == 1) {
            put(text, ",");
        }
    }
}

static void put_number(Text *text, double number, const char *unit, const FormatSpec *format) {
    char room[1 + DIGITS_SIZE];
    room[0] = '+';
    if (format->style == '%' && !isfinite(number * 100)) {
        call_fail(text->call, "this number is too large to write as a percentage");
    }
    write_digits(number, format, room + 1);
    const char *written = format->shows_plus && room[1] != '-' ? room : room + 1;
    unit = format->style == '%' ? "%" : unit;
    charge(text, 4 + strlen(written) + (size_t)format->precision + (size_t)format->width / 4);
    size_t start = text->length, sign = written[0] == '-' || written[0] == '+';
    Str digits = {written + sign, strspn(written + sign, "0123456789")};
    const char *rest = digits.data + digits.length;
    bool zeros = format->zero_padded && !format->align;
    put_str(text, (Str){written, sign});
    put_whole_part(text, digits, zeros ? shortfall(format, sign + strlen(rest) + strlen(unit)) : 0,
                   format->grouped);
    put(text, rest);
    put(text, unit);
    pad_from(text, start, format, '>');
}

static void put_quoted(Text *text, Str string) {
    charge(text, string.length / 4);
    put(text, "\"");
    for (size_t i = 0; i < string.length && !text->cut; i++) {
        char byte = string.data[i];
        if (byte && strchr("\"\\{}\n\t", byte)) {
            put(text, "\\");
        }
        put_repeated(text, byte == '\n' ? 'n' : byte == '\t' ? 't' : byte, 1);
    }
    put(text, "\"");
}

static void put_color(Text *text, Color color) {
    Pixel pixel = color_to_pixel(color);
    char hex[sizeof "#rrggbbaa"];
    snprintf(hex, sizeof hex, "#%08x", (unsigned)__builtin_bswap32(pixel));
    put_str(text, (Str){hex, pixel_alpha(pixel) == 255 ? 7 : 9});
}

static const char *easing_name(const Easing *easing) {
    for (const NamedEasing *named = named_easings; named->name; named++) {
        if (easing_equal(&named->easing, easing)) {
            return named->name;
        }
    }
    return "<easing>";
}

/* For the kinds that are one word long. */
static const char *value_name(Value value) {
    switch (value.kind) {
    case TYPE_BOOL:
        return value.boolean ? "true" : "false";
    case TYPE_WORD:
        return word_name(value.word);
    case TYPE_EASING:
        return easing_name(value.easing);
    case TYPE_NULL:
        return "null";
    case TYPE_NODE:
        return "<node>";
    case TYPE_PAINT:
        return "<gradient>";
    default:
        return "<value>";
    }
}

static bool is_plain_name(Str key) {
    for (size_t i = 0; i < key.length; i++) {
        char byte = key.data[i];
        bool letter = char_lower(byte) >= 'a' && char_lower(byte) <= 'z';
        if (!letter && byte != '_' && !(i > 0 && byte >= '0' && byte <= '9')) {
            return false;
        }
    }
    return key.length > 0;
}

static void put_value(Text *text, Value value, const FormatSpec *format, int depth);

/* A text of fixed capacity needs no check of depth, since every level writes a bracket. */
static void put_items(Text *text, Value value, const FormatSpec *format, int depth) {
    const Items *items = value.items;
    bool record = value.kind == TYPE_RECORD;
    if (text->call) {
        value_check_depth(text->call, depth);
        call_charge(text->call, items->count);
    }
    put(text, !record ? "[" : items->count ? "{ " : "{");
    for (size_t i = 0; i < items->count && !text->cut; i++) {
        put(text, i ? ", " : "");
        if (record) {
            (is_plain_name(items->keys[i]) ? put_str : put_quoted)(text, items->keys[i]);
            put(text, ": ");
        }
        put_value(text, items->values[i], format, depth);
    }
    put(text, !record ? "]" : items->count ? " }" : "}");
}

/* As source would write it; the format goes to each number inside. */
static void put_value(Text *text, Value value, const FormatSpec *format, int depth) {
    if (value.kind == TYPE_NUMBER || value.kind == TYPE_ANGLE) {
        put_number(text, value.number, value.kind == TYPE_ANGLE ? "deg" : "", format);
    } else if (value.kind == TYPE_VECTOR) {
        put(text, "(");
        put_number(text, value.vector.x, "", format);
        put(text, ", ");
        put_number(text, value.vector.y, "", format);
        put(text, ")");
    } else if (value.kind == TYPE_LIST || value.kind == TYPE_RECORD) {
        put_items(text, value, format, depth + 1);
    } else if (value.kind == TYPE_STRING) {
        put_quoted(text, value.string);
    } else if (value.kind == TYPE_COLOR) {
        put_color(text, value.color);
    } else {
        put(text, value_name(value));
    }
}

static bool holds_numbers(Value value) {
    return value.kind == TYPE_NUMBER || value.kind == TYPE_ANGLE || value.kind == TYPE_VECTOR ||
           value.kind == TYPE_LIST || value.kind == TYPE_RECORD;
}

static void check_format(const Call *call, Value value, const FormatSpec *format) {
    if (format->width > 0 && (size_t)format->width > LIMIT_STRING_BYTES) {
        call_fail(call, "a width of %d is more than a string can hold", format->width);
    }
    if (!holds_numbers(value)) {
        if (format->style || format->grouped || format->shows_plus) {
            call_fail(call, "the format `%c` is for numbers, and this is not one",
                      format->style     ? format->style
                      : format->grouped ? ','
                                        : '+');
        }
    } else if (format->has_precision && format->style == 'd') {
        call_fail(call, "the format `d` writes a whole number; for decimals write `.%df`", format->precision);
    } else if (format->has_precision && format->precision > PRECISION_LIMIT) {
        call_fail(call, "a number can be written with at most %d digits after the point", PRECISION_LIMIT);
    }
}

/* On text, a precision is the most characters to keep. */
static size_t kept_length(Str string, const FormatSpec *format) {
    size_t offset = format->has_precision ? 0 : string.length;
    for (int i = 0; i < format->precision && offset < string.length; i++) {
        utf8_next_grapheme(string, &offset);
    }
    return offset;
}

Str value_format(const Call *call, Value value, const FormatSpec *format) {
    format = format ? format : &bare_format;
    check_format(call, value, format);
    if (value.kind == TYPE_STRING && format->width == 0 && !format->has_precision) {
        return value.string;
    }
    enum {
        FIRST_CAPACITY = 23
    };
    Text text = {.call = call, .data = call_new_string(call, FIRST_CAPACITY), .capacity = FIRST_CAPACITY};
    if (value.kind == TYPE_STRING) {
        put_str(&text, value.string);
    } else {
        put_value(&text, value, format, 0);
    }
    if (!holds_numbers(value)) {
        text.length = kept_length((Str){text.data, text.length}, format);
        charge(&text, text.length / 4);
        pad_from(&text, 0, format, '<');
    }
    return (Str){text.data, text.length};
}

void value_describe(Value value, Buffer *out) {
    char bytes[DESCRIPTION_BYTES];
    Text text = {.data = bytes, .capacity = sizeof bytes};
    put_value(&text, value, &bare_format, 0);
    buffer_append(out, bytes, utf8_valid_prefix((Str){bytes, text.length}));
    buffer_append_text(out, text.cut ? "..." : "");
}
