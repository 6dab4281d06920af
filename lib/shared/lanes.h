/* float32 arithmetic that is written once for SIMD lanes and for GPU threads.
 *
 * Where VECTOR_BYTES is defined, as in the CPU's kernels, a vxp_lanes is a vector. Elsewhere it is
 * one float, and on a GPU the lanes are the threads of a warp. The operators + - * /, comparisons,
 * and & and | between their results work on both, and so does a float beside a vxp_lanes. Negate a
 * vxp_flags with == 0. Every operation rounds as IEEE 754 says, so no lane's bits depend on the
 * form, or on the other lanes. */
#ifndef VXP_SHARED_LANES_H
#define VXP_SHARED_LANES_H

#include "shared/always_inline.h"
#include "shared/convert.h"

/* Constants must reach these functions' loops, so that their arrays can be registers. */
#ifdef __CUDACC__
#define VXP_LANES_INLINE static __device__ __forceinline__
#else
#define VXP_LANES_INLINE ALWAYS_INLINE
#endif

#define VXP_UNROLLED UNROLLED(16) /* for the loops over lanes, terms and axes */

#ifdef VECTOR_BYTES

#if VECTOR_BYTES >= 32
#include <immintrin.h>
#elif defined(WITH_NEON)
#include <arm_neon.h>
#endif

#define VXP_LANES (VECTOR_BYTES / 4)
typedef float vxp_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t vxp_flags __attribute__((vector_size(VECTOR_BYTES)));
#define VXP_LANE(lanes, lane) ((lanes)[lane])

/* a × b + c, rounded once. */
VXP_LANES_INLINE vxp_lanes vxp_fma(vxp_lanes a, vxp_lanes b, vxp_lanes c)
{
#if VECTOR_BYTES == 64
    return _mm512_fmadd_ps(a, b, c);
#elif VECTOR_BYTES == 32
    return _mm256_fmadd_ps(a, b, c);
#elif defined(WITH_NEON)
    return (vxp_lanes)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
#else
    return (vxp_lanes){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                       fmaf(a[3], b[3], c[3])};
#endif
}

VXP_LANES_INLINE vxp_lanes vxp_choose(vxp_flags is_first, vxp_lanes first, vxp_lanes second)
{
    return (vxp_lanes)((is_first & (vxp_flags)first) | (~is_first & (vxp_flags)second));
}

VXP_LANES_INLINE vxp_lanes vxp_magnitude(vxp_lanes lanes)
{
    return (vxp_lanes)((vxp_flags)lanes & INT32_MAX);
}

VXP_LANES_INLINE bool vxp_any_lane(vxp_flags flags)
{
#ifdef WITH_NEON
    return vmaxvq_u32((uint32x4_t)flags) != 0;
#else
    int32_t any = 0;
    for (int lane = 0; lane < VXP_LANES; lane++)
        any |= flags[lane];
    return any != 0;
#endif
}

/* The float whose exponent's field is the last bits of these. */
VXP_LANES_INLINE vxp_lanes vxp_shift_to_exponent(vxp_lanes lanes)
{
    return (vxp_lanes)(((vxp_flags)lanes & 0xff) << 23);
}

#else

#define VXP_LANES 1
typedef float vxp_lanes;
typedef bool vxp_flags;
#define VXP_LANE(lanes, lane) ((void)(lane), (lanes))

VXP_LANES_INLINE vxp_lanes vxp_fma(vxp_lanes a, vxp_lanes b, vxp_lanes c)
{
    return fmaf(a, b, c);
}

VXP_LANES_INLINE vxp_lanes vxp_choose(vxp_flags is_first, vxp_lanes first, vxp_lanes second)
{
    return is_first ? first : second;
}

VXP_LANES_INLINE vxp_lanes vxp_magnitude(vxp_lanes lanes)
{
    return fabsf(lanes);
}

/* On a GPU, every thread of the warp must call it. */
VXP_LANES_INLINE bool vxp_any_lane(vxp_flags flags)
{
#ifdef __CUDACC__
    return __any_sync(0xffffffff, flags);
#else
    return flags;
#endif
}

VXP_LANES_INLINE vxp_lanes vxp_shift_to_exponent(vxp_lanes lanes)
{
    return vxp_float_from_bits(vxp_float_to_bits(lanes) << 23);
}

#endif

VXP_LANES_INLINE vxp_lanes vxp_all_lanes(float value)
{
    const vxp_lanes zeros = {0};
    return value - zeros;
}

/* These three give the bound in place of NaN. */
VXP_LANES_INLINE vxp_lanes vxp_at_least(vxp_lanes value, vxp_lanes least)
{
    return vxp_choose(value > least, value, least);
}

VXP_LANES_INLINE vxp_lanes vxp_at_most(vxp_lanes value, vxp_lanes most)
{
    return vxp_choose(value < most, value, most);
}

VXP_LANES_INLINE vxp_lanes vxp_within(vxp_lanes value, vxp_lanes most)
{
    return vxp_at_least(vxp_at_most(value, most), -most);
}

/* Horner's rule, with the highest power's coefficient first. */
VXP_LANES_INLINE vxp_lanes vxp_lanes_polynomial(const float *coefficients, int count, vxp_lanes x)
{
    vxp_lanes sum = vxp_all_lanes(coefficients[0]);
    VXP_UNROLLED
    for (int i = 1; i < count; i++)
        sum = vxp_fma(sum, x, vxp_all_lanes(coefficients[i]));
    return sum;
}

#endif
