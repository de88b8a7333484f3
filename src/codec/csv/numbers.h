/* Numbers as spreadsheets write them. */
#ifndef ANIM_CODEC_CSV_NUMBERS_H
#define ANIM_CODEC_CSV_NUMBERS_H

#include "base/str.h"

/* Reads all of `text` as a finite number whose decimals follow `point`, a full stop or a comma. The other of
 * the two, a space or an apostrophe may group its thousands, and spaces may surround it. */
bool csv_number(Str text, char point, double *value);
/* Whether it starts as a code such as 007 does. */
bool csv_has_leading_zero(Str text);
/* Without the spaces of any width around it. */
Str csv_trim(Str text);

#endif
