/* Delays, play counts, limits and failures. */
#include "support/gif_player.h"
#include "support/test_source.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static Diagnostics *diagnostics;

static int set_up(void **state) {
    (void)state;
    diagnostics = diagnostics_create();
    return !diagnostics;
}

static int tear_down(void **state) {
    (void)state;
    diagnostics_free(diagnostics);
    return 0;
}

/* Red tells which picture it is; `context`, if set, is how many frames each lasts. */
static void draw_number(void *context, int64_t index, Pixmap *pixmap) {
    int64_t number = context ? index / *(int *)context : index;
    pixmap_fill(pixmap, pixmap_rect(pixmap), pixel_rgba(number & 0xff, 0, 0, 255));
}

static int number_of(const PlayedGif *gif, int image) {
    return (int)(gif->images[image].screen.pixels[0] & 0xff);
}

static TestSource numbered(int64_t count, double fps) {
    TestSource source;
    test_source_init(&source, 4, 4, count, draw_number, NULL, diagnostics);
    source.fps = fps;
    return source;
}

static void delays_follow_the_running_time(void **state) {
    (void)state;
    const int rates[] = {7, 8, 24, 30, 50};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        TestSource source = numbered(3 * rates[r], rates[r]);
        PlayedGif gif = gif_play(&source.base, 0, 2, diagnostics);
        assert_int_equal(gif.total, 300);
        assert_int_equal(gif.count, 3 * rates[r]);
        for (int i = 0; i < gif.count; i++) {
            assert_int_equal(gif.images[i].start, (200 * i + rates[r]) / (2 * rates[r]));
            assert_int_equal(number_of(&gif, i), i);
        }
        played_free(&gif);
    }
    assert_int_equal(diagnostics_count(diagnostics), 0);
}

static void fast_frames_are_dropped_with_one_note(void **state) {
    (void)state;
    const int rates[] = {51, 60, 100, 240};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        diagnostics_clear(diagnostics);
        TestSource source = numbered(rates[r], rates[r]);
        PlayedGif gif = gif_play(&source.base, 0, 3, diagnostics);
        assert_int_equal(gif.total, 100);
        assert_int_equal(gif.count, 50);
        assert_int_equal(number_of(&gif, gif.count - 1), rates[r] - 1);
        for (int i = 0; i < gif.count; i++) {
            assert_true(fabs(100.0 * number_of(&gif, i) / rates[r] - (double)gif.images[i].start) <= 2);
        }
        assert_int_equal(diagnostics_count(diagnostics), 1);
        assert_int_equal(diagnostics_total(diagnostics, SEVERITY_NOTE), 1);
        played_free(&gif);
    }
}

static void a_long_frame_outlives_a_short_one_before_it(void **state) {
    (void)state;
    TestSource source = numbered(3, 10);
    source.starts = (const double[]){0, 0.01, 1, 2};
    PlayedGif gif = gif_play(&source.base, 0, 1, diagnostics);
    assert_int_equal(gif.count, 2);
    assert_int_equal(number_of(&gif, 0), 1);
    assert_int_equal(gif.images[0].delay, 100);
    played_free(&gif);
}

static void a_short_last_frame_is_shown_without_a_note(void **state) {
    (void)state;
    const double starts[][4] = {{0, 0.02, 0.04, 0.05}, {0, 0.02, 0.04, 0.0401}, {0, 0.1, 0.2, 0.21}};
    const int totals[] = {5, 4, 21}, counts[] = {2, 2, 3};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        TestSource source = numbered(3, 50);
        source.starts = starts[i];
        PlayedGif gif = gif_play(&source.base, 0, 2, diagnostics);
        assert_int_equal(gif.total, totals[i]);
        assert_int_equal(gif.count, counts[i]);
        assert_int_equal(number_of(&gif, gif.count - 1), 2);
        played_free(&gif);
    }
    assert_int_equal(diagnostics_count(diagnostics), 0);
}

static void the_shortest_animation_lasts_2_cs(void **state) {
    (void)state;
    TestSource source = numbered(1, 1000);
    PlayedGif gif = gif_play(&source.base, 0, 1, diagnostics);
    assert_int_equal(gif.total, 2);
    played_free(&gif);
}

