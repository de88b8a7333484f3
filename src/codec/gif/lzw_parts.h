/* LZW for busy pictures: they are cut into parts, each starting with a clear code, which advance side by side
 * without a branch. */
#ifndef ANIM_CODEC_GIF_LZW_PARTS_H
#define ANIM_CODEC_GIF_LZW_PARTS_H

#include "base/buffer.h"

#include <stdint.h>

#define LZW_PARTS 4

typedef struct LzwParts LzwParts;

/* Release it with free(). NULL without memory. */
LzwParts *lzw_parts_create(void);
/* Appends each part's codes, as uint16_t, to its list. `count` is at least LZW_PARTS. */
void lzw_parts_match(LzwParts *parts, const uint8_t *indices, size_t count, unsigned clear_code,
                     Buffer lists[LZW_PARTS]);

#endif
