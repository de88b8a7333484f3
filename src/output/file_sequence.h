/* Numbered files that are written under hidden names and put in place together. The hidden names follow from
 * the numbers, so a frame costs neither memory nor a descriptor once it is written. */
#ifndef ANIM_OUTPUT_FILE_SEQUENCE_H
#define ANIM_OUTPUT_FILE_SEQUENCE_H

#include "output/destination.h"

typedef struct FileSequence FileSequence;

/* Makes the folders. `destination` is borrowed. All of these report their failures. */
FileSequence *file_sequence_open(const Destination *destination, Diagnostics *diagnostics);
typedef bool FileReceiver(void *context, int64_t index, Str bytes);
/* Hands every file to `receiver` instead of writing it. It is never committed. */
FileSequence *file_sequence_divert(FileReceiver *receiver, void *context, Diagnostics *diagnostics);
/* The whole of file `index`, counted from 0. Safe on many threads at once. */
bool file_sequence_write(FileSequence *sequence, int64_t index, Str bytes);
uint64_t file_sequence_size(const FileSequence *sequence);
/* Once every file is written: puts them in place, but keeps the old ones. */
bool file_sequence_install(FileSequence *sequence);
/* After that: lets the old ones go. */
void file_sequence_commit(FileSequence *sequence);
/* Unless it was committed, leaves the old files in place, and no new file or folder. Accepts NULL. */
void file_sequence_free(FileSequence *sequence);

#endif
