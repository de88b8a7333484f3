/* Classifies extensions, and compares the numbers in file names. */
#include "reel/names.h"

#include "codec/format.h"
#include "platform/path.h"

static const char stray_extensions[] =
    "json md xml xmp yaml yml toml csv log ini db meta import anim d sh py html pdf "
    "zip bak orig old tmp swp part crdownload";

size_t name_stem_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && dot[1 + strspn(dot + 1, "0123456789")] ? (size_t)(dot - name) : strlen(name);
}

static Str extension_with_dot(const char *path) {
    const char *name = path + path_folder_length(path);
    return str_from(name + name_stem_length(name));
}

bool have_one_extension(const char *a, const char *b) {
    return str_equal_any_case(extension_with_dot(a), extension_with_dot(b));
}

ExtensionKind path_extension_kind(const char *path) {
    const char *name = path + path_folder_length(path);
    size_t length = strlen(name), stem = name_stem_length(name);
    if (length > 0 && name[length - 1] == '~') {
        return EXTENSION_STRAY;
    }
    if (stem == length) {
        return EXTENSION_NONE;
    }
    const Format *format = format_of_path(name);
    if (format && !format->is_video) {
        return format->is_text ? EXTENSION_TEXT : EXTENSION_IMAGE;
    }
    return extension_is_among(path_extension(name), stray_extensions) ? EXTENSION_STRAY : EXTENSION_UNKNOWN;
}

static size_t skip_digits(Str text, size_t at) {
    while (at < text.length && is_decimal_digit(text.data[at])) {
        at++;
    }
    return at;
}

Str digits_next(Str *rest) {
    size_t start = 0;
    while (start < rest->length && !is_decimal_digit(rest->data[start])) {
        start++;
    }
    size_t end = skip_digits(*rest, start);
    Str digits = {rest->data + start, end - start};
    *rest = (Str){rest->data + end, rest->length - end};
    return digits;
}

static Str without_leading_zeros(Str digits) {
    while (digits.length > 0 && digits.data[0] == '0') {
        digits = (Str){digits.data + 1, digits.length - 1};
    }
    return digits;
}

int digits_compare(Str a, Str b) {
    a = without_leading_zeros(a);
    b = without_leading_zeros(b);
    if (a.length != b.length) {
        return a.length < b.length ? -1 : 1;
    }
    return memcmp(a.data, b.data, a.length);
}

static int digit_from_right(Str digits, size_t place) {
    return place < digits.length ? digits.data[digits.length - 1 - place] - '0' : 0;
}

bool digits_are_consecutive(Str a, Str b) {
    int carry = 1;
    for (size_t place = 0; place < a.length || place < b.length; place++) {
        int sum = digit_from_right(a, place) + carry;
        if (sum % 10 != digit_from_right(b, place)) {
            return false;
        }
        carry = sum / 10;
    }
    return carry == 0;
}

/* The next byte, with a whole number as one '0'; -1 at the end. */
static int shape_next(Str stem, size_t *at) {
    if (*at == stem.length) {
        return -1;
    }
    if (is_decimal_digit(stem.data[*at])) {
        *at = skip_digits(stem, *at);
        return '0';
    }
    return (unsigned char)stem.data[(*at)++];
}

int stem_compare_shapes(Str a, Str b) {
    size_t in_a = 0, in_b = 0;
    for (;;) {
        int left = shape_next(a, &in_a), right = shape_next(b, &in_b);
        if (left != right || left < 0) {
            return left - right;
        }
    }
}

int stem_first_difference(Str a, Str b, int *order) {
    *order = 0;
    for (int index = 0; a.length > 0; index++) {
        Str left = digits_next(&a), right = digits_next(&b);
        *order = digits_compare(left, right);
        if (*order != 0) {
            return index;
        }
    }
    return -1;
}
