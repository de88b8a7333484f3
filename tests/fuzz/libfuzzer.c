/* libFuzzer's entry points. `--target=NAME` chooses the target; libFuzzer passes over flags with two dashes.
 */
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

#define TARGET_FLAG "--target="

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const FuzzTarget *target;

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    for (int i = 1; i < *count; i++) {
        if (strncmp((*arguments)[i], TARGET_FLAG, strlen(TARGET_FLAG)) == 0) {
            target = fuzz_target_named((*arguments)[i] + strlen(TARGET_FLAG));
        }
    }
    if (!target) {
        fputs("fuzz: " TARGET_FLAG "NAME must name a target in tests/fuzz/targets.c\n", stderr);
        exit(2);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target->run((Str){(const char *)data, size});
    return 0;
}
