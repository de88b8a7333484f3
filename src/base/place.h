/* From a span to the lines, columns and excerpt that a diagnostic shows. */
#ifndef ANIM_BASE_PLACE_H
#define ANIM_BASE_PLACE_H

#include "base/diagnostics.h"

/* Copies what it needs into the arena. A span of nowhere gives a zeroed place. False without memory. */
bool place_from_span(Place *place, Span span, Arena *arena);

#endif
