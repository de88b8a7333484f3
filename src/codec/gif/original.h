/* Copies a GIF that no encoding of ours improves on. */
#ifndef ANIM_CODEC_GIF_ORIGINAL_H
#define ANIM_CODEC_GIF_ORIGINAL_H

#include "base/buffer.h"
#include "frames/source.h"

/* Whether `file` is whole, and so regular that browsers show it as `source`, which was read from it. */
bool gif_can_copy(Str file, const FrameSource *source);
/* Appends such a file without its comments and metadata. */
void gif_copy_images(Str file, Buffer *out);

#endif
