/* Source, through the public API: formatted, compiled, checked and drawn small. */
#include "targets.h"

#define MOST_PIXELS (160 * 120)
#define LAST_FRAME 40

static bool format(AnimContext *context, Str source, Buffer *out) {
    Str text = {0};
    AnimStatus status =
        anim_format_memory(context, "fuzz.anim", source.data, source.length, &text.data, &text.length);
    if (status == ANIM_OK) {
        buffer_append(out, text.data, text.length);
    }
    return fuzz_succeeded(context, status);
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
    fuzz_succeeded(context, anim_open_memory(context, "fuzz.anim", source.data, source.length, &input));
    return input;
}

static int64_t pixel_count(const AnimInput *input) {
    return (int64_t)anim_width(input) * anim_height(input);
}

static bool draw(AnimContext *context, AnimInput *input, int64_t index, uint8_t *pixels) {
    int64_t last = anim_frame_count(input) - 1;
    return fuzz_succeeded(
        context, anim_draw(input, index < last ? index : last, pixels, (size_t)anim_width(input) * 4));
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
    fuzz_succeeded(context, anim_draw_text(input, 0, 12, 4, &text));
}

void fuzz_use_input(AnimContext *context, AnimInput *input) {
    fuzz_require_harmless(str_from(anim_describe(input, true)));
    if (anim_frame_count(input) <= LAST_FRAME) {
        fuzz_succeeded(context, anim_check(input));
    }
    if (pixel_count(input) <= MOST_PIXELS) {
        draw_frames(context, input);
    }
}

static void run_scene(AnimContext *context, Str source) {
    AnimInput *input = compile(context, source, "0.125");
    if (input && pixel_count(input) * 64 <= MOST_PIXELS) {
        anim_input_free(input);
        input = compile(context, source, "1");
    }
    if (input) {
        fuzz_use_input(context, input);
    }
    anim_input_free(input);
}

static AnimContext *context_create(void) {
    AnimContext *context = anim_context_create();
    REQUIRE(context && anim_set_option(context, "jobs", "1") == ANIM_OK);
    REQUIRE(anim_set_option(context, "root", "..") == ANIM_OK);
    return context;
}

void fuzz_scene(Str input) {
    int left = fuzz_enter_scenes();
    AnimContext *context = context_create();
    run_scene(context, input);
    format_twice(context, input);
    anim_context_free(context);
    fuzz_leave_scenes(left);
}

static AnimFileAnswer give_file(void *user, const char *path, const void **data, size_t *size) {
    const Str *file = user;
    *data = file->data;
    *size = file->length;
    return strstr(path, "/fuzzed.") ? ANIM_FILE_GIVEN : ANIM_FILE_MISSING;
}

void fuzz_through_scene(const char *source, Str file, const char *option) {
    int left = fuzz_enter_scenes();
    AnimContext *context = context_create();
    anim_set_reader(context, give_file, &file);
    REQUIRE(!option || anim_set_option(context, option, "fuzzed.bin") == ANIM_OK);
    AnimInput *input = compile(context, str_from(source), "1");
    if (input) {
        fuzz_use_input(context, input);
    }
    anim_input_free(input);
    anim_context_free(context);
    fuzz_leave_scenes(left);
}
