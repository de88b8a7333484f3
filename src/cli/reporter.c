#include "cli/reporter.h"

#include "base/utf8.h"
#include "platform/signals.h"
#include "platform/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BAR_DELAY 0.3 /* seconds; quicker work shows no bar */
#define BAR_INTERVAL 0.1
#define BAR_CELLS 30
#define BAR_LABEL_CELLS 20 /* the stage, the brackets and the percentage */

/* A line that wrapped could not be redrawn. */
static int bar_cells(void) {
    int columns = stream_terminal_size(stderr).columns;
    if (columns == 0 || columns > BAR_CELLS + BAR_LABEL_CELLS) {
        return BAR_CELLS;
    }
    return columns > BAR_LABEL_CELLS ? columns - BAR_LABEL_CELLS : 0;
}

static void reporter_draw_bar(Reporter *reporter, const char *stage, double fraction) {
    char bar[BAR_CELLS + 1] = {0};
    int cells = bar_cells();
    for (int i = 0; i < cells; i++) {
        bar[i] = i + 0.5 < fraction * cells ? '#' : '-';
    }
    fprintf(stderr, "\r%-8.10s [%s] %3d%%\033[K", stage, bar, (int)(fraction * 100));
    reporter->bar_shown = true;
}

void reporter_show_progress(Reporter *reporter, const char *stage, double fraction) {
    if (reporter->wants_bar && seconds_now() >= reporter->next_bar) {
        reporter->next_bar = seconds_now() + BAR_INTERVAL;
        reporter_draw_bar(reporter, stage, fraction);
    }
}

static bool reporter_progress(void *user, const char *stage, int64_t done, int64_t total) {
    if (total > 0) {
        reporter_show_progress(user, stage, (double)done / (double)total);
    }
    return !signals_pending();
}

void reporter_init(Reporter *reporter, AnimContext *context, const Command *command) {
    bool is_seen = stream_is_terminal(stderr) && command->options.diagnostics != DIAGNOSTICS_JSON;
    bool can_redraw = is_seen && strcmp(terminal_type(), "dumb") != 0;
    bool colored = can_redraw && terminal_allows_color();
    *reporter = (Reporter){
        .context = context,
        .style = command->options.diagnostics == DIAGNOSTICS_JSON ? ANIM_STYLE_JSON
                 : colored                                        ? ANIM_STYLE_COLOR
                                                                  : ANIM_STYLE_PLAIN,
        .quiet = command->options.quiet,
        .verifies = command->verify,
        .shows_summaries = is_seen && !command->options.quiet,
        .wants_bar = can_redraw && !command->options.quiet,
        .next_bar = seconds_now() + BAR_DELAY,
    };
    anim_set_progress(context, reporter_progress, reporter);
}

void reporter_delay_bar(Reporter *reporter) {
    reporter->next_bar = seconds_now() + BAR_DELAY;
}

void reporter_erase_bar(Reporter *reporter) {
    if (reporter->bar_shown) {
        fputs("\r\033[K", stderr);
        reporter->bar_shown = false;
    }
}

void reporter_print_diagnostics(Reporter *reporter) {
    AnimContext *context = reporter->context;
    reporter_erase_bar(reporter);
    for (; reporter->printed < anim_diagnostic_count(context); reporter->printed++) {
        if (!reporter->quiet || anim_diagnostic_severity(context, reporter->printed) != ANIM_NOTE) {
            fputs(anim_diagnostic_format(context, reporter->printed, reporter->style), stderr);
        }
    }
}

void reporter_drop_diagnostics(Reporter *reporter) {
    anim_diagnostics_clear(reporter->context);
    reporter->printed = 0;
}

void reporter_flush_diagnostics(Reporter *reporter) {
    reporter_print_diagnostics(reporter);
    reporter_drop_diagnostics(reporter);
}

static void append_summary(const Reporter *reporter, const AnimInput *input, const char *path, int64_t frames,
                           double seconds, const char *outcome, Buffer *out) {
    bool colored = reporter->style == ANIM_STYLE_COLOR;
    bool is_text = anim_columns(input) > 0;
    buffer_append_text(out, colored ? "\033[1m" : "");
    utf8_append_printable(out, str_from(path));
    buffer_format(out, "%s  %dx%d%s  %" PRId64 " frame%s  %.1f s  %s\n", colored ? "\033[0m" : "",
                  is_text ? anim_columns(input) : anim_width(input),
                  is_text ? anim_rows(input) : anim_height(input), is_text ? " cells" : "", frames,
                  frames == 1 ? "" : "s", seconds, outcome);
}

static void print_and_free(Buffer *line) {
    fputs(buffer_text(line), stderr);
    buffer_free(line);
}

void reporter_describe_output(const Reporter *reporter, const AnimInput *input, size_t output,
                              const char *path, Buffer *out) {
    if (!reporter->shows_summaries) {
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
    append_summary(reporter, input, path, anim_output_frames(input, output),
                   anim_output_seconds(input, output), reporter->verifies ? "current" : size, out);
}

void reporter_print_output(Reporter *reporter, const AnimInput *input, size_t output, const char *path) {
    Buffer line = {0};
    reporter_describe_output(reporter, input, output, path, &line);
    print_and_free(&line);
}

void reporter_print_checked(Reporter *reporter, const AnimInput *input, const char *path) {
    if (reporter->shows_summaries) {
        int64_t frames = anim_frame_count(input);
        Buffer line = {0};
        append_summary(reporter, input, path, frames, anim_frame_time(input, frames), "ok", &line);
        print_and_free(&line);
    }
}
