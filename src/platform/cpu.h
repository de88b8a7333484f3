/* What the machine offers. Neither answer may change any output. */
#ifndef ANIM_PLATFORM_CPU_H
#define ANIM_PLATFORM_CPU_H

#include <stdbool.h>

/* The cores that this process may use, within a container's quota. */
int cpu_count(void);
/* That quota in cores, rounded up, from Linux's control groups; INT_MAX if there is none. `root` is put in
 * front of /proc and /sys. */
int cpu_quota(const char *root);
/* False on other processors, and when the environment sets ANIM_NO_SIMD. Ask once per object, not per pixel.
 */
bool cpu_has_avx2(void);

#if defined(__x86_64__)
#define CPU_X86 1
#define TARGET_AVX2 __attribute__((target("avx2")))
#else
#define CPU_X86 0
#endif

#endif
