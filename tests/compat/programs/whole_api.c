/* Calls every function of anim.h, as a program built against release 1.0 would. It writes in a new folder
 * below the current one, and removes it. */
#include <anim/anim.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(ANIM_OK == 0 && ANIM_FAILED == 1 && ANIM_BAD_ARGUMENT == 2 && ANIM_CANCELLED == 3, "statuses");
_Static_assert(ANIM_ERROR == 0 && ANIM_WARNING == 1 && ANIM_NOTE == 2, "severities");
_Static_assert(ANIM_STYLE_PLAIN == 0 && ANIM_STYLE_COLOR == 1 && ANIM_STYLE_JSON == 2, "styles");

/* A changed type would break built programs, even where their source still compiles. */
#define PIN(function, ...) _Static_assert(_Generic(&(function), __VA_ARGS__ : 1, default : 0), #function)
PIN(anim_version, const char *(*)(void));
PIN(anim_context_create, AnimContext *(*)(void));
PIN(anim_context_free, void (*)(AnimContext *));
PIN(anim_set_option, AnimStatus (*)(AnimContext *, const char *, const char *));
PIN(anim_set_param, AnimStatus (*)(AnimContext *, const char *, const char *));
PIN(anim_add_probe, AnimStatus (*)(AnimContext *, const char *));
PIN(anim_set_progress, void (*)(AnimContext *, bool (*)(void *, const char *, int64_t, int64_t), void *));
PIN(anim_file_count, size_t (*)(const AnimContext *));
PIN(anim_file_path, const char *(*)(const AnimContext *, size_t));
PIN(anim_open_files, AnimStatus (*)(AnimContext *, const char *const *, size_t, AnimInput **));
PIN(anim_open_file, AnimStatus (*)(AnimContext *, const char *, AnimInput **));
PIN(anim_open_memory, AnimStatus (*)(AnimContext *, const char *, const void *, size_t, AnimInput **));
PIN(anim_input_free, void (*)(AnimInput *));
PIN(anim_width, int (*)(const AnimInput *));
PIN(anim_height, int (*)(const AnimInput *));
PIN(anim_columns, int (*)(const AnimInput *));
PIN(anim_rows, int (*)(const AnimInput *));
PIN(anim_frame_count, int64_t (*)(const AnimInput *));
PIN(anim_frame_time, double (*)(const AnimInput *, int64_t));
PIN(anim_plays, int (*)(const AnimInput *));
PIN(anim_describe, const char *(*)(AnimInput *, bool));
PIN(anim_draw, AnimStatus (*)(AnimInput *, int64_t, uint8_t *, size_t));
PIN(anim_draw_text, AnimStatus (*)(AnimInput *, int64_t, int, int, const char **));
PIN(anim_export, AnimStatus (*)(AnimInput *, const char *const *, size_t));
PIN(anim_output_bytes, uint64_t (*)(const AnimInput *, size_t));
PIN(anim_output_frames, int64_t (*)(const AnimInput *, size_t));
PIN(anim_output_seconds, double (*)(const AnimInput *, size_t));
PIN(anim_check, AnimStatus (*)(AnimInput *));
PIN(anim_trace, AnimStatus (*)(AnimInput *, bool (*)(void *, const char *, size_t), void *));
PIN(anim_format_memory,
    AnimStatus (*)(AnimContext *, const char *, const void *, size_t, const char **, size_t *));
PIN(anim_format_file, AnimStatus (*)(AnimContext *, const char *, bool, bool *));
PIN(anim_diagnostic_count, size_t (*)(const AnimContext *));
PIN(anim_diagnostics_clear, void (*)(AnimContext *));
PIN(anim_diagnostic_severity, AnimSeverity (*)(const AnimContext *, size_t));
PIN(anim_diagnostic_message, const char *(*)(const AnimContext *, size_t));
PIN(anim_diagnostic_file, const char *(*)(const AnimContext *, size_t));
PIN(anim_diagnostic_line, int (*)(const AnimContext *, size_t));
PIN(anim_diagnostic_column, int (*)(const AnimContext *, size_t));
PIN(anim_diagnostic_format, const char *(*)(AnimContext *, size_t, AnimStyle));
PIN(anim_report, void (*)(AnimContext *, AnimSeverity, const char *, const char *));
PIN(anim_nearest_name, const char *(*)(const char *, const char *const *, size_t));
PIN(anim_printable, const char *(*)(AnimContext *, const char *));

#define EXPECT(condition) expect((condition), #condition, __LINE__)

static void expect(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\n", __FILE__, line, condition);
        _Exit(EXIT_FAILURE);
    }
}

static bool same(const char *left, const char *right) {
    return left && strcmp(left, right) == 0;
}

static bool has(const char *text, const char *part) {
    return text && strstr(text, part);
}

static const char moving[] = "param ink = red\n"
                             "scene { size: 4x2; fps: 4; duration: 1s; background: transparent; plays: 3 }\n"
                             "rect dot { size: 1x1; x: frame; y: 1; fill: ink }\n";

