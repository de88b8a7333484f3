/* Fuzz targets. Each takes any bytes, and aborts if the library breaks a promise. */
#ifndef ANIM_TESTS_FUZZ_TARGETS_H
#define ANIM_TESTS_FUZZ_TARGETS_H

#include "anim/anim.h"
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
void fuzz_film(Str input);
void fuzz_y4m(Str input); /* a part of `film` */
void fuzz_font(Str input);
void fuzz_http(Str input);
void fuzz_command(Str input);
void fuzz_snippet(Str input);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* Requires an error if and only if the work failed, writes each diagnostic, and frees them. */
void fuzz_finish(Diagnostics *diagnostics, bool succeeded);
/* Requires text that a terminal would only show. */
void fuzz_require_harmless(Str text);
/* As fuzz_finish, for a call of the public API. */
bool fuzz_succeeded(AnimContext *context, AnimStatus status);

/* Takes what comes before `separator`, and the separator, off `rest`. */
Str fuzz_take(Str *rest, char separator);
/* Lets command_parse be called again. */
void fuzz_reset_getopt(void);

/* Goes to the scenes of tests/compat, so that there are files of every format to name. Nothing is written
 * there. Returns the folder that was left. */
int fuzz_enter_scenes(void);
void fuzz_leave_scenes(int left);

/* Describes and checks an input, and draws a few frames if they are small. */
void fuzz_use_input(AnimContext *context, AnimInput *input);
/* Does that to a scene, for which every file named `fuzzed.*` holds `file`. So does the file of `option`,
 * unless that is NULL. */
void fuzz_through_scene(const char *source, Str file, const char *option);

/* Declares `mock_NAME`, which the linker calls in place of a function that CMakeLists.txt lists. */
#define MOCK(name) __typeof__(name) mock_##name __asm__("__wrap_" #name)

#endif
