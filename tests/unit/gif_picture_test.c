/* Colours, transparency and compression, as another decoder sees them. Sources run at 10 fps. */
#include "codec/palette/histogram.h"
#include "codec/palette/palette.h"
#include "support/gif_player.h"
#include "support/test_source.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

#define WIDTH 101
#define HEIGHT 67
#define FRAMES 60
#define UNSAMPLED 33 /* no frame that the palette is made from */

static Diagnostics *diagnostics;

static uint32_t random_next(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static TestSource source_of(TestDraw *draw, void *context) {
    TestSource source;
    test_source_init(&source, WIDTH, HEIGHT, FRAMES, draw, context, diagnostics);
    return source;
}

static Pixmap wanted_frame(const TestSource *source, int64_t index) {
    Pixmap pixmap;
    assert_true(pixmap_create(&pixmap, source->base.width, source->base.height));
    source->draw(source->context, index, &pixmap);
    for (int i = 0; i < pixmap.width * pixmap.height; i++) {
        pixmap.pixels[i] = pixel_solid(pixmap.pixels[i]);
    }
    return pixmap;
}

/* Clear pixels match, colours are within `tolerance` (squared), and a pixel that stands still does not
 * change. */
static void assert_faithful(const TestSource *source, const PlayedGif *gif, int tolerance) {
    int area = source->base.width * source->base.height;
    Pixmap before = {0};
    for (int64_t index = 0; index < source->base.count; index++) {
        Pixmap wanted = wanted_frame(source, index);
        const Pixel *shown = played_screen_at(gif, 10 * index)->pixels;
        const Pixel *shown_before = played_screen_at(gif, 10 * index - 10)->pixels;
        for (int i = 0; i < area; i++) {
            bool flickers =
                before.pixels && before.pixels[i] == wanted.pixels[i] && shown_before[i] != shown[i];
            if (flickers || pixel_alpha(shown[i]) != pixel_alpha(wanted.pixels[i]) ||
                pixel_distance(shown[i], wanted.pixels[i]) > tolerance) {
                fail_msg("frame %d, pixel %d: %08x for %08x, after %08x", (int)index, i, shown[i],
                         wanted.pixels[i], shown_before[i]);
            }
        }
        pixmap_free(&before);
        before = wanted;
    }
    pixmap_free(&before);
    assert_memory_equal(gif->replay.pixels, gif->images[0].screen.pixels, (size_t)area * sizeof(Pixel));
}

static void play_faithfully(TestSource *source, int tolerance) {
    PlayedGif gif = gif_play(&source->base, 0, 3, diagnostics);
    assert_faithful(source, &gif, tolerance);
    played_free(&gif);
}

/* Scenes */

typedef struct {
    int colors, longest_run;
} Noise;

static void draw_noise(void *context, int64_t index, Pixmap *pixmap) {
    const Noise *noise = context;
    uint32_t seed = (uint32_t)index;
    for (int i = 0, area = pixmap->width * pixmap->height; i < area;) {
        Pixel color = (random_next(&seed) >> 8) % (uint32_t)noise->colors | PIXEL_BLACK;
        for (int run = (int)(random_next(&seed) >> 8) % noise->longest_run; run >= 0 && i < area; run--) {
            pixmap->pixels[i++] = color;
        }
    }
}

static void draw_ramp(Pixmap *pixmap, Rect area) {
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            pixmap_row(pixmap, y)[x] = pixel_rgba(20 + x, 40 + y, 90, 255);
        }
    }
}

/* Boxes that move at their own pace, come and go, and may be see-through. `context` asks for a ramp behind.
 */
static void draw_boxes(void *context, int64_t index, Pixmap *pixmap) {
    pixmap_fill(pixmap, pixmap_rect(pixmap), (Pixel)index * 0x010305); /* colour hidden under an alpha of 0 */
    if (context) {
        draw_ramp(pixmap, *(const Rect *)context);
    }
    uint32_t seed = 7;
    for (int box = 0; box < 9 && index % 17 != 16; box++) {
        int steps = (int)index / (2 + box), size = 3 + (int)(random_next(&seed) % 20);
        int x = (int)((random_next(&seed) + 3 * steps) % WIDTH),
            y = (int)((random_next(&seed) + steps) % HEIGHT);
        Pixel color = random_next(&seed) | (Pixel)(box % 3 ? 255 : 127 + steps % 2) << 24;
        pixmap_fill(pixmap, rect_intersect((Rect){x, y, x + size, y + size}, pixmap_rect(pixmap)), color);
    }
}

typedef struct {
    Rect rect;
    Pixel color;
    int frames; /* it shows from UNSAMPLED on, and moves a pixel a frame */
} Visitor;

