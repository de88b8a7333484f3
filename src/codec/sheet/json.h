/* Aseprite's and TexturePacker's JSON as a sheet. */
#ifndef ANIM_CODEC_SHEET_JSON_H
#define ANIM_CODEC_SHEET_JSON_H

#include "base/diagnostics.h"
#include "codec/sheet/sheet.h"

/* Where a JSON file says that another file is. */
typedef struct {
    const Source *from;
    const char *written; /* NULL if it doesn't say */
    bool is_only_image;  /* so it may share the JSON file's name */
} SheetLink;

/* Both callbacks return NULL after a report. They and the arenas' `on_failure` may leave by longjmp. */
typedef struct {
    Arena *arena;   /* for the sheet */
    Arena *scratch; /* for what the caller may free afterwards */
    Diagnostics *diagnostics;
    /* The pixmap must last as long as the sheet. */
    const Pixmap *(*load_image)(void *context, SheetLink link);
    /* One of `related_multi_packs`; only asked for when an animation needs it. */
    const Source *(*load_pack)(void *context, SheetLink link);
    void *context;
} SheetLoader;

/* NULL after a report. */
const Sheet *sheet_from_json(const SheetLoader *loader, const Source *source);

#endif
