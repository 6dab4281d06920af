/* Telling compilers to inline and to unroll. */
#ifndef VXP_SHARED_ALWAYS_INLINE_H
#define VXP_SHARED_ALWAYS_INLINE_H

#include <voxpeak/base.h>

/* For the bodies of inner loops: their callers' constants must reach them, and their vectors must
 * stay in registers. The second is for host and device. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define VXP_ALWAYS_INLINE VXP_INLINE __attribute__((always_inline))

/* Before a loop whose length, at most `count`, is such a constant. clang would obey before it
 * inlines, and then leave the loop as it is. Unasked, it does the right thing. */
#if defined(__CUDA_ARCH__)
#define UNROLLED(count) _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__clang__)
#define UNROLLED(count)
#else
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED(count) PRAGMA(GCC unroll count)
#endif

#endif
