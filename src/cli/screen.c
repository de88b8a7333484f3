#include "cli/screen.h"

#include "codec/sixel/writer.h"
#include "platform/file.h"
#include "platform/signals.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

/* The alternate screen, without a cursor, and with long lines cut off instead of wrapped. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[0m\033[?7h\033[?25h\033[?1049l"
/* A terminal that knows these shows what is between them all at once. */
#define UPDATE_BEGIN "\033[?2026h"
#define UPDATE_END "\033[?2026l"
#define END_OF_IMAGE "\033\\"

/* A terminal that has the kitty graphics protocol answers the query with ESC _ and then the reply. */
#define KITTY_QUERY "\033_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\033\\"
#define KITTY_REPLY "Gi=31;OK"
/* Sending an image deletes the one with its id at once, which shows as a flicker. So two ids take turns. */
#define KITTY_IMAGE 7041
#define KITTY_OTHER_IMAGE 7042
#define KITTY_DELETE "\033_Ga=d,d=I,i=%d,q=2\033\\"
#define KITTY_CHUNK_BYTES 3072 /* 4096 in base 64, the most that the protocol allows */

#define ESC '\033'
#define CTRL_C '\003'
#define CELL_SIZE_QUERY "\033[16t"
#define SIXEL_LIMIT_QUERY "\033[?2;1;0S"
#define SIXEL_LIMIT_REPLY "?2;0;"
#define ATTRIBUTES_QUERY "\033[c" /* every terminal answers this, so it goes last */
#define SIXEL_ATTRIBUTE 4
#define MAX_CELL_PIXELS 1000

/* In seconds. */
#define REPLY_WAIT 0.1
#define ESCAPE_WAIT 0.05 /* an ESC with nothing after it for this long is the key */

/* ---- Taking the terminal and giving it back ---- */

static void screen_fail(Screen *screen, int error) {
    screen->error = screen->error ? screen->error : error;
}

bool screen_open(Screen *screen, AnimContext *context) {
    const char *hint = "`animc INPUT -o - --format ans` writes the frames as text";
    *screen = (Screen){0};
    if (!stream_is_terminal(stdout)) {
        command_error(context, hint, "`animc play` needs a terminal, but standard output is not one");
        return false;
    }
    if (strcmp(terminal_type(), "dumb") == 0) {
        command_error(context, hint, "`animc play` needs a terminal that can redraw, but TERM is `dumb`");
        return false;
    }
    int error = terminal_open(&screen->terminal);
    screen->out = error ? NULL : open_memstream(&screen->pending, &screen->pending_size);
    if (!screen->out) {
        command_error(context, NULL, "cannot use the terminal: %s", error_text(error ? error : ENOMEM).text);
    }
    return screen->out != NULL;
}

static void screen_forget_rows(Screen *screen) {
    for (int row = 0; screen->shown && row < screen->rows; row++) {
        free(screen->shown[row]);
    }
    free(screen->shown);
    screen->shown = NULL;
}

void screen_close(Screen *screen) {
    screen_leave(screen);
    screen_forget_rows(screen);
    if (screen->out) {
        fclose(screen->out);
    }
    free(screen->pending);
    terminal_close(screen->terminal);
}

/* False if not all was sent: after a failure, or when a signal to stop came while the terminal was stuck. */
static bool screen_send(Screen *screen, const char *data, size_t size) {
    int error = terminal_write(data, size);
    screen_fail(screen, error == ECANCELED ? 0 : error);
    return !error;
}

static bool screen_send_text(Screen *screen, const char *text) {
    return screen_send(screen, text, strlen(text));
}

void screen_enter(Screen *screen) {
    int error = screen->is_entered ? 0 : terminal_save_modes(screen->terminal);
    error = error ? error : terminal_use_single_keys(screen->terminal);
    if (error) {
        screen_fail(screen, error);
        return;
    }
    screen->is_entered = true;
    screen_send_text(screen, ENTER);
}

