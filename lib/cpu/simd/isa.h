/* What a file needs that is compiled once for each instruction set. */
#ifndef VXP_CPU_SIMD_ISA_H
#define VXP_CPU_SIMD_ISA_H

#include "shared/always_inline.h"

#if VECTOR_BYTES == 64
#define ISA_NAME avx512
#elif VECTOR_BYTES == 32
#define ISA_NAME avx2
#elif defined(WITH_NEON)
#define ISA_NAME neon
#else
#define ISA_NAME portable
#endif

#define PASTE(a, b, c) a##b##c
#define JOIN(a, b, c) PASTE(a, b, c)

#endif
