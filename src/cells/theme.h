/* The colours of a terminal. */
#ifndef ANIM_CELLS_THEME_H
#define ANIM_CELLS_THEME_H

#include "base/color.h"
#include "base/files.h"
#include "base/json.h"

typedef struct {
    Pixel foreground, background;
    Pixel colors[16]; /* the eight ANSI colours, then their bright forms */
} Theme;

/* `name` is a theme's file, which is recorded in `files`, or a built-in theme. Reports failure. */
bool theme_load(const char *name, Files *files, Theme *theme, Diagnostics *diagnostics);
/* False if there is no built-in theme of that name. */
bool theme_builtin(const char *name, Theme *theme);
/* From an object with `fg`, `bg` and `palette`, or from a scheme of Windows Terminal. */
bool theme_from_json(const Json *json, Theme *theme, JsonFault *fault);
/* The names of the built-in themes; NULL past the last. */
const char *theme_name_at(size_t index);

#endif
