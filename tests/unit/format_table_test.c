/* Holds every row of the table of formats to what it claims. A new row is tested without any change here. */
#include "codec/format.h"

#include "output/export.h"
#include "reel/reel.h"
#include "support/test_folder.h"
#include "support/test_source.h"

#include <math.h>
#include <stdio.h>

#define SIDE 16
#define FRAMES 3
#define SOURCE_FPS 5
#define REEL_FPS 20
#define COLOR_TOLERANCE 8 /* for formats that lose detail */

typedef struct {
    char text[64];
} Name;

static Name name_with(const char *stem, const Format *format) {
    Name name;
    snprintf(name.text, sizeof name.text, "%s.%s", stem, format->name);
    return name;
}

static unsigned frame_red(int64_t index) {
    return 60 + 80 * (unsigned)index;
}

/* The top half is a shade of red, and the bottom half is clear. */
static void draw_half(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    pixmap_fill(pixmap, (Rect){0, 0, SIDE, SIDE / 2}, pixel_rgba(frame_red(index), 0, 0, 255));
}

static bool export_frames(const char *path, int64_t count, ExportOptions options, Diagnostics *diagnostics) {
    TestSource source;
    test_source_init(&source, SIDE, SIDE, count, draw_half, NULL, diagnostics);
    source.fps = SOURCE_FPS;
    ExportOutput output = {.path = path, .source = &source.base};
    return export_run(&output, 1, &options, NULL, &(PumpSettings){.threads = 2, .diagnostics = diagnostics});
}

static void assert_pictures_return(FrameSource *source, const Format *format) {
    Viewer *viewer = source->type->viewer_create(source, WANT_PIXELS);
    for (int64_t i = 0; i < source->count; i++) {
        Picture picture;
        assert_true(source->type->show(viewer, source->type->take(source, i), &picture));
        assert_in_range(pixmap_row(picture.pixels, 0)[0] & 255, frame_red(i) - COLOR_TOLERANCE,
                        frame_red(i) + COLOR_TOLERANCE);
        assert_int_equal(pixel_alpha(pixmap_row(picture.pixels, SIDE - 1)[0]), format->has_alpha ? 0 : 255);
    }
    source->type->viewer_free(viewer);
}

static void assert_reads_back(const char *path, const Format *format, bool is_timed,
                              Diagnostics *diagnostics) {
    ReelRequest request = {.paths = &path,
                           .path_count = 1,
                           .input_descriptor = -1,
                           .fps = REEL_FPS,
                           .files = files_create(),
                           .diagnostics = diagnostics};
    Reel reel;
    assert_true(reel_open(&request, &reel));
    assert_memory_equal(reel.kind, format->title, strlen(format->title));
    assert_int_equal(reel.source->count, FRAMES);
    assert_int_equal(reel.is_timed, is_timed);
    double seconds = (double)FRAMES / (is_timed ? SOURCE_FPS : REEL_FPS);
    assert_true(fabs(reel.source->type->time_of(reel.source, FRAMES) - seconds) < 1e-9);
    assert_pictures_return(reel.source, format);
    reel.source->type->free(reel.source);
    files_free(request.files);
}

/* Each of `extensions` leads to this row, and so to no earlier one. */
static void assert_extensions_lead_to(const char *extensions, const Format *format, bool are_written) {
    for (const char *at = extensions; at && *at; at += strspn(at, " ")) {
        Str extension = {at, strcspn(at, " ")};
        char path[64];
        snprintf(path, sizeof path, "a.b/c.%.*s", STR_ARGS(extension));
        assert_ptr_equal(format_of_path(path), format);
        assert_ptr_equal(format_named(extension), are_written ? format : NULL);
        at += extension.length;
    }
}

static void each_name_leads_to_one_row(void **state) {
    (void)state;
    for (size_t i = 0; i < format_count(); i++) {
        const Format *format = format_at(i);
        assert_extensions_lead_to(format->name, format, format_can_write(format));
        assert_extensions_lead_to(format->aliases, format, format_can_write(format));
        assert_extensions_lead_to(format->input_extensions, format, false);
        assert_non_null(strstr(format_titles(0).text, format->title));
    }
    assert_ptr_equal(format_named(str_from("GiF")), format_of_path("a.gIf"));
    assert_null(format_named(str_from("")));
    assert_null(format_of_path("a.gif/b"));
}

static void rows_have_what_their_abilities_need(void **state) {
    (void)state;
    int defaults[2] = {0};
    for (size_t i = 0; i < format_count(); i++) {
        const Format *format = format_at(i);
        defaults[format->is_text] += format->is_default;
        assert_true(format->still || !(format->is_default || (format->is_text && !format->recording)));
        assert_true(format->is_timed || format->takes_shapes || !format_has(format, CAN_ANIMATE));
        assert_true(format_can_write(format) || format->quality == 0);
        assert_int_equal(format_has(format, TAKES_COLORS), format->count_colors != NULL);
    }
    assert_int_equal(defaults[false], 1);
    assert_int_equal(defaults[true], 1);
}

static void what_is_written_reads_back(void **state) {
    for (size_t i = 0; i < format_count(); i++) {
        const Format *format = format_at(i);
        if (format_has(format, CAN_READ | CAN_ANIMATE)) {
            assert_true(export_frames(name_with("all", format).text, FRAMES, (ExportOptions){0}, *state));
            assert_reads_back(name_with("all", format).text, format, true, *state);
        }
        if (format->decoder && format->still) {
            Name folder;
            snprintf(folder.text, sizeof folder.text, "%s/", format->name);
            assert_true(export_frames(folder.text, FRAMES, (ExportOptions){.format = format}, *state));
            assert_reads_back(folder.text, format, false, *state);
        }
    }
    assert_int_equal(diagnostics_count(*state), 0);
}

/* Films need ffmpeg, and cannot be verified. SVG needs shapes, which the test source lacks. */
static bool is_written_by_us(const Format *format) {
    return format_can_write(format) && !format->is_video && !format->takes_shapes;
}

static void what_is_written_can_be_verified(void **state) {
    for (size_t i = 0; i < format_count(); i++) {
        if (is_written_by_us(format_at(i))) {
            Name name = name_with("one", format_at(i));
            assert_true(export_frames(name.text, 1, (ExportOptions){0}, *state));
            assert_true(export_frames(name.text, 1, (ExportOptions){.verify = true}, *state));
            test_file_write(name.text, "something else\n");
            assert_false(export_frames(name.text, 1, (ExportOptions){.verify = true}, *state));
            assert_reported_once(*state, "run the same command without `--verify`");
        }
    }
}

static void a_budget_is_kept_or_refused(void **state) {
    for (size_t i = 0; i < format_count(); i++) {
        if (is_written_by_us(format_at(i))) {
            Name name = name_with("one", format_at(i));
            assert_false(export_frames(name.text, 1, (ExportOptions){.max_size = 1}, *state));
            assert_reported_once(*state, "cannot fit 1 byte");
            assert_true(export_frames(name.text, 1, (ExportOptions){.max_size = 1 << 20}, *state));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_name_leads_to_one_row), cmocka_unit_test(rows_have_what_their_abilities_need),
        FOLDER_TEST(what_is_written_reads_back),      FOLDER_TEST(what_is_written_can_be_verified),
        FOLDER_TEST(a_budget_is_kept_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
