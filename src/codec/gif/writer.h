/* Puts images into the file in order, holding one back: the next decides its delay, and whether it is
 * disposed.
 *
 * A pixel turns clear only when the image before is disposed with a rectangle around it, and then all else in
 * that rectangle must be drawn again. So for a source that may have clear pixels the writer follows what is
 * on the screen, and itself codes the images that disposal touches. It does the same in order to restore: to
 * dispose of an image by putting back what it covered. */
#ifndef ANIM_CODEC_GIF_WRITER_H
#define ANIM_CODEC_GIF_WRITER_H

#include "codec/encoder.h"
#include "codec/gif/frame_coder.h"
#include "codec/palette/color_map.h"

#define GIF_MOST_PLAYS 65536

static inline Compression gif_compression(const EncodeOptions *options) {
    int effort = options->quality.effort;
    return effort == 3                          ? COMPRESS_THOROUGHLY
           : options->is_indexed && effort != 1 ? COMPRESS_WELL
                                                : COMPRESS_QUICKLY;
}

typedef struct GifWriter GifWriter;

/* These report their own failures. `setup` and `plan` outlive the writer. With `may_restore`, each frame's
 * indices must give just the picture that its codes do. */
GifWriter *gif_writer_create(const EncoderSetup *setup, const ColorPlan *plan, bool may_restore);
/* If so, frames must come with their planes. */
bool gif_writer_follows_screen(const GifWriter *writer);
/* `end` is in cs from the start of the animation. The first frame covers the screen. */
bool gif_writer_add(GifWriter *writer, const CodedFrame *frame, int64_t end);
bool gif_writer_finish(GifWriter *writer);
/* Whether an image that was to keep all its colours had too many. */
bool gif_writer_lost_colors(const GifWriter *writer);
/* Accepts NULL. */
void gif_writer_free(GifWriter *writer);

#endif
