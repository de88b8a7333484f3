/* Writes plain and ANSI text. */
#ifndef ANIM_CODEC_TEXT_TEXT_H
#define ANIM_CODEC_TEXT_TEXT_H

#include "codec/still.h"

extern const StillFormat txt_still, ans_still;

#endif
