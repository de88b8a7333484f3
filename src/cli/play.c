#include "play.h"

#include "play_clock.h"
#include "play_picture.h"
#include "signals.h"
#include "watch.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. */
#define LISTEN_INTERVAL 0.05 /* for `q`, during long work */
#define LONGEST_SKIP                                                                                         \
    2.0 /* a scene that steps slower than the clock would otherwise fall ever further behind */

/* For a terminal that doesn't say; too small is safer than too large. */
#define GUESSED_CELL_WIDTH 8
#define GUESSED_CELL_HEIGHT 16
#define NO_FRAME (-1)

typedef struct {
    const Command *command;
    Terminal *terminal;
    Screen screen;
    ScreenInput keys;
    Watch watch;
    AnimInput *input; /* the last good one; when watching, NULL until there is one */
    PlayClock clock;
    PlayPicture picture;
    PictureArea area;
    int64_t frame_shown;
    bool needs_clearing;
    char *problem; /* the lines of the error on show, or NULL */
    double next_listen;
} Player;

static bool player_goes_on(const Player *player) {
    return !player->keys.quit && !signals_pending() && !player->screen.error && !player->watch.failed;
}

static bool player_progress(void *user, const char *stage, int64_t done, int64_t total) {
    (void)stage, (void)done, (void)total;
    Player *player = user;
    if (seconds_now() >= player->next_listen) {
        screen_input_read(&player->keys, &player->screen, 0);
        player->next_listen = seconds_now() + LISTEN_INTERVAL;
    }
    return player_goes_on(player);
}

static void player_show_problem(Player *player) {
    AnimContext *context = player->terminal->context;
    for (size_t i = 0; i < anim_diagnostic_count(context) && !player->problem; i++) {
        if (anim_diagnostic_severity(context, i) == ANIM_ERROR) {
            player->problem = strdup(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN));
            player->screen.error = player->problem ? player->screen.error : ENOMEM;
            player->needs_clearing = true;
        }
    }
}

/* An edit whose fault shows only in a later frame must not replace a good input either. */
static void player_reload(Player *player) {
    AnimInput *input;
    bool is_new;
    AnimStatus status = watch_open(&player->watch, &input, &is_new);
    if (is_new) {
        status = status == ANIM_OK && player->input ? anim_check(input) : status;
        free(player->problem);
        player->problem = NULL;
        player->needs_clearing = true;
        player_show_problem(player);
    }
    if (is_new && status == ANIM_OK) {
        anim_input_free(player->input);
        player->input = input;
        play_clock_adopt(&player->clock, input);
        player->clock.read_at = seconds_now();
    } else {
        anim_input_free(input);
    }
}

/* The length of the problem's row that starts at `*at`, which moves to the next. The message is wrapped; the
 * excerpt is cropped, to stay above its marks. */
static size_t player_problem_row(const Player *player, const char **at) {
    const char *row = *at;
    size_t line = strcspn(row, "\n"), length = 0;
    for (int column = 0; column < player->screen.columns && length < line; column++) {
        do {
            length++;
        } while ((row[length] & 0xc0) == 0x80);
    }
    bool wraps = length < line && row < player->problem + strcspn(player->problem, "\n");
    *at += wraps ? length : line + (row[line] != '\0');
    return length;
}

/* They take at most half of the window from a picture. */
static int player_problem_rows(const Player *player) {
    int rows = 0, room = player->input ? player->screen.rows / 2 : player->screen.rows - 1;
    for (const char *at = player->problem; at && *at && rows < room; rows++) {
        player_problem_row(player, &at);
    }
    return rows;
}

static PictureArea player_area(const Player *player) {
    const Screen *screen = &player->screen;
    const ScreenInput *keys = &player->keys;
    PictureArea area = {player->command->graphics, screen->rows - 1 - player_problem_rows(player),
                        GUESSED_CELL_WIDTH, GUESSED_CELL_HEIGHT};
    if (area.graphics == GRAPHICS_AUTO) {
        bool is_pixels = player->input && anim_columns(player->input) == 0;
        area.graphics = is_pixels && keys->has_kitty   ? GRAPHICS_KITTY
                        : is_pixels && keys->has_sixel ? GRAPHICS_SIXEL
                                                       : GRAPHICS_BLOCKS;
    }
    if (screen->cell_width > 0 && screen->cell_height > 0) {
        area.cell_width = screen->cell_width;
        area.cell_height = screen->cell_height;
    } else if (keys->cell_width > 0) {
        area.cell_width = keys->cell_width;
        area.cell_height = keys->cell_height;
    }
    return area;
}

static void player_lay_out(Player *player) {
    PictureArea area = player_area(player);
    if (!player->needs_clearing && memcmp(&area, &player->area, sizeof area) == 0) {
        return;
    }
    screen_clear(&player->screen);
    play_picture_free(&player->picture);
    player->area = player_area(player);
    player->frame_shown = NO_FRAME;
    player->needs_clearing = false;
    const char *at = player->problem;
    for (int row = player->area.rows; at && row < player->screen.rows - 1; row++) {
        const char *text = at;
        screen_set_row(&player->screen, row, text, player_problem_row(player, &at));
    }
}

static void player_draw_status(Player *player) {
    static const char *const states[] = {"playing", "paused", "ended"};
    static const char *const actions[] = {"pause", "play", "replay"};
    const AnimInput *input = player->input;
    const PlayClock *clock = &player->clock;
    char text[160] = "waiting for a change  q quit", line[sizeof text + 16];
    if (input) {
        int64_t count = anim_frame_count(input);
        int digits = snprintf(NULL, 0, "%" PRId64, count - 1);
        snprintf(text, sizeof text,
                 "%-7s  frame %*" PRId64 "/%" PRId64 "  %.2f/%.2f s  space %s  arrows step  q quit",
                 states[clock->state], digits, clock->frame, count - 1, anim_frame_time(input, clock->frame),
                 anim_frame_time(input, count), actions[clock->state]);
    }
    snprintf(line, sizeof line, "\033[7m%.*s\033[0m", player->screen.columns, text);
    screen_set_row(&player->screen, player->screen.rows - 1, line, strlen(line));
}