static void equal_frames_merge(void **state) {
    (void)state;
    TestSource source = numbered(72, 24);
    source.context = &(int){24};
    source.full_damage = true;
    PlayedGif gif = gif_play(&source.base, 0, 3, diagnostics);
    assert_int_equal(gif.count, 3);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(gif.images[i].delay, 100);
    }
    played_free(&gif);
}

static void long_delays_are_split(void **state) {
    (void)state;
    const int holds[] = {65525, 65526, 65527, 70000, 131061}, counts[] = {2, 3, 3, 3, 4};
    for (size_t i = 0; i < 2 * COUNT_OF(holds); i++) {
        TestSource source = numbered(2, 10);
        source.base.opaque = i % 2;
        int hold = holds[i / 2];
        PlayedGif gif = gif_play(&source.base, hold / 100.0, 1, diagnostics);
        assert_int_equal(gif.total, 20 + hold);
        assert_int_equal(gif.count, counts[i / 2]);
        assert_int_equal(gif.images[gif.count - 1].screen.pixels[0], pixel_rgba(1, 0, 0, 255));
        played_free(&gif);
    }
}

static void plays_become_repeats(void **state) {
    (void)state;
    const int plays[] = {0, 1, 2, 300, 65536}, repeats[] = {0, -1, 1, 299, 65535};
    for (size_t i = 0; i < COUNT_OF(plays); i++) {
        TestSource source = numbered(2, 10);
        source.base.plays = plays[i];
        PlayedGif gif = gif_play(&source.base, 0, 1, diagnostics);
        assert_int_equal(gif.repeats, repeats[i]);
        played_free(&gif);
    }
}

static void assert_fails(TestSource *source, const char *path, double hold, const char *message) {
    diagnostics_clear(diagnostics);
    assert_false(
        gif_export(&source->base, path, hold, &(PumpSettings){.threads = 2, .diagnostics = diagnostics}));
    assert_int_equal(diagnostics_total(diagnostics, SEVERITY_ERROR), 1);
    assert_non_null(strstr(diagnostics_at(diagnostics, 0)->message, message));
    assert_int_equal(source->live_snapshots + source->live_viewers, 0);
}

static void what_gif_cannot_hold_is_refused(void **state) {
    (void)state;
    TestSource source = numbered(1, 10);
    assert_fails(&source, "/dev/null", 1e12, "at most 1000000000 seconds");
    source.base.plays = 65537;
    assert_fails(&source, "/dev/null", 0, "at most 65536 times");
    source.base.plays = 0;
    source.base.width = 65536;
    assert_fails(&source, "/dev/null", 0, "65536x4");
    source.base.width = 65535;
    PlayedGif gif = gif_play(&source.base, 0, 1, diagnostics);
    assert_int_equal(gif.images[0].rect.right, 65535);
    played_free(&gif);
}

static void draw_noise(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    uint32_t seed = (uint32_t)index;
    for (int i = 0; i < pixmap->width * pixmap->height; i++) {
        seed = seed * 1664525 + 1013904223;
        pixmap->pixels[i] = pixel_rgba(seed >> 25, 0, 0, 255);
    }
}

static void a_failed_write_is_reported_once(void **state) {
    (void)state;
    TestSource source = numbered(2, 10);
    assert_fails(&source, "/dev/full", 0, "space");
    test_source_init(&source, 200, 200, 40, draw_noise, NULL, diagnostics); /* more than the sink buffers */
    assert_fails(&source, "/dev/full", 0, "space");
}

static void a_failed_frame_stops_the_work(void **state) {
    (void)state;
    TestSource source = numbered(20, 10);
    source.failing_show = 11;
    assert_fails(&source, "/dev/null", 0, "");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(delays_follow_the_running_time),
        TEST(fast_frames_are_dropped_with_one_note),
        TEST(a_long_frame_outlives_a_short_one_before_it),
        TEST(a_short_last_frame_is_shown_without_a_note),
        TEST(the_shortest_animation_lasts_2_cs),
        TEST(equal_frames_merge),
        TEST(long_delays_are_split),
        TEST(plays_become_repeats),
        TEST(what_gif_cannot_hold_is_refused),
        TEST(a_failed_write_is_reported_once),
        TEST(a_failed_frame_stops_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
