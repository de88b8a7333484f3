/* Numbered files that are written under hidden names and put in place together. The hidden names follow from
 * the numbers, so a frame costs neither memory nor a descriptor once it is written. */
#ifndef ANIM_EXPORT_SEQUENCE_H
#define ANIM_EXPORT_SEQUENCE_H

#include "export/destination.h"

typedef struct Sequence Sequence;

/* Makes the folders. `destination` is borrowed. All of these report their failures. */
Sequence *sequence_open(const Destination *destination, Diagnostics *diagnostics);
/* The whole of file `index`, counted from 0. Safe on many threads at once. */
bool sequence_write(Sequence *sequence, int64_t index, Str bytes);
uint64_t sequence_size(const Sequence *sequence);
/* Once every file is written. */
bool sequence_commit(Sequence *sequence);
/* Removes whatever was not committed. Accepts NULL. */
void sequence_free(Sequence *sequence);

#endif
