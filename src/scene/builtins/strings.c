/* The built-in functions that join and rewrite strings. */
#include "base/utf8.h"
#include "scene/builtins/groups.h"

#include <utf8proc.h>

#define CAPITAL_SIGMA 0x3a3
#define FINAL_SIGMA 0x3c2
#define DOTTED_CAPITAL_I 0x130
#define COMBINING_DOT 0x307
/* The most code points that one becomes in another case. */
#define MOST_MAPPED 3

/* Each function runs twice: without `out` to measure its result, and then to write it. */
static size_t put(char *out, size_t at, Str part) {
    if (out && part.length > 0) {
        memcpy(out + at, part.data, part.length);
    }
    return at + part.length;
}

static Value call_join(const Call *call) {
    const Items *list = call->args[0].items;
    Str separator = call->args[1].string;
    call_charge(call, list->count);
    Str *parts = arena_array(call->arena, list->count, sizeof *parts);
    size_t length = 0;
    for (size_t i = 0; i < list->count; i++) {
        TypeKind kind = list->values[i].kind;
        if (kind == TYPE_NODE || kind == TYPE_EASING || kind == TYPE_PAINT) {
            call_fail(call, "`join` can't put a node, an easing or a gradient in a string");
        }
        parts[i] = value_format(call, list->values[i], NULL);
        length += parts[i].length + (i > 0 ? separator.length : 0);
    }
    char *joined = call_new_string(call, length);
    for (size_t i = 0, at = 0; i < list->count; i++) {
        at = put(joined, i > 0 ? put(joined, at, separator) : at, parts[i]);
    }
    return value_string((Str){joined, length});
}

static size_t write_replaced(char *out, Str text, Str old, Str new) {
    size_t at = 0;
    for (const char *found; text.length > 0 && (found = str_find(text, old));) {
        size_t before = (size_t)(found - text.data);
        at = put(out, put(out, at, (Str){text.data, before}), new);
        text = (Str){found + old.length, text.length - before - old.length};
    }
    return put(out, at, text);
}

static Value call_replace(const Call *call) {
    Str text = call->args[0].string, old = call->args[1].string, new = call->args[2].string;
    if (old.length == 0) {
        call_fail(call, "the text for `replace` to look for can't be empty");
    }
    call_charge(call, text.length / 4);
    size_t length = write_replaced(NULL, text, old, new);
    char *replaced = call_new_string(call, length);
    write_replaced(replaced, text, old, new);
    return value_string((Str){replaced, length});
}

static bool has_case(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL ||
           category == UTF8PROC_CATEGORY_LT;
}

/* utf8proc maps one code point to one. The letters that become several capitals, as ß and ﬁ do, are those
 * that fold to several. */
static size_t map_to_upper(int32_t code_point, int32_t mapped[MOST_MAPPED]) {
    int boundary = 0;
    utf8proc_ssize_t count =
        utf8proc_category(code_point) == UTF8PROC_CATEGORY_LU
            ? 1
            : utf8proc_decompose_char(code_point, mapped, MOST_MAPPED, UTF8PROC_CASEFOLD, &boundary);
    if (count < 2 || count > MOST_MAPPED) {
        mapped[0] = code_point;
        count = 1;
    }
    for (utf8proc_ssize_t i = 0; i < count; i++) {
        mapped[i] = utf8proc_toupper(mapped[i]);
    }
    return (size_t)count;
}

static size_t map_to_lower(int32_t code_point, bool ends_word, int32_t mapped[MOST_MAPPED]) {
    mapped[0] = code_point == CAPITAL_SIGMA && ends_word ? FINAL_SIGMA : utf8proc_tolower(code_point);
    mapped[1] = COMBINING_DOT;
    return code_point == DOTTED_CAPITAL_I ? 2 : 1;
}

static size_t write_in_case(char *out, Str text, bool upper) {
    size_t at = 0;
    bool in_word = false;
    for (size_t offset = 0; offset < text.length;) {
        int32_t code_point = utf8_next(text, &offset), mapped[MOST_MAPPED];
        size_t ahead = offset;
        bool ends_word = in_word && (ahead == text.length || !has_case(utf8_next(text, &ahead)));
        size_t count = upper ? map_to_upper(code_point, mapped) : map_to_lower(code_point, ends_word, mapped);
        for (size_t i = 0; i < count; i++) {
            char bytes[4];
            at = put(out, at, (Str){bytes, utf8_encode(mapped[i], bytes)});
        }
        in_word = has_case(code_point) || (in_word && utf8proc_category(code_point) == UTF8PROC_CATEGORY_MN);
    }
    return at;
}

static Value change_case(const Call *call, bool upper) {
    Str text = call->args[0].string;
    call_charge(call, text.length);
    size_t length = write_in_case(NULL, text, upper);
    char *changed = call_new_string(call, length);
    write_in_case(changed, text, upper);
    return value_string((Str){changed, length});
}

static Value call_upper(const Call *call) {
    return change_case(call, true);
}

static Value call_lower(const Call *call) {
    return change_case(call, false);
}

const Builtin string_builtins[] = {
    {"join", "ls>s", .function = call_join, .usage = "join(list, separator)",
     .doc =
         "One string of the items, with the separator between them: `join([1, 2], \", \")` is `\"1, 2\"`."},
    {"replace", "sss>s", .function = call_replace, .usage = "replace(string, old, new)",
     .doc = "The string with `new` in place of every `old`."},
    {"upper", "s>s", .function = call_upper, .usage = "upper(string)",
     .doc = "The string in capitals, in any script: `upper(\"straße\")` is `\"STRASSE\"`."},
    {"lower", "s>s", .function = call_lower, .usage = "lower(string)", .doc = "The string in small letters."},
    {0},
};
