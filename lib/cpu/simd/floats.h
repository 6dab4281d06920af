/* All that the filters know of an instruction set: vectors of float32. */
#ifndef VXP_CPU_SIMD_FLOATS_H
#define VXP_CPU_SIMD_FLOATS_H

#if VECTOR_BYTES >= 32
#include <immintrin.h>
#endif

#include "cpu/simd/isa.h"
#include "shared/filtering.h"

#define FLOATS (VECTOR_BYTES / 4)

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef float loose_floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));

ALWAYS_INLINE floats load_floats(const float *from)
{
    return *(const loose_floats *)from;
}

ALWAYS_INLINE void store_floats(float *to, floats values)
{
    *(loose_floats *)to = values;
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
#if VECTOR_BYTES == 32
    __asm__ volatile("" : "+x"(values));
#endif
    return values;
}

/* vxp_add_tap() in each lane. */
ALWAYS_INLINE floats add_tap(floats sum, float weight, floats before, floats after)
{
#if VECTOR_BYTES == 64
    return _mm512_fmadd_ps(_mm512_set1_ps(weight), before + after, sum);
#elif VECTOR_BYTES == 32
    return _mm256_fmadd_ps(_mm256_set1_ps(weight), before + after, sum);
#else
    return (floats){vxp_add_tap(sum[0], weight, before[0], after[0]),
                    vxp_add_tap(sum[1], weight, before[1], after[1]),
                    vxp_add_tap(sum[2], weight, before[2], after[2]),
                    vxp_add_tap(sum[3], weight, before[3], after[3])};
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
#else
    return (zeros[0] != 0) + 2U * (zeros[1] != 0) + 4U * (zeros[2] != 0) + 8U * (zeros[3] != 0);
#endif
}

#endif
