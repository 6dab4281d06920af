/* The floating-point mode that results are defined in: round to nearest, with subnormals kept and
 * no traps. The mode belongs to a thread, so each thread of a parallel region enters and leaves. */
#ifndef VXP_OS_FLOAT_MODE_H
#define VXP_OS_FLOAT_MODE_H

#include <fenv.h>

/* mingw-w64's default mode leaves that of SSE as it was, and that is the one that floats use. */
#if defined(_WIN32) && defined(__x86_64__)
#include <xmmintrin.h>
#define VXP_RESET_SSE_MODE() _mm_setcsr(_MM_MASK_MASK)
#else
#define VXP_RESET_SSE_MODE() (void)0
#endif

typedef fenv_t vxp_float_mode;

/* Returns the thread's mode so far, for vxp_float_mode_leave(). */
static inline vxp_float_mode vxp_float_mode_enter(void)
{
    vxp_float_mode callers;
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    VXP_RESET_SSE_MODE();
    return callers;
}

static inline void vxp_float_mode_leave(const vxp_float_mode *callers)
{
    (void)fesetenv(callers);
}

#endif
