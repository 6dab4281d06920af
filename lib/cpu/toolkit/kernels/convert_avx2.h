/* The conversions that the processor has instructions for, and compilers do not find. They give the
 * bits of shared/convert.h. */
#ifndef VXP_CPU_TOOLKIT_KERNELS_CONVERT_AVX2_H
#define VXP_CPU_TOOLKIT_KERNELS_CONVERT_AVX2_H

#include <immintrin.h>

#include "cpu/simd/isa.h"
#include "shared/mapping.h"

ALWAYS_INLINE bool converts_natively(vxp_signature signature)
{
    return signature.operation == VXP_OPERATION_CONVERT &&
           (signature.from == VXP_F16 || signature.to == VXP_F16 || signature.to == VXP_U16 ||
            signature.to == VXP_U8);
}

ALWAYS_INLINE __m256 settled(__m256 floats)
{
    return _mm256_blendv_ps(floats, _mm256_set1_ps(vxp_float_from_bits(VXP_NAN_BITS)),
                            _mm256_cmp_ps(floats, floats, _CMP_UNORD_Q));
}

ALWAYS_INLINE __m128i to_halves(const float *from)
{
    return _mm256_cvtps_ph(settled(_mm256_loadu_ps(from)), _MM_FROUND_TO_NEAREST_INT);
}

/* The minimum keeps a NaN, which becomes the lowest integer, and packing raises negatives to 0. */
ALWAYS_INLINE __m256i to_words(const float *from, float highest)
{
    const __m256 limit = _mm256_set1_ps(highest);
    return _mm256_packus_epi32(_mm256_cvtps_epi32(_mm256_min_ps(limit, _mm256_loadu_ps(from))),
                               _mm256_cvtps_epi32(_mm256_min_ps(limit, _mm256_loadu_ps(from + 8))));
}

/* One vector of output. Packing works within each half of a vector, so the order needs mending. */
ALWAYS_INLINE __m256i convert_vector(vxp_signature signature, const char *from)
{
    if (signature.from == VXP_F16)
        return _mm256_castps_si256(
            settled(_mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from))));
    const float *floats = (const float *)from;
    if (signature.to == VXP_F16)
        return _mm256_set_m128i(to_halves(floats + 8), to_halves(floats));
    if (signature.to == VXP_U16)
        return _mm256_permute4x64_epi64(to_words(floats, UINT16_MAX), _MM_SHUFFLE(3, 1, 2, 0));
    return _mm256_permutevar8x32_epi32(
        _mm256_packus_epi16(to_words(floats, UINT8_MAX), to_words(floats + 16, UINT8_MAX)),
        _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

#endif
