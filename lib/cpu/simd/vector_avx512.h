/* The operations of vector.h in AVX-512, where a test is a mask register. */
#ifndef VXP_CPU_SIMD_VECTOR_AVX512_H
#define VXP_CPU_SIMD_VECTOR_AVX512_H

#include <immintrin.h>

#include "cpu/simd/lanes.h"

#if KEY_BITS == 8
#define TEST_BITS 64
#elif KEY_BITS == 16
#define TEST_BITS 32
#elif KEY_BITS == 32
#define TEST_BITS 16
#else
#define TEST_BITS 8
#endif

typedef JOIN(__mmask, TEST_BITS, ) test;

ALWAYS_INLINE test vec_greater(vec a, vec b)
{
    return JOIN(_mm512_cmpgt_epi, KEY_BITS, _mask)((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE vec vec_select(test which, vec yes, vec no)
{
    return (vec)JOIN(_mm512_mask_blend_epi, KEY_BITS, )(which, (__m512i)no, (__m512i)yes);
}

ALWAYS_INLINE vec vec_max(vec a, vec b)
{
    return (vec)JOIN(_mm512_max_epi, KEY_BITS, )((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE vec vec_min(vec a, vec b)
{
    return (vec)JOIN(_mm512_min_epi, KEY_BITS, )((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE vec vec_with_sign(vec a, vec sign)
{
    return vec_select(vec_greater(vec_all(0), sign), vec_minus(vec_all(0), a), a);
}

ALWAYS_INLINE vec vec_load_first(const void *from, int64_t bytes)
{
    return (vec)_mm512_maskz_loadu_epi8(vxp_low_bits((int)bytes), from);
}

ALWAYS_INLINE test test_either(test a, test b)
{
    return JOIN(_kor_mask, TEST_BITS, )(a, b);
}

ALWAYS_INLINE test test_not(test a)
{
    return (test)~a;
}

ALWAYS_INLINE test test_unless(test a, test b)
{
    return (test)(a & ~b);
}

ALWAYS_INLINE uint64_t test_bits(test which)
{
    return which;
}

ALWAYS_INLINE test test_zeros(const char *bytes)
{
    const __m512i loaded = (__m512i)vec_load_first(bytes, LANES);
    return (test)_mm512_testn_epi8_mask(loaded, loaded);
}

#endif
