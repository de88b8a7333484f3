#include "base/number.h"

#include "platform/c_locale.h"

#include <stdio.h>
#include <stdlib.h>

double number_modulo(double value, double divisor) {
    double rest = fmod(value, divisor);
    if (rest != 0 && (rest < 0) != (divisor < 0)) {
        rest += divisor;
    }
    return number_equal(rest, 0) || number_equal(rest, divisor) ? 0 : rest;
}

void number_sin_cos(double degrees, double *sine, double *cosine) {
    static const double quarter_sines[] = {0, 1, 0, -1};
    double turn = fmod(degrees, 360);
    double quarters = round(turn / 90);
    if (number_equal(turn, quarters * 90)) {
        int quarter = (int)quarters + 4;
        *sine = quarter_sines[quarter % 4];
        *cosine = quarter_sines[(quarter + 1) % 4];
        return;
    }
    *sine = sin(turn * (NUMBER_PI / 180));
    *cosine = cos(turn * (NUMBER_PI / 180));
}

double number_direction(double x, double y) {
    return atan2(y + 0.0, x + 0.0) * (180 / NUMBER_PI); /* adding 0 turns -0 into 0 */
}

static bool is_digit_at(Str text, size_t offset) {
    return offset < text.length && text.data[offset] >= '0' && text.data[offset] <= '9';
}

static bool is_one_of_at(Str text, size_t offset, char one, char other) {
    return offset < text.length && (text.data[offset] == one || text.data[offset] == other);
}

static size_t digits_end(Str text, size_t offset) {
    while (is_digit_at(text, offset)) {
        offset++;
    }
    return offset;
}

/* strtod alone would also take spaces, hexadecimal, `inf` and `nan`, and `0x10` is a size here. */
static size_t decimal_length(Str text) {
    size_t end = is_one_of_at(text, 0, '+', '-');
    if (!is_digit_at(text, end + is_one_of_at(text, end, '.', '.'))) {
        return 0;
    }
    end = digits_end(text, end);
    if (is_one_of_at(text, end, '.', '.')) {
        end = digits_end(text, end + 1);
    }
    size_t exponent = end + 1 + is_one_of_at(text, end + 1, '+', '-');
    return is_one_of_at(text, end, 'e', 'E') && is_digit_at(text, exponent) ? digits_end(text, exponent)
                                                                            : end;
}

/* Up to 15 digits and their power of ten are both exact doubles, so one division gives what strtod would.
 * Without this, a scene whose paths change in every frame takes a quarter more instructions. */
static bool divide_exactly(Str number, double *value) {
    if (number.length > 15) {
        return false;
    }
    double digits = 0, power = 1;
    bool in_fraction = false;
    for (size_t i = is_one_of_at(number, 0, '+', '-'); i < number.length; i++) {
        if (is_digit_at(number, i)) {
            digits = digits * 10 + (number.data[i] - '0');
            power *= in_fraction ? 10 : 1;
        } else if (number.data[i] == '.') {
            in_fraction = true;
        } else {
            return false;
        }
    }
    *value = (number.data[0] == '-' ? -digits : digits) / power;
    return true;
}

size_t number_scan(Str text, double *value) {
    size_t length = decimal_length(text);
    if (length == 0 || divide_exactly((Str){text.data, length}, value)) {
        return length;
    }
    char room[64];
    char *copy = length < sizeof room ? room : malloc(length + 1); /* `text` need not end in NUL */
    if (!copy) {
        return 0;
    }
    memcpy(copy, text.data, length);
    copy[length] = '\0';
    LocaleScope scope = c_locale_enter();
    *value = strtod(copy, NULL);
    c_locale_leave(scope);
    if (copy != room) {
        free(copy);
    }
    return length;
}

const char *number_text(double value, char out[NUMBER_TEXT_SIZE]) {
    if (fabs(value) < 1e15 && value == floor(value)) {
        snprintf(out, NUMBER_TEXT_SIZE, "%lld", (long long)value);
        return out;
    }
    LocaleScope scope = c_locale_enter();
    snprintf(out, NUMBER_TEXT_SIZE, fabs(value) < 1e21 && value == floor(value) ? "%.0f" : "%.9g",
             isnan(value) ? fabs(value) : value);
    c_locale_leave(scope);
    return out;
}

static bool rounds_to_zero(double value, int decimals) {
    char text[400]; /* the smallest double has 323 zeros after the point */
    snprintf(text, sizeof text, "%.*f", decimals, fabs(value));
    return text[strspn(text, "0.")] == '\0';
}

/* As printf, many times as fast. It gives 0 for what is too long, or too near a tie for doubles to settle. */
static size_t fixed_text_quickly(double value, int decimals, char *out, size_t size) {
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    char text[24], *end = text + sizeof text, *start = end;
    if (decimals < 0 || decimals > 6 || size <= sizeof text) {
        return 0;
    }
    double scaled = fabs(value) * scales[decimals], nearest = floor(scaled + 0.5);
    if (!(scaled < 1e12 && fabs(scaled - nearest) < 0.499)) {
        return 0;
    }
    uint64_t digits = (uint64_t)nearest;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + digits % 10);
    }
    if (value < 0 && nearest > 0) {
        *--start = '-';
    }
    size_t length = (size_t)(end - start);
    memcpy(out, start, length);
    out[length] = '\0';
    return length;
}

size_t number_text_fixed(double value, int decimals, char *out, size_t size) {
    size_t quick = fixed_text_quickly(value, decimals, out, size);
    if (quick > 0) {
        return quick;
    }
    LocaleScope scope = c_locale_enter();
    if (value <= 0 && value > -1 && rounds_to_zero(value, decimals)) {
        value = 0;
    }
    int length = snprintf(out, size, "%.*f", decimals, value);
    c_locale_leave(scope);
    return length < 0 ? 0 : (size_t)length;
}
