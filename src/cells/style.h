/* Colours and attributes, as `ESC [ … m` sets them. */
#ifndef ANIM_CELLS_STYLE_H
#define ANIM_CELLS_STYLE_H

#include "cells/escape.h"
#include "text/cell.h"

/* What kind of terminal a text was written for. */
typedef struct {
    uint16_t wrap;   /* on a screen that grows, lines wrap after this many columns; 0 for never */
    bool is_dos;     /* bold means bright, and clearing the screen homes the cursor */
    bool ice_colors; /* blinking means a bright background */
} AnsiDialect;

/* Zeroed, it is plain. A colour is 0 for the default, 1 to 16 for a theme's, or else an opaque pixel. */
typedef struct {
    Pixel foreground, background;
    uint8_t flags;
    bool blinks, is_concealed;
} AnsiStyle;

/* Applies all that it can; false if some of it cannot be shown. */
bool ansi_style_apply(AnsiStyle *style, const Escape *escape, AnsiDialect dialect);
/* A space in this style. `colors` are a theme's sixteen. */
Cell ansi_style_space(const AnsiStyle *style, AnsiDialect dialect, const Pixel *colors);

#endif
