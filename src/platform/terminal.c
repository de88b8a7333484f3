#include "platform/terminal.h"

#include "platform/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#define CONTROLLING_TERMINAL "/dev/tty"

struct Terminal {
    int keyboard;
    struct termios saved;
};

const char *terminal_type(void) {
    const char *type = getenv("TERM");
    return type ? type : "";
}

bool terminal_allows_color(void) {
    const char *no_color = getenv("NO_COLOR");
    return !no_color || !*no_color;
}

bool stream_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

TerminalSize stream_terminal_size(FILE *stream) {
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0) {
        return (TerminalSize){0};
    }
    return (TerminalSize){size.ws_col, size.ws_row, size.ws_xpixel, size.ws_ypixel};
}

bool path_is_terminal(const char *path) {
    struct stat output, named;
    return strcmp(path, CONTROLLING_TERMINAL) == 0 ||
           (isatty(STDOUT_FILENO) && fstat(STDOUT_FILENO, &output) == 0 && stat(path, &named) == 0 &&
            S_ISCHR(named.st_mode) && named.st_rdev == output.st_rdev);
}

int terminal_open(Terminal **terminal) {
    *terminal = NULL;
    int keyboard = open(CONTROLLING_TERMINAL, O_RDWR | O_CLOEXEC);
    if (keyboard < 0) {
        keyboard =
            fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0); /* a terminal that doesn't control this process */
    }
    if (keyboard < 0) {
        return errno;
    }
    if (!signals_can_wait_for(keyboard)) {
        close(keyboard);
        return EMFILE;
    }
    *terminal = malloc(sizeof **terminal);
    if (!*terminal) {
        close(keyboard);
        return ENOMEM;
    }
    **terminal = (Terminal){.keyboard = keyboard};
    return 0;
}

void terminal_close(Terminal *terminal) {
    if (terminal) {
        close(terminal->keyboard);
        free(terminal);
    }
}

/* It is tcdrain that stops a background process, which would otherwise save the modes of the shell's line
 * editor. */
int terminal_save_modes(Terminal *terminal) {
    while (tcdrain(terminal->keyboard) != 0) {
        if (errno != EINTR || signals_pending()) {
            return errno;
        }
    }
    return tcgetattr(terminal->keyboard, &terminal->saved) == 0 ? 0 : errno;
}

int terminal_use_single_keys(Terminal *terminal) {
    struct termios modes = terminal->saved;
    /* NOFLSH keeps Ctrl-C and Ctrl-Z from throwing away half of an escape sequence. */
    modes.c_lflag = (modes.c_lflag & ~(tcflag_t)(ICANON | ECHO | IEXTEN)) | ISIG | NOFLSH;
    modes.c_iflag &= ~(tcflag_t)IXON;
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    while (tcsetattr(terminal->keyboard, TCSANOW, &modes) != 0) {
        if (errno != EINTR || signals_pending()) {
            return errno;
        }
    }
    return 0;
}

void terminal_restore_modes(Terminal *terminal) {
    tcsetattr(terminal->keyboard, TCSANOW, &terminal->saved);
}

int terminal_write(const char *data, size_t size) {
    while (size > 0) {
        ssize_t sent = write(STDOUT_FILENO, data, size);
        if (sent < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (sent < 0 && errno != EINTR) {
            return errno;
        } else if (sent > 0) {
            data += sent;
            size -= (size_t)sent;
        }
        if (size > 0 && signals_pending()) {
            return ECANCELED;
        }
    }
    return 0;
}

bool terminal_wait(const Terminal *terminal, double until) {
    return signals_wait(terminal->keyboard, until);
}

bool terminal_read(const Terminal *terminal, char *bytes, size_t size, size_t *count) {
    ssize_t result = read(terminal->keyboard, bytes, size);
    *count = result > 0 ? (size_t)result : 0;
    return result > 0 || (result < 0 && (errno == EINTR || errno == EAGAIN));
}

void terminal_discard_input(const Terminal *terminal) {
    tcflush(terminal->keyboard, TCIFLUSH);
}
