/* The encodings of text frames. */
#ifndef ANIM_CODEC_TEXT_ENCODING_H
#define ANIM_CODEC_TEXT_ENCODING_H

#include "base/unicode.h"
#include "cells/ansi.h"
#include "reel/reel.h"

/* How one file is written. */
typedef struct {
    TextEncoding encoding;
    UnicodeForm form; /* UNICODE_UTF8 for the code pages too */
    AnsiDialect dialect;
} TextFileFormat;

/* Starts `decoder` afresh in `room`, and decodes up to the first fault. False without memory. */
bool text_decode(const TextFileFormat *format, Str bytes, Buffer *room, UnicodeDecoder *decoder);

#endif
