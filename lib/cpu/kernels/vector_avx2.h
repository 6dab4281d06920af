/* The operations of vector.h in AVX2. */
#ifndef VXP_CPU_KERNELS_VECTOR_AVX2_H
#define VXP_CPU_KERNELS_VECTOR_AVX2_H

#include <immintrin.h>

#include "cpu/kernels/vector_generic.h"

#if KEY_BITS != 64
ALWAYS_INLINE vec vec_max(vec a, vec b)
{
    return (vec)JOIN(_mm256_max_epi, KEY_BITS, )((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vec vec_min(vec a, vec b)
{
    return (vec)JOIN(_mm256_min_epi, KEY_BITS, )((__m256i)a, (__m256i)b);
}
#endif

ALWAYS_INLINE uint64_t test_bits(test which)
{
#if KEY_BITS == 8
    return (uint32_t)_mm256_movemask_epi8((__m256i)which);
#elif KEY_BITS == 16
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(
        _mm256_castsi256_si128((__m256i)which), _mm256_extracti128_si256((__m256i)which, 1)));
#elif KEY_BITS == 32
    return (uint32_t)_mm256_movemask_ps((__m256)which);
#else
    return (uint32_t)_mm256_movemask_pd((__m256d)which);
#endif
}

ALWAYS_INLINE test test_zeros(const char *bytes)
{
#if KEY_BITS == 8
    return (test)(vec_load((const lane *)bytes) == 0);
#else
    __m128i loaded = _mm_setzero_si128();
    memcpy(&loaded, bytes, LANES);
    return (test)((vec)JOIN(_mm256_cvtepu8_epi, KEY_BITS, )(loaded) == 0);
#endif
}

#endif
