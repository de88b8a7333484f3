/* A program that takes the user's locale and then uses the library on one scene, for test_saved_files.py. It
 * prints the locale's decimal point first. */
#include <anim/anim.h>

#include <locale.h>
#include <stdio.h>

static bool print(void *user, const char *data, size_t size) {
    return fwrite(data, 1, size, user) == size;
}

static bool export_to(AnimInput *input, const char *path) {
    return anim_export(input, &path, 1) == ANIM_OK;
}

static bool use_scene(AnimContext *context, const char *path) {
    AnimInput *input = NULL;
    bool used = anim_set_option(context, "scale", "1.5") == ANIM_OK &&
                anim_set_option(context, "hold", "0.25s") == ANIM_OK &&
                anim_set_option(context, "max-size", "1.5M") == ANIM_OK &&
                anim_set_param(context, "gain", "0.75") == ANIM_OK &&
                anim_add_probe(context, "label.content") == ANIM_OK &&
                anim_open_file(context, path, &input) == ANIM_OK &&
                anim_trace(input, print, stdout) == ANIM_OK && puts(anim_describe(input, true)) >= 0 &&
                puts(anim_describe(input, false)) >= 0 && export_to(input, "OUT.GIF") &&
                anim_set_option(context, "sheet", "2") == ANIM_OK && export_to(input, "SHEET.PNG");
    anim_input_free(input);
    return used;
}

static bool fail_with_numbers(AnimContext *context) {
    static const char source[] = "param gain = 0\ncircle label { radius: 2.5; opacity: 12.5% }\nCIRCLE { }";
    AnimInput *input = NULL;
    return anim_open_memory(context, "memory", source, sizeof source - 1, &input) == ANIM_FAILED;
}

int main(int count, char **arguments) {
    if (count != 2 || !setlocale(LC_ALL, "")) {
        return 2;
    }
    puts(localeconv()->decimal_point);
    AnimContext *context = anim_context_create();
    bool passed = context && use_scene(context, arguments[1]) && fail_with_numbers(context);
    for (size_t i = 0; context && i < anim_diagnostic_count(context); i++) {
        fputs(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN), passed ? stdout : stderr);
    }
    anim_context_free(context);
    return !passed;
}
