/* The operations of vector.h in C, which compilers turn into SSE2 or NEON. */
#ifndef VXP_CPU_SIMD_VECTOR_PORTABLE_H
#define VXP_CPU_SIMD_VECTOR_PORTABLE_H

#include "cpu/simd/vector_generic.h"
#include "shared/convert_lanes.h"

ALWAYS_INLINE test test_unless(test a, test b)
{
    return a & ~b;
}

/* Each lane keeps a bit of its own, and a multiplication adds up the lanes of each half. */
ALWAYS_INLINE uint64_t test_bits(test which)
{
    typedef uint64_t halves __attribute__((vector_size(VECTOR_BYTES)));
    vec weights = {0};
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        weights[i] = (lane)(UINT64_C(1) << i % (LANES / 2));
    const halves kept = (halves)(which & weights);
    const uint64_t ones = UINT64_MAX / vxp_low_bits(KEY_BITS);
    return kept[0] * ones >> (64 - KEY_BITS) | kept[1] * ones >> (64 - KEY_BITS) << LANES / 2;
}

ALWAYS_INLINE test test_zeros(const char *bytes)
{
    signed char loaded __attribute__((vector_size(LANES)));
    memcpy(&loaded, bytes, sizeof loaded);
    return VXP_CONVERT_LANES(loaded == 0, vec);
}

#endif
