#include "screen.h"

#include "kitty.h"
#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The alternate screen, without a cursor, and with long lines cut off instead of wrapped. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[0m\033[?7h\033[?25h\033[?1049l"
/* A terminal that knows these shows what is between them all at once. */
#define UPDATE_BEGIN "\033[?2026h"
#define UPDATE_END "\033[?2026l"
#define END_OF_IMAGE "\033\\"

static void screen_fail(Screen *screen, int error) {
    screen->error = screen->error ? screen->error : error;
}

bool screen_open(Screen *screen, AnimContext *context) {
    const char *hint = "`animc INPUT -o - --format ans` writes the frames as text";
    const char *kind = getenv("TERM");
    *screen = (Screen){.keyboard = -1};
    if (!isatty(STDOUT_FILENO)) {
        command_error(context, hint, "`animc play` needs a terminal, but standard output is not one");
        return false;
    }
    if (kind && strcmp(kind, "dumb") == 0) {
        command_error(context, hint, "`animc play` needs a terminal that can redraw, but TERM is `dumb`");
        return false;
    }
    screen->keyboard = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (screen->keyboard < 0) {
        screen->keyboard = dup(STDOUT_FILENO); /* a terminal that doesn't control this process */
    }
    screen->out = screen->keyboard < 0 ? NULL : open_memstream(&screen->pending, &screen->pending_size);
    if (!screen->out) {
        command_error(context, NULL, "cannot use the terminal: %s", strerror(errno));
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
    if (screen->keyboard >= 0) {
        close(screen->keyboard);
    }
}

/* False if not all was sent: after a failure, or when a signal to stop came while the terminal was stuck. */
static bool screen_send(Screen *screen, const char *data, size_t size) {
    while (size > 0) {
        ssize_t sent = write(STDOUT_FILENO, data, size);
        if (sent < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (sent < 0 && errno != EINTR) {
            screen_fail(screen, errno);
            return false;
        } else if (sent > 0) {
            data += sent;
            size -= (size_t)sent;
        }
        if (size > 0 && signals_pending()) {
            return false;
        }
    }
    return true;
}

static bool screen_send_text(Screen *screen, const char *text) {
    return screen_send(screen, text, strlen(text));
}

/* In the background, tcdrain stops the process until it is in front, so the modes saved are not those of the
 * shell's line editor. */
static bool screen_save_modes(Screen *screen) {
    while (tcdrain(screen->keyboard) != 0) {
        if (errno != EINTR || signals_pending()) {
            return false;
        }
    }
    return tcgetattr(screen->keyboard, &screen->saved) == 0;
}

void screen_enter(Screen *screen) {
    if (!screen->is_entered && !screen_save_modes(screen)) {
        screen_fail(screen, errno);
        return;
    }
    struct termios modes = screen->saved;
    /* Ctrl-C and Ctrl-Z stay signals, but must not throw away half of an escape sequence. */
    modes.c_lflag = (modes.c_lflag & ~(tcflag_t)(ICANON | ECHO | IEXTEN)) | ISIG | NOFLSH;
    modes.c_iflag &= ~(tcflag_t)IXON;
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    while (tcsetattr(screen->keyboard, TCSANOW, &modes) != 0) {
        if (errno != EINTR || signals_pending()) {
            screen_fail(screen, errno);
            return;
        }
    }
    screen->is_entered = true;
    screen_send_text(screen, ENTER);
}

void screen_leave(Screen *screen) {
    if (!screen->is_entered) {
        return;
    }
    screen->is_entered = false;
    tcsetattr(screen->keyboard, TCSANOW, &screen->saved);
    screen_send_text(screen, screen->has_kitty_image ? KITTY_DELETE LEAVE : LEAVE);
    screen->has_kitty_image = false;
    tcflush(screen->keyboard, TCIFLUSH); /* the shell has no use for a late reply to a query */
}

void screen_clear(Screen *screen) {
    screen_forget_rows(screen);
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) {
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    }
    screen->columns = size.ws_col;
    screen->rows = size.ws_row;
    screen->cell_width = size.ws_xpixel / size.ws_col;
    screen->cell_height = size.ws_ypixel / size.ws_row;
    screen->shown = calloc((size_t)screen->rows, sizeof *screen->shown);
    if (!screen->shown) {
        screen_fail(screen, ENOMEM);
    }
    fputs(screen->has_kitty_image ? KITTY_DELETE "\033[2J" : "\033[2J", screen->out);
    screen->has_kitty_image = false;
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
