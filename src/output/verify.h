/* Compares the outputs that exist with what an export would write, and writes nothing. */
#ifndef ANIM_OUTPUT_VERIFY_H
#define ANIM_OUTPUT_VERIFY_H

#include "codec/sink.h"
#include "output/file_sequence.h"

/* The check of one destination. The real encoders write to it, through a sink or a sequence. */
typedef struct Verifier Verifier;

/* `source` numbers the frames in messages. Everything is borrowed. All of these report their failures. */
Verifier *verifier_create(const Destination *destination, const FrameSource *source, Cancel cancel,
                          Diagnostics *diagnostics);
/* For one file: it keeps the bytes in a temporary file that has no name. The caller frees the sink. */
Sink *verifier_open_sink(Verifier *verifier);
/* For a sequence: each frame is compared as it comes. The caller frees it. */
FileSequence *verifier_open_sequence(Verifier *verifier);
/* For one file: `setup` is what the encoder got, and the file may have at most `max_size` bytes, unless that
 * is 0. */
void verifier_expect(Verifier *verifier, const EncoderSetup *setup, uint64_t max_size);
/* Once all is written: whether the output is current. Else an error names the first difference. */
bool verifier_finish(Verifier *verifier, const Destinations *all);
/* Accepts NULL. */
void verifier_free(Verifier *verifier);

#endif