static AnimInput *open_source(AnimContext *context, const char *source) {
    AnimInput *input = NULL;
    EXPECT(anim_open_memory(context, "memory.anim", source, strlen(source), &input) == ANIM_OK);
    return input;
}

static void expect_dot(AnimInput *input, int64_t index, size_t x, const char *rgba) {
    enum {
        STRIDE = 20
    };
    uint8_t pixels[2 * STRIDE];
    memset(pixels, 7, sizeof pixels);
    EXPECT(anim_draw(input, index, pixels, STRIDE) == ANIM_OK);
    EXPECT(memcmp(pixels + STRIDE + 4 * x, rgba, 4) == 0);
    EXPECT(pixels[3] == 0 && pixels[STRIDE - 1] == 7);
}

static void draw_a_scene(AnimContext *context) {
    EXPECT(anim_set_param(context, "ink", "#10203080") == ANIM_OK);
    AnimInput *input = open_source(context, moving);
    EXPECT(anim_width(input) == 4 && anim_height(input) == 2);
    EXPECT(anim_columns(input) == 0 && anim_rows(input) == 0);
    EXPECT(anim_frame_count(input) == 4 && anim_plays(input) == 3);
    EXPECT(anim_frame_time(input, 1) == 0.25 && anim_frame_time(input, 99) == 1);
    EXPECT(has(anim_describe(input, true), "\"ink\"") && has(anim_describe(input, false), "ink"));
    EXPECT(anim_check(input) == ANIM_OK);
    expect_dot(input, 3, 3, "\x10\x20\x30\x80");
    expect_dot(input, 1, 1, "\x10\x20\x30\x80");
    uint8_t pixels[32];
    EXPECT(anim_draw(input, 4, pixels, 16) == ANIM_BAD_ARGUMENT);
    anim_input_free(input);

    EXPECT(anim_set_param(context, "ink", NULL) == ANIM_OK);
    EXPECT(anim_set_option(context, "frames", "2:last") == ANIM_OK);
    input = open_source(context, moving);
    EXPECT(anim_frame_count(input) == 2);
    expect_dot(input, 0, 2, "\xff\0\0\xff");
    anim_input_free(input);
}

static void draw_a_grid(AnimContext *context) {
    AnimInput *input = open_source(context, "scene { grid: 3x2 }\ntext { content: \"hi\" }");
    const char *text = NULL;
    EXPECT(anim_columns(input) == 3 && anim_rows(input) == 2 && anim_width(input) == 30);
    EXPECT(anim_draw_text(input, 0, 80, 24, &text) == ANIM_OK && has(text, "hi"));
    anim_input_free(input);
}

static void set_every_option(AnimContext *context) {
    static const char *const options[][2] = {
        {"frames", "1.5s:last"}, {"fps", "12"},         {"scale", "2"},       {"background", "navy"},
        {"plays", "0"},          {"root", "."},         {"cell", "8x16"},     {"font", "a.ttf"},
        {"foreground", "#3f6"},  {"encoding", "cp437"}, {"separator", "---"}, {"format", "apng"},
        {"hold", "2s"},          {"columns", "40"},     {"strip", "true"},    {"sheet", "4"},
        {"effort", "3"},         {"max-size", "256K"},  {"colors", "16"},     {"dither", "true"},
        {"lossy", "20"},         {"matte", "white"},    {"depfile", "a.d"},   {"verify", "true"},
        {"jobs", "2"},           {"strict", "true"}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        EXPECT(anim_set_option(context, options[i][0], options[i][1]) == ANIM_OK);
        EXPECT(anim_set_option(context, options[i][0], NULL) == ANIM_OK);
    }
    EXPECT(anim_set_option(context, "no such option", "1") == ANIM_BAD_ARGUMENT);
    EXPECT(anim_set_option(context, "scale", "big") == ANIM_BAD_ARGUMENT);
}

static bool count_and_cancel(void *user, const char *stage, int64_t done, int64_t total) {
    EXPECT(stage && done <= total);
    ++*(int *)user;
    return false;
}

static void export_and_reopen(AnimContext *context) {
    const char *outputs[] = {"a.gif", "f_%d.png"};
    const char *frames[] = {"f_3.png", "f_2.png", "f_1.png", "f_0.png"};
    AnimInput *input = open_source(context, moving);
    int calls = 0;
    anim_set_progress(context, count_and_cancel, &calls);
    EXPECT(anim_export(input, outputs, 1) == ANIM_CANCELLED && calls > 0 && access("a.gif", F_OK) != 0);
    anim_set_progress(context, NULL, NULL);
    EXPECT(anim_export(input, outputs, 2) == ANIM_OK);
    EXPECT(anim_output_bytes(input, 0) > 0 && anim_output_bytes(input, 2) == 0);
    EXPECT(anim_output_frames(input, 1) == 4 && anim_output_seconds(input, 0) == 1);
    anim_input_free(input);

    EXPECT(anim_open_file(context, "a.gif", &input) == ANIM_OK && anim_plays(input) == 3);
    EXPECT(anim_file_count(context) == 1 && same(anim_file_path(context, 0), "a.gif"));
    expect_dot(input, 2, 2, "\xff\0\0\xff");
    anim_input_free(input);

    EXPECT(anim_open_files(context, frames, 4, &input) == ANIM_OK && anim_frame_count(input) == 4);
    expect_dot(input, 0, 3, "\xff\0\0\xff");
    anim_input_free(input);
    EXPECT(remove("a.gif") == 0);
    for (size_t i = 0; i < 4; i++) {
        EXPECT(remove(frames[i]) == 0);
    }
}

