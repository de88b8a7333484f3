/* The frames that one JSON file cuts from its images. */
#ifndef ANIM_CODEC_SHEET_ATLAS_H
#define ANIM_CODEC_SHEET_ATLAS_H

#include "base/symbol.h"
#include "codec/sheet/fields.h"
#include "codec/sheet/json.h"

/* All but the frames' names and pixels is in the loader's scratch arena. */
typedef struct {
    FieldReader reader;
    const Field *root, *meta; /* `meta` may be NULL */
    SheetFrame *frames;       /* in document order; there may be none */
    size_t count;
    Symbols names;
    uint32_t *first_named; /* a frame's index, by the id of its name */
} Atlas;

/* False after a report. */
bool atlas_read(Atlas *atlas, const SheetLoader *loader, const Source *source);
/* The first frame of that name, or NULL. */
const SheetFrame *atlas_find(const Atlas *atlas, const char *name);

#endif
