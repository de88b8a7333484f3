/* Separate contexts share nothing, so threads that use them at once get what each would get alone. */
#include <anim/anim.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    WIDTH = 64,
    HEIGHT = 32,
    FRAMES = 10,
    STRIDE = WIDTH * 4,
    MAX_FILE = 1 << 16,
    JOBS = 2
};

/* Both use text, outlines, a gradient of colours over time and the GIF encoder. */
static const char *const sources[JOBS] = {
    "scene { size: 64x32; fps: 10; duration: 1s; background: #123 }\n"
    "text { content: \"one {frame}\"; position: (frame, 4); font_size: 14; fill: white }\n"
    "ellipse { position: (50, 20); size: (8 + frame, 9); stroke: red }\n",
    "scene { size: 64x32; fps: 10; duration: 1s; background: white }\n"
    "text { content: \"two {frame}\"; position: (2, frame); font_size: 14; fill: black }\n"
    "ellipse { position: (50, 20); size: (9, 8 + frame); stroke: blue }\n",
};

typedef struct {
    const char *source;
    pthread_barrier_t *start; /* NULL when it runs alone */
    AnimStatus status;
    uint8_t frames[FRAMES][HEIGHT * STRIDE];
    uint8_t gif[MAX_FILE];
    size_t gif_size;
} Job;

static AnimStatus job_export(Job *job, AnimInput *input) {
    char path[] = "two_scenes_XXXXXX.gif";
    int descriptor = mkstemps(path, 4);
    if (descriptor < 0) {
        return ANIM_FAILED;
    }
    close(descriptor);
    AnimStatus status = anim_export(input, (const char *[]){path}, 1);
    FILE *file = fopen(path, "rb");
    if (file) {
        job->gif_size = fread(job->gif, 1, sizeof job->gif, file);
        (void)fclose(file);
    }
    unlink(path);
    return status;
}

static void *job_run(void *data) {
    Job *job = data;
    if (job->start) {
        pthread_barrier_wait(job->start);
    }
    AnimContext *context = anim_context_create();
    AnimInput *input = NULL;
    job->status =
        context ? anim_open_memory(context, "job", job->source, strlen(job->source), &input) : ANIM_FAILED;
    for (int i = 0; i < FRAMES && job->status == ANIM_OK; i++) {
        job->status = anim_draw(input, i, job->frames[i], STRIDE);
    }
    if (job->status == ANIM_OK) {
        job->status = job_export(job, input);
    }
    anim_input_free(input);
    anim_context_free(context);
    return NULL;
}

static void two_at_once_equal_each_alone(void **state) {
    (void)state;
    static Job together[JOBS], alone[JOBS];
    pthread_barrier_t start;
    pthread_t threads[JOBS];
    /* The threads go first, so that they also race for whatever is set up on first use. */
    assert_int_equal(pthread_barrier_init(&start, NULL, JOBS), 0);
    for (int i = 0; i < JOBS; i++) {
        together[i].source = alone[i].source = sources[i];
        together[i].start = &start;
        assert_int_equal(pthread_create(&threads[i], NULL, job_run, &together[i]), 0);
    }
    for (int i = 0; i < JOBS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    pthread_barrier_destroy(&start);

    for (int i = 0; i < JOBS; i++) {
        job_run(&alone[i]);
        assert_int_equal(alone[i].status, ANIM_OK);
        assert_int_equal(together[i].status, ANIM_OK);
        assert_memory_equal(together[i].frames, alone[i].frames, sizeof alone[i].frames);
        assert_in_range(alone[i].gif_size, 1, MAX_FILE - 1);
        assert_int_equal(together[i].gif_size, alone[i].gif_size);
        assert_memory_equal(together[i].gif, alone[i].gif, alone[i].gif_size);
    }
    assert_memory_not_equal(alone[0].frames, alone[1].frames, sizeof alone[0].frames);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_at_once_equal_each_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
