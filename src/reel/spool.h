/* Keeps what comes down a pipe, since a frame source must be able to rewind. */
#ifndef ANIM_REEL_SPOOL_H
#define ANIM_REEL_SPOOL_H

#include "reel/reel.h"

/* Copies the request's `input_head`, then all of `input`, to a file without a name under TMPDIR, and returns
 * its descriptor. Returns -1 when it is cancelled, or having reported a failure under `name`. */
int reel_spool(const ReelRequest *request, int input, const char *name);

#endif
