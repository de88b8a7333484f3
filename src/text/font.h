/* Fonts for shaping. A Fonts belongs to one thread at a time; painters on other threads only read a Font's
 * bytes. */
#ifndef ANIM_TEXT_FONT_H
#define ANIM_TEXT_FONT_H

#include "base/str.h"

typedef struct Fonts Fonts;
typedef struct Font Font;

typedef enum {
    FONT_SANS,
    FONT_MONO,
    FONT_INTER,
    BUILTIN_FONT_COUNT
} BuiltinFont;

/* Cheap: nothing is opened until it is used. */
Fonts *fonts_create(void);
void fonts_free(Fonts *fonts);

/* Fonts live as long as their Fonts. Never NULL. */
const Font *fonts_builtin(Fonts *fonts, BuiltinFont which);
/* Copies a font file's bytes. On failure returns NULL and sets `*problem` to the cause. */
const Font *fonts_load(Fonts *fonts, Str name, Str bytes, const char **problem);

#endif