static AnimStatus player_draw(Player *player) {
    AnimStatus status = ANIM_OK;
    player_lay_out(player);
    if (player->input && player->area.rows > 0 && player->frame_shown != player->clock.frame) {
        player->frame_shown = player->clock.frame;
        double start = seconds_now();
        status = play_picture_draw(&player->picture, &player->screen, &player->area, player->input,
                                   player->clock.frame);
        player->clock.read_at += fmax(0, seconds_now() - start - LONGEST_SKIP);
    }
    if (status != ANIM_OK && player->command->watch) {
        player_show_problem(player);
        status = ANIM_OK;
    }
    player_draw_status(player);
    screen_flush(&player->screen);
    return status;
}

static void player_follow_window(Player *player) {
    unsigned events = signals_take_events();
    if (events & SIGNAL_SUSPEND) {
        screen_leave(&player->screen);
        signals_suspend();
        signals_take_events();
    }
    if (events & (SIGNAL_SUSPEND | SIGNAL_CONTINUE) && !signals_pending()) {
        screen_enter(&player->screen);
        player->clock.read_at = seconds_now();
    }
    player->needs_clearing = player->needs_clearing || events;
}

static void player_advance(Player *player) {
    if (player->input) {
        play_clock_advance(&player->clock, player->input, seconds_now());
        for (size_t i = 0; i < player->keys.key_count; i++) {
            play_clock_press(&player->clock, player->input, player->keys.keys[i]);
        }
    }
    player->keys.key_count = 0;
}

static void player_wait(Player *player) {
    double until = player->input ? play_clock_next(&player->clock, player->input) : INFINITY;
    if (player->command->watch) {
        until = fmin(until, player->watch.next_look);
    }
    /* Drawing may have listened, or have failed. */
    PictureArea area = player_area(player);
    if (player->keys.key_count > 0 || player->needs_clearing ||
        memcmp(&area, &player->area, sizeof area) != 0) {
        until = 0;
    }
    screen_input_read(&player->keys, &player->screen, until);
}

/* A multiplexer answers for itself, not for the terminal that shows it, and takes the kitty query for a
 * title. The Linux console would print it. */
static bool may_query(void) {
    const char *kind = getenv("TERM");
    return !kind ||
           (strncmp(kind, "tmux", 4) != 0 && strncmp(kind, "screen", 6) != 0 && strcmp(kind, "linux") != 0);
}

static AnimStatus player_loop(Player *player) {
    const Command *command = player->command;
    bool may_be_pixels = command->watch || anim_columns(player->input) == 0;
    bool wants_images =
        command->graphics == GRAPHICS_AUTO ? may_be_pixels : command->graphics != GRAPHICS_BLOCKS;
    if (wants_images && may_query()) {
        screen_input_query(&player->keys, &player->screen);
    }
    player->needs_clearing = true;
    player->clock.read_at = seconds_now();
    AnimStatus status = player_draw(player);
    while (status == ANIM_OK && player_goes_on(player)) {
        player_wait(player);
        player_follow_window(player);
        if (command->watch && player_goes_on(player) && watch_look(&player->watch)) {
            player_reload(player);
        }
        if (player_goes_on(player)) {
            player_advance(player);
            status = player_draw(player);
        }
    }
    return status == ANIM_CANCELLED ? ANIM_OK : status;
}

static AnimStatus player_open(Player *player) {
    const Command *command = player->command;
    AnimStatus status;
    if (command->watch) {
        bool is_new;
        status = watch_open(&player->watch, &player->input, &is_new);
        if (status == ANIM_FAILED && !player->watch.failed) {
            player_show_problem(player);
            return ANIM_OK;
        }
    } else {
        status = anim_open_files(player->terminal->context, command->operands.items, command->operands.count,
                                 &player->input);
    }
    terminal_print_diagnostics(player->terminal);
    return status;
}

static AnimStatus player_play(Player *player) {
    AnimContext *context = player->terminal->context;
    terminal_erase_bar(player->terminal);
    anim_set_progress(context, player_progress, player);
    signals_defer();
    signals_follow_window(true);
    screen_enter(&player->screen);
    AnimStatus status = player->screen.error ? ANIM_FAILED : player_loop(player);
    screen_leave(&player->screen);
    signals_follow_window(false);
    signals_resume();
    anim_set_progress(context, NULL, NULL);
    if (player->screen.error == ENOMEM) {
        command_error(context, NULL, "out of memory");
    } else if (player->screen.error) {
        command_error(context, NULL, "cannot use the terminal: %s", strerror(player->screen.error));
    }
    return player->screen.error || player->watch.failed || !player->input ? ANIM_FAILED : status;
}

AnimStatus play_run(const Command *command, Terminal *terminal) {
    if (command->watch && !watch_accepts(&command->operands, terminal->context)) {
        return ANIM_BAD_ARGUMENT;
    }
    Player player = {.command = command,
                     .terminal = terminal,
                     .watch = {.inputs = &command->operands, .terminal = terminal}};
    AnimStatus status = screen_open(&player.screen, terminal->context) ? player_open(&player) : ANIM_FAILED;
    if (status == ANIM_OK) {
        status = player_play(&player);
    }
    screen_close(&player.screen);
    play_picture_free(&player.picture);
    watch_free(&player.watch);
    anim_input_free(player.input);
    free(player.problem);
    return status;
}
