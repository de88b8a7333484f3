#include "codec/svg/selectors.h"

#include "codec/svg/values.h"

#define MOST_TESTS 64 /* in one selector, since matching recurses */

enum {
    WEIGHT_NAME = 1,
    WEIGHT_CLASS = 1 << 8,
    WEIGHT_ID = 1 << 16
};

typedef enum {
    TEST_NAME,
    TEST_ATTRIBUTE,
    TEST_ROOT,
    TEST_LAST,
    TEST_NTH,
    TEST_NOT,
    TEST_NEVER,
    TEST_ANY,
    TEST_RELATIVE /* the tests after it are for another element */
} TestKind;

/* A selector is a chain of these, from its right end to its left. */
struct SvgTest {
    TestKind kind;
    char sign; /* a combinator; or what comes before an attribute's `=`, `=` if nothing, and 0 without one */
    Str name, value; /* `name` ends in NUL */
    long step, start;
    const SvgTest *negated, *next;
};

typedef struct {
    SvgLoader *loader;
    SvgSelector *selector;
    int count;
} Parser;

static Str take_identifier(Parser *parser, Str *text) {
    Str written = svg_take_balanced(text, " \t\n.#[]:>+~*,()=|^$");
    char *name = arena_alloc(&parser->loader->scratch, written.length + 1);
    size_t length = 0;
    for (size_t i = 0; i < written.length; i++) {
        i += written.data[i] == '\\' && i + 1 < written.length;
        name[length++] = written.data[i];
    }
    return (Str){name, length};
}

static bool parse_attribute(Parser *parser, Str text, SvgTest *test) {
    test->kind = TEST_ATTRIBUTE;
    test->name = take_identifier(parser, &text);
    text = svg_trim(text);
    if (text.length == 0) {
        return true;
    }
    test->sign = text.data[0];
    text = svg_skip(text, test->sign != '=');
    bool has_equals = strchr("=~^$*|", test->sign) && svg_accept(&text, "=");
    test->value = svg_unquoted(svg_trim(text));
    return has_equals;
}

static long read_count(Str *text, long otherwise) {
    long sign = svg_accept(text, "-") ? -1 : (svg_accept(text, "+"), 1), count = 0;
    size_t length = 0;
    *text = svg_trim(*text);
    for (; length < text->length && length < 8 && text->data[length] >= '0' && text->data[length] <= '9';
         length++) {
        count = count * 10 + text->data[length] - '0';
    }
    *text = svg_skip(*text, length);
    return sign * (length ? count : otherwise);
}

/* `an+b` */
static bool parse_nth(Str text, SvgTest *test) {
    int parity = svg_word_index(text, "even odd");
    long first = parity < 0 ? read_count(&text, 1) : 2;
    bool has_step = parity >= 0 || svg_accept(&text, "n");
    test->kind = TEST_NTH;
    test->step = has_step ? first : 0;
    test->start = parity >= 0 ? parity : has_step ? read_count(&text, 0) : first;
    return parity >= 0 || svg_at_end(text);
}

static bool parse_tests(Parser *parser, Str text, bool is_subject, const SvgTest **tests);

static bool parse_pseudo_class(Parser *parser, Str *text, SvgTest *test) {
    if (svg_accept(text, "not(")) {
        test->kind = TEST_NOT;
        return parse_tests(parser, svg_take_item(text, ")"), false, &test->negated);
    }
    parser->selector->specificity += WEIGHT_CLASS;
    if (svg_accept(text, "nth-child(")) {
        return parse_nth(svg_take_item(text, ")"), test);
    }
    svg_accept(text, ":");
    Str name = take_identifier(parser, text);
    test->kind = str_is(name, "root")          ? TEST_ROOT
                 : str_is(name, "last-child")  ? TEST_LAST
                 : str_is(name, "first-child") ? TEST_NTH
                                               : TEST_NEVER;
    test->start = 1;
    return test->kind != TEST_NEVER ||
           svg_word_index(name, "hover active focus focus-within focus-visible visited link target host "
                                "checked disabled before after selection") >= 0;
}

