#include "base/number.h"

#include "platform/c_locale.h"

#include <stdio.h>
#include <stdlib.h>

/* No double needs more digits than this to settle its rounding. */
#define KEPT_DIGITS 780
#define EXPONENT_CAP 1000000000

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

/* digits × 10^exponent. With no decimal point in it, strtod reads it alike in every locale. */
typedef struct {
    char digits[KEPT_DIGITS + 32];
    size_t count;
    long long exponent;
} Decimal;

static bool is_digit_at(Str text, size_t offset) {
    return offset < text.length && text.data[offset] >= '0' && text.data[offset] <= '9';
}

static bool is_one_of_at(Str text, size_t offset, char one, char other) {
    return offset < text.length && (text.data[offset] == one || text.data[offset] == other);
}

static size_t scan_digits(Str text, size_t offset, Decimal *decimal) {
    for (; is_digit_at(text, offset); offset++) {
        char digit = text.data[offset];
        if (decimal->count == KEPT_DIGITS) {
            decimal->exponent++;
            if (digit != '0') {
                decimal->digits[KEPT_DIGITS - 1] |= 1; /* enough to break a tie */
            }
        } else if (decimal->count > 0 || digit != '0') {
            decimal->digits[decimal->count++] = digit;
        }
    }
    return offset;
}

static size_t scan_exponent(Str text, size_t start, Decimal *decimal) {
    size_t offset = start + 1 + is_one_of_at(text, start + 1, '+', '-');
    if (!is_one_of_at(text, start, 'e', 'E') || !is_digit_at(text, offset)) {
        return start;
    }
    long long exponent = 0;
    for (; is_digit_at(text, offset); offset++) {
        exponent = exponent < EXPONENT_CAP ? exponent * 10 + (text.data[offset] - '0') : exponent;
    }
    decimal->exponent += text.data[start + 1] == '-' ? -exponent : exponent;
    return offset;
}

static double decimal_value(Decimal *decimal) {
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    if (decimal->count == 0) {
        return 0;
    }
    if (decimal->count <= 15 && decimal->exponent <= 0 && -decimal->exponent < (long long)COUNT_OF(powers)) {
        double whole = 0; /* both sides of the division are exact, so it rounds correctly */
        for (size_t i = 0; i < decimal->count; i++) {
            whole = whole * 10 + (decimal->digits[i] - '0');
        }
        return whole / powers[-decimal->exponent];
    }
    snprintf(decimal->digits + decimal->count, sizeof decimal->digits - decimal->count, "e%lld",
             decimal->exponent);
    return strtod(decimal->digits, NULL);
}

size_t number_scan(Str text, double *value) {
    size_t offset = is_one_of_at(text, 0, '+', '-');
    if (!is_digit_at(text, offset + is_one_of_at(text, offset, '.', '.'))) {
        return 0;
    }
    Decimal decimal;
    decimal.count = 0;
    decimal.exponent = 0;
    offset = scan_digits(text, offset, &decimal);
    if (is_one_of_at(text, offset, '.', '.')) {
        size_t fraction = offset + 1;
        offset = scan_digits(text, fraction, &decimal);
        decimal.exponent -= (long long)(offset - fraction);
    }
    offset = scan_exponent(text, offset, &decimal);
    double magnitude = decimal_value(&decimal);
    *value = text.data[0] == '-' ? -magnitude : magnitude;
    return offset;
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

size_t number_text_fixed(double value, int decimals, char *out, size_t size) {
    LocaleScope scope = c_locale_enter();
    if (value <= 0 && value > -1 && rounds_to_zero(value, decimals)) {
        value = 0;
    }
    int length = snprintf(out, size, "%.*f", decimals, value);
    c_locale_leave(scope);
    return length < 0 ? 0 : (size_t)length;
}
