/* The operations of vector.h that need no intrinsics, where a test is a vector of 0 and ~0. */
#ifndef VXP_CPU_SIMD_VECTOR_GENERIC_H
#define VXP_CPU_SIMD_VECTOR_GENERIC_H

#include "cpu/simd/lanes.h"

typedef vec test;

ALWAYS_INLINE test vec_greater(vec a, vec b)
{
    return (test)(a > b);
}

ALWAYS_INLINE test test_either(test a, test b)
{
    return a | b;
}

ALWAYS_INLINE test test_not(test a)
{
    return ~a;
}

ALWAYS_INLINE vec vec_select(test which, vec yes, vec no)
{
    return (which & yes) | (~which & no);
}

ALWAYS_INLINE vec vec_load_first(const void *from, int64_t bytes)
{
    vec loaded = {0};
    memcpy(&loaded, from, (size_t)bytes);
    return loaded;
}

/* AVX2 and NEON have instructions for the other widths. */
#if (VECTOR_BYTES != 32 && !defined(WITH_NEON)) || KEY_BITS == 64
ALWAYS_INLINE vec vec_max(vec a, vec b)
{
    return vec_select(vec_greater(a, b), a, b);
}

ALWAYS_INLINE vec vec_min(vec a, vec b)
{
    return vec_select(vec_greater(a, b), b, a);
}

ALWAYS_INLINE vec vec_with_sign(vec a, vec sign)
{
    const test negative = vec_greater(vec_all(0), sign);
    return vec_minus(a ^ negative, negative);
}
#endif

#endif