static bool parse_test(Parser *parser, Str *text, SvgTest *test) {
    char first = text->data[0];
    uint32_t *specificity = &parser->selector->specificity;
    if (strchr(" \t\n>+~", first)) {
        test->kind = TEST_RELATIVE;
        test->sign = (char)(svg_accept(text, ">")   ? '>'
                            : svg_accept(text, "+") ? '+'
                            : svg_accept(text, "~") ? '~'
                                                    : ' ');
        *text = svg_trim(*text);
        return text->length > 0;
    }
    *text = svg_skip(*text, strchr("*#.[:", first) != NULL);
    switch (first) {
    case '*':
        test->kind = TEST_ANY;
        return true;
    case '#':
    case '.':
        *specificity += first == '#' ? WEIGHT_ID : WEIGHT_CLASS;
        *test = (SvgTest){.kind = TEST_ATTRIBUTE,
                          .sign = first == '#' ? '=' : '~',
                          .name = str_from(first == '#' ? "id" : "class"),
                          .value = take_identifier(parser, text)};
        return test->value.length > 0;
    case '[':
        *specificity += WEIGHT_CLASS;
        return parse_attribute(parser, svg_take_item(text, "]"), test);
    case ':':
        return parse_pseudo_class(parser, text, test);
    default:
        *specificity += WEIGHT_NAME;
        *test = (SvgTest){.kind = TEST_NAME, .value = take_identifier(parser, text)};
        return test->value.length > 0;
    }
}

static bool parse_tests(Parser *parser, Str text, bool is_subject, const SvgTest **tests) {
    while (text.length > 0) {
        SvgTest *test = ARENA_NEW(&parser->loader->scratch, SvgTest);
        char first = text.data[0];
        if (++parser->count > MOST_TESTS || !parse_test(parser, &text, test)) {
            return false;
        }
        if (is_subject &&
            (test->kind == TEST_RELATIVE || test->kind == TEST_NAME || first == '#' || first == '.')) {
            parser->selector->key = test->value;
        }
        test->next = *tests;
        *tests = test;
    }
    return *tests != NULL;
}

bool svg_parse_selector(SvgLoader *loader, Str text, SvgSelector *selector) {
    *selector = (SvgSelector){0};
    return parse_tests(&(Parser){loader, selector, 0}, text, true, &selector->tests);
}

/* Matching */

static bool has_word(Str words, Str word) {
    while (words.length > 0) {
        if (str_equal(svg_take_until(&words, " \t\n"), word)) {
            return true;
        }
        words = svg_skip(words, words.length > 0);
    }
    return false;
}

static bool attribute_passes(Str value, const SvgTest *test) {
    Str wanted = test->value, start = {value.data, wanted.length};
    if (!value.data || value.length < wanted.length) {
        return false;
    }
    switch (test->sign) {
    case '=':
        return str_equal(value, wanted);
    case '~':
        return has_word(value, wanted);
    case '^':
        return str_equal(start, wanted);
    case '|':
        return str_equal(start, wanted) &&
               (value.length == wanted.length || value.data[wanted.length] == '-');
    case '$':
        return str_equal(svg_skip(value, value.length - wanted.length), wanted);
    case '*':
        return str_find(value, wanted) != NULL;
    default:
        return true;
    }
}

static bool matches(SvgLoader *loader, const SvgTest *test, const SvgElement *element);

static bool passes(SvgLoader *loader, const SvgTest *test, const SvgElement *element) {
    long distance = (long)element->position - test->start;
    const SvgElement *next = element->next;
    switch (test->kind) {
    case TEST_NAME:
        return str_equal(element->name->text, test->value);
    case TEST_ATTRIBUTE:
        return attribute_passes(svg_attribute(loader, element, test->name.data), test);
    case TEST_ROOT:
        return !element->parent;
    case TEST_LAST:
        return !next || (!next->name && !next->next);
    case TEST_NTH:
        return test->step ? distance % test->step == 0 && distance / test->step >= 0 : distance == 0;
    case TEST_NOT:
        return !matches(loader, test->negated, element);
    default:
        return test->kind == TEST_ANY;
    }
}

static bool matches(SvgLoader *loader, const SvgTest *test, const SvgElement *element) {
    for (; test && test->kind != TEST_RELATIVE; test = test->next) {
        svg_charge(loader, 2 + (test->name.length + test->value.length) / 16);
        if (!passes(loader, test, element)) {
            return false;
        }
    }
    if (!test) {
        return true;
    }
    bool goes_up = test->sign == ' ' || test->sign == '>', goes_on = test->sign == ' ' || test->sign == '~';
    do {
        svg_charge(loader, 1);
        element = goes_up ? element->parent : element->previous;
        if (element && matches(loader, test->next, element)) {
            return true;
        }
    } while (element && goes_on);
    return false;
}

bool svg_selector_matches(SvgLoader *loader, const SvgSelector *selector, const SvgElement *element) {
    return matches(loader, selector->tests, element);
}
