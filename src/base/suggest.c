#include "base/suggest.h"

#define LONGEST_NAME 96

static int folded(Str text, size_t index) {
    int byte = (unsigned char)text.data[index];
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t edit_distance(Str a, Str b) {
    uint8_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a.length; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            size_t cost = i + j;
            if (i > 0 && j > 0) {
                cost = smaller(smaller(above[j], row[j - 1]) + 1,
                               above[j - 1] + (folded(a, i - 1) != folded(b, j - 1)));
            }
            if (i > 1 && j > 1 && folded(a, i - 1) == folded(b, j - 2) &&
                folded(a, i - 2) == folded(b, j - 1)) {
                cost = smaller(cost, two_above[j - 2] + 1);
            }
            row[j] = (uint8_t)cost;
        }
    }
    return rows[a.length % 3][b.length];
}

/* `easeInOut` for `ease_in_out` */
static bool is_camel_case_of(Str typed, Str candidate) {
    size_t at = 0;
    for (size_t i = 0; i < candidate.length; i++) {
        bool starts_word = at < typed.length && folded(typed, at) != (unsigned char)typed.data[at];
        if (candidate.data[i] == '_' && starts_word) {
            continue;
        }
        if (at == typed.length || folded(typed, at++) != folded(candidate, i)) {
            return false;
        }
    }
    return at == typed.length && at < candidate.length;
}

void suggestion_offer(Suggestion *suggestion, Str candidate) {
    Str typed = suggestion->typed;
    if (candidate.length <= LONGEST_NAME && is_camel_case_of(typed, candidate)) {
        suggestion->best = candidate;
        suggestion->distance = 0;
        return;
    }
    size_t shorter = smaller(typed.length, candidate.length);
    size_t longer = typed.length + candidate.length - shorter;
    size_t allowed = smaller(longer / 3, 3); /* so names of one or two letters match only but for case */
    if (shorter == 0 || longer > LONGEST_NAME || longer - shorter > allowed) {
        return;
    }
    size_t distance = edit_distance(typed, candidate);
    if (distance <= allowed && (!suggestion->best.data || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
