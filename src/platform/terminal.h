/* The terminal that the command runs in: its size, its keys and its modes. The library never calls this.
 * Functions that return an int give 0 or an errno value. */
#ifndef ANIM_PLATFORM_TERMINAL_H
#define ANIM_PLATFORM_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Each is 0 if the system doesn't know it. */
typedef struct {
    int columns, rows;
    int pixel_width, pixel_height; /* of the whole window */
} TerminalSize;

/* $TERM, or "" if it is not set. */
const char *terminal_type(void);
/* False if $NO_COLOR asks for none. */
bool terminal_allows_color(void);

bool stream_is_terminal(FILE *stream);
TerminalSize stream_terminal_size(FILE *stream);
/* Whether `path` is /dev/tty, or another name of the terminal that standard output is. */
bool path_is_terminal(const char *path);

/* Writes to standard output and reads the keyboard, whatever standard input is. */
typedef struct Terminal Terminal;

/* It changes no mode yet. `*terminal` is NULL on failure. */
int terminal_open(Terminal **terminal);
/* Accepts NULL. */
void terminal_close(Terminal *terminal);

/* A process in the background stops here until it is in front. */
int terminal_save_modes(Terminal *terminal);
/* The saved modes, but each key arrives at once and is not echoed. Ctrl-C and Ctrl-Z stay signals. */
int terminal_use_single_keys(Terminal *terminal);
void terminal_restore_modes(Terminal *terminal);

/* Writes everything, unbuffered. ECANCELED if a signal to stop came while the terminal was stuck. */
int terminal_write(const char *data, size_t size);
/* As signals_wait; true when there is something to read. */
bool terminal_wait(const Terminal *terminal, double until);
/* Reads up to `size` bytes, and none if a signal interrupts. False when the terminal is gone. */
bool terminal_read(const Terminal *terminal, char *bytes, size_t size, size_t *count);
/* Throws away what has arrived and is still unread. */
void terminal_discard_input(const Terminal *terminal);

#endif
