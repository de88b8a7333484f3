/* `animc play`: a clock says which frame is due, a picture shows it, and the player's loop joins them to the
 * keys, the window and the watched files. */
#include "cli/play_clock.h"
#include "cli/screen.h"
#include "cli/verbs.h"
#include "cli/watch.h"
#include "codec/sixel/writer.h"
#include "platform/file.h"
#include "platform/signals.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. */
#define KEY_POLL_INTERVAL 0.05 /* for `q`, during long work */
/* A scene that steps slower than the clock would otherwise fall ever further behind. */
#define LONGEST_SKIP 2.0

/* For a terminal that doesn't say; too small is safer than too large. */
#define GUESSED_CELL_WIDTH 8
#define GUESSED_CELL_HEIGHT 16
#define NO_FRAME (-1)

/* ---- One frame on the screen, as characters or as an image ---- */

/* Where a picture goes: the top rows of the screen. */
typedef struct {
    Graphics graphics; /* never GRAPHICS_AUTO */
    int rows;
    int cell_width, cell_height; /* pixels */
    int most_width, most_height; /* of an image, in pixels */
} PictureArea;

/* A zeroed one is ready. Free it whenever the area or the input changes. */
typedef struct {
    uint8_t *drawn;  /* the frame at its own size */
    uint8_t *fitted; /* and shrunk to the area */
    uint8_t *shown;  /* the last image sent */
    bool has_shown;
} PlayPicture;

typedef struct {
    uint8_t *rgba;
    int width, height;
} Image;

static AnimStatus draw_characters(Screen *screen, int rows, AnimInput *input, int64_t frame) {
    const char *text;
    AnimStatus status = anim_draw_text(input, frame, screen->columns, rows, &text);
    for (int row = 0; status == ANIM_OK && row < rows; row++) {
        size_t length = strcspn(text, "\n");
        screen_set_row(screen, row, text, length);
        text += length + (text[length] != '\0');
    }
    return status;
}

static size_t image_bytes(Image image) {
    return (size_t)image.width * (size_t)image.height * 4;
}

/* The mean of the pixels that one of `small` stands for, weighted by alpha. */
static void pixel_shrink(Image large, Image small, int64_t x, int64_t y) {
    int64_t left = x * large.width / small.width, right = (x + 1) * large.width / small.width;
    int64_t top = y * large.height / small.height, bottom = (y + 1) * large.height / small.height;
    uint64_t sums[3] = {0}, weight = 0, count = 0;
    for (int64_t row = top; row < bottom; row++) {
        for (int64_t column = left; column < right; column++, count++) {
            const uint8_t *pixel = large.rgba + (row * large.width + column) * 4;
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += pixel[channel] * pixel[3];
            }
            weight += pixel[3];
        }
    }
    uint8_t *mean = small.rgba + (y * small.width + x) * 4;
    for (int channel = 0; channel < 3; channel++) {
        mean[channel] = weight ? (uint8_t)((sums[channel] + weight / 2) / weight) : 0;
    }
    mean[3] = weight ? (uint8_t)((weight + count / 2) / count) : 0;
}

static void image_shrink(Image large, Image small) {
    if (large.width == small.width && large.height == small.height) {
        memcpy(small.rgba, large.rgba, image_bytes(large));
        return;
    }
    for (int y = 0; y < small.height; y++) {
        for (int x = 0; x < small.width; x++) {
            pixel_shrink(large, small, x, y);
        }
    }
}

/* Returns a size without pixels. A sixel band that reached below the area could scroll the screen. */
static Image image_fit(Image image, const Screen *screen, const PictureArea *area) {
    int64_t width = (int64_t)screen->columns * area->cell_width,
            height = (int64_t)area->rows * area->cell_height;
    width = width < area->most_width ? width : area->most_width;
    height = height < area->most_height ? height : area->most_height;
    height -= area->graphics == GRAPHICS_SIXEL ? height % SIXEL_BAND : 0;
    double scale = fmin(1, fmin((double)width / image.width, (double)height / image.height));
    return (Image){NULL, (int)fmax(1, round(image.width * scale)), (int)fmax(1, round(image.height * scale))};
}

static void picture_show(PlayPicture *picture, Screen *screen, Graphics graphics, Image image) {
    if (picture->has_shown && memcmp(picture->shown, image.rgba, image_bytes(image)) == 0) {
        return;
    }
    screen_set_image(screen, graphics, image.rgba, image.width, image.height);
    picture->fitted = picture->shown;
    picture->shown = image.rgba;
    picture->has_shown = true;
}

