/* Where lines may break: a small part of Unicode's line breaking rules. */
#include "base/number.h"
#include "text/setter.h"

#include <utf8proc.h>

enum {
    ZERO_WIDTH_SPACE = 0x200b,
    WORD_JOINER = 0x2060
};

static bool is_no_break(uint32_t code) {
    return code == 0xa0 || code == 0x2007 || code == 0x202f || code == WORD_JOINER;
}

static bool is_breaking_space(uint32_t code) {
    if (code < 0x80) {
        return code == ' ' || code == '\t';
    }
    return code == ZERO_WIDTH_SPACE ||
           (utf8proc_category((int32_t)code) == UTF8PROC_CATEGORY_ZS && !is_no_break(code));
}

static bool is_dash(uint32_t code) {
    return code == '-' || code == 0x2010 || code == 0x2013 || code == 0x2014;
}

static bool is_letter(uint32_t code) {
    utf8proc_category_t category = utf8proc_category((int32_t)code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

/* Chinese, Japanese and Korean break between any two characters, but punctuation stays with its word. */
static bool breaks_between_wide(uint32_t before, uint32_t after) {
    if ((before | after) < 0x80 ||
        (utf8proc_charwidth((int32_t)before) != 2 && utf8proc_charwidth((int32_t)after) != 2)) {
        return false;
    }
    utf8proc_category_t left = utf8proc_category((int32_t)before);
    utf8proc_category_t right = utf8proc_category((int32_t)after);
    return left != UTF8PROC_CATEGORY_PS && left != UTF8PROC_CATEGORY_PI && right != UTF8PROC_CATEGORY_PE &&
           right != UTF8PROC_CATEGORY_PF && right != UTF8PROC_CATEGORY_PO && right != UTF8PROC_CATEGORY_LM &&
           !is_no_break(before) && !is_no_break(after);
}

/* `index` is past the line's first visible character, and is no space itself. */
static bool may_break_before(const uint32_t *codes, size_t index) {
    uint32_t before = codes[index - 1];
    if (is_breaking_space(before)) {
        return true;
    }
    if (is_dash(before)) {
        return index >= 2 && is_letter(codes[index - 2]) && is_letter(codes[index]);
    }
    return breaks_between_wide(before, codes[index]);
}

double text_next_tab_stop(const TextSetter *setter, double x) {
    return (number_floor(x / setter->tab_width) + 1) * setter->tab_width;
}

size_t text_break_line(const TextSetter *setter, size_t start, double width, size_t *end) {
    size_t next = start; /* the last place to break */
    bool visible = false;
    double x = 0;
    for (size_t i = start; i < setter->count; i++) {
        if (!setter->chars[i].starts_cluster) {
            continue;
        }
        uint32_t code = setter->codes[i];
        x = code == '\t' ? text_next_tab_stop(setter, x) : x + setter->chars[i].advance;
        if (is_breaking_space(code)) {
            continue;
        }
        if (visible && may_break_before(setter->codes, i)) {
            next = i;
        }
        if (i > start && number_less(width, x)) {
            next = next > start ? next : i; /* a word wider than the line is cut */
            for (*end = next; *end > start && is_breaking_space(setter->codes[*end - 1]);) {
                --*end;
            }
            return next;
        }
        visible = true;
    }
    /* The paragraph's last spaces count, but only as far as they fit. */
    x = 0;
    for (*end = start; *end < setter->count; ++*end) {
        uint32_t code = setter->codes[*end];
        x = code == '\t' ? text_next_tab_stop(setter, x) : x + setter->chars[*end].advance;
        if (number_less(width, x) && is_breaking_space(code)) {
            break;
        }
    }
    return setter->count;
}
