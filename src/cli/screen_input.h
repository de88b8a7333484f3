/* What a terminal sends: keys, and replies to the question of what it can show. */
#ifndef ANIM_CLI_SCREEN_INPUT_H
#define ANIM_CLI_SCREEN_INPUT_H

#include "screen.h"

typedef enum {
    KEY_NONE,
    KEY_PAUSE,
    KEY_BACK,
    KEY_FORWARD,
    KEY_FIRST,
    KEY_LAST
} Key;

/* A zeroed one is ready. */
typedef struct {
    char sequence[128]; /* an escape sequence so far, cut short if it is longer */
    size_t length;
    Key keys[256];
    size_t key_count; /* the reader sets it back to 0 */
    bool quit;        /* asked for, or the terminal is gone */
    bool has_replied, has_kitty, has_sixel;
    int cell_width, cell_height; /* in pixels; 0 until it says */
} ScreenInput;

/* Takes in what has come, waiting for something until that time of seconds_now, or until a signal. */
void screen_input_read(ScreenInput *input, const Screen *screen, double until);
/* Asks which graphics the terminal has, and waits a moment. A later reply still counts when it is read. */
void screen_input_query(ScreenInput *input, Screen *screen);

#endif
