#include "output/export.h"

#include "support/test_folder.h"
#include "support/test_source.h"

typedef struct {
    TestSource source;
    atomic_bool is_edited;
    unsigned colors;
    Pixel stranger;
} Reel;

static void reel_draw(void *context, int64_t index, Pixmap *pixmap) {
    Reel *reel = context;
    for (int i = 0; i < pixmap->width * pixmap->height; i++) {
        pixmap->pixels[i] = (Pixel)(i + index) % reel->colors | PIXEL_BLACK;
    }
    if (reel->is_edited && index > 0) {
        pixmap->pixels[index] = reel->stranger;
    }
}

static bool reel_edit_after_first_pass(void *context, const char *stage, int64_t done, int64_t total) {
    (void)done;
    (void)total;
    ((Reel *)context)->is_edited = strcmp(stage, "colours") != 0;
    return true;
}

static bool reel_export(unsigned colors, Pixel stranger, Diagnostics *diagnostics) {
    Reel reel = {.colors = colors, .stranger = stranger};
    test_source_init(&reel.source, 20, 20, 12, reel_draw, &reel, diagnostics);
    PumpSettings pump = {3, diagnostics, reel_edit_after_first_pass, &reel, NULL};
    ExportOutput output = {.path = "out.apng", .source = &reel.source.base};
    return export_run(&output, 1, &(ExportOptions){0}, NULL, &pump);
}

static void a_colour_that_the_header_cannot_hold_is_an_error(void **state) {
    assert_false(reel_export(5, PIXEL_WHITE, *state));
    assert_reported_once(*state, "the input changed");
    assert_false(reel_export(300, 0x80ffffff, *state));
    assert_reported_once(*state, "the input changed");
    assert_folder_holds(".", "");
    assert_true(reel_export(300, PIXEL_WHITE, *state));
    assert_folder_holds(".", "out.apng");
}

int main(void) {
    const struct CMUnitTest tests[] = {FOLDER_TEST(a_colour_that_the_header_cannot_hold_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