static void picture_free(PlayPicture *picture) {
    free(picture->drawn);
    free(picture->fitted);
    free(picture->shown);
    *picture = (PlayPicture){0};
}

/* A lack of memory of its own becomes the screen's error. */
static AnimStatus picture_draw(PlayPicture *picture, Screen *screen, const PictureArea *area,
                               AnimInput *input, int64_t frame) {
    if (area->graphics == GRAPHICS_BLOCKS) {
        return draw_characters(screen, area->rows, input, frame);
    }
    Image whole = {NULL, anim_width(input), anim_height(input)};
    Image fitted = image_fit(whole, screen, area);
    if (!picture->drawn) {
        picture->drawn = malloc(image_bytes(whole));
        picture->fitted = malloc(image_bytes(fitted));
        picture->shown = malloc(image_bytes(fitted));
    }
    if (!picture->drawn || !picture->fitted || !picture->shown) {
        picture_free(picture);
        screen->error = ENOMEM;
        return ANIM_OK;
    }
    whole.rgba = picture->drawn;
    fitted.rgba = picture->fitted;
    AnimStatus status = anim_draw(input, frame, whole.rgba, (size_t)whole.width * 4);
    if (status == ANIM_OK) {
        image_shrink(whole, fitted);
        picture_show(picture, screen, area->graphics, fitted);
    }
    return status;
}

/* ---- The player ---- */

typedef struct {
    const Command *command;
    Reporter *reporter;
    Screen screen;
    ScreenInput keys;
    Watch watch;
    AnimInput *input; /* the last good one; when watching, NULL until there is one */
    PlayClock clock;
    PlayPicture picture;
    PictureArea area;
    int64_t frame_shown;
    bool needs_clearing;
    char *error_text; /* the lines of the error on show, or NULL */
    double next_key_poll;
} Player;

static bool player_goes_on(const Player *player) {
    return !player->keys.quit && !signals_pending() && !player->screen.error && !player->watch.failed;
}

static bool player_progress(void *user, const char *stage, int64_t done, int64_t total) {
    (void)stage, (void)done, (void)total;
    Player *player = user;
    if (seconds_now() >= player->next_key_poll) {
        screen_input_read(&player->keys, &player->screen, 0);
        player->next_key_poll = seconds_now() + KEY_POLL_INTERVAL;
    }
    return player_goes_on(player);
}

