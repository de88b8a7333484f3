/* Fuzz targets. Each takes any bytes, and aborts if the library breaks a promise. */
#ifndef ANIM_TESTS_FUZZ_TARGETS_H
#define ANIM_TESTS_FUZZ_TARGETS_H

#include "base/diagnostics.h"

typedef struct {
    const char *name;
    void (*run)(Str input);
    unsigned token_percent; /* how many mutations come from mutate.h */
} FuzzTarget;

/* NULL if there is none. */
const FuzzTarget *fuzz_target_named(const char *name);

void fuzz_scene(Str input);
void fuzz_path(Str input);
void fuzz_text(Str input);
void fuzz_sheet(Str input);
void fuzz_tiled(Str input);
void fuzz_netpbm(Str input);
void fuzz_png(Str input);
void fuzz_gif(Str input);
void fuzz_jpeg(Str input);
void fuzz_webp(Str input);
void fuzz_svg(Str input);
void fuzz_csv(Str input);
void fuzz_lsp(Str input);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* Requires an error if and only if the work failed, writes each diagnostic, and frees them. */
void fuzz_finish(Diagnostics *diagnostics, bool succeeded);
/* Requires text that a terminal would only show. */
void fuzz_require_harmless(Str text);

#endif
