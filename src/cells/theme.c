#include "cells/theme.h"

#include "base/limits.h"

#define BRIGHT 8

/* Colours are 0xrrggbb. */
typedef struct {
    const char *name;
    uint32_t foreground, background, colors[16];
} BuiltinTheme;

/* clang-format off */
static const BuiltinTheme builtins[] = {
    {"asciinema", 0xcccccc, 0x121314,
     {0x000000, 0xdd3c69, 0x4ebf22, 0xddaf3c, 0x26b0d7, 0xb954e1, 0x54e1b9, 0xd9d9d9,
      0x4d4d4d, 0xdd3c69, 0x4ebf22, 0xddaf3c, 0x26b0d7, 0xb954e1, 0x54e1b9, 0xffffff}},
    {"dracula", 0xf8f8f2, 0x282a36,
     {0x21222c, 0xff5555, 0x50fa7b, 0xf1fa8c, 0xbd93f9, 0xff79c6, 0x8be9fd, 0xf8f8f2,
      0x6272a4, 0xff6e6e, 0x69ff94, 0xffffa5, 0xd6acff, 0xff92df, 0xa4ffff, 0xffffff}},
    {"github-dark", 0xe6edf3, 0x0d1117,
     {0x484f58, 0xff7b72, 0x3fb950, 0xd29922, 0x58a6ff, 0xbc8cff, 0x39c5cf, 0xb1bac4,
      0x6e7681, 0xffa198, 0x56d364, 0xe3b341, 0x79c0ff, 0xd2a8ff, 0x56d4dd, 0xffffff}},
    {"github-light", 0x1f2328, 0xffffff,
     {0x24292f, 0xcf222e, 0x116329, 0x4d2d00, 0x0969da, 0x8250df, 0x1b7c83, 0x6e7781,
      0x57606a, 0xa40e26, 0x1a7f37, 0x633c01, 0x218bff, 0xa475f9, 0x3192aa, 0x8c959f}},
    {"gruvbox-dark", 0xebdbb2, 0x282828,
     {0x282828, 0xcc241d, 0x98971a, 0xd79921, 0x458588, 0xb16286, 0x689d6a, 0xa89984,
      0x928374, 0xfb4934, 0xb8bb26, 0xfabd2f, 0x83a598, 0xd3869b, 0x8ec07c, 0xebdbb2}},
    {"monokai", 0xf8f8f2, 0x272822,
     {0x272822, 0xf92672, 0xa6e22e, 0xf4bf75, 0x66d9ef, 0xae81ff, 0xa1efe4, 0xf8f8f2,
      0x75715e, 0xf92672, 0xa6e22e, 0xf4bf75, 0x66d9ef, 0xae81ff, 0xa1efe4, 0xf9f8f5}},
    {"nord", 0xd8dee9, 0x2e3440,
     {0x3b4252, 0xbf616a, 0xa3be8c, 0xebcb8b, 0x81a1c1, 0xb48ead, 0x88c0d0, 0xe5e9f0,
      0x4c566a, 0xbf616a, 0xa3be8c, 0xebcb8b, 0x81a1c1, 0xb48ead, 0x8fbcbb, 0xeceff4}},
    {"solarized-dark", 0x839496, 0x002b36,
     {0x073642, 0xdc322f, 0x859900, 0xb58900, 0x268bd2, 0xd33682, 0x2aa198, 0xeee8d5,
      0x002b36, 0xcb4b16, 0x586e75, 0x657b83, 0x839496, 0x6c71c4, 0x93a1a1, 0xfdf6e3}},
    {"solarized-light", 0x657b83, 0xfdf6e3,
     {0x073642, 0xdc322f, 0x859900, 0xb58900, 0x268bd2, 0xd33682, 0x2aa198, 0xeee8d5,
      0x002b36, 0xcb4b16, 0x586e75, 0x657b83, 0x839496, 0x6c71c4, 0x93a1a1, 0xfdf6e3}},
    {"vga", 0xaaaaaa, 0x000000,
     {0x000000, 0xaa0000, 0x00aa00, 0xaa5500, 0x0000aa, 0xaa00aa, 0x00aaaa, 0xaaaaaa,
      0x555555, 0xff5555, 0x55ff55, 0xffff55, 0x5555ff, 0xff55ff, 0x55ffff, 0xffffff}},
    {"xterm", 0xffffff, 0x000000,
     {0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
      0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff}},
};
/* clang-format on */

static Pixel pixel_from_rgb(uint32_t rgb) {
    return pixel_rgba(rgb >> 16, rgb >> 8 & 255, rgb & 255, 255);
}

const char *theme_name_at(size_t index) {
    return index < COUNT_OF(builtins) ? builtins[index].name : NULL;
}

bool theme_builtin(const char *name, Theme *theme) {
    for (const BuiltinTheme *builtin = builtins; builtin < builtins + COUNT_OF(builtins); builtin++) {
        if (str_is_any_case(str_from(name), builtin->name)) {
            theme->foreground = pixel_from_rgb(builtin->foreground);
            theme->background = pixel_from_rgb(builtin->background);
            for (size_t i = 0; i < COUNT_OF(theme->colors); i++) {
                theme->colors[i] = pixel_from_rgb(builtin->colors[i]);
            }
            return true;
        }
    }
    return false;
}

