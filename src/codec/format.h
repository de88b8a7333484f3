/* The table of file formats. Nothing outside a format's folder and its row names a format. */
#ifndef ANIM_CODEC_FORMAT_H
#define ANIM_CODEC_FORMAT_H

#include "codec/encoder.h"
#include "codec/still.h"

typedef struct Format Format;

struct Format {
    const char *name; /* for `--format`, and the extension of the files written */
    bool is_text;
    /* A format that can be written has one of these two. */
    const StillFormat *still;
    Encoder *(*encoder_create)(const EncoderSetup *setup);
};

size_t format_count(void);
const Format *format_at(size_t index);
/* The format that can be written under this name or extension, in any case; else NULL. */
const Format *format_named(Str name);

static inline bool format_can_write(const Format *format) {
    return format->still || format->encoder_create;
}

/* Hints at the nearest name to `typed`, and lists them all. */
void format_hint_choices(Diagnostic *diagnostic, Str typed);

#endif
