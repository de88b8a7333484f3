#include "platform/cpu.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

int cpu_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

bool cpu_has_avx2(void) {
#if CPU_X86
    return __builtin_cpu_supports("avx2") && !getenv("ANIM_NO_SIMD");
#else
    return false;
#endif
}