static bool fail(JsonFault *fault, const Json *json, const char *message) {
    *fault = (JsonFault){json->start, json->start + 1, message};
    return false;
}

static bool opaque_color_parse(Str text, Pixel *color) {
    return color_parse(text, color) && pixel_alpha(*color) == 255;
}

static bool read_color(const Json *object, const char *key, Pixel *color, const char *if_missing,
                       JsonFault *fault) {
    const Json *json = json_member(object, key);
    if (!json) {
        return fail(fault, object, if_missing);
    }
    return (json->type == JSON_STRING && opaque_color_parse(str_from(json->string), color)) ||
           fail(fault, json, "expected an opaque colour, such as \"#1e90ff\"");
}

/* Eight colours serve as their own bright forms. */
static bool palette_parse(const char *text, Theme *theme) {
    size_t count = 0;
    for (bool has_more = true; has_more; count++) {
        Str color = {text, strcspn(text, ":")};
        if (count == COUNT_OF(theme->colors) || !opaque_color_parse(color, &theme->colors[count])) {
            return false;
        }
        has_more = text[color.length] == ':';
        text += color.length + has_more;
    }
    if (count == BRIGHT) {
        memcpy(theme->colors + BRIGHT, theme->colors, BRIGHT * sizeof *theme->colors);
    }
    return count == BRIGHT || count == COUNT_OF(theme->colors);
}

static bool read_windows_scheme(const Json *json, Theme *theme, JsonFault *fault) {
    static const char *const keys[] = {"black",       "red",          "green",       "yellow",
                                       "blue",        "purple",       "cyan",        "white",
                                       "brightBlack", "brightRed",    "brightGreen", "brightYellow",
                                       "brightBlue",  "brightPurple", "brightCyan",  "brightWhite"};
    const char *if_missing = "a Windows Terminal scheme needs `foreground`, `background`, and all 16 colours "
                             "from `black` to `brightWhite`";
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!read_color(json, keys[i], &theme->colors[i], if_missing, fault)) {
            return false;
        }
    }
    return read_color(json, "foreground", &theme->foreground, if_missing, fault) &&
           read_color(json, "background", &theme->background, if_missing, fault);
}

bool theme_from_json(const Json *json, Theme *theme, JsonFault *fault) {
    if (json_member(json, "black")) {
        return read_windows_scheme(json, theme, fault);
    }
    const char *if_missing = "a theme is an object with `fg`, `bg` and `palette`";
    const Json *palette = json_member(json, "palette");
    if (!palette) {
        return fail(fault, json, if_missing);
    }
    return read_color(json, "fg", &theme->foreground, if_missing, fault) &&
           read_color(json, "bg", &theme->background, if_missing, fault) &&
           ((palette->type == JSON_STRING && palette_parse(palette->string, theme)) ||
            fail(fault, palette,
                 "a palette is 8 or 16 colours parted by colons, as in \"#000000:#dd3c69:…\""));
}

static bool theme_read_file(const char *path, Files *files, Theme *theme, Diagnostics *diagnostics) {
    Buffer bytes = {0};
    Arena arena = {0};
    const Source *source = files_read_input(files, path, LIMIT_FILE_BYTES, &bytes, diagnostics)
                               ? source_decode(&arena, path, buffer_str(&bytes), diagnostics)
                               : NULL;
    const Json *json = source ? json_read_bounded(source, &arena, diagnostics) : NULL;
    JsonFault fault;
    bool is_read = json && theme_from_json(json, theme, &fault);
    if (json && !is_read) {
        json_fault_report(&fault, source, SEVERITY_ERROR, diagnostics);
    }
    arena_free(&arena);
    buffer_free(&bytes);
    return is_read;
}

static bool report_unknown(const char *name, Diagnostics *diagnostics) {
    Suggestion suggestion = {.typed = str_from(name)};
    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        suggestion_offer(&suggestion, str_from(builtins[i].name));
        buffer_format(&names, "%s%s",
                      i == 0                       ? ""
                      : i + 1 < COUNT_OF(builtins) ? ", "
                                                   : " and ",
                      builtins[i].name);
    }
    Diagnostic *error =
        report_file(diagnostics, SEVERITY_ERROR, NULL, "there is no theme or file named `%s`", name);
    if (suggestion.best.data) {
        diagnostic_hint(error, "did you mean `%.*s`?", STR_ARGS(suggestion.best));
    }
    diagnostic_hint(error, "the themes are %s", buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool theme_load(const char *name, Files *files, Theme *theme, Diagnostics *diagnostics) {
    FileStatus status;
    bool exists = file_status(name, &status) == 0;
    /* A folder of frames may well be named after the theme that they are drawn in. */
    if ((!exists || status.kind == FILE_FOLDER) && theme_builtin(name, theme)) {
        return true;
    }
    exists = exists || files_identity(files, name, &status.identity); /* the host may have it */
    return exists ? theme_read_file(name, files, theme, diagnostics) : report_unknown(name, diagnostics);
}
