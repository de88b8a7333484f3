/* Gives a scene its files from memory, and asks an editor's questions about them. */
#include <anim/anim.h>

#include <stdio.h>
#include <string.h>

_Static_assert(ANIM_FILE_GIVEN == 0 && ANIM_FILE_ON_DISK == 1 && ANIM_FILE_MISSING == 2, "answers");

#define PIN(function, ...) _Static_assert(_Generic(&(function), __VA_ARGS__ : 1, default : 0), #function)
PIN(anim_set_reader,
    void (*)(AnimContext *, AnimFileAnswer (*)(void *, const char *, const void **, size_t *), void *));
PIN(anim_analyze, AnimStatus (*)(AnimContext *, const char *const *, size_t, AnimAnalysis **));
PIN(anim_ask,
    AnimStatus (*)(AnimAnalysis *, const char *, const char *, int, int, const char *, const char **));
PIN(anim_analysis_free, void (*)(AnimAnalysis *));

#define MAIN "/no such folder/main.anim"

static const char *const files[][2] = {
    {MAIN, "import \"parts/../theme.anim\"\nimport \"theme.anim\"\n"
           "scene { size: 4x1; duration: 1f }\n"
           "rect { size: 1x1; fill: ink; x: data(\"x.json\") }\n"
           "image { file: \"green.ppm\"; x: 1 }\n"
           "video { file: \"blue.ppm\"; x: 2 }\n"
           "sprite { image: \"green.ppm\"; anchor: top_left; x: 3 }\n"},
    {"/no such folder/theme.anim", "let ink = red"},
    {"/no such folder/x.json", "0"},
    {"/no such folder/green.ppm", "P3 1 1 255 0 255 0\n"},
    {"/no such folder/blue.ppm", "P3 1 1 255 0 0 255\n"},
    {"/no such folder/nosy.anim", "let a = read(\"../other folder/secret\")"},
    {"/other folder/secret", "1"},
};
#define FILE_COUNT (sizeof files / sizeof *files)

static AnimFileAnswer read_file(void *user, const char *path, const void **data, size_t *size) {
    int *asked = user;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        if (strcmp(path, files[i][0]) == 0) {
            asked[i]++;
            *data = files[i][1];
            *size = strlen(files[i][1]);
            return ANIM_FILE_GIVEN;
        }
    }
    return ANIM_FILE_MISSING;
}

static bool draws_from_memory(AnimContext *context, const int *asked) {
    static const uint8_t expected[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 0, 255, 0, 255};
    uint8_t rgba[sizeof expected];
    AnimInput *input = NULL;
    bool right = anim_open_file(context, MAIN, &input) == ANIM_OK &&
                 anim_draw(input, 0, rgba, sizeof rgba) == ANIM_OK &&
                 memcmp(rgba, expected, sizeof rgba) == 0 && asked[1] == 1 && asked[3] == 1 && asked[4] == 1;
    anim_input_free(input);
    return right;
}

static bool keeps_to_the_roots(AnimContext *context, const int *asked) {
    AnimInput *input = NULL;
    return anim_open_file(context, files[5][0], &input) == ANIM_FAILED && asked[6] == 0;
}

/* The file is on the disk, in the current folder. */
static bool hides_the_disk(AnimContext *context, int *asked) {
    static const char name[] = "host_files.txt";
    static const char *const scenes[] = {"let a = read(\"host_files.txt\")",
                                         "video { file: \"host_files.txt\" }"};
    FILE *file = fopen(name, "w");
    bool right = file && fputs("a", file) >= 0;
    right = file && fclose(file) == 0 && right;
    for (int i = 0; i < 4; i++) {
        AnimInput *input = NULL;
        anim_set_reader(context, i < 2 ? NULL : read_file, asked);
        right = right && anim_open_memory(context, "scene", scenes[i % 2], strlen(scenes[i % 2]), &input) ==
                             (i < 2 ? ANIM_OK : ANIM_FAILED);
        anim_input_free(input);
    }
    return remove(name) == 0 && right;
}

static bool answers_questions(AnimContext *context) {
    static const char *const answers[][3] = {
        {"diagnostics", NULL, "[]"},
        {"completion", NULL, "\"ink\""},
        {"hover", NULL, "let ink = red"},
        {"signatureHelp", NULL, "null"},
        {"definition", NULL, "\"file:///no%20such%20folder/theme.anim\""},
        {"references", "declaration", "theme.anim"},
        {"prepareRename", NULL, "\"character\":24"},
        {"rename", "paint", "\"newText\":\"paint\""},
        {"documentSymbol", NULL, "\"video\""},
        {"documentColor", NULL, "[]"},
        {"source", NULL, "fill: ink"},
    };
    AnimAnalysis *analysis = NULL;
    const char *json = NULL;
    bool right = anim_analyze(context, &files[0][0], 1, &analysis) == ANIM_OK;
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        right = right && anim_ask(analysis, answers[i][0], MAIN, 3, 25, answers[i][1], &json) == ANIM_OK &&
                strstr(json, answers[i][2]);
    }
    right = right && anim_ask(analysis, "source", "anim:@std/charts", 0, 0, NULL, &json) == ANIM_OK &&
            anim_ask(analysis, "rename", MAIN, 3, 25, "let", &json) == ANIM_BAD_ARGUMENT && !json &&
            anim_ask(analysis, "weather", MAIN, 0, 0, NULL, &json) == ANIM_BAD_ARGUMENT;
    anim_analysis_free(analysis);
    return right;
}

int main(void) {
    int asked[FILE_COUNT] = {0};
    AnimContext *context = anim_context_create();
    if (!context) {
        return 1;
    }
    anim_set_reader(context, read_file, asked);
    const char *failure = !draws_from_memory(context, asked)    ? "the scene in memory is wrong"
                          : !keeps_to_the_roots(context, asked) ? "a file outside the roots was asked for"
                          : !hides_the_disk(context, asked)     ? "a hidden file was read"
                          : !answers_questions(context)         ? "an answer is wrong"
                                                                : NULL;
    for (size_t i = 0; failure && i < anim_diagnostic_count(context); i++) {
        fputs(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN), stderr);
    }
    anim_context_free(context);
    if (failure) {
        fprintf(stderr, "%s\n", failure);
    }
    return failure != NULL;
}