static void player_show_error(Player *player) {
    AnimContext *context = player->reporter->context;
    for (size_t i = 0; i < anim_diagnostic_count(context) && !player->error_text; i++) {
        if (anim_diagnostic_severity(context, i) == ANIM_ERROR) {
            player->error_text = strdup(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN));
            player->screen.error = player->error_text ? player->screen.error : ENOMEM;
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
        free(player->error_text);
        player->error_text = NULL;
        player->needs_clearing = true;
        player_show_error(player);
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

/* The length of the error's row that starts at `*at`, which moves to the next. The message is wrapped; the
 * excerpt is cropped, to stay above its marks. */
static size_t player_error_row(const Player *player, const char **at) {
    const char *row = *at;
    size_t line = strcspn(row, "\n"), length = 0;
    for (int column = 0; column < player->screen.columns && length < line; column++) {
        do {
            length++;
        } while ((row[length] & 0xc0) == 0x80);
    }
    bool wraps = length < line && row < player->error_text + strcspn(player->error_text, "\n");
    *at += wraps ? length : line + (row[line] != '\0');
    return length;
}

/* An error leaves at least half of the window to the picture, if there is one. */
static int player_error_rows(const Player *player) {
    int rows = 0, room = player->input ? player->screen.rows / 2 : player->screen.rows - 1;
    for (const char *at = player->error_text; at && *at && rows < room; rows++) {
        player_error_row(player, &at);
    }
    return rows;
}

static PictureArea player_area(const Player *player) {
    const Screen *screen = &player->screen;
    const ScreenInput *keys = &player->keys;
    PictureArea area = {player->command->options.graphics,
                        screen->rows - 1 - player_error_rows(player),
                        GUESSED_CELL_WIDTH,
                        GUESSED_CELL_HEIGHT,
                        INT_MAX,
                        INT_MAX};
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
    if (area.graphics == GRAPHICS_SIXEL && keys->sixel_width > 0) {
        area.most_width = keys->sixel_width;
        area.most_height = keys->sixel_height;
    }
    return area;
}

static void player_lay_out(Player *player) {
    PictureArea area = player_area(player);
    if (!player->needs_clearing && memcmp(&area, &player->area, sizeof area) == 0) {
        return;
    }
    screen_clear(&player->screen);
    picture_free(&player->picture);
    player->area = player_area(player);
    player->frame_shown = NO_FRAME;
    player->needs_clearing = false;
    const char *at = player->error_text;
    for (int row = player->area.rows; at && row < player->screen.rows - 1; row++) {
        const char *text = at;
        screen_set_row(&player->screen, row, text, player_error_row(player, &at));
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
                 "%-7s  frame %*" PRId64 "/%" PRId64 "  %.2f/%.2f s  space %s  arrows step  j l jump  q quit",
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
        status = picture_draw(&player->picture, &player->screen, &player->area, player->input,
                              player->clock.frame);
        player->clock.read_at += fmax(0, seconds_now() - start - LONGEST_SKIP);
    }
    if (status != ANIM_OK && player->command->options.watch) {
        player_show_error(player);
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
    if (events) {
        screen_input_requery(&player->keys, &player->screen);
    }
    player->needs_clearing = player->needs_clearing || events;
}

static void player_advance(Player *player) {
    if (player->input) {
        play_clock_advance(&player->clock, player->input, seconds_now());
        for (size_t i = 0; i < player->keys.key_count; i++) {
            if (!play_clock_press(&player->clock, player->input, player->keys.keys[i])) {
                player->screen.error = ENOMEM;
            }
        }
    }
    player->keys.key_count = 0;
}

static void player_wait(Player *player) {
    double until = player->input ? play_clock_next(&player->clock, player->input) : INFINITY;
    if (player->command->options.watch) {
        until = fmin(until, player->watch.next_poll);
    }
    /* Drawing may have read keys, or have failed. */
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
    const char *type = terminal_type();
    return strncmp(type, "tmux", 4) != 0 && strncmp(type, "screen", 6) != 0 && strcmp(type, "linux") != 0;
}

static AnimStatus player_loop(Player *player) {
    const Command *command = player->command;
    bool may_be_pixels = command->options.watch || anim_columns(player->input) == 0;
    bool wants_images = command->options.graphics == GRAPHICS_AUTO
                            ? may_be_pixels
                            : command->options.graphics != GRAPHICS_BLOCKS;
    if (wants_images && may_query()) {
        screen_input_query(&player->keys, &player->screen);
    }
    player->needs_clearing = true;
    player->clock.read_at = seconds_now();
    AnimStatus status = player_draw(player);
    while (status == ANIM_OK && player_goes_on(player)) {
        player_wait(player);
        player_follow_window(player);
        if (command->options.watch && player_goes_on(player) && watch_poll(&player->watch)) {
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
    if (command->options.watch) {
        bool is_new;
        status = watch_open(&player->watch, &player->input, &is_new);
        if (status == ANIM_FAILED && !player->watch.failed) {
            player_show_error(player);
            return ANIM_OK;
        }
    } else {
        status = anim_open_files(player->reporter->context, command->operands.items, command->operands.count,
                                 &player->input);
    }
    reporter_print_diagnostics(player->reporter);
    return status;
}

static AnimStatus player_play(Player *player) {
    AnimContext *context = player->reporter->context;
    reporter_erase_bar(player->reporter);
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
        command_error(context, NULL, "cannot use the terminal: %s", error_text(player->screen.error).text);
    }
    return player->screen.error || player->watch.failed || !player->input ? ANIM_FAILED : status;
}

AnimStatus run_play(const Command *command, Reporter *reporter) {
    if (command->options.watch && !watch_accepts(&command->operands, "--watch", reporter->context)) {
        return ANIM_BAD_ARGUMENT;
    }
    Player player = {.command = command,
                     .reporter = reporter,
                     .watch = {.inputs = &command->operands, .reporter = reporter}};
    AnimStatus status = screen_open(&player.screen, reporter->context) ? player_open(&player) : ANIM_FAILED;
    if (status == ANIM_OK) {
        status = player_play(&player);
    }
    screen_close(&player.screen);
    picture_free(&player.picture);
    watch_free(&player.watch);
    anim_input_free(player.input);
    free(player.error_text);
    return status;
}
