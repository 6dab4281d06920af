/* The operations of vector.h in AVX2. */
#ifndef VXP_CPU_SIMD_VECTOR_AVX2_H
#define VXP_CPU_SIMD_VECTOR_AVX2_H

#include <immintrin.h>

#include "cpu/simd/vector_generic.h"

#if KEY_BITS != 64
ALWAYS_INLINE vec vec_max(vec a, vec b)
{
    return (vec)JOIN(_mm256_max_epi, KEY_BITS, )((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vec vec_min(vec a, vec b)
{
    return (vec)JOIN(_mm256_min_epi, KEY_BITS, )((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vec vec_with_sign(vec a, vec sign)
{
    return (vec)JOIN(_mm256_sign_epi, KEY_BITS, )((__m256i)a, (__m256i)sign);
}
#endif

/* Of `a & ~b`, gcc would make three instructions. */
ALWAYS_INLINE test test_unless(test a, test b)
{
    return (test)_mm256_andnot_si256((__m256i)b, (__m256i)a);
}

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

#if KEY_BITS == 16
ALWAYS_INLINE uint64_t test_bits_of_two(test first, test second)
{
    const __m256i bytes = _mm256_packs_epi16((__m256i)first, (__m256i)second);
    return (uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, _MM_SHUFFLE(3, 1, 2, 0)));
}

ALWAYS_INLINE uint64_t test_bits_of_four(const test which[4])
{
    return test_bits_of_two(which[0], which[1]) | test_bits_of_two(which[2], which[3]) << 32;
}
#elif KEY_BITS == 32
ALWAYS_INLINE uint64_t test_bits_of_four(const test which[4])
{
    const __m256i bytes =
        _mm256_packs_epi16(_mm256_packs_epi32((__m256i)which[0], (__m256i)which[1]),
                           _mm256_packs_epi32((__m256i)which[2], (__m256i)which[3]));
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7); /* packing goes by halves */
    return (uint32_t)_mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, order));
}
#endif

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
