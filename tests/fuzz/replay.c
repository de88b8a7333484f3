/* Runs each file in ./TARGET/ through that target, without libFuzzer. */
#include "targets.h"

#include "base/files.h"
#include "base/limits.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

static void replay(char *path) {
    Files *files = files_create();
    Diagnostics *diagnostics = diagnostics_create();
    Buffer bytes = {0};
    fprintf(stderr, "%s\n", path);
    REQUIRE(files && diagnostics && files_read_input(files, path, LIMIT_FILE_BYTES, &bytes, diagnostics));
    const FuzzTarget *target = fuzz_target_named(basename(dirname(path)));
    /* With no room to spare, so that reading past the end is caught. */
    char *exact = malloc(bytes.length);
    REQUIRE(target && exact);
    memcpy(exact, buffer_str(&bytes).data, bytes.length);
    target->run((Str){exact, bytes.length});
    free(exact);
    buffer_free(&bytes);
    diagnostics_free(diagnostics);
    files_free(files);
}

int main(void) {
    glob_t found;
    REQUIRE(glob("./*/*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        replay(found.gl_pathv[i]);
    }
    globfree(&found);
    return 0;
}