static Rect visitor_rect(const Visitor *visitor, int64_t index) {
    int shift = (int)index - UNSAMPLED;
    Rect r = visitor->rect;
    return shift >= 0 && shift < visitor->frames ? (Rect){r.left + shift, r.top, r.right + shift, r.bottom}
                                                 : (Rect){0};
}

static void draw_visitor(void *context, int64_t index, Pixmap *pixmap) {
    draw_ramp(pixmap, pixmap_rect(pixmap));
    pixmap_fill(pixmap, visitor_rect(context, index), ((const Visitor *)context)->color);
    /* Two corners blink, so every image spans the picture. */
    pixmap->pixels[0] = pixmap->pixels[WIDTH * HEIGHT - 1] = index % 2 ? PIXEL_WHITE : PIXEL_BLACK;
}

static void draw_fade(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    for (int band = 0; band < 8; band++) {
        pixmap_fill(pixmap, (Rect){0, 8 * band, WIDTH, HEIGHT}, pixel_rgba(index, 3 * band, 200, 255));
    }
}

/* One unsampled frame has thousands of colours, all unlike the others'. */
static void draw_slide(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    draw_ramp(pixmap, pixmap_rect(pixmap));
    for (int i = 0; index == UNSAMPLED && i < WIDTH * HEIGHT; i++) {
        pixmap->pixels[i] = i == 500 ? pixel_rgba(255, 0, 0, 255) : pixmap->pixels[i] ^ 0x808080;
    }
}

/* Boxes pile up for a while, and then a hole opens. */
static void draw_late_holes(void *context, int64_t index, Pixmap *pixmap) {
    (void)context;
    for (int i = 0; i <= index; i++) {
        int x = i * 7 % 80, y = i * 11 % 50;
        pixmap_fill(pixmap, (Rect){x, y, x + 20, y + 15}, i % 9 == 8 ? 0 : pixel_rgba(i, 9, 9, 255));
    }
}

/* Tests */

static void up_to_255_colors_are_exact(void **state) {
    (void)state;
    const Noise noises[] = {{1, 1},    {2, 1},   {3, 9},   {4, 1},   {15, 3},
                            {16, 700}, {127, 2}, {255, 1}, {255, 40}};
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        TestSource source;
        test_source_init(&source, 509, 251, 2, draw_noise, (void *)&noises[i], diagnostics);
        source.base.opaque = true;
        play_faithfully(&source, 0);
    }
}

/* The codes end on every side of each change of width, and of a full dictionary. */
static void streams_of_any_length_decode(void **state) {
    (void)state;
    const int firsts[] = {1, 245, 760, 1805, 3930};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        for (int width = firsts[i]; width < firsts[i] + 40; width++) {
            TestSource source;
            test_source_init(&source, width, 1, 1, draw_noise, &(Noise){i ? 255 : 3, 1}, diagnostics);
            play_faithfully(&source, 0);
        }
    }
}

static void draw_patch(void *context, int64_t index, Pixmap *pixmap) {
    draw_ramp(pixmap, pixmap_rect(pixmap));
    if (index > 0) {
        pixmap_fill(pixmap, *(const Rect *)context, PIXEL_WHITE);
    }
}

static void only_the_change_is_drawn(void **state) {
    (void)state;
    Rect patch = {60, 20, 71, 23};
    TestSource source = source_of(draw_patch, &patch);
    source.full_damage = true;
    PlayedGif gif = gif_play(&source.base, 0, 2, diagnostics);
    assert_int_equal(gif.count, 2);
    assert_memory_equal(&gif.images[1].rect, &patch, sizeof patch);
    played_free(&gif);
}

static void assert_visitor_exact(Visitor visitor) {
    TestSource source = source_of(draw_visitor, &visitor);
    PlayedGif gif = gif_play(&source.base, 0, 2, diagnostics);
    assert_faithful(&source, &gif, 14 * 14);
    for (int index = UNSAMPLED; index < UNSAMPLED + visitor.frames; index++) {
        Rect rect = visitor_rect(&visitor, index);
        for (int y = rect.top; y < rect.bottom; y++) {
            for (int x = rect.left; x < rect.right; x++) {
                assert_int_equal(pixmap_row(played_screen_at(&gif, 10 * index), y)[x], visitor.color);
            }
        }
    }
    assert_true(gif.images[UNSAMPLED].has_table);
    assert_false(gif.images[UNSAMPLED - 1].has_table);
    played_free(&gif);
}

