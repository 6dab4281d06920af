#ifndef VXP_CPU_ALWAYS_INLINE_H
#define VXP_CPU_ALWAYS_INLINE_H

/* For the bodies of inner loops: their callers' constants must reach them, and their vectors must
 * stay in registers. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
