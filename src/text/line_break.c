/* Where lines may break: a small part of Unicode's line breaking rules. */
#include "text/setter.h"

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

static double pen_after(const TextSetter *setter, size_t index, double x) {
    return setter->codes[index] == '\t' ? text_next_tab_stop(setter, x) : x + setter->chars[index].advance;
}

/* Of `code` on its own, in the style of the character at `index`. */
static double lone_advance(const TextSetter *setter, size_t index, uint32_t code) {
    const TextChar *like = &setter->chars[index];
    if (setter->request->on_grid) {
        return 1;
    }
    (void)font_face_vary(like->face, like->variation); /* shaping the line will fail likewise */
    return font_face_advance(like->face, code, 0.5) *
               text_span_size(setter, text_setter_span(setter, index)) +
           setter->spacing;
}

/* Whether a word may be split before `index`, where the pen is at `x`. */
static bool may_split_before(const TextSetter *setter, size_t index, double x, double width) {
    const uint32_t *codes = setter->codes;
    if (index < 2 || !setter->chars[index].starts_grapheme || is_breaking_space(codes[index - 2])) {
        return false;
    }
    if (codes[index - 1] == SOFT_HYPHEN) {
        return !number_less(width,
                            x - setter->chars[index - 1].advance + lone_advance(setter, index - 1, '-'));
    }
    return setter->chars[index].starts_cluster && codes[index] != '/' && !is_no_break(codes[index]);
}

/* The places at which a line could end. One that is not found is the line's start. */
typedef struct {
    size_t overflow; /* the first cluster that doesn't fit */
    size_t word;     /* the last place between words */
    size_t hyphen;   /* the last after a soft hyphen */
    size_t slash;    /* the last after a slash */
} LineEnds;

static LineEnds line_ends_find(const TextSetter *setter, size_t start, double width) {
    LineEnds ends = {start, start, start, start};
    bool visible = false;
    double x = 0;
    for (size_t i = start; i < setter->count; i++) {
        uint32_t code = setter->codes[i];
        if (i >= start + 2 && (setter->codes[i - 1] == SOFT_HYPHEN || setter->codes[i - 1] == '/') &&
            !is_breaking_space(code) && may_split_before(setter, i, x, width)) {
            *(setter->codes[i - 1] == '/' ? &ends.slash : &ends.hyphen) = i;
        }
        if (!setter->chars[i].starts_cluster) {
            continue;
        }
        x = pen_after(setter, i, x);
        if (is_breaking_space(code)) {
            continue;
        }
        if (visible && may_break_before(setter->codes, i)) {
            ends.word = i;
        }
        if (i > start && number_less(width, x)) {
            ends.overflow = i;
            break;
        }
        visible = true;
    }
    return ends;
}

static bool word_is_too_wide(const TextSetter *setter, size_t start, double width) {
    LineEnds ends = line_ends_find(setter, start, width);
    return ends.overflow > start && ends.word == start;
}

/* The paragraph's last spaces count, but only as far as they fit. */
static size_t last_line_end(const TextSetter *setter, size_t start, double width) {
    double x = 0;
    size_t end = start;
    for (; end < setter->count; end++) {
        x = pen_after(setter, end, x);
        if (number_less(width, x) && is_breaking_space(setter->codes[end])) {
            break;
        }
    }
    return end;
}

static bool hyphen_show(TextSetter *setter, size_t index) {
    TextChar *after = &setter->chars[index + 1];
    if (!after->starts_cluster) { /* a ligature ran across it */
        after->starts_cluster = true;
        after->advance = lone_advance(setter, index + 1, setter->codes[index + 1]);
    }
    setter->codes[index] = '-';
    setter->chars[index].starts_item = false;
    setter->chars[index].advance = lone_advance(setter, index, '-');
    return setter->request->on_grid || text_choose_faces(setter, index, index + 1);
}

/* A soft hyphen asks for a break, but a slash doesn't: "and/or" stays whole if any line can hold it. A word
 * that none can hold, and that has neither, is cut. */
bool text_break_line(TextSetter *setter, size_t start, double width, LineBreak *found) {
    LineEnds ends = line_ends_find(setter, start, width);
    if (ends.overflow == start) {
        *found = (LineBreak){last_line_end(setter, start, width), setter->count};
        return true;
    }
    if (ends.slash > ends.word && ends.slash > ends.hyphen &&
        (ends.word == start || word_is_too_wide(setter, ends.word, width))) {
        *found = (LineBreak){ends.slash, ends.slash};
        return true;
    }
    if (ends.hyphen > ends.word) {
        *found = (LineBreak){ends.hyphen, ends.hyphen};
        return hyphen_show(setter, ends.hyphen - 1);
    }
    found->end = found->next = ends.word > start ? ends.word : ends.overflow;
    while (found->end > start && is_breaking_space(setter->codes[found->end - 1])) {
        found->end--;
    }
    return true;
}
