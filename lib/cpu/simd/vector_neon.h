/* The operations of vector.h in NEON, for little-endian AArch64.
 *
 * NEON has no instruction that gathers a bit from each lane. So each lane keeps a bit of its own,
 * and an addition across the vector joins them. That is slow, so a group's tests are first narrowed
 * into one vector of bytes, and joined at once. */
#ifndef VXP_CPU_SIMD_VECTOR_NEON_H
#define VXP_CPU_SIMD_VECTOR_NEON_H

#include <arm_neon.h>

#include "cpu/simd/vector_generic.h"

#if KEY_BITS == 8
typedef int8x16_t native;
#elif KEY_BITS == 16
typedef int16x8_t native;
#elif KEY_BITS == 32
typedef int32x4_t native;
#else
typedef int64x2_t native;
#endif

#define NATIVE(operation) JOIN(operation, _s, KEY_BITS)

#if KEY_BITS != 64
ALWAYS_INLINE vec vec_max(vec a, vec b)
{
    return (vec)NATIVE(vmaxq)((native)a, (native)b);
}

ALWAYS_INLINE vec vec_min(vec a, vec b)
{
    return (vec)NATIVE(vminq)((native)a, (native)b);
}

ALWAYS_INLINE vec vec_with_sign(vec a, vec sign)
{
    return (vec)NATIVE(vmulq)((native)a, (native)(sign >> (KEY_BITS - 1) | 1));
}

ALWAYS_INLINE lane vec_highest(vec keys)
{
    return NATIVE(vmaxvq)((native)keys);
}
#endif

ALWAYS_INLINE test test_unless(test a, test b)
{
    return a & ~b;
}

/* Each byte of 0 or ~0 keeps the bit that it has among eight. */
ALWAYS_INLINE uint8x16_t own_bits(uint8x16_t bytes)
{
    return bytes & (uint8x16_t)vdupq_n_u64(UINT64_C(0x8040201008040201));
}

ALWAYS_INLINE uint64_t bits_of_bytes(uint8x16_t bytes)
{
    const uint8x16_t bits = own_bits(bytes);
    return vaddvq_u16((uint16x8_t)vzip1q_u8(bits, vextq_u8(bits, bits, 8)));
}

/* The low halves of the lanes of `first`, and then those of `second`. */
ALWAYS_INLINE uint8x16_t narrowed(uint8x16_t first, uint8x16_t second)
{
    return vuzp1q_u8(first, second);
}

ALWAYS_INLINE uint64_t test_bits(test which)
{
#if KEY_BITS == 8
    return bits_of_bytes((uint8x16_t)which);
#else
    vec bits = {0};
#pragma GCC unroll 8
    for (int i = 0; i < LANES; i++)
        bits[i] = (lane)(1 << i);
    return (uint64_t)NATIVE(vaddvq)((native)(which & bits));
#endif
}

ALWAYS_INLINE uint64_t test_bits_of_four(const test which[4])
{
    const uint8x16_t a = (uint8x16_t)which[0], b = (uint8x16_t)which[1];
    const uint8x16_t c = (uint8x16_t)which[2], d = (uint8x16_t)which[3];
#if KEY_BITS == 8
    const uint8x16_t fours =
        vpaddq_u8(vpaddq_u8(own_bits(a), own_bits(b)), vpaddq_u8(own_bits(c), own_bits(d)));
    return vgetq_lane_u64((uint64x2_t)vpaddq_u8(fours, fours), 0);
#elif KEY_BITS == 16
    const uint8x16_t twos = vpaddq_u8(own_bits(narrowed(a, b)), own_bits(narrowed(c, d)));
    const uint8x16_t fours = vpaddq_u8(twos, twos);
    return vgetq_lane_u32((uint32x4_t)vpaddq_u8(fours, fours), 0);
#elif KEY_BITS == 32
    return bits_of_bytes(narrowed(narrowed(a, b), narrowed(c, d)));
#else
    const uint8x16_t pairs = narrowed(narrowed(a, b), narrowed(c, d));
    return vaddv_u8(vget_low_u8(own_bits(narrowed(pairs, pairs))));
#endif
}

ALWAYS_INLINE test test_zeros(const char *bytes)
{
#if KEY_BITS == 8
    return (test)(vec_load((const lane *)bytes) == 0);
#else
    uint64_t loaded = 0;
    memcpy(&loaded, bytes, LANES);
    uint8x16_t zeros = vceqzq_u8((uint8x16_t)vdupq_n_u64(loaded));
#pragma GCC unroll 3
    for (int bits = 8; bits < KEY_BITS; bits *= 2)
        zeros = vzip1q_u8(zeros, zeros);
    return (test)zeros;
#endif
}

#endif
