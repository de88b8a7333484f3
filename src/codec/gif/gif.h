/* Reads and writes GIF. */
#ifndef ANIM_CODEC_GIF_GIF_H
#define ANIM_CODEC_GIF_GIF_H

#include "codec/format.h"

extern const ImageDecoder gif_decoder;

/* Pumps the source itself first, to choose colours. Reports and returns NULL on failure. */
Encoder *gif_encoder_create(const EncoderSetup *setup);

/* The colours in the global table of a GIF that we wrote, from its first bytes. */
int gif_count_colors(Str head);

/* Numbers the way in which colours are chosen, and rises when that changes. A file carries it as the blue of
 * its transparent entry, which nothing shows. */
#define GIF_METHOD 2

/* Whether the GIF that starts with `head` carries GIF_METHOD. */
bool gif_has_current_method(Str head);
/* As Format.judge_likeness, in likeness.c. */
bool gif_judge_likeness(const EncoderSetup *setup, const LikenessRequest *request, bool *is_alike);

#endif
