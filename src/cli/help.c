#include "cli/help.h"

#include "cli/verbs.h"

#include <stdio.h>

#define HELP_COLUMN 28
#define LINE_WIDTH 80

static const char *const group_titles[GROUP_COUNT] = {
    [GROUP_OUTPUT] = "Output",   [GROUP_SCENE] = "Scene", [GROUP_FRAMES] = "Frame",
    [GROUP_EDITS] = "Edit",      [GROUP_TEXT] = "Text",   [GROUP_QUALITY] = "Size and quality",
    [GROUP_GENERAL] = "General",
};

void help_append_tags(const Option *option, Buffer *out) {
    for (size_t i = 0; option_choice(option, i); i++) {
        buffer_format(out, "%s%s%s", i == 0 ? " [one of: " : ", ", option_choice(option, i),
                      option_choice(option, i + 1) ? "" : "]");
    }
    if (option->completion != COMPLETE_NOTHING) {
        buffer_append_text(out, option->completion == COMPLETE_FILE ? " [file]" : " [folder]");
    }
    if (option->kind == OPTION_LIST || option->repeats_as) {
        buffer_append_text(out, " [repeatable]");
    }
}

/* Each word of `tags` follows a space. */
static void print_wrapped(const char *tags, int column) {
    while (*tags) {
        int length = 1 + (int)strcspn(tags + 1, " ");
        if (column + length > LINE_WIDTH) {
            column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
        }
        column += printf("%.*s", length, tags);
        tags += length;
    }
    putchar('\n');
}

/* The tags go on a line of their own if they don't fit after the text. */
static bool print_flag(const Option *option) {
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s %s", option->name, option->placeholder ? option->placeholder : "");
    width += printf("%*s%s", HELP_COLUMN - width, "", option->help);
    Buffer tags = {0};
    help_append_tags(option, &tags);
    print_wrapped(buffer_text(&tags), width + (int)tags.length > LINE_WIDTH ? LINE_WIDTH : width);
    bool is_whole = !tags.failed;
    buffer_free(&tags);
    return is_whole;
}

/* A group with no flag for the verb is left out. */
static bool print_group(OptionGroup group, Verb verb) {
    bool has_title = false;
    for (size_t row = 0; row < option_count(); row++) {
        const Option *option = option_at(row);
        if (option->group != group || !option_suits(option, verb)) {
            continue;
        }
        if (!has_title) {
            printf("\n%s flags:\n", group_titles[group]);
            has_title = true;
        }
        if (!print_flag(option)) {
            return false;
        }
    }
    return true;
}

bool help_print(const Command *command) {
    const VerbInfo *first = &verbs[command->verb];
    const VerbInfo *end = command->verb_given ? first + 1 : verbs + VERB_COUNT;
    puts("animc turns .anim scenes and existing frames into animations, images and text.\n\nUsage:");
    for (const VerbInfo *verb = first; verb < end; verb++) {
        printf("  animc %-31s%s\n", verb->usage, verb->summary);
    }
    if (first->print_details) {
        putchar('\n');
        first->print_details();
    }
    for (int group = 0; group < GROUP_COUNT; group++) {
        if (!print_group((OptionGroup)group, command->verb)) {
            return false;
        }
    }
    puts("\nExamples:");
    for (const VerbInfo *verb = first; verb < end; verb++) {
        fputs(verb->examples, stdout);
    }
    puts("\nExit status: 0 success, 1 wrong input or failed output, 2 wrong command line.");
    return true;
}
