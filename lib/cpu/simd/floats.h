/* All that the filters know of an instruction set: vectors of float32. */
#ifndef VXP_CPU_SIMD_FLOATS_H
#define VXP_CPU_SIMD_FLOATS_H

#if VECTOR_BYTES >= 32
#include <immintrin.h>
#elif defined(WITH_NEON)
#include <arm_neon.h>
#endif

#include "cpu/simd/isa.h"
#include "shared/filtering.h"

#define FLOATS (VECTOR_BYTES / 4)

#if VECTOR_BYTES == 64 || defined(WITH_NEON)
#define FLOAT_REGISTERS 32
#else
#define FLOAT_REGISTERS 16
#endif

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t float_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef float loose_floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));

ALWAYS_INLINE floats load_floats(const float *from)
{
    return *(const loose_floats *)from;
}

ALWAYS_INLINE void store_floats(float *to, floats values)
{
    *(loose_floats *)to = values;
}

/* `type` is VXP_F32 or VXP_U16. */
ALWAYS_INLINE floats load_as_floats(vxp_type type, const char *from)
{
    if (type == VXP_F32)
        return load_floats((const float *)from);
#if VECTOR_BYTES == 64
    return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from)));
#elif VECTOR_BYTES == 32
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from)));
#else
    const uint16_t *elements = (const uint16_t *)from;
    return (floats){elements[0], elements[1], elements[2], elements[3]};
#endif
}

ALWAYS_INLINE floats either_bits(floats a, floats b)
{
    return (floats)((float_bits)a | (float_bits)b);
}

/* The vectors at from, from + 1, from + 2 and from + 3. */
ALWAYS_INLINE void load_four(const float *from, floats *four)
{
    four[0] = load_floats(from);
    four[3] = load_floats(from + 3);
#if VECTOR_BYTES == 32
    four[1] = _mm256_shuffle_ps(four[0], four[3], _MM_SHUFFLE(1, 0, 2, 1));
    four[2] = _mm256_shuffle_ps(four[0], four[3], _MM_SHUFFLE(2, 1, 3, 2));
#else
    four[1] = load_floats(from + 1);
    four[2] = load_floats(from + 2);
#endif
}

/* gcc would put off the arithmetic that gives these, and run out of registers for its operands. */
ALWAYS_INLINE floats computed_now(floats values)
{
#if VECTOR_BYTES >= 32
    __asm__ volatile("" : "+v"(values));
#endif
    return values;
}

/* A fused multiply-add in each lane. */
ALWAYS_INLINE floats add_product(floats sum, float weight, floats values)
{
#if VECTOR_BYTES == 64
    return _mm512_fmadd_ps(_mm512_set1_ps(weight), values, sum);
#elif VECTOR_BYTES == 32
    return _mm256_fmadd_ps(_mm256_set1_ps(weight), values, sum);
#elif defined(WITH_NEON)
    return (floats)vfmaq_n_f32((float32x4_t)sum, (float32x4_t)values, weight);
#else
    return (floats){fmaf(weight, values[0], sum[0]), fmaf(weight, values[1], sum[1]),
                    fmaf(weight, values[2], sum[2]), fmaf(weight, values[3], sum[3])};
#endif
}

/* vxp_add_tap() in each lane. */
ALWAYS_INLINE floats add_tap(floats sum, float weight, floats before, floats after)
{
    return add_product(sum, weight, before + after);
}

/* Writes FLOATS columns of as many rows, from `first` on, as rows. */
ALWAYS_INLINE void transpose_square(const float *const *from, int64_t first, float *to,
                                    int64_t to_pitch)
{
#if VECTOR_BYTES == 64
#pragma GCC unroll 2
    for (int64_t x = 0; x < FLOATS; x += 8) {
        __m512 rows[8], fours[8];
#pragma GCC unroll 8
        for (int64_t y = 0; y < 8; y++) {
            const float *const *upper = from + y + (y & 4);
            rows[y] =
                _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(upper[0] + first + x)),
                                   _mm256_loadu_ps(upper[4] + first + x), 1);
        }
