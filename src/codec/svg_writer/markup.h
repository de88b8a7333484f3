/* Writes a finished document's elements, with a SMIL animation for each attribute that changes. */
#ifndef ANIM_CODEC_SVG_WRITER_MARKUP_H
#define ANIM_CODEC_SVG_WRITER_MARKUP_H

#include "codec/svg_writer/document.h"

/* Times are in seconds. */
typedef struct {
    double duration;
    int plays;             /* 0 is forever */
    double shortest_frame; /* sets how exact the times of keys must be */
    double still;          /* the moment that a viewer shows if it doesn't animate */
} Playback;

/* Appends the root's children to `out`, and what they link to to the document's definitions. */
void markup_write(Document *document, const Playback *playback, Buffer *out);

#endif
