/* What the host gives counts, whatever is or isn't on the disk under that name. */
#include "anim/anim.h"

#include "support/test_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#define RED "P3 1 1 255 255 0 0\n"
#define GREEN "P3 1 1 255 0 255 0\n"
#define BLUE "P3 1 1 255 0 0 255\n"

static AnimFileAnswer read_file(void *user, const char *path, const void **data, size_t *size) {
    (void)user;
    static const char *const files[][2] = {
        {"/a.ppm", GREEN},
        {"/b.ppm", BLUE},
        {"/f_2.ppm", GREEN},
        {"/own.json",
         "{\"fg\": \"#fff\", \"bg\": \"#00f\", \"palette\": \"#000:#100:#200:#300:#400:#500:#600:#700\"}"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(strrchr(path, '/'), files[i][0]) == 0) {
            *data = files[i][1];
            *size = strlen(files[i][1]);
            return ANIM_FILE_GIVEN;
        }
    }
    return ANIM_FILE_ON_DISK;
}

static AnimContext *context_create(void) {
    AnimContext *context = anim_context_create();
    assert_non_null(context);
    anim_set_reader(context, read_file, NULL);
    return context;
}

/* Frees the context. */
static void assert_starts_with(AnimContext *context, const char *path, const char *pixels, size_t size) {
    AnimInput *input = NULL;
    uint8_t rgba[4096];
    assert_int_equal(anim_open_file(context, path, &input), ANIM_OK);
    size_t stride = (size_t)anim_width(input) * 4;
    assert_true(stride * (size_t)anim_height(input) <= sizeof rgba);
    assert_int_equal(anim_draw(input, 0, rgba, stride), ANIM_OK);
    assert_memory_equal(rgba, pixels, size);
    anim_input_free(input);
    anim_context_free(context);
}

static void two_names_of_one_file_may_get_different_bytes(void **state) {
    (void)state;
    test_file_write("a.ppm", RED);
    assert_int_equal(link("a.ppm", "b.ppm"), 0);
    test_file_write("scene.anim",
                    "scene { size: 2x1 }\nimage { file: \"a.ppm\" }\nimage { file: \"b.ppm\"; x: 1 }");
    assert_starts_with(context_create(), "scene.anim", "\0\xff\0\xff\0\0\xff\xff", 8);
}

static void a_theme_need_not_be_on_the_disk(void **state) {
    (void)state;
    test_file_write("reel.txt", " a\n");
    AnimContext *context = context_create();
    assert_int_equal(anim_set_option(context, "theme", "own.json"), ANIM_OK);
    assert_starts_with(context, "reel.txt", "\0\0\xff\xff", 4);
}

static void a_listed_frame_cannot_be_given(void **state) {
    (void)state;
    static const char scene[] = "video { file: \"frames\" }";
    assert_int_equal(mkdir("frames", 0777), 0);
    test_file_write("frames/f_1.ppm", RED);
    test_file_write("frames/f_2.ppm", RED);
    AnimContext *context = context_create();
    AnimInput *input = NULL;
    assert_int_equal(anim_open_memory(context, "scene", scene, strlen(scene), &input), ANIM_FAILED);
    assert_non_null(strstr(anim_diagnostic_message(context, 0), "`frames/f_2.ppm` is given from memory"));
    anim_context_free(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(two_names_of_one_file_may_get_different_bytes),
        FOLDER_TEST(a_theme_need_not_be_on_the_disk),
        FOLDER_TEST(a_listed_frame_cannot_be_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
