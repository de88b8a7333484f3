#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

const FuzzTarget *fuzz_target_named(const char *name) {
    static const FuzzTarget targets[] = {
        {"scene", fuzz_scene, 70}, {"path", fuzz_path, 50},   {"text", fuzz_text, 10},
        {"sheet", fuzz_sheet, 40}, {"tiled", fuzz_tiled, 40}, {"netpbm", fuzz_netpbm, 20},
        {"png", fuzz_png, 0},      {"gif", fuzz_gif, 0},      {"jpeg", fuzz_jpeg, 0},
        {"webp", fuzz_webp, 0},    {"svg", fuzz_svg, 50},     {"csv", fuzz_csv, 20},
        {"lsp", fuzz_lsp, 70}};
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
