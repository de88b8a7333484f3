/* An output file that appears whole or not at all, and that remembers its first failure. */
#ifndef ANIM_CODEC_SINK_H
#define ANIM_CODEC_SINK_H

#include "base/diagnostics.h"
#include "platform/target.h"

typedef struct Sink Sink;

/* A function that takes an output's bytes in place of a file. It returns 0 or an errno value. */
typedef struct {
    int (*write)(void *context, const char *data, size_t size);
    void *context;
} Receiver;

/* Writes go to a temporary file beside `path`, or straight to a pipe, a device or "-" (standard output).
 * Reports and returns NULL on failure. */
Sink *sink_open(const char *path, Diagnostics *diagnostics);
/* The same, but waiting for a pipe can be given up, which fails without a report. */
Sink *sink_open_cancellable(const char *path, Cancel cancel, Diagnostics *diagnostics);
/* Passes the bytes on in order, as to a pipe. `name` is for messages. */
Sink *sink_open_receiver(const char *name, Receiver receiver, Diagnostics *diagnostics);
/* Keeps the first `room` bytes in memory, and only counts the rest. It is never finished or committed. */
Sink *sink_open_memory(uint64_t room, Diagnostics *diagnostics);
/* Writes to a file without a name in TMPDIR. It is never committed. */
Sink *sink_open_scratch(Cancel cancel, Diagnostics *diagnostics);
/* That file, to be read with descriptor_read_at after sink_finish. It belongs to the sink. */
int sink_scratch_descriptor(const Sink *sink);
/* What a sink in memory has kept. */
Str sink_contents(const Sink *sink);
/* Buffered. False once anything has failed; the failure is reported once. */
bool sink_write(Sink *sink, const void *data, size_t size);
/* Writes all that a sink in memory holds, or a scratch sink, which it finishes. */
bool sink_write_scratch(Sink *sink, Sink *scratch);
uint64_t sink_size(const Sink *sink);
/* Whether the bytes go to a file of its own, rather than to a pipe, a device or a descriptor. */
bool sink_is_file(const Sink *sink);
/* Whether it is a file or in memory. */
bool sink_can_patch(const Sink *sink);
/* Replaces bytes that were written earlier, in a sink that can. */
bool sink_patch(Sink *sink, uint64_t offset, const void *data, size_t size);
/* Flushes and closes, with the old file still in place. */
bool sink_finish(Sink *sink);
/* After sink_finish, when other files are to follow: puts the new file in place, but keeps the old one. */
bool sink_install(Sink *sink);
/* After sink_finish: puts the new file in place for good. After sink_install or itself it cannot fail. */
bool sink_commit(Sink *sink);
/* Unless it was committed, leaves the old file in place, and no new file or folder. Accepts NULL. */
void sink_free(Sink *sink);

/* Says that `path` cannot be written, and why; ECANCELED says nothing. Returns false. */
bool report_write_failure(Diagnostics *diagnostics, const char *path, int error);

#endif
