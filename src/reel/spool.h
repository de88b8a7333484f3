/* A temporary copy of what came down a pipe, since a frame source must be able to rewind. Functions that
 * return an int give 0 or an errno value, and report nothing. */
#ifndef ANIM_REEL_SPOOL_H
#define ANIM_REEL_SPOOL_H

#include "codec/byte_stream.h"

#define SPOOL_BLOCK_BYTES ((size_t)128 << 10)

typedef struct Spool Spool;

/* `descriptor` is an empty file, which it borrows. NULL without memory. */
Spool *spool_create(int descriptor);
/* Accepts NULL. */
void spool_free(Spool *spool);
/* Compresses one block onto the end. All but the last hold SPOOL_BLOCK_BYTES. The first is stored as it is,
 * so that the file's start can be read from the descriptor. */
int spool_append(Spool *spool, const uint8_t *block, size_t size);
/* After the last block, any number of streams may read at once. False without memory. */
bool spool_open_stream(Spool *spool, ByteStream *stream);

#endif
