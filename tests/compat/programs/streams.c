/* Exports to a function. Each stream must hold the bytes that anim_export writes to a file. */
#include <anim/anim.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define PIN(function, ...) _Static_assert(_Generic(&(function), __VA_ARGS__ : 1, default : 0), #function)
PIN(anim_export_stream,
    AnimStatus (*)(AnimInput *, const char *, bool (*)(void *, const char *, size_t), void *));

#define FILE_NAME "streams.out"

static const char scene[] =
    "scene { size: 96x64; fps: 10; duration: 6f; background: linear_gradient(30deg, [red, blue, gold]) }\n"
    "circle { position: (min(frame, 3) * 20, 30); radius: 20; fill: radial_gradient([white, teal]) }\n";

typedef struct {
    char data[1 << 20];
    size_t size, room;
    int cause; /* the errno for when it is full */
    int refusals;
} Bytes;

static Bytes streamed, stored;

static bool keep(void *user, const char *data, size_t size) {
    Bytes *bytes = user;
    if (size > bytes->room - bytes->size) {
        bytes->refusals++;
        errno = bytes->cause;
        return false;
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

static AnimStatus stream(AnimInput *input, const char *format) {
    streamed.size = 0;
    streamed.room = sizeof streamed.data;
    return anim_export_stream(input, format, keep, &streamed);
}

static bool store(AnimContext *context, AnimInput *input, const char *format) {
    const char *path = FILE_NAME;
    bool is_written =
        anim_set_option(context, "format", format) == ANIM_OK && anim_export(input, &path, 1) == ANIM_OK;
    FILE *file = is_written ? fopen(path, "rb") : NULL;
    if (!file) {
        return false;
    }
    stored.size = fread(stored.data, 1, sizeof stored.data, file);
    remove(FILE_NAME ".json");
    return fclose(file) == 0 && remove(path) == 0;
}

/* The option "format" is left at another value, which the stream must not heed. */
static bool matches_file(AnimContext *context, AnimInput *input, const char *format) {
    return store(context, input, format) && anim_set_option(context, "format", "mp4") == ANIM_OK &&
           stream(input, format) == ANIM_OK && streamed.size == stored.size &&
           memcmp(streamed.data, stored.data, stored.size) == 0 && anim_output_bytes(input, 0) == stored.size;
}

static bool gives_every_format(AnimContext *context, AnimInput *input) {
    static const char *const formats[] = {"gif", "apng", "webp", "svg", "ppm", "txt", "ans"};
    bool right = true;
    for (size_t i = 0; right && i < sizeof formats / sizeof *formats; i++) {
        right = matches_file(context, input, formats[i]) && anim_output_frames(input, 0) == 6;
    }
    right = right && anim_set_option(context, "sheet", "3") == ANIM_OK && matches_file(context, input, "png");
    return anim_set_option(context, "sheet", NULL) == ANIM_OK && right;
}

static bool keeps_to_a_size(AnimContext *context, AnimInput *input) {
    return stream(input, "gif") == ANIM_OK && streamed.size > 4096 &&
           anim_set_option(context, "max-size", "4K") == ANIM_OK && matches_file(context, input, "gif") &&
           streamed.size <= 4096 && anim_set_option(context, "max-size", "20") == ANIM_OK &&
           stream(input, "gif") == ANIM_FAILED && streamed.size == 0 &&
           anim_set_option(context, "max-size", NULL) == ANIM_OK;
}

static bool fails_with_an_error(AnimContext *context, AnimInput *input, const char *format,
                                AnimStatus status) {
    anim_diagnostics_clear(context);
    streamed.size = 0;
    return anim_export_stream(input, format, keep, &streamed) == status && streamed.size == 0 &&
           anim_diagnostic_count(context) == 1 && anim_diagnostic_severity(context, 0) == ANIM_ERROR &&
           anim_output_bytes(input, 0) == 0;
}

static bool refuses(AnimContext *context, AnimInput *input) {
    static const char *const cases[][3] = {{"png", "effort", "2"},     {"jpeg", "effort", "2"},
                                           {"out.gif", "effort", "2"}, {"", "effort", "2"},
                                           {"gif", "verify", "true"},  {"gif", "depfile", "streams.d"},
                                           {"apng", "colors", "4"},    {"svg", "strip", "true"}};
    bool right = true;
    for (size_t i = 0; right && i < sizeof cases / sizeof *cases; i++) {
        right = anim_set_option(context, cases[i][1], cases[i][2]) == ANIM_OK &&
                fails_with_an_error(context, input, cases[i][0], ANIM_BAD_ARGUMENT) &&
                anim_set_option(context, cases[i][1], NULL) == ANIM_OK;
    }
    return right;
}

static bool stops_when_told(AnimContext *context, AnimInput *input) {
    static const int causes[] = {EFBIG, ECANCELED, 0};
    bool right = true;
    for (size_t i = 0; right && i < sizeof causes / sizeof *causes; i++) {
        streamed.room = 0;
        streamed.cause = causes[i];
        streamed.refusals = 0;
        right = fails_with_an_error(context, input, "ppm", ANIM_FAILED) && streamed.refusals == 1 &&
                strstr(anim_diagnostic_message(context, 0), strerror(i == 0 ? EFBIG : EIO));
    }
    return right && matches_file(context, input, "gif");
}

int main(void) {
    AnimInput *input = NULL;
    AnimContext *context = anim_context_create();
    if (!context) {
        return 1;
    }
    const char *failure = anim_open_memory(context, "scene", scene, strlen(scene), &input) != ANIM_OK
                              ? "the scene is wrong"
                          : !gives_every_format(context, input) ? "a stream differs from its file"
                          : !keeps_to_a_size(context, input)    ? "a stream ignores its size limit"
                          : !refuses(context, input)            ? "a stream that cannot work was not refused"
                          : !stops_when_told(context, input)    ? "the function could not stop a stream"
                                                                : NULL;
    for (size_t i = 0; failure && i < anim_diagnostic_count(context); i++) {
        fputs(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN), stderr);
    }
    anim_input_free(input);
    anim_context_free(context);
    if (failure) {
        fprintf(stderr, "%s\n", failure);
    }
    return failure != NULL;
}
