/* Other people's files against their published answers. ANIM_TEST_DATA names the folder that holds them. */
#include "support/image_checks.h"
#include "support/test_folder.h"

#include <fcntl.h>
#include <glob.h>
#include <libdeflate.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PATH_SIZE 4096

/* Skips the test if no folder is given. */
static const char *data_folder(void) {
    const char *folder = getenv("ANIM_TEST_DATA"); /* NOLINT(concurrency-mt-unsafe): one thread */
    if (!folder || !*folder) {
        skip();
    }
    return folder;
}

static void check_against_json(Reporting *reporting, const char *path) {
    const char *name = strrchr(path, '/') + 1;
    char json_path[PATH_SIZE];
    snprintf(json_path, sizeof json_path, "%s/pngsuite/json/%.*s.json", data_folder(), (int)strlen(name) - 4,
             name);
    Buffer file = test_file_read(path), json = test_file_read(json_path);
    ImageReader *reader =
        image_reader_from_memory(name, buffer_str(&file), IMAGE_ALLOW_NOTHING, reporting->diagnostics);
    assert_non_null(reader);
    ImageFrame frame;
    assert_int_equal(image_reader_next(reader, &frame), IMAGE_FRAME);
    long most = file.data[24] == 16 ? 65535 : 255;
    const char *at = buffer_text(&json);
    for (int i = 0; i < 4 * frame.pixels->width * frame.pixels->height; i++) {
        char *end = NULL;
        long value = strtol(at + strcspn(at, "0123456789"), &end, 10);
        at = end;
        if (((const uint8_t *)frame.pixels->pixels)[i] != (value * 255 + most / 2) / most) {
            fail_msg("%s differs at sample %d", name, i);
        }
    }
    assert_null(strchr(at, ','));
    assert_int_equal(image_reader_next(reader, &frame), IMAGE_END);
    image_reader_free(reader);
    buffer_free(&file);
    buffer_free(&json);
}

static void matches_pngsuite(void **state) {
    glob_t found;
    char pattern[PATH_SIZE];
    snprintf(pattern, sizeof pattern, "%s/pngsuite/png/*.png", data_folder());
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 161);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        check_against_json(*state, found.gl_pathv[i]);
    }
    assert_string_equal(reporting_take(*state), "");
    globfree(&found);
}

static void append_words(Buffer *out, uint32_t first, uint32_t second) {
    buffer_append(out, (uint32_t[]){first, second}, 8);
}

static void append_header(Buffer *out, const char *magic, const ImageReader *reader) {
    buffer_append_text(out, magic);
    buffer_append_text(out, "\377bn4");
    append_words(out, (uint32_t)image_reader_width(reader), (uint32_t)image_reader_height(reader));
}

/* Wuffs' uncompressed animation format. */
static Buffer convert_to_nia(ImageReader *reader, bool timed) {
    Buffer nia = {0};
    append_header(&nia, "n\303\257A", reader);
    int64_t time = 0;
    for (ImageFrame frame; image_reader_next(reader, &frame) == IMAGE_FRAME;) {
        time += timed ? llround(frame.delay * 705600000) : 0;
        buffer_append(&nia, &time, sizeof time);
        append_header(&nia, "n\303\257E", reader);
        int count = frame.pixels->width * frame.pixels->height;
        for (int i = 0; i < count; i++) {
            Pixel pixel = frame.pixels->pixels[i];
            buffer_append(&nia, (uint8_t[]){pixel >> 16, pixel >> 8, pixel, pixel >> 24}, 4);
        }
        buffer_append(&nia, "\0\0\0\0", count % 2 ? 4 : 0);
    }
    append_words(&nia, timed ? (uint32_t)image_reader_plays(reader) : 0, 0x80000000);
    return nia;
}

static void matches_wuffs(void **state) {
    Reporting *reporting = *state;
    char sums_path[PATH_SIZE];
    snprintf(sums_path, sizeof sums_path, "%s/wuffs-images/nia-checksums.txt", data_folder());
    FILE *sums = fopen(sums_path, "r");
    assert_non_null(sums);
    int checked = 0;
    char sum[9], name[100], path[PATH_SIZE];
    while (fscanf(sums, " OK. %8s test/data/%99s", sum, name) == 2) {
        if (strstr(name, ".ni")) {
            continue;
        }
        snprintf(path, sizeof path, "%s/wuffs-images/%s", data_folder(), name);
        int descriptor = open(path, O_RDONLY);
        ImageReader *reader =
            image_reader_from_file(name, descriptor, IMAGE_ALLOW_NOTHING, reporting->diagnostics);
        assert_non_null(reader);
        /* Wuffs gives its stills no delay and no play count. */
        Buffer nia = convert_to_nia(reader, strncmp(name, "hippopotamus", 12) != 0);
        if (libdeflate_crc32(0, nia.data, nia.length) != strtoul(sum, NULL, 16)) {
            fail_msg("%s has another checksum", name);
        }
        checked++;
        buffer_free(&nia);
        image_reader_free(reader);
        close(descriptor);
    }
    fclose(sums);
    assert_int_equal(checked, 11);
    assert_string_equal(reporting_take(reporting), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {REPORTING_TEST(matches_pngsuite), REPORTING_TEST(matches_wuffs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
