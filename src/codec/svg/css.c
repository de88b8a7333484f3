#include "codec/svg/css.h"

#include "codec/svg/selectors.h"
#include "codec/svg/values.h"

#include <stdlib.h>

#define MOST_NESTED_BLOCKS 8

struct SvgRule {
    SvgSelector selector;
    uint32_t order;
    SvgDeclarations declarations;
    SvgRule *next; /* under the same key */
};

/* Reading */

/* A copy with a space in place of each comment, or the text itself if it has none. */
static Str without_comments(SvgLoader *loader, Str text) {
    if (text.length == 0 || !str_find(text, str_from("/*"))) {
        return text;
    }
    char *bare = arena_alloc(&loader->scratch, text.length), quote = 0;
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (!quote && c == '/' && i + 1 < text.length && text.data[i + 1] == '*') {
            const char *end = str_find(svg_skip(text, i + 2), str_from("*/"));
            i = end ? (size_t)(end - text.data) + 1 : text.length;
            c = ' ';
        } else if (c == quote || (!quote && (c == '"' || c == '\''))) {
            quote = (char)(quote ? 0 : c);
        }
        bare[length++] = c;
    }
    return (Str){bare, length};
}

/* Property names have no case, except for custom ones. */
static const Symbol *property_name(SvgLoader *loader, Str name) {
    char lower[32];
    if (name.length > sizeof lower || name.data[0] == '-') {
        return symbol_intern(&loader->names, name);
    }
    for (size_t i = 0; i < name.length; i++) {
        lower[i] = char_lower(name.data[i]);
    }
    return symbol_intern(&loader->names, (Str){lower, name.length});
}

static SvgDeclarations read_declarations(SvgLoader *loader, Str text) {
    SvgDeclarations declarations = {0};
    svg_charge(loader, text.length);
    while (text.length > 0) {
        Str value = svg_take_item(&text, ";"), name = svg_take_item(&value, ":");
        Str stated = svg_take_item(&value, "!");
        if (name.length > 0 && stated.length > 0) {
            SvgDeclaration declaration = {property_name(loader, name), stated,
                                          svg_accept(&value, "important"), false};
            ARENA_PUSH(&loader->scratch, declarations, declaration);
        }
    }
    return declarations;
}

static void file_rule(SvgLoader *loader, SvgSheet *sheet, SvgRule *rule) {
    SvgRule **first = &sheet->unfiled;
    if (rule->selector.key.length > 0) {
        uint32_t number = symbol_intern(&sheet->keys, rule->selector.key)->id;
        if (number == sheet->filed.count) {
            ARENA_PUSH(&loader->scratch, sheet->filed, NULL);
        }
        first = &sheet->filed.items[number];
    }
    rule->order = sheet->rule_count++;
    rule->next = *first;
    *first = rule;
}

static void read_rule(SvgLoader *loader, SvgSheet *sheet, Str selectors, Str block) {
    SvgRule rule = {.declarations = read_declarations(loader, block)};
    while (selectors.length > 0 && rule.declarations.count > 0) {
        Str text = svg_take_item(&selectors, ",");
        if (svg_parse_selector(loader, text, &rule.selector)) {
            file_rule(loader, sheet, arena_copy(&loader->scratch, &rule, sizeof rule));
        } else {
            svg_warn(loader, loader->place,
                     "the selector `%.*s` is not supported, so its rule is not applied",
                     STR_ARGS(svg_excerpt(text)));
        }
    }
}

static void read_font_face(SvgLoader *loader, SvgSheet *sheet, Str block) {
    SvgDeclarations declarations = read_declarations(loader, block);
    SvgFontFace face = {.span = loader->place};
    for (size_t i = 0; i < declarations.count; i++) {
        Str name = declarations.items[i].name->text, value = declarations.items[i].value;
        double weight = 0;
        if (str_is(name, "font-family")) {
            face.family = svg_unquoted(value);
        } else if (str_is(name, "src")) {
            face.sources = value;
        } else if (str_is(name, "font-weight")) {
            face.is_bold = svg_accept(&value, "bold") || (svg_read_number(&value, &weight) && weight >= 600);
        } else if (str_is(name, "font-style")) {
            face.is_italic = !svg_accept(&value, "normal");
        }
    }
    ARENA_PUSH(&loader->scratch, sheet->faces, face);
}

/* The picture is taken to be on a light screen. */
static bool media_applies(SvgLoader *loader, Str queries) {
    bool applies = svg_at_end(queries);
    while (queries.length > 0) {
        Str query = svg_take_item(&queries, ","), rest = query;
        svg_accept(&rest, "only");
        if (svg_accept(&rest, "screen") || svg_accept(&rest, "all")) {
            svg_accept(&rest, "and");
        }
        if (svg_accept(&rest, "(prefers-")) {
            svg_take_item(&rest, ":");
            applies |= svg_accept(&rest, "light") || svg_accept(&rest, "no-preference");
        } else if (svg_at_end(rest)) {
            applies = true;
        } else if (!svg_accept(&rest, "print") && !svg_accept(&rest, "(forced-colors")) {
            svg_warn(loader, loader->place, "`@media %.*s` is not supported, so its rules are not applied",
                     STR_ARGS(svg_excerpt(query)));
        }
    }
    return applies;
}

