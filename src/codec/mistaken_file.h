/* Files that end up under another's name by accident. They are text, so they could pass for a frame or a
 * table. */
#ifndef ANIM_CODEC_MISTAKEN_FILE_H
#define ANIM_CODEC_MISTAKEN_FILE_H

#include "base/diagnostics.h"

typedef struct {
    const char *start; /* in any case */
    const char *kind, *hint;
    bool is_markup; /* some readers want that */
    bool may_be_drawing;
} MistakenFile;

/* NULL if a file that starts with `head` is none of them. */
const MistakenFile *mistaken_file_find(Str head);
void mistaken_file_report(const MistakenFile *mistaken, const char *name, Diagnostics *diagnostics);

#endif
