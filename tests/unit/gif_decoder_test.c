#include "support/image_checks.h"

/* Arguments are bytes. The global table is red, green, blue, white. */
#define SCREEN(width, height) "GIF89a" width "\0" height "\0\x81\0\0\xff\0\0\0\xff\0\0\0\xff\xff\xff\xff"
#define CONTROL(flags, delay, transparent) "\x21\xf9\4" flags delay "\0" transparent "\0"
#define IMAGE(x, y, width, height, flags) "," x "\0" y "\0" width "\0" height "\0" flags
/* With a code size of 7 each code is a byte: clear, the indices, end. `size` counts all of those. */
#define PIXELS(size, indices) "\7" size "\x80" indices "\x81\0"
#define DOT(x, index) IMAGE(x, "\0", "\1", "\1", "\0") PIXELS("\3", index)
#define RED_ROW IMAGE("\0", "\0", "\3", "\1", "\0") PIXELS("\5", "\0\0\0")
#define ROW_SCREEN SCREEN("\3", "\1")
#define DISPOSING(flags)                                                                                     \
    BYTES(ROW_SCREEN RED_ROW CONTROL(flags, "\5", "\0") DOT("\0", "\1") DOT("\2", "\2") ";")
#define LOOPING(name, blocks) BYTES(ROW_SCREEN "\x21\xff\x0b" name blocks "\0" RED_ROW ";")

static void disposes(void **state) {
    assert_image_shows(*state, DISPOSING("\0"), "rrr grr grb");
    assert_image_shows(*state, DISPOSING("\4"), "rrr grr grb");
    assert_image_shows(*state, DISPOSING("\x08"), "rrr grr .rb");
    assert_image_shows(*state, DISPOSING("\x0c"), "rrr grr rrb");
    assert_image_shows(*state, BYTES(ROW_SCREEN CONTROL("\x0c", "\5", "\0") RED_ROW DOT("\1", "\1") ";"),
                       "rrr .g.");
}

static void a_control_lasts_for_one_image(void **state) {
    Str file = BYTES(ROW_SCREEN CONTROL("\1", "\1", "\xff") RED_ROW CONTROL("\1", "\2", "\1") DOT("\0", "\1")
                         DOT("\1", "\1") ";");
    Decoded decoded = assert_image_shows(*state, file, "rrr rrr rgr");
    assert_true(decoded.delays[0] == 0.1 && decoded.delays[1] == 0.02 && decoded.delays[2] == 0.1);
    assert_int_equal(decoded.plays, 1);
}

static void places_rows(void **state) {
    assert_image_shows(
        *state,
        BYTES(SCREEN("\1", "\5") IMAGE("\0", "\0", "\1", "\5", "\x40") PIXELS("\7", "\0\1\2\3\0") ";"),
        "r/w/b/r/g");
    assert_image_shows(*state,
                       BYTES(ROW_SCREEN IMAGE("\2", "\0", "\2", "\2", "\0") PIXELS("\6", "\1\2\2\2")
                                 DOT("\7", "\0") IMAGE("\0", "\0", "\0", "\0", "\0") PIXELS("\2", "") ";"),
                       "..g ..g ..g");
}

static void chooses_colors(void **state) {
    assert_image_shows(*state,
                       BYTES(ROW_SCREEN IMAGE("\0", "\0", "\2", "\1", "\x80") "\0\0\xff\0\0\0" PIXELS(
                           "\4", "\0\3") DOT("\2", "\0") ";"),
                       "bk. bkr");
    Decoded bare = decode_image(*state, BYTES("GIF87a\2\0\1\0\0\0\0" DOT("\0", "\0") DOT("\1", "\1") ";"));
    assert_string_equal(bare.spelling, "k. kw");
    assert_holds(reporting_take(*state), "no colour table");
}

static void counts_plays(void **state) {
    assert_int_equal(decode_image(*state, LOOPING("NETSCAPE2.0", "\3\1\0\0")).plays, 0);
    assert_int_equal(decode_image(*state, LOOPING("NETSCAPE2.0", "\3\1\xff\xff\5\2\1\1\1\1")).plays, 65536);
    assert_int_equal(decode_image(*state, LOOPING("ANIMEXTS1.0", "\3\1\2\0")).plays, 3);
    assert_int_equal(decode_image(*state, LOOPING("SOMETHING.0", "\3\1\2\0")).plays, 1);
}

static void explains_faults(void **state) {
    assert_int_equal(decode_image(*state, BYTES(ROW_SCREEN RED_ROW)).status, IMAGE_END);
    assert_holds(reporting_take(*state), "stops after frame 1 with no end marker");
    assert_image_fails(*state, BYTES(ROW_SCREEN RED_ROW ",\0\0"), "frame 2 of this GIF: the file is cut off");
    assert_image_fails(*state, BYTES(ROW_SCREEN RED_ROW CONTROL("\0", "\5", "\0")), "cut off");
    assert_image_fails(*state, BYTES(ROW_SCREEN ";"), "holds no picture");
    assert_image_fails(*state, BYTES(ROW_SCREEN "x"), "no known kind");
    assert_image_fails(*state, BYTES(ROW_SCREEN DOT("\0", "\x81") ";"), "ends too soon");
    assert_image_fails(*state, BYTES(ROW_SCREEN DOT("\0", "\xf0") ";"), "damaged");
    assert_image_fails(*state, BYTES(ROW_SCREEN IMAGE("\0", "\0", "\1", "\1", "\0") "\x09"), "code size");
    assert_image_fails(*state, BYTES("GIF89a\xff\xff\xff\xff\0\0\0"), "over the limit");
    assert_image_fails(*state, BYTES(ROW_SCREEN IMAGE("\0", "\0", "\xff", "\xff", "\0") "\2"),
                       "too few for 255x255");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REPORTING_TEST(disposes),     REPORTING_TEST(a_control_lasts_for_one_image),
        REPORTING_TEST(places_rows),  REPORTING_TEST(chooses_colors),
        REPORTING_TEST(counts_plays), REPORTING_TEST(explains_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