static void read_rules(SvgLoader *loader, SvgSheet *sheet, Str text, int depth) {
    svg_charge(loader, text.length);
    while (svg_accept(&text, "<!--"), svg_accept(&text, "-->"), text.length > 0) {
        bool is_at_rule = text.data[0] == '@';
        Str head = svg_trim(svg_take_balanced(&text, is_at_rule ? "{;" : "{")), block = {0};
        if (svg_accept(&text, "{")) {
            block = svg_take_item(&text, "}");
        } else {
            svg_accept(&text, ";");
        }
        Str keyword = is_at_rule ? svg_take_until(&head, " \t\n(\"'") : (Str){0};
        if (!is_at_rule) {
            read_rule(loader, sheet, head, block);
        } else if (str_is_any_case(keyword, "@font-face")) {
            read_font_face(loader, sheet, block);
        } else if (str_is_any_case(keyword, "@media") && depth < MOST_NESTED_BLOCKS) {
            if (media_applies(loader, head)) {
                read_rules(loader, sheet, block, depth + 1);
            }
        } else if (svg_word_index(keyword,
                                  "@keyframes @-webkit-keyframes @-moz-keyframes @charset @namespace @page") <
                   0) {
            svg_warn(loader, loader->place, "`%.*s` is not supported, so its rules are not applied",
                     STR_ARGS(svg_excerpt(keyword)));
        }
    }
}

void svg_read_sheets(SvgLoader *loader, const SvgTree *tree, SvgSheet *sheet) {
    sheet->keys.arena = &loader->scratch;
    for (size_t i = 0; i < tree->sheets.count; i++) {
        const SvgElement *style = tree->sheets.items[i];
        Str type = svg_attribute(loader, style, "type");
        loader->place = style->span;
        if (style->first && (type.length == 0 || svg_accept(&type, "text/css")) &&
            media_applies(loader, svg_attribute(loader, style, "media"))) {
            read_rules(loader, sheet, without_comments(loader, style->first->text), 0);
        }
    }
}

/* The cascade */

static void match_rules(SvgLoader *loader, SvgSheet *sheet, const SvgRule *rule, const SvgElement *element) {
    for (; rule; rule = rule->next) {
        if (svg_selector_matches(loader, &rule->selector, element)) {
            svg_charge(loader, 16 + 4 * rule->declarations.count);
            ARENA_PUSH(&loader->scratch, sheet->matched, rule);
        }
    }
}

static void match_key(SvgLoader *loader, SvgSheet *sheet, Str key, const SvgElement *element) {
    const Symbol *symbol = key.length > 0 ? symbol_find(&sheet->keys, key) : NULL;
    match_rules(loader, sheet, symbol ? sheet->filed.items[symbol->id] : NULL, element);
}

static int compare_rules(const void *first, const void *second) {
    const SvgRule *a = *(const SvgRule *const *)first, *b = *(const SvgRule *const *)second;
    if (a->selector.specificity != b->selector.specificity) {
        return a->selector.specificity < b->selector.specificity ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

static void find_rules(SvgLoader *loader, SvgSheet *sheet, const SvgElement *element) {
    sheet->matched.count = 0;
    match_rules(loader, sheet, sheet->unfiled, element);
    match_key(loader, sheet, element->name->text, element);
    match_key(loader, sheet, svg_attribute(loader, element, "id"), element);
    for (Str classes = svg_attribute(loader, element, "class"); classes.length > 0;) {
        match_key(loader, sheet, svg_take_item(&classes, " \t\n"), element);
    }
    if (sheet->matched.count > 1) {
        qsort((void *)sheet->matched.items, sheet->matched.count, sizeof *sheet->matched.items,
              compare_rules);
    }
}

static void append_declarations(SvgDeclarations *all, const SvgDeclarations *more, bool are_important) {
    for (size_t i = 0; i < more->count; i++) {
        if (more->items[i].is_important == are_important) {
            all->items[all->count++] = more->items[i];
        }
    }
}

const SvgDeclarations *svg_cascade(SvgLoader *loader, SvgSheet *sheet, SvgElement *element) {
    if (element->declarations) {
        return element->declarations;
    }
    SvgDeclarations own =
        read_declarations(loader, without_comments(loader, svg_attribute(loader, element, "style")));
    find_rules(loader, sheet, element);
    SvgDeclarations *all = ARENA_NEW(&loader->scratch, SvgDeclarations);
    all->capacity = element->attribute_count + own.count;
    for (size_t i = 0; i < sheet->matched.count; i++) {
        all->capacity += sheet->matched.items[i]->declarations.count;
    }
    all->items = arena_array(&loader->scratch, all->capacity, sizeof *all->items);
    for (size_t i = 0; i < element->attribute_count; i++) {
        const SvgAttribute *attribute = &element->attributes[i];
        all->items[all->count++] = (SvgDeclaration){attribute->name, svg_trim(attribute->value), false, true};
    }
    for (int are_important = 0; are_important <= 1; are_important++) {
        for (size_t i = 0; i < sheet->matched.count; i++) {
            append_declarations(all, &sheet->matched.items[i]->declarations, are_important);
        }
        append_declarations(all, &own, are_important);
    }
    element->declarations = all;
    return all;
}
