/* libFuzzer's entry points. `--target=NAME` chooses the target; libFuzzer passes over flags with two dashes.
 */
#include "mutate.h"
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

#define TARGET_FLAG "--target="

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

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

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    bool keeps_form = seed % 100 < target->token_percent;
    size_t new_size = keeps_form ? mutate_token((char *)data, size, capacity, seed) : 0;
    return new_size > 0 ? new_size : LLVMFuzzerMutate(data, size, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t capacity, unsigned seed) {
    if (size > capacity || seed % 100 >= target->token_percent) {
        return 0;
    }
    memcpy(out, data, size);
    return mutate_statement((char *)out, size, capacity, (Str){(const char *)donor, donor_size}, seed);
}
