/* Source, through the public API: formatted, compiled, checked and drawn small. */
#include "anim/anim.h"
#include "targets.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_PIXELS (160 * 120)
#define LAST_FRAME 40

static char empty_folder[PATH_MAX];

static void remove_empty_folder(void) {
    rmdir(empty_folder);
}

/* A scene in memory may read below the current folder alone. Returns the folder that was left. */
static int enter_empty_folder(void) {
    if (!empty_folder[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(empty_folder, sizeof empty_folder, "%s/anim-fuzz-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(empty_folder) && atexit(remove_empty_folder) == 0);
    }
    int left = open(".", O_RDONLY | O_DIRECTORY);
    REQUIRE(left >= 0 && chdir(empty_folder) == 0);
    return left;
}

/* Requires an error if and only if the call failed. */
static bool succeeded(AnimContext *context, AnimStatus status) {
    bool has_error = false;
    for (size_t i = 0; i < anim_diagnostic_count(context); i++) {
        has_error |= anim_diagnostic_severity(context, i) == ANIM_ERROR;
        /* The first few show as much as all would, in less time. */
        if (i < 3) {
            fuzz_require_harmless(str_from(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN)));
            fuzz_require_harmless(str_from(anim_diagnostic_format(context, i, ANIM_STYLE_JSON)));
        }
    }
    REQUIRE(has_error == (status != ANIM_OK));
    anim_diagnostics_clear(context);
    return status == ANIM_OK;
}

static bool format(AnimContext *context, Str source, Buffer *out) {
    Str text = {0};
    AnimStatus status =
        anim_format_memory(context, "fuzz.anim", source.data, source.length, &text.data, &text.length);
    if (status == ANIM_OK) {
        buffer_append(out, text.data, text.length);
    }
    return succeeded(context, status);
}

static void format_twice(AnimContext *context, Str source) {
    Buffer once = {0}, twice = {0};
    if (format(context, source, &once)) {
        REQUIRE(format(context, buffer_str(&once), &twice));
        REQUIRE(str_equal(buffer_str(&once), buffer_str(&twice)));
    }
    buffer_free(&once);
    buffer_free(&twice);
}

static AnimInput *compile(AnimContext *context, Str source, const char *scale) {
    AnimInput *input = NULL;
    REQUIRE(anim_set_option(context, "scale", scale) == ANIM_OK);
    succeeded(context, anim_open_memory(context, "fuzz.anim", source.data, source.length, &input));
    return input;
}

static int64_t pixel_count(const AnimInput *input) {
    return (int64_t)anim_width(input) * anim_height(input);
}

static bool draw(AnimContext *context, AnimInput *input, int64_t index, uint8_t *pixels) {
    int64_t last = anim_frame_count(input) - 1;
    return succeeded(context,
                     anim_draw(input, index < last ? index : last, pixels, (size_t)anim_width(input) * 4));
}

/* The first frame is drawn afresh, and again over a later one. */
static void draw_frames(AnimContext *context, AnimInput *input) {
    static uint8_t first[MOST_PIXELS * 4], later[MOST_PIXELS * 4];
    if (!draw(context, input, 0, first) || !draw(context, input, 1, later) ||
        !draw(context, input, LAST_FRAME, later)) {
        return;
    }
    if (draw(context, input, 0, later)) {
        REQUIRE(memcmp(first, later, (size_t)pixel_count(input) * 4) == 0);
    }
    const char *text = NULL;
    succeeded(context, anim_draw_text(input, 0, 12, 4, &text));
}

static void run_scene(AnimContext *context, Str source) {
    AnimInput *input = compile(context, source, "0.125");
    if (input && pixel_count(input) * 64 <= MOST_PIXELS) {
        anim_input_free(input);
        input = compile(context, source, "1");
    }
    if (!input) {
        return;
    }
    fuzz_require_harmless(str_from(anim_describe(input, true)));
    if (anim_frame_count(input) <= LAST_FRAME) {
        succeeded(context, anim_check(input));
    }
    if (pixel_count(input) <= MOST_PIXELS) {
        draw_frames(context, input);
    }
    anim_input_free(input);
}

void fuzz_scene(Str input) {
    int left = enter_empty_folder();
    AnimContext *context = anim_context_create();
    REQUIRE(context && anim_set_option(context, "jobs", "1") == ANIM_OK);
    run_scene(context, input);
    format_twice(context, input);
    anim_context_free(context);
    REQUIRE(fchdir(left) == 0 && close(left) == 0);
}
