/* LZW codes start one bit wider than an image's highest index, which matters much to small images. */
#ifndef ANIM_CODEC_GIF_CODE_SIZE_H
#define ANIM_CODEC_GIF_CODE_SIZE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bits that the highest index takes; GIF's least is 2. */
int code_size_of(const uint8_t *indices, size_t count);
/* Whether a local table of just these indices is likely to save more bytes than it costs. */
bool code_size_wants_table(const uint8_t *indices, size_t count, int bits);

#endif
