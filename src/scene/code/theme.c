#include "scene/code/theme.h"

#define NAME(text)                                                                                           \
    { text, sizeof(text) - 1 }

const Str token_class_names[CLASS_COUNT] = {
    NAME("plain"),    NAME("comment"),     NAME("keyword"),     NAME("string"),
    NAME("number"),   NAME("constant"),    NAME("function"),    NAME("type"),
    NAME("property"), NAME("punctuation"), NAME("line_number"),
};

/* As 0xrrggbb. All but the line numbers have a contrast of 4.5 or more: the dark theme's on #282c34 and
 * anything darker, and the light one's on #f0f0f0 and anything lighter. Line numbers have 3. */
static const struct {
    const char *name;
    uint32_t colors[CLASS_COUNT];
} themes[] = {
    {"dark",
     {0xe2e7f2, 0x8b97ae, 0xc9a0ff, 0x9fdf95, 0xffae78, 0xffae78, 0x85b4ff, 0xf6d684, 0x72d6f0, 0xa5b0c7,
      0x6f7a91}},
    {"light",
     {0x212836, 0x636c7e, 0x8233c9, 0x17753b, 0xb0470a, 0xb0470a, 0x2452d6, 0x8a5f00, 0x08699e, 0x515b6e,
      0x7f889a}},
};

const Items *code_theme_find(Str name, Arena *arena) {
    for (size_t i = 0; i < COUNT_OF(themes); i++) {
        if (!str_is(name, themes[i].name)) {
            continue;
        }
        Items *theme = items_create(arena, CLASS_COUNT);
        theme->keys = token_class_names;
        for (size_t j = 0; j < CLASS_COUNT; j++) {
            uint32_t rgb = themes[i].colors[j];
            theme->values[j] =
                value_color(color_from_pixel(pixel_rgba(rgb >> 16, rgb >> 8 & 255, rgb & 255, 255)));
        }
        return theme;
    }
    return NULL;
}

Value code_theme_from_name(const Call *call) {
    const Items *theme = code_theme_find(call->args[0].string, call->arena);
    if (!theme) {
        call_fail(call, "a `theme` is named \"dark\" or \"light\"");
    }
    return value_record(theme);
}
