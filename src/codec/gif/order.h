/* The order of the global palette. An image that needs only early entries gets by with narrow codes. */
#ifndef ANIM_CODEC_GIF_ORDER_H
#define ANIM_CODEC_GIF_ORDER_H

#include "codec/gif/scheme.h"

/* Puts first the colours of what moves most often, and of those the commonest. */
void order_by_use(Palette *palette, const SampledFrame *frames, int count);

#endif
