/* The small parsers. The first byte chooses one, as fuzz_snippet shows. */
#include "cells/theme.h"
#include "cli/screen.h"
#include "codec/color_profile.h"
#include "codec/orientation.h"
#include "codec/png/inflate.h"
#include "reel/listing.h"
#include "targets.h"
#include "text/code/highlight.h"
#include "text/layout.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CANVAS "scene { size: 32x16; duration: 3f }\n"
#define MOST_NAMES 12
#define MOST_INFLATED 65536

/* The first byte chooses the language. What follows a form feed is the code after an edit. */
static void read_code(Str input) {
    size_t count = 0;
    while (language_name(count).data) {
        count++;
    }
    if (input.length < 2 || count == 0) {
        return;
    }
    Str name = language_name((uint8_t)input.data[0] % count), text = {input.data + 1, input.length - 1};
    uint8_t *classes = malloc(text.length);
    REQUIRE(classes);
    memset(classes, CLASS_COUNT, text.length);
    highlight(language_find(name), text, classes);
    for (size_t i = 0; i < text.length; i++) {
        REQUIRE(classes[i] < CLASS_LINE_NUMBER);
    }
    free(classes);
    char source[512];
    snprintf(source, sizeof source,
             CANVAS "let parts = split(read(\"fuzzed.txt\"), \"\\u{c}\")\n"
                    "code c { content: parts[0]; language: \"%.*s\"; font_size: 3; line_numbers: true }\n"
                    "timeline { c.content -> parts[len(parts) - 1] over 2f }\n",
             STR_ARGS(name));
    fuzz_through_scene(source, text, NULL);
}

static void read_string(Str input) {
    TextFeature feature;
    Pixel color;
    (void)text_feature_parse(input, &feature);
    (void)color_parse(input, &color);
    fuzz_through_scene(
        CANVAS "let s = read(\"fuzzed.txt\")\n"
               "text { content: [\"{number(s)}\", upper(s), { text: lower(s), font_size: 5 }]; wrap: 30 }\n"
               "text { content: s; font_size: 4; each word { y: self.index } }\n",
        input, NULL);
}

static void read_theme(Str input) {
    Diagnostics *diagnostics = diagnostics_create();
    Arena arena = {0};
    const Source *source = source_decode(&arena, "fuzz.json", input, diagnostics);
    const Json *json = source ? json_read(source, &arena, diagnostics) : NULL;
    Theme theme = {0};
    JsonFault fault;
    bool is_read = json && theme_from_json(json, &theme, &fault);
    if (json && !is_read) {
        json_fault_report(&fault, source, SEVERITY_ERROR, diagnostics);
    }
    for (size_t i = 0; is_read && i < COUNT_OF(theme.colors); i++) {
        REQUIRE(pixel_alpha(theme.colors[i]) == 255);
    }
    arena_free(&arena);
    fuzz_finish(diagnostics, is_read);
}

/* As Exif data, and as an ICC profile. */
static void read_metadata(Str input) {
    (void)orientation_from_exif(input);
    for (SampleKind samples = SAMPLES_RGB; samples <= SAMPLES_CMYK; samples++) {
        ColorConverter converter = {0};
        if (color_converter_use_icc(&converter, input, samples) == PROFILE_CONVERTS) {
            Pixel pixel = pixel_rgba(9, 9, 9, 99);
            color_converter_apply(&converter, &pixel, 1);
            REQUIRE(samples == SAMPLES_CMYK || pixel_alpha(pixel) == 99);
        }
        color_converter_free(&converter);
    }
}

/* Bare deflate data, which is given a zlib header and the right checksum. libdeflate is the judge. */
static void read_deflated(Str input) {
    static uint8_t expected[MOST_INFLATED];
    struct libdeflate_decompressor *judge = libdeflate_alloc_decompressor();
    size_t used, size;
    REQUIRE(judge);
    bool is_sound = libdeflate_deflate_decompress_ex(judge, input.data, input.length, expected,
                                                     sizeof expected, &used, &size) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(judge);
    if (!is_sound) {
        used = input.length;
        size = 8 * input.length;
    }
    uint32_t sum = is_sound ? libdeflate_adler32(1, expected, size) : 0;
    uint8_t *stream = malloc(used + 6), *out = malloc(size > 0 ? size : 1);
    REQUIRE(stream && out);
    memcpy(stream, (uint8_t[]){0x78, 1}, 2);
    memcpy(stream + 2, input.data, used);
    memcpy(stream + 2 + used, (uint8_t[]){sum >> 24, sum >> 16 & 255, sum >> 8 & 255, sum & 255}, 4);
    if (inflate_runs((Str){(const char *)stream, used + 6}, out, size)) {
        REQUIRE(is_sound && memcmp(out, expected, size) == 0);
    }
    free(stream);
    free(out);
}

