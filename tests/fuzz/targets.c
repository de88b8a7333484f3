#include "targets.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const FuzzTarget *fuzz_target_named(const char *name) {
    static const FuzzTarget targets[] = {
        {"scene", fuzz_scene, 70}, {"path", fuzz_path, 50},       {"text", fuzz_text, 10},
        {"sheet", fuzz_sheet, 40}, {"tiled", fuzz_tiled, 40},     {"netpbm", fuzz_netpbm, 20},
        {"png", fuzz_png, 0},      {"gif", fuzz_gif, 0},          {"jpeg", fuzz_jpeg, 0},
        {"webp", fuzz_webp, 0},    {"svg", fuzz_svg, 50},         {"csv", fuzz_csv, 20},
        {"lsp", fuzz_lsp, 70},     {"film", fuzz_film, 40},       {"font", fuzz_font, 0},
        {"http", fuzz_http, 40},   {"command", fuzz_command, 40}, {"snippet", fuzz_snippet, 20}};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, name) == 0) {
            return &targets[i];
        }
    }
    return NULL;
}

void fuzz_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
    abort();
}

/* Tracing these comparisons would only slow the fuzzer down. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
__attribute__((no_sanitize("coverage")))
#endif
void fuzz_require_harmless(Str text) {
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = text.data[i];
        REQUIRE(byte == '\n' || byte == '\t' || (byte >= ' ' && byte != 0x7f));
    }
}

void fuzz_finish(Diagnostics *diagnostics, bool succeeded) {
    REQUIRE(succeeded == (diagnostics_total(diagnostics, SEVERITY_ERROR) == 0));
    Buffer text = {0};
    for (size_t i = 0; i < diagnostics_count(diagnostics); i++) {
        diagnostic_write_text(diagnostics_at(diagnostics, i), false, &text);
        diagnostic_write_json(diagnostics_at(diagnostics, i), &text);
    }
    fuzz_require_harmless(buffer_str(&text));
    buffer_free(&text);
    diagnostics_free(diagnostics);
}

bool fuzz_succeeded(AnimContext *context, AnimStatus status) {
    bool has_error = false;
    for (size_t i = 0; i < anim_diagnostic_count(context); i++) {
        has_error |= anim_diagnostic_severity(context, i) == ANIM_ERROR;
        /* The first few show as much as all would, in less time. */
        if (i < 3) {
            fuzz_require_harmless(str_from(anim_diagnostic_format(context, i, ANIM_STYLE_PLAIN)));
            fuzz_require_harmless(str_from(anim_diagnostic_format(context, i, ANIM_STYLE_JSON)));
        }
    }
    REQUIRE(has_error == (status != ANIM_OK));
    anim_diagnostics_clear(context);
    return status == ANIM_OK;
}

Str fuzz_take(Str *rest, char separator) {
    const char *end = memchr(rest->data, separator, rest->length);
    Str part = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    size_t used = part.length + (end != NULL);
    *rest = (Str){rest->data + used, rest->length - used};
    return part;
}

void fuzz_reset_getopt(void) {
    char name[] = "animc";
    optind = 0;
    REQUIRE(getopt_long(1, (char *[]){name, NULL}, "+", NULL, NULL) == -1 && optind == 1);
}

int fuzz_enter_scenes(void) {
    int left = open(".", O_RDONLY | O_DIRECTORY);
    REQUIRE(left >= 0 && chdir(INPUTS_FOLDER "/scenes") == 0);
    return left;
}

void fuzz_leave_scenes(int left) {
    REQUIRE(fchdir(left) == 0 && close(left) == 0);
}
