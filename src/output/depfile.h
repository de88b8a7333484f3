/* The rules that tell Make and Ninja which files an export read. */
#ifndef ANIM_OUTPUT_DEPFILE_H
#define ANIM_OUTPUT_DEPFILE_H

#include "output/destination.h"

/* Appends the rules for the first `output_count` of `all`, which are planned. A sequence's target is its
 * first file. Reports the names that Make or Ninja would misread, and fails on those that do harm. */
bool depfile_compose(const Destinations *all, size_t output_count, Buffer *out);

#endif