#pragma GCC unroll 2
        for (int y = 0; y < 8; y += 4) {
            const __m512 low[] = {_mm512_unpacklo_ps(rows[y], rows[y + 1]),
                                  _mm512_unpacklo_ps(rows[y + 2], rows[y + 3])};
            const __m512 high[] = {_mm512_unpackhi_ps(rows[y], rows[y + 1]),
                                   _mm512_unpackhi_ps(rows[y + 2], rows[y + 3])};
            fours[y] = _mm512_shuffle_ps(low[0], low[1], 0x44);
            fours[y + 1] = _mm512_shuffle_ps(low[0], low[1], 0xee);
            fours[y + 2] = _mm512_shuffle_ps(high[0], high[1], 0x44);
            fours[y + 3] = _mm512_shuffle_ps(high[0], high[1], 0xee);
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < 4; i++) {
            _mm512_storeu_ps(to + (x + i) * to_pitch,
                             _mm512_shuffle_f32x4(fours[i], fours[i + 4], 0x88));
            _mm512_storeu_ps(to + (x + i + 4) * to_pitch,
                             _mm512_shuffle_f32x4(fours[i], fours[i + 4], 0xdd));
        }
    }
#elif VECTOR_BYTES == 32
#pragma GCC unroll 2
    for (int64_t x = 0; x < FLOATS; x += 4) {
        __m256 rows[4];
#pragma GCC unroll 4
        for (int64_t y = 0; y < 4; y++)
            rows[y] =
                _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from[y] + first + x)),
                                     _mm_loadu_ps(from[y + 4] + first + x), 1);
        const __m256 low[] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                              _mm256_unpacklo_ps(rows[2], rows[3])};
        const __m256 high[] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                               _mm256_unpackhi_ps(rows[2], rows[3])};
        _mm256_storeu_ps(to + x * to_pitch, _mm256_shuffle_ps(low[0], low[1], 0x44));
        _mm256_storeu_ps(to + (x + 1) * to_pitch, _mm256_shuffle_ps(low[0], low[1], 0xee));
        _mm256_storeu_ps(to + (x + 2) * to_pitch, _mm256_shuffle_ps(high[0], high[1], 0x44));
        _mm256_storeu_ps(to + (x + 3) * to_pitch, _mm256_shuffle_ps(high[0], high[1], 0xee));
    }
#elif defined(WITH_NEON)
    const float32x4x2_t upper = vtrnq_f32(vld1q_f32(from[0] + first), vld1q_f32(from[1] + first));
    const float32x4x2_t lower = vtrnq_f32(vld1q_f32(from[2] + first), vld1q_f32(from[3] + first));
#pragma GCC unroll 2
    for (int64_t x = 0; x < 2; x++) {
        const float64x2_t above = (float64x2_t)upper.val[x], below = (float64x2_t)lower.val[x];
        vst1q_f32(to + x * to_pitch, (float32x4_t)vzip1q_f64(above, below));
        vst1q_f32(to + (x + 2) * to_pitch, (float32x4_t)vzip2q_f64(above, below));
    }
#else
    for (int64_t y = 0; y < FLOATS; y++)
        for (int64_t x = 0; x < FLOATS; x++)
            to[x * to_pitch + y] = from[y][first + x];
#endif
}

/* vxp_filter_finish() of a Gaussian, in each lane. */
ALWAYS_INLINE floats finish_floats(floats field)
{
    const float_bits bits = (float_bits)(field * VXP_FILTER_HEADROOM + 0.0F);
    return (floats)(bits + ((bits & 0x7fffffff) == 0x7f800000));
}

ALWAYS_INLINE floats zero_at_holes(floats values, floats tested)
{
    const floats zeros = tested * 0.0F;
#if VECTOR_BYTES == 64
    return _mm512_maskz_mov_ps(~_mm512_cmp_ps_mask(zeros, zeros, _CMP_UNORD_Q), values);
#else
    return (floats)((float_bits)values & (zeros == 0));
#endif
}

/* A bit for each lane that vxp_is_hole(). */
ALWAYS_INLINE uint64_t hole_bits(floats values)
{
    const floats zeros = values * 0.0F;
#if VECTOR_BYTES == 64
    return _mm512_cmp_ps_mask(zeros, zeros, _CMP_UNORD_Q);
#elif VECTOR_BYTES == 32
    return (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(zeros, zeros, _CMP_UNORD_Q));
#elif defined(WITH_NEON)
    return vaddvq_u32((uint32x4_t)(zeros != 0) & (uint32x4_t){1, 2, 4, 8});
#else
    return (zeros[0] != 0) + 2U * (zeros[1] != 0) + 4U * (zeros[2] != 0) + 8U * (zeros[3] != 0);
#endif
}

#endif
