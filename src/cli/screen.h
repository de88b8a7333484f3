/* The whole terminal window, taken over for playing and then given back: what it shows, and the keys
 * and replies that it sends. */
#ifndef ANIM_CLI_SCREEN_H
#define ANIM_CLI_SCREEN_H

#include "cli/command.h"
#include "platform/terminal.h"

typedef struct {
    Terminal *terminal;
    bool is_entered;
    int kitty_image; /* the id of the one on show, or 0 */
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
/* Shows an image at the top left, in place of the one before. `graphics` is kitty or sixel. */
void screen_set_image(Screen *screen, Graphics graphics, const uint8_t *rgba, int width, int height);
/* Sends all that was drawn since the last call. */
void screen_flush(Screen *screen);

typedef enum {
    KEY_NONE,
    KEY_PAUSE,
    KEY_BACK,
    KEY_FORWARD,
    KEY_SECOND_BACK,
    KEY_SECOND_FORWARD,
    KEY_MARK_BACK,
    KEY_MARK_FORWARD,
    KEY_FIRST,
    KEY_LAST
} Key;

/* What the terminal has sent. A zeroed one is ready. */
typedef struct {
    char sequence[128]; /* an escape sequence so far, cut short if it is longer */
    size_t length;
    Key keys[256];
    size_t key_count; /* the reader sets it back to 0 */
    bool quit;        /* asked for, or the terminal is gone */
    bool has_replied, has_kitty, has_sixel;
    int cell_width, cell_height;   /* in pixels; 0 until it says */
    int sixel_width, sixel_height; /* of the largest sixel image that it shows; 0 until it says */
} ScreenInput;

/* Takes in what has come, waiting for something until that time of seconds_now, or until a signal. */
void screen_input_read(ScreenInput *input, const Screen *screen, double until);
/* Asks which graphics the terminal has, and waits a moment. A later reply still counts when it is read. */
void screen_input_query(ScreenInput *input, Screen *screen);
/* The limit on sixel images may follow the window's size. Asks again if there is one, without waiting. */
void screen_input_requery(const ScreenInput *input, Screen *screen);

#endif
