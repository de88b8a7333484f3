#include "raster/text_paint.h"
#include "support/text_fixture.h"

#include <math.h>

enum {
    SIDE = 128
};
#define WHOLE ((Rect){0, 0, SIDE, SIDE})

typedef struct {
    int coverage[SIDE][SIDE];
    int boxes, masks, outlines, filled;
    Box outline_bounds;
} Recording;

static bool record_box(void *context, Box box, Pixel color) {
    Recording *recording = context;
    assert_int_equal(recording->masks, 0);
    assert_true(box.max.x > box.min.x && color == PIXEL_BLACK);
    recording->boxes++;
    return true;
}

static bool record_mask(void *context, const GlyphMask *mask, const Pixel *fill) {
    Recording *recording = context;
    recording->masks++;
    recording->filled += fill != NULL;
    for (int y = mask->area.top; y < mask->area.bottom; y++) {
        for (int x = mask->area.left; x < mask->area.right; x++) {
            recording->coverage[y][x] +=
                mask->coverage[(y - mask->area.top) * mask->stride + x - mask->area.left];
        }
    }
    return true;
}

static bool record_outline(void *context, const Path *path, const Pixel *fill) {
    Recording *recording = context;
    recording->outlines++;
    recording->filled += fill != NULL;
    recording->outline_bounds = path->bounds;
    assert_int_equal(path->verbs[path->verb_count - 1], PATH_CLOSE);
    return true;
}

static void record(Recording *recording, GlyphCache *cache, const TextLayout *layout, Matrix transform,
                   Rect clip) {
    TextSink sink = {.context = recording, .box = record_box, .mask = record_mask, .outline = record_outline};
    assert_true(text_paint(cache, layout, &transform, clip, &sink));
}

static void clips_and_caches_change_nothing(void **state) {
    const TextLayout *layout = text_fixture_plain(*state, "Åjq W@\nשלום");
    GlyphCache *worn = glyph_cache_create();
    for (int turn = 0; turn < 150; turn++) { /* enough to fill the cache */
        Matrix transform =
            matrix_place((Vec2){64.3, 63.8}, turn * 7, (Vec2){0.5 + turn * 0.07, 0.5 + turn * 0.05});
        Recording whole = {0}, pieces = {0};
        GlyphCache *fresh = glyph_cache_create();
        record(&whole, fresh, layout, transform, WHOLE);
        glyph_cache_free(fresh);
        Rect bounds = rect_covering(text_paint_bounds(layout, &transform, 0), WHOLE);
        for (int i = 0; i < 64; i++) {
            Rect piece = {i % 8 * 16, i / 8 * 16, i % 8 * 16 + 16, i / 8 * 16 + 16};
            record(&pieces, worn, layout, transform, rect_intersect(piece, bounds));
        }
        assert_true(whole.masks > 0);
        assert_true(memcmp(whole.coverage, pieces.coverage, sizeof whole.coverage) == 0);
    }
    glyph_cache_free(worn);
}

static void slow_motion_is_smooth(void **state) {
    const TextLayout *layout = text_fixture_plain(*state, "o");
    GlyphCache *cache = glyph_cache_create();
    Vec2 start = {0, 0};
    for (int step = 0; step < 200; step++) {
        double shift = step * 0.01, mass = 0;
        Recording recording = {0};
        record(&recording, cache, layout, (Matrix){1, 0, 0, 1, 5 + shift, 5 - shift}, WHOLE);
        Vec2 moment = {0, 0};
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                mass += recording.coverage[y][x];
                moment =
                    (Vec2){moment.x + x * recording.coverage[y][x], moment.y + y * recording.coverage[y][x]};
            }
        }
        Vec2 centre = {moment.x / mass - shift, moment.y / mass + shift};
        start = step == 0 ? centre : start;
        assert_true(fabs(centre.x - start.x) < 0.08 && fabs(centre.y - start.y) < 0.08);
    }
    glyph_cache_free(cache);
}

static void still_text_sits_on_a_pixel_edge(void **state) {
    GlyphCache *cache = glyph_cache_create();
    Recording recording = {0};
    record(&recording, cache, text_fixture_plain(*state, "L"), MATRIX_IDENTITY, WHOLE);
    assert_int_equal(recording.coverage[14][5], 255);
    assert_int_equal(recording.coverage[15][5], 0);
    glyph_cache_free(cache);
}

static void large_text_comes_as_outlines_and_far_text_not_at_all(void **state) {
    TextFixture *f = *state;
    GlyphCache *cache = glyph_cache_create();
    f->request.font_size = 2048;
    Recording large = {0}, unseen = {0};
    record(&large, cache, text_fixture_plain(f, "HHH"), (Matrix){1, 0, 0, 1, -200, -1000}, WHOLE);
    assert_int_equal(large.masks, 0);
    assert_int_equal(large.outlines, 1);
    assert_memory_equal(&large.outline_bounds, (&(Box){{201, 1901 - 1493}, {1339, 1901}}), sizeof(Box));
    const double sizes[] = {0, 16, 1e18, 1e308};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        f->request.font_size = sizes[i];
        const TextLayout *layout = text_fixture_plain(f, "far");
        record(&unseen, cache, layout, (Matrix){1, 0, 0, 1, 1e300, 0}, WHOLE);
        record(&unseen, cache, layout, (Matrix){1e300, 0, 0, 1e300, 0, 0}, WHOLE);
    }
    assert_int_equal(unseen.masks + unseen.outlines, 0);
    glyph_cache_free(cache);
}

static void spans_bring_their_colours(void **state) {
    TextSpan spans[] = {
        {.text = str_from("a")},
        {.text = str_from("b c"), .has_fill = true, .fill = PIXEL_WHITE, .background = PIXEL_BLACK}};
    const TextLayout *layout = text_fixture_spans(*state, spans, 2);
    GlyphCache *cache = glyph_cache_create();
    Recording filled = {0}, stroked = {0};
    record(&filled, cache, layout, MATRIX_IDENTITY, WHOLE);
    assert_true(filled.boxes == 1 && filled.masks == 3 && filled.filled == 2);
    TextSink sink = {&stroked, record_box, record_mask, record_outline, .outlines_only = true, .reach = 30};
    assert_true(text_paint(cache, layout, &(Matrix){1, 0, 0, 1, 0, -30}, WHOLE, &sink));
    assert_true(stroked.boxes == 0 && stroked.masks == 0 && stroked.outlines == 3);
    glyph_cache_free(cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEXT_TEST(clips_and_caches_change_nothing),
        TEXT_TEST(slow_motion_is_smooth),
        TEXT_TEST(still_text_sits_on_a_pixel_edge),
        TEXT_TEST(large_text_comes_as_outlines_and_far_text_not_at_all),
        TEXT_TEST(spans_bring_their_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