void screen_leave(Screen *screen) {
    if (!screen->is_entered) {
        return;
    }
    screen->is_entered = false;
    terminal_restore_modes(screen->terminal);
    /* A frame that was cut short may have left either image. */
    char text[2 * sizeof KITTY_DELETE + sizeof LEAVE + 8] = LEAVE;
    if (screen->kitty_image) {
        snprintf(text, sizeof text, KITTY_DELETE KITTY_DELETE LEAVE, KITTY_IMAGE, KITTY_OTHER_IMAGE);
    }
    screen_send_text(screen, text);
    screen->kitty_image = 0;
    terminal_discard_input(screen->terminal); /* the shell has no use for a late reply to a query */
}

/* ---- Drawing ---- */

static void kitty_delete(Screen *screen) {
    if (screen->kitty_image) {
        fprintf(screen->out, KITTY_DELETE, screen->kitty_image);
    }
    screen->kitty_image = 0;
}

void screen_clear(Screen *screen) {
    screen_forget_rows(screen);
    TerminalSize size = stream_terminal_size(stdout);
    if (size.columns == 0 || size.rows == 0) {
        size = (TerminalSize){.columns = 80, .rows = 24};
    }
    screen->columns = size.columns;
    screen->rows = size.rows;
    screen->cell_width = size.pixel_width / size.columns;
    screen->cell_height = size.pixel_height / size.rows;
    screen->shown = calloc((size_t)screen->rows, sizeof *screen->shown);
    if (!screen->shown) {
        screen_fail(screen, ENOMEM);
    }
    kitty_delete(screen);
    fputs("\033[2J", screen->out);
}

void screen_set_row(Screen *screen, int row, const char *text, size_t length) {
    if (!screen->shown) {
        return;
    }
    const char *old = screen->shown[row] ? screen->shown[row] : "";
    if (strlen(old) == length && memcmp(old, text, length) == 0) {
        return;
    }
    free(screen->shown[row]);
    screen->shown[row] = strndup(text, length);
    if (!screen->shown[row] || fprintf(screen->out, "\033[%d;1H\033[2K%s", row + 1, screen->shown[row]) < 0) {
        screen_fail(screen, ENOMEM);
    }
}

static void base64_write(FILE *out, const uint8_t *data, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[KITTY_CHUNK_BYTES / 3 * 4];
    size_t length = 0;
    for (size_t i = 0; i < size; i += 3) {
        size_t left = size - i;
        unsigned bits = data[i] << 16 | (left > 1 ? data[i + 1] << 8 : 0) | (left > 2 ? data[i + 2] : 0);
        text[length++] = digits[bits >> 18];
        text[length++] = digits[bits >> 12 & 63];
        text[length++] = left > 1 ? digits[bits >> 6 & 63] : '=';
        text[length++] = left > 2 ? digits[bits & 63] : '=';
    }
    fwrite(text, 1, length, out);
}

static void kitty_write(FILE *out, int id, const uint8_t *rgba, int width, int height) {
    size_t size = (size_t)width * (size_t)height * 4;
    for (size_t done = 0; done < size; done += KITTY_CHUNK_BYTES) {
        size_t part = size - done < KITTY_CHUNK_BYTES ? size - done : KITTY_CHUNK_BYTES;
        fputs("\033_G", out);
        if (done == 0) {
            /* Send and show RGBA, leave the cursor where it is, and don't reply. */
            fprintf(out, "a=T,f=32,s=%d,v=%d,i=%d,p=1,C=1,q=2,", width, height, id);
        }
        fprintf(out, "m=%d;", done + part < size);
        base64_write(out, rgba + done, part);
        fputs("\033\\", out);
    }
}

void screen_set_image(Screen *screen, Graphics graphics, const uint8_t *rgba, int width, int height) {
    fputs("\033[H", screen->out);
    if (graphics == GRAPHICS_KITTY) {
        int id = screen->kitty_image == KITTY_IMAGE ? KITTY_OTHER_IMAGE : KITTY_IMAGE;
        kitty_write(screen->out, id, rgba, width, height);
        kitty_delete(screen);
        screen->kitty_image = id;
    } else if (!sixel_write(screen->out, rgba, width, height)) {
        screen_fail(screen, ENOMEM);
    }
}

