/* What the machine offers. Neither answer may change any output. */
#ifndef ANIM_PLATFORM_CPU_H
#define ANIM_PLATFORM_CPU_H

#include <stdbool.h>

/* The cores that this process may use, within a container's quota. */
int cpu_count(void);
/* That quota in cores, rounded up, from Linux's control groups; INT_MAX if there is none. `root` is put in
 * front of /proc and /sys. */
int cpu_quota(const char *root);
/* Whether the AVX2 code can run, as it is or as NEON. False when the environment sets ANIM_NO_SIMD. Ask once
 * per object, not per pixel. */
bool cpu_has_avx2(void);

#if defined(__x86_64__)
#define CPU_X86 1
#define TARGET_AVX2 __attribute__((target("avx2")))
#else
#define CPU_X86 0
#define TARGET_AVX2
#endif

/* Whether code with the intrinsics of avx2.h is built. Loops that the compiler turns into vector code need a
 * second copy only under CPU_X86, since every 64-bit Arm has NEON. */
#if CPU_X86 || (defined(__AARCH64EL__) && __has_include(<simde/x86/avx2.h>))
#define CPU_AVX2 1
#else
#define CPU_AVX2 0
#endif

#endif