static void one_pixel_of_one_frame_keeps_its_color(void **state) {
    (void)state;
    assert_visitor_exact((Visitor){{50, 30, 51, 31}, pixel_rgba(255, 1, 254, 255), 1});
}

static void a_flat_area_keeps_its_color_wherever_it_lies(void **state) {
    (void)state;
    for (int shift = 0; shift < 4; shift++) {
        Rect rect = {13 + shift, 59 - shift, 21 + shift, 67 - shift};
        assert_visitor_exact((Visitor){rect, pixel_rgba(70, 70, 93, 255), 2});
    }
}

static void more_than_255_flat_colors_are_exact(void **state) {
    (void)state;
    TestSource source = source_of(draw_fade, NULL);
    play_faithfully(&source, 0);
}

static void a_frame_unlike_the_samples_gets_its_own_colors(void **state) {
    (void)state;
    TestSource source = source_of(draw_slide, NULL);
    play_faithfully(&source, 12 * 12);
}

static void clear_pixels_leave_no_trails_or_holes(void **state) {
    (void)state;
    TestSource source = source_of(draw_boxes, NULL);
    for (source.base.count = 1; source.base.count <= FRAMES; source.base.count += 4) {
        play_faithfully(&source, 0);
    }
    source = source_of(draw_late_holes, NULL);
    play_faithfully(&source, 0);
}

static void what_is_drawn_again_after_disposal_does_not_flicker(void **state) {
    (void)state;
    TestSource source = source_of(draw_boxes, &(Rect){10, 10, 80, 50});
    play_faithfully(&source, 20 * 20);
}

static void a_split_delay_still_ends_in_disposal(void **state) {
    (void)state;
    TestSource source = source_of(draw_boxes, NULL);
    source.base.count = 3;
    source.starts = (const double[]){0, 700, 1400, 2100};
    PlayedGif gif = gif_play(&source.base, 0, 1, diagnostics);
    assert_int_equal(gif.total, 210000);
    for (int i = 0; i < gif.count; i++) {
        Pixmap wanted = wanted_frame(&source, gif.images[i].start < 140000 ? 0 : 2);
        assert_memory_equal(gif.images[i].screen.pixels, wanted.pixels, sizeof(Pixel) * WIDTH * HEIGHT);
        pixmap_free(&wanted);
    }
    assert_memory_equal(gif.replay.pixels, gif.images[0].screen.pixels, sizeof(Pixel) * WIDTH * HEIGHT);
    played_free(&gif);
}

static void assert_same_bytes(TestSource source) {
    PlayedGif first = gif_play(&source.base, 0, 1, diagnostics);
    for (int threads = 2; threads <= 5; threads++) {
        source.full_damage = threads % 2;
        if (threads >= 4) {
            setenv("ANIM_NO_SIMD", "1", 1);
        }
        PlayedGif other = gif_play(&source.base, 0, threads, diagnostics);
        unsetenv("ANIM_NO_SIMD");
        assert_true(str_equal(buffer_str(&first.bytes), buffer_str(&other.bytes)));
        played_free(&other);
    }
    played_free(&first);
}

static void bytes_ignore_threads_damage_and_vector_code(void **state) {
    (void)state;
    assert_same_bytes(source_of(draw_boxes, NULL));
    assert_same_bytes(source_of(draw_boxes, &(Rect){10, 10, 80, 50}));
    assert_same_bytes(source_of(draw_slide, NULL));
    assert_same_bytes(source_of(draw_fade, NULL));
    assert_same_bytes(source_of(draw_visitor, &(Visitor){{9, 9, 30, 30}, pixel_rgba(70, 70, 93, 255), 2}));
    TestSource fast = source_of(draw_noise, &(Noise){5000, 4});
    fast.fps = 120;
    assert_same_bytes(fast);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(up_to_255_colors_are_exact),
        cmocka_unit_test(streams_of_any_length_decode),
        cmocka_unit_test(only_the_change_is_drawn),
        cmocka_unit_test(one_pixel_of_one_frame_keeps_its_color),
        cmocka_unit_test(a_flat_area_keeps_its_color_wherever_it_lies),
        cmocka_unit_test(more_than_255_flat_colors_are_exact),
        cmocka_unit_test(a_frame_unlike_the_samples_gets_its_own_colors),
        cmocka_unit_test(clear_pixels_leave_no_trails_or_holes),
        cmocka_unit_test(what_is_drawn_again_after_disposal_does_not_flicker),
        cmocka_unit_test(a_split_delay_still_ends_in_disposal),
        cmocka_unit_test(bytes_ignore_threads_damage_and_vector_code),
    };
    diagnostics = diagnostics_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    diagnostics_free(diagnostics);
    return failures;
}
