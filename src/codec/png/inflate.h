/* Inflates the zlib stream of a PNG picture, whose size is known. */
#ifndef ANIM_CODEC_PNG_INFLATE_H
#define ANIM_CODEC_PNG_INFLATE_H

#include "base/str.h"

#include <stdint.h>

/* False unless the stream is sound and gives exactly `size` bytes. What follows its checksum is ignored. */
bool inflate_exactly(Str stream, uint8_t *out, size_t size);
/* What it tries first. This also refuses a stream of very many blocks, or whose first long match doesn't
 * repeat a pattern of 2 to 7 bytes. */
bool inflate_runs(Str stream, uint8_t *out, size_t size);

#endif