void screen_flush(Screen *screen) {
    if (fflush(screen->out) != 0 || ferror(screen->out)) {
        screen_fail(screen, ENOMEM);
    }
    if (!screen->error && screen->pending_size > 0 && screen_send_text(screen, UPDATE_BEGIN)) {
        bool is_whole = screen_send(screen, screen->pending, screen->pending_size);
        screen_send_text(screen, is_whole ? UPDATE_END : END_OF_IMAGE UPDATE_END);
    }
    rewind(screen->out);
}

/* ---- Keys and replies ---- */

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

/* "WIDTH;HEIGHTS" */
static void input_take_sixel_limit(ScreenInput *input, const char *text) {
    char *end;
    long width = strtol(text, &end, 10);
    long height = *end == ';' ? strtol(end + 1, NULL, 10) : 0;
    if (width > 0 && height > 0 && width <= INT_MAX && height <= INT_MAX) {
        input->sixel_width = (int)width;
        input->sixel_height = (int)height;
    }
}

static Key key_of_character(char character) {
    switch (character) {
    case ' ':
        return KEY_PAUSE;
    case 'j':
    case 'J':
        return KEY_SECOND_BACK;
    case 'l':
    case 'L':
        return KEY_SECOND_FORWARD;
    case '[':
        return KEY_MARK_BACK;
    case ']':
        return KEY_MARK_FORWARD;
    default:
        return KEY_NONE;
    }
}

static Key key_of_sequence(const char *body, char final) {
    bool has_shift = strncmp(body, "1;2", 3) == 0;
    switch (final) {
    case 'A':
    case 'D':
        return has_shift ? KEY_SECOND_BACK : KEY_BACK;
    case 'B':
    case 'C':
        return has_shift ? KEY_SECOND_FORWARD : KEY_FORWARD;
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
    } else if (final == 'S' && strncmp(body, SIXEL_LIMIT_REPLY, strlen(SIXEL_LIMIT_REPLY)) == 0) {
        input_take_sixel_limit(input, body + strlen(SIXEL_LIMIT_REPLY));
    } else {
        input_add_key(input, key_of_sequence(body, final));
    }
}

static void input_take_byte(ScreenInput *input, char byte) {
    if (input->length == 0 && byte != ESC) {
        input->quit = input->quit || byte == 'q' || byte == 'Q' || byte == CTRL_C;
        input_add_key(input, key_of_character(byte));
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
    if (!terminal_wait(screen->terminal, until)) {
        return;
    }
    do {
        char bytes[256];
        size_t count;
        if (!terminal_read(screen->terminal, bytes, sizeof bytes, &count)) {
            input->quit = true;
        }
        if (count == 0) {
            return;
        }
        for (size_t i = 0; i < count; i++) {
            input_take_byte(input, bytes[i]);
        }
    } while (input->length > 0 && terminal_wait(screen->terminal, seconds_now() + ESCAPE_WAIT));
    /* An unfinished sequence must not swallow the keys that follow. */
    input->quit = input->quit || input->length == 1;
    input->length = 0;
}

void screen_input_query(ScreenInput *input, Screen *screen) {
    fputs(KITTY_QUERY CELL_SIZE_QUERY SIXEL_LIMIT_QUERY ATTRIBUTES_QUERY, screen->out);
    screen_flush(screen);
    double until = seconds_now() + REPLY_WAIT;
    while (!input->has_replied && !input->quit && seconds_now() < until) {
        screen_input_read(input, screen, until);
    }
}

void screen_input_requery(const ScreenInput *input, Screen *screen) {
    if (input->sixel_width > 0) {
        fputs(SIXEL_LIMIT_QUERY, screen->out);
    }
}