static Str typed;

MOCK(terminal_wait);
MOCK(terminal_read);

bool mock_terminal_wait(const Terminal *terminal, double until) {
    (void)terminal;
    (void)until;
    return typed.length > 0;
}

bool mock_terminal_read(const Terminal *terminal, char *bytes, size_t size, size_t *count) {
    (void)terminal;
    *count = size < typed.length ? size : typed.length;
    memcpy(bytes, typed.data, *count);
    typed = (Str){typed.data + *count, typed.length - *count};
    return true;
}

/* What a terminal sends to `play`. */
static void read_keys(Str input) {
    ScreenInput keys = {0};
    for (typed = input; typed.length > 0;) {
        screen_input_read(&keys, &(Screen){0}, 0);
        REQUIRE(keys.key_count <= COUNT_OF(keys.keys) && keys.length == 0);
        REQUIRE(keys.cell_width >= 0 && (keys.cell_width > 0) == (keys.cell_height > 0));
    }
}

static void list_frames(const char *path, bool is_pattern, size_t file_count) {
    ReelRequest request = {.paths = &path,
                           .path_count = 1,
                           .input_descriptor = -1,
                           .files = files_create(),
                           .diagnostics = diagnostics_create()};
    Arena arena = {0};
    ReelFiles files = {0};
    bool is_listed = (is_pattern ? reel_list_pattern : reel_list_folder)(&request, path, &arena, &files);
    REQUIRE(!is_listed || (files.count >= 1 && files.count <= file_count));
    for (size_t i = 0; is_listed && i < files.count; i++) {
        for (size_t j = 0; j < i; j++) {
            REQUIRE(strcmp(files.paths[i], files.paths[j]) != 0);
        }
    }
    arena_free(&arena);
    files_free(request.files);
    fuzz_finish(request.diagnostics, is_listed);
}

/* Slashes part a pattern and the names of a folder's files. */
static void read_names(Str input) {
    static const char picture[] = "P1 1 1 0";
    const char *parent = getenv("TMPDIR");
    Arena arena = {0};
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/anim-fuzz-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder));
    Str name = fuzz_take(&input, '/');
    const char *pattern = arena_format(&arena, "%s/%.*s", folder, STR_ARGS(name)).data, *paths[MOST_NAMES];
    size_t count = 0;
    while (count < MOST_NAMES && input.length > 0) {
        name = fuzz_take(&input, '/');
        paths[count] = arena_format(&arena, "%s/%.*s", folder, STR_ARGS(name)).data;
        int file = open(paths[count], O_WRONLY | O_CREAT | O_EXCL, 0600);
        if (file >= 0) {
            REQUIRE(write(file, picture, strlen(picture)) > 0 && close(file) == 0);
            count++;
        }
    }
    list_frames(folder, false, count);
    if (reel_is_pattern(pattern)) {
        list_frames(pattern, true, count);
    }
    while (count > 0) {
        REQUIRE(unlink(paths[--count]) == 0);
    }
    REQUIRE(rmdir(folder) == 0);
    arena_free(&arena);
}

void fuzz_snippet(Str input) {
    if (input.length == 0) {
        return;
    }
    Str rest = {input.data + 1, input.length - 1};
    switch (input.data[0]) {
    case 'a':
        fuzz_through_scene(CANVAS "text { content: ansi(read(\"fuzzed.ans\")); font_size: 4 }", rest, NULL);
        break;
    case 'c':
        read_code(rest);
        break;
    case 'j':
        fuzz_through_scene(CANVAS "text { content: \"{data(\"fuzzed.json\")}\"; font_size: 4 }", rest, NULL);
        break;
    case 'k':
        read_keys(rest);
        break;
    case 'n':
        read_names(rest);
        break;
    case 'p':
        read_metadata(rest);
        break;
    case 's':
        read_string(rest);
        break;
    case 't':
        read_theme(rest);
        break;
    case 'v':
        fuzz_through_scene(CANVAS "text { content: \"{data(\"fuzzed.csv\")}\"; font_size: 4 }", rest, NULL);
        break;
    case 'z':
        read_deflated(rest);
        break;
    default:
        break;
    }
}
