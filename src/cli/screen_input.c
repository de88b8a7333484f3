#include "screen_input.h"

#include "kitty.h"
#include "signals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In seconds. */
#define REPLY_WAIT 0.1
#define ESCAPE_WAIT 0.05 /* an ESC with nothing after it for this long is the key */

#define ESC '\033'
#define CTRL_C '\003'
#define CELL_SIZE_QUERY "\033[16t"
#define ATTRIBUTES_QUERY "\033[c" /* every terminal answers this, so it goes last */
#define SIXEL_ATTRIBUTE 4
#define MAX_CELL_PIXELS 1000

static void input_add_key(ScreenInput *input, Key key) {
    if (key != KEY_NONE && input->key_count < COUNT_OF(input->keys)) {
        input->keys[input->key_count++] = key;
    }
}

/* As in "?62;4;22c", where the first number is the model. */
static bool attributes_have_sixel(const char *text) {
    for (text = strchr(text, ';'); text; text = strchr(text + 1, ';')) {
        if (strtol(text + 1, NULL, 10) == SIXEL_ATTRIBUTE) {
            return true;
        }
    }
    return false;
}

/* "HEIGHT;WIDTHt" */
static void input_take_cell_size(ScreenInput *input, const char *text) {
    char *end;
    long height = strtol(text, &end, 10);
    long width = *end == ';' ? strtol(end + 1, NULL, 10) : 0;
    if (width > 0 && height > 0 && width <= MAX_CELL_PIXELS && height <= MAX_CELL_PIXELS) {
        input->cell_width = (int)width;
        input->cell_height = (int)height;
    }
}

static Key key_of_sequence(const char *body, char final) {
    switch (final) {
    case 'A':
    case 'D':
        return KEY_BACK;
    case 'B':
    case 'C':
        return KEY_FORWARD;
    case 'H':
        return KEY_FIRST;
    case 'F':
        return KEY_LAST;
    case '~':
        return body[1] != '~'        ? KEY_NONE
               : strchr("17", *body) ? KEY_FIRST
               : strchr("48", *body) ? KEY_LAST
                                     : KEY_NONE;
    default:
        return KEY_NONE;
    }
}

static void input_take_sequence(ScreenInput *input, char final) {
    const char *body = input->sequence + 2;
    if (input->sequence[1] == '_') {
        input->has_kitty = input->has_kitty || strncmp(body, KITTY_REPLY, strlen(KITTY_REPLY)) == 0;
    } else if (final == 'c' && body[0] == '?') {
        input->has_replied = true;
        input->has_sixel = attributes_have_sixel(body);
    } else if (final == 't' && strncmp(body, "6;", 2) == 0) {
        input_take_cell_size(input, body + 2);
    } else {
        input_add_key(input, key_of_sequence(body, final));
    }
}

static void input_take_byte(ScreenInput *input, char byte) {
    if (input->length == 0 && byte != ESC) {
        input->quit = input->quit || byte == 'q' || byte == 'Q' || byte == CTRL_C;
        input_add_key(input, byte == ' ' ? KEY_PAUSE : KEY_NONE);
        return;
    }
    if (input->length == 1 && byte == ESC) {
        return; /* Alt with an arrow, or Esc twice */
    }
    if (input->length + 1 < sizeof input->sequence) {
        input->sequence[input->length++] = byte;
        input->sequence[input->length] = '\0';
    }
    char kind = input->sequence[1];
    if (input->length == 2 && kind != '[' && kind != 'O' && kind != '_') {
        input->length = 0;
    } else if (input->length > 2 && (kind == '_' ? byte == '\\' : byte >= '@' && byte <= '~')) {
        input_take_sequence(input, byte);
        input->length = 0;
    }
}

void screen_input_read(ScreenInput *input, const Screen *screen, double until) {
    if (!signals_wait(screen->keyboard, until)) {
        return;
    }
    do {
        char bytes[256];
        ssize_t count = read(screen->keyboard, bytes, sizeof bytes);
        if (count <= 0) {
            input->quit = input->quit || count == 0 || (errno != EINTR && errno != EAGAIN);
            return;
        }
        for (ssize_t i = 0; i < count; i++) {
            input_take_byte(input, bytes[i]);
        }
    } while (input->length > 0 && signals_wait(screen->keyboard, seconds_now() + ESCAPE_WAIT));
    /* An unfinished sequence must not swallow the keys that follow. */
    input->quit = input->quit || input->length == 1;
    input->length = 0;
}

void screen_input_query(ScreenInput *input, Screen *screen) {
    fputs(KITTY_QUERY CELL_SIZE_QUERY ATTRIBUTES_QUERY, screen->out);
    screen_flush(screen);
    double until = seconds_now() + REPLY_WAIT;
    while (!input->has_replied && !input->quit && seconds_now() < until) {
        screen_input_read(input, screen, until);
    }
}
