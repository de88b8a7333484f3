/* Colours and attributes, as `ESC [ … m` sets them. */
#ifndef ANIM_CELLS_ANSI_STYLE_H
#define ANIM_CELLS_ANSI_STYLE_H

#include "cells/ansi.h"
#include "cells/ansi_escape.h"

/* A colour is 0 for the default, 1 to 16 for the palette's entries, or else an opaque pixel. */
typedef struct {
    Pixel foreground, background;
    uint8_t flags;
    bool blinks;
} AnsiStyle;

/* Applies all that it can; false if some of it cannot be shown. */
bool ansi_style_apply(AnsiStyle *style, const Escape *escape, AnsiDialect dialect);
/* A space in this style. */
Cell ansi_style_space(const AnsiStyle *style, AnsiDialect dialect);

#endif
