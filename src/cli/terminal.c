#include "terminal.h"

#include "signals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_DELAY 0.3 /* seconds; quicker work shows no bar */
#define BAR_INTERVAL 0.1
#define BAR_CELLS 30
#define BAR_LABEL_CELLS 20 /* the stage, the brackets and the percentage */

/* A line that wrapped could not be redrawn. */
static int bar_cells(void) {
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 ||
        size.ws_col > BAR_CELLS + BAR_LABEL_CELLS) {
        return BAR_CELLS;
    }
    return size.ws_col > BAR_LABEL_CELLS ? size.ws_col - BAR_LABEL_CELLS : 0;
}

static void terminal_draw_bar(Terminal *terminal, const char *stage, double fraction) {
    char bar[BAR_CELLS + 1] = {0};
    int cells = bar_cells();
    for (int i = 0; i < cells; i++) {
        bar[i] = i + 0.5 < fraction * cells ? '#' : '-';
    }
    fprintf(stderr, "\r%-8.10s [%s] %3d%%\033[K", stage, bar, (int)(fraction * 100));
    terminal->bar_shown = true;
}

static bool terminal_progress(void *user, const char *stage, int64_t done, int64_t total) {
    Terminal *terminal = user;
    if (terminal->wants_bar && total > 0 && seconds_now() >= terminal->next_bar) {
        terminal->next_bar = seconds_now() + BAR_INTERVAL;
        terminal_draw_bar(terminal, stage, (double)done / (double)total);
    }
    return !signals_pending();
}

void terminal_init(Terminal *terminal, AnimContext *context, const Command *command) {
    const char *no_color = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    bool watched = isatty(STDERR_FILENO) && !command->json;
    bool capable = watched && !(kind && strcmp(kind, "dumb") == 0);
    bool colored = capable && !(no_color && *no_color);
    *terminal = (Terminal){
        .context = context,
        .style = command->json ? ANIM_STYLE_JSON
                 : colored     ? ANIM_STYLE_COLOR
                               : ANIM_STYLE_PLAIN,
        .quiet = command->quiet,
        .verifies = command->verify,
        .chatty = watched && !command->quiet,
        .wants_bar = capable && !command->quiet,
        .next_bar = seconds_now() + BAR_DELAY,
    };
    anim_set_progress(context, terminal_progress, terminal);
}

void terminal_delay_bar(Terminal *terminal) {
    terminal->next_bar = seconds_now() + BAR_DELAY;
}

void terminal_erase_bar(Terminal *terminal) {
    if (terminal->bar_shown) {
        fputs("\r\033[K", stderr);
        terminal->bar_shown = false;
    }
}

void terminal_print_diagnostics(Terminal *terminal) {
    AnimContext *context = terminal->context;
    terminal_erase_bar(terminal);
    for (; terminal->printed < anim_diagnostic_count(context); terminal->printed++) {
        if (!terminal->quiet || anim_diagnostic_severity(context, terminal->printed) != ANIM_NOTE) {
            fputs(anim_diagnostic_format(context, terminal->printed, terminal->style), stderr);
        }
    }
}

void terminal_drop_diagnostics(Terminal *terminal) {
    anim_diagnostics_clear(terminal->context);
    terminal->printed = 0;
}

void terminal_flush_diagnostics(Terminal *terminal) {
    terminal_print_diagnostics(terminal);
    terminal_drop_diagnostics(terminal);
}

static void print_summary(Terminal *terminal, const AnimInput *input, const char *path, int64_t frames,
                          double seconds, const char *outcome) {
    bool colored = terminal->style == ANIM_STYLE_COLOR;
    bool is_text = anim_columns(input) > 0;
    fprintf(stderr, "%s%s%s  %dx%d%s  %" PRId64 " frame%s  %.1f s  %s\n", colored ? "\033[1m" : "",
            anim_printable(terminal->context, path), colored ? "\033[0m" : "",
            is_text ? anim_columns(input) : anim_width(input),
            is_text ? anim_rows(input) : anim_height(input), is_text ? " cells" : "", frames,
            frames == 1 ? "" : "s", seconds, outcome);
}

void terminal_print_output(Terminal *terminal, const AnimInput *input, size_t output, const char *path) {
    if (!terminal->chatty) {
        return;
    }
    double bytes = (double)anim_output_bytes(input, output);
    char size[32];
    if (bytes < 1024) {
        snprintf(size, sizeof size, "%.0f B", bytes);
    } else if (bytes < 1024 * 1024) {
        snprintf(size, sizeof size, "%.0f KB", bytes / 1024);
    } else {
        snprintf(size, sizeof size, "%.1f MB", bytes / (1024 * 1024));
    }
    print_summary(terminal, input, path, anim_output_frames(input, output),
                  anim_output_seconds(input, output), terminal->verifies ? "current" : size);
}

void terminal_print_checked(Terminal *terminal, const AnimInput *input, const char *path) {
    if (terminal->chatty) {
        int64_t frames = anim_frame_count(input);
        print_summary(terminal, input, path, frames, anim_frame_time(input, frames), "ok");
    }
}
