/* The table of output formats. */
#ifndef ANIM_CODEC_FORMAT_H
#define ANIM_CODEC_FORMAT_H

#include "codec/encoder.h"
#include "codec/still.h"

/* Each has either a still or an encoder. */
typedef struct {
    const char *name; /* also its extension */
    const StillFormat *still;
    Encoder *(*encoder_create)(const EncoderSetup *setup);
} FormatInfo;

const FormatInfo *format_info(Format format);
/* Hints at the nearest name to `typed`, and lists them all. */
void format_hint_choices(Diagnostic *diagnostic, Str typed);

#endif