static bool expect_line(void *user, const char *data, size_t size) {
    const char **rest = user;
    EXPECT(size <= strlen(*rest) && memcmp(*rest, data, size) == 0);
    *rest += size;
    return true;
}

static void trace_a_scene(AnimContext *context) {
    const char *rest = "frame,t,dot.x * 2\n0,0,0\n1,0.25,2\n2,0.5,4\n3,0.75,6\n";
    EXPECT(anim_add_probe(context, "dot.y") == ANIM_OK && anim_add_probe(context, NULL) == ANIM_OK);
    EXPECT(anim_add_probe(context, "dot.x * 2") == ANIM_OK);
    AnimInput *input = open_source(context, moving);
    EXPECT(anim_trace(input, expect_line, (void *)&rest) == ANIM_OK && *rest == '\0');
    anim_input_free(input);
}

static void format_source(AnimContext *context) {
    static const char untidy[] = "rect{size:1x1}// kept";
    const char *text = NULL;
    size_t size = 0;
    EXPECT(anim_format_memory(context, "a.anim", untidy, strlen(untidy), &text, &size) == ANIM_OK);
    EXPECT(has(text, "// kept") && size == strlen(text));

    FILE *file = fopen("a.anim", "w");
    EXPECT(file && fputs(untidy, file) >= 0 && fclose(file) == 0);
    bool differs = false;
    EXPECT(anim_format_file(context, "a.anim", false, &differs) == ANIM_OK && differs);
    EXPECT(anim_format_file(context, "a.anim", true, &differs) == ANIM_OK && differs);
    EXPECT(anim_format_file(context, "a.anim", false, &differs) == ANIM_OK && !differs);
    EXPECT(remove("a.anim") == 0);
}

static void read_diagnostics(AnimContext *context) {
    static const char wrong[] = "circle {\n  radius: 1; raduis: 1\n}";
    AnimInput *input = NULL;
    EXPECT(anim_open_memory(context, "wrong.anim", wrong, strlen(wrong), &input) == ANIM_FAILED && !input);
    EXPECT(anim_diagnostic_count(context) == 1 && anim_diagnostic_severity(context, 0) == ANIM_ERROR);
    EXPECT(has(anim_diagnostic_message(context, 0), "raduis"));
    EXPECT(same(anim_diagnostic_file(context, 0), "wrong.anim"));
    EXPECT(anim_diagnostic_line(context, 0) == 2 && anim_diagnostic_column(context, 0) == 14);
    EXPECT(has(anim_diagnostic_format(context, 0, ANIM_STYLE_PLAIN), "wrong.anim:2:14: error: "));
    EXPECT(has(anim_diagnostic_format(context, 0, ANIM_STYLE_COLOR), "\x1b["));
    EXPECT(has(anim_diagnostic_format(context, 0, ANIM_STYLE_JSON), "\"severity\""));
    anim_diagnostics_clear(context);

    anim_report(context, ANIM_NOTE, "ours", "a hint");
    EXPECT(anim_diagnostic_count(context) == 1 && anim_diagnostic_severity(context, 0) == ANIM_NOTE);
    EXPECT(!anim_diagnostic_file(context, 0) && anim_diagnostic_line(context, 0) == 0);
    const char *names[] = {"render", "check"};
    EXPECT(same(anim_nearest_name("chekc", names, 2), "check") && !anim_nearest_name("zzzzzz", names, 2));
    const char *shown = anim_printable(context, "a\x1b[2J");
    EXPECT(has(shown, "[2J") && !has(shown, "\x1b"));
}

int main(void) {
    void (*const parts[])(AnimContext *) = {draw_a_scene,  draw_a_grid,   set_every_option, export_and_reopen,
                                            trace_a_scene, format_source, read_diagnostics};
    char folder[] = "whole_api.XXXXXX";
    EXPECT(mkdtemp(folder) && chdir(folder) == 0);
    EXPECT(anim_version()[0] >= '1');
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        AnimContext *context = anim_context_create();
        EXPECT(context != NULL);
        parts[i](context);
        anim_context_free(context);
    }
    anim_input_free(NULL);
    anim_context_free(NULL);
    EXPECT(chdir("..") == 0 && rmdir(folder) == 0);
    return EXIT_SUCCESS;
}
