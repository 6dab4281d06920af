/* All that the kernels know of an instruction set. Each one defines:
 *
 *   test                         a truth for each lane
 *   vec_greater(a, b)            the test a > b
 *   vec_select(test, yes, no)
 *   vec_max(a, b), vec_min(a, b)
 *   vec_with_sign(a, sign)       -a where sign < 0, and a elsewhere; a is 0 where sign is
 *   vec_load_first(from, bytes)  reads only that many bytes, and has 0 for the rest
 *   test_either(a, b), test_not(a)
 *   test_unless(a, b)            a and not b
 *   test_bits(test)              bit i for lane i
 *   test_zeros(bytes)            which of LANES bytes are 0 */
#ifndef VXP_CPU_SIMD_VECTOR_H
#define VXP_CPU_SIMD_VECTOR_H

#if VECTOR_BYTES == 64
#include "cpu/simd/vector_avx512.h"
#elif VECTOR_BYTES == 32
#include "cpu/simd/vector_avx2.h"
#elif defined(WITH_NEON)
#include "cpu/simd/vector_neon.h"
#else
#include "cpu/simd/vector_portable.h"
#endif

#include "shared/key.h"

#define GROUP (64 / LANES < 4 ? 64 / LANES : 4) /* vectors in an inner loop */

/* test_bits() for a group. */
ALWAYS_INLINE uint64_t group_bits(const test which[GROUP])
{
#if defined(WITH_NEON) || (VECTOR_BYTES == 32 && (KEY_BITS == 16 || KEY_BITS == 32))
    return test_bits_of_four(which);
#else
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < GROUP; i++)
        bits |= test_bits(which[i]) << i * LANES;
    return bits;
#endif
}

/* A range of keys that is not empty, in a form that takes one comparison. */
typedef struct vec_range {
    vec first, span;
} vec_range;

ALWAYS_INLINE vec_range vec_range_of(vxp_key_range keys)
{
    return (vec_range){vec_all((lane)keys.first), vec_all(lane_of_key(keys.last - keys.first))};
}

ALWAYS_INLINE test vec_outside(vec keys, vec_range range)
{
    return vec_greater(vec_minus(keys, range.first), range.span);
}

#if !defined(WITH_NEON) || KEY_BITS == 64
/* Compilers turn these steps into shuffles, and would leave a plain loop over the lanes scalar. */
ALWAYS_INLINE lane vec_highest(vec keys)
{
    typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
#pragma GCC unroll 3
    for (int apart = VECTOR_BYTES / 16; apart > 0; apart /= 2) {
        words swapped = {0};
#pragma GCC unroll 8
        for (int i = 0; i < VECTOR_BYTES / 8; i++)
            swapped[i] = ((words)keys)[i ^ apart];
        keys = vec_max(keys, (vec)swapped);
    }
#pragma GCC unroll 3
    for (int bits = 32; bits >= KEY_BITS; bits /= 2)
        keys = vec_max(keys, (vec)((words)keys >> bits | (words)keys << (64 - bits)));
    return keys[0];
}
#endif

/* The lanes from number `first` on, which is at most LANES. */
ALWAYS_INLINE test lanes_from(int64_t first)
{
    vec numbers = {0};
#pragma GCC unroll 64
    for (int i = 0; i < LANES; i++)
        numbers[i] = (lane)i;
    return vec_greater(numbers, vec_all((lane)(first - 1)));
}

/* The bits of the lanes that lie within the next `count` voxels. */
ALWAYS_INLINE uint64_t first_lanes(int64_t count)
{
    return vxp_low_bits((int)vxp_min(count, LANES));
}

#endif
