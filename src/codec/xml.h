/* XML as a run of events, through expat, with entities kept in bounds and nothing outside the file read. */
#ifndef ANIM_CODEC_XML_H
#define ANIM_CODEC_XML_H

#include "base/diagnostics.h"

typedef enum {
    XML_EVENT_START,
    XML_EVENT_END,
    XML_EVENT_OUTSIDE /* a reference to another file, which is not followed */
} XmlEventKind;

/* Its strings last only until the handler returns. */
typedef struct {
    XmlEventKind kind;
    Span span;
    Str characters;     /* those since the last start or end */
    const char *name;   /* of the element, or of what lies outside */
    const char **pairs; /* of a start: its attributes' names and values, ending with NULL */
    const char *what;   /* lies outside, as in "the entity" */
} XmlEvent;

/* Returns false to stop, after a report. It must not leave by longjmp, which would skip expat's frames. */
typedef bool XmlHandler(void *context, const XmlEvent *event);

/* Elements nest at most LIMIT_NESTING deep. `format` is for messages, as in "SVG" or "TMX", and follows "an"
 * or "a" as `article` says. False after a report. */
bool xml_read(const Source *source, const char *article, const char *format, XmlHandler *handler,
              void *context, Diagnostics *diagnostics);

#endif
