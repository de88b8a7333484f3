/* The whole terminal window, taken over for playing and then given back. */
#ifndef ANIM_CLI_SCREEN_H
#define ANIM_CLI_SCREEN_H

#include "command.h"

#include <stdio.h>
#include <termios.h>

typedef struct {
    int keyboard; /* a descriptor of the terminal, whatever standard input is */
    struct termios saved;
    bool is_entered;
    bool has_kitty_image;
    int columns, rows;
    int cell_width, cell_height; /* in pixels; 0 if the system doesn't know */
    char **shown;                /* each row's text; NULL for a blank one */
    FILE *out;                   /* gathers in `pending` what screen_flush sends */
    char *pending;
    size_t pending_size;
    int error; /* the first failure's errno */
} Screen;

/* Reports that there is no terminal. It changes nothing there yet. Close the screen whatever the result. */
bool screen_open(Screen *screen, AnimContext *context);
void screen_close(Screen *screen);

/* To the alternate screen and single keys, and back. Leaving is harmless when not entered. */
void screen_enter(Screen *screen);
void screen_leave(Screen *screen);

/* Blanks the window and measures it again. */
void screen_clear(Screen *screen);
/* Redraws the row, counted from 0, unless it holds this text already. */
void screen_set_row(Screen *screen, int row, const char *text, size_t length);
void screen_flush(Screen *screen);

#endif
