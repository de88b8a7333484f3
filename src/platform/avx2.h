/* AVX2's intrinsics, where CPU_AVX2 is set. On Arm, SIMDe turns them into NEON. */
#ifndef ANIM_PLATFORM_AVX2_H
#define ANIM_PLATFORM_AVX2_H

#include "platform/cpu.h"

#if CPU_X86
#include <immintrin.h>
#elif CPU_AVX2
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx2.h>
#endif

#endif
