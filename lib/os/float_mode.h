/* The floating-point mode that results are defined in: round to nearest, with subnormals kept and
 * no traps. The mode belongs to a thread, so each thread of a parallel region enters and leaves. */
#ifndef VXP_OS_FLOAT_MODE_H
#define VXP_OS_FLOAT_MODE_H

#include <fenv.h>

/* mingw-w64's fesetenv() leaves the mode of SSE as it is, and that is the one that floats use. */
#if defined(_WIN32) && defined(__x86_64__)
#include <xmmintrin.h>
#define VXP_HAS_SSE_APART
#endif

typedef struct vxp_float_mode {
    fenv_t environment;
    unsigned sse;
} vxp_float_mode;

/* Returns the thread's mode so far, for vxp_float_mode_leave(). */
static inline vxp_float_mode vxp_float_mode_enter(void)
{
    vxp_float_mode callers = {.sse = 0};
    (void)fegetenv(&callers.environment);
#ifdef VXP_HAS_SSE_APART
    callers.sse = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
#endif
    (void)fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void vxp_float_mode_leave(const vxp_float_mode *callers)
{
    (void)fesetenv(&callers->environment);
#ifdef VXP_HAS_SSE_APART
    _mm_setcsr(callers->sse);
#endif
}

#endif
