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
/* NULL unless it is "sans", "mono" or "inter". */
const Font *fonts_builtin_named(Fonts *fonts, Str name);
/* Copies a font file's bytes. On failure returns NULL and sets `*problem` to the cause. */
const Font *fonts_load(Fonts *fonts, Str name, Str bytes, const char **problem);
/* The same for one face of a collection, counted from 0. `*problem` lasts until the next call. */
const Font *fonts_load_face(Fonts *fonts, Str name, Str bytes, unsigned number, const char **problem);
/* Splits a name such as "file.ttc#1". False if it doesn't end in a face's number. */
bool font_name_split(Str name, Str *file, unsigned *number);
/* A loaded font as a file of its own: unpacked, and with this face first. */
Str font_bytes(const Font *font);

/* A span keeps the name of its font as it was written. These tie the name to its font; `origin` tells apart
 * names that were written in different files. The first is false without memory. */
bool fonts_remember(Fonts *fonts, Str name, uint32_t origin, const Font *font);
const Font *fonts_recall(const Fonts *fonts, Str name, uint32_t origin);

#endif
