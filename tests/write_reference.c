/* Prints docs/reference.md from the tables that the checker uses. */
#include "check/expr/special_functions.h"
#include "check/expr/type.h"
#include "scene/kind.h"

#include <stdio.h>

static void print_type(const Property *row) {
    if (row->form != FORM_PLAIN) {
        printf("%s or list", type_kind_name(row->type));
    } else if (row->or_bool) {
        printf("%s, list or %s", type_kind_name(row->type), type_kind_name(TYPE_BOOL));
    } else if (row->type == TYPE_PAINT) {
        printf("colour, gradient");
    } else if (row->type == TYPE_LIST && row->item != TYPE_ERROR) {
        printf("list of %ss", type_kind_name(row->item));
    } else if (row->type != TYPE_WORD) {
        printf("%s%s", row->is_time ? "time" : type_kind_name(row->type), row->or_vector ? " or vector" : "");
    }
    for (int word = 0; word < WORD_COUNT; word++) {
        if (row->words & WORD_MASK(word)) {
            bool first = (row->words & (WORD_MASK(word) - 1)) == 0;
            const char *separator = !first ? ", " : row->type == TYPE_WORD ? "" : ", or ";
            printf("%s`%s`", separator, word_name(word));
        }
    }
    printf("%s%s", row->constant ? "; constant" : "", row->physical ? "; physics" : "");
}

static void print_default(const Kind *kind, const Property *row) {
    if (property_is_readonly(row)) {
        printf("read-only");
    } else if (row->required) {
        printf("required");
    } else if (row->default_doc) {
        printf("%s", row->default_doc);
    } else if (row->fallback) {
        printf("`%s`", row->fallback);
        if (row->grid_fallback) {
            printf(" (`%s` on a grid)", row->grid_fallback);
        }
        if (row->yields_to) {
            printf("; `none` if only `%s` is given", kind_property(kind, row->yields_to)->name);
        }
    }
}

/* A row without a doc only changes how a shared one is computed. */
static bool is_shown(const Property *row) {
    return row->name && !property_is_hidden(row) && row->doc;
}

static void print_rows(const Kind *kind, const Property *rows, int count) {
    const char *heading = "\n| Property | Type | Default | Meaning |\n|---|---|---|---|\n";
    for (int number = 0; number < count; number++) {
        const Property *row = &rows[number];
        if (is_shown(row)) {
            printf("%s| `%s` | ", heading, row->name);
            print_type(row);
            printf(" | ");
            print_default(kind, row);
            printf(" | %s |\n", row->doc);
            heading = "";
        }
    }
}

static void print_kind(const char *level, const Kind *kind) {
    printf("\n%s `%s`\n\n%s\n", level, kind->name, kind->doc);
    print_rows(kind, kind->properties, kind->property_count);
}

static void print_kinds(void) {
    const Kind styled = {.styled = true};
    print_kind("##", &scene_kind);
    printf("\n## Every node\n");
    print_rows(&styled, node_properties, NODE_OWN);

    const char *separator = "\n## Fill and stroke\n\nShared by ";
    for (const Kind *const *kind = node_kinds; *kind; kind++) {
        if ((*kind)->styled) {
            printf("%s`%s`", separator, (*kind)->name);
            separator = ", ";
        }
    }
    printf(".\n");
    print_rows(&styled, style_properties, STYLE_OWN);

    printf("\n## Kinds\n\nEach kind lists the properties that it adds to those above. Where it repeats one, "
           "its own row applies.\n");
    for (const Kind *const *kind = node_kinds; *kind; kind++) {
        print_kind("###", *kind);
    }
}

/* Opens a table unless `*open` already names this one. */
static void print_function(const char **open, const char *group, const char *usage, const char *doc) {
    if (strcmp(*open, group) != 0) {
        printf("\n### %s\n\n| Function | Gives |\n|---|---|\n", group);
        *open = group;
    }
    printf("| `%s` | %s |\n", usage, doc);
}

static void print_functions(void) {
    const char *open = "";
    printf("\n## Functions\n\nArguments in square brackets may be left out.\n");
    for (const BuiltinGroup *group = builtin_groups; group->title; group++) {
        for (const Builtin *form = group->forms; form->name; form++) {
            if (form->usage) {
                print_function(&open, group->title, form->usage, form->doc);
            }
        }
    }
    for (const SpecialFunction *function = special_functions; function->name; function++) {
        print_function(&open, function->group, function->usage, function->doc);
    }
}

static void print_easings(void) {
    printf("\n## Named easings\n\nAn easing shapes a change over time. Write it after `with`, as in `with "
           "ease_out`, or call it, as in `ease_out(0.5)`. The table gives how much of the change is done "
           "after a quarter, a half and three quarters of the time.\n\n| Easing | 0.25 | 0.5 | 0.75 "
           "|\n|---|---|---|---|\n");
    for (const NamedEasing *named = named_easings; named->name; named++) {
        printf("| `%s` |", named->name);
        for (int quarter = 1; quarter < 4; quarter++) {
            printf(" %.3f |", easing_apply(&named->easing, quarter / 4.0));
        }
        printf("\n");
    }
}

int main(void) {
    printf(
        "<!-- Written by tests/write_reference.c from the checker's tables. Refresh it with ./dev docs. -->\n"
        "# Reference\n\n"
        "Every node kind, property, function and easing. [The language](language.md) explains how they fit "
        "together.\n\n"
        "| In these tables | Means |\n|---|---|\n"
        "| constant | The property cannot change with time. |\n"
        "| physics | The property is only for nodes that take part in [physics](physics.md). |\n"
        "| read-only | You can read it, as in `ball.touching`, but not set it. |\n"
        "| body | A node that physics moves, because it sets `velocity` or `gravity`. |\n"
        "| box | The upright rectangle around a node's own shape. |\n"
        "| grid | A scene drawn with [characters](language.md#grids) instead of pixels. |\n"
        "| unit | One pixel of the canvas, before the scene's `scale`; on a grid, one character cell. |\n");
    print_kinds();
    print_functions();
    print_easings();
    return fflush(stdout) != 0 || ferror(stdout);
}
