#include "frames/pump.h"

#include "support/test_folder.h"
#include "support/test_source.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* Lanes must not call cmocka, so they count their faults. */
typedef struct {
    Consumer consumer;
    TestSource source;
    PumpPass pass;
    PumpSettings settings;
    Consumer *list[1];
    pthread_t caller;
    int64_t step; /* between listed frames */
    size_t packet_size;
    int64_t written, satisfied_at, failing_write, cancel_at;
    atomic_int faults, lanes, encoded;
    int peak_waiting;
} Rig;

static void draw_index(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    pixmap->pixels[0] = (Pixel)index;
}

static void *rig_lane_create(Consumer *consumer) {
    Rig *rig = (Rig *)consumer;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    rig->faults += !pthread_equal(pthread_self(), rig->caller) && !sigismember(&blocked, SIGINT);
    rig->lanes++;
    return calloc(1, sizeof(int64_t));
}

static void rig_lane_free(Consumer *consumer, void *lane) {
    ((Rig *)consumer)->lanes--;
    free(lane);
}

static bool rig_encode(Consumer *consumer, void *lane, const LaneFrame *frame, Buffer *packet) {
    Rig *rig = (Rig *)consumer;
    int64_t *expected = lane, shown = frame->picture->pixels->pixels[0];
    rig->faults += shown != frame->index || frame->is_context != !packet;
    rig->faults += consumer->needs_previous ? packet && *expected != shown : !packet;
    *expected = shown + rig->step;
    if (packet) {
        rig->encoded++;
        buffer_reserve(packet, rig->packet_size);
        buffer_append(packet, &shown, sizeof shown);
    }
    return true;
}

static bool rig_write(Consumer *consumer, int64_t index, Str packet) {
    Rig *rig = (Rig *)consumer;
    int waiting = rig->encoded - (int)rig->written;
    rig->peak_waiting = waiting > rig->peak_waiting ? waiting : rig->peak_waiting;
    rig->faults +=
        index != rig->written++ * rig->step || !str_equal(packet, (Str){(char *)&index, sizeof index});
    consumer->satisfied = index == rig->satisfied_at;
    return index != rig->failing_write;
}

static bool rig_progress(void *context, const char *stage, int64_t done, int64_t total) {
    Rig *rig = context;
    rig->faults +=
        !pthread_equal(pthread_self(), rig->caller) || strcmp(stage, "frames") != 0 || done > total;
    return done != rig->cancel_at;
}

static void rig_init(Rig *rig, int64_t count, int threads, Diagnostics *diagnostics) {
    *rig =
        (Rig){.consumer = {WANT_PIXELS, true, rig_lane_create, rig_encode, rig_lane_free, rig_write, false},
              .pass = {.stage = "frames", .consumers = rig->list, .consumer_count = 1},
              .settings = {threads, diagnostics, rig_progress, rig, NULL},
              .list = {&rig->consumer},
              .caller = pthread_self(),
              .step = 1,
              .satisfied_at = -1,
              .failing_write = -1,
              .cancel_at = -1};
    test_source_init(&rig->source, 24, 24, count, draw_index, NULL, diagnostics);
}

static bool rig_run(Rig *rig) {
    bool ok = pump_run(&rig->source.base, &rig->pass, &rig->settings);
    assert_int_equal(rig->faults, 0);
    assert_int_equal(rig->lanes, 0);
    assert_int_equal(rig->source.rewinds, 0);
    assert_int_equal(rig->source.live_snapshots, 0);
    assert_int_equal(rig->source.live_viewers, 0);
    return ok;
}

static void frames_arrive_in_order_after_their_neighbours(void **state) {
    const int counts[] = {1, 2, 3, 33, 3000}, threads[] = {1, 2, 3, 16};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(threads) * 2; i++) {
        Rig rig;
        int count = counts[i / 2 % COUNT_OF(counts)];
        rig_init(&rig, count, threads[i / 2 / COUNT_OF(counts)], *state);
        rig.consumer.needs_previous = i % 2;
        assert_true(rig_run(&rig));
        assert_int_equal(rig.written, count);
        assert_int_equal(rig.source.takes, count);
        assert_in_range(rig.source.shows, count, count + count / 32 + 80);
    }
}

static void listed_frames_are_neighbours(void **state) {
    int64_t indices[200];
    for (int i = 0; i < 200; i++) {
        indices[i] = i * 7;
    }
    Rig rig;
    rig_init(&rig, 1400, 4, *state);
    rig.step = 7;
    rig.pass.indices = indices;
    rig.pass.index_count = 200;
    assert_true(rig_run(&rig));
    assert_int_equal(rig.written, 200);
}

static void few_heavy_things_are_alive_at_once(void **state) {
    Rig rig;
    rig_init(&rig, 300, 4, *state);
    rig.source.weight = 100 << 20;
    assert_true(rig_run(&rig));
    assert_in_range(rig.source.peak_snapshots, 1, 4 * 2 + 1);

    rig_init(&rig, 300, 4, *state);
    rig.packet_size = 8 << 20;
    assert_true(rig_run(&rig));
    assert_in_range(rig.peak_waiting, 1, 3 + 4 + 1);
}

static void every_early_end_is_prompt_and_clean(void **state) {
    for (int threads = 1; threads <= 4; threads++) {
        Rig rig;
        int64_t *causes[] = {&rig.satisfied_at, &rig.cancel_at, &rig.failing_write, &rig.source.failing_take,
                             &rig.source.failing_show};
        for (size_t i = 0; i < COUNT_OF(causes); i++) {
            rig_init(&rig, 1000000, threads, *state);
            *causes[i] = 100;
            assert_int_equal(rig_run(&rig), i == 0);
            assert_in_range(rig.written, i == 0 ? 101 : 0, 101);
            assert_in_range(rig.source.takes, 100, 1000);
            assert_int_equal(diagnostics_count(*state), i >= 3);
            diagnostics_clear(*state);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(frames_arrive_in_order_after_their_neighbours),
        FOLDER_TEST(listed_frames_are_neighbours),
        FOLDER_TEST(few_heavy_things_are_alive_at_once),
        FOLDER_TEST(every_early_end_is_prompt_and_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
