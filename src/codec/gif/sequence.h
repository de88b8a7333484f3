/* Puts images into the file in order, holding one back: the next decides its delay, and whether it is
 * disposed.
 *
 * A pixel turns clear only when the image before is disposed with a rectangle around it, and then all else in
 * that rectangle must be drawn again. So for a source that may have clear pixels the sequence follows what is
 * on the screen, and itself codes the images that disposal touches. */
#ifndef ANIM_CODEC_GIF_SEQUENCE_H
#define ANIM_CODEC_GIF_SEQUENCE_H

#include "codec/encoder.h"
#include "codec/gif/color_map.h"
#include "codec/gif/image.h"

typedef struct Sequence Sequence;

/* These report their own failures. `setup` and `plan` outlive the sequence. */
Sequence *sequence_create(const EncoderSetup *setup, const ColorPlan *plan);
/* `end` is in cs from the start of the animation. The first frame covers the screen. */
bool sequence_add(Sequence *sequence, const CodedFrame *frame, int64_t end);
bool sequence_finish(Sequence *sequence);
/* Accepts NULL. */
void sequence_free(Sequence *sequence);

#endif
