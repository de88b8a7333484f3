/* Prints docs/reference.md from the tables that the checker uses. */
#include "check/analysis/reference.h"
#include "check/expr/special_functions.h"
#include "scene/kind.h"

#include <stdio.h>

/* A row without a doc only changes how a shared one is computed. */
static bool is_shown(const Property *row) {
    return row->name && !property_is_hidden(row) && row->doc;
}

static void print_rows(const Kind *kind, const Property *rows, int count) {
    const char *heading = "\n| Property | Type | Default | Meaning |\n|---|---|---|---|\n";
    for (int number = 0; number < count; number++) {
        const Property *row = &rows[number];
        if (is_shown(row)) {
            Buffer cells = {0};
            property_write_type(row, &cells);
            buffer_append_text(&cells, " | ");
            property_write_default(kind, row, &cells);
            printf("%s| `%s` | %s | %s |\n", heading, row->name, buffer_text(&cells), row->doc);
            buffer_free(&cells);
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
